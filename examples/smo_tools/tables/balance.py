"""Scale a table that has free text beside other columns, so that neither drowns the other.

smo's scale=True treats each word as a column of its own. A long document then outweighs all the numbers,
and a short one is lost among them. Here each text is scaled as a whole, so its length makes no difference.
"""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from statistics import fmean, pstdev
from typing import Any, Callable, Dict, List, NamedTuple

import smo

from .options import Model

# The texts' length, over that of the other columns together. At 1, a text that holds the answer loses up to 8 points
# more to columns of noise. At 2, a text of noise costs a regression 0.04 more of its R^2.
TEXT_LENGTH = 1.5
Document = Dict[str, Any]  # the JSON that smo.loads describes
Fit = Callable[[Model, List[Any], List[Any]], Model]


class Unit(NamedTuple):
    shift: float = 0.0
    divisor: float = 1.0

    def scaled(self, value: float) -> float:
        return (value - self.shift) / self.divisor

    def unscaled(self, value: float) -> float:
        return value * self.divisor + self.shift


def standard_unit(values: list[float]) -> Unit:
    return Unit(fmean(values), pstdev(values) or 1.0)


@dataclass
class Balance:
    """The names of a table's columns, by their kind."""

    numbers: list[str]
    categories: list[str]
    texts: list[str]

    def fit(self, model: Model, X: list[Any], y: list[Any], fit: Fit) -> Model:
        """Fit to rows that are scaled here, and return a model that takes them unscaled, as with scale=True."""
        units = self.units(X)
        scaled = [{name: units[name].scaled(value) for name, value in row.items()} for row in X]
        target = Unit()
        if isinstance(model, smo.SVR):
            target = standard_unit(y)
            y = list(map(target.scaled, y))
        document = json.loads(fit(model.set_params(scale=False), scaled, y).dumps())
        document["parameters"]["scale"] = True
        take_unscaled_rows(document, [units[name] for name in document["names"]])
        give_unscaled_answers(document, target)
        return smo.loads(json.dumps(document))

    def units(self, X: list[Any]) -> dict[str, Unit]:
        """Return each feature's unit. A column that is no text has a length of about 1."""
        others = len(self.numbers) + len(self.categories)
        word = Unit(0.0, math.sqrt(len(self.texts) / others) / TEXT_LENGTH)
        prefixes = tuple(f"{name}:" for name in self.texts)
        units = {name: word if name.startswith(prefixes) else Unit() for name in set().union(*X)}
        for name in self.numbers:
            values = [row[name] for row in X]
            is_flag = set(values) <= {0, 1}  # Standardised, a rare 1 would land far from everything.
            units[name] = Unit() if is_flag else standard_unit(values)
        return units


def take_unscaled_rows(document: Document, units: list[Unit]) -> None:
    document["shift"] = [unit.unscaled(offset) for unit, offset in zip(units, document["shift"])]
    document["divisor"] = [unit.divisor for unit in units]
    document["vectors"] = [[(k, units[k].unscaled(value)) for k, value in vector] for vector in document["vectors"]]


def give_unscaled_answers(document: Document, target: Unit) -> None:
    for machine in document["machines"]:
        machine["bias"] = target.unscaled(machine["bias"])
        for key in "terms", "weights":
            if key in machine:
                machine[key] = [(k, value * target.divisor) for k, value in machine[key]]
