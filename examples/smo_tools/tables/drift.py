"""Notice when the rows to predict are not like the training rows, so that their answers cannot be trusted."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .. import core
from ..core import Model
from ..readers.cells import FEW
from ..readers.questions import counted
from .encoders import UNSEEN, Categories, Encoder, Numbers, Words, gaps_in
from .plan import column_names

DEVIATIONS = 6  # A value is far beyond this many standard deviations. By Chebyshev's inequality, at most 1 in 36 is.
SMALL_BATCH = 60  # A few rows may all be from the tail, so for n rows the limit is DEVIATIONS + SMALL_BATCH / n.
FAR_SHARE = 0.15  # If a larger share of the rows is far, a long tail cannot explain it.
SMALLER = 10  # Values that are all this many times smaller than training's median are in another unit.
NEW_SHARE = 0.1  # Training would hardly have missed categories that fill a larger share of the rows.
REPEATS = 3  # A far or new value in fewer rows than this may just have been too rare for training to see.
NEARLY_ALL = 0.9  # If a larger share of a column's cells are gaps or new values, it tells the model nothing.
SIGNIFICANCE = 1e-3  # A share of gaps that chance would give less often than this is worth a warning.


def warnings(model: Model, encoders: list[Encoder], columns: list[list[Any]]) -> Iterator[str]:
    """Yield a sentence for each column that is unlike what it was in training, given each encoder's values."""
    fitted = core.fitted_of(model, "predict with")
    scales = dict(zip(column_names(fitted.schema), zip(fitted.scaling.shift, fitted.scaling.divisor)))
    for encoder, values in zip(encoders, columns):
        found = None
        if is_nearly_all(gaps_in(encoder, values), values):
            found = mostly_gaps(model, encoder, values)
        elif isinstance(encoder, Categories):
            found = new_categories(encoder, values, len(fitted.vectors))
        elif isinstance(encoder, Numbers) and encoder.name in scales:
            mean, spread = scales[encoder.name]
            if not model.scale or (encoder.fill is None and not mean):  # The model has not measured this column.
                spread = float("inf")
            centre = mean if encoder.fill is None else encoder.fill
            found = other_unit([value for value in values if value is not None], centre, spread, encoder.least)
        if found:
            yield f"Column {encoder.name} is not as in training: {found}."


def is_nearly_all(count: int, values: list[Any]) -> bool:
    return len(values) > FEW and count > NEARLY_ALL * len(values)


def other_unit(values: list[float], centre: float, spread: float, least: float | None) -> str | None:
    far = [value for value in values if abs(value - centre) > (DEVIATIONS + SMALL_BATCH / len(values)) * spread]
    if len(far) <= FAR_SHARE * len(values) or len(far) < min(REPEATS, len(values)):
        far = values if are_too_small({abs(value) for value in values if value}, abs(centre), least) else []
    if not far:
        return None
    return f"it is far from the usual {centre:.4g} in {counted(len(far), 'row')}, such as {far[0]:g}. Check its unit"


def are_too_small(sizes: set[float], centre: float, least: float | None) -> bool:
    """Say whether all the sizes are far below training's median and, if they are few, far below its least size too.

    The wider training's range and the fewer the sizes, the lower they must be. With a median of 1000 and a least
    of 100, a lone size must be under 1, each of two under 3.2, and each of ten under 7.9.
    """
    if not (sizes and SMALLER * max(sizes) < centre):
        return False
    return len(sizes) > FEW or bool(least and SMALLER * max(sizes) * (centre / least) ** (1 / len(sizes)) < least)


def new_categories(encoder: Categories, cells: list[str], vectors: int) -> str | None:
    """Warn of new values that repeat, or of nearly all being new where training's repeated, as its vectors show."""
    new = Counter(cell for cell in cells if encoder.value_of(cell) == UNSEEN)
    rows = sum(new.values())
    is_renamed = is_nearly_all(rows, cells) and 2 * len(encoder.values) <= vectors
    if not is_renamed and sum(count for count in new.values() if count >= REPEATS) <= NEW_SHARE * len(cells):
        return None
    return f"it has a new value in {counted(rows, 'row')}, such as {max(new, key=new.__getitem__)!r}"


def mostly_gaps(model: Model, encoder: Encoder, values: list[Any]) -> str | None:
    """Warn unless the model's support vectors have nearly as large a share of gaps, or chance explains the rest."""
    gap: Any = "" if isinstance(encoder, (Categories, Words)) else None
    filled = encoder.encode(gap).items()
    vectors = model.support_vectors_
    alike = [row for row in vectors if all(row.get(name, 0.0) == value for name, value in filled)]
    usual = len(alike) / max(len(vectors), 1)
    gaps = gaps_in(encoder, values)
    chance = math.exp(-2 * len(values) * (gaps / len(values) - usual) ** 2)  # This is Hoeffding's bound.
    return f"{gaps} of its {len(values)} cells are gaps" if usual < NEARLY_ALL and chance < SIGNIFICANCE else None
