"""Small tables that have been misread, or asked about without need, each with its right result."""

import csv
import random
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest
from smo_tools import tables
from smo_tools.cli import terminal
from smo_tools.readers.amounts import amount
from smo_tools.readers.questions import Questions
from smo_tools.tables import training

import smo
from checks.support import EXAMPLES, ROOT, mended

VALUES = [round(value, 2) for value in map(random.Random(0).uniform, [10] * 60, [99] * 60)]


def table(name, cells):
    r = random.Random(0)
    return [["x", name, "kind"], *([round(r.random(), 2), cell, "ab"[k % 2]] for k, cell in enumerate(cells))]


def fit(name, cells, **options):
    header, *rows = table(name, cells)
    return tables.fit([dict(zip(header, row)) for row in rows], **options)


# Cells


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        ("$683-", {-683}),
        ("$28.48-", {-28.48}),
        ("$ -", {0}),
        ("- €", {0}),
        ("CHF 12.-", {12}),
        ("6 846,818", {6846.818}),
        ("\N{EN DASH}760.8", {-760.8}),
        ("10,000+", {10000, 10}),
        ("4-door", {4}),
        ("１，２００．５", {1200.5}),
        ("١\u066c٢٠٠", {1200}),
        *[(cell, set()) for cell in ["10²", "1½", "--5", "-5-", "(+5)", "(5", "10.-12.", "1,234 567.8", "=5"]],
        ("net-price ($)", set()),
    ],
)
def test_a_cell_has_these_values_and_no_other(cell, values):
    assert set((amount(cell) or ())[:2]) - {None} == values


def test_the_case_of_a_unit_matters_only_for_mega_and_bytes():
    with pytest.raises(Questions, match="mW' is not a number in 'MW'"):
        fit("power", [f"{value} {'MW' if k % 3 else 'mW'}" for k, value in enumerate(VALUES)])
    with pytest.raises(Questions, match="'50 mW' is not a number in 'MW'"):
        fit("power", [f"{value} MW" for value in VALUES]).rows([{"x": 0, "power": "50 mW"}])
    model = fit("mass", [f"{value} {['Kms', 'kms', 'KMS', 'Kms'][k % 4]}" for k, value in enumerate(VALUES)])
    assert model.rows([{"x": 0, "mass": "50 KMs"}])[0]["mass"] == 50


@pytest.mark.parametrize("units", ["MB/s Mb/s", "Mbps MBps", "MJ/m2 mJ/m2", "ML ml", "ml ML"])
def test_units_that_differ_only_in_case_are_asked_about(units):
    with pytest.raises(Questions, match="is not a number in"):
        fit("n", [f"{value} {units.split()[k % 3 == 0]}" for k, value in enumerate(VALUES)])
    fit("n", [f"{value} {['ml', 'mL'][k % 2]}" for k, value in enumerate(VALUES)])


@pytest.mark.parametrize("form", ["Rp {}.125", "{}.000 km"])
def test_a_point_in_money_or_before_round_numbers_may_group_thousands(form):
    with pytest.raises(Questions, match="a point between its thousands"):
        fit("n", [form.format(int(value)) for value in VALUES])


@pytest.mark.parametrize("form", ["築{}年", "共{}次带看", "built {} years ago"])
def test_a_number_between_words_is_an_amount(form):
    model = fit("age", [form.format(int(value)) for value in VALUES])
    assert model.rows([{"x": 0, "age": form.format(22)}])[0]["age"] == 22


@pytest.mark.parametrize("form", ["%y/%m/%d", "%y-%m-%d", "%y.%m.%d", "%y. %m. %d."])
def test_dates_with_a_short_year_first_are_asked_about_and_no_order_is_offered(train, form):
    rows = table("day", [(date(2023, 1, 15) + timedelta(5 * k)).strftime(form) for k in range(68)])
    err = train(rows, status=1)
    assert "seems to have its year first" in err and "This command" not in err
    assert "day first" in train(rows, "--day-first")


def test_a_list_of_months_has_its_day_where_the_01_is(train):
    months = [date(2020 + k // 12, k % 12 + 1, 1) for k in range(36)]
    assert "learned" in train(table("day", [f"{month:%d.%m.%y}" for month in months]))
    assert "year first" in train(table("day", [f"{month:%y/%m/%d}" for month in months]), status=1)


def test_the_first_days_of_months_are_not_offered_as_days_of_january(train):
    for form, order in ("%m/%d/%Y", "--month-first"), ("%d/%m/%Y", "--day-first"):
        rows = table("day", [date(2020 + k // 12, k % 12 + 1, 1).strftime(form) for k in range(36)])
        assert mended(train(rows, status=1))[-1] == order


# Files


def test_semicolons_in_cells_do_not_divide_a_file_of_commas(run, train):
    rows = [[k % 7 + 0.5, "pq"[k % 2], ["a;x", "late; sorry"][k % 2], ["yes", "no"][k % 2]] for k in range(20)]
    train([["size", "plan", "tags", "label"], *rows])
    assert smo.load("m").classes_ == ["no", "yes"]
    Path("new").write_text("4.5,q,late; sorry\n")
    assert run("predict", "m", "new")[0] == "no\n"


def test_two_separators_with_an_equal_claim_are_asked_about(train):
    assert "add --separator semicolon or --separator comma" in train([["a;b", "c"]] + [["p;q", "r"]] * 4, status=1)


def test_spaces_between_words_that_fit_a_title_too_are_not_the_likelier_separator(train):
    rows = [["Sensor log"], ["start time", "kind"], *([f"2024-01-0{k} 10:00", "ab"[k % 2]] for k in range(1, 9))]
    assert "add --separator comma or --separator space" in train(rows, status=1)


def test_brackets_units_and_a_title_do_not_mislead_about_the_separator(run, train):
    assert "tags (a;b) (text)" in train([["tags (a;b)", "y"], *[["a;x", "yes"], ["b;y", "no"]] * 4])
    assert mended(train([["plan", "a;b", "y"], *[["free", "a;x", "yes"]] * 4], status=1))[-1] == "comma"
    train([["engine size", "y"], *([f"{300 + k % 9} cc", "ab"[k % 2]] for k in range(20))])
    Path("data").write_text("Heat, March\nt;y\n" + "20,5;a\n21,5;b\n" * 4)
    assert "Columns: t." in run("train", "data", "m")[1]


@pytest.mark.parametrize("cells", [["1,5", "1,9"], ["New York", "New Haven"]])
def test_a_header_of_just_the_models_one_column_leaves_the_lines_whole(run, train, cells):
    train([["x", "y"], *list(zip(cells, "ab")) * 3])
    Path("new").write_text("\n".join(["x", *cells]))
    assert run("predict", "m", "new") == ("a\nb\n", "")


def test_a_mark_with_a_decimal_comma_is_the_plain_number_too_unless_that_is_ordinary(train):
    for low, filled in (20, "t (12), n (12)"), (-400, "t (12)."):
        rows = [[f"{k % 17},5", low + 15 * k, "a"] if k % 5 else ["-200,0", -200, "b"] for k in range(60)]
        mend = mended(train([["t", "n", "y"], *rows], status=1))[5:]
        assert filled in train([["t", "n", "y"], *rows], *mend)


def test_a_mark_gets_the_same_offer_beside_decimal_commas_as_beside_points(run):
    r = random.Random(0)
    lines = [f"{r.gauss(15, 4):.1f};{r.random():.2f};{r.randrange(20, 900)};a" for _ in range(100)]
    text = "\n".join(["t;ah;nox;y", *(line if k % 5 else "-200;-200;-200;b" for k, line in enumerate(lines))])
    for own in text, text.replace(".", ","):
        Path("data").write_text(own)
        assert mended(run("train", "data", "m", status=1)[1])[3:] == ["--missing=-200"]


def test_a_value_that_fills_most_of_its_column_is_not_offered_as_a_gap(train):
    rows = table("days", [999 if k % 3 else k // 3 for k in range(60)])
    assert mended(train(rows, status=1))[-2:] == ["--keep", "days"]


def test_a_short_row_a_mark_and_a_second_table_take_one_command(run):
    header, *rows = [",".join(map(str, row)) for row in table("heat", [*VALUES[:50], -999, -999, -999, *VALUES[50:]])]
    for title in "April", "April,,":
        Path("data").write_text(
            "\n".join(["March", header, *rows[:9], "0.5,12", *rows[9:30], "", title, header, *rows[30:]])
        )
        err = run("train", "data", "m", status=1)[1]
        assert err.count("error: ") == 3 and err.count("Passed over") <= 1
        err = run(*mended(err))[1]
        assert "Columns: x, heat." in err and "on 63 rows" in err and "Filled 3 gaps" in err


@pytest.mark.skipif(not Path("/dev/stdin").exists(), reason="needs /dev/stdin")
def test_a_pipe_is_not_read_again_for_later_questions(tmp_path):
    command = [sys.executable, EXAMPLES / "cli.py", "train", "/dev/stdin", tmp_path / "m"]
    err = subprocess.run(command, input="a,b\n1,x\n2\n3,y\n4,x\n", capture_output=True, text=True, timeout=60).stderr
    assert err.count("error: ") == 1 and "--skip-line 3" in err


def test_many_rows_of_another_length_are_not_offered_to_be_skipped(train):
    assert "This command" not in train(
        [row[: 2 + bool(k % 4)] for k, row in enumerate(table("n", VALUES), 1)], status=1
    )


def test_predict_offers_the_encoding_that_training_was_told(run):
    Path("data").write_text("t,kind\n1,été\n2,été\n8,cold\n9,cold\n", encoding="cp1252")
    run("train", "data", "m", "--encoding", "cp1252")
    assert mended(run("predict", "m", "data", status=1)[1])[-2:] == ["--encoding", "cp1252"]


def test_a_first_row_of_known_categories_is_no_header(run, train):
    train([["rare", "odd"], *[["red", "yes"], ["blue", "no"]] * 3], "--no-header")
    assert len(run("predict", "m", "data")[0].split()) == 7


@pytest.mark.parametrize(("trained", "new"), [(VALUES, [f"${value}" for value in VALUES]), ([0, 1] * 9, ["No", "Yes"])])
def test_a_column_that_cannot_be_read_is_refused_with_no_command(run, train, trained, new):
    train(table("n", trained))
    Path("new").write_text("x,n\n" + "".join(f"0.5,{cell}\n" for cell in new))
    err = run("predict", "m", "new", status=1)[1]
    assert "is not a number" in err and "--numbers" not in err and "This command" not in err


# The likelier answer is taken, and shown


def test_the_row_numbers_of_a_sample_are_left_out(train):
    numbers = sorted(random.Random(0).sample(range(1000), 60))
    assert "Left out column 2 (RowNumber)" in train(table("RowNumber", numbers))
    assert mended(train([row[1:] + row[:1] for row in table("No", numbers)], status=1))[-2:] == ["--ignore", "No"]


def test_tickets_and_grades_are_categories(train):
    r = random.Random(0)
    prefixes = ["", "", "", *"PC A/5 C.A. SC/AH W./C. PP LP F.C. SO/C A/4 WE/P C".split(), *[""] * 20]
    tickets = [f"{prefix} {r.randrange(10**5)}" for prefix in prefixes * 2]
    for cells in tickets * 2, ["1", "2", "3+"] * 9:
        err = train(table("code", cells))
        assert "code (text)" in err and "Read code as categories, for cells such as" in err


def test_two_common_spellings_of_a_word_are_merged(train):
    rows = table("language", ["JavaScript", "Javascript", "Go"] * 9)
    assert "Took 'JavaScript' and 'Javascript' in language for one value" in train(rows)
    assert tables.load("m").plan.encoders[1].values == ["go", "javascript"]
    assert "for one value" in train(table("area", ["Basaveshwara Nagara", "basaveshwara nagara", "Hebbal"] * 9))
    assert mended(train(table("genes", ["AaBb", "AABb", "aabb"] * 9), status=1))[-2:] == ["--exact", "genes"]


# The output


def output_of(run, text, delimiter=","):
    Path("new").write_text(text, encoding="utf-8")
    run("predict", "m", "new", "--output", "out.csv")
    with open("out.csv", newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_the_output_keeps_cells_as_they_came_and_can_be_replaced(run, train):
    train([["x", "y"], *([i / 4, i / 2] for i in range(30))])
    long = "h" * 5000
    for _ in range(2):
        header, first, second = output_of(run, f'{long},x,sum\n  indented, 2.5,-$142.97\n-$A1, "3",-1+2\n')
    assert [header[0], first[:3], second[:3]] == [long, ["  indented", " 2.5", "-$142.97"], ["'-$A1", "3", "'-1+2"]]


@pytest.mark.parametrize(("x", "mark"), [("2.5", "."), ("2,5", ","), ("2", ",")])
def test_the_output_has_the_files_own_decimal_mark(run, train, x, mark):
    train([["x", "y"], *([i / 4, i / 2] for i in range(30))])
    assert mark in output_of(run, f"name;x\na;{x}\n", ";")[1][2]


def test_an_unused_column_does_not_choose_the_outputs_mark_and_rs_header_stays_in_line(run, train):
    train([["x", "y"], *([i / 4, i / 2] for i in range(30))])
    assert "." in output_of(run, 'x,tags\n3,"1,2"\n')[1][2]
    assert "," in output_of(run, 'x,y\n3,"1,2"\n')[1][2]
    assert output_of(run, "x,tags\n1,3,a\n2,4,b\n")[0] == ["", "x", "tags", "smo prediction"]


# Small ones


@pytest.mark.parametrize("value", ["customers", {"name": "customers"}])
def test_a_users_own_metadata_is_no_plan(run, value):
    model = smo.SVC().fit([[0, 0], [1, 1]], ["no", "yes"])
    model.metadata.update({"table": value, "converted": "2027-01", "data encoding": 7})
    model.save("m")
    Path("data").write_text("0.1,0\n1,0.9\n")
    assert run("predict", "m", "data")[0] == "no\nyes\n"
    assert tables.load("m").predict([{1: 1, 2: 1}]) == ["yes"]


def test_running_out_of_memory_takes_one_line(train, monkeypatch):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.setattr(training, "train", exhaust)
    [line] = train(table("n", VALUES), status=1).splitlines()
    assert line.startswith("error: there is not enough memory")


def test_python_is_told_of_keywords_and_not_of_flags():
    with pytest.raises(ValueError, match="^tune chooses C and gamma, so leave out C and gamma$"):
        fit("n", VALUES, tune=True, C=1)
    with pytest.raises(ValueError, match="^nu does not apply to task='classify'$"):
        fit("n", VALUES, nu=0.1)
    notes = " ".join(fit("Id", range(30), folds=2).notes + fit("n", sorted(VALUES), folds=2, keep="n").notes)
    assert "name it in keep." in notes and "shuffle=False" in notes and "--" not in notes


def test_the_offered_command_has_the_interpreter_that_is_running(monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(EXAMPLES / "smo_tools" / "__main__.py")])
    assert terminal.program() == [sys.executable, "-m", "smo_tools"]


def test_the_plan_and_the_commands_for_models_load_neither_training_nor_the_readers_of_files():
    code = "import sys, smo_tools.tables.plan, smo_tools.cli.models; print(*sys.modules)"
    command = [sys.executable, "-c", f"import sys; sys.path[:0] = {[str(ROOT), str(EXAMPLES)]}; {code}"]
    loaded = {name.rpartition(".")[2] for name in subprocess.check_output(command, text=True).split()}
    assert "encoders" in loaded and not loaded & {"survey", "training", "reports", "delimited", "sheet", "data"}
