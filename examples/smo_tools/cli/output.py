"""Write a file's rows with their predictions, as a CSV that a spreadsheet opens."""

from __future__ import annotations

import csv
import io
import re
import unicodedata

from .. import core
from ..readers.amounts import Amounts, amount, has_letter
from ..readers.cells import present, tidy
from ..readers.delimited import SAMPLE, Grid
from ..readers.sheet import Sheet

PREDICTION = "smo prediction"  # This heads the results, and by it we know a file that we wrote and may replace.
FORMULA = re.compile(r"\s*[-+=@]|[\t\r]")  # A spreadsheet runs a cell that begins so.


def write(path: str, source: Sheet, headings: list[str], results: list[list[str]], numbers_from: int) -> None:
    """Write each row as it came and then its results, which are numbers from that position on.

    Whoever gave us semicolons has a spreadsheet that wants them. It also wants the decimal mark of the file's own
    numbers. If they show none, a decimal comma goes with semicolons.
    """
    separator = ";" if source.separator == ";" else ","
    decimal_comma = Amounts(present(tidy(cell) for row in source.rows[:SAMPLE] for cell in row)).proven
    if decimal_comma or (decimal_comma is None and separator == ";"):
        results = [row[:numbers_from] + [cell.replace(".", ",") for cell in row[numbers_from:]] for row in results]
    text = io.StringIO()
    text.write("\ufeff")  # Without a byte-order mark, Excel does not take the file for UTF-8.
    writer = csv.writer(text, delimiter=separator)
    for cells, added in zip([source.headings, *source.rows], [headings, *results]):
        writer.writerow(f"'{cell}" if is_formula(cell) else cell for cell in [*cells, *added])
    core.write_file(path, text.getvalue())


def is_formula(cell: str) -> bool:
    """Say whether a cell needs an apostrophe to stay text. An amount without letters, such as -$5, can run nothing."""
    plain = unicodedata.normalize("NFKC", cell)  # Some spreadsheets take a full-width = for one too.
    if not FORMULA.match(plain):
        return False
    found = amount(plain.strip(" "))
    return found is None or has_letter(found.unit)


def take_off_results(grid: Grid) -> bool:
    """If `write` made this file, take off the results and apostrophes that it added, and return True."""
    if PREDICTION not in grid.rows[0][1:]:
        return False
    width = grid.rows[0].index(PREDICTION)
    for rows, clean in (grid.rows, tidy), (list(grid.originals.values()), str):
        for row in rows:
            row[:] = [clean(cell[1:]) if cell[:1] == "'" and is_formula(cell[1:]) else cell for cell in row[:width]]
    return True
