"""Read the data file of train or predict, as the arguments say."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from ..readers import datafile
from ..readers.delimited import Grid, Reading
from ..readers.header import ask_about_rows
from ..readers.libsvm_data import SparseData
from ..readers.sheet import Sheet, from_grid
from .terminal import note

READING = ["encoding", "separator", "header", "skip_line", "keep_line"]  # These arguments say how to read DATA.
ENCODING = "data encoding"  # Under this key, a model's metadata keeps the --encoding of its training.


def read(args: Namespace, **more: Any) -> Grid | SparseData:
    found = datafile.read(args.data, Reading(**{name: getattr(args, name) for name in READING}, **more))
    if isinstance(found, Grid):
        for text in found.notes:
            note(text)
    return found


def sheet_of(grid: Grid, header: bool, args: Namespace) -> Sheet:
    """Return a grid's rows under their headings, once they are known to be data."""
    sheet = from_grid(grid, header)
    if len(sheet.names) < len(grid.rows[0]):
        note(f"Text that had spilled past {sheet.label(len(sheet.names) - 1)} was joined to it again.")
    ask_about_rows(sheet, args.keep_line)
    return sheet
