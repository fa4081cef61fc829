"""Write a fitted model as one small Python module, which predicts without smo.py or JSON.

    Path("digits.py").write_text(export(model))

The module runs on CPython, MicroPython and CircuitPython. It is put together from the parts below,
and holds only those that the model needs.
"""

from __future__ import annotations

import math
import re
import struct
from itertools import zip_longest
from statistics import pstdev
from textwrap import indent
from typing import Any, Callable, Iterable, Sequence

from .documents import (
    Document,
    Entries,
    Model,
    Scaling,
    dense,
    document_of,
    has_dict_rows,
    required_of,
    vectors_of,
    weights_of,
)

HEADER = "# A support vector machine, exported from smo.py. To change it, export the model again.\n"

# The significant bits of a float.
CIRCUITPYTHON_BITS = 22  # It keeps a float in 30 bits.
SINGLE_BITS = 24  # MicroPython's, on most boards
DOUBLE_BITS = 53

# The share of a score's usual size that rounding may take: the fit's default tol, and twice that for each bit less.
TOLERANCES = {CIRCUITPYTHON_BITS: 4e-3, SINGLE_BITS: 1e-3}
WHERE_IT_RUNS = {
    CIRCUITPYTHON_BITS: "It runs with a board's 32-bit floats.",
    SINGLE_BITS: "It runs with MicroPython's 32-bit floats, but will not import with CircuitPython's shorter ones.",
    DOUBLE_BITS: "It needs 64-bit floats, so it will not import on most boards."
    " Scaling, a smaller C, or taking large offsets off the numbers may mend that.",
}
PROBES = 12  # Vectors at which to try short floats. Rounding is alike at most rows, and each try is slow.
BETWEEN = 0.382  # A probe lies this far towards the next. Not a half, which would keep whole numbers exact.
SPARSE_SHARE = 0.25  # With fewer non-zeros than this, pairs of column and value are both smaller and faster.
SAFETY = 3  # The worst row may lose this many times as much to rounding as the worst probe.
NOVEL, USUAL = -1, 1  # what OneClassSVM predicts
LIST_WIDTH = 100  # With its name, a list this long fits a line of 120.
BYTES_A_LINE = 20  # Each takes four characters.


# ==================================================================================================
# The parts of a module. Each begins with the blank lines that come before it.
# ==================================================================================================
# They import only what every CircuitPython board has. Its math has no inf or nan, and often no tanh.

OPENING = '''\
"""Call predict(rows), where each row is {row}."""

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

'''

NUMBERS = """

def _numbers(packed):
    return unpack("<%d{number}" % (len(packed) // {number_size}), packed)
"""

PAIRS = """

def _pairs(packed):
    # All the positions come first, and then a number for each.
    count = len(packed) // {pair_size}
    fields = unpack("<%d{position}%d{number}" % (count, count), packed)
    return zip(fields, fields[count:])
"""

CHECKED = """

def _checked(value, i, column):
    try:
        if isfinite(value):
            return float(value)
    except TypeError:
        raise TypeError("rows[%d][%r] is %r; it must be a number" % (i, column, value))
    raise ValueError("rows[%d][%r] is %r; it must be finite" % (i, column, value))
"""

LIST_ROWS = """

def _list_values(row, i):
    if row is None or isinstance(row, (str, int, float)) or hasattr(row, "items"):
        raise TypeError("rows[%d] must be a list of numbers; write [[1, 2]] for one row" % i)
    if len(row) != WIDTH:
        raise ValueError("rows[%d] has %d values, but the model takes %d" % (i, len(row), WIDTH))
    return [_checked(value, i, column) for column, value in enumerate(row)]
"""

DICT_ROWS = """

def _category(name, value):
    # A category's column is called "name=text". The command line writes the text in lower case.
    if isinstance(value, str):
        for text in value, value.lower():
            column = _COLUMNS.get("%s=%s" % (name, text))
            if column is not None:
                return column
    return None


def _dict_values(row, i):
    if not hasattr(row, "items"):
        raise TypeError("rows[%d] must be a dict; write [{name: value}] for one row" % i)
    values = [None] * WIDTH
    for name, value in row.items():
        category = _category(name, value)
        if category is not None:
            values[category] = 1.0
        elif name in _COLUMNS:
            values[_COLUMNS[name]] = _checked(value, i, name)
        elif isinstance(name, _NEW_NAME_TYPES):  # It becomes a column of its own.
            values.append(_checked(value, i, name))
        else:
            raise ValueError("rows[%d] has %r: %r, which is not in NAMES" % (i, name, value))
    for column in _REQUIRED:
        if values[column] is None:
            raise ValueError("rows[%d] lacks %r" % (i, NAMES[column]))
    return [value or 0.0 for value in values]
"""

EITHER_ROWS = """

def _values(row, i):
    if hasattr(row, "_asdict"):  # A namedtuple's fields may be in another order.
        row = row._asdict()
    if hasattr(row, "items"):
        return _dict_values(row, i)
    return _list_values(row, i)
"""

SCALED = """

def _scaled(values):
    columns = zip(values, _numbers(_SHIFT), _numbers(_DIVISOR))
    return [(value - shift) / divisor for value, shift, divisor in columns] + values[WIDTH:]
"""

DOT = """

def _dot(vector, point):
    total = 0.0
    for a, b in zip(_numbers(vector), point):
        total += a * b
    return total
"""

SPARSE_DOT = """

def _dot(vector, point):
    return _weighted_sum(vector, point)
"""

WEIGHTED_SUM = """

def _weighted_sum(terms, values):
    total = 0.0
    for position, weight in _pairs(terms):
        total += weight * values[position]
    return total
"""

RBF = """

def _kernels(point):
    beyond = sum([value * value for value in point[WIDTH:]])  # the columns that no vector has
    kernels = []
    for vector in _VECTORS:
        square = beyond
        for a, b in zip(_numbers(vector), point):
            difference = a - b
            square += difference * difference
        kernels.append(exp(-_GAMMA * square))
    return kernels
"""

SPARSE_RBF = """

def _kernels(point):
    entries = {column: value for column, value in enumerate(point) if value}
    kernels = []
    for vector in _VECTORS:
        differences = entries.copy()
        for column, value in _pairs(vector):
            differences[column] = point[column] - value
        square = sum([difference * difference for difference in differences.values()])
        kernels.append(exp(-_GAMMA * square))
    return kernels
"""

POWER = """

def _curve(x):
    # This is x ** _DEGREE, which overflows to infinity here on every Python.
    power = 1.0
    for _ in range(_DEGREE):
        power *= x
    return power
"""

TANH = """

def _curve(x):
    # This is tanh(x), which many boards lack.
    if x < 0:
        return -_curve(-x)
    small = exp(-2 * x)
    return (1 - small) / (1 + small)
"""

CURVED_DOTS = """

def _kernels(point):
    return [_curve(_GAMMA * _dot(vector, point) + _COEF0) for vector in _VECTORS]
"""

KERNEL_SCORES = """

def _machine_scores(values):
    kernels = _kernels(_scaled(values))
    return [_weighted_sum(terms, kernels) + bias for terms, bias in zip(_TERMS, _numbers(_BIASES))]
"""

LINEAR_SCORES = """

def _machine_scores(values):
    point = _scaled(values)
    return [_dot(weights, point) + bias for weights, bias in zip(_WEIGHTS, _numbers(_BIASES))]
"""

ROW_SCORES = """

def _row_scores(rows):
    for i, row in enumerate(rows):
        scores = _machine_scores({reader}(row, i))
        if not isfinite(sum(scores)):
            raise ValueError("rows[%d] is so far from the training rows that it overflows" % i)
        yield scores
"""

REGRESSION = '''

def predict(rows):
    """Return each row's predicted value."""
    return [score for [score] in _row_scores(rows)]
'''

ONE_SCORE = '''

def decision_function(rows):
    """Return each row's score. Zero or more means CLASSES[1]."""
    return [score for [score] in _row_scores(rows)]
'''

BY_SIGN = '''

def predict(rows):
    """Return each row's label."""
    return [CLASSES[1] if score >= 0 else CLASSES[0] for score in decision_function(rows)]
'''

CLASS_PAIRS = """

def _class_pairs():
    for a in range(len(CLASSES)):
        for b in range(a + 1, len(CLASSES)):
            yield a, b
"""

VOTES = '''

def _votes(scores):
    wins = [0] * len(CLASSES)
    sums = [0.0] * len(CLASSES)
    for (a, b), score in zip(_class_pairs(), scores):
        wins[b if score > 0 else a] += 1
        sums[a] -= score
        sums[b] += score
    # The summed scores add less than a third of a vote, so they only settle ties.
    return [won + total / (3 * (abs(total) + 1)) for won, total in zip(wins, sums)]


def decision_function(rows):
    """Return each row's votes, in the order of CLASSES."""
    return [_votes(scores) for scores in _row_scores(rows)]
'''

PROBABILITIES = '''

def _logistic(z):
    if z < 0:
        return exp(z) / (1 + exp(z))
    return 1 / (1 + exp(-z))


def _solved(equations):
    # Gauss-Jordan elimination. The matrix is positive definite, so no rows need to be swapped.
    for k, pivot in enumerate(equations):
        for equation in equations:
            if equation is not pivot:
                factor = equation[k] / pivot[k]
                for column in range(k, len(equation)):
                    equation[column] -= factor * pivot[column]
    return [equation[-1] / equation[k] for k, equation in enumerate(equations)]


def _probabilities(scores):
    # Couple the pairs' chances by the second method of Wu, Lin and Weng (2004).
    least = 1e-7  # No pair may be certain.
    equations = [[1.0] * (len(CLASSES) + 1) for _ in CLASSES]
    sigmoids = zip(_numbers(_SLOPES), _numbers(_OFFSETS))
    for (a, b), (slope, offset), score in zip(_class_pairs(), sigmoids, scores):
        chance = min(max(_logistic(slope * score + offset), least), 1 - least)
        equations[a][a] += chance * chance
        equations[b][b] += (1 - chance) * (1 - chance)
        equations[a][b] -= chance * (1 - chance)
        equations[b][a] -= chance * (1 - chance)
    shares = [max(share, 0.0) for share in _solved(equations)]
    total = sum(shares)
    return [share / total for share in shares]


def predict_proba(rows):
    """Return each row's probabilities, in the order of CLASSES."""
    return [_probabilities(scores) for scores in _row_scores(rows)]
'''

BY_LARGEST = '''

def predict(rows):
    """Return each row's label."""
    return [CLASSES[values.index(max(values))] for values in map({merit}, _row_scores(rows))]
'''


# ==================================================================================================
# Values as source
# ==================================================================================================


def literal(value: object) -> str:
    """Return a label or a name as source. It is all ASCII, so no character can end the string or be misread."""
    if isinstance(value, float):
        return f"float({int(value)})"  # A board reads a whole number exactly, but not always a decimal.
    return ascii(value)


def listed(items: Iterable[str]) -> str:
    """Return a tuple of these expressions, on one line if they fit."""
    items = list(items)
    line = ", ".join(items)
    if len(items) != 1 and len(line) <= LIST_WIDTH and "\n" not in line:
        return f"({line})"
    return "(\n" + indent("".join(f"{item},\n" for item in items), "    ") + ")"


def bytes_literal(data: bytes) -> str:
    escapes = [f"\\x{byte:02x}" for byte in data]
    lines = ['b"' + "".join(escapes[k : k + BYTES_A_LINE]) + '"' for k in range(0, len(data), BYTES_A_LINE)]
    if len(lines) > 1:
        return "(\n" + indent("\n".join(lines), "    ") + "\n)"
    return lines[0] if lines else 'b""'


class Packing:
    """Writes numbers as bytes. A board keeps those as they are, where each float would be an object."""

    def __init__(self, number: str, positions: int) -> None:
        self.number = number
        self.position = "H" if positions <= 2**16 else "I"  # H has 16 bits.

    def numbers(self, values: Sequence[float]) -> str:
        return bytes_literal(struct.pack(f"<{len(values)}{self.number}", *values))

    def pairs(self, entries: Entries) -> str:
        count = len(entries)
        return bytes_literal(struct.pack(f"<{count}{self.position}{count}{self.number}", *entries, *entries.values()))

    def numbers_reader(self) -> str:
        return NUMBERS.format(number=self.number, number_size=struct.calcsize(f"<{self.number}"))

    def pairs_reader(self) -> str:
        size = struct.calcsize(f"<{self.position}{self.number}")
        return PAIRS.format(position=self.position, number=self.number, pair_size=size)


# ==================================================================================================
# Putting a module together
# ==================================================================================================


def alternating(terms: list[tuple[int, float]]) -> Entries:
    """Order terms so that their running total stays near 0, where rounding takes least from it."""
    positive = [term for term in terms if term[1] > 0]
    negative = [term for term in terms if term[1] < 0]
    return dict(term for pair in zip_longest(positive, negative) for term in pair if term)


class Module:
    """The source of one model's module, with its numbers packed in struct's format "f" or "d"."""

    def __init__(self, model: Model, document: Document, number: str) -> None:
        self.document = document
        self.width = len(document["shift"])
        self.packing = Packing(number, max(self.width, len(document["vectors"])))
        self.constants: dict[str, str] = {"WIDTH": str(self.width)}
        self.parts = [self.packing.numbers_reader(), CHECKED]
        self.row = self.add_rows()
        self.add_scores(model)
        self.add_answers()

    def source(self, bits: int, allowance: float = 0.0) -> str:
        """Return source that asks for floats of so many bits, with an allowance added to each bias."""
        biases = [machine["bias"] + allowance for machine in self.document["machines"]]
        constants = {**self.constants, "_BIASES": self.packing.numbers(biases)}
        code = "".join(self.parts)
        functions = "exp, isfinite" if "exp(" in code else "isfinite"
        opening = OPENING.format(row=self.row, functions=functions, bits=bits)
        data = "".join(f"{name} = {value}\n" for name, value in constants.items())
        return HEADER + opening + data + code

    def add_rows(self) -> str:
        """Add what reads a row, and return a description of one."""
        names = self.document["names"]
        if names is None:
            self.parts += [LIST_ROWS, ROW_SCORES.format(reader="_list_values")]
            return "a list of WIDTH numbers"
        self.add_names()
        if has_dict_rows(self.document) and names != list(range(self.width)):
            self.parts += [DICT_ROWS, ROW_SCORES.format(reader="_dict_values")]
            return "a dict from NAMES to numbers"
        self.parts += [LIST_ROWS, DICT_ROWS, EITHER_ROWS, ROW_SCORES.format(reader="_values")]
        return "a dict from NAMES to numbers, or a list in their order"

    def add_names(self) -> None:
        document = self.document
        required = required_of(document)
        if required is not None:
            new_name_types = "()"
        elif str in map(type, document["names"]):
            new_name_types = "(int, str)"
        else:
            new_name_types = "(int,)"  # Among names that are all numbers, "1" is a mistake for 1.
        self.constants["NAMES"] = listed(map(literal, document["names"]))
        self.constants["_COLUMNS"] = "{name: column for column, name in enumerate(NAMES)}"
        self.constants["_REQUIRED"] = listed(map(str, required or ()))
        self.constants["_NEW_NAME_TYPES"] = new_name_types

    def add_scores(self, model: Model) -> None:
        document = self.document
        self.constants["_SHIFT"] = self.packing.numbers(document["shift"])
        self.constants["_DIVISOR"] = self.packing.numbers(document["divisor"])
        self.parts.append(SCALED)
        if document["parameters"]["kernel"] == "linear":
            if self.add_points("_WEIGHTS", weights_of(model, document)):
                self.parts += [self.packing.pairs_reader(), WEIGHTED_SUM, SPARSE_DOT, LINEAR_SCORES]
            else:
                self.parts += [DOT, LINEAR_SCORES]
            return
        sparse = self.add_points("_VECTORS", list(map(Scaling(document).point, vectors_of(document))))
        terms = [self.packing.pairs(alternating(machine["terms"])) for machine in document["machines"]]
        self.constants["_TERMS"] = listed(terms)
        self.parts += [self.packing.pairs_reader(), WEIGHTED_SUM]
        self.add_kernel(sparse)
        self.parts.append(KERNEL_SCORES)

    def add_points(self, name: str, points: list[Entries]) -> bool:
        """Add the points as a constant, and return whether they are packed as sparse ones."""
        sparse = sum(map(len, points)) < SPARSE_SHARE * self.width * len(points)
        if sparse:
            self.constants[name] = listed(map(self.packing.pairs, points))
        else:
            self.constants[name] = listed(self.packing.numbers(dense(point, self.width)) for point in points)
        return sparse

    def add_kernel(self, sparse: bool) -> None:
        parameters = self.document["parameters"]
        self.constants["_GAMMA"] = repr(float(self.document["gamma"]))
        if parameters["kernel"] == "rbf":
            self.parts.append(SPARSE_RBF if sparse else RBF)
            return
        self.constants["_COEF0"] = repr(float(parameters["coef0"]))
        if parameters["kernel"] == "poly":
            self.constants["_DEGREE"] = str(int(parameters["degree"]))
            self.parts.append(POWER)
        else:
            self.parts.append(TANH)
        self.parts += [SPARSE_DOT if sparse else DOT, CURVED_DOTS]

    def add_answers(self) -> None:
        document = self.document
        if document["type"] == "SVR":
            self.parts.append(REGRESSION)
            return
        classes = document["classes"] or [NOVEL, USUAL]
        self.constants = {"CLASSES": listed(map(literal, classes)), **self.constants}
        sigmoids = [machine["sigmoid"] for machine in document["machines"] if machine["sigmoid"]]
        if sigmoids or len(classes) > 2:
            self.parts.append(CLASS_PAIRS)
        self.parts.append(VOTES if len(classes) > 2 else ONE_SCORE)
        if sigmoids:
            slopes, offsets = zip(*sigmoids)
            self.constants["_SLOPES"] = self.packing.numbers(slopes)
            self.constants["_OFFSETS"] = self.packing.numbers(offsets)
            self.parts += [PROBABILITIES, BY_LARGEST.format(merit="_probabilities")]
        elif len(classes) > 2:
            self.parts.append(BY_LARGEST.format(merit="_votes"))
        else:
            self.parts.append(BY_SIGN)


# ==================================================================================================
# Trying a module with a board's floats
# ==================================================================================================


def rounded(value: float, bits: int) -> float:
    """Round as a board does. CircuitPython rounds to 32 bits, and then cuts the last two off."""
    [word] = struct.unpack("<I", struct.pack("<f", value))
    cut = SINGLE_BITS - bits
    result: float = struct.unpack("<f", struct.pack("<I", word >> cut << cut))[0]
    return result


def short_floats(bits: int) -> type[float]:
    """Return a kind of float that rounds itself, and every result that it has a part in."""

    class Short(float):
        def __new__(cls, value: float) -> Short:
            return super().__new__(cls, rounded(value, bits))

    def shortened(operation: Callable[..., float]) -> Callable[..., float]:
        return lambda *operands: Short(operation(*operands))

    for name in "add radd sub rsub mul rmul truediv rtruediv neg".split():
        setattr(Short, f"__{name}__", shortened(getattr(float, f"__{name}__")))
    return Short


def scores_at(source: str, rows: list[Sequence[float]], number: type[float]) -> list[Sequence[float]]:
    """Run a module with this kind of float, and return each machine's scores at the rows."""

    def unpack(layout: str, packed: bytes) -> list[float]:
        return [number(field) if isinstance(field, float) else field for field in struct.unpack(layout, packed)]

    module: dict[str, Any] = {}
    exec(source, module)
    module.update({name: number(value) for name, value in module.items() if isinstance(value, float)})
    module.update(unpack=unpack, exp=lambda x: number(math.exp(x)))
    scores = [module["_machine_scores"](list(map(number, row))) for row in rows]
    return [list(map(float, machine)) for machine in zip(*scores)]


def probes(document: Document) -> list[Sequence[float]]:
    """Return rows like those that the model will be asked about: some of its vectors, and rows between them."""
    vectors = vectors_of(document)
    stride = math.ceil(len(vectors) / PROBES) or 1
    rows: list[Sequence[float]] = [dense(vector, len(document["shift"])) for vector in vectors[::stride]]
    if len(rows) < 2:
        rows.append(document["shift"])
    neighbours = zip(rows, rows[1:] + rows[:1])
    return rows + [[a + BETWEEN * (b - a) for a, b in zip(row, following)] for row, following in neighbours]


class Trial:
    """Compares a module's scores under short floats with those under a computer's."""

    def __init__(self, document: Document, full_source: str) -> None:
        self.document = document
        self.rows = probes(document)
        self.exact = scores_at(full_source, self.rows, float)

    def error(self, source: str, bits: int) -> float | None:
        """Return the largest error in any score, or None if floats of this length would change the answers."""
        if any(rounded(label, bits) != label for label in self.document["classes"] if isinstance(label, float)):
            return None
        errors = []
        for exact, short in zip(self.exact, scores_at(source, self.rows, short_floats(bits))):
            for a, b, size in zip(exact, short, self.sizes(exact)):
                if not abs(a - b) <= TOLERANCES[bits] * size:
                    return None
                errors.append(abs(a - b))
        return max(errors)

    def sizes(self, scores: Sequence[float]) -> list[float]:
        """Return what to measure the error in each of one machine's scores against."""
        usual = pstdev(scores) or abs(scores[0])
        if self.document["type"] == "SVC":  # Its margin is 1, and a score beyond that can spare more.
            return [max(min(usual, 1.0), abs(score)) for score in scores]
        return [usual] * len(scores)


def export(model: Model) -> str:
    """Return the source of a module with the model's predict, and its decision_function and predict_proba if any.

    The module is first tried with a board's floats. If they give the model's scores, its numbers
    are packed in 32 bits. If not, they keep 64, and the module refuses to load on such a board.
    """
    document = document_of(model, "export")
    full = Module(model, document, "d").source(DOUBLE_BITS)
    trial = Trial(document, full)
    try:
        module = Module(model, document, "f")
        source = module.source(SINGLE_BITS)
        error = trial.error(source, SINGLE_BITS)
        bits = SINGLE_BITS if trial.error(source, CIRCUITPYTHON_BITS) is None else CIRCUITPYTHON_BITS
    except (OverflowError, ZeroDivisionError):  # Some number is too large or too small for 32 bits.
        return full
    if error is None:
        return full
    if document["type"] == "OneClassSVM":  # Rows on its boundary must still be inliers after rounding.
        return module.source(bits, allowance=SAFETY * error)
    return module.source(bits)


def where_it_runs(source: str) -> str:
    """Say which floats an exported module needs."""
    [bits] = re.findall(r"^FLOAT_BITS = (\d+)$", source, re.MULTILINE)
    return WHERE_IT_RUNS[int(bits)]
