"""Write a fitted model as one small Python module, which predicts without smo.py or JSON.

    Path("digits.py").write_text(export(model))

The module runs on CPython, MicroPython and CircuitPython, and holds only the parts that the model needs.
It uses only what CircuitPython's smallest builds have. Their math has no inf or nan, and often no tanh.

On a board each float is an object on the heap, and the garbage collector never moves one. Floats that a loop
keeps end up scattered, until no free block is large enough for a list. So a module keeps floats only in
arrays, and makes those when it is imported.

    formula   the model's arithmetic, as matrices
    trial     whether a board's short floats can do that arithmetic
    packing   numbers and text as source
    rows      the section of the module that reads a row
    records   the section that reads a table's record
    scores    the section that scores it
    answers   the section that turns scores into labels, votes and probabilities
"""

from __future__ import annotations

import re
import textwrap
from contextlib import suppress

import smo

from ..core import Model, fitted_of
from .answers import add_answers
from .formula import Formula, formula_of
from .packing import LIST_WIDTH, Draft
from .rows import add_rows, what_it_takes
from .scores import add_scores
from .trial import CIRCUITPYTHON_BITS, DOUBLE_BITS, SINGLE_BITS, FloatTrial

__all__ = ["HEADER", "export", "what_it_takes", "where_it_runs"]

SAFETY = 3  # A real row's rounding error may be this many times the largest that the trial saw.
WHERE_IT_RUNS = {
    CIRCUITPYTHON_BITS: "It runs with a board's 32-bit floats.",
    SINGLE_BITS: "It runs with MicroPython's 32-bit floats, but will not import with CircuitPython's shorter ones.",
    DOUBLE_BITS: "It needs 64-bit floats, so it will not import on most boards."
    " Scaling, a smaller C, or taking large offsets off the numbers may mend that.",
}
HEADER = "# A support vector machine, exported from smo.py. To change it, export the model again.\n"

OPENING = '''\
{rows}

"""Call predict(rows). The comment above says what a row is."""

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
    return array(_FLOAT, range(count))  # The values do not matter, and a range is cheaper than a list.


class _Work:
    # These arrays hold all the floats that a call keeps. In lists, they would fragment a board's heap.
    def __init__(self):
{arrays}

_IDLE = [_Work()]


def _scored(rows):
    # Score each row in turn, and yield the arrays that then hold its scores.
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


def export(model: Model) -> str:
    """Return the source of a module with the model's predict, and its decision_function and predict_proba if any.

    The model is first tried with a board's floats. If they give its scores, its numbers are packed
    in 32 bits. If not, they keep 64, and the module refuses to load on such a board.
    """
    fitted = fitted_of(model, "export", any_kernel=False)
    formula = formula_of(fitted)
    trial = FloatTrial(fitted, formula)
    error = trial.error(SINGLE_BITS)
    if error is not None:
        bits = SINGLE_BITS if trial.error(CIRCUITPYTHON_BITS) is None else CIRCUITPYTHON_BITS
        if isinstance(model, smo.OneClassSVM):  # Rows on its boundary score 0, so rounding alone could flag them.
            formula.machines.lines[0].constant += SAFETY * error
        with suppress(OverflowError):  # The trial leaves out probabilities, whose numbers may be too large for 32 bits.
            return source_of(model, formula, bits)
    return source_of(model, formula, DOUBLE_BITS)


def source_of(model: Model, formula: Formula, bits: int) -> str:
    """Return a module that asks for floats of this many significant bits."""
    draft = Draft("d" if bits == DOUBLE_BITS else "f", max(formula.vectors.width, formula.machines.width))
    reader = add_rows(draft, model)
    add_scores(draft, formula)
    add_answers(draft, fitted_of(model, "export"))
    arrays = "".join(f"        self.{name} = {value}\n" for name, value in draft.work.items())
    draft.add(WORK.format(arrays=arrays, reader=reader))

    code = "".join("\n" + function for function in draft.functions)
    functions = "exp, isfinite" if "exp(" in code else "isfinite"
    rows = what_it_takes(model).encode("ascii", "backslashreplace").decode()
    comment = textwrap.fill(rows, LIST_WIDTH, initial_indent="# ", subsequent_indent="# ")
    opening = OPENING.format(rows=comment, functions=functions, bits=bits)
    public_first = sorted(draft.constants, key=lambda name: name.startswith("_"))
    constants = "".join(f"{name} = {draft.constants[name]}\n" for name in public_first)
    return HEADER + opening + constants + code


def where_it_runs(source: str) -> str:
    """Say which floats an exported module needs."""
    [bits] = re.findall(r"^FLOAT_BITS = (\d+)$", source, re.MULTILINE)
    return WHERE_IT_RUNS[int(bits)]
