"""Prediction says when the rows are unlike training's, in the same words from Python, and is quiet otherwise."""

import csv
import random
import warnings

import pytest
from smo_tools import tables

import smo


def customers(count, seed=0):
    r = random.Random(seed)
    return [
        {
            "charge": round(r.uniform(20, 120), 2),
            "plan": r.choice(["basic", "plus", "pro"]),
            "pool": "good" if k % 90 == 1 else None,
            "street": f"s{int(r.paretovariate(0.4))}x",
            "age": None if k % 7 == 0 else r.randint(18, 80),
        }
        for k in range(count)
    ]


@pytest.fixture(scope="module")
def model():
    return tables.fit([{**record, "churn": record["charge"] > 70} for record in customers(100)], text="street")


def warned(model, records):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.predict(records)
    assert all(each.filename == __file__ for each in caught)
    return [str(each.message) for each in caught]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("charge", lambda dollars: round(100 * dollars), "far from the usual [\\d.]+ in 60 rows"),
        ("charge", lambda dollars: dollars / 100, "far from the usual [\\d.]+ in 60 rows"),
        (
            "charge",
            lambda dollars: dollars * (100 if dollars < 50 else 1),
            "far from the usual [\\d.]+ in [12]\\d rows",
        ),
        ("plan", lambda plan: plan.replace("plus", "premium"), "a new value in \\d+ rows, such as 'premium'"),
        ("charge", lambda _: None, "60 of its 60 cells are gaps"),
        ("charge", lambda dollars: dollars if dollars > 115 else None, "5\\d of its 60 cells are gaps"),
        ("plan", lambda _: None, "60 of its 60 cells are gaps"),
    ],
)
def test_a_changed_column_is_named_by_python_and_the_command_line(run, model, name, change, message):
    records = [{**record, name: change(record[name])} for record in customers(60, seed=1)]
    with pytest.warns(UserWarning, match=f"^Column {name} is not as in training: .*{message}"):
        model.rows(records)
    model.save("m")
    with open("data", "w", newline="") as file:
        csv.writer(file).writerows([records[0], *(record.values() for record in records)])
    lines = [line for line in run("predict", "m", "data")[1].splitlines() if line.startswith("warning")]
    assert lines == [f"warning: {text}" for text in warned(model, records)] and len(lines) == 1


def test_one_record_in_cents_is_noticed_but_not_one_that_may_be_from_a_tail(model):
    assert [len(warned(model, [{**customers(1)[0], "charge": charge}])) for charge in (7550, 755)] == [1, 0]


@pytest.mark.parametrize("count", [1, 3, 30])
def test_few_values_in_thousands_are_noticed_unless_training_came_near_zero(count):
    for prices, warnings_due in ([9900, 19900, 29900, 49900], 1), ([500, 19900, 29900, 49900], 0):
        model = tables.fit([{"price": price, "kind": price > 20000} for price in prices * 5])
        assert len(warned(model, [{"price": [19.9, 29.9][k % 2]} for k in range(count)])) == warnings_due


def test_many_rare_new_values_are_a_renaming_only_if_trainings_values_repeated():
    cities = [a + b for a in "bcdfg" for b in "aeiou"]
    for trained, warnings_due in (cities * 3, 1), (cities, 0):
        model = tables.fit([{"city": city, "kind": k % 2} for k, city in enumerate(trained)], text="city")
        assert len(warned(model, [{"city": f"US {city}"} for city in cities])) == warnings_due


def test_a_rare_value_or_a_column_that_was_mostly_gaps_is_no_alarm(model):
    assert warned(model, [*customers(4), {**customers(1)[0], "charge": 5000}]) == []
    assert warned(model, [*customers(3), *({**record, "plan": "trial"} for record in customers(2))]) == []
    for every, count in (20, 1500), (5, 12):
        sparse = tables.fit([{"pool": None if k % every else "good", "kind": k % 3 > 0} for k in range(60)])
        assert warned(sparse, [{"pool": None}] * count) == []


@pytest.mark.parametrize("form", [list, lambda row: dict(enumerate(row))])
def test_a_model_of_plain_rows_notices_another_unit(tmp_path, form):
    smo.SVC(scale=True).fit(map(form, [[3, 1000], [1, 1010], [2, 1020]]), [0, 1, 1]).save(tmp_path / "m")
    [text] = warned(tables.load(tmp_path / "m"), [{1: 1, 2: 101000}])
    assert text.startswith("Column 2 is not as in training: it is far from the usual 1010 in 1 row")


@pytest.mark.parametrize("count", [1, 5, 40, 400])
def test_ordinary_new_rows_get_no_warning(model, count):
    for seed in range(1, 2 + 40 // count):
        assert warned(model, customers(count, seed)) == []
    assert warned(model, [{**record, "pool": None} for record in customers(min(count, 40))]) == []


@pytest.mark.parametrize("options", [{}, {"scale": False}])
@pytest.mark.parametrize("sigma", [0.6, 1, 2])
def test_honest_long_tails_are_neither_asked_nor_warned_about(sigma, options):
    for seed in range(8):
        r = random.Random(seed)
        records = [{"income": round(r.lognormvariate(10, sigma), 2), "kind": r.choice("ab")} for _ in range(350)]
        model = tables.fit(records[: r.choice([50, 200])], max_iter=1, **options)
        assert warned(model, records[200:]) == warned(model, records[-20:]) == []
