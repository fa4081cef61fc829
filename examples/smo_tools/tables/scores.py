"""Say how good predictions are, with measures that show when a rare class is missed."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import smo

from .. import core
from ..readers.cells import is_gap, is_number, meaning
from ..readers.questions import counted, listing

MOST_IN_MATRIX = 10  # A confusion matrix of more classes is too wide for a terminal.
MOST_UNMATCHED = 5  # A note names at most this many of the answers that match no class.
ADVICE = "train with --tune-by f1, which chooses class weights"  # "balanced" would lose most of the precision.


def hits(true: Sequence[Any], predicted: Sequence[Any]) -> Counter[Any]:
    """Count each class's rows that were predicted rightly."""
    return Counter(label for label, prediction in zip(true, predicted) if label == prediction)


def accuracy(true: Sequence[Any], predicted: Sequence[Any]) -> float:
    return sum(hits(true, predicted).values()) / len(true)


def balanced_accuracy(true: Sequence[Any], predicted: Sequence[Any]) -> float:
    """Return the mean of the classes' recalls."""
    right = hits(true, predicted)
    return sum(right[label] / count for label, count in Counter(true).items()) / len(set(true))


def mean_f1(true: Sequence[Any], predicted: Sequence[Any]) -> float:
    """Return the mean of the classes' F1, which is the harmonic mean of a class's recall and precision."""
    right = hits(true, predicted)
    counts = Counter([*true, *predicted])
    return sum(2 * right[label] / count for label, count in counts.items()) / len(counts)


MEASURES = {"accuracy": accuracy, "balanced-accuracy": balanced_accuracy, "f1": mean_f1}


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
    lines = against_labels([-1, 1], cells, predicted) if has_signs else []
    return [f"Novel (-1): {predicted.count(-1)} of {len(predicted)} rows.", *lines]


def against_labels(classes: Sequence[Any], cells: Sequence[str], predicted: Sequence[Any]) -> list[str]:
    find = label_finder(classes)
    labels = {cell: label for cell in set(cells) if (label := find(cell)) is not None}
    unmatched = Counter(cell for cell in cells if cell not in labels and not is_gap(cell))
    rows = [row for row, cell in enumerate(cells) if cell in labels or cell in unmatched]
    true = [labels.get(cells[row], cells[row]) for row in rows]
    scored = [predicted[row] for row in rows]
    if not unmatched:
        return for_classes(classes, true, scored) if true else []
    cause = f"{named(unmatched)} no class of the model, which has {listing(map(repr, classes))}"
    if sum(unmatched.values()) == len(true):
        return [f"No score: {cause}."]
    return [*for_classes(classes, true, scored), f"Counted as wrong: {cause}."]


def against_numbers(cells: Sequence[str], predicted: Sequence[float]) -> list[str]:
    rows = [row for row, cell in enumerate(cells) if is_number(cell)]
    true = [float(cells[row]) for row in rows]
    scored = [predicted[row] for row in rows]
    lines = []
    if rows:
        error = math.dist(true, scored) / math.sqrt(len(rows))
        r_squared = f"R^2 {core.r_squared(true, scored, [1.0] * len(rows)):.4f}, " if min(true) < max(true) else ""
        lines.append(f"Score: {r_squared}root mean square error {error:.4g} ({len(rows)} rows).")
    unmatched = Counter(cell for cell in cells if not is_number(cell) and not is_gap(cell))
    if unmatched:
        lines.append(f"Not scored: {named(unmatched)} no number.")
    return lines


def named(answers: Counter[str]) -> str:
    shown = listing((f"{cell!r} ({counted(count, 'row')})" for cell, count in answers.most_common()), MOST_UNMATCHED)
    return f"the answer {shown} is" if len(answers) == 1 else f"the answers {shown} are"


def for_classes(classes: Sequence[Any], true: Sequence[Any], predicted: Sequence[Any]) -> list[str]:
    pairs = Counter(zip(true, predicted))
    rows = Counter(true)
    predictions = Counter(predicted)
    right = hits(true, predicted)
    matrix = classes if len(classes) <= MOST_IN_MATRIX else []
    table = [["class", "rows", "recall", "precision", *(f"as {label}" for label in matrix)]]
    for label in classes:
        measures = [share(right[label], rows[label]), share(right[label], predictions[label])]
        table.append([str(label), str(rows[label]), *measures, *(str(pairs[label, other]) for other in matrix)])
    missed = [label for label in classes if rows[label] > 1 and not right[label]]
    return [
        f"Score: accuracy {accuracy(true, predicted):.2%} ({sum(right.values())} of {len(true)} rows).",
        f"Balanced accuracy {balanced_accuracy(true, predicted):.2%}, mean F1 {mean_f1(true, predicted):.4f}.",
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
