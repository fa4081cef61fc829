"""Tell the user what model training made, and how well it does."""

from __future__ import annotations

from collections import Counter
from typing import Any

import smo

from .. import core
from ..core import Model
from ..readers.questions import counted, listing
from . import scores
from .dataset import Dataset
from .options import Note, Options

RARE = 10  # A class is rare if another has this many times its rows.


def describe(model: Model, data: Dataset, options: Options, note: Note) -> None:
    y = data.answers
    model.set_params(verbose=False)
    if isinstance(model, smo.SVR) and not model.support_ and min(y) < max(y):
        raise ValueError(f"--epsilon {model.epsilon} spans all the answers, so the model is a constant; lower it")
    note(f"Trained {model!r} on {len(y)} rows: {len(model.support_)} support vectors.")
    if isinstance(model, smo.SVC):
        classes(model, data, options, note)
    if isinstance(model, smo.OneClassSVM):
        note(f"Its threshold is set on held-out rows, to flag about {100 * model.nu:.3g}% of new normal ones.")
    if not model.converged_:
        note(f"It stopped at --max-iter, short of the optimum (gap {model.gap_:.2g}).")


def classes(model: smo.SVC, data: Dataset, options: Options, note: Note) -> None:
    counts = Counter(data.answers)
    sizes = [f"{label} ({counted(counts[label], 'row')})" for label in model.classes_]
    note(f"Classes: {listing(sizes)}.")
    if options.chooses_weights and isinstance(model.class_weight, dict):
        weights = listing(f"{label}={weight:g}" for label, weight in model.class_weight.items())
        note(f"Chose the class weights {weights}. They also shift any --probability towards the rarer classes.")
    elif options.chooses_weights:
        note("Chose no class weights, since none scored better.")
    never = set(model.classes_)
    for row, label in zip(data.rows, data.answers):
        if label in never and model.predict([row]) == [label]:
            never.remove(label)
    if never:
        note(scores.never_found(sorted(never), "even among the training rows"))
    elif RARE * min(counts.values()) < max(counts.values()) and not (model.class_weight or options.chooses_weights):
        note(f"Some classes are rare. If they matter, {scores.ADVICE}.")


def held_out(model: Model, data: Dataset, options: Options, predictions: list[list[Any]], note: Note) -> None:
    """Score the held-out predictions. After the first list of them come those with each column scrambled."""
    true = data.answers
    note("\n".join(scores.against_cells(model, list(map(str, true)), predictions[0])))
    if not options.importance:
        return
    if data.task == "regress":
        name = "R^2"
        baseline, *merits = [core.r_squared(true, each, [1.0] * len(true)) for each in predictions]
    else:
        name = options.tune_by or ("balanced-accuracy" if options.parameters.get("class_weight") else "accuracy")
        baseline, *merits = [scores.MEASURES[name](true, each) for each in predictions]
    falls = sorted(zip(data.columns, merits), key=lambda pair: pair[1])
    table = [["column", "fall"], *([column, f"{baseline - merit:.4f}"] for column, merit in falls)]
    note(f"Importance: how far the held-out {name}, {baseline:.4f}, falls when a column is shuffled.")
    note("\n".join(scores.aligned(table)))
