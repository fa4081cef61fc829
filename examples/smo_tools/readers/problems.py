"""The error that gives all of a file's problems at once, each with the options that would mend it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

MOST_LISTED = 20  # A longer list would bury the sentence that it is in.


class Option(NamedTuple):
    """An option of the command line, or the keyword of the same name in Python. A switch has no value."""

    name: str
    value: str | None = None
    column: int | None = None  # the number that could stand for a column's name

    def as_words(self) -> list[str]:
        flag = "--" + self.name.replace("_", "-")
        if self.value is None:
            return [flag]
        if self.value.startswith("-"):  # As a word of its own, it would pass for an option.
            return [f"{flag}={self.value}"]
        return [flag, self.value]

    def as_keyword(self) -> str:
        return f"{self.name}={True if self.value is None else self.value!r}"


class Problem:
    """What is wrong and where. Any one of the mends would do, and the first is the likeliest to be wanted."""

    def __init__(self, text: str, *mends: Option, by_hand: str = "") -> None:
        self.text = text
        self.mends = mends
        self.by_hand = by_hand  # what the user could do to the data instead

    def __repr__(self) -> str:
        return repr(self.describe(Option.as_keyword))

    def describe(self, spell: Callable[[Option], str]) -> str:
        cures = [self.by_hand] if self.by_hand else []
        if self.mends:
            cures.append("add " + " or ".join(map(spell, self.mends)))
        return f"{self.text}; {', or '.join(cures)}" if cures else self.text


class Problems(ValueError):
    """Raised with one Problem or more as its arguments."""

    args: tuple[Problem, ...]

    def __str__(self) -> str:
        return "\n".join(problem.describe(Option.as_keyword) for problem in self.args)


def listing(items: Iterable[object], most: int = MOST_LISTED) -> str:
    """Return the first few items, for a message."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        return f"{', '.join(texts[:most])} and {len(texts) - most} more"
    return ", ".join(texts)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"
