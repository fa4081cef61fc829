"""The section of a module that turns the machines' scores into its public functions' results."""

from __future__ import annotations

import smo

from ..core import Fitted
from .packing import Draft, listed, literal

NOVEL, USUAL = -1, 1  # These are the labels that OneClassSVM predicts.

ONLY_SCORES = '''
def {name}(rows):
    """{doc}"""
    scores = array(_FLOAT)
    for work in _scored(rows):
        scores.extend(work.scores)
    return list(scores)
'''

BY_SIGN = '''
def predict(rows):
    """Return each row's label."""
    return [CLASSES[1] if work.scores[0] >= 0 else CLASSES[0] for work in _scored(rows)]
'''

FOR_EACH_CLASS = '''
def {name}(rows):
    """Return each row's {merits}, in the order of CLASSES."""
    merits = array(_FLOAT)
    for work in _scored(rows):
        merits.extend(_{merits}(work))
    count = len(CLASSES)
    return [list(merits[start : start + count]) for start in range(0, len(merits), count)]
'''

BY_LARGEST = '''
def _best(merits):
    best = 0
    for k in range(1, len(merits)):
        if merits[k] > merits[best]:
            best = k
    return CLASSES[best]


def predict(rows):
    """Return each row's label."""
    return [_best(_{merits}(work)) for work in _scored(rows)]
'''

VOTES = """
def _votes(work):
    count = len(CLASSES)
    wins = [0] * count
    totals = work.merits
    for a in range(count):
        totals[a] = 0.0
    scores = iter(work.scores)
    for a in range(count):
        total = totals[a]
        for b in range(a + 1, count):
            score = next(scores)
            wins[b if score > 0 else a] += 1
            total -= score
            totals[b] += score
        # Class a has now met every other. Its scores add less than a third of a vote, so they only settle ties.
        totals[a] = wins[a] + total / (3 * (abs(total) + 1))
    return totals
"""

COUPLES = """
def _couples(pieces):
    for piece in pieces:
        numbers = _numbers(piece)
        for k in range(0, len(numbers), 2):
            yield numbers[k], numbers[k + 1]
"""

CHANCE = """
def _chance(z):
    # This is the logistic function, kept away from 0 and 1 so that the equations of coupling can be solved.
    least = 1e-7
    if z < 0:
        odds = exp(z)
        return max(odds / (1 + odds), least)
    return min(1 / (1 + exp(-z)), 1 - least)
"""

TWO_PROBABILITIES = """
def _probabilities(work):
    [(slope, offset)] = _couples(_SIGMOIDS)
    z = slope * work.scores[0] + offset
    work.merits[0] = _chance(-z)
    work.merits[1] = _chance(z)
    return work.merits
"""

COUPLED_PROBABILITIES = """
def _solve(equations, x):
    # This is Gaussian elimination. The matrix is symmetric and positive definite, so
    # only its upper triangle is updated, and no equations need to be swapped.
    count = len(x)
    for k in range(count):
        pivot = equations[k]
        for a in range(k + 1, count):
            equation = equations[a]
            factor = pivot[a] / pivot[k]
            for b in range(a, count + 1):
                equation[b] -= factor * pivot[b]
    for a in range(count - 1, -1, -1):
        equation = equations[a]
        rest = equation[count]
        for b in range(a + 1, count):
            rest -= equation[b] * x[b]
        x[a] = rest / equation[a]


def _probabilities(work):
    # Couple the pairs' chances by the second method of Wu, Lin and Weng (2004).
    count = len(CLASSES)
    equations = work.equations
    for a in range(count):
        equations[a][a] = equations[a][count] = 1.0
    sigmoids = _couples(_SIGMOIDS)
    scores = iter(work.scores)
    for a in range(count):
        for b in range(a + 1, count):
            slope, offset = next(sigmoids)
            chance = _chance(slope * next(scores) + offset)
            against = 1 - chance
            equations[a][a] += chance * chance
            equations[b][b] += against * against
            equations[a][b] = 1 - chance * against

    shares = work.merits
    _solve(equations, shares)
    for a in range(count):
        shares[a] = max(shares[a], 0.0)
    total = sum(shares)
    for a in range(count):
        shares[a] /= total
    return shares
"""


def add_answers(draft: Draft, fitted: Fitted) -> None:
    if isinstance(fitted.settings, smo.SVR):
        draft.add(ONLY_SCORES.format(name="predict", doc="Return each row's predicted value."))
        return

    classes = fitted.classes or [NOVEL, USUAL]
    draft.constants["CLASSES"] = listed(map(literal, classes))
    draft.work["merits"] = "_floats(len(CLASSES))"  # These are one row's votes, or its probabilities.
    if len(classes) == 2:
        doc = "Return each row's score. Zero or more means CLASSES[1]."
        draft.add(ONLY_SCORES.format(name="decision_function", doc=doc))
        predict = BY_SIGN
    else:
        draft.add(VOTES, FOR_EACH_CLASS.format(name="decision_function", merits="votes"))
        predict = BY_LARGEST.format(merits="votes")

    sigmoids = [value for machine in fitted.machines for value in machine.sigmoid or ()]
    if sigmoids:
        draft.constants["_SIGMOIDS"] = draft.numbers(sigmoids)
        draft.add(COUPLES, CHANCE, TWO_PROBABILITIES if len(classes) == 2 else COUPLED_PROBABILITIES)
        draft.add(FOR_EACH_CLASS.format(name="predict_proba", merits="probabilities"))
        if len(classes) > 2:
            draft.work["equations"] = "[_floats(len(CLASSES) + 1) for _ in CLASSES]"
        predict = BY_LARGEST.format(merits="probabilities")
    draft.add(predict)
