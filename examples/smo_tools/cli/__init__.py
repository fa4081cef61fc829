"""Train a support vector machine on a data file, and predict with it.

    smo train penguins.csv model.json --target species --folds 5
    smo predict model.json penguins.csv

DATA is a table (commas, semicolons, tabs, bars or spaces; with or without a header) or LIBSVM data.
"""

from __future__ import annotations

import io
import os
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stderr
from importlib import import_module

from ..readers.questions import Question, Questions
from . import arguments
from .terminal import explained, mending_words, note, silence

# Each command's module is imported only when it runs, so that the others start sooner.
MODULES = {"train": "train", "predict": "predict", "convert": "models", "shrink": "models", "export": "models"}
INTERRUPTED = 130  # Shells give this status to a program that Ctrl-C has ended.


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    args = arguments.parser(__doc__).parse_args(argv)
    try:
        return run(args, argv)
    except BrokenPipeError:  # The reader of the results, such as head, has had enough.
        silence(sys.stdout)
        return 0
    except OSError as error:
        note(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except ValueError as error:
        note(f"error: {error}".replace("scale=True", "--scale"))
    except MemoryError:
        note("error: there is not enough memory; try fewer rows, or in train a smaller --cache-size or --jobs")
    except KeyboardInterrupt:
        note("\ninterrupted")
        return INTERRUPTED
    return 1


def run(args: Namespace, argv: list[str]) -> int:
    module = import_module(f".{MODULES[args.command]}", __name__)
    try:
        getattr(module, f"run_{args.command}")(args)
        return 0
    except Questions as error:
        questions = list(error.args)
    if os.path.isfile(args.data) and "--" not in argv:  # A pipe cannot be read twice, and no option may follow --.
        questions = with_later_ones(questions, argv, module.read)
    note(explained(questions, argv))
    return 1


def with_later_ones(latest: list[Question], argv: list[str], read: Callable[[Namespace], object]) -> list[Question]:
    """Read the file again with the offered options, and add any new questions, so that one command answers them all."""
    answered: list[Question] = []
    while mending_words(answered + latest) != mending_words(answered):
        answered += [question for question in latest if question.offered]
        try:
            with redirect_stderr(io.StringIO()):
                read(arguments.parser(None).parse_args(argv + mending_words(answered)))
            latest = []
        except ValueError as error:
            latest = list(error.args) if isinstance(error, Questions) else [Question(str(error))]
    return answered + latest
