"""Choose a kernel model's new vectors, and each machine's terms over them."""

from __future__ import annotations

from math import ceil, floor, hypot, log10, sqrt
from operator import mul
from statistics import fmean

from .. import core
from .projection import INDEPENDENT, Candidate, Projection, best_terms, dot
from .vectors import Entries, Row, Terms, entries_of, radius, replaced, row_of, sum_of, sums_at

CLOSE = 0.05  # Once the errors are below this share of the scores, moving a vector is not worth the time.
MOVES = 4  # A chosen vector may try this many steps. Eight bring the scores no closer.
FIRST_STEP = 0.5  # A first step of this share of Search.reach changes a kernel value by about a fifth.
MOVED_DIGITS = 3  # A moved vector is rounded to this many digits below the reach. More would only lengthen the file.


class Search:
    """A greedy search. It takes the support vector with the largest gain, moves it uphill, and adds it to the span."""

    def __init__(self, full: core.Fitted) -> None:
        if not full.kernel.is_convex():
            cause = " with a negative coef0" if full.kernel.kind == "poly" else ""
            raise ValueError(
                f"cannot shrink the {full.kernel.kind} kernel{cause}, which is not known to be a dot product; "
                'fit the model with "rbf"'
            )
        self.full = full
        self.sums = sums_at(full, full.vectors)
        self.projection = Projection(full.kernel.diagonal(full.points), self.sums)
        self.close_enough = CLOSE * self.projection.error()
        self.chosen: list[Row] = []
        self.storage = type(full.points)
        self.chosen_points = self.storage([])
        # The reach is the distance over which the RBF kernel fades, or the points' usual length if that is less.
        self.reach = 1 / sqrt(max(full.kernel.gamma, radius(full) ** -2))

        columns: list[Entries] = [{} for _ in range(full.scaling.width)]
        for j, point in enumerate(core.points_of(full)):
            for k, value in point.items():
                columns[k][j] = value
        # uphill needs a weighted sum of all the vectors. That is one fast dot product for each of these columns.
        self.column_storage = core.storage("linear", fmean(map(len, columns)), len(full.vectors))
        self.columns = [self.column_storage.point_from(column, len(full.vectors)) for column in columns]

    def choose(self, most: int) -> core.Fitted:
        """Choose vectors until there are `most`, or none gains. Return the projected model, with its old biases."""
        while len(self.chosen) < most and (i := self.projection.best()) is not None:
            vector = self.full.vectors[i]
            candidate = self.projection.candidate(i, self.full.values(vector))
            if self.full.kernel.kind == "rbf" and self.projection.error() > self.close_enough:
                vector, candidate = self.improve(vector, candidate)
            self.projection.add(candidate)
            self.chosen.append(vector)
            point = self.full.scaling.point(vector, self.storage)
            self.chosen_points = self.storage([*self.chosen_points.points, point])
        return replaced(self.full, self.chosen[:], self.terms())

    def improve(self, vector: Row, candidate: Candidate) -> tuple[Row, Candidate]:
        """Move a vector by gradient ascent on its gain. With many columns, the best place is far from any row."""
        step = FIRST_STEP
        direction = None
        for _ in range(MOVES):
            direction = direction or self.uphill(vector, candidate)
            moved = self.moved(vector, direction, step)
            rival = self.candidate(moved)
            if rival.outside > INDEPENDENT and rival.gain() > candidate.gain():
                vector = moved
                candidate = rival
                direction = None
            else:
                step /= 2
        return vector, candidate

    def with_chosen(self, vector: Row) -> list[float]:
        """Return a vector's kernel values with the chosen ones."""
        return self.full.kernel.values(self.full.scaling.point(vector, self.storage), self.chosen_points)

    def candidate(self, vector: Row) -> Candidate:
        """Return a moved vector as a candidate. Only RBF vectors are moved, so its K(x, x) is 1."""
        kernels = self.full.values(vector)
        coordinates = self.projection.coordinates_of(self.with_chosen(vector))
        sums = [sum_of(machine.terms, kernels) for machine in self.full.machines]
        errors = [whole - dot(machine, coordinates) for whole, machine in zip(sums, self.projection.machines)]
        return Candidate(kernels, coordinates, 1 - dot(coordinates, coordinates), errors)

    def uphill(self, vector: Row, candidate: Candidate) -> Entries:
        """Return the unit direction in which the gain grows fastest, within the columns that the vector has.

        The gain depends on the vector z only through K(x, z), for each old or chosen vector x. The gradient
        of K(x, z) is a multiple of K(x, z) (x - z). So, by the chain rule, each x pulls z towards itself
        with a strength of K(x, z) times the gain's derivative by K(x, z). Those derivatives are the slopes.
        """
        old_slopes = [0.0] * len(self.full.vectors)
        for machine, error in zip(self.full.machines, candidate.errors):
            for j, coefficient in machine.terms:
                old_slopes[j] += error * coefficient
        gain = candidate.gain()
        axes = zip(candidate.coordinates, zip(*self.projection.machines))
        chosen_slopes = self.projection.coefficients_of(
            [gain * own - dot(candidate.errors, axis) for own, axis in axes]
        )
        old_pulls = list(map(mul, old_slopes, candidate.kernels))
        chosen_pulls = list(map(mul, chosen_slopes, self.with_chosen(vector)))

        columns = list(entries_of(vector))
        from_old = self.column_storage([self.columns[k] for k in columns]).project(old_pulls)
        from_chosen = self.chosen_points.add_to([0.0] * self.full.scaling.width, list(enumerate(chosen_pulls)))
        total = sum(old_pulls) + sum(chosen_pulls)
        point = self.full.scaling.point(vector, core.Sparse)
        gradient = [old + from_chosen[k] - total * point.get(k, 0.0) for k, old in zip(columns, from_old)]
        length = hypot(*gradient) or 1.0
        return {k: slope / length for k, slope in zip(columns, gradient)}

    def moved(self, vector: Row, direction: Entries, step: float) -> Row:
        moved = {}
        for k, value in entries_of(vector).items():
            reach = self.reach * self.full.scaling.divisor[k]
            moved[k] = round(value + step * reach * direction[k], MOVED_DIGITS - floor(log10(reach)))
        return row_of(self.full, moved)

    def terms(self) -> list[Terms]:
        """Return each machine's terms over the chosen vectors.

        With many classes, a term for every machine and vector would take more room than the vectors save. So if
        a share s of the vectors is left, a machine may have sqrt(s) times its old number of terms, or times the
        average machine's if that is more. With a tenth of the vectors, it keeps a third of its terms.
        """
        counts = [len(machine.terms) for machine in self.full.machines]
        average = fmean(counts)
        share = len(self.chosen) / len(self.full.vectors)
        limits = [ceil(max(count, average) * sqrt(share)) for count in counts]
        if min(limits) >= len(self.chosen):
            return [list(enumerate(self.projection.coefficients_of(machine))) for machine in self.projection.machines]
        matrix = [self.with_chosen(vector) for vector in self.chosen]
        return [best_terms(matrix, sums, limit) for sums, limit in zip(sums_at(self.full, self.chosen), limits)]
