"""Decide what each column of a training table is: the answers, the subjects, a feature, or of no use."""

from __future__ import annotations

from operator import ne
from typing import Any

from ..readers.cells import is_gap, is_number, mostly_different
from ..readers.questions import MOST_LISTED, Option, Question, Questions, counted, listing
from ..readers.sheet import Sheet
from . import answers, formats, identifiers
from .column import Column
from .encoders import Categories, Dates, Encoder, Numbers, Words
from .options import Options
from .plan import complete_rows

# An option that names a column also says what kind of column it is.
TOLD_KINDS = {"words": "words", "text": "categories", "exact": "categories", "merge": "categories"}
TOLD_KINDS.update(numbers="numbers", decimal_comma="numbers")
SMALL_SHARE = 0.25  # To learn from less of a table than this is seldom what its owner meant.
PLACES = {"day": "the time of day", "week": "the day of the week", "year": "the time of year"}
SUFFIXES = {Numbers: "", Categories: " (text)", Words: " (words)", Dates: " (dates)"}


class Survey:
    """What a table's columns are. Making one raises Questions, with all that the user must settle first."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.sheet = sheet.without(options.missing)
        self.options = options
        self.questions: list[Question] = []
        self.notes: list[str] = []  # what became of the columns and the rows
        self.ids: list[int] = []  # the columns that were left out as ids
        self.encoders: list[Encoder] = []  # one for each column to learn from, not yet trained on its values
        self.values: list[list[Any]] = []  # for each encoder, its column's value in every row
        self.ignored = sheet.chosen(options.ignore)
        self.group = None if options.group is None else sheet.position(str(options.group))
        self.target = self.find_target()
        self.answers = self.read_answers()
        self.sorted_by_class = is_sorted_by_class(self.answers)
        self.read_features()
        if options.holds_out and not options.shuffle and self.group is None:
            self.ask_about_subjects()
        if self.questions:
            raise Questions(*self.questions)
        self.used = self.find_rows()

    def column(self, k: int) -> Column:
        return Column(self.sheet, k, self.options)

    # The answers

    def find_target(self) -> int | None:
        sheet = self.sheet
        if self.options.target is not None:
            target = sheet.position(str(self.options.target))
        elif self.options.task == "novelty":
            return None
        else:  # It is the last column that has a heading or is mostly filled.
            others = (k for k in reversed(range(len(sheet.names))) if k != self.group)
            filled = (k for k in others if sheet.headings[k] or 2 * sum(map(is_gap, sheet.column(k))) < len(sheet.rows))
            target = next(filled, 0)
        if target in self.ignored or target == self.group:
            use = "the group" if target == self.group else "ignored"
            raise ValueError(f"the target, {sheet.label(target)}, is also {use}; choose another with --target")
        return target

    def read_answers(self) -> answers.Answers:
        if self.target is None or self.options.task == "novelty":
            return answers.for_novelty(len(self.sheet.rows))
        column = self.column(self.target)
        if not could_be_target(column):
            raise Questions(self.refusal_of_target(column.k))
        found = answers.read(column)
        self.questions += column.questions
        self.notes += column.notes
        return found

    def refusal_of_target(self, target: int) -> Question:
        """Refuse a target such as a column of names. If the user did not choose it, offer the first that could do."""
        text = f"{self.sheet.source}: most values of the target, {self.sheet.label(target)}, differ, so are no classes"
        others = [] if self.options.target else [k for k in range(target) if k not in (self.group, *self.ignored)]
        for column in map(self.column, others):
            numbers = [float(cell) for cell in column.cells if is_number(cell)]
            if could_be_target(column) and not identifiers.is_plain_id(column, column.kind(), numbers):
                return Question(text, column.option("target"))
        return Question(text, by_hand="choose another --target, or name this one in --text")

    # The features

    def read_features(self) -> None:
        sheet = self.sheet
        others = [k for k in range(len(sheet.names)) if k not in (self.target, self.group, *self.ignored)]
        for column in map(self.column, others):
            if not column.counts:
                column.notes.append(f"Left out {sheet.label(column.k)}, which is empty.")
            elif len(sheet.positions[column.name.casefold()]) > 1:  # Prediction finds the columns by name.
                column.ask("another column has this name; rename one")
            else:
                self.read_feature(column, is_alone=len(others) == 1)
            if column.k not in self.ids:
                self.questions += column.questions
                self.notes += column.notes
        if self.ids:
            ids = listing(map(sheet.label, self.ids))
            self.notes.append(f"Left out {ids}, as row numbers or ids. To learn from one, name it in --keep.")
        if not self.encoders and not self.questions:
            raise ValueError(" ".join([f"{sheet.source} has no column to learn from.", *self.notes]))

    def read_feature(self, column: Column, is_alone: bool) -> None:
        """Add a column's encoder and values, unless it is of no use."""
        kind = next((TOLD_KINDS[name] for name in TOLD_KINDS if name in column.told), None) or column.kind()
        encoder = encoder_for(column, kind)
        values = column.values(encoder)
        if isinstance(encoder, Dates):
            column.notes.append(describe_dates(column, encoder))
            if not encoder.cycles:
                return
        elif not column.told:
            numbers = [value for value in values if value is not None] if kind == "numbers" else []
            if identifiers.is_plain_id(column, kind, numbers):
                self.ids.append(column.k)
                return
            if not is_alone and kind != "words":  # The only feature, such as the x of a curve, is surely meant.
                identifiers.ask_if_in_doubt(column, numbers, self.sorted_by_class)
        if isinstance(encoder, Numbers):
            formats.ask_about_far_values(column, values)
        self.encoders.append(encoder)
        self.values.append(values)

    def ask_about_subjects(self) -> None:
        """Whatever it is called, a column names subjects if the rows of each of its values are near-identical."""
        if any(mend.name == "group" for question in self.questions for mend in question.mends):
            return
        numbers = [values for encoder, values in zip(self.encoders, self.values) if isinstance(encoder, Numbers)]
        for encoder, values in zip(self.encoders, self.values):
            if isinstance(encoder, (Numbers, Categories)) and identifiers.ties_rows_together(values, numbers):
                column = self.column(self.sheet.position(encoder.name))
                if "keep" not in column.told:
                    text = "rows that share its value are nearly the same, as if it named their subject"
                    column.ask(text, column.option("group"), column.option("keep"))
                    self.questions += column.questions
                    return

    # The rows

    def find_rows(self) -> list[int]:
        """Return the rows to learn from."""
        used = list(self.answers.values)
        if self.options.drop_missing:
            used = complete_rows(self.encoders, self.values, used)
        total = len(self.sheet.rows)
        if len(used) < 2:
            raise ValueError(f"{self.sheet.source} has fewer than two complete rows to learn from")
        if len(used) < SMALL_SHARE * total and not self.options.few_rows:
            lack = "an answer or a number" if self.options.drop_missing else "an answer"
            text = f"{self.sheet.source}: only {len(used)} of its {total} rows can be used, as the rest lack {lack}"
            raise Questions(Question(text, Option("few_rows"), by_hand="check the --target"))
        return used

    def report(self) -> list[str]:
        """Say what each column became, and which rows were skipped. Only a long list of plain numbers is cut short."""
        target = "none" if self.target is None else self.sheet.names[self.target]
        named = [each for k, each in enumerate(self.encoders) if k < MOST_LISTED or not isinstance(each, Numbers)]
        text = ", ".join(encoder.name + SUFFIXES[type(encoder)] for encoder in named)
        if len(named) < len(self.encoders):
            text += f" and {counted(len(self.encoders) - len(named), 'more column')} of numbers"
        notes = [f"Target: {target}. Columns: {text}.", *self.notes]
        notes += skipped(len(self.sheet.rows) - len(self.answers.values), "with no answer")
        return notes + skipped(len(self.answers.values) - len(self.used), "with a number missing")


def skipped(count: int, reason: str) -> list[str]:
    return [f"Skipped {counted(count, 'row')} {reason}."] if count else []


def could_be_target(column: Column) -> bool:
    return bool(column.told) or not mostly_different(column.counts) or column.amounts.is_meant()


def encoder_for(column: Column, kind: str) -> Encoder:
    if kind == "numbers":
        return formats.numbers(column)
    if kind == "words":
        return Words(column.name, {}, pairs=True)
    if kind == "dates":
        encoder = formats.dates(column)
        if encoder.cycles or "keep" not in column.told:
            return encoder
        column.questions.clear()  # As categories, the dates need no format.
    column.check_spellings(str.casefold)
    return Categories(column.name, [], "", exact="exact" in column.told)


def describe_dates(column: Column, encoder: Dates) -> str:
    if not encoder.cycles:
        return (
            f"Left out {column.sheet.label(column.k)}, whose dates do not go round a day, a week or a year twice."
            " To learn them as categories, name it in --text."
        )
    order = {None: "", True: ", day first", False: ", month first"}[encoder.day_first]
    places = listing(PLACES[cycle] for cycle in encoder.cycles)
    return f"Read {column.name} as dates or times{order}, and learned {places}."


def is_sorted_by_class(found: answers.Answers) -> bool:
    """Say whether each class's rows stand together. Whatever runs in order then gives the answer away."""
    labels = list(found.values.values())
    return found.task == "classify" and sum(map(ne, labels, labels[1:])) < len(set(labels))
