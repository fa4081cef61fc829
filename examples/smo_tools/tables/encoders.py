"""The four ways in which a column becomes features: as numbers, as categories, as words or as dates.

An encoder learns from the values of the training rows, and then encodes any value as features. A value is a number or
a date, or None for a gap among those, or else the cell itself. An encoder's fields are saved with the model.
"""

from __future__ import annotations

import math
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import Any, Union

from ..readers.amounts import amount, in_saved_unit, same_unit
from ..readers.cells import TRUTHS, commonest_spellings, is_gap, meaning, number
from ..readers.dates import NO_YEAR, parse_date
from ..readers.questions import counted, listing
from ..readers.words import words

# This names the feature of new categories and words; known ones are in lower case. Without it a new value would be all
# zeros, which is nearer to the training rows than they are to each other, so a detector would never call it novel.
UNSEEN = "UNSEEN"


@dataclass
class Numbers:
    """One feature, with the column's name."""

    name: str
    fill: float | None  # for a gap; None if the training rows are not known
    unit: str = ""  # the text around each number, such as $ or kg, as readers/amounts.py spells it
    decimal_comma: bool | None = False  # None if training had only whole numbers, without separators
    lenient: bool = False  # whether a cell that is not a number counts as a gap, rather than being asked about
    least: float | None = None  # the size of the training value that was nearest to 0, but not 0

    def value_of(self, cell: str) -> float | None:
        """Read a cell. It may lack the column's unit, or have the other decimal mark if only that makes sense."""
        plain = None if self.decimal_comma else number(cell)
        if plain is not None:
            return plain
        found = amount(cell)
        if found is None or (found.unit and not same_unit(found.unit, self.unit)):
            found = in_saved_unit(cell, self.unit)
        if found is None:
            return TRUTHS.get(cell.casefold())
        value = found.value(bool(self.decimal_comma))
        return found.value(not self.decimal_comma) if value is None else value

    def learn(self, values: list[float | None]) -> Numbers:
        ordered = sorted(value for value in values if value is not None) or [0.0]
        middle = len(ordered) // 2
        least = min(map(abs, filter(None, ordered)), default=None)
        return replace(self, fill=ordered[middle] / 2 + ordered[-1 - middle] / 2, least=least)

    def features(self) -> list[str]:
        return [self.name]

    def encode(self, value: float | None) -> dict[str, float | None]:
        return {self.name: self.fill if value is None else value}


def loosely(cell: str) -> str:
    """Return a key for comparing categories that ignores case, full-width characters and a final full stop."""
    return unicodedata.normalize("NFKC", cell).casefold().rstrip(".")


def as_number(cell: str) -> str | float:
    """Return a key under which 1, 1.0 and True are equal, since Python may give one where the file had another."""
    return TRUTHS.get(cell.casefold(), meaning(cell))


SPELLINGS: list[Callable[[str], str | float]] = [str.casefold, loosely, as_number]  # The strictest comes first.


@dataclass
class Categories:
    """A feature "column=value" for each value, which is 1 in the rows that have that value."""

    name: str
    values: list[str]  # in lower case, unless exact; "" is the gap
    fill: str  # for a gap
    marks_unseen: bool = True  # False in a model that has no feature for it
    exact: bool = False  # whether spellings that differ in case are different values
    spellings: dict[str, str] = field(default_factory=dict)  # the other ways in which training saw each value spelt

    def learn(self, cells: list[str]) -> Categories:
        """A gap is a value too, as it may mean "no garage". If training has none, the commonest value fills gaps."""
        spelt = {cell: "" if is_gap(cell) else cell if self.exact else cell.casefold() for cell in set(cells)}
        found = [spelt[cell] for cell in cells]
        if not self.exact:
            found = commonest_spellings(found, loosely)
        counts = Counter(found)
        values = sorted(counts)
        fill = "" if "" in counts else max(values, key=counts.__getitem__)
        spellings = {cell: value for cell, value in zip(cells, found) if value and cell != value}
        return replace(self, values=values, fill=fill, spellings=spellings)

    @cached_property
    def known(self) -> dict[str | float, str]:
        """Each value, under the key that each of the SPELLINGS gives it."""
        return {spell(value): value for spell in reversed(SPELLINGS) for value in self.values}

    @cached_property
    def as_seen(self) -> dict[str, str]:
        return {**self.spellings, **{value: value for value in self.values}}

    def value_of(self, cell: str) -> str:
        if cell in self.as_seen:
            return self.as_seen[cell]
        for spell in SPELLINGS:
            if spell(cell) in self.known:
                return self.known[spell(cell)]
        return self.as_seen.get(self.fill, UNSEEN) if is_gap(cell) else UNSEEN

    def features(self) -> list[str]:
        values = [*self.values, UNSEEN] if self.marks_unseen else self.values
        return [f"{self.name}={value}" for value in values]

    def encode(self, cell: str) -> dict[str, float]:
        value = self.value_of(cell)
        if value == UNSEEN and not self.marks_unseen:
            return {}
        return {sys.intern(f"{self.name}={value}"): 1.0}  # All the rows share one copy of the name.


@dataclass
class Words:
    """A feature "column:word" for each word, weighted by tf-idf. A cell's weights have a length of 1.

    Salton and Buckley, "Term-weighting approaches in automatic text retrieval" (1988).
    """

    name: str
    rarity: dict[str, float]  # each word's inverse document frequency
    pairs: bool = False  # whether pairs of characters are the words of a script without spaces

    def learn(self, cells: list[str]) -> Words:
        cells_with = Counter(word for cell in cells for word in self.counts_in(cell))
        cells_with[UNSEEN] = 0
        rarity = {word: 1 + math.log((1 + len(cells)) / (1 + count)) for word, count in cells_with.items()}
        return replace(self, rarity=rarity)

    def counts_in(self, cell: str) -> Counter[str]:
        """Count a cell's words. A cell without any has the word "", so that it too has a length of 1."""
        return words("" if is_gap(cell) else cell, self.pairs) or Counter([""])

    def features(self) -> list[str]:
        return [f"{self.name}:{word}" for word in self.rarity]

    def encode(self, cell: str) -> dict[str, float]:
        squares: dict[str, float] = {}  # New words share one feature. Adding their squares keeps the distances right.
        for word, count in self.counts_in(cell).items():
            known = word if word in self.rarity else UNSEEN
            weight = (1 + math.log(count)) * self.rarity[known]
            squares[known] = squares.get(known, 0.0) + weight * weight
        total = sum(squares.values())
        return {f"{self.name}:{word}": math.sqrt(square / total) for word, square in squares.items()}


WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
DAYS_IN = {"day": 1.0, "week": 7.0, "year": 365.2425}  # These are the lengths of the cycles.
CIRCLE_DIGITS = 6  # Without rounding, a sine that should be constant would be noise, which scaling then enlarges.
SLACK = 0.01  # A cycle may lack this share, since two calendar years can be a day short of two mean ones.


@dataclass
class Dates:
    """A date's place in the day, week or year. A count of days would put every future row far from the training rows.

    The day and the year are circles, with the features "column@day sin", "column@day cos" and so on. The week has
    a feature for each of its days, such as "column@monday". A gap is 0 in all of them.
    """

    name: str
    cycles: list[str]
    day_first: bool | None  # None if training had no date in which that matters

    def value_of(self, cell: str) -> datetime | None:
        """Read a cell. It may have the other order of day and month if only that makes sense."""
        found = parse_date(cell)
        return found and (found[bool(self.day_first)] or found[not self.day_first])

    def learn(self, values: list[datetime | None]) -> Dates:
        return self  # The cycles do not depend on the answers, so every fold may use those of the whole table.

    def features(self) -> list[str]:
        return list(self.encode(None))

    def encode(self, value: datetime | None) -> dict[str, float]:
        features = {}
        for cycle in self.cycles:
            for part, size in place_in(cycle, value or datetime.min).items():
                features[f"{self.name}@{part}"] = size if value else 0.0
        return features


@lru_cache(maxsize=4096)  # Most columns of dates repeat the days of a few years.
def place_in(cycle: str, value: datetime) -> dict[str, float]:
    if cycle == "week":
        return {day: float(k == value.weekday()) for k, day in enumerate(WEEKDAYS)}
    if cycle == "day":
        days = (value - value.replace(hour=0, minute=0, second=0)) / timedelta(days=1)
    else:
        days = (value - datetime(value.year, 1, 1)).days
    angle = 2 * math.pi * days / DAYS_IN[cycle]
    return {
        f"{cycle} sin": round(math.sin(angle), CIRCLE_DIGITS),
        f"{cycle} cos": round(math.cos(angle), CIRCLE_DIGITS),
    }


def cycles_covered(values: list[datetime | None]) -> list[str]:
    """Return the cycles that these dates go round at least twice, unless they all fall at one place in the cycle."""
    dates = sorted({value for value in values if value})
    if len(dates) < 2:
        return []
    if dates[-1].year == NO_YEAR:  # times without dates
        return ["day"]
    steps = [(later - earlier) / timedelta(days=1) for earlier, later in zip(dates, dates[1:])]
    steps.append(min(steps))  # The last date counts too: 14 days in a row have 13 steps, but cover two weeks.
    # A step counts for one round at most, or a single stray date would seem to cover them all.
    rounds = {cycle: sum(min(step / days, 1) for step in steps) for cycle, days in DAYS_IN.items()}
    covered = [cycle for cycle in DAYS_IN if rounds[cycle] >= 2 - SLACK]
    return [cycle for cycle in covered if any(place_in(cycle, own) != place_in(cycle, dates[0]) for own in dates)]


Encoder = Union[Numbers, Categories, Words, Dates]
KINDS: dict[str, type[Encoder]] = {"numbers": Numbers, "categories": Categories, "words": Words, "dates": Dates}


def gaps_in(encoder: Encoder, values: list[Any]) -> int:
    return sum(map(is_gap, values)) if isinstance(encoder, (Categories, Words)) else values.count(None)


def gap_notes(encoders: list[Encoder], columns: list[list[Any]]) -> list[str]:
    counts = {encoder.name: gaps_in(encoder, values) for encoder, values in zip(encoders, columns)}
    places = listing(f"{name} ({count})" for name, count in counts.items() if count)
    return [f"Filled {counted(sum(counts.values()), 'gap')} from the training rows: {places}."] if places else []
