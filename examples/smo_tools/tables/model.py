"""A model together with its plan, which turns a table's cells into the model's rows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

import smo

from ..core import Model
from ..readers.cells import is_gap
from ..readers.problems import Option, Problem, Problems, counted, listing
from ..readers.sheet import Record, Sheet, from_records
from . import reports, scores
from .column import Column
from .encoders import UNSEEN, Categories, Dates, Encoder, Numbers
from .options import Note, Options
from .plan import encoded, plan_of

MOST_MARKS = 10  # So many different odd cells are each offered as a mark for a gap. More are another kind of column.


class Questions(NamedTuple):
    """A file's rows as a model takes them."""

    rows: dict[int, Any]  # by position, without those that were dropped
    answers: list[str]  # for each of those rows; "" if it has none


class TableModel:
    """An smo model, which is `model`, and the plan that turns records into its rows."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.plan = plan_of(model)
        self.notes: list[str] = []  # what fit had to say

    def predict(self, records: Iterable[Record], **options: Any) -> list[Any]:
        """Return an answer for each record. Keys that the model does not use make no difference.

        The options are missing, day_first and month_first, as in fit.
        """
        return self.model.predict(self.rows(records, **options))

    def rows(self, records: Iterable[Record], **options: Any) -> list[Any]:
        """Return the records as rows, for the model's other methods or for an export of it."""
        return list(self.questions(from_records(records), asked_with(options)).rows.values())

    def report(self, records: Iterable[Record], **options: Any) -> str:
        """Return the command line's score for records that have the answers."""
        questions = self.questions(from_records(records), asked_with(options))
        predicted = self.model.predict(list(questions.rows.values()))
        lines = scores.against_cells(self.model, questions.answers, predicted)
        if not lines:
            raise ValueError(f"no record has an answer under {self.plan.target!r}")
        return "\n".join(lines)

    def save(self, path: str | PathLike[str]) -> None:
        self.model.save(path)

    def questions(self, sheet: Sheet, options: Options, note: Note = lambda text: None) -> Questions:
        plan = self.plan
        if not sheet.rows:
            return Questions({}, [])
        sheet = sheet.without(plan.missing + options.missing)
        columns = self.values(sheet, options)
        kept = list(range(len(sheet.rows)))
        if options.drop_missing:
            numbers = [values for encoder, values in zip(plan.encoders, columns) if isinstance(encoder, Numbers)]
            kept = [row for row in kept if all(values[row] is not None for values in numbers)]
            columns = [[values[row] for row in kept] for values in columns]
        reports.gaps(plan.encoders, columns, note)
        note_unseen(plan.encoders, columns, note)

        rows: list[Any] = encoded(plan.encoders, columns)
        if plan.lists:
            rows = [list(row.values()) for row in rows]
        answers = self.answers(sheet)
        return Questions(dict(zip(kept, rows)), [answers[row] for row in kept])

    def values(self, sheet: Sheet, options: Options) -> list[list[Any]]:
        """Return the values for each encoder, or raise all their problems."""
        columns: list[list[Any]] = []
        problems = []
        lacking = []
        for encoder in self.plan.encoders:
            k = sheet.find(encoder.name)
            if k is None:
                lacking.append(repr(encoder.name))
                continue
            column = Column(sheet, k)
            columns.append(column.values(suited(encoder, column, options)))
            problems += unreadable(encoder, column, columns[-1], options)
        if lacking:
            problems.insert(0, Problem(f"{sheet.source} has no column {listing(lacking)}, which the model needs"))
        if problems:
            raise Problems(*problems)
        return columns

    def answers(self, sheet: Sheet) -> list[str]:
        """Return the answers' cells, with any amounts written as plain numbers."""
        k = None if self.plan.target is None else sheet.find(self.plan.target)
        if k is None or k in sheet.absent:
            return [""] * len(sheet.rows)
        column = Column(sheet, k)
        if isinstance(self.model, smo.SVC) and isinstance(self.model.classes_[0], str):
            return column.cells
        encoder = Numbers(column.name, None, column.amounts.unit, self.plan.decimal_comma)
        values = column.values(suited(encoder, column, Options()))
        return [cell if value is None else f"{value:.17g}" for cell, value in zip(column.cells, values)]


def asked_with(options: dict[str, Any]) -> Options:
    for name in options.keys() - {"missing", "day_first", "month_first"}:
        raise ValueError(f"there is no such option as {name!r} here; there are missing, day_first and month_first")
    return Options.of(options)


def suited(encoder: Encoder, column: Column, options: Options) -> Encoder:
    """Return the encoder for a file that may be written in another way. What it does not settle is as in training."""
    if isinstance(encoder, Numbers) and (encoder.decimal_comma or "," in "".join(column.counts)):
        settled = column.amounts.decimal_comma()
        if settled is None and not column.amounts.whole_numbers() and column.sheet.has_decimal_commas:
            settled = None if encoder.unit else True
        return encoder if settled is None else replace(encoder, decimal_comma=settled)
    if isinstance(encoder, Dates):
        orders = [column.moments.day_first(), options.date_order(), encoder.day_first]
        return replace(encoder, day_first=next((order for order in orders if order is not None), None))
    return encoder


def unreadable(encoder: Encoder, column: Column, values: list[Any], options: Options) -> list[Problem]:
    """Return the problems of a column that must hold numbers or dates."""
    if None not in values:
        return []
    unread = list(dict.fromkeys(cell for cell, value in zip(column.cells, values) if value is None))
    odd = [cell for cell in unread if not is_gap(cell)]
    if isinstance(encoder, Dates):
        two_ways = set(column.moments.two_ways()).intersection(odd)
        if two_ways:
            text = "could have its day or its month first"
            return [column.problem_at(two_ways, text, Option("day_first"), Option("month_first"))]
        return as_gaps(column, odd, "is not a date")
    assert isinstance(encoder, Numbers)
    if odd and not encoder.lenient:
        return as_gaps(column, odd, f"is not a number in {encoder.unit!r}" if encoder.unit else "is not a number")
    if encoder.fill is None and not options.drop_missing:
        mends = [Option("drop_missing")] if column.sheet.lines else []
        return [column.problem_at(set(unread), "is a gap, and this model has nothing to fill it with", *mends)]
    return []


def as_gaps(column: Column, odd: list[str], text: str) -> list[Problem]:
    if len(odd) > MOST_MARKS:
        return [column.problem_at(set(odd), text, by_hand="write them as in training, or name each in --missing")]
    return [column.problem_at({cell}, text, Option("missing", cell), by_hand="correct it") for cell in odd]


def note_unseen(encoders: list[Encoder], columns: list[list[Any]], note: Note) -> None:
    for encoder, cells in zip(encoders, columns):
        if isinstance(encoder, Categories):
            unseen = [cell for cell in cells if encoder.value_of(cell) == UNSEEN]
            if unseen:
                rows = counted(len(unseen), "row")
                note(f"Column {encoder.name} has a value that training never saw in {rows}, such as {unseen[0]!r}.")
