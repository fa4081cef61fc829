"""Train a support vector machine on a data file, and predict with it.

    smo train penguins.csv model.json --target species --folds 5
    smo predict model.json penguins.csv

DATA is a table (commas, semicolons, tabs, bars or spaces; with or without a header) or LIBSVM data.
"""

from __future__ import annotations

import io
import sys
from importlib import import_module

from ..readers.problems import Problems
from . import arguments
from .terminal import explained, note, silence

# Each command's module is imported only when it runs, so that the others start sooner.
MODULES = {"train": "train", "predict": "predict", "convert": "models", "shrink": "models", "export": "models"}
INTERRUPTED = 130  # the status that shells give a program that Ctrl-C has ended


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    args = arguments.parser(__doc__).parse_args(argv)
    try:
        module = import_module(f".{MODULES[args.command]}", __name__)
        getattr(module, f"run_{args.command}")(args)
    except BrokenPipeError:  # The reader of the results, such as head, has had enough.
        silence(sys.stdout)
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
        return INTERRUPTED
    return 0
