"""The rows to learn from. Fills, categories and word weights are learned from a fold's training rows alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from .. import core
from ..readers.dates import parse_date
from .balance import Balance
from .encoders import UNSEEN, Categories, Dates, Encoder, Numbers, Words, gap_notes
from .plan import Plan, encoded
from .survey import Survey

SAMPLE = 100  # This many rows, evenly spread, are plenty to tell whether dates are in order.


class Dataset:
    """Rows that smo takes as they are, such as LIBSVM's, and their answers."""

    def __init__(self, task: str, answers: list[Any], rows: list[Any], notes: list[str]) -> None:
        self.task = task
        self.answers = answers
        self.rows = rows
        self.notes = notes  # about how they were read
        self.plan: Plan | None = None
        self.columns: list[str] = []  # the names of a table's columns
        self.group = ""  # the name of the column of subjects
        self.subjects: Sequence[Hashable] = []
        self.in_time_order = False
        self.fills: dict[str, float | None] = {}  # by feature, the number that stands for its gaps
        self.defaults: dict[str, Any] = {}  # the parameters that suit this kind of data
        self.balance: Balance | None = None  # scales the rows in place of smo, if they mix text with other columns

    def encode(self, train: Sequence[int], test: Sequence[int]) -> tuple[list[Any], list[Any]]:
        """Return the training rows and the test rows at these positions, as smo takes them."""
        return [self.rows[i] for i in train], [self.rows[i] for i in test]


class Table(Dataset):
    """The rows that a survey found."""

    def __init__(self, survey: Survey) -> None:
        sheet = survey.sheet
        self.values = [[values[row] for row in survey.used] for values in survey.values]
        self.encoders = encoders = learned(survey.encoders, self.values)
        refuse_clashes(encoders)
        answers = [survey.answers.values[row] for row in survey.used]
        rows = with_unseen(encoders, encoded(encoders, self.values))
        super().__init__(survey.answers.task, answers, rows, survey.report() + gap_notes(encoders, self.values))
        target = None if survey.target is None else sheet.names[survey.target]
        missing = survey.options.missing
        self.plan = Plan(sheet.names, any(sheet.headings), target, encoders, missing, survey.answers.decimal_comma)
        self.columns = [encoder.name for encoder in encoders]
        if survey.group is not None:
            self.group = sheet.names[survey.group]
            cells = sheet.column(survey.group)
            self.subjects = [cells[row].casefold() for row in survey.used]
        self.in_time_order = any(map(are_dates_in_order, zip(*sheet.rows[:: len(sheet.rows) // SAMPLE + 1])))
        with_gaps = [encoder for encoder, values in zip(encoders, self.values) if None in values]
        self.fills = {encoder.name: encoder.fill for encoder in with_gaps if isinstance(encoder, Numbers)}

        texts = [encoder.name for encoder in encoders if isinstance(encoder, Words)]
        others = [encoder for encoder in encoders if not isinstance(encoder, Words)]
        # Free text alone is already weighted, and is learned as well and much sooner by a linear classifier.
        self.defaults = {"kernel": "linear"} if self.task == "classify" and not others else {"scale": True}
        # A detector gets no Balance, since only smo's own scaling knows under which kernels its rows may be centred.
        if texts and others and self.task != "novelty":
            numbers = [name for each in others if isinstance(each, (Numbers, Dates)) for name in each.features()]
            self.balance = Balance(numbers, texts, len(others))

    def at(self, rows: Sequence[int]) -> list[list[Any]]:
        return [[values[i] for i in rows] for values in self.values]

    def encode(self, train: Sequence[int], test: Sequence[int]) -> tuple[list[Any], list[Any]]:
        if not test:
            return self.rows, []
        columns = self.at(train)
        encoders = learned(self.encoders, columns)
        return with_unseen(encoders, encoded(encoders, columns)), encoded(encoders, self.at(test))

    def scrambled(self, train: Sequence[int], test: Sequence[int]) -> Iterator[list[Any]]:
        """For each column, yield the test rows with that column's values taken from rows at random."""
        encoders = learned(self.encoders, self.at(train))
        donors = core.shuffled(range(len(self.rows)), 0)  # Values come from all the rows: a fold's may hardly vary.
        columns = self.at(test)
        for k, others in enumerate(self.at([donors[i] for i in test])):
            yield encoded(encoders, [*columns[:k], others, *columns[k + 1 :]])


def learned(encoders: list[Encoder], columns: list[list[Any]]) -> list[Encoder]:
    return [encoder.learn(values) for encoder, values in zip(encoders, columns)]


def refuse_clashes(encoders: list[Encoder]) -> None:
    """Refuse a column "sex=male" beside a column "sex", since they would share a feature."""
    uses = Counter(feature for encoder in encoders for feature in encoder.features())
    for feature, count in uses.items():
        if count > 1:
            raise ValueError(f"two columns would both give the feature {feature!r}; rename or ignore one")


def are_dates_in_order(cells: Sequence[str]) -> bool:
    """Say whether most cells are dates that rise or fall, with the day or with the month first."""
    found = list(filter(None, map(parse_date, cells))) if parse_date(cells[0]) or parse_date(cells[-1]) else []
    orders = [list(filter(None, dates)) for dates in zip(*found)]
    return any(2 * len(own) > len(cells) and own[0] != own[-1] and sorted(own) in (own, own[::-1]) for own in orders)


def with_unseen(encoders: list[Encoder], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give the first row each UNSEEN feature, as 0. A model knows only the features that some training row names."""
    for encoder in encoders:
        if isinstance(encoder, (Categories, Words)):
            rows[0].update({name: 0.0 for name in encoder.features() if name.endswith(UNSEEN) and name not in rows[0]})
    return rows
