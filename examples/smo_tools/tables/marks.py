"""Find the numbers, such as -999, that someone typed to mark a gap."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..readers.amounts import MOST_GAP_MARKS
from ..readers.cells import FEW, meaning
from ..readers.problems import Option
from .column import Column
from .encoders import Numbers

VALUES_FOR_A_SUSPECT = 5  # For each so many different values, a column has one more at each end that may be a mark.
FEWEST_REPEATS = 3  # A far value that comes so often was typed, not measured.
TAIL = 0.1  # This share of the usual values, at each end, lies outside their bulk.
FAR = 1  # A repeated value is asked about if it lies this many times the column's range beyond the others.
DWARFING = 8  # Any value is asked about if it lies this many times the range beyond them.


def ask_about_far_values(column: Column, values: list[float | None]) -> None:
    """Ask about each value that dwarfs its column, or comes again and again far outside the rest."""
    if "keep" in column.told:
        return
    for value in far_values(Counter(value for value in values if value is not None)):
        spellings: dict[float | str, list[str]] = {}  # One --missing serves for -200 and -200.0.
        for cell in dict.fromkeys(cell for cell, own in zip(column.cells, values) if own == value):
            spellings.setdefault(meaning(cell), []).append(cell)
        for cells in spellings.values():
            mends = [as_missing(column, cells[0]), column.option("keep")]
            if column.share(cells) > 0.5:  # To fill in most of a column would leave little of it.
                mends.reverse()
            column.ask_about(cells, "is far from the column's other values, and may mark a gap", *mends)


def far_values(counts: Counter[float]) -> Iterator[float]:
    """Walk outwards from the usual values, and yield each that lies much farther out than those before it."""
    ordered = sorted(counts)
    ends = min(MOST_GAP_MARKS, len(ordered) // VALUES_FOR_A_SUSPECT)  # how many values at each end are suspects
    if ends < 1:
        return
    usual = ordered[ends:-ends]
    tail = int(TAIL * len(usual))
    bulk = usual[-1 - tail] - usual[tail]
    low, high = usual[0], usual[-1]
    for value in sorted(ordered[:ends] + ordered[-ends:], key=lambda value: max(low - value, value - high)):
        leap = max(low - value, value - high)
        # A long tail earns more room: if the bulk spans 10 and all the usual values 50, the range counts as 5 * 50.
        reach = (high - low) * ((high - low) / bulk)
        if leap > allowed_leap(value, counts) * reach:
            yield value
        else:
            low = min(low, value)
            high = max(high, value)


def allowed_leap(value: float, counts: Counter[float]) -> float:
    if value == 0:  # It mostly means none, as with the area of a pool. Only a rare one can be a mark.
        return DWARFING if 2 * counts[value] < sum(counts.values()) else float("inf")
    is_repeated = counts[value] >= FEWEST_REPEATS and len(counts) > FEW  # In a short price list, every value repeats.
    return FAR if is_repeated else DWARFING


def as_missing(column: Column, cell: str) -> Option:
    """Return the option that makes a cell a gap: in all the columns, unless it is an ordinary value in another."""
    sheet = column.sheet
    others = (k for k in range(len(sheet.names)) if k != column.k and k not in sheet.absent)
    if any(is_ordinary(cell, Column(sheet, k, column.options)) for k in others):
        return Option("missing", f"{column.name}={cell}")
    return Option("missing", cell)


def is_ordinary(cell: str, column: Column) -> bool:
    """Say whether a column has this cell, and not as a number that stands apart at one of its ends."""
    if meaning(cell) not in map(meaning, column.counts):
        return False
    value_of = Numbers(column.name, None, column.amounts.unit, column.amounts.proven).value_of
    value = value_of(cell)
    numbers = [other for other in set(map(value_of, column.counts)) if other is not None and other != value]
    if value is None or len(numbers) <= FEW:
        return True
    low, high = min(numbers), max(numbers)
    return max(low - value, value - high) <= TAIL * (high - low)
