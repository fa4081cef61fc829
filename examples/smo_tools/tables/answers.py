"""Decide what a column of answers asks for, classes or amounts, and turn its cells into labels or numbers."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from ..readers.cells import FEW, commonest_spellings, is_gap, is_padded, meaning
from ..readers.problems import Option, Problem
from . import questions
from .column import Column

MOST_CODES = 100  # More whole numbers than this are amounts, unless they run on without a hole, as class codes do.
EXACT_INTEGERS = 2**53  # Beyond this, a float cannot tell neighbouring integers apart.


@dataclass
class Answers:
    task: str
    values: dict[int, Any]  # by row; a row without an answer is not among them
    problems: list[Problem] = field(default_factory=list)
    decimal_comma: bool = False


def for_novelty(rows: int) -> Answers:
    return Answers("novelty", dict.fromkeys(range(rows)))


def read(column: Column, task: str | None, told: set[str]) -> Answers:
    """Return a column's answers. `told` has the options that apply to the column."""
    if not column.counts and "text" not in told:
        raise ValueError(f"{column.sheet.place(0, column.k)}: this row has no answer, and nor has any other")
    if task == "regress" or "numbers" in told or ("text" not in told and holds_numbers(column, task)):
        return as_numbers(column, task, told)
    cells = {row: cell for row, cell in enumerate(column.cells) if cell and ("text" in told or not is_gap(cell))}
    answers = as_labels(column, cells, str.casefold, told)
    if not told & {"text", "drop_missing"}:
        answers.problems += doubtful_gaps(column)
    return answers


def holds_numbers(column: Column, task: str | None) -> bool:
    """Say whether the answers are numbers. Classes such as 007 or "5 stars" stay as they are written."""
    if not column.amounts.fit() or any(map(is_padded, column.counts)):
        return False
    return not column.amounts.unit or (task is None and len(column.counts) > FEW)


def doubtful_gaps(column: Column) -> list[Problem]:
    """Among words, NA may be a gap, or North America."""
    marks = [cell for cell in dict.fromkeys(column.cells) if is_gap(cell) and cell.isalpha()]
    text = "could be a class, or mark a row to skip"
    return [
        column.problem_at({mark}, text, column.option("text"), questions.as_missing(column, mark)) for mark in marks
    ]


def as_labels(column: Column, cells: dict[int, str], key: Callable[[str], Hashable], told: set[str]) -> Answers:
    """Answers with the same key are one class, which takes their commonest spelling."""
    if "exact" in told:
        return Answers("classify", cells)
    labels = dict(zip(cells, commonest_spellings(list(cells.values()), key)))
    return Answers("classify", labels, [] if "merge" in told else list(questions.rival_spellings(column, key)))


def as_numbers(column: Column, task: str | None, told: set[str]) -> Answers:
    encoder, problems = questions.numbers_of(column, "numbers" in told, "decimal_comma" in told)
    values = column.values(encoder)
    numbers = {row: value for row, value in enumerate(values) if value is not None}
    different = set(numbers.values())
    task = task or task_for(different)
    if task is None:
        text = f"the target has {len(different)} different whole numbers, which could be amounts or classes"
        problems.append(Problem(text, Option("task", "regress"), Option("task", "classify")))
    if task != "classify":
        if "keep" not in told:
            problems += questions.far_values(column, values)
        return Answers("regress", numbers, problems, bool(encoder.decimal_comma))
    if "exact" not in told and all(value.is_integer() and abs(value) < EXACT_INTEGERS for value in different):
        return Answers("classify", {row: int(value) for row, value in numbers.items()}, problems)
    answers = as_labels(column, {row: column.cells[row] for row in numbers}, meaning, told)
    answers.problems += problems
    return answers


def task_for(different: set[float]) -> str | None:
    """Say what a target with these different numbers plainly asks for, if anything."""
    if len(different) <= FEW:
        return "classify"
    has_holes = max(different) - min(different) >= len(different)
    if not all(map(float.is_integer, different)) or (len(different) > MOST_CODES and has_holes):
        return "regress"
    return None
