"""The section of a module that takes the row in work.point to the machines' scores in work.scores.

It follows the Formula. The class Board in trial.py does the same operations in the same order,
so change the two together.
"""

from __future__ import annotations

from .formula import Formula, Matrix
from .packing import Draft

SCORE = """
def _score(work, beyond):
    # The row is in work.point, and the squares of any values under new names add up to `beyond`.
{steps}"""

SCALE = """
def _scale(point):
    column = 0
    for piece in _SCALING:
        numbers = _numbers(piece)
        for k in range(0, len(numbers), 2):
            point[column] = (point[column] - numbers[k]) / numbers[k + 1]
            column += 1
"""

MULTIPLY = """
def _multiply(matrix, x, results):
    # Each line of the matrix has a weight for every value of x, and then a constant to add.
    end = len(x)
    line = position = 0
    total = 0.0
    for piece in matrix:
        for value in _numbers(piece):
            if position < end:
                total += value * x[position]
                position += 1
            else:
                results[line] = total + value
                line += 1
                position = 0
                total = 0.0
"""

MULTIPLY_SPARSE = """
def _multiply_sparse(matrix, x, results):
    # Each line of the matrix has weights for some positions in x. It ends with a constant to add, at len(x).
    end = len(x)
    line = 0
    total = 0.0
    for piece in matrix:
        count, fields = _entries(piece)
        for k in range(count):
            position = fields[k]
            if position < end:
                total += fields[count + k] * x[position]
            else:
                results[line] = total + fields[count + k]
                line += 1
                total = 0.0
"""

GAUSSIANS = """
def _gaussians(point, beyond, kernels):
    factor = -_GAMMA
    end = WIDTH
    vector = column = 0
    square = beyond
    for piece in _VECTORS:
        for value in _numbers(piece):
            difference = point[column] - value
            square += difference * difference
            column += 1
            if column == end:
                kernels[vector] = exp(factor * square)
                vector += 1
                column = 0
                square = beyond
"""

SPARSE_GAUSSIANS = """
def _gaussians(point, beyond, kernels):
    # Each vector has values for some columns, in order. An entry at the column WIDTH marks its end.
    factor = -_GAMMA
    end = WIDTH
    filled = [column for column in range(end) if point[column]] + [end]
    vector = passed = 0
    square = beyond
    for piece in _VECTORS:
        count, fields = _entries(piece)
        for k in range(count):
            column = fields[k]
            while filled[passed] < column:  # The row has a value where the vector has none.
                difference = point[filled[passed]]
                square += difference * difference
                passed += 1
            if column < end:
                difference = fields[count + k]
                if filled[passed] == column:
                    difference -= point[column]
                    passed += 1
                square += difference * difference
            else:
                kernels[vector] = exp(factor * square)
                vector += 1
                passed = 0
                square = beyond
"""

POWERS = """
def _curve(values):
    # This is value ** _DEGREE. Multiplying overflows to infinity on every Python, where ** may raise.
    for k in range(len(values)):
        value = values[k]
        power = 1.0
        for _ in range(_DEGREE):
            power *= value
        values[k] = power
"""

TANHS = """
def _curve(values):
    # This is tanh(value), which many boards lack.
    for k in range(len(values)):
        value = values[k]
        small = exp(-2 * abs(value))
        size = (1 - small) / (1 + small)
        values[k] = -size if value < 0 else size
"""


def add_scores(draft: Draft, formula: Formula) -> None:
    steps = []
    if any(formula.shift) or set(formula.divisor) != {1}:
        pairs = zip(formula.shift, formula.divisor)
        draft.constants["_SCALING"] = draft.numbers([value for pair in pairs for value in pair])
        draft.add(SCALE)
        steps.append("_scale(work.point)")
    if formula.kernel == "linear":
        steps.append(add_product(draft, "_WEIGHTS", formula.machines, "work.point", "work.scores"))
    else:
        steps += add_kernels(draft, formula)
        steps.append(add_product(draft, "_MACHINES", formula.machines, "work.kernels", "work.scores"))
    draft.work["scores"] = f"_floats({len(formula.machines.lines)})"
    draft.add(SCORE.format(steps="".join(f"    {step}\n" for step in steps)))


def add_product(draft: Draft, name: str, matrix: Matrix, x: str, results: str) -> str:
    """Add a matrix under a name, and return the step that multiplies x by it."""
    draft.constants[name] = draft.matrix(matrix)
    draft.add(MULTIPLY_SPARSE if matrix.sparse else MULTIPLY)
    function = "_multiply_sparse" if matrix.sparse else "_multiply"
    return f"{function}({name}, {x}, {results})"


def add_kernels(draft: Draft, formula: Formula) -> list[str]:
    """Add the vectors, and return the steps that put the row's kernel values in work.kernels."""
    vectors = formula.vectors
    draft.work["kernels"] = f"_floats({len(vectors.lines)})"
    if formula.kernel == "rbf":
        draft.constants["_GAMMA"] = repr(formula.gamma)
        if vectors.sparse:
            draft.constants["_VECTORS"] = draft.matrix(vectors)
            draft.add(SPARSE_GAUSSIANS)
        else:
            draft.constants["_VECTORS"] = draft.numbers([value for line in vectors.lines for value in line.values])
            draft.add(GAUSSIANS)
        return ["_gaussians(work.point, beyond, work.kernels)"]

    product = add_product(draft, "_VECTORS", vectors, "work.point", "work.kernels")
    if formula.kernel == "poly":
        draft.constants["_DEGREE"] = str(formula.degree)
        draft.add(POWERS)
    else:
        draft.add(TANHS)
    return [product, "_curve(work.kernels)"]
