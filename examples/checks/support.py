"""Small helpers that several test files share."""

import re
import shlex
from pathlib import Path

import pytest

from checks.datasets import FOLDER

EXAMPLES = Path(__file__).resolve().parent.parent
ROOT = EXAMPLES.parent
needs_data = pytest.mark.skipif(not FOLDER.is_dir(), reason="SMO_DATA does not name the folder of public data")


def mended(err):
    """Return the arguments of the command that a message ends with."""
    words = shlex.split(err.splitlines()[-1])
    return words[min(words.index(command) for command in ("train", "predict") if command in words) :]


def score(err):
    """Return the accuracy or R squared that the command line reported."""
    return float(re.search(r"Score: (?:accuracy|R\^2) (-?[\d.]+)", err)[1])
