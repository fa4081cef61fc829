"""Read LIBSVM's data format: on each line a label, and then index:value pairs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from .cells import is_number, number

SAMPLE = 100  # So many lines are plenty to tell the format by.
INDEX = re.compile(r"\d{1,10}")  # LIBSVM keeps an index in a C int.
SEVERAL_LABELS = re.compile(r"[-+]?\d+(,[-+]?\d+)+")


class SparseData(NamedTuple):
    """A row without a label has the label ""."""

    path: str
    lines: list[int]  # each row's line in the file
    rows: list[dict[int, float]]
    labels: list[str]


def split(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield the number, the label and the pairs of each line that holds more than a comment."""
    for line, content in enumerate(text.split("\n"), 1):
        words = re.sub(r":\s+", ":", content.partition("#")[0]).split()
        if words:
            label = "" if ":" in words[0] else words.pop(0)
            yield line, label, [word for word in words if not word.startswith("qid:")]


def pair(word: str) -> tuple[int, float] | None:
    index, _, text = word.partition(":")
    value = number(text)
    if value is None or not INDEX.fullmatch(index):
        return None
    return int(index), value


def is_row(label: str, words: list[str]) -> bool:
    """Say whether a line is LIBSVM's, even if damaged, and not a table's with a time of day in it."""
    if re.search("[,;|]", label) and not SEVERAL_LABELS.fullmatch(label):
        return False
    return all(":" in word for word in words) and any(map(pair, words))


def recognises(text: str) -> bool:
    # A number alone fits both formats, so it tells nothing.
    verdicts = (is_row(label, words) for _, label, words in split(text) if words or not is_number(label))
    sample = list(islice(verdicts, SAMPLE))
    return 2 * sample.count(True) > len(sample)


def read_pairs(words: list[str], place: str) -> dict[int, float]:
    row: dict[int, float] = {}
    for word in words:
        found = pair(word)
        if found is None:
            raise ValueError(f"{place}: {word!r} is not index:value, such as 3:0.5")
        index, value = found
        if index in row:
            raise ValueError(f"{place}: the index {index} comes twice")
        row[index] = value
    return row


def read(path: str, text: str) -> SparseData:
    data = SparseData(path, [], [], [])
    for line, label, words in split(text):
        place = f"{path}, line {line}"
        if SEVERAL_LABELS.fullmatch(label):
            raise ValueError(f"{place}: {label!r} is multi-label data; a model takes one label a row")
        is_title = not data.rows and not is_number(label) and not any(map(pair, words))
        if not is_title:
            data.lines.append(line)
            data.labels.append(label)
            data.rows.append(read_pairs(words, place))
    if len(data.rows) > 1 and all(row.get(0) == count for count, row in enumerate(data.rows, 1)):
        raise ValueError(f"{path} is a precomputed kernel, since index 0 counts its rows; give the features instead")
    return data
