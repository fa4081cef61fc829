"""The plan: what training found out about a table. It is saved in the model's metadata, under "table"."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import smo

from .. import core
from ..core import Model
from .encoders import DAYS_IN, KINDS, UNSEEN, Categories, Dates, Encoder, Numbers, Words


@dataclass
class Plan:
    names: list[str]  # of all the table's columns; their numbers, from 1, if there was no header
    header: bool
    target: str | None
    encoders: list[Encoder]
    missing: list[str] = field(default_factory=list)  # the user's own marks for a gap
    decimal_comma: bool = False  # whether the answers had one; in a plan of 1.1, whether any numbers had
    lists: bool = False  # whether the model takes lists, and not dicts

    def of_kind(self, kind: type[Encoder]) -> list[str]:
        return [encoder.name for encoder in self.encoders if isinstance(encoder, kind)]


def complete_rows(encoders: Sequence[Encoder], columns: Sequence[list[Any]], rows: Iterable[int]) -> list[int]:
    """Return those of the rows that lack no number, given each encoder's values."""
    numbers = [values for encoder, values in zip(encoders, columns) if isinstance(encoder, Numbers)]
    return [row for row in rows if all(values[row] is not None for values in numbers)]


def encoded(encoders: Sequence[Encoder], columns: Sequence[Iterable[Any]]) -> list[dict[str, Any]]:
    """Return smo's dict rows, given each encoder's values."""
    rows = []
    for values in zip(*columns):
        features: dict[str, Any] = {}
        for encoder, value in zip(encoders, values):
            features.update(encoder.encode(value))
        rows.append(features)
    return rows


# Into the model's file


def with_plan(model: Model, plan: Plan) -> Model:
    """Return the model with the plan in its metadata. It then refuses a row with a number missing or a new name."""
    schema = core.fitted_of(model, "add a plan to").schema
    features = {name for encoder in plan.encoders for name in encoder.features()}
    if schema.form == "dict" and features.issubset(schema.columns):  # 1.0 listed the categories of skipped rows too.
        numbers = set(plan.of_kind(Numbers))
        required: list[str | int] = [name for name in schema.columns if name in numbers]
        model = core.remade(model, schema=core.Schema(schema.form, schema.names, schema.width, required))
    kinds = {encoder: kind for kind, encoder in KINDS.items()}
    encoders = [{"kind": kinds[type(encoder)], **asdict(encoder)} for encoder in plan.encoders]
    model.metadata["table"] = {**vars(plan), "encoders": encoders}
    return model


# Out of the model's file


def holds(items: Iterable[Any], *kinds: type) -> bool:
    return all(type(item) in kinds for item in items)


# What a file may have in a field of each type.
CHECKS: dict[str, Callable[[Any], bool]] = {
    "str": lambda value: type(value) is str,
    "bool": lambda value: type(value) is bool,
    "str | None": lambda value: value is None or type(value) is str,
    "bool | None": lambda value: value is None or type(value) is bool,
    "float | None": lambda value: value is None or type(value) in (int, float),
    "list[str]": lambda value: type(value) is list and holds(value, str),
    "dict[str, str]": lambda value: type(value) is dict and holds(value.values(), str),
    "dict[str, float]": lambda value: type(value) is dict and holds(value.values(), int, float),
    "list[Encoder]": bool,
}


def check(part: Plan | Encoder) -> None:
    for each in fields(part):
        if not CHECKS[str(each.type)](getattr(part, each.name)):
            raise ValueError(f"{each.name!r} cannot be {getattr(part, each.name)!r:.40}")
    if isinstance(part, Dates) and not set(part.cycles) <= DAYS_IN.keys():
        raise ValueError(f"'cycles' cannot be {part.cycles!r:.40}")
    if isinstance(part, Words) and not (UNSEEN in part.rarity and min(part.rarity.values()) >= 1):
        raise ValueError(f"'rarity' must have {UNSEEN}, and no weight below 1")


def plan_in(model: Model) -> Plan | None:
    """Return the plan of a model that was made from a table. Any other model may use the key for other things."""
    saved = model.metadata.get("table")
    if not (isinstance(saved, dict) and "encoders" in saved):
        return None
    try:
        plan = Plan(**{**saved, "encoders": [encoder_from(dict(each), saved) for each in saved["encoders"]]})
        for part in [plan, *plan.encoders]:
            check(part)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f'the "table" in the model\'s metadata is damaged: {error}') from None
    return plan


def encoder_from(saved: dict[str, Any], plan: dict[str, Any]) -> Encoder:
    kind = KINDS[saved.pop("kind")]
    if kind is Numbers:
        saved.setdefault("decimal_comma", plan.get("decimal_comma", False))
    return kind(**saved)


def plan_of_numbers(model: Model) -> Plan:
    """Return the plan for a model that Python code trained. Its columns are numbers, and the answers may follow."""
    schema = core.fitted_of(model, "read the columns of").schema
    if schema.form == "dict" and has_names(schema):
        raise ValueError("the model was trained on LIBSVM data or dict rows, and not on a table")
    names = column_names(schema)
    encoders: list[Encoder] = [Numbers(name, None) for name in names]
    return Plan([*names, "answer"], has_names(schema), "answer", encoders, lists=schema.form != "table")


def has_names(schema: core.Schema) -> bool:
    return schema.names not in (None, list(range(schema.width)))


def column_names(schema: core.Schema) -> list[str]:
    """Return the names of a model's features, or else their numbers from 1."""
    return [str(name) for name in (has_names(schema) and schema.names) or range(1, schema.width + 1)]


def model_in(text: str) -> Model:
    """Return the model in the text of a file. Version 1.0 kept a table's layout beside it, which becomes a plan."""
    model = smo.loads(text)
    layout = None if plan_in(model) else json.loads(text).get("table")
    if layout is None:
        return model
    try:
        return with_plan(model, plan_from_layout(layout, model))
    except (KeyError, TypeError, AttributeError):
        raise ValueError('its "table" is damaged') from None


def plan_from_layout(layout: dict[str, Any], model: Model) -> Plan:
    """Turn version 1.0's layout into a plan. It saved no medians to fill gaps with, so take the support vectors'."""
    comma = layout["decimal_comma"]
    encoders: list[Encoder] = [
        Numbers(name, None, decimal_comma=comma).learn([row.get(name, 0.0) for row in model.support_vectors_])
        for name in layout["numbers"]
    ]
    encoders += [Categories(name, values, "", marks_unseen=False) for name, values in layout["categories"].items()]
    return Plan(layout["names"], layout["header"], layout["target"], encoders, decimal_comma=comma)
