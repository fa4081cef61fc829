"""Support vector machines in one file that needs nothing but Python.

    >>> model = SVC(kernel="linear").fit([[0], [1], [3], [4]], ["cold", "cold", "hot", "hot"])
    >>> model.predict([[0.5], [2.5]])
    ['cold', 'hot']
    >>> loads(model.dumps()).decision_function([[0.5], [2.5]])
    [-1.5, 0.5]

SVC classifies, SVR regresses and OneClassSVM detects novelty. tune chooses their parameters,
and load reads what model.save wrote. Names, defaults and signs follow sklearn.svm.

The file has four parts. Read the one that you need:

    1. The algorithm        to learn SMO. It is a whole SVM, and runs without the other parts
    2. The models           to use the file: SVC, SVR, OneClassSVM, tune and load
    3. Data and files       to see how input is checked and scaled, and how models are saved
    4. Speed and rounding   to see how large problems are solved, or to add a kernel

Rows in X are sequences of numbers, or dicts from a name (str or int) to a number, where an
absent name is 0. NumPy arrays, frames and rows with named fields work too. Results are plain lists.

All three models take these parameters:

    kernel      "linear"   x.z
                "poly"     (gamma x.z + coef0) ** degree
                "rbf"      exp(-gamma |x - z|**2)
                "sigmoid"  tanh(gamma x.z + coef0)
                or a symmetric function of two rows, which may then be any objects.
                It gets an array's rows as lists. With a function and scale=False, n_features_in_ is 0
    gamma       a number; "scale" is 1 / (features * variance of X); "auto" is 1 / features
    scale       standardise each feature, at fit and at predict, counting each row by its sample weight.
                A feature of only 0 and 1 stays as it is. A name that most dict rows lack is only
                divided by its largest magnitude
    tol         stop when no pair of rows breaks the conditions of the optimum (KKT) by more than this.
                For SVR and OneClassSVM, tol shrinks in step with scores that are smaller than 1
    max_iter    steps allowed for each machine; -1 is no limit. A classifier has one machine for each
                pair of classes, and the other models have just one
    cache_size  megabytes of kernel values to keep during a fit
    verbose     True shows progress on standard error. A function gets it instead, as a dict:
                done and total (machines), steps and gap; from tune, done and total (fits). A search
                raises its total as it goes on, and done reaches it only at the end

fit ends within tol, or at max_iter with converged_ false, or with a ValueError when rounding
or overflow puts the answer out of reach. On one runtime, the same data gives the same model.

Copyright (c) 2027 the smo.py authors. MIT licence: use, copy, change and distribute this file
freely, keeping this notice. It comes with no warranty. SPDX-License-Identifier: MIT
"""

import json
import math
import os
import sys
from math import exp, inf, isfinite, log, sqrt, tanh

__version__ = "1.3.0"
__all__ = ["SVC", "SVR", "OneClassSVM", "load", "loads", "tune"]

TYPE_CHECKING = False
if TYPE_CHECKING:  # MicroPython has no typing module, so these names appear only inside quotes.
    from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
    from typing import Any, NoReturn, TypeVar, Union

    _Floats = list[float]
    _Matrix = list[list[float]]
    _Terms = Sequence[tuple[int, float]]  # the entries of a list that are not 0, as (position, value)
    _Row = tuple[float, ...] | dict[int, float]  # once checked: all its values, or some by column
    _Point = Any  # Its form is up to the class that stores it,
    _Points = Union["_Dense", "_Sparse"]  # which is one of these.
    _Name = str | int
    _Label = str | int | float
    _Answers = list[Any]  # y, checked: labels of the caller's one type, or floats
    _Record = dict[str, Any]  # parameters, or a JSON object
    _Rows = Iterable[Any]  # X, as the caller gives it
    _Weights = Iterable[float] | None
    _Function = Callable[[Any, Any], float]
    _Verbose = bool | Callable[[_Record], object]
    _Path = str | bytes | os.PathLike[str]
    _Ladders = dict[str, dict[int, float]]  # for each parameter that tune searches, its value on each rung
    _Rank = tuple[float, ...]  # a key that sorts the better of tune's candidates first
    _Results = list[tuple[_Record, float | None]]  # of tune
    _Predictions = Union[_Answers, "_Unsolvable"]
    _M = TypeVar("_M", bound="_Model")
    _T = TypeVar("_T")

_PYPY = sys.implementation.name == "pypy"
_MICROPYTHON = sys.implementation.name == "micropython"
_NARROW_FLOATS = 1.0 + 2.0**-52 == 1.0  # Many boards have floats of 32 bits, not 64.
_EPS = 2.0**-23 if _NARROW_FLOATS else 2.0**-52  # the distance from 1 to the next float
_TINY = 1e-30  # stands in for 0 where we must divide


# ==================================================================================================
# PART 1. THE ALGORITHM
# ==================================================================================================
# This part starts from the dual problem. The project's examples/textbook_smo.py is a gentler start:
# it derives that problem from the widest margin, and solves it in the textbook's own notation.
# Its examples/watch_smo.py runs this part step by step.


# --- The problem ----------------------------------------------------------------------------------


class _Problem:
    """The dual problem of a support vector machine, and how far we have come with it.

    A classifier scores x by g(x) = sum_j alpha_j y_j K(x_j, x) + b, with labels y = +1 or -1.
    The textbook finds the multipliers alpha by

        minimising  1/2 sum_ij alpha_i alpha_j y_i y_j K_ij - sum_i alpha_i
        subject to  sum_i y_i alpha_i = 0  and  0 <= alpha_i <= C.

    Write beta = y alpha. Since y y = 1, alpha = y beta too, and the problem becomes

        minimise    1/2 beta'K beta - t'beta
        subject to  sum(beta) = total  and  low <= beta <= high.

    The labels have moved into the data: the targets are t = y, the total is 0, and the box
    [low, high] is [0, C] where y = +1 and [-C, 0] where y = -1. Other targets, totals and boxes
    give regression and novelty detection, so this is the only problem that we ever solve.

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

    def __init__(self, targets: "_Floats", low: "_Floats", high: "_Floats", total: float = 0.0) -> None:
        self.targets = targets
        self.low = low
        self.high = high
        self.total = total
        self.beta = [0.0] * len(targets)
        self.E = [-t for t in targets]
        self.rising = {i for i in range(len(targets)) if high[i] > 0}
        self.falling = {i for i in range(len(targets)) if low[i] < 0}

    def objective(self) -> float:
        """Return 1/2 beta'K beta - t'beta. It needs no K, since K beta = E + t."""
        return sum([beta * (e - t) for beta, e, t in zip(self.beta, self.E, self.targets)]) / 2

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


# --- The rules of SMO -----------------------------------------------------------------------------


def _smo(problem: _Problem, K: "_Matrix", tol: float, limit: int) -> int:
    """Sequential minimal optimisation: take up to `limit` pair steps, and return how many.

    Why pairs: coordinate descent would minimise over one multiplier at a time, but the fixed
    sum pins each multiplier once the others are held. Two is the fewest that can move, one
    rising by as much as the other falls, and the best such move has a formula.

    J. Platt, "Sequential Minimal Optimization", Microsoft Research MSR-TR-98-14 (1998).

    Take x = 1 with y = -1 and x = 3 with y = +1, a linear kernel and C = 1. One step reaches
    g(x) = x - 2:

    >>> problem = _Problem(targets=[-1.0, 1.0], low=[-1.0, 0.0], high=[0.0, 1.0])
    >>> _smo(problem, K=[[1.0, 3.0], [3.0, 9.0]], tol=1e-3, limit=100)
    1
    >>> problem.beta, _bias(problem), problem.objective()
    ([-0.5, 0.5], -2.0, -0.5)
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

    That is, y g >= 1 wherever alpha < C, and y g <= 1 wherever alpha > 0.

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

    To watch the steps, print from here and call _train, below. A model's fit would mislead you:
    it passes in a few dozen multipliers at a time, as a small problem of their own (see _Solver),
    so i, j, the gap and the objective are then those of the small problem.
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


# --- Three machines -------------------------------------------------------------------------------
# Each is a way to pose the problem. C[i] is row i's own C, so a row can be given more weight or less.


def _classification(y: "_Floats", C: "_Floats") -> _Problem:
    """The targets are the labels, +1 or -1, and each box runs from 0 to the label times C."""
    low = [-Ci if label < 0 else 0.0 for label, Ci in zip(y, C)]
    high = [Ci if label > 0 else 0.0 for label, Ci in zip(y, C)]
    return _Problem(y, low, high)


def _regression(y: "_Floats", C: "_Floats", epsilon: float) -> _Problem:
    """Give each row two multipliers: one pulls its score up to y - epsilon, one down to y + epsilon.

    All those that pull up come first. A row whose score is within epsilon of y needs neither.
    """
    targets = [value - epsilon for value in y] + [value + epsilon for value in y]
    zeros = [0.0] * len(y)
    return _Problem(targets, zeros + [-Ci for Ci in C], C + zeros)


def _novelty(C: "_Floats", nu: float) -> _Problem:
    """The targets are 0, the boxes are [0, C], and the multipliers sum to nu times all the Cs.

    A row that scores below 0 has its multiplier at C, so at most a share nu of the rows can.
    """
    zeros = [0.0] * len(C)
    return _Problem(zeros, zeros, C, total=nu * sum(C))


def _coefficients(problem: _Problem, rows: int) -> "_Floats":
    """Return each row's coefficient in g(x): its multiplier or, in a regression, the sum of its two."""
    if len(problem.beta) == rows:
        return problem.beta
    return [up + down for up, down in zip(problem.beta, problem.beta[rows:])]


def _train(problem: _Problem, K: "_Matrix", tol: float = 1e-3) -> "tuple[_Floats, float]":
    """Solve any of the three from its rows' kernel matrix. Return each row's coefficient, and the bias.

    The models do the same with _Solver, which needs only a part of K and is far faster on many rows.

    Take the rows x = 1, 2 and 4, and the linear kernel. Then g(x) = x * sum_j coefficient_j x_j + b.

    >>> K = [[x * z for z in (1.0, 2.0, 4.0)] for x in (1.0, 2.0, 4.0)]

    This classifier has g(x) = x - 3, which changes sign midway between the classes:

    >>> _train(_classification(y=[-1.0, -1.0, 1.0], C=[9.0, 9.0, 9.0]), K)
    ([0.0, -0.5, 0.5], -3.0)

    This regression has g(x) = 1.5 x + 1.5, the flattest line that passes within 0.75 of every y:

    >>> _train(_regression(y=[2.25, 4.25, 8.25], C=[9.0, 9.0, 9.0], epsilon=0.75), K)
    ([-0.5, 0.0, 0.5], 1.5)

    This detector has g(x) = 2 x - 4, so it flags x = 1, the row nearest to the origin:

    >>> _train(_novelty(C=[1.0, 1.0, 1.0], nu=0.5), K)
    ([1.0, 0.5, 0.0], -4.0)
    """
    rows = len(K)
    if len(problem.beta) > rows:  # A regression row's two multipliers share its kernel values.
        K = [Ki + Ki for Ki in K + K]
    for i, Ki in enumerate(K):  # Pair steps cannot change the sum, so first fill boxes until it is right.
        step = min(problem.total - sum(problem.beta), problem.high[i])
        if step > 0:
            problem.move(i, step)
            problem.E = [e + step * k for e, k in zip(problem.E, Ki)]
    _smo(problem, K, tol, limit=sys.maxsize)
    return _coefficients(problem, rows), _bias(problem)


# ==================================================================================================
# PART 2. THE MODELS
# ==================================================================================================
# A fit takes this path:
#
#     _Model.fit        checks the parameters, and has _read check X and y into _Examples
#     _Model._fit       makes a _Training, which scales the rows into points and holds the kernel
#     SVC._machines     poses a problem of part 1 for each pair of classes, as SVR and OneClassSVM pose theirs
#     _Solver.solve     solves it a few multipliers at a time (part 4). For each few, _Solver.improve calls
#                       _smo_with_newton, which is _smo with a short cut for hard problems
#     _Training.gather  collects the machines that come back into a _Fitted, which is what a file saves
#
# predict then goes through _Fitted.apply, which works out each row's kernel values for the model's _answer.
#
# These words keep one meaning from here on:
#
#     settings  a copy of a model whose parameters have been checked. A fit runs on that copy
#     row       one entry of X, in the caller's units
#     point     a row after scaling, stored as the kernel needs it
#     stratum   the rows of one class; in regression and novelty detection, all the rows
#     group     rows that are held out of training together
#     machine   one solved problem: coefficients and a bias. A classifier has one for each pair of classes
#     vector    a support vector: a row that has a coefficient in some machine
#     sum       K beta at one point
#     score     what a machine makes of one row: its sum plus the bias
#     merit     how good a model's predictions are, which the interface calls score as scikit-learn does
#     weight    a row's importance in training
#     delicate  said of a fit whose terms cancel so nearly that they must be added up with extra care
#     w         a linear machine's weight vector, which a file calls its weights


# --- What the models share ------------------------------------------------------------------------

_MOST_CLASSES = 1000  # They need half a million machines.


class _Model:
    """The parameters, and the one _Fitted that fit or load gives a model.

    A new kind of model is a subclass with _machines and _answer, listed in _MODELS. A new
    parameter has its name in _PARAMETERS, and a line in _NUMBER_RULES.
    """

    _TYPE = ""  # in a model file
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

    def fit(self: "_M", X: "_Rows", y: "Iterable[Any] | None" = None, sample_weight: "_Weights" = None) -> "_M":
        """Train on rows X and answers y, and return the model. A weight multiplies its row's C."""
        settings = self._settings()
        verbose = _checked("verbose", self.verbose)
        examples = settings._read(X, y, sample_weight)
        self._fitted = settings._fit(examples, verbose)
        return self

    def _settings(self: "_M", **changes: "Any") -> "_M":
        """Return a silent copy, with these changes. Its parameters are checked, and nothing else can alter them."""
        settings = object.__new__(type(self))  # A subclass's constructor may take other arguments.
        for name in self._PARAMETERS:
            setattr(settings, name, _checked(name, changes.get(name, getattr(self, name))))
        settings.verbose = False
        return settings

    def _read(self, X: "_Rows", y: "Any", sample_weight: "_Weights", groups: "Any" = None) -> "_Examples":
        """Check the arguments of fit or tune. Rows of zero weight are dropped unread."""
        answers = self._read_y(y)
        weights = _read_weights(sample_weight)
        dropped = {i for i, weight in enumerate(weights or ()) if not weight}
        dropped.update(self._unwanted(answers or []))
        rows, names = _read_training_rows(X, dropped, self._takes_any_rows())
        answers = _one_a_row(answers, "y", len(rows))
        weights = _one_a_row(weights, "sample_weight", len(rows))
        examples = _Examples(rows, answers, weights, _read_groups(groups, len(rows))).without(dropped)
        self._check_y(examples.y)
        examples.schema = _find_schema(examples.rows, names, self)
        if not self._takes_any_rows():
            examples.rows = list(map(examples.schema.arrange, examples.rows, examples.numbers))
        return examples

    def _fit(self, examples: "_Examples", verbose: "_Verbose") -> "_Fitted":
        """Train all the machines, and gather what is needed to score new rows."""
        training = _Training(self, examples)
        effort = self._effort(verbose, _pair_count(len(training.strata)) or 1)
        machines = self._machines(training, effort)
        effort.report(effort.worst_gap)
        fitted = training.gather(self, machines, effort.delicate)
        fitted.steps = effort.earlier_steps
        fitted.gap = effort.worst_gap
        fitted.converged = effort.worst_gap <= self.tol
        return fitted

    def _effort(self, verbose: "_Verbose" = False, machines: int = 1) -> "_Effort":
        limit = float(self.max_iter)
        if limit < 0:
            limit = inf
        return _Effort(self.tol, limit, self._cures(), verbose, machines)

    def _takes_any_rows(self) -> bool:
        return callable(self.kernel) and not self.scale

    # What each kind of model does in its own way

    def _machines(self, training: "_Training", effort: "_Effort") -> "list[_Machine]":
        """Pose the model's problems, and return their solutions."""
        raise NotImplementedError

    def _answer(self, classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> "Any":
        """Return the prediction for the row that has these kernel values. A regression's is its one score."""
        return machines[0].score(values)

    def _read_y(self, y: "Any") -> "_Answers | None":
        """Return y, checked, or None if the model has no use for it."""
        return None

    def _unwanted(self, y: "_Answers") -> "list[int]":
        """Return the positions of the rows that the parameters give no weight."""
        return []

    def _check_y(self, y: "_Answers") -> None:
        """Refuse answers that cannot be learned."""

    def _classes(self, y: "_Answers") -> "list[_Label]":
        return []

    def _weights(self, examples: "_Examples") -> "_Floats":
        return examples.weights

    def _ladders(self, examples: "_Examples") -> "_Ladders":
        """Return the values that tune may search."""
        return _usual_ladders(self, examples)

    def _centres(self) -> bool:
        """Say whether to move the points to the origin: where scale=True asks, or where no machine would change."""
        return self.scale or self.kernel in ("rbf", "linear")  # The bias makes up for moving a linear machine's.

    def _cures(self) -> "list[str]":
        """Return the ways to make the model's numbers smaller, the likeliest first."""
        cures = []
        if self.kernel in ("linear", "poly") and not self.scale:  # These kernels grow with the points.
            cures.append("scale=True")
        if self.kernel == "poly":
            cures.append("a smaller degree or gamma")
        if "C" in self._PARAMETERS:
            cures.append("a smaller C")
        return cures

    def _score_unit(self, fitted: "_Fitted") -> float:
        """Return the size of a score that matters, for judging whether narrow floats can hold the model."""
        return 1.0  # a classifier's margin

    # Parameters and files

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
        defaults = _MODELS[self._TYPE]().get_params()
        changed = [f"{name}={now[name]!r}" for name in sorted(now) if repr(now[name]) != repr(defaults.get(name))]
        return f"{type(self).__name__}({', '.join(changed)})"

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
        return cls._adopt(load(path, kernel), str(path))

    @classmethod
    def loads(cls: "type[_M]", text: "str | bytes", kernel: "_Function | None" = None) -> "_M":
        """Read a model as the function `loads` does, and insist that it is of this kind."""
        return cls._adopt(loads(text, kernel), "the text")

    @classmethod
    def _adopt(cls: "type[_M]", model: "_Model", source: str) -> "_M":
        """Return a model that has been read, as one of this class."""
        if model._TYPE != cls._TYPE:
            raise ValueError(f"{source} holds a model of the type {model._TYPE}, not {cls._TYPE}")
        typed = cls(**model.get_params())
        typed.metadata = model.metadata
        typed._fitted = model._fitted
        return typed

    # What a fit has learned

    def _require_fit(self, error: "type[Exception]" = ValueError) -> "_Fitted":
        if self._fitted is None:
            raise error(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self._fitted

    def _learned(self) -> "_Fitted":
        return self._require_fit(AttributeError)  # so that hasattr can ask

    @property
    def n_features_in_(self) -> int:
        return self._learned().schema.width

    @property
    def support_(self) -> "list[int]":
        """The support vectors' row numbers in X."""
        support = self._learned().support
        if support is None:
            raise AttributeError("this model's vectors are not training rows, so it has no support_ or n_support_")
        return support[:]

    @property
    def n_support_(self) -> "list[int]":
        """How many support vectors each class has. Without classes, it is one count of them all."""
        fitted = self._learned()
        owners = [0] * len(self.support_)
        for (a, b), machine in zip(_pairs(len(fitted.classes)), fitted.machines):
            for j, beta in machine.terms:
                owners[j] = b if beta > 0 else a  # The pair's later class has the label +1.
        return [owners.count(k) for k in range(len(fitted.classes) or 1)]

    @property
    def support_vectors_(self) -> "list[Any]":
        """The rows that support_ numbers, unscaled."""
        fitted = self._learned()
        return [fitted.schema.restore(row) for row in fitted.vectors]

    @property
    def dual_coef_(self) -> "_Matrix":
        """Each machine's beta, lined up with support_vectors_."""
        fitted = self._learned()
        _check_entries("dual_coef_", len(fitted.machines) * len(fitted.vectors))
        return [_spread_out(machine.terms, len(fitted.vectors)) for machine in fitted.machines]

    @property
    def coef_(self) -> "list[Any]":
        """Each linear machine's weight vector, in the caller's units: a list, or a dict for dict rows."""
        fitted = self._learned()
        if fitted.kernel.kind != "linear":
            raise AttributeError('only a model with kernel="linear" has coef_')
        _check_entries("coef_", _size_of_ws(fitted.scaling, fitted.vectors, fitted.machines))
        names = fitted.schema.names or []
        coefficients: list[Any] = []
        for w in _weight_vectors(fitted.scaling, fitted.vectors, fitted.machines, careful=False):
            unscaled = [(k, value / fitted.scaling.divisor[k]) for k, value in w]
            if fitted.schema.form == "list":
                coefficients.append(_spread_out(unscaled, fitted.schema.width))
            else:
                coefficients.append({names[k]: value for k, value in unscaled})
        return coefficients

    @property
    def intercept_(self) -> "_Floats":
        """Each machine's bias. With the linear kernel, the score is coef_ . x + intercept_."""
        fitted = self._learned()
        if fitted.kernel.kind != "linear":
            return [machine.bias for machine in fitted.machines]
        at_origin = fitted.values({})
        return [machine.score(at_origin) for machine in fitted.scorers]

    @property
    def gamma_(self) -> float:
        """The number that gamma came to."""
        return self._learned().kernel.gamma

    @property
    def n_iter_(self) -> int:
        """Pair steps, over all the machines."""
        return self._learned().steps

    @property
    def gap_(self) -> float:
        """The largest KKT violation left in any machine."""
        return self._learned().gap

    @property
    def converged_(self) -> bool:
        """Whether gap_ is within tol."""
        return self._learned().converged

    @property
    def cv_results_(self) -> "_Results":
        """After tune, each candidate's parameters and score, the best first."""
        return [(dict(candidate), merit) for candidate, merit in self._learned().cv_results]


_MOST_ENTRIES = 50_000_000  # in dual_coef_ or coef_, which then take at least 400 MB


def _check_entries(name: str, entries: float) -> None:
    if entries > _MOST_ENTRIES:
        raise ValueError(
            f"{name} would have {entries:.0f} entries, over the limit of {_MOST_ENTRIES}; each machine's own "
            'coefficients are its "terms" in json.loads(model.dumps())["machines"]'
        )


# --- SVC, SVR and OneClassSVM ---------------------------------------------------------------------


class SVC(_Model):
    """A support vector classifier, with one machine for each pair of classes.

    Labels are str, int, bool or whole floats. Beside the parameters at the top of this file:

        C             the price of a margin violation. A row's own C is C * class weight * sample weight
        class_weight  a dict from label to weight, or "balanced" to make up for small classes
        probability   calibrate predict_proba, with the fit's weights. predict then gives the most probable class
        random_state  an int changes which rows are held out together, for probabilities and tune.
                      With or without it, the same data gives the same model

    >>> words = [{"free": 2, "money": 1}, {"free": 1}, {"lunch": 1}, {"lunch": 1, "today": 1}]
    >>> SVC(kernel="linear").fit(words, ["spam", "spam", "ham", "ham"]).predict([{"free": 1, "now": 1}])
    ['spam']
    """

    _TYPE = "SVC"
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

    def _machines(self, training: "_Training", effort: "_Effort") -> "list[_Machine]":
        """Train a machine for each pair of classes, on the rows of those two alone."""
        strata = training.strata
        weights = self._weights(training.examples)
        folds = []
        if self.probability:
            folds = _deal(training.examples, self, _CALIBRATION_FOLDS)
        machines = []
        evidence = []
        for a, b in _pairs(len(strata)):
            rows = strata[a] + strata[b]
            y = [-1.0] * len(strata[a]) + [1.0] * len(strata[b])
            solver = training.solver((a, b))
            problem = self._solve(solver, y, [weights[i] for i in rows], effort)
            machines.append(_machine(problem, rows))
            effort.next_machine()
            if self.probability:
                evidence.append(_Evidence(solver, [folds[i] for i in rows], effort))
            if not training.reused:
                training.cache.drop_between(a, b)  # Only this pair needed those kernel values.
        for machine, sigmoid in zip(machines, _calibrate(evidence)):
            machine.sigmoid = sigmoid
        return machines

    def _solve(self, solver: "_Solver", y: "_Floats", weights: "_Floats", effort: "_Effort") -> _Problem:
        """Pose one pair's problem, and return it solved."""
        problem = _classification(y, [self.C * weight for weight in weights])
        solver.solve(problem, effort)
        return problem

    @property
    def classes_(self) -> "list[Any]":
        """The labels, in ascending order."""
        return self._learned().classes[:]

    def predict(self, X: "_Rows") -> "list[Any]":
        """Return each row's label."""
        fitted = self._require_fit()
        return fitted.apply(X, fitted.settings._answer)

    def _answer(self, classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> "_Label":
        if self.probability:
            chances = _probabilities(classes, machines, values)
            return classes[chances.index(max(chances))]
        if len(classes) == 2:
            return classes[1] if machines[0].score(values) >= 0 else classes[0]
        return _winner(classes, machines, values)

    def decision_function(self, X: "_Rows") -> "list[Any]":
        """With two classes, return a score for each row: zero or more means classes_[1].

        With more, return a list for each row: the votes that each class won, plus less than a
        third of a vote from its summed scores, which settles ties. With probability=True, predict
        goes by predict_proba instead, and may differ from these.
        """
        fitted = self._require_fit()
        if len(fitted.classes) == 2:
            return fitted.apply(X, _only_score)
        return fitted.apply(X, _votes)

    def predict_proba(self, X: "_Rows") -> "_Matrix":
        """Return each row's probabilities, in the order of classes_."""
        fitted = self._require_fit()
        if not fitted.machines[0].sigmoid:
            raise ValueError("predict_proba needs a model that was fitted with probability=True")
        return fitted.apply(X, _probabilities)

    def score(self, X: "_Rows", y: "Iterable[Any]", sample_weight: "_Weights" = None) -> float:
        """Return the share of rows that predict gets right."""
        return _merit(_accuracy, self._read_y(y), self.predict(X), sample_weight)

    def _read_y(self, y: "Any") -> "_Answers":
        return _read_labels(y, "y")

    def _unwanted(self, y: "_Answers") -> "list[int]":
        factors = self.class_weight
        if not isinstance(factors, dict):
            return []
        known = set(y)
        for label in factors:
            if label not in known:
                raise ValueError(f"class_weight has the key {label!r}, but y has {_show(sorted(known))}")
        return [i for i, label in enumerate(y) if factors.get(label) == 0]

    def _check_y(self, y: "_Answers") -> None:
        classes = self._classes(y)
        if len(classes) < 2:
            raise ValueError(f"y needs two classes of non-zero weight, but has {classes}; see OneClassSVM")
        if len(classes) > _MOST_CLASSES:
            raise ValueError(f"y has {len(classes)} classes, over the limit of {_MOST_CLASSES}; for numbers, use SVR")

    def _classes(self, y: "_Answers") -> "list[_Label]":
        return sorted(set(y))

    def _weights(self, examples: "_Examples") -> "_Floats":
        """Multiply the rows' weights by their classes' weights."""
        factors = self.class_weight or {}
        if isinstance(factors, str):  # "balanced"
            strata = _positions(examples.y)
            mean = len(examples.y) / len(strata)
            factors = {label: mean / len(rows) for label, rows in strata.items()}
        return [weight * factors.get(label, 1.0) for label, weight in zip(examples.y, examples.weights)]


class SVR(_Model):
    """Support vector regression. Beside the parameters at the top of this file:

        C        the price of an error beyond epsilon. A row's own C is C * sample weight
        epsilon  errors up to this size cost nothing

    With scale=True both are in standard deviations of y.

    >>> model = SVR(kernel="linear", C=100, epsilon=0).fit([[0], [1], [2]], [1, 3, 5])
    >>> round(model.predict([[10]])[0], 2)
    21.0
    """

    _TYPE = "SVR"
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

    def _machines(self, training: "_Training", effort: "_Effort") -> "list[_Machine]":
        examples = training.examples
        counted, weights = _counted(examples, self.scale)
        mean, spread = _moments(counted.y, weights=weights)
        spread = spread or 1.0
        y = [value - mean for value in examples.y]  # An offset in y would only cost digits, so the bias takes it.
        y_unit = 1.0
        if self.scale:  # Scaling C and epsilon does what scaling y would.
            y_unit = spread
        effort.unit = min(y_unit, spread)
        problem = self._solve(training.solver((0,), copies=2), y, examples.weights, y_unit, effort)
        machine = _machine(problem, training.strata[0])
        machine.bias += mean
        effort.next_machine()
        return [machine]

    def _solve(self, solver: "_Solver", y: "_Floats", weights: "_Floats", y_unit: float, effort: "_Effort") -> _Problem:
        """Pose the problem, with C and epsilon in multiples of y_unit, and return it solved."""
        problem = _regression(y, [self.C * y_unit * weight for weight in weights], self.epsilon * y_unit)
        solver.solve(problem, effort)
        return problem

    def predict(self, X: "_Rows") -> "_Floats":
        """Return each row's predicted value."""
        fitted = self._require_fit()
        return fitted.apply(X, fitted.settings._answer)

    def score(self, X: "_Rows", y: "Iterable[float]", sample_weight: "_Weights" = None) -> float:
        """Return R squared: 1 is perfect, and 0 is no better than the mean of y."""
        return _merit(_r_squared, self._read_y(y), self.predict(X), sample_weight)

    def _read_y(self, y: "Any") -> "_Answers":
        return list(_reals(_read_column(y, "y"), "y"))

    def _cures(self) -> "list[str]":
        cures = super()._cures()
        if "scale=True" in cures or self.scale or callable(self.kernel):
            return cures
        return ["scale=True"] + cures  # It scales the targets too, whatever the kernel.

    def _score_unit(self, fitted: "_Fitted") -> float:
        _, spread = _moments([fitted.scorers[0].score(fitted.values(row)) for row in _sample(fitted.vectors)])
        return spread


class OneClassSVM(_Model):
    """Novelty detection: learns where the training rows lie. Beside the parameters at the top of this file:

        nu  at most this share of the training rows, by weight, is flagged; at least as much supports the boundary

    Of new rows that are like the training rows, it may flag many more than nu.
    It separates the rows from the origin, so scale=True centres them only for the RBF kernel.

    >>> OneClassSVM(nu=0.1, gamma=0.1).fit([[0], [1], [2], [3], [4]]).predict([[2], [9]])
    [1, -1]
    """

    _TYPE = "OneClassSVM"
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

    def _machines(self, training: "_Training", effort: "_Effort") -> "list[_Machine]":
        problem = _novelty(training.examples.weights, self.nu)
        doubt = _solve_relative_to_bias(training.solver((0,)), problem, effort)
        machine = _machine(problem, training.strata[0])
        machine.bias += doubt  # Rows on the boundary score 0, give or take this. Make them all inliers.
        effort.next_machine()
        return [machine]

    def predict(self, X: "_Rows") -> "list[int]":
        """Return +1 for each row that is like the training rows, and -1 for each that is novel."""
        fitted = self._require_fit()
        return fitted.apply(X, fitted.settings._answer)

    def _answer(self, classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> int:
        return 1 if machines[0].score(values) >= 0 else -1

    def decision_function(self, X: "_Rows") -> "_Floats":
        """Return a score for each row: zero or more inside the boundary, negative outside."""
        return self._require_fit().apply(X, _only_score)

    def _centres(self) -> bool:
        return self.kernel == "rbf"  # Any other kernel measures from the origin, which centring would hide.

    def _cures(self) -> "list[str]":
        cures = super()._cures()
        if self.kernel in ("linear", "poly"):  # Without centring, scale=True leaves a timestamp huge.
            cures.append(_NO_OFFSETS)
        return cures

    def _score_unit(self, fitted: "_Fitted") -> float:
        return abs(fitted.machines[0].bias)  # the sums on the boundary


_MODELS: "dict[str, type[SVC | SVR | OneClassSVM]]" = {"SVC": SVC, "SVR": SVR, "OneClassSVM": OneClassSVM}
_NO_OFFSETS = "data with its large offsets taken off"  # a cure


def _merit(measure: "Callable[..., float]", true: "_Answers", predicted: "_Answers", weights: "_Weights") -> float:
    """Check the arguments of score, and measure how good the predictions are."""
    rows = len(predicted)
    return measure(_one_a_row(true, "y", rows), predicted, _one_a_row(_read_weights(weights), "sample_weight", rows))


def _accuracy(true: "_Answers", predicted: "_Answers", weights: "_Floats") -> float:
    """Return the share of the weight that is predicted rightly."""
    if isinstance(true[0], str) != isinstance(predicted[0], str):
        raise TypeError(f"y[0] is {_show(true[0])}, but the classes are labels such as {_show(predicted[0])}")
    return sum([weight for weight, t, p in zip(weights, true, predicted) if t == p]) / sum(weights)


def _r_squared(true: "_Floats", predicted: "_Floats", weights: "_Floats") -> float:
    """Return the share of y's variance that the predictions account for."""
    mean = true[0] + _dot(weights, [t - true[0] for t in true]) / sum(weights)  # exact if y is constant
    missed = _dot(weights, [(t - p) * (t - p) for t, p in zip(true, predicted)])
    variance = _dot(weights, [(t - mean) * (t - mean) for t in true])
    if not missed:
        return 1.0
    if not variance:
        return 0.0
    return 1 - missed / variance


# --- From rows to machines, and from machines to answers ------------------------------------------


class _Training:
    """The examples as points under one kernel: all that a fit's machines, and tune's values of C, can share.

    If it is to be `reused`, it keeps its solvers. Each then goes on from its last solution. That
    is only safe where any start leads to the same answer: with a convex kernel, and no max_iter.
    """

    def __init__(self, settings: _Model, examples: "_Examples", reused: bool = False) -> None:
        self.examples = examples
        self.strata = _strata(examples, settings)
        self.scaling, gammas = _learn_scaling(examples, settings.scale, settings._centres())
        gamma = gammas.get(settings.gamma, settings.gamma)  # A word stands for a number.
        if not 0 < gamma < inf:
            raise _Unsolvable('gamma="scale" overflows in these units; use scale=True')
        self.kernel = _Kernel(settings, gamma)
        self.filled = self.scaling.filled(examples.rows)
        storage = _storage(self.kernel.kind, self.filled, self.scaling.width)
        self.places = []  # for each stratum, where its rows are among its points
        points = []
        for stratum in self.strata:
            rows, places = _distinct([examples.rows[i] for i in stratum], examples.schema)
            points.append(self.scaling.points(rows, storage))
            self.places.append(places)
        self.cache = _Cache(self.kernel, points, _budget(settings.cache_size))
        self.reused = reused
        self.resumes = reused and self.kernel.is_convex() and settings.max_iter < 0
        self.solvers: dict[Sequence[int], _Solver] = {}

    def solver(self, strata: "Sequence[int]", copies: int = 1) -> "_Solver":
        """Return a solver whose multipliers are the rows of these strata, so many times over.

        Its _Keeper (part 4) keeps K beta up to date: from K or, for the linear kernel, from w.
        """
        if strata in self.solvers:
            return self.solvers[strata]
        places = [(s, p) for s in strata for p in self.places[s]]
        # A change in one multiplier costs a weight vector a pass over one point, and K a pass over all the rows.
        if self.kernel.kind == "linear" and len(places) > self.filled:
            solver: _Solver = _Sweeper(_WeightKeeper(self.cache, places * copies, self.scaling.width))
        else:
            solver = _Solver(_Keeper(self.cache, places * copies))
        if self.resumes:
            self.solvers[strata] = solver
        return solver

    def gather(self, settings: _Model, machines: "list[_Machine]", delicate: bool) -> "_Fitted":
        """Keep only the rows that the machines use. Their terms then go by position among those vectors."""
        examples = self.examples
        used = {i for machine in machines for i, _ in machine.terms}
        support = [i for stratum in self.strata for i in stratum if i in used]
        position = dict(zip(support, range(len(support))))
        for machine in machines:
            machine.terms = [(position[i], beta) for i, beta in machine.terms]
        vectors = [examples.rows[i] for i in support]
        if self.kernel.kind == "linear":
            _add_weight_vectors(self.scaling, vectors, machines, delicate)
        classes = settings._classes(examples.y)
        fitted = _Fitted(settings, examples.schema, self.scaling, self.kernel, classes, vectors, machines)
        fitted.support = [examples.numbers[i] for i in support]
        return fitted


def _strata(examples: "_Examples", settings: _Model) -> "list[list[int]]":
    """Return the positions of each class's rows. A model without classes has one stratum of all the rows."""
    classes = settings._classes(examples.y)
    if not classes:
        return [list(range(len(examples.y)))]
    positions = _positions(examples.y)
    return [positions[label] for label in classes]


def _distinct(rows: "list[Any]", schema: "_Schema") -> "tuple[list[_Row], list[int]]":
    """Return the rows without their repeats, which would repeat kernel values, and where each has gone."""
    keys: Iterable[Hashable] = rows
    if schema.form == "dict":
        keys = [(tuple(row), tuple(row.values())) for row in rows]
    elif schema.form == "any":
        keys = map(id, rows)
    seen: dict[Hashable, int] = {}
    distinct: list[_Row] = []
    places = []
    for row, key in zip(rows, keys):
        places.append(seen.setdefault(key, len(distinct)))
        if len(seen) > len(distinct):
            distinct.append(row)
    return distinct, places


class _Machine:
    """A solution, ready to score rows. Its terms are (position of a vector, coefficient)."""

    def __init__(
        self, terms: "_Terms", bias: float, sigmoid: "_Floats | None" = None, w: "_Terms | None" = None
    ) -> None:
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


def _machine(problem: _Problem, rows: "list[int]") -> _Machine:
    """Return the machine of a solved problem, with its terms going by these positions of its rows."""
    terms = [(i, beta) for i, beta in zip(rows, _coefficients(problem, len(rows))) if beta]
    return _Machine(terms, _bias(problem))


class _Fitted:
    """All that a fit has learned. A fit and a model file both make one. Once a model has it, it never changes."""

    def __init__(
        self,
        settings: _Model,
        schema: "_Schema",
        scaling: "_Scaling",
        kernel: "_Kernel",
        classes: "list[_Label]",
        vectors: "list[_Row]",
        machines: "list[_Machine]",
    ) -> None:
        self.settings = settings
        self.schema = schema
        self.scaling = scaling
        self.kernel = kernel
        self.classes = classes
        self.vectors = vectors
        self.machines = machines
        schema.merges_new_names = kernel.kind in _EUCLIDEAN_KERNELS
        self.points, self.scorers = _for_scoring(scaling, kernel, vectors, machines)

        # How the fit went, as far as the maker of this object knows. Scoring needs none of it.
        self.support: list[int] | None = None  # the vectors' row numbers in X, if they are rows of X
        self.steps = 0
        self.gap = math.nan
        self.converged = True
        self.cv_results: _Results = []

    def values(self, row: "_Row") -> "_Floats":
        """Return a row's kernel values, which all the scorers share."""
        return self.kernel.values(self.scaling.point(row, type(self.points)), self.points)

    def apply(self, X: "_Rows", result: "Callable[[list[_Label], list[_Machine], _Floats], _T]") -> "list[_T]":
        """Return result(classes, scorers, kernel values) for each row of X."""
        results: list[_T] = []
        try:
            for row in self.schema.read(X):
                results.append(result(self.classes, self.scorers, self.values(row)))
        except _Unsolvable:
            pass  # The error below names the row. Raised from here, it would come with this one attached.
        else:
            return results
        raise ValueError(f"X[{len(results)}] is so far from the training rows that its score overflows")


def _only_score(classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> float:
    return machines[0].score(values)


def _pairs(count: int) -> "Iterator[tuple[int, int]]":
    """Yield the pairs of classes in the order of their machines: (0, 1), (0, 2), ..., (1, 2), ..."""
    for a in range(count):
        for b in range(a + 1, count):
            yield a, b


def _pair_count(count: int) -> int:
    return count * (count - 1) // 2


def _votes(classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> "_Floats":
    """Return the duels that each class wins, plus less than a third from its summed scores, which settles ties."""
    wins = [0] * len(classes)
    totals = [0.0] * len(classes)
    for (a, b), machine in zip(_pairs(len(classes)), machines):
        score = machine.score(values)
        if score > 0:
            wins[b] += 1
        else:
            wins[a] += 1
        totals[a] -= score
        totals[b] += score
    return [won + total / (3 * (abs(total) + 1)) for won, total in zip(wins, totals)]


def _winner(classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> "_Label":
    """Return the class with the most votes.

    Most rows have a class that wins all its duels, and a knock-out finds it with few of the machines.
    """

    def later_wins(a: int, b: int) -> bool:
        first = len(machines) - _pair_count(len(classes) - a)  # the machine of the pair (a, a + 1)
        return machines[first + b - a - 1].score(values) > 0

    champion = 0
    for challenger in range(1, len(classes)):
        if later_wins(champion, challenger):
            champion = challenger
    if all(later_wins(earlier, champion) for earlier in range(champion)):
        return classes[champion]
    votes = _votes(classes, machines, values)
    return classes[votes.index(max(votes))]


# --- Holding rows out -----------------------------------------------------------------------------
# A model is too sure of the rows that trained it. So probabilities and tune both deal the rows into
# folds, and score each fold by a model that was trained on the others.

_COMMON_SHARE = 1 / 8  # A row that fills this share of the data repeats by nature. Oversampling seldom goes so far.


def _deal(examples: "_Examples", settings: _Model, count: int) -> "list[int]":
    """Return each row's fold, a number below count. A group stays together, and each class is spread evenly.

    The rows are shuffled, and each group goes to the fold that has had the fewest of its class.
    """
    groups = examples.groups or _find_copies(examples)
    members = _positions(groups)
    seed = 0
    random_state = getattr(settings, "random_state", None)
    if random_state is not None:
        seed = int(random_state) + 1
    strata = _strata(examples, settings)
    folds: dict[Hashable, int] = {}  # by group
    sizes = [0] * count
    for s, stratum in enumerate(strata):
        shares = [0] * count  # of this class
        for group in _shuffled([groups[i] for i in stratum], seed * len(strata) + s):
            if group not in folds:
                _, _, fold = min(zip(shares, sizes, range(count)))
                folds[group] = fold
                shares[fold] += len(members[group])
                sizes[fold] += len(members[group])
    return [folds[group] for group in groups]


def _find_copies(examples: "_Examples") -> "list[int]":
    """Return a group for each row, shared with its copies, so that no row is tested on a model of its copy."""
    rows = examples.rows
    keys: Iterable[Hashable] = rows
    if examples.schema.form == "dict":
        keys = map(_entries, rows)
    elif examples.schema.form == "any":
        keys = map(repr, rows)
    groups = list(range(len(rows)))
    for same in _copies_among(list(_positions(keys).values()), rows, examples.schema.width):
        for i in same:
            groups[i] = same[0]
    return groups


def _copies_among(repeats: "list[list[int]]", rows: "list[Any]", width: int) -> "Iterator[list[int]]":
    """Given the positions of each different row, yield those of the rows that have been copied.

    Not every repeat is a copy. Some rows repeat by nature, and since new rows will repeat them too,
    holding them all out together would be too harsh. We take two signs of that: the row is very
    common, or its values are, as in a table of a few categories.
    """
    varied = len(repeats) > _COMMON_SHARE * len(rows)  # A few categories would not make so many different rows.
    common = sqrt(len(rows))
    if varied or width > 1:
        common = max(common, _COMMON_SHARE * len(rows))
    suspects = [same for same in repeats if 1 < len(same) < common]
    if width <= 1:  # A lone column's value is just as common as its row, which tells nothing new.
        yield from suspects
        return
    for same, expected in zip(suspects, _expected_repeats(rows, [rows[same[0]] for same in suspects], width)):
        # Copies make their own values common, so among varied rows allow `expected` to reach a share of their number.
        if expected < 1 or (varied and expected < _COMMON_SHARE * len(same)):
            yield same


def _expected_repeats(rows: "list[Any]", wanted: "list[Any]", width: int) -> "Iterator[float]":
    """Yield how often each wanted row would turn up among the rows if their columns were independent.

    That is the number of rows times the share that each of its values has in its column. Of 200 rows
    of two flags that are set half the time, 200 * 1/2 * 1/2 = 50 would have both.
    """
    counts = {entry: 0 for row in wanted for entry in _entries(row)}
    zeros = [len(rows)] * width
    for row in rows:
        for k, value in _entries(row):
            zeros[k] -= 1
            if (k, value) in counts:
                counts[k, value] += 1
    log_zero = [log(max(count, 1) / len(rows)) for count in zeros]
    log_blank = sum(log_zero)  # Start from a row of zeros, and a sparse row takes only a few changes.
    for row in wanted:
        changes = [log(counts[k, value] / len(rows)) - log_zero[k] for k, value in _entries(row)]
        yield len(rows) * exp(log_blank + sum(changes))


def _entries(row: "Any") -> "tuple[tuple[int, Any], ...]":
    """Return the columns of a row that are not 0, with their values."""
    pairs: Iterable[tuple[int, Any]] = enumerate(row)
    if isinstance(row, dict):
        pairs = sorted(row.items())
    return tuple([(k, value) for k, value in pairs if value])


# --- Probabilities --------------------------------------------------------------------------------
# A machine's score becomes the chance of its later class through 1 / (1 + exp(-(A score + B))).
# A and B are fitted to scores that the rows got while they were held out of training.

_CALIBRATION_FOLDS = 3  # LIBSVM's five take half as long again, and calibrate no better.
_ROUGH_TOL = 0.2  # A sigmoid needs the held-out scores only to this share of their spread.
_SLOPE_SPREAD = 1.5  # The prior on a pair's A has a standard deviation of this many times the slope that all share.
_OFFSET_ROWS = 16  # The prior on a pair's B has a variance of its rows divided by this, so few rows move B little.
_FIXED = 1e12  # A prior with this stiffness (1 / variance) holds its parameter still.
_MOST_TRIALS = 200  # Fitting A and B takes about ten Newton steps; this only bounds the loop.
_LEAST_PROMISE = 1e-6  # Newton's method stops once a step would lower the loss by less than this for each row.
_USUAL_SLOPE = 3.0  # This A gives a typical row a chance of 95%. Starting from it saves half the steps.
_LEAST_SLOPE = 1e-3  # A stays above 0 even if held-out scores tell nothing, so that scores still settle a tie.
_MOST_POOLED = 5000  # This many scores are plenty for the shared slope, which is only the mean of a prior.
_MOST_SCORE = 2.0  # Training scores are clipped to this, as a machine ignores how far beyond the margin a row lies.
_MOST_UNITS = 3.0  # Held-out scores are clipped to this many units, or one wrong far row would flatten the sigmoid.
_LEAST_CHANCE = 1e-7  # A pair's chance stays this far from 0 and 1, as in LIBSVM.


class _Evidence:
    """The held-out scores of the pair of classes that a solver has just solved, in the units of _yardstick.

    To hold a row out, set its C to 0: the error cache goes on tracking its score. If a class has
    all its rows in one fold, the pair cannot be trained without them, and there are no scores.
    """

    def __init__(self, solver: "_Solver", folds: "list[int]", effort: "_Effort") -> None:
        problem = solver.problem
        y = problem.targets
        C = [high - low for low, high in zip(problem.low, problem.high)]
        mean = sum([Ci / len(C) for Ci in C])
        self.y = y
        self.weights = [Ci / mean for Ci in C]
        self.middle, self.unit = _yardstick(problem)
        self.scores: _Floats = []
        split = y.index(1.0)  # The earlier class's rows come first.
        self.sizes = sum(self.weights[:split]), sum(self.weights[split:])  # of the two classes, in rows
        if len(set(folds[:split])) < 2 or len(set(folds[split:])) < 2:
            return

        _, spread = _moments(_training_scores(problem))
        tol = max(effort.tol, _ROUGH_TOL * min(spread, 1.0))
        self.scores = [0.0] * len(y)
        for _, held_out in sorted(_positions(folds).items()):
            fewer = C[:]
            for i in held_out:
                fewer[i] = 0.0
            without = _classification(y, fewer)
            solver.solve(without, _Effort(tol, effort.limit, effort.cures))
            middle, unit = _yardstick(without)
            b = _bias(without)
            for i in held_out:
                self.scores[i] = _clipped((without.E[i] + y[i] + b - middle) / unit, _MOST_UNITS)


def _clipped(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def _training_scores(problem: _Problem) -> "_Floats":
    """Return the scores that a solved classifier gives its rows, clipped so that no far row outweighs the rest."""
    b = _bias(problem)
    return [_clipped(error + label + b, _MOST_SCORE) for error, label in zip(problem.E, problem.targets)]


def _yardstick(problem: _Problem) -> "tuple[float, float]":
    """Return a middle and a unit for the scores of a solved classifier.

    They make (score - middle) / unit the least-squares guess at a row's label, with both classes
    counted alike. Measured so, a machine that tells its classes apart puts them near -1 and +1, and one
    that cannot puts them both near 0. The scores of different machines can then be compared. Raw scores
    cannot: an underfitted machine's all lie near -1, however well they tell the classes apart.
    """
    means = []
    variances = []
    split = problem.targets.index(1.0)  # The earlier class's rows come first.
    scores = _training_scores(problem)
    for own, C in (scores[:split], problem.low[:split]), (scores[split:], problem.high[split:]):
        mean = _dot(C, own) / sum(C)
        means.append(mean)
        variances.append(sum([Ci * (score - mean) * (score - mean) for Ci, score in zip(C, own)]) / sum(C))
    middle = (means[0] + means[1]) / 2
    half = (means[1] - means[0]) / 2  # of the distance between the classes
    if half <= _FEW_DIGITS * (1 + abs(middle)):  # The machine tells nothing, so all its scores come to 0.
        return middle, inf
    return middle, (half * half + sum(variances) / 2) / half


def _calibrate(evidence: "list[_Evidence]") -> "Iterator[_Floats]":
    """Yield the A and B of each pair of classes.

    Platt fits a pair's sigmoid not to 0 and 1, but to (n + 1) / (n + 2) for a class of n rows. With ten
    rows a class, no pair's odds then pass 11 to 1, and a class with a hundred rivals ends with a small
    probability even where it beats them all. So our pairs share their evidence: n counts the rows
    of them all, and each pair's A is held near the one slope that suits them all.
    """
    count = sum([len(pair.scores) for pair in evidence])
    sure = (count + 1) / (count + 2)
    target = {1.0: sure, -1.0: 1 - sure}
    stride = count // _MOST_POOLED + 1
    rows = (row for pair in evidence for row in zip(pair.scores, pair.y, pair.weights))
    pooled = [(label * score, sure, weight) for k, (score, label, weight) in enumerate(rows) if k % stride == 0]
    slope, _ = _fit_sigmoid(pooled, [_USUAL_SLOPE, 0.0], [0.0, _FIXED])
    slope_stiffness = 1 / max((_SLOPE_SPREAD * slope) ** 2, 1 / _FIXED)
    for pair in evidence:
        earlier, later = pair.sizes
        if pair.scores:
            targets = [target[label] for label in pair.y]
            samples = list(zip(pair.scores, targets, pair.weights))
            # B's prior is half the classes' log odds. The full odds would hide a small class that stands well apart.
            lean = log(later / earlier) / 2
            A, B = _fit_sigmoid(samples, [slope, lean], [slope_stiffness, _OFFSET_ROWS / len(samples)])
        elif count:  # This pair has no scores, so it takes the shared slope, capped where few rows support it.
            A = min(slope, log(count + 1))
            B = log(later / earlier)
        else:  # With no evidence at all, give each class's mean score Platt's target: odds of its rows + 1 to 1.
            A = (log(later + 1) + log(earlier + 1)) / 2
            B = (log(later + 1) - log(earlier + 1)) / 2
        A = max(A, _LEAST_SLOPE)
        yield [A / pair.unit, B - A * pair.middle / pair.unit]  # for the machine's own scores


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


def _probabilities(classes: "list[_Label]", machines: "list[_Machine]", values: "_Floats") -> "_Floats":
    """Return each class's probability for the row that has these kernel values."""
    chances = []
    for machine in machines:
        A, B = machine.sigmoid or [0.0, 0.0]
        chances.append((1 + tanh((A * machine.score(values) + B) / 2)) / 2)  # the sigmoid, free of overflow
    return _couple(chances, len(classes))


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


# --- Tuning ---------------------------------------------------------------------------------------
# A candidate is one choice of parameters, as a dict. Its merit is the score that tune reports for it.

_TIE_DIGITS = 12  # Merits that agree to this many decimals differ only by rounding.


def tune(
    model: "_M",
    X: "_Rows",
    y: "Iterable[Any]",
    *,
    grid: "Mapping[str, Iterable[Any]] | None" = None,
    folds: int = 5,
    groups: "Iterable[Hashable] | None" = None,
    score: "Callable[[list[Any], list[Any]], float] | None" = None,
    sample_weight: "_Weights" = None,
    map: "Callable[..., Iterable[Any]]" = map,
) -> "_M":
    """Choose parameters by cross-validation, and return a new model fitted with the best.

    grid    a dict from parameter to the values to try; one point, or {}, is plain cross-validation.
            Without it, tune searches among powers of 4 for C and gamma, in the data's own units. It gives
            a polynomial coef0=1 in place of 0, and always tries the model's own settings too
    folds   how many parts to hold out in turn. Scaling is learned without the held-out part
    groups  a label for each row, such as its patient. Rows that share one are held out together.
            Without it, copies of a row are, unless it is so common that new rows will repeat it too
    score   score(true, predicted) on all the held-out predictions, higher being better. The default
            is R squared or accuracy, weighted as the model's fit is
    map     pass pool.map to spread the work over processes

    The result's cv_results_ lists the (parameters, score) that were tried, best first, and the smoother
    model first on a tie. Those that rounding or overflow defeated come last, with the score None.

    Hsu, Chang and Lin, "A Practical Guide to Support Vector Classification" (2003).

    >>> X, y = [[x] for x in range(20)], [5 <= x < 15 for x in range(20)]
    >>> tune(SVC(C=10), X, y, grid={"kernel": ["linear", "rbf"]}).kernel
    'rbf'
    """
    if getattr(model, "_TYPE", "") not in ("SVC", "SVR"):
        raise TypeError(f"tune needs smo's own SVC or SVR, whose answers it can score, not {_show(model)}")
    if not (score is None or callable(score)):
        raise TypeError(f"score is {_show(score)}; it must be a function of the true and the predicted values")
    settings = model._settings()
    verbose = _checked("verbose", model.verbose)
    examples = settings._read(X, y, sample_weight, groups)
    count = len(set(examples.groups or examples.numbers))
    _demand(_plain(folds) in range(2, count + 1), "folds", folds, f"from 2 to the number of groups or rows, {count}")
    validation = _Validation(settings, examples, _deal(examples, settings, int(folds)), score, verbose, map)
    if grid is None:
        _search(validation, settings._ladders(examples))
    else:
        validation.run(_combinations(_checked_grid(grid, settings)))
    results = validation.finish()

    winner, _ = results[0]
    best = type(model)(**model.get_params()).set_params(**winner)
    best.metadata = dict(model.metadata)
    best._fitted = settings._settings(**winner)._fit(examples, verbose)
    best._fitted.cv_results = results
    return best


def _checked_grid(grid: "Mapping[str, Iterable[Any]]", settings: _Model) -> "dict[str, list[Any]]":
    if not hasattr(grid, "items"):
        raise TypeError(f"grid is {_show(grid)}; it must be a dict of lists")
    tunable = [name for name in settings._PARAMETERS if name != "verbose"]
    checked = {}
    for name in sorted(grid):
        if name not in tunable:
            raise ValueError(f"the model has no parameter {name!r} to tune; it has {' '.join(tunable)}")
        checked[name] = [_checked(name, value) for value in _iterate(grid[name], f"grid[{name!r}]")]
        if not checked[name]:
            raise ValueError(f"grid[{name!r}] has no values")
    return checked


def _combinations(choices: "Mapping[str, Iterable[Any]]") -> "list[_Record]":
    """Return every way to take one of its values for each name."""
    combinations: list[_Record] = [{}]
    for name in sorted(choices):
        combinations = [dict(others, **{name: value}) for others in combinations for value in choices[name]]
    return combinations


class _Validation:
    """Scores candidates by cross-validation, several at a time and always on the same folds, and keeps the results."""

    def __init__(
        self,
        settings: _Model,
        examples: "_Examples",
        folds: "list[int]",
        score: "Any",
        verbose: "_Verbose",
        map: "Callable[..., Iterable[Any]]",
    ) -> None:
        self.settings = settings
        self.examples = examples
        self.folds = folds
        self.score = score
        self.verbose = verbose
        self.map = map
        _, self.gammas = _learn_scaling(examples, settings.scale, True)
        self.results: _Results = []
        self.ranks: list[_Rank] = []  # one for each result
        self.failure = ""  # why the first candidate that failed did so
        self.done = 0  # These two count fits.
        self.total = 0

    def run(self, candidates: "list[_Record]") -> "list[_Rank]":
        """Score these candidates, keep their results, and return their ranks."""
        merits, ranks = self.judge(candidates, self.folds)
        self.results += zip(candidates, merits)
        self.ranks += ranks
        return ranks

    def scout(self, candidates: "list[_Record]") -> "list[_Rank]":
        """Return rough ranks, from two folds. With half the rows in each fit, they take a sixth of the time."""
        return self.judge(candidates, _deal(self.examples, self.settings, 2))[1]

    def judge(self, candidates: "list[_Record]", folds: "list[int]") -> "tuple[list[float | None], list[_Rank]]":
        """Return the candidates' merits and ranks. Of two that tie in all else, the one tried first wins."""
        variants = [_variant(self.settings, candidate, self.examples) for candidate in candidates]
        merits = [self.merit(outcome) for outcome in self.predictions(variants, folds)]
        ranks = [_rank(merit, variant, self.gammas) for merit, variant in zip(merits, variants)]
        return merits, [rank + (k,) for k, rank in enumerate(ranks, len(self.ranks))]

    def predictions(self, variants: "list[_Model]", folds: "list[int]") -> "list[_Predictions]":
        """Return each variant's held-out predictions, or its error. A job is one of the _families on one fold."""
        plan = [(family, held_out) for family in _families(variants) for held_out in _positions(folds).values()]
        jobs = [([variants[k] for k in family], self.examples, held_out) for family, held_out in plan]
        outcomes: list[_Predictions] = [[None] * len(folds) for _ in variants]
        self.total += len(variants) * len(set(folds))
        self.report()
        for (family, held_out), parts in zip(plan, self.map(_run_job, jobs)):
            for k, part in zip(family, parts):
                outcomes[k] = _filled_in(outcomes[k], held_out, part)
            self.done += len(family)
            if self.done < self.total:  # Another round may follow, so only `finish` says that all is done.
                self.report()
        return outcomes

    def merit(self, outcome: "_Predictions") -> "float | None":
        examples = self.examples
        if isinstance(outcome, _Unsolvable):
            self.failure = self.failure or str(outcome)
            return None
        if self.score is not None:
            return _real(self.score(examples.y[:], outcome), "the result of score")
        if isinstance(self.settings, SVC):
            return _accuracy(examples.y, outcome, self.settings._weights(examples))
        return _real(_r_squared(examples.y, outcome, examples.weights), "the score")

    def report(self) -> None:
        _report(self.verbose, {"done": self.done, "total": self.total}, "{done} of {total} fits planned")

    def finish(self) -> "_Results":
        """Return all the results, the best first."""
        self.report()
        if all([merit is None for _, merit in self.results]):
            raise ValueError(f"no point of the grid could be solved: {self.failure}")
        return [result for _, result in sorted(zip(self.ranks, self.results))]


def _variant(settings: _Model, candidate: "_Record", examples: "_Examples") -> _Model:
    """Return a candidate's settings. The rows are read once, so refuse one that would have read them differently."""
    variant = settings._settings(**candidate)
    if callable(settings.kernel) != callable(variant.kernel) or settings._takes_any_rows() != variant._takes_any_rows():
        raise ValueError("the grid cannot switch to or from a kernel function, or switch scale under one")
    if "class_weight" in candidate:
        before = getattr(settings, "class_weight", None)
        labels = settings._classes(examples.y)
        if isinstance(before, dict):
            labels += before  # The classes that the model drops are among these.
        if settings._unwanted(labels) != variant._unwanted(labels):
            raise ValueError(
                "a class_weight in the grid must be 0 for just the classes that the model's own is, "
                "since every point is scored on the same rows"
            )
    return variant


def _rank(merit: "float | None", settings: _Model, gammas: "_Record") -> "_Rank":
    """Return a key that sorts the better candidate first, and on a tie the smoother."""
    if merit is None:
        return (inf,)
    own = settings.get_params()
    gamma: Any = gammas.get(own["gamma"], own["gamma"])
    return -round(merit, _TIE_DIGITS), own.get("C", 0), gamma, own["degree"]


def _families(variants: "list[_Model]") -> "list[list[int]]":
    """Gather the positions of settings that differ only in C, each family in order of C."""
    parameters = [variant.get_params() for variant in variants]
    Cs = [own.pop("C", 0) for own in parameters]
    keys = [(repr(own), id(own["kernel"])) for own in parameters]  # Two kernel functions may look alike.
    return [sorted(family, key=lambda k: Cs[k]) for family in _positions(keys).values()]


def _filled_in(outcome: "_Predictions", held_out: "list[int]", part: "_Predictions") -> "_Predictions":
    """Put one fold's predictions among all of them. One fold that failed spoils the whole."""
    if isinstance(part, _Unsolvable):
        return part
    if not isinstance(outcome, _Unsolvable):
        for i, answer in zip(held_out, part):
            outcome[i] = answer
    return outcome


def _run_job(job: "tuple[list[_Model], _Examples, list[int]]") -> "list[_Predictions]":
    """Train a family without the rows of one fold, and return each member's predictions for those rows."""
    family, examples, held_out = job
    try:
        training = _Training(family[0], examples.without(set(held_out)), reused=True)
        return _predict_family(family, training, [examples.rows[i] for i in held_out])
    except _Unsolvable as error:
        return [_Unsolvable(str(error))] * len(family)  # A new one has no traceback to keep the training alive.


def _predict_family(family: "list[_Model]", training: _Training, rows: "list[_Row]") -> "list[_Predictions]":
    """Train each member in turn. Then gather all their machines, so that they share each row's kernel values."""
    outcomes: list[Any] = []
    machines: list[_Machine] = []
    spans = {}  # where each member's machines are among them all, unless it failed
    delicate = False
    for k, settings in enumerate(family):
        effort = settings._effort()
        try:
            own = settings._machines(training, effort)
        except _Unsolvable as error:
            outcomes.append(_Unsolvable(str(error)))
            training.solvers.clear()  # Their sums may have overflowed.
        else:
            outcomes.append([])
            spans[k] = len(machines), len(machines) + len(own)
            machines += own
            delicate = delicate or effort.delicate
    fitted = training.gather(family[0], machines, delicate)
    for row in rows:
        values = fitted.values(row)
        for k, (start, end) in spans.items():
            outcomes[k].append(family[k]._answer(fitted.classes, fitted.scorers[start:end], values))
    return outcomes


# --- Searching ------------------------------------------------------------------------------------
# Most of a whole grid is far from any good candidate, and its slowest fits are among the worst. So
# tune scouts a coarse grid, and climbs from the best of it. Each parameter has a ladder of values,
# and a node is a rung on each ladder, such as {"C": 3, "gamma": -2}.

_RUNG_STEP = 4.0  # Each rung multiplies C or gamma by this. Finer steps seldom find a better model.
_C_RUNGS = range(-5, 11)  # A climb stops long before these ends, unless its gains are too small to matter.
_LOWEST_GAMMA_RUNG = -10  # Here every kernel is as good as linear.
_HIGHEST_DOT_RUNG = 1  # With a larger gamma, a polynomial only grows and a sigmoid only saturates.
_FINALISTS = 4  # Scouting uses only two folds, so this many of its best nodes are scored again on all the folds.
_USUAL_EPSILON = 0.1  # This is SVR's default. If y is not scaled, tune multiplies it by y's standard deviation.


def _search(validation: _Validation, ladders: "_Ladders") -> None:
    """Scout the coarse grid. Then try the neighbours of the best node so far, until none of them is better."""

    def candidates(nodes: "list[_Record]") -> "list[_Record]":
        return [{name: ladders[name][rung] for name, rung in node.items()} for node in nodes]

    untried = _combinations({name: sorted(ladder) for name, ladder in ladders.items()})
    coarse = [node for node in untried if _is_coarse(node)]
    nodes = [node for _, node in sorted(zip(validation.scout(candidates(coarse)), coarse))[:_FINALISTS]]
    record = inf  # the first entry of the best rank so far, which is minus its merit
    while nodes:
        rank, best = min(zip(validation.run(candidates(nodes)), nodes))
        if rank[0] >= record:
            break
        record = rank[0]
        untried = [node for node in untried if node not in nodes]
        nodes = [node for node in untried if _are_neighbours(node, best)]
    own = {name: getattr(validation.settings, name) for name in sorted(ladders)}
    if own not in [candidate for candidate, _ in validation.results]:
        validation.run([own])


def _is_coarse(node: "_Record") -> bool:
    """Say whether a node is on the coarse grid.

    A climb from the model's own settings would fail on unscaled data, where all their neighbours score alike.
    """
    others = dict(node)
    C = others.pop("C", 1)
    gamma = others.pop("gamma", None)
    if any(others.values()):  # Any other parameter starts on rung 0.
        return False
    if gamma is None:  # Each C starts from the last one's solution, so all the likely ones cost little more than one.
        return C in range(-3, 6)
    slow = C > 1 and C + gamma > 5  # With both so high, a fit is slow and seldom good. Only a climb goes there.
    return C in (1, 3, 5, 7) and gamma >= -4 and gamma % 2 == 0 and not slow


def _are_neighbours(node: "_Record", other: "_Record") -> bool:
    """Say whether two nodes are one rung apart, or one up and one down. Good models lie along such a diagonal."""
    moves = sorted([node[name] - other[name] for name in node if node[name] != other[name]])
    return moves in ([-1], [1], [-1, 1])


def _usual_ladders(settings: _Model, examples: "_Examples") -> "_Ladders":
    """Return ladders for C and gamma, with rung 0 at the value that suits the data's units.

    Where the default epsilon or coef0 would not suit the data, a ladder of one rung holds a better value.
    """
    own = settings.get_params()
    scaling, gammas = _learn_scaling(examples, settings.scale, True)
    gamma = gammas["scale"]
    ladders = {}
    C = 1.0
    if isinstance(settings, SVR) and not settings.scale:  # C and epsilon are then in y's units.
        C = _moments(examples.y, weights=examples.weights)[1] or 1.0
        if own.get("epsilon") == _USUAL_EPSILON:
            ladders["epsilon"] = {0: _USUAL_EPSILON * C}
    if settings.kernel == "poly" and settings.coef0 == 0:  # It would have only its top power.
        ladders["coef0"] = {0: 1.0}
    if settings.kernel == "linear":  # It has no gamma to absorb the features' units, so C must.
        C *= gamma
    elif not callable(settings.kernel):
        highest = _HIGHEST_DOT_RUNG
        if settings.kernel not in _DOT_KERNELS:
            highest = _loneliest_rung(scaling, examples.rows, gamma)
        ladders["gamma"] = _ladder(gamma, range(_LOWEST_GAMMA_RUNG, highest + 1))
    if "C" in own:
        ladders["C"] = _ladder(C, _C_RUNGS)
    return ladders


def _ladder(unit: float, rungs: range) -> "dict[int, float]":
    return {rung: unit * _RUNG_STEP**rung for rung in rungs}


def _loneliest_rung(scaling: "_Scaling", rows: "list[_Row]", gamma: float) -> int:
    """Return the first rung at which gamma passes 1 / d**2, where d is the usual distance to the nearest other row.

    Beyond that, each row stands alone.
    """
    points = scaling.points(rows, _storage("rbf", scaling.filled(rows), scaling.width))
    nearest = []
    for x in _sample(points.points):
        nearest.append(max([value for value in points.gaussians(x, gamma) if value < 1] + [_TINY]))
    gamma_dd = -log(sorted(nearest)[len(nearest) // 2])
    return max(math.ceil(-log(gamma_dd) / log(_RUNG_STEP)), 1)


# --- Loading --------------------------------------------------------------------------------------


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


# ==================================================================================================
# PART 3. DATA AND FILES
# ==================================================================================================


# --- Checking values and parameters ---------------------------------------------------------------

_MOST_SHOWN = 80  # characters of a value in an error message, so that it fits a line or two


def _show(value: object) -> str:
    text = repr(value)
    if len(text) > _MOST_SHOWN:
        return text[:_MOST_SHOWN] + "..."
    return text


def _demand(good: bool, name: str, value: object, rule: str) -> None:
    if not good:
        raise ValueError(f"{name} is {_show(value)}; it must be {rule}")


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
        _demand(callable(value) or value in _KERNELS, name, value, f"one of {_KERNELS}, or a function of two rows")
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
    if (name, value) == ("C", inf):
        raise ValueError("C is inf; it must be finite, and a large C, such as 1e10, gives a hard margin")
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


# --- Answers, weights and groups ------------------------------------------------------------------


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


def _read_groups(groups: "Any", rows: int) -> "list[Any]":
    """Return each row's group, or [] if the caller gave none."""
    if groups is None:
        return []
    labels = _one_a_row(_read_column(groups, "groups"), "groups", rows)
    for i, label in enumerate(labels):
        is_label = label is not None and not isinstance(label, (list, dict, set))
        _demand(is_label and (label == label) is True, f"groups[{i}]", label, "a label")  # NaN is unlike itself.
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


class _Examples:
    """The arguments of fit, each with an entry for every row."""

    def __init__(self, rows: "list[Any]", y: "_Answers", weights: "_Floats", groups: "list[Any]") -> None:
        self.rows = rows
        self.y = y
        self.weights = weights
        self.groups = groups  # or [], if the caller gave none
        self.numbers = list(range(len(rows)))  # where each row stood in X
        self.schema = _Schema("any", None, 0)

    def without(self, left_out: "Container[int]") -> "_Examples":
        kept = [i for i in range(len(self.rows)) if i not in left_out]
        examples = _Examples(
            [self.rows[i] for i in kept],
            [self.y[i] for i in kept],
            [self.weights[i] for i in kept],
            self.groups and [self.groups[i] for i in kept],
        )
        examples.numbers = [self.numbers[i] for i in kept]
        examples.schema = self.schema
        return examples


# --- Rows -----------------------------------------------------------------------------------------


def _names(value: "Any") -> "list[_Name] | None":
    """Return the names that come with a row's values, or with all the rows of X, or None if none do."""
    if type(value) in (list, tuple, dict):
        return None
    if hasattr(value, "_fields"):  # a namedtuple, or SQLAlchemy's row
        names = value._fields
    elif hasattr(value, "cursor_description"):  # pyodbc's row
        names = [column[0] for column in value.cursor_description]
    elif hasattr(value, "columns") and hasattr(value, "to_numpy"):  # a frame
        names = value.columns
    elif hasattr(value, "keys") and not hasattr(value, "items"):  # sqlite3's row
        names = value.keys()
    else:  # a record array, or one of its rows
        names = getattr(getattr(value, "dtype", None), "names", None) or ()
    return list(map(_plain, names)) or None


def _by_name(row: "Any", names: "list[_Name]", number: int) -> "dict[_Name, float]":
    """Return a row's values under the names that came with them."""
    if len(set(names)) < len(names):
        raise ValueError(f"X[{number}] has two columns of one name, so they must be in the training rows' order")
    return dict(zip(names, row))


def _read_row(row: "Any", number: int) -> "tuple[float, ...] | dict[_Name, float]":
    """Return a copy of one row of X, with its numbers checked."""
    place = f"X[{number}]"
    # A database's row has its columns as attributes, so one called "items" must not make it look like a dict.
    if isinstance(row, (list, tuple)) or hasattr(row, "_fields") or hasattr(row, "cursor_description"):
        return _reals(row, place)
    if isinstance(row, (int, float)):
        raise ValueError(f"{place} is {row}, but X is a list of rows: write [[1, 2]] for one row, [[1], [2]] for two")
    if not hasattr(row, "items"):
        return _reals(list(_iterate(row, place)), place)
    if not isinstance(row, dict):
        row = dict(row.items())
    names = list(row)
    if not set(map(type, names)) <= {str, int}:
        names = [_plain(name) for name in names]
        for name in names:
            if type(name) not in (str, int):
                raise TypeError(f"{place} has the name {_show(name)}; a name must be a str or an int")
    return dict(zip(names, _reals(row.values(), place, names)))


def _copied(row: "Any") -> "Any":
    """Copy the containers in a row for a kernel function, so that later changes to them do not reach the model."""
    if type(row) is list:
        return [_copied(item) for item in row]
    if type(row) is dict:
        return {key: _copied(item) for key, item in row.items()}
    if isinstance(row, (dict, set, bytearray)) or (hasattr(row, "shape") and hasattr(row, "copy")):
        return row.copy()
    return row


def _read_training_rows(
    X: "_Rows", dropped: "Container[int]", any_rows: bool
) -> "tuple[list[Any], list[_Name] | None]":
    """Return copies of the rows, with None for those dropped, and the names of their columns if those have an order.

    Each row is copied as it comes, since a generator may fill one list again and again.
    """
    names = _names(X)
    rows: list[Any] = []
    for number, given in enumerate(_iterate(X, "X")):
        if number in dropped:
            row = None
        elif any_rows:
            row = _copied(given)
        else:
            row = _read_row(given, number)
            own_names = isinstance(row, tuple) and _names(given)
            names = names or own_names or None
            if own_names and own_names != names:
                row = _by_name(row, own_names, number)
        rows.append(row)
    return rows, names


class _Schema:
    """Which rows a model accepts. Its form is one of these, as in a model file:

    list   a number in every column, in order. If the columns have names, rows may go by those too
    table  dicts that all have the same string names. Those came in no order, so lists will not do
    dict   dicts in which an absent name is 0. If the names are 0, 1, 2 and so on, lists will do too
    any    any objects, for a kernel function

    No fit requires a dict to have certain names, but a model file may. Unknown names are then refused too.
    """

    def __init__(
        self, form: str, names: "list[_Name] | None", width: int, required: "list[_Name] | None" = None
    ) -> None:
        if names and form != "dict":
            names = [str(name) for name in names]  # A frame's columns may be numbered, and then 0 is "0".
        self.form = form
        self.names = names
        self.width = width  # the number of features
        self.required = required
        self.columns = {name: k for k, name in enumerate(names or ())}
        self.numbered = str not in map(type, self.columns)
        self.merges_new_names = True  # See some_columns.
        self.takes_lists = form == "list" or names == list(range(width))

    def read(self, X: "_Rows") -> "Iterator[_Row]":
        """Yield the rows of X, checked and arranged."""
        names = self.unusual(X)
        if names and self.form == "any":
            raise ValueError(f"X has the columns {_show(names)}; they must be {_show(self.names)}, in that order")
        for number, given in enumerate(_iterate(X, "X")):
            if self.form == "any":
                yield given
                continue
            row = _read_row(given, number)
            own_names = self.names and isinstance(row, tuple) and (names or self.unusual(given))
            if own_names:
                row = _by_name(row, own_names, number)
            yield self.arrange(row, number)

    def unusual(self, value: "Any") -> "list[_Name] | None":
        """Return the names that come with a row or with X, unless the values can be taken in their order."""
        names = self.names and _names(value)
        if not names or (self.form in ("list", "any") and [str(name) for name in names] == self.names):
            return None
        return names

    def arrange(self, row: "tuple[float, ...] | dict[_Name, float]", number: int) -> "_Row":
        """Return a row that has been read, with its values placed by column. Refuse one that is unlike the others."""
        if isinstance(row, dict):
            if self.form == "dict":
                return self.some_columns(row, number)
            return self.all_columns(row, number)
        if not self.takes_lists:
            raise TypeError(f"X[{number}] must be a dict, like the first training row")
        if len(row) != self.width:
            raise ValueError(f"X[{number}] has {len(row)} features, but the training rows have {self.width}")
        if self.form == "dict":
            return dict(enumerate(row))
        return row

    def all_columns(self, row: "dict[_Name, float]", number: int) -> "_Row":
        """Arrange a dict that must have a value for every column."""
        if not self.names:
            raise TypeError(f"X[{number}] must be a list, like the first training row")
        row = {str(name): value for name, value in row.items()}
        if len(row) != self.width or not all(name in row for name in self.names):
            self.check_names(row, self.names, number)
            raise ValueError(f"X[{number}] cannot go by names, since two of {_show(self.names)} are the same")
        return tuple([row[name] for name in self.names])

    def some_columns(self, row: "dict[_Name, float]", number: int) -> "_Row":
        """Arrange a dict in which an absent name is 0.

        Every vector is 0 under a name that training never saw. Such names share one last column, which holds
        the length of their values, and so adds to the Euclidean distance from a vector just what they would.
        A kernel that measures in another way can take only one of them in a row.
        """
        if self.required is not None:
            self.check_names(row, self.required, number)
        columns = self.columns
        entries = {columns[name]: value for name, value in row.items() if name in columns}
        if len(entries) < len(row):
            unknown = {name: value for name, value in row.items() if name not in columns}
            if self.numbered and str in map(type, unknown):  # "1" for 1 is a slip, not a new feature.
                self.check_names({name: 0.0 for name in unknown if type(name) is str}, [], number)
            if len(unknown) > 1 and not self.merges_new_names:
                raise ValueError(f"X[{number}] has the new names {_show(list(unknown))}; this kernel takes only one")
            entries[self.width] = _length(list(unknown.values()))
        return entries

    def check_names(self, row: "dict[_Name, float]", required: "list[_Name]", number: int) -> None:
        """Refuse a row that has a name that training never saw, or lacks one of those required."""
        for name in row:
            if name not in self.columns:
                raise ValueError(f"X[{number}] has the name {_show(name)}, but training had {_show(self.names)}")
        lacking = [name for name in required if name not in row]
        if lacking:
            raise ValueError(f"X[{number}] lacks {_show(lacking)}, which every training row had")

    def restore(self, row: "Any") -> "Any":
        """Return an arranged row as the caller would write it."""
        names = self.names or []
        if self.form == "list":
            return list(row)
        if self.form == "table":
            return dict(zip(names, row))
        if self.form == "dict":
            return {names[k]: value for k, value in row.items()}
        return _copied(row)


def _find_schema(rows: "list[Any]", names: "list[_Name] | None", settings: _Model) -> _Schema:
    """Return the schema of training rows that have been read. `names` are their columns', if those have an order."""
    if settings._takes_any_rows():
        return _Schema("any", names, 0)
    if names or not isinstance(rows[0], dict):
        schema = _Schema("list", names, len(names or rows[0]))
    elif callable(settings.kernel):
        raise ValueError("scale=True cannot scale dict rows for a kernel function; use lists")
    else:
        schema = _schema_of_dicts(rows)
    if not schema.width:
        raise ValueError("X has no features: its first row is empty")
    return schema


def _schema_of_dicts(rows: "list[Any]") -> _Schema:
    seen = {name for row in rows if isinstance(row, dict) for name in row}
    numbers: list[_Name] = sorted([name for name in seen if type(name) is int])
    words: list[_Name] = sorted([name for name in seen if type(name) is str])
    if min(map(len, rows)) == len(words) and not numbers:
        return _Schema("table", words, len(seen))
    return _Schema("dict", numbers + words, len(seen))


# --- Scaling --------------------------------------------------------------------------------------

_SAMPLE = 32  # This many rows are enough for a rough estimate, such as how sparse the points are.
_NO_WEIGHT = 1e-6  # A row with less than this share of the mean weight hardly changes a fit, so scaling ignores it.
_OFFSET_SHARE = 1 / 8  # A column has an offset if most of its values are within this share of their median.


class _Scaling:
    """How rows become points: each value turns into (value - shift) / divisor, by its column.

    With no columns at all, the rows are a kernel function's objects, and stay as they are.
    """

    def __init__(self, schema: _Schema, shift: "_Floats", divisor: "_Floats") -> None:
        self.shift = shift
        self.divisor = divisor
        self.width = schema.width  # of a point
        if schema.form == "dict":
            self.width += 1  # for the names that training never saw
        self.changes = {k: change for k, change in enumerate(zip(shift, divisor)) if change != (0, 1)}
        self.origin = {k: -s / d for k, (s, d) in self.changes.items() if s}  # where absent values go

    def point(self, row: "Any", storage: "type[_Points]") -> "_Point":
        if not self.width:
            return row
        if not isinstance(row, dict):
            if self.changes:
                row = tuple([(value - s) / d for value, s, d in zip(row, self.shift, self.divisor)])
            return storage.point(row)
        if not self.changes:
            return storage.point_from(row, self.width)
        entries = self.origin.copy()
        for k, value in row.items():
            s, d = self.changes.get(k, (0.0, 1.0))
            entries[k] = (value - s) / d
        return storage.point_from(entries, self.width)

    def points(self, rows: "list[_Row]", storage: "type[_Points]") -> "_Points":
        return storage([self.point(row, storage) for row in rows])

    def filled(self, rows: "list[_Row]") -> float:
        """Estimate how many of a point's values are not 0."""
        if not (rows and self.width):
            return 0.0
        sample = _sample(rows)
        estimate = sum([len(self.point(row, _Sparse)) for row in sample]) / len(sample)
        most = sum(map(len, rows)) / len(rows) + len(self.origin)  # The sample may have met a few huge dicts.
        return min(estimate, most)


def _sample(items: "list[_T]") -> "list[_T]":
    return items[:: len(items) // _SAMPLE + 1]


def _learn_scaling(examples: _Examples, scale: bool, centre: bool) -> "tuple[_Scaling, dict[Any, Any]]":
    """Return the scaling for these rows, and the numbers that gamma's "auto" and "scale" stand for."""
    shifts = []
    divisors = []
    means = []  # These two are what gamma goes by: the columns as they are, or as scale=True leaves them.
    spreads = []
    for values, share, (mean, spread) in _column_moments(*_counted(examples, scale)):
        shift, divisor = 0.0, 1.0
        if scale:
            shift, divisor = _standardising(values, share < 0.5, mean, spread)
            if not centre:
                shift = 0.0
            mean = (mean - shift) / divisor
        elif centre:
            shift = _offset(values, len(examples.rows))
        shifts.append(shift)
        divisors.append(divisor)
        if share:  # A fold may lack some of the names.
            means.append(mean)
            spreads.append(spread / divisor)

    # The variance of all the entries is the mean of the columns' variances, plus the variance of their means.
    features = len(means) or 1
    _, spread_of_means = _moments(means)
    radius = _length(spreads + [sqrt(features) * spread_of_means]) or 1.0  # the root of features * variance
    return _Scaling(examples.schema, shifts, divisors), {"auto": 1 / features, "scale": 1 / radius / radius}


def _counted(examples: _Examples, by_weight: bool) -> "tuple[_Examples, _Floats]":
    """Return the examples that a scaling is learned from, and their weights, or [] if all count alike.

    A row of next to no weight is left out. However little it counted, it could still be a column's
    largest value, or the only one that keeps a column from being constant or all 0 and 1.
    """
    weights = examples.weights
    if not by_weight or min(weights) == max(weights):
        return examples, []
    least = _NO_WEIGHT * sum(weights) / len(weights)
    counted = examples.without({i for i, weight in enumerate(weights) if weight < least})
    return counted, counted.weights


def _column_moments(examples: _Examples, weights: "_Floats") -> "Iterator[tuple[_Floats, float, tuple[float, float]]]":
    """Yield each column's values that are not 0, the share of the rows that have it at all, and its mean and spread."""
    rows = examples.rows
    width = examples.schema.width
    if not weights:
        for values in _columns(rows, width):
            filled = list(filter(None, values))
            yield filled, len(values) / len(rows), _moments(filled, len(rows) - len(filled))
        return
    column_weights: Iterable[Sequence[float]] = [weights] * width
    if examples.schema.form == "dict":
        column_weights = _columns([{k: weight for k in row} for row, weight in zip(rows, weights)], width)
    total = sum(weights)
    for values, own in zip(_columns(rows, width), column_weights):
        share = sum(own) / total
        if _MOST_FILLING * len(values) < len(rows):  # A name this rare is never centred, however heavy its rows are.
            share = len(values) / len(rows)
        yield list(filter(None, values)), share, _moments(values, total - sum(own), own)


def _columns(rows: "list[_Row]", width: int) -> "Iterable[Sequence[float]]":
    """Return the values that each column has. Those of dict rows may be fewer than the rows."""
    if not (rows and width):
        return []
    if not isinstance(rows[0], dict):
        return zip(*rows)  # one at a time, to spare a small heap
    columns: _Matrix = [[] for _ in range(width)]
    for row in rows:
        for k, value in row.items():  # type: ignore[union-attr]
            columns[k].append(value)
    return columns


def _standardising(values: "Sequence[float]", is_rare: bool, mean: float, spread: float) -> "tuple[float, float]":
    """Return the shift and divisor that scale=True gives a column."""
    if all(value in (0, 1) for value in values):  # Standardised, a rare 1 would land far from everything.
        return 0.0, 1.0
    if is_rare:  # Centring would fill in all the rows that lack it.
        return 0.0, max(map(abs, values))
    return mean, spread or 1.0


def _offset(filled: "_Floats", count: int) -> float:
    """Return a column's median if most values are near it, and otherwise 0. `filled` are those that are not 0.

    It is subtracted only where a shift leaves the model's scores the same. That keeps a timestamp's
    last digits from being rounded away, and makes a column of mostly 1 sparse.
    """
    if 2 * len(filled) <= count:
        return 0.0
    sample = sorted(_sample(filled))
    median = sample[len(sample) // 2]
    near = [value for value in sample if abs(value - median) <= _OFFSET_SHARE * abs(median)]
    if 2 * len(filled) * len(near) / len(sample) <= count:
        return 0.0
    return median


# --- Writing model files --------------------------------------------------------------------------
# A new field lives in _Fitted. It has a line in _write_document, one in _read_document that
# lets older files do without it, and a place in the docstring of loads.

_FORMAT = "smo-svm"
_VERSION = 1  # It rises only where an older reader would misread a file.
_MOST_BYTES = 2**30  # Parsing more would take over ten times as much memory.
_NEW_FILE_MODE = 0o666  # as `open` gives, before the umask
_MOST_DEPTH = 32  # of lists and dicts in one another; a small Python has little room for recursion


def _write_document(fitted: _Fitted, metadata: "_Record") -> "_Record":
    schema = fitted.schema
    kind = fitted.settings._TYPE
    parameters = {name: getattr(fitted.settings, name) for name in _MODELS[kind]._PARAMETERS if name != "verbose"}
    document = {
        "format": _FORMAT,
        "version": _VERSION,
        "type": kind,
        "parameters": _write_parameters(parameters),
        "gamma": fitted.kernel.gamma,
        "form": schema.form,
        "names": schema.names,
        "shift": fitted.scaling.shift,
        "divisor": fitted.scaling.divisor,
        "classes": fitted.classes,
        "vectors": [_write_vector(schema, row) for row in fitted.vectors],
        "support": fitted.support,
        "machines": [_write_machine(machine) for machine in fitted.machines],
        "steps": fitted.steps,
        "gap": fitted.gap if isfinite(fitted.gap) else None,
        "converged": fitted.converged,
        "cv_results": [[_write_parameters(candidate), merit] for candidate, merit in fitted.cv_results],
    }
    if schema.required is not None:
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
    if schema.form == "dict":
        return sorted(row.items())
    if schema.form == "table":
        return list(enumerate(row))
    return row


def _write_machine(machine: _Machine) -> "_Record":
    record: _Record = {"terms": machine.terms, "bias": machine.bias, "sigmoid": machine.sigmoid}
    if machine.w is not None:
        record["weights"] = machine.w
    return record


def _write_json(document: "_Record") -> str:
    flaw = _document_flaw(document)
    _require(not flaw, f"model{flaw}, which JSON would change; use lists, dicts with str keys, strings and numbers")
    # MicroPython always writes plain UTF-8, and misreads the escapes for characters such as emoji.
    if _MICROPYTHON:
        return json.dumps(document, separators=(",", ":"))
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False)


def _document_flaw(document: "_Record") -> str:
    """Return _flaw of a model's document. Its long lists of numbers have faster checks of their own."""
    numeric = ["machines"]
    if document.get("form") != "any":
        numeric.append("vectors")
    return _flaw({key: value for key, value in document.items() if key not in numeric})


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


def _check_size(size: int) -> None:
    _require(size <= _MOST_BYTES, f"the model takes {size} bytes, over the limit of {_MOST_BYTES}")


def _write_file(path: "_Path", text: str) -> None:
    """Write beside the file and then rename, so that it is always the old one or the new one, whole."""
    data = text.encode("utf-8", "backslashreplace")  # For a lone surrogate, that gives JSON's own escape.
    _check_size(len(data))
    target, mode = _destination(path)
    if not target:
        with open(path, "wb") as file:
            file.write(data)
        return
    folder = target[: max(target.rfind("/"), target.rfind("\\")) + 1]
    if _MICROPYTHON:  # It has no processes, and no mode "x".
        temporary = f"{folder}.smo-{id(data):x}.tmp"
        file = open(temporary, "wb")
    else:
        temporary = f"{folder}.smo-{os.getpid()}-{id(data):x}.tmp"  # No other writer has both numbers.
        file = open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode or _NEW_FILE_MODE))
    try:
        with file:
            if mode is not None:
                _restore_mode(temporary, mode)
            file.write(data)
            file.flush()
            if not _MICROPYTHON:
                os.fsync(file.fileno())
        getattr(os, "replace", os.rename)(temporary, target)
    except BaseException:
        os.remove(temporary)
        raise


def _restore_mode(path: str, mode: int) -> None:
    """Give a new file the permissions that the umask took from it as it was made."""
    try:
        os.chmod(path, mode)
    except OSError:  # Network drives may refuse. The file then has no permission that the old one lacked.
        pass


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


# --- Reading model files --------------------------------------------------------------------------

_NUMBER = (int, float)
_NULL = (type(None),)
_MOST_FILLING = 16  # A file's vectors may grow this many times as their absent values are filled in,
_FREE_FILLING = 1_000_000  # and by this many values more. No fit comes near that.
_MOST_ERROR = 0.01  # With narrow floats, a score that may be off by this share of its unit is refused.


def _model_from(document: "Any", function: "_Function | None") -> "SVC | SVR | OneClassSVM":
    _require(type(document) is dict and document.get("format") == _FORMAT, f'its "format" is not "{_FORMAT}"')
    version = _field(document, "version", (int,))
    _require(version == _VERSION, f"it is in format {version}, and this smo.py reads {_VERSION}; get a newer smo.py")
    flaw = _document_flaw(document)
    _require(not flaw, f"model{flaw}")
    kind = _field(document, "type", (str,))
    _require(kind in _MODELS, f'"type" must be one of {sorted(_MODELS)}')
    model = _MODELS[kind]()
    model.set_params(**_read_parameters(_field(document, "parameters", (dict,)), function))
    _require(model.kernel is not None, "it was trained with a kernel function; pass that again, as kernel=")
    _require(function is None or callable(model.kernel), f"it has its own kernel, {model.kernel!r}; leave out kernel=")
    if "metadata" in document:
        model.metadata = _field(document, "metadata", (dict,))
    model._fitted = _read_document(document, model._settings())
    _read_summary(document, model._fitted, function)
    return model


def _read_document(document: "_Record", settings: _Model) -> _Fitted:
    schema = _read_schema(document, settings._takes_any_rows())
    shift = _read_numbers(document["shift"], '"shift"', schema.width)
    divisor = _read_numbers(document.get("divisor"), '"divisor"', schema.width)
    _require(min(divisor, default=1.0) > 0, '"divisor" must hold numbers above 0')
    scaling = _Scaling(schema, list(shift), list(divisor))
    kernel = _Kernel(settings, _checked("gamma", _field(document, "gamma", _NUMBER)))
    classes = _read_classes(document, isinstance(settings, SVC))
    vectors = _read_vectors(_field(document, "vectors", (list,)), schema, scaling)

    records = _field(document, "machines", (list,))
    count = _pair_count(len(classes)) or 1
    _require(len(records) == count, f'"machines" must have {count} entries, not {len(records)}')
    calibrated = getattr(settings, "probability", False)
    machines = [_read_machine(record, len(vectors), schema.width, calibrated) for record in records]
    carried = len([machine for machine in machines if machine.w is not None])
    _require(carried == 0 or (carried == count and kernel.kind == "linear"), '"weights" must be in all linear machines')
    if kernel.kind == "linear" and not carried:
        _add_weight_vectors(scaling, vectors, machines, delicate=False)

    fitted = _Fitted(settings, schema, scaling, kernel, classes, vectors, machines)
    if _NARROW_FLOATS and schema.width:
        _check_precision(fitted, carried > 0)
    return fitted


def _require(good: bool, message: str) -> None:
    if not good:
        raise ValueError(message)


def _field(record: "Any", key: str, kinds: "tuple[type, ...]") -> "Any":
    if type(record) is not dict or key not in record:
        raise ValueError(f'"{key}" is missing')
    if type(record[key]) not in kinds:
        raise ValueError(f'"{key}" cannot be {_show(record[key])}')
    return record[key]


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


def _read_parameters(written: "Any", function: "_Function | None") -> "_Record":
    _require(type(written) is dict and "verbose" not in written, "parameters must be an object, without verbose")
    parameters = dict(written)
    if parameters.get("kernel", "") is None:
        parameters["kernel"] = function
    if type(parameters.get("class_weight")) is list:
        pairs = _read_pairs(parameters["class_weight"], "class_weight")
        parameters["class_weight"] = {label: weight for label, weight in pairs}
    return parameters


def _read_schema(document: "_Record", any_rows: bool) -> _Schema:
    form = _field(document, "form", (str,))
    names = _field(document, "names", (list,) + _NULL)
    width = len(_field(document, "shift", (list,)))
    _require(set(map(type, names or ())) <= {str, int}, '"names" must hold strings and integers')
    _require(form in ("list", "table", "dict", "any"), f'"form" cannot be {_show(form)}')
    _require(any_rows == (form == "any"), f'"form" cannot be {_show(form)} with this kernel')
    _require(any_rows == (width == 0), '"shift" must be empty for the form "any", and only then')
    if form == "list":
        _require(names is None or len(names) == width, f'"names" must be {width} names')
    elif form != "any":
        _require(len(names or ()) == len(set(names or ())) == width, f'"names" must be {width} distinct names')
    if form != "dict" or "required" not in document:
        return _Schema(form, names, width)
    required = _field(document, "required", (list,))
    _check_positions(required, '"required"', width)
    return _Schema(form, names, width, [names[k] for k in required])


def _read_classes(document: "_Record", has_classes: bool) -> "list[_Label]":
    classes = _read_labels(_field(document, "classes", (list,)), '"classes"')
    if has_classes:
        _require(2 <= len(classes) <= _MOST_CLASSES, f'"classes" must have from 2 to {_MOST_CLASSES} labels')
    else:
        _require(not classes, '"classes" must be empty for this type')
    _require(all([a < b for a, b in zip(classes, classes[1:])]), '"classes" must be in ascending order')
    return classes


def _read_vectors(written: "list[Any]", schema: _Schema, scaling: _Scaling) -> "list[Any]":
    if schema.form == "any":
        return written
    if schema.form == "list":
        return [_read_numbers(row, f'"vectors"[{j}]', schema.width) for j, row in enumerate(written)]
    vectors = [dict(_read_terms(row, f'"vectors"[{j}]', schema.width)) for j, row in enumerate(written)]
    filled = len(scaling.origin)  # A dict's point has a value in every column that is shifted,
    if schema.form == "table":
        filled = schema.width  # and a table's in all of them.
    allowed = _MOST_FILLING * (sum(map(len, vectors)) + len(vectors)) + _FREE_FILLING
    _require(filled * len(vectors) <= allowed, f'"vectors" leaves out nearly all of the {filled} values of each')
    if schema.form == "table":
        return [tuple([vector.get(k, 0.0) for k in range(schema.width)]) for vector in vectors]
    return vectors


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


def _read_summary(document: "_Record", fitted: _Fitted, function: "_Function | None") -> None:
    """Fill in how the fit went."""
    fitted.support = _field(document, "support", (list,) + _NULL)
    if fitted.support is not None:
        _require(len(fitted.support) == len(fitted.vectors), f'"support" must be {len(fitted.vectors)} row numbers')
        _check_positions(fitted.support, '"support"', inf)
    fitted.steps = _field(document, "steps", (int,))
    if _field(document, "gap", _NUMBER + _NULL) is not None:
        fitted.gap = _real(document["gap"], '"gap"')
    _require(not (fitted.steps < 0 or fitted.gap < 0), '"steps" and "gap" must not be negative')
    fitted.converged = _field(document, "converged", (bool,))
    for candidate, merit in _read_pairs(_field(document, "cv_results", (list,)), '"cv_results"'):
        if merit is not None:
            merit = _real(merit, 'a score in "cv_results"')
        fitted.cv_results.append((_read_parameters(candidate, function), merit))


def _check_precision(fitted: _Fitted, carried: bool) -> None:
    """Refuse a model whose scores would be wrong in this Python's narrow floats.

    Digits are lost in two places: where a row's values are large beside their differences, and
    where the terms cancel. Weight vectors that the file carried have no terms to cancel.
    """
    scaling = fitted.scaling
    sizes = [0.0] * scaling.width  # each column's largest magnitude before its shift
    for k, values in enumerate(_columns(fitted.vectors, len(scaling.shift))):
        sizes[k] = max(map(abs, list(values) + [scaling.shift[k]])) / scaling.divisor[k]
    allowed = _MOST_ERROR * fitted.settings._score_unit(fitted)
    storage = type(fitted.points)
    diagonal = [fitted.kernel.diagonal(scaling.points([row], storage))[0] for row in fitted.vectors]  # in little heap
    for machine in fitted.machines:
        error = 0.0
        if not carried:
            error = _noise(machine.terms, diagonal)
        if machine.w is None:
            error *= 1 + sqrt(fitted.kernel.gamma * _dot(sizes, sizes))
        else:
            error += _EPS * sum([abs(value) * sizes[k] for k, value in machine.w])
        if machine.terms and not error + _EPS * abs(machine.bias) <= allowed:
            raise ValueError(
                f"this Python's 32-bit floats cannot hold its scores, which could be off by {error:.1g}; "
                + _precision_cure(fitted, carried)
            )


def _precision_cure(fitted: _Fitted, carried: bool) -> str:
    if fitted.machines[0].w is not None and not carried:
        return "load and save it again on a Python with 64-bit floats, which adds its weights to the file"
    cures = [cure for cure in fitted.settings._cures() if cure != _NO_OFFSETS]
    return "train it again with " + " or ".join(cures + [_NO_OFFSETS])


# ==================================================================================================
# PART 4. SPEED AND ROUNDING
# ==================================================================================================


# --- Large problems -------------------------------------------------------------------------------
# Each step of SMO passes over every multiplier, which an interpreter cannot afford. But hold all
# except a few dozen, a working set, and what is left is a small _Problem of the same form. So
# _Solver picks the worst violators, runs SMO on them alone, and only then updates the other errors.
#
# T. Joachims, "Making Large-Scale SVM Learning Practical", Advances in Kernel Methods (1999).

_NEWCOMERS = 24  # violators join each round. Too many would waste pair steps, and too few would need more rounds.
_EASY_STEPS = 2.5  # An easy problem, such as sparse text, needs no more steps than this for each multiplier.
_STEPS_TO_STAY = 16  # In a harder one, the working set may keep one multiplier for every 16 steps taken.
_AIM = 0.9  # A round aims a little under tol, so that rounding does not cost another one.
_ROUND_GAIN = 8  # It also stops once its gap has shrunk this many times, since the others' errors are about to change.
_BATCH = 1 / 64  # To reach its total, a start fills this share of the boxes between two looks at the errors.


class _Solver:
    """Solves a large problem as a series of small ones. It sees only numbers: its keeper has the points.

    It can solve one problem after another on the same points. Each starts from the last solution,
    since that of another C, or of slightly different rows, is not far off.
    """

    def __init__(self, keeper: "_Keeper") -> None:
        self.keeper = keeper
        self.working = _WorkingSet(keeper.cache.budget)
        self.problem = _Problem([], [], [])
        self.drift = 0.0  # how much rounding all the updates may have added to a sum

    def solve(self, problem: _Problem, effort: "_Effort") -> None:
        """Move the problem's multipliers until its gap is within tol, or the steps reach their limit."""
        if problem is not self.problem:
            self.start(problem)
        tol = effort.tol * effort.unit
        watch = _Watch(self, effort)
        while not watch.finished():
            self.round(tol, effort)
            self.refresh()
        self.working.keep([])
        _settle(problem, self.keeper.diagonal, tol)

    def round(self, tol: float, effort: "_Effort") -> None:
        """Pick the worst violators, and solve for them."""
        newcomers = self.worst(self.working.room())
        # Leave out those that meet the KKT conditions with more than tol to spare. An empty working
        # set takes them all, since a lone violator cannot move without a partner.
        if self.working.members:
            b = _bias(self.problem)
            newcomers = [i for i in newcomers if _violates(self.problem, i, b, slack=-tol)]
        self.improve(newcomers, tol, effort)

    def worst(self, count: int) -> "list[int]":
        """Return those outside the working set that most want to move, half each way."""
        inside = set(self.working.members)
        return _worst(self.problem, +1, count // 2, inside) + _worst(self.problem, -1, count // 2, inside)

    def improve(self, newcomers: "list[int]", tol: float, effort: "_Effort") -> _Problem:
        """Add these multipliers to the working set, run SMO on it, and return the small problem that it made.

        The small problem's unknowns are the changes in the members. A change d adds E'd + d'K d / 2 to
        the objective, so its targets are -E, and its boxes are the room that each member has left.
        """
        whole = self.problem
        self.working.admit(sorted(set(newcomers) - set(self.working.members)), self.keeper)
        members = self.working.members
        part = _Problem(
            [-whole.E[i] for i in members],
            [whole.low[i] - whole.beta[i] for i in members],
            [whole.high[i] - whole.beta[i] for i in members],
        )
        aim = _AIM * tol
        if len(members) < len(whole.beta):
            aim = max(aim, _gap(part) / _ROUND_GAIN)
        steps = _smo_with_newton(part, self.working.K, aim, effort.limit - effort.steps)
        effort.steps += steps

        changes = []
        for i, change, error in zip(members, part.beta, part.E):
            whole.E[i] = error
            if change:
                old = whole.beta[i]
                whole.move(i, change)
                changes.append((i, whole.beta[i] - old))
        self.update(changes)
        # Multipliers that need many steps pull on each other, and settle only if they are moved together.
        # So some of the free ones stay for the next round: the more steps this round or a hard problem took, the more.
        staying = steps
        if effort.steps > _EASY_STEPS * len(whole.beta):
            staying = max(steps, effort.steps // _STEPS_TO_STAY)
        self.working.keep(part.free()[:staying])
        return part

    def update(self, changes: "_Terms") -> None:
        """Tell the keeper of changes that have been made in beta."""
        beta = self.problem.beta
        self.keeper.update(changes)
        self.drift += _noise([(i, abs(beta[i]) + abs(change)) for i, change in changes], self.keeper.diagonal)

    def refresh(self) -> None:
        """Bring the whole error cache up to date."""
        self.problem.E = [own - t for own, t in zip(self.keeper.sums(), self.problem.targets)]

    def start(self, problem: _Problem) -> None:
        """Give a new problem multipliers that lie in its boxes, sum to its total, and are near the last problem's.

        A first classifier or regression has nothing to do here: beta = 0 is a good start.
        """
        last = self.problem
        self.problem = problem
        changes = []
        for i, old in _terms(last.beta):
            problem.place(i, _carried_over(last, i, problem.low[i], problem.high[i]))
            if problem.beta[i] != old:
                changes.append((i, problem.beta[i] - old))
        if last.beta:
            self.update(changes)
            self.refresh()
        while True:
            changes = _make_up_sum(problem)
            if not changes:
                return
            self.update(changes)
            self.refresh()

    def noise(self) -> float:
        """Estimate the rounding error that any sum has at the present beta."""
        return _noise(_terms(self.problem.beta), self.keeper.diagonal)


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


def _carried_over(last: _Problem, i: int, low: float, high: float) -> float:
    """Return where a multiplier that is not 0 starts in its new box. One that was at a bound follows that bound."""
    beta = last.beta[i]
    if beta == last.low[i]:
        return low
    if beta == last.high[i]:
        return high
    return min(max(beta, low), high)


def _make_up_sum(problem: _Problem) -> "list[tuple[int, float]]":
    """Bring the sum of beta nearer to the total, by a batch of those that most want to move that way."""
    missing = problem.total - sum(problem.beta)
    rounding = _FEW_DIGITS * sum(map(abs, problem.beta))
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


_GROWTH = 1 / 4  # A large set is costly to solve, so it takes this share of its size more.
_ALWAYS_ALLOWED = 100  # A working set may be this large whatever the budget. It takes half a megabyte.
_WORKING_SHARE = 3 / 4  # of the budget, at most, goes to the working set, so that the cache is never empty
_WORKING_FLOATS = 1.5  # A working set takes this many floats for each entry of its K, with the Newton step's.
_MOST_STAYING = 7 / 8  # of the largest set, so that there is always room for newcomers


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

    def admit(self, newcomers: "list[int]", keeper: "_Keeper") -> None:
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


class _Keeper:
    """Keeps the sums K beta for a solver, and updates them with strips of K from the cache.

    Multiplier i belongs to places[i], which is a stratum and a point in it. Several can share a point:
    repeated rows do, and the two multipliers of a regression row.
    """

    WHOLE_STRIPS = 8  # Where a strip is at most this many times a block's width, we take it whole and keep it.

    def __init__(self, cache: "_Cache", places: "list[tuple[int, int]]") -> None:
        self.cache = cache
        self.places = places
        self.storage = type(cache.strata[0])
        self.points = [cache.strata[s].points[p] for s, p in places]
        self.diagonal = [cache.diagonals[s][p] for s, p in places]  # Kii
        self.at_points = {s: [0.0] * len(cache.diagonals[s]) for s in {s for s, _ in places}}  # the sum at each point

    def block(self, some: "list[int]", others: "list[int]") -> "_Matrix":
        """Return the part of K where some multipliers meet others."""
        self.cache.reserved = _WORKING_FLOATS * len(others) * len(others)
        self.cache.trim()
        if len(self.points) > self.WHOLE_STRIPS * len(others):  # Some will not move, and their strips would be wasted.
            few = self.storage([self.points[j] for j in others])
            return [self.cache.kernel.values(self.points[i], few) for i in some]
        wanted = [self.places[j] for j in others]
        block = []
        for s, p in [self.places[i] for i in some]:
            strips = {t: self.cache.strip(s, p, t) for t in self.at_points}
            block.append([strips[t][q] for t, q in wanted])
        return block

    def update(self, changes: "_Terms") -> None:
        """Add K times these changes in beta to the sums."""
        moved: dict[tuple[int, int], float] = {}
        for i, change in changes:
            moved[self.places[i]] = moved.get(self.places[i], 0.0) + change
        strip = self.cache.strip
        for t in list(self.at_points):
            multiples = ((change, strip(s, p, t)) for (s, p), change in moved.items())
            self.at_points[t] = _add_multiples(self.at_points[t], multiples)

    def sums(self) -> "_Floats":
        """Return the sum at each multiplier's point."""
        at_points = self.at_points
        return [at_points[s][p] for s, p in self.places]

    def recompute(self, terms: "_Terms") -> float:
        """Work the sums out afresh from these values of beta, and return their noise."""
        self.at_points = {s: [0.0] * len(sums) for s, sums in self.at_points.items()}
        self.update(_shuffled(terms, 0))  # Mixed signs keep the running totals small, and so their rounding.
        return _noise(terms, self.diagonal)


# --- Kernels and points ---------------------------------------------------------------------------

_KERNELS = ["linear", "poly", "rbf", "sigmoid"]
_DOT_KERNELS = ["linear", "poly", "sigmoid"]  # those that are functions of x.z
_EUCLIDEAN_KERNELS = _DOT_KERNELS + ["rbf"]  # those that need no more than x.z or |x - z|, which any storage gives


class _Kernel:
    """K(x, z), the likeness of two points.

    To add a kernel, put its name in _KERNELS and in the table at the top of this file, and its formula
    in `values`. There x, and each z in points.points, is a plain sequence with a number for every
    column, even if the rows were dicts. That is enough for right answers, though a dict with two
    names that training never saw will be refused (see _Schema.some_columns). To do better, look at:

        _usual_ladders  the values that tune searches around gamma="scale", which suits a squared distance
        is_convex       which lets tune go on from its last solution
        _Model._centres and OneClassSVM's, if the kernel stays the same when all points move together
    """

    def __init__(self, settings: _Model, gamma: float) -> None:
        self.kind = settings.kernel  # a name, or the caller's function
        self.gamma = float(gamma)
        self.degree = int(settings.degree)
        self.coef0 = float(settings.coef0)

    def values(self, x: "_Point", points: "_Points") -> "_Floats":
        """Return K(x, z) for each point z. An interpreter is fastest when it compares one point with many."""
        if self.kind == "rbf":
            return points.gaussians(x, self.gamma)
        if callable(self.kind):
            return list(_reals([self.kind(x, z) for z in points.points], "the kernel function's results"))
        return self.of_dots(points.dots(x))

    def of_dots(self, dots: "_Floats") -> "_Floats":
        """Return K for each of these values of x.z."""
        if self.kind == "linear":
            return dots
        gamma = self.gamma
        degree = self.degree
        coef0 = self.coef0
        if self.kind == "sigmoid":
            return [tanh(gamma * xz + coef0) for xz in dots]
        if self.kind == "poly":
            try:
                return [(gamma * xz + coef0) ** degree for xz in dots]
            except OverflowError:  # Only CPython raises this; the others give inf.
                return [inf] * len(dots)
        raise NotImplementedError(f"the kernel {self.kind} has no formula")

    def diagonal(self, points: "_Points") -> "_Floats":
        """Return K(z, z) for each point z."""
        if self.kind == "rbf":
            return [1.0] * len(points.points)
        if self.kind in _DOT_KERNELS:
            return self.of_dots(points.squares())
        return [self.values(z, _Dense([z]))[0] for z in points.points]

    def is_convex(self) -> bool:
        """Say whether every problem is sure to have one minimum, which SMO finds from any start."""
        return self.kind in ("linear", "rbf") or (self.kind == "poly" and self.coef0 >= 0)


_BY_DIST = hasattr(math, "dist") and not _PYPY  # CPython's one vector instruction; PyPy's own loops are faster.
_SPARSE_COST = 4  # A value in a sparse point takes as long as this many columns of a dense one,
_SPARSE_OVERHEAD = 16  # and each kernel value as long as this many more.
_NEAR = 1 / 1024  # A square distance below this share of x.x has lost three digits by subtraction.


def _storage(kind: "str | _Function", filled: float, width: int, polar: bool = True) -> "type[_Points]":
    """Choose the fastest way to store points, of whose columns `filled` are not 0 on average."""
    if kind not in _EUCLIDEAN_KERNELS:  # Its formula looks into the points itself.
        return _Dense
    if _SPARSE_COST * filled + _SPARSE_OVERHEAD < width:
        return _Sparse
    if kind in _DOT_KERNELS and polar and _BY_DIST:
        return _Polar
    return _Dense


class _Dense:
    """Points that are sequences, with a value in every column. A kernel function's objects are kept here too.

    Its loops make their results in a second pass. Kept floats then lie together, and not among
    the loops' garbage, which would leave MicroPython's heap too full of holes to use.
    """

    def __init__(self, points: "list[_Point]") -> None:
        self.points = points
        self.coordinates = points

    @staticmethod
    def point(values: "Sequence[float]") -> "_Point":
        """Return the point that has these values, one for each column."""
        if _PYPY:  # It packs the floats of a list, but not those of a tuple.
            return list(values)
        return tuple(values)  # math.dist would make the tuple every time.

    @classmethod
    def point_from(cls, entries: "dict[int, float]", width: int) -> "_Point":
        """Return the point that has these values by column, and 0 elsewhere."""
        return cls.point([entries.get(k, 0.0) for k in range(width)])

    def dots(self, x: "_Point") -> "_Floats":
        """Return x.z for each point z."""
        dots = [_dot(x, z) for z in self.points]
        return [xz + 0.0 for xz in dots]

    def squares(self) -> "_Floats":
        """Return z.z for each point z."""
        return [_dot(z, z) for z in self.coordinates]

    def gaussians(self, x: "_Point", gamma: float) -> "_Floats":
        """Return exp(-gamma |x - z|**2) for each point z."""
        g = -gamma
        if _BY_DIST:
            return [exp(g * r * r) for r in map(math.dist, [x] * len(self.points), self.points)]
        squares = [0.0] * len(self.points)
        for j, z in enumerate(self.points):
            square = 0.0
            for k in range(len(x)):
                difference = x[k] - z[k]
                square += difference * difference
            squares[j] = square
        return [exp(g * square) for square in squares]

    def project(self, w: "_Floats") -> "_Floats":
        """Return w.z for each point z."""
        return self.dots(self.point(w))

    def project_one(self, w: "_Floats", j: int) -> float:
        """Return w.z for the point z at position j."""
        return _dot(self.coordinates[j], w)

    def add_to(self, w: "_Floats", terms: "_Terms") -> "_Floats":
        """Return w + the sum of factor * the point at that position. The list passed as w may be overwritten."""
        return _add_multiples(w, [(factor, self.coordinates[j]) for j, factor in terms])


class _Polar(_Dense):
    """Dense points that also know their lengths and directions, so that math.dist can give dot products.

    x.z = |x| |z| (1 - r**2 / 2), where r is the distance between the two directions. This is for
    speed only: it is two to six times faster than a loop.
    """

    def __init__(self, points: "list[_Point]") -> None:
        self.points = points
        self.coordinates = [values for values, _, _ in points]
        self.lengths: _Floats = [length for _, length, _ in points]
        self.directions = [direction for _, _, direction in points]

    @staticmethod
    def point(values: "Sequence[float]") -> "_Point":
        length = math.hypot(*values)
        divisor = length or 1.0
        return tuple(values), length, tuple([value / divisor for value in values])

    def dots(self, x: "_Point") -> "_Floats":
        _, own_length, direction = x
        half = own_length / 2
        distances = map(math.dist, [direction] * len(self.directions), self.directions)
        return [half * length * (2.0 - r * r) for length, r in zip(self.lengths, distances)]


class _Sparse:
    """Points that are dicts from column to value, without the zeros. It has the methods of _Dense."""

    def __init__(self, points: "list[dict[int, float]]") -> None:
        self.points = points
        self.coordinates = points
        self.index: dict[int, list[tuple[int, float]]] = {}  # These two are filled in when first needed.
        self.known_squares: _Floats = []

    @staticmethod
    def point(values: "Sequence[float]") -> "_Point":
        return {k: value + 0.0 for k, value in enumerate(values) if value}

    @staticmethod
    def point_from(entries: "dict[int, float]", width: int) -> "_Point":
        return {k: entries[k] for k in sorted(entries) if entries[k]}  # in order, so that sums round the same way

    def dots(self, x: "_Point") -> "_Floats":
        return self.add_dots([0.0] * len(self.points), x, 1.0)

    def add_dots(self, totals: "_Floats", x: "_Point", factor: float) -> "_Floats":
        """Add factor * x.z to the total of each point z, in place."""
        index = self.index
        if not index:  # List, for each column, the positions and values of the points that have it.
            index = {}
            for j, z in enumerate(self.points):
                for k, value in z.items():
                    index.setdefault(k, []).append((j, value))
            self.index = index  # Only now, so that no other thread sees half an index.
        for k, value in x.items():
            value *= factor
            for j, other in index.get(k, ()):
                totals[j] += value * other
        return totals

    def squares(self) -> "_Floats":
        self.known_squares = self.known_squares or [_square(z) for z in self.points]
        return self.known_squares[:]

    def gaussians(self, x: "_Point", gamma: float) -> "_Floats":
        """Use |x - z|**2 = x.x + z.z - 2 x.z, except for near neighbours, where that loses its digits."""
        xx = _square(x)
        rests = self.add_dots(self.squares(), x, -2.0)  # z.z - 2 x.z
        least = _NEAR * xx - xx  # Below this, xx + rest is the square of a near neighbour.
        g = -gamma
        pairs = zip(rests, self.points)
        return [exp(g * (xx + rest if rest > least else _square_distance(x, z))) for rest, z in pairs]

    def project(self, w: "_Floats") -> "_Floats":
        return [self.project_one(w, j) for j in range(len(self.points))]

    def project_one(self, w: "_Floats", j: int) -> float:
        total = 0.0
        for k, value in self.points[j].items():
            total += value * w[k]
        return total

    def add_to(self, w: "_Floats", terms: "_Terms") -> "_Floats":
        for j, factor in terms:
            for k, value in self.points[j].items():
                w[k] += factor * value
        return w


def _square(x: "dict[int, float]") -> float:
    return sum([value * value for value in x.values()], 0.0)


def _square_distance(x: "dict[int, float]", z: "dict[int, float]") -> float:
    differences = x.copy()
    for k, value in z.items():
        differences[k] = differences.get(k, 0.0) - value
    return _square(differences)


# --- The cache ------------------------------------------------------------------------------------

_FLOAT_BYTES = 9 if _PYPY else 41  # what a float in a list really takes, with the list's spare room
_HEAP_SHARE = 1 / 4  # MicroPython's heap is small, so there we take at most this much of the largest free block.
_STRIP_OVERHEAD = 12  # A strip's list and its entries in the cache's dicts take as much as this many floats.
_COPY_COST = 24  # Picking a value out of its mirror image takes as long as this many columns of a kernel value,
_CALL_COST = 200  # and a call of a kernel function at least as long as this many.


class _Cache:
    """Gives out the kernel matrix in strips, and keeps the most recently used within a budget.

    A strip is the kernel values of one point with all those of one stratum, so the strip of a point
    with its own class serves every machine of that class.
    """

    def __init__(self, kernel: _Kernel, strata: "list[_Points]", budget: float) -> None:
        self.kernel = kernel
        self.strata = strata
        self.diagonals = [kernel.diagonal(points) for points in strata]
        self.cost = 0  # of one kernel value, in columns. A sparse index serves all the points at once.
        if callable(kernel.kind):
            self.cost = _CALL_COST
        elif isinstance(strata[0], _Dense):
            self.cost = len(strata[0].coordinates[0])
        self.budget = budget
        self.reserved = 0.0  # the part of the budget that the working set has taken
        self.size = 0
        self.shelves: dict[tuple[int, int], dict[int, _Floats]] = {}  # shelves[s, t][p] is a strip
        self.last_used: dict[tuple[int, int, int], int] = {}
        self.clock = 0
        self.queue: list[tuple[int, tuple[int, int, int]]] = []  # last_used as it once stood, the stalest last

    def strip(self, s: int, p: int, t: int) -> "_Floats":
        """Return the kernel values of point p of stratum s with the points of stratum t."""
        strip = self.shelves.get((s, t), {}).get(p)
        if strip is None:
            self.size += len(self.diagonals[t]) + _STRIP_OVERHEAD
            self.trim()
            strip = self.work_out(s, p, t)
            self.shelves.setdefault((s, t), {})[p] = strip
        self.clock += 1
        self.last_used[s, p, t] = self.clock
        return strip

    def work_out(self, s: int, p: int, t: int) -> "_Floats":
        """Make a strip. K is symmetric, so where it pays, copy the values that other strips hold already."""
        x = self.strata[s].points[p]
        others = self.strata[t]
        mirror = self.shelves.get((t, s), {})
        if len(mirror) * self.cost <= len(others.points) * _COPY_COST:
            return self.kernel.values(x, others)
        missing = [z for q, z in enumerate(others.points) if q not in mirror]
        fresh = iter(self.kernel.values(x, type(others)(missing)))
        return [mirror[q][p] if q in mirror else next(fresh) for q in range(len(others.points))]

    def trim(self) -> None:
        """While the strips are over their budget, drop the stalest."""
        while self.size > self.budget - self.reserved and self.last_used:
            if not self.queue:
                self.queue = sorted([(time, key) for key, time in self.last_used.items()], reverse=True)
            time, key = self.queue.pop()
            if self.last_used.get(key) == time:  # Otherwise it has been used since, and is fresher than the rest.
                self.drop(*key)

    def drop(self, s: int, p: int, t: int) -> None:
        del self.last_used[s, p, t]
        self.size -= len(self.shelves[s, t].pop(p)) + _STRIP_OVERHEAD
        if not self.shelves[s, t]:
            del self.shelves[s, t]

    def drop_between(self, a: int, b: int) -> None:
        """Drop the strips that join two strata."""
        for s, t in (a, b), (b, a):
            for p in list(self.shelves.get((s, t), ())):
                self.drop(s, p, t)


def _budget(megabytes: float) -> float:
    """Return how many kernel values fit in so much memory."""
    size = min(megabytes * 1e6, sys.maxsize)
    while _MICROPYTHON:
        try:
            size = _HEAP_SHARE * len(bytearray(int(size)))
            break
        except (MemoryError, OverflowError):
            size /= 2
    return size / _FLOAT_BYTES


# --- The linear kernel ----------------------------------------------------------------------------
# With K(x, z) = x.z, a machine's sum at z is w.z, where w = sum_j beta_j x_j. So one vector can stand
# for all its points, in training and in scoring.

_W_COST = 6  # In scoring, each weight vector after the first costs as much as this many support vectors.
_MOST_GROWTH = 6  # Weight vectors that would make a model this many times larger are not worth their speed.


class _WeightKeeper(_Keeper):
    """Keeps w in place of the sums. An update is then cheap, and any one sum costs a dot product."""

    WHOLE_STRIPS = 0  # Its updates have no use for strips.

    def __init__(self, cache: _Cache, places: "list[tuple[int, int]]", width: int) -> None:
        super().__init__(cache, places)
        self.all = self.storage(self.points)
        self.w = [0.0] * width

    def update(self, changes: "_Terms") -> None:
        self.w = self.all.add_to(self.w, changes)

    def sums(self) -> "_Floats":
        return self.all.project(self.w)

    def recompute(self, terms: "_Terms") -> float:
        self.w = _careful_sum(self.all, terms, len(self.w))
        largest = max([self.diagonal[j] for j, _ in terms], default=0.0)
        return _EPS * sqrt(_dot(self.w, self.w)) * sqrt(largest)  # Only that of w.x is left.


class _Sweeper(_Solver):
    """The solver for a _WeightKeeper. It improves all the violators between two looks at the errors."""

    keeper: _WeightKeeper

    def round(self, tol: float, effort: "_Effort") -> None:
        """Go through the violators in random order, and fill working sets with those that still violate."""
        problem = self.problem
        # A working set costs about its size squared. Beyond this size, a look at all the errors is the cheaper part.
        # In a problem of a few hundred rows, the newcomers alone are that many.
        too_large = sqrt(len(problem.beta))
        if max(len(self.working.members), _NEWCOMERS) >= too_large:
            super().round(tol, effort)
            return
        E = problem.E
        b = _bias(problem)
        slack = tol / 2  # Two that are this far out, on opposite sides, violate by tol.
        suspects = [i for i in problem.rising if E[i] < -b] + [i for i in problem.falling if E[i] > -b]
        newcomers = self.worst(self.working.room(2 * _NEWCOMERS))
        room = self.working.room()
        for i in _shuffled(suspects, effort.steps):
            if len(newcomers) >= room:
                b = _bias(self.improve(newcomers, tol, effort))
                newcomers = []
                room = self.working.room()
                if len(self.working.members) >= too_large:
                    break
            E[i] = self.keeper.all.project_one(self.keeper.w, i) - problem.targets[i]
            if _violates(problem, i, b, slack):
                newcomers.append(i)
        if newcomers or self.working.members:
            self.improve(newcomers, tol, effort)


def _add_weight_vectors(scaling: _Scaling, vectors: "list[_Row]", machines: "list[_Machine]", delicate: bool) -> None:
    """Give linear machines their w, if that pays, or if their terms are too delicate to sum for each row."""
    size = sum(map(len, vectors)) + sum([len(machine.terms) for machine in machines])
    faster = _W_COST * (len(machines) - 1) < len(vectors)
    if delicate or (faster and _size_of_ws(scaling, vectors, machines) <= _MOST_GROWTH * size):
        for machine, w in zip(machines, _weight_vectors(scaling, vectors, machines, delicate)):
            machine.w = w


def _size_of_ws(scaling: _Scaling, vectors: "list[_Row]", machines: "list[_Machine]") -> int:
    """Return the most entries that the machines' weight vectors can have."""
    entries = [sum([len(vectors[j]) for j, _ in machine.terms]) for machine in machines]
    return sum([min(count + len(scaling.origin), len(scaling.shift)) for count in entries])


def _weight_vectors(
    scaling: _Scaling, vectors: "list[_Row]", machines: "list[_Machine]", careful: bool
) -> "Iterator[_Terms]":
    """Yield each linear machine's w, as its entries that are not 0. One that has none yet gets it from its terms."""
    points = scaling.points(vectors, _storage("linear", scaling.filled(vectors), scaling.width, polar=False))
    for machine in machines:
        if machine.w is not None:
            yield machine.w
        elif careful:
            yield _terms(_careful_sum(points, machine.terms, scaling.width))
        else:
            yield _terms(points.add_to([0.0] * scaling.width, machine.terms))


def _for_scoring(
    scaling: _Scaling, kernel: _Kernel, vectors: "list[_Row]", machines: "list[_Machine]"
) -> "tuple[_Points, list[_Machine]]":
    """Return the points to compare a row with, and the scorers: machines whose terms go by those points.

    They are the vectors and the machines themselves, unless the machines have weight vectors. Each w
    is then one point, and its scorer has that one term.
    """
    filled = scaling.filled(vectors)
    ws = [dict(machine.w) for machine in machines if machine.w is not None]
    if not ws:
        return scaling.points(vectors, _storage(kernel.kind, filled, scaling.width)), machines
    filled = min(filled, sum(map(len, ws)) / len(ws))
    # By directions, a huge value in a column that w ignores would drown the other columns.
    storage = _storage(kernel.kind, filled, scaling.width, polar=False)
    scorers = [_Machine([(j, 1.0)], machine.bias, machine.sigmoid) for j, machine in enumerate(machines)]
    return storage([storage.point_from(w, scaling.width) for w in ws]), scorers


# --- The Newton step ------------------------------------------------------------------------------
# Once it is known which multipliers end up free, their values solve a set of linear equations. On a hard
# problem we try that now and then, between pair steps. It changes how soon a fit ends, but not where.

_RIDGE = 256 * _EPS  # This share of Kii outweighs the rounding in the matrix, so that a singular one is solved.
_CUBED_SHARE = 100  # A Newton step takes as long as visits to about free**2 + free**3 / this many multipliers.
_NEWTON_STEPS = 3  # After these, fresh violators are worth more than another.


def _smo_with_newton(problem: _Problem, K: "_Matrix", tol: float, limit: float) -> int:
    """Run SMO, with a Newton step whenever SMO has cost as much as one. Return the pair steps."""
    steps = 0
    stride = len(K) // 2 + 1  # pair steps between two looks at the cost
    for _ in range(_NEWTON_STEPS):
        visits = 0
        free = 0
        while visits <= free**2 + free**3 / _CUBED_SHARE:
            taken = _smo(problem, K, tol, int(min(stride, limit - steps)))
            steps += taken
            if taken < stride:
                return steps
            visits += taken * len(K)  # A pair step visits each multiplier once.
            free = len(problem.rising & problem.falling)
        _newton(problem, K)
    return steps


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


def _newton_system(problem: _Problem, K: "_Matrix", a: int, others: "list[int]") -> "_Cholesky":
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


class _Cholesky:
    """Solves A x = b for a symmetric A, by way of a lower triangle T with T T' = A.

    Each line of A is given as far as the diagonal. A singular A needs a little added there, and
    an indefinite one gives nonsense, which the caller must notice.
    """

    def __init__(self, A: "Iterable[_Floats]", ridges: "_Floats", b: "_Floats") -> None:
        done: list[
            tuple[Sequence[float], float, float]
        ] = []  # each line of T short of its pivot, its square, the pivot
        for line, ridge in zip(A, ridges):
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
            done.append((_Dense.point(z), zz, sqrt(max(line[-1] - zz, 0.0) + ridge + _TINY)))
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


def _rotate(line: "_Floats", position: int, rotations: "list[tuple[int, float, float]]") -> float:
    """Take one entry out of a line, rotate it into the entries after it, and return what is left of it."""
    spare = line.pop(position)
    for k, cos, sin in rotations:
        value = line[k]
        line[k] = cos * value + sin * spare
        spare = cos * spare - sin * value
    return spare


# --- Progress and rounding ------------------------------------------------------------------------
# Two words tell of rounding. The noise is the error in one sum that is worked out afresh, and
# the drift is what all the updates since then have added to it.

_PROGRESS_WIDTH = 64  # characters, so that a progress line covers the one before it
_FEW_DIGITS = 16 * _EPS  # the share of a number that a short calculation may lose
_DOUBT = 1000  # Estimates of rounding are rough, so we act only on what is this many times larger or smaller.
_NOISE_MARGIN = 4  # A gap is the difference of two errors, and each may be off by twice its estimate.
_INLIER_MARGIN = 256  # times the noise: a long sum, taken in another order, rounds this much more at worst
_MOST_RECOMPUTED = 8  # times that the sums are worked out afresh; one or two do, unless the gap is only rounding
_FIRST_CHECKPOINT = 16  # rounds; early ones are too erratic to judge
_REAL_FALL = 0.9  # What stays above this share of its old size has not really fallen.


class _Unsolvable(ValueError):
    """Rounding or overflow puts the answer out of reach."""


class _Effort:
    """How far to take the machines of one fit, and how they have gone so far."""

    def __init__(
        self, tol: float, limit: float, cures: "list[str]", verbose: "_Verbose" = False, machines: int = 1
    ) -> None:
        self.tol = tol
        self.unit = 1.0  # tol and the gaps here are in multiples of this
        self.limit = limit  # of pair steps, for each machine
        self.cures = cures  # what to advise if a machine cannot be solved, the likeliest first
        self.verbose = verbose
        self.machines = machines

        self.steps = 0  # These two are of the machine in hand,
        self.gap = 0.0
        self.done = 0  # and these three of those before it.
        self.earlier_steps = 0
        self.worst_gap = 0.0
        self.delicate = False  # whether any drift grew so large that the sums had to be worked out afresh

    def next_machine(self) -> None:
        self.done += 1
        self.earlier_steps += self.steps
        self.worst_gap = max(self.worst_gap, self.gap)
        self.steps = 0

    def report(self, gap: float) -> None:
        self.gap = gap
        if self.verbose:
            progress = {"done": self.done, "total": self.machines, "steps": self.earlier_steps + self.steps, "gap": gap}
            _report(self.verbose, progress, "{done} of {total} machines, {steps} steps, gap {gap:.2g}")


def _report(verbose: "_Verbose", progress: "_Record", text: str) -> None:
    """Give the progress to the caller's function, or show it through this format on standard error."""
    if callable(verbose):
        verbose(progress)
    elif verbose:
        line = text.format(**progress)
        sys.stderr.write("\rsmo: " + line + " " * (_PROGRESS_WIDTH - len(line)))
        if progress["done"] == progress["total"]:
            sys.stderr.write("\n")


class _Watch:
    """Follows a solver from round to round. It says when the problem is solved, and gives up when it cannot be."""

    def __init__(self, solver: _Solver, effort: _Effort) -> None:
        self.solver = solver
        self.effort = effort
        self.tol = effort.tol * effort.unit
        self.size = sum(solver.keeper.diagonal)  # It is not finite if the kernel overflows.
        self.recomputed = 0
        self.rounds = 0
        self.checkpoint = _FIRST_CHECKPOINT
        self.best_gap = inf
        self.earlier_gap = inf
        self.earlier_objective = inf

    def finished(self) -> bool:
        """Say whether the gap is really within tol, or the steps have reached their limit."""
        solver = self.solver
        effort = self.effort
        if not isfinite(self.size + sum(solver.problem.E) + solver.drift):
            cures = effort.cures + ["smaller weights"]
            raise _Unsolvable(f"the numbers overflow; use {cures[0]}")
        gap = _gap(solver.problem)
        effort.report(gap / effort.unit)
        if gap <= self.tol and _DOUBT * solver.drift > self.tol:  # The drift may have faked this gap.
            self.recompute(gap)
            return self.finished()
        if gap <= self.tol or effort.steps >= effort.limit:
            return True
        if self.stalled(gap):
            self.give_up(self.best_gap, solver.noise())
        return False

    def recompute(self, gap: float) -> None:
        """Rid the errors of their drift, and give up if even their noise is too much for tol."""
        solver = self.solver
        noise = solver.keeper.recompute(_terms(solver.problem.beta))
        solver.drift = 0.0
        solver.refresh()
        self.effort.delicate = True
        self.recomputed += 1
        if _NOISE_MARGIN * noise > self.tol or self.recomputed > _MOST_RECOMPUTED:
            self.give_up(gap, max(noise, solver.noise()))

    def stalled(self, gap: float) -> bool:
        """Count one more round, which left this gap. Whenever the rounds have doubled, judge their later half.

        A falling gap is progress. So is a falling objective, unless rounding dwarfs tol: then steps
        that the arithmetic can still resolve would crawl on for ever.
        """
        self.rounds += 1
        self.best_gap = min(self.best_gap, gap)
        if self.rounds < self.checkpoint:
            return False
        objective = self.solver.problem.objective()
        gap_fell = self.best_gap < _REAL_FALL * self.earlier_gap
        objective_fell = objective + _DOUBT * _EPS * abs(objective) < self.earlier_objective
        dwarfed = self.solver.noise() > _DOUBT * self.tol
        self.checkpoint *= 2
        self.earlier_gap = self.best_gap
        self.earlier_objective = objective
        return not gap_fell and (dwarfed or not objective_fell)

    def give_up(self, gap: float, noise: float) -> "NoReturn":
        effort = self.effort
        cures = " or ".join(effort.cures + ["a larger tol"])
        raise _Unsolvable(
            f"the fit reached a gap of {gap / effort.unit:.3g}, but rounding errors of about "
            f"{noise / effort.unit:.1g} put tol={effort.tol} out of reach; use {cures}"
        )


def _noise(terms: "_Terms", diagonal: "_Floats") -> float:
    """Estimate the rounding error in a sum of beta_j Kij, taking sqrt(Kii Kjj) as the size of Kij."""
    largest = max([abs(diagonal[j]) for j, _ in terms], default=0.0)
    return _EPS * sqrt(largest) * sqrt(sum([beta * abs(diagonal[j]) * beta for j, beta in terms]))


def _settle(problem: _Problem, diagonal: "_Floats", tol: float) -> None:
    """Put on its bound any multiplier that only rounding keeps off it, since a free one would fix the bias."""
    rounding = _FEW_DIGITS * sum(map(abs, problem.beta))
    for i in problem.free():
        leeway = _leeway(problem, i)
        if leeway <= rounding and _DOUBT * leeway * abs(diagonal[i]) <= tol:  # No error will notice.
            problem.place(i, min(problem.low[i], problem.high[i], key=lambda bound: abs(bound - problem.beta[i])))


def _solve_relative_to_bias(solver: _Solver, problem: _Problem, effort: _Effort) -> float:
    """Solve a detector, and return how far from 0 the gap and rounding may leave a score on its boundary.

    The sums on the boundary are -bias, and those of outliers may be a billion times larger. So where
    the bias is below 1, it is the unit of tol. We know it only once we are near it, so we solve
    again for as long as it shrinks.
    """
    sizes = sorted(filter(None, map(abs, solver.keeper.diagonal))) or [1.0]
    typical_sum = sizes[len(sizes) // 2] * problem.total
    while True:
        solver.solve(problem, effort)
        bias = abs(_bias(problem))
        # With the origin among the points, the bias heads for 0. We follow it only as far as the digits go.
        unit = max(bias, _DOUBT * solver.noise() / effort.tol, _EPS * typical_sum)
        if not unit < _REAL_FALL * effort.unit:
            break
        effort.unit = unit
    rounding = _INLIER_MARGIN * (solver.noise() + _EPS * bias) + _NOISE_MARGIN * solver.drift
    return min(effort.gap, effort.tol) * effort.unit + rounding


_SPLITTER = 2.0**12 + 1 if _NARROW_FLOATS else 2.0**27 + 1  # cuts a float's digits in half


def _careful_sum(points: "_Points", terms: "_Terms", width: int) -> "_Floats":
    """Return w, the sum of coefficient * the point at that position, even where large terms cancel."""
    columns: dict[int, list[tuple[float, float]]] = {}
    for j, beta in terms:
        for k, value in _entries(points.coordinates[j]):
            columns.setdefault(k, []).append((beta, value))
    return _spread_out([(k, _careful_dot(*zip(*pairs))) for k, pairs in columns.items()], width)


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


# --- Lists of numbers -----------------------------------------------------------------------------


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


def _length(values: "Sequence[float]") -> float:
    """Return the root of the sum of the squares, even where those would overflow."""
    if _BY_DIST:
        return math.hypot(*values)
    largest = max(map(abs, values)) or 1.0
    shares = [value / largest for value in values]
    return largest * sqrt(_dot(shares, shares))


def _moments(values: "Sequence[float]", zeros: float = 0, weights: "Sequence[float]" = ()) -> "tuple[float, float]":
    """Return the mean and standard deviation of these values together with so many zeros.

    With weights, each value counts so many times.
    """
    if not values:
        return 0.0, 0.0
    ends = [min(values), max(values)]
    if zeros:
        ends.append(0.0)
    if max(ends) - min(ends) <= 4 * _EPS * abs(ends[0]):  # constant, or the same but for the last digits
        return ends[0], 0.0
    if weights:
        count = sum(weights) + zeros
        mean = sum([weight / count * value for weight, value in zip(weights, values)])
        deviations = [sqrt(weight) * (value - mean) for weight, value in zip(weights, values)]
    else:
        count = len(values) + zeros
        mean = sum(values) / count
        deviations = [value - mean for value in values]
    spread = _length(deviations + [mean * sqrt(zeros)]) / sqrt(count)
    if not isfinite(spread):
        raise ValueError("the data holds values so large that their sum overflows; use smaller units")
    return mean, spread


def _terms(values: "Iterable[float]") -> "_Terms":
    return [(position, value) for position, value in enumerate(values) if value]


def _spread_out(terms: "_Terms", size: int) -> "_Floats":
    values = [0.0] * size
    for position, value in terms:
        values[position] = value
    return values


def _positions(keys: "Iterable[_T]") -> "dict[_T, list[int]]":
    """Return where each key occurs."""
    positions: dict[_T, list[int]] = {}
    for i, key in enumerate(keys):
        positions.setdefault(key, []).append(i)
    return positions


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
