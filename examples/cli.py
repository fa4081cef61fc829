"""Start the command line from a clone, with nothing installed. Once pip has installed it, the command is smo.

python3 examples/cli.py train examples/penguins.csv model.json --target species --folds 5
python3 examples/cli.py predict model.json examples/penguins.csv
"""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))

from smo_tools.__main__ import main

if __name__ == "__main__":
    sys.exit(main())
