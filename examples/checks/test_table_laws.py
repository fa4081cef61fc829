"""Laws that hold for any table, tried on seeded random ones, and on Babel's locales where it is installed."""

import csv
import io
import random
import re
import warnings
from calendar import monthrange
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from smo_tools import cli, tables
from smo_tools.readers import delimited
from smo_tools.readers.amounts import amount
from smo_tools.readers.cells import tidy
from smo_tools.readers.dates import parse_date
from smo_tools.readers.questions import Questions
from smo_tools.readers.sheet import Sheet
from smo_tools.tables import formats
from smo_tools.tables.column import Column
from smo_tools.tables.encoders import Numbers
from smo_tools.tables.options import Options

from checks.support import mended

EUROPEAN = str.maketrans(",.", ".,")


def read_as(kind, cells):
    """Return the values that training gives a column, or None if it asks or takes the column for another kind."""
    column = Column(Sheet("data", ["x"], [[tidy(cell)] for cell in cells], []), 0, Options())
    if column.kind() != kind:
        return None
    encoder = getattr(formats, kind)(column)
    return None if column.questions else column.values(encoder)


# A number or a date is read as itself, or is not read as one


def some_numbers(r):
    """Return numbers of all sizes. Those below 1 have a first digit of 0, which no thousands have."""
    return [round(r.choice([-1, 1]) * r.uniform(1, 9) * 10 ** (k % 8 - 1), 2) for k in range(16)]


def some_days(r):
    first = date(r.randint(1999, 2030), r.randint(1, 12), 1)
    return [first + timedelta(k) for k in r.sample(range(r.choice([60, 400, 2000])), 30)]


@pytest.mark.parametrize("sign", ["-{}", "{}-", "({})", "\N{MINUS SIGN}{}", "\N{EN DASH}{}", "\u200e-{}"])
@pytest.mark.parametrize("unit", ["{}", "${}", "{} €", "CHF {}", "{}%", "{} m²", "{} (USD)", "{}″"])
def test_a_number_in_the_grammar_is_read_as_itself(sign, unit):
    values = some_numbers(random.Random(sign + unit))
    for marks in ",.", ".,", " ,", " .", "'.", "\N{NARROW NO-BREAK SPACE},", "\u066c\u066b":
        digits = [f"{abs(value):,.2f}".translate(str.maketrans(",.", marks)) for value in values]
        signs = [sign if value < 0 else "{}" for value in values]
        assert read_as("numbers", [own.format(unit.format(text)) for own, text in zip(signs, digits)]) == values
        assert read_as("numbers", [unit.format(own.format(text)) for own, text in zip(signs, digits)]) == values


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d %H:%M", "%d/%m/%y %H:%M", "%m/%d/%Y %I:%M %p", "%d. %m. %Y %H:%M CET", "%Y%m%dT%H%M%SZ"]
    + ["%Y. %m. %d. %H:%M", "%a, %d %b %Y %H:%M:%S +0100", "%B %d, %Y, %I:%M%p", "%Y/%m/%dT%H:%M:%S.5+01:00"]
    + ["%d.%m.%Y %H:%M", "%d-%b-%y %H:%M:%SZ", "%d %b %Y %H:%M GMT"],
)
def test_a_date_in_the_grammar_is_read_as_itself_at_every_hour(form):
    days = some_days(random.Random(form))
    times = [datetime(day.year, day.month, day.day, k % 24, k) for k, day in enumerate(days)]
    assert read_as("dates", [time.strftime(form) for time in times]) == times


@pytest.mark.parametrize("form", ["{}", "Rs. {}", "{} €", "₹{}"])
@pytest.mark.parametrize("end", ["/-", " /-", "/=", ".-", ".--", ",--", ":-", ".\N{EN DASH}", " kr.-"])
def test_a_dash_in_place_of_the_cents_is_no_minus(form, end):
    values = random.Random(0).sample(range(-999, 999), 12)
    assert read_as("numbers", [form.format(f"{value}{end}") for value in values]) == values


@pytest.mark.parametrize(
    ("form", "unit"),
    [("Fr. {}.-", "fr.-"), ("{},- €", ",-€"), ("Rs. {}/-", "rs./-"), ("{}:-", ":-"), ("{}″", "′′"), ("{} ML", "ml")]
    + [("{} (USD)", "(usd)"), ("{}.\N{EN DASH}", "\N{EN DASH}"), ("{} Points!", "points!"), ("{} MBps", "mbp")],
)
def test_a_unit_as_an_earlier_version_saved_it_is_still_read(form, unit):
    value_of = Numbers("x", 0.0, unit).value_of
    assert [value_of(form.format(value)) for value in ("654", "-654")] == [654, -654]
    assert "(" in form or value_of(f"({form.format(654)})") == -654
    assert value_of("654 kg") is None


@pytest.mark.parametrize("day", [1, 5, 15, 28, 31])
@pytest.mark.parametrize("years", [range(2015, 2023), range(2019, 2021)])
def test_monthly_dates_are_read_if_their_short_year_comes_last_and_else_asked_about(day, years):
    months = [(year, month) for year in years for month in range(1, 13)]
    days = [datetime(year, month, min(day, monthrange(year, month)[1])) for year, month in months]
    for form in "%d.%m.%y", "%d-%b-%y":
        assert read_as("dates", [each.strftime(form) for each in days]) == days
    for form in "%y/%m/%d", "%y-%b-%d":
        assert read_as("dates", [each.strftime(form) for each in days]) is None


def locales():
    """Return one locale of each language, and all those of the languages that are written in the most ways."""
    names = sorted(pytest.importorskip("babel.localedata").locale_identifiers())
    return [name for name in names if "_" not in name or name[:3] in ("en_", "es_", "fr_", "de_", "ar_")]


def test_a_number_of_any_locale_is_read_as_itself_or_not_at_all():
    numbers = pytest.importorskip("babel.numbers")
    values = some_numbers(random.Random(0))
    writers = [
        lambda value, **how: numbers.format_decimal(value, **how),
        lambda value, **how: numbers.format_currency(value, "EUR", **how),
        lambda value, **how: numbers.format_currency(value, "USD", format_type="accounting", **how),
        lambda value, **how: numbers.format_percent(value / 100, decimal_quantization=False, **how),
    ]
    columns = {
        tuple(write(value, locale=locale, numbering_system="default") for value in values)
        for locale in locales()
        for write in writers
    }
    results = {cells: read_as("numbers", cells) for cells in columns}
    assert [cells for cells, found in results.items() if found and found != pytest.approx(values)] == []
    assert sum(map(bool, results.values())) > 0.8 * len(results)


def test_a_date_of_any_locale_is_read_as_itself_or_not_at_all():
    dates = pytest.importorskip("babel.dates")
    r = random.Random(0)
    read = 0
    for locale in locales():
        times = [datetime(day.year, day.month, day.day, r.randrange(24), 38) for day in some_days(r)]
        for length in "short", "medium", "long":
            found = read_as("dates", [dates.format_date(time, length, locale=locale) for time in times])
            assert found in (None, [time.replace(hour=0, minute=0) for time in times]), (locale, length)
            read += bool(found)
        found = read_as("dates", [dates.format_datetime(time, "short", locale=locale) for time in times])
        assert found in (None, times), locale
    assert read > len(locales())


PIECES = [*"0159.,' -+()$€%eEmM²½/:T\N{EN DASH}\u200f\u066b５", "00", "123", "2024", "kg", " pm", "Mar", "年"]


def test_whatever_is_read_as_an_amount_has_the_cells_own_digits_and_sign():
    r = random.Random(0)
    read = 0
    for _ in range(10_000):
        cell = tidy("".join(r.choices(PIECES, k=r.randint(1, 6))))
        parse_date(cell)  # It must not raise.
        found = amount(cell)
        if not found or re.search(r"\d\W*[eE]\W*\d|[^\W\d]\W*[23]\W*$", cell):  # An exponent or m2 has other digits.
            continue
        assert len(re.findall(r"\d+(?:[.,' \u066b]\d+)*", cell.replace("\u200f", ""))) <= 1, cell
        digits = "".join(str(int(each)) for each in cell if each.isdecimal()).strip("0")
        for value in filter(None, found[:2]):
            read += 1
            assert f"{abs(value):.12e}".split("e")[0].replace(".", "").strip("0") == digits or len(digits) > 12, cell
            has_minus = re.search(r"\(.*\d|^[^.,:/\u066b]*[-\N{EN DASH}](?![^\W\d])", cell.replace("\u200f", ""))
            assert value < 0 or not has_minus, cell
    assert read > 1000


# What csv.writer writes comes back cell for cell, or is asked about

CELLS = ["red", "dark blue", "a,b", "a;x", "p|q", "1,5", "2.5", "17", 'a "b"', "late; sorry", "x, y, z", "10:15", "é"]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", ",;\t| ")
def test_what_csv_writes_comes_back_or_is_asked_about(separator):
    r = random.Random(separator)
    asked = 0
    for _ in range(200):
        columns = [r.sample(CELLS, r.randint(1, 3)) for _ in range(r.randint(2, 5))]
        rows = [[r.choice(["name", "first name", "size, cm", "a;b"]) + str(k) for k in range(len(columns))]]
        rows += [[r.choice(cells) for cells in columns] for _ in range(r.randint(2, 12))]
        text = saved(rows, delimiter=separator, quoting=r.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
        try:
            assert delimited.read("data", text).rows == rows
        except Questions:
            asked += 1
            assert delimited.read("data", text, delimited.Reading(separator=separator)).rows == rows
    assert asked < (90 if separator == " " else 10)  # In a short file, spaces between words prove little.


@pytest.mark.parametrize("separator", ",;\t|")
def test_short_rows_are_asked_about_and_never_let_another_separator_win(separator):
    r = random.Random(separator)
    for _ in range(40):
        cells = r.sample([cell for cell in CELLS if '"' not in cell], 3)
        rows = [["a", "b", "c"], *[cells] * 30]
        short = sorted(r.sample(range(1, 31), r.randint(1, 6)))
        text = saved([row[:2] if k in short else row for k, row in enumerate(rows)], delimiter=separator)
        with pytest.raises(Questions) as caught:
            delimited.read("data", text)
        assert caught.value.args[0].offered.value == ",".join(str(k + 1) for k in short)


def test_any_text_gives_rows_of_one_length_or_a_message_with_its_place():
    r = random.Random(0)
    for _ in range(1500):
        text = "".join(r.choices(["a", "1", ",", ",", ";", " ", "\t", '"', "\n", "\n", "#", "'"], k=r.randint(0, 30)))
        try:
            grid = delimited.read("data", text, delimited.Reading(originals=True))
        except ValueError as error:
            assert str(error).startswith("data")
        else:
            assert len(set(map(len, grid.rows))) == 1 and grid.originals.keys() >= set(grid.lines)


# Unused columns and other rows


def test_columns_that_the_model_does_not_use_never_change_an_answer():
    r = random.Random(0)
    others = ["1,2", "0,5", "1.5", "1.200", "13/01/2024", "01/13/2024", "", "text"]
    for income in "{:,.2f}".format, lambda value: f"{value:,.2f}".translate(EUROPEAN), "{:.0f}".format:
        days = [f"{day:%m/%d/%Y}" for day in some_days(r)]
        model = tables.fit([{"income": income(r.uniform(5e3, 9e3)), "day": day, "y": r.random()} for day in days])
        record = {"income": income(7250)[:5], "day": "03/04/2024"}
        assert model.rows([record])[0]["income"] == 7250
        assert [model.rows([{**record, "other": cell}]) for cell in others] == [model.rows([record])] * len(others)


def test_nor_does_an_ignored_column_change_how_training_reads_another():
    records = [{"income": f"{5 + k % 4},250", "rooms": "1,2", "y": k % 2} for k in range(8)]
    assert tables.fit(records, ignore="rooms").rows(records[:1]) == [{"income": 5250}]


@pytest.mark.parametrize(
    ("trained", "cell", "others"),
    [
        (["1,250.5", "900.25"], "1,250", ["1,300", "950", "2.5", "1.200,5", "7,5", "9,25", "1,100.5"]),
        (["1.250,5", "900,25"], "1.250", ["1.300", "950", "2.5", "1.200,5", "7.5", "9.25", "1,100.5"]),
        (["1250", "900"], "1,250", ["1,300", "950", "2.5", "7,5", "9,25"]),
        ([f"03/{day}/2024" for day in range(1, 29)], "03/04/2024", ["03/20/2024", "20/03/2024", "21/03/2024"]),
    ],
)
def test_other_rows_change_a_row_only_with_a_warning(trained, cell, others):
    model = tables.fit([{"x": own, "y": k % 2} for k, own in enumerate(trained * 2)])
    [alone] = model.rows([{"x": cell}])
    r = random.Random(0)
    changed = 0
    for _ in range(60):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                row = model.rows([{"x": own} for own in [cell, *r.sample(others, r.randint(1, 3))]])[0]
            except Questions:
                continue
        assert (row != alone) == any(str(each.message).startswith("Read x with") for each in caught)
        changed += row != alone
    assert changed


# Train, predict and the offered commands

WRITERS = [
    lambda r, k: f"{r.gauss(0, 9):.2f}",
    lambda r, k: f"{r.gauss(0, 9):.2f}".replace(".", ","),
    lambda r, k: r.choice(["-${:,.2f}", "${:,.2f}"]).format(r.uniform(0, 5000)),
    lambda r, k: f"{r.gauss(0, 9):.1f} kg",
    lambda r, k: f"{r.randrange(800, 1300):,}".translate(EUROPEAN),
    lambda r, k: "-999" if k % 9 == 0 else f"{r.gauss(15, 3):.1f}",
    lambda r, k: "-" if k % 11 == 0 else f"{r.random():.3f}",
    lambda r, k: "unknown" if k % 5 > 1 else f"{r.random():.2f}",
    lambda r, k: f"{r.random():.2f} {r.choice(['kg', 'lb', 'st'])}",
    lambda r, k: f"{k % 12 + 1:02}/{k // 12 + 1:02}/2024",
    lambda r, k: r.choice(["=red", "  -blue", "@été", "a;b", "c, d"]),
]


def attempt(capsys, *words):
    """Run a command, and if it fails the one that it offers. Return what the last said, or None if none is offered."""
    words = list(map(str, words))
    if cli.main(words):
        err = capsys.readouterr().err
        if "This command mends that:" not in err:
            return None
        assert cli.main(mended(err)) == 0
    return capsys.readouterr()


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 5, 6, 8, 13, 24])
def test_predict_reads_what_train_read_and_its_own_output_and_no_offer_empties_a_column(run, capsys, seed):
    r = random.Random(seed)
    writers = r.sample(WRITERS, 3)
    rows = [[*(write(r, k) for write in writers), r.choice(["-yes", "nö"])] for k in range(40)]
    header = [["=a", "b", "c", "kind"]] * (seed % 4 != 0)
    lines = saved(header + rows, delimiter=r.choice(",;\t|")).splitlines()
    lines[9:9] = ["short"] * (seed % 3 == 0)
    encoding = r.choice(["utf-8", "utf-16", "cp1252"])
    Path("data").write_text("\n".join(lines), encoding=encoding)

    trained = attempt(capsys, "train", "data", "m", "--encoding", encoding, *["--no-header"] * (not header))
    if trained is None:  # Only the columns that are mostly no numbers may be refused.
        assert set(writers) & set(WRITERS[7:9])
        return
    assert all(int(count) <= 20 for count in re.findall(r"\((\d+)\)", trained.err))
    answers = attempt(capsys, "predict", "m", "data").out
    assert len(answers.split()) == 40
    attempt(capsys, "predict", "m", "data", "--output", "out.csv")
    assert run("predict", "m", "out.csv")[0] == answers
    run("predict", "m", "out.csv", "--output", "again.csv")
    assert Path("again.csv").read_bytes() == Path("out.csv").read_bytes()
