"""A model together with its plan, which turns a table's cells into the model's rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from typing import Any, NamedTuple

import smo

from ..core import Model
from ..readers.cells import is_gap
from ..readers.datafile import read_text
from ..readers.problems import Option, Problem, Problems, counted, listing
from ..readers.sheet import Record, Sheet, from_records
from . import questions, reports, scores, training
from .column import Column
from .encoders import UNSEEN, Categories, Dates, Encoder, Numbers
from .examples import Table
from .options import FOR_PREDICTION, Note, Options
from .plan import Plan, complete_rows, encoded, model_in, plan_in, plan_of_numbers, with_plan
from .survey import Survey


class Asked(NamedTuple):
    """A file's rows as a model takes them."""

    rows: dict[int, Any]  # by position, without those that were dropped
    answers: list[str]  # for each of those rows; "" if it has none


class TableModel:
    """An smo model, which is `model`, and the plan that turns records into its rows."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.plan = plan_in(model) or plan_of_numbers(model)
        self.notes: list[str] = []  # what fit had to say

    def predict(self, records: Iterable[Record], **options: Any) -> list[Any]:
        """Return an answer for each record. Keys that the model does not use make no difference.

        The options are missing, numbers, decimal_comma, day_first and month_first, as in fit.
        """
        return self.model.predict(self.rows(records, **options))

    def rows(self, records: Iterable[Record], **options: Any) -> list[Any]:
        """Return the records as rows, for the model's other methods or for an export of it."""
        return list(self.asked(from_records(records), asked_with(options)).rows.values())

    def report(self, records: Iterable[Record], **options: Any) -> str:
        """Return the command line's score for records that have the answers."""
        asked = self.asked(from_records(records), asked_with(options))
        predicted = self.model.predict(list(asked.rows.values()))
        lines = scores.against_cells(self.model, asked.answers, predicted)
        if not lines:
            raise ValueError(f"no record has an answer under {self.plan.target!r}")
        return "\n".join(lines)

    def save(self, path: str | PathLike[str]) -> None:
        self.model.save(path)

    def asked(self, sheet: Sheet, options: Options, note: Note = lambda text: None) -> Asked:
        plan = self.plan
        if not sheet.rows:
            return Asked({}, [])
        sheet = sheet.without(plan.missing + options.missing)
        columns = self.values(sheet, options)
        kept = list(range(len(sheet.rows)))
        if options.drop_missing:
            kept = complete_rows(plan.encoders, columns, kept)
            columns = [[values[row] for row in kept] for values in columns]
        reports.gaps(plan.encoders, columns, note)
        note_unseen(plan.encoders, columns, note)

        rows: list[Any] = encoded(plan.encoders, columns)
        if plan.lists:
            rows = [list(row.values()) for row in rows]
        answers = self.answers(sheet)
        return Asked(dict(zip(kept, rows)), [answers[row] for row in kept])

    def values(self, sheet: Sheet, options: Options) -> list[list[Any]]:
        """Return the values for each encoder, or raise all their problems."""
        columns = []
        problems = []
        lacking = []
        for encoder in self.plan.encoders:
            k = sheet.find(encoder.name)
            if k is None:
                lacking.append(repr(encoder.name))
                continue
            values: list[Any] = sheet.column(k)
            own: list[Problem] = []
            if isinstance(encoder, Numbers):
                values, own = read_numbers(encoder, Column(sheet, k), options)
            elif isinstance(encoder, Dates):
                values, own = read_dates(encoder, Column(sheet, k), options)
            columns.append(values)
            problems += own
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
        values, _ = read_numbers(encoder, column, Options())
        return [cell if value is None else f"{value:.17g}" for cell, value in zip(column.cells, values)]


def fit(records: Iterable[Record], target: str | None = None, **options: Any) -> TableModel:
    """Return a model of the records, as the command line's train does. What that would print is in its `notes`.

    The options are the command line's, such as task="regress", ignore=["Name"], folds=5 and C=10.
    """
    checked = Options.of({"target": target, **options})
    sheet = from_records(records)
    if not sheet.rows or not sheet.names:
        raise ValueError("there are no records to learn from")
    notes: list[str] = []
    fitted = TableModel(train(sheet, checked, notes.append))
    fitted.notes = notes
    return fitted


def load(path: str | PathLike[str]) -> TableModel:
    """Read a model that fit or the command line saved, or one that smo saved from columns of numbers."""
    try:
        return TableModel(model_in(read_text(fspath(path))))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def train(sheet: Sheet, options: Options, note: Note, map: training.Map = map) -> Model:
    """Return a model of the sheet, with its plan inside."""
    survey = Survey(sheet.without(options.missing), options)
    table = Table(survey)
    refuse_clashes(table.encoders)
    training.check(table, options)
    reports.columns(survey, table, note)
    target = None if survey.target is None else sheet.names[survey.target]
    plan = Plan(sheet.names, any(sheet.headings), target, table.encoders, options.missing, survey.answers.decimal_comma)
    return with_plan(training.train(table, options, note, map), plan)


def refuse_clashes(encoders: list[Encoder]) -> None:
    """Refuse a column "sex=male" beside a column "sex", since they would share a feature."""
    uses = Counter(feature for encoder in encoders for feature in encoder.features())
    for feature, count in uses.items():
        if count > 1:
            raise ValueError(f"two columns would both give the feature {feature!r}; rename or ignore one")


def asked_with(options: dict[str, Any]) -> Options:
    for name in options:
        if name not in FOR_PREDICTION:
            raise ValueError(f"there is no such option as {name!r} here; there are {listing(FOR_PREDICTION)}")
    return Options.of(options)


# A file to predict from may be written in another way. What neither it nor the user settles is as in training.


def read_numbers(trained: Numbers, column: Column, options: Options) -> tuple[list[Any], list[Problem]]:
    """Return the values of a column that must hold numbers, and its problems."""
    told_numbers = column.k in column.sheet.chosen(options.numbers)
    told_commas = column.k in column.sheet.chosen(options.decimal_comma)
    amounts = column.amounts
    settled = True if told_commas else amounts.decimal_comma()
    problems = []
    if settled is None and amounts.two_ways():
        settled = trained.decimal_comma or (not trained.unit and questions.has_commas_by_its_file(column))
        if not settled and (trained.decimal_comma is None or column.sheet.has_decimal_commas):
            problems = questions.thousands_points(column)
    elif trained.decimal_comma is not None and settled not in (None, trained.decimal_comma):
        deciders = [cell for cell, found in amounts.own().items() if found.value(trained.decimal_comma) is None]
        as_trained = column.option("decimal_comma" if trained.decimal_comma else "numbers")
        problems = overruling(column, deciders, amounts.two_ways(), as_trained)
    if told_numbers and trained.decimal_comma is False and problems:
        settled = False
    if told_numbers or told_commas:
        problems = []
    values = column.values(replace(trained, decimal_comma=settled))

    unread = unread_cells(column, values)
    odd = [cell for cell in unread if not is_gap(cell)]
    if odd and not (trained.lenient or told_numbers):
        text = f"is not a number in {trained.unit!r}" if trained.unit else "is not a number"
        mends = [questions.as_missing(column, odd[0])] if len(odd) == 1 else []
        problems.append(column.problem_at(set(odd), text, *mends, column.option("numbers"), by_hand="correct it"))
    elif unread and trained.fill is None and not options.drop_missing:
        mends = [Option("drop_missing")] if column.sheet.lines else []
        problems.append(column.problem_at(set(unread), "is a gap, and this model has nothing to fill it with", *mends))
    return values, problems


def read_dates(trained: Dates, column: Column, options: Options) -> tuple[list[Any], list[Problem]]:
    """Return the values of a column that must hold dates, and its problems."""
    moments = column.moments
    orders = [options.date_order(), moments.day_first(), trained.day_first]
    day_first = next((order for order in orders if order is not None), None)
    values = column.values(replace(trained, day_first=day_first))
    problems = questions.day_or_month(column) if day_first is None else []
    if options.date_order() is None and trained.day_first not in (None, day_first):
        deciders = [cell for cell in moments.odd(trained.day_first) if cell in moments.found]
        as_trained = Option("day_first" if trained.day_first else "month_first")
        problems += overruling(column, deciders, moments.two_ways(), as_trained)
    odd = [cell for cell in column.counts if cell not in moments.found]
    return values, problems + questions.odd_dates(column, odd)


def overruling(column: Column, deciders: list[str], two_ways: list[str], as_trained: Option) -> list[Problem]:
    """Ask before a few cells that are written unlike training's change how as many others are read."""
    if len(deciders) > len(two_ways) or not two_ways:
        return []
    text = f"is not written as in training, so {two_ways[0]!r} could be read in two ways"
    return [column.problem_at(set(deciders), text, as_trained, by_hand="write the column in one way")]


def unread_cells(column: Column, values: list[Any]) -> list[str]:
    return list(dict.fromkeys(cell for cell, value in zip(column.cells, values) if value is None))


def note_unseen(encoders: list[Encoder], columns: list[list[Any]], note: Note) -> None:
    for encoder, cells in zip(encoders, columns):
        if isinstance(encoder, Categories):
            unseen = [cell for cell in cells if encoder.value_of(cell) == UNSEEN]
            if unseen:
                rows = counted(len(unseen), "row")
                note(f"Column {encoder.name} has a value that training never saw in {rows}, such as {unseen[0]!r}.")
