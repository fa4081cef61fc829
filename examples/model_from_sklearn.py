"""Train on the penguins with scikit-learn, and turn the result into a model that needs only smo.py."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from quickstart import penguins
from sklearn import pipeline, preprocessing, svm
from smo_tools.convert import from_sklearn

import smo


def main() -> None:
    X, y = penguins()
    theirs = pipeline.make_pipeline(preprocessing.StandardScaler(), svm.SVC()).fit(X, y)
    ours = smo.loads(from_sklearn(theirs).dumps())  # The scaler is inside.
    same = [a for a, b in zip(ours.predict(X), theirs.predict(X)) if a == b]
    print(f"The converted model agrees with scikit-learn's on {len(same)} of {len(X)} penguins.")


if __name__ == "__main__":
    main()
