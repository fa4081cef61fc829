"""Fit a model to examples, tune it, and score it on rows that it has not seen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Callable, Iterable, NamedTuple

import smo

from .. import core, novelty
from ..core import Model
from ..readers.problems import listing
from . import reports, scores
from .dealing import Dealer
from .examples import Examples
from .options import TASKS, Note, Options

FOLDS = 5  # where the user names no number, as in smo.tune
EPSILON = 0.1  # SVR's default
NU = 0.05  # One false alarm in twenty is a usual price. OneClassSVM's own default would flag half of all rows.
POLY_COEF0 = 1.0  # With 0, a polynomial of centred columns has only its top power, and cannot even fit a line.
WEIGHT_POWERS = [0.25, 0.5, 0.75, 1.0]  # of the balanced weights. A rare class's F1 is usually best short of 1.
Map = Callable[..., Iterable[Any]]


class Job(NamedTuple):
    """One fit, which another process can do. With no rows held out, it is that of the final model."""

    examples: Examples
    options: Options
    dealer: Dealer | None
    held_out: list[int]


def train(examples: Examples, options: Options, note: Note, map: Map = map) -> Model:
    """Return the model of all the examples, and tell the user about it. `map` may spread the fits over processes."""
    holds_out = options.folds or options.tunes or options.importance
    dealer = Dealer(examples, options.shuffle) if holds_out or examples.task == "novelty" else None
    final = Job(examples, options, dealer, [])
    if not (dealer and holds_out):
        model = fit(final)[0]
        reports.describe(model, examples, options, note)
        return model

    folds = dealer.deal(range(len(examples.rows)), options.folds or FOLDS)
    hands = [hand for _, hand in sorted(core.positions(folds).items())]
    heading = f"Held out in {len(hands)} folds, {dealer.describe()}"
    if options.tunes:
        note(f"Searching for the best settings{', and then again for each fold' if options.folds else ''}.")
        model = fit(final, map)[0]
    if not options.tunes:
        model, *results = run_all([final._replace(held_out=hand) for hand in [[], *hands]], map)
    elif options.folds:  # Each fold's tuning keeps all the processes busy.
        results = [run(final._replace(held_out=hand), map) for hand in hands]
    else:
        heading += ". These rows chose the settings, so the score is a little high; --folds tunes without them"
        chosen = replace(options, tune=False, tune_by=None, parameters=model.get_params())
        results = run_all([Job(examples, chosen, dealer, hand) for hand in hands], map)
    reports.describe(model, examples, options, note)
    note(f"{heading}:")
    reports.held_out(examples, options, in_row_order(hands, results), note)
    return model


def check(examples: Examples, options: Options) -> None:
    """Refuse options that do not suit the examples."""
    count = len(set(examples.subjects)) or len(examples.answers)
    counted = f"values of {examples.group}" if examples.group else "rows"
    if examples.group and count < 2:
        raise ValueError(f"--group {examples.group} has one value, so none of its rows can be held out")
    if options.folds is not None and options.folds not in range(2, count + 1):
        raise ValueError(f"--folds is {options.folds}; it must be from 2 to the number of {counted}, {count}")
    if options.tune_by and examples.task != "classify":
        raise ValueError(f"--tune-by does not apply to --task {examples.task}; plain --tune goes by R^2")
    if examples.task == "classify" and len(set(examples.answers)) == 1:
        raise ValueError(f"every answer is {examples.answers[0]!r}; choose another --target, or --task novelty")
    known = TASKS[examples.task]().get_params()
    for name in options.parameters:
        if name not in known:
            raise ValueError(f"--{name.replace('_', '-')} does not apply to --task {examples.task}")


# Many fits


def run_all(jobs: list[Job], map: Map) -> list[Any]:
    """Run jobs side by side. They are silent, and the progress counts them instead."""
    options = jobs[0].options
    silent = replace(options, parameters={**options.parameters, "verbose": False})
    results: list[Any] = []
    for result in map(run, [job._replace(options=silent) for job in jobs]):
        results.append(result)
        progress = {"done": len(results), "total": len(jobs)}
        core.report(options.parameters.get("verbose", False), progress, "{done} of {total} fits")
    return results


def run(job: Job, map: Map = map) -> Any:
    """Return the final model, or else lists of predictions for the held-out rows.

    The first list is for the rows as they are. If importance is wanted, one follows for each column, scrambled.
    """
    examples = job.examples
    taught = taught_rows(job)
    labels = {examples.answers[i] for i in taught}
    if examples.task == "classify" and len(labels) == 1:  # The fold has taken the other class's only rows.
        return [[*labels] * len(job.held_out)] * (1 + len(examples.columns))
    model, asked = fit(job, map)
    if not job.held_out:
        return model
    scrambled = examples.scrambled(taught, job.held_out) if job.options.importance else ()
    return [model.predict(asked), *(model.predict(rows) for rows in scrambled)]


def in_row_order(hands: list[list[int]], results: list[list[list[Any]]]) -> list[list[Any]]:
    """Join the folds' lists of predictions into lists for all the rows."""
    rows = [i for hand in hands for i in hand]
    by_row = [dict(zip(rows, (answer for part in parts for answer in part))) for parts in zip(*results)]
    return [[predicted[i] for i in range(len(rows))] for predicted in by_row]


# One fit


def taught_rows(job: Job) -> list[int]:
    held_out = set(job.held_out)
    return [i for i in range(len(job.examples.rows)) if i not in held_out]


def fit(job: Job, map: Map = map) -> tuple[Model, list[Any]]:
    """Return a model that owes nothing to the held-out rows, and those rows as it takes them."""
    examples = job.examples
    options = job.options
    taught = taught_rows(job)
    X, asked = examples.split(taught, job.held_out)
    y = [examples.answers[i] for i in taught]
    groups: Sequence[Hashable] | None = [examples.subjects[i] for i in taught] if examples.subjects else None
    if job.dealer and (options.tunes or examples.task == "novelty"):
        groups = job.dealer.deal(taught, FOLDS)  # As groups, these folds are the ones that smo deals too.
    model = prepared(examples, options, y)
    learn = partial(fit_or_tune, options=options, groups=groups, map=map)
    if examples.balance and model.scale:
        return examples.balance.fit(model, X, y, learn), asked
    return learn(model, X, y), asked


def prepared(examples: Examples, options: Options, y: list[Any]) -> Model:
    """Return the model to fit to y, which is all of the answers or a fold's."""
    parameters = {**examples.defaults, **options.parameters}
    if isinstance(parameters.get("class_weight"), dict):
        weights = by_label(parameters["class_weight"], examples.answers)
        parameters["class_weight"] = {label: weights[label] for label in sorted(weights.keys() & set(y))}
    if examples.task == "regress" and not parameters.get("scale"):
        # The usual epsilon would swallow small targets whole.
        parameters.setdefault("epsilon", EPSILON * min(core.moments(y)[1] or 1.0, 1.0))
    if examples.task == "novelty":
        parameters.setdefault("nu", NU)
    if parameters.get("kernel") == "poly":
        parameters.setdefault("coef0", POLY_COEF0)
    return TASKS[examples.task](**parameters)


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
        return core.fit(model, X, y, groups)
    score = partial(scores.measure, options.tune_by) if options.tune_by else None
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
