"""Open a data file, and hand it to the reader of its format."""

from __future__ import annotations

from . import delimited, libsvm_data
from .delimited import Reading
from .problems import Option, Question, Questions

USUAL_ENCODINGS = (
    "cp1252 (Excel in Western Europe and the Americas), cp1251 (Cyrillic), gb18030 (Chinese), shift_jis (Japanese), "
    'utf-16 (Excel\'s "Unicode text") and utf-8'
)


def read(path: str, reading: Reading | None = None) -> delimited.Grid | libsvm_data.SparseData:
    """Read a table or LIBSVM data, whichever the file holds."""
    reading = reading or Reading()
    try:
        with open(path, encoding=reading.encoding) as file:
            text = file.read().lstrip("\ufeff")
    except LookupError:
        raise ValueError(f"there is no text encoding called {reading.encoding!r}") from None
    except UnicodeError as error:  # Only an error about a missing byte-order mark has no place.
        line = 1 + (error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0)
        raise not_text(f"{path}, line {line}", reading) from None
    if "\0" in text:
        raise not_text(path, reading)
    if reading.skip_line:
        text = "\n".join("" if k in reading.skip_line else line for k, line in enumerate(text.split("\n"), 1))
    if libsvm_data.recognises(text):
        return libsvm_data.read(path, text)
    return delimited.read(path, text, reading)


def not_text(place: str, reading: Reading) -> ValueError:
    """Most bytes can be read in a wrong encoding too, so the only one to offer is what the user named for training."""
    text = f"{place}: this is not {reading.encoding} text"
    if reading.trained_encoding not in (None, reading.encoding):
        mend = Option("encoding", reading.trained_encoding)
        return Questions(Question(f"{text}, and the model's training file was {mend.value}", mend))
    return ValueError(
        f"{text}; save it as CSV in UTF-8, or name its encoding with --encoding. Usual ones are {USUAL_ENCODINGS}"
    )
