"""Shrinking keeps a model's scores with far fewer vectors, or says why it cannot."""

import json
import math
import random
import re
import statistics

import fewer_vectors
import pytest
from quickstart import penguins
from smo_tools import core
from smo_tools.novelty import calibrated
from smo_tools.shrink import movement, shrink
from smo_tools.shrink.search import Search

import smo
from checks.datasets import dense, sparse
from checks.support import KINDS, blobs, document, fitted, flagged, in_form, needs_data, noise, one_class, scores


def relative_error(model, smaller, rows):
    old = scores(model, rows)
    return math.dist(old, scores(smaller, rows)) / math.sqrt(len(rows)) / statistics.pstdev(old)


@pytest.mark.parametrize("form", ["list", "table", "dict"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_quarter_of_the_vectors_gives_nearly_the_same_scores_on_new_rows(kind, form):
    X, y = blobs(600, width=2)
    rows = in_form(form, X)
    model = fitted(kind, rows[:500], y[:500], scale=True)
    before = model.dumps()
    most = len(model.support_) // 4
    smaller = shrink(model, most)
    assert type(smaller) is kind and len(smaller.support_vectors_) <= most
    assert relative_error(model, smaller, rows[500:]) < 0.02
    assert len(smaller.dumps()) < len(before) / 2
    assert model.dumps() == before


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_sparse_rows_shrink_as_their_dense_twins_do_and_stay_sparse(kernel, monkeypatch):
    X, y = blobs(300)
    rows = in_form("sparse", X)
    model = smo.SVC(kernel=kernel, scale=True, gamma=0.1).fit(rows, y)
    smaller = shrink(model, 20)
    assert {len(vector) for vector in smaller.support_vectors_} == {4}
    assert relative_error(model, smaller, rows) < 0.3
    monkeypatch.setattr("smo._SPARSE_COST", math.inf)
    assert scores(shrink(smo.loads(model.dumps()), 20), rows) == pytest.approx(scores(smaller, rows), abs=1e-6)


def test_a_timestamp_in_a_few_sparse_rows_keeps_its_last_digits():
    rows = [{f"word{i}": 0.01} for i in range(80)] + [{"time": 1.7e9 + i / 8} for i in range(40)]
    y = [0.0] * 80 + [math.sin(i / 8) for i in range(40)]
    model = smo.SVR(gamma=0.5, epsilon=0, C=0.3).fit(rows, y)
    assert relative_error(model, shrink(model, 15), rows) < 0.01


def test_a_polynomial_model_needs_only_as_many_vectors_as_it_has_monomials():
    X, y = blobs(200, width=2)
    model = smo.SVC(kernel="poly", degree=2, coef0=1, scale=True).fit(X, y)
    smaller = shrink(model, 30)
    assert len(smaller.support_vectors_) == 6
    assert scores(smaller, X) == pytest.approx(scores(model, X), abs=1e-8)


def test_vectors_move_to_where_no_row_lies():
    r = random.Random(0)
    y = [i % 2 for i in range(300)]
    X = [[r.gauss(0.4 * label, 1) for _ in range(30)] for label in y]
    model = smo.SVC(C=0.1).fit(X[:200], y[:200])
    assert relative_error(model, shrink(model, 4), X[200:]) < 0.2


def test_a_vector_moves_along_the_gradient_of_its_gain():
    search = Search(core.fitted_of(smo.SVC().fit(*blobs(60, classes=3)), "shrink"))
    search.choose(3)
    vector = (0.3, 100.2, 199.0)
    here = search.candidate(vector)
    nudged = [(*vector[:k], vector[k] + 1e-6, *vector[k + 1 :]) for k in range(3)]
    rises = [search.candidate(near).gain() - here.gain() for near in nudged]
    gradient = [rise / math.hypot(*rises) for rise in rises]
    assert list(search.uphill(vector, here).values()) == pytest.approx(gradient, abs=1e-3)


def test_vectors_stay_near_the_rows_when_the_kernel_reaches_far_beyond_them():
    model = smo.SVC(gamma=1e-4).fit(*blobs(100, width=1))
    assert all(abs(x) < 10 for [x] in shrink(model, 2).support_vectors_)


def shrunk_detector(model, most):
    """Shrink a detector to so many vectors, or else to the number that the refusal names."""
    try:
        return shrink(model, most)
    except ValueError as error:
        return shrink(model, int(re.search(r"false alarms.* (\d+) vectors$", str(error))[1]))


def assert_alarms_kept(model, smaller, normal, novel):
    assert flagged(smaller, normal) <= 1.5 * flagged(model, normal) + 0.01
    assert flagged(smaller, [row for row, answer in zip(novel, model.predict(novel)) if answer < 0]) >= 0.9


@pytest.mark.parametrize("form", ["list", "table", "dict"])
def test_a_detector_with_many_vectors_keeps_its_alarms_with_a_tenth(form):
    model = smo.OneClassSVM(nu=0.3, scale=True).fit(in_form(form, noise(600, width=3)))
    smaller = shrink(model, len(model.support_) // 10)
    assert_alarms_kept(model, smaller, in_form(form, noise(500, 3, seed=1)), in_form(form, noise(300, 3, 2, mean=1)))


def test_a_detector_of_one_column_shrinks_too():
    model = smo.OneClassSVM(nu=0.3).fit(noise(300, width=1))
    smaller = shrunk_detector(model, 4)
    assert len(smaller.support_vectors_) <= 12
    assert_alarms_kept(model, smaller, noise(500, 1, seed=1), noise(300, 1, seed=2, mean=1))


def test_a_detector_that_would_lose_its_alarms_is_refused_with_a_number_that_does():
    model = smo.OneClassSVM(nu=0.05, scale=True).fit(noise(800, width=3))
    with pytest.raises(ValueError, match=r"with 3 of its \d+ vectors .* false alarms.*; ask for \d+ vectors"):
        shrink(model, 3)
    smaller = shrunk_detector(model, 3)
    assert len(smaller.support_vectors_) < len(model.support_)
    assert_alarms_kept(model, smaller, noise(1000, 3, seed=1), noise(500, 3, seed=2, mean=1.5))


def test_the_penguins_detector_keeps_its_false_alarms_and_flags_far_rows():
    X, _ = penguins()
    random.Random(0).shuffle(X)
    model = smo.OneClassSVM(scale=True, nu=0.05).fit(X[::2])
    smaller = shrunk_detector(model, len(model.support_) // 10)
    assert flagged(smaller, X[1::2]) <= 1.5 * flagged(model, X[1::2])
    assert flagged(smaller, [[2 * value for value in row] for row in X]) == 1


@pytest.mark.parametrize("nu", [0.01, 0.5])
@pytest.mark.parametrize(
    "kinds",
    [[[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)], [{f"kind={k}": 1} for k in range(8)]],
)
def test_a_shrunk_detector_accepts_the_categories_on_its_boundary(kinds, nu):
    model = smo.OneClassSVM(nu=nu).fit(kinds * 20)
    assert shrunk_detector(model, 1).predict(kinds) == [1] * 8


def test_a_shrunk_detector_accepts_common_rows_that_have_one_vector_each():
    grid = [[a, b, c] for a in range(3) for b in range(3) for c in range(3)]
    model = smo.OneClassSVM(nu=0.01, gamma=0.1).fit(grid * 8)
    assert flagged(shrunk_detector(model, 1), grid) == 0


def test_a_detector_that_needs_every_vector_is_to_be_kept():
    model = smo.OneClassSVM(nu=0.01).fit([{f"kind={k}": 1} for k in range(8)] * 5)
    with pytest.raises(ValueError, match="keep all 8 vectors"):
        shrink(model, 7)


def test_a_shrunk_detector_accepts_a_row_that_training_saw_many_times():
    common = noise(1, width=6, seed=1, mean=2)
    model = smo.OneClassSVM(nu=0.3).fit(noise(300, width=6) + common * 30)
    assert shrunk_detector(model, 10).predict(common) == model.predict(common) == [1]


def test_a_shrunk_detector_flags_far_rows_however_low_its_threshold():
    X = noise(100, width=2) + [[100.0 * k, 0] for k in range(1, 11)]
    model = calibrated(smo.OneClassSVM(nu=0.05, gamma=0.5), X)
    near, far = shrunk_detector(model, 10).decision_function([[0, 0], [0, 1000]])
    assert near > 0 and far <= -1e-30  # which 32-bit floats can tell from 0


def test_a_polynomial_detector_that_shrinks_exactly_keeps_its_threshold():
    X = noise(200, width=2, mean=3)
    model = smo.OneClassSVM(nu=0.2, kernel="poly", degree=2, coef0=1).fit(X)
    assert scores(shrink(model, 10), X) == pytest.approx(scores(model, X), abs=1e-6)


def test_the_movement_of_a_detector_counts_its_false_alarms():
    X = noise(200, width=3)
    model = smo.OneClassSVM(nu=0.2).fit(X)
    counts = r"raises (\d+) false alarms in (\d+) normal rows, and finds (\d+) of (\d+) novel"
    alarms, normal, found, novel = map(int, re.search(counts, movement(model, shrunk_detector(model, 10))).groups())
    assert 0 < alarms < normal / 5 and novel > found >= 0.98 * novel
    alarms, normal, _, _ = map(int, re.search(counts, movement(model, smo.OneClassSVM(nu=0.9).fit(X))).groups())
    assert alarms > 0.8 * normal


@needs_data
@pytest.mark.parametrize("calibrate", [False, True])
@pytest.mark.parametrize("nu", [0.01, 0.05])
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("pendigits", 400),
        ("svmguide1", 1000),
        ("phoneme.csv", 1000),
        ("spambase.data", 1000),
        ("magic04.data", 1000),
        ("mammography.csv", 1000),
    ],
)
def test_a_real_detector_keeps_its_alarms_with_a_tenth_or_with_the_number_named(name, count, nu, calibrate):
    X, normal, novel = one_class(name, count)
    model = smo.OneClassSVM(nu=nu, scale=True)
    model = calibrated(model, X) if calibrate else model.fit(X)
    assert_alarms_kept(model, shrunk_detector(model, len(model.support_) // 10), normal, novel)


def test_many_classes_keep_their_labels_and_probabilities_with_fewer_terms():
    X, y = blobs(400, classes=8, width=3)
    model = smo.SVC(scale=True, probability=True).fit(X, [f"class {label}" for label in y])
    smaller = shrink(model, 70)
    assert smaller.classes_ == model.classes_
    moves = [math.dist(*pair) for pair in zip(model.predict_proba(X), smaller.predict_proba(X))]
    assert statistics.fmean(moves) < 0.01
    old, new = (sum(len(machine["terms"]) for machine in document(each)["machines"]) for each in (model, smaller))
    assert new < 0.6 * old


@pytest.mark.parametrize("form", ["list", "table", "dict", "sparse"])
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_linear_model_shrinks_exactly_to_one_vector(kind, scale, form):
    X, y = blobs(120)
    rows = in_form(form, X)
    model = fitted(kind, rows, y, kernel="linear", scale=scale)
    smaller = shrink(model, 1000)
    assert len(smaller.support_vectors_) == 1
    assert scores(smaller, rows) == pytest.approx(scores(model, rows), rel=1e-9, abs=1e-7)
    assert movement(model, smaller) == "The scores did not move."


def test_a_linear_model_with_a_large_offset_stays_exact():
    X = [[1.7e9 + 100 * i, math.sin(i)] for i in range(60)]
    model = smo.SVC(kernel="linear", C=0.1).fit(X, [i / 30 + math.sin(i) > 1 for i in range(60)])
    assert scores(shrink(model, 1), X) == pytest.approx(scores(model, X), abs=1e-6)


def test_a_linear_model_needs_a_vector_for_each_pair_of_classes_or_each_column():
    X, y = blobs(200, classes=5, width=3)
    model = smo.SVC(kernel="linear", scale=True).fit(X, y)
    for most, count in (50, 10), (9, 3):
        smaller = shrink(model, most)
        assert len(smaller.support_vectors_) == count
        assert sum(scores(smaller, X), []) == pytest.approx(sum(scores(model, X), []), abs=1e-9)
    with pytest.raises(ValueError, match="needs 3 vectors"):
        shrink(model, 2)


def test_a_tables_new_vectors_have_all_its_names():
    model = smo.SVC(kernel="linear", C=0.01).fit([{"x": x, "unused": 0} for x in range(9)], [x > 3 for x in range(9)])
    assert [sorted(vector) for vector in shrink(model, 1).support_vectors_] == [["unused", "x"]]


def test_a_new_vector_has_every_name_that_a_row_must_have():
    rows = [{"x": x, "unused": 0} for x in range(9)] + [{"x": 9, "unused": 0, "rare": 1}]
    model = smo.SVC(kernel="linear", C=0.01).fit(rows, [x > 3 for x in range(10)])
    model = smo.loads(json.dumps({**document(model), "required": [1]}))
    assert "unused" in shrink(model, 1).support_vectors_[0]


def test_the_scores_at_the_support_vectors_keep_their_mean():
    model = smo.SVR(scale=True).fit(*blobs(100))
    rows = model.support_vectors_
    assert sum(shrink(model, 2).predict(rows)) == pytest.approx(sum(model.predict(rows)))


def test_metadata_and_the_rules_for_names_carry_over():
    X, y = blobs(100)
    rows = in_form("dict", X)
    model = smo.SVC(scale=True).fit(rows, y)
    model = smo.loads(json.dumps({**document(model), "required": [0], "metadata": {"by": ["é", 1]}}))
    smaller = shrink(model, 5)
    assert smaller.metadata == {"by": ["é", 1]}
    with pytest.raises(ValueError, match="c0"):
        smaller.predict([{"c1": 1}])


def test_what_described_the_fits_own_vectors_is_gone():
    smaller = shrink(smo.tune(smo.SVC(scale=True), *blobs(100), grid={"C": [1, 2]}), 5)
    assert math.isnan(smaller.gap_) and smaller.cv_results_ == []
    for name in "support_", "n_support_":
        with pytest.raises(AttributeError, match="training rows"):
            getattr(smaller, name)


def test_a_shrunk_model_shrinks_again():
    X, y = blobs(300, width=2)
    model = smo.SVC(scale=True).fit(X, y)
    assert relative_error(model, shrink(shrink(model, 40), 20), X) < 0.1


@pytest.mark.parametrize("kernel", ["rbf", "sigmoid", "linear"])
@pytest.mark.parametrize("epsilon", [0.1, 9])
def test_a_model_that_is_small_enough_is_not_made_larger(kernel, epsilon):
    model = smo.SVR(kernel=kernel, epsilon=epsilon).fit([[0], [1], [3]], [0, 1, 2])
    smaller = shrink(model, 3)
    assert smaller is not model and len(smaller.dumps()) <= len(model.dumps())
    assert smaller.predict([[2]]) == pytest.approx(model.predict([[2]]))
    assert movement(model, smaller) == "The scores did not move."


def test_a_linear_model_whose_weights_are_longer_than_its_vectors_is_kept():
    rows = [dict.fromkeys(range(start, start + 50), 1) for start in (0, 50)]
    model = smo.SVC(kernel="linear").fit(rows, [0, 1])
    assert shrink(model, 3).dumps() == model.dumps()


def test_a_file_that_would_grow_is_refused():
    r = random.Random(0)
    X = [[r.randrange(2) for _ in range(20)] for _ in range(60)]
    model = smo.SVC(C=0.5).fit(X, [i % 2 for i in range(60)])
    with pytest.raises(ValueError, match="would grow"):
        shrink(model, len(model.support_) - 1)


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"kernel": "sigmoid"}, "sigmoid kernel"),
        ({"kernel": "poly", "coef0": -1}, "negative coef0"),
        ({"kernel": lambda a, b: a[0] * b[0]}, "kernel function"),
    ],
)
def test_a_kernel_that_cannot_be_shrunk_is_refused_by_name(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        shrink(smo.SVC(scale=True, **parameters).fit(*blobs(40)), 2)


def test_bad_arguments_are_named():
    model = smo.SVC().fit(*blobs(20))
    for vectors in 0.1, "3", True, None:
        with pytest.raises(TypeError, match="vectors is .* whole number"):
            shrink(model, vectors)
    with pytest.raises(ValueError, match="at least 1"):
        shrink(model, 0)
    with pytest.raises(ValueError, match="not fitted"):
        shrink(smo.SVC(), 3)
    with pytest.raises(TypeError, match="cannot shrink a str"):
        shrink("model.json", 3)
    with pytest.raises(ValueError, match="differ in their type"):
        movement(model, smo.SVR().fit(*blobs(20)))
    with pytest.raises(ValueError, match="differ in their columns"):
        movement(model, smo.SVC().fit(*blobs(20, width=2)))


@pytest.mark.parametrize("kind", KINDS)
def test_the_movement_is_what_the_two_models_show(kind):
    X, y = blobs(200)
    model = fitted(kind, X, y, scale=True)
    smaller = shrink(model, 6)
    rows = model.support_vectors_
    moves = [abs(a - b) for a, b in zip(scores(model, rows), scores(smaller, rows))]
    report = movement(model, smaller)
    assert f"moved by {statistics.fmean(moves):.2g} on average and by {max(moves):.2g} at most" in report
    changed = [a for a, b in zip(model.predict(rows), smaller.predict(rows)) if a != b]
    assert re.findall(r"changed for (\d+)", report) == ([] if kind is smo.SVR else [str(len(changed))])


@needs_data
@pytest.mark.parametrize(
    ("name", "kind", "loss"),
    [("phoneme.csv", smo.SVC, 0.005), ("spambase.data", smo.SVC, 0.005), ("abalone.csv", smo.SVR, 0.01)],
)
def test_a_tenth_of_the_vectors_scores_as_well_on_real_data(name, kind, loss):
    X, y = dense(name)
    held_out = X[::4], y[::4]
    del X[::4], y[::4]
    model = kind(scale=True).fit(X, y)
    assert shrink(model, len(model.support_) // 10).score(*held_out) >= model.score(*held_out) - loss


@needs_data
def test_a_tenth_of_the_vectors_scores_as_well_on_real_dict_rows():
    rows, y = sparse("a1a")
    model = smo.SVC().fit(rows[:1000], y[:1000])
    held_out = rows[1000:], y[1000:]
    assert shrink(model, len(model.support_) // 10).score(*held_out) >= model.score(*held_out) - 0.01


def test_the_worked_example_loses_little_accuracy(capsys):
    fewer_vectors.main()
    full, small = map(float, re.findall(r"accuracy is ([\d.]+)%", capsys.readouterr().out))
    assert small > full - 2 > 90
