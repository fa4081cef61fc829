"""Tune one of our models on the penguins with scikit-learn's Pipeline and GridSearchCV."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from quickstart import penguins
from sklearn import model_selection, pipeline, preprocessing
from smo_tools.sklearn_adapter import Classifier

import smo


def main() -> None:
    steps = pipeline.make_pipeline(preprocessing.StandardScaler(), Classifier(smo.SVC()))
    search = model_selection.GridSearchCV(steps, {"classifier__model__C": [0.1, 1, 10]}).fit(*penguins())
    print(f"The best is {search.best_params_}, with a held-out accuracy of {search.best_score_:.1%}.")


if __name__ == "__main__":
    main()
