"""One column of a table, and what its cells say that it is."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container
from functools import cached_property
from itertools import islice
from typing import Any

from ..readers.amounts import Amounts, has_letter
from ..readers.cells import NUMBER, is_padded, present
from ..readers.dates import Moments, moment
from ..readers.problems import Option, Problem, counted
from ..readers.sheet import Sheet
from ..readers.words import words
from .encoders import Encoder, Numbers

FEWEST_WORDS = 20  # With fewer words and fewer phrases, those such as "dark blue" are categories.
SHORTEST_CODE = 3  # digits; 07 is a month or an hour, but 02139 is a postcode
SAMPLE = 200  # different cells, which is plenty to tell how a column is written


class Column:
    def __init__(self, sheet: Sheet, k: int) -> None:
        self.sheet = sheet
        self.k = k
        self.name = sheet.names[k]
        self.heading = sheet.headings[k]
        self.cells = sheet.column(k)
        self.counts = present(self.cells)

    @cached_property
    def is_plain(self) -> bool:
        """Whether every cell is a gap or a plain number. Most columns are, and take the short cuts below."""
        return all(map(NUMBER.fullmatch, self.counts)) and math.isfinite(sum(map(float, self.counts)))

    @cached_property
    def amounts(self) -> Amounts:
        if self.is_plain:
            return Amounts(Counter(dict(islice(self.counts.items(), SAMPLE))))
        return Amounts(self.counts)

    def values(self, encoder: Encoder) -> list[Any]:
        """Return what an encoder reads in each cell."""
        if isinstance(encoder, Numbers) and self.is_plain and not encoder.decimal_comma:
            return [float(cell) if cell in self.counts else None for cell in self.cells]
        return encoder.read(self.cells)

    @cached_property
    def moments(self) -> Moments:
        return Moments(self.counts)

    def kind(self) -> str:
        """Return "numbers", "dates", "words" or "categories"."""
        if self.has_codes():
            return "categories"
        if self.amounts.fit() and not all(map(moment, self.counts)):  # 20240301 is a number too.
            return "numbers"
        if self.moments.fit():
            return "dates"
        return "words" if self.is_free_text() else "categories"

    def has_codes(self) -> bool:
        return all(map(str.isdecimal, self.counts)) and any(
            is_padded(cell) and len(cell) >= SHORTEST_CODE for cell in self.counts
        )

    def is_free_text(self) -> bool:
        """Say whether the cells are phrases that mostly differ."""
        different = list(dict.fromkeys(map(str.casefold, self.counts)))
        if 2 * len(different) <= sum(self.counts.values()):
            return False
        sample = different[:: len(different) // SAMPLE + 1]
        spelt = [list(filter(is_spelt, words(cell).elements())) for cell in sample]
        phrases = [phrase for phrase in spelt if len(phrase) > 1]
        vocabulary = {word for phrase in spelt for word in phrase}
        return 2 * len(phrases) >= len(spelt) and max(len(vocabulary), len(different)) >= FEWEST_WORDS

    def option(self, name: str) -> Option:
        return Option(name, self.name, self.k + 1)

    def problem(self, text: str, *mends: Option) -> Problem:
        """Return a problem with the whole column."""
        return Problem(f"{self.sheet.source}, {self.sheet.label(self.k)}: {text}", *mends)

    def problem_at(self, cells: Container[str], text: str, *mends: Option, by_hand: str = "") -> Problem:
        """Return a problem with some cells, which says that the first of them is `text`."""
        rows = [row for row, cell in enumerate(self.cells) if cell in cells]
        text = f"{self.sheet.place(rows[0], self.k)}: {self.cells[rows[0]]!r} {text}"
        if len(rows) > 1:
            text += f" ({counted(len(rows), 'such cell')})"
        return Problem(text, *mends, by_hand=by_hand)


def is_spelt(word: str) -> bool:
    """Say whether a word is made of letters and their marks, unlike the pieces of an id."""
    return has_letter(word) and not any(map(str.isdigit, word))
