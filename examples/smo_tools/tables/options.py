"""What the user asks of a training run. The command line and tables.fit use the same names."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Callable

import smo

from ..core import Model
from ..readers.amounts import with_decimal_point
from .scores import MEASURES

Note = Callable[[str], None]  # Such a function tells the user something.
TASKS: dict[str, type[Model]] = {"classify": smo.SVC, "regress": smo.SVR, "novelty": smo.OneClassSVM}
FOR_COLUMNS = ["ignore", "keep", "text", "words", "numbers", "decimal_comma", "exact", "merge"]
FOR_PREDICTION = ["missing", "numbers", "decimal_comma", "day_first", "month_first"]  # Training takes these too.
LISTS = [*FOR_COLUMNS, "missing"]


@dataclass
class Options:
    target: str | None = None  # None is the last column, but no column for the task "novelty"
    task: str | None = None
    group: str | None = None  # the column that names each row's subject

    ignore: list[str] = field(default_factory=list)  # columns to leave out
    keep: list[str] = field(default_factory=list)  # columns to learn as they are, without a question
    text: list[str] = field(default_factory=list)  # columns of categories
    words: list[str] = field(default_factory=list)  # columns of free text
    numbers: list[str] = field(default_factory=list)  # columns of numbers, in which any other cell is a gap
    decimal_comma: list[str] = field(default_factory=list)  # columns in which 1.200 is 1200
    exact: list[str] = field(default_factory=list)  # columns in which AA and Aa are two values
    merge: list[str] = field(default_factory=list)  # columns in which AA and Aa are one value
    missing: list[str] = field(default_factory=list)  # more values that mark a gap
    day_first: bool = False
    month_first: bool = False
    drop_missing: bool = False
    few_rows: bool = False  # whether to go on with a small share of the rows

    tune: bool = False
    tune_by: str | None = None
    folds: int | None = None
    shuffle: bool | None = None  # None deals at random only where the file is sorted
    importance: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)  # the model's own

    @classmethod
    def of(cls, keywords: dict[str, Any], known: list[str] | None = None) -> Options:
        """Sort keywords into options and the model's parameters. None means the default. `known` limits the names."""
        options = cls()
        parameters = {name for kind in TASKS.values() for name in kind().get_params()}
        known = known or sorted({*vars(options), *parameters} - {"parameters"})
        for name, value in keywords.items():
            if name not in known:
                raise ValueError(f"there is no such option as {name!r}; there are {', '.join(known)}")
            if value is None:
                continue
            if name in parameters:
                options.parameters[name] = value
            else:
                setattr(options, name, as_texts(value) if name in LISTS else value)
        # A mark with a decimal comma, such as -200,0, must match the cell -200 too, as the mark -200.0 does.
        options.missing = list(dict.fromkeys([*options.missing, *map(with_decimal_point, options.missing)]))
        options.check()
        return options

    @property
    def tunes(self) -> bool:
        return self.tune or self.tune_by is not None

    @property
    def holds_out(self) -> bool:
        return bool(self.folds or self.tunes or self.importance)

    @property
    def chooses_weights(self) -> bool:
        """Whether tuning chooses the class weights too, as it does for a measure that counts every class alike."""
        return self.tune_by not in (None, "accuracy") and "class_weight" not in self.parameters

    def check(self) -> None:
        """Refuse what is wrong whatever the data."""
        for name, choices in [("task", list(TASKS)), ("tune_by", list(MEASURES))]:
            if getattr(self, name) not in [None, *choices]:
                raise ValueError(f"{name} is {getattr(self, name)!r}; it must be one of {', '.join(choices)}")
        if (self.tunes or self.importance) and self.task == "novelty":
            name = "--tune" if self.tunes else "--importance"
            raise ValueError(f"{name} needs answers to score, which --task novelty does not have")
        if self.tunes and self.parameters.keys() & {"C", "gamma"}:
            raise ValueError("--tune chooses C and gamma, so leave out --C and --gamma")
        if self.day_first and self.month_first:
            raise ValueError("--day-first and --month-first cannot both hold")


def as_texts(value: Any) -> list[str]:
    """Take one value, or several."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(each) for each in value]
    return [str(value)]
