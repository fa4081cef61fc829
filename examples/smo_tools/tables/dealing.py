"""Deal rows into folds so that a held-out row really is new to the model.

Neighbours in a file are often one subject, or one hour, and a model that has learned one copy of a row knows the rest.
So a fold is an unbroken stretch of each class's rows, with their copies. A shuffled file loses nothing by that. One
that is sorted by a feature would be tested on unseen ranges, so it is dealt at random unless its dates are in order.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from .. import core
from .dataset import Dataset

MOSTLY = 0.8  # A feature that has one value in this share of the rows can be in order by chance, so it is ignored.


class Dealer:
    def __init__(self, data: Dataset, shuffle: bool | None) -> None:
        self.group = data.group
        self.groups = data.subjects or core.find_copies(data.rows)
        self.labels = data.answers if data.task == "classify" else None
        self.sorted_by = find_sorting(data) if shuffle is None and not (self.group or data.in_time_order) else ""
        self.in_stretches = not (shuffle or self.group or self.sorted_by)

    def describe(self) -> str:
        """Say how the rows are dealt."""
        if self.group:
            return f"keeping the rows of each {self.group} together"
        if self.in_stretches:
            way = "as unbroken stretches of " + ("each class's rows" if self.labels else "the file")
        else:
            way = "dealt at random" + (f", since the file is sorted by {self.sorted_by}" if self.sorted_by else "")
        if len(set(self.groups)) < len(self.groups):
            way += ", and with copies of a row kept together"
        if self.sorted_by:
            way += " (if neighbouring rows belong together, add --group or --no-shuffle)"
        return way

    def deal(self, rows: Sequence[int], count: int) -> list[int]:
        """Return a fold for each of these rows."""
        groups = [self.groups[i] for i in rows]
        labels = self.labels and [self.labels[i] for i in rows]
        folds = core.deal(groups, labels, count)
        return as_stretches(folds, groups, labels or [None] * len(rows)) if self.in_stretches else folds


def as_stretches(folds: list[int], groups: list[Hashable], labels: list[Any]) -> list[int]:
    """Turn random folds into stretches. Each keeps its number of groups of each class, but takes them in file order."""
    firsts: dict[Hashable, int] = {}
    by_label: dict[Any, list[int]] = {}
    for i, group in enumerate(groups):
        if firsts.setdefault(group, i) == i:
            by_label.setdefault(labels[i], []).append(i)
    stretches: dict[int, int] = {}
    for rows in by_label.values():
        stretches.update(zip(rows, sorted(folds[i] for i in rows)))
    return [stretches[firsts[group]] for group in groups]


def find_sorting(data: Dataset) -> str:
    """Return the name of what the rows are sorted by, or "". Each class has its own stretches, so look within each."""
    labels = data.answers if data.task == "classify" else [None] * len(data.rows)
    if data.task == "regress" and is_in_order(data.answers, labels):
        return "its answer"
    for name in {**data.rows[0], **data.rows[-1]}:  # A feature that is 0 at both ends is not in order.
        values = [row.get(name, 0.0) for row in data.rows]
        if is_in_order([None if value == data.fills.get(name) else value for value in values], labels):
            return str(name)
    return ""


def is_in_order(values: list[Any], labels: list[Any]) -> bool:
    """Say whether each class's values rise, or each one's fall. A gap is None."""
    last: dict[Any, float] = {}
    directions = set()
    for value, label in zip(values, labels):
        if value is None:
            continue
        if last.setdefault(label, value) != value:
            directions.add(value > last[label])
        if len(directions) > 1:
            return False
        last[label] = value
    return bool(directions) and max(Counter(values).values()) < MOSTLY * len(values)
