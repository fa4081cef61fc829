"""A novelty detector that keeps its share of false alarms.

    detector = calibrated(smo.OneClassSVM(nu=0.05, scale=True), normal_rows)

A OneClassSVM flags a row whose sum, the score less the bias, is below a threshold. Its nu bounds the
share of the training rows that are flagged. But a support vector's sum includes its own term, which a new
row's lacks, so a far larger share of new rows is flagged. We take the threshold from rows that were held out.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import smo

from . import core

Detector = TypeVar("Detector", bound=smo.OneClassSVM)

FOLDS = 5  # Each fold's detector then sees four fifths of the rows, and is much like the whole one.
LEAST_THRESHOLD = 1e-30  # Far rows have RBF sums of 0, so the threshold must stay above that, in 32-bit floats too.


def calibrated(model: Detector, X: Iterable[Any], *, groups: Iterable[Hashable] | None = None) -> Detector:
    """Return a new detector, with the model's parameters and fitted to X, that flags about nu of new normal rows.

    `groups` has a label for each row, as in smo.tune. Rows that share one are held out together.
    Without it, or with only one label, copies of a row are.
    """
    if not isinstance(model, smo.OneClassSVM):
        raise TypeError(f"cannot calibrate a {type(model).__name__}; pass a OneClassSVM from smo")
    examples = core.read(model, X, None, groups)
    if len(set(examples.groups)) == 1:
        examples.groups = []
    detector = core.trained(model, examples)
    folds = core.positions(core.folds_of(examples, model, FOLDS)).values()
    if len(folds) == 1:  # The rows are all one row, so none can be held out.
        return detector

    sums = sorted(total for fold in folds for total in held_out_sums(model, examples, fold))
    # Among n such sums, a new row's falls below the k-th lowest with the chance k / (n + 1).
    k = round(float(model.nu) * (len(sums) + 1))
    threshold = sums[min(max(k, 1), len(sums)) - 1]
    if model.kernel == "rbf":
        threshold = max(threshold, LEAST_THRESHOLD)

    # The threshold only ever falls. A common row may lie on the boundary, and any rise would flag all its copies.
    [machine] = core.fitted_of(detector, "calibrate").machines
    bias = max(machine.bias, -threshold)
    return core.remade(detector, machines=[core.Machine(machine.terms, bias, w=machine.w)])


def held_out_sums(model: smo.OneClassSVM, examples: core.Examples, fold: list[int]) -> list[float]:
    """Train without a fold's rows, and return their sums on the scale of a detector of all the rows."""
    others = examples.without(set(fold))
    fitted = core.fitted_of(core.trained(model, others), "calibrate")
    unbiased = core.Machine(fitted.scorers[0].terms, 0.0)
    share = len(others.rows) / len(examples.rows)  # The multipliers add up to nu times the rows.
    return [unbiased.score(fitted.values(examples.rows[i])) / share for i in fold]
