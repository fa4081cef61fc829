"""The public data sets that the tests and the benchmark use, from the folder that SMO_DATA names.

These files are known and clean, so they are read plainly, without the command line's guessing.
"""

from __future__ import annotations

import os
import re
import statistics
from pathlib import Path
from typing import Any

FOLDER = Path(os.environ.get("SMO_DATA", "SMO_DATA is not set"))


def lines(name: str) -> list[str]:
    text = (FOLDER / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line.strip() and not line.startswith("#")]


def sparse(name: str) -> tuple[list[dict[int, float]], list[float]]:
    """Return a LIBSVM file as dict rows and answers."""
    rows, answers = [], []
    for label, *pairs in map(str.split, lines(name)):
        rows.append({int(index): float(value) for index, value in (pair.split(":") for pair in pairs)})
        answers.append(float(label))
    return rows, answers


def number_or_text(cell: str) -> float | str:
    try:
        return float(cell.strip("'"))
    except ValueError:
        return cell


def dense(name: str) -> tuple[list[list[float]], list[Any]]:
    """Return a file as list rows and answers. A table gives its columns of numbers, and the last is the answer."""
    text = lines(name)
    if ":" in text[0]:
        rows, answers = sparse(name)
        width = max(max(row, default=0) for row in rows)
        return [[row.get(k + 1, 0.0) for k in range(width)] for row in rows], answers
    table = [[number_or_text(cell) for cell in re.split("[,;\t]", line)] for line in text]
    X = [[cell for cell in row[:-1] if isinstance(cell, float)] for row in table]
    start = 0 if X[0] else 1  # A header has no numbers.
    return X[start:], [row[-1] for row in table[start:]]


def standardised(X: list[list[float]]) -> list[list[float]]:
    moments = [(statistics.fmean(column), statistics.pstdev(column) or 1.0) for column in zip(*X)]
    return [[(v - mean) / spread for v, (mean, spread) in zip(row, moments)] for row in X]


def ranged(X: list[list[float]], like: list[list[float]] | None = None) -> list[list[float]]:
    """Scale as svm-scale does: each column of `like`, or of X, comes to span -1 to 1."""
    ends = [(min(column), max(column)) for column in zip(*(like or X))]
    return [[2 * (v - lo) / (hi - lo) - 1 if hi > lo else 0.0 for v, (lo, hi) in zip(row, ends)] for row in X]
