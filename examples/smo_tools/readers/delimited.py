"""Find the cells of a table as people save it: with any usual separator, under a title, padded or quoted."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from typing import NamedTuple

from .cells import is_gap, is_number, is_number_like, tidy
from .problems import Problem, Problems, counted, listing

SEPARATORS = "\t;,|"  # A comma comes late, since it may be a decimal one.
NO_SEPARATOR = "\x1f"  # The csv module needs some character, and no text has this one.
SAMPLE = 200  # rows, which is plenty to tell the separator by
THOUSANDS_POINT = re.compile(r"-?[1-9]\d{0,2}\.\d\d0")
THREE_DECIMALS = re.compile(r"[^.]*(\.\d{3})*")


class Row(NamedTuple):
    line: int
    cells: list[str]
    span: int = 1  # lines, of which a quoted cell may take several


@dataclass
class Grid:
    """Rows of text cells, all equally long. The first row may be a header."""

    path: str
    lines: list[int]  # each row's line in the file
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)  # about lines that the user might have counted as rows


def read(path: str, text: str, lone_text: str | None = None) -> Grid:
    """Read a table. `lone_text` names a column of free text that may be its only one."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))  # One cell may hold a whole document.
    lines = text.split("\n")
    separator = find_separator(lines, lone_text)
    try:
        every_row = list(split(lines, separator))
    except csv.Error as error:
        raise ValueError(f"{path}, {error}") from None
    rows = list(filter(is_filled, every_row))
    if not rows:
        raise ValueError(f"{path} holds no data")
    width = usual_width(rows)
    rows = without_titles(path, [trimmed(row, width) for row in rows], width)
    refuse_ragged_rows(path, rows, width, separator)
    if separator == ";":
        refuse_thousands_points(path, rows)
    notes = passed_over(path, every_row, rows) + run_together(path, rows, lines, separator)
    return Grid(path, [row.line for row in rows], [row.cells for row in rows], notes)


# Cells


def split(lines: list[str], separator: str) -> Iterator[Row]:
    """Yield the rows, empty ones too. The separator " " stands for any run of spaces and tabs."""

    def parser(start: int, end: int, strict: bool) -> Iterator[list[str]]:
        part = (lines[k] for k in range(start, end))
        if separator == " ":
            part = (line.replace("\t", " ").strip() for line in part)
        return csv.reader((line + "\n" for line in part), delimiter=separator, skipinitialspace=True, strict=strict)

    reader = parser(0, len(lines), strict=False)  # Strictness would refuse padding after a quote.
    start = 0
    try:
        for cells in reader:
            end = reader.line_num  # type: ignore[attr-defined]
            if any("\n" in cell for cell in cells):  # Only a quote that closes properly may span lines.
                next(parser(start, end, strict=True))
            yield Row(start + 1, [tidy(cell) for cell in cells], end - start)
            start = end
    except csv.Error as error:
        raise csv.Error(f"line {start + 1}: a quote opens here and does not close ({error})") from None


def is_filled(row: Row) -> bool:
    return any(row.cells)


def filled_width(row: Row) -> int:
    """Count the cells up to the last one that is not empty."""
    width = len(row.cells)
    while not row.cells[width - 1]:
        width -= 1
    return width


def usual_width(rows: list[Row]) -> int:
    """Return the commonest number of cells, less those that are always empty. On a tie the later rows win."""
    [(commonest, _)] = Counter(len(row.cells) for row in reversed(rows)).most_common(1)
    return max(width for width in map(filled_width, rows) if width <= commonest)


def trimmed(row: Row, width: int) -> Row:
    """Take off the empty cells that separators at the end of the line make."""
    if len(row.cells) <= width:
        return row
    return row._replace(cells=row.cells[: max(width, filled_width(row))])


# The separator


class Trial:
    """How well a separator divides the first rows: `agreeing` of them have `width` cells."""

    def __init__(self, lines: list[str], separator: str) -> None:
        self.rows: list[Row] = []
        with suppress(csv.Error):  # Under the wrong separator, quotes make no sense.
            self.rows.extend(islice(filter(is_filled, split(lines, separator)), SAMPLE))
        widths = Counter(len(row.cells) for row in reversed(self.rows))
        self.width, self.agreeing = widths.most_common(1)[0] if widths else (0, 0)

    def fits(self) -> bool:
        return self.width > 1 and 2 * self.agreeing >= len(self.rows)

    def leaves_numbers_together(self) -> bool:
        """Say whether most rows have a cell that is itself a row of numbers."""
        return 2 * sum(any(map(is_run_of_numbers, row.cells)) for row in self.rows) > len(self.rows)


def is_run_of_numbers(cell: str) -> bool:
    return " " in cell and all(is_number(word) or is_gap(word) for word in cell.split())


def find_separator(lines: list[str], lone_text: str | None) -> str:
    if lone_text and tidy(lines[0]).strip('"').casefold() == lone_text.casefold():  # It is the whole header.
        return NO_SEPARATOR
    for separator in SEPARATORS if lone_text else SEPARATORS + " ":
        trial = Trial(lines, separator)
        if not trial.fits():
            continue
        mixed = separator == "\t" and trial.leaves_numbers_together()
        return " " if mixed and Trial(lines, " ").agreeing >= trial.agreeing else separator
    return ","  # There is one column.


# The lines above the table


def without_titles(path: str, rows: list[Row], width: int) -> list[Row]:
    """Drop the lines above the table, without taking an odd header for one of them."""
    firsts = Counter(row.cells[0] for row in rows if len(row.cells) == width)
    has_comments = hash_marks_comments(rows)
    for k, (row, below) in enumerate(zip(rows, rows[1:])):
        above_data = any(map(is_number_like, below.cells))
        is_comment = has_comments and starts_with_hash(row)
        if is_comment and not above_data and below is not rows[-1]:
            continue
        if is_comment and above_data:
            row = uncommented(row, width)
        is_category = len(row.cells) == width and firsts[row.cells[0]] > 1 and not is_comment
        if is_category or not is_title(row.cells, width):
            return [row, *rows[k + 1 :]]
        if above_data and not is_comment and could_be_header(row, below, width):
            return [completed_header(path, row, rows[k + 1 :], width), *rows[k + 1 :]]
    return rows[-1:]


def starts_with_hash(row: Row) -> bool:
    return row.cells[0].startswith("#")


def hash_marks_comments(rows: list[Row]) -> bool:
    """Say whether only the top rows start with "#". If others do, it belongs to the data, as in #ff0000."""
    body = list(dropwhile(starts_with_hash, rows))
    return bool(body) and not any(map(starts_with_hash, body))


def uncommented(row: Row, width: int) -> Row:
    """Return the header that NumPy writes as a comment."""
    first, *others = row.cells
    if first == "#" and len(others) >= width:
        return Row(row.line, others)
    return Row(row.line, [first.lstrip("# "), *others]) if others else row


def is_title(cells: list[str], width: int) -> bool:
    filled = [cell for cell in cells if cell]
    if not filled or is_number(filled[0]) or is_gap(filled[0]):
        return not filled
    if len(cells) == width:  # A spreadsheet pads its title with empty cells.
        return width > 1 and filled == cells[:1]
    return 2 * sum(map(is_number, filled)) <= len(filled)


def could_be_header(row: Row, below: Row, width: int) -> bool:
    """Say whether what looks like a title has about a name for each column, and stands right on the data."""
    names = len(row.cells)
    return names != width and names >= max(width - 1, 2) and len(below.cells) == width and below.line == row.line + 1


def completed_header(path: str, row: Row, data: list[Row], width: int) -> Row:
    """Return R's header, which gives the row numbers no name. Any other of the wrong length is refused."""
    firsts = {below.cells[0] for below in data}
    if len(row.cells) == width - 1 and len(firsts) == len(data) and all(map(str.isdecimal, firsts)):
        return Row(row.line, ["", *row.cells])
    raise ValueError(
        f"{path}, line {row.line}: a title, or a header of {len(row.cells)} names for {width} columns;"
        " delete or correct it"
    )


# What may have been meant otherwise


def passed_over(path: str, every_row: list[Row], rows: list[Row]) -> list[str]:
    """Return a note of the titles and the rows of empty cells, which put the answers out of step with the lines."""
    kept = {row.line for row in rows}
    lines = [row.line for row in every_row if row.cells and row.line < rows[-1].line and row.line not in kept]
    return [f"Passed over line {listing(lines)} of {path}, as a title or an empty row."] if lines else []


def run_together(path: str, rows: list[Row], lines: list[str], separator: str) -> list[str]:
    """Return a note of the quoted cells whose lines could each be a row. A stray quote in free text makes those."""
    separators = len(rows[0].cells) - 1
    starts = []
    for row in rows:
        own_lines = lines[row.line - 1 : row.line - 1 + row.span]
        if row.span > 1 and all(line.count(separator) == separators for line in own_lines):
            starts.append(row.line)
    if not starts:
        return []
    return [f"A quote on line {listing(starts)} of {path} joins several lines into one row. If it is stray, delete it."]


# What cannot be read safely


def refuse_ragged_rows(path: str, rows: list[Row], width: int, separator: str) -> None:
    ragged = [row for row in rows if len(row.cells) != width]
    if not ragged:
        return
    first, *others = ragged
    text = f"{path}, line {first.line}: {counted(len(first.cells), 'cell')}, where most lines have {width}"
    if len(first.cells) > width:
        text += f"; quote any cell that holds {separator!r}"
    problems = [Problem(text)]
    if others:
        problems.append(Problem(f"{path}: these lines do not have {width} either: {listing(r.line for r in others)}"))
    raise Problems(*problems)


def refuse_thousands_points(path: str, rows: list[Row]) -> None:
    """Refuse 1.200 beside 950: whatever writes 950 would write 1.2, unless it means 1200."""
    for k, column in enumerate(zip(*(row.cells for row in rows)), 1):
        if not (any(map(str.isdecimal, column)) and all(map(THREE_DECIMALS.fullmatch, column[1:]))):
            continue
        for row, cell in zip(rows, column):
            if THOUSANDS_POINT.fullmatch(cell):
                raise ValueError(f"{path}, line {row.line}, column {k}: {cell!r} may have a thousands point; remove it")
