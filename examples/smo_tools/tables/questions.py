"""Settle how a column is written, and ask about what its cells leave open."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from ..readers.amounts import MOST_GAP_MARKS, has_currency_sign
from ..readers.cells import FEW, meaning, present
from ..readers.problems import Option, Problem
from .column import Column
from .encoders import Dates, Numbers, cycles_covered

STRAY_SHARE = 0.1  # A spelling that is this rare beside another, or a kind of cell in its column, is a slip.
MOST_CATEGORIES = 100  # different values; with more, numbers are better off as numbers even if some become gaps
THREE_DIGITS = 100  # Beside a whole number this large, 2.625 is likelier to be thousands.
ENDS_IN_ZERO = re.compile(r"\.\d\d0")
VALUES_FOR_A_TRIAL = 5  # For each so many different values, a column has one more at each end that may be a mark.
FEWEST_REPEATS = 3  # A far value that comes so often was typed, not measured.
TAIL = 0.1  # the share of the usual values, at each end, that lies outside their bulk
FAR = 1  # times a column's range, beyond which a repeated value is asked about
DWARFING = 8  # and the same for any value


# Numbers


def numbers_of(column: Column, lenient: bool, decimal_comma: bool) -> tuple[Numbers, list[Problem]]:
    """Return the encoder that reads a column's numbers, and the questions. The flags are what the user has said."""
    amounts = column.amounts
    settled = True if decimal_comma else amounts.decimal_comma()
    problems = []
    if settled is None and amounts.two_ways():
        settled = not lenient and has_commas_by_its_file(column)
        problems += [] if lenient else thousands_points(column)
    if lenient and not amounts.found:
        raise ValueError(f"{column.sheet.source}, {column.sheet.label(column.k)}: no cell of it is a number")
    odd = [] if lenient else amounts.odd(bool(settled))
    if odd:
        problems.append(odd_cells(column, odd))
    return Numbers(column.name, None, amounts.unit, settled, lenient), problems


def has_commas_by_its_file(column: Column) -> bool:
    """Say whether a column of nothing but numbers such as 1,250 has decimal commas, as other columns do."""
    amounts = column.amounts
    only_commas = all("," in cell for cell in amounts.two_ways()) and not amounts.whole_numbers()
    return only_commas and column.sheet.has_decimal_commas


def thousands_points(column: Column) -> list[Problem]:
    """Doubt 1.200 beside 950: whatever writes 950 would write 1.2, unless it means 1200."""
    two_ways = column.amounts.two_ways()
    points = {cell for cell in two_ways if "," not in cell}
    whole = column.amounts.whole_numbers()
    beside_whole = whole and (any(map(ENDS_IN_ZERO.search, points)) or max(whole) >= THREE_DIGITS)
    if not (points and (beside_whole or has_currency_sign(column.amounts.unit) or len(points) < len(two_ways))):
        return []
    text = "could have a decimal point, or a point between its thousands"
    return [column.problem_at(points, text, column.option("decimal_comma"), column.option("numbers"))]


def odd_cells(column: Column, odd: list[str]) -> Problem:
    """Ask about the cells of a column of numbers that are none. The first mend is the one that loses less."""
    amounts = column.amounts
    mends = [column.option("numbers"), column.option("text")]
    with_digits = sum(column.counts[cell] for cell in odd if any(map(str.isdigit, cell)))
    if with_digits > STRAY_SHARE * sum(column.counts.values()) and len(column.counts) <= MOST_CATEGORIES:
        mends.reverse()  # such as 1, 2 and 3+
    elif len(odd) == 1:
        mends.insert(1, as_missing(column, odd[0]))
    usual = next((cell for cell, _ in column.counts.most_common() if cell in amounts.own() and cell not in odd), None)
    text = "is not a number"
    if usual and (amounts.unit or any(map(str.isdigit, odd[0]))):
        text += f" written like {usual!r}"
    return column.problem_at(set(odd), text, *mends, by_hand="correct it")


def far_values(column: Column, values: list[float | None]) -> Iterator[Problem]:
    """Ask about each value that dwarfs its column, or comes again and again far outside the rest."""
    counts = Counter(value for value in values if value is not None)
    for value in strangers(counts):
        spellings: dict[float | str, list[str]] = {}  # One --missing serves for -200 and -200.0.
        for cell in dict.fromkeys(cell for cell, own in zip(column.cells, values) if own == value):
            spellings.setdefault(meaning(cell), []).append(cell)
        for cells in spellings.values():
            text = "is far from the column's other values, and may mark a gap"
            yield column.problem_at(cells, text, as_missing(column, cells[0]), column.option("keep"))


def as_missing(column: Column, cell: str) -> Option:
    """Return the option that makes a cell a gap: in all the columns, unless it is an ordinary value in another."""
    sheet = column.sheet
    others = (present(sheet.column(k)) for k in range(len(sheet.names)) if k != column.k and k not in sheet.absent)
    if any(is_ordinary(cell, counts) for counts in others):
        return Option("missing", f"{column.name}={cell}")
    return Option("missing", cell)


def is_ordinary(cell: str, counts: Counter[str]) -> bool:
    """Say whether a column has this value, and not as a number that stands apart at one of its ends."""
    value = meaning(cell)
    values = set(map(meaning, counts))
    numbers = [other for other in values - {value} if isinstance(other, float)]
    if value not in values or not isinstance(value, float) or len(numbers) <= FEW:
        return value in values
    low, high = min(numbers), max(numbers)
    return max(low - value, value - high) <= TAIL * (high - low)


def strangers(counts: Counter[float]) -> Iterator[float]:
    """Walk outwards from the usual values, and yield those beyond a leap that the column's own tails do not explain."""
    ordered = sorted(counts)
    ends = min(MOST_GAP_MARKS, len(ordered) // VALUES_FOR_A_TRIAL)  # at each end, the values that are on trial
    if ends < 1:
        return
    usual = ordered[ends:-ends]
    tail = int(TAIL * len(usual))
    bulk = usual[-1 - tail] - usual[tail]
    low, high = usual[0], usual[-1]
    for value in sorted(ordered[:ends] + ordered[-ends:], key=lambda value: max(low - value, value - high)):
        leap = max(low - value, value - high)
        reach = (high - low) * ((high - low) / bulk)  # A long tail is as many times longer again.
        if leap > allowed_leap(value, counts) * reach:
            yield value
        else:
            low = min(low, value)
            high = max(high, value)


def allowed_leap(value: float, counts: Counter[float]) -> float:
    if value == 0:  # It mostly means none, as with the area of a pool. Only a rare one can be a mark.
        return DWARFING if 2 * counts[value] < sum(counts.values()) else float("inf")
    is_repeated = counts[value] >= FEWEST_REPEATS and len(counts) > FEW  # In a price list, every value is.
    return FAR if is_repeated else DWARFING


# Dates


def dates_of(column: Column, day_first: bool | None) -> tuple[Dates, list[Problem]]:
    """Return the encoder that reads a column's dates, and the questions. `day_first` is for one that is in doubt."""
    moments = column.moments
    settled = moments.day_first()
    if settled is None and moments.two_ways():
        settled = day_first
    problems = day_or_month(column) if settled is None else []
    problems += odd_dates(column, moments.odd(settled), column.option("text"), column.option("ignore"))
    encoder = Dates(column.name, [], settled)
    encoder.cycles = cycles_covered(encoder.read(list(column.counts)))
    return encoder, problems


def day_or_month(column: Column) -> list[Problem]:
    two_ways = set(column.moments.two_ways())
    text = "could have its day or its month first, and no other date settles it"
    return [column.problem_at(two_ways, text, Option("day_first"), Option("month_first"))] if two_ways else []


def odd_dates(column: Column, odd: list[str], *mends: Option) -> list[Problem]:
    """Ask about the cells of a column of dates that are none. A few are likely to be marks for a gap."""
    if len(odd) > FEW:
        return [column.problem_at(set(odd), "is not a date like those to learn from", *mends, by_hand="correct it")]
    return [column.problem_at({cell}, "is not a date", as_missing(column, cell), *mends) for cell in odd]


# Categories


def rival_spellings(column: Column, key: Callable[[str], Hashable]) -> Iterator[Problem]:
    """Ask about spellings that have one key, such as AA and Aa, unless all but one of them are strays."""
    commonest: dict[Hashable, str] = {}
    for cell, count in column.counts.most_common():
        first = commonest.setdefault(key(cell), cell)
        if cell != first and count > max(1, STRAY_SHARE * column.counts[first]):
            text = f"both {first!r} and {cell!r} are common, so they could be one value or two"
            yield column.problem(text, column.option("exact"), column.option("merge"))
            return
