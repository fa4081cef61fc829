"""Models from LIBSVM and scikit-learn."""

import random
from pathlib import Path

import pytest
from pytest import approx
from smo_tools.convert import from_libsvm, from_sklearn, with_probabilities

import smo
from checks.datasets import FOLDER, sparse
from checks.support import needs_data, score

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
        ("linear", "rbf\ngamma 0", "gamma=0"),
        ("-0.5", "x", "line 10"),
        (LIBSVM_MODEL, "heart.model", "not the text of a LIBSVM model"),
    ]:
        with pytest.raises(ValueError, match=message):
            from_libsvm(LIBSVM_MODEL.replace(old, new))


@pytest.mark.parametrize("own", ["2027-01", 2027, None, ["a", "b"], {"tie_order": "mine", "ranges": True}])
def test_a_users_own_key_converted_means_nothing(own, run):
    model = smo.SVC().fit([{1: 0}, {1: 4}, {1: 8}], [1, 2, 3])
    model.metadata["converted"] = own
    model.save("m")
    Path("data").write_text("1 1:0\n3 1:8\n")
    assert run("predict", "m", "data")[0].split() == ["1", "3"]
    with pytest.raises(ValueError, match="not trained with --probability"):
        with_probabilities(model)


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
    assert ours.predict(X) == approx(libsvm.svm_predict(y, X, theirs, "-q")[0], abs=1e-9)
    if "-s 0" in options:
        labels, _, chances = libsvm.svm_predict(y, X, theirs, "-q -b 1")
        ours = with_probabilities(ours)
        assert ours.predict(X) == labels
        assert sum(ours.predict_proba(X), []) == approx([row[k] for row in chances for k in (1, 2, 0)], abs=5e-3)


def test_a_model_trained_with_b_1_votes_unless_probabilities_are_asked_for(run):
    Path("theirs").write_text(LIBSVM_MODEL.replace("nr_sv", "probA -1\nprobB -1\nnr_sv"))  # Even odds are at 3, not 2.
    Path("data").write_text("1:2.5\n")
    run("convert", "theirs", "ours")
    for path in "theirs", "ours":
        assert run("predict", path, "data")[0] == "1\n"
        assert run("predict", path, "data", "--probability")[0] == "0\t0.622459\t0.377541\n"


@needs_data
def test_svmguide2_with_b_1_gets_the_labels_of_plain_svm_predict(run):
    libsvm = pytest.importorskip("libsvm.svmutil")
    X, y = sparse("svmguide2")
    libsvm.svm_save_model("m", theirs := libsvm.svm_train(y, X, "-b 1 -q"))
    labels = libsvm.svm_predict(y, X, theirs, "-q")[0]
    assert [float(label) for label in run("predict", "m", FOLDER / "svmguide2")[0].split()] == labels


def test_the_lines_where_a_tie_goes_another_way_are_named(run):
    """The scores are 1, -x and 1, so for x above 0 each class wins once, and LIBSVM gives the tie to class 7."""
    header = "svm_type c_svc\nkernel_type linear\nnr_class 3\ntotal_sv 1\nrho -1 0 -1\nlabel 7 8 9\nnr_sv 1 0 0\n"
    Path("m").write_text(header + "SV\n0 -1 1:1\n")
    Path("data").write_text("1:-1\n1:0.5\n1:5\n")
    out, err = run("predict", "m", "data")
    assert out.split() == ["7", "7", "9"] and err.startswith("The votes are tied on line 3.")


# svm-scale -s wrote RANGES for the rows RAW, of which feature 2 is constant, and scaled them to SCALED.
RAW = "1:2 2:5 4:7 5:1\n1:4 2:5 5:3\n1:3 2:5 4:-1 5:2\n"
SCALED = "1:-1 4:1 5:-1\n1:1 4:-0.75 5:1\n4:-1\n"
RANGES = "x\n-1 1\n1 2 4\n4 -1 7\n5 1 3\n"
REGRESSION = "svm_type epsilon_svr\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho -0.25\nSV\n"
REGRESSION += "1 1:-1 4:1 5:-1\n-1 4:-1\n"


def test_a_range_file_lets_a_libsvm_model_take_unscaled_rows(run):
    for name, text in [
        ("m", REGRESSION),
        ("raw", RAW),
        ("scaled", SCALED),
        ("x", RANGES),
        ("y", "y\n-1 1\n10 30\n" + RANGES),
    ]:
        Path(name).write_text(text)

    def answers(*words):
        return [float(value) for value in run("predict", *words)[0].split()]

    expected = answers("m", "scaled")
    run("convert", "m", "ours", "--range", "x")
    assert answers("m", "raw", "--range", "x") == answers("ours", "raw") == approx(expected)
    assert answers("m", "raw", "--range", "y") == approx([20 + 10 * value for value in expected])
    assert "LIBSVM's, and this is not one" in run("predict", "ours", "raw", "--range", "x", status=1)[1]


def test_data_counted_from_0_converts_once_the_range_file_has_the_line_that_svm_scale_leaves_out():
    model = REGRESSION.replace(" 1:", " 0:")
    ranges = RANGES.replace("1 2 4\n", "")
    with pytest.raises(ValueError, match='svm-scale scales but never writes.* "0 LEAST GREATEST" at the end'):
        from_libsvm(model, ranges)
    expected = from_libsvm(model).predict([{0: -1, 4: 1, 5: -1}, {4: -1}])
    assert from_libsvm(model, ranges + "0 2 4\n").predict([{0: 2, 4: 7, 5: 1}, {0: 3, 4: -1, 5: 2}]) == approx(expected)


@pytest.mark.parametrize("options", ["-s 2 -b 1", "-s 3 -b 1"])
def test_only_a_classifier_gets_probabilities_though_others_convert_with_b_1(options, tmp_path):
    libsvm = pytest.importorskip("libsvm.svmutil")
    r = random.Random(0)
    X = [{1: r.gauss(0, 1)} for _ in range(100)]
    y = [row[1] for row in X]
    libsvm.svm_save_model(str(tmp_path / "m"), libsvm.svm_train(y, X, options + " -q"))
    ours = from_libsvm((tmp_path / "m").read_text())
    asked = [{1: 0.1}, {1: 3.0}]
    theirs = libsvm.svm_load_model(str(tmp_path / "m"))
    assert ours.predict(asked) == approx(libsvm.svm_predict([0, 0], asked, theirs, "-q")[0])
    with pytest.raises(ValueError, match="only a classifier gives probabilities"):
        with_probabilities(ours)


def test_probabilities_are_saved_and_leave_the_first_model_as_it_was():
    plain = from_libsvm(LIBSVM_MODEL.replace("nr_sv", "probA -1\nprobB -1\nnr_sv"))
    before = plain.dumps()
    loaded = smo.loads(with_probabilities(plain).dumps())
    assert loaded.predict_proba([{1: 3}]) == [approx([0.5, 0.5])]
    assert plain.dumps() == before
    with pytest.raises(ValueError, match="not trained with"):
        with_probabilities(from_libsvm(LIBSVM_MODEL))


def test_a_model_that_has_probabilities_keeps_them():
    model = smo.SVC(probability=True).fit([[0], [1], [3], [4]], [0, 0, 1, 1])
    assert with_probabilities(model).dumps() == model.dumps()


def test_from_python_an_index_that_the_range_file_lacks_is_refused():
    with pytest.raises(ValueError, match="2"):
        from_libsvm(REGRESSION, RANGES).predict([{1: 2, 2: 5}])


@pytest.mark.parametrize(
    ("model", "ranges", "message"),
    [
        (REGRESSION, RANGES.replace("4 -1 7\n", ""), "lacks the index 4"),
        (REGRESSION, RANGES[:-1], "cut short"),
        (REGRESSION, RAW, "not one that svm-scale"),
        (REGRESSION, RANGES.replace("2 4", "2 2"), "line 3 of the range file is empty"),
        (LIBSVM_MODEL, "y\n0 1\n0 1\n" + RANGES, "scales the labels"),
    ],
)
def test_a_range_file_that_does_not_fit_is_refused(model, ranges, message):
    with pytest.raises(ValueError, match=message):
        from_libsvm(model, ranges)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("way", ["sparse", "dense", "LinearSVC"])
def test_a_model_of_load_svmlight_file_reads_that_file_as_scikit_learn_did(run, sk, first, way):
    from scipy.sparse import csr_matrix

    X, y = sk.datasets.load_iris(return_X_y=True)
    sk.datasets.dump_svmlight_file(X, y, "data", zero_based=first == 0)
    X, y = sk.datasets.load_svmlight_file("data")
    fitted = sk.svm.LinearSVC() if way == "LinearSVC" else sk.svm.SVC()
    X = csr_matrix(X.toarray()) if way == "sparse" else X.toarray()  # SVC refuses the loader's 64-bit indexes.
    from_sklearn(fitted.fit(X, y)).save("m")
    out, err = run("predict", "m", "data")
    assert [float(label) for label in out.split()] == fitted.predict(X).tolist() and score(err) > 95

    Path("data").write_text("1:3 2:5\n")
    assert "add --first-index 1 or --first-index 0" in run("predict", "m", "data", status=1)[1]
    row = [0, 3, 5, 0] if first == 0 else [3, 5, 0, 0]
    assert float(run("predict", "m", "data", "--first-index", first)[0]) == fitted.predict([row])[0]
    Path("data").write_text("0:1 4:1\n")
    assert "has the index 4" in run("predict", "m", "data", status=1)[1]


def test_a_model_from_0_of_unknown_origin_does_not_guess_at_a_file_from_1(run):
    smo.SVC().fit([{0: 1}, {1: 1}], [0, 1]).save("m")
    Path("data").write_text("1:1\n2:1\n")
    assert "add --first-index 1" in run("predict", "m", "data", status=1)[1]
    assert run("predict", "m", "data", "--first-index", "1")[0] == "0\n1\n"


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


@pytest.mark.parametrize("settings", [{"C": float("inf")}, {"kernel": "linear", "gamma": 0}, {"random_state": 3}])
def test_settings_that_smo_does_not_take_keep_their_scores(sk, settings):
    X = [[0, 1], [1, 0], [3, 4], [4, 4]]
    assert_converts(sk.svm.SVC(**settings).fit(X, [0, 0, 1, 1]), X, X, 1e-9)


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("intercept", [False, True])
def test_liblinears_models_keep_their_answers(sk, scaled, intercept):
    def fitted(svm, y):
        steps = [sk.preprocessing.StandardScaler()] if scaled else []
        return sk.pipeline.make_pipeline(*steps, svm.set_params(fit_intercept=intercept, max_iter=10**5)).fit(X, y)

    X, y = sk.datasets.load_iris(return_X_y=True)
    assert_converts(fitted(sk.svm.LinearSVC(), y == 1), X, X, 1e-9)
    assert_converts(fitted(sk.svm.LinearSVR(), y), X, X, 1e-9)
    many = fitted(sk.svm.LinearSVC(), random.Random(0).choices("edcba", k=len(X)))
    assert from_sklearn(many).predict(X) == many.predict(X).tolist()
    assert not hasattr(from_sklearn(many), "support_")


def test_a_search_gives_its_best_estimator_and_a_frame_its_columns(sk):
    pytest.importorskip("pandas")
    X, y = sk.datasets.load_wine(return_X_y=True, as_frame=True)
    pipeline = sk.pipeline.make_pipeline(sk.preprocessing.StandardScaler(), "passthrough", sk.svm.SVC(break_ties=True))
    search = sk.model_selection.GridSearchCV(pipeline, {"svc__C": [0.01, 10]}).fit(X, y)
    assert_converts(search, X, X, 1e-9)
    assert_converts(search, X[X.columns[::-1]], X, 1e-9)


def test_what_cannot_be_reproduced_is_refused_by_name(sk):
    X, y, after = [[0, 1], [1, 0]], [0, 1], lambda step: sk.pipeline.make_pipeline(step, sk.svm.SVC())
    for fitted, name in [
        (sk.svm.SVC(), "not fitted"),
        (sk.svm.SVC().fit(X + [[2, 2]], y + [2], sample_weight=[0, 1, 1]), "zero weight"),
        (sk.svm.LinearSVC(), "not fitted"),
        (sk.model_selection.GridSearchCV(sk.svm.SVC(), {}), "GridSearchCV that is not fitted, or has refit=False"),
        (
            sk.pipeline.make_pipeline(sk.preprocessing.StandardScaler(), sk.svm.SVC().fit(X, y)),
            "Scaler that is not fit",
        ),
        (sk.svm.SVC(gamma=0).fit(X, y), "gamma=0"),
        (sk.decomposition.PCA(1).fit(X), "cannot convert PCA"),
        (sk.svm.SVC(kernel="precomputed").fit(X, y), "precomputed"),
        (after(sk.decomposition.PCA(1)).fit(X, y), "PCA"),
        (after(sk.preprocessing.MinMaxScaler(clip=True)).fit(X, y), "clip=True"),
    ]:
        with pytest.raises(ValueError, match=name):
            from_sklearn(fitted)


@pytest.mark.parametrize("scaled", [False, True])
def test_a_calibrated_classifier_is_refused_with_a_cure_that_works(sk, scaled):
    from sklearn.calibration import CalibratedClassifierCV

    X, y = sk.datasets.load_iris(return_X_y=True)
    scalers = [sk.preprocessing.StandardScaler()] if scaled else []
    calibrated = CalibratedClassifierCV(sk.svm.SVC(break_ties=True), ensemble=False)
    with pytest.raises(ValueError, match=r"convert the estimator inside, calibrated_classifiers_\[0\]") as refusal:
        from_sklearn(sk.pipeline.make_pipeline(*scalers, calibrated).fit(X, y))
    assert ("same scalers" in str(refusal.value)) == scaled
    assert_converts(sk.pipeline.make_pipeline(*scalers, calibrated.calibrated_classifiers_[0].estimator), X, X, 1e-9)


def test_a_model_from_scikit_learn_says_why_it_has_no_probabilities(sk):
    with pytest.raises(ValueError, match="came from scikit-learn"):
        with_probabilities(from_sklearn(sk.svm.SVC().fit([[0], [1]], [0, 1])))
