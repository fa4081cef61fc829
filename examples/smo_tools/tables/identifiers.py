"""Recognise columns that only say which row this is, or whose.

They must not be learned. In a file sorted by class, a row number predicts every training row and no new one. And a
subject's rows must be held out together, or the model is tested on a subject that it has learned.
"""

from __future__ import annotations

import re
from operator import ne
from typing import Any

from ..readers.cells import FEW, mostly_different
from .column import Column

NEARLY_ALL = 0.9  # An id differs in more than this share of the rows. A file may list a few of its subjects twice.
LONG_CODE = 6  # Amounts of this many digits seldom all have the same length, as ids do.
FEWEST_SUBJECTS = 5  # With fewer different values, a column such as "user" is likelier to hold kinds of user.
LAST_YEAR = 2100  # Stretches of rows that share a number up to this are likelier to share a year or age than a subject.
FEW_ROWS = 3  # With fewer rows than this for each value, a sorted column of amounts has stretches too.
ALIKE = 0.02  # One subject's rows differ by less than this share of what any two rows do, in mean squares.
MOST_COLUMNS = 9  # This many columns are plenty to tell whether rows are alike.
MOST_PAIRS = 300  # This many pairs of rows are plenty for that too.
ID_NAME = re.compile(r"(^|[^A-Za-z])(?i:id|uuid|guid)$|[a-z](Id|ID)$")  # It finds id, customer_id and PassengerId.
ROW_NAME = re.compile(r"#|idx|index|unnamed: 0|row[ _.]?(#|no\.?|nr\.?|num|number|index)?", re.IGNORECASE)
SUBJECT_NAME = re.compile(
    r"(subject|patient|participant|person|user|customer|client|speaker|student|respondent|animal|session|device)"
    r"[ _.]?(#|no\.?|nr\.?|num|number|code|name)?",
    re.IGNORECASE,
)


def is_plain_id(column: Column, kind: str, values: list[float]) -> bool:
    """Say whether a column is an id beyond doubt. `values` are its numbers, if it holds any."""
    if not all(map(float.is_integer, values)):
        return False
    has_no_name = column.k == 0 and not column.heading and any(column.sheet.headings)  # as in pandas's and R's files
    if has_no_name or is_id_name(column.heading):
        return len(column.counts) > NEARLY_ALL * sum(column.counts.values())
    if kind == "numbers":
        return not column.heading and counts_rows(values)
    return kind == "categories" and mostly_different(column.counts, NEARLY_ALL)


def ask_if_in_doubt(column: Column, values: list[float], sorted_by_class: bool) -> None:
    """Ask about a column that may be an id, or may name each row's subject."""
    mends = [column.option("ignore"), column.option("keep")]
    is_whole = all(map(float.is_integer, values))
    if len(column.counts) <= max(FEW, NEARLY_ALL * sum(column.counts.values())):
        doubt = is_whole and subject_doubt(column, values)
        mends.insert(0, column.option("group"))
    elif values and values in (sorted(values), sorted(values, reverse=True)):
        doubt = (is_whole or sorted_by_class) and "its numbers run in order, as row numbers do"
        if not (sorted_by_class or column.k == 0 or counts_rows(values)):  # The file may be sorted by an amount.
            mends.reverse()
    else:
        doubt = is_whole and id_doubt(column, values)
    if doubt:
        column.ask(doubt, *mends)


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


def ties_rows_together(values: list[Any], numbers: list[list[Any]]) -> bool:
    """Say whether rows that share a whole number or a category are near-identical in most other columns of numbers."""
    if any(isinstance(value, float) and value % 1 for value in values):
        return False
    others = [other for other in numbers if other is not values][:MOST_COLUMNS]
    firsts: dict[Any, int] = {}  # by value, the first row that has it
    pairs = []  # rows that share a value, but are no copies of each other
    for row, value in enumerate(values):
        if firsts.setdefault(value, row) != row and any(other[row] != other[firsts[value]] for other in others):
            pairs.append((firsts[value], row))
        if len(pairs) == MOST_PAIRS:
            break
    rows = list(firsts.values())
    unrelated = list(zip(rows, rows[len(rows) // 2 :]))
    alike = (other for other in others if mean_square(other, pairs) < ALIKE * mean_square(other, unrelated))
    return FEW < len(rows) <= len(pairs) and len(list(alike)) > max(1, len(others) / 2)


def mean_square(values: list[Any], pairs: list[tuple[int, int]]) -> float:
    squares = [(values[a] - values[b]) ** 2 for a, b in pairs if None not in (values[a], values[b])]
    return float(sum(squares) / max(len(squares), 1))


def id_doubt(column: Column, values: list[float]) -> str:
    """Return the reason, if there is one, to suspect that unsorted whole numbers that nearly all differ are ids."""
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
    return bool(ID_NAME.search(heading) or ROW_NAME.fullmatch(heading))


def counts_rows(values: list[float]) -> bool:
    return len(values) > FEW and any(values == list(range(start, start + len(values))) for start in (0, 1))
