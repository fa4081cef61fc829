"""NuSVC and NuSVR: the machines that take a share of the rows, nu, in place of C or epsilon.

    >>> NuSVC(nu=0.5, kernel="linear").fit([[0], [1], [3], [4]], ["cold", "cold", "hot", "hot"]).predict([[2.5]])
    ['hot']

At most a share nu of the rows lie inside the margin, or outside the tube, and with those on its edge
they are at least that share. Both follow from one more constraint: the multipliers fill a share nu of their boxes.

That needs no second solver. The share that an ordinary machine fills falls as its C or its epsilon
grows, so we search for the value at which it is nu. Each solve starts from the one before.

Chang and Lin, "Training nu-Support Vector Classifiers: Theory and Algorithms", Neural Computation 13 (2001).
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate
from math import copysign, exp, inf, log
from statistics import fmean
from typing import Any

import smo

from . import core

ROUNDING = 1e-10  # Two sums of weights that differ by less than this share are the same.
MOST_C = 1e9  # Beyond this many times the usual C, rounding swamps the scores, and the margin is as good as none.
LONGEST_STRIDE = log(8)  # If C or epsilon changes more than eightfold, a solve gains little from the one before it.
SLOPE_IN_C = 0.4  # As log(C) grows by 1, the logarithm of the filled share usually falls by about this much.
SLOPE_IN_EPSILON = 2.0  # For log(epsilon) it falls by up to this much. A steep guess keeps the first stride short.
# tune tries these shares of the largest feasible nu. They stay below 1, since a fold's limit may be a little lower.
NU_SHARES = [0.9, 0.7, 0.5, 0.35, 0.2, 0.1, 0.05, 0.02]


# --- The models -----------------------------------------------------------------------------------


class NuSVC(smo.SVC):
    """A classifier with the parameters of smo.SVC, but with nu in place of C.

        nu  for each pair of classes, at most this share of the rows, by weight, lies inside the margin
            or on its wrong side, and about as much or more supports it

    Its file is that of an ordinary SVC, which is what load and loads return.
    """

    _PARAMETERS = [name for name in smo.SVC._PARAMETERS if name != "C"] + ["nu"]
    C = 1.0  # for the file, which has one C where each pair of classes has found its own
    load = smo.SVC.load  # type: ignore[assignment]
    loads = smo.SVC.loads  # type: ignore[assignment]

    def __init__(self, *, nu: float = 0.5, **parameters: Any) -> None:
        super().__init__()
        self.nu = nu
        self.set_params(**parameters)

    def _machines(self, training: core.Training, effort: core.Effort) -> list[core.Machine]:
        """Refuse a nu that some pair cannot meet."""
        most, lightest, heaviest = self._most_nu(training.examples)
        if self.nu > most * (1 + ROUNDING / 2):  # The search allows the other half.
            raise core.Unsolvable(
                f"nu={self.nu} is infeasible: the class {lightest!r} is so small beside {heaviest!r} that nu "
                f'can be at most about {most:.3g}; use a smaller nu, or class_weight="balanced"'
            )
        return super()._machines(training, effort)

    def _most_nu(self, examples: core.Examples) -> tuple[float, Any, Any]:
        """Return the largest nu, and the pair of classes that sets it. Each of them must supply half of that share."""
        weights = self._weights(examples)
        totals = sorted((sum(weights[i] for i in rows), label) for label, rows in core.positions(examples.y).items())
        least, lightest = totals[0]
        most, heaviest = totals[-1]
        return 2 * least / (least + most), lightest, heaviest

    def _ladders(self, examples: core.Examples) -> dict[str, dict[int, float]]:
        return {**super()._ladders(examples), "nu": nu_ladder(self._most_nu(examples)[0])}

    def _solve(self, solver: core.Solver, y: list[float], weights: list[float], effort: core.Effort) -> core.Problem:
        """Find the C at which an ordinary classifier fills a share nu of its boxes, and return it solved."""
        usual = 1 / (fmean(weights) * (fmean(map(abs, solver.keeper.diagonal)) or 1.0))  # Scores are then about 1.

        def attempt(C: float) -> float:
            problem = core.classification(y, [C * weight for weight in weights])
            try:
                solver.solve(problem, effort)
            except core.Unsolvable as error:
                if C <= usual:
                    raise
                raise core.Unsolvable(f"nu={self.nu} may leave no margin: at a C of {C:.2g}, {error}") from None
            return excess(problem, self.nu * C * sum(weights), effort)

        most = MOST_C * usual
        C = search(attempt, usual, SLOPE_IN_C, (0.0, most), self.tol)
        margin = 1 + misfit(solver.problem, self.nu * C * sum(weights))
        if effort.gap > self.tol:  # max_iter has ended the search.
            return solver.problem
        if C >= most * min(margin, 1.0):
            cures = " or ".join(reversed(effort.cures))  # A larger nu is the likeliest here.
            raise core.Unsolvable(f"nu={self.nu} leaves no margin between classes that overlap so much; use {cures}")
        if abs(margin - 1) > self.tol:
            attempt(C / margin)
        return solver.problem

    def _cures(self) -> list[str]:
        return [*super()._cures(), "a larger nu"]


class NuSVR(smo.SVR):
    """A regression with the parameters of smo.SVR, but with nu in place of epsilon.

        nu  at most this share of the rows, by weight, is missed by more than epsilon_, and about as
            much or more supports the fit

    Its file is that of an ordinary SVR, with the epsilon that was found. That is what load and loads return.
    """

    _PARAMETERS = [name for name in smo.SVR._PARAMETERS if name != "epsilon"] + ["nu"]
    epsilon = 0.0  # until a fit finds it
    load = smo.SVR.load  # type: ignore[assignment]
    loads = smo.SVR.loads  # type: ignore[assignment]

    def __init__(self, *, nu: float = 0.5, **parameters: Any) -> None:
        super().__init__(epsilon=NuSVR.epsilon)
        self.nu = nu
        self.set_params(**parameters)

    def _solve(
        self, solver: core.Solver, y: list[float], weights: list[float], y_unit: float, effort: core.Effort
    ) -> core.Problem:
        """Find the epsilon at which an ordinary regression fills a share nu of its boxes, and return it solved."""
        C = [self.C * y_unit * weight for weight in weights]
        wanted = self.nu * sum(C)
        tol = self.tol * effort.unit

        def attempt(epsilon: float) -> float:
            problem = core.regression(y, C, epsilon)
            solver.solve(problem, effort)
            self.epsilon = epsilon / y_unit  # A fit runs on a copy of the model, which is what the file is made from.
            return excess(problem, wanted, effort)

        start = max(-misfit(core.regression(y, C, 0.0), wanted), tol)  # It suits a constant prediction.
        widest = max(max(y) - min(y), tol)
        epsilon = search(attempt, start, SLOPE_IN_EPSILON, (tol, widest), tol / widest)
        best = epsilon - misfit(solver.problem, wanted)
        if effort.gap > self.tol:  # max_iter has ended the search.
            return solver.problem
        if best <= tol:
            attempt(0.0)
        elif abs(best - epsilon) > tol:
            attempt(best)
        return solver.problem

    def _ladders(self, examples: core.Examples) -> dict[str, dict[int, float]]:
        return {**super()._ladders(examples), "nu": nu_ladder(1.0)}

    @property
    def epsilon_(self) -> float:
        """The epsilon that nu came to. With scale=True it is in standard deviations of y."""
        settings: Any = self._learned().settings
        return float(settings.epsilon)


def nu_ladder(most: float) -> dict[int, float]:
    """Return the values for smo.tune to search. A higher rung fits the rows more closely, as it does for C."""
    return {rung: most * share for rung, share in enumerate(NU_SHARES, -2)}


# --- The search -----------------------------------------------------------------------------------


def excess(problem: core.Problem, wanted: float, effort: core.Effort) -> float:
    """Return how far the sum of |beta| is above what is wanted, as a share of their mean.

    A problem that max_iter has left unsolved gives 0, which ends the search.
    """
    if effort.gap > effort.tol:
        return 0.0
    filled = sum(map(abs, problem.beta))
    return 2 * (filled - wanted) / (filled + wanted)


def search(
    attempt: Callable[[float], float], start: float, slope: float, limits: tuple[float, float], resolution: float
) -> float:
    """Find where a falling function is 0, to within a share `resolution`, and return the last value that was tried.

    That is at or beyond a limit if there is no such place between them. This is the secant method on the
    value's logarithm, x, with a guess at the first slope. The function has flat stretches and jumps, on which
    the secant would stall, so as in Brent's method we halve the bracket unless the strides are shrinking fast.
    """
    least, most = limits
    resolution = max(resolution, ROUNDING)
    low, high = -inf, inf  # the bracket
    strides = [inf, inf]
    value = start
    height = attempt(value)
    while abs(height) > ROUNDING:
        x = log(value)
        if height > 0:
            low = x
        else:
            high = x
        out_of_range = value >= most if height > 0 else value <= least
        if out_of_range or high - low <= 2 * resolution:
            break
        stride = abs(height) / slope if slope > 0 else inf
        stride = min(max(stride, resolution), LONGEST_STRIDE)
        if high - low < inf and stride >= min(high - low, strides[-2] / 2):
            stride = (high - low) / 2
        strides.append(stride)
        step = copysign(stride, height)
        earlier = height
        value = exp(x + step)
        height = attempt(value)
        slope = (earlier - height) / step
    return value


def misfit(problem: core.Problem, wanted: float) -> float:
    """Return how far the targets should move apart, each way, for the present sums to suit a wanted sum of |beta|.

    The positive multipliers must add up to half of it, and those with the lowest errors fill their boxes
    first. Where they stop is one edge of the margin or tube, and the negative ones give the other.

    After a search this is 0 if each side has a free multiplier. If not, a range of edges is as good, and we
    take its middle, as smo does for the bias.
    """
    positive = [(error, high) for error, high in zip(problem.E, problem.high) if high > 0]
    negative = [(-error, -low) for error, low in zip(problem.E, problem.low) if low < 0]
    return (edge(positive, wanted / 2) + edge(negative, wanted / 2)) / 2


def edge(boxes: list[tuple[float, float]], amount: float) -> float:
    """Fill boxes of (error, size) with an amount, the lowest error first, and return the error at which it runs out.

    >>> edge([(1.0, 2.0), (5.0, 2.0)], 1.0), edge([(1.0, 2.0), (5.0, 2.0)], 2.0)
    (1.0, 3.0)
    """
    errors, sizes = zip(*sorted(boxes))
    totals = list(accumulate(sizes))[:-1]  # The last box takes whatever is left.
    last_used = bisect(totals, amount * (1 - ROUNDING))
    first_with_room = bisect(totals, amount * (1 + ROUNDING))
    return fmean([errors[last_used], errors[first_with_room]])
