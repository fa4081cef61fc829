"""The one smo.py on other runtimes, in a small heap, installed, vendored and type-checked."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from quickstart import penguins

import smo

ROOT = Path(__file__).resolve().parents[2]
RUNTIMES = ["python3.6", "python3.8", "python3.13", "python3.14", "pypy3", "pyodide", "micropython"]
JOB = """
model = smo.SVC(scale=True).fit([[0], [1], [3], [4]], ["a", "a", "b", "b"])
model.save("model.json")
print(smo.load("model.json").predict([[0], [4]]))
"""


def run(*command, cwd=None):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def works(*command):
    return shutil.which(command[0]) and subprocess.run(command, capture_output=True).returncode == 0


def check_command(runtime):
    """Return the command that runs portable_check.py on a runtime, or None if that is not installed."""
    if runtime == "pyodide":
        return ["node", ROOT / "examples/checks/run_pyodide.mjs"] if works("node", "-e", "require('pyodide')") else None
    return [runtime, ROOT / "examples/checks/portable_check.py"] if works(runtime, "-c", "pass") else None


@pytest.fixture(scope="module")
def exchange(tmp_path_factory):
    """A folder with the models that this Python and each installed runtime saved."""
    folder = tmp_path_factory.mktemp("exchange")
    run(sys.executable, "-S", ROOT / "examples/checks/portable_check.py", folder, "host")
    for runtime in filter(check_command, RUNTIMES):
        subprocess.run([*check_command(runtime), folder, runtime], capture_output=True, timeout=600)
    return folder


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_a_runtime_gets_the_known_values_and_loads_every_others_models(runtime, exchange):
    if not check_command(runtime):
        pytest.skip(f"{runtime} is not on {'NODE_PATH' if runtime == 'pyodide' else 'PATH'}")
    sources = run(*check_command(runtime), exchange, runtime).split("passed, with models from:")[1].split()
    assert set(sources) == {"host", *filter(check_command, RUNTIMES)}


@pytest.mark.parametrize(("job", "limit"), [("predict", 128), ("train", 1024)])
def test_micropython_fits_in_a_small_heap(job, limit, tmp_path):
    if not (works("micropython", "-c", "pass") and works("mpy-cross", "--version")):
        pytest.skip("micropython and mpy-cross are not on PATH")
    X, y = penguins()
    del X[::4], y[::4]
    smo.SVC(scale=True).fit(X, y).save(tmp_path / "model.json")
    (tmp_path / "rows").write_text("".join(f"{label} {' '.join(map(str, row))}\n" for row, label in zip(X, y)))
    run("mpy-cross", "smo.py", "-o", tmp_path / "smo.mpy", cwd=ROOT)
    train = "X = [line.split() for line in open('rows')]\ny = [row.pop(0) for row in X]\n"
    train += "X = [[float(v) for v in row] for row in X]\nmodel = smo.SVC(scale=True).fit(X, y)"
    code = "import smo\n" + (train if job == "train" else "model = smo.load('model.json')")
    code += "\nassert model.predict([[49.5, 15.8, 224, 5400]]) == ['Gentoo']"

    def fits(kilobytes):
        command = ["micropython", "-X", f"heapsize={kilobytes}K", "-c", code]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60).returncode == 0

    sizes = range(limit // 2, limit + 1, limit // 64)
    enough = [size for size in sizes if fits(size)]  # Fragmentation can fail a heap just above one that works.
    print(f"MicroPython can {job} in these heaps, in KB: {enough}")
    assert len(enough) >= (1 if job == "predict" else 12)  # Training must not pass by luck.


def test_the_copied_file_works_alone_in_a_package_under_another_name_and_from_a_zip(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/__init__.py").touch()
    shutil.copy(ROOT / "smo.py", tmp_path / "tools/svm.py")
    with zipfile.ZipFile(tmp_path / "app.zip", "w") as archive:
        archive.write(ROOT / "smo.py", "smo.py")
    for start in "from tools import svm as smo", "import sys; sys.path.insert(0, 'app.zip'); import smo":
        assert run(sys.executable, "-S", "-E", "-c", start + JOB, cwd=tmp_path) == "['a', 'b']\n"


def assert_typed(folder, *options):
    """A correct script passes mypy --strict, and each misuse of a result fails it."""
    pytest.importorskip("mypy")
    right = """import smo
model = smo.SVC(C=2, class_weight={"a": 2}).fit([[0.0], [1.0]], ["a", "b"])
chance: float = model.predict_proba([[0.5]])[0][1]
values: list[float] = smo.tune(smo.SVR(), [{"a": 1}], [1.5], grid={"C": [1, 2]}).predict([{"a": 2}])
count: int = len(smo.load("model.json").predict([[0.5]])) + model.n_iter_
"""
    wrong = ["model.score([[0]], ['a']).upper()", "smo.SVR().predict([[0]])[0] + 'a'", "model.predict([[0]]).shape"]
    (folder / "right.py").write_text(right)
    (folder / "wrong.py").write_text(right + "\n".join(wrong))
    command = [sys.executable, "-m", "mypy", "--strict", *options]
    run(*command, "right.py", cwd=folder)
    errors = subprocess.run([*command, "wrong.py"], cwd=folder, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in errors.splitlines() if ": error:" in line] == ["6", "7", "8"]


def test_the_copied_file_is_typed(tmp_path):
    shutil.copy(ROOT / "smo.py", tmp_path)
    assert_typed(tmp_path)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    pytest.importorskip("build")
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return folder


@pytest.mark.parametrize("source", ["*.whl", "*.tar.gz", "git"])
def test_an_installed_copy_does_the_job_and_is_typed(source, packages, tmp_path):
    if source == "git" and not ((ROOT / ".git").exists() and shutil.which("git")):
        pytest.skip("this is not a git checkout")
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(sys.executable, "-m", "venv", tmp_path / "env")
    run(python, "-m", "pip", "install", f"git+{ROOT.as_uri()}" if source == "git" else next(packages.glob(source)))
    assert run(python, "-I", "-c", "import smo" + JOB, cwd=tmp_path) == "['a', 'b']\n"
    assert_typed(tmp_path, "--python-executable", python)
