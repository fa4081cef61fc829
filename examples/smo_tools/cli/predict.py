"""The command predict."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import Any

import smo

from .. import convert
from ..core import Model
from ..readers.delimited import Grid
from ..readers.libsvm_data import SparseData
from ..readers.problems import counted, listing
from ..tables import scores
from ..tables.model import Asked, TableModel
from ..tables.options import FOR_PREDICTION, Options
from ..tables.plan import plan_in
from . import files, matching, output
from .terminal import note

OPTIONS = [*FOR_PREDICTION, "drop_missing"]  # the arguments that train has too


def run_predict(args: Namespace) -> None:
    if args.output:
        files.check_destination(args.output, output.PREDICTION, "an earlier output", args.data, args.model)
    model = files.open_model(args.model, args.range)
    if args.probability and not getattr(model, "probability", False):
        model = convert.with_probabilities(model)
    asked, lines, source = read_asked(model, args)
    X = list(asked.rows.values())

    headings = [output.PREDICTION]
    if isinstance(model, smo.SVC) and (args.probability or (args.output and model.probability)):
        headings += [f"probability of {label}" for label in model.classes_]
        chances = model.predict_proba(X)
        predicted = best_classes(model, chances)
        results = [[str(label), *(f"{p:.6f}" for p in row)] for label, row in zip(predicted, chances)]
    else:
        predicted = plain_predictions(model, X, [lines[row] for row in asked.rows])
        results = [[f"{value:.10g}" if isinstance(model, smo.SVR) else str(value)] for value in predicted]
    by_row = dict(zip(asked.rows, results))
    results = [by_row.get(row, [""] * len(headings)) for row in range(len(lines))]

    if args.output:
        output.write(args.output, source, headings, results, numbers_from=0 if isinstance(model, smo.SVR) else 1)
        note(f"Saved {args.output}.")
    else:
        show(model, headings, results)
    if len(X) < len(lines):
        note(f"Left {counted(len(lines) - len(X), 'line')} empty, for incomplete rows.")
    for line in scores.against_cells(model, asked.answers, predicted):
        note(line)


def show(model: Model, headings: list[str], results: list[list[str]]) -> None:
    if isinstance(model, smo.SVC) and len(headings) > 1:
        note("Columns: label, then the probability of " + ", ".join(map(str, model.classes_)))
    sys.stdout.writelines("\t".join(filter(None, cells)) + "\n" for cells in results)
    sys.stdout.flush()


def read_asked(model: Model, args: Namespace) -> tuple[Asked, list[int], output.Source]:
    """Read the data file in the way that the training data was read. Also return each row's line, and its cells."""
    table = TableModel(model) if plan_in(model) else None
    data = files.read_data(args, table.plan.lone_text() if table else None, originals=bool(args.output))
    if isinstance(data, SparseData):
        rows = matching.rows_for(model, data, args.first_index, note)
        source = output.Source(["line", "label"], [[str(line), label] for line, label in zip(data.lines, data.labels)])
        return Asked(dict(enumerate(rows)), data.labels), data.lines, source
    table = table or TableModel(model)
    header = matching.header_for(table.plan, data, args.header)
    sheet = matching.under_plans_names(table.plan, files.sheet_of(data, header, args), header, note)
    asked = table.asked(sheet, Options.of({name: getattr(args, name) for name in OPTIONS}), note)
    lines = sheet.lines or []
    return asked, lines, source_of(data, data.rows[0] if header else sheet.names, lines)


def source_of(grid: Grid, headings: list[str], lines: list[int]) -> output.Source:
    return output.Source(headings, [grid.originals[line] for line in lines if grid.originals], grid.separator)


def plain_predictions(model: Model, X: list[Any], lines: list[int]) -> list[Any]:
    """Predict, and say where a converted classifier's source would settle a tie in another way."""
    origin = convert.origin_of(model)
    if not (isinstance(model, smo.SVC) and "tie_order" in origin):
        return model.predict(X)
    votes = model.decision_function(X)
    disputed = [lines[row] for row in convert.disputed_ties(model, votes)]
    if disputed:
        note(
            f"The votes are tied on line {listing(disputed)}. There the class with the higher scores won,"
            f" where {origin['library']} takes the one that it lists first."
        )
    return best_classes(model, votes)


def best_classes(model: smo.SVC, merits: list[list[float]]) -> list[Any]:
    classes = model.classes_
    return [classes[row.index(max(row))] for row in merits]
