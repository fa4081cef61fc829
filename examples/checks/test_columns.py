"""Columns as people write them: amounts, dates, marks for a gap, codes, spellings and scripts."""

import csv
import json
import math
import random
import runpy
import subprocess
import sys
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from pytest import approx
from smo_tools import cli, tables
from smo_tools.cli import terminal
from smo_tools.readers.dates import parse_date
from smo_tools.readers.questions import Questions
from smo_tools.readers.words import words

import smo
from checks.datasets import FOLDER
from checks.support import EXAMPLES, mended, needs_data, score


def records_of(name, cells):
    r = random.Random(0)
    return [{name: cell, "x": r.random(), "kind": r.choice("ab")} for cell in cells]


def rows_of(records):
    return [list(records[0]), *(record.values() for record in records)]


def read_as(model, name, cells):
    return [row[name] for row in model.rows(records_of(name, cells))]


def question(records, **options):
    with pytest.raises(Questions) as caught:
        tables.fit(records, **options)
    return str(caught.value)


# Amounts

EUROPEAN = str.maketrans(",.", ".,")
DRESSES = {
    "US$": lambda v: f"US${v:,.2f}",
    "R$": lambda v: "R$ " + f"{v:,.2f}".translate(EUROPEAN),
    "rupees": lambda v: f"₹{int(v) // 100000},{int(v) // 1000 % 100:02},{int(v) % 1000:03}",
    "CHF": lambda v: f"CHF {v:,.2f}".replace(",", "'"),
    "euros": lambda v: f"{v:,.2f} €".translate(EUROPEAN).replace(".", "\N{NARROW NO-BREAK SPACE}"),
    "Rs.": lambda v: f"Rs.{v:.0f}",
    "percent": lambda v: f"{v}%",
    "kms": lambda v: f"{v:,.0f} kms",
    "m2": lambda v: f"{v:.0f} m²",
    "yen": lambda v: f"{v}万円",
    "grouped": lambda v: f"{v:,.0f}",
    "full width": lambda v: f"{v:.0f}".translate(str.maketrans("0123456789", "０１２３４５６７８９")),
}
VALUES = [float(value) for value in random.Random(0).choices(range(100_000, 900_000, 137), k=200)]


@pytest.mark.parametrize("dress", DRESSES)
def test_an_amount_is_its_number_as_a_column_and_as_the_target(dress, tmp_path):
    values = VALUES[:105] + VALUES[:5]
    cells = list(map(DRESSES[dress], values))
    model = tables.fit(records_of("price", cells))
    model.save(tmp_path / "m")
    assert read_as(tables.load(tmp_path / "m"), "price", [*cells, 1.125]) == [*values, 1.125]
    records = [{"x": value / 7, "price": cell} for value, cell in zip(values, cells)]
    model = tables.fit(records, kernel="linear")
    assert model.predict(records) == approx(values, abs=60_000) and score(model.report(records)) > 0.98
    assert dress == "full width" or any(note.startswith("Read price as amounts, so ") for note in model.notes)


def test_accountants_write_brackets_for_a_loss_and_a_dash_for_nothing():
    for cells in (
        ["(1,200)", "950", "0", "-3,000"],
        ["($1,200.00)", "$950", "$ -", "-$3,000"],
        ["1200-", "950", "0", "3000.0-"],
    ):
        assert read_as(tables.fit(records_of("net", cells * 3)), "net", cells) == [-1200, 950, 0, -3000]


def test_mixed_units_are_asked_about_and_another_unit_is_refused_at_prediction():
    cells = [f"{value / 1000} {'lb' if i % 3 == 0 else 'kg'}" for i, value in enumerate(VALUES)]
    assert "lb' is not a number in 'kg'" in question(records_of("mass", cells))
    with pytest.raises(ValueError, match="'5 lb' is not a number in 'kg'"):
        read_as(tables.fit(records_of("mass", cells[1::3])), "mass", ["5 lb"])


def test_a_point_that_may_group_thousands_is_asked_about():
    records = records_of("price", ["2.620", "950", "1.100", "875"] * 3)
    assert "add decimal_comma='price' or numbers='price'" in question(records)
    assert read_as(tables.fit(records, decimal_comma="price"), "price", ["2.620"]) == [2620]
    assert read_as(tables.fit(records, numbers="price"), "price", ["2.620"]) == [2.62]
    assert read_as(tables.fit(records_of("price", [2.625, 950, 1.125] * 3)), "price", [2.625]) == [2.625]


def test_such_a_point_is_asked_about_at_prediction_if_training_had_only_whole_numbers():
    asked = records_of("n", ["2.620", "950"])
    model = tables.fit(records_of("n", [2620, 950, 1100] * 3))
    with pytest.raises(Questions, match="decimal_comma='n' or numbers='n'"):
        model.predict(asked)
    assert [model.rows(asked, **{option: "n"})[0]["n"] for option in ("decimal_comma", "numbers")] == [2620, 2.62]
    with pytest.raises(Questions, match="between its thousands"):
        model.predict(asked[:1])
    assert tables.fit(records_of("n", [2.5, 950] * 3)).rows(asked)[0]["n"] == 2.62


def test_each_column_settles_its_own_separators():
    records = [{"a": f"{i % 7},5", "b": f"{i % 5}.25", "c": f"{i % 3 + 1},250", "kind": i % 2} for i in range(20)]
    assert tables.fit(records).rows(records)[0] == {"a": 0.5, "b": 0.25, "c": 1.25}


def test_a_few_odd_cells_become_gaps_by_the_offered_command(run, train):
    cells = [value / 1000 for value in VALUES]
    cells[5], cells[50], cells[99] = "<1", "6 months", "none"
    err = run(*mended(train(rows_of(records_of("age", cells)), status=1)))[1]
    assert "Columns: age, x." in err and "Filled 3 gaps" in err
    Path("asked").write_text("age,x\n-,0.5\n300,0.1\n")
    assert "Filled 1 gap" in run("predict", "m", "asked")[1]
    train(rows_of(records_of("age", cells[100:])))
    assert "Filled 1 gap" in run(*mended(run("predict", "m", "asked", status=1)[1]))[1]


@pytest.mark.parametrize("marks", [[-9999], [999], [-999, -9999, 9999]])
def test_marks_for_a_gap_are_asked_about_by_value(run, train, marks):
    r = random.Random(0)
    heats = [round(r.gauss(15, 8), 1) for _ in range(400)]
    rows = [[marks[i % len(marks)] if i % 31 == 0 else heat, heat > 15] for i, heat in enumerate(heats)]
    err = train([["heat", "warm"], *rows], "--folds", 5, status=1)
    assert err.count("may mark a gap") == len(marks) and score(run(*mended(err))[1]) > 94
    assert "Trained" in train([["heat", "warm"], *rows], "--keep", "heat")


def test_a_mark_is_offered_for_its_own_column_if_another_has_it_as_an_ordinary_value(run, train):
    r = random.Random(0)
    rows = [[99 if i % 40 == 0 else r.randint(1, 5), r.randint(90, 110), 97 + i % 3] for i in range(200)]
    command = mended(train([["grade", "pulse", "kind"], *rows], status=1))
    assert command[-2:] == ["--missing", "grade=99"] and "Filled 5 gaps" in run(*command)[1]
    record = {"grade": 99, "pulse": 99}
    model = tables.load("m")
    assert model.rows([record]) == [{"grade": 3, "pulse": 99}] and model.model.classes_ == [97, 98, 99]
    run("export", "m", "module.py")
    scores = runpy.run_path("module.py")["decision_function"]([record, {"grade": "99", "pulse": "99"}])
    assert scores == [approx(model.model.decision_function(model.rows([record]))[0], abs=1e-3)] * 2


def test_one_odd_cell_does_not_change_how_the_others_are_read_at_prediction():
    model = tables.fit(records_of("n", ["1.535", "950", "2.100"] * 3), decimal_comma="n")
    asked = records_of("n", ["2.500", "1.200", "950.5"])
    with pytest.raises(Questions, match="'950.5' is not written as in training.*decimal_comma='n'"):
        model.rows(asked)
    assert [row["n"] for row in model.rows(asked, decimal_comma="n")] == [2500, 1200, 950.5]
    model = tables.fit(records_of("at", [f"03/{day}/2024" for day in range(1, 29)]))
    asked = records_of("at", ["03/09/2024", "13/02/2024"])
    with pytest.raises(Questions, match="'13/02/2024' is not written as in training.*month_first=True"):
        model.rows(asked)
    assert model.rows(asked, month_first=True)[0]["at@saturday"] == 1


def test_one_answer_that_dwarfs_the_rest_is_asked_about(run, train):
    err = train([["x", "y"], *([x / 10, 99999 if x == 40 else 0.3 * x] for x in range(100))], status=1)
    assert mended(err)[-2:] == ["--missing", "99999"]
    run(*mended(err))
    assert tables.load("m").predict([{"x": 5}]) == approx([15], abs=1)


@needs_data
@pytest.mark.parametrize("name", ["spambase.data", "tables/houseprices.csv"])
def test_real_long_tails_are_not_asked_about(run, name):
    assert "Saved" in run("train", FOLDER / name, "m", "--max-iter", 1)[1]


def test_postcodes_are_categories(train):
    r = random.Random(0)
    labels = {f"{r.randrange(1000, 99999 if k % 2 else 9999):05}": r.choice("ab") for k in range(30)}
    err = train([["zip", "kind"], *r.choices(list(labels.items()), k=400)], "--folds", 5)
    assert "zip (text)" in err and score(err) > 98


# Dates


@pytest.mark.parametrize("cell", ["2024-02-30", "13/13/2024", "25:00", "3:2", "735-739", "19-Dec", "1 Foo 2024", ""])
def test_what_the_calendar_lacks_is_no_moment(cell):
    assert parse_date(cell) is None


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%dT18:38:08Z", "%Y%m%d", "%Y年%m月%d日", None]
)
def test_sales_that_follow_the_weekday_are_predicted_for_later_days(form):
    r = random.Random(0)
    days = [date(2024, 3, 1) + timedelta(k) for k in range(500)]
    sales = [[10, 40, 15, 30, 55, 90, 20][day.weekday()] + r.gauss(0, 3) for day in days]
    records = [{"day": day.strftime(form) if form else day, "sales": sold} for day, sold in zip(days, sales)]
    model = tables.fit(records[:400])
    assert score(model.report(records[400:])) > 0.9
    assert [model.predict([record])[0] for record in records[400:420]] == model.predict(records[400:420])
    assert model.plan.encoders[0].cycles == ["week"]


@pytest.mark.parametrize(
    ("hours", "count", "cycles"),
    [(1, 50, ["day"]), (5, 80, ["day", "week"]), (24 * 7, 110, ["year"]), (97, 200, ["day", "week", "year"])],
)
def test_a_date_has_a_place_in_each_cycle_that_is_covered_twice(hours, count, cycles):
    times = [datetime(2020, 1, 1) + timedelta(hours=hours * k) for k in range(count)]
    model = tables.fit(records_of("at", times))
    assert model.plan.encoders[0].cycles == cycles
    later = model.rows(records_of("at", [datetime(2048, 1, 1), None]))  # The calendar repeats after 28 years.
    assert later[0] == model.rows(records_of("at", times))[0] and set(later[1].values()) == {0, later[1]["x"]}


def test_times_of_day_and_of_year_lie_on_circles():
    times = [datetime(2020, 1, 1) + timedelta(hours=97 * k) for k in range(200)]
    [row] = tables.fit(records_of("at", times)).rows(records_of("at", ["2021-07-02 06:00"]))
    assert [row[f"at@{part}"] for part in ("day sin", "day cos", "year cos", "friday")] == approx(
        [1, 0, -1, 1], abs=1e-3
    )


def test_one_stray_date_covers_no_cycle():
    days = [date(1900, 1, 1), *(date(2024, 1, 1) + timedelta(k) for k in range(100))]
    assert tables.fit(records_of("at", days)).plan.encoders[0].cycles == ["week"]


def test_dates_that_cover_no_cycle_are_left_out_and_shown():
    model = tables.fit(records_of("at", [f"2024-03-{1 + k % 9:02}" for k in range(30)]))
    assert [encoder.name for encoder in model.plan.encoders] == ["x"] and "Left out column 1 (at)" in model.notes[1]


def test_day_and_month_are_asked_about_only_if_no_value_settles_them():
    records = records_of("at", [f"{day:02}/{month:02}/2024" for month in (3, 4) for day in range(1, 13)])
    assert "add day_first=True or month_first=True" in question(records)
    for option, weekday in ("day_first", "at@friday"), ("month_first", "at@wednesday"):
        assert tables.fit(records, **{option: True}).rows(records[:1])[0][weekday] == 1
    model = tables.fit(records_of("at", [date(2024, 3, k) for k in range(1, 29)]))
    with pytest.raises(Questions, match="day or its month first"):
        model.predict(records)
    assert model.rows(records, day_first=True)[0]["at@friday"] == 1


# Spellings and scripts


def test_spellings_that_are_both_common_are_asked_about(run, train):
    genes = ["AA", "Aa", "aa"] * 20
    err = train([["gene", "kind"], *([gene, gene.count("A")] for gene in genes)], "--folds", 3, status=1)
    assert score(run(*mended(err))[1]) == 100
    assert tables.load("m").predict([{"gene": gene} for gene in genes[:3]]) == [2, 1, 0]
    for answers in "aAbB", ["1.1", "1.10", "2.2", "2.20"]:
        rows = [["x", "kind"], *([i % len(answers), answers[i % len(answers)]] for i in range(40))]
        run(*mended(train(rows, status=1)))
        assert smo.load("m").classes_ == sorted(answers)
        train(rows, "--merge", "kind")
        assert len(smo.load("m").classes_) == len(answers) // 2


def test_a_stray_spelling_is_the_same_value():
    model = tables.fit([{"ok": cell, "kind": cell} for cell in ["yes", "no"] * 30 + ["YES", "YES", "no.", "ｎｏ"]])
    assert model.model.classes_ == ["no", "yes"] and model.plan.encoders[0].values == ["no", "yes"]


@pytest.mark.parametrize(("letters", "marks"), [("कखगचजटडतदनपबमयरलवसह", "ािीुेो"), ("கசடதபறஙஞணநமனயரலவழள", "ாிீுெை")])
def test_phrases_of_a_script_with_vowel_marks_are_words(train, letters, marks):
    r = random.Random(0)
    vocabulary = ["".join(r.choice(letters) + r.choice(marks) for _ in range(3)) for _ in range(60)]
    rows = [[" ".join(r.sample(vocabulary[i % 2 * 20 :][:40], 7)), "ab"[i % 2]] for i in range(150)]
    err = train([["text", "kind"], *rows], "--folds", 5)
    assert "text (words)" in err and score(err) > 80


def test_many_phrases_of_a_few_words_are_words(train):
    r = random.Random(0)
    vocabulary = "red green blue big small round flat soft hard warm cold new old".split()
    rows = [[" ".join(r.choices(vocabulary[i % 2 * 4 :][:9], k=7)), "ab"[i % 2]] for i in range(200)]
    assert score(train([["text", "kind"], *rows], "--folds", 5)) > 90


def test_a_script_without_spaces_has_pairs_of_characters_for_words():
    assert words("我爱猫, 猫 ok") == {"我爱": 1, "爱猫": 1, "猫": 1, "ok": 1}
    assert words("我爱猫 ดีมาก", pairs=False) == {"我": 1, "爱": 1, "猫": 1, "ดีมาก": 1}


@needs_data
def test_thai_reviews_are_words_at_the_first_attempt(run):
    assert score(run("train", FOLDER / "tables/thai-shopping.csv", "m", "--folds", 5)[1]) > 80


# Rows that may be no data


def test_a_total_by_chance_is_predicted_and_a_real_one_can_be_skipped_or_kept(run, train):
    train([["stars", "review", "kind"], *([i % 5 + 1, "good" if i % 2 else "bad", i % 2] for i in range(20))])
    Path("asked").write_text("stars,review\n1,bad\n4,good\n5,totally fine\n")
    assert len(run("predict", "m", "asked")[0].split()) == 3
    Path("asked").write_text("stars,review\n1,bad\n4,good\n5,Total\n")
    assert len(run(*mended(run("predict", "m", "asked", status=1)[1]))[0].split()) == 2
    assert len(run("predict", "m", "asked", "--keep-line", 4)[0].split()) == 3


def test_text_that_spills_is_joined_again(run):
    r = random.Random(0)
    vocabulary = [a + b for a in "bcdfgh" for b in "aeiou"]
    lines = [f"{'ab'[i % 2]},{' '.join(r.sample(vocabulary, 5))},{'spilt' if i in (7, 70) else ''}" for i in range(150)]
    Path("data").write_text("\n".join(["kind,message,", *lines]))
    err = run(*mended(run("train", "data", "m", status=1)[1]))[1]
    assert "on 150 rows" in err and "spilt" in tables.load("m").plan.encoders[0].rarity
    assert len(run("predict", "m", "data")[0].split()) == 150


def test_a_run_that_would_use_a_small_share_of_the_rows_asks_first(run, train):
    err = train([["x", "kind"], *([i % 17, "ab"[i % 2] if i < 10 else ""] for i in range(100))], status=1)
    assert "only 10 of its 100 rows" in err and "on 10 rows" in run(*mended(err))[1]


@pytest.mark.parametrize("top", ["; note\nlen,wid\n", "len,wid\n\n", "; note\n\nlen,wid\n,,\n"])
def test_a_header_that_is_one_name_short_is_asked_about(run, top):
    Path("data").write_text(top + "".join(f"{['oak', 'elm'][i % 2]},{i % 2 + i % 7 / 9},0.{i}\n" for i in range(30)))
    err = run("train", "data", "m", "--target", 1, status=1)[1]
    assert "a header of 2 names for 3 columns" in err and "Columns: len, wid." in run(*mended(err))[1]
    assert "Columns: 1 (text), len." in run("train", "data", "m", "--header")[1]


@pytest.mark.parametrize("second", [["Response", "Response"], ["How old are you?", "Would you buy it?"], ["years", ""]])
@pytest.mark.parametrize("age", [int, "{}0s".format])
def test_a_second_header_row_is_asked_about(run, train, second, age):
    rows = [["Q1", "Q2"], second, *([age(2 + i % 4), ["yes", "no"][i % 2]] for i in range(30))]
    err = train(rows, status=1)
    assert "line 2: this looks like a second row of headings" in err
    assert "on 30 rows" in run(*mended(err))[1] and smo.load("m").classes_ == ["no", "yes"]


def test_a_guessed_separator_or_title_can_be_overruled(run):
    Path("data").write_text("red,,\n" + "".join(f"a;b,{i % 5},{i % 2}\n" for i in range(9)))
    assert "Skipped 1 row" in run("train", "data", "m", "--separator", "comma", "--keep-line", 1, "--no-header")[1]


# Small ones


def test_a_closed_pipe_does_not_lose_the_model(tmp_path):
    command = [sys.executable, EXAMPLES / "cli.py", "train", EXAMPLES / "penguins.csv", tmp_path / "m", "--target", "1"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE)
    process.stderr.close()
    assert process.wait(60) == 0 and smo.load(tmp_path / "m").classes_[0] == "Adelie"


def test_a_second_target_is_refused(capsys):
    with pytest.raises(SystemExit):
        cli.main(["train", "data", "m", "--target", "u", "--target", "v"])
    assert "--target is given twice" in capsys.readouterr().err


def test_a_misspelt_keyword_is_no_such_option():
    with pytest.raises(ValueError, match="no such option as 'kernal'"):
        tables.fit(records_of("a", range(9)), kernal="rbf")


def test_one_is_the_same_value_as_true():
    for trained, asked in ([True, False], [1, 0]), ([1, 0], [True, False]):
        model = tables.fit(records_of("ok", trained * 5))
        assert model.rows(records_of("ok", asked)) == model.rows(records_of("ok", trained))


def test_the_gaps_of_pandas_are_gaps():
    pd = pytest.importorskip("pandas")
    model = tables.fit(records_of("at", [*pd.date_range("2024-01-01", periods=30), pd.NaT, pd.NA, math.nan]))
    assert "Filled 3 gaps from the training rows: at (3)." in model.notes


def test_any_wrong_type_in_a_saved_plan_is_refused_at_load(tmp_path):
    days = [date(2024, 3, k) for k in range(1, 29)]
    records = [{"at": day, "size": f"${day.day % 9}", "note": f"no {day:%A}", "ok": "Y", "kind": 1} for day in days]
    document = json.loads(tables.fit(records + [{**records[0], "kind": 2}], words="note").model.dumps())
    plan = document["metadata"]["table"]
    assert len({encoder["kind"] for encoder in plan["encoders"]}) == 4
    for part in [plan, *plan["encoders"]]:
        for key, good in list(part.items()):
            for part[key] in [[1]], {"a": None}, 7 if isinstance(good, (str, bool, list, dict)) else "x":  # noqa: B020
                (tmp_path / "m").write_text(json.dumps(document))
                with pytest.raises(ValueError, match="damaged"):
                    tables.load(tmp_path / "m")
            part[key] = good


def test_the_offered_command_is_quoted_for_windows(train, monkeypatch):
    monkeypatch.setattr(terminal, "WINDOWS", True)
    rows = [["R&D cost", "$(calc) %PATH%", "kind"], *([i % 9 or "-", i % 7 or "-", i % 2] for i in range(30))]
    assert train(rows, status=1).endswith(' --numbers "R&D cost" --numbers 2\n')


# What is handed back


def read_output(delimiter=","):
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with open("out.csv", newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_the_output_has_the_rows_as_written_with_their_predictions_and_no_formulas(run, train):
    train([["x", "kind"], *([i % 2 * 9 - i % 5, ["=low", "high"][i % 2]] for i in range(30))], "--probability")
    Path("asked").write_text('Title\n@who,x\n"two\n  lines",-2\n=1+1,9\n-a,-1.5\n', encoding="utf-8")
    for _ in range(2):
        assert run("predict", "m", "asked", "--output", "out.csv")[0] == ""
    header, *rows = read_output()
    assert header == ["'@who", "x", "smo prediction", "probability of =low", "probability of high"]
    assert [row[:3] for row in rows] == [
        ["two\n  lines", "-2", "'=low"],
        ["'=1+1", "9", "high"],
        ["'-a", "-1.5", "'=low"],
    ]
    assert float(rows[1][4]) > 0.8


def test_the_output_suits_the_spreadsheet_that_gave_the_input(run, train):
    train([["x", "y"], *([i / 4, i / 2] for i in range(30))])
    Path("asked").write_text("name;x\na;2,5\nb;\n")
    run("predict", "m", "asked", "--output", "out.csv", "--drop-missing")
    _, first, second = read_output(";")
    assert float(first[2].replace(",", ".")) == approx(5, abs=0.5) and "," in first[2] and second == ["b", "", ""]


def test_the_output_never_replaces_another_kind_of_file(run, train):
    train([["x", "y"], *([i / 4, i / 2] for i in range(30))])
    Path("mine.csv").write_text("a,b\n")
    for path in "data", "m", "mine.csv":
        assert "choose another name" in run("predict", "m", "data", "--output", path, status=1)[1]
