"""The command line's commands and options."""

from __future__ import annotations

import argparse
from typing import Any, Callable, NoReturn

from ..readers.cells import SEPARATORS
from ..tables.options import TASKS
from ..tables.scores import MEASURES

DATA = "a table, or LIBSVM data"
MODEL = "a model of ours or LIBSVM's"
NEW_MODEL = "the model file to write"
Add = Callable[..., object]  # the add_argument of one group of options


class Once(argparse.Action):
    """Stores a value, and refuses a second one, which would silently replace the first."""

    def __call__(self, parser: argparse.ArgumentParser, args: Any, value: Any, option: str | None = None) -> None:
        if getattr(args, self.dest) is not None:
            parser.error(f"{option} is given twice, but it takes one column")
        setattr(args, self.dest, value)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def parser(description: str | None) -> Parser:
    main = Parser(prog="smo", description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = main.add_subparsers(required=True, dest="command")

    def command(name: str, summary: str, **files: str) -> Parser:
        sub = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        for file, meaning in files.items():
            sub.add_argument(file, metavar=file.upper(), help=meaning)
        return sub

    train = command("train", "fit a model to a data file, and save it", data=DATA, model=NEW_MODEL)
    train.usage = "%(prog)s DATA MODEL [options]"  # In full, it would fill the first screen.
    add_training(train)
    add_reading(train, "skip rows that lack a number, instead of filling it in")
    add_parameters(train)

    predict = command("predict", "print one result for each row, and the score", model=MODEL, data=DATA)
    add = predict.add_argument
    add("--output", metavar="FILE", help="write the rows with their predictions, as a CSV file")
    add("--probability", action="store_true", help="print each class's probability after the label")
    add("--first-index", type=int, choices=[0, 1], help="LIBSVM data: the first column's index")
    add_reading(predict, "print an empty line for a row that lacks a number, instead of filling it in")

    convert = command("convert", "rewrite LIBSVM's model as ours", libsvm_model="from svm-train", model=NEW_MODEL)
    for sub in predict, convert:
        sub.add_argument("--range", metavar="FILE", help="from svm-scale -s, so that its model takes unscaled rows")

    shrink = command("shrink", "save a model with fewer vectors and nearly its scores", model=MODEL, smaller=NEW_MODEL)
    shrink.add_argument("--vectors", type=int, required=True, metavar="N", help="the most vectors to keep")

    command("export", "write a module that predicts without smo.py", model=MODEL, module="the .py file to write")
    return main


def add_training(sub: Parser) -> None:
    add = sub.add_argument_group("what most people need").add_argument
    add("--target", action=Once, metavar="COLUMN", help="what to predict, by name or number (default: the last)")
    add("--task", choices=TASKS, help="default: classify, or regress if the answers are plainly amounts")
    add_columns(add, "ignore", "columns to leave out, by name or number from 1, such as Name,3")
    add("--folds", type=int, metavar="K", help="also report the score on held-out rows, by K-fold cross-validation")
    add("--group", action=Once, metavar="COLUMN", help="each row's subject, whose rows are held out together")
    add("--tune", action="store_true", help="search for the best C and gamma, by cross-validation")
    add("--tune-by", choices=MEASURES, help="classify: tune by this. For a rare class, f1 chooses class weights too")
    add("--probability", action="store_true", default=None, help="classify: calibrate probabilities")

    add = sub.add_argument_group("more on held-out scores").add_argument
    add("--importance", action="store_true", help="list the columns by how much the held-out score needs them")
    add_either(add, "shuffle", "deal the folds at random, as for a sorted file", "hold out stretches of the file")
    add("--jobs", type=jobs, metavar="N", help="processes for folds and tuning (default: one a core, up to 4)")

    add = sub.add_argument_group("what a column is, where the guess is wrong").add_argument
    add_columns(add, "keep", "columns to learn as they are, though they look like ids or have far values")
    add_columns(add, "text", "columns to read as categories, even if numbers")
    add_columns(add, "words", "columns to read as free text")
    add_columns(add, "exact", "columns in which spellings such as AA and Aa are different values")
    add_columns(add, "merge", "columns in which they are the same value")
    add("--few-rows", action="store_true", help="go on even if most rows must be skipped")


def add_reading(sub: Parser, drop_missing: str) -> None:
    add = sub.add_argument_group("gaps, numbers and dates").add_argument
    add("--missing", metavar="VALUE", action="append", help="a mark for a gap, such as -999, or age=99 for one column")
    add("--drop-missing", action="store_true", help=drop_missing)
    add_columns(add, "numbers", "columns to read as numbers, in which any other cell is a gap")
    add_columns(add, "decimal-comma", "columns in which 1.200,5 is 1200.5")
    add("--day-first", action="store_true", help="01/03/2024 is in March, unless its column shows otherwise")
    add("--month-first", action="store_true", help="01/03/2024 is in January, unless its column shows otherwise")

    add = sub.add_argument_group("the file's layout").add_argument
    add("--encoding", default="utf-8", help="of the data file, such as cp1252 (default: utf-8)")
    add_either(add, "header", "the first row names the columns (default: detected)", "the first row is data")
    add("--separator", type=separator, help=f"between the cells: {', '.join(SEPARATORS)} (default: detected)")
    for name, meaning in ("skip", "lines to pass over, such as 2,40"), ("keep", "rows that look like titles or totals"):
        add(f"--{name}-line", type=lines, action="extend", default=[], metavar="LINES", help=meaning)


def add_parameters(sub: Parser) -> None:
    add = sub.add_argument_group("the model's parameters").add_argument
    add("--kernel", choices=["linear", "poly", "rbf", "sigmoid"], help="default: rbf, but linear to classify free text")
    add("--C", "-C", type=float, help="the price of an error; more fits the rows more closely (default: 1)")
    add("--gamma", type=gamma, help="how narrow the kernel is: a number, scale (the default) or auto")
    add("--degree", type=int, help="of the poly kernel (default: 3)")
    add("--coef0", type=float, help="the constant in the poly and sigmoid kernels (default: 1 for poly, 0 for sigmoid)")
    add("--epsilon", type=float, help="regress: errors this small are free; in standard deviations if scaled (0.1)")
    add("--nu", type=float, help="novelty: the share of new normal rows to flag (default: 0.05)")
    add("--class-weight", type=class_weight, metavar="WEIGHTS", help="classify: balanced, or such as yes=5,no=1")
    add_either(add, "scale", "standardise the columns (the default for tables)", "do not (the default for LIBSVM data)")
    add("--tol", type=float, help="the largest KKT violation to leave (default: 0.001)")
    add("--max-iter", type=int, metavar="STEPS", help="stop each machine after this many steps (default: no limit)")
    add("--cache-size", type=float, metavar="MB", help="memory for kernel values (default: 200)")


def add_either(add: Add, name: str, on: str, off: str) -> None:
    add(f"--{name}", action="store_true", default=None, help=on)
    add(f"--no-{name}", action="store_false", default=None, dest=name, help=off)


def add_columns(add: Add, name: str, meaning: str) -> None:
    add(f"--{name}", metavar="COLUMNS", action="append", help=meaning)


def separator(text: str) -> str:
    if text in SEPARATORS.values():
        return text
    if text not in SEPARATORS:
        raise argparse.ArgumentTypeError(f"write one of {', '.join(SEPARATORS)}")
    return SEPARATORS[text]


def lines(text: str) -> list[int]:
    return [int(line) for line in text.split(",")]


def jobs(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def gamma(text: str) -> str | float:
    return text if text in ("scale", "auto") else float(text)


def class_weight(text: str) -> str | dict[str, float]:
    if text == "balanced":
        return text
    items = [item.rsplit("=", 1) for item in text.split(",")]
    try:
        return {label.strip(): float(weight) for label, weight in items}
    except ValueError:
        raise argparse.ArgumentTypeError("write balanced, or weights such as yes=5,no=1") from None
