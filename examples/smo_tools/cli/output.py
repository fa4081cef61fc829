"""Write a file's rows with their predictions, as a CSV that a spreadsheet opens."""

from __future__ import annotations

import csv
import io
import re
import unicodedata

from .. import core
from ..readers.amounts import amount, has_letter
from ..readers.cells import tidy
from ..readers.delimited import Grid
from ..readers.sheet import Sheet

PREDICTION = "smo prediction"  # This heading of the results also marks a file that we wrote, and may replace.
FORMULA = re.compile(r"\s*[-+=@]|[\t\r]")  # A spreadsheet takes a cell that begins like this for a formula.


def write(path: str, source: Sheet, results: list[list[str]], numbers_from: int, decimal_comma: bool | None) -> None:
    """Write each row as it came, and then its results. results[0] has their headings; numbers start at `numbers_from`.

    The user's spreadsheet must open the file, so it keeps the input's semicolons, and the decimal mark of the numbers
    that the model read. If those show no mark, a file with semicolons gets decimal commas.
    """
    separator = ";" if source.separator == ";" else ","
    if decimal_comma or (decimal_comma is None and separator == ";"):
        for row in results[1:]:
            row[numbers_from:] = [cell.replace(".", ",") for cell in row[numbers_from:]]
    text = io.StringIO()
    text.write("\ufeff")  # Without a byte-order mark, Excel does not take the file for UTF-8.
    writer = csv.writer(text, delimiter=separator)
    for cells, added in zip([source.headings, *source.rows], results):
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
