"""Learn the penguins' species from their table as it is, with its categories and gaps."""

import csv
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from smo_tools import tables


def main() -> None:
    with open(Path(__file__).with_name("penguins.csv"), newline="", encoding="utf-8") as file:
        records = list(csv.DictReader(file))

    model = tables.fit(records, "species", ignore=["year"], folds=5)
    print(*model.notes, sep="\n")  # what each column became, and the score on held-out rows

    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model.json"))
        model = tables.load(Path(folder, "model.json"))
    [species] = model.predict([{**records[0], "body_mass_g": None}])
    print(f"The first penguin, without its mass, is an {species}.")


if __name__ == "__main__":
    main()
