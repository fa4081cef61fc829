"""Unlike problems on which to compare tune's search with a whole grid. Each has training rows and new rows."""

from __future__ import annotations

import math
import random
from typing import Any, Callable

from checks.calibration_cases import NEW_ROWS, Case, Maker, clusters, long_tailed, public

Formula = Callable[[list[float], random.Random], Any]


def made_up(rows: int, ranges: list[float], answer: Formula) -> Maker:
    """Columns that are uniform from 0 to these values, and answers that follow a formula."""

    def make(seed: int) -> Case:
        r = random.Random(seed)
        X = [[r.uniform(0, most) for most in ranges] for _ in range(rows + NEW_ROWS)]
        y = [answer(row, r) for row in X]
        return Case(X[:rows], y[:rows], X[rows:], y[rows:])

    return make


def friedman(x: list[float], r: random.Random) -> float:
    return 10 * math.sin(math.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4] + r.gauss(0, 1)


def checkers(x: list[float], r: random.Random) -> int:
    return (int(x[0]) + int(x[1])) % 2


def spiral(x: list[float], r: random.Random) -> bool:
    return math.sin(math.atan2(x[1] - 1, x[0] - 1) + 7 * math.hypot(x[0] - 1, x[1] - 1)) + r.gauss(0, 0.3) > 0


SCALED = {"scale": True}

# The name of each case, with its data, its kind of model and its parameters. The search was designed on these.
DESIGN: dict[str, tuple[Maker, str, dict[str, Any]]] = {
    "svmguide1": (public("svmguide1", 600), "SVC", SCALED),
    "svmguide1, unscaled": (public("svmguide1", 400), "SVC", {}),
    "phoneme": (public("phoneme.csv", 700), "SVC", SCALED),
    "spambase": (public("spambase.data", 400), "SVC", SCALED),
    "spambase, unscaled": (public("spambase.data", 300), "SVC", {}),
    "magic04": (public("magic04.data", 1000), "SVC", SCALED),
    "magic04, unscaled": (public("magic04.data", 300), "SVC", {}),
    "german, unscaled": (public("german.numer", 300), "SVC", {}),
    "pima": (public("pima-indians-diabetes.csv", 300), "SVC", SCALED),
    "svmguide3": (public("svmguide3", 400), "SVC", {}),
    "pendigits, unscaled": (public("pendigits", 300), "SVC", {}),
    "wine's grades": (public("winequality-red.csv", 300), "SVC", SCALED),
    "mammography": (public("mammography.csv", 1000), "SVC", SCALED),
    "mammography, balanced": (public("mammography.csv", 600), "SVC", {"class_weight": "balanced"}),
    "abalone's rings": (public("abalone.csv", 300), "SVR", SCALED),
    "wine, unscaled": (public("winequality-red.csv", 250), "SVR", {}),
    "Friedman's formula": (made_up(250, [1] * 8, friedman), "SVR", SCALED),
    "a slow sine": (made_up(200, [9], lambda x, r: 300 * math.sin(x[0]) + r.gauss(0, 30)), "SVR", {}),
    "checkers": (made_up(400, [4, 4], checkers), "SVC", {}),
    "spambase, linear": (public("spambase.data", 400), "SVC", {"kernel": "linear", **SCALED}),
    "phoneme, poly": (public("phoneme.csv", 300), "SVC", {"kernel": "poly", **SCALED}),
    "svmguide1, sigmoid": (public("svmguide1", 300), "SVC", {"kernel": "sigmoid", **SCALED}),
}
# These were first run once the search was finished.
CHECK: dict[str, tuple[Maker, str, dict[str, Any]]] = {
    "a1a": (public("a1a", 300), "SVC", {}),
    "svmguide2": (public("svmguide2", 200), "SVC", SCALED),
    "pima, unscaled": (public("pima-indians-diabetes.csv", 350), "SVC", {}),
    "german": (public("german.numer", 400), "SVC", SCALED),
    "a spiral": (made_up(500, [2, 2], spiral), "SVC", SCALED),
    "uneven clusters": (clusters([200, 80, 40, 15, 8], apart=1), "SVC", {}),
    "long tails": (long_tailed(clusters([150, 150], apart=0.6)), "SVC", SCALED),
    "wine": (public("winequality-red.csv", 300), "SVR", SCALED),
    "a product": (made_up(250, [100, 5, 1], lambda x, r: x[0] * x[1] + r.gauss(0, 20)), "SVR", {}),
    "pendigits, poly": (public("pendigits", 200), "SVC", {"kernel": "poly"}),
}
