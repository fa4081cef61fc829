"""Tell whether the first row of a table names its columns."""

from __future__ import annotations

from .amounts import Amounts, amount, is_number_like
from .cells import is_gap, mostly_different, present
from .dates import Moments, moment
from .delimited import Grid
from .problems import Option, Problem, Problems

SAMPLE = 300  # rows, which is plenty to tell numbers from categories
WITH_UNIT = "0.5"  # stands for a cell such as "3 kg", which is a number in its column but a name on its own
FEWEST_IN_A_SERIES = 3  # Two numbers rise by chance half of the time.


def has_header(grid: Grid) -> bool:
    """Say whether the first row names the columns, or refuse to guess."""
    if len(grid.rows) == 1:
        return all(map(is_name, grid.rows[0]))
    over_numbers = []
    is_own_category = []  # for each word over a column of categories, whether it comes again below
    for k, (first, *below) in enumerate(zip(*grid.rows[:SAMPLE])):
        counts = present(below)
        amounts = Amounts(counts)
        if amounts.fit() or Moments(counts).fit():
            over_numbers.append(WITH_UNIT if is_amount_in(first, amounts.unit) else first)
        elif is_name(first) and not mostly_different(counts):
            is_own_category.append(first.casefold() in {row[k].casefold() for row in grid.rows[1:]})

    if not over_numbers:
        return not any(is_own_category)
    names = [cell for cell in over_numbers if cell]
    if (names and all(map(is_name, names))) or is_pandas_numbering(grid.rows[0]):
        return True
    refuse_doubt(grid, over_numbers, has_new_words=bool(is_own_category) and not any(is_own_category))
    return False


def is_name(cell: str) -> bool:
    return not (is_gap(cell) or is_number_like(cell) or moment(cell))


def is_amount_in(cell: str, unit: str) -> bool:
    found = amount(cell)
    return bool(unit and found and found.unit == unit)


def is_pandas_numbering(cells: list[str]) -> bool:
    """Say whether this is the header that pandas writes for a frame without names."""
    return len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]


def refuse_doubt(grid: Grid, over_numbers: list[str], has_new_words: bool) -> None:
    """Refuse a first row that has numbers, as data does, but also some mark of a header."""
    word = next(filter(is_name, over_numbers), None)
    if not (word or has_new_words or is_series(over_numbers, grid.rows[1])):
        return
    text = f"{grid.path}, line {grid.lines[0]}: this could be a header or a row of data"
    if word:
        text += f" with {word!r} in column {grid.rows[0].index(word) + 1}"
    raise Problems(Problem(text, Option("header"), Option("no_header")))


def is_series(cells: list[str], below: list[str]) -> bool:
    """Say whether numbers look like names, such as years or wavelengths, above unlike values."""
    if len(cells) < FEWEST_IN_A_SERIES or not all(map(str.isdecimal, cells)):
        return False
    values = [float(cell) for cell in cells]
    if values == list(range(len(values))):
        return True
    return values == sorted(set(values)) and any("." in cell for cell in below)
