"""Named columns of text cells: the one shape that both a file's table and Python's records are put in."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Mapping

from .cells import FEW, has_decimal_commas, is_number, is_word, meaning, number, tidy
from .delimited import Grid
from .problems import listing

Record = Mapping[Any, Any]
TOTAL_ROUNDING = 1e-5  # A spreadsheet may show a sum to six digits.


@dataclass(frozen=True)
class Sheet:
    source: str  # the file's path, or "records"
    headings: list[str]  # "" for a column that has none
    rows: list[list[str]]
    lines: list[int] | None  # each row's line, if it came from a file
    decimal_comma: bool
    absent: dict[int, int] = field(default_factory=dict)  # by column, the first record that lacks its key

    @cached_property
    def names(self) -> list[str]:
        """The columns' headings, or else their numbers from 1. pandas' own headings are numbers too."""
        taken = set(self.headings)
        numbers = [f"column {k}" if str(k) in taken else str(k) for k in range(1, len(self.headings) + 1)]
        return [heading or stand_in for heading, stand_in in zip(self.headings, numbers)]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for k, name in enumerate(self.names):
            found.setdefault(name.casefold(), []).append(k)
        return found

    def find(self, name: str) -> int | None:
        """Return the position of the column with this name, in any letter case."""
        found = self.positions.get(tidy(name).casefold(), [])
        if len(found) > 1:
            raise ValueError(f"{self.source}: columns {listing(k + 1 for k in found)} are all called {name!r}")
        return found[0] if found else None

    def column(self, k: int) -> list[str]:
        if k in self.absent:
            raise ValueError(f"records[{self.absent[k]}] has no key {self.names[k]!r}; for a gap, give it None")
        return [row[k] for row in self.rows]

    def with_points(self, k: int) -> list[str]:
        """Return a column with its decimal commas, if it has any, turned into points."""
        cells = self.column(k)
        if not self.decimal_comma:
            return cells
        pointed = [cell.replace(",", ".") for cell in cells]
        return [new if is_number(new) else old for old, new in zip(cells, pointed)]

    def read_as(self, missing: Iterable[str], decimal_comma: bool = False) -> Sheet:
        """Return the sheet with the `missing` values emptied, and with decimal commas if it is known to have them."""
        rows = self.rows
        gaps = {meaning(tidy(value)) for value in missing}
        if gaps:
            rows = [["" if meaning(cell) in gaps else cell for cell in row] for row in rows]
        return replace(self, rows=rows, decimal_comma=self.decimal_comma or decimal_comma)

    def place(self, row: int, k: int) -> str:
        if self.lines is None:
            return f"records[{row}][{self.names[k]!r}]"
        return f"{self.source}, line {self.lines[row]}, {self.label(k)}"

    def label(self, k: int) -> str:
        return f"column {k + 1} ({self.headings[k]})" if self.headings[k] else f"column {k + 1}"


def from_grid(grid: Grid, header: bool) -> Sheet:
    start = 1 if header else 0
    rows = grid.rows[start:]
    if not rows:
        raise ValueError(f"{grid.path} has a header but no rows")
    headings = grid.rows[0] if header else [""] * len(rows[0])
    sheet = Sheet(grid.path, headings, rows, grid.lines[start:], has_decimal_commas(rows))
    refuse_second_header(sheet, grid.lines[start:])
    refuse_totals(sheet)
    return sheet


def refuse_second_header(sheet: Sheet, lines: list[int]) -> None:
    """Refuse the headers that joining files leaves among the rows. One word alone may come again by chance."""
    again = [line for line, row in zip(lines, sheet.rows) if row == sheet.headings]
    if again and sum(map(is_word, set(sheet.headings))) > 1:
        raise ValueError(f"{sheet.source}, line {listing(again)}: this is the header again; delete it")


def refuse_totals(sheet: Sheet) -> None:
    """Refuse a spreadsheet's last row of totals. In a short table, only its label tells it from chance."""
    last = len(sheet.rows) - 1
    is_labelled = any("total" in cell.casefold() for cell in sheet.rows[last])
    for k in range(len(sheet.names)):
        if ends_in_its_sum(sheet.with_points(k), fewest=2 if is_labelled else FEW):
            raise ValueError(f"{sheet.place(last, k)}: this is the total of the rows above; delete its row")


def ends_in_its_sum(cells: list[str], fewest: int) -> bool:
    """Say whether the last cell is the sum of the others, of which at least `fewest` are above 0 and none below."""
    total = number(cells[-1]) or 0.0
    parts = []
    for value in filter(None, map(number, cells[:-1])):
        if not 0 < value < total:
            return False
        parts.append(value)
    return len(parts) >= fewest and math.isclose(sum(parts), total, rel_tol=TOTAL_ROUNDING)


def from_records(records: Iterable[Record]) -> Sheet:
    """Take dicts of text, as csv.DictReader gives them, or of numbers and None."""
    texts = [cells_by_key(record, f"records[{i}]") for i, record in enumerate(records)]
    keys = list(dict.fromkeys(key for record in texts for key in record))
    absent: dict[int, int] = {}
    for i, record in enumerate(texts):
        for k, key in enumerate(keys):
            if key not in record:
                absent.setdefault(k, i)
    rows = [[record.get(key, "") for key in keys] for record in texts]
    return Sheet("records", [heading_of(key) for key in keys], rows, None, has_decimal_commas(rows), absent)


def cells_by_key(record: Record, place: str) -> dict[Any, str]:
    if not isinstance(record, Mapping):
        raise TypeError(f'{place} is {record!r:.40}; give a list of dicts, such as a frame\'s to_dict("records")')
    if any(map(cell_of, record.get(None, []))):  # There csv.DictReader puts what it has no name for.
        raise ValueError(f"{place} has more cells than the header has names")
    return {key: cell_of(value) for key, value in record.items() if key is not None}


def cell_of(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return tidy(str(value))


def heading_of(key: object) -> str:
    """Return a key's text. csv.DictReader leaves a byte-order mark on the first, and with it any quotes."""
    text = str(key)
    return tidy(text[1:].strip('"') if text.startswith("\ufeff") else text)
