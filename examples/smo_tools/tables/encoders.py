"""The three ways in which a column's cells become features: as numbers, as categories or as words."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Union

from ..readers.cells import commonest_spellings, is_gap, meaning
from ..readers.words import words

# Categories and words are in lower case, so this is none of them. Without a feature of its own, a new value would be
# all zeros, which is nearer to the training rows than they are to each other, and so the last thing to be called novel.
UNSEEN = "UNSEEN"


def loosely(cell: str) -> str:
    """Return what is equal for one category as people type it: in any case or width, or with a full stop."""
    return unicodedata.normalize("NFKC", cell).casefold().rstrip(".")


# The ways to match a category, strictest first. The last is for Python, which may give 1.0 where the file had 1.
SPELLINGS: list[Callable[[str], str | float]] = [str.casefold, loosely, meaning]


@dataclass
class Numbers:
    """One feature, with the column's name."""

    name: str
    fill: float | None  # for a gap; None if the training rows are not known

    @classmethod
    def learn(cls, name: str, cells: list[str]) -> Numbers:
        return cls(name, median([float(cell) for cell in cells if not is_gap(cell)] or [0.0]))

    def features(self) -> list[str]:
        return [self.name]

    def encode(self, cell: str) -> dict[str, float | None]:
        return {self.name: self.fill if is_gap(cell) else float(cell)}


@dataclass
class Categories:
    """A feature "column=value" for each value, which is 1 in the rows that have that value."""

    name: str
    values: list[str]  # in lower case; "" is the gap
    fill: str  # for a gap
    marks_unseen: bool = True  # False in a model that has no feature for it

    @classmethod
    def learn(cls, name: str, cells: list[str]) -> Categories:
        """A gap often means something, such as no garage. Where training had none, it is the commonest value."""
        counts = Counter(commonest_spellings(["" if is_gap(cell) else cell.casefold() for cell in cells], loosely))
        values = sorted(counts)
        return cls(name, values, "" if "" in counts else max(values, key=counts.__getitem__))

    @cached_property
    def known(self) -> dict[str | float, str]:
        """The values by each way to spell them."""
        return {spell(value): value for spell in reversed(SPELLINGS) for value in self.values}

    def value_of(self, cell: str) -> str:
        for spell in SPELLINGS:
            if spell(cell) in self.known:
                return self.known[spell(cell)]
        return self.known.get(self.fill, UNSEEN) if is_gap(cell) else UNSEEN

    def features(self) -> list[str]:
        values = [*self.values, UNSEEN] if self.marks_unseen else self.values
        return [f"{self.name}={value}" for value in values]

    def encode(self, cell: str) -> dict[str, float]:
        value = self.value_of(cell)
        if value == UNSEEN and not self.marks_unseen:
            return {}
        return {f"{self.name}={value}": 1.0}


@dataclass
class Words:
    """A feature "column:word" for each word, weighted by tf-idf. A cell's weights have a length of 1.

    Salton and Buckley, "Term-weighting approaches in automatic text retrieval" (1988).
    """

    name: str
    rarity: dict[str, float]  # each word's inverse document frequency

    @classmethod
    def learn(cls, name: str, cells: list[str]) -> Words:
        cells_with = Counter(word for cell in cells for word in counts_in(cell))
        cells_with[UNSEEN] = 0
        return cls(name, {word: 1 + math.log((1 + len(cells)) / (1 + count)) for word, count in cells_with.items()})

    def features(self) -> list[str]:
        return [f"{self.name}:{word}" for word in self.rarity]

    def encode(self, cell: str) -> dict[str, float]:
        squares: dict[str, float] = {}  # Summing squares gives all the new words one feature, and the same distance.
        for word, count in counts_in(cell).items():
            known = word if word in self.rarity else UNSEEN
            weight = (1 + math.log(count)) * self.rarity[known]
            squares[known] = squares.get(known, 0.0) + weight * weight
        total = sum(squares.values())
        return {f"{self.name}:{word}": math.sqrt(square / total) for word, square in squares.items()}


def counts_in(cell: str) -> Counter[str]:
    """Count a cell's words. A cell without any has the word "", so that it too has a length of 1."""
    return words("" if is_gap(cell) else cell) or Counter([""])


Encoder = Union[Numbers, Categories, Words]
KINDS: dict[str, type[Encoder]] = {"numbers": Numbers, "categories": Categories, "words": Words}
