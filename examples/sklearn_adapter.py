"""Let smo's models sit in scikit-learn's Pipeline and GridSearchCV.

    search = GridSearchCV(make_pipeline(StandardScaler(), Classifier(smo.SVC())), {"classifier__model__C": [1, 10]})

Results must be arrays, classes_ too: given lists, scorers such as f1 and neg_log_loss return NaN.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, OutlierMixin, RegressorMixin, clone
from sklearn.utils.metaestimators import available_if


def rows(X: Any) -> Any:
    """Pass a sparse matrix as dict rows, and anything else as it is."""
    if not hasattr(X, "tolil"):
        return X
    lists = X.tolil()
    return [dict(zip(columns, values)) for columns, values in zip(lists.rows, lists.data)]


class Adapter(BaseEstimator):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Adapter:
        self.model_ = clone(self.model).fit(rows(X), y, sample_weight)
        self.n_features_in_ = self.model_.n_features_in_
        return self

    def predict(self, X: Any) -> Any:
        return np.array(self.model_.predict(rows(X)))


class Regressor(RegressorMixin, Adapter):  # type: ignore[misc]
    """Wraps an smo.SVR."""


class Detector(OutlierMixin, Adapter):  # type: ignore[misc]
    """Wraps an smo.OneClassSVM."""

    def decision_function(self, X: Any) -> Any:
        return np.array(self.model_.decision_function(rows(X)))


class Classifier(ClassifierMixin, Adapter):  # type: ignore[misc]
    """Wraps an smo.SVC."""

    decision_function = Detector.decision_function

    @property
    def classes_(self) -> Any:
        return np.array(self.model_.classes_)

    @available_if(lambda self: self.model.probability)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return np.array(self.model_.predict_proba(rows(X)))
