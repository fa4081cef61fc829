"""export packs a model in 32 bits only if a board's floats keep its scores."""

import ast
import json
import random
import statistics
import subprocess
from array import array
from unittest import mock

import pytest
from smo_tools.convert import from_sklearn
from smo_tools.core import Machine, fitted_of, remade
from smo_tools.export import export, trial
from smo_tools.export.formula import formula_of
from smo_tools.shrink import shrink

import smo
from checks.support import (
    BOARD,
    KERNELS,
    X4,
    beyond_32_bits,
    blobs,
    document,
    exported,
    in_form,
    needs,
    on_board,
    out_of_range,
    scores,
    y4,
)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_rows_on_a_one_class_boundary_stay_inliers(kernel):
    for seed in range(5):
        X, _ = blobs(60, seed=seed)
        model = smo.OneClassSVM(kernel=kernel, nu=0.1, scale=True, tol=1e-9).fit(X)
        assert exported(model).predict(X) == model.predict(X)


def test_many_large_terms_are_summed_in_an_order_that_32_bits_can_hold():
    X, _ = blobs(600, width=1)
    model = smo.SVC(C=10, scale=True).fit(X, [i // 2 % 2 for i in range(600)])
    assert exported(model).FLOAT_BITS <= 24


def test_what_32_bits_would_change_keeps_64():
    times = [[1.7e9 + x] for [x] in X4]
    for model, rows in [
        *beyond_32_bits(),
        *out_of_range(),
        (shrink(smo.SVR(kernel="linear", epsilon=0, C=0.1).fit(times, y4), 1), times),
        (smo.OneClassSVM(scale=True).fit(times), times),
        (smo.SVR(scale=True).fit(X4, [time for [time] in times]), X4),
        (shrink(smo.SVR(kernel="linear", scale=True).fit(X4, [time for [time] in times]), 1), X4),
        (smo.SVC().fit(X4, [2.0**24 + label for label in y4]), X4),
    ]:
        module = exported(model)
        assert module.FLOAT_BITS == 53
        assert module.predict(rows) == pytest.approx(model.predict(rows), rel=0, abs=1e-5)


@needs(BOARD)
def test_a_board_refuses_a_module_that_needs_64_bits(tmp_path):
    model, _ = next(beyond_32_bits())
    (tmp_path / "model.py").write_text(export(model))
    done = subprocess.run([BOARD, "-c", "import model"], cwd=tmp_path, capture_output=True, text=True)
    assert "ValueError: this model needs floats of 53 significant bits" in done.stdout + done.stderr


def test_a_module_says_when_only_circuitpythons_floats_are_too_short():
    X, y = blobs(100, width=1)
    bits = {exported(smo.SVC(C=3**k, scale=True).fit(X, y)).FLOAT_BITS for k in range(12)}
    assert bits == {22, 24, 53}


def assert_right_on_a_board_or_refused(folder, models_and_rows):
    """The models get ever harder for short floats. Those that a board may import keep their scores at new rows."""
    errors = []
    refused = 0
    for model, rows in models_and_rows:
        if exported(model).FLOAT_BITS == 53:
            refused += 1
            continue
        method = "predict" if isinstance(model, smo.SVR) else "decision_function"
        real = json.loads(on_board(folder, model, f"print(model.{method}({rows}))"))
        exact = scores(model, rows)
        usual = statistics.pstdev(exact)
        errors.append(max(abs(a - b) / max(usual, abs(b - statistics.median(exact))) for a, b in zip(real, exact)))
    assert refused
    assert max(errors) < 3e-3  # The manual promises this.
    assert max(errors) > 3e-5  # Nor is a model refused long before it need be.


@needs(BOARD)
@pytest.mark.parametrize("form", ["list", "sparse"])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("kind", [smo.SVC, smo.SVR])
def test_at_any_offset_a_board_gets_the_scores_of_new_rows_right_or_is_refused(kind, kernel, form, tmp_path):
    X, y = blobs(120, offset=1)
    moved = [in_form(form, [[3**power + value for value in x] for x in X]) for power in range(6, 14)]
    parameters = {"kernel": kernel, "scale": True, "coef0": 0.5, "gamma": 0.125, "C": 10}
    cases = [(kind(**parameters).fit(rows[:60], y[:60]), rows[60:]) for rows in moved]
    assert_right_on_a_board_or_refused(tmp_path, cases)


@needs(BOARD)
@pytest.mark.parametrize("kernel", ["poly", "rbf"])
def test_at_any_c_a_board_gets_the_scores_of_new_rows_right_or_is_refused(kernel, tmp_path):
    X, y = blobs(160, width=1)
    models = [smo.SVC(kernel=kernel, coef0=1, C=3**power, scale=True).fit(X[:100], y[:100]) for power in range(11)]
    assert_right_on_a_board_or_refused(tmp_path, [(model, X[100:]) for model in models])


@needs(BOARD)
@pytest.mark.parametrize("form", ["list", "sparse"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_the_trial_makes_a_boards_own_rounding_errors(kernel, form, tmp_path):
    X, y = blobs(100, offset=1)
    rows = in_form(form, X)
    model = smo.SVR(kernel=kernel, scale=True, coef0=0.5, gamma=0.125, C=10).fit(rows, y)
    fitted = fitted_of(model, "test")
    probes = [list(trial.Board(24).rounded(row)) for row in trial.probes(fitted)]
    tried = [trial.Board(24).scores(formula_of(fitted), row)[0] for row in probes]

    # The numbers go there and back as bytes, since a board neither reads nor prints them exactly.
    code = f"""
from array import array
rows = [array("f", row) for row in {[array("f", row).tobytes() for row in probes]}]
rows = [dict(zip(model.NAMES, row)) if hasattr(model, "NAMES") else row for row in rows]
print(bytes(array("f", model.predict(rows))))
"""
    real = array("f", ast.literal_eval(on_board(tmp_path, model, code)))
    if kernel in ("linear", "poly"):
        assert tried == list(real)
    else:  # A board's exp may differ in the last bit, which moves a score by at most that bit of each term.
        [coefficients] = model.dual_coef_
        differences = [abs(a - b) for a, b in zip(tried, real)]
        assert statistics.median(differences) == 0
        assert max(differences) <= 2**-23 * sum(map(abs, coefficients))


def test_circuitpython_rounds_to_24_bits_and_then_cuts_two_off():
    last = 2.0**-23
    values = [1 + 3 * last, 1 + 3.6 * last, -1 - 7 * last]
    assert list(trial.Board(22).rounded(values)) == [1, 1 + 4 * last, -1 - 4 * last]


def with_outlier(level, distance):
    """Return rows whose answers lie within a unit of a level, but for that of the last row, which is far away."""
    r = random.Random(0)
    X = [[r.gauss(0, 1), r.gauss(0, 1)] for _ in range(99)] + [[distance, 0]]
    return X, [level + 0.1 * a + r.gauss(0, 0.02) for a, _ in X]


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(("level", "distance", "bits"), [(1e6, 1e3, 53), (1e6, 1e6, 53), (1, 1e4, 22)])
def test_an_outlier_gives_a_shrunk_regression_no_other_verdict(level, bits, distance, scale):
    model = smo.SVR(kernel="linear", epsilon=0.01, scale=scale).fit(*with_outlier(level, distance))
    assert exported(model).FLOAT_BITS == exported(shrink(model, 1)).FLOAT_BITS == bits


@pytest.mark.parametrize(("level", "bits"), [(1e6, 53), (1, 22)])
def test_an_outlier_among_the_probes_neither_excuses_the_other_rows_nor_condemns_them(level, bits):
    X = [[0.1], [1.2], [1e6 + 0.3], [2.3]]
    model = smo.SVR(kernel="linear", epsilon=0).fit(X, [level + 0.1 * x for [x] in X])
    fitted = fitted_of(model, "test")
    [machine] = fitted.machines
    with_every_row = remade(model, vectors=list(map(tuple, X)), machines=[Machine([], machine.bias, w=machine.w)])
    assert exported(with_every_row).FLOAT_BITS == bits


def test_a_number_that_no_score_depends_on_may_need_64_bits():
    saved = document(smo.SVC(probability=True).fit(X4, y4))
    saved["machines"][0]["sigmoid"] = [1e50, 0]
    assert exported(smo.loads(json.dumps(saved))).FLOAT_BITS == 53


@pytest.mark.parametrize("kind", [smo.SVC, smo.SVR, smo.OneClassSVM])
@pytest.mark.parametrize(("offset", "bits"), [(1e5, 53), (5, 22)])
def test_a_shrunk_linear_model_gets_the_full_ones_verdict(kind, offset, bits):
    X, y = blobs(60, width=1)
    model = kind(kernel="linear").fit([[offset + x] for [x] in X], y)
    assert exported(model).FLOAT_BITS == exported(shrink(model, 1)).FLOAT_BITS == bits


@pytest.mark.parametrize(("offset", "unit", "bits"), [(1e6, 1, 53), (0, 1e4, 22)])
def test_a_classifier_whose_only_vector_is_its_weights_is_judged_by_its_margin(sk, offset, unit, bits):
    X, y = blobs(60, width=1)
    fitted = sk.svm.LinearSVC().fit(X, y)
    fitted.coef_ /= unit  # It now takes the rows offset + unit * x.
    fitted.intercept_ -= offset * fitted.coef_[0]
    assert exported(from_sklearn(fitted)).FLOAT_BITS == bits


@pytest.mark.parametrize(("offset", "bits"), [(1e6, 53), (1, 22)])
def test_a_model_too_large_for_a_full_trial_gets_the_same_verdict_with_less_work(offset, bits, monkeypatch):
    model = smo.SVC(scale=True).fit(*blobs(100, offset=offset))
    with mock.patch.object(trial.Board, "scores", autospec=True, side_effect=trial.Board.scores) as scored:
        assert exported(model).FLOAT_BITS == bits
        full = scored.call_count
        scored.reset_mock()
        monkeypatch.setattr(trial, "MOST_STEPS", 1)
        assert exported(model).FLOAT_BITS == bits
    assert scored.call_count <= max(full / 2, 1)
