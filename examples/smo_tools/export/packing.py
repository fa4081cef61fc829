"""Write values as Python source. Text stays text whatever it holds, and numbers become bytes.

On a board each float is an object, four times the size of its bytes. So a module keeps its numbers
packed, in short pieces, and unpacks one piece at a time.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from .formula import Matrix

PIECE = 62  # A piece has this many numbers. They unpack to a tuple of 256 bytes, which even a crowded heap can hold.
LIST_WIDTH = 100  # A list of this many characters leaves room for its name in a line of 120.
BYTES_A_LINE = 25  # A byte takes up to four characters of source, so this many make a line of about 100.
SHORT_POSITIONS = 2**16  # struct's format "H" holds the numbers below this.

NUMBERS = """
def _numbers(piece):
    return unpack("<%d{number}" % (len(piece) // {size}), piece)
"""

ENTRIES = """
def _entries(piece):
    # Return the count of a piece's entries, and a tuple of all their positions followed by all their values.
    count = len(piece) // {size}
    return count, unpack("<%d{position}%d{number}" % (count, count), piece)
"""


def literal(value: object) -> str:
    """Return a label or a name as source. It is all ASCII, so no character can end the string or be misread."""
    if isinstance(value, float):
        return f"float({int(value)})"  # A board reads a whole number exactly, but not always a decimal.
    return ascii(value)


def listed(items: Iterable[str], opening: str = "(", closing: str = ")") -> str:
    """Return a tuple of these expressions, or a dict of these entries, on one line if they fit."""
    items = list(items)
    line = ", ".join(items)
    if len(items) != 1 and len(line) <= LIST_WIDTH and "\n" not in line:
        return opening + line + closing
    return opening + "\n" + indent("".join(f"{item},\n" for item in items), "    ") + closing


def bytes_literal(data: bytes) -> str:
    return "\n".join(repr(data[start : start + BYTES_A_LINE]) for start in range(0, len(data), BYTES_A_LINE))


@dataclass
class Draft:
    """A module while it is being written."""

    number: str  # struct's format for its floats: "f" or "d"
    widest: int  # the width of its widest matrix, which decides how many bytes a position takes
    constants: dict[str, str] = field(default_factory=dict)
    functions: list[str] = field(default_factory=list)
    work: dict[str, str] = field(default_factory=dict)  # the arrays that a call works in

    def add(self, *functions: str) -> None:
        """Add those of the functions that the module does not have yet."""
        self.functions += [function for function in functions if function not in self.functions]

    def numbers(self, values: Sequence[float]) -> str:
        """Return the source of the packed values, and add _numbers, which unpacks a piece of them."""
        self.add(NUMBERS.format(number=self.number, size=struct.calcsize(f"<{self.number}")))
        pieces = [values[start : start + PIECE] for start in range(0, len(values), PIECE)]
        return listed(bytes_literal(struct.pack(f"<{len(piece)}{self.number}", *piece)) for piece in pieces)

    def matrix(self, matrix: Matrix) -> str:
        """Return the source of the packed lines, one after another. Each has its constant in an extra last column.

        _entries reads the pieces of a sparse matrix, and _numbers those of a dense one.
        """
        values = [value for line in matrix.lines for value in (*line.values, line.constant)]
        if not matrix.sparse:
            return self.numbers(values)
        positions = [position for line in matrix.lines for position in (*line.positions, matrix.width)]
        position = "H" if self.widest < SHORT_POSITIONS else "I"
        size = struct.calcsize(f"<{position}{self.number}")
        self.add(ENTRIES.format(position=position, number=self.number, size=size))
        most = PIECE // 2  # An entry is two numbers: a position and a value.
        pieces = []
        for start in range(0, len(values), most):
            part = slice(start, start + most)
            count = len(values[part])
            pieces.append(struct.pack(f"<{count}{position}{count}{self.number}", *positions[part], *values[part]))
        return listed(map(bytes_literal, pieces))
