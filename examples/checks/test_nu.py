"""NuSVC and NuSVR solve their own problems, and are ordinary models in every other way."""

import copy
import math
import pickle
import random
import re

import nu_machines
import pytest
from smo_tools.nu import NuSVC, NuSVR, search

import smo
from checks.datasets import dense, standardised
from checks.support import blobs, in_form, needs_data, scores

X4 = [[0], [1], [3], [4]]
Y4 = [0, 0, 1, 1]


def problem(kind, count=81, unit=1):
    """Return rows with two overlapping classes, or with noisy answers."""
    r = random.Random(0)
    X = [[r.gauss(1.5 * (i % 2), 1), r.gauss(0, 1)] for i in range(count)]
    y = [i % 2 if kind is NuSVC else x[0] + math.sin(x[1]) + r.gauss(0, 0.3) for i, x in enumerate(X)]
    return [[unit * value for value in row] for row in X], y


def multipliers(model, count):
    beta = dict(zip(model.support_, model.dual_coef_[0]))
    return [abs(beta.get(i, 0.0)) for i in range(count)]


def assert_optimal(model, X, y, weights):
    """Check the KKT conditions: a row beyond the edge has a full box, one short of it an empty one, and nu is met."""
    alpha = multipliers(model, len(X))
    if isinstance(model, NuSVC):
        C = max(a / weight for a, weight in zip(alpha, weights))
        depths = [1 - (2 * label - 1) * score for label, score in zip(y, scores(model, X))]
    else:
        C = model.C
        depths = [abs(answer - score) - model.epsilon_ for answer, score in zip(y, scores(model, X))]
    for a, weight, depth in zip(alpha, weights, depths):
        assert depth < 1e-4 or a == pytest.approx(C * weight)
        assert depth > -1e-4 or a == 0
    wanted = model.nu * sum(weights)
    beyond = sum(weight for weight, depth in zip(weights, depths) if depth > 1e-4)
    on_edge = sum(weight for weight, depth in zip(weights, depths) if abs(depth) <= 1e-4)
    assert beyond <= wanted <= beyond + on_edge
    if model.kernel == "rbf":  # With the others, many sets of multipliers give the same machine.
        assert sum(alpha) / C == pytest.approx(wanted, rel=1e-4)


@pytest.mark.parametrize("case", ["plain", "weighted", "repeated", "uneven", "tiny", "unscaled"])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("kind", [NuSVC, NuSVR])
def test_the_solution_meets_its_own_conditions(kind, kernel, case):
    X, y = problem(kind, 7 if case == "tiny" else 81, 100 if case == "unscaled" else 1)
    if case == "repeated":
        X, y = X[:27] * 3, y[:27] * 3
    if case == "uneven":
        del X[1::4], y[1::4]
    weights = [1 + i % 3 if case == "weighted" else 1 for i in range(len(X))]
    model = kind(nu=0.61, kernel=kernel, coef0=1, degree=2, tol=1e-6).fit(X, y, weights)
    assert model.converged_
    assert_optimal(model, X, y, weights)


@pytest.mark.parametrize(("nu", "w"), [(0.25, 1), (0.5, 2 / 3), (0.75, 0.5), (1, 0.5)])
def test_a_margin_that_no_row_fixes_lies_midway_between_the_rows(nu, w):
    model = NuSVC(nu=nu, kernel="linear", tol=1e-8).fit(X4, Y4)
    assert model.coef_[0] + model.intercept_ == pytest.approx([w, -2 * w])


def test_a_tube_that_no_row_fixes_lies_midway_between_the_rows():
    X, y = problem(NuSVR, 20)
    model = NuSVR(nu=0.2, kernel="linear", C=0.01, tol=1e-6).fit(X, y)
    misses = sorted(answer - score for answer, score in zip(y, model.predict(X)))
    assert [sum(misses[1:3]) / 2, sum(misses[-3:-1]) / 2] == pytest.approx([-model.epsilon_, model.epsilon_])


def test_answers_that_are_mostly_equal_get_their_tube():
    X, y = problem(NuSVR)
    y = [float(answer > 2.6) for answer in y]
    assert_optimal(NuSVR(nu=0.21, C=10, tol=1e-6).fit(X, y), X, y, [1] * len(X))


@pytest.mark.parametrize("y", [[5, 5, 5, 5], [1, 3, 7, 9]])
def test_answers_that_can_be_met_exactly_have_an_epsilon_of_zero(y):
    model = NuSVR(kernel="linear", C=100).fit(X4, y)
    assert model.epsilon_ == 0 and model.predict(X4) == pytest.approx(y, abs=1e-3)


def test_a_scaled_regression_does_not_depend_on_the_answers_units():
    X, y = problem(NuSVR)
    models = [NuSVR(scale=True, tol=1e-6).fit(X, [unit * answer for answer in y]) for unit in (1, 1e-4)]
    assert models[0].epsilon_ == pytest.approx(models[1].epsilon_, rel=1e-4)
    assert models[0].predict(X) == pytest.approx([1e4 * answer for answer in models[1].predict(X)], abs=1e-4)


def test_an_infeasible_nu_is_refused_with_the_classes_and_the_limit():
    X = [[i] for i in range(13)]
    y = ["a"] * 4 + ["b"] * 8 + ["c"]
    with pytest.raises(ValueError, match=r"nu=0.23 is infeasible.*'c'.*'b'.*0\.222"):
        NuSVC(nu=0.23).fit(X, y)
    assert NuSVC(nu=2 / 9, gamma=1).fit(X, y).score(X, y) == 1
    assert NuSVC(nu=0.9, class_weight="balanced").fit(X, y).converged_


@pytest.mark.parametrize("tol", [1e-3, 1e-9])
def test_a_nu_that_leaves_no_margin_is_refused(tol):
    with pytest.raises(ValueError, match="nu=0.1 (leaves|may leave) no margin.*a larger nu"):
        NuSVC(nu=0.1, kernel="linear", tol=tol).fit(*problem(NuSVC))


def test_classes_that_coincide_have_no_margin_at_any_nu():
    for nu in 0.5, 1:
        with pytest.raises(ValueError, match="no margin"):
            NuSVC(nu=nu).fit([[0], [1], [0], [1]], Y4)


@pytest.mark.parametrize("kind", [NuSVC, NuSVR])
def test_the_parameters_are_checked_and_shown(kind):
    with pytest.raises(ValueError, match="nu is 0"):
        kind(nu=0).fit(X4, Y4)
    with pytest.raises(ValueError, match="no parameter"):
        kind(**{"C" if kind is NuSVC else "epsilon": 1})
    given = dict(nu=0.3, kernel="poly", gamma=2, degree=2, coef0=1, scale=True, tol=1, max_iter=9, cache_size=1)
    given.update({"C": 3} if kind is NuSVR else dict(class_weight="balanced", probability=True, random_state=1))
    assert kind(**given, verbose=True).get_params() == {**given, "verbose": True}
    assert repr(kind(nu=0.3)) == f"{kind.__name__}(nu=0.3)"


@pytest.mark.parametrize("kind", [NuSVC, NuSVR])
def test_max_iter_bounds_the_whole_search(kind):
    X, y = problem(kind)
    steps = kind().fit(X, y).n_iter_
    for limit in 0, 5, steps // 2, steps - 1:
        model = kind(max_iter=limit).fit(X, y)
        assert model.n_iter_ == limit and not model.converged_


@pytest.mark.parametrize(("kind", "plain"), [(NuSVC, smo.SVC), (NuSVR, smo.SVR)])
def test_a_model_is_copied_whole_and_saved_as_an_ordinary_one(kind, plain, tmp_path):
    X, y = problem(kind)
    rows = in_form("dict", X)
    model = kind(scale=True).fit(rows, y)
    model.save(tmp_path / "m")
    twins = [
        pickle.loads(pickle.dumps(model)),
        copy.deepcopy(model),
        smo.load(tmp_path / "m"),
        kind.load(tmp_path / "m"),
    ]
    assert [type(twin) for twin in twins] == [kind, kind, plain, plain]
    assert all(scores(twin, rows) == scores(model, rows) for twin in twins)


def test_the_saved_epsilon_gives_the_same_regression_again():
    X, y = problem(NuSVR)
    model = NuSVR(scale=True, tol=1e-6).fit(X, y)
    assert smo.loads(model.dumps()).fit(X, y).predict(X) == pytest.approx(model.predict(X), abs=1e-4)


def test_probabilities_are_those_of_the_classifier_at_the_c_that_was_found():
    X, y = problem(NuSVC)
    model = NuSVC(probability=True, tol=1e-6).fit(X, y)
    plain = smo.SVC(C=max(multipliers(model, len(X))), probability=True, tol=1e-6).fit(X, y)
    assert sum(model.predict_proba(X), []) == pytest.approx(sum(plain.predict_proba(X), []), abs=0.02)


def test_tune_passes_over_a_nu_that_is_refused():
    X, y = problem(NuSVC)
    model = smo.tune(NuSVC(kernel="linear"), X, y, grid={"nu": [0.05, 0.7, 1]})
    assert type(model) is NuSVC and model.nu == 0.7
    assert [merit is None for _, merit in smo.loads(model.dumps()).cv_results_] == [False, True, True]


@pytest.mark.parametrize("kind", [NuSVC, NuSVR])
def test_tune_searches_nu_as_far_as_the_classes_allow(kind):
    X, y = [[i / 10] for i in range(40)], [int(15 < i < 22) for i in range(40)]  # NuSVC's own nu is infeasible here.
    model = smo.tune(kind(), X, y, folds=3)
    tried = {point["nu"] for point, score in model.cv_results_ if score is not None}
    assert len(tried) >= 3 and model.nu in tried and model.score(X, y) > 0.8
    assert type(kind.loads(model.dumps())) is kind.__base__


def test_tune_gives_the_regression_that_a_fit_would():
    X, y = problem(NuSVR)
    model = smo.tune(NuSVR(), X, y, grid={"C": [0.01, 3], "nu": [0.2, 0.6]})
    assert model.C == 3 and model.epsilon_ == NuSVR(C=3, nu=model.nu).fit(X, y).epsilon_


@pytest.mark.parametrize(
    "function",
    [
        lambda x: 1.0 if x < 50 else -1e-6,
        lambda x: min(max(50 - x, -0.01), 1),
        lambda x: (50 / x) ** 9 - 1,
        lambda x: math.exp(-x / 3) if x < 50 else -1e-3,
    ],
)
def test_the_search_does_not_stall_on_jumps_or_flat_stretches(function):
    tried = []
    assert search(lambda x: tried.append(x) or function(x), 1, 0.4, (0, 1e9), 1e-6) == pytest.approx(50, rel=3e-6)
    assert len(tried) < 50


@pytest.mark.parametrize("kind", [NuSVC, NuSVR])
def test_the_search_takes_the_steps_of_a_few_plain_fits(kind):
    X, y = problem(kind, 301)
    model = kind().fit(X, y)
    plain = smo.SVR(epsilon=model.epsilon_) if kind is NuSVR else smo.SVC(C=max(multipliers(model, len(X))))
    assert model.n_iter_ < 5 * plain.fit(X, y).n_iter_


def test_many_weighted_classes_get_scikit_learns_scores(sk):
    X, y = blobs(151, classes=4, offset=0)
    weights = [1 + i % 3 for i in range(len(X))]
    theirs = sk.svm.NuSVC(nu=0.61, tol=1e-8).fit(X, y, weights).decision_function(X)
    ours = NuSVC(nu=0.61, tol=1e-6).fit(X, y, weights).decision_function(X)
    assert abs(theirs - ours).max() < 0.005


@needs_data
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize(
    ("name", "kind", "nu"),
    [
        ("heart_scale", NuSVC, 0.47),
        ("pima-indians-diabetes.csv", NuSVC, 0.59),
        ("svmguide1", NuSVC, 0.21),
        ("spambase.data", NuSVC, 0.31),
        ("abalone.csv", NuSVR, 0.51),
        ("winequality-red.csv", NuSVR, 0.31),
    ],
)
def test_real_data_gets_scikit_learns_scores(sk, name, kind, nu, kernel):
    X, y = dense(name)
    stride = len(X) // 400 + 1
    X, y = standardised(X[::stride]), y[::stride]
    theirs = getattr(sk.svm, kind.__name__)(nu=nu, kernel=kernel, tol=1e-7).fit(X, y)
    ours = kind(nu=nu, kernel=kernel, tol=1e-6).fit(X, y)
    expected = theirs.predict(X) if kind is NuSVR else theirs.decision_function(X)
    assert abs(expected - scores(ours, X)).max() < 0.005


def test_the_worked_example_keeps_at_least_nu_of_the_rows(capsys):
    nu_machines.main()
    shares = re.findall(r"nu=([\d.]+)\) keeps (\d+)%", capsys.readouterr().out)
    assert len(shares) == 6 and all(100 * float(nu) <= int(kept) < 100 * float(nu) + 25 for nu, kept in shares)
