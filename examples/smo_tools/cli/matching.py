"""Match a new file to what the model was trained on: a table's columns, or LIBSVM's indexes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..convert import origin_of
from ..core import Model, fitted_of
from ..readers.amounts import amount, is_word
from ..readers.delimited import Grid
from ..readers.header import has_header
from ..readers.libsvm import SparseData
from ..readers.questions import Option, Question, Questions, listing
from ..readers.sheet import Sheet
from ..tables.encoders import Categories, Numbers
from ..tables.options import Note
from ..tables.plan import Plan

# Tables


def header_for(plan: Plan, grid: Grid, header: bool | None) -> bool:
    """Say whether a table has a header. Unless the user has said, look in its first row for what training saw."""
    if header is not None:
        return header
    first = grid.rows[0]
    if plan.header:
        cells = {cell.casefold() for cell in first}
        needed = [encoder.name for encoder in plan.encoders]
        known = {name for name in [*needed, plan.target] if name and name.casefold() in cells}
        lacks_numbers = bool(plan.of_kind(Numbers)) and all(is_word(cell) and not amount(cell) for cell in first)
        return any(map(is_word, known)) or known.issuperset(needed) or lacks_numbers
    categories = {value for each in plan.encoders if isinstance(each, Categories) for value in each.as_seen if value}
    is_data = len(grid.rows) == 1 or any(map(is_word, categories & set(first)))
    return not is_data and has_header(grid, likelier=False)


def under_plans_names(plan: Plan, sheet: Sheet, header: bool, note: Note) -> Sheet:
    """Return the table under the plan's names. Unless both have a header, columns are matched by position."""
    if header and plan.header:
        return sheet
    unnamed = ["row numbers"] if header and not sheet.headings[0] else []  # pandas and R give those no heading.
    width = len(sheet.names) - len(unnamed)
    features = [name for name in plan.names if name != plan.target]
    names = plan.names if width == len(plan.names) else features
    if width != len(names):
        text = f"{sheet.source} has {width} columns and no names that the model knows, so it needs {len(features)}"
        raise ValueError(text + (f", or {len(plan.names)} with the answers" if plan.target else ""))
    if plan.header:
        note(f"{sheet.source} has no header, so its columns were taken to be {listing(names)}.")
    return replace(sheet, headings=unnamed + names)


# LIBSVM data


def rows_for(model: Model, data: SparseData, first_index: int | None, note: Note) -> list[Any]:
    schema = fitted_of(model, "predict with").schema
    width = schema.width
    names = schema.names or list(range(width))
    if not all(isinstance(name, int) for name in names):
        raise ValueError(f"{data.path} is LIBSVM data, but the model was trained on a table")
    indexes = {index for row in data.rows for index in row}
    takes_lists = schema.form == "list"
    if names == list(range(width)):
        if takes_lists or first_index is not None or origin_of(model).get("library") == "scikit-learn":
            return by_column(data, indexes, width, first_index, takes_lists)
        if 0 not in indexes and max(indexes, default=0) == width:  # The model may have learned from a matrix.
            text = f"{data.path} seems to count its {width} columns from 1, and the model counts them from 0"
            raise Questions(Question(text, Option("first_index", "1")))
    if first_index is not None:
        raise ValueError("--first-index does not apply, since this model has its training file's own indexes")

    new = indexes.difference(names)
    if new:
        note(f"The model has no feature with the index {listing(sorted(new))}.")
    if new and origin_of(model).get("ranges"):  # svm-scale drops them.
        return [{index: value for index, value in row.items() if index not in new} for row in data.rows]
    return data.rows


def by_column(data: SparseData, indexes: set[int], width: int, first: int | None, as_lists: bool) -> list[Any]:
    """Return rows for a model that counts its columns from 0, whatever the file that it learned from did."""
    if first is None:
        if indexes.isdisjoint([0, width]):
            text = f"{data.path} has neither the index 0 nor {width}, so the first column could be its 1 or its 0"
            raise Questions(Question(text, Option("first_index", "1"), Option("first_index", "0")))
        first = 0 if 0 in indexes else 1
    outside = sorted(index for index in indexes if not first <= index < first + width)
    if outside:
        raise ValueError(
            f"{data.path} has the index {listing(outside)}, but the model's columns are {first} to {first + width - 1}"
        )
    if as_lists:
        return [[row.get(first + k, 0.0) for k in range(width)] for row in data.rows]
    return [{index - first: value for index, value in row.items()} for row in data.rows]
