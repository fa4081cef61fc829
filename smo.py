"""Support vector machines in one file that needs nothing but Python.

    >>> model = SVC(kernel="linear").fit([[0], [1], [3], [4]], ["cold", "cold", "hot", "hot"])
    >>> model.predict([[0.5], [2.5]])
    ['cold', 'hot']
    >>> loads(model.dumps()).decision_function([[0.5], [2.5]])
    [-1.5, 0.5]

SVC classifies, SVR regresses and OneClassSVM detects novelty. tune chooses their parameters,
and load reads what model.save wrote. Names, defaults and signs follow sklearn.svm.

Rows in X are sequences of numbers, or dicts from a name (str or int) to a number, where an
absent name is 0. NumPy arrays and pandas frames work too. Results are plain lists.

All three models take these parameters:

    kernel      "linear"   x.z
                "poly"     (gamma x.z + coef0) ** degree
                "rbf"      exp(-gamma |x - z|**2)
                "sigmoid"  tanh(gamma x.z + coef0)
                or a symmetric function of two rows, which may then be any objects.
                It gets an array's rows as lists, and n_features_in_ is 0 unless scale is on
    gamma       a number; "scale" is 1 / (features * variance of X); "auto" is 1 / features
    scale       standardise each feature, at fit and at predict. In dict rows, a name that
                most rows lack is only divided by its largest magnitude
    tol         the largest KKT violation to leave. For SVR and OneClassSVM, whose scores may
                be far below 1, it is then relative to their size
    max_iter    pair steps allowed for each machine; -1 is no limit
    cache_size  megabytes of kernel values to keep
    verbose     True shows progress on standard error. A function gets it instead, as a dict:
                done and total (machines), steps and gap; from tune, done and total (fits)

fit ends within tol, or at max_iter with converged_ false, or with a ValueError when rounding
or overflow puts the answer out of reach. The same data always gives the same model.

To learn SMO, read sections 1 and 2: they are the whole algorithm, and sections 3 to 5 scale it up.
The project's examples/textbook_smo.py is a gentler start, in the textbook's own notation.

    1. The problem         4. Working sets         7. Probabilities    10. Tuning
    2. The rules of SMO    5. Kernels              8. Machines         11. Model files
    3. The Newton step     6. Reading the input    9. Models

Copyright (c) 2027 the smo.py authors. MIT licence: use, copy, change and distribute this file
freely, keeping this notice. It comes with no warranty. SPDX-License-Identifier: MIT
"""

import json
import math
import os
import sys
from math import exp, inf, isfinite, log, sqrt, tanh

__version__ = "1.0.0"
__all__ = ["SVC", "SVR", "OneClassSVM", "load", "loads", "tune"]

TYPE_CHECKING = False
if TYPE_CHECKING:  # MicroPython has no typing module, so these names appear only inside quotes.
    from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
    from typing import Any, TypeAlias, TypeVar

    _Vector = list[float]
    _Matrix = list[list[float]]
    _Terms = Sequence[tuple[int, float]]  # a sparse vector, as (position, value) pairs
    _Record = dict[str, Any]
    _Rows = Iterable[Any]
    _Weights = Iterable[float] | None
    _Function = Callable[[Any, Any], float]
    _Verbose = bool | Callable[[_Record], object]
    _Path = str | os.PathLike[str]
    _Table: TypeAlias = "_Dense | _Sparse"
    _M = TypeVar("_M", bound="_Model")

_EPS = 2.0**-52 if 1.0 + 2.0**-52 > 1.0 else 2.0**-23  # a float's relative rounding; many boards have 32 bits
_TINY = 1e-30  # stands in for 0 where we must divide


# ==================================================================================================
# 1. The problem
# ==================================================================================================


class _Problem:
    """The dual problem of a support vector machine, and how far we have come with it.

    A classifier scores x by g(x) = sum_j alpha_j y_j K(x_j, x) + b, with labels y = +1 or -1.
    The textbook finds the multipliers alpha by

        minimising  1/2 sum_ij alpha_i alpha_j y_i y_j K_ij - sum_i alpha_i
        subject to  sum_i y_i alpha_i = 0  and  0 <= alpha_i <= C.

    Write beta = y alpha. Since y y = 1, alpha = y beta too, and the problem becomes

        minimise    1/2 beta'K beta - t'beta
        subject to  sum(beta) fixed  and  low <= beta <= high.

    The labels have moved into the data: the targets are t = y, and the box [low, high] is [0, C]
    where y = +1 and [-C, 0] where y = -1. The sum stays where it starts, which here is 0. Other
    targets, boxes and sums give regression and novelty detection (section 9), so this is the only
    problem that we ever solve. Weights give each multiplier its own C.

    The error cache is the objective's gradient, E = K beta - t. That is the textbook's error
    g(x) - y without the bias b, which cancels wherever two errors are compared.

    Glossary:
        K        the kernel matrix, K[i][j] = K(x_i, x_j)
        beta     the multipliers; a row whose beta is not 0 is a support vector
        E        the error cache
        rising   the multipliers that can rise, being below high
        falling  those that can fall, being above low
        free     those that can do both; the others are at a bound
        gap      how far the worst pair is from meeting the KKT conditions
        eta      the objective's curvature along a pair's segment
    """

    def __init__(self, beta: "_Vector", low: "_Vector", high: "_Vector", E: "_Vector") -> None:
        self.beta, self.low, self.high, self.E = beta, low, high, E
        self.rising = {i for i in range(len(beta)) if beta[i] < high[i]}
        self.falling = {i for i in range(len(beta)) if beta[i] > low[i]}

    def free(self) -> "list[int]":
        return sorted(self.rising & self.falling)

    def place(self, i: int, value: float) -> None:
        """Set one multiplier. The caller looks after the sum and the error cache."""
        self.beta[i] = value
        self.rising.add(i)
        self.falling.add(i)
        if value >= self.high[i]:
            self.rising.remove(i)
        if value <= self.low[i]:
            self.falling.remove(i)

    def move(self, i: int, step: float) -> None:
        """Add to one multiplier. If only rounding keeps it off a bound, it lands on the bound."""
        old, bound = self.beta[i], self.high[i] if step > 0 else self.low[i]
        lands = abs(bound - old) - abs(step) <= 8 * _EPS * abs(old)  # within a few last digits
        self.place(i, bound if lands else old + step)


# ==================================================================================================
# 2. The rules of SMO
# ==================================================================================================


def _smo(problem: _Problem, K: "_Matrix", tol: float, limit: int) -> int:
    """Sequential minimal optimisation: take up to `limit` pair steps, and return how many.

    Why pairs: coordinate descent would minimise over one multiplier at a time, but the fixed
    sum pins each multiplier once the others are held. Two is the fewest that can move, one
    rising by as much as the other falls, and the best such move has a formula.

    J. Platt, "Sequential Minimal Optimization", Microsoft Research MSR-TR-98-14 (1998).

    Take x = 1 with y = -1 and x = 3 with y = +1, a linear kernel and C = 1. At beta = 0 the errors
    are -y, and one step reaches g(x) = x - 2:

    >>> problem = _Problem(beta=[0.0, 0.0], low=[-1.0, 0.0], high=[0.0, 1.0], E=[1.0, -1.0])
    >>> _smo(problem, K=[[1.0, 3.0], [3.0, 9.0]], tol=1e-3, limit=100)
    1
    >>> problem.beta, _bias(problem)
    ([-0.5, 0.5], -2.0)
    """
    diagonal = [row[i] for i, row in enumerate(K)]
    for steps in range(limit):
        pair = _choose_pair(problem, K, diagonal, tol)
        if pair is None:  # No pair violates by more than tol, which is to say _gap(problem) <= tol.
            return steps
        _step(problem, K, pair[0], pair[1])
    return limit


def _gap(problem: _Problem) -> float:
    """Stopping (KKT): return the worst pair's violation. The problem is solved when it is within tol.

    The Karush-Kuhn-Tucker conditions say that at the optimum

        alpha = 0  =>  y g >= 1,      0 < alpha < C  =>  y g = 1,      alpha = C  =>  y g <= 1.

    Take a multiplier whose beta can rise. If y = +1, then alpha < C, so g >= 1. If y = -1, then
    alpha > 0, so -g <= 1. Both say that g - y, which is E + b, is at least 0. In the same way,
    E + b <= 0 for one that can fall. So the conditions are

        highest E of those that can fall  <=  -b  <=  lowest E of those that can rise,

    and some b meets them exactly when highest <= lowest. We can test that without knowing b.

    Keerthi, Shevade, Bhattacharyya and Murthy, "Improvements to Platt's SMO Algorithm for SVM
    Classifier Design", Neural Computation 13 (2001).
    """
    lowest, highest = _thresholds(problem)
    return max(highest - lowest, 0.0)


def _thresholds(problem: _Problem) -> "tuple[float, float]":
    """Return the lowest error of those that can rise, and the highest of those that can fall."""
    E = problem.E
    return min([E[i] for i in problem.rising], default=inf), max([E[i] for i in problem.falling], default=-inf)


def _choose_pair(problem: _Problem, K: "_Matrix", diagonal: "_Vector", tol: float) -> "tuple[int, int] | None":
    """Choice of pair: return i to fall and j to rise, or None once the gap is within tol.

    j is the worst violator: it has the lowest error of those that can rise. Any i that can fall
    and has an error more than tol higher violates with it. Unless a bound cuts it short, their
    step (below) lowers the objective by (Ei - Ej)**2 / eta / 2. We take the i that promises most.

    Fan, Chen and Lin, "Working Set Selection Using Second Order Information for Training
    Support Vector Machines", JMLR 6 (2005).
    """
    E, j, lowest = problem.E, 0, inf
    for k in problem.rising:
        if E[k] < lowest:
            j, lowest = k, E[k]
    Kj, Kjj, i, best = K[j], diagonal[j], -1, -1.0
    for k in problem.falling:
        slope = E[k] - lowest
        if slope > tol:
            eta = diagonal[k] + Kjj - 2.0 * Kj[k]
            gain = slope * slope / (eta if eta > _TINY else _TINY)  # The floor serves this choice only.
            if gain > best:
                i, best = k, gain
    return (i, j) if i >= 0 else None


def _step(problem: _Problem, K: "_Matrix", i: int, j: int) -> None:
    """Step: move beta_j by s and beta_i by -s, with the best s, and update the error cache.

    Any move d changes the objective by E'd + d'K d / 2. For this one, that is a parabola in s:

        -(Ei - Ej) s + eta s**2 / 2,  where  eta = Kii + Kjj - 2 Kij.

    Textbooks call i and j 1 and 2, and write the parabola's minimum, s = (E1 - E2) / eta, as
    alpha2 += y2 (E1 - E2) / eta, clipped to [L, H], and alpha1 += y1 y2 (old alpha2 - alpha2).
    """
    E, Ki, Kj = problem.E, K[i], K[j]
    least, most = _segment(problem, i, j)
    s = _best_on_segment(E[i] - E[j], Ki[i] + Kj[j] - 2.0 * Ki[j], least, most)
    problem.move(i, -s)
    problem.move(j, s)
    problem.E = [e + s * (rose - fell) for e, rose, fell in zip(E, Kj, Ki)]  # as E = K beta - t


def _segment(problem: _Problem, i: int, j: int) -> "tuple[float, float]":
    """Segment (L and H): return the least and the most s that keep both multipliers in their boxes.

    beta_j + s must lie between low_j and high_j, and beta_i - s between low_i and high_i. The
    textbook's L and H are these same two ends, written as the values of alpha2 + y2 s. With C1
    and C2 for the two rows' own C, its signs make two cases of our one:

        y1 != y2:  L = max(0, alpha2 - alpha1),       H = min(C2, C1 + alpha2 - alpha1)
        y1 == y2:  L = max(0, alpha1 + alpha2 - C1),  H = min(C2, alpha1 + alpha2)
    """
    beta, low, high = problem.beta, problem.low, problem.high
    return max(low[j] - beta[j], beta[i] - high[i]), min(high[j] - beta[j], beta[i] - low[i])


def _best_on_segment(slope: float, eta: float, least: float, most: float) -> float:
    """The clip and the end-point rule: return the s on the segment that minimises -slope s + eta s**2 / 2.

    With eta > 0 that is the parabola's minimum, clipped to the segment.

    >>> _best_on_segment(2.0, 4.0, -1.0, 1.0), _best_on_segment(2.0, 4.0, -1.0, 0.25)
    (0.5, 0.25)

    With eta <= 0 there is no minimum inside, so the better end wins. Duplicate rows make the
    parabola a line, and a sigmoid kernel can turn it upside down.

    >>> _best_on_segment(2.0, 0.0, -3.0, 1.0), _best_on_segment(2.0, -4.0, -3.0, 1.0)
    (1.0, -3.0)
    """
    if eta > 0:
        return min(max(slope / eta, least), most)
    return min(most, least, key=lambda s: s * (eta * s / 2 - slope))


def _bias(problem: _Problem) -> float:
    """Bias: return b, which the steps never needed.

    A free multiplier has E + b = 0, so it fixes b = -E. The textbook applies that after every
    step, to both multipliers. With E from before the step,

        b1 = -E1 - y1 K11 (change in alpha1) - y2 K12 (change in alpha2)
        b2 = -E2 - y1 K12 (change in alpha1) - y2 K22 (change in alpha2)

    are just -E1 and -E2 after it. (Its errors include the bias, so there they read b1 = old b - E1
    - ..., which is the same number.) It takes the one whose multiplier is free; two free ones
    agree; with neither free, their midpoint. We apply those rules once, to all the multipliers.
    """
    free = problem.free()
    if free:
        return -sum([problem.E[i] for i in free]) / len(free)  # They agree to within tol.
    ends = [end for end in _thresholds(problem) if isfinite(end)]  # Any -b between these will do.
    return -sum(ends) / len(ends) if ends else 0.0


# ==================================================================================================
# 3. The Newton step (speed only)
# ==================================================================================================

_PYPY = sys.implementation.name == "pypy"
_MICROPYTHON = sys.implementation.name == "micropython"
_BY_DIST = hasattr(math, "dist") and not _PYPY  # CPython's one vector instruction; PyPy's own loops are faster.


def _dot(a: "Sequence[float]", b: "Sequence[float]") -> float:
    """Return the dot product of a with the first len(a) entries of b."""
    total = 0.0
    if _PYPY:  # Its compiler likes an index; the interpreters like zip.
        for k in range(len(a)):
            total += a[k] * b[k]
    else:
        for p, q in zip(a, b):
            total += p * q
    return total


def _add_rows(total: "_Vector", terms: "Iterable[tuple[float, Sequence[float]]]") -> "_Vector":
    """Return total + the sum of factor * row. The list passed as total may be overwritten."""
    waiting = []
    for factor, row in terms:
        if _PYPY:
            for k in range(len(total)):
                total[k] += factor * row[k]
            continue
        waiting.append((factor, row))
        if len(waiting) == 4:  # Four rows to a pass save an interpreter a third of the time.
            (a, P), (b, Q), (c, R), (d, S) = waiting
            total = [e + a * p + b * q + c * r + d * s for e, p, q, r, s in zip(total, P, Q, R, S)]
            waiting = []
    for a, P in waiting:
        total = [e + a * p for e, p in zip(total, P)]
    return total


class _Cholesky:
    """Solves A x = b for a symmetric A, by way of a lower triangle T with T T' = A.

    A is given as its rows up to the diagonal. The ridges are added to that diagonal, so that a
    singular A can be solved. An indefinite A gives nonsense, which the caller must notice.
    """

    def __init__(self, A: "_Matrix", ridges: "_Vector") -> None:
        self.T: _Matrix = []
        earlier: list[tuple[Sequence[float], float, float]] = []
        for row, ridge in zip(A, ridges):
            z: _Vector = []
            zz = 0.0
            for (t, tt, pivot), value in zip(earlier, row):
                if _BY_DIST:  # 2 z.t = z.z + t.t - |z - t|**2
                    r = math.dist(z, t)
                    value = (value - 0.5 * (zz + tt - r * r)) / pivot
                else:
                    value = (value - _dot(z, t)) / pivot
                z.append(value)
                zz += value * value
            pivot = sqrt(max(row[-1] - zz, 0.0) + ridge + _TINY)
            earlier.append((z if _PYPY else tuple(z), zz, pivot))
            self.T.append(z + [pivot])

    def solve(self, b: "_Vector") -> "_Vector":
        """Return x, by solving T z = b and then T'x = z."""
        self.z: _Vector = []
        for row, value in zip(self.T, b):
            self.z.append((value - _dot(self.z, row)) / row[-1])
        return self.backward()

    def backward(self) -> "_Vector":
        z, x = self.z[:], []
        for row in reversed(self.T):
            value = z.pop() / row[-1]
            x.append(value)
            z = [p - value * q for p, q in zip(z, row)]
        return x[::-1]

    def solve_without(self, position: int) -> "_Vector":
        """Take one unknown and its equation out, and solve again. Plane rotations make T a triangle once more."""
        del self.T[position]
        rotations: list[tuple[int, float, float]] = []
        for row in self.T[position:] + [self.z]:
            spare = row.pop(position)
            for k, cos, sin in rotations:
                row[k], spare = cos * row[k] + sin * spare, cos * spare - sin * row[k]
            if row is not self.z:
                length = sqrt(row[-1] * row[-1] + spare * spare)
                rotations.append((len(row) - 1, row[-1] / length, spare / length))
                row[-1] = length
        return self.backward()


def _newton(problem: _Problem, K: "_Matrix") -> None:
    """Move all the free multipliers at once, if that lowers the objective.

    Unscaled data or a large C makes the objective a long narrow valley, where pair steps
    zig-zag millions of times. One linear solve goes straight along it.
    """
    changes = [(i, value - problem.beta[i]) for i, value in _newton_values(problem, K)]
    E = _add_rows(problem.E[:], [(change, K[i]) for i, change in changes])
    # A quadratic changes by the move times its mean slope. With a sigmoid kernel it may go up.
    if sum([change * (problem.E[i] + E[i]) for i, change in changes]) < 0:
        for i, change in changes:
            problem.move(i, change)
        problem.E = E


def _newton_values(problem: _Problem, K: "_Matrix") -> "_Terms":
    """Return values of the free multipliers that make their errors equal, as far as bounds allow.

    One of them, the anchor a, keeps the sum fixed by moving against the others. Their best move
    d solves A d = Ea - E, where Aij = Kij - Kia - Kaj + Kaa: the pair step, with a matrix for
    eta. Follow d to the first bound, leave that multiplier there, and solve again without it,
    until d is done or the anchor itself meets a bound.
    """
    beta, low, high, E = problem.beta, problem.low, problem.high, problem.E
    free = sorted(problem.free(), key=lambda i: max(low[i] - beta[i], beta[i] - high[i]))  # roomiest first
    if len(free) < 2:
        return []
    a, Ka, others, A = free[0], K[free[0]], free[1:], []
    for count, i in enumerate(others, 1):
        Ki, offset = K[i], Ka[a] - Ka[i]
        A.append([Ki[j] - Ka[j] + offset for j in others[:count]])
    system = _Cholesky(A, [256 * _EPS * (abs(K[i][i]) + abs(Ka[a])) for i in others])
    d, left = system.solve([E[a] - E[i] for i in others]), 1.0  # left is the share of d still to go
    values, stopped = [beta[i] for i in free], []
    while d:
        d.insert(0, -sum(d))
        reach = [((high[i] if s > 0 else low[i]) - v) / s if s else inf for i, v, s in zip(free, values, d)]
        share = min(left, min(reach))
        values, left = [v + share * s for v, s in zip(values, d)], left - share
        if not left > 0:
            break
        k = reach.index(share)
        i, _ = free.pop(k), values.pop(k)
        stopped.append((i, high[i] if d[k] > 0 else low[i]))
        d = [] if i == a else system.solve_without(k - 1)
    return stopped + list(zip(free, values))


def _smo_with_newton(problem: _Problem, K: "_Matrix", tol: float, limit: float) -> int:
    """Run SMO, with a Newton step whenever SMO has cost as much as one. Return the pair steps.

    A pair step passes over the whole set, and a Newton step costs about free**3 / 60 of those
    visits. After three Newton steps we return anyway, so that fresh violators can join.
    """
    steps, size = 0, len(K)
    for _ in range(3):
        spent, stride = 0, size // 2 + 1
        while spent * size <= len(problem.rising & problem.falling) ** 3 / 60:
            taken = _smo(problem, K, tol, int(min(stride, limit - steps)))
            steps, spent = steps + taken, spent + taken
            if taken < stride:
                return steps
        _newton(problem, K)
    return steps


# ==================================================================================================
# 4. Working sets: SMO on large problems, and when to give up
# ==================================================================================================

_NEWCOMERS = 24  # violators that join each working set
_MOST_KEPT = 1024  # free multipliers that may stay on from the last one
_OVERFLOW = "the numbers overflow; use scale=True, other units for X, or a smaller C, gamma or degree"


class _Solver:
    """Solves a large problem as a series of small ones.

    Each step of SMO passes over every multiplier, which an interpreter cannot afford. But hold
    all except a few dozen, a working set, and what is left is a _Problem of the same form. So a
    round runs SMO on the worst violators alone, and then updates the other errors once.

    A subclass knows the kernel and keeps the scores, K beta, through the first three methods.

    T. Joachims, "Making Large-Scale SVM Learning Practical", Advances in Kernel Methods (1999).
    """

    def __init__(self, size: int) -> None:
        self.problem = _Problem([0.0] * size, [0.0] * size, [0.0] * size, [])
        self.diagonal: dict[int, float] = {}  # |Kii| of those that have been in a working set
        self.drift = 0.0  # roughly, the rounding error that updates have left in the scores

    def block(self, rows: "list[int]", columns: "list[int]") -> "_Matrix":
        """Return part of K."""
        raise NotImplementedError

    def update(self, changes: "_Terms", afresh: bool = False) -> None:
        """Add K times these changes in beta to the scores, or to zero if afresh."""
        raise NotImplementedError

    def scores(self) -> "_Vector":
        raise NotImplementedError

    def refresh(self) -> None:
        """Bring the whole error cache up to date."""
        self.problem.E = [score - t for score, t in zip(self.scores(), self.targets)]
        if not isfinite(sum(self.problem.E)):
            raise ValueError(_OVERFLOW)

    def error(self, i: int) -> float:
        return self.problem.E[i]

    def start(self, targets: "_Vector", low: "_Vector", high: "_Vector", total: float = 0.0) -> None:
        """Pose a problem, and find a beta that lies in its boxes and sums to total.

        We begin from the last solution, if any, since that of another C or fold is not far off.
        A multiplier that was at a bound stays with that bound.
        """
        last = self.problem
        beta = [
            0.0 if not b else lo if b == was_lo else hi if b == was_hi else min(max(b, lo), hi)
            for b, lo, hi, was_lo, was_hi in zip(last.beta, low, high, last.low, last.high)
        ]
        changes = [(i, new - old) for i, (new, old) in enumerate(zip(beta, last.beta)) if new != old]
        self.problem, self.targets = _Problem(beta, low, high, []), targets
        missing, rounding = total - sum(beta), 8 * _EPS * (total + sum(map(abs, beta)))
        while True:
            self.update(changes)
            self.refresh()
            changes = []
            if abs(missing) > rounding:  # Make up the sum from those that most want to move that way.
                for i in _worst(self.problem, missing > 0, 16 + len(beta) // 64):
                    if abs(missing) > rounding:
                        step = min(missing, (high[i] if missing > 0 else low[i]) - beta[i], key=abs)
                        self.problem.move(i, step)
                        changes.append((i, step))
                        missing -= step
            if not changes:
                return

    def solve(self, tol: float, unit: float, limit: float, report: "Callable[[int, float], object]") -> float:
        """Run rounds until the gap is within tol or the steps reach limit. Return the gap.

        Both tol and the gap are in multiples of `unit`, the size of the scores. The loop always ends:
        it raises an error once rounding outweighs tol, or once half its rounds have gained nothing.
        """
        problem, self.tol, self.limit, self.steps = self.problem, tol * unit, limit, 0
        self.kept: list[int] = []  # the free multipliers that stay on from the last working set
        self.K: _Matrix = []  # the kernel matrix among them
        rounds, checkpoint, best, earlier = 0, 16, inf, (inf, inf)
        while True:
            gap = _gap(problem) / unit
            rounds, best = rounds + 1, min(best, gap)
            report(self.steps, gap)
            doubtful = 1000 * self.drift > self.tol  # The drift is a rough guess, so leave it wide room.
            hopeless = doubtful and 4 * self.noise() > self.tol
            if rounds == checkpoint:  # Since the last one, has either the gap or the objective fallen?
                objective = (_dot(problem.beta, problem.E) - _dot(problem.beta, self.targets)) / 2
                hopeless |= gap > tol and best > 0.9 * earlier[0] and objective > earlier[1]
                checkpoint, earlier = 2 * checkpoint, (best, objective - 1000 * _EPS * abs(objective))
            if hopeless:
                raise ValueError(
                    f"rounding errors of about {self.noise() / unit:.1g} put tol={tol} out of reach, so the fit "
                    f"cannot vouch for its gap of {best:.3g}; use scale=True, a larger tol or a smaller C, if any"
                )
            if gap <= tol and doubtful:  # Rounding may have faked it: work E out again.
                self.update([(i, b) for i, b in enumerate(problem.beta) if b], afresh=True)
                self.drift = 0.0
            elif gap <= tol or self.steps >= limit:
                return gap
            else:
                self.round()
            self.refresh()

    def noise(self) -> float:
        """Estimate the rounding error in a fresh sum of beta_j Kij, taking sqrt(Kii Kjj) as the size of Kij."""
        terms = [(self.problem.beta[j], Kjj) for j, Kjj in self.diagonal.items() if self.problem.beta[j]]
        largest = max([Kjj for _, Kjj in terms], default=0.0)
        return _EPS * sqrt(largest) * sqrt(sum([beta * Kjj * beta for beta, Kjj in terms]))

    def round(self) -> None:
        self.improve(self.violators(self.room() // 2))

    def room(self) -> int:
        """Return how many newcomers the next working set takes."""
        return _NEWCOMERS + len(self.kept) // 4

    def violators(self, count: int) -> "dict[int, float]":
        """Return the worst few on each side that are not kept already, with their errors."""
        sides = [_worst(self.problem, rising, count, set(self.kept)) for rising in (True, False)]
        return {i: self.problem.E[i] for i in sides[0] + sides[1]}

    def improve(self, newcomers: "dict[int, float]") -> _Problem:
        """Run SMO on the newcomers and those kept, aiming at an eighth of their gap. Return their problem."""
        whole, new = self.problem, sorted(set(newcomers) - set(self.kept))
        members = new + self.kept
        K = self.block(new, members)
        if not isfinite(sum(map(sum, K))):
            raise ValueError(_OVERFLOW)
        K += [[row[k] for row in K] + known for k, known in enumerate(self.K, len(new))]  # K is symmetric.
        beta, low, high = ([values[i] for i in members] for values in (whole.beta, whole.low, whole.high))
        part = _Problem(beta[:], low, high, [newcomers[i] for i in new] + [self.error(i) for i in self.kept])
        steps = _smo_with_newton(part, K, max(0.9 * self.tol, _gap(part) / 8), self.limit - self.steps)
        self.steps += steps

        moved = [k for k in range(len(members)) if part.beta[k] != beta[k]]
        for k in moved:
            whole.place(members[k], part.beta[k])
        self.update([(members[k], part.beta[k] - beta[k]) for k in moved])
        for k, i in enumerate(members):
            self.diagonal[i] = abs(K[k][k])
            self.drift += _EPS * abs(part.beta[k] * K[k][k])

        # Many steps, here or for each multiplier so far, mean that the free ones pull on each other and must stay.
        effort = self.steps / len(self.diagonal)
        stay = part.free()[: min(max(steps, int(4 * effort * effort)), _MOST_KEPT)]
        self.kept, self.K = [members[k] for k in stay], [[K[j][k] for k in stay] for j in stay]
        return part


def _worst(problem: _Problem, rising: bool, count: int, but: "Container[int]" = ()) -> "list[int]":
    """Return the few that most want to rise, or to fall, without sorting them all."""
    E, sign, cut, worst = problem.E, 1.0 if rising else -1.0, inf, []
    for i in problem.rising if rising else problem.falling:
        if sign * E[i] < cut and i not in but:
            worst.append((sign * E[i], i))
            if len(worst) > 2 * count:
                worst = sorted(worst)[:count]
                cut = worst[-1][0]
    return [i for _, i in sorted(worst)[:count]]


def _shuffled(items: "Iterable[int]", seed: int) -> "list[int]":
    """Shuffle in the same way on every run and every Python (Fisher-Yates, on Lehmer's generator)."""
    items, state = list(items), 12345 + seed
    for i in range(len(items) - 1, 0, -1):
        state = state * 48271 % 2147483647
        j = state % (i + 1)
        items[i], items[j] = items[j], items[i]
    return items


# ==================================================================================================
# 5. Kernels, and the two ways for a solver to keep its scores
# ==================================================================================================
# A point is a row as the kernel sees it. We always compare one point with a whole table of them.


class _Dense:
    """A table of points that are tuples of floats (or, for a kernel function, anything)."""

    pack, dot, add = staticmethod(tuple), staticmethod(_dot), staticmethod(_add_rows)

    def __init__(self, points: "list[Any]") -> None:
        self.points = points
        self.polars: list[Any] = []  # their lengths and directions, once dots needs them

    def gaussians(self, x: "Sequence[float]", gamma: float) -> "_Vector":
        """Return exp(-gamma |x - z|**2) for each z."""
        g, count = -gamma, len(self.points)
        if _BY_DIST:
            return [exp(g * r * r) for r in map(math.dist, [x] * count, self.points)]
        values, x = [0.0] * count, list(x)
        for i, z in enumerate(self.points):
            square = 0.0
            for k in range(len(x)):
                difference = x[k] - z[k]
                square += difference * difference
            values[i] = square
        for i in range(count):  # A pass of their own packs the results together, so MicroPython's heap stays whole.
            values[i] = exp(g * values[i])
        return values

    def dots(self, x: "Sequence[float]") -> "_Vector":
        """Return each x.z. That is |x| |z| (1 - r**2 / 2), where r is the distance between their directions."""
        if not (_BY_DIST and self.points):
            return [xz + 0.0 for xz in [_dot(x, z) for z in self.points]]  # packed together, as above
        self.polars = self.polars or list(zip(*map(_polar, self.points)))
        (lengths, directions), (length, direction) = self.polars, _polar(x)
        half, distances = length / 2, map(math.dist, [direction] * len(lengths), directions)
        return [half * other * (2.0 - r * r) for other, r in zip(lengths, distances)]


def _polar(x: "Sequence[float]") -> "tuple[float, Sequence[float]]":
    length = math.hypot(*x)
    return length, tuple([v / length for v in x] if length else x)


class _Sparse:
    """A table of points that are tuples of (column, value) pairs. Work follows the non-zeros."""

    def __init__(self, points: "list[Any]") -> None:
        self.points = points
        self.columns: dict[int, list[tuple[int, float]]] = {}  # These two are filled in when first needed.
        self.squares: _Vector = []

    @staticmethod
    def pack(values: "_Vector") -> "_Terms":
        return tuple([(k, v) for k, v in enumerate(values) if v])

    @staticmethod
    def dot(x: "_Terms", w: "_Vector") -> float:
        total = 0.0
        for k, v in x:
            total += v * w[k]
        return total

    @staticmethod
    def add(w: "_Vector", terms: "Iterable[tuple[float, _Terms]]") -> "_Vector":
        for factor, x in terms:
            for k, v in x:
                w[k] += factor * v
        return w

    def gaussians(self, x: "_Terms", gamma: float) -> "_Vector":
        """Use |x - z|**2 = x.x + z.z - 2 x.z, except for near neighbours, where that loses its digits."""
        self.squares = self.squares or [sum([v * v for _, v in z]) for z in self.points]
        g, xx = -gamma, sum([v * v for _, v in x])
        rests, near = self.dots([(k, -2.0 * v) for k, v in x], self.squares), xx / 1024 - xx
        return [exp(g * (xx + s if s > near else _square_distance(x, z))) for s, z in zip(rests, self.points)]

    def dots(self, x: "_Terms", plus: "_Vector | None" = None) -> "_Vector":
        """Return each x.z, by an index from each column to the points that have it."""
        columns = self.columns
        if not columns:
            columns = {}
            for i, z in enumerate(self.points):
                for k, v in z:
                    columns.setdefault(k, []).append((i, v))
            self.columns = columns  # Only now, so that no other thread sees half an index.
        dots = plus[:] if plus else [0.0] * len(self.points)
        for k, v in x:
            for i, u in columns.get(k, ()):
                dots[i] += u * v
        return dots


def _square_distance(x: "_Terms", z: "_Terms") -> float:
    differences = dict(x)
    for k, v in z:
        differences[k] = differences.get(k, 0.0) - v
    return sum([d * d for d in differences.values()])


class _Kernel:
    def __init__(self, kind: "str | _Function", gamma: float, degree: int, coef0: float) -> None:
        self.kind, self.gamma, self.degree, self.coef0 = kind, float(gamma), int(degree), float(coef0)

    def row(self, x: "Any", table: "_Table") -> "_Vector":
        """Return K(x, z) for each z in the table."""
        kind, gamma, degree, coef0 = self.kind, self.gamma, self.degree, self.coef0
        if callable(kind):
            return list(_reals([kind(x, z) for z in table.points], "the kernel function's results"))
        if kind == "rbf":
            return table.gaussians(x, gamma)
        if kind == "linear":
            return table.dots(x)
        if kind == "sigmoid":
            return [tanh(gamma * xz + coef0) for xz in table.dots(x)]
        try:
            return [(gamma * xz + coef0) ** degree for xz in table.dots(x)]
        except OverflowError:  # Only CPython raises this; the others give inf.
            return [inf] * len(table.points)


class _Cache:
    """Keeps the most recently used kernel rows, within a budget."""

    def __init__(self, kernel: _Kernel, megabytes: float) -> None:
        self.kernel, budget = kernel, megabytes * 1e6
        while _MICROPYTHON:  # Its heap is small: take a quarter of the largest block there is.
            try:
                budget = len(bytearray(int(budget))) / 4
                break
            except (MemoryError, OverflowError):
                budget /= 2
        self.room = budget / (9 if _PYPY else 41)  # A float in a list takes this many bytes.
        self.rows: dict[tuple[int, int], _Vector] = {}

    def peek(self, x: "Any", table: "_Table") -> "_Vector":
        """Return the row if we have it, and otherwise []."""
        return self.rows.get((id(x), id(table)), [])

    def row(self, x: "Any", table: "_Table") -> "_Vector":
        key, overhead = (id(x), id(table)), 8
        row = self.rows.pop(key, None)
        if row is None:
            self.room -= len(table.points) + overhead
            while self.room < 0 and self.rows:
                self.room += len(self.rows.pop(next(iter(self.rows)))) + overhead
            row = self.kernel.row(x, table)
        self.rows[key] = row  # A dict keeps its order, so the stalest row comes first.
        return row


class _KernelSolver(_Solver):
    """Keeps a score for each point, and updates the scores with rows of K.

    Multiplier i belongs to point places[i]. Several can share a point, and so a kernel row:
    duplicate rows do, and the two multipliers of a regression row. The points come in one table
    for each class, so that a class's part of a kernel row serves all of its pairs.
    """

    def __init__(self, cache: _Cache, tables: "list[_Table]", places: "list[int]") -> None:
        super().__init__(len(places))
        self.cache, self.tables, self.places = cache, tables, places
        self.points = [x for table in tables for x in table.points]
        self.sums = [[0.0] * len(table.points) for table in tables]

    def block(self, rows: "list[int]", columns: "list[int]") -> "_Matrix":
        places = [self.places[j] for j in columns]
        few, block = type(self.tables[0])([self.points[p] for p in places]), []
        for i in rows:
            x = self.points[self.places[i]]
            parts = [self.cache.peek(x, table) for table in self.tables]
            known = sum(parts[1:], parts[0]) if all(parts) else []
            block.append([known[p] for p in places] if known else self.cache.kernel.row(x, few))
        return block

    def update(self, changes: "_Terms", afresh: bool = False) -> None:
        merged: dict[int, float] = {}
        for i, change in changes:
            merged[self.places[i]] = merged.get(self.places[i], 0.0) + change
        for k, table in enumerate(self.tables):
            rows = ((change, self.cache.row(self.points[p], table)) for p, change in merged.items())
            self.sums[k] = _add_rows([0.0] * len(table.points) if afresh else self.sums[k], rows)

    def scores(self) -> "_Vector":
        sums = sum(self.sums[1:], self.sums[0])
        return [sums[p] for p in self.places]


class _LinearSolver(_Solver):
    """Keeps the weight vector w = sum_j beta_j x_j, so that any one error costs only a dot product."""

    def __init__(self, table: "_Table", width: int) -> None:
        super().__init__(len(table.points))
        self.table, self.w = table, [0.0] * width

    def block(self, rows: "list[int]", columns: "list[int]") -> "_Matrix":
        few = type(self.table)([self.table.points[j] for j in columns])
        return [few.dots(self.table.points[i]) for i in rows]

    def update(self, changes: "_Terms", afresh: bool = False) -> None:
        terms = [(change, self.table.points[i]) for i, change in changes]
        self.w = self.table.add([0.0] * len(self.w) if afresh else self.w, terms)

    def scores(self) -> "_Vector":
        table, w = self.table, self.w
        return table.dots(w) if isinstance(table, _Dense) else [table.dot(x, w) for x in table.points]

    def error(self, i: int) -> float:
        return self.table.dot(self.table.points[i], self.w) - self.targets[i]

    def round(self) -> None:
        """Sweep through all the violators in random order, and fill working sets with those that still are."""
        problem, E, slack = self.problem, self.problem.E, self.tol / 2
        b, newcomers = _bias(problem), self.violators(_NEWCOMERS)
        suspects = [i for i in problem.rising if E[i] + b < 0] + [i for i in problem.falling if E[i] + b > 0]
        for i in _shuffled(suspects, self.steps):
            error = self.error(i)
            if (error + b < -slack and i in problem.rising) or (error + b > slack and i in problem.falling):
                newcomers[i] = error
            if len(newcomers) >= self.room():
                b, newcomers = _bias(self.improve(newcomers)), {}
        if newcomers or self.kept:
            self.improve(newcomers)


# ==================================================================================================
# 6. Reading the input
# ==================================================================================================

_MOST_CLASSES = 1000  # They need half a million machines.


def _show(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def _plain(value: "Any") -> "Any":
    """Turn a NumPy array or scalar, or a pandas frame or series, into lists and Python values."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    return value.tolist() if hasattr(value, "tolist") else value


def _listed(values: "Any", name: str, count: "int | None" = None) -> "list[Any]":
    """Return an argument as a list, which must have an entry for each of `count` rows."""
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is a sparse matrix; pass {name}.toarray(), or dict rows")
    try:
        items = None if isinstance(values, (str, bytes, dict, set, frozenset)) else iter(_plain(values))
    except TypeError:
        items = None
    if items is None:
        raise TypeError(f"{name} must be a list or the like, not {_show(values)}")
    listed = list(items)
    if count is not None and len(listed) != count:
        raise ValueError(f"{name} has {len(listed)} entries, but X has {count} rows")
    return listed


def _real(value: "Any", place: str) -> float:
    problem: type[Exception] = ValueError
    try:
        if isfinite(value):
            return float(value)
    except TypeError:
        problem = TypeError
    except OverflowError:
        value = inf
    raise problem(f"{place} is {_show(value)}; it must be a finite number")


def _reals(values: "Iterable[Any]", place: str, keys: "Iterable[Any] | None" = None) -> "tuple[float, ...]":
    """Return finite numbers as floats, or name the first that is not one."""
    try:
        if isfinite(sum(values, 0.0)):  # One sum vouches for them all.
            return tuple(map(float, values))
    except (TypeError, OverflowError):
        pass
    pairs = enumerate(values) if keys is None else zip(keys, values)
    return tuple([_real(value, f"{place}[{_show(key)}]") for key, value in pairs])


def _read_row(row: "Any", number: int) -> "Any":
    """Return a row of X as a tuple of floats, or as a dict of them."""
    place = f"X[{number}]"
    if isinstance(row, (list, tuple)):
        return _reals(row, place)
    if isinstance(row, (int, float)):
        raise ValueError(f"{place} is {row}, but X is a list of rows: write [[1, 2]] for one row, [[1], [2]] for two")
    if not hasattr(row, "items"):
        return _reals(_listed(row, place), place)
    row = row if isinstance(row, dict) else dict(row.items())
    names = list(row)
    if not set(map(type, names)) <= {str, int}:
        names = [_plain(name) for name in names]
        for name in names:
            if type(name) not in (str, int):
                raise TypeError(f"{place} has the name {_show(name)}; a name must be a str or an int")
    return dict(zip(names, _reals(row.values(), place, names)))


def _read_weights(sample_weight: "_Weights", count: int) -> "_Vector":
    if not count:
        raise ValueError("X has no rows")
    if sample_weight is None:
        return [1.0] * count
    weights = list(_reals(_listed(sample_weight, "sample_weight", count), "sample_weight"))
    if not any(weights):
        raise ValueError("sample_weight is zero for every row")
    if min(weights) < 0:
        raise ValueError(f"sample_weight[{weights.index(min(weights))}] is {min(weights)}; it must not be negative")
    return weights


def _read_labels(y: "Any", name: str, count: "int | None" = None) -> "list[Any]":
    labels = [label if type(label) in (str, int) else _plain(label) for label in _listed(y, name, count)]
    for i, label in enumerate(labels):
        if type(label) not in (str, int, bool, float):
            raise TypeError(f"{name}[{i}] is {_show(label)}; a label must be a str, int, bool or whole float")
        if type(label) is float and _real(label, f"{name}[{i}]") % 1:
            raise ValueError(f"{name}[{i}] is {label}, which is not a class; to predict numbers, use SVR")
        if type(label) is not type(labels[0]):
            raise ValueError(f"{name}[{i}] is {_show(label)} but {name}[0] is {_show(labels[0])}; use one type")
    return labels


def _checked(name: str, value: "Any") -> "Any":
    """Return a parameter in plain Python values, or raise an error that says what it must be."""
    value = _plain(value)
    if name == "kernel":
        rule = '"linear", "poly", "rbf", "sigmoid" or a function of two rows'
        good = callable(value) or value in ("linear", "poly", "rbf", "sigmoid")
    elif name == "class_weight":
        rule, good = 'None, "balanced" or a dict from label to weight, none negative', value in (None, "balanced")
        if isinstance(value, dict):
            value = dict(zip(map(_plain, value), _reals(value.values(), name, value)))
            good = min(value.values(), default=0.0) >= 0
    elif name in ("scale", "probability"):
        rule, good = "True or False", value in (True, False)
    elif name == "verbose":
        rule, good = "True, False or a function", callable(value) or type(value) in (bool, int)
    elif name == "gamma" and isinstance(value, str):
        rule, good = '"scale", "auto" or a number', value in ("scale", "auto")
    else:
        number = _real(value, name)
        value = value if type(value) is int else number
        rule, good = {
            "coef0": ("a number", True),
            "degree": ("a whole number, 0 or more", number >= 0 and number % 1 == 0),
            "epsilon": ("0 or more", number >= 0),
            "max_iter": ("a whole number, or -1 for no limit", number >= -1 and number % 1 == 0),
            "nu": ("above 0 and at most 1", 0 < number <= 1),
        }.get(name, ("above 0", number > 0))
    if not good:
        raise ValueError(f"{name} is {_show(value)}; it must be {rule}")
    return value


def _frame_columns(X: "Any") -> "list[str] | None":
    return [str(name) for name in X.columns] if hasattr(X, "columns") else None


def _moments(values: "Sequence[float]", count: int) -> "tuple[float, float]":
    """Return the mean and standard deviation of `count` numbers: these, and zeros for the rest."""
    zeros = count - len(values)
    ends = [min(values), max(values)] + [0.0] * (zeros > 0) if values else [0.0]
    if max(ends) - min(ends) <= 4 * _EPS * abs(ends[0]):  # constant, or the same but for rounding
        return ends[0], 0.0
    mean, size = sum(values) / count, max(ends) - min(ends)  # In units of size, no square overflows.
    deviations = [(v - mean) / size for v in values] + [mean / size * sqrt(zeros)]
    spread = size * sqrt(_dot(deviations, deviations) / count)
    if not isfinite(spread):
        raise ValueError("the data holds values so large that their sum overflows; use smaller units")
    return mean, spread


class _Features:
    """How a caller's rows become points: column k of a point is (value - shift[k]) / divisor[k].

    The form of the rows is "list" (sequences of numbers), "dict", "table" (dicts that must
    have every name and no other) or "any" (objects that only a kernel function understands).
    The names are the dicts' names, or a frame's columns, or None.
    """

    def __init__(self, form: str, names: "list[Any] | None", shift: "_Vector", divisor: "_Vector") -> None:
        self.form, self.names, self.shift, self.divisor = form, names, shift, divisor
        self.named = form in ("dict", "table")
        self.width = len(shift) + self.named  # Dict rows get a last column for names that are new.
        self.columns = {name: k for k, name in enumerate(names or ())}
        self.numbered = bool(names) and str not in map(type, names or ())
        self.positional = not self.named or names == list(range(len(shift)))  # Names 0, 1, ... can take lists too.
        self.zero = {k: -s / divisor[k] for k, s in enumerate(shift) if s}  # where an absent name goes

    def read(self, X: "_Rows") -> "list[Any]":
        """Return the rows of X, once they are known to be like the training rows."""
        columns = _frame_columns(X)
        if columns and self.names and columns != [str(name) for name in self.names]:
            raise ValueError(f"X has the columns {_show(columns)}; they must be {_show(self.names)}, in that order")
        rows = _listed(X, "X")
        return rows if self.form == "any" else [self.check(_read_row(row, i), i) for i, row in enumerate(rows)]

    def check(self, row: "Any", number: int) -> "Any":
        if not isinstance(row, dict):
            if not self.positional:
                raise TypeError(f"X[{number}] must be a dict, like the first training row")
            if len(row) != len(self.shift):
                raise ValueError(f"X[{number}] has {len(row)} features, but the training rows have {len(self.shift)}")
            return dict(enumerate(row)) if self.named else row
        if not self.named:
            raise TypeError(f"X[{number}] must be a list, like the first training row")
        if self.form == "table" or (self.numbered and str in set(map(type, row))):
            for name in row:
                if name not in self.columns and (self.form == "table" or type(name) is str):
                    raise ValueError(f"X[{number}] has the name {_show(name)}, but training had {_show(self.names)}")
            if self.form == "table" and len(row) < len(self.columns):
                lacks = [name for name in self.columns if name not in row]
                raise ValueError(f"X[{number}] lacks {_show(lacks)}, which every training row had")
        return row

    def layout(self, rows: "list[Any]", kernel: _Kernel) -> "type[_Table]":
        """Choose the faster kind of table for these rows, however the caller wrote them."""
        if callable(kernel.kind):
            return _Dense
        filled = sum([sum(map(bool, row.values() if self.named else row)) for row in rows])
        return _Sparse if 4 * (filled / max(len(rows), 1) + len(self.zero)) + 16 < len(self.shift) else _Dense

    def point(self, row: "Any", layout: "type[_Table]") -> "Any":
        if self.form == "any":
            return row
        shift, divisor = self.shift, self.divisor
        if not self.named:
            return layout.pack([(row[k] - shift[k]) / divisor[k] for k in range(len(row))])
        entries, columns, new = self.zero.copy(), self.columns, 0.0
        for name, v in row.items():
            k = columns.get(name)
            if k is None:
                new += v * v  # No support vector has this name, but it still adds to their distance.
            else:
                entries[k] = (v - shift[k]) / divisor[k]
        entries[len(shift)] = sqrt(new)
        if layout is _Dense:
            return layout.pack([entries.get(k, 0.0) for k in range(self.width)])
        return tuple([(k, entries[k]) for k in sorted(entries) if entries[k]])

    def learn(self, rows: "list[Any]", scale: bool, centre: bool) -> "tuple[_Features, dict[Any, Any]]":
        """Return features scaled or centred for these rows, and what gamma's "auto" and "scale" come to.

        Centring changes no linear or RBF machine, but saves the digits that a large offset would
        take. We centre on the median, which leaves a sparse column sparse.
        """
        count, width = len(rows), len(self.shift)
        columns: _Matrix = [[] if self.named else [row[k] for row in rows] for k in range(width)]
        for row in rows if self.named else ():
            for name, v in row.items():
                columns[self.columns[name]].append(v)
        shift, divisor = [0.0] * width, [1.0] * width
        entries: _Vector = []
        for k, values in enumerate(columns):
            if 2 * len(values) >= count:
                values += [0.0] * (count - len(values))
                if scale:
                    shift[k], spread = _moments(values, count)
                    divisor[k] = spread or 1.0
                elif centre:
                    shift[k] = sorted(values)[count // 2]
            elif scale:
                divisor[k] = max(map(abs, values), default=0.0) or 1.0
            entries += filter(None, [(v - shift[k]) / divisor[k] for v in values] if scale else values)
        spread = _moments(entries, count * width)[1]
        gammas = {"auto": 1 / (width or 1), "scale": 1 / width / spread / spread if spread else 1.0}
        return _Features(self.form, self.names, shift, divisor), gammas


class _Examples:
    """The checked arguments of fit, without the rows of zero weight. `groups` lists the rows of each class."""

    def __init__(self, model: "_Model", X: "_Rows", y: "Any", sample_weight: "_Weights") -> None:
        rows = _listed(X, "X")
        y, weights = model._read_targets(y, _read_weights(sample_weight, len(rows)))
        self.numbers = [i for i, weight in enumerate(weights) if weight]
        self.y, self.weights = [y[i] for i in self.numbers], [weights[i] for i in self.numbers]
        self.features, self.rows = _Features("any", _frame_columns(X), [], []), [rows[i] for i in self.numbers]
        if not model._takes_any_rows():
            rows = [_read_row(row, i) for i, row in zip(self.numbers, self.rows)]
            self.features = _find_features(rows, _frame_columns(X))
            self.rows = [self.features.check(row, i) for i, row in zip(self.numbers, rows)]
            if self.features.named and callable(model.kernel):
                raise ValueError("scale=True cannot scale dict rows for a kernel function; use lists")
        groups: dict[Any, list[int]] = {}
        for i, label in enumerate(self.y):
            groups.setdefault(label if isinstance(model, SVC) else 0, []).append(i)
        self.classes = sorted(groups)
        self.groups = [groups[label] for label in self.classes]


def _find_features(rows: "list[Any]", names: "list[Any] | None") -> _Features:
    form, width = "list", len(rows[0])
    if isinstance(rows[0], dict):
        seen = {name for row in rows if isinstance(row, dict) for name in row}
        names = sorted([name for name in seen if type(name) is int]) + sorted([n for n in seen if type(n) is str])
        width = len(names)
        form = "table" if min(map(len, rows)) == width and int not in map(type, names) else "dict"
    if not width:
        raise ValueError("X has no features: its first row is empty")
    return _Features(form, names, [0.0] * width, [1.0] * width)


# ==================================================================================================
# 7. Probabilities
# ==================================================================================================


def _machine_count(classes: int) -> int:
    return classes * (classes - 1) // 2 or 1


def _pairs(count: int) -> "list[tuple[int, int]]":
    return [(a, b) for a in range(count) for b in range(a + 1, count)]


def _logistic(z: float) -> float:
    return 1 / (1 + exp(-z)) if z >= 0 else exp(z) / (1 + exp(z))


def _fit_sigmoid(scores: "_Vector", signs: "_Vector", weights: "_Vector") -> "_Vector":
    """Return the A >= 0 and B for which 1 / (1 + exp(-(A score + B))) best gives the chance of +1.

    This is Platt's logistic regression, with targets a little short of 0 and 1, solved by Newton's
    method with a line search and no overflow. Lin, Lin and Weng, "A Note on Platt's Probabilistic
    Outputs for Support Vector Machines", Machine Learning 68 (2007).
    """
    positives, negatives, total = signs.count(1.0), signs.count(-1.0), sum(weights)
    targets = [(positives + 1) / (positives + 2) if sign > 0 else 1 / (negatives + 2) for sign in signs]
    weights = [weight / total for weight in weights]
    mean, spread = _moments(scores, len(scores))
    scores = [(score - mean) / (spread or 1.0) for score in scores]

    def loss(A: float, B: float) -> float:
        logits = [A * score + B for score in scores]
        return _dot(weights, [max(z, 0.0) - t * z + log(1 + exp(-abs(z))) for z, t in zip(logits, targets)])

    share = _dot(weights, targets)
    prior = log(share / (1 - share))
    A, B = 0.0, prior
    best = loss(A, B)
    for _ in range(100):
        chances = [_logistic(A * score + B) for score in scores]
        pulls = [w * (t - p) for w, t, p in zip(weights, targets, chances)]
        bends = [w * p * (1 - p) for w, p in zip(weights, chances)]
        downhill = [_dot(pulls, scores), sum(pulls)]
        hessian = [[_dot(bends, [score * score for score in scores])], [_dot(bends, scores), sum(bends)]]
        dA, dB = _Cholesky(hessian, [1e-12, 1e-12]).solve(downhill)
        promise = _dot(downhill, [dA, dB])
        while promise > 1e-10 and (loss(A + dA, B + dB) > best - 1e-4 * promise):
            dA, dB, promise = dA / 2, dB / 2, promise / 2
        if promise <= 1e-10:
            break
        A, B, best = A + dA, B + dB, loss(A + dA, B + dB)
    if A <= 0:  # The scores tell nothing, and must not be read backwards.
        return [0.0, prior]
    return [A / spread, B - A * mean / spread]


def _couple(chances: "_Vector", count: int) -> "_Vector":
    """Return class probabilities p, given each pair (a, b)'s chance r that it is b rather than a.

    Ideally r = p_b / (p_a + p_b), so minimise the sum of (r p_a - (1 - r) p_b)**2, which is p'Q p,
    with sum(p) = 1. Adding 1 to all of Q changes that by a constant, and makes Q invertible.
    Wu, Lin and Weng, "Probability Estimates for Multi-class Classification by Pairwise
    Coupling", JMLR 5 (2004), second method.
    """
    Q = [[1.0] * (k + 1) for k in range(count)]
    for (a, b), chance in zip(_pairs(count), chances):
        r = min(max(chance, 1e-7), 1 - 1e-7)
        Q[a][a] += r * r
        Q[b][b] += (1 - r) * (1 - r)
        Q[b][a] -= r * (1 - r)
    p = [max(value, 0.0) for value in _Cholesky(Q, [0.0] * count).solve([1.0] * count)]
    total = sum(p)
    return [value / total for value in p]


# ==================================================================================================
# 8. Machines: from examples to solvers, and from solutions to scores
# ==================================================================================================


def _folds(groups: "list[list[int]]", count: int) -> "list[list[int]]":
    """Deal the rows into folds like cards, one group after another, so that each fold gets its share."""
    deck = [i for seed, group in enumerate(groups) for i in _shuffled(group, seed)]
    return [deck[k::count] for k in range(count)]


def _without(values: "_Vector", fold: "list[int]") -> "_Vector":
    values = values[:]
    for i in fold:
        values[i] = 0.0
    return values


class _Machine:
    """One solved problem. It scores x by sum(beta * K(x_j, x) for j, beta in terms) + bias."""

    def __init__(self, terms: "_Terms", bias: float, sigmoid: "_Vector | None" = None) -> None:
        self.terms, self.bias, self.sigmoid = terms, bias, sigmoid


class _Training:
    """The examples as points under one kernel: all that machines, folds and values of C can share."""

    def __init__(self, model: "_Model", examples: _Examples, rows: "list[Any]", resume: bool = False) -> None:
        """Learn the scaling and gamma from `rows`. With resume, each solver goes on from its last answer."""
        kind, gamma, self.examples, self.resume = model.kernel, _plain(model.gamma), examples, resume
        centre = kind == "rbf" or (kind == "linear" and not isinstance(model, OneClassSVM))
        self.features, gammas = examples.features.learn(rows, model.scale, centre)
        self.kernel = _Kernel(kind, gammas.get(gamma, gamma), model.degree, model.coef0)
        if not 0 < self.kernel.gamma < inf:
            raise ValueError(_OVERFLOW)
        self.cache = _Cache(self.kernel, model.cache_size)
        self.solvers: dict[tuple[int, ...], _Solver] = {}
        self.tables: list[_Table] = []  # each group's distinct points
        self.places: list[list[int]] = []  # where each of the group's rows is in that table
        layout = self.features.layout(examples.rows, self.kernel)
        for group in examples.groups:
            points = [self.features.point(examples.rows[i], layout) for i in group]
            seen: dict[Any, int] = {}
            self.places.append([seen.setdefault(id(x) if callable(kind) else x, len(seen)) for x in points])
            distinct = dict(zip(self.places[-1], points))
            self.tables.append(layout([distinct[place] for place in range(len(seen))]))

    def solver(self, groups: "tuple[int, ...]", copies: int = 1) -> _Solver:
        """Return a solver whose multipliers are the rows of these groups, so many times over."""
        if groups in self.solvers:
            return self.solvers[groups]
        tables = [self.tables[g] for g in groups]
        points: list[Any] = []
        places: list[int] = []
        for g in groups:
            places += [len(points) + place for place in self.places[g]]
            points += self.tables[g].points
        if self.kernel.kind == "linear":
            solver: _Solver = _LinearSolver(type(tables[0])([points[p] for p in places * copies]), self.features.width)
        else:
            solver = _KernelSolver(self.cache, tables, places * copies)
        if self.resume:
            self.solvers[groups] = solver
        return solver


class _Predictor:
    """Scores rows with the machines. Both fit and load build one, from the same numbers."""

    def __init__(self, features: _Features, kernel: _Kernel, vectors: "list[Any]", machines: "list[_Machine]") -> None:
        self.features, self.kernel, self.vectors, self.machines = features, kernel, vectors, machines
        self.built: _Table | None = None

    def table(self) -> "_Table":
        """Return the support vectors as points or, for the linear kernel, each machine's weight vector."""
        if self.built is None:  # Built on first use, which spares tune the time.
            layout = self.features.layout(self.vectors, self.kernel)
            points = self.vectors[:]  # A small heap has no room for a list that grows.
            for j, row in enumerate(points):
                points[j] = self.features.point(row, layout)
            if self.kernel.kind == "linear":
                sums = ([(beta, points[j]) for j, beta in machine.terms] for machine in self.machines)
                points = [layout.pack(layout.add([0.0] * self.features.width, terms)) for terms in sums]
            self.built = layout(points)
        return self.built

    def scores(self, X: "_Rows") -> "Iterator[_Vector]":
        """Yield each row's scores, one from each machine."""
        table = self.table()
        for number, row in enumerate(self.features.read(X)):
            x = self.features.point(row, type(table))
            if self.kernel.kind != "linear":
                values = self.kernel.row(x, table)
                sums = [_Sparse.dot(machine.terms, values) for machine in self.machines]
            else:
                sums = table.dots(x) if isinstance(table, _Sparse) else [_dot(x, w) for w in table.points]
            scores = [total + machine.bias for total, machine in zip(sums, self.machines)]
            if not isfinite(sum(scores)):
                raise ValueError(f"X[{number}] is so far from the training rows that its score overflows")
            yield scores


def _report(verbose: "_Verbose", progress: "_Record") -> None:
    if callable(verbose):
        verbose(progress)
    elif verbose:
        line = "smo: {done} of {total} ".format(**progress)
        line += "machines, {steps} steps, gap {gap:.2g}".format(**progress) if "gap" in progress else "fits"
        sys.stderr.write(f"\r{line:<64}" + ("\n" if progress["done"] == progress["total"] else ""))


class _Run:
    """Solves the problems of one fit, reports its progress, and adds up how it went."""

    def __init__(self, model: "_Model", total: int) -> None:
        self.model, self.total, self.done, self.steps, self.gap = model, total, 0, 0, 0.0

    def report(self, done: int, steps: int, gap: float) -> None:
        _report(self.model.verbose, {"done": done, "total": self.total, "steps": self.steps + steps, "gap": gap})

    def solve(self, solver: _Solver, tol: float, unit: float = 1.0) -> float:
        limit, done = inf if self.model.max_iter < 0 else self.model.max_iter, min(self.done, self.total - 1)
        return solver.solve(float(tol), unit, limit, lambda steps, gap: self.report(done, steps, gap))

    def machine(self, solver: _Solver, rows: "list[int]", unit: float = 1.0) -> _Machine:
        """Solve, and add up the multipliers by the rows that they belong to."""
        self.gap = max(self.gap, self.solve(solver, self.model.tol, unit))
        self.done, self.steps = self.done + 1, self.steps + solver.steps
        self.sums = dict(zip(rows, solver.scores()))
        beta = solver.problem.beta
        totals = [sum(beta[k :: len(rows)]) for k in range(len(rows))] if len(beta) > len(rows) else beta
        return _Machine([(i, b) for i, b in zip(rows, totals) if b], _bias(solver.problem))


# ==================================================================================================
# 9. Models
# ==================================================================================================


class _Model:
    """What the three models share. A subclass reads its targets and poses its problems."""

    _PARAMETERS = "kernel gamma degree coef0 scale tol max_iter cache_size verbose"

    n_features_in_: int
    support_: "list[int]"  # the support vectors' row numbers in X
    gamma_: float
    n_iter_: int  # pair steps, over all machines
    gap_: float  # the largest KKT violation left in any machine
    converged_: bool
    cv_results_: "list[tuple[_Record, float | None]]"  # filled by tune

    def __init__(
        self, kernel: "str | _Function", gamma: "str | float", degree: int, coef0: float, scale: bool,
        tol: float, max_iter: int, cache_size: float, verbose: "_Verbose",
    ) -> None:  # fmt: skip
        self.kernel, self.gamma, self.degree, self.coef0, self.scale = kernel, gamma, degree, coef0, scale
        self.tol, self.max_iter, self.cache_size, self.verbose = tol, max_iter, cache_size, verbose
        self.metadata: _Record = {}

    def get_params(self, deep: bool = True) -> "_Record":
        """Return the constructor's arguments. `deep` is there for scikit-learn, and changes nothing."""
        return {name: getattr(self, name) for name in self._PARAMETERS.split()}

    def set_params(self: "_M", **parameters: "Any") -> "_M":
        """Change parameters for the next fit, and return the model."""
        for name in parameters:
            if name not in self._PARAMETERS.split():
                raise ValueError(f"{type(self).__name__} has no parameter {name!r}; it has {self._PARAMETERS}")
        for name, value in parameters.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        now, defaults = self.get_params(), self._kind()().get_params()
        changed = [f"{name}={now[name]!r}" for name in sorted(now) if repr(now[name]) != repr(defaults[name])]
        return f"{type(self).__name__}({', '.join(changed)})"

    def fit(self: "_M", X: "_Rows", y: "Iterable[Any] | None" = None, sample_weight: "_Weights" = None) -> "_M":
        """Train on rows X and answers y, and return the model. A weight multiplies its row's bound."""
        self._settings()
        examples = _Examples(self, X, y, sample_weight)
        self._train(_Training(self, examples, examples.rows), examples.weights)
        return self

    def dumps(self) -> str:
        """Return the fitted model as JSON, in the format that `loads` describes."""
        return _dumps(self)

    def save(self, path: "_Path") -> None:
        """Write dumps() to a file. A failure leaves an earlier file whole."""
        _replace_file(path, self.dumps().encode("utf-8"))

    @property
    def support_vectors_(self) -> "list[Any]":
        """The rows that support_ numbers, unscaled."""
        predictor = self._fitted(AttributeError)
        return [row if predictor.features.form == "any" else row.copy() for row in predictor.vectors]

    @property
    def dual_coef_(self) -> "_Matrix":
        """Each machine's beta, lined up with support_."""
        terms = [dict(machine.terms) for machine in self._fitted(AttributeError).machines]
        return [[beta.get(j, 0.0) for j in range(len(self.support_))] for beta in terms]

    @property
    def coef_(self) -> "list[Any]":
        """Each linear machine's weights, in the caller's units: a list, or a dict for dict rows."""
        predictor = self._fitted(AttributeError)
        if predictor.kernel.kind != "linear":
            raise AttributeError('only a model with kernel="linear" has coef_')
        table, names, divisor = predictor.table(), predictor.features.names or [], predictor.features.divisor
        rows = [dict(w if isinstance(table, _Sparse) else enumerate(w)) for w in table.points]
        if predictor.features.named:
            return [{names[k]: v / divisor[k] for k, v in w.items() if v} for w in rows]
        return [[w.get(k, 0.0) / d for k, d in enumerate(divisor)] for w in rows]

    @property
    def intercept_(self) -> "_Vector":
        """Each machine's bias. With the linear kernel, the score is coef_ . x + intercept_."""
        predictor = self._fitted(AttributeError)
        features = predictor.features
        if predictor.kernel.kind == "linear":
            origin = {name: 0.0 for name in features.columns} if features.named else [0.0] * features.width
            return next(predictor.scores([origin]))
        return [machine.bias for machine in predictor.machines]

    def _kind(self) -> "type[SVC | SVR | OneClassSVM]":
        return SVC if isinstance(self, SVC) else SVR if isinstance(self, SVR) else OneClassSVM

    def _settings(self) -> "_Record":
        return {name: _checked(name, value) for name, value in self.get_params().items()}

    def _takes_any_rows(self) -> bool:
        return callable(self.kernel) and not self.scale

    def _fitted(self, problem: "type[Exception]" = ValueError) -> _Predictor:
        if not hasattr(self, "_predictor"):
            raise problem(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self._predictor

    def _read_targets(self, y: "Any", weights: "_Vector") -> "tuple[Sequence[Any], _Vector]":
        """Return y, checked, and the weights, which are zero for each row to leave out."""
        return [0.0] * len(weights), weights

    def _machines(self, training: _Training, weights: "_Vector", run: _Run) -> "list[_Machine]":
        """Solve the model's problems. The machines' terms number the examples."""
        raise NotImplementedError

    def _answers(self, scores: "Iterable[_Vector]") -> "list[Any]":
        """Turn each row's scores, one from each machine, into its prediction."""
        return [row[0] for row in scores]

    def _train(self, training: _Training, weights: "_Vector") -> "dict[int, float]":
        """Fit with these weights, which may be zero. Return the last machine's scores, less its bias, by row."""
        examples, run = training.examples, _Run(self, _machine_count(len(training.tables)))
        machines = self._machines(training, weights, run)
        used = {i for machine in machines for i, _ in machine.terms}
        support = [i for group in examples.groups for i in group if i in used]
        position = {i: j for j, i in enumerate(support)}
        for machine in machines:
            machine.terms = [(position[i], beta) for i, beta in machine.terms]
        vectors = [list(examples.rows[i]) if examples.features.form == "list" else examples.rows[i] for i in support]
        predictor = _Predictor(training.features, training.kernel, vectors, machines)
        run.report(run.total, 0, run.gap)
        self._install(predictor, examples.classes, [examples.numbers[i] for i in support])
        self.n_iter_, self.gap_, self.converged_ = run.steps, run.gap, run.gap <= float(self.tol)
        return run.sums

    def _install(self, predictor: _Predictor, classes: "list[Any]", support: "list[int]") -> None:
        self._fitted_with, self._predictor = self._settings(), predictor
        self.support_, self.cv_results_ = support, []
        self.n_features_in_, self.gamma_ = len(predictor.features.shift), predictor.kernel.gamma
        if isinstance(self, SVC):
            self.classes_ = classes


def _accuracy(true: "Sequence[Any]", predicted: "Sequence[Any]", weights: "_Vector") -> float:
    return _dot(weights, [float(t == p) for t, p in zip(true, predicted)]) / _dot(weights, [1.0] * len(weights))


def _r_squared(true: "Sequence[float]", predicted: "Sequence[float]", weights: "_Vector") -> float:
    mean = true[0] + _dot(weights, [t - true[0] for t in true]) / sum(weights)
    missed = _dot(weights, [(t - p) * (t - p) for t, p in zip(true, predicted)])
    spread = _dot(weights, [(t - mean) * (t - mean) for t in true])
    return 1 - missed / spread if spread else float(not missed)


class SVC(_Model):
    """A support vector classifier, with one machine for each pair of classes.

    Labels are str, int, bool or whole floats. Beside the parameters at the top of this file:

        C             the price of a margin violation. A row's bound is C * class weight * sample weight
        class_weight  a dict from label to weight, or "balanced" to make up for small classes
        probability   calibrate predict_proba. predict then gives the most probable class

    >>> words = [{"free": 2, "money": 1}, {"free": 1}, {"lunch": 1}, {"lunch": 1, "today": 1}]
    >>> SVC(kernel="linear").fit(words, ["spam", "spam", "ham", "ham"]).predict([{"free": 1, "now": 1}])
    ['spam']
    """

    _PARAMETERS = _Model._PARAMETERS + " C class_weight probability"
    classes_: "list[Any]"

    def __init__(
        self, *, C: float = 1.0, class_weight: "Mapping[Any, float] | str | None" = None, probability: bool = False,
        kernel: "str | _Function" = "rbf", gamma: "str | float" = "scale", degree: int = 3, coef0: float = 0.0,
        scale: bool = False, tol: float = 1e-3, max_iter: int = -1, cache_size: float = 200,
        verbose: "_Verbose" = False,
    ) -> None:  # fmt: skip
        super().__init__(kernel, gamma, degree, coef0, scale, tol, max_iter, cache_size, verbose)
        self.C, self.class_weight, self.probability = C, class_weight, probability

    def decision_function(self, X: "_Rows") -> "list[Any]":
        """With two classes, return a score for each row: zero or more means classes_[1].

        With more, return a list for each row: the votes that each class won, plus less than a
        third of a vote from its summed scores, which settles ties.
        """
        return [self._votes(row) if len(row) > 1 else row[0] for row in self._fitted().scores(X)]

    def predict_proba(self, X: "_Rows") -> "_Matrix":
        """Return each row's probabilities, in the order of classes_."""
        if not self._fitted().machines[0].sigmoid:
            raise ValueError("predict_proba needs a model that was fitted with probability=True")
        return [self._chances(row) for row in self._predictor.scores(X)]

    def predict(self, X: "_Rows") -> "list[Any]":
        """Return each row's label."""
        return self._answers(self._fitted().scores(X))

    def score(self, X: "_Rows", y: "Iterable[Any]", sample_weight: "_Weights" = None) -> float:
        """Return the share of rows that predict gets right."""
        predicted = self.predict(X)
        weights, true = _read_weights(sample_weight, len(predicted)), _read_labels(y, "y", len(predicted))
        if isinstance(true[0], str) != isinstance(predicted[0], str):
            raise TypeError(f"y[0] is {_show(true[0])}, but the classes are {_show(self.classes_)}")
        return _accuracy(true, predicted, weights)

    def _answers(self, scores: "Iterable[_Vector]") -> "list[Any]":
        calibrated = self._predictor.machines[0].sigmoid
        if len(self.classes_) == 2 and not calibrated:
            return [self.classes_[1 if row[0] >= 0 else 0] for row in scores]
        return [self.classes_[row.index(max(row))] for row in map(self._chances if calibrated else self._votes, scores)]

    def _votes(self, scores: "_Vector") -> "_Vector":
        votes, sums = [0] * len(self.classes_), [0.0] * len(self.classes_)
        for (a, b), score in zip(_pairs(len(votes)), scores):
            votes[b if score > 0 else a] += 1
            sums[a] -= score
            sums[b] += score
        return [vote + s / (3 * (abs(s) + 1)) for vote, s in zip(votes, sums)]

    def _chances(self, scores: "_Vector") -> "_Vector":
        sigmoids = [machine.sigmoid for machine in self._predictor.machines if machine.sigmoid]
        return _couple([_logistic(A * score + B) for (A, B), score in zip(sigmoids, scores)], len(self.classes_))

    def _read_targets(self, y: "Any", weights: "_Vector") -> "tuple[Sequence[Any], _Vector]":
        labels, given = _read_labels(y, "y", len(weights)), self.class_weight
        if isinstance(given, dict):
            known = set(labels)
            for label in given:
                if label not in known:
                    raise ValueError(f"class_weight has the key {label!r}, but y has {_show(sorted(known))}")
            weights = [weight if given.get(label, 1) else 0.0 for label, weight in zip(labels, weights)]
        classes = {label for label, weight in zip(labels, weights) if weight}
        if len(classes) < 2:
            raise ValueError(f"y needs two classes of non-zero weight, but has {list(classes)}; see OneClassSVM")
        if len(classes) > _MOST_CLASSES:
            raise ValueError(f"y has {len(classes)} classes, over the limit of {_MOST_CLASSES}; for numbers, use SVR")
        return labels, weights

    def _weighted(self, examples: _Examples, weights: "_Vector") -> "_Vector":
        """Multiply the rows' weights by their classes' weights."""
        factors = self.class_weight if isinstance(self.class_weight, dict) else {}
        if self.class_weight == "balanced":
            counts = [sum([weights[i] > 0 for i in group]) for group in examples.groups]
            mean = sum(counts) / sum(map(bool, counts))
            factors = {label: mean / count for label, count in zip(examples.classes, counts) if count}
        return [weight * float(factors.get(label, 1.0)) for label, weight in zip(examples.y, weights)]

    def _machines(self, training: _Training, weights: "_Vector", run: _Run) -> "list[_Machine]":
        groups, machines, C = training.examples.groups, [], float(self.C)
        weights = self._weighted(training.examples, weights)
        for a, b in _pairs(len(groups)):
            y = [-1.0] * len(groups[a]) + [1.0] * len(groups[b])
            low = [-C * weights[i] for i in groups[a]] + [0.0] * len(groups[b])
            high = [0.0] * len(groups[a]) + [C * weights[i] for i in groups[b]]
            solver = training.solver((a, b))
            solver.start(y, low, high)
            machines.append(run.machine(solver, groups[a] + groups[b]))
            if self.probability:
                machines[-1].sigmoid = self._calibrate(solver, run)
        return machines

    def _calibrate(self, solver: _Solver, run: _Run) -> "_Vector":
        """Fit a solved machine's sigmoid, on scores that each row got while it was held out.

        To hold a row out, close its box. The error cache goes on tracking its score.
        """
        y, low, high, bias = solver.targets, solver.problem.low, solver.problem.high, _bias(solver.problem)
        scores = [e + t + bias for e, t in zip(solver.problem.E, y)]
        sides = [[i for i, bound in enumerate(bounds) if bound] for bounds in (low, high)]
        if min(map(len, sides)) >= 5:  # A smaller class can spare no row, so its training scores must do.
            tol = max(self.tol, min(_moments(scores, len(scores))[1], 1.0) / 10)  # A sigmoid needs no more digits.
            for fold in _folds(sides, 5):
                solver.start(y, _without(low, fold), _without(high, fold))
                run.solve(solver, tol)
                bias = _bias(solver.problem)
                for i in fold:
                    scores[i] = solver.problem.E[i] + y[i] + bias
        rows = sides[0] + sides[1]
        if not rows:
            return [0.0, 0.0]
        return _fit_sigmoid([scores[i] for i in rows], [y[i] for i in rows], [high[i] - low[i] for i in rows])


class SVR(_Model):
    """Support vector regression. Beside the parameters at the top of this file:

        C        the price of an error beyond epsilon. A row's bound is C * sample weight
        epsilon  errors up to this size cost nothing

    With scale=True both are in standard deviations of y.

    >>> model = SVR(kernel="linear", C=100, epsilon=0).fit([[0], [1], [2]], [1, 3, 5])
    >>> round(model.predict([[10]])[0], 2)
    21.0
    """

    _PARAMETERS = _Model._PARAMETERS + " C epsilon"

    def __init__(
        self, *, C: float = 1.0, epsilon: float = 0.1,
        kernel: "str | _Function" = "rbf", gamma: "str | float" = "scale", degree: int = 3, coef0: float = 0.0,
        scale: bool = False, tol: float = 1e-3, max_iter: int = -1, cache_size: float = 200,
        verbose: "_Verbose" = False,
    ) -> None:  # fmt: skip
        super().__init__(kernel, gamma, degree, coef0, scale, tol, max_iter, cache_size, verbose)
        self.C, self.epsilon = C, epsilon

    def predict(self, X: "_Rows") -> "_Vector":
        """Return each row's predicted value."""
        return self._answers(self._fitted().scores(X))

    def score(self, X: "_Rows", y: "Iterable[float]", sample_weight: "_Weights" = None) -> float:
        """Return R squared: 1 is perfect, and 0 is no better than the mean of y."""
        predicted = self.predict(X)
        true, weights = self._read_targets(y, _read_weights(sample_weight, len(predicted)))
        return _r_squared(true, predicted, weights)

    def _read_targets(self, y: "Any", weights: "_Vector") -> "tuple[Sequence[Any], _Vector]":
        return _reals(_listed(y, "y", len(weights)), "y"), weights

    def _machines(self, training: _Training, weights: "_Vector", run: _Run) -> "list[_Machine]":
        """Give each row two multipliers: one pulls its score up to y - epsilon, one down to y + epsilon."""
        y, zeros = training.examples.y, [0.0] * len(weights)
        present = [value for value, weight in zip(y, weights) if weight]
        mean, spread = _moments(present, len(present))
        unit = (spread or 1.0) if self.scale else 1.0  # Scaling C and epsilon does what scaling y would.
        C, epsilon = float(self.C) * unit, float(self.epsilon) * unit
        targets = [value - mean - epsilon for value in y] + [value - mean + epsilon for value in y]
        solver = training.solver((0,), copies=2)
        solver.start(targets, zeros + [-C * w for w in weights], [C * w for w in weights] + zeros)
        machine = run.machine(solver, training.examples.groups[0], min(unit, spread or 1.0))
        machine.bias += mean
        return [machine]


class OneClassSVM(_Model):
    """Novelty detection: learns where the training rows lie. Beside the parameters at the top of this file:

        nu  at most this share of the training rows, by weight, is flagged; at least as much supports the boundary

    >>> OneClassSVM(nu=0.1, gamma=0.1).fit([[0], [1], [2], [3], [4]]).predict([[2], [9]])
    [1, -1]
    """

    _PARAMETERS = _Model._PARAMETERS + " nu"

    def __init__(
        self, *, nu: float = 0.5,
        kernel: "str | _Function" = "rbf", gamma: "str | float" = "scale", degree: int = 3, coef0: float = 0.0,
        scale: bool = False, tol: float = 1e-3, max_iter: int = -1, cache_size: float = 200,
        verbose: "_Verbose" = False,
    ) -> None:  # fmt: skip
        super().__init__(kernel, gamma, degree, coef0, scale, tol, max_iter, cache_size, verbose)
        self.nu = nu

    def decision_function(self, X: "_Rows") -> "_Vector":
        """Return a score for each row: zero or more inside the boundary, negative outside."""
        return self._answers(self._fitted().scores(X))

    def predict(self, X: "_Rows") -> "list[int]":
        """Return +1 for each row that is like the training rows, and -1 for each that is novel."""
        return [1 if score >= 0 else -1 for score in self.decision_function(X)]

    def _machines(self, training: _Training, weights: "_Vector", run: _Run) -> "list[_Machine]":
        """The targets are 0, the boxes are [0, weight], and the multipliers sum to nu times the weights."""
        solver, zeros = training.solver((0,)), [0.0] * len(weights)
        solver.start(zeros, zeros, weights, float(self.nu) * sum(weights))
        size = max(map(abs, solver.problem.E)) or 1.0
        machine = run.machine(solver, training.examples.groups[0], min(size, 1.0))
        # Rows on the boundary score 0, give or take the gap and rounding. Make them all inliers.
        machine.bias += min(_gap(solver.problem), solver.tol) + 256 * _EPS * size + 4 * solver.drift
        return [machine]


# ==================================================================================================
# 10. Tuning
# ==================================================================================================


def tune(
    model: "_M",
    X: "_Rows",
    y: "Iterable[Any]",
    *,
    grid: "Mapping[str, Iterable[Any]] | None" = None,
    folds: int = 5,
    score: "Callable[[list[Any], list[Any]], float] | None" = None,
    sample_weight: "_Weights" = None,
    map: "Callable[..., Iterable[Any]]" = map,
) -> "_M":
    """Choose parameters by cross-validation, and return a new model fitted with the best.

    grid    a dict from parameter to the values to try; one point, or {}, is plain cross-validation.
            The default tries the model's own settings, and C and gamma in powers of 4 that suit
            the kernel and the data's units
    folds   how many parts to hold out in turn. Scaling is learned without the held-out part
    score   score(true, predicted) on all the held-out predictions, higher being better. The default
            is R squared or accuracy, weighted as the model's fit is
    map     pass pool.map to spread the work over processes

    The result's cv_results_ lists (parameters, score), best first, and the smoother model first on
    a tie. A point that could not be solved comes last, with the score None.

    Hsu, Chang and Lin, "A Practical Guide to Support Vector Classification" (2003).

    >>> X, y = [[x] for x in range(20)], [5 <= x < 15 for x in range(20)]
    >>> tune(SVC(C=10), X, y, grid={"kernel": ["linear", "rbf"]}).kernel
    'rbf'
    """
    if not isinstance(model, (SVC, SVR)):
        raise TypeError(f"tune needs smo's own SVC or SVR, whose answers it can score, not {_show(model)}")
    if not (score is None or callable(score)):
        raise TypeError(f"score is {_show(score)}; it must be a function of the true and the predicted values")
    model._settings()
    examples = _Examples(model, X, y, sample_weight)
    if _plain(folds) not in range(2, len(examples.rows) + 1):
        raise ValueError(f"folds is {_show(folds)}; it must be from 2 to the number of rows, {len(examples.rows)}")
    _, gammas = examples.features.learn(examples.rows, model.scale, False)
    points = _default_points(model, examples, gammas["scale"]) if grid is None else _grid_points(model, grid)
    weights = model._weighted(examples, examples.weights) if isinstance(model, SVC) else examples.weights
    measure = _accuracy if isinstance(model, SVC) else _r_squared

    results: list[tuple[_Record, float | None]] = []
    outcomes = _cross_validate(model, examples, points, _folds(examples.groups, int(folds)), map)
    for point, predicted in zip(points, outcomes):
        if isinstance(predicted, str):
            results.append((point, None))
        else:
            value = score(examples.y[:], predicted) if score else measure(examples.y, predicted, weights)
            results.append((point, _real(value, "the result of score")))

    def rank(k: int) -> "tuple[float, ...]":
        (point, value), own = results[k], _varied(model, results[k][0])
        gamma = gammas.get(own.gamma, own.gamma)
        return inf if value is None else -round(value, 12), point.get("C", model.C), gamma, own.degree, k

    results = [results[k] for k in sorted(range(len(results)), key=rank)]
    if results[0][1] is None:
        raise ValueError(f"no point of the grid could be solved: {outcomes[0]}")
    best = _varied(model, results[0][0])
    best._train(_Training(best, examples, examples.rows), examples.weights)
    best.cv_results_ = results
    best.metadata = dict(model.metadata)
    return best


def _varied(model: "_M", point: "_Record") -> "_M":
    return type(model)(**model.get_params()).set_params(**point)


def _grid_points(model: _Model, grid: "Mapping[str, Iterable[Any]]") -> "list[_Record]":
    if not isinstance(grid, dict):
        raise TypeError(f"grid is {_show(grid)}; it must be a dict of lists")
    points: list[_Record] = [{}]
    for name in sorted(grid):
        _varied(model, {name: None})  # Refuses an unknown name.
        values = [_checked(name, value) for value in _listed(grid[name], f"grid[{name!r}]")]
        if not values:
            raise ValueError(f"grid[{name!r}] has no values")
        points = [dict(point, **{name: value}) for point in points for value in values]
    return points


def _default_points(model: "SVC | SVR", examples: _Examples, gamma: float) -> "list[_Record]":
    """Return powers of 4 around the values that suit the data's units, and the model's own settings."""

    def powers(unit: float, first: int, last: int) -> "_Vector":
        return [unit * 4.0**power for power in range(first, last + 1)]

    grid, C = {}, 1.0
    if isinstance(model, SVR) and not model.scale:
        C = _moments(examples.y, len(examples.y))[1] or 1.0
        grid["epsilon"] = [0.1 * C if model.epsilon == 0.1 else model.epsilon]  # The default knows no units.
    if model.kernel == "rbf":
        grid.update(C=powers(C, -2, 7), gamma=powers(gamma, -6, 3))
    elif model.kernel in ("poly", "sigmoid"):
        grid.update(C=powers(C, -2, 4), gamma=powers(gamma, -3, 0))
    else:  # A linear kernel has no gamma to absorb the features' units, so C must.
        grid.update(C=powers(C * gamma if model.kernel == "linear" else C, -3, 5))
    points, own = _grid_points(model, grid), {name: _checked(name, getattr(model, name)) for name in grid}
    return points if own in points else points + [own]


def _cross_validate(
    model: "SVC | SVR", examples: _Examples, points: "list[_Record]", folds: "list[list[int]]", map: "Any"
) -> "list[Any]":
    """Return each point's held-out predictions, or the message of the error that stopped it.

    Points that differ only in C make one job, and so do their folds if they have the same kernel.
    """
    families: dict[str, list[int]] = {}
    for k, point in enumerate(points):
        families.setdefault(repr([point[name] for name in sorted(point) if name != "C"]), []).append(k)
    jobs, owners = [], []
    for members in families.values():
        fitter = _varied(model, points[members[0]]).set_params(verbose=False)
        if "class_weight" in points[0] and not all(fitter._read_targets(examples.y, examples.weights)[1]):
            raise ValueError("a class_weight in the grid cannot be 0, since every point is scored on the same rows")
        if (callable(fitter.kernel), fitter._takes_any_rows()) != (callable(model.kernel), model._takes_any_rows()):
            raise ValueError("the grid cannot switch to or from a kernel function, or switch scale under one")
        same = not fitter.scale and (callable(fitter.kernel) or not isinstance(fitter.gamma, str))
        for some in [folds] if same and fitter.kernel != "linear" else [[fold] for fold in folds]:
            jobs.append((fitter, examples, [points[k].get("C", model.C) for k in members], some))
            owners.append(members)
    outcomes: list[Any] = [[None] * len(examples.rows) for _ in points]
    done = 0
    _report(model.verbose, {"done": done, "total": len(points) * len(folds)})
    for job, members, answers in zip(jobs, owners, map(_run_job, jobs)):
        for k, answer in zip(members, answers):
            if isinstance(answer, str):
                outcomes[k] = answer
            elif not isinstance(outcomes[k], str):
                for i, predicted in answer:
                    outcomes[k][i] = predicted
        done += len(members) * len(job[3])
        _report(model.verbose, {"done": done, "total": len(points) * len(folds)})
    return outcomes


def _run_job(job: "tuple[SVC | SVR, _Examples, _Vector, list[list[int]]]") -> "list[Any]":
    """Return, for each C, the (row, prediction) pairs of these folds, or an error's message."""
    model, examples, Cs, folds = job
    model, training = _varied(model, {}), None  # Threads must not share a model.
    answers: list[Any] = [[] for _ in Cs]
    order = sorted(range(len(Cs)), key=lambda k: Cs[k])
    for fold in folds:
        weights = _without(examples.weights, fold)
        rows = [row for row, weight in zip(examples.rows, weights) if weight]
        for k in [k for k in order if not isinstance(answers[k], str)]:
            try:
                training = training or _Training(model, examples, rows, resume=True)
                sums = model.set_params(C=Cs[k])._train(training, weights)
                machines = model._predictor.machines
                if len(machines) == 1:  # Its solver has been tracking the held-out rows all along.
                    answers[k] += zip(fold, model._answers([[sums[i] + machines[0].bias] for i in fold]))
                else:
                    answers[k] += zip(fold, model.predict([examples.rows[i] for i in fold]))
            except ValueError as error:
                answers[k], training = str(error), None
    return answers


# ==================================================================================================
# 11. Model files
# ==================================================================================================

_FORMAT, _VERSION = "smo-svm", 1
_MOST_BYTES = 2**30
_MOST_DEPTH = 32


def load(path: "_Path", kernel: "_Function | None" = None) -> "SVC | SVR | OneClassSVM":
    """Read the model that `save` wrote. A model with a kernel function needs that function again."""
    with open(path, "rb") as file:
        try:
            _check_size(os.stat(path)[6])
            return loads(file.read(), kernel)
        except ValueError as error:
            message = f"{path}: {error}"
    raise ValueError(message)


def loads(text: "str | bytes", kernel: "_Function | None" = None) -> "SVC | SVR | OneClassSVM":
    """Read the model that `dumps` wrote. It runs no code, and raises ValueError for any flaw.

    The text is one JSON object, of at most 1 GiB. Keys other than these are ignored.

        format, version  "smo-svm" and 1
        type             "SVC", "SVR" or "OneClassSVM"
        parameters       those of the fit; one left out has its default. A kernel function is null,
                         and a class_weight dict is a list of [label, weight]
        gamma            the number that gamma came to
        form             of the rows: "list", "dict", "table" (dicts that must have exactly the
                         names) or, for a kernel function, "any"
        names            the columns' names; null for lists, unless they came from a frame
        shift, divisor   a number for each column
        classes          the labels in ascending order; [] unless the type is "SVC"
        vectors          the support vectors, unscaled: lists of numbers or, for "dict" and
                         "table", lists of [column, value] with the columns counted from 0
        support          their row numbers in the training data
        machines         one, or one for each pair of classes (0, 1), (0, 2), ..., (1, 2), ...:
            terms            a list of [position in vectors, coefficient]
            bias             a number
            sigmoid          [A, B] if the parameter probability is true, otherwise null
        steps, gap, converged, cv_results
                         n_iter_, gap_ (null if unknown), converged_ and cv_results_

    To predict, turn each value of the row and of the vectors into (value - shift) / divisor. An
    absent name has the value 0, and a new name is a column of its own, with shift 0 and divisor 1.
    A machine's score is bias + the sum of coefficient * K(vector, row). That is the result of SVR,
    and of OneClassSVM's decision_function. For SVC a positive score favours the pair's later
    class, with the probability 1 / (1 + exp(-(A score + B))); SVC.decision_function and _couple
    show how the pairs combine.
    """
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"loads needs the text of a model, not {_show(text)}")
    if not (kernel is None or callable(kernel)):
        raise TypeError(f"kernel is {_show(kernel)}; it must be a function of two rows")
    _check_size(len(text))
    document = None
    try:
        document = json.loads(text)
        return _from_document(document, kernel)
    except RuntimeError:  # RecursionError, where there is one
        message = "it is nested too deeply"
    except (ValueError, TypeError) as error:
        message = str(error) if document else f"it is cut short, or is not a model in JSON ({error})"
    raise ValueError(f"cannot load the model: {message}")


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise ValueError(f"the model takes {size} bytes, over the limit of {_MOST_BYTES}")


def _flaw(value: "Any", depth: int = 0) -> str:
    """Say where a value holds something that JSON would not keep, or return "" if nowhere."""
    kind = type(value)
    if value is None or kind in (str, int, bool) or (kind is float and isfinite(value)):
        return ""
    if depth > _MOST_DEPTH:
        return " is nested too deeply"
    if not (kind is list or (kind is dict and set(map(type, value)) <= {str})):
        return f" is {_show(value)}"
    for key, item in enumerate(value) if kind is list else value.items():
        flaw = _flaw(item, depth + 1)
        if flaw:
            return f"[{_show(key)}]{flaw}"
    return ""


def _written(parameters: "_Record") -> "_Record":
    """Return parameters as the file holds them."""
    written: _Record = {
        name: None if callable(value) else value for name, value in parameters.items() if name != "verbose"
    }
    if isinstance(written.get("class_weight"), dict):
        written["class_weight"] = sorted([list(item) for item in written["class_weight"].items()])
    return written


def _dumps(model: _Model) -> str:
    predictor = model._fitted()
    features, vectors = predictor.features, predictor.vectors
    if features.named:
        vectors = [sorted([[features.columns[name], v] for name, v in row.items()]) for row in vectors]
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "type": model._kind().__name__,
        "parameters": _written(model._fitted_with),
        "gamma": predictor.kernel.gamma,
        "form": features.form,
        "names": features.names,
        "shift": features.shift,
        "divisor": features.divisor,
        "classes": getattr(model, "classes_", []),
        "vectors": vectors,
        "support": model.support_,
        "machines": [
            {"terms": [list(term) for term in machine.terms], "bias": machine.bias, "sigmoid": machine.sigmoid}
            for machine in predictor.machines
        ],
        "steps": model.n_iter_,
        "gap": model.gap_ if isfinite(model.gap_) else None,
        "converged": model.converged_,
        "cv_results": [[_written(point), score] for point, score in model.cv_results_],
    }
    if model.metadata:
        document["metadata"] = model.metadata
    flaw = _flaw(document)
    if flaw:
        raise ValueError(f"model{flaw}, which JSON would change; use lists, strings and numbers as rows")
    # MicroPython always writes plain UTF-8, and misreads the escapes for characters such as emoji.
    options: _Record = {} if _MICROPYTHON else {"ensure_ascii": False}
    return json.dumps(document, separators=(",", ":"), **options)


def _replace_file(path: "_Path", data: bytes) -> None:
    """Write beside the file and then rename, so that it is always the old one or the new one, whole."""
    _check_size(len(data))
    target = str(path) if _MICROPYTHON else os.path.realpath(path)
    existed = not _MICROPYTHON and os.path.exists(target)
    if existed and not os.path.isfile(target):
        raise ValueError(f"cannot save to {path}: it is not an ordinary file")
    temporary = f"{target}.{int.from_bytes(os.urandom(4), 'big'):08x}.tmp"
    file = open(temporary, "wb")
    try:
        with file:
            if existed:
                os.chmod(temporary, os.stat(target).st_mode)
            file.write(data)
            file.flush()
            if not _MICROPYTHON:
                os.fsync(file.fileno())
        getattr(os, "replace", os.rename)(temporary, target)
    except BaseException:
        os.remove(temporary)
        raise


_NUMBER, _NULL = (int, float), (type(None),)


def _field(record: "Any", key: str, kinds: "tuple[type, ...]") -> "Any":
    if type(record) is not dict or key not in record:
        raise ValueError(f'"{key}" is missing')
    if type(record[key]) not in kinds:
        raise ValueError(f'"{key}" cannot be {_show(record[key])}')
    return record[key]


def _require(good: bool, message: str) -> None:
    if not good:
        raise ValueError(message)


def _numbers(values: "Any", name: str, count: int) -> "_Vector":
    good = type(values) is list and len(values) == count and set(map(type, values)) <= set(_NUMBER)
    _require(good, f"{name} must be a list of {count} numbers")
    return list(_reals(values, name))


def _two_each(values: "Any", name: str) -> "Any":
    good = type(values) is list and all(type(pair) is list and len(pair) == 2 for pair in values)
    _require(good, f"{name} must be a list of pairs")
    return values


def _terms(values: "Any", name: str, limit: int) -> "Any":
    for k, pair in enumerate(_two_each(values, name)):
        if not (type(pair[0]) is int and 0 <= pair[0] < limit and type(pair[1]) in _NUMBER):
            raise ValueError(f"{name} has {_show(pair)}, which is not a position below {limit} and a number")
        values[k] = pair[0], _real(pair[1], name)  # in place, to spare a small heap
    _require(len(dict(values)) == len(values), f"{name} has a position twice")
    return values


def _read_parameters(written: "Any", kernel: "_Function | None") -> "_Record":
    _require(type(written) is dict and "verbose" not in written, "parameters must be an object, without verbose")
    parameters = dict(written)
    if parameters.get("kernel", "") is None:
        parameters["kernel"] = kernel
    if type(parameters.get("class_weight")) is list:
        parameters["class_weight"] = dict(_two_each(parameters["class_weight"], "class_weight"))
    return parameters


def _read_features(document: "_Record") -> _Features:
    form, names = _field(document, "form", (str,)), _field(document, "names", (list,) + _NULL)
    width = len(_field(document, "shift", (list,)))
    shift = _numbers(document["shift"], '"shift"', width)
    divisor = _numbers(document.get("divisor"), '"divisor"', width)
    _require(form in ("list", "dict", "table", "any"), f'"form" cannot be {_show(form)}')
    _require((form == "any") == (width == 0), '"shift" must be empty for the form "any", and only then')
    _require(min(divisor, default=1.0) > 0, '"divisor" must hold numbers above 0')
    _require(set(map(type, names or ())) <= {str, int}, '"names" must hold strings and integers')
    if form in ("dict", "table"):
        _require(len(set(names or ())) == width, f'"names" must be {width} distinct names')
    _require(names is None or form == "any" or len(names) == width, f'"names" must be {width} names')
    return _Features(form, names, shift, divisor)


def _read_machine(record: "Any", vectors: int, calibrated: bool) -> _Machine:
    sigmoid = _field(record, "sigmoid", (list,) if calibrated else _NULL)
    terms = _terms(_field(record, "terms", (list,)), '"terms"', vectors)
    bias = _real(_field(record, "bias", _NUMBER), '"bias"')
    return _Machine(terms, bias, _numbers(sigmoid, '"sigmoid"', 2) if calibrated else None)


def _from_document(document: "Any", function: "_Function | None") -> "SVC | SVR | OneClassSVM":
    _require(type(document) is dict and document.get("format") == _FORMAT, f'its "format" is not "{_FORMAT}"')
    version = _field(document, "version", (int,))
    _require(version == _VERSION, f"it is in format {version}, and this smo.py reads {_VERSION}; get a newer smo.py")
    flaw = _flaw(document)
    _require(not flaw, f"model{flaw}")
    kinds = {kind.__name__: kind for kind in (SVC, SVR, OneClassSVM)}
    _require(_field(document, "type", (str,)) in kinds, f'"type" must be one of {sorted(kinds)}')
    model: SVC | SVR | OneClassSVM = kinds[document["type"]]()
    model.set_params(**_read_parameters(_field(document, "parameters", (dict,)), function))
    _require(model.kernel is not None, "it was trained with a kernel function; pass that again, as kernel=")
    _require(function is None or callable(model.kernel), f"it has its own kernel, {model.kernel!r}; leave out kernel=")
    settings, features = model._settings(), _read_features(document)
    opaque = model._takes_any_rows()
    _require((features.form == "any") == opaque, f'"form" cannot be "{features.form}" with this kernel')

    classes = _read_labels(_field(document, "classes", (list,)), '"classes"')
    sizes = range(2, _MOST_CLASSES + 1) if isinstance(model, SVC) else range(1)
    _require(len(classes) in sizes, f'"classes" must have from {sizes[0]} to {sizes[-1]} labels')
    _require(all([a < b for a, b in zip(classes, classes[1:])]), '"classes" must be in ascending order')

    vectors, names = _field(document, "vectors", (list,)), features.names or []
    for j, row in enumerate(vectors):
        if features.named:
            vectors[j] = {names[k]: v for k, v in _terms(row, f'"vectors"[{j}]', len(names))}
        elif not opaque:
            vectors[j] = _numbers(row, f'"vectors"[{j}]', features.width)
    support = _field(document, "support", (list,))
    good = all([type(i) is int and i >= 0 for i in support]) and len(set(support)) == len(support) == len(vectors)
    _require(good, f'"support" must be {len(vectors)} distinct row numbers')

    records, count = _field(document, "machines", (list,)), _machine_count(len(classes))
    _require(len(records) == count, f'"machines" must have {count} entries, not {len(records)}')
    machines = [_read_machine(record, len(vectors), settings.get("probability", False)) for record in records]
    kernel = _Kernel(model.kernel, _checked("gamma", _field(document, "gamma", _NUMBER)), model.degree, model.coef0)
    model._install(_Predictor(features, kernel, vectors, machines), classes, support)

    gap = _field(document, "gap", _NUMBER + _NULL)
    model.n_iter_, model.converged_ = _field(document, "steps", (int,)), _field(document, "converged", (bool,))
    model.gap_ = math.nan if gap is None else _real(gap, '"gap"')
    _require(not (model.n_iter_ < 0 or model.gap_ < 0), '"steps" and "gap" must not be negative')
    for point, score in _two_each(_field(document, "cv_results", (list,)), '"cv_results"'):
        score = None if score is None else _real(score, 'a score in "cv_results"')
        model.cv_results_.append((_read_parameters(point, function), score))
    model.metadata = document.get("metadata", {})
    model._predictor.table()  # Built now, it leaves the text's room in a small heap free for predicting.
    return model
