"""Read dates and times as people write them: 2024-03-01, 01/03/2024, 1 Mar 2024, 2024-03-01T18:38:08Z or 6:38 pm.

A cell is one of the DATES, a CLOCK, or both. A time is taken as the clock shows it, whatever its zone. Whether the day
or the month comes first is settled by the whole column.
"""

from __future__ import annotations

import re
from collections import Counter
from datetime import datetime
from itertools import repeat
from typing import NamedTuple

from .cells import BothWays, plainly

MONTHS = "january february march april may june july august september october november december".split()
MONTH_NUMBERS = {name: k for k, month in enumerate(MONTHS, 1) for name in (month, month[:3], month[:4])}
CLOCK = re.compile(
    r"(^|(?<=\d)t|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(:(?P<second>\d\d)([.,]\d+)?)? ?((?P<half>[ap])\.? ?m\.?)?"
    r" ?(z|utc|gmt|(?-i:[A-Z]{2,4}T|MSK))?( ?[-+]\d\d?(:?\d\d)?)?$",  # Names of zones are in capitals, as CET is.
    re.IGNORECASE,
)
BASIC_CLOCK = re.compile(r"(?<=\d{8}T)(\d\d)(\d\d)(\d\d)")  # ISO 8601 may leave out the colons, as in 20240301T183808Z.
DATES = [
    r"(?P<year>\d{4})([-/]|\. ?)(?P<month>\d\d?)\2(?P<day>\d\d?)\.?",
    r"(?P<year>(19|20)\d\d)-(?P<month>\d\d)",
    r"(?P<year>(19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
    r"(?P<day>\d\d?)(\. ?)(?P<month>\d\d?)\2(?P<year>\d{4}|\d\d)\.?",  # Nobody puts the month first with points.
    r"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2(?P<year>\d{4}|\d\d)",
    r"([a-z]+, )?(?P<day>\d\d?)[- ](?P<month>[a-z]+)\.?[- ](?P<year>\d{4}|\d\d)",
    r"([a-z]+, )?(?P<month>[a-z]+)\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    "",  # A time may stand alone.
]
SHORT_DATE = re.compile(r"(\d\d?)[-/. ]+(\w+)[-/. ]+(\d\d)\b")  # In 23/01/15, the year could be at either end.
DAYS = set(range(1, 32))  # These are the days that a month may have.
SHORTEST_MONTH = 28  # Every month has this many days, and none ends sooner.
LONGEST = 50  # A cell of more characters is a sentence.
NO_YEAR = 1  # A time without a date is put in this year.
FIRST_SHORT_YEAR = 1969  # Two digits stand for this year or one of the next 99, as in POSIX.


class ParsedDate(NamedTuple):
    """What a cell means if the month comes first, and if the day does. One of the two may be impossible."""

    month_first: datetime | None
    day_first: datetime | None


def parse_date(cell: str) -> ParsedDate | None:
    """Return what a cell could mean as a date, a time or both, if anything."""
    if len(cell) > LONGEST:
        return None
    text = BASIC_CLOCK.sub(r"\1:\2:\3", plainly(cell))
    clock = CLOCK.search(text)
    if clock:
        text = text[: clock.start()]
    date = next(filter(None, map(re.fullmatch, DATES, repeat(text.casefold()))), None)
    if not (date and cell):
        return None
    fields = {"year": str(NO_YEAR), "month": "1", "day": "1", **date.groupdict()}
    first = fields.get("first") or fields["day"]
    second = fields.get("second") or fields["month"]
    day_first = checked(fields["year"], second, first, clock)
    month_first = checked(fields["year"], first, second, clock) if "first" in fields else day_first
    return ParsedDate(month_first, day_first) if day_first or month_first else None


def checked(year: str, month: str, day: str, clock: re.Match[str] | None) -> datetime | None:
    """Return the datetime with these fields, or None if there is no such date or time."""
    full_year = int(year)
    if len(year) == 2:
        full_year = FIRST_SHORT_YEAR + (full_year - FIRST_SHORT_YEAR) % 100
    try:
        date = datetime(full_year, MONTH_NUMBERS.get(month) or int(month), int(day))
        if not clock:
            return date
        hour = int(clock["hour"])
        if clock["half"]:
            hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
        return date.replace(hour=hour, minute=int(clock["minute"]), second=int(clock["second"] or 0))
    except ValueError:
        return None


class ParsedDates(BothWays[ParsedDate]):
    """A column's different cells, read as dates and times. The format True has the day first."""

    def __init__(self, counts: Counter[str]) -> None:
        super().__init__(counts, parse_date)

    def is_meant(self) -> bool:
        """Say whether the column is meant as dates or times, so that the odd word in it is a mistake."""
        return 2 * self.rows_with(self.found) > self.rows_with(self.counts)

    def likely_year_first(self) -> list[str]:
        """Return the cells such as 23/01/15, if their last numbers look more like days than their first do."""
        short = list(filter(None, map(SHORT_DATE.match, self.found)))
        firsts, lasts = ({int(match[k]) for match in short} for k in (1, 3))
        if not lasts <= DAYS or self.only_in(False) or any(len(match[1]) == 1 for match in short):
            return []
        months = len({match[2] for match in short})
        are_days = lasts == {1} or variety_as_days(lasts, months) > variety_as_days(firsts, months)
        return [match.string for match in short] if are_days and firsts not in ({1}, {31}) else []


def variety_as_days(numbers: set[int], months: int) -> int:
    """Say how much some numbers look like days: it is their count, since days vary more than years do.

    A short run such as 19 to 26 gives 0 if the dates span several months. Days seldom make such a run, but years do.
    """
    is_run = 1 < len(numbers) < SHORTEST_MONTH and max(numbers) - min(numbers) < len(numbers)
    return 0 if months > 1 and is_run and min(numbers) < SHORTEST_MONTH else len(numbers)
