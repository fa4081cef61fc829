"""Open a data file, and hand it to the reader of its format."""

from __future__ import annotations

from pathlib import Path

from readers import delimited, libsvm_data
from readers.problems import Option, Problem, Problems

USUAL_ENCODINGS = ["cp1252", "latin-1", "utf-16"]  # Excel on Windows saves the first, or the last as "Unicode text".


def read_text(path: str, encoding: str = "utf-8") -> str:
    """Return the text of a file, without a byte-order mark."""
    try:
        return Path(path).read_text(encoding=encoding).lstrip("\ufeff")
    except LookupError:
        raise ValueError(f"there is no text encoding called {encoding!r}") from None


def read(path: str, encoding: str = "utf-8", spaces: bool = True) -> delimited.Grid | libsvm_data.SparseData:
    """Read a table or LIBSVM data, whichever the file holds. `spaces` says whether they may separate cells."""
    others = [Option("encoding", other) for other in USUAL_ENCODINGS if other != encoding]
    try:
        text = read_text(path, encoding)
    except UnicodeError as error:
        raise Problems(Problem(f"{path}{line_of(error)}: this is not {encoding} text", *others)) from None
    if "\0" in text:
        cure = "unpack it or save it as CSV, or name its --encoding, such as utf-16"
        raise Problems(Problem(f"{path} is not {encoding} text, for it has zero bytes", by_hand=cure))
    if libsvm_data.recognises(text):
        return libsvm_data.read(path, text)
    return delimited.read(path, text, spaces)


def line_of(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    line = error.object.count(b"\n", 0, error.start) + 1
    return f", line {line}"
