"""Read dates and times as people write them: 2024-03-01, 01/03/2024, 1 Mar 2024, 2024-03-01T18:38:08Z or 6:38 pm.

A time is taken as the clock shows it, whatever its zone. Whether the day or the month comes first is settled by the
whole column.
"""

from __future__ import annotations

import re
from collections import Counter
from datetime import datetime
from typing import NamedTuple

MONTHS = "january february march april may june july august september october november december".split()
MONTH_NUMBERS = {name: k for k, month in enumerate(MONTHS, 1) for name in (month, month[:3], month[:4])}
CLOCK = re.compile(
    r"(^|(?<=\d)t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(:(?P<second>\d\d)([.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(z|utc|gmt|[-+]\d\d(:?\d\d)?)?$"
)
DATES = [
    r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
    r"(?P<year>(19|20)\d\d)-(?P<month>\d\d)",
    r"(?P<year>(19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|\d\d)",  # Nobody puts the month first with points.
    r"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2(?P<year>\d{4}|\d\d)",
    r"([a-z]+, )?(?P<day>\d\d?)[- ](?P<month>[a-z]+)\.?[- ](?P<year>\d{4}|\d\d)",
    r"([a-z]+, )?(?P<month>[a-z]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})",
]
LONGEST = 50  # characters; more are a sentence
NO_YEAR = 1  # the year of a time that has no date
FIRST_SHORT_YEAR = 1969  # Two digits stand for this year or one of the next 99, as in POSIX.


class Moment(NamedTuple):
    """What a cell means if the day comes first, and if the month does. One of the two may be impossible."""

    day_first: datetime | None
    month_first: datetime | None

    def value(self, day_first: bool | None) -> datetime | None:
        """Return the only reading, or else that of this order. Two readings and no order give None."""
        if self.day_first is None or self.month_first in (None, self.day_first):
            return self.day_first or self.month_first
        if day_first is None:
            return None
        return self.day_first if day_first else self.month_first


def moment(cell: str) -> Moment | None:
    """Return what a cell could mean as a date, a time or both, if anything."""
    if len(cell) > LONGEST:
        return None
    text = cell.casefold()
    clock = CLOCK.search(text)
    if clock:
        text = text[: clock.start()]
    fields = date_fields(text)
    if fields is None or not cell:
        return None
    first = fields.get("first") or fields.get("day", "1")
    second = fields.get("second") or fields["month"]
    day_first = checked(fields["year"], second, first, clock)
    month_first = checked(fields["year"], first, second, clock) if "first" in fields else day_first
    return Moment(day_first, month_first) if day_first or month_first else None


def date_fields(text: str) -> dict[str, str] | None:
    if not text:
        return {"year": str(NO_YEAR), "month": "1"}
    for pattern in DATES:
        match = re.fullmatch(pattern, text)
        if match:
            return match.groupdict()
    return None


def checked(year: str, month: str, day: str, clock: re.Match[str] | None) -> datetime | None:
    """Return the moment with these fields, or None if the calendar or the clock has none."""
    full_year = int(year)
    if len(year) == 2:
        full_year = FIRST_SHORT_YEAR + (full_year - FIRST_SHORT_YEAR) % 100
    try:
        date = datetime(full_year, MONTH_NUMBERS.get(month) or int(month), int(day))
        if not clock:
            return date
        hour = int(clock["hour"])
        if clock["half"]:
            hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
        return date.replace(hour=hour, minute=int(clock["minute"]), second=int(clock["second"] or 0))
    except ValueError:
        return None


class Moments:
    """A column's different cells, read as dates and times."""

    def __init__(self, counts: Counter[str]) -> None:
        self.counts = counts
        self.found = {cell: found for cell, found in zip(counts, map(moment, counts)) if found}

    def fit(self) -> bool:
        """Say whether the column is meant as dates or times, so that the odd word in it is a mistake."""
        return 2 * sum(self.counts[cell] for cell in self.found) > sum(self.counts.values())

    def day_first(self) -> bool | None:
        """Say whether the day comes first, by the cells that can be read in only one way. None if none can."""
        days = sum(self.counts[cell] for cell, found in self.found.items() if found.month_first is None)
        months = sum(self.counts[cell] for cell, found in self.found.items() if found.day_first is None)
        return days > months if days or months else None

    def two_ways(self) -> list[str]:
        """Return the cells such as 01/03/2024, whose date depends on the order."""
        return [cell for cell, found in self.found.items() if found.value(None) is None]

    def odd(self, day_first: bool | None) -> list[str]:
        """Return the cells that are no date in this order."""
        wrong = {
            cell for cell, found in self.found.items() if not (found.day_first if day_first else found.month_first)
        }
        return [cell for cell in self.counts if cell not in self.found or cell in wrong]
