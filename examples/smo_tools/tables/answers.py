"""Decide what a column of answers asks for, classes or amounts, and turn its cells into labels or numbers."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from ..readers.cells import FEW, commonest_spellings, is_gap, is_padded, meaning
from ..readers.questions import Option
from . import formats
from .column import Column
from .encoders import loosely

MOST_CODES = 100  # More different whole numbers than this are amounts, unless they are consecutive, as class codes are.
EXACT_INTEGERS = 2**53  # Beyond this, a float cannot tell neighbouring integers apart.


class Answers(NamedTuple):
    task: str
    values: dict[int, Any]  # by row; a row without an answer is not among them
    decimal_comma: bool = False


def for_novelty(rows: int) -> Answers:
    return Answers("novelty", dict.fromkeys(range(rows)))


def read(column: Column) -> Answers:
    """Return a column's answers. Any questions and notes are left in the column."""
    task = column.options.task
    is_text = "text" in column.told
    if not column.counts and not is_text:
        raise ValueError(f"{column.sheet.place(0, column.k)}: this row has no answer, and nor has any other")
    if task == "regress" or "numbers" in column.told or (not is_text and holds_numbers(column, task)):
        return as_numbers(column, task)
    if not (is_text or column.options.drop_missing):
        for mark in dict.fromkeys(column.cells):
            if is_gap(mark) and mark.isalpha():  # Among words, NA may be a gap, or North America.
                mends = column.option("text"), formats.as_missing(column, mark)
                column.ask_about([mark], "could be a class, or mark a row to skip", *mends)
    cells = {row: cell for row, cell in enumerate(column.cells) if cell and (is_text or not is_gap(cell))}
    return as_labels(column, cells, loosely)


def holds_numbers(column: Column, task: str | None) -> bool:
    """Say whether the answers are numbers. Classes such as 007 or "5 stars" stay as they are written."""
    if not column.amounts.is_meant() or any(map(is_padded, column.counts)):
        return False
    return not column.amounts.unit or (task is None and len(column.counts) > FEW)


def as_labels(column: Column, cells: dict[int, str], key: Callable[[str], Hashable]) -> Answers:
    """Answers with the same key are one class, which takes their commonest spelling."""
    column.check_spellings(key)
    if "exact" in column.told:
        return Answers("classify", cells)
    return Answers("classify", dict(zip(cells, commonest_spellings(list(cells.values()), key))))


def as_numbers(column: Column, task: str | None) -> Answers:
    encoder = formats.numbers(column)
    values = column.values(encoder)
    numbers = {row: value for row, value in enumerate(values) if value is not None}
    different = set(numbers.values())
    task = task or task_for(different)
    if task is None:
        text = f"the target has {len(different)} different whole numbers, which could be amounts or classes"
        column.ask(text, Option("task", "regress"), Option("task", "classify"))
    if task != "classify":
        formats.ask_about_far_values(column, values)
        return Answers("regress", numbers, bool(encoder.decimal_comma))
    if "exact" not in column.told and all(value.is_integer() and abs(value) < EXACT_INTEGERS for value in different):
        return Answers("classify", {row: int(value) for row, value in numbers.items()}, bool(encoder.decimal_comma))
    return as_labels(column, {row: column.cells[row] for row in numbers}, meaning)


def task_for(different: set[float]) -> str | None:
    """Say what a target with these different numbers plainly asks for, if anything."""
    if len(different) <= FEW:
        return "classify"
    has_holes = max(different) - min(different) >= len(different)
    if not all(map(float.is_integer, different)) or (len(different) > MOST_CODES and has_holes):
        return "regress"
    return None
