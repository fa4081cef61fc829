"""Tell penguin species apart by four measurements: train, test, save, reload and predict.

The data is the Palmer penguins (CC0), by Kristen Gorman and Palmer Station, Antarctica LTER.
"""

from __future__ import annotations

import csv
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import smo

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def penguins() -> tuple[list[list[float]], list[str]]:
    """Return the measurements and species of every penguin that was measured."""
    with open(Path(__file__).with_name("penguins.csv"), newline="", encoding="utf-8") as file:
        birds = [bird for bird in csv.DictReader(file) if bird["body_mass_g"] != "NA"]
    return [[float(bird[name]) for name in MEASUREMENTS] for bird in birds], [bird["species"] for bird in birds]


def main() -> None:
    X, y = penguins()
    test_X, test_y = X[::4], y[::4]
    del X[::4], y[::4]

    model = smo.SVC(scale=True).fit(X, y)  # Without scaling, grams would drown millimetres.
    print(f"Trained on {len(X)} penguins, of which {len(model.support_)} are support vectors.")
    print(f"Accuracy on {len(test_X)} held-out penguins: {model.score(test_X, test_y):.1%}")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "penguins.json")
        model.save(path)
        reloaded = smo.load(path)
        print(f"Saved the model in {path.stat().st_size} bytes, and loaded it again.")

    bird = [49.5, 15.8, 224, 5400]
    print(f"A penguin that measures {bird} is a {reloaded.predict([bird])[0]}.")


if __name__ == "__main__":
    main()
