"""Open the model that a command reads, and check the files that it will write."""

from __future__ import annotations

import os

from ..core import Model
from ..readers import libsvm
from ..tables.plan import model_in

MODEL_MARK = '"smo-svm"'
START = 4096  # A file that we wrote has its mark within this many characters, or in the line where they end.


def read_text(path: str) -> str:
    with open(path, encoding="utf-8-sig") as file:
        return file.read()


def open_model(path: str, ranges: str | None = None) -> Model:
    """Return the model in one of our files, or in one of LIBSVM's with its range file."""
    from ..convert import from_libsvm  # This is here so that train starts sooner.

    try:
        text = read_text(path)
        if libsvm.is_model(text):
            return from_libsvm(text, read_text(ranges) if ranges else None)
        if ranges:
            raise ValueError("--range is for a model file of LIBSVM's, and this is not one")
        return model_in(text)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def check_destination(path: str, mark: str, kind: str, *sources: str) -> None:
    """Refuse a bad path before the work starts. An existing file may be replaced only if it contains `mark`."""
    if not os.path.isdir(os.path.dirname(os.path.realpath(path))):
        raise ValueError(f"cannot save {path}: there is no such folder")
    if os.path.isdir(path):
        raise ValueError(f"cannot save {path}: it is a folder")
    if not (os.path.isfile(path) and os.path.getsize(path)):
        return
    if any(os.path.samefile(path, source) for source in sources):
        raise ValueError(f"{path} is the file to read from; choose another name for the result")
    with open(path, encoding="utf-8", errors="replace") as file:
        if mark not in file.read(START) + file.readline():
            raise ValueError(f"{path} exists and is not {kind}; choose another name, or delete it first")
