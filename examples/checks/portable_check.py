"""Check smo.py against known values on any Python, MicroPython included. It needs no test framework.

    python examples/checks/portable_check.py FOLDER NAME

It saves models in FOLDER under NAME, and checks all that other runs have left there.
"""

import json
import math
import os
import sys

sys.path.insert(0, __file__[: -len("portable_check.py")] + "../..")

from smo import SVC, SVR, OneClassSVM, load, loads, tune

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

SHORT_FLOATS = 1.0 + 2.0**-24 == 1.0  # Most boards have 32 bits.
KNOWN = 1e-4 if SHORT_FLOATS else 1e-5  # The known values have six decimals, and 32 bits hold about seven digits.
TIGHT = 1e-4 if SHORT_FLOATS else 1e-8  # a tol that these floats can reach
SAME = 1e-3 if SHORT_FLOATS else 1e-9  # how far a model's results here may be from those with 64 bits
RELOADED = SAME if SHORT_FLOATS else 0.0  # A 32-bit MicroPython does not write every digit of a float.

X4, y4 = [[0], [1], [3], [4]], [0, 0, 1, 1]
POINTS = [[math.sin(i * i) + i % 3, 50 * math.cos(7 * i) + 40 * (i % 3 == 1)] for i in range(60)]
LABELS = ["aé😀"[i % 3] for i in range(60)]
WORDS = [{LABELS[i]: 1.0, i: 0.5, "w" + str(i % 7): 2.0} for i in range(60)]
# Training rows can score 0, on a boundary or between two like classes, where rounding decides. These rows do not.
NEW_POINTS = [[a + 0.1, b + 3] for a, b in POINTS[:9]]
NEW_WORDS = [{LABELS[i]: 0.9, LABELS[i + 1]: 0.3, i: 0.4, "w" + str(i): 1.0} for i in range(9)]


def close(got: "Any", expected: "Any", tolerance: float = KNOWN) -> None:
    if isinstance(expected, list):
        assert len(got) == len(expected), (got, expected)
        for a, b in zip(got, expected):
            close(a, b, tolerance)
    else:
        assert got == expected or abs(got - expected) <= tolerance, (got, expected)


def refused(message: str, work: "Callable[[], object]") -> None:
    try:
        work()
    except (ValueError, TypeError) as error:
        assert message in str(error), error
    else:
        raise AssertionError("not refused: " + message)


def letters(a: str, b: str) -> float:
    return len(set(a) & set(b))


def check_known_values() -> None:
    model = SVC(kernel="linear").fit(X4, y4)
    close([model.dual_coef_, model.intercept_, model.coef_, model.support_], [[[-0.5, 0.5]], [-2], [[1]], [1, 2]])
    close(model.score(X4, [0, 0, 1, 0], [1, 1, 1, 5]), 3 / 8)
    assert repr(model.set_params(C=1e6)) == "SVC(C=1000000.0, kernel='linear')" and model.get_params()["C"] == 1e6
    model = SVC(kernel="linear", C=100, tol=TIGHT).fit([[6, 6], [5, 4], [4, 0], [3, 1], [2, 0], [1, 4]], list("aabbcc"))
    close(model.decision_function([[2, 5]]), [[1.046832, 1.105263, 0.871795]])
    close(SVC(class_weight={1: 3}).fit([[1]] * 3, [0, 0, 1]).decision_function([[1]]), [1])
    close(SVC(kernel="sigmoid", gamma=1).fit([[1], [2]], [0, 1]).intercept_, [-0.118868])
    close(SVC(gamma=0.5).fit([{1: 1}, {1: -1}], [1, 0]).decision_function([{1: 1, 2: 1}]), [0.524446])
    close(SVC(probability=True).fit([[0], [3]], [0, 1]).predict_proba([[0]]), [[2 / 3, 1 / 3]], 1e-4)
    close(SVR(epsilon=1).fit([[0], [1], [2]], [5, 5, 5.6]).predict([[7]]), [5.3])
    close(SVR(kernel="linear", C=100, epsilon=0, tol=TIGHT).fit(X4, [1, 3, 7, 9]).predict([[10]]), [21])
    close(OneClassSVM(gamma=0.1, nu=1e-4).fit([[x] for x in range(5)]).predict([[2], [9]]), [1, -1])
    assert repr(loads(SVC(scale=True).fit(X4, [False, False, True, True]).dumps()).predict([[4]])) == "[True]"
    text = SVC(kernel=letters).fit(["aba", "abba", "xyz", "zzy"], y4).dumps()
    close(loads(text, letters).predict(["bab", "xy"]), [0, 1])
    model = SVC(max_iter=1, verbose=True).fit(POINTS, LABELS)
    assert model.n_iter_ == 3 and not model.converged_
    best = tune(
        SVC(C=10), [[x] for x in range(20)], [5 <= x < 15 for x in range(20)], grid={"kernel": ["linear", "rbf"]}
    )
    assert best.kernel == "rbf" and loads(best.dumps()).cv_results_ == best.cv_results_

    refused("X[1][0] is nan", lambda: SVC().fit([[0], [math.nan]], [0, 1]))
    refused("X[1][0] is '1'", lambda: SVC().fit([[0], ["1"]], [0, 1]))
    refused("2 features", lambda: best.predict([[1, 2]]))
    refused("scale=True", lambda: SVC(kernel="poly", degree=60, gamma=1).fit([[1e3], [2e3], [3e3], [4e3]], y4))
    refused("gap", lambda: SVC(tol=1e-20).fit(POINTS, LABELS))
    refused("cut short", lambda: loads(text[:-9]))
    refused("nested", lambda: loads(text[:-1] + ',"extra":' + "[" * 5000 + "]" * 5000 + "}"))


def check_values_that_need_64_bits() -> None:
    """With 32 bits these fits must be refused, and never come back wrong."""
    X = [[1, 20000], [2, 20000]]

    def huge_c() -> None:
        close(SVC(kernel="linear", C=1e6).fit([[0], [1], [2], [3]], [0, 1, 0, 1]).coef_, [[2 / 3]])

    def large_column() -> None:
        close(SVC(kernel="poly", degree=2, gamma=0.5).fit(X, [0, 1]).decision_function(X), [-1, 1])

    for check in huge_c, large_column:
        if SHORT_FLOATS:
            refused("rounding", check)
        else:
            check()


def results(model: "Any", rows: "list[Any]") -> "list[Any]":
    """Return all that a model says about some rows. Labels go as numbers, so that JSON needs no escapes."""
    if isinstance(model, SVC):
        labels = [LABELS.index(label) for label in model.predict(rows)]
        return [model.decision_function(rows), labels, model.predict_proba(rows)]
    if isinstance(model, OneClassSVM):
        return [model.decision_function(rows), model.predict(rows)]
    return [model.predict(rows)]


def save_models(folder: str, name: str) -> None:
    expected = {}
    for kernel in "linear", "poly", "rbf", "sigmoid":
        for form, rows, asked in ("points", POINTS, NEW_POINTS), ("words", WORDS, NEW_WORDS):
            common: dict[str, Any] = {"kernel": kernel, "scale": True, "coef0": 0.5}
            for model in (
                SVC(probability=True, class_weight="balanced", **common).fit(rows, LABELS),
                SVR(**common).fit(rows, [math.sin(i % 7) for i in range(60)]),
                OneClassSVM(nu=0.2, **common).fit(rows),
            ):
                file = f"{name}-{type(model).__name__}-{kernel}-{form}.json"
                model.save(f"{folder}/{file}")
                expected[file] = results(model, asked)
                assert model.converged_
                close(results(load(f"{folder}/{file}"), asked), expected[file], RELOADED)
    with open(f"{folder}/{name}.expected", "w") as out:
        out.write(json.dumps([SAME, expected]))


def check_saved_models(folder: str) -> "list[str]":
    sources = sorted([file for file in os.listdir(folder) if file.endswith(".expected")])
    for source in sources:
        with open(f"{folder}/{source}") as text:
            tolerance, expected = json.loads(text.read())
        for file in expected:
            got = results(load(f"{folder}/{file}"), NEW_WORDS if "words" in file else NEW_POINTS)
            close(got, expected[file], max(tolerance, SAME))
    return [source[: -len(".expected")] for source in sources]


if __name__ == "__main__":
    check_known_values()
    check_values_that_need_64_bits()
    save_models(sys.argv[1], sys.argv[2])
    print("passed, with models from:", " ".join(check_saved_models(sys.argv[1])))
