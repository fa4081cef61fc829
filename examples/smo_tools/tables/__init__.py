"""Learn from a table as it is, with its categories, gaps, amounts, dates and free text, and predict from its records.

    records = list(csv.DictReader(open("examples/penguins.csv", encoding="utf-8")))
    model = tables.fit(records, "species")
    model.save("model.json")
    tables.load("model.json").predict([{**records[0], "body_mass_g": None}])

A record is a dict from a column's name to its text, its number or None. The command line is a thin
layer on this package, so the two give the same answers.

    formats    settles how a column's numbers, dates and gaps are written, for training and prediction alike
    survey     decides what each column is, helped by column, identifiers and answers
    encoders   turn a column into features, and the plan saves them with the model
    training   fits, tunes and holds rows out, helped by dataset, dealing and balance
    reports    says how that went, helped by scores
    model      predicts, and drift says when the rows are unlike training's
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .model import TableModel, fit, load

__all__ = ["TableModel", "fit", "load"]


def __getattr__(name: str) -> Any:
    """Import the public names at their first use, so that a tool that needs only the plan loads no more."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".model", __name__), name)
