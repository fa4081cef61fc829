"""Try a model with a board's floats, to see whether rounding would change its scores.

There is no data at hand, so the model is tried at probes: some of its own vectors, and rows between them.
The trial does a module's operations in a module's order, and rounds each result as a board does. It
does each for all the lines of a matrix at once, since Python can round a whole list quickly.
"""

from __future__ import annotations

import math
import sys
from array import array
from collections.abc import Iterable
from functools import partial
from itertools import repeat, zip_longest
from operator import add, mul, sub, truediv
from statistics import median
from typing import Sequence

import smo

from ..core import Fitted, moments, nonzeros, spread_out
from .formula import Formula, Line, Matrix

CIRCUITPYTHON_BITS = 22  # CircuitPython stores a float in 30 bits, of which this many are significant.
SINGLE_BITS = 24  # MicroPython's floats have this many significant bits on most boards.
DOUBLE_BITS = 53  # A computer's floats have this many.

# Rounding may move a score by this share of its usual size: a fit's default tol, doubled for each bit that is lost.
TOLERANCES = {CIRCUITPYTHON_BITS: 4e-3, SINGLE_BITS: 1e-3}

SAMPLE = 12  # The probes come from this many vectors. Few will do, since rounding errors are alike at most rows.
BETWEEN = 0.382  # A probe lies this far towards the next vector. Half way between whole numbers, nothing would round.
REACH = 1.0  # Where the rows' spread is unknown, we assume that each column stays within this distance of its centre.
BULK = 2 / 3  # About this share of a normal distribution lies within one standard deviation of its mean.
MOST_STEPS = 2_000_000  # This many operations take under a second. A large model gets fewer probes, to keep to it.
FEWEST_PROBES = 4  # However large a model is, it gets this many probes.
LIST_STEPS = 15  # Each call to round a list costs as much as this many operations, beside the work on its items.

Floats = Sequence[float]


class FloatTrial:
    """Compares a model's scores under short floats with those that smo gives."""

    def __init__(self, fitted: Fitted, formula: Formula) -> None:
        self.formula = formula
        self.labels = [label for label in fitted.classes if isinstance(label, float)]
        rows = probes(fitted)
        self.rows = rows[: max(MOST_STEPS // steps_in(formula), FEWEST_PROBES)]
        self.exact = list(zip(*[exact_scores(fitted, row) for row in rows]))  # It has a tuple for each machine.
        self.sizes = [sizes(fitted, line, scores) for line, scores in zip(formula.machines.lines, self.exact)]

    def error(self, bits: int) -> float | None:
        """Return the largest error in any score, or None if floats of this length would change the answers."""
        board = Board(bits)
        if list(board.rounded(self.labels)) != self.labels or not all(board.rounded(self.formula.divisor)):
            return None
        largest = 0.0
        for k, row in enumerate(self.rows):
            for score, exact, size in zip(board.scores(self.formula, row), self.exact, self.sizes):
                error = abs(score - exact[k])
                if not error <= TOLERANCES[bits] * size[k]:  # An overflow may have made it NaN.
                    return None
                largest = max(largest, error)
        return largest


def steps_in(formula: Formula) -> int:
    """Estimate how many operations it takes Board to score one row."""
    steps = len(formula.shift)
    for matrix in formula.vectors, formula.machines:
        longest = max([len(line.values) for line in matrix.lines], default=0)
        steps += longest * (len(matrix.lines) + LIST_STEPS)
    return steps


# Where to try a model, and what to measure its errors against


def probes(fitted: Fitted) -> list[list[float]]:
    """Return some of the model's vectors, with a row between each and the next."""
    stride = math.ceil(len(fitted.vectors) / SAMPLE) or 1
    vectors = [spread_out(nonzeros(vector), fitted.schema.width) for vector in fitted.vectors[::stride]]
    centre = fitted.scaling.shift
    if has_only_weights(fitted) and not isinstance(fitted.settings, smo.SVC):
        # Its vector lies at the old support vectors' mean distance, which one outlier can make huge. So draw it in.
        vectors = [list(map(drawn_in, centre, vector)) for vector in vectors]
    if len(vectors) < 2:
        vectors.append(centre)

    # With the farthest first, an outlier has only one neighbour, and so drags only one other probe out with it.
    vectors.sort(key=partial(math.dist, centre), reverse=True)
    rows = vectors[:1]
    for before, vector in zip(vectors, vectors[1:]):
        rows += [[a + BETWEEN * (b - a) for a, b in zip(before, vector)], vector]
    return rows


def has_only_weights(fitted: Fitted) -> bool:
    """Say whether a model's vectors are weights and not rows, as in a linear one that is shrunk or from LIBLINEAR."""
    return fitted.kernel.kind == "linear" and fitted.support is None


def drawn_in(centre: float, value: float) -> float:
    return min(max(value, centre - REACH), centre + REACH)


def exact_scores(fitted: Fitted, row: Floats) -> list[float]:
    if fitted.schema.form == "dict":
        values = fitted.values({column: value for column, value in enumerate(row) if value})
    else:
        values = fitted.values(tuple(row))
    return [machine.score(values) for machine in fitted.scorers]


def sizes(fitted: Fitted, machine: Line, scores: Floats) -> list[float]:
    """Return the usual size of each of a machine's scores. Its rounding error may be a small share of that."""
    if not isinstance(fitted.settings, smo.SVC):
        usual = spread(scores) or abs(scores[0])
        middle = median(scores)
        return [max(usual, abs(score - middle)) for score in scores]  # An outlier's score may be further off.
    _, deviation = moments(scores)
    margin = 1.0 if has_only_weights(fitted) else min(deviation or abs(scores[0]), 1.0)
    # A score far beyond the margin may be further off without changing the label, unless it is mostly bias.
    return [max(margin, min(abs(score), abs(score - machine.constant))) for score in scores]


def spread(scores: Floats) -> float:
    """Return the scores' standard deviation or, if outliers inflate that, the narrowest range with BULK of them."""
    _, deviation = moments(scores)
    ordered = sorted(scores)
    count = round(BULK * len(ordered))
    narrowest = min(high - low for low, high in zip(ordered, ordered[count - 1 :]))
    return min(deviation, narrowest) or deviation


# A board's arithmetic


class Board:
    """Works with floats of a given number of significant bits. CircuitPython rounds to 24, and then cuts two off."""

    def __init__(self, bits: int) -> None:
        self.cut = SINGLE_BITS - bits
        self.bytes_after_cut = bytes(byte >> self.cut << self.cut for byte in range(256))

    def rounded(self, values: Iterable[float]) -> Floats:
        singles = array("f", list(values))
        if not self.cut:
            return singles
        size = singles.itemsize
        last_bytes = slice(0 if sys.byteorder == "little" else size - 1, None, size)
        packed = bytearray(singles)
        packed[last_bytes] = packed[last_bytes].translate(self.bytes_after_cut)
        return array("f", packed)

    def scores(self, formula: Formula, row: Floats) -> Floats:
        centred = self.rounded(map(sub, self.rounded(row), self.rounded(formula.shift)))
        point = self.rounded(map(truediv, centred, self.rounded(formula.divisor)))
        if formula.kernel == "linear":
            return self.product(formula.machines, point)
        if formula.kernel == "rbf":
            kernels = self.gaussians(formula.vectors, point, formula.gamma)
        elif formula.kernel == "poly":
            kernels = self.powers(self.product(formula.vectors, point), formula.degree)
        else:
            kernels = self.tanhs(self.product(formula.vectors, point))
        return self.product(formula.machines, kernels)

    def sums(self, terms: list[Floats]) -> Floats:
        """Return the sum of each list of terms, rounded after every addition."""
        totals: Floats = [0.0] * len(terms)
        for layer in zip_longest(*terms, fillvalue=0.0):
            totals = self.rounded(map(add, totals, layer))
        return totals

    def product(self, matrix: Matrix, x: Floats) -> Floats:
        terms = []
        for line in matrix.lines:
            factors = map(x.__getitem__, line.positions) if matrix.sparse else x
            terms.append(self.rounded(map(mul, self.rounded(line.values), factors)))
        constants = self.rounded(line.constant for line in matrix.lines)
        return self.rounded(map(add, self.sums(terms), constants))

    def gaussians(self, vectors: Matrix, point: Floats, gamma: float) -> Floats:
        filled = {column for column, value in enumerate(point) if value}
        squares = []
        for line in vectors.lines:
            values = self.rounded(line.values)
            if vectors.sparse:
                entries = dict(zip(line.positions, values))
                columns = sorted(filled.union(entries))
                differences = self.rounded([point[column] - entries.get(column, 0.0) for column in columns])
            else:
                differences = self.rounded(map(sub, point, values))
            squares.append(self.rounded(map(mul, differences, differences)))
        [factor] = self.rounded([-gamma])
        exponents = self.rounded(map(mul, repeat(factor), self.sums(squares)))
        return self.rounded(map(math.exp, exponents))

    def powers(self, values: Floats, degree: int) -> Floats:
        powers: Floats = [1.0] * len(values)
        for _ in range(degree):
            powers = self.rounded(map(mul, powers, values))
        return powers

    def tanhs(self, values: Floats) -> Floats:
        smalls = self.rounded(math.exp(-2 * abs(value)) for value in values)
        above = self.rounded(1 - small for small in smalls)
        below = self.rounded(1 + small for small in smalls)
        return self.rounded(map(math.copysign, map(truediv, above, below), values))
