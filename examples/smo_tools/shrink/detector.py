"""Keep a shrunk detector's alarms.

A detector flags a row whose sum of kernel terms is below a threshold, which is minus the bias. That sum is
nearly level across the normal rows, and barely above the threshold. So an error that a classifier would never
notice can flag many normal rows, or let novel ones through. With no data to try it on, we make up rows around
the boundary, where the support vectors lie. The new threshold is set to find those that the full detector
flags, and the others show what that costs in false alarms.
"""

from __future__ import annotations

import random
from collections import Counter
from math import ceil
from statistics import fmean

from .. import core
from ..novelty import LEAST_THRESHOLD
from .vectors import Entries, Row, entries_of, row_of, sums_at

PAIRS = 400  # Rows are made up from this many pairs of vectors, enough to measure false alarms to under 1% of them.
FOUND = 0.99  # This share of the novel made-up rows must be flagged. It is high, as real ones can be harder to find.
MOST_FALSE_ALARMS = 0.035  # If a larger share of the made-up rows are false alarms, real ones often grow by half.
ROOM = 0.4  # A large nu flags many rows anyway, so false alarms may reach this share of nu, if that is more.
OUTWARD = 4  # A row that leads away from the other vector steps this many times as far, to cross a distant boundary.


class AlarmTrial:
    """Made-up rows, of which the full detector takes some as normal and some as novel."""

    def __init__(self, full: core.Fitted) -> None:
        nu: float = full.settings.get_params()["nu"]
        self.threshold = -full.machines[0].bias
        # The vectors themselves are left out, since most lie right on the boundary, where either answer is as good.
        vectors = set(map(core.nonzeros, full.vectors))
        self.rows = [row for row in made_up(full) if core.nonzeros(row) not in vectors]
        [self.sums] = sums_at(full, self.rows)
        self.allowed = max(MOST_FALSE_ALARMS, ROOM * nu) * len(self.rows)
        common = recurring(full, nu)  # New data will repeat these vectors, so those that are normal must stay so.
        [sums] = sums_at(full, common)
        self.common = [row for row, total in zip(common, sums) if total >= self.threshold]

    def sums_of(self, small: core.Fitted) -> tuple[list[float], list[float]]:
        """Return another detector's sums at the normal rows, and at the novel ones."""
        [sums] = sums_at(small, self.rows)
        normal = [total for total, old in zip(sums, self.sums) if old >= self.threshold]
        novel = [total for total, old in zip(sums, self.sums) if old < self.threshold]
        return normal, novel

    def adjust(self, small: core.Fitted) -> bool:
        """Give a smaller detector the bias that finds the novel rows, and say whether its false alarms are few."""
        normal, novel = self.sums_of(small)
        threshold = self.threshold
        if self.rows:
            threshold += fmean(normal + novel) - fmean(self.sums)
        if novel:
            threshold = max(threshold, sorted(novel)[ceil(FOUND * len(novel)) - 1])
        if small.kernel.kind == "rbf":
            threshold = max(threshold, LEAST_THRESHOLD)
        small.machines[0].bias = -threshold
        [common] = sums_at(small, self.common)
        return flagged(normal, threshold) <= self.allowed and not flagged(common, threshold)

    def report(self, small: core.Fitted) -> str:
        normal, novel = self.sums_of(small)
        threshold = -small.machines[0].bias
        return (
            f"Among rows made up around the boundary, the smaller detector raises {flagged(normal, threshold)} "
            f"false alarms in {len(normal)} normal rows, and finds {flagged(novel, threshold)} of {len(novel)} "
            "novel ones."
        )


def flagged(sums: list[float], threshold: float) -> int:
    return len([total for total in sums if total < threshold])


def recurring(full: core.Fitted, nu: float) -> list[Row]:
    """Return the vectors that are repeated, or whose values are so usual that the training rows would repeat them."""
    vectors = full.vectors
    counts = Counter(map(core.nonzeros, vectors))
    repeated = [vector for vector in vectors if counts[core.nonzeros(vector)] > 1]
    if full.schema.width == 1:  # With one column, a value is usual only if its whole row is repeated.
        return repeated
    rows = sum(beta for _, beta in full.machines[0].terms) / nu  # This counts the training rows: Σβ is nu times that.
    expected = core.expected_repeats(vectors, vectors, full.schema.width)
    return repeated + [vector for vector, count in zip(vectors, expected) if count * rows / len(vectors) >= 1]


def made_up(full: core.Fitted) -> list[Row]:
    """Return rows near the vectors: with some columns from another vector, on the way to it, or away from it."""
    generator = random.Random(0)
    vectors = [entries_of(vector) for vector in full.vectors]
    rows: list[Entries] = []
    for turn in range(PAIRS):
        x = vectors[turn * len(vectors) // PAIRS]
        z = vectors[int(generator.random() * len(vectors))]  # Only random() is the same on every Python.
        columns = [(k, x.get(k, 0.0), z.get(k, 0.0)) for k in sorted({*x, *z})]
        share = generator.random() / 2  # The row takes this much from z. Past a half, it would be nearer z than x.
        rows.append({k: other if generator.random() < share else own for k, own, other in columns})
        rows.append({k: own + share * (other - own) for k, own, other in columns})
        if turn % 2:  # Most rows that lead away from z are novel, so half as many will do.
            rows.append({k: own - OUTWARD * share * (other - own) for k, own, other in columns})
    return [row_of(full, row) for row in rows]
