"""What shrink.py and export.py both need from a model's document, the JSON that smo.loads describes.

A vector is a support vector as the file holds it, and a point is a vector after scaling.
Here both are dicts from a column's position to its value, where an absent column is 0.
"""

from __future__ import annotations

import json
from typing import Any, Dict, Union

import smo

Model = Union[smo.SVC, smo.SVR, smo.OneClassSVM]
Document = Dict[str, Any]
Entries = Dict[int, float]


def document_of(model: Model, job: str) -> Document:
    """Return a fitted model's document, or say why the job cannot be done."""
    if not isinstance(model, (smo.SVC, smo.SVR, smo.OneClassSVM)):
        raise TypeError(f"cannot {job} a {type(model).__name__}; pass a fitted SVC, SVR or OneClassSVM from smo")
    if callable(model.kernel):
        raise ValueError(f"cannot {job} a model with a kernel function; its kernel must be one of smo's own")
    document: Document = json.loads(model.dumps())
    return document


def has_dict_rows(document: Document) -> bool:
    return document["form"] in ("dict", "table")


def required_of(document: Document) -> list[int] | None:
    """Return the columns that a dict row must have, or None if it may have any names, new ones included."""
    if document["form"] == "dict":
        return document.get("required")
    return list(range(len(document["shift"])))


def vectors_of(document: Document) -> list[Entries]:
    if has_dict_rows(document):
        return [dict(vector) for vector in document["vectors"]]
    return [dict(enumerate(vector)) for vector in document["vectors"]]


def weights_of(model: Model, document: Document) -> list[Entries]:
    """Return each linear machine's weights over the scaled columns, without the zeros."""
    divisor = document["divisor"]
    columns = {name: k for k, name in enumerate(document["names"] or ())}
    machines = []
    for weights in model.coef_:
        if isinstance(weights, dict):
            pairs = sorted((columns[name], weight) for name, weight in weights.items())
        else:
            pairs = list(enumerate(weights))
        machines.append({k: weight * divisor[k] for k, weight in pairs if weight})
    return machines


class Scaling:
    """Turns vectors into points, and back."""

    def __init__(self, document: Document) -> None:
        self.shift: list[float] = document["shift"]
        self.divisor: list[float] = document["divisor"]
        self.width = len(self.shift)
        self.shifted_zeros = {k: 0.0 for k, shift in enumerate(self.shift) if shift}

    def point(self, vector: Entries) -> Entries:
        entries = {**self.shifted_zeros, **vector}
        return {k: (value - self.shift[k]) / self.divisor[k] for k, value in entries.items() if value != self.shift[k]}

    def vector(self, point: Entries) -> Entries:
        entries = {**self.shifted_zeros, **point}
        return {k: self.shift[k] + value * self.divisor[k] for k, value in entries.items()}


def dense(entries: Entries, width: int) -> tuple[float, ...]:
    return tuple([entries.get(k, 0.0) for k in range(width)])
