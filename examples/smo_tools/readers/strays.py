"""Ask about the rows of a file that may be no data: a header again, a second header, or totals."""

from __future__ import annotations

import math
import re
from collections.abc import Container, Iterator

from .amounts import Amounts, amount, is_number_like, is_word
from .cells import FEW, is_gap, present
from .problems import Option, Question, Questions
from .sheet import Sheet

TOTAL = re.compile(r"\b(sub)?totals?\b|\bsum\b", re.IGNORECASE)
TOTAL_ROUNDING = 1e-5  # A spreadsheet may show a sum to six digits.


def refuse_strays(sheet: Sheet, kept: Container[int]) -> None:
    """Ask about each kind of stray row, unless the user has said to keep its line."""
    lines = sheet.lines or []
    suspects = {
        "this is the header again, or a title above it": [lines[i] for i in repeated_headers(sheet)],
        "this looks like a second row of headings": lines[:1] if starts_with_headings(sheet) else [],
        "this is the total of the rows above": lines[-1:] if ends_in_totals(sheet) else [],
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
        own = amount(cell)
        if amounts.is_meant() and own and own.unit == amounts.unit:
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
    """Say whether a column ends in the sum of its other cells, of which `fewest` or more are above 0, none below."""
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
