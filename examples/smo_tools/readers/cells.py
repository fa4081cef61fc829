"""What the text of a cell spells: a plain number, a gap or a word. amounts.py and dates.py read the rest.

No two neighbouring repeats in the readers' patterns can match the same character, so each takes linear time.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, Generic, Tuple, TypeVar

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}  # A tie goes to the earlier.
GAPS = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?"}
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
TRUTHS = {"false": 0.0, "true": 1.0}  # A frame may write the same column as True and False, or as 1 and 0.
FEW = 10  # Up to this many different values could be categories or classes, however seldom each comes.
# These are dashes, the minus, a curly apostrophe, the Arabic separators, and the marks of writing direction.
LOOKALIKES = str.maketrans("\u2010\u2012\u2013\u2014\u2212\u2019\u066b\u066c", "-----'.'", "\u200e\u200f\u061c")
Pair = TypeVar("Pair", bound=Tuple[Any, ...])


def tidy(text: str) -> str:
    """Take off padding and quotes, and write each accented letter as one character (Unicode's NFC)."""
    cell = " ".join(unicodedata.normalize("NFC", text).split())
    if len(cell) > 1 and cell[0] == cell[-1] == "'":
        return cell[1:-1]
    return cell


def plainly(cell: str) -> str:
    """Write other scripts' digits, full-width characters and lookalikes as the usual ones."""
    return cell if cell.isascii() else "".join(map(plain_character, cell)).translate(LOOKALIKES)


def plain_character(character: str) -> str:
    if character.isnumeric():  # ² and ½ stay as they are, or 10² would become 102.
        return str(int(character)) if character.isdecimal() else character
    return unicodedata.normalize("NFKC", character)


def number(cell: str) -> float | None:
    """Return the finite number that the cell spells plainly, if it spells one."""
    if not NUMBER.fullmatch(cell):
        return None
    value = float(cell)
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return number(cell) is not None


def meaning(cell: str) -> float | str:
    """Return a key for comparing cells, under which 1 equals 1.0 and Yes equals yes."""
    value = number(cell)
    return cell.casefold() if value is None else value


def is_gap(cell: str) -> bool:
    return cell.casefold() in GAPS


def own_marks(missing: list[str], name: str) -> list[str]:
    """Return the VALUE of each --missing COLUMN=VALUE that names this column."""
    start = f"{name}="
    return [mark[len(start) :] for mark in missing if mark[: len(start)].casefold() == start.casefold()]


def present(cells: Iterable[str]) -> Counter[str]:
    """Count the cells that are no gaps, in the order of their first rows."""
    counts = Counter(cells)
    for cell in [cell for cell in counts if cell.casefold() in GAPS]:
        del counts[cell]
    return counts


def is_padded(cell: str) -> bool:
    """Say whether a cell is a code such as 007, which would come back changed as a number."""
    return cell.startswith("0") and cell.isdecimal() and cell != "0"


def commonest_spellings(cells: list[str], key: Callable[[str], Hashable]) -> list[str]:
    """Return the cells, each in the commonest spelling among those with the same key."""
    counts = Counter(cells)
    commonest: dict[Hashable, str] = {}
    spellings = {cell: commonest.setdefault(key(cell), cell) for cell, _ in counts.most_common()}
    return [spellings[cell] for cell in cells]


def mostly_different(counts: Counter[str], share: float = 0.5) -> bool:
    """Say whether a column has too many different values to be categories: more than a share of its cells."""
    return len(set(map(str.casefold, counts))) > max(FEW, share * sum(counts.values()))


class BothWays(Generic[Pair]):
    """A column's different cells, each read in two formats, such as with a decimal point and with a decimal comma.

    The formats are called False and True. `found[cell][format]` is the cell's value in that format, or else None.
    """

    def __init__(self, counts: Counter[str], parse: Callable[[str], Pair | None]) -> None:
        self.counts = counts
        self.found = {cell: found for cell, found in zip(counts, map(parse, counts)) if found}

    def rows_with(self, cells: Iterable[str]) -> int:
        return sum(self.counts[cell] for cell in cells)

    def only_in(self, format: bool) -> list[str]:
        """Return the cells that have no value in the other format."""
        return [cell for cell, found in self.found.items() if found[not format] is None]

    @cached_property
    def proven(self) -> bool | None:
        """The format that more rows can only be read in, or None if every row can be read in both."""
        need_false, need_true = (self.rows_with(self.only_in(format)) for format in (False, True))
        return need_true > need_false if need_false or need_true else None

    @cached_property
    def ambiguous(self) -> list[str]:
        """The cells such as 1,200 and 01/03/2024, which have a different value in each format."""
        return [cell for cell, found in self.found.items() if found[0] != found[1] and None not in found[:2]]
