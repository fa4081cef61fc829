"""Unlike problems on which to compare our probabilities with a peer's. Each has training rows and new rows."""

from __future__ import annotations

import math
import random
from functools import partial
from statistics import fmean
from typing import Any, Callable, NamedTuple

from checks.datasets import dense, standardised

NEW_ROWS = 1000  # enough to measure an accuracy to about a point


class Case(NamedTuple):
    X: list[Any]
    y: list[Any]
    new_X: list[Any]
    new_y: list[Any]


Maker = Callable[[int], Case]  # It takes a seed.


def clusters(sizes: list[int], width: int = 5, apart: float = 1.5, unit: float = 1, copies: int = 1) -> Maker:
    """Gaussian classes of these sizes, whose centres are so many deviations apart. New rows come in the same shares."""

    def make(seed: int) -> Case:
        r = random.Random(seed)
        centres = [[r.gauss(0, apart) for _ in range(width)] for _ in sizes]
        y = [label for label, size in enumerate(sizes) for _ in range(size)]
        new_y = r.choices(y, k=NEW_ROWS)
        X, new_X = ([[unit * r.gauss(c, 1) for c in centres[label]] for label in labels] for labels in (y, new_y))
        return Case(X * copies, y * copies, new_X, new_y)

    return make


def with_far_rows(make: Maker, count: int = 1, value: float = 9999, own_side: bool = True) -> Maker:
    """The same case, but the first column of a few training rows holds a far value, as a mark for a gap would."""

    def make_far(seed: int) -> Case:
        case = make(seed)
        X = [list(row) for row in case.X]
        middle = fmean(row[0] for row in X)
        for i in random.Random(seed).sample(range(len(X)), count):
            own_middle = fmean(row[0] for row, label in zip(case.X, case.y) if label == case.y[i])
            X[i][0] = value if (own_middle > middle) == own_side else -value
        return case._replace(X=X)

    return make_far


def long_tailed(make: Maker, stretch: float = 1.0) -> Maker:
    """The same case, with every value v turned into exp(stretch * v), like incomes and counts."""

    def make_long(seed: int) -> Case:
        case = make(seed)
        X, new_X = ([[math.exp(stretch * v) for v in row] for row in rows] for rows in (case.X, case.new_X))
        return case._replace(X=X, new_X=new_X)

    return make_long


def public(name: str, rows: int, scaled: bool = False) -> Maker:
    """So many random rows of a public set, and others as the new rows."""

    def make(seed: int) -> Case:
        X, y = dense(name)
        pairs = random.Random(seed).sample(list(zip(standardised(X) if scaled else X, y)), len(y))
        X, y = map(list, zip(*pairs[:rows]))
        new_X, new_y = map(list, zip(*[pair for pair in pairs[rows:] if pair[1] in y][:NEW_ROWS]))
        return Case(X, y, new_X, new_y)

    return make


LINEAR: dict[str, Any] = {"kernel": "linear"}
POLY: dict[str, Any] = {"kernel": "poly", "degree": 2, "gamma": 0.1, "coef0": 1}
UNEVEN = [150, 60, 30, 15, 8]

# The name of each case, with its data and its parameters.
MADE_UP: dict[str, tuple[Maker, dict[str, Any]]] = {
    "small, 2 classes": (clusters([8, 8]), {}),
    "small, 2 classes, linear": (clusters([12, 12], apart=0.8), LINEAR),
    "small, two rows a class": (clusters([2] * 4), {}),
    "small, 3 classes": (clusters([5] * 3), {}),
    "small, 10 classes": (clusters([4] * 10), {}),
    "small, 30 classes, linear": (clusters([5] * 30, width=12), LINEAR),
    "small, 77 classes": (clusters([3] * 77, width=20), {}),
    "even, 2 classes": (clusters([150, 150], apart=0.6), {}),
    "even, 4 classes, poly": (clusters([60] * 4, apart=1), {"kernel": "poly"}),
    "even, 3 classes, sigmoid": (clusters([60] * 3, apart=1), {"kernel": "sigmoid"}),
    "uneven, 2 classes": (clusters([200, 10], apart=0.8), {}),
    "uneven, 2 classes, linear": (clusters([300, 30], apart=0.4), LINEAR),
    "uneven, 5 classes": (clusters(UNEVEN), {}),
    "uneven, a class of one row": (clusters([80, 80, 1], apart=0.6), {}),
    "uneven, a class of two rows": (clusters([80, 40, 2], apart=0.8), LINEAR),
    "uneven, a long tail": (clusters([100 // k for k in range(1, 21)], width=8), {}),
    "underfitted, small C": (clusters(UNEVEN), {"C": 0.01}),
    "underfitted, small C, linear": (clusters(UNEVEN), {"C": 1e-4, **LINEAR}),
    "underfitted, small gamma": (clusters(UNEVEN), {"gamma": 1e-4}),
    "underfitted, small features": (clusters(UNEVEN, unit=0.01), LINEAR),
    "underfitted, 2 classes": (clusters([150, 30]), {"C": 0.01}),
    "underfitted, 2 even classes": (clusters([60, 60], apart=0.8), {"C": 1e-3, **LINEAR}),
    "underfitted, a far row": (with_far_rows(clusters([60, 60], apart=0.8)), {"C": 1e-3, **LINEAR}),
    "underfitted, uneven, a far row": (with_far_rows(clusters(UNEVEN), value=100), {"C": 1e-4, **LINEAR}),
    "underfitted, poly, a far row": (with_far_rows(clusters([60] * 3), value=100), {"kernel": "poly"}),
    "underfitted, long tails": (long_tailed(clusters([150, 30])), {"C": 1e-4, **LINEAR}),
    "overfitted, large gamma": (clusters([80, 40, 20]), {"gamma": 3, "C": 100}),
    "overfitted, large C": (clusters([100, 100], apart=0.5), {"C": 1000}),
    "overfitted, wide": (clusters([20, 30], width=200, apart=0.2), LINEAR),
    "unscaled, large features": (clusters([60, 40, 20], unit=30, apart=1), {"C": 0.1, **LINEAR}),
    "weighted, balanced": (clusters([200, 20], apart=0.8), {"class_weight": "balanced"}),
    "weighted, balanced, 5 classes": (clusters(UNEVEN, apart=1), {"class_weight": "balanced"}),
    "weighted, one class": (clusters([80, 80], apart=0.6), {"class_weight": {1: 5}, **LINEAR}),
    "weighted, underfitted": (clusters([90, 40, 20]), {"class_weight": {2: 3}, "C": 0.01}),
    "repeated, 2 classes": (clusters([30, 30], apart=0.5, copies=4), {"C": 10}),
    "repeated, 6 classes": (clusters([10] * 6, apart=1, copies=3), {}),
    "repeated, noise": (clusters([6] * 10, width=20, apart=0, copies=4), {}),
    "noise, 2 classes": (clusters([50, 50], apart=0), {}),
    "noise, uneven": (clusters([180, 20], apart=0), {}),
    "noise, uneven, linear": (clusters([120, 50, 15], apart=0), LINEAR),
    "noise, 10 classes": (clusters([8] * 10, apart=0), {}),
}
SHAPES = {
    "2 classes": clusters([100, 100], width=2),
    "3 classes": clusters([60] * 3, width=3),
    "small": clusters([12, 12], width=3),
    "uneven": clusters([180, 20], width=3, apart=1),
    "uneven, 5 classes": clusters(UNEVEN),
    "12 classes": clusters([10] * 12),
}
ODDITIES: dict[str, Callable[[Maker], Maker]] = {
    "a far row": with_far_rows,
    "three far rows": partial(with_far_rows, count=3, value=300),
    "a far row on the wrong side": partial(with_far_rows, value=300, own_side=False),
    "long tails": long_tailed,
}
MADE_UP.update(
    (f"{oddity}, {shape}, {parameters['kernel']}", (spoil(make), parameters))
    for oddity, spoil in ODDITIES.items()
    for shape, make in SHAPES.items()
    for parameters in (LINEAR, POLY)
)
PUBLIC: dict[str, tuple[Maker, dict[str, Any]]] = {
    "svmguide2, linear": (public("svmguide2", 200), LINEAR),
    "svmguide2": (public("svmguide2", 200), {}),
    "svmguide3": (public("svmguide3", 400), {}),
    "svmguide1, unscaled": (public("svmguide1", 300), {}),
    "heart": (public("heart_scale", 100), {}),
    "german, unscaled": (public("german.numer", 400), {}),
    "pima, unscaled": (public("pima-indians-diabetes.csv", 300), {}),
    "pima, small C": (public("pima-indians-diabetes.csv", 300, scaled=True), {"C": 1e-3, **LINEAR}),
    "wine, unscaled": (public("winequality-red.csv", 500), {}),
    "wine": (public("winequality-red.csv", 500, scaled=True), {}),
    "abalone's rings": (public("abalone.csv", 400, scaled=True), {}),
    "spambase, unscaled": (public("spambase.data", 400), {}),
    "mammography": (public("mammography.csv", 1500), {}),
    "mammography, balanced": (public("mammography.csv", 1500), {"class_weight": "balanced"}),
    "pendigits, few rows": (public("pendigits", 80), {}),
    "spambase, linear": (public("spambase.data", 400, scaled=True), LINEAR),
    "spambase, poly": (public("spambase.data", 400, scaled=True), {"kernel": "poly"}),
    "mammography, poly": (public("mammography.csv", 1500), {"kernel": "poly"}),
    "phoneme": (public("phoneme.csv", 500), {}),
}
