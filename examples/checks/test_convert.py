"""Models from LIBSVM and scikit-learn, and ours inside scikit-learn."""

import pytest
from convert import from_libsvm, from_sklearn
from pytest import approx

import smo
from checks.datasets import FOLDER, sparse
from checks.support import needs_data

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
