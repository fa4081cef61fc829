"""The private names of smo.py that the tools use. No other module imports any.

So a kernel, a scaling, a fold, a score and the writing of a file are each written once, in smo.py.
"""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar, Union

import smo
from smo import _add_weight_vectors as add_weight_vectors
from smo import _classification as classification
from smo import _Effort as Effort
from smo import _entries as nonzeros
from smo import _Examples as Examples
from smo import _expected_repeats as expected_repeats
from smo import _Fitted as Fitted
from smo import _Machine as Machine
from smo import _moments as moments
from smo import _positions as positions
from smo import _Problem as Problem
from smo import _r_squared as r_squared
from smo import _regression as regression
from smo import _report as report
from smo import _Scaling as Scaling
from smo import _Schema as Schema
from smo import _shuffled as shuffled
from smo import _Solver as Solver
from smo import _Sparse as Sparse
from smo import _standardising as standardising
from smo import _storage as storage
from smo import _Training as Training
from smo import _Unsolvable as Unsolvable
from smo import _write_file as write_file

__all__ = [
    "Effort",
    "Examples",
    "Fitted",
    "Machine",
    "Problem",
    "Scaling",
    "Schema",
    "Solver",
    "Sparse",
    "Training",
    "Unsolvable",
    "add_weight_vectors",
    "classification",
    "expected_repeats",
    "moments",
    "nonzeros",
    "positions",
    "r_squared",
    "regression",
    "report",
    "shuffled",
    "standardising",
    "storage",
    "write_file",
]

Model = Union[smo.SVC, smo.SVR, smo.OneClassSVM]
M = TypeVar("M", bound=Model)

PARTS = ["settings", "schema", "scaling", "kernel", "classes", "vectors", "machines"]  # a Fitted is made from these
SUMMARY = ["support", "steps", "gap", "converged", "cv_results"]  # and then told these


def fitted_of(model: Model, job: str) -> Fitted:
    """Return all that a model has learned, or say why the job cannot be done. The caller must not change it."""
    if not isinstance(model, (smo.SVC, smo.SVR, smo.OneClassSVM)):
        raise TypeError(f"cannot {job} a {type(model).__name__}; pass a fitted SVC, SVR or OneClassSVM from smo")
    return model._require_fit()


def remade(model: M, **changes: Any) -> M:
    """Return a copy of a fitted model, with other values for some of PARTS and SUMMARY."""
    old = model._require_fit()
    new = Fitted(*(changes.get(name, getattr(old, name)) for name in PARTS))
    for name in SUMMARY:
        setattr(new, name, changes.get(name, getattr(old, name)))
    return with_fit(model, new)


def with_fit(model: M, fitted: Fitted) -> M:
    """Return a copy of a model that has this fit, and metadata of its own."""
    twin = copy.copy(model)
    twin.metadata = copy.deepcopy(model.metadata)
    twin._fitted = fitted
    return twin


def with_parameters(model: M, **parameters: Any) -> M:
    """Return a copy of a fitted model that says, and saves, that it was fitted with these parameters."""
    twin = remade(model, settings=model._require_fit().settings._settings(**parameters))
    twin.set_params(**parameters)
    return twin


def fit(model: M, X: Sequence[Any], y: Sequence[Any] | None, groups: Sequence[Hashable] | None) -> M:
    """Return a fitted copy of a model. Each group stays together when rows are held out to calibrate probabilities."""
    return trained(model, model._settings()._read(X, y, None, groups))


def read(model: Model, X: Iterable[Any], groups: Iterable[Hashable] | None) -> Examples:
    """Check a detector's parameters and rows, as its fit would."""
    return model._settings()._read(X, None, None, groups)


def trained(model: M, examples: Examples) -> M:
    """Return a copy of a model, fitted to rows that have been read. Any part of them keeps all their names."""
    return with_fit(model, model._settings()._fit(examples, smo._checked("verbose", model.verbose)))


def hands(model: Model, examples: Examples, count: int) -> list[list[int]]:
    """Return the positions of each fold's rows, as smo.tune deals them. With few groups there are fewer folds."""
    return list(positions(smo._deal(examples, model, count)).values())


def find_copies(rows: Sequence[Any]) -> list[int]:
    """Return a group for each row: the position of the first row that it is a copy of."""
    return smo._find_copies(read(smo.OneClassSVM(), rows, None))


def deal(groups: Sequence[Hashable], labels: Sequence[Any] | None, count: int) -> list[int]:
    """Deal rows into folds at random, as smo.tune does, and return each row's. Labels are spread evenly."""
    examples = Examples(list(groups), list(labels or groups), [], list(groups))
    return smo._deal(examples, smo.SVC() if labels else smo.SVR(), count)


def points_of(fitted: Fitted) -> list[dict[int, float]]:
    """Return the vectors after scaling, each as its values that are not 0, by column."""
    points: list[Any] = fitted.scaling.points(fitted.vectors, Sparse).points
    return points


def weights_of(fitted: Fitted) -> list[dict[int, float]]:
    """Return each linear machine's weights on the scaled columns, without the zeros."""
    return list(map(dict, smo._weight_vectors(fitted.scaling, fitted.vectors, fitted.machines, careful=False)))
