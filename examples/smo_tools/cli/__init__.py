"""Train a support vector machine on a data file, and predict with it.

    python3 examples/cli.py train examples/penguins.csv model.json --target species --folds 5
    python3 examples/cli.py predict model.json examples/penguins.csv

DATA is a table (commas, semicolons, tabs, bars or spaces; with or without a header) or LIBSVM data.
"""

from __future__ import annotations

import os
import shlex
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import smo

from .. import convert, tables
from ..readers import datafile, libsvm_model
from ..readers.delimited import Grid
from ..readers.header import has_header
from ..readers.libsvm_data import SparseData
from ..readers.problems import Problem, Problems, counted, listing
from ..readers.sheet import from_grid
from ..tables import Questions, TableModel, answers, scores, training
from ..tables.encoders import Categories, Numbers, Words
from ..tables.options import LISTS, Model, Options
from ..tables.survey import Survey
from . import arguments, matching

READING = {"command", "data", "model", "encoding", "header"}  # The other arguments of train are Options.
MODEL_MARK = '"smo-svm"'
START = 4096  # bytes, within which a file that we wrote shows its mark


def note(text: str) -> None:
    print(text, file=sys.stderr)


def read_data(args: Namespace, lone_text: str | None = None) -> Grid | SparseData:
    data = datafile.read(args.data, args.encoding, lone_text)
    if isinstance(data, Grid):
        for text in data.notes:
            note(text)
    return data


# train


def run_train(args: Namespace) -> None:
    check_destination(args.model, MODEL_MARK, "an smo model", source=args.data)
    options = Options.of({name: value for name, value in vars(args).items() if name not in READING})
    options.parameters["verbose"] = sys.stderr.isatty()
    data = read_data(args)
    if isinstance(data, Grid):
        model = tables.train(from_grid(data, settled_header(data, args.header, options)), options, note)
    else:
        model = train_on_libsvm_data(data, options)
    model.save(args.model)
    note(f"Saved {args.model}.")


def settled_header(grid: Grid, header: bool | None, options: Options) -> bool:
    """Say whether there is a header. If that is in doubt, ask about it along with the table's other problems."""
    try:
        return has_header(grid) if header is None else header
    except Problems as doubt:
        problems = list(doubt.args)
    try:
        Survey(from_grid(grid, header=True).read_as(options.missing), options)
    except Problems as others:
        problems += others.args
    raise Problems(*problems)


def train_on_libsvm_data(data: SparseData, options: Options) -> Model:
    for name in ["target", *LISTS]:
        if getattr(options, name):
            raise ValueError(f"{data.path} is LIBSVM data, which has no columns for --{name}")
    if options.task == "novelty":
        found = answers.for_novelty(len(data.rows))
    else:
        found = answers.read(answers.AnswerColumn(None, data.labels, data.place), options.task, options.drop_missing)
    X = [data.rows[row] for row in found.values]
    examples = training.Examples(
        found.task,
        list(found.values.values()),
        lambda taught, asked: ([X[i] for i in taught], [X[i] for i in asked]),
        {},
    )
    training.check(examples, options)
    training.note_skipped(len(data.rows) - len(X), "with no answer", note)
    return training.train(examples, options, note)


# predict


def run_predict(args: Namespace) -> None:
    model = open_model(args.model, args.range)
    if args.probability and not getattr(model, "probability", False):
        model = convert.with_probabilities(model)
    questions, lines = read_questions(model, args)
    X = list(questions.rows.values())
    if isinstance(model, smo.SVC) and args.probability:
        predicted, results = with_chances(model, X)
    else:
        predicted = plain_predictions(model, X, [lines[row] for row in questions.rows])
        results = [f"{value:.10g}" if isinstance(model, smo.SVR) else str(value) for value in predicted]

    by_row = dict(zip(questions.rows, results))
    sys.stdout.writelines(by_row.get(row, "") + "\n" for row in range(len(lines)))
    sys.stdout.flush()
    if len(X) < len(lines):
        note(f"Left {counted(len(lines) - len(X), 'line')} empty, for incomplete rows.")
    for line in scores.against_cells(model, questions.answers, predicted):
        note(line)


def read_questions(model: Model, args: Namespace) -> tuple[Questions, list[int]]:
    """Read the data file in the way that the training data was read. Also return each row's line."""
    table = TableModel(model) if "table" in model.metadata else None
    data = read_data(args, table.plan.lone_text() if table else None)
    if isinstance(data, SparseData):
        rows = matching.rows_for(model, data, args.first_index, note)
        return Questions(dict(enumerate(rows)), data.labels), data.lines
    table = table or TableModel(model)
    sheet = matching.sheet_for(table.plan, data, args.header, note)
    return table.questions(sheet, args.drop_missing, note), sheet.lines or []


def with_chances(model: smo.SVC, X: list[Any]) -> tuple[list[Any], list[str]]:
    """Return the labels, and the lines that give each with its probabilities."""
    note("Columns: label, then the probability of " + ", ".join(map(str, model.classes_)))
    chances = model.predict_proba(X)
    predicted = best_classes(model, chances)
    return predicted, ["\t".join([str(label), *(f"{p:.6f}" for p in row)]) for label, row in zip(predicted, chances)]


def plain_predictions(model: Model, X: list[Any], lines: list[int]) -> list[Any]:
    """Predict, and say where a converted classifier's source would settle a tie in another way."""
    origin = convert.origin_of(model)
    if not (isinstance(model, smo.SVC) and "tie_order" in origin):
        return model.predict(X)
    votes = model.decision_function(X)
    disputed = [lines[row] for row in convert.disputed_ties(model, votes)]
    if disputed:
        note(
            f"The votes are tied on line {listing(disputed)}. There the class with the higher scores won,"
            f" where {origin['library']} takes the one that it lists first."
        )
    return best_classes(model, votes)


def best_classes(model: smo.SVC, merits: list[list[float]]) -> list[Any]:
    return [model.classes_[row.index(max(row))] for row in merits]


# convert, shrink and export


def run_convert(args: Namespace) -> None:
    check_destination(args.model, MODEL_MARK, "an smo model", source=args.libsvm_model)
    model = open_model(args.libsvm_model, args.range)
    model.save(args.model)
    note(f"Saved {model!r} as {args.model}.")


def run_shrink(args: Namespace) -> None:
    from .. import shrink  # Here, so that the other commands start sooner.

    check_destination(args.smaller, MODEL_MARK, "an smo model", source=args.model)
    model = open_model(args.model)
    smaller = shrink.shrink(model, args.vectors)
    smaller.save(args.smaller)
    kept = counted(len(smaller.support_vectors_), "vector")
    note(f"Saved {args.smaller}, with {kept} in place of {len(model.support_vectors_)}.")
    note(shrink.movement(model, smaller))


def run_export(args: Namespace) -> None:
    from .. import export  # Here, so that the other commands start sooner.

    check_destination(args.module, export.HEADER, "an earlier export", source=args.model)
    model = open_model(args.model)
    source = export.export(model)
    Path(args.module).write_text(source, encoding="utf-8")
    note(f"Saved {args.module}. {export.where_it_runs(source)}")
    if "table" in model.metadata:
        note(rows_taken(TableModel(model).plan))


def rows_taken(plan: tables.Plan) -> str:
    """Say what rows a table's model takes when the plan is not there to make them."""
    lines = ["The module takes dict rows. It fills no gaps, and refuses a name that is not in its NAMES."]
    numbers = plan.of_kind(Numbers)
    if numbers:
        lines.append(f"A row needs a number for each of {listing(map(repr, numbers))}.")
    categories = [{each.name: each.values[-1]} for each in plan.encoders if isinstance(each, Categories)]
    if categories:
        lines.append(f"Give each category as text, as in {listing(categories)}.")
    if plan.of_kind(Words):
        lines.append(f"The words of {listing(plan.of_kind(Words))} must be weighted as they were in training.")
    lines.append("On a computer, tables.load(MODEL).rows(records) makes rows that it takes.")
    return "\n".join(lines)


# Files


def check_destination(path: str, mark: str, kind: str, source: str) -> None:
    """Fail now rather than after the work, and write only over a file of the same kind, which has this mark."""
    if not Path(path).resolve().parent.is_dir():
        raise ValueError(f"cannot save {path}: there is no such folder")
    if os.path.isdir(path):
        raise ValueError(f"cannot save {path}: it is a folder")
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return
    if os.path.samefile(path, source):
        raise ValueError(f"{path} is the file to read from; choose another name for the result")
    with open(path, encoding="utf-8", errors="replace") as file:
        if mark not in file.read(START):
            raise ValueError(f"{path} exists and is not {kind}; choose another name, or delete it first")


def open_model(path: str, ranges: str | None = None) -> Model:
    """Return the model in one of our files, or in one of LIBSVM's with its range file."""
    try:
        text = datafile.read_text(path)
        if libsvm_model.recognises(text):
            return convert.from_libsvm(text, datafile.read_text(ranges) if ranges else None)
        if ranges:
            raise ValueError("--range is for a model file of LIBSVM's, and this is not one")
        return tables.model_in(text)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


# Errors


def explained(problems: tuple[Problem, ...], argv: list[str]) -> str:
    """Return one message for all the problems, with the command that takes the first mend of each."""
    lines = [f"error: {problem.describe(lambda option: shlex.join(option.as_words()))}" for problem in problems]
    mends = [problem.mends[0] for problem in problems if problem.mends]
    if mends:
        words = [word for option in dict.fromkeys(mends) for word in option.as_words()]
        lines.append("This command mends that:" if len(mends) == len(problems) else "This command mends the rest:")
        lines.append("  " + shlex.join(["python3", sys.argv[0], *argv, *words]))
    return "\n".join(lines)


COMMANDS = {
    "train": run_train,
    "predict": run_predict,
    "convert": run_convert,
    "shrink": run_shrink,
    "export": run_export,
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    args = arguments.parser(__doc__).parse_args(argv)
    try:
        COMMANDS[args.command](args)
    except BrokenPipeError:  # The reader, such as head, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        note(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        return 1
    except Problems as error:
        note(explained(error.args, argv))
        return 1
    except ValueError as error:
        note(f"error: {error}".replace("scale=True", "--scale"))
        return 1
    except KeyboardInterrupt:
        note("\ninterrupted")
        return 130
    return 0
