"""Tests of the examples, and of the code in the README."""

import csv
import io
import json
import random
import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import cli
import plot_boundary
import pytest
from convert import from_libsvm, from_sklearn
from datasets import FOLDER, dense, sparse
from pytest import approx

import smo

HERE = Path(__file__).resolve().parent
README = (HERE.parent / "README.md").read_text(encoding="utf-8")
needs_data = pytest.mark.skipif(not FOLDER.is_dir(), reason="SMO_DATA does not name the folder of public data")


def script(name, *arguments):
    """Run an example with nothing but the standard library."""
    return subprocess.check_output([sys.executable, "-S", HERE / name, *arguments], text=True)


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


def score(err):
    return float(re.search(r"Score: (?:accuracy|R\^2) (-?[\d.]+)", err)[1])


# The README and the teaching examples -------------------------------------------------------------


@pytest.mark.parametrize("with_sklearn", [False, True])
def test_the_readmes_python_runs(with_sklearn, tmp_path, monkeypatch):
    if with_sklearn:
        pytest.importorskip("sklearn")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    exec("\n".join(block for block in blocks if with_sklearn or "from_sklearn" not in block), {})
    assert Path("words.json").exists() and Path("converted.json").exists() == with_sklearn


def test_the_readmes_command_lines_run(run):
    for line in re.findall(r"^python3 examples/cli.py (.*)", README, re.MULTILINE):
        out, err = run(*[HERE.parent / w if w.startswith("examples/") else w for w in shlex.split(line)])
    assert out.split("\n")[2:5] == ["Adelie", "", "Adelie"] and out.count("\n") == 344 and score(err) > 98


def test_the_quickstart_is_accurate():
    output = script("quickstart.py")
    assert float(re.search(r"([\d.]+)%", output)[1]) > 94 and "is a Gentoo" in output


@pytest.mark.parametrize("file", [None, pytest.param("testSet.txt", marks=needs_data)])
def test_the_textbook_solver_agrees_with_ours(file):
    output = script("textbook_smo.py", *([FOLDER / file] if file else []))
    (b1, support1), (b2, support2) = re.findall(r"b = (\S+), support vectors (\[.*\])", output)
    assert float(b1) == approx(float(b2), abs=0.01) and support1 == support2
    if file:
        assert float(b1) == approx(-3.84, abs=0.01) and support1 == "[17, 29, 55]"


def test_letters_catch_the_spam_that_words_miss():
    output = script("text_classifier.py")
    assert re.search("words for spam:.*free", output) and output.split()[-2:] == ["ham", "spam"]


def test_the_picture_in_the_readme_is_what_the_script_draws(tmp_path):
    script("plot_boundary.py", tmp_path / "new.svg")
    new, old = (ElementTree.parse(path) for path in (tmp_path / "new.svg", HERE / "boundary.svg"))
    assert [(e.tag, e.get("class"), e.text) for e in new.iter()] == [
        (e.tag, e.get("class"), e.text) for e in old.iter()
    ]


def test_an_outline_follows_its_level():
    scores = {(i, j): 400 - (i - 35) ** 2 - (j - 35) ** 2 for i in range(71) for j in range(71)}
    points = re.findall(r"([\d.]+),([\d.]+)", plot_boundary.outline(scores, 0))
    assert [abs(complex(float(x) - 140, float(y) - 140)) for x, y in points] == approx([80] * len(points), abs=0.2)
    assert len(points) > 100


def test_every_example_has_its_line():
    listing = (HERE / "README.md").read_text(encoding="utf-8")
    assert [path.name for path in HERE.glob("*.*") if path.suffix in (".py", ".mjs") and path.name not in listing] == []


# Reading files ------------------------------------------------------------------------------------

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


# Converting models --------------------------------------------------------------------------------

LIBSVM_MODEL = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho -2\nlabel 0 1\nnr_sv 1 1\nSV\n"
LIBSVM_MODEL += "0.5 1:1\n-0.5 1:3\n"


def test_a_libsvm_model_converts_or_says_what_is_wrong():
    assert from_libsvm(LIBSVM_MODEL).decision_function([{1: 0}, {1: 4}]) == [-2, 2]
    for old, new, message in [
        ("-0.5 1:3\n", "", "cut short"),
        ("1:3\n", "1:3", "cut short"),
        ("linear", "precomputed", "'precomputed'"),
        ("linear", "rbf", "'gamma'"),
        ("nr_sv 1 1", "nr_sv 1 2", "nr_sv"),
        ("-0.5", "x", "line 10"),
    ]:
        with pytest.raises(ValueError, match=message):
            from_libsvm(LIBSVM_MODEL.replace(old, new))


@needs_data
@pytest.mark.parametrize("path", sorted(FOLDER.glob("models/*.model")), ids=lambda path: path.stem)
def test_libsvms_models_reproduce_their_predictions(run, path):
    data = FOLDER / ("iris.scale" if "iris" in path.name else "heart_scale")
    expected = [line.split() for line in path.with_suffix(".predictions").read_text().splitlines()]
    options = ["--probability"] if expected[0][0] == "labels" else []
    out = run("predict", path, data, *options)[0]
    run("convert", path, "m")
    assert run("predict", "m", data, *options)[0] == out
    got = [line.split() for line in out.splitlines()]
    if options:
        labels = [int(label) for label in expected.pop(0)[1:]]
        for ours, theirs in zip(got, expected):
            assert dict(zip(sorted(labels), map(float, ours[1:]))) == approx(
                dict(zip(labels, map(float, theirs[1:]))), abs=5e-3
            )
    assert [row[0] for row in got] == [row[0] for row in expected]


@needs_data
@pytest.mark.parametrize("options", ["-s 3 -t 0", "-s 3 -t 2 -b 1", "-s 4 -t 1 -r 1", "-s 4 -t 3", "-s 0 -b 1"])
def test_models_made_by_libsvm_match_it(options, tmp_path):
    libsvm = pytest.importorskip("libsvm.svmutil")
    X, y = sparse("iris.scale")
    y = [{1: 5, 2: -3, 3: 1}[label] for label in y]  # LIBSVM keeps labels in order of appearance.
    libsvm.svm_save_model(str(tmp_path / "m"), libsvm.svm_train(y, X, options + " -q"))
    theirs, ours = libsvm.svm_load_model(str(tmp_path / "m")), from_libsvm((tmp_path / "m").read_text())
    labels, _, chances = libsvm.svm_predict(y, X, theirs, "-q -b 1" if "-s 0" in options else "-q")
    assert ours.predict(X) == approx(labels, abs=1e-9)
    if "-s 0" in options:
        assert sum(ours.predict_proba(X), []) == approx([row[k] for row in chances for k in (1, 2, 0)], abs=5e-3)


@pytest.fixture
def sk():
    sklearn = pytest.importorskip("sklearn")
    for part in "datasets decomposition model_selection pipeline preprocessing svm".split():
        __import__(f"sklearn.{part}")
    return sklearn


def assert_converts(fitted, rows, X, tolerance):
    model = from_sklearn(fitted)
    method = "predict" if isinstance(model, smo.SVR) else "decision_function"
    for copy in model, smo.loads(model.dumps()):
        assert abs(getattr(fitted, method)(X) - getattr(copy, method)(rows)).max() <= tolerance
        if isinstance(model, smo.SVC):
            assert copy.predict(rows) == fitted.predict(X).tolist()


@pytest.mark.parametrize("way", ["plain", "sparse", "StandardScaler", "MinMaxScaler", "sparse scaler", "unscaled"])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize(
    ("kind", "classes"),
    [("SVC", 2), ("SVC", 3), ("NuSVC", 2), ("NuSVC", 3), ("SVR", 3), ("NuSVR", 3), ("OneClassSVM", 3)],
)
def test_scikit_learns_models_keep_their_scores(sk, kind, classes, kernel, way):
    from scipy.sparse import csr_matrix

    X, y = sk.datasets.load_iris(return_X_y=True)
    X = X if "Scaler" in way or way == "unscaled" else (X - X.mean(0)).clip(-0.5, None) + 0.5
    y, fitted = y % classes, getattr(sk.svm, kind)(kernel=kernel, coef0=0.5)
    if "SVC" in kind:
        y = ["cab"[label] for label in y]
        fitted.set_params(break_ties=True, class_weight={"a": 2})
    if "caler" in way:
        scaler = getattr(sk.preprocessing, way, lambda: sk.preprocessing.StandardScaler(with_mean=False))()
        fitted = sk.pipeline.make_pipeline(scaler, fitted)
    fitted.fit(csr_matrix(X) if "sparse" in way else X, y)
    assert_converts(fitted, X, X, 1e-6 if way == "unscaled" else 1e-9)
    if "sparse" in way:
        assert_converts(fitted, [{k: v for k, v in enumerate(row) if v} for row in X], X, 1e-9)


def test_a_search_gives_its_best_estimator_and_a_frame_its_columns(sk):
    pytest.importorskip("pandas")
    X, y = sk.datasets.load_wine(return_X_y=True, as_frame=True)
    pipeline = sk.pipeline.make_pipeline(sk.preprocessing.StandardScaler(), "passthrough", sk.svm.SVC(break_ties=True))
    search = sk.model_selection.GridSearchCV(pipeline, {"svc__C": [0.01, 10]}).fit(X, y)
    assert_converts(search, X, X, 1e-9)
    with pytest.raises(ValueError, match="in that order"):
        from_sklearn(search).predict(X[X.columns[::-1]])


def test_what_cannot_be_reproduced_is_refused_by_name(sk):
    X, y, after = [[0, 1], [1, 0]], [0, 1], lambda step: sk.pipeline.make_pipeline(step, sk.svm.SVC())
    for fitted, name in [
        (sk.svm.SVC(), "not fitted"),
        (sk.svm.SVC().fit(X + [[2, 2]], y + [2], sample_weight=[0, 1, 1]), "zero weight"),
        (sk.svm.LinearSVC().fit(X, y), "LinearSVC"),
        (sk.svm.SVC(kernel="precomputed").fit(X, y), "precomputed"),
        (after(sk.decomposition.PCA(1)).fit(X, y), "PCA"),
        (after(sk.preprocessing.MinMaxScaler(clip=True)).fit(X, y), "clip=True"),
    ]:
        with pytest.raises(ValueError, match=name):
            from_sklearn(fitted)


@pytest.mark.parametrize("scoring", ["f1", "neg_log_loss", "roc_auc"])
def test_the_adapter_gives_scikit_learns_scorers_what_they_need(sk, scoring):
    from sklearn_adapter import Classifier

    X, y = sk.datasets.load_breast_cancer(return_X_y=True)
    pipeline = sk.pipeline.make_pipeline(sk.preprocessing.StandardScaler(), Classifier(smo.SVC(probability=True)))
    search = sk.model_selection.GridSearchCV(pipeline, {"classifier__model__C": [1e-5, 1]}, scoring=scoring, cv=3)
    scores = search.fit(X[::2], y[::2]).cv_results_["mean_test_score"]
    assert scores[0] < scores[1] and scores[1] > (-0.2 if scoring == "neg_log_loss" else 0.95)


def test_the_adapter_takes_a_sparse_matrix(sk):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn_adapter import Classifier

    pipeline = sk.pipeline.make_pipeline(TfidfVectorizer(), Classifier(smo.SVC(kernel="linear")))
    assert pipeline.fit(["free money", "lunch today"], ["spam", "ham"]).predict(["money"]).tolist() == ["spam"]


def test_the_adapter_serves_regression_and_novelty(sk):
    from sklearn_adapter import Detector, Regressor

    X, y = sk.datasets.load_diabetes(return_X_y=True)
    assert sk.model_selection.cross_val_score(Regressor(smo.SVR(scale=True)), X, y, cv=2).min() > 0.3
    assert 0 < (Detector(smo.OneClassSVM(nu=0.1)).fit_predict(X) == -1).mean() <= 0.1


# The benchmark ------------------------------------------------------------------------------------


@needs_data
def test_the_benchmark_checks_its_answers(sk):
    import benchmark

    X, y = dense("iris.scale")
    for model in smo.SVC(), smo.SVR(), smo.OneClassSVM():
        assert 0 <= benchmark.kkt_gap(model.fit(X, y), X, y) == approx(model.gap_, abs=1e-3)
        with pytest.raises(SystemExit, match="KKT gap"):
            benchmark.kkt_gap(model.set_params(max_iter=2).fit(X, y), X, y)
    result = benchmark.against_floor("iris", smo.SVC(), X, y)
    assert result.seconds > 0 and result.other > 0
