"""Read numbers as people write them: 1200, US$1,200.50, R$ 512,30, (1,200), 7.49% or 45,000 kms.

An amount is a number with marks around it, which we call its unit. One cell seldom says whether its comma is a
decimal one, or whether its letters are a unit. So both are settled by the whole column.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from .cells import FEW, is_gap, number

AMOUNT = re.compile(
    r"(?P<before>\D{0,8}?)"
    r"(?P<digits>((?<![^\W\d])[.,])?\d+([.,' ]\d+)*\.?([eE][-+]?\d+)?)"  # The point of Rs.500 belongs to Rs.
    r"(?P<after>\D{0,14}((?<=[^\W\d])[23])?)"  # A unit may end in a power, as m2 does.
)
WITH_POINT = re.compile(r"(\d+|[1-9]\d{0,2}([,' ]\d{2,3})*[,' ]\d{3})?(\.\d*)?([eE][-+]?\d+)?")  # India groups by twos.
THOUSANDS_POINT = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))([eE][-+]?\d+)?")  # 1,234 could be either
CURRENCY_LETTERS = re.compile(r"[^\W\d]{1,3}[. ]+")  # CHF 5 and Rs.5, but not P017 or Room 12
LOOKALIKES = str.maketrans("\u2212\u2019\u066b\u066c", "-'.,")  # a minus, an apostrophe, and the two Arabic separators
SWAPPED = str.maketrans(",.", ".,")
LONGEST = 60  # characters; more are a sentence
NUMBERS_FOR_A_UNIT = 5  # Letters that follow fewer different numbers may belong to codes, such as 4G or 2Story.
MOST_GAP_MARKS = 3  # A few odd words among numbers are someone's marks for a gap. More are something else.
SHORTEST_PLURAL = 4  # letters: "years" is a year, but "ms" is no metre


class Amount(NamedTuple):
    unit: str
    with_point: float | None  # its value if the decimal mark is a point, or None if it cannot be
    with_comma: float | None
    is_code: bool = False  # whether it looks more like P017, #12 or <1
    is_glued: bool = False  # whether letters follow its digits at once, as in 5kg but also in 2Story

    def value(self, decimal_comma: bool) -> float | None:
        return self.with_comma if decimal_comma else self.with_point


def amount(cell: str) -> Amount | None:
    """Return what a cell could mean as an amount, if anything."""
    value = number(cell)
    if value is not None:
        if "." not in cell:
            return Amount("", value, value)
        return Amount("", value, float(cell.replace(".", "")) if THOUSANDS_POINT.fullmatch(cell) else None)
    if len(cell) > LONGEST:
        return None
    text = unicodedata.normalize("NFKC", cell).translate(LOOKALIKES)
    if text.endswith("-") and has_currency_sign(text):  # Accountants write a dash for nothing.
        text = text[:-1] + "0"
    match = AMOUNT.fullmatch(text)
    return match and dressed(match["before"], match["digits"], match["after"])


def dressed(before: str, digits: str, after: str) -> Amount | None:
    sign = 1
    if "(" in before and ")" in after:
        before = before.replace("(", "-")
        after = after.replace(")", "")
    if after.strip() == "-" and not digits.endswith("."):  # Ledgers write 12- for -12, but 12.- is a whole price.
        before += "-"
        after = ""
    if "-" in before:
        sign = -1
    before = before.replace("-", "").replace("+", "").lstrip()
    is_currency = has_currency_sign(before) or CURRENCY_LETTERS.fullmatch(before)
    unit = (before + after).replace(" ", "").casefold().rstrip(".")
    if len(unit) >= SHORTEST_PLURAL and unit.endswith("s"):
        unit = unit[:-1]
    with_point = signed(sign, digits)
    with_comma = signed(sign, digits.translate(SWAPPED))
    if with_point is None and with_comma is None:
        return None
    is_code = bool(before) and not is_currency and digits.isdecimal()
    return Amount(unit, with_point, with_comma, is_code, is_glued=after[:1].isalpha())


def signed(sign: int, digits: str) -> float | None:
    """Return the value of digits whose decimal mark is a point."""
    if not WITH_POINT.fullmatch(digits):
        return None
    value = sign * float(re.sub("[,' ]", "", digits))
    return value if math.isfinite(value) else None


def has_currency_sign(text: str) -> bool:
    return "Sc" in map(unicodedata.category, text)


def is_number_like(cell: str) -> bool:
    """Say whether a person would read the cell as a number even on its own: 1200, but also $1,200."""
    found = amount(cell)
    return found is not None and not found.is_code and (has_currency_sign(found.unit) or not has_letter(found.unit))


def is_word(cell: str) -> bool:
    return not is_gap(cell) and not is_number_like(cell)


def has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


class Amounts:
    """A column's different cells, read as amounts. Its unit is the commonest of theirs."""

    def __init__(self, counts: Counter[str]) -> None:
        self.counts = counts
        self.found = {cell: found for cell, found in zip(counts, map(amount, counts)) if found}
        self.rows: Counter[str] = Counter()  # by unit
        for cell, found in self.found.items():
            self.rows[found.unit] += counts[cell]
        self.unit = max(self.rows, key=self.rows.__getitem__, default="")

    def own(self) -> dict[str, Amount]:
        """Return the amounts that are in the column's unit."""
        if len(self.rows) == 1:
            return self.found
        return {cell: found for cell, found in self.found.items() if found.unit == self.unit}

    def fit(self) -> bool:
        """Say whether the column is meant as numbers, so that the odd word in it is a mistake and no category."""
        cells = Counter(found.unit for found in self.found.values())
        units = {found.unit for found in self.found.values() if not found.is_code}
        if len(cells) > 1 or any(found.is_glued for found in self.found.values()):
            units = {unit for unit in units if cells[unit] >= NUMBERS_FOR_A_UNIT or not has_letter(unit)}
        words = [cell for cell in self.counts.keys() - self.found.keys() if any(map(str.isalnum, cell))]
        others = len(words) + len(self.found) - cells[self.unit]
        if self.unit in units and cells[self.unit] > FEW and others <= MOST_GAP_MARKS:  # however many say "unknown"
            return True
        rows = sum(self.rows[unit] for unit in units)
        return rows > 0 and 2 * rows >= sum(self.rows.values()) + sum(self.counts[cell] for cell in words)

    def decimal_comma(self) -> bool | None:
        """Say whether the decimal mark is a comma, by the cells that can be read in only one way. None if none can."""
        own = self.own().items()
        commas = sum(self.counts[cell] for cell, found in own if found.with_point is None)
        points = sum(self.counts[cell] for cell, found in own if found.with_comma is None)
        return commas > points if commas or points else None

    def two_ways(self) -> list[str]:
        """Return the cells such as 1,200 and 2.620, whose value depends on the decimal mark."""
        readings = {cell: (found.with_point, found.with_comma) for cell, found in self.own().items()}
        return [cell for cell, (one, other) in readings.items() if one != other and None not in (one, other)]

    def whole_numbers(self) -> list[float]:
        """Return the values above 0 that are written without any separator."""
        values = [found.with_point for found in self.own().values() if found.with_point == found.with_comma]
        return [value for value in values if value and value > 0]

    def odd(self, decimal_comma: bool) -> list[str]:
        """Return the cells that are no amounts in the column's unit, with this decimal mark. 0 needs no unit."""
        return [cell for cell in self.counts if not self.agrees(self.found.get(cell), decimal_comma)]

    def agrees(self, found: Amount | None, decimal_comma: bool) -> bool:
        if found is None or found.value(decimal_comma) is None:
            return False
        return found.unit == self.unit or found == Amount("", 0.0, 0.0)
