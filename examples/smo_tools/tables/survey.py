"""Decide what each column of a training table is: the answers, the subjects, a feature, or of no use."""

from __future__ import annotations

from operator import ne
from typing import Any

from ..readers.cells import is_gap, is_number, mostly_different
from ..readers.problems import Option, Problem, Problems, listing
from ..readers.sheet import Sheet
from . import answers, identifiers, questions
from .column import Column
from .encoders import Categories, Dates, Encoder, Numbers, Words
from .options import FOR_COLUMNS, Options
from .plan import complete_rows

TOLD_KINDS = {"words": "words", "text": "categories", "exact": "categories", "merge": "categories"}
TOLD_KINDS.update(numbers="numbers", decimal_comma="numbers")  # by option
SMALL_SHARE = 0.25  # To learn from less of a table than this is seldom what its owner meant.
PLACES = {"day": "the time of day", "week": "the day of the week", "year": "the time of year"}


class Survey:
    """What a table's columns are. Making one raises Problems, with all that the user must settle first."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet = sheet
        self.options = options
        self.problems: list[Problem] = []
        self.guesses: list[str] = []  # how the less plain columns were read
        self.ids: list[int] = []  # the columns that were left out as such
        self.encoders: list[Encoder] = []  # which have learned nothing yet
        self.values: list[list[Any]] = []  # for each encoder, of all the rows
        self.chosen = {name: sheet.chosen(getattr(options, name)) for name in FOR_COLUMNS}
        self.group = None if options.group is None else sheet.position(str(options.group))
        self.target = self.find_target()
        self.answers = self.read_answers()
        self.sorted_by_class = is_sorted_by_class(self.answers)
        self.read_features()
        if (options.folds or options.tunes or options.importance) and not options.shuffle:
            self.ask_about_subjects()
        self.used = self.find_rows()
        if self.problems:
            raise Problems(*self.problems)

    def told(self, k: int) -> set[str]:
        """Return the options that name a column."""
        return {name for name, positions in self.chosen.items() if k in positions}

    # The answers

    def find_target(self) -> int | None:
        if self.options.target is not None:
            target = self.sheet.position(str(self.options.target))
        elif self.options.task == "novelty":
            return None
        else:
            target = self.usual_target()
        if target in self.chosen["ignore"] or target == self.group:
            use = "the group" if target == self.group else "ignored"
            raise ValueError(f"the target, {self.sheet.label(target)}, is also {use}; choose another with --target")
        return target

    def usual_target(self) -> int:
        """Return the last column. If that cannot be meant, ask, and go on with the first that could."""
        sheet = self.sheet
        others = (k for k in reversed(range(len(sheet.names))) if k != self.group)
        last = next((k for k in others if sheet.headings[k] or is_mostly_filled(sheet.column(k))), 0)
        if self.could_be_target(Column(sheet, last)):
            return last
        for column in (Column(sheet, k) for k in range(last) if k != self.group and k not in self.chosen["ignore"]):
            numbers = [float(cell) for cell in column.cells if is_number(cell)]
            if self.could_be_target(column) and not identifiers.is_plain_id(column, column.kind(), numbers):
                self.problems.append(Problem(self.unfit_target(last), column.option("target")))
                return column.k
        return last

    def could_be_target(self, column: Column) -> bool:
        return bool(self.told(column.k)) or not mostly_different(column.counts) or column.amounts.fit()

    def unfit_target(self, k: int) -> str:
        return f"{self.sheet.source}: most values of the target, {self.sheet.label(k)}, differ, so they are no classes"

    def read_answers(self) -> answers.Answers:
        """Return the answers. For novelty, and for a target that cannot be one, each row's is None."""
        if self.target is None or self.options.task == "novelty":
            return answers.for_novelty(len(self.sheet.rows))
        column = Column(self.sheet, self.target)
        if not self.could_be_target(column):
            by_hand = "choose another --target, or name this one in --text"
            self.problems.append(Problem(self.unfit_target(column.k), by_hand=by_hand))
            return answers.for_novelty(len(self.sheet.rows))
        told = self.told(column.k)
        if self.options.drop_missing:
            told.add("drop_missing")
        found = answers.read(column, self.options.task, told)
        self.problems += found.problems
        if found.task == "regress":
            self.show_amounts(column, [found.values.get(row) for row in range(len(column.cells))], found.decimal_comma)
        return found

    # The features

    def read_features(self) -> None:
        sheet = self.sheet
        others = [k for k in range(len(sheet.names)) if k not in (self.target, self.group, *self.chosen["ignore"])]
        unused = []
        for k in others:
            column = Column(sheet, k)
            if len(sheet.positions[column.name.casefold()]) > 1 and column.counts:  # Prediction goes by name.
                self.problems.append(column.problem("another column has this name; rename one"))
            elif not column.counts:
                self.guesses.append(f"Left out {sheet.label(k)}, which is empty.")
            elif not self.read_feature(column, is_alone=len(others) == 1):
                unused.append(column)
        if not self.encoders and not self.problems:
            text = f"{sheet.source} has no column to learn from"
            if unused:
                text += f", for {listing(sheet.label(column.k) for column in unused)} only tells the rows apart"
            self.problems.append(Problem(text, *(column.option("keep") for column in unused)))

    def read_feature(self, column: Column, is_alone: bool) -> bool:
        """Add a column's encoder and its questions. Return False if the column is of no use."""
        told = self.told(column.k)
        kind = next((TOLD_KINDS[name] for name in TOLD_KINDS if name in told), None) or column.kind()
        encoder, problems = self.encoder_for(column, kind, told)
        values = column.values(encoder)
        numbers = [value for value in values if value is not None] if kind == "numbers" else []
        if isinstance(encoder, Dates):
            self.show_dates(column, encoder)
            if not (encoder.cycles or problems):
                return False
        elif not told:
            if identifiers.is_plain_id(column, kind, numbers):
                self.ids.append(column.k)
                return False
            # The only feature, such as the x of a curve, is surely meant.
            doubt = None if is_alone or kind == "words" else identifiers.question(column, numbers, self.sorted_by_class)
            problems += [doubt] if doubt else []
        if isinstance(encoder, Numbers):
            self.show_amounts(column, values, bool(encoder.decimal_comma))
            problems += [] if "keep" in told else questions.far_values(column, values)
        if not told and column.has_codes():
            self.guesses.append(
                f"Read {column.name} as codes, for their leading zeros. --numbers reads them as amounts."
            )
        self.problems += problems
        self.encoders.append(encoder)
        self.values.append(values)
        return True

    def encoder_for(self, column: Column, kind: str, told: set[str]) -> tuple[Encoder, list[Problem]]:
        if kind == "numbers":
            return questions.numbers_of(column, "numbers" in told, "decimal_comma" in told)
        if kind == "words":
            return Words(column.name, {}, pairs=True), []
        if kind == "dates":
            encoder, problems = questions.dates_of(column, self.options.date_order())
            if encoder.cycles or "keep" not in told:
                return encoder, problems
        problems = [] if told & {"exact", "merge"} else list(questions.rival_spellings(column, str.casefold))
        return Categories(column.name, [], "", exact="exact" in told), problems

    def ask_about_subjects(self) -> None:
        """Whatever it is called, a column names subjects if the rows of each of its values are near-identical."""
        if self.group is not None or any(mend.name == "group" for each in self.problems for mend in each.mends):
            return
        numbers = [values for encoder, values in zip(self.encoders, self.values) if isinstance(encoder, Numbers)]
        for encoder, values in zip(self.encoders, self.values):
            k = self.sheet.position(encoder.name)
            is_whole = isinstance(encoder, Numbers) and all(value is None or value.is_integer() for value in values)
            if "keep" in self.told(k) or not (is_whole or isinstance(encoder, Categories)):
                continue
            others = [other for other in numbers if other is not values][: identifiers.WITNESSES]
            if identifiers.ties_rows_together(values, others):
                column = Column(self.sheet, k)
                text = "rows that share its value are nearly the same, as if it named their subject"
                self.problems.append(column.problem(text, column.option("group"), column.option("keep")))
                return

    def show_amounts(self, column: Column, values: list[Any], decimal_comma: bool) -> None:
        """Show how a column was read, by its longest cell that is no plain number."""
        if column.is_plain and not decimal_comma:
            two_ways = column.amounts.two_ways()
            if two_ways and column.amounts.decimal_comma() is None and self.sheet.has_decimal_commas:
                self.guesses.append(
                    f"Read {column.name} with a decimal point, as in {two_ways[0]!r}."
                    " If that point groups thousands, name the column in --decimal-comma."
                )
            return
        value_of = {cell: value for cell, value in zip(column.cells, values) if value is not None}
        dressed = [cell for cell, value in value_of.items() if not is_number(cell) or float(cell) != value]
        if dressed:
            cell = max(dressed, key=len)
            self.guesses.append(f"Read {column.name} as amounts, so {cell!r} is {value_of[cell]:.15g}.")

    def show_dates(self, column: Column, encoder: Dates) -> None:
        if not encoder.cycles:
            self.guesses.append(
                f"Left out {self.sheet.label(column.k)}, whose dates do not go round a day, a week or a year twice."
                " To learn them as categories, name it in --text."
            )
            return
        order = {None: "", True: ", day first", False: ", month first"}[encoder.day_first]
        places = listing(PLACES[cycle] for cycle in encoder.cycles)
        self.guesses.append(f"Read {column.name} as dates or times{order}, and learned {places}.")

    # The rows

    def find_rows(self) -> list[int]:
        """Return the rows to learn from."""
        used = list(self.answers.values)
        if self.options.drop_missing:
            used = complete_rows(self.encoders, self.values, used)
        total = len(self.sheet.rows)
        if self.problems:
            return used
        if len(used) < 2:
            raise ValueError(f"{self.sheet.source} has fewer than two complete rows to learn from")
        if len(used) < SMALL_SHARE * total and not self.options.few_rows:
            lack = "an answer or a number" if self.options.drop_missing else "an answer"
            text = f"{self.sheet.source}: only {len(used)} of its {total} rows can be used, as the rest lack {lack}"
            self.problems.append(Problem(text, Option("few_rows"), by_hand="check the --target"))
        return used


def is_mostly_filled(cells: list[str]) -> bool:
    return 2 * sum(map(is_gap, cells)) < len(cells)


def is_sorted_by_class(found: answers.Answers) -> bool:
    """Say whether each class's rows stand together. Whatever runs in order then gives the answer away."""
    labels = list(found.values.values())
    return found.task == "classify" and sum(map(ne, labels, labels[1:])) < len(set(labels))
