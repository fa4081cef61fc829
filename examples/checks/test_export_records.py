"""A module made from a table gives tables.predict's answer for a record, or raises."""

import json
import math
import random
import unicodedata
from array import array
from collections import namedtuple
from pathlib import Path

import pytest
from smo_tools import tables
from smo_tools.export import export, what_it_takes
from smo_tools.tables.plan import model_in

import smo
from checks.support import (
    BOARD,
    EXAMPLES,
    SPARE,
    assert_keeps_answering,
    assert_suits_circuitpython,
    exported,
    install,
    needs,
    on_board,
)

pytestmark = pytest.mark.filterwarnings("ignore:Column .* is not as in training")  # The records are odd on purpose.

CITIES = ["Straße", "Évry", "Москва", "New  York", "東京", "St. Louis."]
CODES = ["1", "2.5", "-3", "0", "123456789"]
RECORD = {"size": 1.5, "city": "Évry", "code": "1", "member": "yes"}

ASK = """
import json
answers = []
for record in json.load(open("records.json")):
    try:
        answers += model.predict([record])
    except (ValueError, TypeError):
        answers.append(None)
print(json.dumps(answers))
"""


def records(count=150):
    """Return records in which every value changes the answer by its own amount. Only `member` has gaps."""
    r = random.Random(0)
    result = []
    for _ in range(count):
        size = round(r.gauss(5, 2), 2)
        city, code, member = r.randrange(len(CITIES)), r.randrange(len(CODES)), r.randrange(3)
        record = {"size": size, "city": CITIES[city], "code": CODES[code], "member": ["yes", "no", ""][member]}
        result.append({**record, "price": size + city + code / 3 + member / 7})
    return result


@pytest.fixture(scope="module")
def table():
    return tables.fit(records(), "price", task="regress", text=["code"], missing=["-999", "Unknown", "Нет"])


@pytest.fixture(params=["computer", pytest.param("board", marks=needs(BOARD))])
def ask(request, tmp_path):
    """A function that gives a table's module some records, and returns each one's answer, or None if it raised."""

    def ask(table, asked):
        if request.param == "board":
            (tmp_path / "records.json").write_text(json.dumps(asked, ensure_ascii=False), encoding="utf-8")
            return json.loads(on_board(tmp_path, table.model, ASK, heap="8M"))
        module = exported(table.model)
        return [answer_of(module, record) for record in asked]

    return ask


def answer_of(model, record):
    try:
        return model.predict([record])[0]
    except (ValueError, TypeError):
        return None


def with_each(name, values):
    return [{**RECORD, name: value} for value in values]


def assert_same_answers(ask, table, asked):
    assert ask(table, asked) == pytest.approx([table.predict([record])[0] for record in asked], abs=1e-4)


def test_categories_are_known_as_training_spelt_them_in_any_script(ask, table):
    apart = unicodedata.normalize("NFD", "Évry")
    others = ["STRASSE", "évry", apart, " new york ", "New\xa0York", "'st. louis'", "Москва."]
    assert_same_answers(ask, table, with_each("city", CITIES + others))


def test_a_category_of_numbers_may_be_spelt_as_any_equal_number(ask, table):
    codes = [1, 1.0, True, "01", "+1.00", "2.50", 2.5, -3, 3, "-0.0", False, 123456789, 123456788, 10]
    assert_same_answers(ask, table, with_each("code", codes))


def test_gaps_are_filled(ask, table):
    gaps = [None, "", " NA ", "null", "?", -999, "-999.0", "UNKNOWN", "Нет"]
    assert_same_answers(ask, table, [record for name in RECORD for record in with_each(name, gaps)])


def test_nan_is_a_gap(table):
    asked = [dict.fromkeys(RECORD, math.nan)]
    assert exported(table.model).predict(asked) == pytest.approx(table.predict(asked), abs=1e-4)


def test_new_categories_numbers_as_text_and_other_keys_are_taken(ask, table):
    sizes = with_each("size", [4, "4", " 4.5 ", "+.5", "1E1", True, "false"])
    assert_same_answers(ask, table, [*sizes, {**RECORD, "city": "Oslo"}, {**RECORD, "price": "?", "note": [1]}])


def test_what_the_module_cannot_be_sure_of_is_refused(ask, table):
    lacking = [{key: value for key, value in RECORD.items() if key != name} for name in RECORD]
    sizes = with_each("size", ["$4", "1,200", "4 kg", "1_0", ".", "e5", "inf", "1e999"])
    cities = with_each("city", ["МОСКВА!", "Ｓtraße", "a\x7f"])
    asked = lacking + sizes + cities + with_each("code", ["1e0", "1.00000000000000001"])
    assert ask(table, asked) == [None] * len(asked)


def test_any_cell_gets_the_tables_answer_or_none(ask, table):
    r = random.Random(0)
    pieces = [
        *"0123.-+eE_,' ",
        "5",
        "999",
        "na",
        "NO",
        "true",
        "ß",
        "É",
        "vry",
        "Stra",
        "МОСКВА",
        "\x1c",
        "\u2003",
        "１",
    ]
    asked = [{**RECORD, name: "".join(r.choices(pieces, k=r.randint(1, 4)))} for name in RECORD for _ in range(400)]
    answered = [(record, answer) for record, answer in zip(asked, ask(table, asked)) if answer is not None]
    assert len(answered) > len(asked) / 3
    for record, answer in answered:
        assert answer == pytest.approx(table.predict([record])[0], abs=1e-4), record


def test_a_refusal_names_the_row_the_column_and_the_cure(table):
    module = exported(table.model)
    for record, message in [
        ({"size": 1, "code": 1, "member": ""}, r"rows\[1\] lacks 'city'; for a gap, give it None"),
        ({**RECORD, "size": "$4"}, r"rows\[1\]\['size'\] is '\$4'; it must be a plain number"),
        ({**RECORD, "city": "Zürich"}, "spell it as in training"),
        ({**RECORD, None: ["spilt"]}, "more cells than the header"),
    ]:
        with pytest.raises(ValueError, match=message):
            module.predict([RECORD, record])


def test_a_column_may_be_given_as_its_features(ask, table):
    asked = records(10) + with_each("city", ["Zürich"])
    assert ask(table, table.rows(asked)) == pytest.approx(table.predict(asked), abs=1e-4)
    mixed = {"size": 1.5, "city=évry": 1, "code": 1, "member": "yes", "member=no": 1}
    misspelt = {**mixed, "city=evry": 1}
    assert ask(table, [mixed, misspelt]) == [pytest.approx(table.predict([RECORD])[0], abs=1e-4), None]


def test_a_namedtuple_is_a_record(table):
    row = namedtuple("Row", sorted(RECORD))(**RECORD)
    assert exported(table.model).predict([row]) == pytest.approx(table.predict([RECORD]), abs=1e-4)


def test_spellings_that_differ_only_in_case_can_be_two_values(ask):
    genes = [{"gene": gene, "height": height} for gene, height in [("AA", 3), ("Aa", 2), ("aa", 1)] * 10]
    table = tables.fit(genes, "height", task="regress", exact=["gene"])
    assert_same_answers(ask, table, [{"gene": gene} for gene in ["AA", "Aa", "aa", "aA", "b"]])


def test_a_decimal_comma_is_read_but_not_a_point_that_may_mark_thousands(ask):
    table = tables.fit([{"cost": f"{k}00,5", "y": k} for k in range(1, 20)], "y", task="regress")
    assert_same_answers(ask, table, [{"cost": cost} for cost in ["1200,5", "1,200", "1200.5", 1.125]])
    assert ask(table, [{"cost": "1.200"}, {"cost": "1.200,5"}]) == [None, None]


def test_words_and_dates_are_refused_unless_they_come_as_features(ask):
    r = random.Random(0)
    notes = [
        {"note": " ".join(r.choices(["red", "big", "old"], k=3)), "day": f"2020-01-{day:02}", "y": day % 7}
        for day in range(1, 29)
    ]
    table = tables.fit(notes, "y", task="regress", words=["note"])
    rows = table.rows(notes[:3])
    assert ask(table, rows) == pytest.approx(table.predict(notes[:3]), abs=1e-4)
    without_words = {key: value for key, value in rows[0].items() if not key.startswith("note")}
    asked = [notes[0], {**rows[0], "day": "2020-01-02"}, {**rows[0], "note:blue": 1}, without_words]
    assert ask(table, asked) == [None] * 4
    assert "cannot read the words or dates of 'note', 'day'" in what_it_takes(table.model)
    assert_suits_circuitpython(table.model)


def test_the_export_of_words_says_first_that_it_takes_no_records_and_what_to_ship(train, run):
    train([["note", "kind"], *[[f"{word} and {k} more", word] for k in range(15) for word in ("red", "blue")]])
    first, second, *_, last = run("export", "m", "module.py")[1].splitlines()
    assert first.startswith("The module cannot take records") and "'note'" in first
    assert "ship smo.py and smo_tools" in second
    source = Path("module.py").read_text()
    assert f"of {len(source):,} bytes" in last
    assert source.splitlines()[1].startswith("# The module cannot take records")


@pytest.fixture(scope="module")
def sensor():
    """A table of numbers, whose columns are not in alphabetical order, and not all used."""
    r = random.Random(0)
    readings = [(round(r.gauss(20, 3), 1), round(r.gauss(50, 9), 1), round(r.gauss(5, 1), 2)) for _ in range(40)]
    rows = [{"warmth": w, "y": w - d / 5 + n, "damp": d, "room": "a", "noise": n} for w, d, n in readings]
    return tables.fit(rows, "y", task="regress", ignore=["room"], missing=["damp=-999"])


def test_a_table_of_numbers_takes_a_list_in_the_files_order_as_it_takes_a_record(ask, sensor):
    lists = [[21.5, 40, 6], [6, 21.5, 40], [None, -999, "4.5"], [-999, 40, "NA"]]
    asked = [dict(zip(["warmth", "damp", "noise"], row)) for row in lists]
    assert ask(sensor, lists) == ask(sensor, asked) == pytest.approx(sensor.predict(asked), abs=1e-4)
    assert ask(sensor, [[21.5, 40], [21.5, 0, 40, 6], [21.5, "damp", 6], "123"]) == [None] * 4


def test_a_table_of_numbers_names_that_order_and_takes_any_sequence(sensor):
    module = exported(sensor.model)
    assert module.NAMES == ("warmth", "damp", "noise")
    assert "'warmth', 'damp', 'noise', without units.\nA list" in what_it_takes(sensor.model)
    by_name = namedtuple("Row", "noise warmth damp")(6, 21.5, 40)
    rows = [(21.5, 40, 6), array("f", [21.5, 40, 6]), by_name]
    assert module.predict(rows) == pytest.approx(sensor.predict([by_name._asdict()]) * 3, abs=1e-4)
    assert_suits_circuitpython(sensor.model)


@needs(BOARD)
def test_a_board_takes_a_sensors_tuple_or_array(sensor, tmp_path):
    code = "from array import array\nprint(model.predict([(21, 40, 6), array('h', [21, 40, 6])]))"
    expected = sensor.predict([{"warmth": 21, "damp": 40, "noise": 6}])
    assert json.loads(on_board(tmp_path, sensor.model, code)) == pytest.approx(expected * 2, abs=1e-4)


def test_a_table_with_categories_takes_no_lists(table):
    with pytest.raises(TypeError, match="must be a dict"):
        exported(table.model).predict([list(RECORD.values())])


def test_a_model_without_a_feature_for_new_values_gives_them_none():
    model = model_in((EXAMPLES / "checks/fixtures/released-table.json").read_text(encoding="utf-8"))
    table = tables.TableModel(model)
    record = {encoder.name: "new" if hasattr(encoder, "values") else None for encoder in table.plan.encoders}
    expected = model.decision_function(table.rows([record]))
    assert exported(model).decision_function([record]) == [pytest.approx(expected[0], abs=1e-4)]


def test_a_key_of_the_users_own_is_not_taken_for_a_plan():
    model = smo.SVC().fit([{"x": 0}, {"x": 1}], [0, 1])
    model.metadata["table"] = "customers"
    assert exported(model).predict([{"x": 1}]) == [1]


def test_a_plan_that_is_another_models_is_refused(table):
    model = smo.SVC().fit([{"x": 0}, {"x": 1}], [0, 1])
    model.metadata = table.model.metadata
    with pytest.raises(ValueError, match="differs from its table in the feature 'x'"):
        exported(model)


def test_a_tables_text_stays_text():
    awkward = ['"""', "x'); raise SystemExit('", "\\", "{steps} %s", "é" + " raise SystemExit" * 9]
    rows = [{**dict.fromkeys(awkward, value), "y": k} for k, value in enumerate(awkward)] * 3
    table = tables.fit(rows, "y", missing=['"]'])
    assert exported(table.model).predict(rows) == table.predict(rows)
    assert export(table.model).isascii()


def test_the_records_that_a_module_takes_are_described(table):
    assert "a number for each of 'size'" in what_it_takes(table.model)
    assert "{'member': 'yes'}" in what_it_takes(table.model)


def test_a_tables_module_uses_only_what_circuitpython_has(table):
    assert_suits_circuitpython(table.model)


@needs(BOARD)
def test_a_tables_module_has_a_steady_heap(table, tmp_path):
    asked = records(3)
    resident = install(tmp_path, table.model, asked)
    assert_keeps_answering(tmp_path, table, asked, resident + SPARE, calls=300)
