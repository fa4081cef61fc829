"""The public data sets that the tests and the benchmark use, from the folder that SMO_DATA names."""

from __future__ import annotations

import os
import statistics
from pathlib import Path
from typing import Any

import datafile

FOLDER = Path(os.environ.get("SMO_DATA", "SMO_DATA is not set"))


def sparse(name: str) -> tuple[list[dict[int, float]], list[float]]:
    """Return a LIBSVM file as dict rows and answers."""
    data = datafile.read(FOLDER / name)
    assert isinstance(data, datafile.SparseData)
    return data.rows, [float(label) for label in data.labels]


def dense(name: str) -> tuple[list[list[float]], list[Any]]:
    """Return a file as list rows and answers. A table gives its columns of numbers, and the last is the answer."""
    data = datafile.read(FOLDER / name)
    if isinstance(data, datafile.SparseData):
        width = max(max(row, default=0) for row in data.rows)
        return [[row.get(k + 1, 0.0) for k in range(width)] for row in data.rows], [float(v) for v in data.labels]
    columns = [k for k, cell in enumerate(data.rows[-1][:-1]) if data.number(cell) is not None]
    rows = data.rows[data.number(data.rows[0][columns[0]]) is None :]
    answers = [row[-1] if data.number(row[-1]) is None else float(row[-1]) for row in rows]
    return [[float(row[k]) for k in columns] for row in rows], answers


def standardised(X: list[list[float]]) -> list[list[float]]:
    moments = [(statistics.fmean(column), statistics.pstdev(column) or 1.0) for column in zip(*X)]
    return [[(v - mean) / spread for v, (mean, spread) in zip(row, moments)] for row in X]


def ranged(X: list[list[float]], like: list[list[float]] | None = None) -> list[list[float]]:
    """Scale as svm-scale does: each column of `like`, or of X, comes to span -1 to 1."""
    ends = [(min(column), max(column)) for column in zip(*(like or X))]
    return [[2 * (v - lo) / (hi - lo) - 1 if hi > lo else 0.0 for v, (lo, hi) in zip(row, ends)] for row in X]
