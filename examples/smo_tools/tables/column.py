"""One column of a table: what its cells say that it is, and what the user must be asked or told about it."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from itertools import islice
from typing import Any

from ..readers.amounts import Amounts, has_letter
from ..readers.cells import FEW, NUMBER, is_padded, mostly_different, present
from ..readers.dates import ParsedDates, parse_date
from ..readers.questions import Option, Question, counted
from ..readers.sheet import Sheet
from ..readers.words import words
from .encoders import Dates, Encoder, Numbers
from .options import FOR_COLUMNS, Options

FEWEST_WORDS = 20  # Free text has this many different words or cells. With fewer, "dark blue" is a category.
SHORTEST_CODE = 3  # A leading zero marks a code only from this many digits: 07 is a month, but 02139 is a postcode.
SAMPLE = 200  # This many different cells are plenty to tell how a column is written.
STRAY_SHARE = 0.1  # Up to this share, a second spelling of a value or an odd kind of cell is taken for a slip.
MOST_SYMBOLS = 4  # A cell with more different letters than AaBbCcDd is a word or a phrase, however often they repeat.
MOST_GRADES = 40  # Up to this many different values, such as 1, 2 and 3+, lose little by being categories.


class Column:
    def __init__(self, sheet: Sheet, k: int, options: Options) -> None:
        self.sheet = sheet
        self.k = k
        self.options = options
        self.told = {name for name in FOR_COLUMNS if k in sheet.chosen(getattr(options, name))}  # options that name it
        self.name = sheet.names[k]
        self.heading = sheet.headings[k]
        self.cells = sheet.column(k)
        self.counts = present(self.cells)
        self.questions: list[Question] = []
        self.notes: list[str] = []  # about the guesses that were made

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
        if not isinstance(encoder, (Numbers, Dates)):
            return self.cells
        if isinstance(encoder, Numbers) and self.is_plain and not encoder.decimal_comma:
            return [float(cell) if cell in self.counts else None for cell in self.cells]
        values = {cell: encoder.value_of(cell) for cell in self.counts}
        return list(map(values.get, self.cells))

    @cached_property
    def dates(self) -> ParsedDates:
        return ParsedDates(self.counts)

    def kind(self) -> str:
        """Return "numbers", "dates", "words" or "categories"."""
        if self.amounts.is_meant() and not all(map(parse_date, self.counts)):  # 20240301 is a number too.
            code = self.code()
            if code is None:
                return "numbers"
            self.notes.append(f"Read {self.name} as categories, for cells such as {code!r}. --numbers reads amounts.")
            return "categories"
        if self.dates.is_meant():
            return "dates"
        return "words" if self.is_free_text() else "categories"

    def code(self) -> str | None:
        """Return a cell that shows a column of numbers to be one of codes or grades, if there is one.

        It is padded, as 02139 is. Or it is one of many cells that hold digits but are no amounts in the column's unit,
        where either the column has few values (1, 2, 3+) or such cells take many forms (A/5 21171, PC 17599).
        """
        if all(map(str.isdecimal, self.counts)):
            return next((cell for cell in self.counts if is_padded(cell) and len(cell) >= SHORTEST_CODE), None)
        if self.is_plain or (len(self.amounts.rows_by_unit) == 1 and len(self.amounts.found) == len(self.counts)):
            return None
        encoder = Numbers(self.name, None, self.amounts.unit)
        codes = [cell for cell in self.counts if encoder.value_of(cell) is None and any(map(str.isdigit, cell))]
        has_few_values = len(self.counts) <= MOST_GRADES and not mostly_different(self.counts)
        has_many_forms = len({re.sub(r"[\d.,]+", "0", cell) for cell in codes}) > FEW
        return codes[0] if self.share(codes) > STRAY_SHARE and (has_few_values or has_many_forms) else None

    def share(self, cells: Iterable[str]) -> float:
        """Return the share of the filled rows that have one of these cells."""
        return sum(self.counts[cell] for cell in cells) / max(sum(self.counts.values()), 1)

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

    def check_spellings(self, key: Callable[[str], Hashable]) -> None:
        """Where two common spellings have the same key, note that they are merged, or ask if they may be symbols."""
        if self.told & {"exact", "merge"}:
            return
        commonest: dict[Hashable, str] = {}
        rivals = {}
        for cell, count in self.counts.most_common():
            first = commonest.setdefault(key(cell), cell)
            if cell != first and count > max(1, STRAY_SHARE * self.counts[first]):
                rivals[cell] = f"{first!r} and {cell!r}"
        word = next(filter(is_varied, rivals), None)
        if word:
            self.notes.append(f"Took {rivals[word]} in {self.name} for one value. --exact keeps them apart.")
        elif rivals:
            text = f"both {next(iter(rivals.values()))} are common, so they could be one value or two"
            self.ask(text, self.option("exact"), self.option("merge"))

    def option(self, name: str) -> Option:
        return Option(name, self.name, self.k + 1)

    def ask(self, text: str, *mends: Option) -> None:
        """Add a question about the whole column."""
        self.questions.append(Question(f"{self.sheet.source}, {self.sheet.label(self.k)}: {text}", *mends))

    def ask_about(self, cells: Iterable[str], text: str, *mends: Option, by_hand: str = "", offer: bool = True) -> None:
        """Add a question about some cells, which names the first of them and goes on with `text`."""
        wanted = set(cells)
        rows = [row for row, cell in enumerate(self.cells) if cell in wanted]
        text = f"{self.sheet.place(rows[0], self.k)}: {self.cells[rows[0]]!r} {text}"
        if len(rows) > 1:
            text += f" ({counted(len(rows), 'such cell')})"
        self.questions.append(Question(text, *mends, by_hand=by_hand, offer=offer))


def is_varied(cell: str) -> bool:
    """Say whether a cell has as many different letters as a word does, unlike the symbols Aa, mW and AaBb."""
    letters = list(filter(str.isalpha, cell.casefold()))
    different = len(set(letters))
    return different > MOST_SYMBOLS or different > max(2, len(letters) / 2)


def is_spelt(word: str) -> bool:
    """Say whether a word is made of letters and their marks, unlike the pieces of an id."""
    return has_letter(word) and not any(map(str.isdigit, word))
