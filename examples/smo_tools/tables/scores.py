"""Say how good predictions are, with measures that show when a rare class is missed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import smo

from .. import core
from ..readers.cells import is_gap, is_number, meaning
from ..readers.problems import counted, listing

MOST_IN_MATRIX = 10  # A confusion matrix of more classes does not fit a terminal.
MOST_UNMATCHED = 5  # A note names at most so many of the answers that match no class.
ADVICE = "train with --tune-by f1, which chooses class weights"  # The weights of "balanced" cost most of the precision.


class Tally:
    """The counts of true and predicted labels, and the measures that follow from them."""

    def __init__(self, true: Sequence[Any], predicted: Sequence[Any]) -> None:
        self.pairs = Counter(zip(true, predicted))
        self.true = Counter(true)
        self.predicted = Counter(predicted)
        self.rows = len(true)
        self.right = sum(self.pairs[label, label] for label in self.true)

    def accuracy(self) -> float:
        return self.right / self.rows

    def balanced_accuracy(self) -> float:
        """The mean of the classes' recalls."""
        return sum(self.pairs[label, label] / count for label, count in self.true.items()) / len(self.true)

    def mean_f1(self) -> float:
        """The mean of the classes' F1, which is the harmonic mean of a class's recall and precision."""
        labels = self.true + self.predicted
        return sum(2 * self.pairs[label, label] / count for label, count in labels.items()) / len(labels)


MEASURES: dict[str, Callable[[Tally], float]] = {
    "accuracy": Tally.accuracy,
    "balanced-accuracy": Tally.balanced_accuracy,
    "f1": Tally.mean_f1,
}


def measure(name: str, true: Sequence[Any], predicted: Sequence[Any]) -> float:
    return MEASURES[name](Tally(true, predicted))


def label_finder(classes: Sequence[Any]) -> Callable[[str], Any]:
    """Return a function that gives the class that a cell spells, or None."""
    loosely: dict[Any, Any] = {label: label for label in classes if not isinstance(label, str)}  # 1 is also True.
    loosely.update({meaning(str(label)): label for label in classes})
    exactly = {str(label): label for label in classes}
    return lambda cell: exactly.get(cell, loosely.get(meaning(cell)))


def against_cells(model: object, cells: Sequence[str], predicted: Sequence[Any]) -> list[str]:
    """Return the lines that score predictions against a file's answers. An empty cell is no answer."""
    if isinstance(model, smo.SVC):
        return against_labels(model.classes_, cells, predicted)
    if isinstance(model, smo.SVR):
        return against_numbers(cells, predicted)
    has_signs = all(is_gap(cell) or meaning(cell) in (1, -1) for cell in cells)
    return for_novelty(predicted) + (against_labels([-1, 1], cells, predicted) if has_signs else [])


def against_labels(classes: Sequence[Any], cells: Sequence[str], predicted: Sequence[Any]) -> list[str]:
    find = label_finder(classes)
    true = []
    scored = []
    unmatched: Counter[str] = Counter()
    for cell, prediction in zip(cells, predicted):
        label = find(cell)
        if label is None and is_gap(cell):
            continue
        if label is None:
            unmatched[cell] += 1
        true.append(cell if label is None else label)
        scored.append(prediction)
    if not unmatched:
        return for_classes(classes, true, scored) if true else []
    cause = f"{named(unmatched)} no class of the model, which has {listing(map(repr, classes))}"
    if sum(unmatched.values()) == len(true):
        return [f"No score: {cause}."]
    return [*for_classes(classes, true, scored), f"Counted as wrong: {cause}."]


def against_numbers(cells: Sequence[str], predicted: Sequence[float]) -> list[str]:
    rows = [row for row, cell in enumerate(cells) if is_number(cell)]
    lines = for_numbers([float(cells[row]) for row in rows], [predicted[row] for row in rows]) if rows else []
    unmatched = Counter(cell for cell in cells if not is_number(cell) and not is_gap(cell))
    if unmatched:
        lines.append(f"Not scored: {named(unmatched)} no number.")
    return lines


def named(answers: Counter[str]) -> str:
    shown = listing((f"{cell!r} ({counted(count, 'row')})" for cell, count in answers.most_common()), MOST_UNMATCHED)
    return f"the answer {shown} is" if len(answers) == 1 else f"the answers {shown} are"


def for_novelty(predicted: Sequence[int]) -> list[str]:
    return [f"Novel (-1): {predicted.count(-1)} of {len(predicted)} rows."]


def for_numbers(true: list[float], predicted: list[float]) -> list[str]:
    error = math.dist(true, predicted) / math.sqrt(len(true))
    r_squared = f"R^2 {core.r_squared(true, predicted, [1.0] * len(true)):.4f}, " if min(true) < max(true) else ""
    return [f"Score: {r_squared}root mean square error {error:.4g} ({len(true)} rows)."]


def for_classes(classes: Sequence[Any], true: Sequence[Any], predicted: Sequence[Any]) -> list[str]:
    tally = Tally(true, predicted)
    matrix = classes if len(classes) <= MOST_IN_MATRIX else []
    table = [["class", "rows", "recall", "precision", *(f"as {label}" for label in matrix)]]
    for label in classes:
        right = tally.pairs[label, label]
        measures = [share(right, tally.true[label]), share(right, tally.predicted[label])]
        confusion = [str(tally.pairs[label, other]) for other in matrix]
        table.append([str(label), str(tally.true[label]), *measures, *confusion])
    missed = [label for label in classes if tally.true[label] > 1 and not tally.pairs[label, label]]
    return [
        f"Score: accuracy {tally.accuracy():.2%} ({tally.right} of {tally.rows} rows).",
        f"Balanced accuracy {tally.balanced_accuracy():.2%}, mean F1 {tally.mean_f1():.4f}.",
        *aligned(table),
        *([never_found(missed, "among these rows")] if missed else []),
    ]


def never_found(classes: Sequence[Any], where: str) -> str:
    return f"The model never finds the class {listing(classes)}, {where}. If that matters, {ADVICE}."


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def aligned(table: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*table))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in table]
