"""The command line, on files as people save them."""

import csv
import io
import json
import random
import re
import runpy
from pathlib import Path

import pytest
from pytest import approx
from smo_tools import tables
from smo_tools.readers import delimited

import smo
from checks.datasets import FOLDER
from checks.support import mended, needs_data, score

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


def without_plan(path):
    return {**json.loads(Path(path).read_text()), "metadata": None}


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
        (changed(5, 2, TABLE[4][1] + "."), {}),
        (changed(5, 2, TABLE[4][1].replace("e", "\N{FULLWIDTH LATIN SMALL LETTER E}")), {}),
        (changed(5, 4, TABLE[4][3].upper()), {}),
        ([[i - 1 if i else "", *row] for i, row in enumerate(TABLE)], {}),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_model_and_predictions(run, rows, dialect):
    run("train", write(TABLE, "clean"), "clean.json")
    run("train", write(rows, **dialect), "model.json")
    assert without_plan("model.json") == without_plan("clean.json")
    out, err = run("predict", "clean.json", "data")
    assert (out, re.sub("^Passed over .*\n", "", err)) == run("predict", "clean.json", "clean")


@pytest.mark.parametrize("first", [["red", "", ""], ["NA", "", ""], ["#f00", "1", "5"]])
def test_a_first_row_with_gaps_or_a_hash_is_no_title_or_comment(run, first):
    run("train", write([[row[1], row[0], *row[2:]] for row in TABLE]), "m")
    rows = [first, ["red", "0", "5"], ["#00f", "1", "5"]]
    assert delimited.read("data", Path(write(rows)).read_text()).rows == rows
    assert len(run("predict", "m", "data")[0].split()) == 3


def test_lines_that_get_no_answer_are_named(run):
    assert "Passed over" not in run("train", write(TABLE + [[], [""] * 4]), "m")[1]
    rows = [["Survey"], *TABLE[:3], [""] * 4, [], *TABLE[3:]]
    assert "Passed over line 1, 5 of data" in run("predict", "m", write(rows))[1]


def test_a_stray_quote_that_swallows_rows_is_named():
    lines = ["kind\ttext", "a\thello", 'b\t"so he said', "a\tand then", 'b\tbye"', 'a\t"one', 'cell"']
    [note] = delimited.read("data", "\n".join(lines)).notes
    assert "A quote on line 3 of data joins" in note


def test_messages_under_their_heading_keep_their_commas(run):
    run("train", write([["text", "kind"], *[["win, now", "spam"], ["lunch, now", "ham"]] * 3]), "m", "--words", "text")
    Path("asked").write_text("Text\nwin, now\n#lunch, now\nwin, now\n")
    assert run("predict", "m", "asked") == ("spam\nham\nspam\n", "")


def test_a_cell_may_hold_a_long_document():
    document = "word " * 40_000 + "end"
    assert delimited.read("data", f"text,kind\n{document},a\nshort,b\n").rows[1] == [document, "a"]


def test_the_header_of_a_second_file_among_the_rows_is_refused(run):
    assert "line 32: this is the header again" in run("train", write(TABLE + TABLE), "m", status=1)[1]


def test_a_folder_as_the_model_is_refused_before_training(run):
    assert run("train", write(TABLE), ".", status=1)[1] == "error: cannot save .: it is a folder\n"


def test_columns_are_matched_by_name_or_else_by_position(run):
    run("train", write(TABLE), "model.json")
    out, err = run("predict", "model.json", "data")
    shuffled = [[row[2].upper(), "extra", row[0], row[1]] for row in TABLE]
    assert run("predict", "model.json", write(shuffled)) == (out, "")
    note = "data has no header, so its columns were taken to be size, colour, weight"
    assert run("predict", "model.json", write(TABLE[1:])) == (out, f"{note}, kind.\n{err}")
    assert run("predict", "model.json", write([TABLE[1][:3]])) == (out[:2], f"{note}.\n")
    assert "no column 'size'" in run("predict", "model.json", write([row[1:] for row in TABLE]), status=1)[1]
    assert "never saw in 1 row, such as 'green'" in run("predict", "model.json", write(changed(3, 2, "green")))[1]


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


def test_the_header_that_pandas_gives_a_frame_without_names_is_read(run):
    run("train", write([["", 0, 1, 2], [0, 1, 9, "lo"], [1, 2, 8, "lo"], [2, 8, 2, "hi"], [3, 9, 1, "hi"]]), "m")
    assert run("predict", "m", "data")[0].split() == ["lo", "lo", "hi", "hi"]


def test_an_empty_text_cell_is_a_category_and_incomplete_rows_can_be_dropped(run):
    run("train", write(changed(3, 2, "")), "model.json")
    assert "colour=" in json.loads(Path("model.json").read_text())["names"]
    assert (
        "Skipped 1 row with a number missing"
        in run("train", write(changed(3, 1, "NA")), "model.json", "--drop-missing")[1]
    )
    lines = run("predict", "model.json", "data", "--drop-missing")[0].splitlines()
    assert [k for k, line in enumerate(lines) if not line] == [1] and len(lines) == 30
    out, err = run("predict", "model.json", "data")
    assert len(out.split()) == 30 and "Filled 1 gap from the training rows: size (1)." in err


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (changed(7, 3, "heavy"), ["--drop-missing"], r"line 7, column 3 \(weight\): 'heavy' is not a number"),
        (changed(7, 1, "1,5"), [], "line 7, column 1.*'1,5' is not written like the column's other"),
        (changed(2, 3, "heavy")[1:], [], "line 1.*'heavy' in column 3.*--header"),
        (changed(7, 1, "1.5 cm"), [], "line 7, column 1.*cm' is not a number"),
        (TABLE[:1] + [["-", *row[1:]] for row in TABLE[1:]] + TABLE[1:5], [], "line 2, column 1.*'-' is not a number"),
        ([["price;y"], ["950;a"], ["1.200;b"]], [], "line 3, column 1.*thousands"),
        ([TABLE[0][:3]] + TABLE[1:], [], "line 1: a title, or a header of 3 names"),
        ([[400, 410, 420], [0.5, 0.1, 1], [0.2, 0.3, 0]], [], "line 1.*--header"),
        (TABLE, ["--tune", "--C", "5"], "--tune chooses C"),
        (TABLE, ["--tune-by", "f1", "--target", "size"], "--tune-by does not apply"),
        (TABLE, ["--folds", "1"], "--folds is 1"),
        (TABLE, ["--encoding", "klingon"], "no text encoding called 'klingon'"),
        (TABLE, ["--class-weight", "c=2"], "names 'c', but the classes are a, b"),
        (changed(7, 4, "NA"), [], "line 7.*'NA' could be a class"),
        (TABLE[:6] + [TABLE[6][:3]] + TABLE[7:], [], "line 7: 3 cells"),
        (changed(1, 3, "Size"), [], "column 3 .Size.: another column has this name"),
        (TABLE, ["--target", "weight"], "--task regress"),
        (TABLE, ["--target", "height"], "no column 'height'"),
        (TABLE, ["--ignore", "size,colour,weight"], "no column to learn from"),
        (TABLE, ["--nu", "0.1"], "--nu does not apply"),
        (TABLE, ["--C", "0"], "C is 0"),
        (TABLE[:1] + TABLE[1::2], [], "every answer is 'a'"),
        ([], [], "no data"),
        ([[1, 2]], [], "fewer than two complete rows"),
        (TABLE[:1], [], "no rows"),
        (TABLE + [["", "", sum(int(row[2]) for row in TABLE[1:]), "a"]], [], "line 32.*the total of the rows above"),
        ([["kind", "n"], ["a", 1], ["b", 2], ["Total", 3]], [], "line 4.*the total of the rows above"),
        ([["1 1:2"], ["-1 1:x"], ["1 2:1"]], [], "line 2: '1:x' is not index:value"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_model_whole(run, rows, options, message):
    run("train", write(TABLE), "model.json")
    before = Path("model.json").read_text()
    out, err = run("train", write(rows), "model.json", *options, status=1)
    assert re.search(f"^error: .*{message}", err, re.MULTILINE) and not out
    assert Path("model.json").read_text() == before


def test_all_problems_come_at_once_with_the_command_that_mends_them(run):
    rows = [["-day $(x) 'y'", "price", "age", "rooms", "score"]]
    rows += [[7 * i, f"${i * i % 31}.50", "-" if i == 3 else i % 9, ["1", "2", "3+"][i % 3], i % 15] for i in range(30)]
    err = run("train", write(rows, "my data"), "m", status=1)[1]
    assert err.count("error: ") == 3
    err = run(*mended(err))[1]
    assert "Columns: price, age, rooms (text)." in err and "Trained SVR" in err


def test_a_doubtful_header_is_asked_about_with_the_other_problems(run):
    rows = [["town", 2019, 2020, "kind"]] + [
        ["abc"[i % 3], i / 4, "-" if i == 5 else i / 3, "xy"[i % 2]] for i in range(9)
    ]
    assert mended(run("train", write(rows), "m", status=1)[1])[3:] == ["--header", "--numbers", "2020"]


def test_the_first_column_is_offered_when_the_last_cannot_be_the_target(run):
    rows = [["id", "kind", "size", "name"]] + [[i, "ab"[i % 2], i / 7, f"n{i}"] for i in range(20)]
    assert "Target: kind. Columns: size." in run(*mended(run("train", write(rows), "m", status=1)[1]))[1]


@pytest.mark.parametrize(
    ("encoding", "hot"),
    [("cp1252", "é"), ("cp1251", "лето"), ("gb18030", "好吃😀"), ("shift_jis", "な"), ("utf-16", "é")],
)
def test_another_encoding_is_never_guessed_and_is_read_when_it_is_named(run, encoding, hot):
    Path("data").write_bytes(f"t,kind\r\n1,{hot}\r\n2,{hot}\r\n8,cold\r\n9,cold\r\n".encode(encoding))
    err = run("train", "data", "m", status=1)[1]
    assert "this is not utf-8 text" in err and "--encoding" in err and encoding in err and "This command" not in err
    run("train", "data", "m", "--encoding", encoding)
    assert run("predict", "m", "data", "--encoding", encoding)[0].split() == [hot, hot, "cold", "cold"]


def test_a_header_that_ends_in_a_separator_still_names_the_columns(run):
    Path("data").write_text("a,b,y,\n1,9,lo\n2,8,lo\n8,2,hi\n9,1,hi\n")
    run("train", "data", "m")
    Path("data").write_text("b,a,y,\n9,1,lo\n8,2,lo\n2,8,hi\n1,9,hi\n")
    assert run("predict", "m", "data")[0].split() == ["lo", "lo", "hi", "hi"]
    Path("data").write_text("b,a,y,\n9,1,\n1,9,\n")
    assert run("predict", "m", "data") == ("lo\nhi\n", "")


def test_new_row_numbers_change_nothing(run):
    rows = [["Id", *TABLE[0]]] + [[i, *row] for i, row in enumerate(sorted(TABLE[1:], key=lambda row: row[3]))]
    run("train", write(rows), "m")
    renumbered = rows[:1] + [[1000 - row[0], *row[1:]] for row in rows[1:]]
    assert run("predict", "m", "data") == run("predict", "m", write(renumbered, "other"))


def test_codes_that_start_with_a_digit_are_categories(run):
    rows = [["type", "style", "kind"], ["1Fam", "2Story", "a"], ["1Fam", "1Story", "b"], ["2fmCon", "2Story", "a"]]
    assert "Columns: type (text), style (text)." in run("train", write(rows), "m")[1]


def sizes(*answers):
    """Return a table whose sizes tell the answers apart, with four rows of each."""
    return [["size", "kind"]] + [[10 * k + i / 4, answer] for k, answer in enumerate(answers) for i in range(4)]


def test_the_score_shows_each_class(run):
    run("train", write(sizes("common", "rare")), "m")
    asked = [["size", "kind"]] + [[0, "common"]] * 6 + [[10, "common"], [10, "rare"], [0, "rare"], [0, "rare"], [0, ""]]
    assert run("predict", "m", write(asked))[1].splitlines() == [
        "Score: accuracy 70.00% (7 of 10 rows).",
        "Balanced accuracy 59.52%, mean F1 0.6000.",
        "class   rows  recall  precision  as common  as rare",
        "common     7   85.7%      75.0%          6        1",
        "rare       3   33.3%      50.0%          2        1",
    ]


def test_answers_that_match_no_class_are_named(run):
    run("train", write(sizes("<=50K", ">50K")), "m")
    err = run("predict", "m", write(sizes("<=50K.", ">50K.")))[1]
    assert (
        err.startswith("No score: the answers '<=50K.' (4 rows), '>50K.' (4 rows) are no class") and "0.00%" not in err
    )
    err = run("predict", "m", write(sizes("<=50k", "rich")))[1]
    assert score(err) == 50 and "Counted as wrong: the answer 'rich' (4 rows) is no class" in err


def test_a_class_called_na_is_scored(run):
    run(*mended(run("train", write(sizes("EU", "NA", "AS")), "m", status=1)[1]))
    assert "(12 of 12 rows)" in run("predict", "m", "data")[1]
    assert "Skipped 4 rows with no answer" in run("train", "data", "m", "--missing", "NA")[1]


@pytest.mark.parametrize(
    ("answers", "kind"),
    [([k / 4 for k in range(11)], "SVR"), (range(0, 330, 3), "SVR"), (range(10), "SVC"), ([0.5, 1.5], "SVC")],
)
def test_the_task_follows_from_the_answers_where_it_is_plain(run, answers, kind):
    assert f"Trained {kind}" in run("train", write(sizes(*answers)), "m")[1]
    assert len(getattr(smo.load("m"), "classes_", [])) in (0, len(set(map(float, answers))))


@pytest.mark.parametrize(("measure", "expected"), [("accuracy", 3 / 4), ("balanced-accuracy", 1 / 2), ("f1", 3 / 7)])
def test_tuning_goes_by_the_measure_that_is_named(run, measure, expected):
    """The rows are all alike, so the best that any model can do is to miss the rare class."""
    run("train", write([[1, "common"]] * 15 + [[1, "rare"]] * 5), "m", "--tune-by", measure, "--kernel", "linear")
    assert smo.load("m").cv_results_[0][1] == approx(expected)


def test_folds_report_on_every_row_for_each_task(run):
    write(TABLE)
    assert "of 30 rows).\nBalanced accuracy" in run("train", "data", "m", "--folds", "3")[1]
    assert re.search(r"R\^2 .*\(30 rows\)", run("train", "data", "m", "--folds", "3", "--target", "size")[1])
    assert re.search(r"Novel \(-1\): [0-4] of 30", run("train", "data", "m", "--folds", "3", "--task", "novelty")[1])
    lone = sizes("a") + [[3, "b"]]
    assert score(run("train", write(lone), "m", "--folds", "5", "--class-weight", "b=2")[1]) == 80


def test_targets_smaller_than_epsilon_give_a_useful_model_or_the_cause(run):
    Path("data").write_text("".join(f"{i / 1500} 1:{i / 30}\n" for i in range(30)))
    run("train", "data", "m", "--task", "regress")
    assert score(run("predict", "m", "data")[1]) > 0.95
    assert "--epsilon 0.1 spans all" in run("train", "data", "m", "--task", "regress", "--epsilon", "0.1", status=1)[1]


def test_a_shrunk_model_keeps_its_plan(run):
    run("train", write(TABLE), "m")
    err = run("shrink", "m", "small", "--vectors", "8")[1]
    assert "they moved by" in err and len(smo.load("small").support_vectors_) <= 8
    assert smo.load("small").metadata["table"] == smo.load("m").metadata["table"]
    assert score(run("predict", "small", "data")[1]) >= score(run("predict", "m", "data")[1]) - 7
    with pytest.raises(ValueError, match="size"):
        smo.load("small").predict([{"weight": 3}])
    assert "the file to read from" in run("shrink", "m", "m", "--vectors", "8", status=1)[1]


def test_an_export_says_what_rows_it_takes_and_replaces_only_an_export(run):
    run("train", write(TABLE), "m")
    run("export", "m", "module.py")
    err = run("export", "m", "module.py")[1]
    assert "size" in err and "It runs with a board's 32-bit floats" in err
    rows = tables.load("m").rows(dict(zip(TABLE[0], row)) for row in TABLE[1:])
    assert runpy.run_path("module.py")["predict"](rows) == run("predict", "m", "data")[0].split()
    Path("mine.py").write_text("print('mine')\n")
    assert "not an earlier export" in run("export", "m", "mine.py", status=1)[1]
    assert Path("mine.py").read_text() == "print('mine')\n"


def test_a_failed_export_leaves_the_earlier_module_whole(run, monkeypatch):
    def full_disk(_):
        raise OSError("no space left")

    run("train", write(TABLE), "m")
    run("export", "m", "module.py")
    before = Path("module.py").read_text()
    run("train", "data", "m", "--kernel", "linear")
    monkeypatch.setattr("os.fsync", full_disk)
    assert "no space left" in run("export", "m", "module.py", status=1)[1]
    assert Path("module.py").read_text() == before


def test_an_export_that_no_board_can_import_says_so(run):
    run("train", write([["time", "kind"], *[[1.7e9 + i / 2, "ab"[i > 9]] for i in range(20)]]), "m")
    assert "needs 64-bit floats" in run("export", "m", "module.py")[1]
    assert runpy.run_path("module.py")["FLOAT_BITS"] == 53


def test_a_model_is_never_written_over_another_kind_of_file(run):
    before = Path(write(TABLE, "other")).read_text()
    assert "not an smo model" in run("train", write(TABLE), "other", status=1)[1]
    assert Path("other").read_text() == before
    assert "No such file" in run("predict", "absent.json", "data", status=1)[1]


def test_the_other_tasks_and_options(run):
    write(TABLE)
    assert score(run("train", "data", "m", "--tune", "--kernel", "linear")[1]) > 65 and smo.load("m").cv_results_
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
    out, err = run("predict", "m", "data")
    assert out == "1\n-1\n-1\n1\n" and err.startswith("Score: accuracy 100.00% (4 of 4 rows).\n")
    Path("data").write_text("0:3\nqid:1 1:2 7:1\n")
    assert run("predict", "m", "data") == ("1\n-1\n", "The model has no feature with the index 7.\n")


def test_a_model_saved_from_python_predicts_a_table(run):
    smo.SVC().fit([[0, 0], [1, 1]], ["no", "yes"]).save("m")
    assert run("predict", "m", write([[0.1, 0], [1, 0.9]]))[0] == "no\nyes\n"
    err = run("predict", "m", write([[0.1, 0], ["", 0.9], [1, 0.9]]), status=1)[1]
    assert run(*mended(err))[0] == "no\n\nyes\n"


def hold_out(name, header):
    """Write every fourth row of a public file to "test", and the others to "train". Return how many are held out."""
    lines = (FOLDER / name).read_bytes().splitlines()
    heading = [lines.pop(0)] if header else []
    Path("test").write_bytes(b"\n".join(heading + lines[3::4]))
    Path("train").write_bytes(b"\n".join(heading + [line for i, line in enumerate(lines) if i % 4 != 3]))
    return len(lines[3::4])


@needs_data
@pytest.mark.parametrize(
    ("name", "header", "options", "least"),
    [
        ("titanic.csv", True, "--target Survived --ignore PassengerId,Name,Ticket --drop-missing", 77),
        ("winequality-red.csv", True, "", 58),
        ("abalone.csv", False, "--task regress", 0.5),
        ("testSet.txt", False, "", 99),
    ],
)
def test_public_files_go_to_predictions_in_two_commands(run, name, header, options, least):
    hold_out(name, header)
    run("train", "train", "m", *options.split())
    assert score(run("predict", "m", "test")[1]) >= least


@needs_data
@pytest.mark.parametrize(
    ("name", "test", "options", "least"),
    [
        ("svmguide1", "svmguide1.t", "", 95),
        ("reuters_train.dat", "reuters_test.dat", "--kernel linear", 97.6),
        ("banking77_train.csv", "banking77_test.csv", "", 88),
    ],
)
def test_public_pairs_of_files_go_to_predictions_in_two_commands(run, name, test, options, least):
    run("train", FOLDER / name, "m", *options.split())
    assert score(run("predict", "m", FOLDER / test)[1]) >= least


@needs_data
def test_mammographys_score_shows_the_positives_that_are_missed(run):
    hold_out("mammography.csv", header=False)
    run("train", "train", "m")
    err = run("predict", "m", "test")[1]
    assert score(err) > 98 and float(re.search(r"^1 +\d+ +([\d.]+)%", err, re.MULTILINE)[1]) < 60
