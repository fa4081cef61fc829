"""An exported module keeps answering in a board's heap, whatever its size."""

import random

import pytest

import smo
from checks.datasets import dense
from checks.support import BOARD, SPARE, assert_keeps_answering, in_heap, install, needs, needs_data

pytestmark = needs(BOARD)


def noise(count, width=16, classes=2, filled=None):
    """Return rows of which nearly all become vectors, and their labels. With `filled` values each, they are dicts."""
    r = random.Random(0)
    X = [[r.gauss(0, 1) for _ in range(filled or width)] for _ in range(count)]
    if classes == 2:
        y = [int(x[0] + r.gauss(0, 1) > 0) for x in X]
    else:
        y = [i % classes for i in range(count)]
        X = [[x[0] + label / 2, *x[1:]] for x, label in zip(X, y)]
    if filled:
        X = [dict(zip([f"w{k}" for k in r.sample(range(width), filled)], x)) for x in X]
    return X, y


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_a_model_of_300_noisy_rows_answers_1000_calls_in_64_kb(kernel, tmp_path):
    X, y = noise(300)
    model = smo.SVC(kernel=kernel, scale=True).fit(X, y)
    install(tmp_path, model, X[:3])
    assert_keeps_answering(tmp_path, model, X[:3], 64, calls=1000)


MODELS = {
    "10 vectors": (smo.SVC(), {"count": 10}),
    "130 vectors": (smo.SVC(scale=True), {"count": 150}),
    "1000 vectors": (smo.SVR(scale=True), {"count": 1100}),
    "sigmoid": (smo.SVC(kernel="sigmoid", probability=True), {"count": 400}),
    "detector": (smo.OneClassSVM(scale=True), {"count": 500}),
    "sparse rbf": (smo.SVC(), {"count": 400, "width": 300, "filled": 10}),
    "sparse poly": (smo.SVC(kernel="poly"), {"count": 400, "width": 300, "filled": 10}),
    "many names": (smo.SVC(), {"count": 500, "width": 3000, "filled": 10}),
    "sparse linear": (smo.SVC(kernel="linear"), {"count": 100, "width": 500, "filled": 5, "classes": 10}),
    "many classes": (smo.SVC(probability=True), {"count": 150, "width": 4, "classes": 30}),
    "many linear classes": (smo.SVC(kernel="linear"), {"count": 120, "width": 4, "classes": 40}),
    "wide": (smo.SVC(scale=True), {"count": 30, "width": 200}),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_module_needs_its_resident_size_and_32_kb_and_runs_in_larger_heaps_too(name, tmp_path):
    model, shape = MODELS[name]
    X, y = noise(**shape)
    resident = install(tmp_path, model.fit(X, y), X[:2])
    for more in 0, 13, 64, 170:
        assert_keeps_answering(tmp_path, model, X[:2], resident + SPARE + more, calls=50)


@pytest.mark.parametrize(("model", "method"), [(smo.SVR(), "predict"), (smo.SVC(), "decision_function")])
def test_the_results_of_one_long_call_are_not_strewn_over_the_heap(model, method, tmp_path):
    X, y = noise(40, classes=3)
    resident = install(tmp_path, model.fit(X, y), X[:1])
    count = 600 if method == "predict" else 150
    code = f"import model\nrow = {X[0]}\nprint(len(model.{method}(row for _ in range({count}))))"
    assert in_heap(tmp_path, resident + SPARE, code) == count


@needs_data
@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=needs("mpy-cross"))])
def test_the_full_pen_digit_model_runs_in_200_kb(compiled, tmp_path):
    X, y = dense("pendigits")
    model = smo.SVC(scale=True).fit(X, y)
    install(tmp_path, model, X[:10], compiled)
    assert_keeps_answering(tmp_path, model, X[:10], 200, calls=100)
