"""What the text of a cell spells: a number, a gap, a number in some other dress, or a word.

No two neighbouring repeats in these patterns can match the same character, so each takes linear time.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable

GAPS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"}
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
GROUPED_DIGITS = re.compile(r"(\d+([.,' ]\d{3}|,\d\d)*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")  # such as 1,200.50
SIGNS = "-+\N{MINUS SIGN}()$€£% "  # what a spreadsheet puts around a number
WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?(?P<unit>(°|[^\W\d])[^\d ]{0,5})")  # such as 3.5 kg
SURE_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))([eE][-+]?\d+)?")  # 1,234 could be either
NUMBERS_FOR_A_UNIT = 5  # Letters that follow fewer different numbers belong to codes, such as 4G or 2Story.
MOST_GAP_MARKS = 3  # A few odd words among numbers are someone's marks for a gap. More are something else.
FEW = 10  # So few different values could be categories or classes, however seldom each comes.


def tidy(text: str) -> str:
    """Take off padding and quotes, and give each accented letter the same one of its two spellings."""
    cell = " ".join(unicodedata.normalize("NFC", text).split())
    if len(cell) > 1 and cell[0] == cell[-1] == "'":
        return cell[1:-1]
    return cell


def number(cell: str) -> float | None:
    """Return the finite number that the cell spells plainly, if it spells one."""
    if not NUMBER.fullmatch(cell):
        return None
    value = float(cell)
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return number(cell) is not None


def meaning(cell: str) -> float | str:
    """Return what is equal for 1 and 1.0, and for Yes and yes."""
    value = number(cell)
    return cell.casefold() if value is None else value


def commonest_spellings(cells: list[str], key: Callable[[str], Hashable]) -> list[str]:
    """Return the cells, each in the commonest spelling among those with the same key."""
    counts = Counter(cells)
    commonest: dict[Hashable, str] = {}
    spellings = {cell: commonest.setdefault(key(cell), cell) for cell, _ in counts.most_common()}
    return [spellings[cell] for cell in cells]


def is_gap(cell: str) -> bool:
    return cell.casefold() in GAPS


def is_number_like(cell: str) -> bool:
    """Say whether a person would read the cell as a number: 1200, but also $1,200."""
    return bool(GROUPED_DIGITS.fullmatch(cell.strip(SIGNS)))


def is_word(cell: str) -> bool:
    return not is_gap(cell) and not is_number_like(cell)


def holds_numbers(cells: Iterable[str]) -> bool:
    """Say whether a column is meant as numbers, so that the odd word in it is a mistake and no category."""
    counts = {cell: count for cell, count in Counter(cells).items() if not is_gap(cell) and any(map(str.isalnum, cell))}
    amounts = set(filter(is_number_like, counts))
    amounts |= with_units(counts.keys() - amounts)
    if len(amounts) > FEW and len(counts) - len(amounts) <= MOST_GAP_MARKS:  # however many cells say "unknown"
        return True
    return bool(counts) and 2 * sum(counts[cell] for cell in amounts) >= sum(counts.values())


def with_units(values: Iterable[str]) -> set[str]:
    """Return those of a column's different values that are a number and a unit."""
    units = {match.string: match["unit"] for match in map(WITH_UNIT.fullmatch, values) if match}
    uses = Counter(units.values())
    return {value for value, unit in units.items() if uses[unit] >= NUMBERS_FOR_A_UNIT}


def mostly_different(cells: Iterable[str], share: float = 0.5) -> bool:
    """Say whether a column has too many different values to be categories: more than a share of its cells."""
    present = [cell.casefold() for cell in cells if not is_gap(cell)]
    return len(set(present)) > max(FEW, share * len(present))


def has_decimal_commas(rows: Iterable[list[str]]) -> bool:
    """Say whether some value, such as 1,5, must have a decimal comma, while none has a decimal point."""
    found = False
    for row in rows:
        for cell in row:
            if "." in cell and is_number(cell):
                return False
            if "," in cell and SURE_DECIMAL_COMMA.fullmatch(cell):
                found = True
    return found
