"""Open the data file of train or predict, and pass it to the reader of its format."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from ..readers import delimited, libsvm
from ..readers.delimited import Grid, Reading
from ..readers.header import ask_about_rows
from ..readers.libsvm import SparseData
from ..readers.questions import Option, Question, Questions
from ..readers.sheet import Sheet, from_grid
from .terminal import note

READING = ["encoding", "separator", "header", "skip_line", "keep_line"]  # These arguments say how to read DATA.
ENCODING = "data encoding"  # Under this key, a model's metadata keeps the --encoding of its training.
USUAL_ENCODINGS = (
    "cp1252 (Excel in Western Europe and the Americas), cp1251 (Cyrillic), gb18030 (Chinese), shift_jis (Japanese), "
    'utf-16 (Excel\'s "Unicode text") and utf-8'
)


def read(args: Namespace, **more: Any) -> Grid | SparseData:
    """Read a table or LIBSVM data, whichever the file holds. `more` has the Reading's fields that `args` lacks."""
    path = args.data
    reading = Reading(**{name: value for name, value in vars(args).items() if name in READING}, **more)
    try:
        with open(path, encoding=reading.encoding) as file:
            text = file.read().lstrip("\ufeff")
    except LookupError:
        raise ValueError(f"there is no text encoding called {reading.encoding!r}") from None
    except UnicodeError as error:  # An error about a missing byte-order mark has no position, so it gets line 1.
        line = 1 + (error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0)
        raise not_text(f"{path}, line {line}", reading) from None
    if "\0" in text:
        raise not_text(path, reading)
    if reading.skip_line:
        text = "\n".join("" if k in reading.skip_line else line for k, line in enumerate(text.split("\n"), 1))
    if libsvm.is_data(text):
        return libsvm.read_data(path, text)
    grid = delimited.read(path, text, reading)
    for sentence in grid.notes:
        note(sentence)
    return grid


def not_text(place: str, reading: Reading) -> ValueError:
    """Return the error for a wrong encoding. A wrong guess often decodes too, so offer only the training file's."""
    text = f"{place}: this is not {reading.encoding} text"
    if reading.trained_encoding not in (None, reading.encoding):
        mend = Option("encoding", reading.trained_encoding)
        return Questions(Question(f"{text}, and the model's training file was {mend.value}", mend))
    return ValueError(
        f"{text}; save it as CSV in UTF-8, or name its encoding with --encoding. Usual ones are {USUAL_ENCODINGS}"
    )


def sheet_of(grid: Grid, header: bool, args: Namespace) -> Sheet:
    """Return a grid's rows under their headings, or ask about rows that may be no data, such as totals."""
    sheet = from_grid(grid, header)
    if len(sheet.names) < len(grid.rows[0]):
        note(f"Text that had spilled past {sheet.label(len(sheet.names) - 1)} was joined to it again.")
    ask_about_rows(sheet, args.keep_line)
    return sheet
