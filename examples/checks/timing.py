"""How the benchmark measures: the clock, the interpreter's floor, the peer, and the check of each answer."""

from __future__ import annotations

import io
import json
import math
import os
import subprocess
import sys
import tempfile
import time
import types
import zipfile
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn import svm
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics.pairwise import pairwise_kernels

import smo

ROOT = Path(__file__).resolve().parents[2]
RELEASES = {"1.0": "3635600", "1.1": "84213ba", "1.2": "a307119"}  # the commit of each earlier version
LARGE = 10_000  # rows, from which people would rather use LinearSVC


class Result(NamedTuple):
    data: str
    seconds: float
    against: str
    other: float
    note: str = ""


def best(work: Callable[[], object], runs: int = 5, budget: float = 6.0) -> float:
    """Return the least time of several runs: fewer, once they have used up the budget."""
    times: list[float] = []
    while len(times) < runs and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def floor_rate(X: list[list[float]]) -> float:
    """Return the seconds that one RBF entry takes, in the fastest form that CPython has."""
    rows = [tuple(row) for row in X]
    g = -1 / len(X[0])
    dist, exp = math.dist, math.exp

    def evaluate() -> None:
        for x in rows[:20]:
            [exp(g * r * r) for r in map(dist, [x] * len(rows), rows)]

    return best(evaluate, runs=15) / 20 / len(rows)


def as_array(X: list[Any]) -> Any:
    return DictVectorizer().fit_transform(X).toarray() if isinstance(X[0], dict) else np.array(X)


def kkt_gap(model: Any, X: list[Any], y: list[Any]) -> float:
    """Work the largest KKT violation out again with NumPy, and insist that it is within tol."""
    rows = as_array(X)
    answers = np.array(y)
    support = np.array(model.support_)
    metric = {"metric": model.kernel, "gamma": model.gamma_, "degree": model.degree, "coef0": model.coef0}
    pairs = combinations(model.classes_, 2) if isinstance(model, smo.SVC) else [(None, None)]
    gaps = []
    for (first, second), coefficients in zip(pairs, model.dual_coef_):
        beta = np.zeros(len(X))
        beta[support] = coefficients
        members = np.arange(len(X)) if first is None else np.flatnonzero((answers == first) | (answers == second))
        vectors = rows[beta != 0]
        chunks = np.array_split(rows[members], len(members) // 2000 + 1)  # so that no kernel matrix is huge
        blocks = (pairwise_kernels(chunk, vectors, filter_params=True, **metric) for chunk in chunks)
        sums = np.concatenate([block @ beta[beta != 0] for block in blocks])
        targets = answers[members] if first is None else np.where(answers[members] == second, 1.0, -1.0)
        gaps.append(machine_gap(model, beta[members], sums, targets))
    if max(gaps) > 1.001 * model.tol:
        raise SystemExit(f"{model!r} has a KKT gap of {max(gaps)}")
    return max(gaps)


def machine_gap(model: Any, beta: Any, sums: Any, targets: Any) -> float:
    """Return the highest error of the multipliers that can fall, less the lowest of those that can rise."""
    if isinstance(model, smo.SVC):
        up = down = sums - targets
        low, high = np.minimum(targets, 0) * model.C, np.maximum(targets, 0) * model.C
    elif isinstance(model, smo.SVR):
        up = sums - targets + np.where(beta >= 0, model.epsilon, -model.epsilon)
        down = sums - targets + np.where(beta > 0, model.epsilon, -model.epsilon)
        low, high = -model.C, model.C
    else:
        up = down = sums
        low, high = 0, 1
    return float(down[beta > low].max() - up[beta < high].min())


def peer_time(peer: Any, X: list[Any], y: list[Any]) -> float:
    """Time scikit-learn's fit on dense or sparse input, whichever is faster."""
    rows = as_array(X)
    forms = [rows, csr_matrix(rows)] if np.count_nonzero(rows) < rows.size / 2 else [rows]
    return min(best(partial(peer.fit, form, y)) for form in forms)


def twin(model: Any) -> Any:
    """Return scikit-learn's model with the same parameters."""
    peer = getattr(svm, type(model).__name__)()
    names = set(peer.get_params()) - {"probability"}
    return peer.set_params(**{name: value for name, value in model.get_params().items() if name in names})


def against_floor(name: str, model: Any, X: list[Any], y: list[Any]) -> Result:
    rate = floor_rate(X)
    seconds = best(partial(model.fit, X, y))
    sizes = [len(X)]
    if isinstance(model, smo.SVC):
        sizes = [y.count(a) + y.count(b) for a, b in combinations(model.classes_, 2)]
    entries = sum(size * np.count_nonzero(beta) for size, beta in zip(sizes, model.dual_coef_))
    note = f"{seconds / peer_time(twin(model), X, y):.1f} × scikit-learn; gap {kkt_gap(model, X, y):.0e}"
    return Result(name, seconds, "floor", entries * min(rate, floor_rate(X)), note)


def against_half_matrix(name: str, model: Any, X: list[Any], y: list[Any]) -> Result:
    """Time a fit in which most rows are support vectors, so that half of K is the lower floor."""
    result = against_floor(name, model, X, y)
    return result._replace(against="half matrix", other=len(X) ** 2 / 2 * floor_rate(X))


def against_peer(name: str, model: Any, X: list[Any], y: list[Any]) -> Result:
    seconds = best(partial(model.fit, X, y))
    note = f"gap {kkt_gap(model, X, y):.0e}"
    if len(X) > LARGE and model.kernel == "linear":
        note = f"{seconds / peer_time(svm.LinearSVC(C=model.C), X, y):.0f} × `LinearSVC`; {note}"
    return Result(name, seconds, f"`{type(model).__name__}`", peer_time(twin(model), X, y), note)


def against_svc(name: str, X: list[Any], y: list[Any], C: float = 1.0) -> Result:
    return against_peer(name, smo.SVC(kernel="linear", C=C), X, y)


def each(work: Callable[[Any], object], items: list[Any]) -> None:
    for item in items:
        work(item)


def release(version: str) -> Path:
    """Return a folder with an earlier version, which is taken from the clone's history."""
    folder = ROOT / "build" / version
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASES[version]], cwd=ROOT)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder


def released_smo(version: str) -> Any:
    module = types.ModuleType("smo")
    exec((release(version) / "smo.py").read_text(encoding="utf-8"), vars(module))
    return module


def train(project: Path, data: Path, options: str) -> None:
    """Run a checkout's command line in a new process. It may keep its compiled modules, as an installed one does."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, str(project / "examples/cli.py"), "train", str(data), f"{folder}/model.json"]
        subprocess.run(command + options.split(), capture_output=True, check=True, env=environment)


def run_script(python: str, code: str, payload: object) -> str:
    """Run code in a new process, with the payload as `data`, and return what it prints."""
    command = [python, "-c", f"import json, sys, time\ndata = json.load(sys.stdin)\n{code}"]
    return subprocess.run(
        command, input=json.dumps(payload), capture_output=True, text=True, check=True, cwd=ROOT
    ).stdout
