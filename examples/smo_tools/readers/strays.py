"""Ask about the rows of a file that may be no data: a header again, a second header, or totals."""

from __future__ import annotations

import math
import re
from collections.abc import Container, Iterator

from .amounts import Amounts, amount, is_number_like, is_word
from .cells import FEW, is_gap, present
from .problems import Option, Problem, listing
from .sheet import Sheet

TOTAL = re.compile(r"\b(sub)?totals?\b|\bsum\b", re.IGNORECASE)
TOTAL_ROUNDING = 1e-5  # A spreadsheet may show a sum to six digits.


def problems(sheet: Sheet, kept: Container[int]) -> Iterator[Problem]:
    """Yield a question for each kind of stray row, unless the user has said to keep its line."""
    lines = sheet.lines or []
    again = [line for line, row in zip(lines, sheet.rows) if row == sheet.headings]
    suspects = {
        "this is the header again": again if sum(map(is_word, set(sheet.headings))) > 1 else [],  # One may be chance.
        "this looks like a second row of headings": lines[:1] if starts_with_headings(sheet) else [],
        "this is the total of the rows above": lines[-1:] if ends_in_totals(sheet) else [],
    }
    for text, found in suspects.items():
        asked = listing((line for line in found if line not in kept), most=len(found))
        if asked:
            value = asked.replace(" ", "")
            yield Problem(
                f"{sheet.source}, line {asked}: {text}", Option("skip_line", value), Option("keep_line", value)
            )


def starts_with_headings(sheet: Sheet) -> bool:
    """Say whether the row under the header is a stranger in every column that is regular enough to have strangers."""
    first = sheet.rows[0]
    if len(sheet.rows) < FEW or not any(sheet.headings) or any(map(is_number_like, first)):
        return False
    strangers = 0
    for k, cell in enumerate(first):
        below = present(sheet.column(k)[1:])
        if is_gap(cell) or not below:
            continue
        if cell.casefold() in map(str.casefold, below):
            return False
        amounts = Amounts(below)
        own = amount(cell)
        if amounts.fit() and own and own.unit == amounts.unit:
            return False
        if amounts.fit() or min(below.values()) > 1:
            strangers += 1
    return strangers > 0


def ends_in_totals(sheet: Sheet) -> bool:
    """In a short table, only its label tells a row of totals from chance."""
    is_labelled = any(map(TOTAL.search, sheet.rows[-1]))
    fewest = 2 if is_labelled else FEW
    columns = [k for k, cell in enumerate(sheet.rows[-1]) if amount(cell)]
    return any(ends_in_its_sum(sheet, k, fewest, comma) for k in columns for comma in (False, True))


def ends_in_its_sum(sheet: Sheet, k: int, fewest: int, decimal_comma: bool) -> bool:
    """Say whether a column ends in the sum of its other cells, of which `fewest` are above 0 and none below."""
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
