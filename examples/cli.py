"""Train a support vector machine on a data file, and predict with it.

    python3 examples/cli.py train examples/penguins.csv model.json --target species --drop-missing
    python3 examples/cli.py predict model.json examples/penguins.csv --drop-missing

DATA is UTF-8 text: a table (commas, semicolons, tabs or spaces; with or without a header) or LIBSVM data.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NoReturn

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from convert import Model, from_libsvm
from readers import columns, datafile
from readers.columns import Layout, Rows

import smo

TASKS = {"classify": smo.SVC, "regress": smo.SVR, "novelty": smo.OneClassSVM}
PARAMETERS = "kernel C gamma degree coef0 epsilon nu class_weight probability tol max_iter cache_size".split()


def note(text: str) -> None:
    print(text, file=sys.stderr)


def shortened(items: list[str]) -> str:
    return ", ".join(items[:20]) + ", ..." * (len(items) > 20)


def train(args: argparse.Namespace) -> None:
    check_destination(args.model, args.data)
    data, layout = datafile.read(args.data), None
    if isinstance(data, datafile.Table):
        target = args.target or (None if args.task == "novelty" else "")
        layout = columns.learn(data, args.header, target, args.ignore, args.text)
        places = {name: k for k, name in enumerate(layout.names)}
        rows = columns.encode(data, layout, layout.header, places, args.drop_missing)
    elif args.target or args.ignore or args.text:
        raise ValueError(f"{args.data} is LIBSVM data, which has no columns for --target, --ignore or --text")
    else:
        rows = Rows(data.lines, data.rows, data.labels)
    X, y, task = training_set(rows, layout, args)

    model: Model = TASKS[task](scale=bool(layout) if args.scale is None else args.scale, verbose=sys.stderr.isatty())
    given = {name: getattr(args, name) for name in PARAMETERS if getattr(args, name) is not None}
    foreign = [name for name in given if name not in model.get_params()]
    if foreign:
        raise ValueError(f"--{foreign[0].replace('_', '-')} does not apply to --task {task}")
    if "class_weight" in given and given["class_weight"] != "balanced":
        given["class_weight"] = {label_like(key, y): weight for key, weight in given["class_weight"].items()}
    if args.tune:
        if task == "novelty":
            raise ValueError("--tune needs answers to score, which --task novelty does not have")
        if "C" in given or "gamma" in given:
            raise ValueError("--tune chooses C and gamma, so leave out --C and --gamma")
        note("Tuning takes up to 500 fits.")
    model.set_params(**given)
    model = smo.tune(model, X, y) if args.tune else model.fit(X, y)
    save(model, layout, args.model)

    note(f"Trained {model.set_params(verbose=False)!r} on {len(X)} rows: {len(model.support_)} support vectors.")
    if layout:
        used = {*layout.numbers, *layout.categories}
        features = [name for name in layout.names if name in used]
        listing = shortened([name + " (text)" * (name in layout.categories) for name in features])
        note(f"Target: {layout.target or 'none'}. Columns: {listing}.")
    if isinstance(model, smo.SVC):
        counts = Counter(y)
        note(f"Classes: {shortened([f'{label} ({counts[label]} rows)' for label in model.classes_])}.")
        if 10 * min(counts.values()) < max(counts.values()) and not model.class_weight:
            note("Some classes are rare. If they matter, try --class-weight balanced.")
    if model.cv_results_:
        note(f"Cross-validated {'R^2' if task == 'regress' else 'accuracy'}: {model.cv_results_[0][1]:.4f}.")
    if not model.converged_:
        note(f"It stopped at --max-iter, short of the optimum (gap {model.gap_:.2g}).")
    note(f"Saved {args.model}.")


def training_set(rows: Rows, layout: Layout | None, args: argparse.Namespace) -> tuple[list[Any], list[Any], str]:
    """Return the complete rows, their answers, and the task that these call for."""
    answers = rows.answers or []
    as_text = bool(layout and layout.text_target)
    padded = any(cell.isdecimal() and cell != str(int(cell)) for cell in answers)  # codes such as 007
    numeric = args.task == "regress" or (datafile.holds_numbers(answers) and not as_text and not padded)
    hint = "; correct it, or name that column in --text" if layout and args.task != "regress" else ""
    X, cells = [], []
    for k, row in enumerate(rows.rows):
        if args.task != "novelty":
            where = f"{args.data}, line {rows.lines[k]}, " + (f"column {layout.target}" if layout else "label")
            if not answers[k] or (datafile.is_missing(answers[k]) and not as_text):
                if args.drop_missing:
                    continue
                raise ValueError(f"{where}: the answer is missing; fill it in, or add --drop-missing to skip such rows")
            if numeric and datafile.number(answers[k]) is None:
                raise ValueError(f"{where}: the answer {answers[k]!r} is not a plain number" + hint)
        if row is not None:
            X.append(row)
            cells += answers[k : k + 1]
    if args.drop_missing:
        note(f"Skipped {len(rows.rows) - len(X)} incomplete rows.")
    if not X:
        raise ValueError(f"{args.data} has no complete row")
    if args.task == "novelty":
        return X, [], "novelty"
    if not numeric:  # Answers that differ only in letter case take their commonest spelling.
        spellings = {cell.casefold(): cell for cell, _ in reversed(Counter(cells).most_common())}
        return X, [spellings[cell.casefold()] for cell in cells], "classify"
    values = [float(cell) for cell in cells]
    if args.task == "regress":
        return X, values, "regress"
    if args.task is None and len(set(values)) > 10:
        raise ValueError(f"the target has {len(set(values))} different numbers; add --task regress or --task classify")
    whole = all(value.is_integer() and abs(value) < 2**53 for value in values)
    return X, [int(value) for value in values] if whole else cells, "classify"


def same_label(cell: str, label: Any) -> bool:
    return cell.casefold() == str(label).casefold() or bool(datafile.number(cell) == label)


def label_like(cell: str, labels: list[Any]) -> Any:
    return next((label for label in set(labels) if same_label(cell, label)), cell)


def check_destination(path: str, source: str) -> None:
    """Fail now rather than after training, and never write a model over a file that is not one."""
    if not Path(path).resolve().parent.is_dir():
        raise ValueError(f"cannot save {path}: there is no such folder")
    if os.path.isfile(path) and os.path.getsize(path):
        with open(path, "rb") as file:
            if os.path.samefile(path, source) or b'"smo-svm"' not in file.read(4096):
                raise ValueError(f"{path} exists and is not an smo model; choose another name, or delete it first")


def save(model: Model, layout: Layout | None, path: str) -> None:
    """Save the model with its layout under one more key, which smo.load ignores."""
    if layout:
        document = {**json.loads(model.dumps()), "table": dataclasses.asdict(layout)}
        text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
        model.dumps = lambda: text  # type: ignore[method-assign]  # save writes whatever dumps returns.
    model.save(path)


def open_model(path: str) -> tuple[Model, dict[str, Any]]:
    """Return the model in one of our files or one of LIBSVM's, and its JSON document."""
    text = datafile.read_text(path)
    try:
        if text.lstrip().startswith("svm_type"):
            text = from_libsvm(text).dumps()
        return smo.loads(text), json.loads(text)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def rows_for(document: dict[str, Any], args: argparse.Namespace) -> Rows:
    """Read the data file in the way that the model's training data was read."""
    data, names = datafile.read(args.data), document["names"]
    numbered = document["form"] == "dict" and all(type(name) is int for name in names)
    if isinstance(data, datafile.SparseData):
        if not numbered:
            raise ValueError(f"{args.data} is LIBSVM data, but {args.model} was trained on a table")
        new = sorted({index for row in data.rows for index in row} - set(names))
        if new:
            note(f"The model has no feature with the index {shortened([str(index) for index in new])}.")
        return Rows(data.lines, data.rows, data.labels)
    if "table" in document:
        try:
            layout = Layout(**document["table"])
        except TypeError:
            raise ValueError(f'{args.model}: its "table" is damaged') from None
    elif document["form"] == "dict":
        raise ValueError(f"{args.data} is a table, but {args.model} needs {'LIBSVM data' if numbered else 'dict rows'}")
    else:  # Python code saved this model. Its columns are numbers, and the answers may follow them.
        numbers = names or [str(k + 1) for k in range(len(document["shift"]))]
        layout = Layout([*numbers, "answer"], bool(names), "answer", numbers, {})
    rows = columns.encode(data, layout, *columns.locate(data, layout, args.header), args.drop_missing)
    if document["form"] == "list":
        rows.rows = [row and list(row.values()) for row in rows.rows]
    return rows


def predict(args: argparse.Namespace) -> None:
    model, document = open_model(args.model)
    rows = rows_for(document, args)
    kept = [k for k, row in enumerate(rows.rows) if row is not None]
    X = [rows.rows[k] for k in kept]
    if args.probability:
        if not (isinstance(model, smo.SVC) and model.probability):
            raise ValueError(f"{args.model} was not trained with --probability")
        chances = model.predict_proba(X)
        predicted = [model.classes_[row.index(max(row))] for row in chances]
        results = ["\t".join([str(label), *(f"{p:.6f}" for p in row)]) for label, row in zip(predicted, chances)]
        note("Columns: label, then the probability of " + ", ".join(map(str, model.classes_)))
    else:
        predicted = model.predict(X)
        results = [f"{value:.10g}" if isinstance(model, smo.SVR) else str(value) for value in predicted]
    lines = dict(zip(kept, results))
    sys.stdout.writelines(lines.get(k, "") + "\n" for k in range(len(rows.rows)))
    sys.stdout.flush()

    if args.drop_missing:
        note(f"Left {len(rows.rows) - len(X)} lines empty, for incomplete rows.")
    for name, count in rows.unseen.items():
        note(f"Column {name} has a value that training never saw in {count} rows, which were predicted without it.")
    answers = [rows.answers[k] for k in kept] if rows.answers else []
    report_score(model, [(a, p) for a, p in zip(answers, predicted) if not datafile.is_missing(a)], predicted)


def report_score(model: Model, pairs: list[tuple[str, Any]], predicted: list[Any]) -> None:
    """Score the (answer, prediction) pairs."""
    if isinstance(model, smo.OneClassSVM):
        note(f"Novel (-1): {predicted.count(-1)} of {len(predicted)} rows.")
        pairs = pairs if all(datafile.number(answer) in (1, -1) for answer, _ in pairs) else []
    if isinstance(model, smo.SVR):
        values = [(float(answer), value) for answer, value in pairs if datafile.number(answer) is not None]
        if values:
            mean = sum(true for true, _ in values) / len(values)
            missed, spread = sum((t - p) ** 2 for t, p in values), sum((t - mean) ** 2 for t, _ in values)
            r_squared = f"R^2 {1 - missed / spread:.4f}, " if spread else ""
            note(f"Score: {r_squared}root mean square error {(missed / len(values)) ** 0.5:.4g} ({len(values)} rows).")
    elif pairs:
        right = sum(same_label(answer, label) for answer, label in pairs)
        note(f"Score: accuracy {right / len(pairs):.2%} ({right} of {len(pairs)} rows).")


def convert(args: argparse.Namespace) -> None:
    check_destination(args.model, args.libsvm_model)
    model, document = open_model(args.libsvm_model)
    if "table" in document:
        raise ValueError(f"{args.libsvm_model} is an smo model already")
    model.save(args.model)
    note(f"Saved {model!r} as {args.model}.")


def gamma(text: str) -> str | float:
    return text if text in ("scale", "auto") else float(text)


def class_weight(text: str) -> str | dict[str, float]:
    items = [item.rsplit("=", 1) for item in text.split(",")]
    try:
        return text if text == "balanced" else {label.strip(): float(weight) for label, weight in items}
    except ValueError:
        raise argparse.ArgumentTypeError("write balanced, or weights such as yes=5,no=1") from None


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")

    def either(self, name: str, on: str, off: str) -> None:
        self.add_argument(f"--{name}", action="store_true", default=None, help=on)
        self.add_argument(f"--no-{name}", action="store_false", default=None, dest=name, help=off)


def parser() -> Parser:
    main = Parser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = main.add_subparsers(required=True, dest="command")

    def command(run: Any, summary: str, *files: tuple[str, str]) -> Parser:
        sub = commands.add_parser(run.__name__, help=summary, description=summary.capitalize() + ".")
        sub.set_defaults(run=run)
        for name, meaning in files:
            sub.add_argument(name, metavar=name.upper(), help=meaning)
        return sub

    data, output = ("data", "a table, or LIBSVM data"), ("model", "the model file to write")
    trainer = command(train, "fit a model to a data file, and save it", data, output)
    predictor = command(predict, "print one result for each row", ("model", "a model of ours or LIBSVM's"), data)
    command(convert, "rewrite a model of LIBSVM's as one of ours", ("libsvm_model", "a file from svm-train"), output)
    for sub, fate in [(trainer, "skip"), (predictor, "print an empty line for")]:
        sub.add_argument("--drop-missing", action="store_true", help=f"{fate} rows that lack a number")
        sub.either("header", "the first row names the columns (default: detected)", "the first row is data")
    predictor.add_argument("--probability", action="store_true", help="print each class's probability after the label")

    add = trainer.add_argument
    add("--target", metavar="COLUMN", help="what to predict: a name, or a number from 1 (default: the last column)")
    add("--ignore", metavar="COLUMNS", action="append", default=[], help="columns to leave out, such as Name,3")
    add("--text", metavar="COLUMNS", action="append", default=[], help="columns to read as categories, even if numbers")
    add("--task", choices=TASKS, help="default: classify; needed if the target has more than ten different numbers")
    add("--tune", action="store_true", help="choose C and gamma by cross-validation (up to 500 fits)")
    trainer.either("scale", "standardise the features (the default for tables)", "do not (the default for LIBSVM data)")
    add = trainer.add_argument_group("the model's parameters").add_argument
    add("--kernel", choices=["linear", "poly", "rbf", "sigmoid"], help="default: rbf")
    add("--C", "-C", type=float, help="the price of an error; more fits the rows more closely (default: 1)")
    add("--gamma", type=gamma, help="how narrow the kernel is: a number, scale (the default) or auto")
    add("--degree", type=int, help="of the poly kernel (default: 3)")
    add("--coef0", type=float, help="the constant in the poly and sigmoid kernels (default: 0)")
    add("--epsilon", type=float, help="regress: errors this small are free; in standard deviations if scaled (0.1)")
    add("--nu", type=float, help="novelty: the largest share of training rows to flag (default: 0.5)")
    add("--class-weight", type=class_weight, metavar="WEIGHTS", help="classify: balanced, or such as yes=5,no=1")
    add("--probability", action="store_true", default=None, help="classify: calibrate probabilities")
    add("--tol", type=float, help="the largest KKT violation to leave (default: 0.001)")
    add("--max-iter", type=int, metavar="STEPS", help="stop each machine after this many steps (default: no limit)")
    add("--cache-size", type=float, metavar="MB", help="memory for kernel values (default: 200)")
    return main


def main(argv: list[str] | None = None) -> int:
    args = parser().parse_args(argv)
    try:
        args.run(args)
    except BrokenPipeError:  # The reader, such as head, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        note(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
        return 1
    except ValueError as error:
        note(f"error: {error}".replace("scale=True", "--scale"))
        return 1
    except KeyboardInterrupt:
        note("\ninterrupted")
        return 130
    return 0


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    sys.exit(main())
