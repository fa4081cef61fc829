"""A model together with its plan, which turns a table's cells into the model's rows."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from os import PathLike
from typing import Any, NamedTuple

import smo

from ..core import Model
from ..readers.questions import Option, Questions, counted, in_keywords, listing
from ..readers.sheet import Record, Sheet, from_records
from . import drift, formats, scores, training
from .column import Column
from .dataset import Table
from .encoders import UNSEEN, Categories, Dates, Encoder, Numbers, gap_notes
from .options import FOR_PREDICTION, Options
from .plan import complete_rows, encoded, model_in, plan_in, plan_of_numbers
from .survey import Survey


class Batch(NamedTuple):
    """The rows to predict, as a model takes them."""

    rows: dict[int, Any]  # by position, without those that were dropped
    answers: list[str]  # for each of those rows; "" if it has none
    notes: list[str] = []  # counts of gaps and new values, which ordinary files have too
    warnings: list[str] = []  # the ways in which the rows are unlike training's
    decimal_comma: bool | None = None  # as the model's columns of numbers show, or else the answers; None if neither


class TableModel:
    """An smo model, which is `model`, and the plan that turns records into its rows."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.plan = plan_in(model) or plan_of_numbers(model)
        self.notes: list[str] = []  # what fit had to say

    def predict(self, records: Iterable[Record], **options: Any) -> list[Any]:
        """Return an answer for each record, and warn of columns that are unlike training's. Unused keys are ignored.

        The options are missing, numbers, decimal_comma, day_first and month_first, as in fit.
        """
        return self.model.predict(list(self.read_records(records, options).rows.values()))

    def rows(self, records: Iterable[Record], **options: Any) -> list[Any]:
        """Return the records as rows, for the model's other methods or for an export of it."""
        return list(self.read_records(records, options).rows.values())

    def report(self, records: Iterable[Record], **options: Any) -> str:
        """Return the command line's score for records that have the answers."""
        batch = self.read_records(records, options)
        lines = scores.against_cells(self.model, batch.answers, self.model.predict(list(batch.rows.values())))
        if not lines:
            raise ValueError(f"no record has an answer under {self.plan.target!r}")
        return in_keywords("\n".join(lines))

    def save(self, path: str | PathLike[str]) -> None:
        self.model.save(path)

    def read_records(self, records: Iterable[Record], options: dict[str, Any]) -> Batch:
        batch = self.read_sheet(from_records(records), Options.of(options, FOR_PREDICTION))
        for text in batch.warnings:
            warnings.warn(text, stacklevel=3)  # The warning names the line that called predict, rows or report.
        return batch

    def read_sheet(self, sheet: Sheet, options: Options) -> Batch:
        """Return a sheet's rows, or raise the questions about all its columns."""
        plan = self.plan
        if not sheet.rows:
            return Batch({}, [])
        sheet = sheet.without(plan.missing + options.missing)
        lacking = [repr(encoder.name) for encoder in plan.encoders if sheet.find(encoder.name) is None]
        if lacking:
            raise ValueError(f"{sheet.source} has no column {listing(lacking)}, which the model needs")
        columns = [Column(sheet, sheet.position(encoder.name), options) for encoder in plan.encoders]
        values = list(map(read_column, plan.encoders, columns))
        questions = [question for column in columns for question in column.questions]
        if questions:
            raise Questions(*questions)

        kept = list(range(len(sheet.rows)))
        if options.drop_missing:
            kept = complete_rows(plan.encoders, values, kept)
            values = [[own[row] for row in kept] for own in values]
        rows: list[Any] = encoded(plan.encoders, values)
        if plan.lists:
            rows = [list(row.values()) for row in rows]
        k = None if plan.target is None else sheet.find(plan.target)
        target = None if k is None or k in sheet.absent else Column(sheet, k, Options())
        answers = self.answers(target) if target else [""] * len(sheet.rows)
        notes = gap_notes(plan.encoders, values) + unseen_notes(plan.encoders, values)
        unlike = [note for column in columns for note in column.notes]
        unlike += drift.warnings(self.model, plan.encoders, values)
        numbers = [column for column, encoder in zip(columns, plan.encoders) if isinstance(encoder, Numbers)]
        marks = (column.amounts.proven for column in [*numbers, target] if column)
        decimal_comma = next((mark for mark in marks if mark is not None), None)
        return Batch(dict(zip(kept, rows)), [answers[row] for row in kept], notes, unlike, decimal_comma)

    def answers(self, column: Column) -> list[str]:
        """Return the answers' cells, with any amounts written as plain numbers."""
        if isinstance(self.model, smo.SVC) and isinstance(self.model.classes_[0], str):
            return column.cells
        trained = Numbers(column.name, None, column.amounts.unit, self.plan.decimal_comma, lenient=True)
        values = column.values(formats.numbers(column, trained))
        return [cell if value is None else f"{value:.17g}" for cell, value in zip(column.cells, values)]


def read_column(trained: Encoder, column: Column) -> list[Any]:
    """Return the values of a column to predict from. Any questions and notes are left in the column."""
    if isinstance(trained, Dates):
        return column.values(formats.dates(column, trained))
    if not isinstance(trained, Numbers):
        return column.cells
    values = column.values(formats.numbers(column, trained))
    if trained.fill is None and None in values and not (column.options.drop_missing or column.questions):
        gaps = [cell for cell, value in zip(column.cells, values) if value is None]
        mends = [Option("drop_missing")] if column.sheet.lines else []
        column.ask_about(gaps, "is a gap, and this model has nothing to fill it with", *mends)
    return values


def unseen_notes(encoders: list[Encoder], columns: list[list[Any]]) -> list[str]:
    notes = []
    for encoder, cells in zip(encoders, columns):
        unseen = [cell for cell in cells if isinstance(encoder, Categories) and encoder.value_of(cell) == UNSEEN]
        if unseen:
            rows = counted(len(unseen), "row")
            notes.append(f"Column {encoder.name} has a value that training never saw in {rows}, such as {unseen[0]!r}.")
    return notes


def fit(records: Iterable[Record], target: str | None = None, **options: Any) -> TableModel:
    """Return a model of the records, as the command line's train does. What that would print is in its `notes`.

    The options are the command line's, such as task="regress", ignore=["Name"], folds=5 and C=10.
    """
    sheet = from_records(records)
    if not sheet.rows or not sheet.names:
        raise ValueError("there are no records to learn from")
    notes: list[str] = []
    try:
        checked = Options.of({"target": target, **options})
        fitted = TableModel(training.train(Table(Survey(sheet, checked)), checked, notes.append))
    except ValueError as error:
        error.args = tuple(in_keywords(part) if isinstance(part, str) else part for part in error.args)
        raise
    fitted.notes = list(map(in_keywords, notes))
    return fitted


def load(path: str | PathLike[str]) -> TableModel:
    """Read a model that fit or the command line saved, or one that smo saved from columns of numbers."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            return TableModel(model_in(file.read()))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
