"""Scale a table that has free text beside other columns, so that neither drowns the other.

smo's scale=True treats each word as a column of its own. A long document then outweighs all the numbers,
and a short one is lost among them. Here each text is scaled as a whole, so its length makes no difference.
"""

from __future__ import annotations

import math
from typing import Any, Callable, List, NamedTuple

import smo

from .. import core
from ..core import Model

# A row's texts, as a vector, are made this many times as long as its other columns together. With 1, columns of noise
# cost up to 8 more points of accuracy. With 2, a text of noise costs a regression 0.04 more of its R^2.
TEXT_LENGTH = 1.5
Fit = Callable[[Model, List[Any], List[Any]], Model]


class Balance(NamedTuple):
    numbers: list[str]  # the features to standardise
    texts: list[str]  # the names of the columns of free text
    others: int  # how many other columns there are, each of which adds about 1 to a scaled row's squared length

    def fit(self, model: Model, X: list[Any], y: list[Any], fit: Fit) -> Model:
        """Fit to rows that are scaled here, and return a model that takes them unscaled, as with scale=True."""
        units = self.units(X)
        scaled = [{name: (value - units[name][0]) / units[name][1] for name, value in row.items()} for row in X]
        mean, spread = 0.0, 1.0
        if isinstance(model, smo.SVR):
            mean, spread = core.moments(y)
            y = [(value - mean) / (spread or 1.0) for value in y]
        model = fit(model.set_params(scale=False), scaled, y)

        inner = core.fitted_of(model, "scale")
        shifts, divisors = zip(*(units[name] for name in inner.schema.columns))
        offsets = zip(shifts, inner.scaling.shift, divisors)  # smo may have taken an offset off the scaled rows.
        scaling = core.Scaling(inner.schema, [shift + own * divisor for shift, own, divisor in offsets], list(divisors))
        vectors = [inner.schema.arrange(X[i], i) for i in model.support_]
        machines = [rescaled(machine, mean, spread) for machine in inner.machines]
        return core.with_parameters(core.remade(model, scaling=scaling, vectors=vectors, machines=machines), scale=True)

    def units(self, X: list[Any]) -> dict[str | int, tuple[float, float]]:
        """Return each feature's shift and divisor."""
        word_divisor = math.sqrt(len(self.texts) / self.others) / TEXT_LENGTH
        prefixes = tuple(f"{name}:" for name in self.texts)
        units = {name: (0.0, word_divisor if name.startswith(prefixes) else 1.0) for name in set().union(*X)}
        for name in self.numbers:
            values = [row[name] for row in X]
            units[name] = core.standardising(values, False, *core.moments(values))
        return units


def rescaled(machine: core.Machine, shift: float, factor: float) -> core.Machine:
    """Return a machine whose scores are shift + factor times this one's."""
    terms = [(j, factor * beta) for j, beta in machine.terms]
    w = machine.w and [(k, factor * value) for k, value in machine.w]
    return core.Machine(terms, shift + factor * machine.bias, machine.sigmoid, w)
