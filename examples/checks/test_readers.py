"""The parsers: whatever a writer of their format writes, they read back, and in linear time."""

import csv
import io
import random
import re
import time
from argparse import Namespace

import pytest
from pytest import approx
from smo_tools.cli import data
from smo_tools.readers import amounts, cells, dates, delimited, libsvm, sheet, words
from smo_tools.readers.header import has_header

SEEDS = range(15)
PHRASES = ["red", "dark blue", "a, b", 'a "b"', "semi;colon", "é", "10:15", "two\nlines, and\nthree", "1Fam"]


def random_table(rng):
    """Return a header and rows whose first column is numbers."""
    width = rng.randint(2, 6)
    rows = [[f"name{k}" for k in range(width)]]
    for _ in range(rng.randint(6, 20)):
        rows.append([f"{rng.gauss(0, 9):.2f}", *rng.choices(PHRASES, k=width - 1)])
    return rows


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


def grid(text):
    return delimited.read("data", text)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_table_is_read_back_however_it_was_dressed(seed):
    rng = random.Random(seed)
    rows = random_table(rng)
    ends_header, ends_rows = rng.choices([[], [""]], k=2)
    dressed = [rows[0] + ends_header] + [row + ends_rows for row in rows[1:]]
    dressed.insert(rng.randint(2, len(rows)), [])
    title = rng.choice(["", "Survey\n", "# made by a script\n\n"])
    text = title + saved(dressed, delimiter=rng.choice(",;\t|"), quoting=csv.QUOTE_ALL)
    assert grid(text).rows == [[cell.replace("\n", " ") for cell in row] for row in rows]
    assert not libsvm.is_data(text)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_header_is_told_from_a_row_of_data(seed):
    header, *rows = random_table(random.Random(seed))
    rows += rows  # Every category comes again.
    assert has_header(grid(saved([header, *rows], quoting=csv.QUOTE_ALL)))
    assert not has_header(grid(saved(rows, quoting=csv.QUOTE_ALL)))


@pytest.mark.parametrize("seed", SEEDS)
def test_records_give_the_sheet_that_their_file_gives(seed):
    text = saved(random_table(random.Random(seed)), quoting=csv.QUOTE_ALL)
    from_file = sheet.from_grid(grid(text), header=True)
    from_python = sheet.from_records(csv.DictReader(io.StringIO("\ufeff" + text)))
    assert (from_python.names, from_python.rows) == (from_file.names, from_file.rows)


def random_rows(rng):
    return [
        {index: rng.gauss(0, 1) for index in sorted(rng.sample(range(1, 30), rng.randint(1, 5)))}
        for _ in range(rng.randint(2, 9))
    ]


def pairs(row, colon=":"):
    return " ".join(f"{index}{colon}{value!r}" for index, value in row.items())


@pytest.mark.parametrize("seed", SEEDS)
def test_libsvm_data_is_read_back(seed):
    rng = random.Random(seed)
    rows = random_rows(rng)
    labels = rng.choices(["+1", "-1", "0.5", ""], k=len(rows))
    text = "# a comment\n"
    for label, row in zip(labels, rows):
        text += (
            f"{label} {rng.choice(['', 'qid:3 '])}{pairs(row, rng.choice([':', ': ']))}{rng.choice(['', ' # 1:2'])}\n"
        )
    found = libsvm.read_data("data", text)
    assert libsvm.is_data(text)
    assert (found.rows, found.labels, found.lines) == (rows, labels, list(range(2, len(rows) + 2)))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_libsvm_model_is_read_back_and_refused_if_cut_anywhere(seed):
    rng = random.Random(seed)
    vectors = random_rows(rng)
    coefficients = [rng.gauss(0, 1) for _ in vectors]
    text = f"svm_type nu_svr\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv {len(vectors)}\nrho 0.25\nSV\n"
    text += "".join(f"{beta!r} {pairs(vector)} \n" for beta, vector in zip(coefficients, vectors))
    model = libsvm.read_model(text)
    assert (model.vectors, model.coefficients, model.rho) == (vectors, [coefficients], [0.25])
    with pytest.raises(ValueError, match="cut short"):
        libsvm.read_model(text[: rng.randrange(len(text))])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_range_takes_its_ends_to_the_intervals_ends(seed):
    rng = random.Random(seed)
    least, greatest = sorted(rng.sample(range(-99, 99), 2))
    lower, upper = sorted(rng.sample(range(-3, 3), 2))
    scaling = libsvm.read_ranges(f"x\n{lower} {upper}\n7 {least} {greatest}\n")[0][7]
    assert [(end - scaling.shift) / scaling.divisor for end in (least, greatest)] == approx([lower, upper], abs=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_number_is_what_python_reads_as_one(seed):
    rng = random.Random(seed)
    for _ in range(100):
        cell = "".join(rng.choices("0123456789.e+-", k=rng.randint(1, 4)))
        try:
            expected = float(cell)
        except ValueError:
            expected = None
        assert cells.number(cell) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_words_do_not_depend_on_case_or_punctuation(seed):
    rng = random.Random(seed)
    chosen = rng.choices(["card", "été", "42", "猫"], k=9)
    text = "".join(rng.choice([word, word.upper()]) + rng.choice([" ", ", ", "!\n"]) for word in chosen)
    assert sorted(words.words(text).elements()) == sorted(chosen)


@pytest.mark.parametrize(
    ("column", "numeric"),
    [
        (["1", "2", "heavy"], True),
        (["$1,200", "(35)", "12 %"], True),
        ([f"{k}.5 kg" for k in range(5)], True),
        (["1Fam", "1Fam", "1Fam", "2fmCon", "Duplex"], False),
        (["1Story", "2Story", "1.5Fin", "2.5Fin"], False),
        (["1st", "2nd", "3rd"], False),
        (["01.12.2017", "02.12.2017"], False),
    ],
)
def test_amounts_are_told_from_codes_that_start_with_a_digit(column, numeric):
    assert amounts.Amounts(cells.present(column)).is_meant() == numeric


def test_spaces_and_then_one_tab_both_separate():
    text = '18.0   8   307.0\t"chevrolet malibu"\n15.0   8   ?\t"buick skylark 320"\n'
    assert grid(text).rows[1] == ["15.0", "8", "?", "buick skylark 320"]
    assert grid("mpg cylinders size name\n" + text).rows[0] == ["mpg", "cylinders", "size", "name"]
    assert grid("Ann Lee\t3\nBob Ray\t4\n").rows[0] == ["Ann Lee", "3"]
    assert grid("phone\tn\n555 1234\t3\n555 9876\t4\n").rows[1] == ["555 1234", "3"]


@pytest.mark.parametrize("separator", ", \t")
def test_times_of_day_are_a_table(tmp_path, separator):
    row = ["10:15"] * 30 + ["late"]
    (tmp_path / "data").write_text(saved([row] * 3, delimiter=separator))
    assert data.read(Namespace(data=str(tmp_path / "data"))).rows == [row] * 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 0:1 1:0.3 2:1\n-1 0:2 1:1 2:0.4\n", "precomputed kernel"),
        ("1,2 1:0.3\n3 1:1\n", "line 1: '1,2' is multi-label"),
        ("1 1:2 1:3\n", "index 1 comes twice"),
        ('a,b\n1,"x\n2,y\n3,"z"\n', "line 2: a quote opens"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3: a quote opens"),
        ("a,b,y,note\n1,9,lo\n2,8,hi\n", "line 1: a title, or a header of 4 names for 3 columns"),
    ],
)
def test_what_is_not_plain_data_is_refused_by_name(tmp_path, text, message):
    (tmp_path / "data").write_text(text)
    with pytest.raises(ValueError, match=message):
        data.read(Namespace(data=str(tmp_path / "data")))


def test_every_ragged_line_is_named():
    with pytest.raises(ValueError, match="(?s)line 3: 1 cell, where most lines have 2.*either: 5, 7"):
        grid("a,b\n1,2\n3\n4,5\n6,7,8\n9,0\n1\n2,3\n")


# At this length, one quadratic step takes seconds, and all the linear ones take a few hundredths.
LONG = 40_000
RUNS = ["1", "1,", "1.", "1 ", ",12", ",123", " ", "1:1 ", ": ", ",", "a", "1e", "-", '"', "é", "Id"]
PATTERNS = [
    value
    for module in (amounts, cells, dates, delimited, libsvm, words)
    for value in vars(module).values()
    if isinstance(value, re.Pattern)
]


@pytest.mark.parametrize("run", RUNS)
def test_a_long_line_takes_linear_time(run, tmp_path):
    line = "1" + run * (LONG // len(run)) + "!x!"
    (tmp_path / "data").write_text(f"{line}\n{line}\n", encoding="utf-8")
    start = time.process_time()
    for pattern in PATTERNS:
        pattern.fullmatch(line)
    amounts.amount(line)
    dates.parse_date(line)
    words.words(line)
    try:
        data.read(Namespace(data=str(tmp_path / "data")))
    except ValueError as error:
        assert "line 1" in str(error)
    assert time.process_time() - start < 0.5
