"""Our models inside scikit-learn."""

import pytest
from pytest import approx

import smo


@pytest.mark.parametrize("scoring", ["f1", "neg_log_loss", "roc_auc"])
def test_the_adapter_gives_scikit_learns_scorers_what_they_need(sk, scoring):
    from smo_tools.sklearn_adapter import Classifier

    X, y = sk.datasets.load_breast_cancer(return_X_y=True)
    pipeline = sk.pipeline.make_pipeline(sk.preprocessing.StandardScaler(), Classifier(smo.SVC(probability=True)))
    search = sk.model_selection.GridSearchCV(pipeline, {"classifier__model__C": [1e-5, 1]}, scoring=scoring, cv=3)
    scores = search.fit(X[::2], y[::2]).cv_results_["mean_test_score"]
    assert scores[0] < scores[1] and scores[1] > (-0.2 if scoring == "neg_log_loss" else 0.95)


def test_the_adapter_takes_a_sparse_matrix(sk):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from smo_tools.sklearn_adapter import Classifier

    pipeline = sk.pipeline.make_pipeline(TfidfVectorizer(), Classifier(smo.SVC(kernel="linear")))
    assert pipeline.fit(["free money", "lunch today"], ["spam", "ham"]).predict(["money"]).tolist() == ["spam"]


@pytest.mark.parametrize("weights", [None, [0, 1, 1]])
def test_the_adapter_counts_empty_columns_and_mixes_sparse_with_dense(sk, weights):
    from scipy.sparse import csr_matrix
    from smo_tools.sklearn_adapter import Classifier

    dense = [[1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]]
    asked = [[1, 0, 0, 2], [0, 1, 0, 0]]
    expected = smo.SVC(gamma=0.25).fit(dense, [0, 0, 1], weights).decision_function(asked)
    for X in dense, csr_matrix(dense):
        model = Classifier(smo.SVC(gamma="auto")).fit(X, [0, 0, 1], weights)
        assert (model.n_features_in_, model.model_.gamma_) == (4, 0.25)
        assert model.decision_function(asked) == approx(expected)
        assert model.decision_function(csr_matrix(asked)) == approx(expected)
        with pytest.raises(ValueError, match="3 features"):
            model.predict(csr_matrix([[1, 0, 0]]))


def test_the_adapters_coef_serves_feature_selection(sk):
    from scipy.sparse import csr_matrix
    from sklearn.feature_selection import RFE
    from smo_tools.sklearn_adapter import Classifier

    dense = [[0, 1, 0], [0, 3, 0]]
    for X in dense, csr_matrix(dense):
        model = Classifier(smo.SVC(kernel="linear"))
        assert model.fit(X, [0, 1]).coef_.tolist() == [approx([0, 1, 0])]
        assert RFE(model, n_features_to_select=1).fit(X, [0, 1]).support_.tolist() == [False, True, False]
    assert not hasattr(Classifier(smo.SVC()).fit(dense, [0, 1]), "coef_")


def test_the_adapter_serves_regression_and_novelty(sk):
    from smo_tools.sklearn_adapter import Detector, Regressor

    X, y = sk.datasets.load_diabetes(return_X_y=True)
    assert sk.model_selection.cross_val_score(Regressor(smo.SVR(scale=True)), X, y, cv=2).min() > 0.3
    assert 0 < (Detector(smo.OneClassSVM(nu=0.1)).fit_predict(X) == -1).mean() <= 0.1


@pytest.mark.parametrize(
    ("kind", "model"),
    [("Classifier", smo.SVC(probability=True)), ("Regressor", smo.SVR()), ("Detector", smo.OneClassSVM())],
)
def test_the_adapter_passes_scikit_learns_checks_of_fitting_and_tags(sk, kind, model):
    from sklearn.utils import estimator_checks
    from smo_tools import sklearn_adapter

    adapter = getattr(sklearn_adapter, kind)(model)
    estimator_checks.check_estimators_unfitted(kind, adapter)
    estimator_checks.check_estimator_sparse_tag(kind, adapter)
    if kind == "Detector":
        estimator_checks.check_outliers_train(kind, adapter)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_detectors_score_samples_and_offset_are_scikit_learns(sk, kernel):
    from smo_tools.sklearn_adapter import Detector

    X, _ = sk.datasets.load_iris(return_X_y=True)
    ours = Detector(smo.OneClassSVM(kernel=kernel, nu=0.2, tol=1e-8)).fit(X)
    theirs = sk.svm.OneClassSVM(kernel=kernel, nu=0.2, tol=1e-8).fit(X)
    assert ours.score_samples(X) == approx(theirs.score_samples(X), rel=1e-4)
    assert ours.offset_ == approx(theirs.offset_, rel=1e-4)
