"""The command train."""

from __future__ import annotations

import sys
from argparse import Namespace
from dataclasses import replace

from ..readers.delimited import Grid
from ..readers.header import has_header
from ..readers.libsvm import SparseData
from ..readers.questions import Option, Question, Questions
from ..readers.sheet import Sheet
from ..tables import answers, training
from ..tables.column import Column
from ..tables.dataset import Dataset, Table
from ..tables.options import LISTS, Options
from ..tables.survey import Survey, skipped
from . import data, files
from .terminal import note

NOT_OPTIONS = {"command", "data", "model", "jobs", *data.READING}  # The other arguments are Options.


def run_train(args: Namespace) -> None:
    files.check_destination(args.model, files.MODEL_MARK, "an smo model", args.data)
    dataset, options = read(args)
    options.parameters["verbose"] = sys.stderr.isatty()
    if options.holds_out:
        from .workers import usual_jobs, workers  # This is here so that a plain fit starts sooner.

        with workers(args.jobs or usual_jobs()) as spread:
            model = training.train(dataset, options, note, spread)
    else:
        model = training.train(dataset, options, note)
    if args.encoding != "utf-8":
        model.metadata[data.ENCODING] = args.encoding
    model.save(args.model)
    note(f"Saved {args.model}.")


def read(args: Namespace) -> tuple[Dataset, Options]:
    """Read the data file. Every question about it is raised here."""
    options = Options.of({name: value for name, value in vars(args).items() if name not in NOT_OPTIONS})
    found = data.read(args)
    if not isinstance(found, Grid):
        return from_libsvm_data(found, options), options
    header = has_header(found) if args.header is None else args.header
    return Table(Survey(data.sheet_of(found, header, args), options)), options


def from_libsvm_data(found: SparseData, options: Options) -> Dataset:
    for name in ["target", "group", "importance", *LISTS]:
        if getattr(options, name):
            raise ValueError(f"{found.path} is LIBSVM data, which has no columns for --{name.replace('_', '-')}")
    # The labels are read as a table of one column. `keep` and `merge` stop the questions on far values and spellings.
    sheet = Sheet(found.path, [""], [[label] for label in found.labels], found.lines)
    column = Column(sheet, 0, replace(options, keep=["1"], merge=["1"]))
    labels = answers.for_novelty(len(found.rows)) if options.task == "novelty" else answers.read(column)
    if column.questions:
        raise Questions(*map(without_columns, column.questions))
    rows = [found.rows[row] for row in labels.values]
    notes = skipped(len(found.rows) - len(rows), "with no answer")
    return Dataset(labels.task, list(labels.values.values()), rows, notes)


def without_columns(question: Question) -> Question:
    """Take out the mends that name a column, which LIBSVM data lacks. A label NA is skipped by --drop-missing."""
    if any(mend.name == "task" for mend in question.mends):
        return question
    could_be_gap = question.mends[0].name == "text" and not question.by_hand
    return Question(question.text, *([Option("drop_missing")] if could_be_gap else []), by_hand=question.by_hand)
