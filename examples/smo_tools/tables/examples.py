"""Rows to learn from. Whatever it takes to make smo's rows of them is learned from the taught ones alone."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from .. import core
from .balance import Balance
from .encoders import UNSEEN, Categories, Dates, Encoder, Numbers, Words
from .plan import encoded
from .survey import Survey


class Examples:
    """Rows that smo takes as they are, such as LIBSVM's, and their answers."""

    def __init__(self, task: str, answers: list[Any], rows: list[Any]) -> None:
        self.task = task
        self.answers = answers
        self.rows = rows
        self.columns: list[str] = []  # the names of a table's
        self.group = ""  # the name of the column of subjects
        self.subjects: Sequence[Hashable] = []
        self.fills: dict[str, float | None] = {}  # by feature, what stands for the gaps that it has
        self.defaults: dict[str, Any] = {}  # the parameters that suit this kind of data
        self.balance: Balance | None = None  # scales the rows in place of smo, if they mix text with other columns

    def split(self, taught: Sequence[int], asked: Sequence[int]) -> tuple[list[Any], list[Any]]:
        """Return the rows at these two lists of positions."""
        return [self.rows[i] for i in taught], [self.rows[i] for i in asked]

    def scrambled(self, taught: Sequence[int], asked: Sequence[int]) -> Iterator[list[Any]]:
        """For each column, yield the asked rows with that column's values taken from rows at random."""
        return iter(())


class Table(Examples):
    """The rows that a survey found."""

    def __init__(self, survey: Survey) -> None:
        self.values = [[values[row] for row in survey.used] for values in survey.values]
        self.encoders = [learned(encoder, values) for encoder, values in zip(survey.encoders, self.values)]
        answers = [survey.answers.values[row] for row in survey.used]
        super().__init__(survey.answers.task, answers, with_unseen(self.encoders, encoded(self.encoders, self.values)))
        self.columns = [encoder.name for encoder in self.encoders]
        if survey.group is not None:
            self.group = survey.sheet.names[survey.group]
            cells = survey.sheet.column(survey.group)
            self.subjects = [cells[row].casefold() for row in survey.used]
        for encoder, values in zip(self.encoders, self.values):
            if isinstance(encoder, Numbers) and None in values:
                self.fills[encoder.name] = encoder.fill

        texts = [encoder.name for encoder in self.encoders if isinstance(encoder, Words)]
        others = [encoder for encoder in self.encoders if not isinstance(encoder, Words)]
        # Free text alone is already weighted, and is learned as well and much sooner by a linear classifier.
        self.defaults = {"kernel": "linear"} if self.task == "classify" and not others else {"scale": True}
        if texts and others and self.task != "novelty":  # There only smo knows which kernels let it centre a column.
            numbers = [name for each in others if isinstance(each, (Numbers, Dates)) for name in each.features()]
            self.balance = Balance(numbers, texts, len(others))

    def at(self, rows: Sequence[int]) -> list[list[Any]]:
        return [[values[i] for i in rows] for values in self.values]

    def split(self, taught: Sequence[int], asked: Sequence[int]) -> tuple[list[Any], list[Any]]:
        if not asked:
            return self.rows, []
        columns = self.at(taught)
        encoders = list(map(learned, self.encoders, columns))
        return with_unseen(encoders, encoded(encoders, columns)), encoded(encoders, self.at(asked))

    def scrambled(self, taught: Sequence[int], asked: Sequence[int]) -> Iterator[list[Any]]:
        encoders = list(map(learned, self.encoders, self.at(taught)))
        donors = core.shuffled(range(len(self.rows)), 0)  # of the whole table, since a stretch may hardly vary
        columns = self.at(asked)
        for k, others in enumerate(self.at([donors[i] for i in asked])):
            yield encoded(encoders, [*columns[:k], others, *columns[k + 1 :]])


def learned(encoder: Encoder, values: list[Any]) -> Encoder:
    return encoder.learn(values)


def with_unseen(encoders: list[Encoder], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A model knows only the names in its rows, and no training row has an unseen value. So one gets those as 0."""
    for encoder in encoders:
        if isinstance(encoder, (Categories, Words)):
            rows[0].update({name: 0.0 for name in encoder.features() if name.endswith(UNSEEN) and name not in rows[0]})
    return rows
