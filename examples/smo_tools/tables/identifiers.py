"""Recognise columns that only say which row this is.

They must not be learned. In a file sorted by class, a row number predicts every training row and no new one.
"""

from __future__ import annotations

import re

from ..readers.cells import FEW, is_gap, is_number, mostly_different, number

NEARLY_ALL = 0.9  # A file may list a few of its subjects twice.
LONG_CODE = 6  # digits; amounts of that size seldom all have the same length
ID_NAME = re.compile(r"(^|[^A-Za-z])(?i:id|uuid|guid)$|[a-z](Id|ID)$")  # id, customer_id, PassengerId
ROW_NAMES = {"#", "idx", "index", "row", "unnamed: 0"}  # pandas gives the last to a column without a name.


def is_plain_id(heading: str, cells: list[str], numeric: bool) -> bool:
    """Say whether a column is an id beyond doubt."""
    present = [cell for cell in cells if not is_gap(cell)]
    if has_fractions(present):
        return False
    if is_id_name(heading):
        return len(set(present)) > NEARLY_ALL * len(present)
    if numeric:
        return not heading and counts_rows(present)
    return mostly_different(present, NEARLY_ALL)


def doubt(heading: str, cells: list[str]) -> str | None:
    """Return the reason, if there is one, to suspect that a column is an id."""
    present = [cell for cell in cells if not is_gap(cell)]
    if len(set(present)) <= FEW or has_fractions(present):
        return None
    if is_id_name(heading):
        return "it is named like an id, though its values repeat"
    if mostly_different(present, NEARLY_ALL) and all(map(is_number, present)):
        return doubt_about_numbers(present)
    return None


def doubt_about_numbers(cells: list[str]) -> str | None:
    """Judge whole numbers that nearly all differ."""
    values = [float(cell) for cell in cells]
    if values in (sorted(values), sorted(values, reverse=True)):
        return "its whole numbers run in order, as row numbers do"
    if len(set(values)) < len(values):  # Out of order, one repeat is enough to suggest amounts.
        return None
    if max(values) - min(values) < 2 * len(values):  # Amounts so close together would repeat.
        return "its whole numbers come once each, as shuffled row numbers do"
    lengths = set(map(len, cells))
    if len(lengths) == 1 and min(lengths) >= LONG_CODE:
        return "its long whole numbers come once each, as ids do"
    return None


def is_id_name(heading: str) -> bool:
    return bool(ID_NAME.search(heading)) or heading.casefold() in ROW_NAMES


def has_fractions(cells: list[str]) -> bool:
    return any(is_number(cell) and not float(cell).is_integer() for cell in cells)


def counts_rows(cells: list[str]) -> bool:
    values = [number(cell) for cell in cells]
    return len(cells) > FEW and any(values == list(range(start, start + len(cells))) for start in (0, 1))
