"""Open a data file, and hand it to the reader of its format."""

from __future__ import annotations

import io
from pathlib import Path

from . import delimited, libsvm_data
from .problems import Option, Problem, Problems

NARROW_ENCODINGS = ["utf-8", "cp1252", "latin-1"]  # Excel on Windows saves the second.
WIDE_ENCODING = "utf-16"  # Excel's "Unicode text". It alone of the usual encodings has zero bytes.


def decoded(data: bytes, encoding: str) -> str:
    """Return the text without a byte-order mark, and with plain line ends."""
    try:
        text = data.decode(encoding)
    except LookupError:
        raise ValueError(f"there is no text encoding called {encoding!r}") from None
    return io.StringIO(text, newline=None).read().lstrip("\ufeff")


def read_text(path: str) -> str:
    return decoded(Path(path).read_bytes(), "utf-8")


def read(path: str, encoding: str = "utf-8", lone_text: str | None = None) -> delimited.Grid | libsvm_data.SparseData:
    """Read a table or LIBSVM data, whichever the file holds. For `lone_text`, see delimited.read."""
    data = Path(path).read_bytes()
    try:
        text = decoded(data, encoding)
    except UnicodeError as error:
        raise Problems(not_text(path, data, encoding, line_of(error))) from None
    if "\0" in text:
        raise Problems(not_text(path, data, encoding, ""))
    if libsvm_data.recognises(text):
        return libsvm_data.read(path, text)
    return delimited.read(path, text, lone_text)


def not_text(path: str, data: bytes, encoding: str, line: str) -> Problem:
    """Return the problem with a file that is not in this encoding, with the others that could mend it."""
    if b"\0" in data:
        mends = [] if encoding == WIDE_ENCODING else [Option("encoding", WIDE_ENCODING)]
        return Problem(f"{path} is not {encoding} text", *mends, by_hand="unpack it or save it as CSV")
    mends = [Option("encoding", other) for other in NARROW_ENCODINGS if other != encoding]
    return Problem(f"{path}{line}: this is not {encoding} text", *mends)


def line_of(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    line = error.object.count(b"\n", 0, error.start) + 1
    return f", line {line}"
