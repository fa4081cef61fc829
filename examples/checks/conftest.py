"""Fixtures that several test files share, and the summary of skipped tests."""

import csv
import re
from collections import Counter

import pytest
from smo_tools import cli

pytest.register_assert_rewrite("checks.support")


def pytest_terminal_summary(terminalreporter):
    """End with one line for each reason to skip. pytest's own -rs has one for each place."""
    reasons = Counter()
    for report in terminalreporter.stats.get("skipped", []):
        _, _, message = report.longrepr
        package = re.search(r"No module named '(\w+)", message)
        if package:
            message = f"{package[1]} is not installed; --oracles adds it"
        reasons[message.replace("Skipped: ", "")] += 1
    if reasons:
        terminalreporter.section("reasons to skip")
    for reason, count in reasons.most_common():
        terminalreporter.line(f"{count:4}  {reason}")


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
