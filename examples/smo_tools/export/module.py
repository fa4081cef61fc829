"""Put a module's source together.

A module uses only what CircuitPython's smallest builds have. Its math has no inf or nan, and often no tanh.

A board never moves an object, and each float is one. Floats that are kept while a loop makes garbage
end up all over the heap, until no gap is large enough for a list. So a module keeps floats only in
arrays, and makes those when it is imported.
"""

from __future__ import annotations

from ..core import Model, fitted_of
from .answers import add_answers
from .formula import Formula
from .packing import Draft
from .rows import add_rows
from .scores import add_scores
from .trial import DOUBLE_BITS

HEADER = "# A support vector machine, exported from smo.py. To change it, export the model again.\n"

OPENING = '''\
"""Call predict(rows), where each row is {row}."""

from array import array
from math import {functions}
from struct import unpack

# The significant bits that floats need for this model.
# CircuitPython's have 22, MicroPython's 24 on most boards, and a computer's 53.
FLOAT_BITS = {bits}
if 1.0 + 0.5 ** (FLOAT_BITS - 1) == 1.0:
    raise ValueError(
        "this model needs floats of {bits} significant bits, and the shorter ones here would change "
        "its answers; fit it with scale=True or a smaller C, and take large offsets off its numbers"
    )
_FLOAT = "f" if 1.0 + 0.5**52 == 1.0 else "d"  # the kind of array that holds this Python's floats

'''

WORK = """
def _floats(count):
    return array(_FLOAT, range(count))  # Any values will do, and a range takes no room.


class _Work:
    # All the floats that a call keeps. Outside arrays they would be strewn over a board's heap.
    def __init__(self):
{arrays}

_IDLE = [_Work()]


def _scored(rows):
    # Yield the work after scoring each row.
    try:
        work = _IDLE.pop()
    except IndexError:  # Another call, perhaps in another thread, is using it.
        work = _Work()
    try:
        for i, row in enumerate(rows):
            _score(work, {reader}(row, i, work.point))
            if not isfinite(sum(work.scores)):
                raise ValueError("rows[%d] is so far from the training rows that it overflows" % i)
            yield work
    finally:
        _IDLE.append(work)
"""


def source_of(model: Model, formula: Formula, bits: int) -> str:
    """Return a module that asks for floats of so many significant bits."""
    draft = Draft("d" if bits == DOUBLE_BITS else "f", max(formula.vectors.width, formula.machines.width))
    reader = add_rows(draft, model)
    add_scores(draft, formula)
    add_answers(draft, fitted_of(model, "export"))
    arrays = "".join(f"        self.{name} = {value}\n" for name, value in draft.work.items())
    draft.add(WORK.format(arrays=arrays, reader=reader.function))

    code = "".join("\n" + function for function in draft.functions)
    functions = "exp, isfinite" if "exp(" in code else "isfinite"
    opening = OPENING.format(row=reader.takes, functions=functions, bits=bits)
    public_first = sorted(draft.constants, key=lambda name: name.startswith("_"))
    constants = "".join(f"{name} = {draft.constants[name]}\n" for name in public_first)
    return HEADER + opening + constants + code
