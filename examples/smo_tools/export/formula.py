"""The arithmetic that takes a row to its machines' scores, laid out as a module does it.

    point   = (row - shift) / divisor
    kernels = for each line of `vectors`, a power or the tanh of line . point, or a Gaussian of their distance
    scores  = `machines` . kernels

A linear model has no vectors. Its machines are its weights, and multiply the point itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from ..core import Fitted, points_of, weights_of

KERNELS = ["linear", "poly", "rbf", "sigmoid"]  # A module has code for these.
MOST_DEGREE = 1000  # A module takes a power by multiplying. Beyond this, even 2.1 ** degree overflows any float.
SPARSE_SHARE = 0.25  # A matrix with a smaller share of non-zeros is smaller and faster without its zeros.


@dataclass
class Line:
    """A row of a matrix, called a line because a row here is always one of data.

    Its product with x is the sum of value * x[position], in order, plus the constant.
    """

    positions: Sequence[int]
    values: Sequence[float]
    constant: float


@dataclass
class Matrix:
    lines: list[Line]
    width: int
    sparse: bool  # If not, every line has every position, in order.


@dataclass
class Formula:
    kernel: str
    gamma: float  # Only RBF uses this. For poly and sigmoid, gamma and coef0 are folded into the vectors.
    degree: int
    shift: list[float]
    divisor: list[float]
    vectors: Matrix
    machines: Matrix


def formula_of(fitted: Fitted) -> Formula:
    kernel = fitted.kernel
    if kernel.kind not in KERNELS:
        raise ValueError(f"cannot export a model with the kernel {kernel.kind!r}; a module knows {', '.join(KERNELS)}")
    if kernel.kind == "poly" and kernel.degree > MOST_DEGREE:
        raise ValueError(f"cannot export a model whose degree is {kernel.degree}; it must be at most {MOST_DEGREE}")

    if kernel.kind == "linear":
        width = fitted.schema.width
        vectors = matrix([], [], width)
        machines = matrix(weights_of(fitted), [machine.bias for machine in fitted.machines], width)
    else:
        vectors = vectors_of(fitted)
        lines = [alternating(machine.terms, machine.bias) for machine in fitted.machines]
        machines = Matrix(lines, len(fitted.vectors), sparse=True)
    scaling = fitted.scaling
    return Formula(str(kernel.kind), kernel.gamma, kernel.degree, scaling.shift, scaling.divisor, vectors, machines)


def vectors_of(fitted: Fitted) -> Matrix:
    """Return the scaled vectors z, or for a kernel of dot products the lines that give gamma * x.z + coef0."""
    kernel = fitted.kernel
    points = points_of(fitted)
    constant = 0.0
    if kernel.kind != "rbf":
        points = [{column: kernel.gamma * value for column, value in point.items()} for point in points]
        constant = kernel.coef0
    return matrix(points, [constant] * len(points), fitted.schema.width)


def matrix(entries: list[dict[int, float]], constants: list[float], width: int) -> Matrix:
    """Return the matrix whose lines have these values by position, and 0 elsewhere."""
    sparse = sum(map(len, entries)) < SPARSE_SHARE * width * len(entries)
    lines = []
    for values, constant in zip(entries, constants):
        positions = sorted(values) if sparse else range(width)
        lines.append(Line(positions, [values.get(position, 0.0) for position in positions], constant))
    return Matrix(lines, width, sparse)


def alternating(terms: Sequence[tuple[int, float]], bias: float) -> Line:
    """Put a machine's positive and negative terms in turns. Their running total stays small, and so does its error."""
    positive = [term for term in terms if term[1] > 0]
    negative = [term for term in terms if term[1] < 0]
    ordered = [term for pair in zip_longest(positive, negative) for term in pair if term]
    return Line([position for position, _ in ordered], [value for _, value in ordered], bias)
