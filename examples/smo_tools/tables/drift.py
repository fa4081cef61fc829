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

FAR = 6  # However long its tail, at most one in 36 of a column's values lies so many standard deviations out.
FAR_ALONE = 60  # A few rows may all be from the tail, so the limit is higher by this number divided by the rows.
FAR_SHARE = 0.15  # If a larger share of the rows is far out, that is no tail.
SHRUNK = 10  # Values that are all so many times smaller than training's median are in another unit.
NEW_SHARE = 0.1  # Training would hardly have missed values that fill so many rows.
REPEATS = 3  # Fewer rows than this, among ordinary ones, may hold a value that was too rare for training to see.
NEARLY_ALL = 0.9  # If a larger share of its cells are gaps or new, a column has been lost.
CHANCE = 1e-3  # What would happen less often than this by chance is worth a warning.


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
    far = [value for value in values if abs(value - centre) > (FAR + FAR_ALONE / len(values)) * spread]
    if len(far) <= FAR_SHARE * len(values) or len(far) < min(REPEATS, len(values)):
        far = values if is_shrunk({abs(value) for value in values if value}, abs(centre), least) else []
    if not far:
        return None
    return f"it is far from the usual {centre:.4g} in {counted(len(far), 'row')}, such as {far[0]:g}. Check its unit"


def is_shrunk(sizes: set[float], centre: float, least: float | None) -> bool:
    """Say whether all the sizes are far below training's median or, if they are few, far below its least size.

    A column whose least is a tenth of its median may go lower still. So one size must be ten times smaller again,
    and each of two about three times.
    """
    if not (sizes and SHRUNK * max(sizes) < centre):
        return False
    return len(sizes) > FEW or bool(least and SHRUNK * max(sizes) * (centre / least) ** (1 / len(sizes)) < least)


def new_categories(encoder: Categories, cells: list[str], vectors: int) -> str | None:
    """Rare new values count only if nearly all are new, and training had two support vectors or more for each value."""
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
    return f"{gaps} of its {len(values)} cells are gaps" if usual < NEARLY_ALL and chance < CHANCE else None
