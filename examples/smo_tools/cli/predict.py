"""The command predict."""

from __future__ import annotations

import sys
from argparse import Namespace
from dataclasses import replace
from typing import Any

import smo

from .. import convert
from ..core import Model
from ..readers.libsvm import SparseData
from ..readers.questions import counted, listing
from ..readers.sheet import Sheet
from ..tables import scores
from ..tables.encoders import Words
from ..tables.model import Batch, TableModel
from ..tables.options import FOR_PREDICTION, Options
from ..tables.plan import plan_in
from . import data, files, matching, output
from .terminal import note

OPTIONS = [*FOR_PREDICTION, "drop_missing"]  # These arguments are Options, as in train.


def run_predict(args: Namespace) -> None:
    if args.output:
        files.check_destination(args.output, output.PREDICTION, "an earlier output", args.data, args.model)
    model, batch, source = read(args)
    for text in batch.notes + [f"warning: {text}" for text in batch.warnings]:
        note(text)
    X = list(batch.rows.values())
    lines = source.lines

    headings = [output.PREDICTION]
    if isinstance(model, smo.SVC) and (args.probability or (args.output and model.probability)):
        headings += [f"probability of {label}" for label in model.classes_]
        if not args.output:
            note("Columns: label, then the probability of " + ", ".join(map(str, model.classes_)))
        chances = model.predict_proba(X)
        predicted = best_classes(model, chances)
        results = [[str(label), *(f"{p:.6f}" for p in row)] for label, row in zip(predicted, chances)]
    else:
        predicted = plain_predictions(model, X, [lines[row] for row in batch.rows])
        results = [[f"{value:.10g}" if isinstance(model, smo.SVR) else str(value)] for value in predicted]
    by_row = dict(zip(batch.rows, results))
    results = [by_row.get(row, [""] * len(headings)) for row in range(len(lines))]

    if args.output:
        numbers_from = 0 if isinstance(model, smo.SVR) else 1
        output.write(args.output, source, [headings, *results], numbers_from, batch.decimal_comma)
        note(f"Saved {args.output}.")
    else:
        sys.stdout.writelines("\t".join(filter(None, cells)) + "\n" for cells in results)
        sys.stdout.flush()
    if len(X) < len(lines):
        note(f"Left {counted(len(lines) - len(X), 'line')} empty, for incomplete rows.")
    for line in scores.against_cells(model, batch.answers, predicted):
        note(line)


def read(args: Namespace) -> tuple[Model, Batch, Sheet]:
    """Return the model, its rows, and the file's cells for --output. Every question about the file is raised here."""
    model = files.open_model(args.model, args.range)
    if args.probability and not getattr(model, "probability", False):
        model = convert.with_probabilities(model)
    reading = {"trained_encoding": model.metadata.get(data.ENCODING), "originals": bool(args.output)}
    plan = plan_in(model)
    if plan and len(plan.encoders) == 1:
        reading.update(lone_column=plan.encoders[0].name, is_free_text=bool(plan.of_kind(Words)))
    found = data.read(args, **reading)
    if isinstance(found, SparseData):
        rows = matching.rows_for(model, found, args.first_index, note)
        cells = [[str(line), label] for line, label in zip(found.lines, found.labels)]
        source = Sheet(found.path, ["line", "label"], cells, found.lines)
        return model, Batch(dict(enumerate(rows)), found.labels), source

    table = TableModel(model)
    header = output.take_off_results(found) or matching.header_for(table.plan, found, args.header)
    sheet = matching.under_plans_names(table.plan, data.sheet_of(found, header, args), header, note)
    batch = table.read_sheet(sheet, Options.of({name: getattr(args, name) for name in OPTIONS}))
    cells = [found.originals[line] for line in sheet.lines if args.output]
    headings = found.originals.get(found.lines[0], []) if header else sheet.names
    return model, batch, replace(sheet, headings=headings, rows=cells)


def plain_predictions(model: Model, X: list[Any], lines: list[int]) -> list[Any]:
    """Predict, and say where a converted classifier's source would settle a tie in another way."""
    origin = convert.origin_of(model)
    if not (isinstance(model, smo.SVC) and "tie_order" in origin):
        return model.predict(X)
    votes = model.decision_function(X)
    places = [model.classes_.index(label) for label in origin["tie_order"]]
    disputed = []
    for line, own in zip(lines, votes):
        counts = [round(score) for score in own]  # A score is within a third of the class's votes.
        if max(places, key=counts.__getitem__) != own.index(max(own)):
            disputed.append(line)
    if disputed:
        note(
            f"The votes are tied on line {listing(disputed)}. There the class with the higher scores won,"
            f" where {origin['library']} takes the one that it lists first."
        )
    return best_classes(model, votes)


def best_classes(model: smo.SVC, votes_or_chances: list[list[float]]) -> list[Any]:
    classes = model.classes_
    return [classes[row.index(max(row))] for row in votes_or_chances]
