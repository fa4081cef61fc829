"""The command train."""

from __future__ import annotations

import sys
from argparse import Namespace

from ..core import Model
from ..readers.delimited import Grid
from ..readers.header import has_header
from ..readers.libsvm_data import SparseData
from ..readers.problems import Option, Problem, Problems
from ..readers.sheet import Sheet, from_grid
from ..tables import answers, reports, training
from ..tables.column import Column
from ..tables.examples import Examples
from ..tables.model import train
from ..tables.options import LISTS, Options
from ..tables.survey import Survey
from . import files
from .terminal import note
from .workers import Workers, usual_jobs

NO_OPTIONS = {"command", "data", "model", "jobs", *files.READING}  # The other arguments are Options.


def run_train(args: Namespace) -> None:
    files.check_destination(args.model, files.MODEL_MARK, "an smo model", args.data)
    options = Options.of({name: value for name, value in vars(args).items() if name not in NO_OPTIONS})
    options.parameters["verbose"] = sys.stderr.isatty()
    data = files.read_data(args)
    with Workers(args.jobs or usual_jobs()) as workers:
        if isinstance(data, Grid):
            sheet = files.sheet_of(data, settled_header(data, args.header, options), args)
            model = train(sheet, options, note, workers.map)
        else:
            model = train_on_libsvm_data(data, options, workers.map)
    model.save(args.model)
    note(f"Saved {args.model}.")


def settled_header(grid: Grid, header: bool | None, options: Options) -> bool:
    """Say whether there is a header. If that is in doubt, ask about it along with the table's other problems."""
    try:
        return has_header(grid) if header is None else header
    except Problems as doubt:
        problems = list(doubt.args)
    try:
        Survey(from_grid(grid, header=True).without(options.missing), options)
    except Problems as others:
        problems += others.args
    raise Problems(*problems)


def train_on_libsvm_data(data: SparseData, options: Options, spread: training.Map) -> Model:
    for name in ["target", "group", "importance", *LISTS]:
        if getattr(options, name):
            raise ValueError(f"{data.path} is LIBSVM data, which has no columns for --{name.replace('_', '-')}")
    found = answers.for_novelty(len(data.rows)) if options.task == "novelty" else labels_of(data, options)
    examples = Examples(found.task, list(found.values.values()), [data.rows[row] for row in found.values])
    training.check(examples, options)
    reports.skipped(len(data.rows) - len(examples.rows), "with no answer", note)
    return training.train(examples, options, note, spread)


def labels_of(data: SparseData, options: Options) -> answers.Answers:
    """Read the labels as a table's answers. The format has no dress or marks to ask about, and no columns to name."""
    column = Column(Sheet(data.path, [""], [[label] for label in data.labels], data.lines), 0)
    found = answers.read(column, options.task, {"keep", "merge", *(["drop_missing"] if options.drop_missing else [])})
    if found.problems:
        raise Problems(*map(without_columns, found.problems))
    return found


def without_columns(problem: Problem) -> Problem:
    if any(mend.name == "task" for mend in problem.mends):
        return problem
    could_be_gap = problem.mends[0].name == "text" and not problem.by_hand
    return Problem(problem.text, *([Option("drop_missing")] if could_be_gap else []), by_hand=problem.by_hand)
