"""An exported module gives its model's answers on CPython and on a board's Python, or refuses by name."""

import ast
import json
import math
import random
import sqlite3
from collections import namedtuple
from contextlib import closing
from itertools import product

import pytest
from smo_tools.core import fitted_of
from smo_tools.export import HEADER, export, what_it_takes
from smo_tools.shrink import shrink

import smo
from checks.datasets import dense
from checks.support import (
    BOARD,
    KERNELS,
    KINDS,
    X4,
    assert_suits_circuitpython,
    blobs,
    document,
    exported,
    fitted,
    in_form,
    needs,
    needs_data,
    on_board,
    scores,
    y4,
)

METHODS = ["predict", "decision_function", "predict_proba"]


def flat(results):
    return sum(results, []) if isinstance(results[0], list) else results


def methods_of(model):
    names = [name for name in METHODS if hasattr(model, name)]
    return [name for name in names if name != "predict_proba" or model.probability]


@pytest.fixture(scope="module", params=[(kernel, form) for kernel in KERNELS for form in ("list", "dict", "sparse")])
def models(request):
    """A model of each kind with one kernel and form of rows, and new rows to ask them about."""
    kernel, form = request.param
    X, y = blobs(110, classes=3, offset=1)
    rows = in_form(form, X)
    common = {"kernel": kernel, "scale": True, "coef0": 0.5}
    models = [fitted(kind, rows[:90], y[:90], **common) for kind in KINDS]
    halves = [label == 1 for label in y[:90]]
    models.append(smo.SVC(**common).fit(rows[:90], halves))
    models += [smo.SVC(probability=True, **common).fit(rows[:90], labels) for labels in (y[:90], halves)]
    return models, rows[90:]


def test_the_module_has_its_models_methods_and_results(models):
    models, rows = models
    for model in models:
        module = exported(model)
        assert [name for name in METHODS if hasattr(module, name)] == methods_of(model)
        for name in methods_of(model):
            expected = flat(getattr(model, name)(rows))
            results = flat(getattr(module, name)(iter(rows)))
            assert results == pytest.approx(expected, abs=1e-3)
            assert list(map(type, results)) == list(map(type, expected))


@needs(BOARD)
def test_a_board_gets_the_same_results(models, tmp_path):
    models, rows = models
    for model in models:
        names = methods_of(model)
        code = f"print([getattr(model, name)({rows}) for name in {names}])"
        for name, results in zip(names, ast.literal_eval(on_board(tmp_path, model, code))):
            assert flat(results) == pytest.approx(flat(getattr(model, name)(rows)), rel=1e-3, abs=2e-3)


def test_the_module_uses_only_what_circuitpython_has(models):
    for model in models[0]:
        assert_suits_circuitpython(model)


@pytest.mark.parametrize("seed", range(48))
def test_a_rows_answer_is_the_same_alone_in_a_batch_after_load_and_from_the_module(seed):
    r = random.Random(seed)
    kernel = KERNELS[seed % 4]
    kind = [smo.SVC, smo.SVC, smo.SVR, smo.OneClassSVM][seed // 4 % 4]
    form = ["list", "table", "dict", "sparse"][(seed // 16 + seed) % 4]
    parameters = {"kernel": kernel, "scale": r.random() < 0.7, "coef0": r.random(), "gamma": r.uniform(0.01, 0.1)}
    if kind is smo.SVC:
        parameters["probability"] = r.random() < 0.5
    classes = r.choice([2, 3, 9])
    X, y = blobs(60, classes, width=r.randint(1, 4), seed=seed, offset=1)
    rows = in_form(form, X)
    uneven = [i for i in range(50) if i < 2 * classes or r.random() * classes >= y[i]]
    model = fitted(kind, [rows[i] for i in uneven], [y[i] for i in uneven], **parameters)
    loaded = smo.loads(model.dumps())
    module = exported(loaded)
    asked = rows[50:]
    for name in methods_of(model):
        batch = getattr(model, name)(asked)
        assert getattr(loaded, name)(asked) == batch
        assert flat(getattr(module, name)(asked)) == pytest.approx(flat(batch), rel=1e-3, abs=1e-3)
        for each in model, loaded, module:
            method = getattr(each, name)
            assert [method([row])[0] for row in asked[::-1]] == method(asked)[::-1]


@pytest.mark.parametrize("classes", [2, 3])
def test_a_score_of_exactly_zero_goes_the_way_that_it_does_in_the_model(classes):
    model = smo.SVC(kernel="linear").fit([[-1], [1], [5]][:classes], ["a", "b", "c"][:classes])
    assert model.intercept_[0] == 0
    module = exported(model)
    assert module.predict([[0]]) == model.predict([[0]])
    assert flat(module.decision_function([[0]])) == pytest.approx(flat(model.decision_function([[0]])), abs=1e-6)


def test_a_tie_in_both_votes_and_scores_goes_to_the_first_class():
    saved = document(smo.SVC().fit([[0], [1], [2]], ["a", "b", "c"]))
    for machine, bias in zip(saved["machines"], [1, -1, 1]):  # b beats a, a beats c, and c beats b.
        machine["bias"] = bias
    model = smo.loads(json.dumps(saved))
    assert exported(model).decision_function([[99]]) == [[1, 1, 1]]
    assert exported(model).predict([[99]]) == model.predict([[99]]) == ["a"]


def test_the_source_begins_with_the_header_and_a_linear_models_does_not_grow_with_its_vectors():
    few, many = (export(smo.SVC(kernel="linear").fit(*blobs(count))) for count in (10, 300))
    assert few.startswith(HEADER) and len(few) == pytest.approx(len(many), abs=100)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_model_without_vectors_gives_its_constant(kernel):
    model = smo.SVR(kernel=kernel, epsilon=1).fit([[0], [1], [2]], [5, 5, 5.6])
    assert exported(model).predict([[7]]) == pytest.approx([5.3])


@pytest.mark.parametrize("form", ["dict", "sparse"])
def test_a_new_name_adds_to_the_distance(form):
    X, y = blobs(100)
    rows = in_form(form, X)
    model = smo.SVC(scale=True, gamma=0.2).fit(rows, y)
    asked = [rows[0], {**rows[0], "new": 1, 7: 2}]
    assert exported(model).decision_function(asked) == pytest.approx(scores(model, asked), abs=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
def test_rows_far_from_the_training_rows_get_their_probabilities(kernel):
    model = smo.SVC(kernel=kernel, probability=True, scale=True).fit(X4, y4)
    far = [[-1e6], [1e6]]
    assert flat(exported(model).predict_proba(far)) == pytest.approx(flat(model.predict_proba(far)), abs=1e-5)


def test_more_columns_than_16_bits_can_number():
    rows = [dict.fromkeys(range(70_000), 0), {69_999: 1}]
    assert exported(smo.SVC(kernel="linear").fit(rows, [0, 1])).predict(rows) == [0, 1]


def test_a_bad_list_row_is_named():
    module = exported(smo.SVC(kernel="poly").fit(X4, y4))
    for row, message in [
        ([1, 2], r"rows\[1\] has 2 values, but the model takes 1"),
        ([], "has 0 values"),
        ([math.nan], r"rows\[1\]\[0\] is nan"),
        ([1e200], r"rows\[1\] .* overflows"),
    ]:
        with pytest.raises(ValueError, match=message):
            module.predict([[0], row])
    for row in 1, "1", None, {0: 1}, ["1"], [None]:
        with pytest.raises(TypeError, match=r"rows\[1\].* must be a"):
            module.predict([[0], row])


def test_a_table_takes_exactly_its_names_and_no_lists():
    module = exported(smo.SVC().fit([{"b": x, "a": 1} for [x] in X4], y4))
    assert module.NAMES == ("a", "b") and module.predict([{"b": 4, "a": 1}]) == [1]
    with pytest.raises(ValueError, match="lacks 'a'"):
        module.predict([{"b": 4}])
    with pytest.raises(ValueError, match="'c': 0, which is not in NAMES"):
        module.predict([{"a": 1, "b": 4, "c": 0}])
    with pytest.raises(TypeError, match="must be a dict"):
        module.predict([[4, 1]])


def test_a_category_may_be_given_as_text_and_required_names_are_required():
    rows = [{"age": age, f"sex={sex}": 1} for age in (0, 1) for sex in ("female", "male")]
    model = smo.SVC().fit(rows, [0, 1, 0, 1])
    module = exported(smo.loads(json.dumps({**document(model), "required": [0]})))
    asked = [{"age": 0, "sex": "female"}, {"age": 0, "sex": "Male"}]
    assert module.decision_function(asked) == pytest.approx(scores(model, rows[:2]), abs=1e-5)
    with pytest.raises(ValueError, match="lacks 'age'"):
        module.predict([{"sex": "male"}])
    with pytest.raises(ValueError, match="'sex': 'm', which is not in NAMES"):
        module.predict([{"age": 0, "sex": "m"}])
    with pytest.raises(ValueError, match="'agee'"):
        exported(smo.loads(json.dumps({**document(model), "required": []}))).predict([{"agee": 1}])


def test_named_list_columns_may_be_asked_by_name_in_any_order():
    X, y = blobs(40, width=2)
    model = smo.loads(json.dumps({**document(smo.SVC().fit(X, y)), "names": ["b", "a"]}))
    b, a = X[0]
    asked = [[b, a], {"a": a, "b": b}, namedtuple("Row", "a b")(a, b)]
    assert exported(model).decision_function(asked) == pytest.approx(scores(model, [[b, a]] * 3), abs=1e-4)


NAMEDTUPLES = """
from collections import namedtuple
print(model.predict([namedtuple("Q", "b a")(b=0, a=1), namedtuple("P", "a b")(a=0, b=1), (1, 0)]))
for fields in "a c", "a b c", "a":
    try:
        model.predict([namedtuple("Other", fields)(*range(len(fields.split())))])
    except ValueError:
        print("refused")
"""


@needs(BOARD)
def test_a_namedtuple_goes_by_name_on_a_board(tmp_path):
    P = namedtuple("P", "a b")
    model = smo.SVC().fit([P(1, 0), P(0, 1)], [7, 8])
    assert on_board(tmp_path, model, NAMEDTUPLES).splitlines() == ["[7, 8, 7]", "refused", "refused", "refused"]


def sqlite_rows(names, values):
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        return database.execute("select " + ", ".join(f"? as '{name}'" for name in names), values).fetchall()


def sqlalchemy_rows(names, values):
    sqlalchemy = pytest.importorskip("sqlalchemy")
    engine = sqlalchemy.create_engine("sqlite://", poolclass=sqlalchemy.NullPool)
    columns = [sqlalchemy.literal(value).label(name) for name, value in zip(names, values)]
    with engine.connect() as connection:
        return connection.execute(sqlalchemy.select(*columns)).all()


def numpy_records(names, values):
    return pytest.importorskip("numpy").array([tuple(values)], dtype=[(name, float) for name in names])


def numpy_record_array(names, values):
    return pytest.importorskip("numpy").rec.fromrecords([tuple(values)], names=names)


def rows_like_pyodbcs(names, values):
    """These are sequences, but no tuples. Each column is an attribute, and cursor_description lists them."""

    class Row:
        cursor_description = [(name, float) for name in names]
        __iter__ = values.__iter__
        __len__ = values.__len__

    row = Row()
    vars(row).update(zip(names, values))
    return [row]


FIELDS = ["b", "items", "keys"]  # A column may have the name of a dict's method.


@pytest.mark.parametrize(
    ("rows_of", "name"),
    [(sqlite_rows, "b"), *product([sqlalchemy_rows, numpy_records, numpy_record_array, rows_like_pyodbcs], FIELDS)],
)
def test_a_row_with_named_fields_goes_by_name_or_is_refused(rows_of, name):
    P = namedtuple("P", ["a", name])
    module = exported(smo.SVC().fit([P(1, 0), P(0, 1)], [7, 8]))
    assert module.predict(rows_of([name, "a"], [0, 1])) == module.predict(rows_of(["a", name], [1, 0])) == [7]
    for names in ["a", "other"], ["a", name, "other"]:
        with pytest.raises(ValueError, match=r"rows\[0\]"):
            module.predict(rows_of(names, [0] * len(names)))


def test_a_row_with_two_fields_of_one_name_is_refused():
    module = exported(smo.SVC().fit([{"a": 1}, {"a": 0}], [7, 8]))
    with pytest.raises(ValueError, match="whose fields are not the model's"):
        module.predict(sqlite_rows(["a", "a"], [0, 1]))


def test_numpys_plain_rows_go_by_position():
    P = namedtuple("P", "a b")
    module = exported(smo.SVC().fit([P(1, 0), P(0, 1)], [7, 8]))
    assert module.predict(pytest.importorskip("numpy").eye(2)) == [7, 8]


def test_two_columns_of_one_name_cannot_go_by_name():
    model = smo.loads(json.dumps({**document(smo.SVC().fit([[1, 0], [0, 1]], [7, 8])), "names": ["a", "a"]}))
    assert exported(model).predict([[1, 0]]) == [7]
    with pytest.raises(TypeError, match="must be a list"):
        exported(model).predict([{"a": 1}])


def test_a_call_that_begins_during_another_leaves_it_alone():
    model = smo.SVR().fit([[0, 0], [1, 2], [3, 1]], [0, 1, 2])
    module = exported(model)

    class Interrupted(list):
        def __iter__(self):
            for value in super().__iter__():
                module.predict([[9, 9]])  # as another thread might
                yield value

    assert module.predict([Interrupted([1, 2])]) == pytest.approx(model.predict([[1, 2]]), abs=1e-5)


@pytest.mark.parametrize(
    ("rows", "words"),
    [(X4, "a list of WIDTH numbers."), ([{"x": x} for [x] in X4], "a dict from NAMES to numbers.")],
)
def test_the_rows_that_a_module_takes_are_described(rows, words):
    assert what_it_takes(smo.SVC().fit(rows, y4)).endswith(words)


def test_numbered_names_take_lists_but_not_text_names():
    module = exported(smo.SVC().fit([{0: 1}, {1: 1}], [0, 1]))
    assert module.predict([[1, 0], {1: 1}, {1: 1, 5: 0.1}]) == [0, 1, 1]
    with pytest.raises(ValueError, match="'1'"):
        module.predict([{"1": 1}])


AWKWARD = ['"""', "'''", "'); raise SystemExit('", "\\", "a\nb\r", "{row} %s", "\0", "é😀\u2028", "", "# coding: x"]


def awkward_model():
    return smo.SVC(kernel="linear").fit([{text: 1} for text in AWKWARD], AWKWARD)


def test_labels_and_names_stay_text():
    assert export(awkward_model()).isascii()
    assert exported(awkward_model()).predict([{text: 1} for text in AWKWARD]) == AWKWARD


@needs(BOARD)
def test_labels_and_names_stay_text_on_a_board(tmp_path):
    code = "for label in model.predict([{name: 1} for name in model.NAMES]): print(list(label.encode()))"
    printed = on_board(tmp_path, awkward_model(), code)
    assert [bytes(json.loads(line)).decode() for line in printed.splitlines()] == sorted(AWKWARD)


def test_what_cannot_be_exported_is_named():
    with pytest.raises(ValueError, match="cannot export a model with a kernel function"):
        export(smo.SVC(kernel=lambda a, b: a[0] * b[0]).fit(X4, y4))
    with pytest.raises(ValueError, match="not fitted"):
        export(smo.SVC())
    with pytest.raises(ValueError, match="degree is 1000000000; it must be at most 1000"):
        export(smo.SVC(kernel="poly", degree=10**9, gamma=1).fit([[0], [1]], [0, 1]))


def test_a_kernel_that_is_added_to_smo_is_not_taken_for_another():
    model = smo.SVC().fit(X4, y4)
    fitted_of(model, "test").kernel.kind = "laplacian"
    with pytest.raises(ValueError, match="cannot export a model with the kernel 'laplacian'"):
        export(model)


@needs_data
@needs(BOARD)
@pytest.mark.parametrize(("kernel", "heap", "accuracy"), [("rbf", "96K", 0.975), ("linear", "32K", 0.95)])
def test_pen_digits_are_read_in_a_small_heap(kernel, heap, accuracy, tmp_path):
    model = smo.SVC(kernel=kernel, scale=True).fit(*dense("pendigits"))
    X, y = dense("pendigits.t")
    smaller = shrink(model, len(model.support_) // 10)
    assert smaller.score(X, y) >= model.score(X, y) - 0.005
    (tmp_path / "rows").write_text("".join(" ".join(map(str, row)) + "\n" for row in X))
    code = "for line in open('rows'): print(model.predict([[float(v) for v in line.split()]])[0])"
    labels = map(float, on_board(tmp_path, smaller, code, heap).split())
    assert len([label for label, true in zip(labels, y) if label == true]) >= accuracy * len(y)
