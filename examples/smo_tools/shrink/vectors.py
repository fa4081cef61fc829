"""A fitted model's vectors and sums, as the rest of this package reads and replaces them.

A row is a vector in the caller's units, and a point is a row after scaling. A sum is a score less its bias.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import sqrt
from statistics import fmean
from typing import Dict, Sequence, Tuple, Union

from .. import core

Entries = Dict[int, float]  # a row's values by column, where an absent column is 0
Row = Union[Tuple[float, ...], Entries]
Terms = Sequence[Tuple[int, float]]  # a machine's (position of a vector, coefficient) pairs


def entries_of(row: Row) -> Entries:
    return row if isinstance(row, dict) else dict(enumerate(row))


def row_of(fitted: core.Fitted, entries: Entries) -> Row:
    """Return the row that has these values, in the form of the model's own."""
    schema = fitted.schema
    if schema.form != "dict":
        return tuple([entries.get(k, 0.0) for k in range(schema.width)])
    required = {schema.columns[name]: 0.0 for name in schema.required or ()}
    return {**required, **entries}


def radius(fitted: core.Fitted) -> float:
    """Return the usual length of the vectors' points, or 1 if they have none."""
    squares = fitted.scaling.points(fitted.vectors, core.Sparse).squares()
    return sqrt(fmean(squares or [0.0])) or 1.0


def sums_at(fitted: core.Fitted, rows: Iterable[Row]) -> list[list[float]]:
    """Return a list for each machine, of its sums at these rows."""
    sums: list[list[float]] = [[] for _ in fitted.scorers]
    for values in map(fitted.values, rows):
        for own, scorer in zip(sums, fitted.scorers):
            own.append(sum_of(scorer.terms, values))
    return sums


def sum_of(terms: Terms, values: list[float]) -> float:
    return sum([coefficient * values[j] for j, coefficient in terms])


def at_own_vectors(fitted: core.Fitted, values: list[list[float]]) -> list[list[float]]:
    """Given each machine's values at all the vectors, keep only those at its own support vectors."""
    return [[own[j] for j, _ in machine.terms] for machine, own in zip(fitted.machines, values)]


def replaced(fitted: core.Fitted, vectors: list[Row], terms: Sequence[Terms]) -> core.Fitted:
    """Return a fit with other vectors and terms, and the same biases and probabilities."""
    machines = [core.Machine(own, machine.bias, machine.sigmoid) for own, machine in zip(terms, fitted.machines)]
    if fitted.kernel.kind == "linear":
        core.add_weight_vectors(fitted.scaling, vectors, machines, delicate=False)
    return core.Fitted(fitted.settings, fitted.schema, fitted.scaling, fitted.kernel, fitted.classes, vectors, machines)
