"""Let smo's models sit in scikit-learn's Pipeline and GridSearchCV.

    search = GridSearchCV(make_pipeline(StandardScaler(), Classifier(smo.SVC())), {"classifier__model__C": [1, 10]})

Results must be arrays, classes_ too: given lists, scorers such as f1 and neg_log_loss return NaN.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.base import BaseEstimator, ClassifierMixin, OutlierMixin, RegressorMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted


def dict_rows(X: Any) -> list[dict[int, float]]:
    lists = csr_matrix(X).tolil()
    return [dict(zip(columns, values)) for columns, values in zip(lists.rows, lists.data)]


class Adapter(BaseEstimator):  # type: ignore[misc]
    """The fitted smo model is `model_`. It has dict rows if it was fitted on a sparse matrix."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Adapter:
        model = clone(self.model)
        sparse = issparse(X)
        if sparse:
            rows = dict_rows(X)
            # smo knows only the columns that some dict row names, so one row that fit will keep names them all.
            named = first_that_counts(model, y, sample_weight, len(rows))
            rows[named] = {**dict.fromkeys(range(X.shape[1]), 0.0), **rows[named]}
            X = rows
        self.model_ = model.fit(X, y, sample_weight)
        self.sparse_ = sparse
        self.n_features_in_ = self.model_.n_features_in_
        return self

    def predict(self, X: Any) -> Any:
        return self.call("predict", X)

    def call(self, method: str, X: Any) -> Any:
        """Return what one of the fitted model's methods gives for X, as an array."""
        check_is_fitted(self)
        return np.array(getattr(self.model_, method)(self.rows(X)))

    def rows(self, X: Any) -> Any:
        """Return X in the form that the model was fitted on."""
        if not (self.sparse_ or issparse(X)):
            return X
        X = csr_matrix(X)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {X.shape[1]} features, but the training rows have {self.n_features_in_}")
        return dict_rows(X) if self.sparse_ else X.toarray()

    @property
    def coef_(self) -> Any:
        """The linear kernel's weights, a row for each machine, as RFE and SelectFromModel need them.

        They are in X's own units, even with scale=True. To rank features by them, standardise X first.
        """
        weights = self.model_.coef_
        if self.sparse_:
            weights = [[machine.get(k, 0.0) for k in range(self.n_features_in_)] for machine in weights]
        return np.array(weights)

    @property
    def intercept_(self) -> Any:
        return np.array(self.model_.intercept_)


def first_that_counts(model: Any, y: Any, sample_weight: Any, count: int) -> int:
    """Return the first row that fit will not drop for a weight of zero."""
    weights = np.ones(count) if sample_weight is None else np.asarray(sample_weight)
    by_class = getattr(model, "class_weight", None)
    if isinstance(by_class, dict):
        weights = weights * [by_class.get(label, 1) for label in np.ravel(y)]
    return int(np.argmax(weights != 0))


class Regressor(RegressorMixin, Adapter):  # type: ignore[misc]
    """Wraps an smo.SVR."""


class Detector(OutlierMixin, Adapter):  # type: ignore[misc]
    """Wraps an smo.OneClassSVM."""

    def decision_function(self, X: Any) -> Any:
        return self.call("decision_function", X)

    def score_samples(self, X: Any) -> Any:
        """Return the scores without the bias, as scikit-learn's OneClassSVM does."""
        return self.decision_function(X) + self.offset_

    @property
    def offset_(self) -> Any:
        return -self.intercept_


class Classifier(ClassifierMixin, Adapter):  # type: ignore[misc]
    """Wraps an smo.SVC."""

    decision_function = Detector.decision_function

    @property
    def classes_(self) -> Any:
        return np.array(self.model_.classes_)

    @available_if(lambda self: self.model.probability)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self.call("predict_proba", X)
