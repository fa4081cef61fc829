"""Open the files that a command reads, and check those that it will write."""

from __future__ import annotations

import os
from argparse import Namespace

from ..core import Model
from ..readers import datafile, strays
from ..readers.delimited import Grid, Reading
from ..readers.libsvm_data import SparseData
from ..readers.problems import Problems
from ..readers.sheet import Sheet, from_grid
from ..tables.plan import model_in
from .terminal import note

MODEL_MARK = '"smo-svm"'
START = 4096  # bytes, within which a file that we wrote shows its mark
READING = ["encoding", "separator", "header", "skip_line", "keep_line"]  # the arguments that say how to read DATA


def read_data(args: Namespace, lone_text: str | None = None, originals: bool = False) -> Grid | SparseData:
    reading = Reading(**{name: getattr(args, name) for name in READING}, lone_text=lone_text, originals=originals)
    data = datafile.read(args.data, reading)
    if isinstance(data, Grid):
        for text in data.notes:
            note(text)
    return data


def sheet_of(grid: Grid, header: bool, args: Namespace) -> Sheet:
    """Return a grid's rows under their headings, once they are known to be data."""
    sheet = from_grid(grid, header)
    if len(sheet.names) < len(grid.rows[0]):
        note(f"Text that had spilled past {sheet.label(len(sheet.names) - 1)} was joined to it again.")
    problems = list(strays.problems(sheet, args.keep_line))
    if problems:
        raise Problems(*problems)
    return sheet


def open_model(path: str, ranges: str | None = None) -> Model:
    """Return the model in one of our files, or in one of LIBSVM's with its range file."""
    from ..convert import from_libsvm  # These are here so that train starts sooner.
    from ..readers import libsvm_model

    try:
        text = datafile.read_text(path)
        if libsvm_model.recognises(text):
            return from_libsvm(text, datafile.read_text(ranges) if ranges else None)
        if ranges:
            raise ValueError("--range is for a model file of LIBSVM's, and this is not one")
        return model_in(text)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def check_destination(path: str, mark: str, kind: str, *sources: str) -> None:
    """Fail now rather than after the work, and write only over a file of the same kind, which has this mark."""
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        raise ValueError(f"cannot save {path}: there is no such folder")
    if os.path.isdir(path):
        raise ValueError(f"cannot save {path}: it is a folder")
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return
    if any(os.path.samefile(path, source) for source in sources):
        raise ValueError(f"{path} is the file to read from; choose another name for the result")
    with open(path, encoding="utf-8", errors="replace") as file:
        if mark not in file.read(START):
            raise ValueError(f"{path} exists and is not {kind}; choose another name, or delete it first")
