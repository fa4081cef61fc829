"""Questions for the user, each with the options that would answer it, and some helpers for wording messages."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

MOST_LISTED = 20  # A longer list would bury the sentence that it is in.
FLAG = re.compile(r"(?<!\S)--(?P<no>no-)?(?P<name>[A-Za-z][a-z-]*)( (?P<value>classify|regress|novelty|f1)\b)?")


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


class Question:
    """What is wrong or in doubt, and where. Each of its `mends` is an option that would settle it, the likeliest first.

    The command line offers a command with that first option, unless `offer` is false because it may do harm.
    """

    def __init__(self, text: str, *mends: Option, by_hand: str = "", offer: bool = True) -> None:
        self.text = text
        self.mends = mends
        self.by_hand = by_hand  # what the user could do to the data instead
        self.offered = mends[0] if mends and offer else None

    def __repr__(self) -> str:
        return repr(self.describe(Option.as_keyword))

    def describe(self, spell: Callable[[Option], str]) -> str:
        cures = [self.by_hand] if self.by_hand else []
        if self.mends:
            cures.append("add " + " or ".join(map(spell, self.mends)))
        return f"{self.text}; {', or '.join(cures)}" if cures else self.text


class Questions(ValueError):
    """Raised with one Question or more as its arguments."""

    args: tuple[Question, ...]

    def __str__(self) -> str:
        return "\n".join(in_keywords(question.describe(Option.as_keyword)) for question in self.args)


def in_keywords(text: str) -> str:
    """Reword a message for Python, where --task novelty is task='novelty' and --no-shuffle is shuffle=False."""

    def keyword(flag: re.Match[str]) -> str:
        name = flag["name"].replace("-", "_")
        if flag["value"]:
            return f"{name}={flag['value']!r}"
        return f"{name}=False" if flag["no"] else name

    return FLAG.sub(keyword, text)


def listing(items: Iterable[object], most: int = MOST_LISTED) -> str:
    """Return the first few items, for a message."""
    texts = [str(item) for item in items]
    if len(texts) > most:
        return f"{', '.join(texts[:most])} and {len(texts) - most} more"
    return ", ".join(texts)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"
