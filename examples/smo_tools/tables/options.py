"""What the user asks of a training run. The command line and tables.fit use the same names."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Callable, Union

import smo

from .scores import MEASURES

Model = Union[smo.SVC, smo.SVR, smo.OneClassSVM]
Note = Callable[[str], None]  # tells the user something
TASKS: dict[str, type[Model]] = {"classify": smo.SVC, "regress": smo.SVR, "novelty": smo.OneClassSVM}
LISTS = ["ignore", "keep", "text", "words", "missing"]


@dataclass
class Options:
    target: str | None = None  # None is the last column, but no column for the task "novelty"
    task: str | None = None
    ignore: list[str] = field(default_factory=list)  # columns to leave out
    keep: list[str] = field(default_factory=list)  # columns to learn though they look like ids
    text: list[str] = field(default_factory=list)  # columns of categories
    words: list[str] = field(default_factory=list)  # columns of free text
    missing: list[str] = field(default_factory=list)  # more values that mark a gap
    drop_missing: bool = False
    tune: bool = False
    tune_by: str | None = None
    folds: int | None = None
    parameters: dict[str, Any] = field(default_factory=dict)  # the model's own

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> Options:
        """Sort keywords into these options and the model's parameters. None means the default."""
        options = cls()
        own = {each.name for each in fields(cls)}
        for name, value in keywords.items():
            if value is None:
                continue
            if name in LISTS:
                setattr(options, name, as_texts(value))
            elif name in own:
                setattr(options, name, value)
            else:
                options.parameters[name] = value
        options.check()
        return options

    @property
    def tunes(self) -> bool:
        return self.tune or self.tune_by is not None

    def check(self) -> None:
        """Refuse what is wrong whatever the data."""
        for name, choices in [("task", list(TASKS)), ("tune_by", list(MEASURES))]:
            if getattr(self, name) not in [None, *choices]:
                raise ValueError(f"{name} is {getattr(self, name)!r}; it must be one of {', '.join(choices)}")
        if self.tunes and self.task == "novelty":
            raise ValueError("--tune needs answers to score, which --task novelty does not have")
        if self.tunes and self.parameters.keys() & {"C", "gamma"}:
            raise ValueError("--tune chooses C and gamma, so leave out --C and --gamma")


def as_texts(value: Any) -> list[str]:
    """Take one value, or several."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(each) for each in value]
    return [str(value)]
