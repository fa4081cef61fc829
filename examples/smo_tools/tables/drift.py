"""Notice when the rows to predict are not like the training rows, so that their answers cannot be trusted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from .. import core
from ..core import Model
from ..readers.cells import FEW
from ..readers.questions import counted
from .encoders import UNSEEN, Categories, Encoder, Numbers, gaps_in
from .plan import column_names

FAR = 6  # However long its tail, at most one in 36 of a column's values lies so many standard deviations out.
FAR_ALONE = 60  # A few rows may all be from the tail, so the limit is higher by this number divided by the rows.
FAR_SHARE = 0.15  # If a larger share of the rows is far out, that is no tail.
SHRUNK = 10  # Values that are all so many times smaller than training's median are in another unit.
NEW_SHARE = 0.1  # Training would hardly have missed values that fill so many rows.
REPEATS = 3  # In a column of many values, such as streets, rarer ones are expected to be new.
CHANCE = 1e-3  # What would happen less often than this by chance is worth a warning.


def warnings(model: Model, encoders: list[Encoder], columns: list[list[Any]]) -> Iterator[str]:
    """Yield a sentence for each column that is unlike what it was in training, given each encoder's values."""
    fitted = core.fitted_of(model, "predict with")
    scales = dict(zip(column_names(fitted.schema), zip(fitted.scaling.shift, fitted.scaling.divisor)))
    for encoder, values in zip(encoders, columns):
        found = None
        if gaps_in(encoder, values) == len(values):
            found = all_gaps(model, encoder, values)
        elif isinstance(encoder, Categories):
            found = new_categories(encoder, values)
        elif isinstance(encoder, Numbers) and encoder.name in scales:
            mean, spread = scales[encoder.name]
            if not model.scale or (encoder.fill is None and not mean):  # The model has not measured this column.
                spread = float("inf")
            centre = mean if encoder.fill is None else encoder.fill
            found = other_unit([value for value in values if value is not None], centre, spread)
        if found:
            yield f"Column {encoder.name} is not as in training: {found}."


def other_unit(values: list[float], centre: float, spread: float) -> str | None:
    far = [value for value in values if abs(value - centre) > (FAR + FAR_ALONE / len(values)) * spread]
    if len(far) <= FAR_SHARE * len(values):
        is_shrunk = len(set(values)) > FEW and SHRUNK * max(map(abs, values)) < abs(centre)
        far = values if is_shrunk else []
    if not far:
        return None
    return f"it is far from the usual {centre:.4g} in {counted(len(far), 'row')}, such as {far[0]:g}. Check its unit"


def new_categories(encoder: Categories, cells: list[str]) -> str | None:
    fewest = REPEATS if len(encoder.values) > FEW else 1
    new = {
        cell: count for cell, count in Counter(cells).items() if count >= fewest and encoder.value_of(cell) == UNSEEN
    }
    if sum(new.values()) <= NEW_SHARE * len(cells):
        return None
    return f"it has a new value in {counted(sum(new.values()), 'row')}, such as {max(new, key=new.__getitem__)!r}"


def all_gaps(model: Model, encoder: Encoder, gaps: list[Any]) -> str | None:
    """Warn unless there are few rows, or the column was nearly all gaps in the model's support vectors too."""
    if len(gaps) <= FEW:
        return None
    filled = encoder.encode(gaps[0]).items()
    vectors = model.support_vectors_
    alike = [row for row in vectors if all(row.get(name, 0.0) == value for name, value in filled)]
    is_chance = vectors and (len(alike) / len(vectors)) ** len(gaps) > CHANCE
    return None if is_chance else f"all its {len(gaps)} cells are gaps"
