"""The private names of smo.py that the tools use, so that they need no kernels, scaling or folds of their own.

Other modules take those names from here, but they also use the attributes of these objects, which are just as private.
Any of them may change between versions of smo.py, which is why __init__.py demands one exact version.
"""

from __future__ import annotations

import copy
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar, Union

import smo

Effort = smo._Effort
Examples = smo._Examples
Fitted = smo._Fitted
Machine = smo._Machine
Problem = smo._Problem
Scaling = smo._Scaling
Schema = smo._Schema
Solver = smo._Solver
Sparse = smo._Sparse
Training = smo._Training
Unsolvable = smo._Unsolvable
add_weight_vectors = smo._add_weight_vectors
classification = smo._classification
expected_repeats = smo._expected_repeats
folds_of = smo._deal
moments = smo._moments
nonzeros = smo._entries
positions = smo._positions
r_squared = smo._r_squared
regression = smo._regression
report = smo._report
shuffled = smo._shuffled
spread_out = smo._spread_out
standardising = smo._standardising
storage = smo._storage
write_file = smo._write_file

Model = Union[smo.SVC, smo.SVR, smo.OneClassSVM]
M = TypeVar("M", bound=Model)

PARTS = ["settings", "schema", "scaling", "kernel", "classes", "vectors", "machines"]  # A Fitted is made of these.
SUMMARY = ["support", "steps", "gap", "converged", "cv_results"]  # These say how its fit went.


def fitted_of(model: Model, job: str, *, any_kernel: bool = True) -> Fitted:
    """Return what a model has learned, which the caller must not change. `job` is a verb for the error messages."""
    if not isinstance(model, (smo.SVC, smo.SVR, smo.OneClassSVM)):
        raise TypeError(f"cannot {job} a {type(model).__name__}; pass a fitted SVC, SVR or OneClassSVM from smo")
    fitted = model._require_fit()
    if callable(fitted.kernel.kind) and not any_kernel:
        raise ValueError(f"cannot {job} a model with a kernel function; its kernel must be one of smo's own")
    return fitted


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
    """Return a copy of a fitted model that reports and saves these parameters as its own. It is not fitted again."""
    twin = remade(model, settings=model._require_fit().settings._settings(**parameters))
    twin.set_params(**parameters)
    return twin


def read(model: Model, X: Iterable[Any], y: Iterable[Any] | None, groups: Iterable[Hashable] | None) -> Examples:
    """Check a model's parameters and rows as its fit would, and return the rows as smo's examples."""
    return model._settings()._read(X, y, None, groups)


def trained(model: M, examples: Examples) -> M:
    """Return a copy of a model, fitted to examples from `read`. Given a subset, it still knows all their columns."""
    return with_fit(model, model._settings()._fit(examples, smo._checked("verbose", model.verbose)))


def find_copies(rows: Sequence[Any]) -> list[int]:
    """Return a group for each row: the position of the first row that it is a copy of."""
    return smo._find_copies(read(smo.OneClassSVM(), rows, None, None))


def deal(groups: Sequence[Hashable], labels: Sequence[Any] | None, count: int) -> list[int]:
    """Deal rows into folds at random, as smo.tune does, and return each row's fold. Classes are spread evenly."""
    examples = Examples(list(groups), list(labels or groups), [], list(groups))
    return folds_of(examples, smo.SVC() if labels else smo.SVR(), count)


def points_of(fitted: Fitted) -> list[dict[int, float]]:
    """Return the vectors after scaling, each as its values that are not 0, by column."""
    points: list[Any] = fitted.scaling.points(fitted.vectors, Sparse).points
    return points


def weights_of(fitted: Fitted) -> list[dict[int, float]]:
    """Return each linear machine's weights on the scaled columns, without the zeros."""
    return list(map(dict, smo._weight_vectors(fitted.scaling, fitted.vectors, fitted.machines, careful=False)))
