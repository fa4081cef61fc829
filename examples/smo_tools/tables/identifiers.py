"""Recognise columns that only say which row this is, or whose.

They must not be learned. In a file sorted by class, a row number predicts every training row and no new one. And a
subject's rows must be held out together, or each vouches for the others.
"""

from __future__ import annotations

import re
from collections import Counter
from operator import ne
from typing import Any

from ..readers.cells import FEW, mostly_different
from ..readers.problems import Problem
from .column import Column

NEARLY_ALL = 0.9  # A file may list a few of its subjects twice.
LONG_CODE = 6  # digits; amounts of that size seldom all have the same length
FEWEST_SUBJECTS = 5  # Fewer values under a name such as "user" are kinds of user.
LAST_YEAR = 2100  # Smaller numbers that stand in stretches are likelier to be years or ages than subjects.
FEW_ROWS = 3  # for each value; with fewer, a sorted column of amounts has stretches too
ALIKE = 0.02  # One subject's rows differ by less than this share of what any two rows do, in mean squares.
WITNESSES = 9  # columns, and
PAIRS = 300  # pairs of rows, which are plenty to measure that by
STEP_DIGITS = 6  # Steps that agree to so many digits are the same but for rounding.
ID_NAME = re.compile(r"(^|[^A-Za-z])(?i:id|uuid|guid)$|[a-z](Id|ID)$")  # id, customer_id, PassengerId
ROW_NAMES = {"#", "idx", "index", "row", "unnamed: 0"}  # pandas gives the last to a column without a name.
SUBJECT_NAME = re.compile(
    r"(subject|patient|participant|person|user|customer|client|speaker|student|respondent|animal|session|device)"
    r"[ _.]?(#|no\.?|nr\.?|num|number|code|name)?",
    re.IGNORECASE,
)


def is_plain_id(column: Column, kind: str, values: list[float]) -> bool:
    """Say whether a column is an id beyond doubt. `values` are its numbers, if it holds any."""
    if not all(map(float.is_integer, values)):
        return False
    has_no_name = column.k == 0 and not column.heading and any(column.sheet.headings)  # as pandas and R write one
    if has_no_name or is_id_name(column.heading):
        return len(column.counts) > NEARLY_ALL * sum(column.counts.values())
    if kind == "numbers":
        return not column.heading and counts_rows(values)
    return kind == "categories" and mostly_different(column.counts, NEARLY_ALL)


def question(column: Column, values: list[float], sorted_by_class: bool) -> Problem | None:
    """Ask about a column that may be an id, or may name each row's subject."""
    ignore = column.option("ignore")
    keep = column.option("keep")
    is_whole = all(map(float.is_integer, values))
    if len(column.counts) <= max(FEW, NEARLY_ALL * sum(column.counts.values())):
        doubt = is_whole and subject_doubt(column, values)
        return column.problem(doubt, column.option("group"), ignore, keep) if doubt else None
    if values and values in (sorted(values), sorted(values, reverse=True)):
        text = "its numbers run in order, as row numbers do"
        if sorted_by_class or (is_whole and steps_evenly(values)):
            return column.problem(text, ignore, keep)
        return column.problem(text, keep, ignore) if is_whole else None
    doubt = is_whole and id_doubt(column, values)
    return column.problem(doubt, ignore, keep) if doubt else None


def subject_doubt(column: Column, values: list[float]) -> str:
    """Return the reason, if there is one, to suspect that a column whose values repeat names subjects."""
    count = len(column.counts)
    if SUBJECT_NAME.fullmatch(column.heading) and count >= FEWEST_SUBJECTS:
        return "it seems to name each row's subject"
    if count <= FEW:
        return ""
    if is_id_name(column.heading):
        return "it is named like an id, though its values repeat"
    if values:
        is_numbered = counts_rows(sorted(set(values))) or (min(values) > LAST_YEAR and len(values) >= FEW_ROWS * count)
    else:
        is_numbered = all(cell[-1].isdigit() and cell[0].isalpha() for cell in column.counts)  # such as P017
    cells = [cell for cell in column.cells if cell in column.counts] if is_numbered else []
    if sum(map(ne, cells, cells[1:])) == count - 1:  # Each value has one stretch.
        return "it numbers stretches of rows, as if each were one subject's"
    return ""


def ties_rows_together(values: list[Any], others: list[list[Any]]) -> bool:
    """Say whether rows that share one of these values are near-identical in most of the other columns of numbers."""
    last: dict[Any, int] = {}
    pairs = []
    for row, value in enumerate(values):
        if last.setdefault(value, row) != row and any(other[row] != other[last[value]] for other in others):  # no copy
            pairs.append((last[value], row))
        if len(pairs) == PAIRS:
            break
    if len(last) <= FEW or len(pairs) < len(last):
        return False
    firsts = list(last.values())
    strangers = list(zip(firsts, firsts[len(firsts) // 2 :]))
    alike = [other for other in others if mean_square(other, pairs) < ALIKE * mean_square(other, strangers)]
    return len(alike) > max(1, len(others) / 2)


def mean_square(values: list[Any], pairs: list[tuple[int, int]]) -> float:
    squares = [(values[a] - values[b]) ** 2 for a, b in pairs if values[a] is not None and values[b] is not None]
    return float(sum(squares) / max(len(squares), 1))


def id_doubt(column: Column, values: list[float]) -> str:
    """Judge whole numbers that nearly all differ, and are out of order."""
    if not values or len(set(values)) < len(values):  # One repeat is enough to suggest amounts.
        return ""
    if not all(map(str.isdecimal, column.counts)):  # An id has no unit or separator.
        return ""
    if max(values) - min(values) < 2 * len(values):  # Amounts so close together would repeat.
        return "its whole numbers come once each, as shuffled row numbers do"
    lengths = set(map(len, column.counts))
    if len(lengths) == 1 and min(lengths) >= LONG_CODE:
        return "its long whole numbers come once each, as ids do"
    return ""


def is_id_name(heading: str) -> bool:
    return bool(ID_NAME.search(heading)) or heading.casefold() in ROW_NAMES


def counts_rows(values: list[float]) -> bool:
    return len(values) > FEW and any(values == list(range(start, start + len(values))) for start in (0, 1))


def steps_evenly(values: list[float]) -> bool:
    steps = Counter(round(later - earlier, STEP_DIGITS) for earlier, later in zip(values, values[1:]))
    return max(steps.values()) >= NEARLY_ALL * (len(values) - 1)
