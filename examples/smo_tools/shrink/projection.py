"""Project machines onto the span of a few vectors. This module sees only numbers.

A kernel is a dot product in some space, where a machine is one long weight vector: the sum of its
terms. We choose a few vectors, one at a time, and project every machine onto the space that they
span. That is a pivoted Cholesky factorisation of the kernel matrix.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import dist, hypot, sqrt
from operator import mul
from typing import NamedTuple

INDEPENDENT = 1e-9  # A vector with less than this share of K(x, x) outside the span would add only rounding noise.


class Candidate(NamedTuple):
    """A vector that might join the span."""

    kernels: list[float]  # its kernel value with each of the full model's vectors
    coordinates: list[float]  # the coordinates of its part inside the span
    outside: float  # the squared length of its part outside the span
    errors: list[float]  # for each machine, the full score at this vector minus the projected score

    def gain(self) -> float:
        """Return how far adding it would lower the squared distance from the machines to their projections."""
        return dot(self.errors, self.errors) / self.outside


class Projection:
    """Machines projected onto a growing span, which has one orthonormal axis for each chosen vector.

    The vectors are chosen from a fixed set. `diagonal` has K(x, x) for each x in that set. `sums` has
    a list for each machine, of its score at each x without the bias.
    """

    def __init__(self, diagonal: list[float], sums: list[list[float]]) -> None:
        self.diagonal = diagonal
        self.errors = sums  # the full scores minus the projected ones, which are 0 at first
        self.coordinates: list[list[float]] = [[] for _ in diagonal]  # each x's coordinates along the axes
        self.inside = [0.0] * len(diagonal)  # the squared lengths of those coordinates
        self.factor: list[list[float]] = []  # the chosen vectors' coordinates, which are the Cholesky factor
        self.machines: list[list[float]] = [[] for _ in sums]  # the machines' coordinates

    def best(self) -> int | None:
        """Return the position of the vector with the largest gain, or None if no vector would gain anything."""
        best = None
        most = 0.0
        for i, (whole, inside, error) in enumerate(zip(self.diagonal, self.inside, map(hypot, *self.errors))):
            outside = whole - inside
            if error * error > most * outside and outside > INDEPENDENT * whole:
                best = i
                most = error * error / outside
        return best

    def candidate(self, i: int, kernels: list[float]) -> Candidate:
        outside = self.diagonal[i] - self.inside[i]
        return Candidate(kernels, self.coordinates[i][:], outside, [errors[i] for errors in self.errors])

    def add(self, candidate: Candidate) -> None:
        """Add the axis along the candidate's part outside the span."""
        length = sqrt(candidate.outside)
        shared = dots(candidate.coordinates, self.coordinates, self.inside)
        axis = [(kernel - part) / length for kernel, part in zip(candidate.kernels, shared)]
        for coordinates, along in zip(self.coordinates, axis):
            coordinates.append(along)
        self.inside = [inside + along * along for inside, along in zip(self.inside, axis)]
        for machine, error in zip(self.machines, candidate.errors):
            machine.append(error / length)
        self.errors = [less(errors, machine[-1], axis) for errors, machine in zip(self.errors, self.machines)]
        self.factor.append([*candidate.coordinates, length])

    def error(self) -> float:
        """Return the length of all the errors together."""
        return hypot(*[hypot(*errors) for errors in self.errors])

    def coordinates_of(self, kernels: list[float]) -> list[float]:
        """Return the coordinates of a vector that has these kernel values with the chosen ones."""
        coordinates: list[float] = []
        for kernel, row in zip(kernels, self.factor):
            coordinates.append((kernel - dot(coordinates, row)) / row[-1])
        return coordinates

    def coefficients_of(self, coordinates: list[float]) -> list[float]:
        """Return the coefficients that add the chosen vectors up to these coordinates."""
        coefficients = []
        for row in reversed(self.factor):
            coefficient = coordinates[-1] / row[-1]
            coefficients.append(coefficient)
            coordinates = less(coordinates[:-1], coefficient, row)
        return coefficients[::-1]


def best_terms(matrix: list[list[float]], sums: list[float], most: int) -> list[tuple[int, float]]:
    """Return a few terms for one machine, given the vectors' kernel matrix and the machine's sum at each."""
    projection = Projection([row[i] for i, row in enumerate(matrix)], [sums])
    positions: list[int] = []
    while len(positions) < most and (i := projection.best()) is not None:
        projection.add(projection.candidate(i, matrix[i]))
        positions.append(i)
    return sorted(zip(positions, projection.coefficients_of(projection.machines[0])))


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    total: float = sum(map(mul, a, b))
    return total


def less(a: Sequence[float], factor: float, b: Sequence[float]) -> list[float]:
    """Return a - factor * b."""
    return [u - factor * v for u, v in zip(a, b)]


def dots(x: Sequence[float], rows: Sequence[Sequence[float]], squares: Sequence[float]) -> list[float]:
    """Return x.z for each row z, given each z.z. This is (x.x + z.z - |x - z|**2) / 2, for math.dist's speed."""
    xx = dot(x, x)
    distances = map(dist, [tuple(x)] * len(rows), rows)
    return [(xx + zz - r * r) / 2 for zz, r in zip(squares, distances)]
