"""Write a file's rows with their predictions, as a CSV that a spreadsheet opens."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from typing import NamedTuple

from .. import core

PREDICTION = "smo prediction"  # the heading of the results, by which we also know a file that we may replace
FORMULA = re.compile(r"\s*[-+=@]|[\t\r]")  # A spreadsheet runs a cell that begins so,
SIGNED_NUMBER = re.compile(r"\s*[-+][\d.,]+([eE][-+]?\d+)?%?\s*")  # unless it is only a number.


class Source(NamedTuple):
    """The rows that were asked about, as they were written."""

    headings: list[str]
    rows: list[list[str]]
    separator: str = ","


def write(path: str, source: Source, headings: list[str], results: list[list[str]], numbers_from: int) -> None:
    """Write each row and its results, which are numbers from that position on.

    Whoever gave us semicolons has a spreadsheet that wants them, and decimal commas with them.
    """
    separator = ";" if source.separator == ";" else ","
    if separator == ";":
        results = [row[:numbers_from] + [cell.replace(".", ",") for cell in row[numbers_from:]] for row in results]
    text = io.StringIO()
    text.write("\ufeff")  # Without a byte-order mark, Excel does not take the file for UTF-8.
    writer = csv.writer(text, delimiter=separator)
    for cells, added in zip([source.headings, *source.rows], [headings, *results]):
        writer.writerow(map(as_text, [*cells, *added]))
    core.write_file(path, text.getvalue())


def as_text(cell: str) -> str:
    """Put an apostrophe before text that begins like a formula."""
    plain = unicodedata.normalize("NFKC", cell)  # Some spreadsheets take a full-width = for one too.
    return f"'{cell}" if FORMULA.match(plain) and not SIGNED_NUMBER.fullmatch(plain) else cell
