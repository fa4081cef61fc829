"""Give a fitted model far fewer support vectors and nearly the same scores, without its training data.

    smaller = shrink(model, 100)
    print(movement(model, smaller))

A kernel is a dot product in some space, where a machine is one long weight vector: the sum of its
terms. We choose a few vectors, one at a time, and project every machine onto the space that they
span. That is a pivoted Cholesky factorisation of the kernel matrix.
"""

from __future__ import annotations

import json
from math import ceil, dist, exp, floor, hypot, log10, sqrt, tanh
from operator import mul
from statistics import fmean
from typing import List, NamedTuple, Sequence, Tuple, TypeVar, cast

import smo

from .documents import (
    Document,
    Entries,
    Model,
    Scaling,
    dense,
    document_of,
    has_dict_rows,
    required_of,
    vectors_of,
    weights_of,
)

M = TypeVar("M", bound=Model)
Terms = List[Tuple[int, float]]  # a machine's (position in the vectors, coefficient) pairs

SPARSE_COST = 12  # A sparse entry takes about as long as this many columns take in math.dist.
NEAR = 1e-6  # A squared distance below this share of x.x has lost six digits in x.x + z.z - 2 x.z.
INDEPENDENT = 1e-9  # With less than this share of K(x, x) outside the span, rounding would choose the vectors.
CLOSE = 0.05  # With errors below this share of the scores, moving a vector is not worth its time.
MOVES = 4  # Steps that a chosen vector may try. Eight bring the scores no closer.
FIRST_STEP = 0.5  # As a share of the reach, this changes the kernel by about a fifth.
MOVED_DIGITS = 3  # Digits of the reach which a moved vector keeps. More would only lengthen the file.
ROUNDING = 1e-9  # Scores that differ by less than this share of their size count as the same.


# ==================================================================================================
# Kernel values
# ==================================================================================================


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


class DenseTable:
    """Points, to be compared with one more point at a time."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.rows: list[tuple[float, ...]] = []
        self.squares: list[float] = []
        self.columns: list[list[float]] = [[] for _ in range(width)]
        self.column_squares = [0.0] * width

    def add(self, point: Entries) -> None:
        row = dense(point, self.width)
        self.rows.append(row)
        self.squares.append(dot(row, row))
        for k, value in enumerate(row):
            self.columns[k].append(value)
            self.column_squares[k] += value * value

    def dots(self, point: Entries) -> list[float]:
        return dots(dense(point, self.width), self.rows, self.squares)

    def gaussians(self, point: Entries, gamma: float) -> list[float]:
        distances = map(dist, [dense(point, self.width)] * len(self.rows), self.rows)
        rate = -gamma
        return [exp(rate * r * r) for r in distances]

    def weighted_sum(self, weights: list[float], columns: list[int]) -> list[float]:
        """Return these columns of the sum of weight * point."""
        return dots(weights, [self.columns[k] for k in columns], [self.column_squares[k] for k in columns])


class SparseTable:
    """The same for points that are mostly zeros."""

    def __init__(self, width: int) -> None:
        self.points: list[Entries] = []
        self.squares: list[float] = []
        self.columns: list[list[tuple[int, float]]] = [[] for _ in range(width)]

    def add(self, point: Entries) -> None:
        for k, value in point.items():
            self.columns[k].append((len(self.points), value))
        self.points.append(point)
        self.squares.append(square(point))

    def dots(self, point: Entries) -> list[float]:
        totals = [0.0] * len(self.points)
        for k, value in point.items():
            for j, other in self.columns[k]:
                totals[j] += value * other
        return totals

    def gaussians(self, point: Entries, gamma: float) -> list[float]:
        xx = square(point)
        values = []
        for z, zz, xz in zip(self.points, self.squares, self.dots(point)):
            squared_distance = xx + zz - 2 * xz
            if squared_distance < NEAR * xx:
                squared_distance = square({k: point.get(k, 0.0) - z.get(k, 0.0) for k in {*point, *z}})
            values.append(exp(-gamma * squared_distance))
        return values

    def weighted_sum(self, weights: list[float], columns: list[int]) -> list[float]:
        return [sum_of(self.columns[k], weights) for k in columns]


def square(entries: Entries) -> float:
    return sum([value * value for value in entries.values()])


def sum_of(terms: Terms, values: Sequence[float]) -> float:
    return sum([coefficient * values[j] for j, coefficient in terms])


class Machines:
    """A document's machines, without their biases. smo itself does not give out the score of each."""

    def __init__(self, document: Document) -> None:
        self.kernel: str = document["parameters"]["kernel"]
        self.degree: int = document["parameters"]["degree"]
        self.coef0: float = document["parameters"]["coef0"]
        self.gamma: float = document["gamma"]
        self.terms: list[Terms] = [machine["terms"] for machine in document["machines"]]
        self.vectors = vectors_of(document)
        self.scaling = Scaling(document)
        points = [self.scaling.point(vector) for vector in self.vectors]
        width = self.scaling.width
        sparse = SPARSE_COST * sum(map(len, points)) < width * len(points)
        self.table = SparseTable(width) if sparse else DenseTable(width)
        for point in points:
            self.table.add(point)

    def radius(self) -> float:
        """Return the usual length of the points in the table, or 1 if they have none."""
        return sqrt(fmean(self.table.squares or [0.0])) or 1.0

    def kernels(self, vector: Entries) -> list[float]:
        """Return the kernel of a vector with each point in the table."""
        point = self.scaling.point(vector)
        if self.kernel == "rbf":
            return self.table.gaussians(point, self.gamma)
        return self.of_dots(self.table.dots(point))

    def diagonal(self) -> list[float]:
        """Return the kernel of each point in the table with itself."""
        if self.kernel == "rbf":
            return [1.0] * len(self.table.squares)
        return self.of_dots(self.table.squares)

    def of_dots(self, products: list[float]) -> list[float]:
        if self.kernel == "linear":
            return products
        if self.kernel == "sigmoid":
            return [tanh(self.gamma * xz + self.coef0) for xz in products]
        return [(self.gamma * xz + self.coef0) ** self.degree for xz in products]

    def sums(self, kernels: list[float]) -> list[float]:
        """Return each machine's score, less its bias, at the vector that has these kernel values."""
        return [sum_of(terms, kernels) for terms in self.terms]

    def sums_at(self, vectors: list[Entries]) -> list[list[float]]:
        """Return a list for each machine, of its sums at these vectors."""
        rows = [self.sums(self.kernels(vector)) for vector in vectors]
        return [[row[m] for row in rows] for m in range(len(self.terms))]


# ==================================================================================================
# Choosing the vectors
# ==================================================================================================


class Candidate(NamedTuple):
    """A vector that might join the span."""

    kernels: list[float]  # with every vector in the table
    coordinates: list[float]  # of its part inside the span
    outside: float  # the squared length of its part outside
    errors: list[float]  # what each projected machine's score lacks there

    def gain(self) -> float:
        """Return how much it would take from the machines' squared distance to their projections."""
        return dot(self.errors, self.errors) / self.outside


class Projection:
    """Machines projected onto a growing span, which has one orthonormal axis for each chosen vector.

    It keeps track of the vectors to choose from, which come first in the table. `diagonal` has
    their K(x, x), and `sums` has a list for each machine, of its scores there less its bias.
    """

    def __init__(self, diagonal: list[float], sums: list[list[float]]) -> None:
        self.diagonal = diagonal
        self.errors = sums  # what each projected machine's scores still lack
        self.coordinates: list[list[float]] = [[] for _ in diagonal]
        self.inside = [0.0] * len(diagonal)  # the squared lengths of those coordinates
        self.factor: list[list[float]] = []  # the chosen vectors' coordinates, which are the Cholesky factor
        self.machines: list[list[float]] = [[] for _ in sums]  # the machines' coordinates

    def best(self) -> int | None:
        """Return the position with the largest gain, or None if the span holds all that could gain."""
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


class Search:
    """Chooses the vectors. The machines' table holds the support vectors, and then each chosen one."""

    def __init__(self, document: Document) -> None:
        self.machines = Machines(document)
        self.count = len(self.machines.vectors)
        self.sums = self.machines.sums_at(self.machines.vectors)
        self.projection = Projection(self.machines.diagonal(), self.sums)
        # Moves are measured in the distance over which the RBF kernel fades, or the points' radius if that is less.
        self.reach = 1 / sqrt(max(self.machines.gamma, self.machines.radius() ** -2))

    def choose(self, most: int) -> list[Entries]:
        machines = self.machines
        chosen: list[Entries] = []
        close_enough = CLOSE * self.projection.error()
        while len(chosen) < most and (i := self.projection.best()) is not None:
            vector = machines.vectors[i]
            candidate = self.projection.candidate(i, machines.kernels(vector))
            if machines.kernel == "rbf" and self.projection.error() > close_enough:
                vector, candidate = self.improve(vector, candidate)
            self.projection.add(candidate)
            machines.table.add(machines.scaling.point(vector))
            chosen.append(vector)
        return chosen

    def improve(self, vector: Entries, candidate: Candidate) -> tuple[Entries, Candidate]:
        """Move a vector to where it gains more. Among many columns, the best place is far from any row."""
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

    def candidate(self, vector: Entries) -> Candidate:
        kernels = self.machines.kernels(vector)
        coordinates = self.projection.coordinates_of(kernels[self.count :])
        projected = [dot(machine, coordinates) for machine in self.projection.machines]
        errors = [whole - part for whole, part in zip(self.machines.sums(kernels), projected)]
        return Candidate(kernels, coordinates, 1 - dot(coordinates, coordinates), errors)

    def uphill(self, vector: Entries, candidate: Candidate) -> Entries:
        """Return the unit direction in which the gain grows fastest, within the columns that the vector has.

        The gain depends on the vector z only through each K(x, z) in the table, whose slope is a
        multiple of K(x, z) (x - z). So each x pulls on z, by K(x, z) times the gain's slope in it.
        """
        slopes = [0.0] * self.count
        for terms, error in zip(self.machines.terms, candidate.errors):
            for j, coefficient in terms:
                slopes[j] += error * coefficient
        gain = candidate.gain()
        axes = zip(candidate.coordinates, zip(*self.projection.machines))
        slopes += self.projection.coefficients_of([gain * own - dot(candidate.errors, axis) for own, axis in axes])
        pulls = unit(list(map(mul, slopes, candidate.kernels)))
        total = sum(pulls)
        point = self.machines.scaling.point(vector)
        columns = list(vector)
        ends = self.machines.table.weighted_sum(pulls, columns)
        return dict(zip(columns, unit([end - total * point.get(k, 0.0) for k, end in zip(columns, ends)])))

    def moved(self, vector: Entries, direction: Entries, step: float) -> Entries:
        moved = {}
        for k, value in vector.items():
            reach = self.reach * self.machines.scaling.divisor[k]
            moved[k] = round(value + step * reach * direction[k], MOVED_DIGITS - floor(log10(reach)))
        return moved

    def terms(self, chosen: list[Entries]) -> list[Terms]:
        """Return each machine's terms over the chosen vectors.

        One pair among many classes needs few of them. With a share s of the vectors, a machine may
        keep sqrt(s) of its terms, or of the average machine's: a third of them for a tenth.
        """
        projection = self.projection
        counts = [len(terms) for terms in self.machines.terms]
        average = fmean(counts)
        limits = [ceil(max(count, average) * sqrt(len(chosen) / self.count)) for count in counts]
        if min(limits) >= len(chosen):
            return [list(enumerate(projection.coefficients_of(machine))) for machine in projection.machines]
        matrix = [self.machines.kernels(vector)[self.count :] for vector in chosen]
        sums = self.machines.sums_at(chosen)
        return [best_terms(matrix, machine, limit) for machine, limit in zip(sums, limits)]


def unit(values: list[float]) -> list[float]:
    length = hypot(*values) or 1.0
    return [value / length for value in values]


def best_terms(matrix: list[list[float]], sums: list[float], most: int) -> Terms:
    """Return a few terms for one machine, given the vectors' kernel matrix and the machine's sum at each."""
    projection = Projection([row[i] for i, row in enumerate(matrix)], [sums])
    positions: list[int] = []
    while len(positions) < most and (i := projection.best()) is not None:
        projection.add(projection.candidate(i, matrix[i]))
        positions.append(i)
    return sorted(zip(positions, projection.coefficients_of(projection.machines[0])))


# ==================================================================================================
# Smaller documents
# ==================================================================================================


def rewritten(document: Document, vectors: list[Entries], terms: list[Terms]) -> Document:
    """Return the document with other vectors and terms, and without what only held for the fit's own."""
    machines = [
        {"terms": own, "bias": machine["bias"], "sigmoid": machine["sigmoid"]}
        for own, machine in zip(terms, document["machines"])
    ]
    written: list[object]
    if has_dict_rows(document):
        zeros = dict.fromkeys(required_of(document) or (), 0.0)
        written = [sorted({**zeros, **vector}.items()) for vector in vectors]
    else:
        written = [dense(vector, len(document["shift"])) for vector in vectors]
    return {
        **document,
        "vectors": written,
        "machines": machines,
        "support": None,
        "gap": None,
        "cv_results": [],
    }


def at_own_vectors(document: Document, values: list[list[float]]) -> list[list[float]]:
    """Each machine has a value at each vector. Keep those at its own support vectors, where its score matters."""
    return [[own[j] for j, _ in machine["terms"]] for machine, own in zip(document["machines"], values)]


def projected(document: Document, most: int) -> Document:
    """Return a kernel model's document with at most that many vectors."""
    parameters = document["parameters"]
    if parameters["kernel"] == "sigmoid":
        raise ValueError('cannot shrink a model with the sigmoid kernel, which is no dot product; fit it with "rbf"')
    if parameters["kernel"] == "poly" and parameters["coef0"] < 0:
        raise ValueError("cannot shrink a polynomial kernel with a negative coef0, which is no dot product")
    search = Search(document)
    chosen = search.choose(most)
    smaller = rewritten(document, chosen, search.terms(chosen))
    # A projection is shorter than its machine. The bias makes up for that, on average over the machine's own rows.
    sums = Machines(smaller).sums_at(search.machines.vectors)
    moves = [less(old, 1.0, new) for old, new in zip(search.sums, sums)]
    for machine, own in zip(smaller["machines"], at_own_vectors(document, moves)):
        machine["bias"] += fmean(own or [0.0])
    return smaller


def as_weights(document: Document, weights: list[Entries], most: int) -> Document:
    """Return a linear model's document with a vector along each machine's weights, or else along each column."""
    columns = sorted({k for machine in weights for k in machine})
    needed = min(len(weights), len(columns))
    if most < needed:
        raise ValueError(f"this linear model needs {needed} vectors to hold its weights; ask for {needed} or more")
    # Each vector lies as far out as the rows did, so that adding the shift to it costs no more digits than theirs.
    radius = Machines(document).radius()
    if len(weights) <= most:
        lengths = [hypot(*machine.values()) for machine in weights]
        points = [{k: radius * w / length for k, w in machine.items()} for machine, length in zip(weights, lengths)]
        terms = [[(j, length / radius)] for j, length in enumerate(lengths)]
    else:
        points = [{k: radius} for k in columns]
        terms = [[(j, machine[k] / radius) for j, k in enumerate(columns) if k in machine] for machine in weights]
    return rewritten(document, list(map(Scaling(document).vector, points)), terms)


def shrink(model: M, vectors: int) -> M:
    """Return a new model with at most that many vectors, nearly the same scores, and a file that is no longer.

    A linear model keeps its scores exactly. The new vectors are not training rows, so the result
    has no support_ or n_support_, its gap_ is NaN, and its cv_results_ is empty. A model that is
    small enough already comes back as a copy.
    """
    if isinstance(vectors, bool) or not hasattr(vectors, "__index__"):
        raise TypeError(f"vectors is {vectors!r}; it must be a whole number")
    if vectors < 1:
        raise ValueError(f"vectors is {vectors}; it must be at least 1")
    document = document_of(model, "shrink")
    text = model.dumps()
    count = len(document["vectors"])
    linear = document["parameters"]["kernel"] == "linear"
    if linear and count > min(vectors, len(document["machines"])):
        document = as_weights(document, weights_of(model, document), vectors)
    elif count > vectors:
        document = projected(document, vectors)
    smaller = smo.loads(json.dumps(document))
    if len(smaller.dumps()) <= len(text):
        return cast(M, smaller)
    if count <= vectors:
        return cast(M, smo.loads(text))
    raise ValueError(
        f"with {vectors} vectors in place of {count} the model's file would grow, because its new numbers "
        "are longer or more numerous than the old; ask for fewer vectors, or keep the model as it is"
    )


def movement(model: Model, smaller: Model) -> str:
    """Say how far the scores moved at the model's support vectors, and how many predictions changed there."""
    before = document_of(model, "compare")
    after = document_of(smaller, "compare")
    for key in "type", "classes", "names":
        if before[key] != after[key]:
            raise ValueError(f"cannot compare models that differ in their {key}")
    old = own_scores(model, before, before)
    new = own_scores(smaller, after, before)
    moves = [abs(a - b) for a, b in zip(old, new)]
    if not moves or max(moves) <= ROUNDING * max(map(abs, old)):
        return "The scores did not move."
    rows = model.support_vectors_
    report = (
        f"At the full model's {len(rows):,} support vectors, where the scores run from {min(old):.3g} to "
        f"{max(old):.3g}, they moved by {fmean(moves):.2g} on average and by {max(moves):.2g} at most."
    )
    if isinstance(model, smo.SVR):
        return report
    changed = [a for a, b in zip(model.predict(rows), smaller.predict(rows)) if a != b]
    return f"{report} The prediction changed for {len(changed)} of these rows, which are the hardest to call."


def own_scores(model: Model, document: Document, full: Document) -> list[float]:
    """Return each machine's scores at the support vectors that it has in the full model."""
    if document["parameters"]["kernel"] == "linear":  # Its weights give the same scores far sooner.
        document = as_weights(document, weights_of(model, document), len(document["machines"]))
    sums = at_own_vectors(full, Machines(document).sums_at(vectors_of(full)))
    return [value + machine["bias"] for machine, own in zip(document["machines"], sums) for value in own]
