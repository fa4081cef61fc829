"""Start the command line. The command smo, python -m smo_tools and examples/cli.py all begin here."""

import sys

if sys.version_info < (3, 8):  # noqa: UP036, since pip installs the tools wherever smo.py runs.
    sys.exit("error: the command smo needs Python 3.8 or later, and this is {}.{}".format(*sys.version_info))

from .cli import main as main

if __name__ == "__main__":
    sys.exit(main())
