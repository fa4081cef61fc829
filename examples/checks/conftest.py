"""Fixtures that several test files share."""

import csv

import pytest
from smo_tools import cli

pytest.register_assert_rewrite("checks.support")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command line in an empty folder, and return its standard output and error."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        code = cli.main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert code == status, err
        return out, err

    return run


@pytest.fixture
def train(run):
    """Write rows to the file "data", train the model "m" on them, and return what the command line said."""

    def train(rows, *options, status=0):
        with open("data", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return run("train", "data", "m", "--jobs", 1, *options, status=status)[1]

    return train


@pytest.fixture
def sk():
    sklearn = pytest.importorskip("sklearn")
    for part in "datasets decomposition model_selection pipeline preprocessing svm".split():
        __import__(f"sklearn.{part}")
    return sklearn
