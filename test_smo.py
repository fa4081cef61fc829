"""Tests of smo.py. Those that need public data (SMO_DATA) or scikit-learn skip without them."""

import ast
import collections
import copy
import errno
import gc
import json
import math
import os
import pickle
import random
import sqlite3
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from types import MappingProxyType, SimpleNamespace

import pytest
from checks.datasets import dense, ranged, sparse, standardised
from checks.support import needs_data
from pytest import approx

import smo
from smo import SVC, SVR, OneClassSVM, load, loads, tune

ROOT = Path(__file__).parent
KERNELS = ["linear", "poly", "rbf", "sigmoid"]
X4, y4 = [[0], [1], [3], [4]], [0, 0, 1, 1]
X6, y6 = [[0], [1], [4], [5], [8], [9]], list("aabbcc")


@pytest.fixture
def sk():
    return pytest.importorskip("sklearn.svm")


def exact(kernel="linear", **parameters):
    return SVC(**{"kernel": kernel, "tol": 1e-8, **parameters})


def blobs(count=60, classes=2, width=3, seed=0, spread=1.0):
    rng = random.Random(seed)
    centres = [[rng.gauss(0, 1.5) for _ in range(width)] for _ in range(classes)]
    y = [i % classes for i in range(count)]
    return [[rng.gauss(c, spread) for c in centres[label]] for label in y], y


def wave(count=60, seed=0):
    rng = random.Random(seed)
    X = [[rng.uniform(-3, 3), rng.gauss(0, 1)] for _ in range(count)]
    return X, [math.sin(a) + 0.3 * b + rng.gauss(0, 0.1) for a, b in X]


def as_dicts(X):
    return [{k: v for k, v in enumerate(row) if v} for row in X]


def scores(model, X):
    values = model.predict(X) if isinstance(model, SVR) else model.decision_function(X)
    return flat(values)


def flat(values):
    return [v for row in values for v in row] if isinstance(values[0], list) else values


def dot(a, b):
    return math.fsum(p * q for p, q in zip(a, b))


def line(model):
    return model.coef_[0] + model.intercept_


# The rules of SMO, each against the objective itself ---------------------------------------------


def problem_at(beta, low, high, E):
    problem = smo._Problem([0.0] * len(beta), low, high)
    for i, value in enumerate(beta):
        problem.place(i, value)
    problem.E = E
    return problem


def small_problem(seed, size=6, definite=True):
    """Return a problem at a random feasible point, its K, and its objective as a function of beta."""
    rng = random.Random(seed)
    points = [[rng.gauss(0, 1) for _ in range(size)] for _ in range(size)]
    K = [[dot(a, b) if definite else math.tanh(a[0] * b[0] + 1) for b in points] for a in points]
    y = [(-1.0) ** i for i in range(size)]
    bounds = [label * rng.uniform(0.1, 3) for label in y]
    beta = [bound * rng.choice([0, 1, rng.random(), rng.random()]) for bound in bounds]
    E = [dot(row, beta) - label for row, label in zip(K, y)]
    problem = problem_at(beta, [min(b, 0.0) for b in bounds], [max(b, 0.0) for b in bounds], E)
    return problem, K, lambda beta: dot(beta, [dot(row, beta) for row in K]) / 2 - dot(y, beta)


def moved(beta, i, j, s):
    return [b - s if k == i else b + s if k == j else b for k, b in enumerate(beta)]


@pytest.mark.parametrize("definite", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_a_step_reaches_the_lowest_point_of_its_segment_and_keeps_the_error_cache(seed, definite):
    problem, K, objective = small_problem(seed, definite=definite)
    before, (L, H) = problem.beta[:], smo._segment(problem, 0, 1 + seed % 2)
    smo._step(problem, K, 0, 1 + seed % 2)
    lowest = min(objective(moved(before, 0, 1 + seed % 2, L + (H - L) * k / 200)) for k in range(201))
    assert objective(problem.beta) <= lowest + 1e-12
    assert sum(problem.beta) == approx(sum(before), abs=1e-14)
    assert all(low <= b <= high for low, b, high in zip(problem.low, problem.beta, problem.high))
    assert problem.E == approx([dot(row, problem.beta) - (-1) ** i for i, row in enumerate(K)], abs=1e-12)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("j", [1, 2])
def test_the_segment_is_the_textbooks_L_and_H(seed, j):
    problem, _, _ = small_problem(seed)
    y2, a1, a2 = (-1) ** j, abs(problem.beta[0]), abs(problem.beta[j])
    C1, C2 = problem.high[0], problem.high[j] - problem.low[j]
    expected = [max(0, a2 - a1), min(C2, C1 + a2 - a1)] if y2 < 0 else [max(0, a1 + a2 - C1), min(C2, a1 + a2)]
    assert sorted(a2 + y2 * s for s in smo._segment(problem, 0, j)) == approx(expected)


@pytest.mark.parametrize("seed", range(20))
def test_the_chosen_pair_promises_the_most_of_any_with_the_worst_violator(seed):
    problem, K, objective = small_problem(seed, size=10)
    i, j = smo._choose_pair(problem, K, [K[k][k] for k in range(10)], 1e-9)

    def promise(k):  # The parabola through three of the objective's values gives its unclipped fall.
        left, middle, right = (objective(moved(problem.beta, k, j, s)) for s in (-1, 0, 1))
        return max(left - right, 0) ** 2 / (left - 2 * middle + right)

    assert problem.E[j] == min(problem.E[k] for k in problem.rising)
    assert i == max(problem.falling - {j}, key=promise)


@pytest.mark.parametrize("seed", range(10))
def test_the_gap_is_the_steepest_way_down_and_smo_closes_it(seed):
    problem, K, objective = small_problem(seed)

    def steepest():
        pairs = [(i, j) for i in problem.falling for j in problem.rising if i != j]
        ends = [[objective(moved(problem.beta, i, j, s)) for s in (-0.5, 0.5)] for i, j in pairs]
        return max([left - right for left, right in ends] + [0])

    assert smo._gap(problem) == approx(steepest())
    assert smo._smo(problem, K, 1e-9, 10_000) < 10_000
    assert steepest() <= 1.01e-9


@pytest.mark.parametrize("definite", [True, False])
def test_a_newton_step_stays_feasible_and_goes_downhill(definite):
    falls, levelled = [], 0
    for seed in range(30):
        problem, K, objective = small_problem(seed, size=12, definite=definite)
        before = problem.beta[:]
        was_free = len(problem.free())
        anchor = max(problem.free(), key=lambda i: smo._leeway(problem, i))
        smo._newton(problem, K)
        falls.append(objective(before) - objective(problem.beta))
        assert sum(problem.beta) == approx(sum(before), abs=1e-12)
        assert all(low <= b <= high for low, b, high in zip(problem.low, problem.beta, problem.high))
        assert problem.E == approx([dot(row, problem.beta) - (-1) ** i for i, row in enumerate(K)], abs=1e-9)
        if definite and anchor in problem.free():  # Only the anchor's bound can end the step early.
            errors = sorted(problem.E[i] for i in problem.free())
            assert errors[0] == approx(errors[-1], abs=1e-8)
            levelled += len(problem.free()) < was_free
    assert min(falls) >= 0 and max(falls) > 0
    assert levelled >= 5 or not definite  # steps that met a bound on the way, and solved again


def test_a_newton_step_that_rounding_has_ruined_is_not_taken(monkeypatch):
    problem = problem_at([0.0, 0.0], [-9.0, -9.0], [9.0, 9.0], [1.0, -1.0])
    for values in [(0, 1.0), (1, -1.0)], [(0, math.nan), (1, math.nan)]:
        monkeypatch.setattr(smo, "_newton_values", lambda *_, values=values: values)
        smo._newton(problem, [[1.0, 0.0], [0.0, 1.0]])
        assert (problem.beta, problem.E) == ([0, 0], [1, -1])


@pytest.mark.parametrize("seed", range(5))
def test_far_from_its_bounds_a_newton_step_makes_all_errors_equal(seed):
    start, K, _ = small_problem(seed)
    problem = problem_at(start.beta, [-1e9] * 6, [1e9] * 6, start.E)
    smo._newton(problem, K)
    errors = [dot(row, problem.beta) - (-1) ** i for i, row in enumerate(K)]
    assert errors == approx([errors[0]] * 6, abs=1e-7)


def test_cholesky_solves_again_without_an_unknown():
    _, A, _ = small_problem(0)
    b = [1.0, 2, 3, 4, 5, 6]
    system = smo._Cholesky([row[: i + 1] for i, row in enumerate(A)], [0.0] * 6, b)
    assert [dot(row, system.solve()) for row in A] == approx(b)
    system.remove(2)
    assert [dot(row[:2] + row[3:], system.solve()) for row in A[:2] + A[3:]] == approx(b[:2] + b[3:])


@pytest.mark.parametrize(
    ("C1", "C2", "rule"), [(9, 9, "b1"), (9, 9, "b2"), (9, 0.1, "b1"), (0.1, 9, "b2"), (0.1, 0.1, "")]
)
def test_the_bias_of_two_rows_is_b1_or_b2_or_their_midpoint(C1, C2, rule):
    model = exact().fit([[1], [3]], [-1, 1], sample_weight=[C1, C2])
    alpha, (y1, y2), (E1, E2), (K11, K12, K22) = model.dual_coef_[0][1], (-1, 1), (1, -1), (1, 3, 9)
    b1 = -E1 - y1 * K11 * alpha - y2 * K12 * alpha
    b2 = -E2 - y1 * K12 * alpha - y2 * K22 * alpha
    assert alpha == approx(min(C1, C2, 0.5))
    assert model.intercept_ == approx([{"b1": b1, "b2": b2}.get(rule, (b1 + b2) / 2)])


def test_the_first_part_is_a_whole_svm_without_the_rest(tmp_path):
    text = (ROOT / "smo.py").read_text()
    (tmp_path / "first.py").write_text(text[: text.index("# PART 2")])
    X, y = wave(40)
    labels = [1.0 if value > 0 else -1.0 for value in y]
    K = [[math.exp(-(math.dist(a, b) ** 2)) for b in X] for a in X]
    script = f"""from first import _classification, _novelty, _regression, _train
problems = _classification({labels}, [2.0] * 40), _regression({y}, [2.0] * 40, 0.1), _novelty([1.0] * 40, 0.3)
print([_train(problem, {K}, 1e-9) for problem in problems])"""
    solved = ast.literal_eval(subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path, text=True))
    models = SVC(C=2).fit(X, labels), SVR(C=2).fit(X, y), OneClassSVM(nu=0.3).fit(X)
    for (coefficients, bias), model, answers in zip(solved, models, [labels, y, None]):
        expected = scores(model.set_params(gamma=1, tol=1e-9).fit(X, answers), X)
        assert [dot(row, coefficients) + bias for row in K] == approx(expected, abs=1e-6)


# The optimum's own certificate --------------------------------------------------------------------


def naive_kernel(model, a, b):
    if model.kernel == "rbf":
        return math.exp(-model.gamma_ * math.fsum((p - q) ** 2 for p, q in zip(a, b)))
    inner = model.gamma_ * dot(a, b) + model.coef0
    return (
        dot(a, b) if model.kernel == "linear" else inner**model.degree if model.kernel == "poly" else math.tanh(inner)
    )


def certify(model, X, y, weights):
    """Check every machine's constraints and KKT conditions by the textbook's formulas, and the model's own scores."""
    pairs = combinations(model.classes_, 2) if isinstance(model, SVC) else [None]
    for pair, coefficients, b in zip(pairs, model.dual_coef_, model.intercept_):
        beta = {i: value for i, value in zip(model.support_, coefficients) if value}
        rows = [i for i in range(len(X)) if pair is None or y[i] in pair]
        assert set(beta) <= set(rows)
        total = model.nu * sum(weights) if isinstance(model, OneClassSVM) else 0
        assert math.fsum(coefficients) == approx(total, abs=1e-11 * sum(map(abs, coefficients)))
        slack = 1.01 * model.tol
        if isinstance(model, OneClassSVM):  # It moves its bias by the gap, and its unit follows the boundary's sums.
            sizes = [abs(naive_kernel(model, X[i], X[i])) for i in beta]
            slack = 2.3 * model.tol * min(abs(b), 1) + 1e-11 * total * max(sizes) + 1e-15
        for i in rows:
            f = naive_sum(model, X, beta, X[i]) + b
            C, own = getattr(model, "C", 1) * weights[i], beta.get(i, 0.0)
            for alpha, shortfall in constraints(model, pair, y[i], own, f):
                assert 0 <= alpha <= C
                assert alpha == C or shortfall <= slack
                assert alpha == 0 or shortfall >= -slack
    assert model.converged_ and model.gap_ <= model.tol


def naive_sum(model, X, beta, row):
    return math.fsum(value * naive_kernel(model, X[j], row) for j, value in beta.items())


def constraints(model, pair, answer, beta, score):
    """Return (alpha, by how much its constraint is broken) for each of a row's multipliers."""
    if isinstance(model, SVC):
        sign = 1 if answer == pair[1] else -1
        return [(sign * beta, 1 - sign * score)]
    if isinstance(model, SVR):
        return [(max(beta, 0), answer - score - model.epsilon), (max(-beta, 0), score - answer - model.epsilon)]
    return [(beta, -score)]


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("kind", [SVC, SVR])
def test_the_primal_objective_of_the_models_own_scores_meets_the_dual(kind, kernel):
    X, y = wave(120)
    y = [value > 0 for value in y] if kind is SVC else y

    def duality_gap(model):
        beta = dict(zip(model.support_, model.dual_coef_[0]))
        square = math.fsum(value * naive_sum(model, X, beta, X[i]) for i, value in beta.items())
        if kind is SVC:
            losses = [1 - f if label else 1 + f for label, f in zip(y, scores(model, X))]
            gain = sum(map(abs, beta.values()))
        else:
            losses = [abs(value - f) - 0.1 for value, f in zip(y, scores(model, X))]
            gain = sum(y[i] * value - 0.1 * abs(value) for i, value in beta.items())
        return square / 2 + 3 * sum(max(loss, 0) for loss in losses) - (gain - square / 2)

    assert duality_gap(kind(kernel=kernel, C=3, tol=1e-8).fit(X, y)) == approx(0, abs=1e-6)
    assert duality_gap(kind(kernel=kernel, C=3, max_iter=5).fit(X, y)) > 1


@pytest.mark.parametrize("form", ["lists", "dicts"])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("kind", [SVC, SVR, OneClassSVM])
@pytest.mark.parametrize("seed", range(8))
def test_random_problems_reach_their_optimum(seed, kind, kernel, form):
    rng = random.Random(f"{seed}{kind.__name__}{kernel}")
    count, (width, filled) = rng.choice([7, 30, 90]), rng.choice([(1, 1), (3, 1), (8, 0.7), (70, 0.05)])
    units = [10 ** rng.uniform(-2, 2) if seed % 2 else 1 for _ in range(width)]
    X = [[rng.gauss(0.5, 1) * unit * (rng.random() < filled) for unit in units] for _ in range(count)]
    X += rng.choices(X, k=count // 3)  # duplicates, whose answers may differ
    y = [sum(v / unit for v, unit in zip(row, units)) + rng.gauss(0, 0.5) for row in X]
    if kind is SVC:
        y = [sorted(y).index(value) * (2 + seed % 3) // len(y) for value in y]
    weights = [rng.choice([1, 1, 5 * rng.random(), 1e-18]) if seed > 3 else 1 for _ in X]
    own = {"nu": rng.choice([0.01, 0.3, 1])} if kind is OneClassSVM else {"C": rng.choice([0.01, 1, 100])}
    model = kind(
        kernel=kernel, coef0=rng.choice([0, 1]), degree=rng.choice([2, 3]), tol=rng.choice([1e-3, 1e-5]), **own
    )
    certify(model.fit(X if form == "lists" else as_dicts(X), y, weights), X, y, weights)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_problem_of_many_working_sets_reaches_its_optimum(kernel):
    X, y = blobs(700, spread=2.5)
    certify(SVC(kernel=kernel, C=30).fit(X, y), X, y, [1] * 700)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("kind", [SVC, SVR, OneClassSVM])
def test_skewed_columns_reach_their_optimum(kind, kernel):
    rng = random.Random(0)
    X = [[rng.lognormvariate(3, 2), rng.lognormvariate(3, 2)] for _ in range(150)]
    y = [float(a * rng.lognormvariate(0, 1) > b) for a, b in X]
    certify(kind(kernel=kernel).fit(X, y), X, y, [1] * len(X))


def dollars(count, unit=1):
    """Return incomes, ages and loans, and whether each loan is small for its income."""
    r = random.Random(1)
    X = [
        [round(r.lognormvariate(10.9, 0.6)) * unit, r.randint(18, 75), round(r.lognormvariate(11.5, 0.7), -2) * unit]
        for _ in range(count)
    ]
    return X, [x[0] / x[2] * r.lognormvariate(0, 0.7) > 0.55 for x in X]


@pytest.mark.parametrize(("count", "unit"), [(3000, 1), (1000, 10), (60, 10), (60, 30)])
def test_columns_of_dollars_reach_their_optimum_by_exact_fractions(count, unit):
    """Unless the sums are worked out afresh, the last of these claims a gap of 0.0003 and has one of 0.007."""
    X, y = dollars(count, unit)
    model = SVC(kernel="linear").fit(X, y)
    beta = dict(zip(model.support_, model.dual_coef_[0]))
    w = [sum(Fraction(value) * Fraction(X[i][k]) for i, value in beta.items()) for k in range(3)]
    sums = [float(sum(a * Fraction(value) for a, value in zip(w, row))) for row in X]
    errors = [total - (1 if label else -1) for total, label in zip(sums, y)]
    lowest = min(errors[i] for i in range(count) if beta.get(i, 0) < (1 if y[i] else 0))
    highest = max(errors[i] for i in range(count) if beta.get(i, 0) > (0 if y[i] else -1))
    assert highest - lowest == approx(model.gap_, abs=1e-7) and model.gap_ <= 1e-3
    for fitted in model, loads(model.dumps()):
        assert scores(fitted, X) == approx([total + model.intercept_[0] for total in sums], abs=1e-9 * max(unit, 10))
    assert count != 3000 or model.score(X, y) == approx(0.786, abs=0.001)


def test_a_delicate_linear_model_has_weights_even_where_they_do_not_pay():
    X, _ = dollars(120)
    for scale, expected in (False, True), (True, False):
        text = SVC(kernel="linear", scale=scale).fit(X, [i % 15 for i in range(120)]).dumps()
        assert ('"weights"' in text) == expected


def test_a_linear_problem_with_many_free_multipliers_does_not_crawl():
    rng = random.Random(1)
    X = [[rng.gauss(0, 1) for _ in range(400)] for _ in range(1000)]
    y = [sum(row[:9]) + rng.gauss(0, 2) > 0 for row in X]
    assert SVC(kernel="linear", max_iter=20_000).fit(X, y).converged_


def test_the_working_set_of_sparse_text_stays_small(monkeypatch):
    r = random.Random(0)
    words = range(1, 5000)
    X = [dict.fromkeys(r.choices(words, [1 / k for k in words], k=30), 0.2) for _ in range(20)]
    X = [{(k * i) % 5003: value for k, value in X[i % 20].items()} for i in range(1, 1500)]
    sizes = []
    keep = smo._WorkingSet.keep
    monkeypatch.setattr(smo._WorkingSet, "keep", lambda working, kept: sizes.append(len(kept)) or keep(working, kept))
    model = SVC(kernel="linear").fit(X, r.choices([0, 1], k=len(X)))
    assert len(model.support_) > 1000 and max(sizes) < 120


def test_a_large_linear_problem_is_swept_with_few_looks_at_all_its_errors(monkeypatch):
    looks = []
    sums = smo._WeightKeeper.sums
    monkeypatch.setattr(smo._WeightKeeper, "sums", lambda keeper: looks.append(1) or sums(keeper))
    model = SVC(kernel="linear").fit(*blobs(4000, spread=3))
    assert len(model.support_) > 1500 and len(looks) < 50  # Plain rounds would need over a hundred.


def with_laplacian():
    """Return a copy of smo to which a kernel has been added in the obvious way."""
    text = (
        (ROOT / "smo.py").read_text().replace('_KERNELS = ["linear", "poly", "rbf"', '_KERNELS = ["laplacian", "rbf"')
    )
    old = """        if self.kind == "rbf":\n            return points.gaussians"""
    new = """        if self.kind == "laplacian":
            return [exp(-self.gamma * sum(abs(a - b) for a, b in zip(x, z))) for z in points.points]\n"""
    module = {"__name__": "changed"}
    exec(text.replace(old, new + old), module)
    return module


@pytest.mark.parametrize("rows", [list, as_dicts])
def test_a_kernel_that_is_added_in_the_obvious_way_is_right_on_rows_of_mostly_zeros(rows):
    X, y = thin()
    changed = with_laplacian()
    model = changed["loads"](changed["SVC"](kernel="laplacian", gamma=0.1, tol=1e-8).fit(rows(X), y).dumps())
    twin = exact(lambda a, b: math.exp(-0.1 * sum(abs(p - q) for p, q in zip(a, b)))).fit(X, y)
    assert model.decision_function(rows(X)) == approx(twin.decision_function(X), abs=1e-6)


def test_an_added_kernel_is_right_or_refuses_where_a_row_has_new_names():
    model = with_laplacian()["SVC"](kernel="laplacian", gamma=0.5).fit([{"a": 1}, {"b": 1}], [0, 1])
    near, far = model.decision_function([{"a": 1}, {"a": 1, "p": -3}])
    assert far == approx(near * math.exp(-1.5))
    with pytest.raises(ValueError, match="new names .* takes only one"):
        model.predict([{"a": 1, "p": 1, "q": 1}])


# Laws, each on seeded random problems -------------------------------------------------------------

SEED = os.environ.get("SMO_SEED", "")  # Any other text gives other problems.
SHAPES = ["plain", "uneven", "many classes", "repeated", "sorted", "tiny", "a far row", "underfitted"]
LAW_CASES = [
    (kind, kernel, SHAPES[(3 * i + j + 2 * k) % len(SHAPES)], ["lists", "dicts"][k % 2])
    for i, kind in enumerate([SVC, SVR, OneClassSVM])
    for j, kernel in enumerate(["linear", "poly", "rbf"])
    for k in range(4)
] + [(SVC, kernel, shape, "dicts") for kernel in ("linear", "rbf") for shape in SHAPES]


class Case:
    """A random problem with a convex kernel. Its columns are full, full, mostly zeros, 0 and 1, and constant."""

    def __init__(self, kind, kernel, shape, form):
        r = self.random = random.Random(f"{kind.__name__}{kernel}{shape}{form}{SEED}")
        self.kind = kind
        self.form = as_dicts if form == "dicts" else list
        sizes = {"uneven": [30, 6, 2], "many classes": [4] * 8, "tiny": [2, 2]}.get(shape, [14, 14])
        labels = [label for label, size in enumerate(sizes) for _ in range(size)]
        r.shuffle(labels)
        self.X = [self.row(label) for label in labels]
        self.X[0][2] = 1.5  # A column that never varied would have no unit to learn.
        self.y = labels if kind is SVC else [a - b + r.gauss(0, 0.3) for a, b, *_ in self.X]
        self.asked = [self.row(label) for label in labels[:8]]
        if shape == "repeated":
            self.X, self.y = self.X + self.X[:9] * 2, self.y + self.y[:9] * 2
        if shape == "sorted":
            self.y, self.X = map(list, zip(*sorted(zip(self.y, self.X))))
        if shape == "a far row":
            self.X[1][0] = 30.0
        self.parameters = {"kernel": kernel, "degree": 2, "coef0": 1, "tol": 1e-8}
        if kind is OneClassSVM:
            self.parameters["nu"] = r.uniform(0.1, 0.6)
        else:
            self.parameters["C"] = 0.001 if shape == "underfitted" else r.uniform(0.3, 3)

    def row(self, label):
        r = self.random
        rare = r.uniform(1, 3) * (r.random() < 0.25)
        return [r.gauss(3 + label % 3, 1), r.gauss(3 + label // 3, 1), rare, float(r.random() < 0.4), 2.0]

    def fit(self, X=None, y=None, weights=None, **parameters):
        return self.kind(**{**self.parameters, **parameters}).fit(self.form(X or self.X), y or self.y, weights)

    def scores(self, X=None, y=None, weights=None, asked=None, **parameters):
        return scores(self.fit(X, y, weights, **parameters), self.form(asked or self.asked))


@pytest.fixture(params=LAW_CASES, ids=lambda case: "-".join([case[0].__name__, *case[1:]]))
def case(request):
    return Case(*request.param)


def close(expected):
    return approx(expected, abs=1e-5, rel=1e-5)


def machine_scores(model, rows):
    return zip(*model._fitted.apply(rows, lambda _, machines, values: [each.score(values) for each in machines]))


def assert_same_machines(case, model, expected):
    """Without a free multiplier, a range of biases is optimal, and any row may narrow it. Only the sums must agree."""
    got, wanted = (machine_scores(each, case.form(case.asked)) for each in (model, expected))
    for own, other, coefficients in zip(got, wanted, expected.dual_coef_):
        bound = max(map(abs, coefficients))
        has_free = any(1e-9 * bound < abs(beta) < (1 - 1e-9) * bound for beta in coefficients)
        shift = 0 if has_free else own[0] - other[0]
        assert [score - shift for score in own] == close(other)


@pytest.mark.parametrize("scale", [False, True])
def test_the_order_of_rows_and_columns_changes_no_score(case, scale):
    X, y = zip(*case.random.sample(list(zip(case.X, case.y)), len(case.X)))
    X, asked = ([row[::-1] for row in rows] for rows in (X, case.asked))
    assert case.scores(X, y, asked=asked, scale=scale) == close(case.scores(scale=scale))


def test_the_names_of_the_classes_and_the_sign_of_y_change_no_score(case):
    expected = case.scores(scale=True)
    count = len(expected) // len(case.asked)
    if case.kind is OneClassSVM:  # It pays no heed to y at all.
        assert case.scores(y=["?"], scale=True) == expected
    elif count == 1:
        assert [-score for score in case.scores(y=[-value for value in case.y], scale=True)] == close(expected)
    else:  # The new names put the classes in the opposite order.
        renamed = case.scores(y=["zyxwvuts"[label] for label in case.y], asked=case.asked[::-1], scale=True)
        assert renamed[::-1] == close(expected)


def test_scaled_columns_and_answers_may_have_any_units_and_origin(case):
    centred = case.kind is not OneClassSVM or case.parameters["kernel"] == "rbf"
    X, asked = (
        [[1e4 * a + 1.7e9 * centred, -1e-5 * b, 77 * rare, *rest] for a, b, rare, *rest in rows]
        for rows in (case.X, case.asked)
    )
    options = {"scale": True} if centred else {"scale": True, "gamma": 0.2}  # "scale" would see the columns' means.
    factor, offset = case.random.choice([(1e3, 0), (1e-4, 0), (1, 1e6)]) if case.kind is SVR else (1, 0)
    other = case.scores(X, [factor * value + offset for value in case.y], asked=asked, **options)
    assert [(score - offset) / factor for score in other] == close(case.scores(**options))


@pytest.mark.parametrize("options", [{"scale": True}, {"gamma": 0.2}], ids=["scaled", "gamma"])
def test_a_whole_weight_is_so_many_repeats(case, options):
    weights = [case.random.choice([1, 1, 2, 9 if rare else 3]) for _, _, rare, *_ in case.X]
    X, y = zip(*[(row, answer) for row, answer, weight in zip(case.X, case.y, weights) for _ in range(weight)])
    assert case.scores(weights=weights, **options) == close(case.scores(X, y, **options))


@pytest.mark.parametrize("options", [{"scale": True}, {"gamma": 0.2}], ids=["scaled", "gamma"])
def test_a_vanishing_weight_is_no_row(case, options):
    wild = [50.0, -50.0, 50.0, 5.0, 9.0], 9999 if case.kind is SVR else case.y[0]
    weights = [1] * len(case.X) + [1e-14]
    model = case.fit(case.X + [wild[0]], case.y + [wild[1]], weights, **options)
    assert_same_machines(case, model, case.fit(**options))


def test_a_factor_on_all_the_weights_is_one_on_C(case):
    weights = [case.random.uniform(0.2, 3) for _ in case.X]
    heavier = case.scores(weights=[8 * weight for weight in weights], scale=True)
    if case.kind is OneClassSVM:  # It has no C, so its scores grow instead.
        assert [score / 8 for score in heavier] == close(case.scores(weights=weights, scale=True))
    else:
        assert heavier == close(case.scores(weights=weights, scale=True, C=8 * case.parameters["C"]))


def test_class_weights_are_row_weights_that_leave_the_scaling_alone(case):
    X = standardised([row[:2] for row in case.X])
    y = [int(a > 0) for a, _ in X]
    parameters = {name: value for name, value in case.parameters.items() if name != "nu"}
    by_class = SVC(class_weight={1: 5}, scale=True, **parameters).fit(X, y)
    by_row = SVC(**parameters).fit(X, y, [1 + 4 * label for label in y])
    assert scores(by_class, X) == close(scores(by_row, X))


def test_rows_that_support_nothing_can_be_left_out(case):
    model = case.fit(gamma=0.2)
    weights = [int(i in model.support_) for i in range(len(case.X))]
    changes = {"nu": model.nu * len(weights) / sum(weights)} if case.kind is OneClassSVM else {}
    assert_same_machines(case, case.fit(weights=weights, gamma=0.2, **changes), model)


def test_a_rows_answer_is_the_same_alone_in_a_batch_after_load_and_after_another_fit(case):
    options = {"probability": True} if case.kind is SVC else {}
    model = case.fit(scale=True, **options)
    asked = case.form(case.asked + [[1e3, 0, 0, 1, -4]])
    refitted = copy.deepcopy(model).fit(X6, [0, 0, 1, 1, 2, 2]).fit(case.form(case.X), case.y)
    for method in {"predict", "decision_function", "predict_proba"} & set(dir(model)):
        expected = getattr(model, method)(asked)
        for twin in model, case.kind.loads(model.dumps()), refitted:
            assert [getattr(twin, method)([row])[0] for row in asked[::-1]] == expected[::-1]


def clusters(r, sizes, width=2):
    y = [label for label, size in enumerate(sizes) for _ in range(size)]
    return [[r.gauss(3 * (label >> k & 1), 1) for k in range(width)] for label in y], y


@pytest.mark.parametrize("sizes", [[50, 50], [85, 15], [34] * 3, [12] * 8], ids=str)
@pytest.mark.parametrize(
    "parameters",
    [{"kernel": "linear"}, {"kernel": "linear", "C": 0.01}, {"kernel": "poly", "degree": 2, "gamma": 0.1}, {}],
    ids=str,
)
def test_a_far_row_costs_probabilities_little_more_accuracy_than_it_costs_the_plain_model(sizes, parameters):
    """Where it ruins the plain model too, which of the two does better is luck. So there the law is of the mean."""
    r = random.Random(f"{sizes}{parameters}{SEED}")
    X, y = clusters(r, sizes, width=3)
    new = clusters(r, [2 * size for size in sizes], width=3)
    models = [SVC(probability=p, **parameters) for p in (False, True)]
    before = [model.fit(X, y).score(*new) for model in models]
    extra_costs = []
    for far in -9999, -100, 100, 9999:
        spoilt = copy.deepcopy(X)
        r.choice(spoilt)[0] = far
        plain, calibrated = (model.fit(spoilt, y).score(*new) for model in models)
        extra_costs.append(min(plain, before[1]) - calibrated)
        assert extra_costs[-1] <= 0.05 or plain < before[0] - 0.05
    assert sum(extra_costs) / 4 <= 0.05


@pytest.mark.parametrize("form", [list, as_dicts])
@pytest.mark.parametrize("width", [1, 2, 4, 20])
@pytest.mark.parametrize(
    ("common", "rare"), [((40, 3), (40, 3)), ((200, 1), (10, 21)), ((150, 1), (5, 30)), ((100, 2), (50, 4))], ids=str
)
def test_copying_rows_of_noise_does_not_lift_a_held_out_score(common, rare, width, form):
    """Each class has so many different rows, so many times each."""
    r = random.Random(f"{common}{rare}{width}{SEED}")
    rows = []
    for label, (count, times) in enumerate([common, rare]):
        rows += [(row, label) for row in noise(count, width, r.random())] * times
    X, y = zip(*r.sample(rows, len(rows)))
    model = tune(SVC(C=10), form(map(list, X)), y, grid={"gamma": [0.1, 1e6]})
    assert {point["gamma"]: score for point, score in model.cv_results_}[1e6] < 0.65


# Small inputs that break other SVMs ---------------------------------------------------------------


def test_signs_are_scikit_learns():
    model = exact().fit(X4, y4)
    assert (model.dual_coef_, model.intercept_, model.coef_) == ([[-0.5, 0.5]], [-2], [[1]])
    assert (model.support_, model.support_vectors_, model.n_features_in_) == ([1, 2], [[1], [3]], 1)
    assert model.predict([[2], [1.999]]) == [1, 0]


@pytest.mark.parametrize(("unit", "C", "tol"), [(1, 1e6, 1e-8), (1e4, 1, 1e-3)])
def test_a_huge_C_or_unscaled_rows_take_tens_of_steps(unit, C, tol):
    model = exact(C=C, tol=tol, max_iter=100).fit([[0], [unit], [2 * unit], [3 * unit]], [0, 1, 0, 1])
    assert line(model) == approx([2 / 3 / unit, -1], rel=1e-5)
    assert model.n_iter_ < 100


def test_a_tol_below_rounding_ends_with_an_error_that_names_the_gap():
    with pytest.raises(ValueError, match="gap of .* scale=True or a smaller C or a larger tol"):
        exact(tol=1e-14).fit([[0], [1e4], [2e4], [3e4]], [0, 1, 0, 1])
    with pytest.raises(ValueError, match="gap of"):  # A zero diagonal hides the noise, so only the stall shows.
        SVC(kernel=lambda a, b: -math.dist(a, b), tol=1e-30).fit(*blobs())


def test_a_hopeless_fit_stops_after_a_fair_try():
    reports = []

    def count(progress):
        reports.append(progress)
        assert len(reports) < 300

    with pytest.raises(ValueError, match="gap of 2"):
        SVC(kernel="linear", verbose=count).fit(*dollars(200, 1e6))
    assert len(reports) >= 16


@pytest.mark.parametrize(
    ("model", "cures"),
    [
        (SVC(kernel="linear"), "scale=True or a smaller C or a larger tol"),
        (SVC(kernel="linear", scale=True), "a smaller C or a larger tol"),
        (SVC(kernel="poly", scale=True), "a smaller degree or gamma or a smaller C or a larger tol"),
        (SVC(), "a smaller C or a larger tol"),
        (SVR(), "scale=True or a smaller C or a larger tol"),
        (OneClassSVM(), "a larger tol"),
    ],
    ids=repr,
)
def test_a_refusal_names_only_the_cures_that_apply(model, cures):
    with pytest.raises(ValueError, match=f"; use {cures}$"):
        model.set_params(tol=1e-30).fit(*blobs())


@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_a_detector_that_timestamps_defeat_is_told_to_take_the_offset_off(kernel):
    X = [[1.7e9 + i, *row] for i, row in enumerate(blobs()[0])]
    with pytest.raises(ValueError, match="large offsets taken off"):
        OneClassSVM(kernel=kernel, scale=True, gamma=1).fit(X)
    assert OneClassSVM(kernel=kernel, scale=True, gamma=1).fit([[time - 1.7e9, *row] for time, *row in X]).converged_


def test_a_kernel_that_rounding_has_emptied_is_refused():
    with pytest.raises(ValueError, match="scale=True"):
        SVC(kernel="poly", degree=2, gamma=0.5).fit([[1, 2e9], [2, 2e9]], [0, 1])


def test_an_offset_does_no_harm_to_a_linear_model():
    X = [[x + 100000] for [x] in X4]
    assert line(exact().fit(X, y4)) == approx([1, -100002], abs=1e-9)
    assert exact().fit(as_dicts(X), y4).decision_function(as_dicts(X)) == approx([-2, -1, 1, 2])


@pytest.mark.parametrize("rows", [list, as_dicts])
def test_timestamps_do_no_harm_to_rbf(rows):
    X = rows([[1700000001], [1700000004]])
    assert SVC(gamma=0.5).fit(X, [0, 1]).decision_function(X) == approx([-0.988891, 0.988891], abs=1e-6)


def test_a_huge_value_that_a_linear_model_ignores_does_no_harm():
    X, y = blobs(60, classes=3, spread=2)
    model = SVC(kernel="linear").fit([row + [0] for row in X], y)
    assert model.predict([row + [1.7e18] for row in X]) == model.predict([row + [0] for row in X])


def test_one_large_column_does_no_harm_to_poly():
    X = [[1, 20000], [2, 20000]]
    assert SVC(kernel="poly", degree=2, gamma=0.5).fit(X, [0, 1]).decision_function(X) == approx([-1, 1], abs=1e-5)


def test_overflow_suggests_scaling():
    with pytest.raises(ValueError, match="scale=True"):
        SVC(kernel="poly", degree=60, gamma=1).fit([[1e3], [2e3], [3e3], [4e3]], y4)
    with pytest.raises(ValueError, match="scale=True"):
        SVC().fit([[x * 1e200] for [x] in X4], y4)
    assert SVC(scale=True).fit([[x * 1e200] for [x] in X4], y4).predict([[0], [4e200]]) == [0, 1]
    with pytest.raises(ValueError, match=r"X\[1\].*overflows"):
        SVC(kernel="poly").fit(X4, y4).predict([[1], [1e200]])


def test_gamma_follows_the_variance_of_all_entries():
    assert SVC().fit([[0, 10], [2, 12]], [0, 1]).gamma_ == approx(1 / 52)
    assert SVC().fit([{1: 10}, {0: 2, 1: 12}], [0, 1]).gamma_ == approx(1 / 52)
    assert SVC().fit([[0.1]] * 3, [0, 1, 1]).gamma_ == 1
    assert SVC(gamma="auto").fit([[0, 10], [2, 12]], [0, 1]).gamma_ == 0.5


def test_a_constant_column_is_not_scaled_up():
    padded = [row + [0.3 if i % 2 else 0.1 + 0.2, 7] for i, row in enumerate(X4)]
    model = exact("rbf", gamma=1, scale=True)
    assert model.fit(padded, y4).decision_function([[2.5, 0.3, 7]]) == approx(
        model.fit(X4, y4).decision_function([[2.5]])
    )


def test_negative_eta_moves_to_an_end_of_the_segment():
    model = exact("sigmoid", gamma=1).fit([[1], [2]], [0, 1])
    assert model.dual_coef_ == [[-1, 1]] and model.intercept_ == approx([-0.118868], abs=1e-6)


def test_duplicate_rows_move_to_an_end_of_the_segment():
    assert line(exact().fit([[0], [2], [2], [4]], y4)) == approx([0.5, -1])


def test_with_no_free_multiplier_the_bias_is_the_midpoint():
    assert line(exact(C=0.01).fit([[0], [1], [3], [10]], y4)) == approx([0.12, -0.6])


def test_rows_and_classes_of_zero_weight_are_dropped():
    for first in 9, math.nan:
        model = exact().fit([[first]] + X4, [0] + y4, [0, 1, 1, 1, 1])
        assert (line(model), model.support_, model.gamma_) == ([1, -2], [2, 3], exact().fit(X4, y4).gamma_)
    for model in exact().fit(X6, y6, [0, 0, 1, 1, 1, 1]), exact(class_weight={"a": 0}).fit(X6, y6):
        assert model.predict([[4], [9]]) == model.classes_ == ["b", "c"]


def test_class_weights_multiply_C():
    X, y = [[1]] * 3, [0, 0, 1]
    assert exact(class_weight={0: 1, 1: 3}).fit(X, y).decision_function(X) == approx([1] * 3)
    assert exact().fit(X, y).decision_function(X) == approx([-1] * 3)
    assert exact(class_weight="balanced").fit(X, y).dual_coef_ == [[-0.75, -0.75, 1.5]]
    with pytest.raises(ValueError, match="class_weight has the key '1'"):
        exact(class_weight={0: 1, "1": 3}).fit(X, y)


def test_tied_votes_go_by_score():
    model = exact(C=100).fit([[6, 6], [5, 4], [4, 0], [3, 1], [2, 0], [1, 4]], y6)
    assert model.decision_function([[2, 5]])[0] == approx([1.046832, 1.105263, 0.871795], abs=1e-6)
    assert model.predict([[2, 5]]) == ["b"]


@pytest.mark.parametrize("labels", [(False, True), (1.0, 2.0), ("10", "9"), (-(2**70), 3), ("é", "😀")])
def test_labels_keep_their_value_and_type(labels):
    model = loads(exact(class_weight={labels[0]: 2}).fit(X4, [labels[k] for k in y4]).dumps())
    assert repr(model.predict([[0], [4]])) == repr(model.classes_) == repr(list(labels))
    assert repr(list(model.class_weight)) == repr([labels[0]])


def test_numpy_input_gives_plain_output():
    np = pytest.importorskip("numpy")
    model = exact(C=np.float32(2), degree=np.int64(2), class_weight={np.int64(1): np.float64(2)})
    model.fit(np.array(X4, dtype=np.float32), list(np.array(y4)), np.ones(4))
    for fitted in model, loads(model.dumps()):
        assert repr(fitted.predict(list(np.array(X4)))) == repr(y4)
        assert repr(fitted.decision_function(np.array([[3]])) + fitted.support_vectors_) == "[1.0, [1.0], [3.0]]"
    assert repr(loads(model.dumps()).class_weight) == "{1: 2.0}"
    with pytest.raises(ValueError, match="list of rows"):
        model.predict(np.array([1.0]))


def test_frames_and_their_records_are_interchangeable():
    pd = pytest.importorskip("pandas")
    frame, y = pd.DataFrame({"b": [0, 1, 3, 4], "a": [1.5, 0, 0, 1]}), pd.DataFrame({"y": list("xxyy")})
    expected = SVC().fit(frame.values, y).decision_function(frame.values)
    for rows in frame, frame.to_dict("records"), frame.itertuples(index=False):
        model = loads(SVC().fit(rows, y).dumps())
        for asked in frame, frame[["a", "b"]]:
            series = [row for _, row in asked.iterrows()]
            for X in asked, asked.to_dict("records"), asked.itertuples(index=False), series:
                assert model.decision_function(X) == approx(expected)
        with pytest.raises(ValueError, match="name 'c'"):
            model.predict(frame.rename(columns={"a": "c"}))
    numbered = pd.DataFrame(frame.values)
    assert SVC().fit(numbered, y).decision_function(numbered[[1, 0]].to_dict("records")) == approx(expected)
    assert SVC().fit([{0: 1}, {1: 1}], [0, 1]).predict(pd.DataFrame([[0, 1]], columns=[1, 0])) == [0]


class Frame:
    """As much of a frame as smo looks at."""

    def __init__(self, columns, rows):
        self.columns, self.rows = columns, rows

    def to_numpy(self):
        return self.rows


def test_a_frame_that_cannot_go_by_names_must_keep_its_order():
    frame = Frame(["a", "b"], [[0, 1], [1, 0]])
    model = loads(SVC(kernel=dot).fit(frame, [0, 1]).dumps(), dot)
    assert model.predict(frame) == [0, 1]
    with pytest.raises(ValueError, match="in that order"):
        model.predict(Frame(["b", "a"], frame.rows))
    twice = SVC().fit(Frame(["a", "a", "b"], [[0, 1, 0], [1, 0, 0]]), [0, 1])
    assert twice.predict(Frame(["a", "a", "b"], [[1, 0, 0]])) == [1]
    with pytest.raises(ValueError, match="two columns of one name"):
        twice.predict(Frame(["b", "a", "a"], [[0, 1, 0]]))
    with pytest.raises(ValueError, match="cannot go by names"):
        twice.predict([{"a": 1, "b": 0}])


def test_a_hard_margin_is_refused_with_a_C_that_gives_it():
    with pytest.raises(ValueError, match="large C, such as 1e10, gives a hard margin"):
        SVC(C=math.inf).fit(X4, y4)
    X, y = blobs(spread=0.2)
    for kernel in "linear", "rbf":
        assert min(map(abs, scores(SVC(C=1e10, kernel=kernel).fit(X, y), X))) == approx(1, abs=2e-3)


def test_the_model_keeps_its_scaling():
    X = [[1000], [1100], [1300], [1400]]
    assert loads(SVC(scale=True).fit(X, y4).dumps()).predict(X) == y4
    X, y = blobs()
    X = [[100 * a + 5, b, c / 50] for a, b, c in X]
    model = exact(scale=True).fit(X, y)
    assert scores(model, X) == approx([dot(model.coef_[0], row) + model.intercept_[0] for row in X])
    assert scores(model, X) == approx(scores(exact().fit(standardised(X), y), standardised(X)), abs=1e-6)


@pytest.mark.parametrize(("X", "message"), [([[1, 2]], r"X\[0\] has 2 features"), ([1], "list of rows")])
def test_rows_of_the_wrong_width_are_refused(X, message):
    with pytest.raises(ValueError, match=message):
        exact().fit(X4, y4).predict(X)


@pytest.mark.parametrize(
    ("X", "y", "weights", "error", "message"),
    [
        ([], [], None, ValueError, "X has no rows"),
        ([[], []], [0, 1], None, ValueError, "no features"),
        (X4, [1] * 4, None, ValueError, "two classes"),
        (X4, [0, 1], None, ValueError, "y has 2 entries, but X has 4 rows"),
        (X4, y4, [1], ValueError, "sample_weight has 1 entries, but X has 4 rows"),
        (X4, None, None, TypeError, "y must be a list"),
        ({"a": [0, 1]}, [0, 1], None, TypeError, "X must be a list"),
        ([[1], [2, 3]], [0, 1], None, ValueError, r"X\[1\] has 2 features"),
        ([[1], {0: 2}], [0, 1], None, TypeError, r"X\[1\] must be a list"),
        ([{"a": 1}, [2]], [0, 1], None, TypeError, r"X\[1\] must be a dict"),
        (["ab", "cd"], [0, 1], None, TypeError, r"X\[0\] must be a list"),
        *[([[1, 2], [3, v]], [0, 1], None, ValueError, r"X\[1\]\[1\] is") for v in (math.nan, math.inf, 10**400)],
        *[([[1, 2], [3, v]], [0, 1], None, TypeError, r"X\[1\]\[1\] is") for v in (None, "4")],
        ([{"a": 1}, {"a": math.nan}], [0, 1], None, ValueError, r"X\[1\]\['a'\] is nan"),
        ([{"a": 1}, {1.5: 1}], [0, 1], None, TypeError, r"X\[1\] has the name 1.5"),
        (X4, y4, [1, -1, 1, 1], ValueError, r"sample_weight\[1\] is -1"),
        (X4, y4, [0] * 4, ValueError, "zero for every row"),
        (X4, y4, [1e308] * 4, ValueError, "sum overflows"),
        (X4, [0, 0, "1", "1"], None, ValueError, r"y\[2\] is '1' but y\[0\] is 0"),
        (X4, [0, 0, True, True], None, ValueError, r"y\[2\] is True"),
        (X4, [0, 0, None, 1], None, TypeError, r"y\[2\] is None"),
        (X4, [[0, 1]] * 4, None, TypeError, r"y\[0\] is \[0, 1\]"),
        (X4, [0.0, 0.0, math.nan, 1.0], None, ValueError, r"y\[2\] is nan; it must be a finite"),
        ([[0], [1]], [0.2, 0.7], None, ValueError, r"y\[0\] is 0.2.*SVR"),
        ([[i] for i in range(1001)], range(1001), None, ValueError, "limit of 1000"),
    ],
)
def test_untrainable_input_names_its_place_and_leaves_the_model_whole(X, y, weights, error, message):
    model = exact().fit(X4, y4)
    before = model.dumps()
    with pytest.raises(error, match=message):
        model.fit(X, y, weights)
    assert model.dumps() == before


@pytest.mark.parametrize(
    "model",
    [
        *[SVC(C=v) for v in (0, math.inf)],
        *[SVC(random_state=v) for v in (-1, 0.5)],
        *[SVC(gamma=v) for v in (-1, "big")],
        *[SVC(class_weight=v) for v in ("even", {0: -1})],
        *[SVC(degree=1.5), SVC(coef0=math.nan), SVC(tol=0), SVC(max_iter=-2), SVC(cache_size=0), SVC(scale="no")],
        *[SVC(kernel="precomputed"), SVC(verbose="yes"), SVR(epsilon=-1), OneClassSVM(nu=0), OneClassSVM(nu=1.1)],
    ],
    ids=repr,
)
def test_fit_checks_every_parameter(model):
    with pytest.raises(ValueError, match=repr(model).split("(")[1].split("=")[0] + " is"):
        model.fit(X4, y4)


@pytest.mark.parametrize(("name", "value"), [("C", "1"), ("gamma", None), ("random_state", random.Random())])
def test_a_parameter_that_is_no_number_is_a_type_error(name, value):
    with pytest.raises(TypeError, match=f"{name} is"):
        SVC(**{name: value}).fit(X4, y4)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_model_without_support_vectors_works(kernel):
    model = loads(SVR(kernel=kernel, epsilon=1).fit([[0], [1], [2]], [5, 5, 5.6]).dumps())
    assert model.support_ == [] and model.predict([[7]]) == approx([5.3])


def test_one_class_works_at_the_ends_of_nu():
    X = [[x] for x in range(5)]
    assert OneClassSVM(gamma=0.1, nu=1e-4).fit(X).predict(X + [[9]]) == [1] * 5 + [-1]
    assert OneClassSVM(gamma=0.1, nu=1).fit(X).predict([[2], [9]]) == [1, -1]
    assert OneClassSVM().fit([[0.1, 7]] * 9).predict([[0.1, 7]]) == [1]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("nu", [0.001, 0.05, 0.5])
def test_one_class_flags_at_most_a_share_nu(kernel, nu):
    X, _ = blobs(200)
    model = OneClassSVM(kernel=kernel, nu=nu).fit(X)
    assert model.predict(X).count(-1) <= nu * 200 <= len(model.support_)


def test_one_class_stopped_early_still_flags_a_far_row():
    assert OneClassSVM(nu=0.1, max_iter=1).fit(blobs(200)[0]).predict([[50, 50, 50]]) == [-1]


def test_a_small_nu_or_tiny_targets_do_not_hide_behind_tol():
    X, y = wave()
    rough, fine = (scores(OneClassSVM(nu=1e-5, tol=tol).fit(X), X) for tol in (1e-3, 1e-9))
    assert rough == approx(fine, abs=2 * 1e-3 * (1e-5 * len(X)))  # Scores are at most nu * rows.
    tiny = [value * 1e-6 for value in y]
    assert SVR(C=1e-6, epsilon=1e-7).fit(X, tiny).score(X, tiny) == approx(SVR().fit(X, y).score(X, y), abs=1e-3)


def test_any_fit_is_repeatable_under_any_hash_seed():
    script = """import random, smo
rng = random.Random(0)
X = [{word: int(word) / 7 for word in {str(rng.randrange(90)) for _ in range(5)}} for _ in range(60)]
y, state = [rng.choice("abc") for _ in X], random.getstate()
for kernel in "linear", "rbf":
    print(smo.tune(smo.SVC(kernel=kernel, probability=True), X, y, grid={"C": [1, 2], "scale": [False, True]}).dumps())
assert random.getstate() == state"""
    outputs = {
        subprocess.check_output([sys.executable, "-S", "-c", script], cwd=ROOT, env={**os.environ, "PYTHONHASHSEED": s})
        for s in "12"
    }
    assert len(outputs) == 1


def peak_and_left(work):
    tracemalloc.start()
    try:
        work()
        gc.collect()
        return tracemalloc.get_traced_memory()[::-1]
    finally:
        tracemalloc.stop()


def test_memory_stays_flat_over_a_thousand_fits():
    model = SVC()
    _, left = peak_and_left(lambda: all(model.fit(X4, y4) for _ in range(1000)))
    assert left < 100 * 1000  # One leaked model a fit would be thousands of bytes each.


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_a_cache_of_two_rows_gives_the_same_model_in_less_memory(kernel):
    X, y = blobs(300, classes=3, spread=3)
    small, large = SVC(kernel=kernel, cache_size=0.01), SVC(kernel=kernel)
    assert peak_and_left(lambda: small.fit(X, y))[0] < peak_and_left(lambda: large.fit(X, y))[0] / 2
    assert (small.dual_coef_, small.intercept_) == (large.dual_coef_, large.intercept_)


# Right by default ---------------------------------------------------------------------------------


def test_a_wild_answer_of_next_to_no_weight_does_not_spoil_a_scaled_regression():
    X, y = [[i / 10] for i in range(60)], [math.sin(i / 10) for i in range(60)]
    assert SVR(scale=True).fit(X, y[:30] + [9999] + y[31:], [1] * 30 + [1e-9] + [1] * 29).score(X, y) > 0.985


def test_measurements_may_be_weighted_by_one_over_their_variance():
    r = random.Random(0)
    X, truth = [[i / 30] for i in range(200)], [math.sin(i / 30) for i in range(200)]
    errors = [50 if r.random() < 0.15 else 0.1 for _ in X]
    y = [value + r.gauss(0, error) for value, error in zip(truth, errors)]
    assert SVR(scale=True).fit(X, y, [1 / error**2 for error in errors]).score(X, truth) > 0.95


def test_a_heavy_row_of_many_names_does_not_fill_in_all_the_others():
    X = [{f"{i}.{k}": 2.0 for k in range(500 if i == 0 else 2)} for i in range(40)]
    model = SVC(scale=True).fit(X, [i % 2 for i in range(40)], [1000] + [1] * 39)
    assert not any(json.loads(model.dumps())["shift"])


def test_outliers_do_not_set_the_unit_of_tol():
    r = random.Random(0)
    X = [[r.lognormvariate(3, 2), r.lognormvariate(3, 2)] for _ in range(500)]
    assert 245 <= OneClassSVM(kernel="poly").fit(X).predict(X).count(-1) <= 250


def test_one_class_ends_where_the_origin_is_one_of_the_rows():
    X = [[0, 0]] * 9 + blobs(20, width=2)[0]
    assert OneClassSVM(kernel="linear", nu=0.1, tol=1e-6).fit(X).predict([[0, 0]]) == [1]


@pytest.mark.parametrize("kernel", ["linear", "poly", dot])
@pytest.mark.parametrize("seed", range(10))
def test_scaling_does_not_hide_the_origin_from_one_class(seed, kernel):
    r = random.Random(seed)
    X = [[r.gauss(10, 1), r.gauss(10, 1)] for _ in range(200)]
    assert OneClassSVM(kernel=kernel, nu=0.1, scale=True).fit(X).predict([[0, 0], [10, 10]]) == [-1, 1]


def test_scaling_leaves_a_column_of_0_and_1_alone():
    rows, y = [{"x": i / 20, "paved": i != 100} for i in range(200)], [i / 2 for i in range(200)]
    model = SVR(scale=True).fit(rows, y)
    near, far = model.predict([{"x": 1, "paved": 0}, {"x": 9, "paved": 0}])
    assert far - near > 30
    as_lists = SVR(scale=True).fit([[row["paved"], row["x"]] for row in rows], y)
    assert as_lists.predict([[0, 1], [0, 9]]) == approx([near, far])
    sparse_rows = [{name: value for name, value in row.items() if value} for row in rows]
    assert SVR(scale=True).fit(sparse_rows, y).predict([{"x": 1}, {"x": 9}]) == approx([near, far])


@pytest.mark.parametrize("kernel", KERNELS[:3])
def test_a_multiplier_that_is_free_only_by_rounding_does_not_fix_the_bias(kernel):
    for seed in range(12):
        X, _ = blobs(40 + 5 * seed, width=8, seed=seed)
        model = SVC(kernel=kernel, C=0.7, scale=True).fit(X * 2, [0] * len(X) + [1] * len(X))
        assert model.intercept_ == approx([0], abs=1e-6)


@needs_data
def test_pimas_rows_with_both_labels_have_the_midpoint_as_their_bias():
    X = dense("pima-indians-diabetes.csv")[0][:110]
    for rows, y in (X * 2, [0] * 110 + [1] * 110), ([row for row in X for _ in "ab"], [0, 1] * 110):
        assert SVC(scale=True).fit(rows, y).intercept_ == approx([0], abs=1e-6)


@pytest.mark.parametrize("kernel", ["rbf", dot])
def test_rows_are_copied_as_they_come(kernel):
    def refilled():
        row = [0]
        for [row[0]] in X4:
            yield row

    expected = exact(kernel).fit(X4, y4).decision_function(X4)
    assert exact(kernel).fit(refilled(), y4).decision_function(refilled()) == expected
    X = copy.deepcopy(X4)
    model = exact(kernel).fit(X, y4)
    X[1][0] = model.support_vectors_[1][0] = 99
    assert model.decision_function(X4) == expected


def test_nested_rows_of_a_kernel_function_are_copied_too():
    X = [{"words": [set(word)]} for word in ["aba", "abba", "xyz", "zzy"]]
    model = SVC(kernel=lambda a, b: len(a["words"][0] & b["words"][0])).fit(X, y4)
    before = model.decision_function([{"words": [set("ax")]}, {"words": [set("ab")]}])
    for row in X:
        row["words"][0].clear()
    assert model.decision_function([{"words": [set("ax")]}, {"words": [set("ab")]}]) == before


def test_a_namedtuple_goes_by_its_fields():
    Row, Other = collections.namedtuple("Row", "b a"), collections.namedtuple("Row", "a b")
    X, y = blobs(width=2)
    expected = SVC().fit(X, y).decision_function(X)
    for rows in [Row(*row) for row in X], [{"b": b, "a": a} for b, a in X], Frame(["b", "a"], X):
        model = loads(SVC().fit(rows, y).dumps())
        for asked in [Other(a, b) for b, a in X], [{"a": a, "b": b} for b, a in X], Frame(["b", "a"], X):
            assert model.decision_function(asked) == approx(expected)
        assert model.decision_function(Frame(["a", "b"], [row[::-1] for row in X])) == approx(expected)
    assert SVC().fit(X, y).decision_function([Row(*row) for row in X]) == expected
    assert SVC().fit([Row(*row) for row in X], y).decision_function(X) == expected


def selected(columns, X):
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    database.execute("create table t (a, b)")
    database.executemany("insert into t values (?, ?)", X)
    rows = database.execute(f"select {columns} from t").fetchall()
    database.close()
    return rows


def test_a_databases_rows_go_by_their_names():
    X, y = blobs(width=2)
    expected = SVC().fit(X, y).decision_function(X)
    mixed = selected("a, b", X[:9]) + selected("b, a", X[9:])
    for rows in Frame(["a", "b"], X), [{"a": a, "b": b} for a, b in X], selected("b, a", X), mixed:
        model = loads(SVC().fit(rows, y).dumps())
        assert model.decision_function(selected("b, a", X)) == approx(expected) == model.decision_function(mixed)
        for columns, message in ("a, b as c", "name 'c'"), ("a, a", "two columns of one name"):
            with pytest.raises(ValueError, match=message):
                model.predict(selected(columns, X))
    words = SVC().fit([{"a": 1}, {"b": 1}], [0, 1])
    assert words.predict(selected("b, a", [[1, 0], [0, 1]])) == [0, 1]


def test_sqlalchemys_rows_go_by_their_names_whatever_those_are():
    sqlalchemy = pytest.importorskip("sqlalchemy")
    for name in "items", "columns", "keys", "tolist":
        model = SVC().fit([{name: 0, "b": 1}, {name: 1, "b": 0}], [0, 1])
        with sqlalchemy.create_engine("sqlite://").connect() as database:
            for columns in f'1 as "{name}", 0 as b', f'0 as b, 1 as "{name}"':
                assert model.predict(database.execute(sqlalchemy.text(f"select {columns}")).all()) == [1]


def test_pyodbcs_rows_go_by_their_names():
    class Row(collections.UserList):
        cursor_description = (("items", int, None, 10, 10, 0, True), ("b", int, None, 10, 10, 0, True))
        items = property(lambda row: row[0])

    assert SVC().fit(Frame(["b", "items"], [[1, 0], [0, 1]]), [0, 1]).predict([Row([1, 0])]) == [1]
    assert SVC().fit([Row([0, 1]), Row([1, 0])], [0, 1]).predict([{"b": 0, "items": 1}]) == [1]


def test_a_record_array_and_its_rows_go_by_their_names():
    np = pytest.importorskip("numpy")
    X, y = blobs(width=2)
    expected = SVC().fit(X, y).decision_function(X)
    swapped = np.array([(b, a) for a, b in X], dtype=[("b", float), ("a", float)])
    for rows in Frame(["a", "b"], X), swapped, list(swapped):
        for asked in swapped, swapped.view(np.recarray), list(swapped), swapped[["a", "b"]], Frame(["a", "b"], X):
            assert SVC().fit(rows, y).decision_function(asked) == approx(expected)


def test_a_subclass_may_have_its_own_constructor():
    class Strict(SVC):
        def __init__(self):
            super().__init__(C=100)

    assert Strict().fit(X4, y4).dumps() == SVC(C=100).fit(X4, y4).dumps()


def test_any_finite_cache_size_will_do():
    assert SVC(cache_size=1e308).fit(X4, y4).predict(X4) == y4


def test_y_may_be_one_column():
    assert exact().fit(X4, [[label] for label in y4]).score(X4, [(label,) for label in y4]) == 1
    assert SVR().fit(X4, X4).predict(X4) == SVR().fit(X4, flat(X4)).predict(X4)


def test_what_iterates_by_columns_is_never_transposed():
    class ByColumns:
        columns = [[0, 1], [5, 9]]

        def __iter__(self):
            return iter(self.columns)

    with pytest.raises(TypeError, match="X must be a list"):
        SVC().fit(ByColumns(), [0, 1])


def test_a_pyarrow_table_is_read_by_rows():
    pa = pytest.importorskip("pyarrow")
    table = pa.table({"b": [0, 1], "a": [5, 9]})
    model = SVC().fit(table, pa.array(["x", "y"]))
    assert model.support_vectors_ == table.to_pylist() and model.predict(table.select(["a", "b"])) == ["x", "y"]


def test_the_values_that_were_checked_are_the_ones_that_train():
    model = SVC(cache_size=Decimal(10), C=Decimal(2), tol=Fraction(1, 1000), max_iter=99.0, degree=Decimal(2))
    model.set_params(verbose=lambda _: model.set_params(C=7, kernel="poly", probability=True)).fit(X6, y6)
    assert model.dumps() == SVC(cache_size=10.0, C=2.0, max_iter=99.0, degree=2.0).fit(X6, y6).dumps()


def test_any_mapping_serves_as_one():
    weights, grid = MappingProxyType({"a": 2}), MappingProxyType({"C": (3,)})
    rows = [MappingProxyType({"x": x}) for [x] in X6]
    best = tune(SVC(class_weight=weights), rows, y6, grid=grid, folds=2)
    assert loads(best.dumps()).class_weight == {"a": 2} and best.predict(rows) == y6


# Wide rows, many classes and memory ---------------------------------------------------------------


def counting_kernel(calls):
    return lambda a, b: calls.append(1) or math.exp(-(math.dist(a, b) ** 2) / 20)


def test_no_costly_kernel_value_is_worked_out_twice():
    calls, (X, y) = [], blobs(120, classes=12, width=30, spread=4)
    model = SVC(kernel=counting_kernel(calls), probability=True).fit(X, y)
    assert len(model.support_) == 120 and len(calls) <= 0.55 * 120 * 120
    assert scores(model, X) == approx(scores(SVC(gamma=1 / 20).fit(X, y), X), abs=1e-6)


@pytest.mark.parametrize("kernel", KERNELS)
def test_wide_rows_of_many_classes_reach_their_optimum(kernel):
    X, y = blobs(48, classes=8, width=100, spread=6)
    model = SVC(kernel=kernel).fit(X, y)
    certify(model, X, y, [1] * 48)
    assert '"weights"' not in model.dumps()


def test_the_cache_drops_the_strip_that_was_used_longest_ago():
    calls = []
    points = smo._Dense([[k] for k in range(100)])
    cache = smo._Cache(smo._Kernel(SVC(kernel=counting_kernel(calls)), 1.0), [points], budget=3.8 * 112)
    for p in 0, 1, 2, 0, 3:  # There is room for three.
        cache.strip(0, p, 0)
    calls.clear()
    for p in 0, 2, 3:
        cache.strip(0, p, 0)
    assert not calls
    assert cache.strip(0, 1, 0) == approx([math.exp(-((k - 1) ** 2) / 20) for k in range(100)]) and calls


def test_the_working_set_counts_against_cache_size():
    X, y = blobs(330, width=10, spread=9)  # Nearly all its multipliers are free.
    small = SVR(C=1000, cache_size=1, max_iter=1200)
    assert peak_and_left(lambda: small.fit(X, y))[0] < 1.4e6  # with 0.4 MB for the rows and the model


def test_a_linear_model_of_many_classes_and_names_stays_small():
    rng = random.Random(0)
    X = [{rng.randrange(10**6): 1.0 for _ in range(60)} for _ in range(120)]
    y = [i % 60 for i in range(120)]
    text = SVC(kernel="linear").fit(X, y).dumps()
    peak, _ = peak_and_left(lambda: loads(text).predict(X[:1]))
    assert peak < 10e6 and loads(text).predict(X) == y  # Weight vectors for its 1,770 pairs would take 80 MB.


def test_weight_vectors_that_would_swell_the_file_are_left_out():
    rng = random.Random(0)
    X = [{rng.randrange(10**6): 1.0 for _ in range(40)} for _ in range(700)]
    assert '"weights"' not in SVC(kernel="linear", max_iter=60).fit(X, [i % 14 for i in range(700)]).dumps()
    assert '"weights"' in SVC(kernel="linear").fit(X[:90], [i % 3 for i in range(90)]).dumps()


def test_the_kernel_values_between_two_classes_go_when_their_machine_is_done():
    X, y = blobs(300, classes=20, spread=5)
    peak, _ = peak_and_left(lambda: SVC(max_iter=9).fit(X, y))
    assert peak < 2e6  # Its whole kernel matrix would take over 6 MB.


def test_coef_is_there_even_where_the_model_keeps_no_weights():
    X, y = blobs(12, classes=6, width=20)
    model = SVC(kernel="linear", scale=True).fit(X, y)
    assert '"weights"' not in model.dumps()
    wins = [0] * 6
    for (a, b), w, bias in zip(combinations(range(6), 2), model.coef_, model.intercept_):
        wins[b if dot(w, X[3]) + bias > 0 else a] += 1
    assert wins == [round(score) for score in model.decision_function([X[3]])[0]]


def test_a_huge_dual_coef_is_refused_and_says_where_to_look(monkeypatch):
    model = exact().fit(X6, y6)
    monkeypatch.setattr(smo, "_MOST_ENTRIES", 2)
    for name in "dual_coef_", "coef_":
        with pytest.raises(ValueError, match=f'^{name} would have .* limit of 2.*"terms"'):
            getattr(model, name)


def test_predict_is_the_largest_of_the_votes_even_where_no_class_wins_every_duel():
    X, y = blobs(90, classes=9, spread=4)
    model = SVC(kernel="linear").fit(X, y)
    votes = model.decision_function(X)
    assert model.predict(X) == [row.index(max(row)) for row in votes]
    assert {round(max(row)) for row in votes} >= {7, 8}


# The interface ------------------------------------------------------------------------------------


def test_parameters_can_be_read_set_and_shown():
    model = SVC(C=2).set_params(kernel="poly")
    assert repr(model) == "SVC(C=2, kernel='poly')" and repr(SVR()) == "SVR()"
    assert SVC(**model.get_params()).get_params() == model.get_params()
    with pytest.raises(ValueError, match="no parameter 'nu'"):
        model.set_params(C=5, nu=1)
    assert model.C == 2


def test_the_score_of_a_regression_is_r_squared():
    model = SVR(epsilon=9).fit([[0], [1]], [1, 3])  # It always says 2.
    assert model.score([[0]] * 3, [0, 3, 6]) == approx(1 - (4 + 1 + 16) / 18)
    assert model.score([[0]] * 2, [0, 4], [3, 1]) == approx(1 - (3 * 4 + 4) / (3 * 1 + 9))
    assert (model.score([[0]] * 2, [2, 2]), model.score([[0]] * 2, [5, 5])) == (1, 0)


def test_n_support_counts_each_classes_vectors():
    X, y = blobs(90, classes=3, spread=2)
    model = loads(SVC().fit(X, y).dumps())
    assert model.n_support_ == [[y[i] for i in model.support_].count(label) for label in range(3)]
    assert len(set(model.n_support_)) == 3
    assert OneClassSVM(nu=1).fit(X).n_support_ == [90]


def test_an_unfitted_model_says_so():
    for call in (lambda: SVC().predict(X4), lambda: SVR().dumps()):
        with pytest.raises(ValueError, match="not fitted"):
            call()
    assert not hasattr(SVC(), "intercept_") and not hasattr(SVC().fit(X4, y4), "coef_")


def test_parameters_set_after_a_fit_wait_for_the_next():
    model = SVC().fit(X6, y6)
    before = model.dumps(), model.decision_function(X6), model.predict(X6)
    model.set_params(kernel="linear", probability=True, gamma=9)
    assert (model.dumps(), model.decision_function(X6), model.predict(X6)) == before


def test_changing_the_support_vectors_does_not_change_the_model():
    model = exact().fit(X4, y4)
    model.support_vectors_[0][0] = 99
    assert line(model) == [1, -2]


def test_any_iterable_will_do_and_score_takes_weights():
    model = exact().fit((tuple(row) for row in X4), iter(y4))
    assert model.predict(map(list, X4)) == y4 and model.predict([]) == []
    assert model.score(X4, [0, 0, 1, 0], [1, 1, 1, 5]) == 3 / 8
    with pytest.raises(TypeError, match="classes are"):
        model.score(X4, list("0011"))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_max_iter_stops_each_machine(kernel):
    model = SVC(kernel=kernel, max_iter=5).fit(*blobs(200, classes=3, spread=3))
    assert (model.n_iter_, model.converged_) == (15, False) and model.gap_ > model.tol


def test_the_gap_is_that_of_the_worst_machine_and_not_the_last():
    X, y = blobs(60, spread=3)
    model = SVC(kernel="linear", max_iter=5).fit(X + [[99, 99, 99], [-99, 99, 99]], y + [2, 3])
    assert model.gap_ == approx(SVC(kernel="linear", max_iter=5).fit(X, y).gap_) and not model.converged_


def test_progress_goes_to_standard_error_or_to_a_function(capsys):
    SVC().fit(X6, y6)
    assert capsys.readouterr() == ("", "")
    SVC(verbose=True).fit(X6, y6)
    out, err = capsys.readouterr()
    assert out == "" and "3 of 3 machines" in err and err.count("\n") == 1
    seen = []
    model = SVC(verbose=seen.append).fit(X6, y6)
    assert seen[0]["done"] == 0 and seen[-1] == {"done": 3, "total": 3, "steps": model.n_iter_, "gap": model.gap_}
    assert loads(model.dumps()).verbose is False
    seen.clear()
    SVC(verbose=seen.append, probability=True).fit(*blobs(classes=3, spread=3))
    assert [progress["steps"] for progress in seen] == sorted(progress["steps"] for progress in seen)


def test_an_interrupted_fit_leaves_the_earlier_model():
    def interrupt(progress):
        if progress["done"]:
            raise KeyboardInterrupt

    model = SVC().fit(X4, y4)
    with pytest.raises(KeyboardInterrupt):
        model.set_params(verbose=interrupt).fit(X6, y6)
    assert model.predict(X4) == y4


def shared_letters(a, b):
    return len(set(a) & set(b))


def test_a_kernel_function_takes_any_rows_and_is_passed_again_to_load():
    words = ["aba", "abba", "xyz", "zzy"]
    text = SVC(kernel=shared_letters).fit(words, y4).dumps()
    assert loads(text, kernel=shared_letters).predict(["bab", "xy"]) == [0, 1]
    with pytest.raises(ValueError, match="kernel function; pass that again"):
        loads(text)
    with pytest.raises(ValueError, match="has its own kernel"):
        loads(SVC().fit(X4, y4).dumps(), kernel=shared_letters)
    for kind in (set, tuple, lambda word: dict.fromkeys(map(ord, word))):
        with pytest.raises(ValueError, match="JSON would change"):
            SVC(kernel=shared_letters).fit(map(kind, words), y4).dumps()
    with pytest.raises(ValueError, match="kernel function.* is nan"):
        SVC(kernel=lambda a, b: math.nan).fit(words, y4)


@pytest.mark.parametrize("scale", [False, True])
def test_a_kernel_function_gives_the_model_of_its_built_in_twin(scale):
    X, y = blobs(classes=3)
    model = loads(exact(dot, scale=scale).fit(X, y).dumps(), dot)
    assert scores(model, X) == approx(scores(exact(scale=scale).fit(X, y), X), abs=1e-6)


def test_prediction_evaluates_each_support_vector_once():
    calls = []
    model = SVC(kernel=lambda a, b: calls.append(1) or dot(a, b)).fit(*blobs(classes=4))
    calls.clear()
    model.predict([[0, 0, 0]])
    assert len(calls) == len(model.support_)


def test_regression_evaluates_one_kernel_row_for_both_multipliers():
    calls, (X, y) = [], wave(400)
    model = SVR(kernel=lambda a, b: calls.append(1) or math.exp(-(math.dist(a, b) ** 2)), epsilon=0).fit(X, y)
    assert len(model.support_) == 400 and len(calls) < 1.5 * 400 * 400


def test_only_the_four_allowed_modules_are_imported_and_importing_only_defines():
    body = ast.parse((ROOT / "smo.py").read_text()).body
    run = [node for node in body if not (isinstance(node, ast.If) and node.test.id == "TYPE_CHECKING")]
    nodes = [node for top in run for node in ast.walk(top)]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert modules | {node.module for node in nodes if isinstance(node, ast.ImportFrom)} == {
        "json",
        "math",
        "os",
        "sys",
    }
    allowed = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)
    assert all(isinstance(node, allowed) for node in run[1:])


# Dict rows ----------------------------------------------------------------------------------------


def thin(count=80, width=120, seed=0):
    rng = random.Random(seed)
    X = [[rng.uniform(0.5, 2) * (rng.random() < 0.04 or k % count == i) for k in range(width)] for i in range(count)]
    return X, [int(sum(row[::2]) > sum(row[1::2])) for row in X]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("kind", [SVC, SVR, OneClassSVM])
def test_dict_rows_give_the_same_model_as_lists(kind, kernel):
    X, y = thin()
    if kernel == "rbf" or (kernel == "linear" and kind is not OneClassSVM):
        X = [row + [1.7e9 + i % 3] for i, row in enumerate(X)]
    model = kind(kernel=kernel, gamma=0.1)
    assert scores(model.fit(as_dicts(X), y), as_dicts(X)) == scores(model.fit(X, y), X)


def test_an_offset_in_a_rare_name_does_no_harm_to_rbf():
    X, y = thin()
    X = [row + [(1.7e9 + i % 4) * (i % 3 == 0)] for i, row in enumerate(X)]
    certify(exact("rbf", gamma=0.1).fit(as_dicts(X), y), X, y, [1] * len(X))


def test_an_unseen_name_adds_to_the_distance():
    model = exact("rbf", gamma=0.5).fit([{1: 1}, {1: -1}], [1, 0])
    assert model.decision_function([{1: 1}, {1: 1, 2: 1}]) == approx([0.864665, 0.524446], abs=1e-6)
    X, y = thin()
    model, row = SVC(gamma=0.5).fit(as_dicts(X), y), as_dicts(X)[0]
    near, far = (score - model.intercept_[0] for score in model.decision_function([row, {**row, 900: 1, 901: 1}]))
    assert far == approx(near * math.exp(-1))


def test_names_are_checked_where_a_slip_is_likely():
    table = loads(SVC().fit([{"a": 0, "b": 1}, {"a": 1, "b": 0}], [0, 1]).dumps())
    numbered = loads(SVC().fit([{1: 1}, {2: 1}], [0, 1]).dumps())
    assert table.predict([{"b": 0, "a": 1}]) == [1]
    for model, row, message in [(table, {"a": 1}, r"lacks \['b'\]"), (table, {"a": 1, "B": 0}, "name 'B'")]:
        with pytest.raises(ValueError, match=message):
            model.predict([row])
    with pytest.raises(ValueError, match="name '1'"):
        numbered.predict([{"1": 1}])


def test_names_that_count_from_zero_are_positions_too():
    model = SVC().fit([{0: 1}, {1: 1}], [0, 1])
    assert model.decision_function([[0, 2]]) == model.decision_function([{1: 2}])
    with pytest.raises(ValueError, match="has 3 features"):
        model.predict([[0, 2, 0]])


def test_names_keep_their_type_in_the_file():
    model = loads(exact().fit([{1: 1.0}, {"1": 1.0}], [0, 1]).dumps())
    assert model.support_vectors_ == [{1: 1}, {"1": 1}] and model.coef_ == [approx({1: -1, "1": 1})]


def test_scaling_leaves_a_rare_name_uncentred():
    rows = [{"size": 10 * i, **({"rare": -4} if i == 0 else {})} for i in range(3)]
    document = json.loads(SVC(scale=True).fit(rows, [0, 1, 1]).dumps())
    assert (document["names"], document["shift"]) == (["rare", "size"], [0, 10])
    assert document["divisor"] == approx([4, math.sqrt(200 / 3)])


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_memory_follows_the_non_zeros(kernel):
    X = [{**{f"{i}.{k}": 0.1 for k in range(20)}, str(i % 2): 1} for i in range(300)]  # 6,000 names
    model = SVC(kernel=kernel, cache_size=1)
    peak, _ = peak_and_left(lambda: model.fit(X, [i % 2 for i in range(300)]))
    assert peak < 1000 * 6000  # As lists, the rows alone would take 2,400 bytes a name.
    assert model.predict([{"0": 1}, {"1": 1}]) == [0, 1]


# Probabilities ------------------------------------------------------------------------------------


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_probabilities_sum_to_one_and_agree_with_predict(kernel, classes):
    X, y = blobs(150, classes, spread=2)
    model = SVC(kernel=kernel, probability=True).fit(X, y)
    rows = model.predict_proba(X)
    assert [sum(row) for row in rows] == approx([1] * 150) and min(flat(rows)) >= 0
    assert model.predict(X) == [row.index(max(row)) for row in rows]
    assert scores(model, X) == scores(SVC(kernel=kernel).fit(X, y), X)


def test_probabilities_come_from_held_out_scores():
    X, _ = blobs(200)
    y = random.Random(0).choices([0, 1], k=200)  # The model learns this noise by heart.
    model = SVC(C=1000, gamma=30, probability=True).fit(X, y)
    assert [int(score > 0) for score in scores(model, X)] == y and max(flat(model.predict_proba(X))) < 0.75


def test_probabilities_of_tiny_classes_point_the_right_way():
    model = exact(probability=True).fit([[0], [3]], [0, 1])
    assert flat(model.predict_proba([[0], [3]])) == approx([2 / 3, 1 / 3, 1 / 3, 2 / 3], abs=1e-4)
    with pytest.raises(ValueError, match="probability=True"):
        exact().fit(X4, y4).predict_proba(X4)


def log_loss(model, X, y):
    classes = model.classes_
    return -sum(math.log(row[classes.index(label)]) for row, label in zip(model.predict_proba(X), y)) / len(y)


def test_many_small_classes_get_confident_probabilities():
    X, y = blobs(30 * 9, classes=30, width=12, spread=0.7)
    model = SVC(probability=True).fit(X[:150], y[:150])
    assert model.score(X[150:], y[150:]) > 0.95
    assert log_loss(model, X[150:], y[150:]) < 0.25  # Platt's own targets give about 1.7.


def test_each_pair_still_gets_its_own_sigmoid():
    differences = []
    for seed in range(5):
        rng = random.Random(seed)
        X = [[rng.gauss(9 * (i % 3 == 2), 1)] for i in range(300)]  # Classes 0 and 1 are the same.
        model = SVC(C=100, gamma=9, probability=True).fit(X, [i % 3 for i in range(300)])
        differences += [
            abs(first - second) for first, second, _ in model.predict_proba([[x / 4] for x in range(-6, 7)])
        ]
    assert sum(differences) / len(differences) < 0.1


@pytest.mark.parametrize("classes", [2, 6])
def test_classes_of_two_rows_keep_their_accuracy(classes):
    X, y = blobs(22 * classes, classes, width=10)
    plain, calibrated = (SVC(probability=p).fit(X[: 2 * classes], y[: 2 * classes]) for p in (False, True))
    assert calibrated.score(X, y) >= plain.score(X, y) - 0.03 > 0.85


def test_a_far_row_on_its_own_side_costs_probabilities_nothing():
    r = random.Random(0)
    X, y = [[r.gauss(3 * (i % 2), 1), r.gauss(0, 1)] for i in range(1200)], [i % 2 for i in range(1200)]
    clean = SVC(kernel="linear", probability=True).fit(X[:200], y[:200])
    X[1][0] = 9999
    model = SVC(kernel="linear", probability=True).fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.92
    assert log_loss(model, X[200:], y[200:]) < 1.05 * log_loss(clean, X[200:], y[200:])


def test_a_machine_that_has_learned_nothing_gives_the_odds_of_its_classes():
    r = random.Random("[85, 15]{'kernel': 'linear'}99994")
    (X, y), (new_X, _) = clusters(r, [85, 15], width=3), clusters(r, [170, 30], width=3)
    r.choice(X)[0] = 9999  # On the wrong side, it leaves w = 0 but for rounding. A fold without it learns well.
    model = SVC(kernel="linear", probability=True).fit(X, y)
    assert max(map(abs, model.coef_[0])) < 1e-3 and set(model.predict(new_X)) == {0}


def test_a_small_class_is_calibrated_on_held_out_scores_too():
    X, _ = blobs(44, spread=9)
    model = SVC(C=1000, gamma=30, probability=True).fit(X, [0] * 40 + [1] * 4)  # It learns the four by heart.
    new_rows, _ = blobs(200, spread=9, seed=1)
    assert min(scores(model, X[40:])) > 0.9 and max(chance for _, chance in model.predict_proba(new_rows)) < 0.3


@pytest.mark.parametrize("classes", [2, 3])
def test_the_calibration_uses_the_weights(classes):
    y = [0] * 40 + [1] * 10 + [2] * 10 * (classes - 2)
    X = [[0]] * 50 + [[9]] * 10 * (classes - 2)
    for weight, expected in (1, 0.2), (4, 0.5), (16, 0.8):
        for options, weights in ({1: weight}, None), (None, [weight if label == 1 else 1 for label in y]):
            model = SVC(probability=True, class_weight=options).fit(X, y, weights)
            assert model.predict_proba([[0]])[0][1] == approx(expected, abs=0.07)


def test_random_state_deals_other_folds_and_repeats():
    X, y = blobs(spread=1.5)
    chances = [SVC(probability=True, random_state=s).fit(X, y).predict_proba(X[:1])[0][0] for s in (None, 0, 1, 1)]
    assert len(set(chances)) == 3 and chances[2] == chances[3]
    X, y = blobs(spread=9)
    assert len({tune(SVC(random_state=s), X, y, grid={}).cv_results_[0][1] for s in range(6)}) > 1
    assert loads(SVC(random_state=7).fit(X, y).dumps()).random_state == 7


def noise(count, width, seed=0):
    r = random.Random(seed)
    return [[r.gauss(0, 1) for _ in range(width)] for _ in range(count)]


def mean_top(model, X):
    return sum(map(max, model.predict_proba(X))) / len(X)


@pytest.mark.parametrize("parameters", [{"C": 0.001}, {"gamma": 1e-5}, {"kernel": "linear", "C": 1e-5}])
def test_an_underfitted_model_of_uneven_classes_gets_sound_probabilities(parameters):
    X, y = blobs(1500, classes=5, width=6)
    kept = [i for i in range(1000) if i < [750, 300, 150, 75, 40][y[i]]]
    model = SVC(probability=True, **parameters).fit([X[i] for i in kept], [y[i] for i in kept])
    assert model.score(X[1000:], y[1000:]) > 0.8 and log_loss(model, X[1000:], y[1000:]) < 0.5


@needs_data
def test_probabilities_keep_the_accuracy_of_svmguide2():
    X, y = dense("svmguide2")
    assert SVC(kernel="linear", probability=True).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.76


def gaussian(a, b):
    return math.exp(-(math.dist(a, b) ** 2) / 20)


@pytest.mark.parametrize(("rows", "kernel"), [(list, "rbf"), (list, "linear"), (as_dicts, "rbf"), (list, gaussian)])
def test_copies_of_a_row_do_not_vouch_for_each_other(rows, kernel):
    X, y = rows(copy.deepcopy(row) for row in noise(60, 20) * 4), [i % 10 for i in range(60)] * 4
    model = tune(SVC(kernel=kernel, probability=True), X, y, grid={})
    assert mean_top(model, rows(noise(100, 20, seed=1))) < 0.3 and model.cv_results_[0][1] < 0.3


def test_copies_are_found_among_flags():
    X = [[value > 0 for value in row] for row in noise(60, 30)] * 3
    assert tune(SVC(C=100, gamma=1000), X, [i % 2 for i in range(180)], grid={}).cv_results_[0][1] < 0.7


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]),
        ([{"a": 1, "c": 1}, {"a": 1, "d": 1}, {"b": 1, "c": 1}, {"b": 1, "d": 1}], [0, 1, 1, 0]),
        ([[0], [1], [2], [3]], [0, 1, 0, 1]),
        ([[k] * 9 for k in (1, 2, 3, 4)], [0, 1, 0, 1]),
    ],
)
def test_rows_that_repeat_by_chance_are_held_out_one_by_one(X, y):
    model = tune(SVC(C=10, gamma=2, probability=True), X * 50, y * 50, grid={})
    assert model.cv_results_[0][1] == 1 and min(map(max, model.predict_proba(X))) > 0.9


@pytest.mark.parametrize("row", [lambda k: [k], lambda k: {f"is {k}": 1}, lambda k: [k, 3 * k]])
def test_ten_categories_repeat_by_nature(row):
    X, y = [row(i % 10) for i in range(400)], [i % 2 for i in range(400)]
    assert tune(SVC(C=10, gamma=9), X, y, grid={}).cv_results_[0][1] == 1


def test_many_rows_of_a_few_flags_repeat_by_chance():
    X = [[i >> k & 1 for k in range(6)] for i in range(640)]
    assert tune(SVC(C=10, gamma=3), X, [sum(row) % 2 for row in X], grid={}).cv_results_[0][1] == 1


def test_where_held_out_scores_tell_nothing_the_machine_settles_the_tie():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    model = SVC(C=100, probability=True).fit(X, y)
    assert model.predict(X) == y and max(flat(model.predict_proba(X))) < 0.51


def test_classes_of_one_row_give_no_confidence():
    tops = []
    for seed in range(5):
        model = SVC(probability=True).fit(noise(26, 20, seed), [*range(20), 20, 20, 20, 21, 21, 21])
        tops.append(mean_top(model, noise(30, 20, seed=9)))
    assert sum(tops) / 5 < 0.2 and max(tops) < 0.3


def test_a_class_of_one_row_does_not_take_its_neighbours_rows():
    X, y = blobs(660, spread=1.5)
    model = SVC(probability=True).fit(X[:160] + [X[-1]], y[:160] + [2])
    assert model.predict(X[160:-1]).count(2) < 5


def test_coupling_recovers_consistent_probabilities():
    p = [0.1, 0.2, 0.3, 0.4]
    assert smo._couple([b / (a + b) for a, b in combinations(p, 2)], 4) == approx(p)


# Tuning -------------------------------------------------------------------------------------------


def folds_of(model, X, y, count, groups=None):
    """Return the positions of each fold's rows."""
    dealt = smo._deal(model._read(X, y, None, groups), model, count)
    return [[i for i, own in enumerate(dealt) if own == fold] for fold in range(count)]


@pytest.mark.parametrize(
    "model",
    [
        *[exact("rbf", gamma=0.3), exact("rbf", scale=True, class_weight="balanced"), exact(), exact("poly")],
        *[SVC(max_iter=9), SVC(kernel="linear", max_iter=9), SVR(kernel="sigmoid", gamma=1), SVR(max_iter=9)],
        *[SVR(kernel="poly", coef0=-1, gamma=0.2), SVC(probability=True, max_iter=9)],
        *[SVR(tol=1e-8, gamma=0.3), SVR(tol=1e-8, scale=True), SVR(tol=1e-8, kernel="linear")],
    ],
    ids=repr,
)
@pytest.mark.parametrize("classes", [2, 3])
def test_tune_predicts_as_separate_fits_of_the_folds_would(model, classes):
    X, y = blobs(50, classes, spread=2)
    seen, weights, Cs = [], [1 + i % 3 for i in range(50)], [8, 0.5, 2]
    tune(model, X, y, grid={"C": Cs}, folds=3, sample_weight=weights, score=lambda _, got: seen.append(got) or 0)
    for C, predicted in zip(Cs, seen):
        for fold in folds_of(model, X, y, 3):
            rest = [0 if i in fold else weight for i, weight in enumerate(weights)]
            expected = copy.deepcopy(model).set_params(C=C).fit(X, y, rest).predict([X[i] for i in fold])
            assert [predicted[i] for i in fold] == approx(expected, abs=1e-5)


def test_tune_passes_on_the_error_of_a_kernel_function():
    def failing(a, b):
        if a != b:
            raise ValueError("my own bug")
        return 1

    with pytest.raises(ValueError, match="^my own bug$"):
        tune(SVC(kernel=failing), X6, y6, folds=2)


def test_tune_tells_kernel_functions_apart_however_they_print():
    class Gaussian:
        def __init__(self, gamma):
            self.gamma = gamma

        def __call__(self, a, b):
            return math.exp(-self.gamma * math.dist(a, b) ** 2)

        def __repr__(self):
            return "Gaussian"

    X, y = [[x] for x in range(20)], [5 <= x < 15 for x in range(20)]
    assert tune(SVC(C=10, kernel=dot), X, y, grid={"kernel": [Gaussian(1e-9), Gaussian(0.1)]}).kernel.gamma == 0.1


def test_tune_goes_on_from_the_last_C(monkeypatch):
    made = []
    solver = smo._Solver
    monkeypatch.setattr(smo, "_Solver", lambda *arguments: made.append(1) or solver(*arguments))
    tune(SVC(), *blobs(), grid={"C": [1, 2, 4]})
    assert len(made) == 5 + 1


def test_folds_are_stratified():
    folds = folds_of(SVC(), [[i] for i in range(33)], [i < 10 for i in range(33)], 5)
    assert sorted(flat(folds)) == list(range(33))
    assert [sum(i < 10 for i in fold) for fold in folds] == [2] * 5 and {len(fold) for fold in folds} == {6, 7}


def test_folds_of_groups_are_stratified_too():
    groups = [k for k in range(25) for _ in range(1 + k % 5 * 3 if k < 20 else 1)]  # The rare class's are the smallest.
    y = [k >= 20 for k in groups]
    folds = folds_of(SVC(), [[i] for i in range(len(y))], y, 5, groups)
    assert [sum(y[i] for i in fold) for fold in folds] == [1] * 5


@pytest.mark.parametrize("kind", [SVC, SVR])
def test_one_subjects_rows_are_held_out_together(kind):
    r = random.Random(0)
    X = [[value + r.gauss(0, 0.01) for value in centre] for centre in noise(40, 8) for _ in range(10)]
    y = [label for label in r.choices([0, 1], k=40) for _ in range(10)]
    subjects = [f"s{i // 10}" for i in range(400)]
    assert tune(kind(C=10), X, y, grid={}).cv_results_[0][1] > 0.9
    assert tune(kind(C=10), X, y, grid={}, groups=subjects).cv_results_[0][1] < (0.7 if kind is SVC else 0.1)
    assert [len(fold) for fold in folds_of(kind(), X, y, 5, subjects)] == [80] * 5


def test_groups_stay_with_their_rows_when_others_are_dropped():
    seen = []
    options = {"grid": {}, "folds": 2, "score": lambda _, got: seen.extend(got) or 0}
    tune(SVC(), X6, y6, groups="x a a a b b".split(), sample_weight=[0, 1, 1, 1, 1, 1], **options)
    assert seen[:3] == ["c"] * 3 and "c" not in seen[3:]


def test_the_linear_grid_follows_the_units_of_the_data():
    X, y = blobs(30)
    large = [[100 * value for value in row] for row in X]
    small_Cs, large_Cs = (
        sorted(point["C"] for point, _ in tune(SVC(kernel="linear"), rows, y).cv_results_) for rows in (X, large)
    )
    assert large_Cs[0] == approx(small_Cs[0] / 100**2)


def test_a_point_that_fails_leaves_nothing_behind_for_the_next(monkeypatch):
    update = smo._Keeper.update

    def overflowing(keeper, changes):  # as a real overflow would leave the sums, but only at the smallest C
        update(keeper, changes)
        if any(abs(change) == 0.125 for _, change in changes):
            keeper.at_points = {s: [math.inf] * len(totals) for s, totals in keeper.at_points.items()}

    monkeypatch.setattr(smo._Keeper, "update", overflowing)
    results = tune(SVC(), *blobs(), grid={"C": [0.125, 3]}).cv_results_
    assert results[0][0] == {"C": 3} and results[1] == ({"C": 0.125}, None)


def test_a_grid_cannot_bring_back_a_class_that_the_model_drops():
    X, y = [[i] for i in range(12)], [i // 4 for i in range(12)]
    for weights in None, "balanced", {1: 2}, {1: 0}:
        with pytest.raises(ValueError, match="must be 0 for just the classes"):
            tune(SVC(class_weight={0: 0}), X, y, grid={"class_weight": [weights]}, folds=2)
    assert tune(SVC(class_weight={0: 0}), X, y, grid={"class_weight": [{0: 0, 1: 2}]}, folds=2).classes_ == [1, 2]


@pytest.mark.parametrize("model", [SVC(), SVC(kernel="linear"), SVC(kernel="poly"), SVR()], ids=repr)
def test_tune_suits_the_units_and_never_falls_below_the_models_own_settings(model):
    X, y = wave(40)
    y = y if isinstance(model, SVR) else [value > 0 for value in y]
    large = [[100 * v for v in row] for row in X], [100 * v for v in y] if isinstance(model, SVR) else y
    best, other = tune(model, X, y), tune(model, *large)
    assert other.cv_results_[0][1] == approx(best.cv_results_[0][1], abs=0.026)  # within one row of 40
    assert other.cv_results_[0][1] >= tune(model, *large, grid={}).cv_results_[0][1] - 1e-3
    assert not hasattr(model, "support_") and model.C == 1 and best.C == best.cv_results_[0][0]["C"]
    assert loads(best.dumps()).cv_results_ == best.cv_results_


def test_the_search_reaches_a_gamma_far_beyond_the_usual_ones():
    r = random.Random(0)
    X = [[r.uniform(0, 40)] for _ in range(600)]
    y = [math.sin(2 * math.pi * x) for [x] in X]
    model = tune(SVR(scale=True), X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > 0.9 and len(model.cv_results_) < 30


def test_the_search_climbs_to_a_C_beyond_the_coarse_grid():
    X = [[1000 * a, b] for a, b in noise(40, 2)]  # Only the small column tells.
    model = tune(SVR(kernel="linear", C=1e-9), X, [b for _, b in X])
    assert model.cv_results_[0][1] > 0.95 and model.C > 4**6 * model.gamma_


@pytest.mark.parametrize("scale", [False, True])
def test_the_search_gives_a_polynomial_its_lower_powers(scale):
    X, y = [[x] for x in range(1, 101, 2)], [(x - 20) ** 2 for x in range(1, 101, 2)]
    model = tune(SVR(kernel="poly", degree=2, scale=scale), X, y)
    assert model.coef0 == 1 and model.cv_results_[0][1] > 0.95
    assert [point["coef0"] for point, _ in model.cv_results_].count(0) == 1
    assert tune(SVR(kernel="poly", degree=2, coef0=3), X[::5], y[::5]).coef0 == 3


def test_a_search_ends_at_a_point_that_no_neighbour_beats():
    results = tune(SVR(), *wave(40)).cv_results_
    best, _ = results[0]
    searched = [point for point, _ in results if point["gamma"] != "scale"]
    steps = {tuple(round(math.log(point[name] / best[name], 4)) for name in ("C", "gamma")) for point in searched}
    assert steps >= {(1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)}
    assert tune(SVR(**best), *wave(40), grid={}).cv_results_[0][1] == approx(results[0][1], abs=1e-3)


def test_a_search_does_not_wander_where_all_points_score_alike():
    assert len(tune(SVC(), [[i] for i in range(20)], [0, 1] * 10, score=lambda *_: 0).cv_results_) <= 4 + 6 + 1


def test_a_searchs_progress_reaches_its_total_only_at_the_end():
    seen = []
    tune(SVC(verbose=seen.append), *blobs(spread=3))
    done, total = zip(*[(progress["done"], progress["total"]) for progress in seen if "gap" not in progress])
    assert list(done) == sorted(done) and list(total) == sorted(total) and total[0] < total[-1] == done[-1]
    assert all(a < b for a, b in zip(done[:-1], total))


def test_the_search_tries_the_models_own_settings():
    assert {"C": 3, "gamma": 0.7} in [point for point, _ in tune(SVC(C=3, gamma=0.7), X6, y6, folds=2).cv_results_]


def test_tune_drops_a_class_of_zero_weight_as_fit_does():
    assert tune(SVC(class_weight={2: 0}), *blobs(classes=3), grid={}).classes_ == [0, 1]


def test_tune_prefers_the_smoother_model_on_a_tie():
    best = tune(SVC(), *blobs(spread=0.05), grid={"C": [100, 1, 10], "gamma": [1, 0.1]})
    assert {score for _, score in best.cv_results_} == {1} and (best.C, best.gamma) == (1, 0.1)


def test_tune_weighs_accuracy_as_the_fit_does():
    X, y = [[0]] * 20, [0] * 15 + [1] * 5
    assert tune(SVC(), X, y, grid={}).cv_results_ == [({}, 0.75)]
    assert tune(SVC(class_weight={1: 9}), X, y, grid={}).cv_results_ == [({}, 45 / 60)]
    assert tune(SVC(), X, y, grid={}, sample_weight=[2] * 15 + [1] * 5).cv_results_ == [({}, 30 / 35)]


def test_tune_reports_a_point_that_cannot_be_solved_and_goes_on():
    seen = []
    best = tune(SVC(kernel="poly", gamma=1, verbose=seen.append), *blobs(), grid={"degree": [900, 1]})
    assert best.degree == 1 and best.cv_results_[1] == ({"degree": 900}, None)
    assert {"done": 10, "total": 10} in seen
    with pytest.raises(ValueError, match="no point .* overflow"):
        tune(best, *blobs(), grid={"degree": [900]})


@pytest.mark.parametrize("probability", [False, True])
def test_tune_copes_with_a_class_of_one_row(probability):
    X, y = blobs(30, spread=0.1)
    assert tune(SVC(probability=probability), X + [[9, 9, 9]], y + [2], grid={}).cv_results_ == [({}, 30 / 31)]


@pytest.mark.parametrize(
    ("model", "options", "error", "message"),
    [
        (OneClassSVM(), {}, TypeError, "SVC or SVR"),
        (SVC(), {"folds": 1}, ValueError, "folds is 1"),
        (SVC(), {"folds": 7}, ValueError, "folds is 7"),
        (SVC(), {"grid": {"c": [1]}}, ValueError, "no parameter 'c'"),
        (SVC(), {"grid": [1]}, TypeError, "must be a dict"),
        (SVC(), {"grid": {"C": 1}}, TypeError, "must be a list"),
        (SVC(), {"grid": {"C": []}}, ValueError, "no values"),
        (SVC(), {"grid": {"C": [1, -1]}}, ValueError, "C is -1"),
        (SVC(), {"grid": {"class_weight": [{"z": 2}]}}, ValueError, "key 'z'"),
        (SVC(), {"grid": {"class_weight": [{"a": 0}]}}, ValueError, "must be 0 for just"),
        (SVC(), {"grid": {"kernel": [dot]}}, ValueError, "kernel function"),
        (SVC(), {"groups": [1, 2]}, ValueError, "groups has 2 entries, but X has 6 rows"),
        (SVC(), {"groups": [1, 1, 2, 2, 3, 3]}, ValueError, "number of groups or rows, 3"),
        *[(SVC(), {"groups": [1, 2, 3, 4, 5, v]}, ValueError, r"groups\[5\] is") for v in (None, math.nan, [1, 2])],
        (SVC(), {"score": "f1"}, TypeError, "score is 'f1'"),
    ],
)
def test_tune_refuses_bad_arguments(model, options, error, message):
    with pytest.raises(error, match=message):
        tune(model, X6, y6, **options)


def test_tune_shares_kernel_work_between_values_of_C():
    calls, (X, y) = [], blobs(100, spread=3)
    model = SVC(kernel=lambda a, b: calls.append(1) or math.exp(-(math.dist(a, b) ** 2)))
    tune(model, X, y, grid={"C": [0.1, 1, 10, 100]})
    assert len(calls) < 6 * 100 * 100  # for 21 fits, of 80 * 80 / 2 or more each


# Model files --------------------------------------------------------------------------------------


def sample_models():
    (X, y), (thin_X, thin_y) = blobs(classes=3), thin()
    for kernel in KERNELS:
        yield SVC(kernel=kernel, probability=True, scale=True, class_weight={0: 2}, C=3).fit(X, y), X
        yield SVR(kernel=kernel, coef0=0.5).fit(as_dicts(thin_X), thin_y), as_dicts(thin_X)
        yield OneClassSVM(kernel=kernel, max_iter=4).fit(thin_X), thin_X


def test_a_loaded_pickled_or_copied_model_is_the_same_model(tmp_path):
    names = (
        "classes_ n_features_in_ support_ support_vectors_ dual_coef_ intercept_ gamma_ coef_ n_iter_ gap_ converged_"
    )
    for model, X in sample_models():
        model.save(tmp_path / "model.json")
        for twin in load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)), copy.deepcopy(model):
            assert type(twin) is type(model) and twin.get_params() == model.get_params()
            assert (scores(twin, X), twin.predict(X), twin.dumps()) == (
                scores(model, X),
                model.predict(X),
                model.dumps(),
            )
            for name in names.split():
                assert getattr(twin, name, None) == getattr(model, name, None)


def documented_scores(file, model, row):
    """Score a row by the docstring of loads: by each machine's terms, and by its weights where it has them."""
    names = file["names"] or range(len(file["shift"]))
    row = dict(enumerate(row)) if isinstance(row, list) else row

    def point(values):
        return [(v - s) / d for v, s, d in zip(values, file["shift"], file["divisor"])]

    vectors = [[dict(v).get(k, 0) for k in range(len(names))] if file["names"] else v for v in file["vectors"]]
    x, results = point([row.get(name, 0) for name in names]), []
    for machine in file["machines"]:
        score = machine["bias"] + sum(c * naive_kernel(model, point(vectors[j]), x) for j, c in machine["terms"])
        if "weights" in machine:
            assert machine["bias"] + sum(w * x[k] for k, w in machine["weights"]) == approx(score)
        results.append(score)
    return results


def test_the_documented_format_is_enough_to_predict():
    for model, X in sample_models():
        file = json.loads(model.dumps())
        assert ("weights" in file["machines"][0]) == (model.kernel == "linear")
        if not isinstance(model, SVC):
            assert documented_scores(file, model, X[0]) == approx(scores(model, X[:1]))
            continue
        votes, sums, Q = [0] * 3, [0] * 3, [[0] * 3 for _ in range(3)]
        for (a, b), score, machine in zip(
            combinations(range(3), 2), documented_scores(file, model, X[0]), file["machines"]
        ):
            votes[b if score > 0 else a] += 1
            sums[a], sums[b] = sums[a] - score, sums[b] + score
            r = 1 / (1 + math.exp(-(machine["sigmoid"][0] * score + machine["sigmoid"][1])))
            Q[a][a], Q[b][b] = Q[a][a] + r * r, Q[b][b] + (1 - r) ** 2
            Q[a][b] = Q[b][a] = -r * (1 - r)
        assert scores(model, X[:1]) == approx([v + s / (3 * (abs(s) + 1)) for v, s in zip(votes, sums)])
        slopes = [dot(line, model.predict_proba(X[:1])[0]) for line in Q]
        assert slopes == approx([slopes[0]] * 3, abs=1e-6)  # At the least p'Qp, Qp is level.


FORMAT_1 = json.loads((ROOT / "examples/checks/fixtures/format-1.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", FORMAT_1, ids=lambda case: case["model"]["form"])
def test_files_of_format_1_still_open_whole(case):
    model = loads(json.dumps(case["model"]), shared_letters if case["model"]["form"] == "any" else None)
    assert scores(model, case["rows"]) == approx(case["scores"], abs=1e-12)
    assert model.predict(case["rows"]) == approx(case["predictions"])
    saved = json.loads(model.dumps())
    for machine, original in zip(saved["machines"], case["model"]["machines"]):
        if "weights" not in original:
            machine.pop("weights", None)  # the one thing that saving adds
    assert saved == case["model"]


def test_a_file_of_format_1_gives_the_probabilities_that_it_gave():
    case = FORMAT_1[0]
    gave = [0.385830254, 0.4263787247, 0.1877910213, 0.2431515808, 0.3137827992, 0.44306562]
    assert flat(loads(json.dumps(case["model"])).predict_proba(case["rows"])) == approx(gave, abs=1e-9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, '"format" is not'),
        ({"version": 2}, "format 2.*newer"),
        ({"type": "eval"}, '"type" must be'),
        ({"gamma": math.nan}, "gamma.* is nan"),
        ({"gamma": 0}, "gamma is 0"),
        ({"parameters": {"C": -1, "probability": True}}, "C is -1"),
        ({"parameters": {"fit": 1}}, "no parameter 'fit'"),
        ({"parameters": {}}, '"sigmoid" cannot be'),
        ({"classes": ["a", "b"]}, '"machines" must have 1 entries'),
        ({"classes": ["b", "a", "c"]}, "ascending"),
        ({"classes": list(range(1001))}, "2 to 1000"),
        ({"divisor": [0]}, "above 0"),
        ({"shift": [0, 0]}, '"divisor" must be a list of 2'),
        ({"vectors": [], "support": []}, "not a position below 0"),
        ({"support": [0]}, '"support" must be'),
        ({"form": "dict"}, "distinct names"),
        ({"form": "dict", "names": ["a"], "required": [1]}, '"required" has 1'),
        ({"metadata": []}, '"metadata" cannot be'),
        ({"machines": [{"terms": [[0, 1], [0, 1]], "bias": 0, "sigmoid": [1, 0]}] * 3}, "a position twice"),
        ({"machines": [{"terms": [], "bias": 0, "sigmoid": [1, 0], "weights": []}] * 3}, '"weights" must be'),
    ],
)
def test_an_inconsistent_file_says_what_is_wrong(change, message):
    with pytest.raises(ValueError, match=message):
        loads(json.dumps({**json.loads(SVC(probability=True).fit(X6, y6).dumps()), **change}))


def test_a_truncated_foreign_nested_or_huge_file_is_refused(tmp_path):
    text, path = SVC().fit(X4, y4).dumps(), tmp_path / "model.json"
    for cut in range(len(text)):
        with pytest.raises(ValueError, match="cut short"):
            loads(text[:cut])
    nested = text[:-1] + ',"extra":' + "[" * 99 + "]" * 99 + "}"
    for content, message in [
        (b"[" * 10**6, "nested"),
        (nested.encode(), "nested"),
        (b"[]", "format"),
        (b"\x80", "utf"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=f"model.json: .*{message}"):
            load(path)
    os.truncate(path, 2**30 + 1)
    with pytest.raises(ValueError, match="over the limit"):
        load(path)


def claiming(count, **changes):
    """Return a small file with so many names, and as many vectors that are empty."""
    file = json.loads(SVR().fit([{"a": 0}, {"b": 1}], [0, 1]).dumps())
    file.update(names=[f"n{k}" for k in range(count)], shift=[0] * count, divisor=[1] * count)
    return json.dumps({**file, "vectors": [[]] * count, "support": None, **changes})


@pytest.mark.parametrize("changes", [{"form": "table"}, {"shift": [1] * 15_000}])
def test_a_small_file_that_claims_much_is_refused(changes):
    with pytest.raises(ValueError, match="leaves out nearly all of the 15000 values"):
        loads(claiming(15_000, **changes))


FULL = [[k, 1] for k in range(2000)]
EMPTY_MACHINE = {"terms": [], "bias": 0, "sigmoid": None}
LINEAR_PAIRS = {"type": "SVC", "parameters": {"kernel": "linear"}, "classes": list(range(25))}


@pytest.mark.parametrize(
    "changes",
    [
        {"vectors": [[] if j % 63 else FULL for j in range(2000)]},  # Only those that a sample meets are full.
        {**LINEAR_PAIRS, "vectors": [FULL] + [[]] * 1999, "machines": [{**EMPTY_MACHINE, "terms": [[0, 1]]}] * 300},
        {
            **LINEAR_PAIRS,
            "classes": list(range(50)),
            "vectors": [FULL],
            "machines": [{**EMPTY_MACHINE, "weights": []}] * 1225,
        },
    ],
    ids=["sampled", "shared", "weights"],
)
def test_memory_follows_a_files_size(changes):
    text = claiming(2000, **changes)
    assert peak_and_left(lambda: loads(text).predict([{}]))[0] < 50 * len(text)


def slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize("X", [X6, [{"a": x, x: 1} for [x] in X6]])
def test_any_one_wrong_value_gives_a_value_error_or_a_working_model(X):
    model = tune(SVC(probability=True, class_weight={"a": 2}), X, y6, grid={"C": [1]}, folds=2)
    document, refused = json.loads(model.dumps()), 0
    for holder, key in slots(document):
        good = holder[key]
        for holder[key] in (None, True, -1, 0.5, 10**400, math.inf, "x", [], [[]], {}):  # noqa: B020
            try:
                damaged = loads(json.dumps(document))
            except ValueError:
                refused += 1
            else:
                assert len(damaged.predict(damaged.support_vectors_[:1])) == 1 and damaged.dumps()
        holder[key] = good
    assert refused > 700


def edited(model, **changes):
    return loads(json.dumps({**json.loads(model.dumps()), **changes}))


def test_a_linear_model_scores_by_the_weights_in_its_file():
    [machine] = json.loads(exact().fit(X4, y4).dumps())["machines"]
    assert machine["weights"] == [[0, 1]]
    assert line(edited(exact().fit(X4, y4), machines=[{**machine, "weights": [[0, 5]]}])) == [5, -2]


def test_required_names_are_checked_and_saved_again():
    model = SVC().fit([{"age": 1, "a": 1}, {"age": 2, "b": 1}], [0, 1])
    strict = loads(edited(model, required=[1]).dumps())
    assert strict.decision_function([{"age": 2}]) == model.decision_function([{"age": 2}])
    with pytest.raises(ValueError, match=r"lacks \['age'\]"):
        strict.predict([{"a": 1}])
    with pytest.raises(ValueError, match="name 'Age'"):
        loads(edited(model, required=[]).dumps()).predict([{"Age": 1}])


def test_vectors_that_are_not_training_rows_have_no_numbers():
    model = loads(edited(SVC().fit(X4, y4), support=None).dumps())
    assert model.predict(X4) == y4 and not hasattr(model, "support_") and not hasattr(model, "n_support_")


def test_metadata_travels_with_the_model():
    model = SVC()
    assert model.metadata == {}
    model.metadata["plan"] = {"columns": ["a", 1, None, 0.5]}
    for twin in model.fit(X6, y6), tune(model, X6, y6, grid={}, folds=2):
        assert loads(twin.dumps()).metadata == model.metadata
    model.metadata["plan"] = {1: "a"}
    with pytest.raises(ValueError, match=r"\['metadata'\]\['plan'\].*JSON would change"):
        model.dumps()


def test_a_class_loads_only_its_own_kind(tmp_path):
    model = SVR(C=2).fit(X4, y4)
    model.metadata["a"] = 1
    model.save(tmp_path / "m")
    assert type(SVR.load(tmp_path / "m")) is SVR and SVR.load(tmp_path / "m").dumps() == model.dumps()
    with pytest.raises(ValueError, match="type SVR, not SVC"):
        SVC.load(tmp_path / "m")
    with pytest.raises(ValueError, match="type SVR, not SVC"):
        SVC.loads(model.dumps())


def test_a_subclass_loads_as_itself():
    class Mine(SVC):
        pass

    model = Mine.loads(SVC(kernel=dot).fit(X4, y4).dumps(), dot)
    assert type(model) is Mine and model.predict(X4) == y4


@pytest.mark.parametrize(
    ("model", "X", "refusal"),
    [
        (SVC(scale=True), [[1000 * x] for [x] in X4], None),
        (SVC(kernel="linear"), dollars(200)[0], None),
        (SVR(scale=True), X4, None),
        (SVR(epsilon=9), X4, None),
        (OneClassSVM(), X4, None),
        (SVC(gamma=0.5), [[1.7e9 + x] for [x] in X4], "large offsets"),
        (SVC(kernel="linear"), [[1.7e9 + x] for [x] in X4], "large offsets"),
        (SVC(kernel="poly", gamma=1), [[30 + x % 7, 30 + x % 5] for x in range(40)], "scale=True"),
    ],
)
def test_narrow_floats_refuse_just_the_models_that_they_cannot_hold(model, X, refusal, monkeypatch):
    text = model.fit(X, [i % 2 for i in range(len(X))] if len(X) > 4 else y4).dumps()
    monkeypatch.setattr(smo, "_NARROW_FLOATS", True)
    monkeypatch.setattr(smo, "_EPS", 2.0**-23)
    if refusal is None:
        assert loads(text).dumps() == text
    else:
        with pytest.raises(ValueError, match=f"32-bit floats cannot hold.*{refusal}"):
            loads(text)


def test_narrow_floats_refuse_to_rebuild_weights_that_cancel(monkeypatch):
    file = json.loads(SVC(kernel="linear").fit(*dollars(200)).dumps())
    del file["machines"][0]["weights"]
    monkeypatch.setattr(smo, "_NARROW_FLOATS", True)
    monkeypatch.setattr(smo, "_EPS", 2.0**-23)
    with pytest.raises(ValueError, match="save it again on a Python with 64-bit floats"):
        loads(json.dumps(file))


def test_save_takes_any_name_that_open_takes(tmp_path):
    model = SVC().fit(X4, ["\udc80", "\udc80", "b", "b"])
    for path in tmp_path / ("m" * 250), os.fsencode(tmp_path / "bytes"):
        model.save(path)
        assert load(path).predict(X4) == model.predict(X4)
    model.save(os.devnull)
    assert len(list(tmp_path.iterdir())) == 2 and not os.path.isfile(os.devnull)
    with pytest.raises(FileNotFoundError, match="absent.model"):
        model.save(tmp_path / "absent" / "model")


@pytest.mark.parametrize("board", [False, True])
def test_save_needs_neither_os_sep_nor_urandom(board, tmp_path, monkeypatch):
    names = "rename remove stat".split() if board else set(dir(os)) - {"sep", "urandom"}
    monkeypatch.setattr(smo, "os", SimpleNamespace(**{name: getattr(os, name) for name in names}))
    monkeypatch.setattr(smo, "_MICROPYTHON", board)
    SVR(cache_size=1).fit(X4, y4).save(tmp_path / "m")
    assert type(load(tmp_path / "m")) is SVR and os.listdir(tmp_path) == ["m"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_save_respects_a_read_only_file(tmp_path):
    (tmp_path / "m").write_text("old")
    (tmp_path / "m").chmod(0o444)
    tmp_path.chmod(0o777)
    script = """import os, smo, sys
os.chdir(sys.argv[1])
if os.geteuid() == 0:  # Nothing is read-only for root.
    os.seteuid(65534)
smo.SVC().fit([[0], [1]], [0, 1]).save("m")"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert done.stderr.endswith("Permission denied: 'm'\n") and (tmp_path / "m").read_text() == "old"


def test_a_failed_save_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("no space left")

    path = tmp_path / "model.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        SVC().fit(X4, y4).save(path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_save_keeps_a_files_permissions_and_links(tmp_path):
    path, link, model = tmp_path / "model.json", tmp_path / "link.json", SVC().fit(X4, y4)
    path.touch()
    path.chmod(0o662)  # The usual umask would take some of this away.
    link.symlink_to(path)
    model.save(link)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o662 and path.read_text() == model.dumps()
    with pytest.raises(IsADirectoryError):
        model.save(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("code", [errno.EPERM, errno.ENOTSUP])
def test_save_works_on_a_drive_that_refuses_chmod_and_widens_no_permission(code, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    path, model = tmp_path / "m", SVC().fit(X4, y4)
    path.touch(0o600)
    monkeypatch.setattr(os, "chmod", refuse)
    model.save(path)
    assert path.stat().st_mode & 0o777 == 0o600 and path.read_text() == model.dumps()


# Known results on public data ---------------------------------------------------------------------


@needs_data
def test_test_set_has_its_known_solution():
    model = exact(C=0.6).fit(*dense("testSet.txt"))
    assert line(model) == approx([0.814396, -0.272499, -3.837849], abs=1e-5)
    assert sorted(map(abs, model.dual_coef_[0])) == approx([0.127390, 0.241359, 0.368749], abs=1e-5)


@needs_data
def test_heart_scale_has_its_known_solution():
    X, y = dense("heart_scale")
    model = SVC(gamma=1 / 13).fit(X, y)
    beta, b = model.dual_coef_[0], model.intercept_[0]
    objective = sum(map(abs, beta)) - dot(beta, [f - b for f in model.decision_function(model.support_vectors_)]) / 2
    assert objective == approx(100.877288, abs=1e-3) and -b == approx(0.4245, abs=2e-3)
    assert [len(beta), beta.count(1) + beta.count(-1), 270 * model.score(X, y)] == approx([132, 107, 234], abs=2)


@needs_data
@pytest.mark.parametrize(
    ("name", "scaled", "C", "gamma", "accuracy"),
    [
        ("svmguide1", False, 1, 0.25, 0.66925),
        ("svmguide1", True, 1, 0.25, 0.9615),
        ("svmguide1", True, 2, 2, 0.96875),
        ("svmguide3", True, 128, 0.125, 0.878049),
    ],
)
def test_the_practical_guides_accuracies(name, scaled, C, gamma, accuracy):
    (X, y), (test_X, test_y) = dense(name), dense(name + ".t")
    test_X = [row + [0.0] * (len(X[0]) - len(row)) for row in test_X]
    if scaled:
        X, test_X = ranged(X), ranged(test_X, X)
    assert SVC(C=C, gamma=gamma).fit(X, y).score(test_X, test_y) == approx(accuracy, abs=2.01 / len(test_y))


@needs_data
@pytest.mark.parametrize(
    ("name", "kernel", "C", "rho"),
    [
        ("a1a", "linear", 0.05, 0.885346),
        ("a1a", "rbf", 1, 0.428515),
        ("w1a", "linear", 1, 1.0853),
        ("w1a", "rbf", 5, 0.17697),
    ],
)
def test_platts_thresholds(name, kernel, C, rho):
    assert SVC(kernel=kernel, C=C, gamma=0.05).fit(*sparse(name)).intercept_ == approx([-rho], abs=2e-3)


@needs_data
def test_reuters_from_dict_rows():
    model = SVC(kernel="linear").fit(*sparse("reuters_train.dat"))
    assert model.score(*sparse("reuters_test.dat")) == approx(586 / 600)


@needs_data
def test_a_timestamp_among_dict_rows_is_as_accurate_as_in_lists():
    X, y = dense("heart_scale")
    X = [row + [1.7e9 + 86400 * (i * 37 % 101)] for i, row in enumerate(X)]
    lists, dicts = (SVC(scale=True).fit(rows[:180], y[:180]).score(rows[180:], y[180:]) for rows in (X, as_dicts(X)))
    assert dicts == approx(lists, abs=0.012) and dicts > 0.78


@needs_data
def test_calibration_does_not_undo_class_weights():
    X, y = dense("mammography.csv")
    rare = [row for row, label in zip(X[1::3], y[1::3]) if label == 1]
    models = (SVC(class_weight="balanced", probability=p).fit(X[::3], y[::3]) for p in (False, True))
    plain, calibrated = (model.score(rare, [1.0] * len(rare)) for model in models)
    assert plain > 0.7 and calibrated == approx(plain, abs=0.08)


def test_a_process_pool_tunes_to_the_same_answer():
    X, y = blobs(spread=3)
    with ProcessPoolExecutor(2) as pool:
        assert tune(SVC(), X, y, map=pool.map).dumps() == tune(SVC(), X, y).dumps()


def test_dask_tunes_to_the_same_answer():
    distributed = pytest.importorskip("dask.distributed")
    X, y = blobs(spread=3)
    with distributed.Client(n_workers=2, host="127.0.0.1", dashboard_address=None) as client:
        spread = tune(SVC(), X, y, map=client.get_executor().map)
    assert spread.dumps() == tune(SVC(), X, y).dumps()


# Against scikit-learn -----------------------------------------------------------------------------


def assert_same_scores(sk, kind, X, y, weights=None, **parameters):
    ours, theirs = kind(tol=1e-8, **parameters), getattr(sk, kind.__name__)(tol=1e-8, **parameters)
    ours.fit(X, y, weights), theirs.fit(X, y, weights)
    expected = theirs.predict(X) if kind is SVR else theirs.decision_function(X)
    assert scores(ours, X) == approx(expected.ravel().tolist(), abs=1e-4)
    return ours, theirs


@pytest.mark.parametrize("kernel", KERNELS[:3])
@pytest.mark.parametrize("classes", [2, 4])
def test_classifier_scores_match_scikit_learn(sk, kernel, classes):
    X, y = blobs(150, classes, width=5, spread=2)
    weights = [0.5 + i % 3 for i in range(150)]
    ours, theirs = assert_same_scores(sk, SVC, standardised(X), y, weights, kernel=kernel, coef0=1, class_weight={1: 2})
    assert ours.support_ == theirs.support_.tolist() and ours.gamma_ == approx(theirs._gamma)


@needs_data
@pytest.mark.parametrize(
    ("kind", "name", "kernel"),
    [
        *[(SVC, name, kernel) for name in ("heart_scale", "iris.scale") for kernel in KERNELS[:3]],
        *[(SVR, "winequality-red.csv", "rbf"), (SVR, "abalone.csv", "rbf")],
        *[(OneClassSVM, "heart_scale", kernel) for kernel in KERNELS[:3]],
    ],
)
def test_scores_on_public_data_match_scikit_learn(sk, kind, name, kernel):
    X, y = dense(name)
    assert_same_scores(sk, kind, X if "scale" in name else ranged(X), y, kernel=kernel)


@needs_data
def test_linear_regression_on_wine_is_optimal_where_scikit_learn_is_no_oracle():
    X, y = dense("winequality-red.csv")  # Its own answer misses tol=1e-8 by orders of magnitude.
    X = ranged(X)
    model = SVR(kernel="linear", tol=1e-8).fit(X, y)
    beta = dict(zip(model.support_, model.dual_coef_[0]))
    w = [math.fsum(b * X[i][k] for i, b in beta.items()) for k in range(11)]
    misses = [abs(value - dot(w, row) - model.intercept_[0]) for row, value in zip(X, y)]
    primal = dot(w, w) / 2 + math.fsum(max(miss - 0.1, 0) for miss in misses)
    dual = math.fsum(y[i] * b - 0.1 * abs(b) for i, b in beta.items()) - dot(w, w) / 2
    assert primal == approx(dual, abs=1e-6)


def test_unscaled_breast_cancer_reaches_the_true_optimum():
    X, y = pytest.importorskip("sklearn.datasets").load_breast_cancer(return_X_y=True)
    model = SVC(kernel="linear").fit(X, y)
    hinge = sum(max(0, 1 - (2 * label - 1) * f) for label, f in zip(y, model.decision_function(X)))
    assert dot(model.coef_[0], model.coef_[0]) / 2 + hinge == approx(48.8757, abs=0.01)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize(("few", "many"), [(2, 20), (4, 60)])
def test_rare_classes_keep_their_accuracy_and_beat_libsvms_log_loss(few, many, kernel):
    libsvm = pytest.importorskip("libsvm.svmutil")
    digits = pytest.importorskip("sklearn.datasets").load_digits()
    gains, ratios = [], []
    for draw in range(3):
        rng = random.Random(draw)
        sizes = rng.sample([few, many] * 5, 10)
        X, y, test_X, test_y = [], [], [], []
        for label, size in enumerate(sizes):
            rows = rng.sample(digits.data[digits.target == label].tolist(), size + 20)
            X, y = X + rows[:size], y + [label] * size
            test_X, test_y = test_X + rows[size:], test_y + [label] * 20
        plain, calibrated = (SVC(kernel=kernel, probability=p).fit(X, y) for p in (False, True))
        gains.append(calibrated.score(test_X, test_y) - plain.score(test_X, test_y))
        theirs = libsvm.svm_train(y, X, f"-b 1 -q -t {0 if kernel == 'linear' else 2} -g {plain.gamma_}")
        ratios.append(log_loss(calibrated, test_X, test_y) / libsvms_log_loss(libsvm, theirs, test_X, test_y))
    assert sum(gains) / 3 > -0.03 and sum(ratios) / 3 < 1.05


def libsvms_log_loss(libsvm, model, X, y):
    labels, rows = model.get_labels(), libsvm.svm_predict(y, X, model, "-b 1 -q")[2]
    return -sum(math.log(row[labels.index(label)]) for row, label in zip(rows, y)) / len(y)


@needs_data
@pytest.mark.parametrize(("kernel", "accuracy"), [("linear", 0.8662), ("rbf", 0.8805)])
def test_banking77s_embeddings_get_honest_probabilities(kernel, accuracy):
    X, y = dense("banking77_embedded_test.csv")
    model = SVC(kernel=kernel, probability=True).fit(*dense("banking77_embedded_train.csv"))
    classes = model.classes_
    voted = [classes[row.index(max(row))] for row in model.decision_function(X)]
    assert sum(a == b for a, b in zip(voted, y)) / len(y) == approx(accuracy, abs=2.01 / len(y))
    chances = model.predict_proba(X)
    loss = -sum(math.log(row[classes.index(label)]) for row, label in zip(chances, y)) / len(y)
    right = sum(classes[row.index(max(row))] == label for row, label in zip(chances, y)) / len(y)
    print(f"{kernel}: log loss {loss:.3f}, accuracy {right:.4f}")
    assert loss < 0.45 and right >= accuracy


@needs_data
@pytest.mark.parametrize(
    "name", ["svmguide1", "german.numer", "pendigits", "phoneme.csv", "svmguide2", "winequality-red.csv"]
)
def test_held_out_log_loss_is_within_two_percent_of_libsvms(name):
    libsvm, (X, y) = pytest.importorskip("libsvm.svmutil"), dense(name)
    X = standardised(X)
    ours = SVC(gamma="auto", probability=True).fit(X[::2], y[::2])
    theirs = libsvm.svm_train(y[::2], X[::2], "-b 1 -q")
    ratio = log_loss(ours, X[1::2], y[1::2]) / libsvms_log_loss(libsvm, theirs, X[1::2], y[1::2])
    print(f"{name}: {ratio:.3f} of LIBSVM's log loss")
    assert ratio <= 1.02
