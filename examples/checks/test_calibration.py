"""Our probabilities beside scikit-learn's, on unlike problems."""

import math
import random
from collections import Counter

import pytest
from quickstart import penguins

import smo
from checks.calibration_cases import MADE_UP, PUBLIC, Case
from checks.support import needs_data

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")  # scikit-learn has deprecated its probability=True.


def measured(model, case, weights):
    """Return the weighted log loss on the new rows, and the weighted accuracy of predict and of the likeliest class."""
    classes = list(model.classes_)
    chances = [list(row) for row in model.predict_proba(case.new_X)]
    losses = [-math.log(row[classes.index(label)]) for row, label in zip(chances, case.new_y)]
    likeliest = [classes[row.index(max(row))] for row in chances]
    rights = [[a == b for a, b in zip(labels, case.new_y)] for labels in (model.predict(case.new_X), likeliest)]
    return [sum(w * value for w, value in zip(weights, values)) / sum(weights) for values in (losses, *rights)]


def compared(sk, case, parameters):
    """Return our log loss over scikit-learn's, and our accuracy less the better of its two."""
    factors = parameters.get("class_weight") or {}
    if factors == "balanced":
        factors = {label: 1 / count for label, count in Counter(case.y).items()}
    weights = [factors.get(label, 1) for label in case.new_y]
    loss, accuracy, _ = measured(smo.SVC(probability=True, **parameters).fit(case.X, case.y), case, weights)
    peer = sk.svm.SVC(probability=True, random_state=0, **parameters).fit(case.X, case.y)
    peer_loss, *peer_accuracies = measured(peer, case, weights)
    return loss / peer_loss, accuracy - max(peer_accuracies)


@pytest.mark.parametrize("name", [*MADE_UP, *(pytest.param(name, marks=needs_data) for name in PUBLIC)])
def test_probabilities_are_about_as_good_as_scikit_learns_or_better(sk, name):
    make, parameters = {**MADE_UP, **PUBLIC}[name]
    ratio, lead = compared(sk, make(0), parameters)
    print(f"{name}: log loss {ratio:.3f} of scikit-learn's, accuracy {100 * lead:+.1f} points")
    assert ratio <= 1.15 and lead >= -0.04


@pytest.mark.parametrize("scaled", [False, True])
def test_underfitted_penguins_get_scikit_learns_log_loss(sk, scaled):
    X, y = penguins()
    if scaled:
        X = sk.preprocessing.scale(X).tolist()
    X, y = zip(*random.Random(0).sample(list(zip(X, y)), len(y)))  # In the file, males and females take turns.
    ratio, _ = compared(sk, Case(X[::2], y[::2], X[1::2], y[1::2]), {"kernel": "linear", "C": 0.001} if scaled else {})
    print(f"penguins: log loss {ratio:.3f} of scikit-learn's")
    assert ratio <= 1.1
