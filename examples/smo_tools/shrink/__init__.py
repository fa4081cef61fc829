"""Give a fitted model far fewer support vectors and nearly the same scores, without its training data.

    smaller = shrink(model, 100)
    print(movement(model, smaller))

search       chooses a kernel model's new vectors
projection   the linear algebra of that choice
detector     keeps a novelty detector's alarms, or says how many vectors would
vectors      reads and replaces a model's vectors
"""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, hypot, nan
from statistics import fmean

import smo

from .. import core
from ..core import M, Model
from .detector import AlarmTrial
from .projection import less
from .search import Search
from .vectors import Entries, Row, at_own_vectors, radius, replaced, row_of, sums_at

__all__ = ["movement", "shrink"]

ROUNDING = 1e-9  # Scores that differ by less than this share of their size count as the same.
GROWTH = 1.1  # A detector that fails its trial tries again with this many times the vectors. Finer steps are slow.


def shrink(model: M, vectors: int) -> M:
    """Return a new model with at most that many vectors, nearly the same scores, and a file that is no longer.

    A linear model keeps its scores exactly. The new vectors are not training rows, so the result
    has no support_ or n_support_, its gap_ is NaN, and its cv_results_ is empty. A model that is
    small enough already comes back as a copy. A detector whose alarms would change is refused.
    """
    if isinstance(vectors, bool) or not hasattr(vectors, "__index__"):
        raise TypeError(f"vectors is {vectors!r}; it must be a whole number")
    if vectors < 1:
        raise ValueError(f"vectors is {vectors}; it must be at least 1")
    full = core.fitted_of(model, "shrink", any_kernel=False)
    count = len(full.vectors)
    if full.kernel.kind == "linear" and count > min(vectors, len(full.machines)):
        small = as_weights(full, vectors)
    elif count <= vectors:
        return core.remade(model)
    elif isinstance(model, smo.OneClassSVM):
        small = with_alarms_kept(model, full, vectors)
    else:
        small = projected(full, vectors)
    if not grows(model, small):
        return with_vectors(model, small)
    if count <= vectors:
        return core.remade(model)
    raise ValueError(
        f"with {vectors} vectors in place of {count} the model's file would grow, because its new numbers "
        "are longer or more numerous than the old; ask for fewer vectors, or keep the model as it is"
    )


def with_vectors(model: M, small: core.Fitted) -> M:
    """Return the model with new vectors and machines. Its support_, gap_ and cv_results_ described the old ones."""
    return core.remade(model, vectors=small.vectors, machines=small.machines, support=None, gap=nan, cv_results=[])


def grows(model: Model, small: core.Fitted) -> bool:
    return len(with_vectors(model, small).dumps()) > len(model.dumps())


def projected(full: core.Fitted, most: int) -> core.Fitted:
    """Return a kernel model with at most that many vectors."""
    search = Search(full)
    small = search.choose(most)
    # Projecting shifts a machine's scores. Move its bias, so that their mean at its support vectors stays the same.
    moves = [less(old, 1.0, new) for old, new in zip(search.sums, sums_at(small, full.vectors))]
    for machine, own in zip(small.machines, at_own_vectors(full, moves)):
        machine.bias += fmean(own or [0.0])
    return small


def with_alarms_kept(model: Model, full: core.Fitted, most: int) -> core.Fitted:
    """Return a kernel detector with at most that many vectors, or refuse with a number that would do."""
    search = Search(full)
    trial = AlarmTrial(full)
    small = search.choose(most)
    if trial.adjust(small):
        return small
    count = len(full.vectors)
    cure = f"keep all {count}"
    needed = most
    while (needed := ceil(GROWTH * needed)) < count:
        small = search.choose(needed)
        if trial.adjust(small) and not grows(model, small):
            cure = f"ask for {needed}"
            break
    raise ValueError(
        f"with {most} of its {count} vectors this detector could raise many more false alarms, "
        f"or miss novel rows that it now finds; {cure} vectors"
    )


def as_weights(full: core.Fitted, most: int) -> core.Fitted:
    """Return a linear model with a vector along each machine's weights, or else along each column."""
    ws = core.weights_of(full)
    columns = sorted({k for w in ws for k in w})
    needed = min(len(ws), len(columns))
    if most < needed:
        raise ValueError(f"this linear model needs {needed} vectors to hold its weights; ask for {needed} or more")
    # Vectors are saved unscaled. Each is made as long as a usual row, or adding a large shift would round it away.
    usual = radius(full)
    if len(ws) <= most:
        lengths = [hypot(*w.values()) for w in ws]
        points = [{k: usual * value / length for k, value in w.items()} for w, length in zip(ws, lengths)]
        terms = [[(j, length / usual)] for j, length in enumerate(lengths)]
    else:
        points = [{k: usual} for k in columns]
        terms = [[(j, w[k] / usual) for j, k in enumerate(columns) if k in w] for w in ws]
    return replaced(full, [unscaled(full, point) for point in points], terms)


def unscaled(fitted: core.Fitted, point: Entries) -> Row:
    """Return the row that scaling would turn into this point."""
    scaling = fitted.scaling
    columns = sorted({*point, *scaling.origin})
    return row_of(fitted, {k: scaling.shift[k] + point.get(k, 0.0) * scaling.divisor[k] for k in columns})


def movement(model: Model, smaller: Model) -> str:
    """Say how far the scores and predictions moved at the model's support vectors, and a detector's false alarms."""
    full = core.fitted_of(model, "compare", any_kernel=False)
    small = core.fitted_of(smaller, "compare", any_kernel=False)
    traits: dict[str, Sequence[object]] = {
        "type": [[isinstance(each, kind) for kind in (smo.SVC, smo.SVR)] for each in (model, smaller)],
        "classes": (full.classes, small.classes),
        "names": (full.schema.names, small.schema.names),
        "columns": (full.schema.width, small.schema.width),
    }
    for trait, (before, after) in traits.items():
        if before != after:
            raise ValueError(f"cannot compare models that differ in their {trait}")
    old = own_scores(full, full)
    new = own_scores(small, full)
    moves = [abs(a - b) for a, b in zip(old, new)]
    if not moves or max(moves) <= ROUNDING * max(map(abs, old)):
        return "The scores did not move."
    rows = model.support_vectors_
    report = (
        f"At the full model's {len(rows):,} support vectors, where the scores run from {min(old):.3g} to "
        f"{max(old):.3g}, they moved by {fmean(moves):.2g} on average and by {max(moves):.2g} at most."
    )
    if isinstance(model, smo.SVR):
        return report
    changed = [a for a, b in zip(model.predict(rows), smaller.predict(rows)) if a != b]
    report += f" The prediction changed for {len(changed)} of these rows, which are the hardest to call."
    if isinstance(model, smo.OneClassSVM):
        report += " " + AlarmTrial(full).report(small)
    return report


def own_scores(fitted: core.Fitted, full: core.Fitted) -> list[float]:
    """Return each machine's scores at the support vectors that it has in the full model."""
    sums = at_own_vectors(full, sums_at(fitted, full.vectors))
    return [total + machine.bias for machine, own in zip(fitted.machines, sums) for total in own]
