"""Write a model of the penguins as one module that needs no smo.py, and ask that module."""

import runpy
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from quickstart import penguins
from smo_tools.export import export

import smo


def main() -> None:
    source = export(smo.SVC(scale=True).fit(*penguins()))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "birds.py")
        path.write_text(source, encoding="utf-8")
        birds = runpy.run_path(str(path))  # On a board, copy the file there and import it.

    bird = [49.5, 15.8, 224, 5400]
    [species] = birds["predict"]([bird])
    print(f"The module has {len(source)} bytes. It says that a penguin that measures {bird} is a {species}.")


if __name__ == "__main__":
    main()
