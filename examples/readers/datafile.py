"""Read data files as people save them: CSV, TSV, semicolon and whitespace tables, and LIBSVM data.

This file finds the cells and the numbers in them. columns.py decides what each column means.
"""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
NUMBER_LIKE = re.compile(r"[-+\N{MINUS SIGN}($€£ ]*[.,]?\d[\d.,' ]*([eE][-+]?\d+)?[- %$€£)]*")  # such as $1,200
WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?(?!(st|nd|rd|th)$)[^\W\d][^\d ]{0,5}|[-+]?\d[\d.,]* ?°.?")  # such as 3.5 kg
SURE_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d\d?|\d{4,}))([eE][-+]?\d+)?")  # 1,234 could be either
THOUSANDS_POINT = re.compile(r"-?[1-9]\d{0,2}\.\d\d0")
LIBSVM_ROW = re.compile(r"([^\s:,;]+\s+)?(qid:\d+\s+)?(\d+:[^\s:]+\s*)+")


@dataclass
class Table:
    """Rows of text cells, all equally long. The first row may be a header."""

    path: str
    lines: list[int]  # each row's line in the file
    rows: list[list[str]]
    decimal_comma: bool

    def number(self, cell: str) -> float | None:
        return number(cell.replace(",", ".") if self.decimal_comma else cell)


@dataclass
class SparseData:
    """LIBSVM data. A row without a label has the label ""."""

    path: str
    lines: list[int]
    rows: list[dict[int, float]]
    labels: list[str]


def number(text: str) -> float | None:
    """Return the finite number that the text spells, if it spells one."""
    return float(text) if NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def holds_numbers(cells: list[str]) -> bool:
    """Say whether a column is meant as numbers, so that the odd word in it is a mistake and no category."""
    present = [cell for cell in cells if not is_missing(cell) and any(map(str.isalnum, cell))]
    numbers = [cell for cell in present if NUMBER_LIKE.fullmatch(cell) or WITH_UNIT.fullmatch(cell)]
    return bool(present) and 2 * len(numbers) >= len(present)


def read_text(path: str | Path) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path}, line {line}: this is not UTF-8 text; unpack it, or save it as UTF-8") from None


def read(path: str | Path) -> Table | SparseData:
    """Read a table or LIBSVM data, whichever the file holds."""
    text = unicodedata.normalize("NFC", read_text(path))  # An accented letter has two spellings.
    lines = [(n, line.partition("#")[0].strip()) for n, line in enumerate(text.split("\n"), 1)]
    lines = [(n, line) for n, line in lines if line]
    telling = [line for _, line in lines if number(line) is None][:100]  # A label alone fits both formats.
    if 2 * sum(bool(LIBSVM_ROW.fullmatch(line)) for line in telling) > len(telling):
        return read_libsvm(str(path), lines)
    return read_table(str(path), text)


def read_pairs(words: list[str], place: str) -> dict[int, float]:
    """Read LIBSVM's index:value pairs."""
    row = {}
    for word in words:
        index, _, text = word.partition(":")
        value = number(text)
        if not index.isdecimal() or value is None:
            raise ValueError(f"{place}: {word!r} is not index:value, such as 3:0.5")
        if int(index) in row:
            raise ValueError(f"{place}: the index {index} comes twice")
        row[int(index)] = value
    return row


def read_libsvm(path: str, lines: list[tuple[int, str]]) -> SparseData:
    data = SparseData(path, [], [], [])
    for n, line in lines:
        words = [word for word in line.split() if not word.startswith("qid:")] or [""]
        if not data.rows and ":" not in line and number(words[0]) is None:
            continue  # a title
        data.lines.append(n)
        data.labels.append("" if ":" in words[0] else words.pop(0))
        data.rows.append(read_pairs(words, f"{path}, line {n}"))
    return data


def read_table(path: str, text: str) -> Table:
    for separator in "\t;,| ":
        rows = split(path, text, separator, strict=False, limit=200)
        width, count = usual_width(rows)
        if width > 1 and 2 * count >= len(rows):
            break
    else:
        separator = ","  # one column
    rows = split(path, text, separator, strict=True)
    if not rows:
        raise ValueError(f"{path} holds no data")
    width, _ = usual_width(rows)
    while width > 1 and not any(cells[-1] for _, cells in rows if len(cells) == width):
        width -= 1  # a separator at the end of each line
        rows = [(line, cells if any(cells[width:]) else cells[:width]) for line, cells in rows]
    rows = without_titles(path, rows, width)
    for line, cells in rows:
        if len(cells) < width or any(cells[width:]):
            hint = "; quote any cell that holds a comma" if separator == "," and len(cells) > width else ""
            raise ValueError(f"{path}, line {line}: {len(cells)} cells, where most lines have {width}{hint}")
    lines, table = [line for line, _ in rows], [cells[:width] for _, cells in rows]
    if separator == ";":
        refuse_thousands_points(path, lines, table)
    every = {cell for cells in table for cell in cells}
    points = any("." in cell and NUMBER.fullmatch(cell) for cell in every)
    return Table(path, lines, table, not points and any(map(SURE_DECIMAL_COMMA.fullmatch, every)))


def refuse_thousands_points(path: str, lines: list[int], table: list[list[str]]) -> None:
    """Refuse 1.200 beside 950: whatever writes 950 would write 1.2, unless it means 1200."""
    for k, column in enumerate(zip(*table), 1):
        if any(map(str.isdecimal, column)) and all(cell[-4:-3] == "." for cell in column if "." in cell):
            for line, cell in zip(lines, column):
                if THOUSANDS_POINT.fullmatch(cell):
                    raise ValueError(f"{path}, line {line}, column {k}: {cell!r} may have a thousands point; remove it")


def without_titles(path: str, rows: list[tuple[int, list[str]]], width: int) -> list[tuple[int, list[str]]]:
    """Drop the lines above the table, without taking an odd header for one of them."""
    for k, ((line, cells), (_, below)) in enumerate(zip(rows, rows[1:])):
        comment, above_data = cells[0].startswith("#"), any(NUMBER_LIKE.fullmatch(cell) for cell in below)
        if comment and above_data and cells[1:]:  # NumPy writes its header as a comment.
            cells = cells[1:] if cells[0] == "#" and len(cells) > width else [cells[0].lstrip("# "), *cells[1:]]
        if not is_title(cells, width) and (above_data or not comment or k == len(rows) - 2):
            return [(line, cells), *rows[k + 1 :]]
        if above_data and len(below) == width and len(cells) == width - 1 > 1:
            numbers = [row[0] for _, row in rows[k + 1 :]]
            if not (all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers)):
                raise ValueError(f"{path}, line {line}: a title, or a header one name short; delete or complete it")
            return [(line, ["", *cells]), *rows[k + 1 :]]  # R gives its row numbers no name.
    return rows[-1:]


def split(path: str, text: str, separator: str, strict: bool, limit: int = -1) -> list[tuple[int, list[str]]]:
    """Return the rows that are not blank, as (line, cells), with padding and quotes taken off."""
    if separator == " ":
        text = "\n".join(line.replace("\t", " ").strip() for line in text.split("\n"))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows: list[tuple[int, list[str]]] = []
    line = 1
    try:
        for cells in reader:
            if strict and any(cell.count("\n") > 1 and separator in cell.partition("\n")[2] for cell in cells):
                raise csv.Error("a quote opens here and swallows the rows below")
            cells = [" ".join(cell.split()) for cell in cells]
            if any(cells):
                rows.append((line, [c[1:-1] if len(c) > 1 and c[0] == c[-1] == "'" else c for c in cells]))
            if len(rows) == limit:
                break
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise ValueError(f"{path}, line {line}: {error}") from None
    return rows


def usual_width(rows: list[tuple[int, list[str]]]) -> tuple[int, int]:
    """Return the commonest number of cells, and how many rows have it. On a tie the later rows win."""
    return Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0] if rows else (0, 0)


def is_title(cells: list[str], width: int) -> bool:
    filled = [cell for cell in cells if cell]
    if len(cells) == width:  # A spreadsheet pads its title with empty cells.
        return width > 1 and filled == cells[:1] and number(cells[0]) is None
    starts_with_number = bool(filled) and number(filled[0]) is not None
    return not starts_with_number and 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in filled) <= len(filled)
