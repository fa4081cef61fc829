"""Learn what an Adelie penguin is like, and flag the other species without many false alarms."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from quickstart import penguins
from smo_tools.novelty import calibrated

import smo


def main() -> None:
    X, y = penguins()
    adelies = [row for row, species in zip(X, y) if species == "Adelie"]
    others = [row for row, species in zip(X, y) if species != "Adelie"]
    new_adelies = adelies[::3]
    del adelies[::3]

    plain = smo.OneClassSVM(nu=0.05, scale=True).fit(adelies)
    for name, detector in ("plain", plain), ("calibrated", calibrated(plain, adelies)):
        false_alarms = detector.predict(new_adelies).count(-1) / len(new_adelies)
        found = detector.predict(others).count(-1) / len(others)
        print(f"The {name} detector flags {false_alarms:.0%} of new Adelies and {found:.0%} of the other penguins.")


if __name__ == "__main__":
    main()
