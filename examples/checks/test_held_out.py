"""A held-out score can be believed: subjects, copies, sorted files, false alarms and importance."""

import csv
import math
import random
import re
from datetime import date, timedelta
from pathlib import Path

import pytest
from pytest import approx
from smo_tools import tables

import smo
from checks.datasets import FOLDER
from checks.support import mended, needs_data, score


def noise(r, count):
    return [round(r.gauss(0, 1), 4) for _ in range(count)]


def patients(name=lambda k: k + 1):
    """Return 40 patients of 4 near-identical rows, with a random label each."""
    r = random.Random(0)
    rows = []
    for k in range(40):
        centre, label = noise(r, 8), r.choice("ab")
        rows += [[name(k), *(round(c + r.gauss(0, 0.01), 4) for c in centre), label] for _ in range(4)]
    return rows


MEASUREMENTS = [*(f"x{k}" for k in range(8)), "kind"]


@pytest.mark.parametrize(
    ("heading", "name", "shuffled"),
    [
        ("patient", int, True),
        ("Subject #", "s{}".format, True),
        ("nummer", int, False),
        ("mrn", lambda k: 80000 + 713 * k, False),
        ("horse", lambda k: "bdfg"[k % 4] + "aeiou"[k % 5] + "lmn"[k % 3], True),
        ("Proband", int, True),
        ("who", "P{:03}".format, False),
    ],
)
def test_a_column_of_subjects_is_asked_about_with_group_as_the_first_mend(run, train, heading, name, shuffled):
    rows = patients(name)
    if shuffled:
        random.Random(0).shuffle(rows)
    command = mended(train([[heading, *MEASUREMENTS], *rows], "--folds", 2, status=1))
    assert command[-2:] == ["--group", heading]
    err = run(*command)[1]
    assert score(err) < 70 and f"keeping the rows of each {heading} together" in err
    assert heading not in "".join(smo.load("m").support_vectors_[0])


@pytest.mark.parametrize("name", [int, "P{:03}".format, lambda k: 80000 + 713 * k])
def test_numbered_stretches_are_asked_about_even_where_their_rows_differ(train, name):
    r = random.Random(0)
    rows = [[name(i // 10), r.random(), r.choice("ab")] for i in range(200)]
    assert mended(train([["who", "x", "kind"], *rows], status=1))[-2:] == ["--group", "who"]


def test_subjects_without_a_column_are_held_out_as_stretches_unless_shuffled(train):
    rows = [MEASUREMENTS, *(row[1:] for row in patients())]
    err = train(rows, "--folds", 5, "-C", 10)
    assert score(err) < 70 and "as unbroken stretches of each class's rows" in err
    err = train(rows, "--folds", 5, "-C", 10, "--shuffle")
    assert score(err) > 95 and "dealt at random" in err


@pytest.mark.parametrize("options", [{"ignore": "patient"}, {"group": "patient"}])
def test_tuning_uses_the_same_folds(options):
    records = [dict(zip(["patient", *MEASUREMENTS], row)) for row in patients()[:96:2]]
    model = tables.fit(records, tune=True, **options)
    assert model.model.cv_results_[0][1] < 0.8
    assert score(model.notes[-1]) == approx(100 * model.model.cv_results_[0][1], abs=1)


def test_probabilities_are_calibrated_on_whole_groups():
    records = [dict(zip(["patient", *MEASUREMENTS], row)) for row in patients()]
    model = tables.fit(records, group="patient", probability=True)
    assert max(map(max, model.model.predict_proba(model.rows(records)))) < 0.9


@needs_data
def test_new_subjects_of_parkinsons_get_no_r_squared(run):
    lines = (FOLDER / "tables/parkinsons_updrs.data").read_text().splitlines(keepends=True)
    Path("data").write_text("".join(lines[::6]))
    command = ["train", "data", "m", "--target", "total_UPDRS", "--ignore", "motor_UPDRS", "--folds", "5"]
    assert score(run(*mended(run(*command, status=1)[1]))[1]) <= 0.1
    assert score(run(*command, "--ignore", "subject#")[1]) <= 0.1


@pytest.mark.parametrize("options", [[], ["--shuffle"]])
@pytest.mark.parametrize("shuffled", [False, True])
def test_copies_do_not_vouch_for_each_other(train, shuffled, options):
    r = random.Random(0)
    rows = [[*noise(r, 8), r.choice("ab")] for _ in range(60)] * 3
    if shuffled:
        r.shuffle(rows)
    err = train([MEASUREMENTS, *rows], "--folds", 5, *options)
    assert score(err) < 65 and "in 5 folds" in err and "copies of a row kept together" in err


def test_rows_that_repeat_by_chance_are_not_held_out_together(train):
    rows = [["ab"[i % 2], "cd"[i // 2 % 2], i % 2 ^ i // 2 % 2] for i in range(200)]
    assert score(train([["p", "q", "xor"], *rows], "--folds", 5, "-C", 10)) == 100


def test_a_time_that_gives_the_class_away_is_asked_about(run, train):
    r = random.Random(0)
    rows = [["time", "x", "kind"]] + [[i / 10, r.random(), "ab"[i >= 50]] for i in range(100)]
    err = train(rows, "--folds", 5, status=1)
    assert "(time): its numbers run in order" in err and score(run(*mended(err))[1]) < 65


@pytest.mark.parametrize("options", [[], ["--ignore", "date"]])
def test_days_in_order_are_held_out_as_stretches_though_a_column_is_sorted_too(train, options):
    r = random.Random(0)
    rows = [[f"{date(2011, 11, 1) + timedelta(k):%m/%d/%Y}", int(k > 60), r.random(), r.random()] for k in range(120)]
    assert "stretches of the file" in train([["date", "yr", "temp", "sales"], *rows], "--folds", 2, *options)
    assert "sorted by yr" in train([["yr", "temp", "sales"], *(row[1:] for row in rows)], "--folds", 2)


def test_subjects_stay_with_their_rows_when_some_rows_are_skipped():
    records = [dict(zip(["patient", *MEASUREMENTS], row)) for row in patients()[::2]]
    records.insert(0, {**records[-1], "kind": None})
    assert score(tables.fit(records, group="patient", folds=5, C=10).notes[-1]) < 70


def sorted_files():
    r = random.Random(0)
    plane = [[a, b, round(a + b + r.gauss(0, 0.3), 3)] for a, b in (noise(r, 2) for _ in range(120))]
    yield "its answer", sorted(plane, key=lambda row: row[2])
    yield "p", sorted(plane, reverse=True)
    yield "p", [[i / 20, r.random(), math.sin(i / 20)] for i in range(120)]
    yield "p", [["" if i % 50 == 9 else a, b, y] for i, (a, b, y) in enumerate(sorted(plane))]
    yield "q=a", [[a, "abc"[i // 40], a + 5 * (i // 40)] for i, (a, _, _) in enumerate(plane)]


@pytest.mark.parametrize(("by", "rows"), list(sorted_files()), ids=range(5))
def test_a_sorted_file_scores_as_it_does_shuffled(train, by, rows):
    err = train([["p", "q", "y"], *rows], "--folds", 5)
    assert f"dealt at random, since the file is sorted by {by}" in err
    shuffled = train([["p", "q", "y"], *random.Random(0).sample(rows, len(rows))], "--folds", 5)
    assert score(err) == approx(score(shuffled), abs=0.05) and "stretches of the file" in shuffled
    assert "stretches" in train([["p", "q", "y"], *rows], "--folds", 2, "--no-shuffle")


@needs_data
def test_iris_scores_as_it_does_shuffled(train):
    header, *rows = csv.reader((FOLDER / "tables/Iris.csv").read_text().splitlines())
    shuffled = random.Random(0).sample(rows, len(rows))
    assert score(train([header, *rows], "--folds", 5)) == approx(score(train([header, *shuffled], "--folds", 5)), abs=3)


@pytest.mark.parametrize(("options", "nu"), [({}, 0.05), ({"nu": 0.1}, 0.1), ({"nu": 0.2}, 0.2)])
def test_a_detector_flags_about_nu_of_new_normal_rows(options, nu):
    r = random.Random(0)
    records = [dict(enumerate(noise(r, 12))) for _ in range(800)]
    model = tables.fit(records[:300], task="novelty", **options)
    assert nu / 2 <= model.predict(records[300:]).count(-1) / 500 <= 2 * nu
    assert model.predict([dict.fromkeys(range(12), 4)]) == [-1]


def test_a_class_that_is_never_found_is_named(train):
    r = random.Random(0)
    rows = [["x", "kind"]] + [[r.random(), "rare" if i % 5 == 0 else "common"] for i in range(200)]
    for options, count in ([], 1), (["--folds", 5], 2):
        assert len(re.findall("never finds the class rare.*--tune-by f1", train(rows, *options))) == count
    assert "never finds" not in train(rows, "--class-weight", "balanced", "--folds", 5)


@pytest.mark.parametrize("answer", [float, lambda value: "ab"[value > 0]], ids=["regress", "classify"])
def test_importance_lists_the_columns_by_what_the_score_needs(train, answer):
    r = random.Random(0)
    rows = [["noise", "small", "kind", "large", "y"]]
    for a, b, c in (noise(r, 3) for _ in range(200)):
        rows.append([a, b, r.choice("pq"), c, answer(b + 3 * c)])
    *_, first, second, third, fourth, _ = (line.split() for line in train(rows, "--importance").splitlines())
    assert (first[0], second[0]) == ("large", "small") and float(first[1]) > 0.3
    assert abs(float(third[1])) < 0.03 and abs(float(fourth[1])) < 0.03
