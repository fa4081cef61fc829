"""Tables from Python: gaps, ids, categories and words, and the plan that travels with the model."""

import csv
import json
import math
import random
from pathlib import Path

import pytest
from pytest import approx
from smo_tools import core, tables
from smo_tools.readers.questions import Questions
from smo_tools.readers.words import words
from smo_tools.tables import scores

import smo
from checks.datasets import FOLDER
from checks.support import EXAMPLES, needs_data, score

RELEASED = EXAMPLES / "checks" / "fixtures" / "released-table.json"


def customers(count=60):
    rng = random.Random(0)
    records = []
    for _ in range(count):
        contract = rng.choice(["Month-to-month", "Month-to-month", "Two year"])
        tenure = rng.randrange(40)
        churn = "Yes" if contract == "Month-to-month" and tenure < 25 else "No"
        records.append({"tenure": str(tenure), "Contract": contract, "Churn": churn})
    return records


def write(records, name="data"):
    with open(name, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, records[0])
        writer.writeheader()
        writer.writerows(records)
    return name


def with_column(name, values):
    return [{name: value, **record} for value, record in zip(values, customers())]


def features(model):
    return [encoder.name for encoder in model.plan.encoders]


def reviews(length, columns, informative):
    """Return records with a text and some numbers. Only the text, or only the first number, tells y."""
    rng = random.Random(0)
    vocabulary = [a + b + c for a in "abcdefgh" for b in "ijklmnop" for c in "qrstu"]
    records = []
    for i in range(200):
        text = rng.choices(vocabulary, k=length)
        numbers = {f"x{k}": rng.gauss(500, 100) for k in range(columns)}
        if informative == "text":
            text.append(["good", "bad"][i % 2] + rng.choice("abcd"))
        else:
            numbers["x0"] += 400 * (i % 2)
        records.append({"text": " ".join(text), **numbers, "y": i % 2})
    return records


@pytest.mark.parametrize(("length", "columns", "informative"), [(300, 1, "number"), (1, 30, "text")])
def test_neither_free_text_nor_numbers_drown_the_other(length, columns, informative):
    records = reviews(length, columns, informative)
    assert score(tables.fit(records[:100], "y").report(records[100:])) >= 93


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_regression_on_text_and_numbers_takes_and_gives_the_tables_own_units(kernel):
    records = [{**record, "y": 1e6 + 30 * record["x0"]} for record in reviews(5, 2, "number")]
    model = tables.fit(records[:100], "y", kernel=kernel, folds=2)
    assert score(model.report(records[100:])) > 0.85 and score(model.notes[-1]) > 0.7
    assert model.rows(records)[0]["x0"] == records[0]["x0"]


def test_a_model_of_text_and_numbers_scores_its_rows_as_the_fit_did():
    """Most rows share one number, which smo then takes off the scaled column as an offset."""
    records = [{**record, "level": 900 if i % 8 else 100} for i, record in enumerate(reviews(5, 1, "number")[:60])]
    model = tables.fit(records, "y", kernel="linear", C=1000, tol=1e-6)
    margins = [abs(own) for own in model.model.decision_function(model.model.support_vectors_)]
    assert margins == approx([1] * len(margins), abs=1e-3)


def test_the_support_vectors_of_text_and_numbers_keep_their_zeros():
    records = [{**record, "flag": i % 2, "level": i % 5} for i, record in enumerate(reviews(5, 1, "text"))]
    model = tables.fit(records, "y")
    rows = model.rows(records)
    assert model.model.support_vectors_[1:] == [approx(rows[i], abs=1e-9) for i in model.model.support_[1:]]


def test_a_word_keeps_its_combining_marks():
    assert words("किताब, कुतुब! \N{HEAVY BLACK HEART}\ufe0fYou\tyou") == {"किताब": 1, "कुतुब": 1, "you": 2}


def test_numbers_that_are_mostly_unknown_are_not_taken_for_categories():
    records = with_column("income", ["unknown" if i % 3 else i * 1.5 for i in range(60)])
    with pytest.raises(Questions) as caught:
        tables.fit(records, "Churn")
    assert "missing='unknown'" in repr(caught.value)


def test_row_numbers_with_a_repeat_are_asked_about():
    with pytest.raises(Questions, match="run in order"):
        tables.fit(with_column("No", [1, *range(1, 60)]), "Churn")


def test_columns_may_be_named_by_any_iterable():
    assert features(tables.fit(customers(), "Churn", ignore={"tenure": 0}.keys())) == ["Contract"]


def test_python_and_the_command_line_make_the_same_model_and_answers(run):
    records = customers()
    records[3]["tenure"] = ""
    run("train", write(records), "m", "--C", "3")
    assert tables.fit(records, "Churn", C=3.0).model.dumps() == smo.load("m").dumps()
    out, err = run("predict", "m", "data")
    typed = [{"TENURE": float(record["tenure"] or "nan"), "Contract": record["Contract"], "x": 1} for record in records]
    model = tables.load("m")
    assert model.predict(records) == model.predict(typed) == out.split()
    assert set(out.split()) == {"Yes", "No"}
    assert model.report(records) in err
    assert model.predict([]) == []


def test_a_model_that_python_loads_and_saves_is_still_the_command_lines(run):
    run("train", write(customers()), "m")
    smo.load("m").save("again")
    assert run("predict", "again", "data") == run("predict", "m", "data")


def test_the_documented_rows_work_and_mistaken_ones_are_refused(run):
    run("train", write(customers()), "m")
    model = smo.load("m")
    rows = [{"tenure": 3, "Contract=month-to-month": 1}, {"tenure": 3, "Contract=two year": 1}]
    assert model.predict(rows) == ["Yes", "No"]
    for row, name in [
        ({"tenure": 3, "Contract=Month-to-month": 1}, "Contract=Month-to-month"),
        ({"Contract=two year": 1}, "tenure"),
        ({}, "tenure"),
    ]:
        with pytest.raises(ValueError, match=name):
            model.predict([row])


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{}], "no column 'tenure', 'Contract'"),
        ([{"tenur": 3, "Contract": "Two year"}], "no column 'tenure'"),
        ([{"tenure": 3, "Contract": ""}, {"Contract": ""}], r"records\[1\] has no key 'tenure'"),
        ([{"tenure": "long", "Contract": ""}], r"records\[0\]\['tenure'\]: 'long' is not a number"),
        ([{"tenure": math.inf, "Contract": ""}], "'inf' is not a number"),
        ([{"tenure": 3, "Contract": "Two", None: [" year"]}], "more cells than the header"),
    ],
)
def test_a_mistaken_record_is_refused(records, message):
    with pytest.raises(ValueError, match=message):
        tables.fit(customers()).predict(records)


def test_what_is_not_records_is_refused():
    with pytest.raises(TypeError, match="list of dicts"):
        tables.fit({"tenure": [1, 2], "Churn": ["Yes", "No"]})


def test_a_model_of_the_released_command_line_gives_the_answers_that_it_gave(run):
    Path("data").write_text(
        "id,age,sex,town\n1,25,Female,York\n2,60,Male,NA\n3,44,MALE,\n4,41,Female,Leeds\n5,52,,Bath\n"
    )
    tables.load(RELEASED).save("again")
    for path in RELEASED, "again":
        lines = run("predict", path, "data", "--probability")[0].splitlines()
        assert [line.split()[2] for line in lines] == ["0.559462", "0.922847", "0.534616", "0.770617", "0.829524"]
    [row] = tables.load(RELEASED).rows([{"age": None, "sex": "Male", "town": "York"}])
    assert 30 < row["age"] < 55


def test_a_plan_of_version_1_1_gives_the_answers_that_it_gave(run):
    """It has decimal commas, a mark for a gap, dates as categories, and words in scripts without spaces."""
    lines = [
        "1,250;york;2024-03-01;我的卡丢了",
        ";ÉVRY;2024-03-09;บัตรหาย help",
        "-999;Leeds;;new words",
        "7,5;02139;2024-03-02;",
    ]
    Path("data").write_text("\n".join(["size;town;day;note", *lines]), encoding="utf-8")
    out = run("predict", RELEASED.with_name("released-plan.json"), "data")[0]
    assert out.split() == ["16.86464515", "18.548212", "19.63047843", "19.82598188"]


def test_a_plan_of_version_1_2_gives_the_answers_that_it_gave(run):
    """It has dates, units in small letters, a lenient column with decimal commas, and pairs of characters."""
    lines = ['01.04.24,"US$1,200.00","1,250 MW",YORK,我的卡丢了', "2024-04-06,2500,broken,Bath,rate"]
    Path("data").write_text("\n".join(["day,price,power,town,note", *lines]), encoding="utf-8")
    out = run("predict", RELEASED.with_name("released-plan-1.2.json"), "data")[0]
    assert list(map(float, out.split())) == approx([21.03209249, 24.34567586])


def test_a_layout_of_version_1_0_may_list_a_category_that_only_skipped_rows_had(tmp_path):
    document = json.loads(RELEASED.read_text())
    document["table"]["categories"]["town"].append("hull")
    (tmp_path / "m").write_text(json.dumps(document))
    model = tables.load(tmp_path / "m")
    [row] = model.rows([{"age": 30, "sex": "Male", "town": "Hull"}])
    assert row["town=hull"] == 1
    assert model.model.predict_proba([row]) == smo.load(tmp_path / "m").predict_proba([row])


def test_a_damaged_plan_is_named(tmp_path):
    document = json.loads(tables.fit(customers()).model.dumps())
    del document["metadata"]["table"]["encoders"][0]["fill"]
    (tmp_path / "m").write_text(json.dumps(document))
    with pytest.raises(ValueError, match="damaged"):
        tables.load(tmp_path / "m")


def test_gaps_are_filled_from_the_training_rows():
    columns = zip([1, 2, None, 90, "?"], ["red", "red", "red", "blue", "blue"], ["", "NA", "x", "x", "x"], "aaabb")
    model = tables.fit([dict(zip(["size", "colour", "garage", "kind"], row)) for row in columns])
    assert "Filled 4 gaps from the training rows: size (2), garage (2)." in model.notes
    asked = [{"size": None, "colour": None, "garage": "n/a"}, {"size": 500, "colour": "Blue", "garage": "x"}]
    assert model.rows(asked)[0] == {"size": 2, "colour=red": 1, "garage=": 1}


def test_the_users_own_mark_for_a_gap_holds_at_prediction_too():
    records = [{"size": size, "kind": kind} for size, kind in zip([1, 2, -999, 6], "aabb")]
    assert tables.fit(records, missing=-999).rows([{"size": "-999.0"}]) == [{"size": 2}]


def test_decimal_commas_in_training_settle_a_doubtful_one_at_prediction():
    model = tables.fit([{"size": "1,5", "kind": "a"}, {"size": "2,25", "kind": "b"}])
    assert model.rows([{"size": "1,250"}, {"size": 2}]) == [{"size": 1.25}, {"size": 2}]


def test_many_class_codes_are_not_taken_for_amounts():
    with pytest.raises(Questions, match="add task='regress' or task='classify'"):
        tables.fit([{"size": code / 7, "code": code} for code in range(150)])


def test_a_category_that_is_a_number_is_the_same_from_a_file_and_from_python():
    model = tables.fit([{"floor": floor, "kind": kind} for floor, kind in zip("1122", "aabb")], text="floor")
    assert model.rows([{"floor": 2.0}, {"floor": "2"}]) == [{"floor=2": 1}] * 2


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Id", range(1, 61)),
        ("customer_id", random.Random(0).sample(range(10**5), 60)),
        ("PassengerId", range(0, 180, 3)),
        ("", range(60)),
        ("Unnamed: 0", range(60)),
        ("code", [f"{k}-XY{k}" for k in range(60)]),
    ],
)
def test_a_plain_id_is_left_out_unless_it_is_kept(name, values):
    records = with_column(name, values)
    model = tables.fit(records)
    assert features(model) == ["tenure", "Contract"]
    assert any(note.startswith("Left out column 1") for note in model.notes)
    assert len(features(tables.fit(records, keep=1))) == 3


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("day", range(100, 700, 10)),
        ("nr", random.Random(0).sample(range(70), 60)),
        ("account", random.Random(0).sample(range(10**7, 10**8), 60)),
        ("shop_id", [k % 20 for k in range(60)]),
    ],
)
def test_a_possible_id_is_asked_about(name, values):
    records = with_column(name, values)
    with pytest.raises(Questions, match=f"ignore='{name}' or keep='{name}'"):
        tables.fit(records)
    assert name in features(tables.fit(records, keep=name))


@pytest.mark.parametrize(
    ("name", "values"),
    [("paid", random.Random(0).sample(range(10**5), 60)), ("index", [k / 7 for k in range(60)])],
)
def test_amounts_that_all_differ_are_learned(name, values):
    assert name in features(tables.fit(with_column(name, values)))


def test_the_x_of_a_curve_is_not_taken_for_row_numbers():
    assert features(tables.fit([{"x": x, "y": x * x / 8} for x in range(20)])) == ["x"]


@pytest.mark.filterwarnings("ignore:Column .* is not as in training")
def test_a_new_category_is_at_least_as_novel_as_a_known_one():
    rng = random.Random(0)
    protocols = ["tcp", "udp", "icmp", "ssh", "ftp"]
    records = [{"size": rng.gauss(0, 1), "protocol": rng.choice(protocols), "state": "ok"} for _ in range(400)]
    model = tables.fit(records[:200], task="novelty", nu=0.2)

    def flagged(**change):
        return model.predict([{**record, **change} for record in records[200:]]).count(-1)

    assert 20 < flagged() < 60
    assert flagged(protocol="gopher") > 150
    assert flagged(state="FAILED") > 150


def messages(count=40):
    rng = random.Random(0)
    topics = {"card": "card lost stolen pin blocked".split(), "loan": "loan rate borrow interest repay".split()}
    filler = "please help my the what about today why how can you tell me now thanks".split()
    kinds = [rng.choice(sorted(topics)) for _ in range(count)]
    return [{"text": " ".join(rng.sample(filler, 4) + rng.sample(topics[kind], 2)), "kind": kind} for kind in kinds]


def test_free_text_becomes_weighted_words():
    model = tables.fit(messages())
    assert model.predict([{"text": "My CARD was stolen!"}, {"text": "Which rate, to borrow?"}]) == ["card", "loan"]
    model = tables.fit([{"text": text, "kind": text} for text in ["a b", "a c"]], words="text")
    rare = 1 + math.log(3 / 2)
    length = math.hypot(1, rare)
    assert model.rows([{"text": "B, a"}]) == [approx({"text:a": 1 / length, "text:b": rare / length})]


def test_a_message_of_new_words_is_novel():
    model = tables.fit(messages(80), "kind", task="novelty", nu=0.1, scale=False)
    assert model.predict([{"text": "zebra xylophone quartz"}, {"text": ""}]) == [-1, -1]


def test_a_file_of_messages_needs_no_options_and_no_second_column(run):
    run("train", write(messages()), "m")
    Path("asked").write_text("text\nmy card is lost\nwhat loan rate now\nrepay the loan today\n")
    assert run("predict", "m", "asked")[0] == "card\nloan\nloan\n"


def test_two_columns_never_share_a_feature():
    with pytest.raises(ValueError, match="both give the feature 'Contract=two year'"):
        tables.fit(with_column("Contract=two year", [0, 1] * 30))


def test_a_held_out_row_has_no_say_in_its_own_model(monkeypatch):
    """Each row has a size and a colour of its own, and one more row has a gap."""
    records = [{"size": 2**k, "colour": f"c{k}", "kind": "ab"[k % 2]} for k in range(6)]
    records.append({"size": None, "colour": "c0", "kind": "a"})
    fitted = []
    read = core.read
    monkeypatch.setattr(core, "read", lambda model, X, y, groups: (y and fitted.append(X)) or read(model, X, y, groups))
    tables.fit(records, folds=7)
    whole, *folds = fitted
    assert len(folds) == 7 and {len(X) for X in folds} == {6}
    assert whole[-1]["size"] == 6
    assert {X[-1]["size"] for X in folds} == {4, 8, 32}  # the median of five, or the last row when the gap is held out
    assert sum("colour=c3" not in set().union(*X) for X in folds) == 1


def test_tuning_inside_folds_needs_two_subjects_to_train_on():
    records = [{"who": "pq"[i < 6], "x": i / 3, "kind": "ab"[i % 2]} for i in range(12)]
    with pytest.raises(ValueError, match="a fold leaves only one subject"):
        tables.fit(records, group="who", tune=True, folds=2, kernel="linear")


def test_tuning_happens_inside_each_fold(monkeypatch):
    sizes = []
    monkeypatch.setattr(smo, "tune", lambda model, X, y, **_: sizes.append(len(X)) or model.fit(X, y))
    tables.fit(customers(), tune=True, folds=3)
    assert sizes == approx([60, 40, 40, 40], abs=2) and sum(sizes) == 3 * 60


def test_noise_scores_as_noise_on_held_out_rows():
    rng = random.Random(0)
    records = [{"x": rng.random(), "y": rng.random(), "kind": rng.choice("ab")} for _ in range(100)]
    model = tables.fit(records, folds=5, gamma=1000.0, C=10.0)
    assert "accuracy 100.00%" in model.report(records)
    assert 35 < float(model.notes[-1].split()[2].rstrip("%")) < 65


def test_the_measures_are_scikit_learns():
    metrics = pytest.importorskip("sklearn.metrics")
    rng = random.Random(0)
    true = rng.choices("abc", [9, 3, 1], k=90)
    predicted = rng.choices("abd", k=90)
    assert scores.mean_f1(true, predicted) == approx(metrics.f1_score(true, predicted, average="macro"))
    recall = metrics.recall_score(true, predicted, labels=[*"abc"], average="macro")
    assert scores.balanced_accuracy(true, predicted) == approx(recall)


@needs_data
def test_telco_from_python_flags_the_customers_that_the_command_line_flags(run):
    with open(FOLDER / "tables" / "telco.csv", newline="", encoding="utf-8") as file:
        records = list(csv.DictReader(file))
    run("train", write(records[:1000]), "m")
    flags = run("predict", "m", write(records[-600:]))[0].split()
    assert tables.load("m").predict(records[-600:]) == flags
    assert flags.count("Yes") > 60
