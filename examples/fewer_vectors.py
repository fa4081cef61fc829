"""Give a model of the penguins a fifth of its support vectors, and see what that costs."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from quickstart import penguins
from smo_tools.shrink import movement, shrink

import smo


def main() -> None:
    X, y = penguins()
    test_X, test_y = X[::4], y[::4]
    del X[::4], y[::4]

    model = smo.SVC(scale=True).fit(X, y)
    smaller = shrink(model, len(model.support_) // 5)
    for each in model, smaller:
        print(f"With {len(each.support_vectors_)} vectors, the held-out accuracy is {each.score(test_X, test_y):.1%}.")
    print(movement(model, smaller))


if __name__ == "__main__":
    main()
