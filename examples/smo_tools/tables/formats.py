"""Settle how a column writes its numbers, its dates and its gaps, for training and for prediction alike.

A format is what the column's own cells prove. If they prove nothing, it is what the user says, or else what training
settled. Only if that leaves a cell with two meanings is the likelier one taken, or the user asked.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from operator import sub
from typing import Any

from ..readers.amounts import CURRENCY_LETTERS, MOST_GAP_MARKS, has_currency_sign, with_decimal_point
from ..readers.cells import FEW, BothWays, is_number, meaning
from ..readers.questions import Option
from .column import STRAY_SHARE, Column
from .encoders import Dates, Numbers, cycles_covered

THREE_DIGITS = 100  # In a column with a whole number this large, 2.625 is likelier to mean 2625.
ENDS_IN_ZERO = re.compile(r"\.\d\d0")  # A program that drops needless zeros writes 1.200 only if it means 1200.


def settled(column: Column, cells: BothWays[Any], told: bool | None, trained: bool | None, mend: Option) -> bool | None:
    """Return the format that the cells prove, the user `told` or training had, or None. `mend` keeps training's."""
    if cells.proven is None:
        return trained if told is None else told
    if trained in (None, cells.proven) or not cells.ambiguous:
        return cells.proven
    proofs = cells.only_in(cells.proven)
    if len(proofs) > len(cells.ambiguous):
        return cells.proven
    if told is None:  # These few cells may be slips, so they must not silently change how the others are read.
        text = f"is not written as in training, so {cells.ambiguous[0]!r} could be read in two ways"
        column.ask_about(proofs, text, mend, by_hand="write the column in one way")
    return trained if told is None else told


# Numbers


def numbers(column: Column, trained: Numbers | None = None) -> Numbers:
    """Return the encoder that reads a column's numbers. `trained` is the model's, if the rows are to be predicted."""
    amounts = column.amounts
    encoder = replace(trained) if trained else Numbers(column.name, None, amounts.unit, decimal_comma=None)
    was_comma = encoder.decimal_comma
    encoder.lenient |= "numbers" in column.told
    if "decimal_comma" in column.told:
        encoder.decimal_comma = True
    else:
        told = False if "numbers" in column.told and not was_comma else None
        mend = column.option("decimal_comma" if was_comma else "numbers")
        encoder.decimal_comma = settled(column, amounts, told, was_comma, mend)
    if encoder.decimal_comma is None and amounts.ambiguous:
        encoder.decimal_comma = likely_comma(column, trained)

    if trained:
        odd = [] if column.is_plain else [cell for cell in column.counts if encoder.value_of(cell) is None]
        is_changed = bool(was_comma) != encoder.decimal_comma and "decimal_comma" not in column.told
        shown = amounts.ambiguous if is_changed else []
    else:
        if not amounts.found:
            raise ValueError(f"{column.sheet.source}, {column.sheet.label(column.k)}: no cell of it is a number")
        usual = amounts.usual(bool(encoder.decimal_comma))
        odd = list(amounts.counts.keys() - usual)
        shown = [cell for cell in usual if not is_number(cell) or (encoder.decimal_comma and "." in cell)]
    if odd and not encoder.lenient:
        ask_about_odd_numbers(column, encoder, odd, *([] if trained else [column.option("text")]))
    cell = max(shown, key=len, default="")
    if encoder.value_of(cell) is not None:
        how = "with another decimal mark than in training" if trained else "as amounts"
        column.notes.append(f"Read {column.name} {how}, so {cell!r} is {encoder.value_of(cell):.15g}.")
    return encoder


def likely_comma(column: Column, trained: Numbers | None) -> bool:
    """Guess whether cells such as 1,250 and 2.620 have a decimal comma, from the whole numbers and other columns."""
    amounts = column.amounts
    points = [cell for cell in amounts.ambiguous if "," not in cell]
    whole = [point for point, comma, *_ in amounts.found.values() if point and point == comma and point > 0]
    if trained:  # Training saw only whole numbers here, or it would have settled the mark.
        whole.append(trained.fill or 0)
    commas_nearby = not trained and column.sheet.with_decimal_commas - column.sheet.chosen(column.options.ignore)
    if not points:
        return bool(commas_nearby and not whole)
    beside_whole = whole and (any(map(ENDS_IN_ZERO.search, points)) or max(whole) >= THREE_DIGITS)
    is_money = has_currency_sign(amounts.unit) or CURRENCY_LETTERS.match(points[0])
    is_round = amounts.unit and all(map(ENDS_IN_ZERO.search, points))
    if beside_whole or is_money or is_round or len(points) < len(amounts.ambiguous):
        text = "could have a decimal point, or a point between its thousands"
        column.ask_about(points, text, column.option("decimal_comma"), column.option("numbers"))
    elif commas_nearby:
        column.notes.append(
            f"Read {column.name} with a decimal point, as in {points[0]!r}."
            " If that point groups thousands, name the column in --decimal-comma."
        )
    return False


def ask_about_odd_numbers(column: Column, encoder: Numbers, odd: list[str], *others: Option) -> None:
    """Offer to make such cells gaps, unless they are most of the column, or many of them hold digits."""
    lost = [cell for cell in odd if encoder.value_of(cell) is None]
    is_most = column.share(lost) > 0.5
    mends = [] if is_most else [column.option("numbers")]
    if len(odd) == 1:
        mends.append(as_missing(column, odd[0]))
    text = f"is not a number in {encoder.unit!r}" if encoder.unit else "is not a number without a unit"
    if not lost:  # Each lacks the unit or has the other decimal mark, and --numbers reads it.
        text = "is not written like the column's other numbers"
    elif column.amounts.found.keys().isdisjoint(lost):
        text = "is not a number"
    loses_digits = column.share(cell for cell in lost if any(map(str.isdigit, cell))) > STRAY_SHARE
    column.ask_about(odd, text, *mends, *others, by_hand="correct it", offer=not (is_most or loses_digits))


# Dates


def dates(column: Column, trained: Dates | None = None) -> Dates:
    """Return the encoder that reads a column's dates. `trained` is the model's, if the rows are to be predicted."""
    parsed = column.dates
    told = column.options.day_first if column.options.day_first or column.options.month_first else None
    was_day_first = trained.day_first if trained else None
    day_first = settled(column, parsed, told, was_day_first, Option("day_first" if was_day_first else "month_first"))
    if told is None and was_day_first is None:
        ask_about_order(column, day_first)

    encoder = Dates(column.name, trained.cycles if trained else [], day_first)
    odd = [cell for cell in column.counts if cell not in parsed.found]
    others = []
    if not trained:
        encoder.cycles = cycles_covered([found[bool(day_first)] for found in parsed.found.values()])
        odd += parsed.only_in(not day_first)
        others = [column.option("text"), column.option("ignore")]
    elif parsed.ambiguous and day_first not in (was_day_first, told):
        order = "day" if day_first else "month"
        column.notes.append(f"Read {column.name} with the {order} first, as its cells show, and not as in training.")

    if len(odd) > FEW or column.share(odd) > 0.5:
        column.ask_about(odd, "is not a date like those to learn from", *others, by_hand="correct it")
    else:  # A few are likely to be marks for a gap.
        for cell in odd:
            column.ask_about([cell], "is not a date", as_missing(column, cell), *others)
    return encoder


def ask_about_order(column: Column, day_first: bool | None) -> None:
    """Ask if the year seems to come first, or if nothing settles whether the day or the month does."""
    parsed = column.dates
    mends = [Option("day_first"), Option("month_first")]
    short = parsed.likely_year_first()
    if short:
        by_hand = "if it does, write the years with four digits"
        column.ask_about(short, "seems to have its year first", *mends, by_hand=by_hand, offer=False)
    elif day_first is None and parsed.ambiguous:
        # The wrong order bunches the dates: the first days of twelve months become twelve days of January.
        orders = [sorted(filter(None, (found[k] for found in parsed.found.values()))) for k in (False, True)]
        month_hole, day_hole = (max(map(sub, dates[1:], dates), default=0) for dates in orders)
        if month_hole < day_hole:
            mends.reverse()
        text = "could have its day or its month first, and no other date settles it"
        column.ask_about(parsed.ambiguous, text, *mends)


# Numbers, such as -999, that someone typed to mark a gap

VALUES_FOR_A_SUSPECT = 5  # A column of 5 different values has one suspect at each end, and a column of 10 has two.
FEWEST_REPEATS = 3  # A far value that comes this often was typed, not measured.
TAIL = 0.1  # This share of the usual values, at each end, lies outside their bulk.
REPEATED_LEAP = 1  # A repeated value is asked about if it lies this many times the column's range beyond the others.
LONE_LEAP = 8  # Any other value may be a real outlier, so it must lie this many times the range beyond them.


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
    if value == 0:  # 0 mostly means none, as with the area of a pool. If it fills half the rows, it is no gap.
        return LONE_LEAP if 2 * counts[value] < sum(counts.values()) else float("inf")
    is_repeated = counts[value] >= FEWEST_REPEATS and len(counts) > FEW  # In a short price list, every value repeats.
    return REPEATED_LEAP if is_repeated else LONE_LEAP


def as_missing(column: Column, cell: str) -> Option:
    """Return the option that makes a cell a gap: in all the columns, unless it is an ordinary value in another."""
    sheet = column.sheet
    others = (k for k in range(len(sheet.names)) if k != column.k and k not in sheet.absent)
    if any(is_ordinary(cell, Column(sheet, k, column.options)) for k in others):
        return Option("missing", f"{column.name}={cell}")
    return Option("missing", cell)


def is_ordinary(cell: str, column: Column) -> bool:
    """Say whether a column has this cell, and not as a number that stands apart at one of its ends."""
    if {meaning(cell), meaning(with_decimal_point(cell))}.isdisjoint(map(meaning, column.counts)):
        return False
    value_of = Numbers(column.name, None, column.amounts.unit, column.amounts.proven).value_of
    value = value_of(cell)
    numbers = [other for other in set(map(value_of, column.counts)) if other is not None and other != value]
    if value is None or len(numbers) <= FEW:
        return True
    low, high = min(numbers), max(numbers)
    return max(low - value, value - high) <= TAIL * (high - low)
