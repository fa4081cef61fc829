"""The command line, on files as people save them."""

import csv
import io
import json
import random
import re
from pathlib import Path

import pytest
from pytest import approx

import smo
from checks.datasets import FOLDER
from checks.support import needs_data, score

RNG = random.Random(0)
TABLE = [["size", "colour", "weight", "kind"]] + [
    [f"{RNG.gauss(i % 2, 0.5):.2f}", RNG.choice(["red", "dark blue"]), str(RNG.randrange(90)), "ab"[i % 2]]
    for i in range(30)
]


def write(rows, name="data", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    Path(name).write_bytes(text.getvalue().encode())
    return name


def changed(line, column, cell):
    return [[cell if (n, k) == (line, column) else c for k, c in enumerate(row, 1)] for n, row in enumerate(TABLE, 1)]


@pytest.mark.parametrize(
    ("rows", "dialect"),
    [
        *[(TABLE, {"delimiter": separator}) for separator in "\t;| "],
        (TABLE, {"lineterminator": "\r\n", "quoting": csv.QUOTE_ALL}),
        (changed(1, 1, "\ufeffsize"), {}),
        ([[]] + TABLE[:9] + [[], [""] * 4] + TABLE[9:] + [[]], {}),
        ([[f" {cell}  " for cell in row] for row in TABLE], {}),
        ([["Survey of 2024", " by hand"], []] + TABLE, {}),
        ([["Survey", "", "", ""]] + TABLE, {"delimiter": ";"}),
        ([row + [""] for row in TABLE], {}),
        (TABLE[:1] + [row + [""] for row in TABLE[1:]], {}),
        (TABLE[:1] + [[i, *row] for i, row in enumerate(TABLE[1:])], {"delimiter": " "}),
        (changed(1, 1, "# size"), {}),
        ([["# made", "by", "a", "script"]] + TABLE, {}),
        ([[cell.replace(".", ",") for cell in row] for row in TABLE], {"delimiter": ";"}),
        (changed(5, 2, TABLE[4][1].upper()), {}),
        (changed(5, 4, TABLE[4][3].upper()), {}),
        ([[i - 1 if i else "", *row] for i, row in enumerate(TABLE)], {}),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_model_and_predictions(run, rows, dialect):
    run("train", write(TABLE, "clean"), "clean.json")
    run("train", write(rows, **dialect), "model.json")
    assert smo.load("model.json").dumps() == smo.load("clean.json").dumps()
    assert run("predict", "clean.json", "data") == run("predict", "clean.json", "clean")


def test_columns_are_matched_by_name_or_else_by_position(run):
    run("train", write(TABLE), "model.json")
    out, err = run("predict", "model.json", "data")
    shuffled = [[row[2].upper(), "extra", row[0], row[1]] for row in TABLE]
    assert run("predict", "model.json", write(shuffled)) == (out, "")
    assert run("predict", "model.json", write(TABLE[1:])) == (out, err)
    assert run("predict", "model.json", write([TABLE[1][:3]])) == (out[:2], "")
    assert "no column 'size'" in run("predict", "model.json", write([row[1:] for row in TABLE]), status=1)[1]
    assert "never saw in 1 rows" in run("predict", "model.json", write(changed(3, 2, "green")))[1]


def test_a_table_without_a_header_goes_by_number(run):
    _, err = run("train", write([row[::-1] for row in TABLE[1:]]), "model.json", "--target", "1", "--ignore", "2,3")
    assert "on 30 rows" in err and "Target: 1. Columns: 4." in err
    assert score(run("predict", "model.json", "data")[1]) > 70


def test_names_that_are_numbers_and_row_numbers_do_not_pass_for_data(run):
    rows = [[1, 9, "007"], [2, 8, "007"], [8, 2, "010"], [9, 1, "010"]]
    run("train", write([[400, 410, "code"]] + rows), "m", "--header")
    assert run("predict", "m", write([[410, 400], [9, 1]]))[0] == "007\n"
    run("train", write(rows), "m")
    assert run("predict", "m", write([["", "a", "b"], [0, 9, 1], [1, 1, 9]])) == ("010\n007\n", "")


def test_an_empty_text_cell_is_a_category_and_incomplete_rows_can_be_dropped(run):
    run("train", write(changed(3, 2, "")), "model.json")
    assert "colour=" in json.loads(Path("model.json").read_text())["names"]
    assert "Skipped 1 incomplete" in run("train", write(changed(3, 1, "NA")), "model.json", "--drop-missing")[1]
    lines = run("predict", "model.json", "data", "--drop-missing")[0].splitlines()
    assert [k for k, line in enumerate(lines) if not line] == [1] and len(lines) == 30


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (changed(7, 1, ""), [], r"line 7, column 1 \(size\): the number is missing.*--drop-missing"),
        (changed(7, 3, "heavy"), ["--drop-missing"], r"line 7, column 3 \(weight\): 'heavy' is not a number"),
        (changed(7, 1, "1,5"), [], "line 7, column 1.*'1,5' is not a plain number"),
        ([TABLE[0]] + [[f"{i},000", *row[1:]] for i, row in enumerate(TABLE[1:], 1)], [], "line 2, column 1"),
        (changed(2, 3, "heavy")[1:], [], "line 1.*'heavy' in column 3.*--header"),
        (TABLE[:1] + [[f"{row[0]} cm", *row[1:]] for row in TABLE[1:]], [], "line 2, column 1.*cm' is not a number"),
        (TABLE[:1] + [["-", *row[1:]] for row in TABLE[1:]] + TABLE[1:5], [], "line 2, column 1.*'-' is not a number"),
        ([["price;y"], ["950;a"], ["1.200;b"]], [], "line 3, column 1.*thousands"),
        ([TABLE[0][:3]] + TABLE[1:], [], "line 1: a title, or a header one name short"),
        ([[400, 410, 420], [0.5, 0.1, 1], [0.2, 0.3, 0]], [], "line 1.*--header"),
        (TABLE, ["--tune", "--C", "5"], "--tune chooses C"),
        (changed(7, 4, ""), [], "line 7, column kind: the answer is missing"),
        (TABLE[:6] + [TABLE[6][:3]] + TABLE[7:], [], "line 7: 3 cells"),
        (changed(1, 3, "Size"), [], "two columns are called"),
        ([[f"person {i}" if i else "full name", *row] for i, row in enumerate(TABLE)], [], "add --ignore 'full name'"),
        (TABLE, ["--target", "weight"], "--task regress"),
        (TABLE, ["--target", "height"], "no column 'height'"),
        (TABLE, ["--nu", "0.1"], "--nu does not apply"),
        (TABLE, ["--C", "0"], "C is 0"),
        ([], [], "no data"),
        (TABLE[:1], [], "no rows"),
        ([["1 1:2"], ["-1 1:x"], ["1 2:1"]], [], "line 2: '1:x' is not index:value"),
    ],
)
def test_a_mistake_gives_one_line_and_leaves_the_model_whole(run, rows, options, message):
    run("train", write(TABLE), "model.json")
    before = Path("model.json").read_text()
    out, err = run("train", write(rows), "model.json", *options, status=1)
    assert re.fullmatch(f"error: .*{message}.*\n", err) and not out
    assert Path("model.json").read_text() == before


def test_a_model_is_never_written_over_another_kind_of_file(run):
    before = Path(write(TABLE, "other")).read_text()
    assert "not an smo model" in run("train", write(TABLE), "other", status=1)[1]
    assert Path("other").read_text() == before
    assert "No such file" in run("predict", "absent.json", "data", status=1)[1]


def test_the_other_tasks_and_options(run):
    write(TABLE)
    assert "Cross-validated accuracy" in run("train", "data", "m", "--tune", "--kernel", "linear")[1]
    run("train", "data", "m", "--probability", "--class-weight", "A=2", "--no-scale")
    assert repr(smo.load("m")) == "SVC(class_weight={'a': 2.0}, probability=True)"
    label, *chances = run("predict", "m", "data", "--probability")[0].splitlines()[0].split("\t")
    assert label == "ab"[float(chances[1]) > 0.5] and sum(map(float, chances)) == approx(1)
    run("train", "data", "m", "--task", "regress", "--target", "size")
    assert score(run("predict", "m", "data")[1]) > 0.3
    run("train", "data", "m", "--task", "novelty", "--nu", "0.1")
    assert run("predict", "m", write(changed(2, 1, "50")))[0].startswith("-1\n")


def test_libsvm_data_may_have_comments_empty_rows_and_no_labels(run):
    Path("data").write_text("# a comment\n+1 0:1 2:1 # another\n-1\n\n-1 1:1\n1.0 0:2\n")
    run("train", "data", "m", "--kernel", "linear", "-C", "10")
    assert run("predict", "m", "data") == ("1\n-1\n-1\n1\n", "Score: accuracy 100.00% (4 of 4 rows).\n")
    Path("data").write_text("0:3\nqid:1 1:2 7:1\n")
    assert run("predict", "m", "data") == ("1\n-1\n", "The model has no feature with the index 7.\n")


def test_a_model_saved_from_python_predicts_a_table(run):
    smo.SVC().fit([[0, 0], [1, 1]], ["no", "yes"]).save("m")
    assert run("predict", "m", write([[0.1, 0], [1, 0.9]]))[0] == "no\nyes\n"


@needs_data
@pytest.mark.parametrize(
    ("name", "test", "options", "least"),
    [
        ("titanic.csv", None, "--target Survived --ignore PassengerId,Name,Ticket --drop-missing", 77),
        ("winequality-red.csv", None, "", 58),
        ("abalone.csv", None, "--task regress", 0.5),
        ("testSet.txt", None, "", 99),
        ("svmguide1", "svmguide1.t", "", 95),
        ("reuters_train.dat", "reuters_test.dat", "--kernel linear", 97.6),
    ],
)
def test_public_files_go_to_predictions_in_two_commands(run, name, test, options, least):
    files = [FOLDER / name, FOLDER / test] if test else ["train", "test"]
    if not test:  # Hold out every fourth row.
        lines = (FOLDER / name).read_text().splitlines(keepends=True)
        Path("test").write_text("".join(lines[::4]))
        Path("train").write_text("".join(line for i, line in enumerate(lines) if i % 4 or i == 0))
    run("train", files[0], "m", *options.split())
    result = score(run("predict", "m", files[1], *[word for word in options.split() if "drop" in word])[1])
    print(f"{name}: {result}")
    assert result >= least
