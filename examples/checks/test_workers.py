"""The command line's processes: any number gives the same model, and none is left behind."""

import concurrent.futures
import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from smo_tools.cli.workers import usual_jobs, workers

from checks.support import EXAMPLES, ROOT, needs


@pytest.mark.parametrize(
    "options",
    ["--folds 3 --importance --probability", "--tune --kernel linear", "--tune --folds 2 --kernel linear"],
)
def test_any_number_of_jobs_gives_the_same_results(run, options):
    results = set()
    for jobs in 1, 3:
        err = run("train", EXAMPLES / "penguins.csv", "m", "--target", "species", "--jobs", jobs, *options.split())[1]
        results.add((err, Path("m").read_text()))
    assert len(results) == 1


def test_an_error_in_another_process_is_reported_as_any_other(run):
    command = ["train", EXAMPLES / "penguins.csv", "m", "--target", "species", "--folds", 3, "--jobs", 2, "-C", 0]
    assert run(*command, status=1)[1].endswith("error: C is 0.0; it must be above 0\n")


def test_the_other_processes_leave_ctrl_c_to_the_first():
    with workers(2) as spread:
        assert list(spread(signal.getsignal, [signal.SIGINT] * 2)) == [signal.SIG_IGN] * 2


def process_number(_):
    return os.getpid()


def test_the_same_processes_serve_every_round_of_a_search():
    with workers(2) as spread:
        numbers = {number for _ in range(3) for number in spread(process_number, range(4))}
    assert len(numbers) <= 2 and os.getpid() not in numbers


@pytest.mark.parametrize("error", [OSError(38, "Function not implemented"), NotImplementedError(), ImportError()])
def test_a_system_without_semaphores_does_the_work_in_one_process(run, monkeypatch, error):
    def refuse(*_, **__):
        raise error

    command = ["train", EXAMPLES / "penguins.csv", "m", "--target", "species", "--folds", 3, "--jobs"]
    expected = run(*command, 1)
    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", refuse)
    assert run(*command, 2) == expected


@pytest.mark.parametrize("counter", ["process_cpu_count", "sched_getaffinity", "cpu_count"])
def test_the_usual_jobs_are_the_cores_but_too_few_to_fill_a_container(monkeypatch, counter):
    for cores, jobs in (1, 1), (3, 3), (64, 4):
        answer = set(range(cores)) if counter == "sched_getaffinity" else cores
        monkeypatch.setattr("smo_tools.cli.workers.os", SimpleNamespace(**{counter: lambda *_, answer=answer: answer}))
        assert usual_jobs() == jobs


@needs("python3.13")
def test_python_cpu_count_sets_the_usual_jobs():
    script = "from smo_tools.cli.workers import usual_jobs; print(usual_jobs())"
    for count in "13":
        environment = {**os.environ, "PYTHON_CPU_COUNT": count, "PYTHONPATH": str(EXAMPLES)}
        assert subprocess.check_output(["python3.13", "-c", script], cwd=ROOT, env=environment, text=True)[0] == count


def touch_after(job):
    seconds, path = job
    time.sleep(seconds)
    path.touch()


def test_an_error_in_one_process_ends_the_work_of_the_others(tmp_path):
    with pytest.raises(FileNotFoundError), workers(2) as spread:
        list(spread(touch_after, [(0, tmp_path / "absent/first"), (30, tmp_path / "second")]))
    assert not list(tmp_path.iterdir())


def test_a_worker_that_is_killed_gives_a_message():
    with pytest.raises(ValueError, match="a process was killed"), workers(2) as spread:
        list(spread(os._exit, [1]))


@pytest.fixture
def tuning(tmp_path):
    """Start a long search on a terminal. Give its process once fits are being counted, and the terminal's two ends."""
    pty = pytest.importorskip("pty", reason="needs a POSIX terminal")
    screen, terminal = pty.openpty()
    words = ["train", EXAMPLES / "penguins.csv", tmp_path / "m", "--target", "sex", "--missing", "NA", "--tune"]
    command = [sys.executable, EXAMPLES / "cli.py", *words, "--folds", "5", "--jobs", "2"]
    # A background job ignores Ctrl-C and passes that on to its children, unless it has a handler of its own.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, start_new_session=True)
    signal.signal(signal.SIGINT, handler)
    shown = b""
    while not re.search(rb"[1-9]\d* of \d+ fits", shown):
        shown += os.read(screen, 4096)
    yield process, screen, terminal
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def test_a_terminal_shows_progress_and_ctrl_c_ends_every_process(tuning, tmp_path):
    process, screen, terminal = tuning
    os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=30)  # It waits until every process has closed standard output.
    os.write(terminal, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    assert shown.endswith(b"interrupted\r\nend") and b"Traceback" not in shown
    assert process.returncode == 130 and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_no_worker_outlives_a_command_that_is_killed(tuning, name):
    process, _, _ = tuning
    process.send_signal(getattr(signal, name))
    process.communicate(timeout=10)  # A worker that was left would hold standard output open.
    assert process.returncode == -getattr(signal, name)
