"""Fit a model to examples, tune it, and score it on rows that it has not seen."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import pstdev
from typing import Any

import smo

from ..readers.problems import counted, listing
from . import scores
from .balance import Balance
from .options import TASKS, Model, Note, Options

TUNING_FOLDS = 5  # as in smo.tune
EPSILON = 0.1  # SVR's default
RARE = 10  # A class is rare if another has this many times its rows.


@dataclass
class Examples:
    """Rows and their answers.

    `split(taught, asked)` returns the rows at these two lists of positions. Whatever it must learn
    to make them, such as what fills a gap, it learns from the taught ones alone.
    """

    task: str
    answers: list[Any]
    split: Callable[[Sequence[int], Sequence[int]], tuple[list[Any], list[Any]]]
    defaults: dict[str, Any]  # the parameters that suit this kind of data
    balance: Balance | None = None  # scales the rows in place of smo, if they mix free text with other columns


def train(examples: Examples, options: Options, note: Note) -> Model:
    """Return the model of all the examples, and tell the user about it."""
    if options.tunes:
        note(f"Tuning takes up to 500 fits{', and as many again for each fold' if options.folds else ''}.")
    X, _ = examples.split(range(len(examples.answers)), [])
    model = fit(examples, options, X, examples.answers)
    describe(model, examples.answers, note)

    if options.folds:
        note(f"Held out in {options.folds} folds:")
        note(held_out_report(model, examples, options, options.folds))
    elif options.tunes:
        note("Held out in turn, with the settings that these rows chose (--folds tunes without the held-out rows):")
        chosen = Options(parameters=model.get_params())
        note(held_out_report(model, examples, chosen, TUNING_FOLDS))
    return model


def check(examples: Examples, options: Options) -> None:
    """Refuse options that do not suit the examples."""
    rows = len(examples.answers)
    if options.folds is not None and options.folds not in range(2, rows + 1):
        raise ValueError(f"--folds is {options.folds}; it must be from 2 to the number of rows, {rows}")
    if options.tune_by and examples.task != "classify":
        raise ValueError(f"--tune-by does not apply to --task {examples.task}; plain --tune goes by R^2")
    if examples.task == "classify" and len(set(examples.answers)) == 1:
        raise ValueError(f"every answer is {examples.answers[0]!r}; choose another --target, or --task novelty")
    known = TASKS[examples.task]().get_params()
    for name in options.parameters:
        if name not in known:
            raise ValueError(f"--{name.replace('_', '-')} does not apply to --task {examples.task}")


def prepared(examples: Examples, options: Options, y: list[Any]) -> Model:
    """Return the model to fit to y, which is all of the answers or a fold's."""
    parameters = {**examples.defaults, **options.parameters}
    if isinstance(parameters.get("class_weight"), dict):
        weights = by_label(parameters["class_weight"], examples.answers)
        parameters["class_weight"] = {label: weights[label] for label in sorted(weights.keys() & set(y))}
    if examples.task == "regress" and not parameters.get("scale"):
        # The usual epsilon would swallow small targets whole.
        parameters.setdefault("epsilon", EPSILON * min(pstdev(y) or 1.0, 1.0))
    return TASKS[examples.task](**parameters)


def by_label(weights: dict[Any, float], answers: list[Any]) -> dict[Any, float]:
    classes = sorted(set(answers))
    find = scores.label_finder(classes)
    for key in weights:
        if find(str(key)) is None:
            raise ValueError(f"--class-weight names {key!r}, but the classes are {listing(classes)}")
    return {find(str(key)): weight for key, weight in weights.items()}


def fit(examples: Examples, options: Options, X: list[Any], y: list[Any]) -> Model:
    """Return the model of X and y, which are all of the examples or a fold's."""
    model = prepared(examples, options, y)
    if examples.balance and model.scale:
        return examples.balance.fit(model, X, y, partial(fit_or_tune, options=options))
    return fit_or_tune(model, X, y, options)


def fit_or_tune(model: Model, X: list[Any], y: list[Any], options: Options) -> Model:
    if isinstance(model, smo.OneClassSVM):
        return model.fit(X)
    if options.tune_by:
        measure = scores.MEASURES[options.tune_by]
        return smo.tune(model, X, y, score=lambda true, predicted: measure(scores.Tally(true, predicted)))
    return smo.tune(model, X, y) if options.tune else model.fit(X, y)


def note_skipped(count: int, reason: str, note: Note) -> None:
    if count:
        note(f"Skipped {counted(count, 'row')} {reason}.")


def describe(model: Model, y: list[Any], note: Note) -> None:
    model.set_params(verbose=False)
    if isinstance(model, smo.SVR) and not model.support_ and min(y) < max(y):
        raise ValueError(f"--epsilon {model.epsilon} spans all the answers, so the model is a constant; lower it")
    note(f"Trained {model!r} on {len(y)} rows: {len(model.support_)} support vectors.")
    if isinstance(model, smo.SVC):
        counts = Counter(y)
        sizes = [f"{label} ({counted(counts[label], 'row')})" for label in model.classes_]
        note(f"Classes: {listing(sizes)}.")
        if RARE * min(counts.values()) < max(counts.values()) and not model.class_weight:
            note("Some classes are rare. If they matter, try --class-weight balanced.")
    if not model.converged_:
        note(f"It stopped at --max-iter, short of the optimum (gap {model.gap_:.2g}).")


def dealt(examples: Examples, count: int) -> list[list[int]]:
    """Deal the rows into folds like cards, one class after another, so that each fold gets its share."""
    deck = list(range(len(examples.answers)))
    random.Random(0).shuffle(deck)
    if examples.task == "classify":
        deck.sort(key=examples.answers.__getitem__)
    return [deck[k::count] for k in range(count)]


def held_out(examples: Examples, options: Options, count: int) -> list[Any]:
    """Return each row's prediction by a model that owes nothing to that row."""
    predicted: dict[int, Any] = {}
    rows = range(len(examples.answers))
    for fold in dealt(examples, count):
        taught = sorted(set(rows).difference(fold))
        X, asked = examples.split(taught, fold)
        y = [examples.answers[row] for row in taught]
        if examples.task == "classify" and len(set(y)) == 1:  # The fold has taken the other class's only row.
            predicted.update(dict.fromkeys(fold, y[0]))
        else:
            predicted.update(zip(fold, fit(examples, options, X, y).predict(asked)))
    return [predicted[row] for row in rows]


def held_out_report(model: Model, examples: Examples, options: Options, folds: int) -> str:
    predicted = held_out(examples, options, folds)
    if isinstance(model, smo.SVC):
        return "\n".join(scores.for_classes(sorted(set(examples.answers)), examples.answers, predicted))
    if isinstance(model, smo.SVR):
        return "\n".join(scores.for_numbers(examples.answers, predicted))
    return "\n".join(scores.for_novelty(predicted))
