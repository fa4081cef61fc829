"""Open a data file, and hand it to the reader of its format."""

from __future__ import annotations

from . import delimited, libsvm_data
from .delimited import Reading

USUAL_ENCODINGS = (
    "cp1252 (Excel in Western Europe and the Americas), cp1251 (Cyrillic), gbk (Chinese), shift_jis (Japanese), "
    'utf-16 (Excel\'s "Unicode text") and utf-8'
)


def decoded(path: str, encoding: str) -> str:
    """Return a file's text without a byte-order mark, and with plain line ends."""
    try:
        with open(path, encoding=encoding) as file:
            return file.read().lstrip("\ufeff")
    except LookupError:
        raise ValueError(f"there is no text encoding called {encoding!r}") from None


def read_text(path: str) -> str:
    return decoded(path, "utf-8")


def read(path: str, reading: Reading | None = None) -> delimited.Grid | libsvm_data.SparseData:
    """Read a table or LIBSVM data, whichever the file holds."""
    reading = reading or Reading()
    try:
        text = decoded(path, reading.encoding)
    except UnicodeError as error:
        raise not_text(path + line_of(error), reading.encoding) from None
    if "\0" in text:
        raise not_text(path, reading.encoding)
    if reading.skip_line:
        text = "\n".join("" if k in reading.skip_line else line for k, line in enumerate(text.split("\n"), 1))
    if libsvm_data.recognises(text):
        return libsvm_data.read(path, text)
    return delimited.read(path, text, reading)


def not_text(place: str, encoding: str) -> ValueError:
    """Most bytes can be read in a wrong encoding too, so we offer no command: only the user knows the right one."""
    return ValueError(
        f"{place}: this is not {encoding} text; save it as CSV in UTF-8, or name its encoding with --encoding."
        f" Usual ones are {USUAL_ENCODINGS}"
    )


def line_of(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    line = error.object.count(b"\n", 0, error.start) + 1
    return f", line {line}"
