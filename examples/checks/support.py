"""What several test files share. No test file imports another."""

import ast
import builtins
import functools
import json
import math
import random
import re
import shlex
import shutil
import subprocess
import types
from pathlib import Path

import pytest
from smo_tools.export import export

import smo
from checks.datasets import FOLDER, dense

EXAMPLES = Path(__file__).resolve().parent.parent
ROOT = EXAMPLES.parent
needs_data = pytest.mark.skipif(not FOLDER.is_dir(), reason="SMO_DATA does not name the folder of public data")


# Made-up rows, and models of them

KINDS = [smo.SVC, smo.SVR, smo.OneClassSVM]
KERNELS = ["linear", "poly", "rbf", "sigmoid"]
X4, y4 = [[0], [1], [3], [4]], [0, 0, 1, 1]


def blobs(count, classes=2, width=3, seed=0, offset=100):
    """Return overlapping classes, in columns of different units and offsets."""
    r = random.Random(seed)
    y = [i % classes for i in range(count)]
    X = [[offset * k + (k + 1) * r.gauss(math.sin(1 + label * (k + 2)), 1) for k in range(width)] for label in y]
    return X, y


def in_form(form, X):
    if form == "list":
        return X
    rows = [{f"c{k}": value for k, value in enumerate(row)} for row in X]
    if form == "dict":
        return [{**row, f"kind={i // 2 % 2}": 1} for i, row in enumerate(rows)]
    if form == "sparse":
        return [{**row, f"word{i % 97}": 1} for i, row in enumerate(rows)]
    return rows


def fitted(kind, rows, y, **parameters):
    if kind is smo.OneClassSVM:
        return kind(nu=0.5, **parameters).fit(rows)
    return kind(**parameters).fit(rows, y)


def scores(model, rows):
    return model.predict(rows) if isinstance(model, smo.SVR) else model.decision_function(rows)


def document(model):
    return json.loads(model.dumps())


def noise(count, width=12, seed=0, mean=0):
    r = random.Random(seed)
    return [[r.gauss(mean, 1) for _ in range(width)] for _ in range(count)]


def flagged(detector, rows):
    return detector.predict(rows).count(-1) / len(rows)


def one_class(name, count):
    """Return so many rows of a file's commonest class, more rows of that class, and rows of the others."""
    X, y = dense(name)
    commonest = max(sorted(set(y)), key=y.count)
    normal = [row for row, label in zip(X, y) if label == commonest]
    novel = [row for row, label in zip(X, y) if label != commonest]
    for rows in normal, novel:
        random.Random(0).shuffle(rows)
    return normal[:count], normal[count : count + 1500], novel[:400]


def out_of_range():
    """Yield classifiers with numbers too large or too small for 32 bits, each with rows to ask about."""
    for unit in 1e50, 1e-50:
        rows = [[x * unit] for x in (0, 1, 3, 4)]
        yield smo.SVC(scale=True).fit(rows, [0, 0, 1, 1]), rows


def beyond_32_bits():
    """Yield classifiers whose scores 32 bits cannot hold, each with rows to ask about."""
    times = [[1.7e9 + x] for x in (0, 1, 3, 4)]
    for kernel in "linear", "rbf":
        yield smo.SVC(kernel=kernel, scale=True).fit(times, [0, 0, 1, 1]), times
    r = random.Random(0)
    noise = [[r.random()] for _ in range(30)]
    yield smo.SVC(C=1e7, gamma=0.1).fit(noise, [i % 2 for i in range(30)]), noise
    far = [[1000 + x] for x in (0, 1, 3, 4)]
    yield smo.SVC(kernel="poly", degree=2, gamma=1).fit(far, [0, 0, 1, 1]), far


# Other programs

BOARD = "micropython-f32"  # MicroPython with the 32-bit words and floats of most boards


@functools.cache
def is_installed(program):
    """A version manager puts commands on PATH for Pythons that cannot start, so those are tried."""
    if not shutil.which(program):
        return False
    return "python" not in program or subprocess.run([program, "-c", "pass"], capture_output=True).returncode == 0


def needs(program):
    return pytest.mark.skipif(not is_installed(program), reason=f"{program} is not on PATH")


def output_of(*command, cwd=None):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


# Exported modules


def exported(model):
    module = types.ModuleType("exported")
    exec(export(model), vars(module))
    return module


def on_board(folder, model, code, heap="1M"):
    """Run code that uses the exported module, as `model`, with 32-bit floats. Return what it prints."""
    (folder / "model.py").write_text(export(model))
    return output_of(BOARD, "-X", f"heapsize={heap}", "-c", f"import model\n{code}", cwd=folder)


# From CircuitPython's source: what py/circuitpy_mpconfig.h turns on for even its smallest builds,
# and what shared-bindings/math and shared-bindings/struct define without a condition.
CIRCUITPYTHON_IMPORTS = {("math", "exp"), ("math", "isfinite"), ("struct", "unpack"), ("array", "array")}
CIRCUITPYTHON_BUILTINS = """
    abs any dict enumerate float getattr hasattr int isinstance iter len list map max min next range set str sum
    tuple type zip
    IndexError TypeError ValueError
""".split()
CIRCUITPYTHON_METHODS = set("add append extend get items keys pop update".split())
CIRCUITPYTHON_METHODS |= set("join lower lstrip replace rstrip split startswith strip".split())
ASKED_FOR_FIRST = {"fromkeys"}  # with hasattr
OWN_ATTRIBUTES = {"point", "kernels", "scores", "merits", "equations"}


def assert_suits_circuitpython(model):
    nodes = list(ast.walk(ast.parse(export(model), feature_version=(3, 4))))
    assert not [node for node in nodes if isinstance(node, (ast.Import, ast.Starred, ast.JoinedStr))]
    imports = {(node.module, a.name) for node in nodes if isinstance(node, ast.ImportFrom) for a in node.names}
    assert imports <= CIRCUITPYTHON_IMPORTS
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    assert names & set(vars(builtins)) - {"_"} <= set(CIRCUITPYTHON_BUILTINS)
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    assert attributes <= CIRCUITPYTHON_METHODS | ASKED_FOR_FIRST | OWN_ATTRIBUTES


SPARE = 32  # KB that a module may need beyond its resident size
RESIDENT = "import gc, model\ngc.collect()\nprint(gc.mem_alloc())"
# Like a real program, this one keeps its last few results, and they lie wherever they were made.
CALLS = """
import json, model
rows = json.load(open("rows.json"))
methods = [getattr(model, name) for name in ("predict", "decision_function", "predict_proba") if hasattr(model, name)]
recent = [None] * 10
for call in range({calls}):
    recent[call % 10] = methods[call % len(methods)]([rows[call % len(rows)]])
print(json.dumps(model.predict(rows)))
"""


def install(folder, model, rows, compiled=False):
    """Put the module and some rows on the board, and return the KB that the module keeps."""
    (folder / "rows.json").write_text(json.dumps(rows))
    (folder / "model.py").write_text(export(model))
    if compiled:
        output_of("mpy-cross", "model.py", cwd=folder)
        (folder / "model.py").unlink()
    return int(output_of(BOARD, "-X", "heapsize=8M", "-c", RESIDENT, cwd=folder)) // 1024 + 1


def in_heap(folder, kilobytes, code):
    done = subprocess.run(
        [BOARD, "-X", f"heapsize={kilobytes}K", "-c", code], cwd=folder, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, f"in {kilobytes} KB: {done.stdout}{done.stderr}"
    return json.loads(done.stdout)


def assert_keeps_answering(folder, model, rows, kilobytes, calls):
    assert in_heap(folder, kilobytes, CALLS.format(calls=calls)) == pytest.approx(model.predict(rows), abs=1e-3)


# The command line's messages


def mended(err):
    """Return the arguments of the command that a message ends with."""
    words = shlex.split(err.splitlines()[-1])
    return words[min(words.index(command) for command in ("train", "predict") if command in words) :]


def score(err):
    """Return the accuracy or R squared that the command line reported."""
    return float(re.search(r"Score: (?:accuracy|R\^2) (-?[\d.]+)", err)[1])
