"""What the command line's tuning chooses beside C and gamma."""

import random
import re
from pathlib import Path

import pytest

import smo
from checks.datasets import lines
from checks.support import needs_data, score


def rare_class(count=240):
    """Return a table in which one row in twelve is rare, and overlaps the others."""
    r = random.Random(0)
    rows = [[r.gauss(1.5 * (i % 12 == 0), 1), r.random(), "common" if i % 12 else "rare"] for i in range(count)]
    return [["x", "noise", "kind"], *rows]


@pytest.mark.parametrize("measure", ["f1", "balanced-accuracy"])
def test_a_measure_that_counts_classes_alike_chooses_their_weights_and_says_so(train, measure):
    assert "--tune-by f1" in train(rare_class(), "--kernel", "linear")
    err = train(rare_class(), "--kernel", "linear", "--tune-by", measure, "--importance")
    weights = smo.load("m").class_weight
    assert weights["rare"] > 1 > weights["common"]
    assert f"class weights common={weights['common']:g}, rare={weights['rare']:g}. They also shift any --prob" in err
    assert f"held-out {measure}, " in err and "--tune-by" not in err


@pytest.mark.parametrize(
    ("options", "weights"), [("--tune", None), ("--tune-by accuracy", None), ("--tune-by f1 --class-weight rare=2", 2)]
)
def test_other_tuning_leaves_the_weights_as_they_were_given(train, options, weights):
    assert "Chose" not in train(rare_class(120), "--kernel", "linear", *options.split())
    assert smo.load("m").class_weight == (weights and {"rare": weights})


def test_even_classes_get_no_weights(train):
    rows = [[i / 7, "ab"[i < 20]] for i in range(40)]
    assert "Chose no class weights" in train([["x", "kind"], *rows], "--kernel", "linear", "--tune-by", "f1")


@needs_data
def test_the_advice_finds_mammographys_rare_class(run):
    rows = lines("mammography.csv")
    random.Random(0).shuffle(rows)
    Path("old").write_text("\n".join(rows[:5000]))
    Path("new").write_text("\n".join(rows[5000:]))
    run("train", "old", "m", "--tune-by", "f1")
    report = run("predict", "m", "new")[1]
    recall, precision = map(float, re.search(r"^'?1'? +\d+ +([\d.]+)% +([\d.]+)%", report, re.MULTILINE).groups())
    print(f"recall {recall}%, precision {precision}%")
    assert 2 * recall * precision / (recall + precision) >= 65


def test_the_help_shows_the_usual_options_first(run, capsys):
    with pytest.raises(SystemExit):
        run("train", "--help")
    first = re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.MULTILINE)[:8]
    assert set(first) >= {"--target", "--folds", "--tune", "--probability"}


def test_a_polynomial_has_all_its_powers_unless_coef0_is_given(train):
    rows = [["x", "y"], *([x / 2, x * x] for x in range(1, 101))]
    options = ["--task", "regress", "--kernel", "poly", "--degree", 2, "--folds", 5]
    assert score(train(rows, *options)) > 0.95 > 0.2 > score(train(rows, *options, "--coef0", 0))
