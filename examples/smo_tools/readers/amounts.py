"""Read numbers as people write them: 1200, US$1,200.50, R$ 512,30, (1,200), 7.49% or 45,000 kms.

An amount is DIGITS, with one of the SIGNS, and with a unit before or after it. Any other spelling is no number.
One cell seldom says whether its comma is a decimal one, or whether its letters are a unit, so the column settles both.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from .cells import FEW, BothWays, is_gap, number, plainly

PARTS = re.compile(
    r"(?P<before>\D{0,8}?)"
    r"(?P<digits>((?<![^\W\d])[.,])?\d+([.,' ]\d+)*\.?([eE][-+]?\d+)?)"  # The point of Rs.500 belongs to Rs.
    r"(?P<after>\D{0,14}((?<=[^\W\d])[23])?)"
)
# DIGITS expects a decimal point, and the same separator between all groups. India groups by twos above the thousands.
DIGITS = re.compile(r"(\d+|[1-9]\d{0,2}(?P<group>[,' ])(\d{2,3}(?P=group))*\d{3})?(\.\d*)?([eE][-+]?\d+)?")
SIGNS = {"#": 1, "+#": 1, "-#": -1, "#-": -1, "(#)": -1, "(-#)": -1}  # Each # stands for the digits.
SIGN_BEFORE = re.compile(r"[-+()]")
SIGN_AFTER = re.compile(r"[()]|(?<![.,])-(?![^\W\d])")  # The hyphens of 4-door and 5 kr.- belong to the unit.
BRACKETED = re.compile(r"[(\[]([^-+()]+)[)\]]")  # Brackets around a unit alone, as in 5 (kg), are no sign.
UNIT_MARKS = " %‰٪./·'\"′”*#+~<>"  # Beside these, a unit may hold letters, currency signs and symbols such as °.
# Only in such units does the case matter: MW is not mW, MJ/m2 is not mJ/m2, and MBps is not Mbps.
CASED = re.compile(r"[Mm]..?|[Mm][A-Z].?/.+|.[Bb](ps|/s)?")
POWER = re.compile(r"(?<=[^\W\d])[23²³]$")  # A unit may end in one, as m2 does.
NO_CENTS = re.compile(r"((?<=\d) ?[.,]|(?<!-)[:/]) ?[-=]-?(?=\D*$)")  # A whole price may be 12.-, 12,--, 12:- or 12/-.
NO_DIGITS = re.compile(r"([^\W\d]{1,3}\$)?\W+[A-Z]{0,3}")  # It matches "US$ -", but not the heading "net-price ($)".
THOUSANDS_POINT = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))([eE][-+]?\d+)?")  # It leaves out 1,234, which may be 1234.
CURRENCY_LETTERS = re.compile(r"[^\W\d]{1,3}[. ]+")  # It matches in CHF 5 and Rs.5, but not in P017 or Room 12.
WORD_BEFORE = re.compile(r"\w+ |[^ -~]+")  # It matches in "up 3 days" and 築22年, but not in img12.png.
SWAPPED = str.maketrans(",.", ".,")
LONGEST = 60  # A cell of more characters is a sentence.
NUMBERS_FOR_A_UNIT = 5  # Letters beside fewer different numbers may belong to codes, such as 4G or 2Story.
MOST_GAP_MARKS = 3  # Up to this many different words among numbers, such as "unknown", are likely to mark gaps.
SHORTEST_PLURAL = 4  # A shorter unit keeps its final s, so "years" equals "year" but "ms" does not equal "m".


class Amount(NamedTuple):
    with_point: float | None  # its value if the decimal mark is a point, or None if it cannot be
    with_comma: float | None
    unit: str = ""
    is_code: bool = False  # whether it looks more like P017, #12 or <1
    is_glued: bool = False  # whether letters follow its digits at once, as in 5kg but also in 2Story

    def value(self, decimal_comma: bool) -> float | None:
        return self.with_comma if decimal_comma else self.with_point


def amount(cell: str) -> Amount | None:
    """Return what a cell could mean as an amount, if anything."""
    value = number(cell)
    if value is not None:
        if "." not in cell:
            return Amount(value, value)
        return Amount(value, float(cell.replace(".", "")) if THOUSANDS_POINT.fullmatch(cell) else None)
    if len(cell) > LONGEST:
        return None
    text = plainly(cell)
    if "-" in text and NO_DIGITS.fullmatch(text) and has_currency_sign(text):
        text = text.replace("-", "0")  # Accountants write "$ -" for nothing.
    match = PARTS.fullmatch(NO_CENTS.sub("", text))
    marks = match and sign_and_unit(match["before"], match["after"])
    if not (match and marks):
        return None
    sign, unit, could_be_code = marks
    digits = match["digits"]
    with_point = signed(sign, digits)
    with_comma = signed(sign, digits.translate(SWAPPED))
    if with_point is None and with_comma is None:
        return None
    return Amount(with_point, with_comma, unit, could_be_code and digits.isdecimal(), match["after"][:1].isalpha())


@lru_cache  # The cells of a column mostly have the same text around their digits.
def sign_and_unit(before: str, after: str) -> tuple[int, str, bool] | None:
    """Read the text around some digits. Also say whether it could make them a code, as the P of P017 does."""
    before, after = (BRACKETED.sub(r"\1", text) for text in (before, after))
    sign = SIGNS.get("".join([*SIGN_BEFORE.findall(before), "#", *SIGN_AFTER.findall(after)]))
    before = SIGN_BEFORE.sub("", before).lstrip()
    after = SIGN_AFTER.sub("", after)
    if sign is None or not all(map(suits_a_unit, before + POWER.sub("", after).replace("-", ""))):
        return None
    unit = re.sub(r"^ml\b", "mL", compact(before + after))  # Left as ml, same_unit would match it with ML too.
    if not CASED.fullmatch(unit):
        unit = unit.casefold()
    if len(unit) >= SHORTEST_PLURAL and unit.endswith("s"):
        unit = unit[:-1]
    is_currency = has_currency_sign(before) or CURRENCY_LETTERS.fullmatch(before)
    is_between_words = WORD_BEFORE.fullmatch(before) and has_letter(after)
    return sign, unit, bool(before) and not (is_currency or is_between_words)


def compact(unit: str) -> str:
    return unicodedata.normalize("NFKC", unit).replace(" ", "").rstrip(".")


def in_saved_unit(cell: str, unit: str) -> Amount | None:
    """Read a cell in a unit that `amount` refuses. A model of version 1.2 may have any text at all as its unit."""
    match = PARTS.fullmatch(plainly(cell)) if unit else None
    if not match:
        return None
    before, digits, after = match.group("before", "digits", "after")
    if "(" in before and ")" in after:
        before = before.replace("(", "-")
        after = after.replace(")", "")
    spellings = [unit, unit + "s"] if len(unit + "s") >= SHORTEST_PLURAL else [unit]
    if compact(re.sub("[-+]", "", before) + after).casefold() not in map(plainly, spellings):
        return None
    return amount(f"-{digits}" if "-" in before else digits)


def suits_a_unit(character: str) -> bool:
    return character in UNIT_MARKS or unicodedata.category(character).startswith(("L", "M", "Sc", "So"))


def same_unit(one: str, other: str) -> bool:
    """Compare two units. One that is all lower case matches any case, since people and older plans write units so."""
    return one in (other, other.casefold()) or one.casefold() == other


def signed(sign: int, digits: str) -> float | None:
    """Return the value of digits whose decimal mark is a point."""
    if not DIGITS.fullmatch(digits):
        return None
    value = sign * float(re.sub("[,' ]", "", digits))
    return value if math.isfinite(value) else None


def with_decimal_point(cell: str) -> str:
    return cell.replace(",", ".") if DECIMAL_COMMA.fullmatch(cell) else cell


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


class Amounts(BothWays[Amount]):
    """A column's different cells, read as amounts. The format True is the decimal comma."""

    def __init__(self, counts: Counter[str]) -> None:
        super().__init__(counts, amount)
        self.rows_by_unit: Counter[str] = Counter()
        for cell, found in self.found.items():
            self.rows_by_unit[found.unit] += counts[cell]
        self.unit = max(self.rows_by_unit, key=self.rows_by_unit.__getitem__, default="")

    def is_meant(self) -> bool:
        """Say whether the column is meant as numbers, so that the odd word in it is a mistake and no category."""
        cells = Counter(found.unit for found in self.found.values())
        units = {found.unit for found in self.found.values() if not found.is_code}
        if len(cells) > 1 or any(found.is_glued for found in self.found.values()):
            units = {unit for unit in units if cells[unit] >= NUMBERS_FOR_A_UNIT or not has_letter(unit)}
        words = [cell for cell in self.counts.keys() - self.found.keys() if any(map(str.isalnum, cell))]
        others = len(words) + len(self.found) - cells[self.unit]
        if self.unit in units and cells[self.unit] > FEW and others <= MOST_GAP_MARKS:
            return True  # It holds even if most rows say "unknown".
        rows = sum(self.rows_by_unit[unit] for unit in units)
        return rows > 0 and 2 * rows >= sum(self.rows_by_unit.values()) + self.rows_with(words)

    def usual(self, decimal_comma: bool) -> list[str]:
        """Return the cells that are amounts in the column's commonest unit, with this decimal mark. 0 needs no unit."""
        units = {unit for unit in self.rows_by_unit if same_unit(unit, self.unit)}
        readable = ((cell, found) for cell, found in self.found.items() if found.value(decimal_comma) is not None)
        return [cell for cell, found in readable if found.unit in units or found == Amount(0.0, 0.0)]
