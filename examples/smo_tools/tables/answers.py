"""Decide what a column of answers asks for, classes or amounts, and turn its cells into labels or numbers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..readers.cells import FEW, commonest_spellings, holds_numbers, is_gap, is_number, meaning
from ..readers.problems import Option, Problem, Problems, counted

MOST_CODES = 100  # More whole numbers than this are amounts, unless they run on without a hole, as class codes do.
EXACT_INTEGERS = 2**53  # Beyond this, a float cannot tell neighbouring integers apart.


@dataclass
class AnswerColumn:
    name: str | None  # LIBSVM's labels have none.
    cells: list[str]
    place: Callable[[int], str]  # says where a row's answer is
    as_text: bool = False  # whether the user said that these are labels, whatever they look like


@dataclass
class Answers:
    task: str
    values: dict[int, Any]  # by row; a row without an answer is not among them


def for_novelty(rows: int) -> Answers:
    return Answers("novelty", dict.fromkeys(range(rows)))


def read(column: AnswerColumn, task: str | None, drop_missing: bool) -> Answers:
    present = {row: cell for row, cell in enumerate(column.cells) if not is_gap(cell)}
    if not present:
        raise Problems(Problem(f"{column.place(0)}: this row has no answer, and nor has any other"))
    if task != "regress" and column.as_text:
        return as_labels({row: cell for row, cell in enumerate(column.cells) if cell})
    if task == "regress" or (holds_numbers(present.values()) and not any(map(is_padded, present.values()))):
        return as_numbers(column, present, task)
    if not drop_missing:
        refuse_doubtful_gaps(column)
    return as_labels(present)


def is_padded(cell: str) -> bool:
    """Say whether a cell is a code such as 007, which would come back changed as a number."""
    return cell.isdecimal() and cell.startswith("0") and cell != "0"


def refuse_doubtful_gaps(column: AnswerColumn) -> None:
    """Among words, NA may be a gap, or North America."""
    for row, cell in enumerate(column.cells):
        if is_gap(cell) and cell.isalpha():
            text = f"{column.place(row)}: the answer {cell!r} could be a class, or mark a row to skip"
            mends = [Option("text", column.name), Option("missing", cell)] if column.name else [Option("drop_missing")]
            raise Problems(Problem(text, *mends))


def as_labels(cells: dict[int, str], key: Callable[[str], Any] = str.casefold) -> Answers:
    """Answers with the same key are one class, which takes their commonest spelling."""
    return Answers("classify", dict(zip(cells, commonest_spellings(list(cells.values()), key))))


def as_numbers(column: AnswerColumn, cells: dict[int, str], task: str | None) -> Answers:
    refuse_words(column, cells, task)
    numbers = {row: float(cell) for row, cell in cells.items()}
    different = set(numbers.values())
    if (task or task_for(different)) == "regress":
        return Answers("regress", numbers)
    if all(value.is_integer() and abs(value) < EXACT_INTEGERS for value in different):
        return Answers("classify", {row: int(value) for row, value in numbers.items()})
    return as_labels(cells, meaning)


def refuse_words(column: AnswerColumn, cells: dict[int, str], task: str | None) -> None:
    odd = [row for row, cell in cells.items() if not is_number(cell)]
    if not odd:
        return
    text = f"{column.place(odd[0])}: the answer {cells[odd[0]]!r} is not a plain number"
    if len(odd) > 1:
        text += f", and nor are those of {counted(len(odd) - 1, 'more row')}"
    could_be_classes = column.name and task != "regress" and len(set(cells.values())) <= MOST_CODES
    raise Problems(Problem(text, Option("text", column.name)) if could_be_classes else Problem(text))


def task_for(different: set[float]) -> str:
    """Say what a target with these different numbers plainly asks for, or refuse to guess."""
    if len(different) <= FEW:
        return "classify"
    has_holes = max(different) - min(different) >= len(different)
    if not all(map(float.is_integer, different)) or (len(different) > MOST_CODES and has_holes):
        return "regress"
    text = f"the target has {len(different)} different whole numbers, which could be amounts or classes"
    raise Problems(Problem(text, Option("task", "regress"), Option("task", "classify")))
