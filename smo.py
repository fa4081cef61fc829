"""Support vector machines in one file that needs nothing but Python.

    >>> model = SVC(kernel="linear").fit([[0], [1], [3], [4]], ["cold", "cold", "hot", "hot"])
    >>> model.predict([[0.5], [2.5]])
    ['cold', 'hot']
    >>> loads(model.dumps()).decision_function([[0.5], [2.5]])
    [-1.5, 0.5]

SVC classifies, SVR regresses and OneClassSVM detects novelty. tune chooses their parameters,
and load reads what model.save wrote. Names, defaults and signs follow sklearn.svm.

Rows in X are sequences of numbers, or dicts from a name (str or int) to a number, where an
absent name is 0. NumPy arrays, frames and namedtuples work too. Results are plain lists.

All three models take these parameters:

    kernel      "linear"   x.z
                "poly"     (gamma x.z + coef0) ** degree
                "rbf"      exp(-gamma |x - z|**2)
                "sigmoid"  tanh(gamma x.z + coef0)
                or a symmetric function of two rows, which may then be any objects.
                It gets an array's rows as lists, and n_features_in_ is 0 unless scale is on
    gamma       a number; "scale" is 1 / (features * variance of X); "auto" is 1 / features
    scale       standardise each feature, at fit and at predict. A feature of only 0 and 1 stays
                as it is. A name that most dict rows lack is only divided by its largest magnitude
    tol         the largest KKT violation to leave. For SVR and OneClassSVM, whose scores may
                be far below 1, it is then relative to their size
    max_iter    pair steps allowed for each machine; -1 is no limit
    cache_size  megabytes of kernel values, in the cache and the working set together
    verbose     True shows progress on standard error. A function gets it instead, as a dict:
                done and total (machines), steps and gap; from tune, done and total (fits)

fit ends within tol, or at max_iter with converged_ false, or with a ValueError when rounding
or overflow puts the answer out of reach. On one runtime, the same data gives the same model.

To learn SMO, read sections 1 and 2: they are the whole algorithm. The project's
examples/textbook_smo.py is a gentler start, in the textbook's own notation.

    1. The problem         5. Points and kernels    9. Input                   13. Tuning
    2. The rules of SMO    6. Large problems       10. Training and scoring
    3. Arithmetic          7. Machines             11. Model files
    4. The Newton step     8. Probabilities        12. Models

Each section uses only those above it. A call of fit goes up the file, and the answer comes back down:

    _Model.fit (12)     checks the parameters into _Settings, and X and y into _Examples (9)
    _fit (10)           makes the points, and has a _Task train a machine for each pair of classes
    _classify (7)       poses one machine as the problem of section 1
    _Solver.solve (6)   takes rounds, in each of which `improve` picks out a small problem
    _smo (2)            solves that by pair steps, helped by _smo_with_newton (4)
    _Fitted (10)        holds the machines that come back. It predicts, and is what a file saves (11)

These words keep one meaning throughout:

    row       one entry of X, in the caller's units
    point     a row after scaling, stored as the kernel needs it
    group     the rows of one class; in regression and novelty detection, all the rows
    machine   one solved problem: coefficients and a bias. A classifier has one for each pair of groups
    vector    a support vector: a row that has a coefficient in some machine
    sum       K beta at one point
    score     what a machine makes of one row: its sum plus the bias
    merit     how good a model's predictions are, which the interface calls score as scikit-learn does
    weight    a row's importance in training
    w         a linear machine's weight vector, which a file calls its weights

Copyright (c) 2027 the smo.py authors. MIT licence: use, copy, change and distribute this file
freely, keeping this notice. It comes with no warranty. SPDX-License-Identifier: MIT
"""

import json
import math
import os
import sys
from math import exp, inf, isfinite, log, sqrt, tanh

__version__ = "1.1.0"
__all__ = ["SVC", "SVR", "OneClassSVM", "load", "loads", "tune"]

TYPE_CHECKING = False
if TYPE_CHECKING:  # MicroPython has no typing module, so these names appear only inside quotes.
    from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
    from typing import Any, NoReturn, TypeVar, Union

    _Floats = list[float]
    _Matrix = list[list[float]]
    _Terms = Sequence[tuple[int, float]]  # the entries of a list that are not 0, as (position, value)
    _Row = tuple[float, ...] | dict[int, float]  # once checked: all its values, or some by column
    _Name = str | int
    _Label = str | int | float
    _Answers = list[Any]  # y, checked: labels of the caller's one type, or floats
    _Record = dict[str, Any]  # parameters, or a JSON object
    _Rows = Iterable[Any]  # X, as the caller gives it
    _Weights = Iterable[float] | None
    _Function = Callable[[Any, Any], float]
    _Verbose = bool | Callable[[_Record], object]
    _Path = str | bytes | os.PathLike[str]
    _Results = list[tuple[_Record, float | None]]  # of tune
    _Predictions = Union[_Answers, "_Unsolvable"]
    _M = TypeVar("_M", bound="_Model")
    _T = TypeVar("_T")

_NARROW_FLOATS = 1.0 + 2.0**-52 == 1.0  # Many boards have floats of 32 bits, not 64.
_EPS = 2.0**-23 if _NARROW_FLOATS else 2.0**-52  # the distance from 1 to the next float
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
    targets, boxes and sums give regression and novelty detection (section 7), so this is the only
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

    def __init__(self, beta: "_Floats", low: "_Floats", high: "_Floats", E: "_Floats") -> None:
        self.beta = beta
        self.low = low
        self.high = high
        self.E = E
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

    def bound(self, i: int, direction: float) -> float:
        """Return the bound that a multiplier meets if it moves in this direction."""
        return self.high[i] if direction > 0 else self.low[i]

    def move(self, i: int, step: float) -> None:
        """Add to one multiplier. If only rounding keeps it off a bound, it lands on the bound."""
        old = self.beta[i]
        bound = self.bound(i, step)
        if abs(bound - old) - abs(step) <= 8 * _EPS * abs(old):  # within a few last digits
            self.place(i, bound)
        else:
            self.place(i, old + step)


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
    diagonal = [Ki[i] for i, Ki in enumerate(K)]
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
    lowest = min([E[i] for i in problem.rising], default=inf)
    highest = max([E[i] for i in problem.falling], default=-inf)
    return lowest, highest


def _choose_pair(problem: _Problem, K: "_Matrix", diagonal: "_Floats", tol: float) -> "tuple[int, int] | None":
    """Choice of pair: return i to fall and j to rise, or None once the gap is within tol.

    j is the worst violator: it has the lowest error of those that can rise. Any i that can fall
    and has an error more than tol higher violates with it. Unless a bound cuts it short, their
    step (below) lowers the objective by (Ei - Ej)**2 / eta / 2. We take the i that promises most.

    Fan, Chen and Lin, "Working Set Selection Using Second Order Information for Training
    Support Vector Machines", JMLR 6 (2005).
    """
    E = problem.E
    j = 0
    lowest = inf
    for k in problem.rising:
        if E[k] < lowest:
            j = k
            lowest = E[k]
    Kj = K[j]
    Kjj = diagonal[j]
    pair = None
    best = -1.0
    for k in problem.falling:
        slope = E[k] - lowest
        if slope > tol:
            eta = diagonal[k] + Kjj - 2.0 * Kj[k]
            gain = slope * slope / (eta if eta > _TINY else _TINY)  # The floor serves this choice only.
            if gain > best:
                pair = k, j
                best = gain
    return pair


def _step(problem: _Problem, K: "_Matrix", i: int, j: int) -> None:
    """Step: move beta_j by s and beta_i by -s, with the best s, and update the error cache.

    Any move d changes the objective by E'd + d'K d / 2. For this one, that is a parabola in s:

        -(Ei - Ej) s + eta s**2 / 2,  where  eta = Kii + Kjj - 2 Kij.

    Textbooks call i and j 1 and 2, and write the parabola's minimum, s = (E1 - E2) / eta, as
    alpha2 += y2 (E1 - E2) / eta, clipped to [L, H], and alpha1 += y1 y2 (old alpha2 - alpha2).
    """
    E = problem.E
    Ki, Kj = K[i], K[j]
    least, most = _segment(problem, i, j)
    eta = Ki[i] + Kj[j] - 2.0 * Ki[j]
    s = _best_on_segment(E[i] - E[j], eta, least, most)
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
    beta = problem.beta
    least = max(problem.low[j] - beta[j], beta[i] - problem.high[i])
    most = min(problem.high[j] - beta[j], beta[i] - problem.low[i])
    return least, most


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
    return -sum(ends) / max(len(ends), 1)


# ==================================================================================================
# 3. Arithmetic
# ==================================================================================================

_PYPY = sys.implementation.name == "pypy"
_MICROPYTHON = sys.implementation.name == "micropython"
_BY_DIST = hasattr(math, "dist") and not _PYPY  # CPython's one vector instruction; PyPy's own loops are faster.
_SPLITTER = 2.0**12 + 1 if _NARROW_FLOATS else 2.0**27 + 1  # cuts a float's digits in half
_MOST_SHOWN = 80  # characters of a value in an error message, so that it fits a line or two


def _show(value: object) -> str:
    text = repr(value)
    if len(text) > _MOST_SHOWN:
        return text[:_MOST_SHOWN] + "..."
    return text


def _real(value: "Any", place: str) -> float:
    """Return a finite number as a float, or raise an error that names its place."""
    error: type[Exception] = ValueError
    try:
        if isfinite(value):
            return float(value)
    except TypeError:
        error = TypeError
    except OverflowError:  # an int that no float can hold
        value = inf
    raise error(f"{place} is {_show(value)}; it must be a finite number")


def _reals(values: "Iterable[Any]", place: str, keys: "Iterable[object] | None" = None) -> "tuple[float, ...]":
    """Return finite numbers as floats, or name the first that is not one by its key or position."""
    try:
        if isfinite(sum(values, 0.0)):  # One sum checks them all.
            return tuple(map(float, values))
    except (TypeError, OverflowError):
        pass
    values = list(values)
    return tuple([_real(value, f"{place}[{_show(key)}]") for key, value in zip(keys or range(len(values)), values)])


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


def _careful_dot(a: "Sequence[float]", b: "Sequence[float]") -> float:
    """Return a dot product as if floats had twice their digits, for terms that nearly cancel.

    Products of halves are exact, and what each addition rounds away can be recovered exactly.
    Ogita, Rump and Oishi, "Accurate Sum and Dot Product", SIAM J. Sci. Comput. 26 (2005).

    >>> _dot([1e16, 1.0, -1e16], [1.0, 1.0, 1.0]), _careful_dot([1e16, 1.0, -1e16], [1.0, 1.0, 1.0])
    (0.0, 1.0)
    """
    total = 0.0
    lost = 0.0
    for (p1, p2), (q1, q2) in zip(map(_halves, a), map(_halves, b)):
        for term in p1 * q1, p1 * q2, p2 * q1, p2 * q2:
            rounded = total + term
            added = rounded - total
            lost += (total - (rounded - added)) + (term - added)
            total = rounded
    return total + lost


def _halves(value: float) -> "tuple[float, float]":
    """Return a float's leading digits and the rest, which add up to it exactly."""
    enlarged = _SPLITTER * value
    leading = enlarged - (enlarged - value)
    return leading, value - leading


def _terms(values: "Iterable[float]") -> "_Terms":
    return [(position, value) for position, value in enumerate(values) if value]


def _spread_out(terms: "_Terms", size: int) -> "_Floats":
    values = [0.0] * size
    for position, value in terms:
        values[position] = value
    return values


def _add_multiples(total: "_Floats", multiples: "Iterable[tuple[float, Sequence[float]]]") -> "_Floats":
    """Return total + the sum of factor * values. The list passed as total may be overwritten."""
    if _PYPY:
        for factor, values in multiples:
            for k in range(len(total)):
                total[k] += factor * values[k]
        return total
    waiting = []
    for multiple in multiples:
        waiting.append(multiple)
        if len(waiting) == 4:  # Four to a pass save an interpreter a third of the time.
            (a, P), (b, Q), (c, R), (d, S) = waiting
            total = [e + a * p + b * q + c * r + d * s for e, p, q, r, s in zip(total, P, Q, R, S)]
            waiting = []
    for a, P in waiting:
        total = [e + a * p for e, p in zip(total, P)]
    return total


def _moments(values: "Sequence[float]", zeros: int = 0) -> "tuple[float, float]":
    """Return the mean and standard deviation of these values together with so many zeros."""
    if not values:
        return 0.0, 0.0
    ends = [min(values), max(values)]
    if zeros:
        ends.append(0.0)
    span = max(ends) - min(ends)
    if span <= 4 * _EPS * abs(ends[0]):  # constant, or the same but for the last digits
        return ends[0], 0.0
    count = len(values) + zeros
    mean = sum(values) / count
    if _BY_DIST:
        spread = math.hypot(math.dist(values, [mean] * len(values)), mean * sqrt(zeros)) / sqrt(count)
    else:
        deviations = [(value - mean) / span for value in values]  # In units of span, no square overflows.
        deviations.append(mean / span * sqrt(zeros))
        spread = span * sqrt(_dot(deviations, deviations) / count)
    if not isfinite(spread):
        raise ValueError("the data holds values so large that their sum overflows; use smaller units")
    return mean, spread


def _shuffled(items: "Iterable[_T]", seed: int) -> "list[_T]":
    """Shuffle in the same way on every run and every Python (Fisher-Yates, on Lehmer's generator)."""
    items = list(items)
    multiplier, modulus = 48271, 2147483647  # Park, Miller and Stockmeyer's
    state = 1 + (12344 + seed) % (modulus - 1)  # Any state but 0 will do.
    for i in range(len(items) - 1, 0, -1):
        state = state * multiplier % modulus
        j = state % (i + 1)
        items[i], items[j] = items[j], items[i]
    return items


class _Cholesky:
    """Solves A x = b for a symmetric A, by way of a lower triangle T with T T' = A.

    Each line of A is given as far as the diagonal. A singular A needs a little added there, and
    an indefinite one gives nonsense, which the caller must notice.
    """

    def __init__(self, A: "Iterable[_Floats]", ridges: "_Floats", b: "_Floats") -> None:
        done: list[tuple[Sequence[float], float, float]] = []
        for line, ridge in zip(A, ridges):
            z, square = _substitute(done, line)
            pivot = sqrt(max(line[-1] - square, 0.0) + ridge + _TINY)
            done.append((tuple(z) if _BY_DIST else z, square, pivot))  # math.dist would make the tuple every time.
        self.T = [list(t) + [pivot] for t, _, pivot in done]
        self.z: _Floats = []  # T z = b
        for line, value in zip(self.T, b):
            self.z.append((value - _dot(self.z, line)) / line[-1])

    def solve(self) -> "_Floats":
        """Return x, for which T'x = z."""
        z = self.z[:]
        x = []
        for line in reversed(self.T):
            value = z.pop() / line[-1]
            x.append(value)
            z = [p - value * q for p, q in zip(z, line)]
        return x[::-1]

    def remove(self, position: int) -> None:
        """Take one unknown and its equation out. Plane rotations make T a triangle once more."""
        del self.T[position]
        rotations: list[tuple[int, float, float]] = []
        for line in self.T[position:]:
            spare = _rotate(line, position, rotations)
            length = sqrt(line[-1] * line[-1] + spare * spare)
            rotations.append((len(line) - 1, line[-1] / length, spare / length))
            line[-1] = length
        _rotate(self.z, position, rotations)


def _substitute(done: "list[tuple[Sequence[float], float, float]]", line: "_Floats") -> "tuple[_Floats, float]":
    """Return the next line of T, short of its pivot, and that line's square.

    `done` has the same for the earlier lines, with their pivots.
    """
    z: _Floats = []
    zz = 0.0
    for (t, tt, pivot), value in zip(done, line):
        if _BY_DIST:  # 2 z.t = z.z + t.t - |z - t|**2, which is several times faster on long lines.
            r = math.dist(z, t)
            value = (value - 0.5 * (zz + tt - r * r)) / pivot
        else:
            value = (value - _dot(z, t)) / pivot
        z.append(value)
        zz += value * value
    return z, zz


def _rotate(line: "_Floats", position: int, rotations: "list[tuple[int, float, float]]") -> float:
    """Take one entry out of a line, rotate it into the entries after it, and return what is left of it."""
    spare = line.pop(position)
    for k, cos, sin in rotations:
        value = line[k]
        line[k] = cos * value + sin * spare
        spare = cos * spare - sin * value
    return spare


# ==================================================================================================
# 4. The Newton step (speed only)
# ==================================================================================================

_RIDGE = 256 * _EPS  # This share of Kii outweighs the rounding in the matrix, so that a singular one is solved.
_CUBED_SHARE = 100  # A Newton step takes as long as visits to about free**2 + free**3 / this many multipliers.
_NEWTON_STEPS = 3  # After these, fresh violators are worth more than another.


def _smo_with_newton(problem: _Problem, K: "_Matrix", tol: float, limit: float) -> int:
    """Run SMO, with a Newton step whenever SMO has cost as much as one. Return the pair steps."""
    steps = 0
    stride = len(K) // 2 + 1  # pair steps between two looks at the cost
    for _ in range(_NEWTON_STEPS):
        visits = 0
        while visits <= _newton_cost(len(problem.rising & problem.falling)):
            taken = _smo(problem, K, tol, int(min(stride, limit - steps)))
            steps += taken
            visits += taken * len(K)
            if taken < stride:
                return steps
        _newton(problem, K)
    return steps


def _newton_cost(free: int) -> float:
    """Return the time of a Newton step, counted in visits. A pair step visits each multiplier once."""
    return free**2 + free**3 / _CUBED_SHARE


def _newton(problem: _Problem, K: "_Matrix") -> None:
    """Move all the free multipliers at once, if that lowers the objective.

    Unscaled data or a large C makes the objective a long narrow valley, where pair steps
    zig-zag millions of times. One linear solve goes straight along it.
    """
    changes = [(i, value - problem.beta[i]) for i, value in _newton_values(problem, K)]
    E = _add_multiples(problem.E[:], [(change, K[i]) for i, change in changes])
    # A quadratic changes by the move times its mean slope. With a sigmoid kernel it may go up.
    if sum([change * (problem.E[i] + E[i]) for i, change in changes]) < 0:
        for i, change in changes:
            problem.move(i, change)
        problem.E = E


def _newton_values(problem: _Problem, K: "_Matrix") -> "_Terms":
    """Return values of the free multipliers that make their errors equal, as far as bounds allow.

    Follow the best move d to the first bound, leave that multiplier there, and solve again
    without it, until d is done. The first multiplier, the anchor, keeps the sum fixed by moving
    against the others, so we must also stop if that one meets a bound.
    """
    free = sorted(problem.free(), key=lambda i: -_leeway(problem, i))  # The last are the cheapest to remove.
    if len(free) < 2:
        return []
    system = _newton_system(problem, K, free[0], free[1:])
    values = [problem.beta[i] for i in free]
    stopped = []
    left = 1.0  # the share of d still to go
    while len(free) > 1:
        d = system.solve()
        d.insert(0, -sum(d))
        reach = [(problem.bound(i, s) - value) / s if s else inf for i, value, s in zip(free, values, d)]
        share = min(left, min(reach))
        values = [value + share * s for value, s in zip(values, d)]
        left -= share
        if not left > 0:
            break
        k = reach.index(share)
        i = free.pop(k)
        stopped.append((i, problem.bound(i, d[k])))
        del values[k]
        if k == 0:
            break
        system.remove(k - 1)
    return stopped + list(zip(free, values))


def _newton_system(problem: _Problem, K: "_Matrix", a: int, others: "list[int]") -> _Cholesky:
    """Return the equations of the others' best move, while the anchor a moves against them.

    They are A d = Ea - E, where Aij = Kij - Kia - Kaj + Kaa: the pair step, with a matrix for eta.
    """
    Ka = K[a]

    def line(count: int) -> "_Floats":
        Ki = K[others[count]]
        offset = Ka[a] - Ki[a]
        return [Ki[j] - Ka[j] + offset for j in others[: count + 1]]

    ridges = [_RIDGE * (abs(K[i][i]) + abs(Ka[a])) for i in others]
    return _Cholesky(map(line, range(len(others))), ridges, [problem.E[a] - problem.E[i] for i in others])


def _leeway(problem: _Problem, i: int) -> float:
    """Return how far a multiplier is from its nearer bound."""
    return min(problem.beta[i] - problem.low[i], problem.high[i] - problem.beta[i])


# ==================================================================================================
# 5. Points and kernels
# ==================================================================================================
# An interpreter is fastest when it compares one point with many. So points come in a _Points,
# whose class says how they are stored, and a kernel's values come a list at a time.


class _Point:
    """A scaled row. It has these values in these columns, and 0 in the others."""

    def __init__(
        self,
        columns: "Sequence[int]",
        values: "Sequence[float]",
        length: float = 0.0,
        direction: "Sequence[float]" = (),
    ) -> None:
        self.columns = columns
        self.values = values
        self.length = length  # Only _Polar has these two.
        self.direction = direction


class _Points:
    """Points, stored in one way. Its subclasses are the ways, and _storage chooses among them."""

    def __init__(self, points: "list[_Point]") -> None:
        self.points = points

    @staticmethod
    def point(values: "Sequence[float]") -> _Point:
        """Return the point that has these values, one for each column."""
        raise NotImplementedError

    @classmethod
    def point_from(cls, entries: "dict[int, float]", width: int) -> _Point:
        """Return the point that has these values by column, and 0 elsewhere."""
        return cls.point([entries.get(k, 0.0) for k in range(width)])

    @staticmethod
    def key(x: _Point) -> object:
        """Return what two points have in common only if they are the same."""
        return x.values

    def like(self, points: "list[_Point]") -> "_Points":
        """Return other points, stored in the same way."""
        return type(self)(points)

    def dots(self, x: _Point) -> "_Floats":
        """Return x.z for each point z."""
        raise NotImplementedError

    def gaussians(self, x: _Point, gamma: float) -> "_Floats":
        """Return exp(-gamma |x - z|**2) for each point z."""
        raise NotImplementedError

    def cost(self) -> int:
        """Return the time that leaving one point out of a comparison saves, counted in columns."""
        raise NotImplementedError

    def project(self, w: "_Floats") -> "_Floats":
        """Return w.z for each point z."""
        raise NotImplementedError

    def project_one(self, w: "_Floats", j: int) -> float:
        """Return w.z for the point z at position j."""
        raise NotImplementedError

    def add_to(self, w: "_Floats", terms: "_Terms") -> "_Floats":
        """Return w + the sum of factor * the point at that position. The list passed as w may be overwritten."""
        raise NotImplementedError


class _Dense(_Points):
    """Points with a value in every column.

    Its loops make their results in a second pass. Kept floats then lie together, and not among
    the loops' garbage, which would leave MicroPython's heap too full of holes to use.
    """

    def __init__(self, points: "list[_Point]") -> None:
        super().__init__(points)
        self.values = [z.values for z in points]

    @staticmethod
    def point(values: "Sequence[float]") -> _Point:
        return _Point(range(len(values)), tuple(values))

    def dots(self, x: _Point) -> "_Floats":
        dots = [_dot(x.values, z) for z in self.values]
        return [xz + 0.0 for xz in dots]

    def gaussians(self, x: _Point, gamma: float) -> "_Floats":
        g = -gamma
        if _BY_DIST:
            return [exp(g * r * r) for r in map(math.dist, [x.values] * len(self.values), self.values)]
        values = list(x.values)
        squares = [0.0] * len(self.values)
        for j, z in enumerate(self.values):
            square = 0.0
            for k in range(len(values)):
                difference = values[k] - z[k]
                square += difference * difference
            squares[j] = square
        return [exp(g * square) for square in squares]

    def cost(self) -> int:
        return len(self.points[0].columns)

    def project(self, w: "_Floats") -> "_Floats":
        return self.dots(self.point(w))

    def project_one(self, w: "_Floats", j: int) -> float:
        return _dot(self.values[j], w)

    def add_to(self, w: "_Floats", terms: "_Terms") -> "_Floats":
        return _add_multiples(w, [(factor, self.values[j]) for j, factor in terms])


class _Polar(_Dense):
    """Dense points that also know their lengths and directions, so that math.dist can give dot products.

    x.z = |x| |z| (1 - r**2 / 2), where r is the distance between the two directions. This is for
    speed only: it is two to six times faster than a loop.
    """

    def __init__(self, points: "list[_Point]") -> None:
        super().__init__(points)
        self.lengths = [z.length for z in points]
        self.directions = [z.direction for z in points]

    @staticmethod
    def point(values: "Sequence[float]") -> _Point:
        length = math.hypot(*values)
        divisor = length or 1.0
        direction = tuple([value / divisor for value in values])
        return _Point(range(len(values)), tuple(values), length, direction)

    def dots(self, x: _Point) -> "_Floats":
        half = x.length / 2
        distances = map(math.dist, [x.direction] * len(self.directions), self.directions)
        return [half * length * (2.0 - r * r) for length, r in zip(self.lengths, distances)]


_NEAR = 1 / 1024  # A square distance below this share of x.x has lost three digits by subtraction.


class _Sparse(_Points):
    """Points that hold only their values that are not 0. Time and memory follow those."""

    def __init__(self, points: "list[_Point]") -> None:
        super().__init__(points)
        self.index: dict[int, list[tuple[int, float]]] = {}  # These two are filled in when first needed.
        self.squares: _Floats = []

    @staticmethod
    def point(values: "Sequence[float]") -> _Point:
        columns = [k for k, value in enumerate(values) if value]
        return _Point(tuple(columns), tuple([values[k] + 0.0 for k in columns]))

    @classmethod
    def point_from(cls, entries: "dict[int, float]", width: int) -> _Point:
        columns = sorted([k for k in entries if entries[k]])
        return _Point(tuple(columns), tuple([entries[k] for k in columns]))

    @staticmethod
    def key(x: _Point) -> object:
        return x.columns, x.values

    def dots(self, x: _Point) -> "_Floats":
        return self.add_dots([0.0] * len(self.points), x.columns, x.values)

    def add_dots(self, totals: "_Floats", columns: "Sequence[int]", values: "Sequence[float]") -> "_Floats":
        """Add each point's dot product with these values to its total, in place."""
        index = self.index or self.build_index()
        for k, value in zip(columns, values):
            for j, other in index.get(k, ()):
                totals[j] += value * other
        return totals

    def build_index(self) -> "dict[int, list[tuple[int, float]]]":
        """List, for each column, the positions and values of the points that have it."""
        index: dict[int, list[tuple[int, float]]] = {}
        for j, z in enumerate(self.points):
            for k, value in zip(z.columns, z.values):
                index.setdefault(k, []).append((j, value))
        self.index = index  # Only now, so that no other thread sees half an index.
        return index

    def gaussians(self, x: _Point, gamma: float) -> "_Floats":
        """Use |x - z|**2 = x.x + z.z - 2 x.z, except for near neighbours, where that loses its digits."""
        self.squares = self.squares or [_dot(z.values, z.values) for z in self.points]
        xx = _dot(x.values, x.values)
        rests = self.add_dots(self.squares[:], x.columns, [-2.0 * value for value in x.values])  # z.z - 2 x.z
        least = _NEAR * xx - xx  # Below this, xx + rest is the square of a near neighbour.
        g = -gamma
        pairs = zip(rests, self.points)
        return [exp(g * (xx + rest if rest > least else _square_distance(x, z))) for rest, z in pairs]

    def cost(self) -> int:
        return 0  # The index serves all the points at once.

    def project(self, w: "_Floats") -> "_Floats":
        return [self.project_one(w, j) for j in range(len(self.points))]

    def project_one(self, w: "_Floats", j: int) -> float:
        z = self.points[j]
        total = 0.0
        for k, value in zip(z.columns, z.values):
            total += value * w[k]
        return total

    def add_to(self, w: "_Floats", terms: "_Terms") -> "_Floats":
        for j, factor in terms:
            z = self.points[j]
            for k, value in zip(z.columns, z.values):
                w[k] += factor * value
        return w


def _square_distance(x: _Point, z: _Point) -> float:
    differences = dict(zip(x.columns, x.values))
    for k, value in zip(z.columns, z.values):
        differences[k] = differences.get(k, 0.0) - value
    return sum([d * d for d in differences.values()])


_CALL_COST = 200  # A call of a kernel function takes at least as long as this many columns.


class _Objects(_Points):
    """Points that only the caller's kernel function looks into. Their values may be anything."""

    @staticmethod
    def point(values: "Sequence[float]") -> _Point:
        return _Point((), values)

    @staticmethod
    def key(x: _Point) -> object:
        return id(x.values)

    def cost(self) -> int:
        return _CALL_COST


def _careful_sum(points: _Points, terms: "_Terms", width: int) -> "_Floats":
    """Return w, the sum of coefficient * the point at that position, even where large terms cancel."""
    columns: dict[int, list[tuple[float, float]]] = {}
    for j, beta in terms:
        z = points.points[j]
        for k, value in zip(z.columns, z.values):
            columns.setdefault(k, []).append((beta, value))
    return _spread_out([(k, _careful_dot(*zip(*pairs))) for k, pairs in columns.items()], width)


class _Kernel:
    """K(x, z), the likeness of two points.

    A new kernel is a subclass, with a line in _KERNELS and one in tune's _GRID_POWERS. A function of
    x.z needs only of_dots. Any other needs `values`, `diagonal`, and a method of each _Points to call.
    """

    ignores_origin = False  # whether K stays the same when all points move together
    grows = True  # whether K is known to grow with the points, so that scaling them cures an overflow
    is_dot_product = False  # whether K is x.z itself, so that a weight vector can stand for many points
    by_dot_products = True  # whether K is a function of x.z

    def __init__(self, gamma: float, degree: int, coef0: float) -> None:
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0

    def of_dots(self, dots: "_Floats") -> "_Floats":
        """Return K for each of these values of x.z."""
        raise NotImplementedError

    def values(self, x: _Point, points: _Points) -> "_Floats":
        """Return K(x, z) for each point z."""
        return self.of_dots(points.dots(x))

    def diagonal(self, points: _Points) -> "_Floats":
        """Return K(z, z) for each point z."""
        return self.of_dots([_dot(z.values, z.values) for z in points.points])

    def is_convex(self) -> bool:
        """Say whether every problem is sure to have one minimum, which SMO finds from any start."""
        return False


class _Linear(_Kernel):
    is_dot_product = True

    def of_dots(self, dots: "_Floats") -> "_Floats":
        return dots

    def is_convex(self) -> bool:
        return True


class _Polynomial(_Kernel):
    def of_dots(self, dots: "_Floats") -> "_Floats":
        gamma = self.gamma
        degree = self.degree
        coef0 = self.coef0
        try:
            return [(gamma * xz + coef0) ** degree for xz in dots]
        except OverflowError:  # Only CPython raises this; the others give inf.
            return [inf] * len(dots)

    def is_convex(self) -> bool:
        return self.coef0 >= 0


class _Sigmoid(_Kernel):
    grows = False

    def of_dots(self, dots: "_Floats") -> "_Floats":
        gamma = self.gamma
        coef0 = self.coef0
        return [tanh(gamma * xz + coef0) for xz in dots]


class _Gaussian(_Kernel):
    ignores_origin = True
    grows = False
    by_dot_products = False

    def values(self, x: _Point, points: _Points) -> "_Floats":
        return points.gaussians(x, self.gamma)

    def diagonal(self, points: _Points) -> "_Floats":
        return [1.0] * len(points.points)

    def is_convex(self) -> bool:
        return True


class _Custom(_Kernel):
    """The caller's own function, of which we know only that it is symmetric."""

    grows = False
    by_dot_products = False

    def __init__(self, function: "_Function", gamma: float) -> None:
        super().__init__(gamma, 0, 0.0)
        self.function = function

    def values(self, x: _Point, points: _Points) -> "_Floats":
        results = [self.function(x.values, z.values) for z in points.points]
        return list(_reals(results, "the kernel function's results"))

    def diagonal(self, points: _Points) -> "_Floats":
        return [self.values(z, points.like([z]))[0] for z in points.points]


_KERNELS = {"linear": _Linear, "poly": _Polynomial, "rbf": _Gaussian, "sigmoid": _Sigmoid}

_SPARSE_COST = 4  # A value in a sparse point takes as long as this many columns of a dense one,
_SPARSE_OVERHEAD = 16  # and each kernel value as long as this many more.


def _storage(kernel: _Kernel, filled: float, width: int, polar: bool = True) -> "type[_Points]":
    """Choose the fastest way to store points, of whose columns `filled` are not 0 on average."""
    if isinstance(kernel, _Custom):
        return _Objects
    if _SPARSE_COST * filled + _SPARSE_OVERHEAD < width:
        return _Sparse
    if polar and kernel.by_dot_products and _BY_DIST:
        return _Polar
    return _Dense


_FLOAT_BYTES = 9 if _PYPY else 41  # what a float in a list really takes, with the list's spare room
_HEAP_SHARE = 1 / 4  # MicroPython's heap is small, so there we take at most this much of the largest free block.
_STRIP_OVERHEAD = 12  # A strip's list and its entries in the cache's dicts take as much as this many floats.
_COPY_COST = 24  # Picking a value out of its mirror image takes as long as this many columns of a kernel value.


def _budget(megabytes: float) -> float:
    """Return how many kernel values fit in so much memory."""
    size = megabytes * 1e6
    while _MICROPYTHON:
        try:
            size = _HEAP_SHARE * len(bytearray(int(size)))
            break
        except (MemoryError, OverflowError):
            size /= 2
    return size / _FLOAT_BYTES


class _Cache:
    """Gives out the kernel matrix in strips, and keeps the most recently used within a budget.

    The points come in groups. A strip is the kernel values of one point with all of one group, so
    the strip of a point with its own class serves every machine of that class.
    """

    def __init__(self, kernel: _Kernel, groups: "list[_Points]", budget: float) -> None:
        self.kernel = kernel
        self.groups = groups
        self.diagonals = [kernel.diagonal(group) for group in groups]
        self.budget = budget
        self.reserved = 0.0  # the part of the budget that the working set has taken
        self.size = 0
        self.shelves: dict[tuple[int, int], dict[int, _Floats]] = {}  # shelves[g, h][p] is a strip
        self.last_used: dict[tuple[int, int, int], int] = {}
        self.clock = 0
        self.queue: list[tuple[int, tuple[int, int, int]]] = []  # last_used as it once stood, the stalest last

    def strip(self, g: int, p: int, h: int) -> "_Floats":
        """Return the kernel values of point p of group g with the points of group h."""
        strip = self.shelves.get((g, h), {}).get(p)
        if strip is None:
            self.size += len(self.groups[h].points) + _STRIP_OVERHEAD
            self.trim()
            strip = self.work_out(g, p, h)
            self.shelves.setdefault((g, h), {})[p] = strip
        self.clock += 1
        self.last_used[g, p, h] = self.clock
        return strip

    def work_out(self, g: int, p: int, h: int) -> "_Floats":
        """Make a strip. K is symmetric, so where it pays, copy the values that other strips hold already."""
        x = self.groups[g].points[p]
        others = self.groups[h]
        mirror = self.shelves.get((h, g), {})
        if len(mirror) * others.cost() <= len(others.points) * _COPY_COST:
            return self.kernel.values(x, others)
        missing = [z for q, z in enumerate(others.points) if q not in mirror]
        fresh = iter(self.kernel.values(x, others.like(missing)))
        return [mirror[q][p] if q in mirror else next(fresh) for q in range(len(others.points))]

    def reserve(self, values: float) -> None:
        """Leave room for this many values that are kept elsewhere."""
        self.reserved = values
        self.trim()

    def trim(self) -> None:
        """While the strips are over their budget, drop the stalest."""
        while self.size > self.budget - self.reserved and self.last_used:
            if not self.queue:
                self.queue = sorted([(time, key) for key, time in self.last_used.items()], reverse=True)
            time, key = self.queue.pop()
            if self.last_used.get(key) == time:  # Otherwise it has been used since, and is fresher than the rest.
                self.drop(*key)

    def drop(self, g: int, p: int, h: int) -> None:
        del self.last_used[g, p, h]
        self.size -= len(self.shelves[g, h].pop(p)) + _STRIP_OVERHEAD
        if not self.shelves[g, h]:
            del self.shelves[g, h]

    def drop_between(self, a: int, b: int) -> None:
        """Drop the strips that join two groups."""
        for g, h in (a, b), (b, a):
            for p in list(self.shelves.get((g, h), ())):
                self.drop(g, p, h)


# ==================================================================================================
# 6. Large problems
# ==================================================================================================
# Each step of SMO passes over every multiplier, which an interpreter cannot afford. But hold all
# except a few dozen, a working set, and what is left is a _Problem of the same form. So _Solver
# runs SMO on the worst violators alone, and only then has a _Keeper update the other errors.
#
# Two words tell of rounding. The noise is the error in one sum that is worked out afresh, and
# the drift is what all the updates since then have added to it.
#
# T. Joachims, "Making Large-Scale SVM Learning Practical", Advances in Kernel Methods (1999).


def _noise(terms: "_Terms", diagonal: "_Floats") -> float:
    """Estimate the rounding error in a sum of beta_j Kij, taking sqrt(Kii Kjj) as the size of Kij."""
    largest = max([abs(diagonal[j]) for j, _ in terms], default=0.0)
    return _EPS * sqrt(largest) * sqrt(sum([beta * abs(diagonal[j]) * beta for j, beta in terms]))


class _Keeper:
    """Keeps the sums K beta for a solver, which itself knows nothing of points or kernels.

    Its points are those of a few groups in the cache, one group after another. Multiplier i
    belongs to point places[i]. Several can share a point: duplicate rows do, and the two
    multipliers of a regression row. So the rows a, a, b of one class and c, d of another have the
    points a, b, c, d and the places 0, 0, 1, 2, 3.
    """

    def __init__(self, cache: _Cache, groups: "Sequence[int]", places: "list[int]") -> None:
        self.cache = cache
        self.places = places
        self.points = [x for g in groups for x in cache.groups[g].points]
        diagonal = [value for g in groups for value in cache.diagonals[g]]
        self.diagonal = [diagonal[place] for place in places]  # Kii, for each multiplier
        self.sweeps = False  # whether many updates should come between two looks at all the sums
        self.worth_keeping = 0  # free multipliers that stay in the working set, just to save working out their K again

    def few(self, members: "Iterable[int]") -> _Points:
        """Return the points of some multipliers."""
        return self.cache.groups[0].like([self.points[self.places[i]] for i in members])

    def block(self, some: "list[int]", others: "list[int]") -> "_Matrix":
        """Return the part of K where some multipliers meet others."""
        few = self.few(others)
        return [self.cache.kernel.values(self.points[self.places[i]], few) for i in some]

    def update(self, changes: "_Terms") -> None:
        """Add K times these changes in beta to the sums."""
        raise NotImplementedError

    def recompute(self, terms: "_Terms") -> float:
        """Work the sums out afresh from these values of beta, and return their noise."""
        raise NotImplementedError

    def sums(self) -> "_Floats":
        raise NotImplementedError

    def one_sum(self, i: int) -> float:
        """Return one multiplier's sum. Only a keeper that sweeps is asked."""
        raise NotImplementedError


_WHOLE_STRIPS = 8  # Where a strip is at most this many times a block's width, we take it whole and keep it.
_WORKING_FLOATS = 1.5  # A working set takes this many floats for each entry of its K, with the Newton step's.


class _StripKeeper(_Keeper):
    """Keeps a sum for each point, and updates them all with strips of K."""

    def __init__(self, cache: _Cache, groups: "Sequence[int]", places: "list[int]") -> None:
        super().__init__(cache, groups, places)
        self.groups = groups
        self.addresses = [(g, p) for g in groups for p in range(len(cache.groups[g].points))]  # in the cache
        self.totals = [[0.0] * len(cache.groups[g].points) for g in groups]

    def line(self, place: int) -> "_Floats":
        """Return the kernel values of one point with all of them."""
        g, p = self.addresses[place]
        strips = [self.cache.strip(g, p, h) for h in self.groups]
        return sum(strips[1:], strips[0])

    def block(self, some: "list[int]", others: "list[int]") -> "_Matrix":
        self.cache.reserve(_WORKING_FLOATS * len(others) * len(others))
        if len(self.points) > _WHOLE_STRIPS * len(others):
            return super().block(some, others)
        places = [self.places[j] for j in others]
        lines = (self.line(self.places[i]) for i in some)
        return [[line[place] for place in places] for line in lines]

    def update(self, changes: "_Terms") -> None:
        merged: dict[int, float] = {}
        for i, change in changes:
            place = self.places[i]
            merged[place] = merged.get(place, 0.0) + change
        moved = [(change, self.addresses[place]) for place, change in merged.items()]
        strip = self.cache.strip
        for k, h in enumerate(self.groups):
            self.totals[k] = _add_multiples(self.totals[k], ((change, strip(g, p, h)) for change, (g, p) in moved))

    def recompute(self, terms: "_Terms") -> float:
        self.totals = [[0.0] * len(totals) for totals in self.totals]
        self.update(_shuffled(terms, 0))  # Mixed signs keep the running totals small, and so their rounding.
        return _noise(terms, self.diagonal)

    def sums(self) -> "_Floats":
        totals = sum(self.totals[1:], self.totals[0])
        return [totals[place] for place in self.places]


_FEWEST_SWEPT = 500  # With fewer multipliers, a look at all their sums costs less than a working set's K.


class _WeightKeeper(_Keeper):
    """For the linear kernel, keeps only w = sum_j beta_j x_j. Any one sum then costs a dot product."""

    def __init__(self, cache: _Cache, groups: "Sequence[int]", places: "list[int]", width: int) -> None:
        super().__init__(cache, groups, places)
        self.all = self.few(range(len(places)))
        self.w = [0.0] * width
        if len(places) < _FEWEST_SWEPT:
            self.worth_keeping = len(places)
        else:
            self.sweeps = True
            self.worth_keeping = self.all.cost()  # The wider the points, the dearer their K.

    def update(self, changes: "_Terms") -> None:
        self.w = self.all.add_to(self.w, changes)

    def recompute(self, terms: "_Terms") -> float:
        self.w = _careful_sum(self.all, terms, len(self.w))
        largest = max([self.diagonal[j] for j, _ in terms], default=0.0)
        return _EPS * sqrt(_dot(self.w, self.w)) * sqrt(largest)  # Only that of w.x is left.

    def sums(self) -> "_Floats":
        return self.all.project(self.w)

    def one_sum(self, i: int) -> float:
        return self.all.project_one(self.w, i)


class _Unsolvable(ValueError):
    """Rounding or overflow puts the answer out of reach."""


class _Effort:
    """How far to take a problem, whom to tell on the way, and what to advise if it cannot be solved."""

    def __init__(self, tol: float, limit: float, report: "Callable[[int, float], None]", cures: "list[str]") -> None:
        self.tol = tol
        self.limit = limit  # of pair steps
        self.report = report  # It is told the steps so far, and the gap.
        self.cures = cures  # ways to make the numbers smaller, the likeliest first

    def overflowed(self) -> "NoReturn":
        cures = self.cures + ["smaller weights"]
        raise _Unsolvable(f"the numbers overflow; use {cures[0]}")

    def gave_up(self, gap: float, noise: float) -> "NoReturn":
        cures = " or ".join(self.cures + ["a larger tol"])
        raise _Unsolvable(
            f"the fit reached a gap of {gap:.3g}, but rounding errors of about {noise:.1g} "
            f"put tol={self.tol} out of reach; use {cures}"
        )


_DOUBT = 1000  # Estimates of rounding are rough, so we act only on what is this many times larger or smaller.
_FIRST_CHECKPOINT = 16  # rounds; early ones are too erratic to judge
_REAL_FALL = 0.9  # What stays above this share of its old size has not really fallen.


class _Watch:
    """Decides when to give up. It judges whenever the rounds have doubled, by what their later half gained.

    A falling gap is progress. So is a falling objective, unless rounding dwarfs tol: then steps
    that the arithmetic can still resolve would crawl on for ever.
    """

    def __init__(self, problem: _Problem, targets: "_Floats", diagonal: "_Floats", tol: float) -> None:
        self.problem = problem
        self.targets = targets
        self.diagonal = diagonal
        self.tol = tol
        self.rounds = 0
        self.checkpoint = _FIRST_CHECKPOINT
        self.best_gap = inf
        self.earlier_gap = inf
        self.earlier_objective = inf

    def stalled(self, gap: float) -> bool:
        """Count one more round, which left this gap, and say whether more are hopeless."""
        self.rounds += 1
        self.best_gap = min(self.best_gap, gap)
        if self.rounds < self.checkpoint:
            return False
        beta = self.problem.beta
        objective = (_dot(beta, self.problem.E) - _dot(beta, self.targets)) / 2
        gap_fell = self.best_gap < _REAL_FALL * self.earlier_gap
        objective_fell = objective + _DOUBT * _EPS * abs(objective) < self.earlier_objective
        dwarfed = _noise(_terms(beta), self.diagonal) > _DOUBT * self.tol
        self.checkpoint *= 2
        self.earlier_gap = self.best_gap
        self.earlier_objective = objective
        return not gap_fell and (dwarfed or not objective_fell)


_NEWCOMERS = 24  # Violators that join each working set: more waste pair steps, and fewer waste rounds.
_GROWTH = 1 / 4  # A large set is costly to solve, so it takes this share of its size more.
_ALWAYS_ALLOWED = 100  # A working set may be this large whatever the budget. It takes half a megabyte.
_WORKING_SHARE = 3 / 4  # of the budget, at most, goes to the working set, so that the cache is never empty
_MOST_STAYING = 7 / 8  # of the largest set, so that there is always room for newcomers
_ONE_SET = 64  # Up to this many multipliers, rounds cost more than they save.


class _WorkingSet:
    """The multipliers that SMO is moving, and the kernel matrix among them. Some stay from one round to the next."""

    def __init__(self, budget: float) -> None:
        self.members: list[int] = []
        self.K: _Matrix = []
        self.most = max(_ALWAYS_ALLOWED, int(sqrt(_WORKING_SHARE * budget / _WORKING_FLOATS)))

    def room(self, least: float = 0) -> int:
        """Return how many newcomers to take."""
        wanted = max(_NEWCOMERS + _GROWTH * len(self.members), least)
        return int(min(wanted, self.most - len(self.members)))

    def admit(self, newcomers: "list[int]", keeper: _Keeper) -> None:
        members = newcomers + self.members
        K = keeper.block(newcomers, members)
        for k, known in enumerate(self.K, len(newcomers)):
            known[:0] = [Ki[k] for Ki in K]  # K is symmetric.
        self.members = members
        self.K = K + self.K

    def keep(self, positions: "list[int]") -> None:
        """Let all but the members at these positions go."""
        positions = positions[: int(_MOST_STAYING * self.most)]
        self.members = [self.members[k] for k in positions]
        lines = [self.K[k] for k in positions]
        # Adding 0 makes new floats, side by side in memory. A large set's pair steps then take half the time.
        self.K = [[line[k] + 0.0 for k in positions] for line in lines]


class _Solution:
    """What a solver found, and how it went."""

    def __init__(self, problem: _Problem, steps: int, gap: float, delicate: bool) -> None:
        self.beta = problem.beta
        self.E = problem.E
        self.bias = _bias(problem)
        self.steps = steps
        self.gap = gap  # in the same unit as tol
        self.delicate = delicate  # whether the drift grew so large that the sums had to be worked out afresh


_MOST_RECOMPUTED = 8  # times that the sums are worked out afresh; one or two do, unless the gap is only rounding
_NOISE_MARGIN = 4  # A gap is the difference of two errors, and each may be off by twice its estimate.
_AIM = 0.9  # A working set aims a little under tol, so that rounding does not cost another round,
_ROUND_GAIN = 8  # but at no less than its own gap over this, since the others' errors are about to change.
_BATCH = 1 / 64  # To reach its sum, a start fills this share of the boxes between two looks at the errors.


class _Solver:
    """Solves a large problem as a series of small ones.

    It can solve one problem after another on the same points. Each starts from the last solution,
    since that of another C, or of slightly different rows, is not far off.
    """

    def __init__(self, keeper: _Keeper, budget: float) -> None:
        size = len(keeper.diagonal)
        self.keeper = keeper
        self.problem = _Problem([0.0] * size, [0.0] * size, [0.0] * size, [])
        self.targets: _Floats = []
        self.working = _WorkingSet(budget)
        self.drift = 0.0
        self.steps = 0
        self.visited: set[int] = set()  # the multipliers that have been in a working set

    def pose(self, targets: "_Floats", low: "_Floats", high: "_Floats", total: float = 0.0) -> None:
        """Set the next problem, and find a beta that lies in its boxes and sums to total.

        The first classifier starts at beta = 0, where E = -targets, and has no sum to make up.
        """
        last = self.problem
        beta = last.beta[:]
        changes = []
        for i, old in _terms(last.beta):
            beta[i] = _carried_over(last, i, low[i], high[i])
            if beta[i] != old:
                changes.append((i, beta[i] - old))
        self.problem = _Problem(beta, low, high, [])
        self.targets = targets
        self.steps = 0
        while True:
            self.update(changes)
            self.refresh()
            changes = _make_up_sum(self.problem, total)
            if not changes:
                return

    def solve(self, effort: _Effort, unit: float = 1.0) -> _Solution:
        """Run rounds until the gap is within tol, in multiples of unit, or the steps reach their limit."""
        tol = effort.tol * unit
        watch = _Watch(self.problem, self.targets, self.keeper.diagonal, tol)
        recomputed = 0
        size = sum(self.keeper.diagonal)
        while True:
            if not isfinite(size + sum(self.problem.E) + self.drift):
                effort.overflowed()
            gap = _gap(self.problem)
            effort.report(self.steps, gap / unit)
            solved = gap <= tol
            if not solved and self.steps < effort.limit:
                if watch.stalled(gap):
                    effort.gave_up(watch.best_gap / unit, self.noise() / unit)
                self.round(tol, effort.limit)
            elif solved and _DOUBT * self.drift > tol:  # The drift may have faked this gap.
                noise = self.keeper.recompute(_terms(self.problem.beta))
                self.drift = 0.0
                recomputed += 1
                if _NOISE_MARGIN * noise > tol or recomputed > _MOST_RECOMPUTED:
                    effort.gave_up(gap / unit, max(noise, self.noise()) / unit)
            else:
                break
            self.refresh()
        self.working.keep([])
        _settle(self.problem, self.keeper.diagonal, tol)
        return _Solution(self.problem, self.steps, gap / unit, recomputed > 0)

    def round(self, tol: float, limit: float) -> None:
        """Improve the worst violators or, where updates are cheap, all of them."""
        everyone = range(len(self.targets))
        if len(everyone) <= _ONE_SET:
            self.improve(everyone, tol, limit)
        elif self.sweep_pays():
            self.sweep(tol, limit)
        else:
            self.improve(self.violators(tol), tol, limit)

    def worst(self, count: int) -> "list[int]":
        """Return those outside the working set that most want to move, half each way."""
        inside = set(self.working.members)
        return _worst(self.problem, +1, count // 2, inside) + _worst(self.problem, -1, count // 2, inside)

    def violators(self, tol: float) -> "list[int]":
        """Return the newcomers for one round."""
        problem = self.problem
        worst = self.worst(self.working.room())
        if not self.working.members:  # A violator needs a partner, even one that is content.
            return worst
        b = _bias(problem)
        return [i for i in worst if _violates(problem, i, b, -tol)]

    def sweep_pays(self) -> bool:
        """Say whether a look at all n errors costs more than a working set, which is about its size squared."""
        return self.keeper.sweeps and len(self.working.members) ** 2 < len(self.targets)

    def sweep(self, tol: float, limit: float) -> None:
        """Go through all the violators in random order, and fill working sets with those that still violate."""
        problem = self.problem
        E = problem.E
        b = _bias(problem)
        slack = tol / 2  # Two that are this far out, on opposite sides, violate by tol.
        suspects = [i for i in problem.rising if E[i] < -b] + [i for i in problem.falling if E[i] > -b]
        newcomers = self.worst(self.working.room(2 * _NEWCOMERS))
        room = self.working.room()
        for i in _shuffled(suspects, self.steps):
            if len(newcomers) >= room:
                b = self.improve(newcomers, tol, limit)
                newcomers = []
                room = self.working.room()
                if not self.sweep_pays():
                    break
            E[i] = self.keeper.one_sum(i) - self.targets[i]
            if _violates(problem, i, b, slack):
                newcomers.append(i)
        if newcomers or self.working.members:
            self.improve(newcomers, tol, limit)

    def improve(self, newcomers: "Iterable[int]", tol: float, limit: float) -> float:
        """Run SMO on the working set with these newcomers, and return the bias that it suggests."""
        whole = self.problem
        self.working.admit(sorted(set(newcomers) - set(self.working.members)), self.keeper)
        members = self.working.members
        part = _Problem(
            [whole.beta[i] for i in members],
            [whole.low[i] for i in members],
            [whole.high[i] for i in members],
            [whole.E[i] for i in members],
        )
        aim = _AIM * tol
        if len(members) < len(whole.beta):
            aim = max(aim, _gap(part) / _ROUND_GAIN)
        steps = _smo_with_newton(part, self.working.K, aim, limit - self.steps)
        self.steps += steps

        changes = []
        for i, beta, error in zip(members, part.beta, part.E):
            whole.E[i] = error
            if beta != whole.beta[i]:
                changes.append((i, beta - whole.beta[i]))
                whole.place(i, beta)
        self.update(changes)
        self.visited.update(members)
        self.working.keep(part.free()[: self.staying(steps)])
        return _bias(part)

    def staying(self, steps: int) -> int:
        """Return how many free multipliers should stay in a working set that has just taken so many steps.

        Multipliers that need many steps pull on each other, and settle only if they are moved together.
        So one stays for each of those steps, and more as the whole fit's steps per multiplier grow.
        The square is what did best on public data, from easy fits to those with a thousand free.
        """
        strain = self.steps / len(self.visited)
        return max(steps, int((2 * strain) ** 2), self.keeper.worth_keeping)

    def update(self, changes: "_Terms") -> None:
        """Tell the keeper of changes that have been made in beta."""
        beta = self.problem.beta
        self.keeper.update(changes)
        self.drift += _noise([(i, abs(beta[i]) + abs(change)) for i, change in changes], self.keeper.diagonal)

    def refresh(self) -> None:
        """Bring the whole error cache up to date."""
        self.problem.E = [total - t for total, t in zip(self.keeper.sums(), self.targets)]

    def noise(self) -> float:
        return _noise(_terms(self.problem.beta), self.keeper.diagonal)


def _carried_over(last: _Problem, i: int, low: float, high: float) -> float:
    """Return where a multiplier that is not 0 starts in its new box. One that was at a bound follows that bound."""
    beta = last.beta[i]
    if beta == last.low[i]:
        return low
    if beta == last.high[i]:
        return high
    return min(max(beta, low), high)


def _sum_rounding(beta: "_Floats") -> float:
    """Return how far rounding alone can have taken the sum of these multipliers: a few last digits of each."""
    return 16 * _EPS * sum(map(abs, beta))


def _make_up_sum(problem: _Problem, total: float) -> "list[tuple[int, float]]":
    """Bring the sum of beta nearer to total, by a batch of those that most want to move that way."""
    missing = total - sum(problem.beta)
    rounding = _sum_rounding(problem.beta)
    if abs(missing) <= rounding:
        return []
    changes = []
    for i in _worst(problem, missing, _NEWCOMERS + int(_BATCH * len(problem.beta))):
        step = min(missing, problem.bound(i, missing) - problem.beta[i], key=abs)
        problem.move(i, step)
        changes.append((i, step))
        missing -= step
        if abs(missing) <= rounding:
            break
    return changes


def _settle(problem: _Problem, diagonal: "_Floats", tol: float) -> None:
    """Put on its bound any multiplier that only rounding keeps off it, since a free one would fix the bias."""
    rounding = _sum_rounding(problem.beta)
    for i in problem.free():
        leeway = _leeway(problem, i)
        if leeway <= rounding and _DOUBT * leeway * abs(diagonal[i]) <= tol:  # No error will notice.
            problem.place(i, min(problem.low[i], problem.high[i], key=lambda bound: abs(bound - problem.beta[i])))


def _worst(problem: _Problem, direction: float, count: int, but: "Container[int]" = ()) -> "list[int]":
    """Return the few that most want to move in this direction, without sorting them all."""
    E = problem.E
    sign = math.copysign(1.0, direction)
    cut = inf
    worst = []
    for i in problem.rising if sign > 0 else problem.falling:
        if sign * E[i] < cut and i not in but:
            worst.append((sign * E[i], i))
            if len(worst) > 2 * count:
                worst = sorted(worst)[:count]
                cut = worst[-1][0]
    return [i for _, i in sorted(worst)[:count]]


def _violates(problem: _Problem, i: int, b: float, slack: float) -> bool:
    """Say whether a multiplier breaks the KKT conditions for the bias b by more than slack."""
    error = problem.E[i] + b
    return (error < -slack and i in problem.rising) or (error > slack and i in problem.falling)


# ==================================================================================================
# 7. Machines
# ==================================================================================================
# Each function here poses one kind of machine as the problem of section 1. bounds[i] is row i's
# own C. A new kind of machine is such a function, a _Task that calls it (section 10), and a model
# that is listed in _MODELS (section 12). A new parameter has a line in _NUMBER_RULES and one in _Settings.

_INLIER_MARGIN = 256  # times the noise: a long sum, taken in another order, rounds this much more at worst


def _classify(solver: _Solver, y: "_Floats", bounds: "_Floats", effort: _Effort) -> _Solution:
    """The targets are the labels, +1 or -1, and each box runs from 0 to the label times C."""
    low = [-C if label < 0 else 0.0 for label, C in zip(y, bounds)]
    high = [C if label > 0 else 0.0 for label, C in zip(y, bounds)]
    solver.pose(y, low, high)
    return solver.solve(effort)


def _regress(
    solver: _Solver, y: "_Floats", bounds: "_Floats", epsilon: float, unit: float, effort: _Effort
) -> _Solution:
    """Give each row two multipliers: one pulls its score up to y - epsilon, one down to y + epsilon.

    The row's coefficient is their sum. tol is in multiples of unit.
    """
    mean, _ = _moments(y)  # An offset in y would only cost digits, so the bias takes it.
    targets = [value - mean - epsilon for value in y] + [value - mean + epsilon for value in y]
    zeros = [0.0] * len(y)
    solver.pose(targets, zeros + [-C for C in bounds], bounds + zeros)
    solution = solver.solve(effort, unit)
    solution.beta = [up + down for up, down in zip(solution.beta, solution.beta[len(y) :])]
    solution.bias += mean
    return solution


def _enclose(solver: _Solver, bounds: "_Floats", nu: float, effort: _Effort) -> _Solution:
    """The targets are 0, the boxes are [0, C], and the multipliers sum to nu times all the Cs."""
    zeros = [0.0] * len(bounds)
    solver.pose(zeros, zeros, bounds, nu * sum(bounds))
    solution, unit = _solve_relative_to_bias(solver, effort)
    # Rows on the boundary score 0, give or take the gap and rounding. Make them all inliers.
    noise = solver.noise() + _EPS * abs(solution.bias)
    solution.bias += min(solution.gap, effort.tol) * unit + _INLIER_MARGIN * noise + _NOISE_MARGIN * solver.drift
    return solution


def _solve_relative_to_bias(solver: _Solver, effort: _Effort) -> "tuple[_Solution, float]":
    """Solve with the size of the bias, where that is below 1, as the unit of tol. Return the unit too.

    The sums on the boundary are -bias, and those of outliers may be a billion times larger. We know
    the bias only once we are near it, so we solve again for as long as it shrinks.
    """
    problem = solver.problem
    sizes = sorted(filter(None, map(abs, solver.keeper.diagonal))) or [1.0]
    typical_sum = sizes[len(sizes) // 2] * sum(problem.beta)
    unit = min(max(map(abs, problem.E)), 1.0) or 1.0
    while True:
        solution = solver.solve(effort, unit)
        # With the origin among the points, the bias heads for 0. We follow it only as far as the digits go.
        smallest = max(_DOUBT * solver.noise() / effort.tol, _EPS * typical_sum)
        next_unit = max(abs(solution.bias), smallest)
        if not next_unit < _REAL_FALL * unit:
            return solution, unit
        unit = next_unit


class _Machine:
    """A solution, ready to score rows. Its terms are (position of a vector, coefficient)."""

    def __init__(self, terms: "_Terms", bias: float, sigmoid: "_Floats | None", w: "_Terms | None" = None) -> None:
        self.terms = terms
        self.bias = bias
        self.sigmoid = sigmoid  # the A and B that turn its score into a probability, if it was calibrated
        self.w = w  # with the linear kernel, and where it pays: the sum of its terms, by column

    def score(self, values: "_Floats") -> float:
        """Return a row's score, given the row's kernel values with the vectors."""
        total = 0.0
        for j, beta in self.terms:
            total += beta * values[j]
        score = total + self.bias
        if not isfinite(score):
            raise _Unsolvable("a row is so far from the training rows that its score overflows")
        return score


def _pairs(count: int) -> "Iterator[tuple[int, int]]":
    """Yield the pairs of classes in the order of their machines: (0, 1), (0, 2), ..., (1, 2), ..."""
    for a in range(count):
        for b in range(a + 1, count):
            yield a, b


def _pair_count(count: int) -> int:
    return count * (count - 1) // 2


def _votes(machines: "list[_Machine]", values: "_Floats", count: int) -> "_Floats":
    """Return the duels that each class wins, plus less than a third from its summed scores, which settles ties."""
    wins = [0] * count
    totals = [0.0] * count
    for (a, b), machine in zip(_pairs(count), machines):
        score = machine.score(values)
        if score > 0:
            wins[b] += 1
        else:
            wins[a] += 1
        totals[a] -= score
        totals[b] += score
    return [won + total / (3 * (abs(total) + 1)) for won, total in zip(wins, totals)]


def _winner(machines: "list[_Machine]", values: "_Floats", count: int) -> int:
    """Return the class with the most votes.

    Most rows have a class that wins all its duels, and a knock-out finds it with few of the machines.
    """

    def later_wins(a: int, b: int) -> bool:
        first = len(machines) - _pair_count(count - a)  # the machine of the pair (a, a + 1)
        return machines[first + b - a - 1].score(values) > 0

    champion = 0
    for challenger in range(1, count):
        if later_wins(champion, challenger):
            champion = challenger
    if all(later_wins(earlier, champion) for earlier in range(champion)):
        return champion
    votes = _votes(machines, values, count)
    return votes.index(max(votes))


# ==================================================================================================
# 8. Probabilities
# ==================================================================================================
# A machine's score becomes the chance of its later class through 1 / (1 + exp(-(A score + B))).
# A and B are fitted to scores that the rows got while they were held out of training.

_CALIBRATION_FOLDS = 3  # LIBSVM's five take half as long again, and calibrate no better.
_ROUGH_TOL = 0.2  # A sigmoid needs the held-out scores only to this share of their spread.
_OFFSET_SPREAD = 3.0  # how far a pair's B may stray from 0: to odds of about 20 to 1
_FIXED = 1e12  # the stiffness of a prior that lets nothing move
_MOST_TRIALS = 200  # A fit of A and B takes about ten; this only bounds the loop.
_LEAST_PROMISE = 1e-6  # After a step that promises less for each row, the next would change nothing that shows.
_USUAL_SLOPE = 3.0  # A row on the margin then has a chance of 95%. Starting there saves half the trials.
_MOST_POOLED = 20_000  # So many scores settle the shared slope, which is only a guide.
_LEAST_CHANCE = 1e-7  # No duel is taken as surer than this, as in LIBSVM.


def _folds(groups: "list[list[int]]", count: int, deal: int) -> "list[list[int]]":
    """Deal the rows into folds like cards, one group after another, so that each fold gets its share.

    Each number for `deal` gives other folds.
    """
    deck = [i for g, group in enumerate(groups) for i in _shuffled(group, deal * len(groups) + g)]
    return [deck[k::count] for k in range(min(count, len(deck)))]


def _even_folds(y: "_Floats", deal: int) -> "list[list[int]]":
    """Deal both classes of a pair from the first fold on. A class of one row cannot spare it.

    Of two rows a side, holding out just one would leave its class outnumbered, and the bias would then
    count against that very row. Its score would seem to point the wrong way.
    """
    folds: list[list[int]] = [[] for _ in range(_CALIBRATION_FOLDS)]
    for side in -1, 1:
        rows = [i for i, label in enumerate(y) if label == side]
        if len(rows) > 1:
            for fold, hand in zip(folds, _folds([rows], len(folds), deal)):
                fold += hand
    return [fold for fold in folds if fold]


class _Evidence:
    """What one machine's sigmoid is fitted to: each row's held-out score, label and weight."""

    def __init__(self, scores: "_Floats", y: "_Floats", bounds: "_Floats") -> None:
        mean = sum([C / len(bounds) for C in bounds])
        self.scores = scores
        self.y = y
        self.weights = [C / mean for C in bounds]


def _hold_out(
    solver: _Solver, solution: _Solution, y: "_Floats", bounds: "_Floats", effort: _Effort, deal: int
) -> _Evidence:
    """Score each row of a solved classifier as if it had been left out of training.

    To leave a row out, close its box: the error cache goes on tracking its score. A row that is in
    no fold keeps its training score.
    """
    scores = [e + label + solution.bias for e, label in zip(solution.E, y)]
    _, spread = _moments(scores)
    tol = max(effort.tol, _ROUGH_TOL * min(spread, 1.0))
    rough = _Effort(tol, effort.limit, lambda steps, gap: effort.report(solution.steps, solution.gap), effort.cures)
    for fold in _even_folds(y, deal):
        fewer = bounds[:]
        for i in fold:
            fewer[i] = 0.0
        without = _classify(solver, y, fewer, rough)
        for i in fold:
            scores[i] = without.E[i] + y[i] + without.bias
    return _Evidence(scores, y, bounds)


def _logistic(z: float) -> float:
    if z >= 0:
        return 1 / (1 + exp(-z))
    return exp(z) / (1 + exp(z))


def _fit_sigmoid(samples: "list[tuple[float, float, float]]", start: "_Floats", stiffness: "_Floats") -> "_Floats":
    """Return the A >= 0 and B that best fit samples of (score, target chance, weight).

    A Gaussian prior holds each near its start, and its stiffness is 1 / variance. This is logistic
    regression by Newton's method, with any step halved until it helps. Lin, Lin and Weng, "A Note
    on Platt's Probabilistic Outputs for Support Vector Machines", Machine Learning 68 (2007).
    """
    A, B = start
    dA = dB = 0.0
    best = inf
    promise = inf
    for _ in range(_MOST_TRIALS):
        loss, step, next_promise = _sigmoid_step(samples, A + dA, B + dB, start, stiffness)
        if loss < best:
            best = loss
            A += dA
            B += dB
            dA, dB = step
            promise = next_promise
        else:
            dA /= 2
            dB /= 2
            promise /= 2
        if promise <= _LEAST_PROMISE * len(samples):
            A += dA
            B += dB
            break
    if A < 0:  # The scores tell nothing, and must not be read backwards.
        return _fit_sigmoid([(0.0, t, weight) for _, t, weight in samples], [0.0, start[1]], [_FIXED, stiffness[1]])
    return [A, B]


def _sigmoid_step(
    samples: "list[tuple[float, float, float]]", A: float, B: float, start: "_Floats", stiffness: "_Floats"
) -> "tuple[float, _Floats, float]":
    """Return the loss at A and B, Newton's step from there, and the fall that the step promises."""
    AA, BB = stiffness  # These three are the curvature,
    AB = 0.0
    pull_A = AA * (start[0] - A)  # and these two the way downhill.
    pull_B = BB * (start[1] - B)
    loss = (pull_A * (start[0] - A) + pull_B * (start[1] - B)) / 2
    for score, target, weight in samples:
        z = A * score + B
        likelier = 1 / (1 + exp(-abs(z)))  # the chance of the class that z favours, which cannot overflow
        p = likelier if z >= 0 else 1 - likelier
        loss += weight * ((z + abs(z)) / 2 - target * z - log(likelier))  # the cross-entropy
        pull = weight * (target - p)
        pull_A += pull * score
        pull_B += pull
        bend = weight * p * (1 - p)
        AA += bend * score * score
        AB += bend * score
        BB += bend
    determinant = max(AA * BB - AB * AB, _TINY)
    dA = (BB * pull_A - AB * pull_B) / determinant
    dB = (AA * pull_B - AB * pull_A) / determinant
    return loss, [dA, dB], (pull_A * dA + pull_B * dB) / 2


def _platt_targets(positives: int, negatives: int) -> "dict[float, float]":
    """Return each label's target chance, which stops short of 0 or 1 by what so many rows can prove."""
    return {1.0: (positives + 1) / (positives + 2), -1.0: 1 / (negatives + 2)}


def _platt_sigmoid(evidence: _Evidence) -> "_Floats":
    """Calibrate two classes by Platt's method."""
    target = _platt_targets(evidence.y.count(1.0), evidence.y.count(-1.0))
    targets = [target[label] for label in evidence.y]
    share = _dot(evidence.weights, targets) / len(targets)
    mean, spread = _moments(evidence.scores)
    spread = spread or 1.0
    standardised = [(score - mean) / spread for score in evidence.scores]
    samples = list(zip(standardised, targets, evidence.weights))
    A, B = _fit_sigmoid(samples, [0.0, log(share / (1 - share))], [0.0, 0.0])
    return [A / spread, B - A * mean / spread]


def _shared_sigmoids(evidence: "list[_Evidence]") -> "_Matrix":
    """Calibrate more classes, with the pairs sharing their evidence.

    By Platt's targets, a pair with ten rows a side is never surer than 11 to 1, and a hundred such
    doubts leave the right class almost nothing. So the target comes from all the pairs' rows, and
    each pair's A is held near the one slope that suits them all.
    """
    count = sum([len(pair.y) for pair in evidence])
    target = _platt_targets(count, count)
    stride = count // _MOST_POOLED + 1
    rows = (row for pair in evidence for row in zip(pair.scores, pair.y, pair.weights))
    pooled = [(label * score, target[1.0], weight) for k, (score, label, weight) in enumerate(rows) if k % stride == 0]
    slope, _ = _fit_sigmoid(pooled, [_USUAL_SLOPE, 0.0], [0.0, _FIXED])
    stiffness = [1 / max(slope**2, 1 / _FIXED), 1 / _OFFSET_SPREAD**2]
    sigmoids = []
    for pair in evidence:
        targets = [target[label] for label in pair.y]
        sigmoids.append(_fit_sigmoid(list(zip(pair.scores, targets, pair.weights)), [slope, 0.0], stiffness))
    return sigmoids


def _calibrate(evidence: "list[_Evidence]") -> "_Matrix":
    """Return the sigmoid of each pair of classes."""
    if len(evidence) > 1:
        return _shared_sigmoids(evidence)
    return [_platt_sigmoid(pair) for pair in evidence]


def _probabilities(machines: "list[_Machine]", values: "_Floats", count: int) -> "_Floats":
    """Return each class's probability for the row that has these kernel values."""
    chances = []
    for machine in machines:
        A, B = machine.sigmoid or [0.0, 0.0]
        chances.append(_logistic(A * machine.score(values) + B))
    return _couple(chances, count)


def _couple(chances: "_Floats", count: int) -> "_Floats":
    """Return class probabilities p, given each pair (a, b)'s chance r that it is b rather than a.

    Ideally r = p_b / (p_a + p_b), so minimise the sum of (r p_a - (1 - r) p_b)**2, which is p'Q p,
    with sum(p) = 1. Adding 1 to all of Q changes that by a constant, and makes Q invertible.
    Wu, Lin and Weng, "Probability Estimates for Multi-class Classification by Pairwise
    Coupling", JMLR 5 (2004), second method.
    """
    Q = [[1.0] * (k + 1) for k in range(count)]
    for (a, b), chance in zip(_pairs(count), chances):
        r = min(max(chance, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
        Q[a][a] += r * r
        Q[b][b] += (1 - r) * (1 - r)
        Q[b][a] -= r * (1 - r)
    p = [max(value, 0.0) for value in _Cholesky(Q, [0.0] * count, [1.0] * count).solve()]
    total = sum(p)
    return [value / total for value in p]


# ==================================================================================================
# 9. Input: settings, rows and scaling
# ==================================================================================================


def _plain(value: "Any") -> "Any":
    """Turn a NumPy array or scalar, or a frame or series, into lists and Python values."""
    if type(value) in (str, int, float):
        return value
    if hasattr(value, "to_pylist"):  # A pyarrow table gives its records.
        return value.to_pylist()
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    return value


def _iterate(values: "Any", name: str) -> "Iterator[Any]":
    """Return an iterator over an argument, unless it would give letters, keys or columns, or come in no order."""
    if isinstance(values, list):
        return iter(values)
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is a sparse matrix; pass {name}.toarray(), or dict rows")
    values = _plain(values)
    if not (isinstance(values, (str, bytes, set, frozenset)) or hasattr(values, "items") or hasattr(values, "columns")):
        try:
            return iter(values)  # type: ignore[no-any-return]
        except TypeError:
            pass
    raise TypeError(f"{name} must be a list or the like, not {_show(values)}")


def _demand(good: bool, name: str, value: object, rule: str) -> None:
    if not good:
        raise ValueError(f"{name} is {_show(value)}; it must be {rule}")


_NUMBER_RULES: "dict[str, tuple[str, Callable[[float], bool]]]" = {
    "C": ("above 0", lambda value: value > 0),
    "cache_size": ("above 0", lambda value: value > 0),
    "coef0": ("a number", lambda value: True),
    "degree": ("a whole number, 0 or more", lambda value: value >= 0 and value % 1 == 0),
    "epsilon": ("0 or more", lambda value: value >= 0),
    "gamma": ("above 0", lambda value: value > 0),
    "max_iter": ("a whole number, or -1 for no limit", lambda value: value >= -1 and value % 1 == 0),
    "nu": ("above 0 and at most 1", lambda value: 0 < value <= 1),
    "random_state": ("None, or a whole number, 0 or more", lambda value: value >= 0 and value % 1 == 0),
    "tol": ("above 0", lambda value: value > 0),
}


def _checked(name: str, value: "Any") -> "Any":
    """Return a parameter in plain Python values, or raise an error that says what it must be."""
    if name == "class_weight":
        return _checked_class_weight(value)
    value = _plain(value)
    if name == "kernel":
        kinds = sorted(_KERNELS)
        _demand(callable(value) or value in kinds, name, value, f"one of {kinds}, or a function of two rows")
    elif name in ("scale", "probability"):
        _demand(value in (True, False), name, value, "True or False")
    elif name == "verbose":
        _demand(callable(value) or type(value) in (bool, int), name, value, "True, False or a function")
    elif name == "gamma" and isinstance(value, str):
        _demand(value in ("scale", "auto"), name, value, '"scale", "auto" or a number')
    elif (name, value) != ("random_state", None):
        return _checked_number(name, value)
    return value


def _checked_number(name: str, value: "Any") -> float:
    number = _real(value, name)
    rule, test = _NUMBER_RULES[name]
    _demand(test(number), name, value, rule)
    if type(value) is int:  # The file keeps it so.
        return value
    return number


def _checked_class_weight(value: "Any") -> "dict[_Label, float] | str | None":
    rule = 'None, "balanced" or a dict from label to weight, none negative'
    if not hasattr(value, "items"):
        _demand(_plain(value) in (None, "balanced"), "class_weight", value, rule)
        return value and str(value)
    given = {_plain(label): weight for label, weight in value.items()}
    weights = _reals(given.values(), "class_weight", given)
    _demand(min(weights, default=0.0) >= 0, "class_weight", value, rule)
    return dict(zip(given, weights))


class _Settings:
    """A model's parameters, checked once. Those that its kind does not have are never read."""

    def __init__(self, parameters: "_Record") -> None:
        checked = {name: _checked(name, value) for name, value in parameters.items()}
        self.parameters = checked  # for the file
        self.kernel: str | _Function = checked["kernel"]
        self.gamma: str | float = checked["gamma"]
        self.degree = int(checked["degree"])
        self.coef0 = float(checked["coef0"])
        self.scale = bool(checked["scale"])
        self.tol = float(checked["tol"])
        self.limit = inf  # of pair steps
        if checked["max_iter"] >= 0:
            self.limit = float(checked["max_iter"])
        self.cache_size = float(checked["cache_size"])
        self.C = float(checked.get("C", 1))
        self.class_weight: dict[_Label, float] | str | None = checked.get("class_weight")
        self.probability = bool(checked.get("probability"))
        self.deal = 0  # which folds to deal
        if checked.get("random_state") is not None:
            self.deal = int(checked["random_state"]) + 1
        self.epsilon = float(checked.get("epsilon", 0))
        self.nu = float(checked.get("nu", 1))

    def gamma_in(self, gammas: "dict[str, float]") -> float:
        """Return gamma as a number, given what its words stand for."""
        if isinstance(self.gamma, str):
            return gammas[self.gamma]
        return float(self.gamma)

    def make_kernel(self, gamma: float) -> _Kernel:
        if callable(self.kernel):
            return _Custom(self.kernel, gamma)
        return _KERNELS[self.kernel](gamma, self.degree, self.coef0)

    def takes_any_rows(self) -> bool:
        return callable(self.kernel) and not self.scale


def _read_weights(sample_weight: "_Weights") -> "_Floats | None":
    if sample_weight is None:
        return None
    weights = list(_reals(list(_iterate(sample_weight, "sample_weight")), "sample_weight"))
    lightest = min(weights, default=0.0)
    if lightest < 0:
        raise ValueError(f"sample_weight[{weights.index(lightest)}] is {lightest}; it must not be negative")
    if sum(weights) == inf:
        raise ValueError("sample_weight is so large that its sum overflows; use smaller weights")
    if weights and not any(weights):
        raise ValueError("sample_weight is zero for every row")
    return weights


def _read_column(y: "Any", name: str) -> "list[Any]":
    """Return y as a list of plain values. It may be a matrix that is one column wide."""
    entries = [_plain(entry) for entry in _iterate(y, name)]
    if all(isinstance(entry, (list, tuple)) and len(entry) == 1 for entry in entries):
        return [_plain(entry[0]) for entry in entries]
    return entries


def _read_labels(y: "Any", name: str) -> "list[Any]":
    labels = _read_column(y, name)
    for i, label in enumerate(labels):
        if type(label) not in (str, int, bool, float):
            raise TypeError(f"{name}[{i}] is {_show(label)}; a label must be a str, int, bool or whole float")
        if type(label) is float and label % 1 != 0:
            _real(label, f"{name}[{i}]")
            raise ValueError(f"{name}[{i}] is {label}, which is not a class; to predict numbers, use SVR")
        if type(label) is not type(labels[0]):
            raise ValueError(f"{name}[{i}] is {_show(label)} but {name}[0] is {_show(labels[0])}; use one type")
    return labels


def _one_a_row(entries: "list[Any] | None", name: str, rows: int) -> "list[Any]":
    """Return an argument that must have an entry for each row. One that was left out is 1 for each."""
    if not rows:
        raise ValueError("X has no rows")
    if entries is None:
        return [1.0] * rows
    if len(entries) != rows:
        raise ValueError(f"{name} has {len(entries)} entries, but X has {rows} rows")
    return entries


def _frame_names(X: "Any") -> "list[_Name] | None":
    """Return the names of a frame's columns, or None if X is no frame."""
    if not (hasattr(X, "columns") and hasattr(X, "to_numpy")):
        return None
    return [name if type(name) is int else str(name) for name in map(_plain, X.columns)]


def _with_names(row: "Any", names: "Sequence[_Name] | None") -> "Any":
    """Return a frame's row, or a namedtuple, as a dict. Any other row stays as it is."""
    names = names or getattr(row, "_fields", None)
    if names:
        return dict(zip(names, row))
    return row


def _read_row(row: "Any", number: int) -> "tuple[float, ...] | dict[_Name, float]":
    """Return a copy of one row of X, with its numbers checked."""
    place = f"X[{number}]"
    if isinstance(row, (list, tuple)):
        return _reals(row, place)
    if isinstance(row, (int, float)):
        raise ValueError(f"{place} is {row}, but X is a list of rows: write [[1, 2]] for one row, [[1], [2]] for two")
    if not hasattr(row, "items"):
        return _reals(list(_iterate(row, place)), place)
    if not isinstance(row, dict):
        row = dict(row.items())
    names = list(row)
    if not set(map(type, names)) <= {str, int}:
        names = [_read_name(name, place) for name in names]
    return dict(zip(names, _reals(row.values(), place, names)))


def _read_name(name: "Any", place: str) -> "_Name":
    plain: _Name = _plain(name)
    if type(plain) not in (str, int):
        raise TypeError(f"{place} has the name {_show(plain)}; a name must be a str or an int")
    return plain


def _copied(row: "Any") -> "Any":
    """Copy the containers in a row for a kernel function, so that later changes to them do not reach the model."""
    if type(row) is list:
        return [_copied(item) for item in row]
    if type(row) is dict:
        return {key: _copied(item) for key, item in row.items()}
    if isinstance(row, (dict, set, bytearray)) or (hasattr(row, "shape") and hasattr(row, "copy")):
        return row.copy()
    return row


class _Schema:
    """Which rows a model accepts. This one accepts any objects, for a kernel function.

    The other three are _Lists, _Table and _Dicts. `form` is the word for each in a model file.
    """

    form = "any"
    new_columns = 0  # columns that a row has beyond the features

    def __init__(self, names: "list[_Name] | None", width: int) -> None:
        self.names = names
        self.width = width  # the number of features
        self.columns = {name: k for k, name in enumerate(names or ())}

    def read(self, X: "_Rows") -> "Iterator[_Row]":
        """Yield the rows of X, checked."""
        names = _frame_names(X)
        if names and self.names and list(map(str, names)) != self.names:
            raise ValueError(f"X has the columns {_show(names)}; they must be {_show(self.names)}, in that order")
        return _iterate(X, "X")

    def arrange(self, row: "Any", number: int) -> "_Row":
        """Return a row that has been read, with its values placed by column. Refuse one that is unlike the others."""
        return row  # type: ignore[no-any-return]

    def restore(self, row: "Any") -> "Any":
        """Return a checked row as the caller would write it."""
        return _copied(row)


class _Lists(_Schema):
    """Rows that have a number in every column, in order. If the columns have names, rows may go by those too."""

    form = "list"
    takes_lists = True

    def read(self, X: "_Rows") -> "Iterator[_Row]":
        names = self.unusual(_frame_names(X))
        for number, row in enumerate(_iterate(X, "X")):
            if self.names:
                row = _with_names(row, names)
            yield self.arrange(_read_row(row, number), number)

    def unusual(self, names: "list[_Name] | None") -> "list[_Name] | None":
        """Return a frame's names, unless its rows can be taken just as they come."""
        if not (names and self.names) or (self.takes_lists and list(map(str, names)) == list(map(str, self.names))):
            return None
        if len(set(names)) < len(names):
            raise ValueError(f"X has two columns of one name, so they must be {_show(self.names)}, in that order")
        return names

    def arrange(self, row: "tuple[float, ...] | dict[_Name, float]", number: int) -> "_Row":
        if isinstance(row, dict):
            return self.by_name(row, number)
        if not self.takes_lists:
            raise TypeError(f"X[{number}] must be a dict, like the first training row")
        if len(row) != self.width:
            raise ValueError(f"X[{number}] has {len(row)} features, but the training rows have {self.width}")
        return self.by_position(row)

    def by_position(self, row: "tuple[float, ...]") -> "_Row":
        return row

    def by_name(self, row: "dict[_Name, float]", number: int) -> "_Row":
        if not self.names:
            raise TypeError(f"X[{number}] must be a list, like the first training row")
        row = {str(name): value for name, value in row.items()}  # A frame's names are kept as text.
        if len(row) != self.width or not all(name in row for name in self.names):
            self.check_names(row, self.names, number)
            raise ValueError(f"X[{number}] cannot go by names, since two of {_show(self.names)} are the same")
        return tuple([row[name] for name in self.names])

    def check_names(self, row: "dict[_Name, float]", required: "list[_Name]", number: int) -> None:
        """Refuse a row that has a name that training never saw, or lacks one of those required."""
        for name in row:
            if name not in self.columns:
                raise ValueError(f"X[{number}] has the name {_show(name)}, but training had {_show(self.names)}")
        lacking = [name for name in required if name not in row]
        if lacking:
            raise ValueError(f"X[{number}] lacks {_show(lacking)}, which every training row had")

    def restore(self, row: "Any") -> "Any":
        return list(row)


class _Table(_Lists):
    """Dict rows that all have the same string names. They were given in no order, so lists will not do."""

    form = "table"
    takes_lists = False

    def restore(self, row: "Any") -> "Any":
        return dict(zip(self.names or (), row))


class _Dicts(_Lists):
    """Dict rows in which an absent name is 0.

    No fit requires a name, but a model file may, as those of examples/tables.py do. Unknown names are then refused too.
    """

    form = "dict"
    new_columns = 1  # for the norm of the values under unknown names, which adds to the distance from every vector

    def __init__(self, names: "list[_Name]", required: "list[_Name] | None" = None) -> None:
        super().__init__(names, len(names))
        self.required = required
        self.numbered = str not in map(type, names)
        self.takes_lists = names == list(range(len(names)))  # Names that count from 0 are positions too.

    def by_position(self, row: "tuple[float, ...]") -> "_Row":
        return dict(enumerate(row))

    def by_name(self, row: "dict[_Name, float]", number: int) -> "_Row":
        if self.required is not None:
            self.check_names(row, self.required, number)
        columns = self.columns
        entries = {columns[name]: value for name, value in row.items() if name in columns}
        if len(entries) < len(row):
            unknown = {name: value for name, value in row.items() if name not in columns}
            if self.numbered and str in map(type, unknown):  # "1" for 1 is a slip, not a new feature.
                self.check_names({name: 0.0 for name in unknown if type(name) is str}, [], number)
            entries[self.width] = sqrt(sum([value * value for value in unknown.values()]))
        return entries

    def restore(self, row: "Any") -> "Any":
        names = self.names or []
        return {names[k]: value for k, value in row.items()}


def _find_schema(rows: "list[Any]", names: "list[_Name] | None") -> _Schema:
    """Return the schema of training rows that have been read. `names` are their columns', if those have an order."""
    if names is not None:
        return _Lists(names, len(names))
    if not isinstance(rows[0], dict):
        return _Lists(None, len(rows[0]))
    seen = {name for row in rows if isinstance(row, dict) for name in row}
    numbers: list[_Name] = sorted([name for name in seen if type(name) is int])
    words: list[_Name] = sorted([name for name in seen if type(name) is str])
    if min(map(len, rows)) == len(words) and not numbers:
        return _Table(words, len(words))
    return _Dicts(numbers + words)


def _read_training_rows(
    X: "_Rows", dropped: "Container[int]", any_rows: bool
) -> "tuple[list[Any], list[_Name] | None]":
    """Return copies of the rows, with None for those dropped, and the names of a frame's or a namedtuple's columns.

    Each row is copied as it comes, since a generator may fill one list again and again.
    """
    names = _frame_names(X)
    rows: list[Any] = []
    for number, row in enumerate(_iterate(X, "X")):
        if number in dropped:
            rows.append(None)
        elif any_rows:
            rows.append(_copied(row))
        else:
            names = names or getattr(row, "_fields", None)
            rows.append(_read_row(_with_names(row, None), number))
    return rows, names and [str(name) for name in names]


class _Examples:
    """The checked arguments of fit, without the rows of zero weight."""

    def __init__(
        self, schema: _Schema, rows: "list[_Row]", y: "_Answers", weights: "_Floats", numbers: "list[int]"
    ) -> None:
        self.schema = schema
        self.rows = rows
        self.y = y
        self.weights = weights
        self.numbers = numbers  # where each row stood in X

    def without(self, fold: "list[int]") -> "_Examples":
        left_out = set(fold)
        kept = [i for i in range(len(self.rows)) if i not in left_out]
        return _Examples(
            self.schema,
            [self.rows[i] for i in kept],
            [self.y[i] for i in kept],
            [self.weights[i] for i in kept],
            [self.numbers[i] for i in kept],
        )


_SAMPLE = 32  # rows are enough for an estimate that only speed or spare digits depend on
_OFFSET_SHARE = 1 / 8  # A column has an offset if most of its values are within this share of their median.


def _sample(items: "list[_T]") -> "list[_T]":
    return items[:: len(items) // _SAMPLE + 1]


class _Scaling:
    """How rows become points: each value turns into (value - shift) / divisor, by its column.

    With no columns at all, the rows are a kernel function's objects, and stay as they are.
    """

    def __init__(self, schema: _Schema, shift: "_Floats", divisor: "_Floats") -> None:
        self.shift = shift
        self.divisor = divisor
        self.width = schema.width + schema.new_columns
        self.changes = {k: change for k, change in enumerate(zip(shift, divisor)) if change != (0, 1)}
        self.origin = {k: -s / d for k, (s, d) in self.changes.items() if s}  # where absent values go

    def point(self, row: "Any", storage: "type[_Points]") -> _Point:
        if not self.width:
            return storage.point(row)
        if isinstance(row, dict):
            return storage.point_from(self.scaled_entries(row), self.width)
        if self.changes:
            row = tuple([(value - s) / d for value, s, d in zip(row, self.shift, self.divisor)])
        return storage.point(row)

    def scaled_entries(self, row: "dict[int, float]") -> "dict[int, float]":
        if not self.changes:
            return row
        entries = self.origin.copy()
        for k, value in row.items():
            s, d = self.changes.get(k, (0.0, 1.0))
            entries[k] = (value - s) / d
        return entries

    def filled(self, rows: "list[_Row]") -> float:
        """Estimate how many of a point's values are not 0."""
        if not (rows and self.width):
            return 0.0
        sample = _sample(rows)
        return sum([len(self.point(row, _Sparse).values) for row in sample]) / len(sample)


def _columns(rows: "list[_Row]", width: int) -> "_Matrix":
    """Return the values that each column has. Those of dict rows may be fewer than the rows."""
    if not (rows and width):
        return []
    if not isinstance(rows[0], dict):
        return [list(column) for column in zip(*rows)]
    columns: _Matrix = [[] for _ in range(width)]
    for row in rows:
        for k, value in row.items():  # type: ignore[union-attr]
            columns[k].append(value)
    return columns


def _standardising(values: "_Floats", count: int, centre: bool) -> "tuple[float, float]":
    """Return the shift and divisor that scale=True gives a column of `count` rows, the absent ones being 0."""
    if all(value in (0, 1) for value in values):  # Standardised, a rare 1 would land far from everything.
        return 0.0, 1.0
    if 2 * len(values) < count:  # Centring would fill in all the rows that lack it.
        return 0.0, max(map(abs, values))
    mean, spread = _moments(values + [0.0] * (count - len(values)))
    if not centre:
        mean = 0.0
    return mean, spread or 1.0


def _offset(values: "_Floats", count: int) -> float:
    """Return a column's median if most values are near it, and otherwise 0.

    Taking it off changes no machine that may be centred. It saves the digits of a timestamp, and
    makes a column of mostly 1 sparse.
    """
    filled = list(filter(None, values))
    if 2 * len(filled) <= count:
        return 0.0
    sample = sorted(_sample(filled))
    median = sample[len(sample) // 2]
    near = [value for value in sample if abs(value - median) <= _OFFSET_SHARE * abs(median)]
    if 2 * len(filled) * len(near) / len(sample) <= count:
        return 0.0
    return median


def _learn_scaling(examples: _Examples, scale: bool, centre: bool) -> "tuple[_Scaling, dict[str, float]]":
    """Return the scaling for these rows, and the numbers that gamma's "auto" and "scale" stand for."""
    count = len(examples.rows)
    columns = _columns(examples.rows, examples.schema.width)
    shifts = []
    divisors = []
    entries: _Floats = []
    for values in columns:
        shift, divisor = 0.0, 1.0
        if scale:
            shift, divisor = _standardising(values, count, centre)
            if shift:  # The absent values move too.
                values = values + [0.0] * (count - len(values))
            values = [(value - shift) / divisor for value in values]
        elif centre:
            shift = _offset(values, count)
        entries += filter(None, values)
        shifts.append(shift)
        divisors.append(divisor)
    features = len([values for values in columns if values])  # A fold may lack some of the names.
    return _Scaling(examples.schema, shifts, divisors), _gammas(entries, count, features)


def _gammas(entries: "_Floats", count: int, features: int) -> "dict[str, float]":
    """Return the numbers for gamma's words, given all the entries of the rows that are not 0."""
    _, spread = _moments(entries, count * features - len(entries))
    if not spread:
        return {"auto": 1 / (features or 1), "scale": 1.0}
    return {"auto": 1 / features, "scale": 1 / features / spread / spread}


# ==================================================================================================
# 10. Training and scoring
# ==================================================================================================

_MOST_CLASSES = 1000  # They need half a million machines.
_PROGRESS_WIDTH = 64  # characters, so that a progress line covers the one before it
_W_COST = 6  # In scoring, each weight vector after the first costs as much as this many support vectors.
_MOST_GROWTH = 6  # Weight vectors that would make a model this many times larger are not worth their speed.


def _keeps_w_in_training(rows: int, filled: float) -> bool:
    """Say whether a linear machine of so many rows is trained faster through its weight vector than through K.

    A change in one multiplier costs w a pass over one point, and K a pass over all the rows.
    """
    return rows > filled


def _keeps_w_in_scoring(machines: "list[_Machine]", vectors: int, filled: float, width: int) -> bool:
    """Say whether linear machines score faster through their weight vectors, and grow little by them."""
    size = vectors * filled + sum([len(machine.terms) for machine in machines])
    return _W_COST * (len(machines) - 1) < vectors and _size_of_ws(machines, filled, width) <= _MOST_GROWTH * size


def _size_of_ws(machines: "list[_Machine]", filled: float, width: int) -> float:
    """Return about how many entries the machines' weight vectors can have."""
    return sum([min(width, len(machine.terms) * filled) for machine in machines])


def _report(verbose: "_Verbose", progress: "_Record", text: str) -> None:
    """Give the progress to the caller's function, or show it through this format on standard error."""
    if callable(verbose):
        verbose(progress)
    elif verbose:
        line = text.format(**progress)
        sys.stderr.write("\rsmo: " + line + " " * (_PROGRESS_WIDTH - len(line)))
        if progress["done"] == progress["total"]:
            sys.stderr.write("\n")


class _Progress:
    """Tells the caller how the machines of one fit are getting on."""

    def __init__(self, verbose: "_Verbose", total: int) -> None:
        self.verbose = verbose
        self.total = total
        self.done = 0
        self.steps = 0

    def report(self, steps: int, gap: float) -> None:
        if self.verbose:
            progress = {"done": self.done, "total": self.total, "steps": self.steps + steps, "gap": gap}
            _report(self.verbose, progress, "{done} of {total} machines, {steps} steps, gap {gap:.2g}")

    def advance(self, steps: int) -> None:
        self.done += 1
        self.steps += steps


class _Training:
    """The examples as points under one kernel: all that the machines, and tune's values of C, can share.

    If it is to be `reused`, it keeps its solvers. Each then goes on from its last solution, unless
    the start could change the answer.
    """

    def __init__(
        self, settings: _Settings, examples: _Examples, groups: "list[list[int]]", centre: bool, reused: bool
    ) -> None:
        self.examples = examples
        self.groups = groups  # the positions of each group's rows
        self.scaling, gammas = _learn_scaling(examples, settings.scale, centre)
        gamma = settings.gamma_in(gammas)
        if not 0 < gamma < inf:
            raise _Unsolvable('gamma="scale" overflows in these units; use scale=True')
        self.kernel = settings.make_kernel(gamma)
        self.filled = self.scaling.filled(examples.rows)
        storage = _storage(self.kernel, self.filled, self.scaling.width)
        self.places: list[list[int]] = []  # where each of a group's rows is among the group's points
        points = []
        for group in groups:
            all_points = [self.scaling.point(examples.rows[i], storage) for i in group]
            distinct, places = _distinct(all_points, storage)
            points.append(distinct)
            self.places.append(places)
        self.cache = _Cache(self.kernel, points, _budget(settings.cache_size))
        self.reused = reused
        self.resume = reused and self.kernel.is_convex() and settings.limit == inf
        self.solvers: dict[Sequence[int], _Solver] = {}

    def solver(self, groups: "Sequence[int]", copies: int = 1) -> _Solver:
        """Return a solver whose multipliers are the rows of these groups, so many times over."""
        if groups in self.solvers:
            return self.solvers[groups]
        places: list[int] = []
        start = 0
        for g in groups:
            places += [start + place for place in self.places[g]]
            start += len(self.cache.groups[g].points)
        places *= copies
        keeper: _Keeper
        if self.kernel.is_dot_product and _keeps_w_in_training(start, self.filled):
            keeper = _WeightKeeper(self.cache, groups, places, self.scaling.width)
        else:
            keeper = _StripKeeper(self.cache, groups, places)
        solver = _Solver(keeper, self.cache.budget)
        if self.resume:
            self.solvers[groups] = solver
        return solver

    def done_with(self, a: int, b: int) -> None:
        """Free the kernel values that only this pair's machine needed."""
        if not self.reused:
            self.cache.drop_between(a, b)


def _distinct(points: "list[_Point]", storage: "type[_Points]") -> "tuple[_Points, list[int]]":
    """Return the points without their duplicates, which would repeat kernel values, and where each has gone."""
    distinct: list[_Point] = []
    places = []
    seen: dict[object, int] = {}
    for x in points:
        place = seen.setdefault(storage.key(x), len(distinct))
        if place == len(distinct):
            distinct.append(x)
        places.append(place)
    return storage(distinct), places


class _Trained:
    """One machine as training leaves it. Its terms are (position of a row in the examples, coefficient)."""

    def __init__(self, solution: _Solution, rows: "list[int]") -> None:
        self.terms = [(i, beta) for i, beta in zip(rows, solution.beta) if beta]
        self.bias = solution.bias
        self.sigmoid: _Floats | None = None
        self.steps = solution.steps
        self.gap = solution.gap
        self.delicate = solution.delicate


def _weight_vectors(
    scaling: _Scaling, vectors: "list[_Row]", machines: "list[_Machine]", careful: bool
) -> "Iterator[_Terms]":
    """Yield each linear machine's w, as its entries that are not 0."""
    storage = _storage(_Linear(1.0, 1, 0.0), scaling.filled(vectors), scaling.width, polar=False)
    points = storage([scaling.point(row, storage) for row in vectors])
    for machine in machines:
        if careful:
            w = _careful_sum(points, machine.terms, scaling.width)
        else:
            w = points.add_to([0.0] * scaling.width, machine.terms)
        yield _terms(w)


def _with_weight_vectors(
    scaling: _Scaling, kernel: _Kernel, vectors: "list[_Row]", machines: "list[_Machine]", delicate: bool
) -> "list[_Machine]":
    """Give linear machines their weight vectors, if those pay, or if the terms are too delicate to sum for each row."""
    if not kernel.is_dot_product:
        return machines
    if not (delicate or _keeps_w_in_scoring(machines, len(vectors), scaling.filled(vectors), scaling.width)):
        return machines
    ws = _weight_vectors(scaling, vectors, machines, delicate)
    return [_Machine(machine.terms, machine.bias, machine.sigmoid, w) for machine, w in zip(machines, ws)]


def _gather(training: _Training, trained: "list[_Trained]") -> "tuple[list[int], list[_Row], list[_Machine]]":
    """Return the positions of the rows that these machines use, those rows, and machines that go by them."""
    used = {i for machine in trained for i, _ in machine.terms}
    support = [i for group in training.groups for i in group if i in used]
    position = {i: j for j, i in enumerate(support)}
    vectors = [training.examples.rows[i] for i in support]
    machines = [_Machine([(position[i], beta) for i, beta in one.terms], one.bias, one.sigmoid) for one in trained]
    delicate = any(one.delicate for one in trained)
    return support, vectors, _with_weight_vectors(training.scaling, training.kernel, vectors, machines, delicate)


class _Scorer:
    """Works out a row's kernel values, once for all the machines. Its own `machines` then score by them.

    A weight vector is just one more kind of vector, whose machine has a single term.
    """

    def __init__(self, scaling: _Scaling, kernel: _Kernel, vectors: "list[_Row]", machines: "list[_Machine]") -> None:
        self.scaling = scaling
        self.kernel = kernel
        ws = [machine.w for machine in machines if machine.w is not None]
        # By directions, a huge value in a column that w ignores would drown the other columns.
        self.storage = _storage(kernel, scaling.filled(vectors), scaling.width, polar=not ws)
        if ws:
            points = [self.storage.point_from(dict(w), scaling.width) for w in ws]
            machines = [_Machine([(j, 1.0)], machine.bias, machine.sigmoid) for j, machine in enumerate(machines)]
        else:
            points = [scaling.point(row, self.storage) for row in vectors]
        self.points = self.storage(points)
        self.machines = machines

    def values(self, row: "_Row") -> "_Floats":
        return self.kernel.values(self.scaling.point(row, self.storage), self.points)


class _Task:
    """What one kind of model does with its settings: reads y, trains its machines, and makes answers of scores.

    A subclass must have `train`, `answer` and `score_unit`, and for tune also `merit`.
    """

    name = ""  # in a model file
    has_classes = False
    needs_origin = False  # whether its machine measures from the origin, which centring would hide

    def __init__(self, settings: _Settings) -> None:
        self.settings = settings

    def read_y(self, y: "Any") -> "_Answers | None":
        """Return y, checked, or None if this task has no use for it."""
        return None

    def unwanted(self, y: "_Answers") -> "list[int]":
        """Return the positions of the rows that the settings give no weight."""
        return []

    def classes(self, y: "_Answers") -> "list[_Label]":
        return []

    def groups(self, y: "_Answers") -> "list[list[int]]":
        return [list(range(len(y)))]

    def weights(self, examples: _Examples) -> "_Floats":
        return examples.weights

    def cures(self, kernel: _Kernel) -> "list[str]":
        """Return the ways to make this task's numbers smaller, the likeliest first."""
        cures = []
        if kernel.grows and not self.settings.scale:
            cures.append("scale=True")
        if isinstance(kernel, _Polynomial):
            cures.append("a smaller degree or gamma")
        if "C" in self.settings.parameters:
            cures.append("a smaller C")
        return cures

    def train(self, training: _Training, progress: _Progress) -> "list[_Trained]":
        raise NotImplementedError

    def answer(self, classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> "_Label":
        """Return the prediction for the row that has these kernel values."""
        raise NotImplementedError

    def merit(self, true: "_Answers", predicted: "_Answers", weights: "_Floats") -> float:
        """Return how good these predictions are. Higher is better."""
        raise NotImplementedError

    def score_unit(self, scorer: _Scorer, vectors: "list[_Row]") -> float:
        """Return the size of a score that matters, for judging whether narrow floats can hold a model."""
        raise NotImplementedError

    def read(self, X: "_Rows", y: "Any", sample_weight: "_Weights") -> _Examples:
        """Check the arguments of fit. Rows of zero weight are dropped unread."""
        answers = self.read_y(y)
        weights = _read_weights(sample_weight)
        dropped = {i for i, weight in enumerate(weights or ()) if not weight}
        dropped.update(self.unwanted(answers or []))
        rows, names = _read_training_rows(X, dropped, self.settings.takes_any_rows())
        answers = _one_a_row(answers, "y", len(rows))
        weights = _one_a_row(weights, "sample_weight", len(rows))
        return self.examples(rows, names, answers, weights, [i for i in range(len(rows)) if i not in dropped])

    def examples(
        self, rows: "list[Any]", names: "list[_Name] | None", y: "_Answers", weights: "_Floats", numbers: "list[int]"
    ) -> _Examples:
        """Gather the rows that have these numbers, once they are known to be alike."""
        y = [y[i] for i in numbers]
        self.check_y(y)
        schema = self.schema([rows[i] for i in numbers], names)
        arranged = [schema.arrange(rows[i], i) for i in numbers]
        return _Examples(schema, arranged, y, [weights[i] for i in numbers], numbers)

    def check_y(self, y: "_Answers") -> None:
        """Refuse answers that cannot be learned."""

    def schema(self, rows: "list[Any]", names: "list[_Name] | None") -> _Schema:
        if self.settings.takes_any_rows():
            return _Schema(names, 0)
        schema = _find_schema(rows, names)
        if not schema.width:
            raise ValueError("X has no features: its first row is empty")
        if callable(self.settings.kernel) and schema.form != _Lists.form:
            raise ValueError("scale=True cannot scale dict rows for a kernel function; use lists")
        return schema

    def prepare(self, examples: _Examples, reused: bool = False) -> _Training:
        """Make the points. They are centred where that changes no machine, or where scale=True asks and may."""
        kernel = self.settings.make_kernel(1.0)
        if kernel.ignores_origin:
            centre = True
        elif self.needs_origin:
            centre = False
        else:  # The bias makes up for moving a linear machine's points.
            centre = self.settings.scale or kernel.is_dot_product
        return _Training(self.settings, examples, self.groups(examples.y), centre, reused)

    def effort(self, training: _Training, progress: _Progress) -> _Effort:
        return _Effort(self.settings.tol, self.settings.limit, progress.report, self.cures(training.kernel))


class _Classification(_Task):
    name = "SVC"
    has_classes = True

    def read_y(self, y: "Any") -> "_Answers":
        return _read_labels(y, "y")

    def unwanted(self, y: "_Answers") -> "list[int]":
        factors = self.settings.class_weight
        if not isinstance(factors, dict):
            return []
        known = set(y)
        for label in factors:
            if label not in known:
                raise ValueError(f"class_weight has the key {label!r}, but y has {_show(sorted(known))}")
        return [i for i, label in enumerate(y) if factors.get(label) == 0]

    def check_y(self, y: "_Answers") -> None:
        classes = self.classes(y)
        if len(classes) < 2:
            raise ValueError(f"y needs two classes of non-zero weight, but has {classes}; see OneClassSVM")
        if len(classes) > _MOST_CLASSES:
            raise ValueError(f"y has {len(classes)} classes, over the limit of {_MOST_CLASSES}; for numbers, use SVR")

    def classes(self, y: "_Answers") -> "list[_Label]":
        return sorted(set(y))

    def groups(self, y: "_Answers") -> "list[list[int]]":
        groups: dict[_Label, list[int]] = {}
        for i, label in enumerate(y):
            groups.setdefault(label, []).append(i)
        return [groups[label] for label in self.classes(y)]

    def weights(self, examples: _Examples) -> "_Floats":
        """Multiply the rows' weights by their classes' weights."""
        factors = self.settings.class_weight
        if factors is None:
            return examples.weights
        if isinstance(factors, str):  # "balanced"
            groups = self.groups(examples.y)
            mean = len(examples.y) / len(groups)
            factors = {examples.y[group[0]]: mean / len(group) for group in groups}
        return [weight * factors.get(label, 1.0) for label, weight in zip(examples.y, examples.weights)]

    def train(self, training: _Training, progress: _Progress) -> "list[_Trained]":
        settings = self.settings
        groups = training.groups
        weights = self.weights(training.examples)
        effort = self.effort(training, progress)
        machines = []
        evidence = []
        for a, b in _pairs(len(groups)):
            rows = groups[a] + groups[b]
            y = [-1.0] * len(groups[a]) + [1.0] * len(groups[b])
            bounds = [settings.C * weights[i] for i in rows]
            solver = training.solver((a, b))
            solution = _classify(solver, y, bounds, effort)
            machines.append(_Trained(solution, rows))
            if settings.probability:
                evidence.append(_hold_out(solver, solution, y, bounds, effort, settings.deal))
            training.done_with(a, b)
            progress.advance(solution.steps)
        for machine, sigmoid in zip(machines, _calibrate(evidence)):
            machine.sigmoid = sigmoid
        return machines

    def answer(self, classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> "_Label":
        if self.settings.probability:
            chances = _probabilities(machines, values, len(classes))
            return classes[chances.index(max(chances))]
        if len(classes) == 2:
            return classes[1] if machines[0].score(values) >= 0 else classes[0]
        return classes[_winner(machines, values, len(classes))]

    def merit(self, true: "_Answers", predicted: "_Answers", weights: "_Floats") -> float:
        """Accuracy: the share of the weight that is predicted rightly."""
        if isinstance(true[0], str) != isinstance(predicted[0], str):
            raise TypeError(f"y[0] is {_show(true[0])}, but the classes are labels such as {_show(predicted[0])}")
        return sum([weight for weight, t, p in zip(weights, true, predicted) if t == p]) / sum(weights)

    def score_unit(self, scorer: _Scorer, vectors: "list[_Row]") -> float:
        return 1.0  # the margin


class _Regression(_Task):
    name = "SVR"

    def read_y(self, y: "Any") -> "_Answers":
        return list(_reals(_read_column(y, "y"), "y"))

    def cures(self, kernel: _Kernel) -> "list[str]":
        cures = super().cures(kernel)
        if "scale=True" in cures or self.settings.scale or self.settings.takes_any_rows():
            return cures
        return ["scale=True"] + cures  # It scales the targets too, whatever the kernel.

    def train(self, training: _Training, progress: _Progress) -> "list[_Trained]":
        settings = self.settings
        y = training.examples.y
        spread = _moments(y)[1] or 1.0
        factor = 1.0
        if settings.scale:  # Scaling C and epsilon does what scaling y would.
            factor = spread
        bounds = [settings.C * factor * weight for weight in training.examples.weights]
        effort = self.effort(training, progress)
        solution = _regress(
            training.solver((0,), copies=2), y, bounds, settings.epsilon * factor, min(factor, spread), effort
        )
        progress.advance(solution.steps)
        return [_Trained(solution, training.groups[0])]

    def answer(self, classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> float:
        return machines[0].score(values)

    def merit(self, true: "_Answers", predicted: "_Answers", weights: "_Floats") -> float:
        """R squared: the share of y's variance that the predictions account for."""
        mean = true[0] + _dot(weights, [t - true[0] for t in true]) / sum(weights)  # exact if y is constant
        missed = _dot(weights, [(t - p) * (t - p) for t, p in zip(true, predicted)])
        variance = _dot(weights, [(t - mean) * (t - mean) for t in true])
        if not missed:
            return 1.0
        if not variance:
            return 0.0
        return 1 - missed / variance

    def score_unit(self, scorer: _Scorer, vectors: "list[_Row]") -> float:
        _, spread = _moments([scorer.machines[0].score(scorer.values(row)) for row in _sample(vectors)])
        return spread


class _Novelty(_Task):
    name = "OneClassSVM"
    needs_origin = True

    def train(self, training: _Training, progress: _Progress) -> "list[_Trained]":
        effort = self.effort(training, progress)
        solution = _enclose(training.solver((0,)), training.examples.weights, self.settings.nu, effort)
        progress.advance(solution.steps)
        return [_Trained(solution, training.groups[0])]

    def answer(self, classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> int:
        return 1 if machines[0].score(values) >= 0 else -1

    def score_unit(self, scorer: _Scorer, vectors: "list[_Row]") -> float:
        return abs(scorer.machines[0].bias)  # the sums on the boundary


class _Summary:
    """How a fit went. Scoring needs none of it."""

    def __init__(
        self, support: "list[int] | None", steps: int, gap: float, converged: bool, cv_results: "_Results"
    ) -> None:
        self.support = support  # the vectors' row numbers in X, or None if they are not rows of X
        self.steps = steps
        self.gap = gap
        self.converged = converged
        self.cv_results = cv_results


class _Fitted:
    """All that a fit has learned. _fit and a model file both make one, and nothing changes it afterwards."""

    def __init__(
        self,
        task: _Task,
        schema: _Schema,
        scaling: _Scaling,
        kernel: _Kernel,
        classes: "list[_Label]",
        vectors: "list[_Row]",
        machines: "list[_Machine]",
        summary: _Summary,
    ) -> None:
        self.task = task
        self.schema = schema
        self.scaling = scaling
        self.kernel = kernel
        self.classes = classes
        self.vectors = vectors
        self.machines = machines
        self.summary = summary
        self.scorer = _Scorer(scaling, kernel, vectors, machines)

    def apply(self, X: "_Rows", result: "Callable[[list[_Label], list[_Machine], _Floats], _T]") -> "list[_T]":
        """Return result(classes, machines, kernel values) for each row of X."""
        scorer = self.scorer
        results: list[_T] = []
        try:
            for row in self.schema.read(X):
                results.append(result(self.classes, scorer.machines, scorer.values(row)))
        except _Unsolvable:
            pass
        else:
            return results
        raise ValueError(f"X[{len(results)}] is so far from the training rows that its score overflows")


def _fit(task: _Task, examples: _Examples, verbose: "_Verbose", cv_results: "_Results") -> _Fitted:
    """Train all of a model's machines, and gather what is needed to score new rows."""
    training = task.prepare(examples)
    progress = _Progress(verbose, _pair_count(len(training.groups)) or 1)
    trained = task.train(training, progress)
    gap = max([machine.gap for machine in trained])
    steps = sum([machine.steps for machine in trained])
    progress.report(0, gap)
    support, vectors, machines = _gather(training, trained)
    summary = _Summary([examples.numbers[i] for i in support], steps, gap, gap <= task.settings.tol, cv_results)
    classes = task.classes(examples.y)
    return _Fitted(task, examples.schema, training.scaling, training.kernel, classes, vectors, machines, summary)


# ==================================================================================================
# 11. Model files
# ==================================================================================================
# A new field lives in _Fitted, or in _Summary if scoring has no need of it. It has a line in _write_document,
# one in _read_document by way of _optional, so that older files still open, and a place in the docstring of loads.

_FORMAT = "smo-svm"
_VERSION = 1  # It rises only where an older reader would misread a file.
_MOST_BYTES = 2**30  # Parsing more would take over ten times as much memory.
_MOST_DEPTH = 32  # of lists and dicts in one another; a small Python has little room for recursion
_MOST_ERROR = 0.01  # With narrow floats, a score that may be off by this share of its unit is refused.
_NUMBER = (int, float)
_NULL = (type(None),)


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise ValueError(f"the model takes {size} bytes, over the limit of {_MOST_BYTES}")


def _flaw(value: "Any", depth: int = 0) -> str:
    """Say where a value holds something that JSON would not keep, or return "" if nowhere."""
    kind = type(value)
    if kind is list:
        items = enumerate(value)
    elif kind is dict and set(map(type, value)) <= {str}:
        items = value.items()
    elif kind in (str, int, bool, type(None)) or (kind is float and isfinite(value)):
        return ""
    else:
        return f" is {_show(value)}"
    if depth > _MOST_DEPTH:
        return " is nested too deeply"
    for key, item in items:
        flaw = _flaw(item, depth + 1)
        if flaw:
            return f"[{_show(key)}]{flaw}"
    return ""


def _document_flaw(document: "_Record") -> str:
    """Return _flaw of a model's document. Its long lists of numbers have faster checks of their own."""
    numeric = ["machines"]
    if document.get("form") != _Schema.form:
        numeric.append("vectors")
    return _flaw({key: value for key, value in document.items() if key not in numeric})


def _write_document(fitted: _Fitted, metadata: "_Record") -> "_Record":
    schema = fitted.schema
    summary = fitted.summary
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "type": fitted.task.name,
        "parameters": _write_parameters(fitted.task.settings.parameters),
        "gamma": fitted.kernel.gamma,
        "form": schema.form,
        "names": schema.names,
        "shift": fitted.scaling.shift,
        "divisor": fitted.scaling.divisor,
        "classes": fitted.classes,
        "vectors": [_write_vector(schema, row) for row in fitted.vectors],
        "support": summary.support,
        "machines": [_write_machine(machine) for machine in fitted.machines],
        "steps": summary.steps,
        "gap": summary.gap if isfinite(summary.gap) else None,
        "converged": summary.converged,
        "cv_results": [[_write_parameters(candidate), merit] for candidate, merit in summary.cv_results],
    }
    if isinstance(schema, _Dicts) and schema.required is not None:
        document["required"] = [schema.columns[name] for name in schema.required]
    if metadata:
        document["metadata"] = metadata
    return document


def _write_parameters(parameters: "_Record") -> "_Record":
    written: _Record = {}
    for name, value in parameters.items():
        if isinstance(value, dict):  # class_weight, whose keys JSON would turn into text
            written[name] = [[label, value[label]] for label in sorted(value)]
        elif callable(value):
            written[name] = None
        elif (name, value) != ("random_state", None):  # Left out, it does not trouble an older reader.
            written[name] = value
    return written


def _write_vector(schema: _Schema, row: "Any") -> "Any":
    if schema.form == _Dicts.form:
        return sorted(row.items())
    if schema.form == _Table.form:
        return list(enumerate(row))
    return row


def _write_machine(machine: _Machine) -> "_Record":
    record: _Record = {"terms": machine.terms, "bias": machine.bias, "sigmoid": machine.sigmoid}
    if machine.w is not None:
        record["weights"] = machine.w
    return record


def _write_json(document: "_Record") -> str:
    flaw = _document_flaw(document)
    if flaw:
        raise ValueError(f"model{flaw}, which JSON would change; use lists, dicts with str keys, strings and numbers")
    # MicroPython always writes plain UTF-8, and misreads the escapes for characters such as emoji.
    if _MICROPYTHON:
        return json.dumps(document, separators=(",", ":"))
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False)


def _write_file(path: "_Path", text: str) -> None:
    """Write beside the file and then rename, so that it is always the old one or the new one, whole."""
    data = text.encode("utf-8", "backslashreplace")  # For a lone surrogate, that gives JSON's own escape.
    _check_size(len(data))
    target, mode = _destination(path)
    if not target:
        with open(path, "wb") as file:
            file.write(data)
        return
    folder = target[: max(target.rfind("/"), target.rfind(os.sep)) + 1]
    temporary = f"{folder}.smo-{int.from_bytes(os.urandom(4), 'big'):08x}.tmp"
    file = open(temporary, "wb")
    try:
        with file:
            if mode is not None:
                os.chmod(temporary, mode)
            file.write(data)
            file.flush()
            if not _MICROPYTHON:
                os.fsync(file.fileno())
        getattr(os, "replace", os.rename)(temporary, target)
    except BaseException:
        os.remove(temporary)
        raise


def _destination(path: "_Path") -> "tuple[str, int | None]":
    """Return the file that a path leads to, and its permissions if it exists.

    The name is "" where there can be no such file, as with a pipe or a missing folder. That is for `open` to settle.
    """
    if _MICROPYTHON:  # It has no links and no permissions.
        return str(path), None
    target = os.fsdecode(os.path.realpath(path))
    if os.path.isfile(path):
        open(path, "ab").close()  # A rename would replace even a read-only file.
        return target, os.stat(path).st_mode
    if os.path.exists(path) or not os.path.isdir(os.path.dirname(target)):
        return "", None
    return target, None


def _require(good: bool, message: str) -> None:
    if not good:
        raise ValueError(message)


def _field(record: "Any", key: str, kinds: "tuple[type, ...]") -> "Any":
    if type(record) is not dict or key not in record:
        raise ValueError(f'"{key}" is missing')
    if type(record[key]) not in kinds:
        raise ValueError(f'"{key}" cannot be {_show(record[key])}')
    return record[key]


def _optional(record: "_Record", key: str, kind: type) -> "Any":
    if key not in record:
        return None
    return _field(record, key, (kind,))


def _read_numbers(values: "Any", name: str, count: int) -> "tuple[float, ...]":
    if type(values) is list and len(values) == count:
        kinds = set(map(type, values))
        if kinds == {float} and isfinite(sum(values)):  # as we write them, with nothing to convert
            return tuple(values)
        if kinds <= set(_NUMBER):
            return _reals(values, name)
    raise ValueError(f"{name} must be a list of {count} numbers")


def _check_positions(positions: "Sequence[Any]", name: str, limit: float) -> None:
    """Insist on distinct whole numbers, from 0 to below the limit."""
    for k in positions:
        if not (type(k) is int and 0 <= k < limit):
            raise ValueError(f"{name} has {_show(k)}, which is not a position below {limit}")
    _require(len(set(positions)) == len(positions), f"{name} has a position twice")


def _read_pairs(pairs: "Any", name: str) -> "Any":
    good = type(pairs) is list and all([type(pair) is list and len(pair) == 2 for pair in pairs])
    _require(good, f"{name} must be a list of pairs")
    return pairs


def _read_terms(pairs: "Any", name: str, limit: int) -> "_Terms":
    """Return pairs of a position and a number. A model has very many, so they are checked where they lie."""
    _require(type(pairs) is list, f"{name} must be a list of pairs")
    for pair in pairs:
        if not (type(pair) is list and len(pair) == 2 and type(pair[0]) is int and 0 <= pair[0] < limit):
            raise ValueError(f"{name} has {_show(pair)}, which is not a position below {limit} and a number")
    values = dict(pairs)
    _require(len(values) == len(pairs), f"{name} has a position twice")
    _read_numbers(list(values.values()), f"the values in {name}", len(values))
    return pairs  # type: ignore[no-any-return]


def _read_header(document: "Any") -> str:
    """Check that a document is a model of a format that we know, and return its type."""
    _require(type(document) is dict and document.get("format") == _FORMAT, f'its "format" is not "{_FORMAT}"')
    version = _field(document, "version", (int,))
    _require(version == _VERSION, f"it is in format {version}, and this smo.py reads {_VERSION}; get a newer smo.py")
    flaw = _document_flaw(document)
    _require(not flaw, f"model{flaw}")
    return str(_field(document, "type", (str,)))


def _read_parameters(written: "Any", function: "_Function | None") -> "_Record":
    _require(type(written) is dict and "verbose" not in written, "parameters must be an object, without verbose")
    parameters = dict(written)
    if parameters.get("kernel", "") is None:
        parameters["kernel"] = function
    if type(parameters.get("class_weight")) is list:
        pairs = _read_pairs(parameters["class_weight"], "class_weight")
        parameters["class_weight"] = {label: weight for label, weight in pairs}
    return parameters


def _read_document(document: "_Record", task: _Task, function: "_Function | None") -> _Fitted:
    settings = task.settings
    schema = _read_schema(document, settings.takes_any_rows())
    scaling = _read_scaling(document, schema)
    kernel = settings.make_kernel(float(_checked("gamma", _field(document, "gamma", _NUMBER))))
    classes = _read_classes(document, task.has_classes)
    written = _field(document, "vectors", (list,))
    vectors = [_read_vector(schema, row, f'"vectors"[{j}]') for j, row in enumerate(written)]
    summary = _read_summary(document, len(vectors), function)

    records = _field(document, "machines", (list,))
    count = _pair_count(len(classes)) or 1
    _require(len(records) == count, f'"machines" must have {count} entries, not {len(records)}')
    machines = [_read_machine(record, len(vectors), schema.width, settings.probability) for record in records]
    carried = len([machine for machine in machines if machine.w is not None])
    _require(carried == 0 or (carried == count and kernel.is_dot_product), '"weights" must be in all linear machines')
    if not carried:
        machines = _with_weight_vectors(scaling, kernel, vectors, machines, False)

    fitted = _Fitted(task, schema, scaling, kernel, classes, vectors, machines, summary)
    if _NARROW_FLOATS and schema.width:
        _check_precision(fitted, carried > 0)
    return fitted


def _read_schema(document: "_Record", any_rows: bool) -> _Schema:
    form = _field(document, "form", (str,))
    names = _field(document, "names", (list,) + _NULL)
    width = len(_field(document, "shift", (list,)))
    _require(set(map(type, names or ())) <= {str, int}, '"names" must hold strings and integers')
    _require(any_rows == (form == _Schema.form), f'"form" cannot be {_show(form)} with this kernel')
    _require(any_rows == (width == 0), '"shift" must be empty for the form "any", and only then')
    if form in (_Dicts.form, _Table.form):
        return _read_dict_schema(document, names or [], width)
    names = names and [str(name) for name in names]
    if any_rows:
        return _Schema(names, 0)
    _require(form == _Lists.form, f'"form" cannot be {_show(form)}')
    _require(names is None or len(names) == width, f'"names" must be {width} names')
    return _Lists(names, width)


def _read_dict_schema(document: "_Record", names: "list[_Name]", width: int) -> _Schema:
    _require(len(names) == len(set(names)) == width, f'"names" must be {width} distinct names')
    if document["form"] == _Table.form:
        return _Table([str(name) for name in names], width)
    required = _optional(document, "required", list)
    _check_positions(required or [], '"required"', width)
    return _Dicts(names, required and [names[k] for k in required])


def _read_scaling(document: "_Record", schema: _Schema) -> _Scaling:
    shift = _read_numbers(document["shift"], '"shift"', schema.width)
    divisor = _read_numbers(document.get("divisor"), '"divisor"', schema.width)
    _require(min(divisor, default=1.0) > 0, '"divisor" must hold numbers above 0')
    return _Scaling(schema, list(shift), list(divisor))


def _read_classes(document: "_Record", has_classes: bool) -> "list[_Label]":
    classes = _read_labels(_field(document, "classes", (list,)), '"classes"')
    if has_classes:
        _require(2 <= len(classes) <= _MOST_CLASSES, f'"classes" must have from 2 to {_MOST_CLASSES} labels')
    else:
        _require(not classes, '"classes" must be empty for this type')
    _require(all([a < b for a, b in zip(classes, classes[1:])]), '"classes" must be in ascending order')
    return classes


def _read_vector(schema: _Schema, written: "Any", name: str) -> "Any":
    if schema.form == _Schema.form:
        return written
    if schema.form == _Lists.form:
        return _read_numbers(written, name, schema.width)
    entries = dict(_read_terms(written, name, schema.width))
    if schema.form == _Table.form:
        return tuple([entries.get(k, 0.0) for k in range(schema.width)])
    return entries


def _read_machine(record: "Any", vectors: int, width: int, calibrated: bool) -> _Machine:
    terms = _read_terms(_field(record, "terms", (list,)), '"terms"', vectors)
    bias = _real(_field(record, "bias", _NUMBER), '"bias"')
    if calibrated:
        sigmoid = list(_read_numbers(_field(record, "sigmoid", (list,)), '"sigmoid"', 2))
    else:
        sigmoid = _field(record, "sigmoid", _NULL)
    if "weights" not in record:
        return _Machine(terms, bias, sigmoid)
    return _Machine(terms, bias, sigmoid, _read_terms(record["weights"], '"weights"', width))


def _read_summary(document: "_Record", vectors: int, function: "_Function | None") -> _Summary:
    support = _field(document, "support", (list,) + _NULL)
    if support is not None:
        _require(len(support) == vectors, f'"support" must be {vectors} row numbers')
        _check_positions(support, '"support"', inf)
    steps = _field(document, "steps", (int,))
    gap = _field(document, "gap", _NUMBER + _NULL)
    gap = math.nan if gap is None else _real(gap, '"gap"')
    _require(not (steps < 0 or gap < 0), '"steps" and "gap" must not be negative')
    cv_results = []
    for candidate, merit in _read_pairs(_field(document, "cv_results", (list,)), '"cv_results"'):
        if merit is not None:
            merit = _real(merit, 'a score in "cv_results"')
        cv_results.append((_read_parameters(candidate, function), merit))
    return _Summary(support, steps, gap, _field(document, "converged", (bool,)), cv_results)


def _check_precision(fitted: _Fitted, carried: bool) -> None:
    """Refuse a model whose scores would be wrong in this Python's narrow floats.

    Digits are lost in two places: where a row's values are large beside their differences, and
    where the terms cancel. Weight vectors that the file carried have no terms to cancel.
    """
    scaling = fitted.scaling
    sizes = [0.0] * scaling.width  # each column's largest magnitude before its shift
    for k, values in enumerate(_columns(fitted.vectors, len(scaling.shift))):
        sizes[k] = max(map(abs, values + [scaling.shift[k]])) / scaling.divisor[k]
    allowed = _MOST_ERROR * fitted.task.score_unit(fitted.scorer, fitted.vectors)
    diagonal = _diagonal(fitted)
    for machine in fitted.machines:
        error = _noise(machine.terms, diagonal)
        if carried:
            error = 0.0
        if machine.w is None:
            error *= 1 + sqrt(fitted.kernel.gamma * _dot(sizes, sizes))
        else:
            error += _EPS * sum([abs(value) * sizes[k] for k, value in machine.w])
        if machine.terms and not error + _EPS * abs(machine.bias) <= allowed:
            raise ValueError(
                f"this Python's 32-bit floats cannot hold its scores, which could be off by {error:.1g}; "
                + _precision_cure(fitted, carried)
            )


def _diagonal(fitted: _Fitted) -> "_Floats":
    """Return K(z, z) for each vector z, one at a time, to spare a small heap."""
    points = (fitted.scaling.point(row, _Sparse) for row in fitted.vectors)
    return [fitted.kernel.diagonal(_Sparse([z]))[0] for z in points]


def _precision_cure(fitted: _Fitted, carried: bool) -> str:
    if fitted.machines[0].w is not None and not carried:
        return "load and save it again on a Python with 64-bit floats, which adds its weights to the file"
    return "train it again with " + " or ".join(fitted.task.cures(fitted.kernel) + ["large offsets taken off the data"])


# ==================================================================================================
# 12. Models
# ==================================================================================================

_MOST_ENTRIES = 50_000_000  # in dual_coef_ or coef_, which then take at least 400 MB


class _Model:
    """What the three models share: their parameters, and the one _Fitted that fit or load gives them."""

    _TASK: "type[_Task]"
    _PARAMETERS = "kernel gamma degree coef0 scale tol max_iter cache_size verbose".split()

    def __init__(
        self,
        kernel: "str | _Function",
        gamma: "str | float",
        degree: int,
        coef0: float,
        scale: bool,
        tol: float,
        max_iter: int,
        cache_size: float,
        verbose: "_Verbose",
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.scale = scale
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size
        self.verbose = verbose
        self.metadata: _Record = {}  # JSON values of the caller's own, which are saved and loaded with the model
        self._fitted: _Fitted | None = None

    def get_params(self, deep: bool = True) -> "_Record":
        """Return the constructor's arguments. `deep` is there for scikit-learn, and changes nothing."""
        return {name: getattr(self, name) for name in self._PARAMETERS}

    def set_params(self: "_M", **parameters: "Any") -> "_M":
        """Change parameters for the next fit, and return the model."""
        for name in parameters:
            if name not in self._PARAMETERS:
                raise ValueError(
                    f"{type(self).__name__} has no parameter {name!r}; it has {' '.join(self._PARAMETERS)}"
                )
        for name, value in parameters.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        now = self.get_params()
        defaults = _MODELS[self._TASK.name]().get_params()
        changed = [f"{name}={now[name]!r}" for name in sorted(now) if repr(now[name]) != repr(defaults.get(name))]
        return f"{type(self).__name__}({', '.join(changed)})"

    def fit(self: "_M", X: "_Rows", y: "Iterable[Any] | None" = None, sample_weight: "_Weights" = None) -> "_M":
        """Train on rows X and answers y, and return the model. A weight multiplies its row's bound."""
        task = self._task()
        verbose = _checked("verbose", self.verbose)
        self._fitted = _fit(task, task.read(X, y, sample_weight), verbose, [])
        return self

    def dumps(self) -> str:
        """Return the fitted model as JSON, in the format that `loads` describes."""
        if not isinstance(self.metadata, dict):
            raise TypeError(f"metadata is {_show(self.metadata)}; it must be a dict")
        return _write_json(_write_document(self._require_fit(), dict(self.metadata)))

    def save(self, path: "_Path") -> None:
        """Write dumps() to a file. A failure leaves an earlier file whole."""
        _write_file(path, self.dumps())

    @classmethod
    def load(cls: "type[_M]", path: "_Path", kernel: "_Function | None" = None) -> "_M":
        """Read a model as the function `load` does, and insist that it is of this kind."""
        model = load(path, kernel)
        if model._TASK is not cls._TASK:
            raise ValueError(f"{path!s} holds a model of the type {model._TASK.name}, not {cls._TASK.name}")
        typed = cls(**model.get_params())
        typed.metadata = model.metadata
        typed._fitted = model._fitted
        return typed

    @property
    def n_features_in_(self) -> int:
        return self._attributes().schema.width

    @property
    def support_(self) -> "list[int]":
        """The support vectors' row numbers in X."""
        support = self._attributes().summary.support
        if support is None:
            raise AttributeError("this model's vectors are not training rows, so it has no support_ or n_support_")
        return support[:]

    @property
    def n_support_(self) -> "list[int]":
        """How many support vectors each class has. Without classes, it is one count of them all."""
        fitted = self._attributes()
        total = len(self.support_)
        if not fitted.classes:
            return [total]
        return _count_by_class(fitted)

    @property
    def support_vectors_(self) -> "list[Any]":
        """The rows that support_ numbers, unscaled."""
        fitted = self._attributes()
        return [fitted.schema.restore(row) for row in fitted.vectors]

    @property
    def dual_coef_(self) -> "_Matrix":
        """Each machine's beta, lined up with support_vectors_."""
        fitted = self._attributes()
        _check_entries("dual_coef_", len(fitted.machines) * len(fitted.vectors))
        return [_spread_out(machine.terms, len(fitted.vectors)) for machine in fitted.machines]

    @property
    def coef_(self) -> "list[Any]":
        """Each linear machine's weight vector, in the caller's units: a list, or a dict for dict rows."""
        fitted = self._attributes()
        if not fitted.kernel.is_dot_product:
            raise AttributeError('only a model with kernel="linear" has coef_')
        return _coefficients(fitted)

    @property
    def intercept_(self) -> "_Floats":
        """Each machine's bias. With the linear kernel, the score is coef_ . x + intercept_."""
        fitted = self._attributes()
        if not fitted.kernel.is_dot_product:
            return [machine.bias for machine in fitted.machines]
        at_origin = fitted.scorer.values({})
        return [machine.score(at_origin) for machine in fitted.scorer.machines]

    @property
    def gamma_(self) -> float:
        """The number that gamma came to."""
        return self._attributes().kernel.gamma

    @property
    def n_iter_(self) -> int:
        """Pair steps, over all the machines."""
        return self._attributes().summary.steps

    @property
    def gap_(self) -> float:
        """The largest KKT violation left in any machine."""
        return self._attributes().summary.gap

    @property
    def converged_(self) -> bool:
        """Whether gap_ is within tol."""
        return self._attributes().summary.converged

    @property
    def cv_results_(self) -> "_Results":
        """After tune, each candidate's parameters and score, the best first."""
        return [(dict(candidate), merit) for candidate, merit in self._attributes().summary.cv_results]

    def _task(self) -> _Task:
        """Check the parameters, and return all that the code above needs to know of this model."""
        return self._TASK(_Settings({name: getattr(self, name) for name in self._PARAMETERS if name != "verbose"}))

    def _require_fit(self, error: "type[Exception]" = ValueError) -> _Fitted:
        if self._fitted is None:
            raise error(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self._fitted

    def _attributes(self) -> _Fitted:
        return self._require_fit(AttributeError)

    def _predict(self, X: "_Rows") -> "list[Any]":
        fitted = self._require_fit()
        return fitted.apply(X, fitted.task.answer)

    def _merit(self, X: "_Rows", y: "Iterable[Any]", sample_weight: "_Weights") -> float:
        task = self._require_fit().task
        predicted = self._predict(X)
        true = _one_a_row(task.read_y(y), "y", len(predicted))
        weights = _one_a_row(_read_weights(sample_weight), "sample_weight", len(predicted))
        return task.merit(true, predicted, weights)


def _check_entries(name: str, entries: float) -> None:
    if entries > _MOST_ENTRIES:
        raise ValueError(
            f"{name} would have {entries:.0f} entries, over the limit of {_MOST_ENTRIES}; each machine's own "
            'coefficients are its "terms" in json.loads(model.dumps())["machines"]'
        )


def _count_by_class(fitted: _Fitted) -> "list[int]":
    """Count each class's vectors. A vector's coefficient is positive where its class is the pair's later one."""
    owners = {}
    for (a, b), machine in zip(_pairs(len(fitted.classes)), fitted.machines):
        for j, beta in machine.terms:
            owners[j] = b if beta > 0 else a
    counts = [0] * len(fitted.classes)
    for owner in owners.values():
        counts[owner] += 1
    return counts


def _coefficients(fitted: _Fitted) -> "list[Any]":
    """Return each linear machine's w in the caller's units, written as the caller's rows are."""
    schema = fitted.schema
    scaling = fitted.scaling
    if schema.form == _Dicts.form:
        _check_entries("coef_", _size_of_ws(fitted.machines, scaling.filled(fitted.vectors), schema.width))
    else:
        _check_entries("coef_", len(fitted.machines) * schema.width)
    ws: Iterable[_Terms] = [machine.w for machine in fitted.machines if machine.w is not None]
    coefficients: list[Any] = []
    for w in ws or _weight_vectors(scaling, fitted.vectors, fitted.machines, False):
        unscaled = [(k, value / scaling.divisor[k]) for k, value in w]
        if schema.form == _Lists.form:
            coefficients.append(_spread_out(unscaled, schema.width))
        else:
            coefficients.append({(schema.names or [])[k]: value for k, value in unscaled})
    return coefficients


def _first_score(classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> float:
    return machines[0].score(values)


class SVC(_Model):
    """A support vector classifier, with one machine for each pair of classes.

    Labels are str, int, bool or whole floats. Beside the parameters at the top of this file:

        C             the price of a margin violation. A row's bound is C * class weight * sample weight
        class_weight  a dict from label to weight, or "balanced" to make up for small classes
        probability   calibrate predict_proba. predict then gives the most probable class
        random_state  an int deals other folds, for probabilities and tune. Either way the fit repeats

    >>> words = [{"free": 2, "money": 1}, {"free": 1}, {"lunch": 1}, {"lunch": 1, "today": 1}]
    >>> SVC(kernel="linear").fit(words, ["spam", "spam", "ham", "ham"]).predict([{"free": 1, "now": 1}])
    ['spam']
    """

    _TASK = _Classification
    _PARAMETERS = _Model._PARAMETERS + ["C", "class_weight", "probability", "random_state"]

    def __init__(
        self,
        *,
        C: float = 1.0,
        class_weight: "Mapping[Any, float] | str | None" = None,
        probability: bool = False,
        random_state: "int | None" = None,
        kernel: "str | _Function" = "rbf",
        gamma: "str | float" = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        scale: bool = False,
        tol: float = 1e-3,
        max_iter: int = -1,
        cache_size: float = 200,
        verbose: "_Verbose" = False,
    ) -> None:
        super().__init__(kernel, gamma, degree, coef0, scale, tol, max_iter, cache_size, verbose)
        self.C = C
        self.class_weight = class_weight
        self.probability = probability
        self.random_state = random_state

    @property
    def classes_(self) -> "list[Any]":
        """The labels, in ascending order."""
        return self._attributes().classes[:]

    def predict(self, X: "_Rows") -> "list[Any]":
        """Return each row's label."""
        return self._predict(X)

    def decision_function(self, X: "_Rows") -> "list[Any]":
        """With two classes, return a score for each row: zero or more means classes_[1].

        With more, return a list for each row: the votes that each class won, plus less than a
        third of a vote from its summed scores, which settles ties.
        """
        fitted = self._require_fit()
        if len(fitted.classes) == 2:
            return fitted.apply(X, _first_score)
        return fitted.apply(X, lambda classes, machines, values: _votes(machines, values, len(classes)))

    def predict_proba(self, X: "_Rows") -> "_Matrix":
        """Return each row's probabilities, in the order of classes_."""
        fitted = self._require_fit()
        if not fitted.task.settings.probability:
            raise ValueError("predict_proba needs a model that was fitted with probability=True")
        return fitted.apply(X, lambda classes, machines, values: _probabilities(machines, values, len(classes)))

    def score(self, X: "_Rows", y: "Iterable[Any]", sample_weight: "_Weights" = None) -> float:
        """Return the share of rows that predict gets right."""
        return self._merit(X, y, sample_weight)


class SVR(_Model):
    """Support vector regression. Beside the parameters at the top of this file:

        C        the price of an error beyond epsilon. A row's bound is C * sample weight
        epsilon  errors up to this size cost nothing

    With scale=True both are in standard deviations of y.

    >>> model = SVR(kernel="linear", C=100, epsilon=0).fit([[0], [1], [2]], [1, 3, 5])
    >>> round(model.predict([[10]])[0], 2)
    21.0
    """

    _TASK = _Regression
    _PARAMETERS = _Model._PARAMETERS + ["C", "epsilon"]

    def __init__(
        self,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        kernel: "str | _Function" = "rbf",
        gamma: "str | float" = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        scale: bool = False,
        tol: float = 1e-3,
        max_iter: int = -1,
        cache_size: float = 200,
        verbose: "_Verbose" = False,
    ) -> None:
        super().__init__(kernel, gamma, degree, coef0, scale, tol, max_iter, cache_size, verbose)
        self.C = C
        self.epsilon = epsilon

    def predict(self, X: "_Rows") -> "_Floats":
        """Return each row's predicted value."""
        return self._predict(X)

    def score(self, X: "_Rows", y: "Iterable[float]", sample_weight: "_Weights" = None) -> float:
        """Return R squared: 1 is perfect, and 0 is no better than the mean of y."""
        return self._merit(X, y, sample_weight)


class OneClassSVM(_Model):
    """Novelty detection: learns where the training rows lie. Beside the parameters at the top of this file:

        nu  at most this share of the training rows, by weight, is flagged; at least as much supports the boundary

    It separates the rows from the origin, so scale=True centres them only for the RBF kernel.

    >>> OneClassSVM(nu=0.1, gamma=0.1).fit([[0], [1], [2], [3], [4]]).predict([[2], [9]])
    [1, -1]
    """

    _TASK = _Novelty
    _PARAMETERS = _Model._PARAMETERS + ["nu"]

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: "str | _Function" = "rbf",
        gamma: "str | float" = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        scale: bool = False,
        tol: float = 1e-3,
        max_iter: int = -1,
        cache_size: float = 200,
        verbose: "_Verbose" = False,
    ) -> None:
        super().__init__(kernel, gamma, degree, coef0, scale, tol, max_iter, cache_size, verbose)
        self.nu = nu

    def predict(self, X: "_Rows") -> "list[int]":
        """Return +1 for each row that is like the training rows, and -1 for each that is novel."""
        return self._predict(X)

    def decision_function(self, X: "_Rows") -> "_Floats":
        """Return a score for each row: zero or more inside the boundary, negative outside."""
        return self._require_fit().apply(X, _first_score)


_MODELS: "dict[str, type[SVC | SVR | OneClassSVM]]" = {"SVC": SVC, "SVR": SVR, "OneClassSVM": OneClassSVM}


def load(path: "_Path", kernel: "_Function | None" = None) -> "SVC | SVR | OneClassSVM":
    """Read the model that `save` wrote. A model with a kernel function needs that function again."""
    with open(path, "rb") as file:
        try:
            _check_size(os.stat(path)[6])  # MicroPython's result has no names, and this is st_size.
            return loads(file.read(), kernel)
        except ValueError as error:
            message = f"{path!s}: {error}"
    raise ValueError(message)


def loads(text: "str | bytes", kernel: "_Function | None" = None) -> "SVC | SVR | OneClassSVM":
    """Read the model that `dumps` wrote. It runs no code, and raises ValueError for any flaw.

    The text is one JSON object, of at most 1 GiB. Keys other than these are ignored, and those
    in brackets may be left out.

        format, version  "smo-svm" and 1
        type             "SVC", "SVR" or "OneClassSVM"
        parameters       those of the fit; one left out has its default. A kernel function is null,
                         and a class_weight dict is a list of [label, weight]
        gamma            the number that gamma came to
        form             of the rows: "list", "dict", "table" (dicts that must have exactly the
                         names) or, for a kernel function, "any"
        names            the columns' names; null for lists, unless a frame or a namedtuple gave them
        (required)       for "dict": the columns that a row must have. With this key, a row with
                         an unknown name is refused too
        shift, divisor   a number for each column
        classes          the labels in ascending order; [] unless the type is "SVC"
        vectors          the support vectors, unscaled: lists of numbers or, for "dict" and
                         "table", lists of [column, value] with the columns counted from 0
        support          their row numbers in the training data, or null if they are not its rows
        machines         one, or one for each pair of classes (0, 1), (0, 2), ..., (1, 2), ...:
            terms            a list of [position in vectors, coefficient]
            bias             a number
            sigmoid          [A, B] if the parameter probability is true, otherwise null
            (weights)        for the linear kernel, in all machines or none: the sum of coefficient *
                             scaled vector, as a list of [column, weight]. It is used in place of
                             the terms, whose sum can lose its digits
        steps, gap, converged, cv_results
                         n_iter_, gap_ (null if unknown), converged_ and cv_results_
        (metadata)       an object of the caller's own

    To predict, turn each value of the row and of the vectors into (value - shift) / divisor. An
    absent name has the value 0, and a new name is a column of its own, with shift 0 and divisor 1.
    A machine's score is bias + the sum of coefficient * K(vector, row). That is the result of SVR,
    and of OneClassSVM's decision_function. For SVC a positive score favours the pair's later
    class, with the probability 1 / (1 + exp(-(A score + B))); _votes and _couple show how the
    pairs combine.

    A Python with 32-bit floats refuses a model whose scores it would get wrong by a hundredth or so.
    """
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"loads needs the text of a model, not {_show(text)}")
    if not (kernel is None or callable(kernel)):
        raise TypeError(f"kernel is {_show(kernel)}; it must be a function of two rows")
    _check_size(len(text))
    document = None
    try:
        document = json.loads(text)
        return _model_from(document, kernel)
    except RuntimeError:  # RecursionError, where there is one
        message = "it is nested too deeply"
    except (ValueError, TypeError) as error:
        message = str(error) if document else f"it is cut short, or is not a model in JSON ({error})"
    if _NARROW_FLOATS and (" is inf" in message or " is -inf" in message):
        message += " (this Python's 32-bit floats end at 3e38)"
    raise ValueError(f"cannot load the model: {message}")


def _model_from(document: "Any", function: "_Function | None") -> "SVC | SVR | OneClassSVM":
    kind = _read_header(document)
    _require(kind in _MODELS, f'"type" must be one of {sorted(_MODELS)}')
    model = _MODELS[kind]()
    model.set_params(**_read_parameters(_field(document, "parameters", (dict,)), function))
    _require(model.kernel is not None, "it was trained with a kernel function; pass that again, as kernel=")
    _require(function is None or callable(model.kernel), f"it has its own kernel, {model.kernel!r}; leave out kernel=")
    model.metadata = _optional(document, "metadata", dict) or {}
    model._fitted = _read_document(document, model._task(), function)
    return model


# ==================================================================================================
# 13. Tuning
# ==================================================================================================
# A candidate is one choice of parameters, as a dict. Its merit is the score that tune reports for it.

_GRID_STEP = 4.0  # from one value of C or gamma to the next; finer steps seldom find a better model
_TIE_DIGITS = 12  # Merits that agree to this many decimals differ only by rounding.
_USUAL_EPSILON = 0.1  # SVR's default, which knows nothing of y's units

# The first and last powers of _GRID_STEP for C and for gamma. RBF's span what Hsu, Chang and Lin
# advise. The others stop sooner, since their fits grow slow, or meaningless, with large values.
_GRID_POWERS: "dict[type[_Kernel], dict[str, tuple[int, int]]]" = {
    _Gaussian: {"C": (-2, 7), "gamma": (-6, 3)},
    _Polynomial: {"C": (-2, 4), "gamma": (-3, 0)},
    _Sigmoid: {"C": (-2, 4), "gamma": (-3, 0)},
}
_OTHER_POWERS = {"C": (-3, 5)}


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
    a tie. Parameters that rounding or overflow defeated come last, with the score None.

    Hsu, Chang and Lin, "A Practical Guide to Support Vector Classification" (2003).

    >>> X, y = [[x] for x in range(20)], [5 <= x < 15 for x in range(20)]
    >>> tune(SVC(C=10), X, y, grid={"kernel": ["linear", "rbf"]}).kernel
    'rbf'
    """
    _check_tuning(model, score)
    task = model._task()
    verbose = _checked("verbose", model.verbose)
    examples = task.read(X, y, sample_weight)
    count = len(examples.rows)
    _demand(_plain(folds) in range(2, count + 1), "folds", folds, f"from 2 to the number of rows, {count}")
    _, gammas = _learn_scaling(examples, task.settings.scale, True)
    if grid is None:
        candidates = _default_candidates(task, examples, gammas["scale"])
    else:
        candidates = _candidates(grid, task.settings)
    tasks = [_varied(model, candidate)._task() for candidate in candidates]
    for varied in tasks:
        _check_candidate(task, varied, examples)

    dealt = _folds(task.groups(examples.y), int(folds), task.settings.deal)
    outcomes = _cross_validate(tasks, examples, dealt, verbose, map)
    merits = [_merit(task, examples, outcome, score) for outcome in outcomes]
    order = sorted(range(len(tasks)), key=lambda k: _rank(merits[k], tasks[k].settings, gammas) + (k,))
    first = order[0]
    if merits[first] is None:
        raise ValueError(f"no point of the grid could be solved: {outcomes[first]}")
    best = _varied(model, candidates[first])
    best.metadata = dict(model.metadata)
    best._fitted = _fit(tasks[first], examples, verbose, [(candidates[k], merits[k]) for k in order])
    return best


def _check_tuning(model: _Model, score: object) -> None:
    if not isinstance(model, (SVC, SVR)):
        raise TypeError(f"tune needs smo's own SVC or SVR, whose answers it can score, not {_show(model)}")
    if not (score is None or callable(score)):
        raise TypeError(f"score is {_show(score)}; it must be a function of the true and the predicted values")


def _varied(model: "_M", candidate: "_Record") -> "_M":
    return type(model)(**model.get_params()).set_params(**candidate)


def _candidates(grid: "Mapping[str, Iterable[Any]]", settings: _Settings) -> "list[_Record]":
    """Return every combination of a grid's values."""
    if not hasattr(grid, "items"):
        raise TypeError(f"grid is {_show(grid)}; it must be a dict of lists")
    candidates: list[_Record] = [{}]
    for name in sorted(grid):
        if name not in settings.parameters:
            raise ValueError(f"the model has no parameter {name!r} to tune; it has {' '.join(settings.parameters)}")
        values = [_checked(name, value) for value in _iterate(grid[name], f"grid[{name!r}]")]
        if not values:
            raise ValueError(f"grid[{name!r}] has no values")
        candidates = [dict(candidate, **{name: value}) for candidate in candidates for value in values]
    return candidates


def _default_candidates(task: _Task, examples: _Examples, gamma: float) -> "list[_Record]":
    """Return a grid around the values that suit the data's units, and the model's own settings."""
    settings = task.settings
    kernel = settings.make_kernel(gamma)
    units = {"C": 1.0, "gamma": gamma}
    grid = {}
    if "epsilon" in settings.parameters and not settings.scale:  # Both it and C are then in y's units.
        units["C"] = _moments(examples.y)[1] or 1.0
        grid["epsilon"] = [settings.epsilon]
        if settings.epsilon == _USUAL_EPSILON:
            grid["epsilon"] = [_USUAL_EPSILON * units["C"]]
    if kernel.is_dot_product:  # It has no gamma to absorb the features' units, so C must.
        units["C"] *= gamma
    for name, (first, last) in _GRID_POWERS.get(type(kernel), _OTHER_POWERS).items():
        grid[name] = [units[name] * _GRID_STEP**power for power in range(first, last + 1)]
    candidates = _candidates(grid, settings)
    own = {name: settings.parameters[name] for name in grid}
    if own not in candidates:
        candidates.append(own)
    return candidates


def _check_candidate(task: _Task, varied: _Task, examples: _Examples) -> None:
    """Refuse a candidate that would read the rows differently from the model that it varies."""
    before, after = task.settings, varied.settings
    if callable(before.kernel) != callable(after.kernel) or before.takes_any_rows() != after.takes_any_rows():
        raise ValueError("the grid cannot switch to or from a kernel function, or switch scale under one")
    if before.class_weight != after.class_weight and varied.unwanted(examples.y):
        raise ValueError("a class_weight in the grid cannot be 0, since every point is scored on the same rows")


def _merit(
    task: _Task, examples: _Examples, outcome: "_Predictions", score: "Callable[[list[Any], list[Any]], float] | None"
) -> "float | None":
    if isinstance(outcome, _Unsolvable):
        return None
    if score is None:
        return _real(task.merit(examples.y, outcome, task.weights(examples)), "the score")
    return _real(score(examples.y[:], outcome), "the result of score")


def _rank(merit: "float | None", settings: _Settings, gammas: "dict[str, float]") -> "tuple[float, ...]":
    """Return a key that sorts the better candidate first, and on a tie the smoother."""
    if merit is None:
        return (inf,)
    return -round(merit, _TIE_DIGITS), settings.C, settings.gamma_in(gammas), settings.degree


def _families(tasks: "list[_Task]") -> "list[list[int]]":
    """Gather the positions of tasks that differ only in C, each family in order of C."""
    families: dict[object, list[int]] = {}
    for k, task in enumerate(tasks):
        parameters = task.settings.parameters
        others = repr([parameters[name] for name in sorted(parameters) if name != "C"])
        families.setdefault((others, id(task.settings.kernel)), []).append(k)  # Two functions may look alike.
    return [sorted(family, key=lambda k: tasks[k].settings.C) for family in families.values()]


def _cross_validate(
    tasks: "list[_Task]",
    examples: _Examples,
    folds: "list[list[int]]",
    verbose: "_Verbose",
    map: "Callable[..., Iterable[Any]]",
) -> "list[_Predictions]":
    """Return each task's held-out predictions, or the error that stopped it. A family and a fold make one job."""
    plan = [(family, fold) for family in _families(tasks) for fold in folds]
    jobs = [([tasks[k] for k in family], examples, fold) for family, fold in plan]
    outcomes: list[_Predictions] = [[None] * len(examples.rows) for _ in tasks]
    progress = {"done": 0, "total": len(tasks) * len(folds)}
    _report(verbose, dict(progress), "{done} of {total} fits")
    for (family, fold), parts in zip(plan, map(_run_job, jobs)):
        for k, part in zip(family, parts):
            outcomes[k] = _filled_in(outcomes[k], fold, part)
        progress["done"] += len(family)
        _report(verbose, dict(progress), "{done} of {total} fits")
    return outcomes


def _filled_in(outcome: "_Predictions", fold: "list[int]", part: "_Predictions") -> "_Predictions":
    """Put one fold's predictions among all of them. One fold that failed spoils the whole."""
    if isinstance(part, _Unsolvable):
        return part
    if not isinstance(outcome, _Unsolvable):
        for i, answer in zip(fold, part):
            outcome[i] = answer
    return outcome


def _run_job(job: "tuple[list[_Task], _Examples, list[int]]") -> "list[_Predictions]":
    """Train a family without the rows of one fold, and return each task's predictions for those rows."""
    tasks, examples, fold = job
    try:
        training = tasks[0].prepare(examples.without(fold), reused=True)
        trained, failures = _train_family(tasks, training)
        predictions = _predict_together(tasks[0], training, trained, [examples.rows[i] for i in fold])
    except _Unsolvable as error:
        return [_Unsolvable(str(error))] * len(tasks)  # A new one has no traceback to keep the training alive.
    return [failures.get(k) or predictions[k] for k in range(len(tasks))]


def _train_family(
    tasks: "list[_Task]", training: _Training
) -> "tuple[dict[int, list[_Trained]], dict[int, _Unsolvable]]":
    """Return the machines of the tasks that could be solved, and the errors of the others, by position."""
    trained = {}
    failures = {}
    for k, task in enumerate(tasks):
        try:
            trained[k] = task.train(training, _Progress(False, 0))
        except _Unsolvable as error:
            failures[k] = _Unsolvable(str(error))
            training.solvers.clear()  # Their sums may have overflowed.
    return trained, failures


def _predict_together(
    task: _Task, training: _Training, trained: "dict[int, list[_Trained]]", rows: "list[_Row]"
) -> "dict[int, _Answers]":
    """Predict rows with several sets of machines, which share each row's kernel values."""
    _, vectors, machines = _gather(training, [machine for some in trained.values() for machine in some])
    scorer = _Scorer(training.scaling, training.kernel, vectors, machines)
    remaining = iter(scorer.machines)
    sets = {k: [next(remaining) for _ in some] for k, some in trained.items()}
    classes = task.classes(training.examples.y)
    predictions: dict[int, _Answers] = {k: [] for k in trained}
    for row in rows:
        values = scorer.values(row)
        for k, some in sets.items():
            predictions[k].append(task.answer(classes, some, values))
    return predictions
