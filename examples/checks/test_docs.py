"""The code in the README, and the teaching examples."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import plot_boundary
import pytest
from pytest import approx

import smo
from checks.datasets import FOLDER
from checks.support import EXAMPLES, ROOT, needs, needs_data, output_of, score

README = (ROOT / "README.md").read_text(encoding="utf-8")


def script(name, *arguments):
    """Run an example with nothing but the standard library."""
    return subprocess.check_output([sys.executable, "-S", EXAMPLES / name, *arguments], text=True)


def test_the_readmes_python_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    exec("\n".join(block for block in blocks if "import penguins" not in block), {})
    assert Path("words.json").exists()


@pytest.mark.parametrize("python", [sys.executable, "micropython-f32"], ids=["host", "board"])
def test_the_readmes_command_lines_take_a_csv_file_to_a_board(run, python):
    if not shutil.which(python):
        pytest.skip(f"{python} is not on PATH")
    results = {}
    for line in re.findall(r"^python3 examples/cli.py (.*)", README, re.MULTILINE):
        words = [ROOT / word if word.startswith("examples/") else word for word in shlex.split(line)]
        results[words[0]] = run(*words)
    out, err = results["predict"]
    assert out.split("\n")[2:5] == ["Adelie"] * 3 and out.count("\n") == 344 and score(err) > 98
    assert score(results["train"][1]) > 97
    [block] = re.findall(r"```python\n(import penguins.*?)```", README, re.DOTALL)
    assert subprocess.check_output([python, "-c", block + "print('ran')"], text=True) == "ran\n"


MANUAL = (EXAMPLES / "smo_tools/README.md").read_text(encoding="utf-8")


BLOCKS = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
[APP] = [block for block in BLOCKS if "__loader__" in block]


@pytest.mark.parametrize("block", [block for block in BLOCKS if block != APP], ids=lambda block: str(len(block)))
def test_the_manuals_python_runs(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(block.replace('"examples/penguins.csv"', repr(str(EXAMPLES / "penguins.csv"))), {})


@needs("sh")
def test_the_manuals_folder_and_zipapp_predict_from_words_with_nothing_installed(train):
    notes = [[f"{word} and {k} more", kind] for k in range(15) for word, kind in [("late", "bad"), ("fine", "good")]]
    train([["note", "kind"], *notes])
    Path("m").rename("model.json")
    Path("new.csv").write_text("note\nIt came late\nAll fine\n")
    Path("app").mkdir()
    Path("app/__main__.py").write_text(APP)
    shutil.copy(ROOT / "smo.py", ".")
    shutil.copytree(EXAMPLES / "smo_tools", "examples/smo_tools", ignore=shutil.ignore_patterns("__pycache__"))
    [commands] = re.findall(r"```sh\n(cp .*?)```", MANUAL, re.DOTALL)
    bare_python = shlex.join([sys.executable, "-S", "-E", "-B"])
    assert output_of("sh", "-ec", commands.replace("python3", bare_python)).split() == ["bad", "good"] * 2


def test_the_manuals_commands_run(run):
    for line in re.findall(r"^smo (.*penguins.csv.*)", MANUAL, re.MULTILINE):
        assert score(run(*(ROOT / word if word.startswith("examples/") else word for word in line.split()))[1]) > 97
    assert Path("predictions.csv").read_text(encoding="utf-8").count("\n") == 345


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("learn_from_table.py", "without its mass, is an Adelie"),
        ("fewer_vectors.py", r"With \d vectors, the held-out accuracy is 9"),
        ("module_for_a_board.py", "is a Gentoo"),
    ],
)
def test_a_tools_worked_example_runs(name, expected):
    assert re.search(expected, script(name))


@pytest.mark.parametrize(
    ("name", "expected"), [("model_from_sklearn.py", "342 of 342"), ("grid_search_in_sklearn.py", "accuracy of 9")]
)
def test_a_worked_example_with_scikit_learn_runs(sk, name, expected):
    assert expected in subprocess.check_output([sys.executable, EXAMPLES / name], text=True)


def test_no_example_hides_a_package_of_a_tools_name():
    tools = {path.stem for path in (EXAMPLES / "smo_tools").iterdir()}
    assert tools & {path.stem for path in EXAMPLES.glob("*.py")} == {"cli"}


def test_the_docs_links_lead_somewhere():
    for page in [ROOT / "README.md", *EXAMPLES.rglob("*.md")]:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / (path or page.name)
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                anchors = [heading.lower().replace(".", "").replace(" ", "-") for heading in headings]
                assert anchor in anchors, (page, anchor)


def test_the_quickstart_is_accurate():
    output = script("quickstart.py")
    assert float(re.search(r"([\d.]+)%", output)[1]) > 94 and "is a Gentoo" in output


@pytest.mark.parametrize("file", [None, pytest.param("testSet.txt", marks=needs_data)])
def test_the_textbook_solver_agrees_with_ours(file):
    output = script("textbook_smo.py", *([FOLDER / file] if file else []))
    (b1, support1), (b2, support2) = re.findall(r"b = (\S+), support vectors (\[.*\])", output)
    assert float(b1) == approx(float(b2), abs=0.01) and support1 == support2
    cost, floor = map(float, re.search(r"costs (\S+), and the dual's floor is (\S+)\. ", output).groups())
    assert 0 < floor <= cost <= floor + 0.005
    if file:
        assert float(b1) == approx(-3.84, abs=0.01) and support1 == "[17, 29, 55]"


def test_letters_catch_the_spam_that_words_miss():
    output = script("text_classifier.py")
    assert re.search("words for spam:.*free", output) and output.split()[-2:] == ["ham", "spam"]


def test_the_student_sees_the_objective_fall_to_that_of_the_model(tmp_path):
    steps = [line.split() for line in script("watch_smo.py", tmp_path / "new.svg").splitlines()[1:-2]]
    objectives = [float(step[4]) for step in steps]
    model = smo.SVC(C=10, gamma=1, tol=1e-9).fit(*plot_boundary.moons())
    [beta], [b] = model.dual_coef_, model.intercept_
    sums = [own - b for own in model.decision_function(model.support_vectors_)]
    assert objectives == sorted(objectives, reverse=True) and float(steps[-1][3]) <= 0.001
    assert objectives[-1] == approx(sum(own * total / 2 - abs(own) for own, total in zip(beta, sums)), abs=1e-4)


@pytest.mark.parametrize(("name", "picture"), [("plot_boundary.py", "boundary.svg"), ("watch_smo.py", "steps.svg")])
def test_a_picture_in_the_readme_is_what_its_script_draws(name, picture, tmp_path):
    script(name, tmp_path / "new.svg")
    new, old = (ElementTree.parse(path) for path in (tmp_path / "new.svg", EXAMPLES / picture))
    assert [(e.tag, e.get("class"), e.text) for e in new.iter()] == [
        (e.tag, e.get("class"), e.text) for e in old.iter()
    ]


def test_an_outline_follows_its_level():
    scores = {(i, j): 400 - (i - 35) ** 2 - (j - 35) ** 2 for i in range(71) for j in range(71)}
    points = re.findall(r"([\d.]+),([\d.]+)", plot_boundary.outline(scores, 0))
    assert [abs(complex(float(x) - 140, float(y) - 140)) for x, y in points] == approx([80] * len(points), abs=0.2)
    assert len(points) > 100


def test_every_example_has_its_line():
    listing = (EXAMPLES / "README.md").read_text(encoding="utf-8")
    assert [path.name for path in EXAMPLES.glob("*.py") if path.name not in listing] == []
