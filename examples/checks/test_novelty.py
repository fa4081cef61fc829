"""A calibrated detector flags about nu of new normal rows, and still flags novel ones."""

import math
import random
import re

import novelty_detector
import pytest
from smo_tools.novelty import calibrated

import smo
from checks.support import flagged, needs_data, noise, one_class


@pytest.mark.parametrize("nu", [0.02, 0.05, 0.2])
def test_about_nu_of_new_normal_rows_are_flagged(nu):
    detector = calibrated(smo.OneClassSVM(nu=nu, scale=True), noise(300))
    assert nu / 2 < flagged(detector, noise(1000, seed=1)) < 1.5 * nu
    assert flagged(detector, noise(100, seed=2, mean=2)) > 0.95


@pytest.mark.parametrize("kernel", ["linear", "poly", "sigmoid", lambda a, b: math.exp(-math.dist(a, b))])
def test_any_kernel_will_do(kernel):
    model = smo.OneClassSVM(nu=0.1, kernel=kernel, gamma=0.02)
    detector = calibrated(model, noise(150, width=30, mean=0.5))
    assert 0.05 < flagged(detector, noise(500, width=30, seed=1, mean=0.5)) < 0.15
    assert flagged(detector, noise(20, width=30, seed=2, mean=-1)) == 1


def test_the_model_is_left_alone_and_the_new_one_saves():
    model = smo.OneClassSVM(nu=0.05).fit(noise(20, width=2))
    model.metadata["by"] = ["me"]
    before = model.dumps()
    detector = calibrated(model, iter(noise(60)))
    assert detector.get_params() == model.get_params() and detector.metadata == model.metadata
    detector.metadata["by"].append("you")
    assert model.dumps() == before
    assert smo.loads(detector.dumps()).decision_function(noise(5)) == detector.decision_function(noise(5))


def test_copies_do_not_vouch_for_each_other():
    detector = calibrated(smo.OneClassSVM(nu=0.05), noise(100) * 4)
    assert flagged(detector, noise(500, seed=1)) < 0.1


@pytest.mark.parametrize("count", [2, 5, 100])
def test_a_group_is_held_out_together(count):
    r = random.Random(0)
    X = [[value + r.gauss(0, 0.01) for value in row] for row in noise(100) * 4]
    model = smo.OneClassSVM(nu=0.05)
    assert flagged(calibrated(model, X), noise(500, seed=1)) > 0.2
    assert flagged(calibrated(model, X, groups=[i % count for i in range(400)]), noise(500, seed=1)) < 0.1


def test_one_group_is_as_good_as_none():
    model = smo.OneClassSVM(nu=0.05)
    assert calibrated(model, noise(50), groups=["a"] * 50).dumps() == calibrated(model, noise(50)).dumps()


@pytest.mark.parametrize("seed", range(6))
def test_a_common_category_on_the_boundary_is_not_flagged(seed):
    kinds = [{"red": 1}, {"green": 1}, {"blue": 1}, {"grey": 1}]
    X = random.Random(seed).choices(kinds, weights=[5, 3, 2, 1], k=203)
    detector = calibrated(smo.OneClassSVM(nu=0.2), X)
    assert detector.predict([*kinds, {"pink": 1}]) == [1, 1, 1, 1, -1]


def test_far_rows_are_flagged_even_where_training_had_many():
    X = noise(50, width=1) + [[1000.0 * k] for k in range(1, 11)]
    assert calibrated(smo.OneClassSVM(nu=0.05, gamma=1), X).predict([[0], [-1000]]) == [1, -1]


@pytest.mark.parametrize("nu", [0.001, 0.5, 1])
@pytest.mark.parametrize("X", [[[1]], [[1]] * 9, [[1], [2]], [[1], [2], [4]], [[1], [1], [1], [2]]])
def test_a_tiny_set_gives_a_detector(X, nu):
    detector = calibrated(smo.OneClassSVM(nu=nu, scale=True), X)
    assert detector.predict([[99]]) == [-1]
    assert 1 in detector.predict(X)


def test_names_that_only_the_first_row_carries_are_kept():
    X = [{f"c{k}": value for k, value in enumerate(row)} for row in noise(300)]
    X[0] = {**X[0], "rare": 0}
    detector = calibrated(smo.OneClassSVM(nu=0.05, scale=True), X)
    assert detector.n_features_in_ == 13
    assert 0.025 < flagged(detector, [dict(zip(X[1], row)) for row in noise(1000, seed=1)]) < 0.1


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="cannot calibrate a SVC"):
        calibrated(smo.SVC(), noise(9))
    with pytest.raises(ValueError, match="groups has 2 entries"):
        calibrated(smo.OneClassSVM(), noise(9), groups=[1, 2])
    with pytest.raises(ValueError, match="nu is 2"):
        calibrated(smo.OneClassSVM(nu=2), noise(9))


@needs_data
@pytest.mark.parametrize(
    ("name", "count", "found"),
    [
        ("pendigits", 400, 0.95),
        ("svmguide1", 600, 0.6),
        ("spambase.data", 600, 0.3),
        ("magic04.data", 600, 0.3),
        ("mammography.csv", 600, 0.3),
    ],
)
def test_real_false_alarms_are_between_half_and_twice_nu(name, count, found):
    X, normal, novel = one_class(name, count)
    detector = calibrated(smo.OneClassSVM(nu=0.05, scale=True), X)
    assert 0.025 <= flagged(detector, normal) <= 0.1
    assert flagged(detector, novel) > found


def test_the_worked_example_has_fewer_false_alarms_once_calibrated(capsys):
    novelty_detector.main()
    plain, _, false_alarms, found = map(int, re.findall(r"(\d+)%", capsys.readouterr().out))
    assert false_alarms <= 10 < plain and found > 90
