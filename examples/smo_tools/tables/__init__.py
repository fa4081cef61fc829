"""Learn from a table as it is, with its categories, gaps, ids and free text, and predict from its records.

    records = list(csv.DictReader(open("examples/penguins.csv", encoding="utf-8")))
    model = tables.fit(records, "species")
    model.save("model.json")
    tables.load("model.json").predict([{**records[0], "body_mass_g": None}])

A record is a dict from a column's name to its text, its number or None. A plan says how records become
the rows that smo takes. It is saved in the model's metadata, under "table". The command line is a thin
layer on this file, so the two give the same answers.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import smo

from ..readers.cells import is_gap
from ..readers.datafile import read_text
from ..readers.problems import Option, Problem, Problems, counted, listing
from ..readers.sheet import Record, Sheet, from_records
from . import scores, training
from .balance import Balance
from .encoders import KINDS, UNSEEN, Categories, Encoder, Numbers, Words
from .options import Model, Note, Options
from .survey import Survey, is_odd, odd_cells

__all__ = ["TableModel", "fit", "load"]


# The plan: from a table's cells to smo's rows


@dataclass
class Plan:
    """What training found out about a table."""

    names: list[str]  # of all its columns; their numbers, from 1, if there was no header
    header: bool
    target: str | None
    encoders: list[Encoder]
    missing: list[str] = field(default_factory=list)  # the user's own marks for a gap
    decimal_comma: bool = False
    lists: bool = False  # whether the model takes lists, and not dicts

    def to_json(self) -> dict[str, Any]:
        kinds = {encoder: kind for kind, encoder in KINDS.items()}
        return {**vars(self), "encoders": [{"kind": kinds[type(each)], **asdict(each)} for each in self.encoders]}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Plan:
        encoders = [KINDS[each.pop("kind")](**each) for each in map(dict, saved["encoders"])]
        return cls(**{**saved, "encoders": encoders})

    def of_kind(self, kind: type[Encoder]) -> list[str]:
        return [encoder.name for encoder in self.encoders if isinstance(encoder, kind)]

    def lone_text(self) -> str | None:
        """Return the column's name, if the model learned from nothing but one column of free text."""
        first, *others = self.encoders
        return first.name if isinstance(first, Words) and not others else None


def cells_of(sheet: Sheet, k: int, is_numbers: bool) -> list[str]:
    return sheet.with_points(k) if is_numbers else sheet.column(k)


def encoded(encoders: list[Encoder], columns: list[list[str]], rows: Iterable[int]) -> list[dict[str, Any]]:
    """Return some of the columns' rows as smo's dict rows."""
    result = []
    for row in rows:
        features: dict[str, Any] = {}
        for encoder, cells in zip(encoders, columns):
            features.update(encoder.encode(cells[row]))
        result.append(features)
    return result


def complete(kinds: Iterable[type[Encoder]], columns: list[list[str]], rows: Iterable[int]) -> list[int]:
    """Return those of the rows that lack no number."""
    numbers = [cells for kind, cells in zip(kinds, columns) if kind is Numbers]
    return [row for row in rows if not any(is_gap(cells[row]) for cells in numbers)]


def note_gaps(encoders: list[Encoder], columns: list[list[str]], rows: Sequence[int], note: Note) -> None:
    gaps = {encoder.name: sum(is_gap(cells[row]) for row in rows) for encoder, cells in zip(encoders, columns)}
    places = [f"{name} ({count})" for name, count in gaps.items() if count]
    if places:
        note(f"Filled {counted(sum(gaps.values()), 'gap')} from the training rows: {listing(places)}.")


# Prediction


@dataclass
class Questions:
    """A file's rows as a model takes them."""

    rows: dict[int, Any]  # by position, without those that were dropped
    answers: list[str]  # for each of those rows; "" if it has none


class TableModel:
    """An smo model, which is `model`, and the plan that turns records into its rows."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.plan = plan_of(model)
        self.notes: list[str] = []  # what fit had to say

    def predict(self, records: Iterable[Record]) -> list[Any]:
        """Return an answer for each record. Keys that the model does not use make no difference."""
        return self.model.predict(self.rows(records))

    def rows(self, records: Iterable[Record]) -> list[Any]:
        """Return the records as rows, for the model's other methods or for an export of it."""
        return list(self.questions(from_records(records)).rows.values())

    def report(self, records: Iterable[Record]) -> str:
        """Return the command line's score for records that have the answers."""
        questions = self.questions(from_records(records))
        predicted = self.model.predict(list(questions.rows.values()))
        lines = scores.against_cells(self.model, questions.answers, predicted)
        if not lines:
            raise ValueError(f"no record has an answer under {self.plan.target!r}")
        return "\n".join(lines)

    def save(self, path: str | Path) -> None:
        self.model.save(path)

    def questions(self, sheet: Sheet, drop_missing: bool = False, note: Note = lambda text: None) -> Questions:
        plan = self.plan
        if not sheet.rows:
            return Questions({}, [])
        sheet = sheet.read_as(plan.missing, plan.decimal_comma)
        columns = self.columns(sheet, drop_missing)
        kept: Sequence[int] = range(len(sheet.rows))
        if drop_missing:
            kept = complete(map(type, plan.encoders), columns, kept)
        note_gaps(plan.encoders, columns, kept, note)
        note_unseen(plan.encoders, columns, note)

        rows: list[Any] = encoded(plan.encoders, columns, kept)
        if plan.lists:
            rows = [list(row.values()) for row in rows]
        answers = self.answers(sheet)
        return Questions(dict(zip(kept, rows)), [answers[row] for row in kept])

    def columns(self, sheet: Sheet, drop_missing: bool) -> list[list[str]]:
        """Return the cells for each encoder, or raise all their problems."""
        columns = []
        problems = []
        lacking = []
        for encoder in self.plan.encoders:
            k = sheet.find(encoder.name)
            if k is None:
                lacking.append(repr(encoder.name))
                continue
            columns.append(cells_of(sheet, k, isinstance(encoder, Numbers)))
            if isinstance(encoder, Numbers):
                problems += unreadable(sheet, k, columns[-1], takes_gaps=drop_missing or encoder.fill is not None)
        if lacking:
            problems.insert(0, Problem(f"{sheet.source} has no column {listing(lacking)}, which the model needs"))
        if problems:
            raise Problems(*problems)
        return columns

    def answers(self, sheet: Sheet) -> list[str]:
        k = None if self.plan.target is None else sheet.find(self.plan.target)
        if k is None or k in sheet.absent:
            return [""] * len(sheet.rows)
        return sheet.with_points(k)


def unreadable(sheet: Sheet, k: int, cells: list[str], takes_gaps: bool) -> list[Problem]:
    """Return the problems of a column that must hold numbers."""
    problems = [odd_cells(sheet, k, cells)] if any(map(is_odd, cells)) else []
    gap = next((row for row, cell in enumerate(cells) if is_gap(cell)), None)
    if gap is not None and not takes_gaps:
        text = f"{sheet.place(gap, k)}: the number is missing, and this model has nothing to fill it with"
        problems.append(Problem(text, Option("drop_missing")) if sheet.lines else Problem(text))
    return problems


def note_unseen(encoders: list[Encoder], columns: list[list[str]], note: Note) -> None:
    for encoder, cells in zip(encoders, columns):
        if isinstance(encoder, Categories):
            unseen = [cell for cell in cells if encoder.value_of(cell) == UNSEEN]
            if unseen:
                rows = counted(len(unseen), "row")
                note(f"Column {encoder.name} has a value that training never saw in {rows}, such as {unseen[0]!r}.")


# Training


def fit(records: Iterable[Record], target: str | None = None, **options: Any) -> TableModel:
    """Return a model of the records, as the command line's train does. What that would print is in its `notes`.

    The options are the command line's, such as task="regress", ignore=["Name"], folds=5 and C=10.
    """
    sheet = from_records(records)
    if not sheet.rows or not sheet.names:
        raise ValueError("there are no records to learn from")
    notes: list[str] = []
    fitted = TableModel(train(sheet, Options.of({"target": target, **options}), notes.append))
    fitted.notes = notes
    return fitted


def train(sheet: Sheet, options: Options, note: Note) -> Model:
    """Return a model of the sheet, with its plan inside."""
    sheet = sheet.read_as(options.missing)
    survey = Survey(sheet, options)
    table = TrainingTable(survey, options.drop_missing)
    refuse_clashes(table.encoders)
    target = None if survey.target is None else sheet.names[survey.target]
    plan = Plan(sheet.names, any(sheet.headings), target, table.encoders, options.missing, sheet.decimal_comma)

    answers = [survey.answers.values[row] for row in table.used]
    task = survey.answers.task
    examples = training.Examples(task, answers, table.split, suitable_parameters(plan, task), balance_for(plan, task))
    training.check(examples, options)
    describe(plan, survey, table, note)
    return with_plan(training.train(examples, options, note), plan)


class TrainingTable:
    """The columns to learn from, and the rows of them that are used."""

    def __init__(self, survey: Survey, drop_missing: bool) -> None:
        self.kinds = {survey.sheet.names[k]: KINDS[kind] for k, kind in survey.kinds.items()}
        self.columns = [cells_of(survey.sheet, k, kind == "numbers") for k, kind in survey.kinds.items()]
        self.used = list(survey.answers.values)
        if drop_missing:
            self.used = complete(self.kinds.values(), self.columns, self.used)
        if len(self.used) < 2:
            raise ValueError(f"{survey.sheet.source} has fewer than two complete rows to learn from")
        self.encoders = self.learn(self.used)

    def learn(self, rows: Sequence[int]) -> list[Encoder]:
        named = zip(self.kinds.items(), self.columns)
        return [kind.learn(name, [cells[row] for row in rows]) for (name, kind), cells in named]

    def split(self, taught: Sequence[int], asked: Sequence[int]) -> tuple[list[Any], list[Any]]:
        taught_rows = [self.used[i] for i in taught]
        encoders = self.encoders if taught_rows == self.used else self.learn(taught_rows)
        X = encoded(encoders, self.columns, taught_rows)
        for encoder in encoders:  # A model knows only the names in its rows, and no row has an unseen value.
            X[0].update({name: 0.0 for name in encoder.features() if name.endswith(UNSEEN) and name not in X[0]})
        return X, encoded(encoders, self.columns, [self.used[i] for i in asked])


def refuse_clashes(encoders: list[Encoder]) -> None:
    """Refuse a column "sex=male" beside a column "sex", since they would share a feature."""
    uses = Counter(feature for encoder in encoders for feature in encoder.features())
    for feature, count in uses.items():
        if count > 1:
            raise ValueError(f"two columns would both give the feature {feature!r}; rename or ignore one")


def suitable_parameters(plan: Plan, task: str) -> dict[str, Any]:
    """Free text alone is already weighted, and is learned as well and much sooner by a linear classifier."""
    if task == "classify" and len(plan.of_kind(Words)) == len(plan.encoders):
        return {"kernel": "linear"}
    return {"scale": True}


def balance_for(plan: Plan, task: str) -> Balance | None:
    """Novelty detection is left to smo, which knows which kernels let it centre a column."""
    texts = plan.of_kind(Words)
    if task == "novelty" or len(texts) in (0, len(plan.encoders)):
        return None
    return Balance(plan.of_kind(Numbers), plan.of_kind(Categories), texts)


def describe(plan: Plan, survey: Survey, table: TrainingTable, note: Note) -> None:
    sheet = survey.sheet
    marks = {Numbers: "", Categories: " (text)", Words: " (words)"}
    columns = [encoder.name + marks[type(encoder)] for encoder in plan.encoders]
    note(f"Target: {plan.target or 'none'}. Columns: {listing(columns)}.")
    if survey.left_out:
        ids = listing(map(sheet.label, survey.left_out))
        note(f"Left out {ids}, as row numbers or ids. To learn from one, name it in --keep.")
    training.note_skipped(len(sheet.rows) - len(survey.answers.values), "with no answer", note)
    training.note_skipped(len(survey.answers.values) - len(table.used), "with a number missing", note)
    note_gaps(plan.encoders, table.columns, table.used, note)


# The plan in the model's file


def with_plan(model: Model, plan: Plan) -> Model:
    """Return the model with the plan in its metadata. It refuses a row that lacks a number or has a strange name."""
    document = json.loads(model.dumps())
    document["metadata"] = {**model.metadata, "table": plan.to_json()}
    if document["form"] == "dict":
        numbers = set(plan.of_kind(Numbers))
        document["required"] = [k for k, name in enumerate(document["names"]) if name in numbers]
    return smo.loads(json.dumps(document))


def load(path: str | Path) -> TableModel:
    """Read a model that fit or the command line saved, or one that smo saved from columns of numbers."""
    try:
        return TableModel(model_in(read_text(str(path))))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def model_in(text: str) -> Model:
    """Return the model in the text of a file. Version 1.0 kept a table's layout beside it, which becomes a plan."""
    model = smo.loads(text)
    layout = json.loads(text).get("table")
    if layout is None:
        return model
    try:
        return with_plan(model, plan_from_layout(layout, model))
    except (KeyError, TypeError, AttributeError):
        raise ValueError('its "table" is damaged') from None


def plan_from_layout(layout: dict[str, Any], model: Model) -> Plan:
    """A layout has nothing to fill a gap with, so the support vectors stand in for the training rows."""
    vectors = model.support_vectors_ or [{}]
    encoders: list[Encoder] = [
        Numbers(name, median(row.get(name, 0.0) for row in vectors)) for name in layout["numbers"]
    ]
    encoders += [Categories(name, values, "", marks_unseen=False) for name, values in layout["categories"].items()]
    return Plan(layout["names"], layout["header"], layout["target"], encoders, decimal_comma=layout["decimal_comma"])


def plan_of(model: Model) -> Plan:
    if "table" not in model.metadata:
        return plan_of_numbers(json.loads(model.dumps()))
    try:
        return Plan.from_json(model.metadata["table"])
    except (KeyError, TypeError, ValueError):
        raise ValueError('the "table" in the model\'s metadata is damaged') from None


def plan_of_numbers(document: dict[str, Any]) -> Plan:
    """Return the plan for a model that Python code trained. Its columns are numbers, and the answers may follow."""
    width = len(document["shift"])
    names = document["names"]
    by_position = names is None or names == list(range(width))
    if document["form"] == "dict" and not by_position:
        raise ValueError("the model was trained on LIBSVM data or dict rows, and not on a table")
    names = [str(k + 1) for k in range(width)] if by_position else [str(name) for name in names]
    encoders: list[Encoder] = [Numbers(name, None) for name in names]
    return Plan([*names, "answer"], not by_position, "answer", encoders, lists=document["form"] != "table")
