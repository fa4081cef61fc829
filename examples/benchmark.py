"""Time every feature of smo beside scikit-learn, and beside the interpreter's floor.

    SMO_DATA=folder python3 examples/benchmark.py [--pypy PYPY] [SECTION ...]

It needs scikit-learn, and a clone with its history for the earlier versions. It prints a Markdown table.
examples/checks/README.md has the method and the figures.
"""

from __future__ import annotations

import argparse
import csv
import json
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np
from checks.calibration_cases import Maker
from checks.datasets import FOLDER, dense, ranged, sparse, standardised
from checks.timing import (
    ROOT,
    Result,
    against_floor,
    against_half_matrix,
    against_peer,
    against_svc,
    best,
    each,
    floor_rate,
    peer_time,
    release,
    released_smo,
    run_script,
    train,
    twin,
)
from checks.tuning_cases import CHECK, DESIGN
from sklearn import svm
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
from smo_tools.shrink import shrink

import smo

FIVE = ["svmguide1", "phoneme.csv", "mammography.csv", "spambase.data", "a1a"]

Results = Iterator[Result]


def data(name: str, scaled: bool = True) -> tuple[list[list[float]], list[Any]]:
    """Return a set as lists. Scaled means standardised, but for the sets of indicators."""
    if name in ("breast cancer", "digits"):
        X, y = (part.tolist() for part in (load_digits if name == "digits" else load_breast_cancer)(return_X_y=True))
    else:
        X, y = dense("abalone.csv" if name == "abalone" else name)
    cut = {"digits": 4, "abalone": 9, "svmguide2": 1}.get(name)  # These become two classes.
    y = y if cut is None else [label > cut for label in y]
    return standardised(X) if scaled and name not in ("a1a", "a9a", "w1a") else X, y


def embeddings(classes: int = 77) -> tuple[list[list[float]], list[Any]]:
    X, y = dense("banking77_embedded_train.csv")
    kept = sorted(set(y))[:classes]
    return [row for row, label in zip(X, y) if label in kept], [label for label in y if label in kept]


def clusters(rows: int, features: int, classes: int) -> tuple[list[list[float]], list[Any]]:
    """Return overlapping Gaussian classes of equal size."""
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 3 / features**0.5, (classes, features))
    y = np.arange(rows) % classes
    return (centres[y] + rng.normal(size=(rows, features))).tolist(), y.tolist()


def documents(rows: int) -> tuple[list[dict[int, float]], list[Any]]:
    """Return texts of about 50 different words, as weighted rows of length 1. Each class tilts a Zipf distribution."""
    rng = np.random.default_rng(0)
    zipf = 1 / np.arange(1, 20_001)
    tilt = np.exp(rng.normal(0, 0.25, len(zipf)))
    chances = [each / each.sum() for each in (zipf * tilt, zipf / tilt)]
    X = []
    for i in range(rows):
        words, counts = np.unique(rng.choice(len(zipf), 64, p=chances[i % 2]), return_counts=True)
        values = counts * np.log(2 + words)  # A rare word weighs more, as with tf-idf.
        X.append(dict(zip(words.tolist(), (values / np.linalg.norm(values)).tolist())))
    return X, [i % 2 for i in range(rows)]


def rbf() -> Results:
    """RBF fit, dense, 4,000 rows and up"""
    for name in ("phoneme.csv", "mammography.csv", "spambase.data", "abalone", "svmguide1.t", "magic04.data"):
        yield against_floor(name, smo.SVC(), *data(name))
    yield against_floor("5,000 × 30, random", smo.SVC(), *clusters(5000, 30, 2))


def rbf_small() -> Results:
    """RBF fit, dense, fewer rows"""
    for name in ("svmguide1", "svmguide2", "digits"):
        yield against_floor(name, smo.SVC(), *data(name))


def rbf_sparse() -> Results:
    """RBF fit, mostly zeros"""
    for name in ("a1a", "w1a"):
        yield against_floor(name, smo.SVC(), *data(name))


def large_c() -> Results:
    """RBF fit, large C"""
    X, y = dense("svmguide3")
    yield against_floor("svmguide3, C 128", smo.SVC(C=128, gamma=0.125), ranged(X), y)
    yield against_floor("abalone, C 128", smo.SVC(C=128), *data("abalone"))
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(1400, 10))
    noisy = np.sin(rows[:, 0]) + rows[:, 1] + rng.normal(size=1400)
    yield against_peer("`SVR`, 1,400 × 10, noisy, C 1000", smo.SVR(C=1000), rows.tolist(), noisy.tolist())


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
    for rows, features in (2000, 200), (1500, 600):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(rows, features))
        y = X[:, :9].sum(1) + rng.normal(0, 2, rows) > 0
        yield against_svc(f"{rows:,} × {features}, random", X.tolist(), y.tolist())


def embedded() -> Results:
    """banking77's embeddings, fit"""
    for count in (77, 20):
        for kernel in ("linear", "rbf"):
            yield against_half_matrix(f"{count} classes, {kernel}", smo.SVC(kernel=kernel), *embeddings(count))


def serving() -> Results:
    """banking77's embeddings, one row"""
    X, y = embeddings()
    asked = [[row] for row in dense("banking77_embedded_test.csv")[0][::10]]
    for kernel in ("linear", "rbf"):
        model = smo.SVC(kernel=kernel).fit(X, y)
        seconds = best(partial(each, model.predict, asked)) / len(asked)
        theirs = best(partial(each, twin(model).fit(X, y).predict, list(np.array(asked)))) / len(asked)
        floor = len(model.support_) * floor_rate(X)
        yield Result(f"predict, {kernel}", seconds, "floor", floor, f"{seconds / theirs:.1f} × scikit-learn")
        text = model.dumps()
        seconds = best(partial(load_and_predict, text, asked[0]), runs=15)
        yield Result(f"load and predict, {kernel}", seconds, "`json.loads`", best(partial(json.loads, text), runs=15))


def load_and_predict(text: str, X: list[Any]) -> None:
    smo.loads(text).predict(X)


def questions() -> Results:
    """Linear, text of many classes"""
    with open(FOLDER / "banking77_train.csv", newline="", encoding="utf-8") as file:
        _, *records = csv.reader(file)
    matrix = TfidfVectorizer().fit_transform([text for text, _ in records]).tolil()
    X = [dict(zip(columns, values)) for columns, values in zip(matrix.rows, matrix.data)]
    yield against_svc("banking77, TF-IDF dict rows", X, [label for _, label in records])


def text() -> Results:
    """Linear, text of two classes"""
    X, y = documents(3000)
    result = against_svc("3,000 made-up documents", X, y)
    older = best(partial(released_smo("1.1").SVC(kernel="linear").fit, X, y))
    yield result._replace(note=f"{result.seconds / older:.2f} × version 1.1; {result.note}")


def shapes() -> Results:
    """Other shapes: rows × features, classes"""
    for shape in (100, 2, 2), (100, 2000, 2), (600, 2000, 2), (1000, 300, 10), (1000, 30, 100), (900, 10, 300):
        for kernel in ("linear", "rbf"):
            name = "{:,} × {:,}, {}, ".format(*shape) + kernel
            yield against_peer(name, smo.SVC(kernel=kernel), *clusters(*shape))


def shrunk() -> Results:
    """Batch, a tenth of the vectors"""
    for name in ("pendigits", "phoneme.csv", "spambase.data", "magic04.data", "abalone.csv"):
        X, y = data(name)
        if name == "abalone.csv":
            y = [value for [value] in standardised([[value] for value in y])]
        asked, answers = X[::4], y[::4]
        del X[::4], y[::4]
        model: Any = smo.SVR() if name == "abalone.csv" else smo.SVC()
        fit = best(partial(model.fit, X, y))
        work = partial(shrink, model, len(model.support_) // 10)
        small: Any = work()
        scores = f"held-out score {model.score(asked, answers):.4f} to {small.score(asked, answers):.4f}"
        theirs = best(partial(twin(model).fit(X, y).predict, np.array(asked)))
        note = f"{scores}; shrinking takes {best(work) / fit:.2f} fits"
        yield Result(name, best(partial(small.predict, asked)), "scikit-learn, all of them", theirs, note)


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


def script() -> Results:
    """Whole script"""
    code, payload = "from {} import SVC\nSVC().fit(*data).predict(data[0])", data("breast cancer")
    ours, theirs = (best(partial(run_script, sys.executable, code.format(m), payload)) for m in ("smo", "sklearn.svm"))
    yield Result("breast cancer", ours, "scikit-learn", theirs)


def tuning() -> Results:
    """`tune`"""
    for name, rows in ("heart_scale", 270), ("svmguide2", 391), ("phoneme.csv", 1000), ("spambase.data", 1000):
        yield against_searches(f"{name}, {rows:,} rows", *some_rows(name, rows))


def tuning_large() -> Results:
    """`tune`, many rows"""
    yield against_searches("mammography, 5,000 rows", *some_rows("mammography.csv", 5000))


def some_rows(name: str, count: int) -> tuple[list[Any], list[Any]]:
    X, y = data(name)
    chosen = np.random.default_rng(0).permutation(len(X))[:count]
    return [X[i] for i in chosen], [y[i] for i in chosen]


def whole_grid(gamma: float) -> dict[str, list[float]]:
    """Return the 100 powers of 4 that span what Hsu, Chang and Lin advise."""
    return {"C": [4.0**k for k in range(-2, 8)], "gamma": [gamma * 4.0**k for k in range(-6, 4)]}


def against_searches(name: str, X: list[Any], y: list[Any]) -> Result:
    grid = whole_grid(smo.SVC(max_iter=0).fit(X, y).gamma_)
    ours = best(partial(smo.tune, smo.SVC(), X, y))
    whole = best(partial(GridSearchCV(svm.SVC(), grid).fit, np.array(X), y))
    halving = best(partial(HalvingGridSearchCV(svm.SVC(), grid, random_state=0).fit, np.array(X), y))
    return Result(name, ours, "`GridSearchCV`", whole, f"{ours / halving:.2f} × `HalvingGridSearchCV`")


def tuning_command() -> Results:
    """Command line, `--tune --jobs 1`"""
    code = """from sklearn import datasets, model_selection, svm
from sklearn.experimental import enable_halving_search_cv
path, search, grid = data
X, y = datasets.load_svmlight_file(path)
getattr(model_selection, search)(svm.SVC(), grid).fit(X.toarray(), y)"""
    for name in ("heart_scale", "svmguide2", "svmguide3"):
        grid = whole_grid(smo.SVC(max_iter=0).fit(*dense(name)).gamma_)
        ours = best(partial(train, ROOT, FOLDER / name, "--tune --jobs 1"))
        whole, halving = (
            best(partial(run_script, sys.executable, code, [str(FOLDER / name), search, grid]))
            for search in ("GridSearchCV", "HalvingGridSearchCV")
        )
        note = f"{ours / halving:.2f} × one of `HalvingGridSearchCV`"
        yield Result(name, ours, "a script of `GridSearchCV`", whole, note)


def searching() -> Results:
    """`tune`, beside the whole grid"""
    for name, cases in ("that it was designed on", DESIGN), ("others", CHECK):
        ours, theirs = ([tuned(module, *case) for case in cases.values()] for module in (smo, released_smo("1.2")))
        leads = [100 * (own - other) for (_, own), (_, other) in zip(ours, theirs)]
        note = f"score on new rows {statistics.fmean(leads):+.2f} points on average, {min(leads):+.1f} at worst"
        seconds, others = (statistics.geometric_mean(taken for taken, _ in runs) for runs in (ours, theirs))
        yield Result(f"{len(cases)} problems, {name}", seconds, "version 1.2", others, note)


def tuned(module: Any, make: Maker, kind: str, parameters: dict[str, Any]) -> tuple[float, float]:
    """Return the seconds that tuning takes, and its model's score on new rows, weighted as its fit was."""
    X, y, new_X, new_y = make(0)
    start = time.perf_counter()
    model = module.tune(getattr(module, kind)(**parameters), X, y)
    seconds = time.perf_counter() - start
    weights = [1 / new_y.count(label) for label in new_y] if "class_weight" in parameters else None
    return seconds, model.score(new_X, new_y, weights)


def probability() -> Results:
    """`probability=True`"""
    for name, kernel in [
        ("svmguide1", "rbf"),
        ("spambase.data", "rbf"),
        ("pendigits", "rbf"),
        ("abalone", "linear"),
        ("pendigits", "linear"),
        ("embeddings", "linear"),
    ]:
        X, y = embeddings() if name == "embeddings" else data(name)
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


def on_pypy(python: str, name: str, X: list[Any], y: list[Any]) -> Result:
    code = "import smo\nfor _ in range(4): t = time.time(); smo.SVC().fit(*data); print(time.time() - t)"
    seconds = min(map(float, run_script(python, code, [X, y]).split()))
    return Result(name, seconds, "`SVC`", peer_time(svm.SVC(), X, y))


def pypy(python: str) -> Results:
    """RBF fit on PyPy, warm"""
    for name in FIVE:
        yield on_pypy(python, name, *data(name))


def pypy_wide(python: str) -> Results:
    """The same, wide rows"""
    yield on_pypy(python, "600 × 2,000", *clusters(600, 2000, 2))
    yield on_pypy(python, "embeddings, 20 classes", *embeddings(20))


def cores() -> Results:
    """Command line, `--jobs 2`"""
    for name, options in ("heart_scale", "--tune"), ("svmguide2", "--tune"), ("phoneme.csv", "--folds 5"):
        two, one = (best(partial(train, ROOT, FOLDER / name, f"{options} --jobs {jobs}"), 3, 20) for jobs in (2, 1))
        yield Result(f"{name}, `{options}`", two, "`--jobs 1`", one)


def plain_train() -> Results:
    """Command line, plain `train`"""
    for path, options in [
        (ROOT / "examples/penguins.csv", "--target species --drop-missing"),
        (FOLDER / "titanic.csv", "--target Survived --ignore PassengerId,Name,Ticket --drop-missing"),
        (FOLDER / "winequality-red.csv", ""),
        (FOLDER / "magic04.data", "--kernel linear"),
        (FOLDER / "spambase.data", "--kernel linear"),
    ]:
        ours, theirs = (best(partial(train, project, path, options), runs=20) for project in (ROOT, release("1.0")))
        yield Result(path.name, ours, "version 1.0", theirs)


def main() -> None:
    sections: list[Callable[..., Results]] = [rbf, rbf_small, rbf_sparse, large_c, kernels, classes, unscaled, linear]
    sections += [linear_others, wide, embedded, serving, questions, text, shapes, predict, shrunk, script]
    sections += [tuning, tuning_large, tuning_command, searching]
    sections += [probability, growth, memory, pypy, pypy_wide, cores, plain_train]
    parser = argparse.ArgumentParser(description="Time smo beside scikit-learn and the interpreter's floor.")
    parser.add_argument("sections", nargs="*", help="any of: " + ", ".join(s.__name__ for s in sections))
    parser.add_argument("--pypy", help="the PyPy program, for the sections pypy and pypy_wide")
    args = parser.parse_args()
    unknown = set(args.sections) - {section.__name__ for section in sections}
    if unknown:
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore")  # LinearSVC may warn that it stopped early.
    print("| Work | Data | Seconds | Against | Ratio | Note |\n|---|---|--:|---|--:|---|")
    given = {"pypy": [args.pypy], "pypy_wide": [args.pypy]}
    for section in sections:
        arguments = given.get(section.__name__, [])
        if (args.sections and section.__name__ not in args.sections) or None in arguments:
            continue
        title = section.__doc__
        ratios = []
        for name, seconds, against, other, note in section(*arguments):
            ratios.append(seconds / other)
            name = name.replace(".csv", "").replace(".data", "")
            print(f"| {title} | {name} | {seconds:.2g} | {against} | {ratios[-1]:.2f} | {note} |", flush=True)
            title = ""
        if section in (rbf, kernels, unscaled, tuning, pypy, plain_train):
            print(f"| | geometric mean | | | **{statistics.geometric_mean(ratios):.2f}** | |", flush=True)


if __name__ == "__main__":
    main()
