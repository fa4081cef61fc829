"""Time every feature of smo beside scikit-learn, and beside the interpreter's floor.

    SMO_DATA=folder python3 examples/benchmark.py [--pypy PYPY] [SECTION ...]

It needs scikit-learn, and prints a Markdown table. examples/README.md has the method and the figures.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np
from checks.datasets import dense, ranged, sparse, standardised
from scipy.sparse import csr_matrix
from sklearn import svm
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import GridSearchCV

import smo

ROOT = Path(__file__).resolve().parent.parent
FIVE = ["svmguide1", "phoneme.csv", "mammography.csv", "spambase.data", "a1a"]
OTHERS = ["svmguide2", "abalone", "w1a", "digits"]  # The solver's constants were not chosen on these fits.


class Result(NamedTuple):
    data: str
    seconds: float
    against: str
    other: float
    note: str = ""


Results = Iterator[Result]


def best(work: Callable[[], object], runs: int = 5, budget: float = 6.0) -> float:
    """Return the least time of several runs: fewer, once they have used up the budget."""
    times: list[float] = []
    while len(times) < runs and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def data(name: str, scaled: bool = True) -> tuple[list[list[float]], list[Any]]:
    """Return a set as lists. Scaled means standardised, but for the sets of indicators."""
    if name in ("breast cancer", "digits"):
        X, y = (part.tolist() for part in (load_digits if name == "digits" else load_breast_cancer)(return_X_y=True))
    else:
        X, y = dense("abalone.csv" if name == "abalone" else name)
    cut = {"digits": 4, "abalone": 9, "svmguide2": 1}.get(name)  # These become two classes.
    y = y if cut is None else [label > cut for label in y]
    return standardised(X) if scaled and name not in ("a1a", "a9a", "w1a") else X, y


def floor_rate(X: list[list[float]]) -> float:
    """Return the seconds that one RBF entry takes, in the fastest form that CPython has."""
    rows, g, dist, exp = [tuple(row) for row in X], -1 / len(X[0]), math.dist, math.exp

    def evaluate() -> None:
        for x in rows[:20]:
            [exp(g * r * r) for r in map(dist, [x] * len(rows), rows)]

    return best(evaluate, runs=15) / 20 / len(rows)


def as_array(X: list[Any]) -> Any:
    return DictVectorizer().fit_transform(X).toarray() if isinstance(X[0], dict) else np.array(X)


def kkt_gap(model: Any, X: list[Any], y: list[Any]) -> float:
    """Work the largest KKT violation out again with NumPy, and insist that it is within tol."""
    rows, answers, gaps = as_array(X), np.array(y), []
    metric = {"metric": model.kernel, "gamma": model.gamma_, "degree": model.degree, "coef0": model.coef0}
    pairs = combinations(model.classes_, 2) if isinstance(model, smo.SVC) else [(None, None)]
    for (first, second), coefficients in zip(pairs, model.dual_coef_):
        beta = np.zeros(len(X))
        beta[model.support_] = coefficients
        members = np.arange(len(X)) if first is None else np.flatnonzero((answers == first) | (answers == second))
        vectors, weights, beta = rows[beta != 0], beta[beta != 0], beta[members]
        chunks = np.array_split(rows[members], len(members) // 2000 + 1)
        g = np.concatenate(
            [pairwise_kernels(chunk, vectors, filter_params=True, **metric) @ weights for chunk in chunks]
        )
        if isinstance(model, smo.SVC):
            sign = np.where(answers[members] == second, 1.0, -1.0)
            up, down, low, high = g - sign, g - sign, np.minimum(sign, 0) * model.C, np.maximum(sign, 0) * model.C
        elif isinstance(model, smo.SVR):
            up = g - answers + np.where(beta >= 0, model.epsilon, -model.epsilon)
            down = g - answers + np.where(beta > 0, model.epsilon, -model.epsilon)
            low, high = np.full(len(X), -model.C), np.full(len(X), model.C)
        else:
            up, down, low, high = g, g, np.zeros(len(X)), np.ones(len(X))
        gaps.append(down[beta > low].max() - up[beta < high].min())
    if max(gaps) > 1.001 * model.tol:
        raise SystemExit(f"{model!r} has a KKT gap of {max(gaps)}")
    return float(max(gaps))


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


def against_svc(name: str, X: list[Any], y: list[Any], C: float = 1.0) -> Result:
    model = smo.SVC(kernel="linear", C=C)
    seconds = best(partial(model.fit, X, y))
    note = f"gap {kkt_gap(model, X, y):.0e}"
    if len(X) > 10_000:
        note = f"{seconds / peer_time(svm.LinearSVC(C=C), X, y):.0f} × `LinearSVC`; {note}"
    return Result(name, seconds, "`SVC`", peer_time(twin(model), X, y), note)


def rbf() -> Results:
    """RBF fit"""
    for name in FIVE:
        yield against_floor(name, smo.SVC(), *data(name))


def rbf_others() -> Results:
    """RBF fit, other sets"""
    for name in OTHERS:
        yield against_floor(name, smo.SVC(), *data(name))


def large_c() -> Results:
    """RBF fit, large C"""
    X, y = dense("svmguide3")
    yield against_floor("svmguide3, C 128", smo.SVC(C=128, gamma=0.125), ranged(X), y)
    yield against_floor("abalone, C 128", smo.SVC(C=128), *data("abalone"))


def kernels() -> Results:
    """Other kernels and machines"""
    for name in ("svmguide1", "spambase.data"):
        yield against_floor(f"poly, {name}", smo.SVC(kernel="poly"), *data(name))
        yield against_floor(f"sigmoid, {name}", smo.SVC(kernel="sigmoid"), *data(name))
        yield against_floor(f"`OneClassSVM`, {name}", smo.OneClassSVM(nu=0.2), *data(name))
    for name in ("winequality-red.csv", "abalone.csv"):
        yield against_floor(f"`SVR`, {name}", smo.SVR(), *data(name))


def classes() -> Results:
    """Many classes"""
    yield against_floor("pendigits", smo.SVC(), *data("pendigits"))
    X, y = load_digits(return_X_y=True)
    yield against_floor("digits", smo.SVC(), X.tolist(), y.tolist())


def unscaled() -> Results:
    """Linear, unscaled"""
    for name in ("breast cancer", "pima-indians-diabetes.csv", "german.numer"):
        yield against_svc(name, *data(name, scaled=False))


def linear() -> Results:
    """Linear, large and middling"""
    yield against_svc("magic04", *data("magic04.data"))
    yield against_svc("a9a, C 0.05", *data("a9a"), C=0.05)
    yield against_svc("spambase", *data("spambase.data"))
    yield against_svc("Reuters, dict rows", *sparse("reuters_train.dat"))


def linear_others() -> Results:
    """Linear, other sets"""
    yield against_svc("abalone", *data("abalone"))
    yield against_svc("mammography", *data("mammography.csv"))
    yield against_svc("svmguide1, unscaled", *data("svmguide1", scaled=False))
    yield against_svc("a1a, dict rows", *sparse("a1a"))


def wide() -> Results:
    """Linear, many dense features"""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 200))
    yield against_svc("2,000 × 200, random", X.tolist(), (X[:, :9].sum(1) + rng.normal(0, 2, 2000) > 0).tolist())


def predict() -> Results:
    """Predict"""
    X, y = data("breast cancer")
    for kernel in ("rbf", "linear"):
        model = smo.SVC(kernel=kernel).fit(X, y)
        ours = best(partial(each, model.predict, [[row] for row in X]))
        theirs = best(partial(each, twin(model).fit(X, y).predict, [np.array([row]) for row in X]))
        yield Result(f"one row, {kernel}", ours / len(X), "`SVC`", theirs / len(X))
    for name in ("svmguide1", "spambase.data"):
        X, y = data(name)
        model = smo.SVC().fit(X, y)
        seconds, theirs = best(partial(model.predict, X)), best(partial(twin(model).fit(X, y).predict, np.array(X)))
        floor = len(X) * len(model.support_) * floor_rate(X)
        yield Result(f"batch, {name}", seconds, "floor", floor, f"{seconds / theirs:.1f} × scikit-learn")


def each(work: Callable[[Any], object], items: list[Any]) -> None:
    for item in items:
        work(item)


def run_script(python: str, code: str, payload: object) -> str:
    """Run code in a new process, with the payload as `data`, and return what it prints."""
    command = [python, "-c", f"import json, sys, time\ndata = json.load(sys.stdin)\n{code}"]
    return subprocess.run(
        command, input=json.dumps(payload), capture_output=True, text=True, check=True, cwd=ROOT
    ).stdout


def script() -> Results:
    """Whole script"""
    code, payload = "from {} import SVC\nSVC().fit(*data).predict(data[0])", data("breast cancer")
    ours, theirs = (best(partial(run_script, sys.executable, code.format(m), payload)) for m in ("smo", "sklearn.svm"))
    yield Result("breast cancer", ours, "scikit-learn", theirs)


def tuning() -> Results:
    """`tune`, 110 points"""
    for name, (X, y) in {"heart_scale": dense("heart_scale"), "svmguide2": data("svmguide2")}.items():
        gamma = smo.SVC().fit(X, y).gamma_
        grid = {"C": [4.0**k for k in range(-2, 8)], "gamma": [gamma * 4.0**k for k in range(-6, 5)]}
        ours = best(partial(smo.tune, smo.SVC(), X, y, grid=grid))
        yield Result(name, ours, "`GridSearchCV`", best(partial(GridSearchCV(svm.SVC(), grid).fit, np.array(X), y)))


def probability() -> Results:
    """`probability=True`"""
    for name, kernel in [("svmguide1", "rbf"), ("spambase.data", "rbf"), ("pendigits", "rbf"), ("abalone", "linear")]:
        X, y = data(name)
        calibrated, plain = (best(partial(smo.SVC(kernel=kernel, probability=p).fit, X, y)) for p in (True, False))
        yield Result(f"{name}, {kernel}", calibrated, "plain fit", plain)


def growth() -> Results:
    """Ten times the rows"""
    X, y = data("magic04.data")
    times = []
    for rows, labels in [(X[::10], y[::10]), (X, y)]:
        model = smo.SVC(kernel="linear")
        fit, text = best(partial(model.fit, rows, labels)), model.dumps()
        times.append([fit, best(partial(model.predict, rows)), best(model.dumps), best(partial(smo.loads, text))])
    for name, small, large in zip(("linear fit", "`predict`", "`dumps`", "`loads`"), *times):
        yield Result(f"magic04, {name}", large, "a tenth", small)


def memory() -> Results:
    """Peak memory (Linux)"""
    code = """import smo
def megabytes(key): return int(open("/proc/self/status").read().split(key)[1].split()[0]) / 1000
before, start = megabytes("VmRSS:"), time.perf_counter()
smo.SVC(cache_size=data[2]).fit(data[0], data[1])
print(time.perf_counter() - start, megabytes("VmHWM:") - before)"""
    X, y = data("magic04.data")
    size = sum(sys.getsizeof(row) + 32 * len(row) for row in X) / 1e6
    for cache in (200, 20):
        seconds, peak = map(float, run_script(sys.executable, code, [X, y, cache]).split())
        note = f"{peak:.0f} MB, with {size:.0f} MB of data"
        yield Result(f"magic04, RBF, cache {cache} MB", seconds, "`SVC`", peer_time(svm.SVC(), X, y), note)


def pypy(python: str) -> Results:
    """RBF fit on PyPy, warm"""
    code = "import smo\nfor _ in range(4): t = time.time(); smo.SVC().fit(*data); print(time.time() - t)"
    for name in FIVE:
        X, y = data(name)
        seconds = min(map(float, run_script(python, code, [X, y]).split()))
        yield Result(name, seconds, "`SVC`", peer_time(svm.SVC(), X, y))


def main() -> None:
    sections: list[Callable[..., Results]] = [rbf, rbf_others, large_c, kernels, classes, unscaled, linear]
    sections += [linear_others, wide, predict, script, tuning, probability, growth, memory, pypy]
    parser = argparse.ArgumentParser(description="Time smo beside scikit-learn and the interpreter's floor.")
    parser.add_argument("sections", nargs="*", help="any of: " + ", ".join(s.__name__ for s in sections))
    parser.add_argument("--pypy", help="the PyPy program, for the section pypy")
    args = parser.parse_args()
    unknown = set(args.sections) - {section.__name__ for section in sections}
    if unknown:
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore")  # LinearSVC may warn that it stopped early.
    print("| Work | Data | Seconds | Against | Ratio | Note |\n|---|---|--:|---|--:|---|")
    for section in sections:
        if (args.sections and section.__name__ not in args.sections) or (section is pypy and not args.pypy):
            continue
        title, ratios = section.__doc__, []
        for name, seconds, against, other, note in pypy(args.pypy) if section is pypy else section():
            ratios.append(seconds / other)
            name = name.replace(".csv", "").replace(".data", "")
            print(f"| {title} | {name} | {seconds:.2g} | {against} | {ratios[-1]:.2f} | {note} |", flush=True)
            title = ""
        if section in (rbf, rbf_others, kernels, unscaled, pypy):
            print(f"| | geometric mean | | | **{statistics.geometric_mean(ratios):.2f}** | |", flush=True)


if __name__ == "__main__":
    main()
