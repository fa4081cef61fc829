"""Decide what each column of a training table is: the answers, numbers, categories, words, or of no use."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median

from ..readers.cells import FEW, MOST_GAP_MARKS, holds_numbers, is_gap, is_number, mostly_different
from ..readers.problems import Option, Problem, Problems, counted, listing
from ..readers.sheet import Sheet
from ..readers.words import words
from . import answers, identifiers
from .options import Options

FEWEST_WORDS = 20  # Phrases with a smaller vocabulary, such as "dark blue", are categories.


class Survey:
    """What a table's columns are. Making one raises Problems, with all that the user must settle first."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet = sheet
        self.options = options
        self.problems: list[Problem] = []
        self.ignored = self.chosen(options.ignore)
        self.kept = self.chosen(options.keep)
        self.told = {k: "categories" for k in self.chosen(options.text)}
        self.told.update({k: "words" for k in self.chosen(options.words)})
        self.target = self.find_target()
        self.answers = self.read_answers()
        self.kinds: dict[int, str] = {}  # by position: "numbers", "categories" or "words"
        self.left_out: list[int] = []  # the ids
        self.sort_columns()
        if self.problems:
            raise Problems(*self.problems)

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Keep a step's problems for the one message, and go on."""
        try:
            yield
        except Problems as error:
            self.problems += error.args

    def chosen(self, options: list[str]) -> set[int]:
        """Return the columns that options give by name or number, alone or in lists with commas."""
        names = []
        for option in options:
            names += option.split(",") if self.sheet.find(option) is None else [option]
        return {self.position(name) for name in names}

    def position(self, name: str) -> int:
        sheet = self.sheet
        k = sheet.find(name)
        if k is not None:
            return k
        if name.strip().isdecimal() and 1 <= int(name) <= len(sheet.names):
            return int(name) - 1
        raise ValueError(f"{sheet.source} has no column {name!r}; its columns are {listing(sheet.names)}")

    def option(self, name: str, k: int) -> Option:
        return Option(name, self.sheet.names[k])

    # The answers

    def find_target(self) -> int | None:
        if self.options.target is not None:
            target = self.position(str(self.options.target))
        elif self.options.task == "novelty":
            return None
        else:
            target = self.usual_target()
        if target in self.ignored:
            raise ValueError(f"the target, {self.sheet.label(target)}, is also ignored; choose another with --target")
        return target

    def usual_target(self) -> int:
        """Return the last column. If that cannot be meant, ask, and go on with the first that could."""
        width = len(self.sheet.names)
        last = max((k for k in range(width) if self.sheet.headings[k] or any(self.sheet.column(k))), default=0)
        if self.could_be_target(last):
            return last
        for k in range(last):
            is_id = self.is_plain_id(k, kind_of(self.sheet.column(k)))
            if k not in self.ignored and self.could_be_target(k) and not is_id:
                self.problems.append(Problem(self.unfit_target(last), self.option("target", k)))
                return k
        return last

    def could_be_target(self, k: int) -> bool:
        cells = self.sheet.column(k)
        return k in self.told or holds_numbers(cells) or not mostly_different(cells)

    def unfit_target(self, k: int) -> str:
        return f"{self.sheet.source}: most values of the target, {self.sheet.label(k)}, differ, so they are no classes"

    def read_answers(self) -> answers.Answers:
        """Return the answers. For novelty, and after a problem, each row's is None."""
        k = self.target
        if k is not None and self.options.task != "novelty":
            with self.gathering():
                if not self.could_be_target(k):
                    raise Problems(Problem(self.unfit_target(k), by_hand="choose another target"))
                column = answers.AnswerColumn(
                    self.sheet.names[k], self.sheet.with_points(k), lambda row: self.sheet.place(row, k), k in self.told
                )
                return answers.read(column, self.options.task, self.options.drop_missing)
        return answers.for_novelty(len(self.sheet.rows))

    # The features

    def sort_columns(self) -> None:
        others = [k for k in range(len(self.sheet.names)) if k != self.target and k not in self.ignored]
        for k in others:
            if not all(map(is_gap, self.sheet.column(k))):
                with self.gathering():
                    self.sort_column(k, is_alone=len(others) == 1)
        self.refuse_no_features()

    def refuse_no_features(self) -> None:
        if not self.kinds and not self.problems:
            text = f"{self.sheet.source} has no column to learn from"
            if self.left_out:
                text += f", for {listing(map(self.sheet.label, self.left_out))} looks like an id"
            self.problems.append(Problem(text, *(self.option("keep", k) for k in self.left_out)))

    def sort_column(self, k: int, is_alone: bool) -> None:
        self.refuse_shared_name(k)
        kind = self.told.get(k) or kind_of(self.sheet.column(k))
        if k not in self.kept and k not in self.told:
            if self.is_plain_id(k, kind):
                self.left_out.append(k)
                return
            if not is_alone:  # The only feature, such as the x of a curve, is surely meant.
                self.refuse_possible_id(k)
        if kind == "numbers":
            self.refuse_odd_cells(k)
        self.kinds[k] = kind

    def refuse_shared_name(self, k: int) -> None:
        """Prediction finds a column by its name, so that must be its own."""
        if len(self.sheet.positions[self.sheet.names[k].casefold()]) > 1:
            text = f"{self.sheet.source}, {self.sheet.label(k)}: another column has this name"
            raise Problems(Problem(text, by_hand="rename one"))

    def is_plain_id(self, k: int, kind: str) -> bool:
        headings = self.sheet.headings
        if k == 0 and not headings[0] and any(headings):  # pandas and R write row numbers under no name.
            return True
        if kind == "words" and not identifiers.is_id_name(headings[k]):
            return False
        return identifiers.is_plain_id(headings[k], self.sheet.column(k), kind == "numbers")

    def refuse_possible_id(self, k: int) -> None:
        doubt = identifiers.doubt(self.sheet.headings[k], self.sheet.column(k))
        if doubt:
            text = f"{self.sheet.source}, {self.sheet.label(k)}: {doubt}"
            raise Problems(Problem(text, self.option("ignore", k), self.option("keep", k)))

    def refuse_odd_cells(self, k: int) -> None:
        cells = self.sheet.with_points(k)
        odd = sorted(set(filter(is_odd, cells)))
        if not odd:
            return
        ignore = self.option("ignore", k)
        as_text = self.option("text", k)
        if len(set(cells)) <= FEW and any(map(has_digit, odd)):  # such as 1, 2 and 3+
            self.problems.append(odd_cells(self.sheet, k, cells, as_text, ignore))
        elif len(odd) <= MOST_GAP_MARKS:
            for mark in odd:
                only_mark = [cell if cell == mark else "" for cell in cells]
                self.problems.append(odd_cells(self.sheet, k, only_mark, Option("missing", mark), as_text))
        else:
            self.problems.append(odd_cells(self.sheet, k, cells, ignore, as_text))


def kind_of(cells: list[str]) -> str:
    if holds_numbers(cells):
        return "numbers"
    return "words" if is_free_text(cells) else "categories"


def is_free_text(cells: list[str]) -> bool:
    """Say whether a column's cells are phrases that mostly differ."""
    present = [cell.casefold() for cell in cells if not is_gap(cell)]
    different = set(present)
    if 2 * len(different) <= len(present) or not present:
        return False
    spelt = [[word for word in words(cell).elements() if word.isalpha()] for cell in different]
    return median(map(len, spelt)) >= 2 and len({word for phrase in spelt for word in phrase}) >= FEWEST_WORDS


def is_odd(cell: str) -> bool:
    return not is_number(cell) and not is_gap(cell)


def has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def odd_cells(sheet: Sheet, k: int, cells: list[str], *mends: Option) -> Problem:
    """Return the problem with a column of numbers in which some cells are neither numbers nor gaps."""
    rows = [row for row, cell in enumerate(cells) if is_odd(cell)]
    first = cells[rows[0]]
    text = f"{sheet.place(rows[0], k)}: {first!r} is not a number"
    if has_digit(first):
        text += " written like 1234.5, with no unit or thousands separator"
    if len(rows) > 1:
        text += f" ({counted(len(rows), 'such cell')})"
    return Problem(text, *mends, by_hand="correct it")
