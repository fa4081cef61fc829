"""Choose a penguin model's share of support vectors with nu, in place of C or epsilon."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from quickstart import penguins
from smo_tools.nu import NuSVC, NuSVR


def main() -> None:
    X, species = penguins()
    sizes = [row[:-1] for row in X]
    masses = [row[-1] for row in X]

    for nu in 0.1, 0.3, 0.5:
        classifier = NuSVC(nu=nu, scale=True).fit(X[::2], species[::2])
        share = len(classifier.support_) / len(X[::2])
        accuracy = classifier.score(X[1::2], species[1::2])
        print(f"NuSVC(nu={nu}) keeps {share:.0%} of the rows, and names the species of {accuracy:.0%} of the others.")

    for nu in 0.1, 0.3, 0.5:
        regression = NuSVR(nu=nu, scale=True).fit(sizes[::2], masses[::2])
        share = len(regression.support_) / len(X[::2])
        r_squared = regression.score(sizes[1::2], masses[1::2])
        print(f"NuSVR(nu={nu}) keeps {share:.0%} of the rows, and gives the others' mass with R^2 = {r_squared:.2f}.")


if __name__ == "__main__":
    main()
