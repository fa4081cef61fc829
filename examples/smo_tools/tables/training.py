"""Fit a model to a data set, tune it, and score it on rows that it has not seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Callable, Iterable

import smo

from .. import core, novelty
from ..core import Model
from ..readers.questions import listing
from . import reports, scores
from .dataset import Dataset, Table
from .dealing import Dealer
from .options import TASKS, Note, Options
from .plan import with_plan

FOLDS = 5  # This many are used if the user names no number, as in smo.tune.
EPSILON = 0.1  # This is SVR's default.
NU = 0.05  # One false alarm in twenty is a usual price. OneClassSVM's own default would flag half of all rows.
POLY_COEF0 = 1.0  # With 0, a polynomial of centred columns has only its top power, and cannot even learn a line.
WEIGHT_POWERS = [0.25, 0.5, 0.75, 1.0]  # A rare class's F1 is usually best at a power of the balanced weights below 1.
Map = Callable[..., Iterable[Any]]


def train(data: Dataset, options: Options, note: Note, map: Map = map) -> Model:
    """Return the model of all the rows, with any plan inside. `map` may spread the fits over processes."""
    check(data, options)
    for text in data.notes:
        note(text)
    dealer = Dealer(data, options.shuffle) if options.holds_out or data.task == "novelty" else None
    if not (dealer and options.holds_out):
        model: Model = run(data, options, dealer, [])
        reports.describe(model, data, options, note)
        return model

    fold_of = dealer.deal(range(len(data.rows)), options.folds or FOLDS)
    folds = [fold for _, fold in sorted(core.positions(fold_of).items())]
    heading = f"Held out in {len(folds)} folds, {dealer.describe()}"
    if options.tunes:
        note(f"Searching for the best settings{', and then again for each fold' if options.folds else ''}.")
        model = run(data, options, dealer, [], map)
    if not options.tunes:
        model, *results = run_all(data, options, dealer, [[], *folds], map)
    elif options.folds:  # The folds take turns, since each one's tuning keeps all the processes busy.
        results = [run(data, options, dealer, fold, map) for fold in folds]
    else:
        heading += ". These rows chose the settings, so the score is a little high; --folds tunes without them"
        chosen = replace(options, tune=False, tune_by=None, parameters=model.get_params())
        results = run_all(data, chosen, dealer, folds, map)
    reports.describe(model, data, options, note)
    note(f"{heading}:")
    reports.held_out(model, data, options, in_row_order(folds, results), note)
    return model


def check(data: Dataset, options: Options) -> None:
    """Refuse options that do not suit the data."""
    count = len(set(data.subjects)) or len(data.answers)
    what = f"values of {data.group}" if data.group else "rows"
    if data.group and count < 2:
        raise ValueError(f"--group {data.group} has one value, so none of its rows can be held out")
    if options.folds is not None and options.folds not in range(2, count + 1):
        raise ValueError(f"--folds is {options.folds}; it must be from 2 to the number of {what}, {count}")
    if options.tune_by and data.task != "classify":
        raise ValueError(f"--tune-by does not apply to --task {data.task}; plain --tune goes by R^2")
    if data.task == "classify" and len(set(data.answers)) == 1:
        raise ValueError(f"every answer is {data.answers[0]!r}; choose another --target, or --task novelty")
    known = TASKS[data.task]().get_params()
    for name in options.parameters:
        if name not in known:
            raise ValueError(f"--{name.replace('_', '-')} does not apply to --task {data.task}")


# Many fits


def run_all(data: Dataset, options: Options, dealer: Dealer, folds: list[list[int]], map: Map) -> list[Any]:
    """Call `run` for each fold, through `map`. The fits show no progress of their own, so count them as they end."""
    silent = replace(options, parameters={**options.parameters, "verbose": False})
    results: list[Any] = []
    for result in map(partial(run, data, silent, dealer), folds):
        results.append(result)
        progress = {"done": len(results), "total": len(folds)}
        core.report(options.parameters.get("verbose", False), progress, "{done} of {total} fits")
    return results


def in_row_order(folds: list[list[int]], results: list[list[list[Any]]]) -> list[list[Any]]:
    """Join the folds' lists of predictions into lists for all the rows."""
    rows = [i for fold in folds for i in fold]
    by_row = [dict(zip(rows, (answer for part in parts for answer in part))) for parts in zip(*results)]
    return [[predicted[i] for i in range(len(rows))] for predicted in by_row]


# One fit


def run(data: Dataset, options: Options, dealer: Dealer | None, test_rows: list[int], map: Map = map) -> Any:
    """Fit without the test rows, and return lists of predictions for them. With no test rows, return the model.

    The first list is for the rows as they are. If importance is wanted, one follows for each column, scrambled.
    """
    training_rows = sorted(set(range(len(data.rows))).difference(test_rows))
    y = [data.answers[i] for i in training_rows]
    if data.task == "classify" and len(set(y)) == 1:  # All the rows of the other class are held out.
        return [[y[0]] * len(test_rows)] * (1 + len(data.columns))
    X, X_test = data.encode(training_rows, test_rows)
    groups: Sequence[Hashable] | None = [data.subjects[i] for i in training_rows] if data.subjects else None
    if dealer and (options.tunes or data.task == "novelty"):
        groups = dealer.deal(training_rows, FOLDS)  # smo keeps groups whole, so it will use these same folds.

    model = prepared(data, options, y)
    fit = partial(fit_or_tune, options=options, groups=groups, map=map)
    model = data.balance.fit(model, X, y, fit) if data.balance and model.scale else fit(model, X, y)
    if not test_rows:
        return with_plan(model, data.plan) if data.plan else model
    scrambled = data.scrambled(training_rows, test_rows) if options.importance and isinstance(data, Table) else ()
    return [model.predict(X_test), *(model.predict(rows) for rows in scrambled)]


def prepared(data: Dataset, options: Options, y: list[Any]) -> Model:
    """Return the model to fit to y, which is all of the answers or a fold's."""
    parameters = {**data.defaults, **options.parameters}
    if isinstance(parameters.get("class_weight"), dict):
        weights = by_label(parameters["class_weight"], data.answers)
        parameters["class_weight"] = {label: weights[label] for label in sorted(weights.keys() & set(y))}
    if data.task == "regress" and not parameters.get("scale"):
        # If the answers vary by less than the usual epsilon, the model would be a constant.
        parameters.setdefault("epsilon", EPSILON * min(core.moments(y)[1] or 1.0, 1.0))
    if data.task == "novelty":
        parameters.setdefault("nu", NU)
    if parameters.get("kernel") == "poly":
        parameters.setdefault("coef0", POLY_COEF0)
    return TASKS[data.task](**parameters)


def by_label(weights: dict[Any, float], answers: list[Any]) -> dict[Any, float]:
    classes = sorted(set(answers))
    find = scores.label_finder(classes)
    for key in weights:
        if find(str(key)) is None:
            raise ValueError(f"--class-weight names {key!r}, but the classes are {listing(classes)}")
    return {find(str(key)): weight for key, weight in weights.items()}


def fit_or_tune(
    model: Model, X: list[Any], y: list[Any], options: Options, groups: Sequence[Hashable] | None, map: Map
) -> Model:
    if isinstance(model, smo.OneClassSVM):
        return novelty.calibrated(model, X, groups=groups)
    if not (options.tunes and groups):
        return core.trained(model, core.read(model, X, y, groups))  # The groups stay whole for --probability.
    if len(set(groups)) == 1:
        raise ValueError("a fold leaves only one subject or row to tune on; raise --folds, or leave it out")
    score = scores.MEASURES[options.tune_by] if options.tune_by else None
    tune = partial(smo.tune, X=X, y=y, folds=len(set(groups)), groups=groups, score=score, map=map)
    if options.chooses_weights:
        model = tune(model, grid={"class_weight": weights_to_try(y)})
    return tune(model)


def weights_to_try(y: list[Any]) -> list[dict[Any, float] | None]:
    """Return class weights that run from none to "balanced", rounded to two digits so that they can be typed."""
    counts = Counter(y)
    mean = len(y) / len(counts)
    choices: list[dict[Any, float] | None] = [None]
    for power in WEIGHT_POWERS:
        weights = {label: float(f"{(mean / counts[label]) ** power:.2g}") for label in sorted(counts)}
        if len(set(weights.values())) > 1 and weights not in choices:
            choices.append(weights)
    return choices
