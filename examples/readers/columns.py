"""Decide what a table's columns mean, and turn its rows into smo's dict rows.

A column of numbers is one feature. A column of text gives a feature "column=value" for each of
its values. Names and text values are compared without regard to letter case.
"""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from readers.datafile import NUMBER_LIKE, Table, holds_numbers, is_missing


@dataclass
class Layout:
    """What training found out about a table. It is saved with the model, for reading the next table."""

    names: list[str]  # of all columns; their numbers, from 1, if there was no header
    header: bool
    target: str | None
    numbers: list[str]
    categories: dict[str, list[str]]
    text_target: bool = False  # whether the answers are labels even if most look like numbers
    decimal_comma: bool = False


@dataclass
class Rows:
    """A data file as smo takes it. A row that was dropped for a missing value is None."""

    lines: list[int]
    rows: list[Any]
    answers: list[str] | None  # as text, with numbers in Python's spelling
    unseen: Counter[str] = field(default_factory=Counter)  # by column, the text values that training never saw


def column(table: Table, k: int, header: bool) -> list[str]:
    return [row[k] for row in table.rows[header:]]


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not NUMBER_LIKE.fullmatch(cell)


def has_header(table: Table) -> bool:
    """Say whether the first row names the columns, or refuse to guess."""
    first = table.rows[0]
    numeric, texts = [], []
    for k, name in enumerate(first):
        cells = column(table, k, True)
        if holds_numbers(cells):
            numeric.append(name)
        elif is_word(name):
            texts.append((name, cells))
    words = [is_word(name) for name in numeric if name]
    if (words and all(words)) or (len(first) > 2 and first == ["", *map(str, range(len(first) - 1))]):
        return True
    alone = [name.casefold() not in map(str.casefold, cells) for name, cells in texts if not all_different(cells)]
    if not numeric:
        return all(alone)
    if any(words) or (alone and all(alone)) or counts_up(numeric, table):
        raise ValueError(
            f"{table.path}, line {table.lines[0]}: this could be a header or a row of data"
            + "".join([f" with {name!r} in column {first.index(name) + 1}" for name in numeric if is_word(name)][:1])
            + "; say --header or --no-header"
        )
    return False


def counts_up(cells: list[str], table: Table) -> bool:
    """Say whether the first row's numbers look like names, such as years or wavelengths, above unlike values."""
    values = [int(cell) for cell in cells if cell.isdecimal()]
    rising = len(values) == len(cells) > 2 and all(a < b for a, b in zip(values, values[1:]))
    return rising and (values == list(range(len(values))) or any("." in cell for cell in table.rows[1]))


def all_different(cells: list[str]) -> bool:
    present = [cell.casefold() for cell in cells if cell]
    return len(present) > 10 and len(set(present)) > 0.9 * len(present)


def header_names(table: Table) -> list[str]:
    return [name or str(k) for k, name in enumerate(table.rows[0], 1)]


def finder(names: list[str], table: Table) -> Callable[[str], int | None]:
    """Return a function that finds a column by name, and refuses a name that two columns have."""
    places: dict[str, list[int]] = {}
    for k, name in enumerate(names):
        places.setdefault(name.casefold(), []).append(k)

    def position(name: str) -> int | None:
        found = places.get(name.strip().casefold(), [])
        if len(found) > 1:
            raise ValueError(f"{table.path}, line {table.lines[0]}: two columns are called {name!r}")
        return found[0] if found else None

    return position


def choose(names: list[str], options: list[str], table: Table) -> list[int]:
    """Return the columns that options give by name or number, alone or in comma-separated lists."""
    chosen, position = [], finder(names, table)
    for option in options:
        for name in [option] if position(option) is not None else option.split(","):
            k = position(name)
            if k is None and not (name.strip().isdecimal() and 1 <= int(name) <= len(names)):
                raise ValueError(f"{table.path} has no column {name!r}; its columns are {', '.join(names)}")
            chosen.append(int(name) - 1 if k is None else k)
    return chosen


def learn(table: Table, header: bool | None, target: str | None, ignore: list[str], text: list[str]) -> Layout:
    """Work out a training table's layout. The target "" means the last column, and None that there is none."""
    header = has_header(table) if header is None else header
    names = header_names(table) if header else [str(k + 1) for k in range(len(table.rows[0]))]
    if len(table.rows) == header:
        raise ValueError(f"{table.path} has a header but no rows")
    skipped, as_text = set(choose(names, ignore, table)), choose(names, text, table)
    answers = [] if target is None else choose(names, [target], table) if target else [len(names) - 1]
    if len(answers) > 1 or skipped.intersection(answers):
        raise ValueError("the target must be one column, and not an ignored one; choose it with --target")
    if header and not table.rows[0][0]:
        skipped.add(0)  # pandas and R write row numbers under no name
    layout, identifiers = Layout(names, header, names[answers[0]] if answers else None, [], {}), []
    layout.text_target, layout.decimal_comma = any(k in as_text for k in answers), table.decimal_comma
    if answers and not layout.text_target:
        cells = column(table, answers[0], header)
        if all_different(cells) and not holds_numbers(cells):
            raise ValueError(f"nearly every value of the target, {layout.target!r}, is different; choose --target")
    position = finder(names, table)
    for k, name in enumerate(names):
        if k in skipped or k in answers:
            continue
        position(name)  # Refuses a name that comes twice.
        cells = column(table, k, header)
        if holds_numbers(cells) and k not in as_text:
            layout.numbers.append(name)
        elif all_different(cells) and k not in as_text:
            identifiers.append(name)
        elif len({cell.casefold() for cell in cells}) > 1:
            layout.categories[name] = sorted({cell.casefold() for cell in cells})
    if identifiers:
        option = " ".join(f"--ignore {shlex.quote(name)}" for name in identifiers)
        names = [f"{name!r}" for name in identifiers]
        raise ValueError(
            f"{table.path}: nearly every value in column {', '.join(names)} is different, which cannot help"
            f" to predict {layout.target or 'novelty'}; add {option}"
        )
    if not layout.numbers and not layout.categories:
        raise ValueError(f"{table.path} has no column left to learn from")
    return layout


def locate(table: Table, layout: Layout, header: bool | None) -> tuple[bool, dict[str, int]]:
    """Say whether a table to predict from has a header, and where the layout's columns are in it."""
    needed, first = layout.numbers + list(layout.categories), table.rows[0]
    if header is None and layout.header:
        cells = {cell.casefold() for cell in first}
        known = [name for name in [*needed, layout.target or ""] if name and name.casefold() in cells]
        header = any(map(is_word, known)) or set(known) >= set(needed) or all(map(is_word, first))
        header = header and bool(known or layout.numbers)
    elif header is None:
        header = len(table.rows) > 1 and has_header(table)
    if header and layout.header:
        position = finder(header_names(table), table)
        found = {name: position(name) for name in [*needed, layout.target or ""]}
        missing = [name for name in needed if found[name] is None]
        if missing:
            raise ValueError(f"{table.path} has no column {', '.join(map(repr, missing))}, which the model needs")
        return True, {name: k for name, k in found.items() if k is not None}
    start = int(header and not first[0])  # Leave out row numbers, which have no name.
    names = [name for name in layout.names if name != layout.target or len(first) - start == len(layout.names)]
    if len(first) - start != len(names):
        raise ValueError(
            f"{table.path} has {len(first)} columns and no names that the model knows, so it needs {len(names)}"
            + (f", or {len(names) + 1} with the answers" if layout.target else "")
        )
    return header, {name: k for k, name in enumerate(names, start)}


def encode(table: Table, layout: Layout, header: bool, places: dict[str, int], drop_missing: bool) -> Rows:
    """Turn a table's cells into rows."""
    table.decimal_comma |= layout.decimal_comma
    result, known = Rows(table.lines[header:], [], None), {name: set(v) for name, v in layout.categories.items()}
    for line, cells in zip(result.lines, table.rows[header:]):
        row, complete = {}, True
        for name in layout.numbers:
            cell = cells[places[name]]
            value = table.number(cell)
            if value is not None:
                row[name] = value
            elif is_missing(cell) and drop_missing:
                complete = False
            else:
                where = f"{table.path}, line {line}, column {places[name] + 1}" + f" ({name})" * layout.header
                raise ValueError(f"{where}: {complaint(cell, name)}")
        for name in layout.categories:
            category = cells[places[name]].casefold()
            if category in known[name]:
                row[f"{name}={category}"] = 1.0
            else:
                result.unseen[name] += 1
        result.rows.append(row if complete else None)
    if layout.target in places:
        cells = column(table, places[layout.target], header)
        result.answers = [cell if table.number(cell) is None else cell.replace(",", ".") for cell in cells]
    return result


def complaint(cell: str, name: str) -> str:
    quoted = shlex.quote(name)
    if is_missing(cell):
        return f"the number is missing; add --drop-missing to skip such rows, or train with --ignore {quoted}"
    if NUMBER_LIKE.fullmatch(cell):
        return f"{cell!r} is not a plain number; write it like 1234.5, with no unit or thousands separator"
    return f"{cell!r} is not a number; correct it, or train with --ignore {quoted} or --text {quoted}"
