"""Find the cells of a table as people save it: with any usual separator, under a title, padded or quoted."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from .amounts import NUMBERS_FOR_A_UNIT, amount, is_number_like
from .cells import FEW, SEPARATORS, is_gap, is_number, tidy
from .questions import Option, Question, Questions, counted, listing

NO_SEPARATOR = "\x1f"  # The csv module needs some character, and no text has this one.
SAMPLE = 200  # This many lines are plenty to tell the separator by.
TITLE_LINES = 3  # Up to this many titles may split evenly at their spaces by chance, so the space must win by more.
RAGGED_SHARE = 0.1  # If more rows than this have another length, to skip them would lose too much.
UNTIDY = re.compile(r"[^!-&(-~]")  # A row without spaces, apostrophes or other scripts is tidy as it is.


class Reading(NamedTuple):
    """What the user has said about a file. None leaves a choice to the reader."""

    encoding: str = "utf-8"
    separator: str | None = None
    header: bool | None = None
    skip_line: Container[int] = ()
    keep_line: Container[int] = ()  # lines that are rows, though they look like titles, headers or totals
    lone_column: str | None = None  # the name of the model's only column, which may be the file's only one
    is_free_text: bool = False  # whether that column has spaces between its words
    trained_encoding: str | None = None  # the training file's encoding, if the user named one
    originals: bool = False  # whether to keep each row's cells as they were written, too


class FileRow(NamedTuple):
    line: int
    cells: list[str]
    span: int = 1  # how many lines it takes, since a quoted cell may hold line breaks


@dataclass
class Grid:
    """Rows of text cells, all equally long. The first row may be a header."""

    path: str
    lines: list[int]  # each row's line in the file
    rows: list[list[str]]
    separator: str = ","
    notes: list[str] = field(default_factory=list)  # about lines that the user might have counted as rows
    originals: dict[int, list[str]] = field(default_factory=dict)  # by line, if the reading asked for them


def read(path: str, text: str, reading: Reading | None = None) -> Grid:
    reading = reading or Reading()
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))  # One cell may hold a whole document.
    lines = text.split("\n")
    separator = reading.separator or find_separator(path, lines, reading)
    try:
        every_row = list(split(lines, separator))
    except csv.Error as error:
        raise ValueError(f"{path}, {error}") from None
    rows = list(filter(is_filled, every_row))
    if not rows:
        raise ValueError(f"{path} holds no data")
    width = usual_width(rows)
    rows = without_titles(path, [trimmed(row, width) for row in rows], width, reading)
    refuse_ragged_rows(path, rows, width, separator)
    notes = passed_over(path, every_row, rows) + run_together(path, rows, lines, separator)
    grid = Grid(path, [row.line for row in rows], [row.cells for row in rows], separator, notes)
    if reading.originals:
        grid.originals = {row.line: as_written(row, lines, separator)[:width] for row in split(lines, separator, str)}
        if list(map(tidy, grid.originals[rows[0].line])) != rows[0].cells:  # The header was completed or uncommented.
            grid.originals[rows[0].line] = rows[0].cells[:]
    return grid


# Cells


def split(lines: list[str], separator: str, clean: Callable[[str], str] = tidy) -> Iterator[FileRow]:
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
            text = "".join(cells)
            if "\n" in text:  # Only a quote that closes properly may span lines.
                next(parser(start, end, strict=True))
            if UNTIDY.search(text):
                cells = list(map(clean, cells))
            yield FileRow(start + 1, cells, end - start)
            start = end
    except csv.Error as error:
        raise csv.Error(f"line {start + 1}: a quote opens here and does not close ({error})") from None


def as_written(row: FileRow, lines: list[str], separator: str) -> list[str]:
    """Return a row's cells with the spaces that they begin with, unless those only stand before a quote."""
    padded = next(csv.reader((lines[row.line - 1 + k] + "\n" for k in range(row.span)), delimiter=separator))
    return padded if [cell.lstrip(" ") for cell in padded] == row.cells else row.cells


def is_filled(row: FileRow) -> bool:
    return any(row.cells)


def filled_width(row: FileRow) -> int:
    """Count the cells up to the last one that is not empty."""
    width = len(row.cells)
    while not row.cells[width - 1]:
        width -= 1
    return width


def usual_width(rows: list[FileRow]) -> int:
    """Return the commonest number of cells, less those that are always empty. On a tie the later rows win."""
    [(commonest, _)] = Counter(len(row.cells) for row in reversed(rows)).most_common(1)
    return max(width for width in map(filled_width, rows) if width <= commonest)


def trimmed(row: FileRow, width: int) -> FileRow:
    """Take off the empty cells that separators at the end of the line make."""
    if len(row.cells) <= width:
        return row
    return row._replace(cells=row.cells[: max(width, filled_width(row))])


# The separator


class Claim(NamedTuple):
    """The evidence for one separator in the first rows. Between two claims, the first field that differs decides."""

    lines: int  # how many lines lie in rows of the usual length
    quoting: int  # minus the number of quotes and of the header's brackets that are cut off from their partners
    digits: int  # how many characters lie in cells that are amounts, so that 1,5;2,5 is cut at the semicolon
    width: int  # This only says which of two equal separators to offer first.
    is_wordy: bool  # whether it is the space, and most cells are words
    start: int  # the line on which the table begins

    def likelihood(self) -> tuple[int, ...]:
        return self.lines - (TITLE_LINES if self.is_wordy else 0), self.quoting, self.digits, self.width


def claim_of(lines: list[str], separator: str) -> Claim | None:
    """Return a separator's claim. It has none unless half the rows or more get the same number of cells, above 1."""
    rows: list[FileRow] = []
    with suppress(csv.Error):  # Under the wrong separator, quotes make no sense.
        rows.extend(islice(filter(is_filled, split(lines, separator)), SAMPLE))
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0] if rows else 0
    usual = [row for row in rows if len(row.cells) == width]
    if width < 2 or 2 * len(usual) < len(rows):
        return None
    cells = [cell for row in usual[1:FEW] or usual for cell in row.cells]  # The first row may be a header.
    if separator == " " and sum(cell.endswith((",", ";", "|")) for cell in cells) >= len(cells) / width:
        return None  # The spaces only pad another separator, as in "a, b".
    amounts = {cell for cell in cells if (found := amount(cell)) and not found.is_code}
    is_numeric = amounts.__contains__ if len(amounts) >= NUMBERS_FOR_A_UNIT else is_number_like
    numbers = [cell for cell in cells if is_gap(cell) or is_numeric(cell)]
    # A title may have the usual length by chance, but then the header below it is not divided at all.
    starts = (row for row, below in zip(rows, rows[1:]) if len(row.cells) == width and len(below.cells) > 1)
    first = next(starts, usual[0])
    count = sum(row.span for row in usual if row.line <= SAMPLE)
    quotes = sum("".join(row.cells).count('"') for row in usual)
    brackets = [cell for cell in first.cells if cell.count("(") != cell.count(")")]
    is_wordy = separator == " " and 2 * len(numbers) <= len(cells)
    return Claim(count, -quotes - len(brackets), sum(map(len, numbers)), width, is_wordy, first.line)


def find_separator(path: str, lines: list[str], reading: Reading) -> str:
    """Return the separator that splits the header, and then the most lines evenly. Ask if another does as well."""
    top = tidy(next(filter(str.strip, lines), "")).strip('"')
    if reading.lone_column and top.casefold() == reading.lone_column.casefold():  # It is the whole header.
        return NO_SEPARATOR
    names = [name for name in SEPARATORS if not (reading.is_free_text and name == "space")]
    claims = {name: claim for name in names if (claim := claim_of(lines, SEPARATORS[name]))}
    if not claims:
        return ","  # There is one column.
    # Prefer the separator whose table starts highest, since the others would take its header for a title.
    header = min(claim.start + (TITLE_LINES if claim.is_wordy else 0) for claim in claims.values())
    best = max(claims, key=lambda name: (claims[name].start <= header, claims[name].likelihood()))
    winner = claims.pop(best)
    rivals = [name for name, own in claims.items() if (-own.start, own[:3]) >= (-winner.start, winner[:3])]
    if rivals and (best, rivals) != ("tab", ["space"]):  # "space" splits at tabs too, so it is no real rival to them.
        mends = [Option("separator", name) for name in [best, *rivals]]
        raise Questions(Question(f"{path}: its lines could be cut into cells in more than one way", *mends))
    return SEPARATORS[best]


# The lines above the table


def without_titles(path: str, rows: list[FileRow], width: int, reading: Reading) -> list[FileRow]:
    """Drop the lines above the table, without taking an odd header for one of them."""
    firsts = Counter(row.cells[0] for row in rows if len(row.cells) == width)
    # A "#" marks a comment if only the top rows start with one. Otherwise it belongs to the data, as in #ff0000.
    hashes = [row.cells[0].startswith("#") for row in rows]
    has_comments = not all(hashes) and hashes == sorted(hashes, reverse=True)
    for k, (row, below) in enumerate(zip(rows, rows[1:])):
        if row.line in reading.keep_line:
            return rows[k:]
        above_data = any(map(is_number_like, below.cells))
        is_comment = has_comments and hashes[k]
        if is_comment and not above_data and below is not rows[-1]:
            continue
        if is_comment and above_data:
            row = uncommented(row, width)
        is_category = len(row.cells) == width and firsts[row.cells[0]] > 1 and not is_comment
        if is_category or not is_title(row.cells, width):
            return [row, *rows[k + 1 :]]
        if above_data and not is_comment and could_be_header(row, below, width):
            return [completed_header(path, row, rows[k + 1 :], width, reading.header), *rows[k + 1 :]]
    return rows[-1:]


def uncommented(row: FileRow, width: int) -> FileRow:
    """Return the header that NumPy writes as a comment."""
    first, *others = row.cells
    if first == "#" and len(others) >= width:
        return FileRow(row.line, others)
    return FileRow(row.line, [first.lstrip("# "), *others]) if others else row


def is_title(cells: list[str], width: int) -> bool:
    filled = [cell for cell in cells if cell]
    if not filled or is_number(filled[0]) or is_gap(filled[0]):
        return not filled
    if len(cells) == width:  # A spreadsheet pads its title with empty cells.
        return width > 1 and filled == cells[:1]
    return 2 * sum(map(is_number, filled)) <= len(filled)


def could_be_header(row: FileRow, below: FileRow, width: int) -> bool:
    """Say whether what looks like a title has about a name for each column."""
    names = len(row.cells)
    return names != width and names >= max(width - 1, 2) and len(below.cells) == width


def completed_header(path: str, row: FileRow, data: list[FileRow], width: int, header: bool | None) -> FileRow:
    """Complete a header that lacks only the first name, as R's does above row numbers. Ask about any other length."""
    firsts = {below.cells[0] for below in data}
    is_one_short = len(row.cells) == width - 1
    if is_one_short and (header or (len(firsts) == len(data) and all(map(str.isdecimal, firsts)))):
        return FileRow(row.line, ["", *row.cells])
    text = f"{path}, line {row.line}: a title, or a header of {len(row.cells)} names for {width} columns"
    as_title = Option("skip_line", str(row.line))
    if is_one_short:
        raise Questions(Question(f"{text}, which leaves the first without one", Option("header"), as_title))
    raise Questions(Question(text, as_title, by_hand="correct it"))


# Notes on lines that the user may have meant as rows


def passed_over(path: str, every_row: list[FileRow], rows: list[FileRow]) -> list[str]:
    """Return a note of the titles and rows of empty cells. They get no prediction, so the results are fewer."""
    kept = {row.line for row in rows}
    lines = [row.line for row in every_row if row.cells and row.line < rows[-1].line and row.line not in kept]
    return [f"Passed over line {listing(lines)} of {path}, as a title or an empty row."] if lines else []


def run_together(path: str, rows: list[FileRow], lines: list[str], separator: str) -> list[str]:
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


def refuse_ragged_rows(path: str, rows: list[FileRow], width: int, separator: str) -> None:
    ragged = [row for row in rows if len(row.cells) != width]
    if not ragged:
        return
    first, *others = ragged
    text = f"{path}, line {first.line}: {counted(len(first.cells), 'cell')}, where most lines have {width}"
    if len(first.cells) > width:
        text += f"; quote any cell that holds {separator!r}"
    if others:
        text += f". These lines do not have {width} either: {listing(row.line for row in others)}"
    if len(ragged) > max(FEW, RAGGED_SHARE * len(rows)):
        raise ValueError(f"{text}. Correct that, or name the lines in --skip-line, or the separator in --separator")
    lines = ",".join(str(line) for row in ragged for line in range(row.line, row.line + row.span))
    raise Questions(Question(text, Option("skip_line", lines), by_hand="correct that or name the --separator"))
