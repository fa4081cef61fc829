"""The one smo.py on other runtimes, in a small heap, installed, vendored and type-checked."""

import csv
import json
import math
import os
import random
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from quickstart import penguins

import smo
from checks.datasets import dense, lines
from checks.support import BOARD, EXAMPLES, ROOT, beyond_32_bits, needs, needs_data, out_of_range, output_of

RUNTIMES = ["python3.6", "python3.8", "python3.13", "python3.14", "pypy3", "pyodide", "micropython", BOARD]
JOB = """
model = smo.SVC(scale=True).fit([[0], [1], [3], [4]], ["a", "a", "b", "b"])
model.save("model.json")
print(smo.load("model.json").predict([[0], [4]]))
"""


def works(*command, cwd=None):
    return (
        shutil.which(command[0]) and subprocess.run(command, cwd=cwd, capture_output=True, timeout=60).returncode == 0
    )


def check_command(runtime):
    """Return the command that runs portable_check.py on a runtime, or None if that is not installed."""
    if runtime == "pyodide":
        return ["node", ROOT / "examples/checks/run_pyodide.mjs"] if works("node", "-e", "require('pyodide')") else None
    return [runtime, ROOT / "examples/checks/portable_check.py"] if works(runtime, "-c", "pass") else None


@pytest.fixture(scope="module")
def exchange(tmp_path_factory):
    """A folder with the models that this Python and each installed runtime saved."""
    folder = tmp_path_factory.mktemp("exchange")
    output_of(sys.executable, "-S", ROOT / "examples/checks/portable_check.py", folder, "host")
    for runtime in filter(check_command, RUNTIMES):
        subprocess.run([*check_command(runtime), folder, runtime], capture_output=True, timeout=600)
    return folder


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_runtime_gets_the_known_values_and_loads_every_others_models(runtime, exchange):
    if not check_command(runtime):
        pytest.skip(f"{runtime} is not on {'NODE_PATH' if runtime == 'pyodide' else 'PATH'}")
    sources = output_of(*check_command(runtime), exchange, runtime).split("passed, with models from:")[1].split()
    assert set(sources) == {"host", *filter(check_command, RUNTIMES)}


def smo_on_board(folder, code, **variables):
    """Run code that uses smo with 32-bit floats, where each keyword is a variable. Return its `result`."""
    shutil.copy(ROOT / "smo.py", folder)
    (folder / "given.json").write_text(json.dumps(variables))
    start = "import json, smo\nglobals().update(json.load(open('given.json')))\n"
    return json.loads(
        output_of(BOARD, "-X", "heapsize=32M", "-c", f"{start}{code}\nprint(json.dumps(result))", cwd=folder)
    )


ASK = """
try:
    model = smo.loads(text)
    result = [model.predict(X), model.decision_function(X)]
except ValueError as error:
    result = str(error)
"""


def incomes():
    """Return overlapping classes in unscaled columns, so that a linear machine's terms nearly cancel."""
    r = random.Random(0)
    X = [[round(r.gauss(3000, 800)), r.randint(18, 75), round(r.random(), 3)] for _ in range(300)]
    return X, [income / 800 - age / 15 + 3 * share + r.gauss(0, 1) > 2 for income, age, share in X]


def pima():
    return dense("pima-indians-diabetes.csv")


def breast_cancer():
    rows = list(csv.reader(lines("tables/Cancer_Data.csv")))[1:]
    return [list(map(float, row[2:])) for row in rows], [row[1] for row in rows]


UNSCALED = [
    (incomes, 100),
    pytest.param(pima, 100, marks=needs_data),
    pytest.param(breast_cancer, 1, marks=needs_data),
]


@needs(BOARD)
@pytest.mark.parametrize(("data", "C"), UNSCALED)
def test_a_workstations_linear_model_of_unscaled_data_is_right_in_32_bits(data, C, tmp_path):
    X, y = data()
    model = smo.SVC(kernel="linear", C=C).fit(X, y)
    labels, scores = smo_on_board(tmp_path, ASK, text=model.dumps(), X=X)
    assert labels == model.predict(X)
    assert scores == pytest.approx(model.decision_function(X), abs=1e-3)


@needs(BOARD)
@pytest.mark.parametrize(("data", "C"), UNSCALED)
def test_the_same_file_without_its_weights_is_refused_in_32_bits(data, C, tmp_path):
    X, y = data()
    document = json.loads(smo.SVC(kernel="linear", C=C).fit(X, y).dumps())
    del document["machines"][0]["weights"]
    assert "32-bit" in smo_on_board(tmp_path, ASK, text=json.dumps(document), X=X)


@needs(BOARD)
def test_a_model_whose_scores_32_bits_cannot_hold_is_refused_by_name(tmp_path):
    for model, rows in beyond_32_bits():
        assert "32-bit" in smo_on_board(tmp_path, ASK, text=model.dumps(), X=rows), model
    for model, rows in out_of_range():
        assert "cannot load the model" in smo_on_board(tmp_path, ASK, text=model.dumps(), X=rows)


@needs(BOARD)
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("data", [incomes, pytest.param(lambda: dense("heart_scale"), marks=needs_data, id="heart")])
def test_a_scaled_fit_at_a_large_c_is_solved_in_32_bits(data, kernel, tmp_path):
    X, y = data()
    parameters = {"kernel": kernel, "C": 10, "scale": data is incomes}
    code = "model = smo.SVC(**parameters).fit(X, y)\nresult = [model.converged_, model.decision_function(X)]"
    converged, scores = smo_on_board(tmp_path, code, parameters=parameters, X=X, y=y)
    assert converged
    assert scores == pytest.approx(smo.SVC(tol=1e-6, **parameters).fit(X, y).decision_function(X), abs=0.02)


@needs(BOARD)
def test_a_fit_of_wide_rows_leaves_the_heap_whole(tmp_path):
    """Cached floats that lie scattered among dead ones leave no room for a list, however large the heap."""
    X = [[math.sin(i * k + k) for k in range(1, 25)] for i in range(400)]
    code = "result = smo.SVC(C=10, scale=True).fit(X, y).converged_"
    assert smo_on_board(tmp_path, code, X=X, y=[i % 3 == 0 for i in range(400)])


PREDICT = "model = smo.load('model.json')"
TRAIN = """
X = [line.split() for line in open('rows')]
y = [row.pop(0) for row in X]
X = [[float(v) for v in row] for row in X]
model = smo.SVC(scale=True).fit(X, y)
"""
# Fragmentation can fail a heap just above one that works, so every size must pass. They are in KB.
HEAPS = {
    ("predict", BOARD): [*range(160, 256, 2), 512, 1024],
    ("predict", "micropython"): [*range(224, 320, 2), 512, 1024],  # Its words are twice as long as a board's.
    ("train", BOARD): range(512, 1025, 64),
    ("train", "micropython"): range(768, 1281, 64),
}


@needs("mpy-cross")
@pytest.mark.parametrize("runtime", [pytest.param(name, marks=needs(name)) for name in ("micropython", BOARD)])
@pytest.mark.parametrize("job", ["predict", "train"])
def test_micropython_works_in_every_heap_from_a_small_one_up(job, runtime, tmp_path):
    X, y = penguins()
    del X[::4], y[::4]
    smo.SVC(scale=True).fit(X, y).save(tmp_path / "model.json")
    (tmp_path / "rows").write_text("".join(f"{label} {' '.join(map(str, row))}\n" for row, label in zip(X, y)))
    output_of("mpy-cross", "smo.py", "-o", tmp_path / "smo.mpy", cwd=ROOT)
    work = PREDICT if job == "predict" else TRAIN
    sizes = HEAPS[job, runtime]
    code = f"import smo\n{work}\nassert model.predict([[49.5, 15.8, 224, 5400]]) == ['Gentoo']"
    assert [size for size in sizes if not works(runtime, "-X", f"heapsize={size}K", "-c", code, cwd=tmp_path)] == []


@needs("mpy-cross")
@needs(BOARD)
def test_a_detector_of_a_hundred_rows_trains_in_a_small_heap(tmp_path):
    r = random.Random(0)
    (tmp_path / "rows").write_text("".join(" ".join(str(r.gauss(0, 1)) for _ in range(12)) + "\n" for _ in range(100)))
    output_of("mpy-cross", "smo.py", "-o", tmp_path / "smo.mpy", cwd=ROOT)
    code = """import smo
X = [[float(v) for v in line.split()] for line in open('rows')]
assert smo.OneClassSVM(scale=True, gamma=0.01).fit(X).predict([[0] * 12, [9] * 12]) == [1, -1]"""
    sizes = range(320, 513, 8)
    assert [size for size in sizes if not works(BOARD, "-X", f"heapsize={size}K", "-c", code, cwd=tmp_path)] == []


@needs("mpy-cross")
@needs("micropython")
def test_importing_takes_little_heap(tmp_path):
    output_of("mpy-cross", "smo.py", "-o", tmp_path / "smo.mpy", cwd=ROOT)
    used = int(output_of("micropython", "-c", "import gc, smo; gc.collect(); print(gc.mem_alloc())", cwd=tmp_path))
    print(f"importing takes {used} bytes")
    assert used <= 125 * 1024


def test_the_copied_file_works_alone_in_a_package_under_another_name_and_from_a_zip(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/__init__.py").touch()
    shutil.copy(ROOT / "smo.py", tmp_path / "tools/svm.py")
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        archive.write(ROOT / "smo.py", "smo.py")
    for start in "from tools import svm as smo", "import sys; sys.path.insert(0, 'app.zip'); import smo":
        assert output_of(sys.executable, "-S", "-E", "-c", start + JOB, cwd=tmp_path) == "['a', 'b']\n"


TYPED = """import smo
model = smo.SVC(C=2, class_weight={"a": 2}).fit([[0.0], [1.0]], ["a", "b"])
chance: float = model.predict_proba([[0.5]])[0][1]
values: list[float] = smo.tune(smo.SVR(), [{"a": 1}], [1.5], grid={"C": [1, 2]}).predict([{"a": 2}])
count: int = len(smo.load("model.json").predict([[0.5]])) + model.n_iter_
model.score([[0]], ["a"]).upper()  # wrong
smo.SVR().predict([[0]])[0] + "a"  # wrong
model.predict([[0]]).shape  # wrong
"""
TYPED_TOOLS = """from smo_tools import convert, export, novelty, nu, shrink, tables
model = shrink.shrink(nu.NuSVC(nu=0.2).fit([[0.0], [1.0]], [0, 1]), 1)
source: str = export.export(tables.load("model.json").model)
flags: list[int] = novelty.calibrated(smo.OneClassSVM(), [[0.0]]).predict([[1.0]])
count = convert.from_libsvm("").n_features_in_
count = export.export(model)  # wrong
"""


def assert_typed(folder, script, *options):
    """mypy --strict objects to the script's lines that are marked as wrong, and to nothing else."""
    pytest.importorskip("mypy")
    (folder / "script.py").write_text(script)
    command = [sys.executable, "-m", "mypy", "--strict", *options, "script.py"]
    errors = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    wrong = [f"script.py:{k}" for k, line in enumerate(script.splitlines(), 1) if line.endswith("# wrong")]
    assert re.findall(r"^(.*): error:", errors, re.MULTILINE) == wrong, errors


def test_the_copied_file_is_typed(tmp_path):
    shutil.copy(ROOT / "smo.py", tmp_path)
    assert_typed(tmp_path, TYPED)


def built(kind, folder):
    pytest.importorskip("build")
    output_of(sys.executable, "-m", "build", f"--{kind}", "--outdir", folder, ROOT)
    return next(folder.iterdir())


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_an_installed_copy_does_the_job_and_is_typed(source, tmp_path):
    if source == "git" and not ((ROOT / ".git").exists() and shutil.which("git")):
        pytest.skip("this is not a git checkout")
    package = f"git+{ROOT.as_uri()}" if source == "git" else built(source, tmp_path / "dist")
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    output_of(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")  # A pip of its own takes seconds.
    output_of(sys.executable, "-m", "pip", "--python", python, "install", package)
    assert output_of(python, "-I", "-c", "import smo" + JOB, cwd=tmp_path) == "['a', 'b']\n"
    assert_makes_a_module(tmp_path, python.with_name("smo"))
    assert "train" in output_of(python, "-I", "-m", "smo_tools", "--help", cwd=tmp_path)
    assert_typed(tmp_path, TYPED + TYPED_TOOLS, "--python-executable", python)


def assert_makes_a_module(folder, *command):
    """The four commands take the penguins from their CSV file to a module."""
    shutil.copy(ROOT / "examples/penguins.csv", folder)
    output_of(*command, "train", "penguins.csv", "birds.json", "--target", "species", "--folds", "3", cwd=folder)
    assert output_of(*command, "predict", "birds.json", "penguins.csv", cwd=folder).split()[-1] == "Chinstrap"
    output_of(*command, "shrink", "birds.json", "small.json", "--vectors", "10", cwd=folder)
    output_of(*command, "export", "small.json", "birds.py", cwd=folder)
    code = "import birds, csv; print(birds.predict(csv.DictReader(open('penguins.csv')))[-1])"
    assert output_of(sys.executable, "-S", "-E", "-c", code, cwd=folder) == "Chinstrap\n"


@pytest.mark.parametrize(
    "python", [sys.executable, pytest.param("python3.8", marks=needs("python3.8"))], ids=["host", "3.8"]
)
def test_a_clone_does_the_same_with_nothing_installed(python, tmp_path):
    assert_makes_a_module(tmp_path, python, "-S", "-E", ROOT / "examples/cli.py")
    output_of(python, "-S", "-E", ROOT / "examples/nu_machines.py")


@needs("python3.6")
def test_an_old_python_is_told_in_one_line_which_version_the_command_needs():
    [(module, function)] = re.findall(r'^smo = "(.*):(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    for start in ["cli.py"], ["-m", "smo_tools"], ["-c", f"from {module} import {function}"]:
        done = subprocess.run(["python3.6", *start], cwd=EXAMPLES, env=environment, capture_output=True, text=True)
        assert done.stderr == "error: the command smo needs Python 3.8 or later, and this is 3.6\n"
        assert done.returncode == 1


def test_the_tools_say_so_if_smo_has_another_version(tmp_path):
    (tmp_path / "smo.py").write_text((ROOT / "smo.py").read_text().replace(smo.__version__, "0.9"))
    code = f"import sys; sys.path.append({str(ROOT / 'examples')!r}); import smo_tools.shrink"
    done = subprocess.run([sys.executable, "-S", "-E", "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert f"made for smo.py {smo.__version__}, but" in done.stderr and "has the version 0.9" in done.stderr


@pytest.mark.parametrize(
    ("tool", "needed"),
    [
        ("shrink", ""),
        ("convert", "libsvm cells questions"),  # They read LIBSVM's models.
        ("export", "plan encoders cells amounts dates words questions"),  # They say what a table's cells mean.
    ],
)
def test_a_tool_loads_no_reader_of_tables_and_none_of_their_training(tool, needed):
    code = f"import sys; sys.path.append('..'); import smo_tools.{tool}; print(*sys.modules)"
    loaded = output_of(sys.executable, "-S", "-E", "-c", code, cwd=EXAMPLES)
    assert f"smo_tools.{tool}" in loaded.split()
    assert set(re.findall(r"smo_tools\.(?:readers|tables|cli)\.(\w+)", loaded)) <= set(needed.split())


def test_only_core_takes_private_names_from_smo_and_no_tool_edits_the_path():
    sources = {str(path): path.read_text(encoding="utf-8") for path in (ROOT / "examples/smo_tools").rglob("*.py")}
    private = [
        os.path.basename(name)
        for name, text in sources.items()
        if re.search(r"from smo import .*\b_|\bsmo\._[A-Za-z]", text)
    ]
    assert private == ["core.py"] and not any("sys.path" in text for text in sources.values())
