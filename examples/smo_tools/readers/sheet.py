"""Named columns of text cells: the one shape that both a file's table and Python's records are put in."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Mapping

from .. import core
from .amounts import DECIMAL_COMMA, THOUSANDS_POINT, Amounts
from .cells import meaning, own_marks, present, tidy
from .delimited import Grid
from .questions import listing

Record = Mapping[Any, Any]


@dataclass(frozen=True)
class Sheet:
    source: str  # the file's path, or "records"
    headings: list[str]  # "" for a column that has none
    rows: list[list[str]]
    lines: list[int]  # each row's line in the file; empty for records
    separator: str = ","
    absent: dict[int, int] = field(default_factory=dict)  # by column, the first record that lacks its key

    @cached_property
    def names(self) -> list[str]:
        """The columns' headings, or else their numbers from 1. If 3 is also a heading, it is "column 3"."""
        taken = set(self.headings)
        numbers = [f"column {k}" if str(k) in taken else str(k) for k in range(1, len(self.headings) + 1)]
        return [heading or stand_in for heading, stand_in in zip(self.headings, numbers)]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        return core.positions(map(str.casefold, self.names))

    def find(self, name: str) -> int | None:
        """Return the position of the column with this name, in any letter case."""
        found = self.positions.get(tidy(name).casefold(), [])
        if len(found) > 1:
            raise ValueError(f"{self.source}: columns {listing(k + 1 for k in found)} are all called {name!r}")
        return found[0] if found else None

    def position(self, name: str) -> int:
        """Return the position of the column that the user means, by its name or its number from 1."""
        k = self.find(name)
        if k is not None:
            return k
        if name.strip().isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        raise ValueError(f"{self.source} has no column {name!r}; its columns are {listing(self.names)}")

    def chosen(self, options: list[str]) -> set[int]:
        """Return the positions of the columns that an option's values name, singly or in lists such as Name,3."""
        names = []
        for option in options:
            names += option.split(",") if self.find(option) is None else [option]
        return {self.position(name) for name in names}

    def column(self, k: int) -> list[str]:
        if k in self.absent:
            raise ValueError(f"records[{self.absent[k]}] has no key {self.names[k]!r}; for a gap, give it None")
        return [row[k] for row in self.rows]

    @cached_property
    def with_decimal_commas(self) -> set[int]:
        """The columns that have a cell such as 1,5, which cannot be a number with a decimal point."""
        return {k for row in self.rows for k, cell in enumerate(row) if "," in cell and DECIMAL_COMMA.fullmatch(cell)}

    def without(self, missing: list[str]) -> Sheet:
        """Return the sheet with the cells that have these values emptied. A mark COLUMN=VALUE is for one column."""
        if not missing:
            return self
        gaps = [{meaning(tidy(mark)) for mark in missing + own_marks(missing, name)} for name in self.names]
        rows = [["" if meaning(cell) in own else cell for cell, own in zip(row, gaps)] for row in self.rows]
        return replace(self, rows=rows)

    def place(self, row: int, k: int) -> str:
        if not self.lines:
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
    sheet = Sheet(grid.path, headings, rows, grid.lines[start:], grid.separator)
    return with_overflow_joined(sheet) if header else sheet


def with_overflow_joined(sheet: Sheet) -> Sheet:
    """Put text that has spilled past the last heading back in its cell. An unquoted separator causes that."""
    last = max((k for k, heading in enumerate(sheet.headings) if heading), default=len(sheet.headings) - 1)
    spilled = [row for row in sheet.rows if any(row[last + 1 :])] if last + 1 < len(sheet.headings) else []
    if not 0 < 2 * len(spilled) <= len(sheet.rows) or Amounts(present(sheet.column(last))).is_meant():
        return sheet
    rows = [[*row[:last], sheet.separator.join(filter(None, row[last:]))] for row in sheet.rows]
    return replace(sheet, headings=sheet.headings[: last + 1], rows=rows)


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
    return Sheet("records", [heading_of(key) for key in keys], rows, [], absent=absent)


def cells_by_key(record: Record, place: str) -> dict[Any, str]:
    if not isinstance(record, Mapping):
        raise TypeError(f'{place} is {record!r:.40}; give a list of dicts, such as a frame\'s to_dict("records")')
    if any(map(cell_of, record.get(None, []))):  # csv.DictReader puts surplus cells under the key None.
        raise ValueError(f"{place} has more cells than the header has names")
    return {key: cell_of(value) for key, value in record.items() if key is not None}


def cell_of(value: object) -> str:
    if value is None or str(value != value) == "True":  # NaN and NaT do not equal themselves.
        return ""
    text = tidy(str(value))
    if not isinstance(value, str) and THOUSANDS_POINT.fullmatch(text):  # The float 2.625 must not pass for 2625.
        return text + "0"
    return text


def heading_of(key: object) -> str:
    """Return a key's text. csv.DictReader leaves a byte-order mark on the first, and with it any quotes."""
    text = str(key)
    return tidy(text[1:].strip('"') if text.startswith("\ufeff") else text)
