"""Tell whether the first row of a table names its columns."""

from __future__ import annotations

from .amounts import Amounts, amount, is_number_like, same_unit
from .cells import is_gap, mostly_different, present
from .dates import Moments, moment
from .delimited import Grid
from .problems import Option, Question, Questions

SAMPLE = 300  # So many rows are plenty to tell numbers from categories.
WITH_UNIT = "0.5"  # This stands in for a cell such as "3 kg", which is a number in its column but a name on its own.
FEWEST_IN_A_SERIES = 3  # Two numbers rise by chance half of the time.


def has_header(grid: Grid, likelier: bool = True) -> bool:
    """Say whether the first row names the columns. If that is in doubt, ask, and offer the `likelier` answer."""
    if len(grid.rows) == 1:
        return all(map(is_name, grid.rows[0]))
    over_numbers = []  # the cells of the first row that stand above numbers or dates
    is_own_category = []  # for each word over a column of categories, whether it comes again below
    for k, (first, *below) in enumerate(zip(*grid.rows[:SAMPLE])):
        counts = present(below)
        amounts = Amounts(counts)
        if amounts.is_meant() or Moments(counts).is_meant():
            over_numbers.append(WITH_UNIT if is_amount_in(first, amounts.unit) else first)
        elif is_name(first) and not mostly_different(counts):
            is_own_category.append(first.casefold() in {row[k].casefold() for row in grid.rows[1:]})

    if not over_numbers:
        return not any(is_own_category)
    names = [cell for cell in over_numbers if cell]
    if (names and all(map(is_name, names))) or is_pandas_numbering(grid.rows[0]):
        return True

    # The row has numbers, as data does. Ask if it also has some mark of a header.
    word = next(filter(is_name, over_numbers), None)
    has_new_words = is_own_category and not any(is_own_category)
    if not (word or has_new_words or is_series(over_numbers, grid.rows[1])):
        return False
    text = f"{grid.path}, line {grid.lines[0]}: this could be a header or a row of data"
    if word:
        text += f" with {word!r} in column {grid.rows[0].index(word) + 1}"
    mends = [Option("header"), Option("no_header")]
    raise Questions(Question(text, *(mends if likelier else reversed(mends))))


def is_name(cell: str) -> bool:
    return not (is_gap(cell) or is_number_like(cell) or moment(cell))


def is_amount_in(cell: str, unit: str) -> bool:
    found = amount(cell)
    return bool(unit and found and same_unit(found.unit, unit))


def is_pandas_numbering(cells: list[str]) -> bool:
    """Say whether this is the header that pandas writes for a frame without names."""
    return len(cells) > 2 and cells == ["", *map(str, range(len(cells) - 1))]


def is_series(cells: list[str], below: list[str]) -> bool:
    """Say whether numbers could be headings: 0, 1, 2 and so on, or rising whole numbers above a row of fractions."""
    if len(cells) < FEWEST_IN_A_SERIES or not all(map(str.isdecimal, cells)):
        return False
    values = [float(cell) for cell in cells]
    if values == list(range(len(values))):
        return True
    return values == sorted(set(values)) and any("." in cell for cell in below)
