"""Learn from a table as it is, with its categories, gaps, amounts, dates and free text, and predict from its records.

    records = list(csv.DictReader(open("examples/penguins.csv", encoding="utf-8")))
    model = tables.fit(records, "species")
    model.save("model.json")
    tables.load("model.json").predict([{**records[0], "body_mass_g": None}])

A record is a dict from a column's name to its text, its number or None. The command line is a thin
layer on this package, so the two give the same answers.

    survey     decides what each column is, helped by column, questions, identifiers and answers
    encoders   turn a column into features, and the plan saves them with the model
    training   fits, tunes and holds rows out, helped by examples, dealing and balance
    reports    says how that went, helped by scores
    model      predicts
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from os import PathLike, fspath
from typing import Any

from ..core import Model
from ..readers.datafile import read_text
from ..readers.sheet import Record, Sheet, from_records
from . import reports, training
from .encoders import Encoder
from .examples import Table
from .model import TableModel
from .options import Note, Options
from .plan import Plan, model_in, with_plan
from .survey import Survey

__all__ = ["TableModel", "fit", "load"]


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
