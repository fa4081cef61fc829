"""Try a model with a board's floats, at rows like those that it will be asked about.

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

from ..core import Fitted, moments
from .formula import Formula, Line, Matrix

# The significant bits of a float.
CIRCUITPYTHON_BITS = 22  # It keeps a float in 30 bits.
SINGLE_BITS = 24  # MicroPython's, on most boards
DOUBLE_BITS = 53

# The share of a score's usual size that rounding may take: the fit's default tol, and twice that for each bit less.
TOLERANCES = {CIRCUITPYTHON_BITS: 4e-3, SINGLE_BITS: 1e-3}

SAMPLE = 12  # vectors, each of which gives two probes. Rounding is alike at most rows.
BETWEEN = 0.382  # A probe lies this far towards the next vector. Not a half, which would keep whole numbers exact.
REACH = 1.0  # Where the rows' spread is unknown, a column is taken to vary by no more than one of its own units.
BULK = 2 / 3  # This share of normal values spans two standard deviations.
MOST_STEPS = 2_000_000  # They take about half a second, so a large model is tried at fewer probes,
FEWEST_PROBES = 4  # but at no fewer than these.
LIST_STEPS = 15  # Rounding a list takes as long as this many steps, however short it is.

Floats = Sequence[float]


class Trial:
    """Compares a model's scores under short floats with those that smo gives."""

    def __init__(self, fitted: Fitted, formula: Formula) -> None:
        self.formula = formula
        self.labels = [label for label in fitted.classes if isinstance(label, float)]
        rows = probes(fitted)
        self.rows = rows[: max(MOST_STEPS // steps_in(formula, rows), FEWEST_PROBES)]
        self.exact = list(zip(*[exact_scores(fitted, row) for row in rows]))  # by machine, as are the sizes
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


def steps_in(formula: Formula, rows: list[Floats]) -> int:
    """Estimate the work of scoring one of the rows with short floats."""
    steps = len(formula.shift)
    for matrix in formula.vectors, formula.machines:
        longest = max([len(line.values) for line in matrix.lines], default=0)
        steps += longest * (len(matrix.lines) + LIST_STEPS)
    if formula.kernel == "poly":
        steps += formula.degree * (len(formula.vectors.lines) + LIST_STEPS)
    if formula.kernel == "rbf":  # A distance goes over the row's values as well as the vector's.
        steps += max(len(row) - row.count(0) for row in rows) * len(formula.vectors.lines)
    return steps


# Where to try a model, and what to measure its errors against


def probes(fitted: Fitted) -> list[Floats]:
    """Return some of the model's vectors, with a row between each and the next."""
    stride = math.ceil(len(fitted.vectors) / SAMPLE) or 1
    vectors = [dense(vector, fitted.schema.width) for vector in fitted.vectors[::stride]]
    centre = fitted.scaling.shift
    if has_only_weights(fitted) and not isinstance(fitted.settings, smo.SVC):
        # One outlier may have put its vector any distance away, and there is no margin to go by.
        vectors = [list(map(drawn_in, centre, vector)) for vector in vectors]
    if len(vectors) < 2:
        vectors.append(centre)

    vectors.sort(key=partial(math.dist, centre), reverse=True)  # At the end of the line, an outlier has one neighbour.

    rows = vectors[:1]
    for before, vector in zip(vectors, vectors[1:]):
        rows += [[a + BETWEEN * (b - a) for a, b in zip(before, vector)], vector]
    return rows


def has_only_weights(fitted: Fitted) -> bool:
    """Say whether a model is linear, and shrunk or from LIBLINEAR. Its vectors are then not like rows."""
    return fitted.kernel.kind == "linear" and fitted.support is None


def drawn_in(centre: float, value: float) -> float:
    return min(max(value, centre - REACH), centre + REACH)


def dense(vector: Floats | dict[int, float], width: int) -> Floats:
    if isinstance(vector, dict):
        return [vector.get(column, 0.0) for column in range(width)]
    return vector


def exact_scores(fitted: Fitted, row: Floats) -> list[float]:
    if fitted.schema.form == "dict":
        values = fitted.values({column: value for column, value in enumerate(row) if value})
    else:
        values = fitted.values(tuple(row))
    return [machine.score(values) for machine in fitted.scorers]


def sizes(fitted: Fitted, machine: Line, scores: Floats) -> list[float]:
    """Return what to measure the error in each of one machine's scores against."""
    if not isinstance(fitted.settings, smo.SVC):
        usual = spread(scores) or abs(scores[0])
        middle = median(scores)
        return [max(usual, abs(score - middle)) for score in scores]  # An outlier's own score can spare more.
    _, deviation = moments(scores)
    margin = 1.0 if has_only_weights(fitted) else min(deviation or abs(scores[0]), 1.0)
    # A score beyond the margin can spare more, unless it is there only because of a large bias.
    return [max(margin, min(abs(score), abs(score - machine.constant))) for score in scores]


def spread(scores: Floats) -> float:
    """Return the scores' standard deviation or, if outliers inflate that, the narrowest range that holds the bulk."""
    _, deviation = moments(scores)
    ordered = sorted(scores)
    count = round(BULK * len(ordered))
    narrowest = min(high - low for low, high in zip(ordered, ordered[count - 1 :]))
    return min(deviation, narrowest) or deviation


# A board's arithmetic


class Board:
    """Works with floats of so many significant bits. CircuitPython rounds to 24, and then cuts the last two off."""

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
