"""Tell the user what training made of a table, and how well its model does."""

from __future__ import annotations

from collections import Counter
from typing import Any

import smo

from .. import core
from ..core import Model
from ..readers.cells import is_gap
from ..readers.problems import MOST_LISTED, counted, listing
from . import scores
from .encoders import Categories, Dates, Encoder, Numbers, Words
from .examples import Examples, Table
from .options import Note, Options
from .survey import Survey

RARE = 10  # A class is rare if another has this many times its rows.
MARKS = {Numbers: "", Categories: " (text)", Words: " (words)", Dates: " (dates)"}


def columns(survey: Survey, table: Table, note: Note) -> None:
    """Say what each column became. Only a long list of plain numbers is cut short."""
    sheet = survey.sheet
    target = "none" if survey.target is None else sheet.names[survey.target]
    named = [each for k, each in enumerate(table.encoders) if k < MOST_LISTED or not isinstance(each, Numbers)]
    text = ", ".join(encoder.name + MARKS[type(encoder)] for encoder in named)
    if len(named) < len(table.encoders):
        text += f" and {counted(len(table.encoders) - len(named), 'more column')} of numbers"
    note(f"Target: {target}. Columns: {text}.")
    for guess in survey.guesses:
        note(guess)
    if survey.ids:
        ids = listing(map(sheet.label, survey.ids))
        note(f"Left out {ids}, as row numbers or ids. To learn from one, name it in --keep.")
    skipped(len(sheet.rows) - len(survey.answers.values), "with no answer", note)
    skipped(len(survey.answers.values) - len(survey.used), "with a number missing", note)
    gaps(table.encoders, table.values, note)


def skipped(count: int, reason: str, note: Note) -> None:
    if count:
        note(f"Skipped {counted(count, 'row')} {reason}.")


def gaps(encoders: list[Encoder], columns: list[list[Any]], note: Note) -> None:
    counts = {}
    for encoder, values in zip(encoders, columns):
        is_text = isinstance(encoder, (Categories, Words))
        counts[encoder.name] = sum(map(is_gap, values)) if is_text else values.count(None)
    places = [f"{name} ({count})" for name, count in counts.items() if count]
    if places:
        note(f"Filled {counted(sum(counts.values()), 'gap')} from the training rows: {listing(places)}.")


def describe(model: Model, examples: Examples, options: Options, note: Note) -> None:
    y = examples.answers
    model.set_params(verbose=False)
    if isinstance(model, smo.SVR) and not model.support_ and min(y) < max(y):
        raise ValueError(f"--epsilon {model.epsilon} spans all the answers, so the model is a constant; lower it")
    note(f"Trained {model!r} on {len(y)} rows: {len(model.support_)} support vectors.")
    if isinstance(model, smo.SVC):
        classes(model, examples, options, note)
    if isinstance(model, smo.OneClassSVM):
        note(f"Its threshold is set on held-out rows, to flag about {100 * model.nu:.3g}% of new normal ones.")
    if not model.converged_:
        note(f"It stopped at --max-iter, short of the optimum (gap {model.gap_:.2g}).")


def classes(model: smo.SVC, examples: Examples, options: Options, note: Note) -> None:
    counts = Counter(examples.answers)
    sizes = [f"{label} ({counted(counts[label], 'row')})" for label in model.classes_]
    note(f"Classes: {listing(sizes)}.")
    if options.chooses_weights and isinstance(model.class_weight, dict):
        weights = listing(f"{label}={weight:g}" for label, weight in model.class_weight.items())
        note(f"Chose the class weights {weights}. They also shift any --probability towards the rarer classes.")
    elif options.chooses_weights:
        note("Chose no class weights, since none scored better.")
    never = set(model.classes_)
    for row, label in zip(examples.rows, examples.answers):
        if label in never and model.predict([row]) == [label]:
            never.remove(label)
    if never:
        note(scores.never_found(sorted(never), "even among the training rows"))
    elif RARE * min(counts.values()) < max(counts.values()) and not (model.class_weight or options.chooses_weights):
        note(f"Some classes are rare. If they matter, {scores.ADVICE}.")


def held_out(examples: Examples, options: Options, predictions: list[list[Any]], note: Note) -> None:
    """Score the held-out predictions. After the first list of them come those with each column scrambled."""
    true = examples.answers
    predicted, *scrambled = predictions
    if examples.task == "classify":
        note("\n".join(scores.for_classes(sorted(set(true)), true, predicted)))
    elif examples.task == "regress":
        note("\n".join(scores.for_numbers(true, predicted)))
    else:
        note("\n".join(scores.for_novelty(predicted)))
    if options.importance:
        note(importance(examples, options, predicted, scrambled))


def importance(examples: Examples, options: Options, predicted: list[Any], scrambled: list[list[Any]]) -> str:
    true = examples.answers
    if examples.task == "regress":
        name = "R^2"
        whole, *merits = [core.r_squared(true, each, [1.0] * len(true)) for each in [predicted, *scrambled]]
    else:
        name = options.tune_by or ("balanced-accuracy" if options.parameters.get("class_weight") else "accuracy")
        whole, *merits = [scores.measure(name, true, each) for each in [predicted, *scrambled]]
    falls = sorted(zip(examples.columns, merits), key=lambda pair: pair[1])
    table = [["column", "fall"], *([column, f"{whole - merit:.4f}"] for column, merit in falls)]
    heading = f"Importance: how far the held-out {name}, {whole:.4f}, falls when a column is shuffled."
    return "\n".join([heading, *scores.aligned(table)])
