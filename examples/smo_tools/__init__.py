"""Tools around smo.py, on the standard library alone. README.md, beside this file, is their manual.

tables            learn from records with categories, gaps, amounts, dates and words
nu                NuSVC and NuSVR
novelty           a detector that keeps its share of false alarms
shrink, export    fewer vectors, and one small module for a board
convert           the models of scikit-learn and LIBSVM
sklearn_adapter   our models in scikit-learn, which this one module needs
cli               the command smo
"""

import smo

# The tools use smo's private names, through core.py, and those change from version to version.
MADE_FOR = "1.3.0"
__version__ = getattr(smo, "__version__", "unknown")

if __version__ != MADE_FOR:
    raise ImportError(
        f"these tools are made for smo.py {MADE_FOR}, but {smo.__file__} has the version {__version__}; "
        "take both from one release"
    )
