"""Write a fitted model as one small Python module, which predicts without smo.py or JSON.

    Path("digits.py").write_text(export(model))

The module runs on CPython, MicroPython and CircuitPython, and holds only the parts that the model needs.

    formula   the model's arithmetic, as matrices
    trial     whether a board's short floats can do that arithmetic
    packing   numbers and text as source
    module    the whole source: its opening, and the sections below
    rows      the section that reads a row
    records   the section that reads a table's record
    scores    the section that scores it
    answers   the section that turns scores into labels, votes and probabilities
"""

from __future__ import annotations

import re
from contextlib import suppress

import smo

from ..core import Model, fitted_of
from .formula import formula_of
from .module import HEADER, source_of
from .rows import what_it_takes
from .trial import CIRCUITPYTHON_BITS, DOUBLE_BITS, SINGLE_BITS, FloatTrial

__all__ = ["HEADER", "export", "what_it_takes", "where_it_runs"]

SAFETY = 3  # A real row's rounding error may be this many times the largest that the trial saw.
WHERE_IT_RUNS = {
    CIRCUITPYTHON_BITS: "It runs with a board's 32-bit floats.",
    SINGLE_BITS: "It runs with MicroPython's 32-bit floats, but will not import with CircuitPython's shorter ones.",
    DOUBLE_BITS: "It needs 64-bit floats, so it will not import on most boards."
    " Scaling, a smaller C, or taking large offsets off the numbers may mend that.",
}


def export(model: Model) -> str:
    """Return the source of a module with the model's predict, and its decision_function and predict_proba if any.

    The model is first tried with a board's floats. If they give its scores, its numbers are packed
    in 32 bits. If not, they keep 64, and the module refuses to load on such a board.
    """
    fitted = fitted_of(model, "export")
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


def where_it_runs(source: str) -> str:
    """Say which floats an exported module needs."""
    [bits] = re.findall(r"^FLOAT_BITS = (\d+)$", source, re.MULTILINE)
    return WHERE_IT_RUNS[int(bits)]
