"""Find the rows of a table that are no data: its header, any further headers, and a last row of totals."""

from __future__ import annotations

import math
import re
from collections.abc import Container, Iterator

from .amounts import Amounts, amount, is_number_like, is_word, same_unit
from .cells import FEW, is_gap, mostly_different, present
from .dates import ParsedDates, parse_date
from .delimited import Grid
from .questions import Option, Question, Questions
from .sheet import Sheet

SAMPLE = 300  # This many rows are plenty to tell numbers from categories.
WITH_UNIT = "0.5"  # This replaces a first cell such as "3 kg" above others in kg, which is_name would take for a name.
FEWEST_IN_A_SERIES = 3  # Two numbers rise by chance half of the time.
TOTAL = re.compile(r"\b(sub)?totals?\b|\bsum\b", re.IGNORECASE)
TOTAL_ROUNDING = 1e-5  # A spreadsheet may show a sum to six digits.


def has_header(grid: Grid, likelier: bool = True) -> bool:
    """Say whether the first row names the columns. In doubt, ask, and offer --header first if `likelier`."""
    if len(grid.rows) == 1:
        return all(map(is_name, grid.rows[0]))
    over_numbers = []  # the cells of the first row that stand above numbers or dates
    is_own_category = []  # for each word over a column of categories, whether it comes again below
    for k, (first, *below) in enumerate(zip(*grid.rows[:SAMPLE])):
        counts = present(below)
        amounts = Amounts(counts)
        if amounts.is_meant() or ParsedDates(counts).is_meant():
            over_numbers.append(WITH_UNIT if is_amount_in(first, amounts.unit) else first)
        elif is_name(first) and not mostly_different(counts):
            is_own_category.append(first.casefold() in {row[k].casefold() for row in grid.rows[1:]})

    if not over_numbers:
        return not any(is_own_category)
    names = [cell for cell in over_numbers if cell]
    if (names and all(map(is_name, names))) or is_pandas_numbering(grid.rows[0]):
        return True

    # The row has numbers, as data does. Ask if it also shows some sign of being a header.
    word = next(filter(is_name, over_numbers), None)
    has_new_words = is_own_category and not any(is_own_category)
    if not (word or has_new_words or is_series(over_numbers, grid.rows[1])):
        return False
    text = f"{grid.path}, line {grid.lines[0]}: this could be a header or a row of data"
    if word:
        text += f" with {word!r} in column {grid.rows[0].index(word) + 1}"
    mends = [Option("header"), Option("no_header")]
    raise Questions(Question(text, *(mends if likelier else reversed(mends))))


def is_name(cell: str) -> bool:
    return not (is_gap(cell) or is_number_like(cell) or parse_date(cell))


def is_amount_in(cell: str, unit: str) -> bool:
    found = amount(cell)
    return bool(unit and found and same_unit(found.unit, unit))


def is_pandas_numbering(cells: list[str]) -> bool:
    """Say whether this is the header that pandas writes for a frame without names."""
    return len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]


def is_series(cells: list[str], below: list[str]) -> bool:
    """Say whether numbers could be headings: 0, 1, 2 and so on, or rising whole numbers above a row of fractions."""
    if len(cells) < FEWEST_IN_A_SERIES or not all(map(str.isdecimal, cells)):
        return False
    values = [float(cell) for cell in cells]
    if values == list(range(len(values))):
        return True
    return values == sorted(set(values)) and any("." in cell for cell in below)


def ask_about_rows(sheet: Sheet, kept: Container[int]) -> None:
    """Ask about the rows below the header that may be no data, unless the user has said to keep their lines."""
    suspects = {
        "this is the header again, or a title above it": [sheet.lines[i] for i in repeated_headers(sheet)],
        "this looks like a second row of headings": sheet.lines[:1] if starts_with_headings(sheet) else [],
        "this is the total of the rows above": sheet.lines[-1:] if ends_in_totals(sheet) else [],
    }
    questions = []
    for text, found in suspects.items():
        value = ",".join(str(line) for line in found if line not in kept)
        if value:
            mends = Option("skip_line", value), Option("keep_line", value)
            questions.append(Question(f"{sheet.source}, line {value}: {text}", *mends))
    if questions:
        raise Questions(*questions)


def repeated_headers(sheet: Sheet) -> Iterator[int]:
    """Yield the rows that repeat the header, and above each any row that has only its first cell, as a title does."""
    if sum(map(is_word, set(sheet.headings))) < 2:  # One word may come again by chance.
        return
    for i, row in enumerate(sheet.rows):
        if row == sheet.headings:
            yield from [i - 1, i] if i and not any(sheet.rows[i - 1][1:]) else [i]


def starts_with_headings(sheet: Sheet) -> bool:
    """Say whether the row under the header has no number, and no cell that comes again in its column.

    That is evidence only in a column of numbers, or in one whose other values all repeat.
    """
    first = sheet.rows[0]
    if len(sheet.rows) < FEW or not any(sheet.headings) or any(map(is_number_like, first)):
        return False
    has_evidence = False
    for k, cell in enumerate(first):
        below = present(sheet.column(k)[1:])
        if is_gap(cell) or not below:
            continue
        if cell.casefold() in map(str.casefold, below):
            return False
        amounts = Amounts(below)
        if amounts.is_meant() and is_amount_in(cell, amounts.unit):
            return False
        if amounts.is_meant() or min(below.values()) > 1:
            has_evidence = True
    return has_evidence


def ends_in_totals(sheet: Sheet) -> bool:
    """Say whether the last row holds a column's sum. In a short table that may be chance, so it needs a label too."""
    is_labelled = any(map(TOTAL.search, sheet.rows[-1]))
    fewest = 2 if is_labelled else FEW
    columns = [k for k, cell in enumerate(sheet.rows[-1]) if amount(cell)]
    return any(ends_in_its_sum(sheet, k, fewest, comma) for k in columns for comma in (False, True))


def ends_in_its_sum(sheet: Sheet, k: int, fewest: int, decimal_comma: bool) -> bool:
    """Say whether a column's last cell is the sum of the rest. At least `fewest` must be above 0, and none below."""
    upwards = (amount(row[k]) for row in reversed(sheet.rows))
    values = (found.value(decimal_comma) or 0.0 for found in upwards if found)
    total = next(values)
    if total <= 0:
        return False
    left = total
    parts = 0
    for value in filter(None, values):
        left -= value
        parts += 1
        if not 0 < value < total or left < -TOTAL_ROUNDING * total:
            return False
    return parts >= fewest and math.isclose(total - left, total, rel_tol=TOTAL_ROUNDING)
