"""The section of a module that reads a table's record, as the plan in the model's metadata does.

It gives the answer that the table's own predict gives, or raises. A board has no Unicode tables and no regular
expressions. So the module looks a category up among known spellings, and calls it new only if it is plain ASCII.
It also takes a column as its features, such as {"island=biscoe": 1}. That is the only way to give words and dates.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from ..core import Schema
from ..readers.cells import GAPS, meaning, own_marks, tidy
from ..readers.questions import listing
from ..tables.encoders import UNSEEN, Categories, Dates, Numbers, Words
from ..tables.plan import Plan
from .packing import Draft, listed, literal

JOINERS = {Categories: "=", Words: ":", Dates: "@"}  # These follow the column in a feature's name, as in sex=male.

CELLS = r"""
def _tidy(value):
    if value is None or value != value:
        return ""
    text = " ".join(str(value).replace("\xa0", " ").split())
    if len(text) > 1 and text[0] == text[-1] == "'":
        return text[1:-1]
    return text


def _plain_number(text):
    # Return the number that lower-case text spells, or None. float alone would take "1_0", and on a board ".".
    if text.strip("0123456789+-.e") or not text.split("e")[0].strip("+-."):
        return None
    try:
        return float(text)
    except ValueError:
        return None


def _is_missing(text, name):
    # _MISSING has the user's marks for a gap. One that applies to a single column is a (name, mark) pair.
    for mark in text, text.lower(), _plain_number(text.lower()):
        if mark in _MISSING or (name, mark) in _MISSING:
            return True
    return False
"""

NUMBER = """
def _number(value, fill, decimal_comma, i, name):
    text = _tidy(value)
    lower = text.lower()
    if lower in _GAPS or (_MISSING and _is_missing(text, name)):
        return fill
    if decimal_comma and isinstance(value, str):
        if lower[-4:-3] == ".":
            raise ValueError("rows[%d][%r] is %r, whose point may mark thousands; give a number" % (i, name, value))
        lower = lower.replace(",", ".")
    number = _plain_number(_TRUTHS.get(lower, lower))
    if number is None or not isfinite(number):
        raise ValueError("rows[%d][%r] is %r; it must be a plain number, or None for a gap" % (i, name, value))
    return number
"""

STORE_NUMBER = """\
        if type(value) not in (int, float) or not isfinite(value):
            value = _number(value, fill, decimal_comma, i, name)
        elif _MISSING and (value in _MISSING or (name, value) in _MISSING):
            value = fill
        point[place] = value
"""

NUMBER_STEP = f"""\
    for name, place, fill, decimal_comma in _NUMBERS:
        if name not in row:
            raise ValueError("rows[%d] lacks %r; for a gap, give it None" % (i, name))
        value = row[name]
{STORE_NUMBER}"""

LIST_STEP = "        name, place, fill, decimal_comma = _NUMBERS[column]\n" + STORE_NUMBER

CATEGORY = """
def _category(value, spellings, fill, unseen, i, name):
    # Return the value that a cell stands for, or None if the model has no feature for it.
    text = _tidy(value)
    if _MISSING and _is_missing(text, name):
        text = ""
    if text in spellings:
        return spellings[text]
    lower = text.lower()
    for spelling in lower, lower.rstrip("."):
        if spelling in spellings:
            return spellings[spelling]
    if lower in _GAPS:
        return fill

    text = _TRUTHS.get(lower, lower)
    if _plain_number(text) is None:
        if " " <= min(text) and max(text) <= "~":
            return unseen
    elif "e" not in text and len(text) < 16:  # A table reads 64-bit floats, which keep 15 digits.
        # 1, 1.0 and 01 are one value. Compare digits, since a board's floats make 123456789 equal to 123456788.
        digits = (text if "." in text else text + ".").lstrip("+-0").rstrip("0")
        return spellings.get((text[0] == "-" and digits != ".", digits), unseen)
    raise ValueError("rows[%d][%r] is %r, which may be a known value; spell it as in training" % (i, name, value))
"""

CATEGORY_STEP = """\
    for name, spellings, fill, unseen in _CATEGORIES:
        if name in row:
            value = _category(row[name], spellings, fill, unseen, i, name)
            if value is not None:
                point[_column("%s=%s" % (name, value), i)] = 1.0
        else:
            lacking.append(name)
"""

UNREAD_STEP = """\
    for name in _UNREAD:
        if name in row:
            raise ValueError("rows[%d][%r] holds words or a date, which only smo_tools.tables reads" % (i, name))
        lacking.append(name)
"""

COLUMN = """
def _column(feature, i):
    if feature not in _COLUMNS:
        raise ValueError("rows[%d] has %r, which is not in NAMES" % (i, feature))
    return _COLUMNS[feature]
"""

FEATURE_STEP = """\
    if lacking:  # Those columns may have come as their features, such as {"island=biscoe": 1}.
        found = set()
        for key, value in row.items():
            if key in _COLUMNS or any(map(str(key).startswith, _PREFIXES)):
                column = _column(key, i)
                name = _TABLE[_OWNERS[column]]
                if name in lacking:
                    point[column] = _checked(value, i, key)
                    found.add(name)
        for name in lacking:
            if name not in found:
                raise ValueError("rows[%d] lacks %r; for a gap, give it None" % (i, name))
"""

READ_RECORD = """
def _read_record(row, i, point):
    if None in row and any(map(_tidy, row[None])):  # csv.DictReader puts surplus cells under the key None.
        raise ValueError("rows[%d] has more cells than the header has names" % i)
    for column in range(WIDTH):
        point[column] = 0.0
{steps}    return 0.0
"""


def is_all_numbers(plan: Plan) -> bool:
    return all(isinstance(encoder, Numbers) for encoder in plan.encoders)


def add_records(draft: Draft, plan: Plan, schema: Schema) -> None:
    """Add _read_record, with only the steps that the table's kinds of column need."""
    owners = {feature: k for k, encoder in enumerate(plan.encoders) for feature in encoder.features()}
    for name in [*schema.columns, *plan.of_kind(Numbers)]:
        if name not in owners or name not in schema.columns:
            raise ValueError(f"cannot export the model, which differs from its table in the feature {name!r}")
    draft.constants["_GAPS"] = listed(map(literal, sorted(GAPS)))
    marks = missing_marks(plan.missing)
    for encoder in plan.encoders:
        marks += [f"({literal(encoder.name)}, {mark})" for mark in missing_marks(own_marks(plan.missing, encoder.name))]
    draft.constants["_MISSING"] = listed(marks)
    draft.constants["_TRUTHS"] = '{"false": "0", "true": "1"}'
    draft.add(CELLS)

    steps = ""
    numbers = [encoder for encoder in plan.encoders if isinstance(encoder, Numbers)]
    if numbers:
        entries = [(each.name, schema.columns[each.name], each.fill, each.decimal_comma) for each in numbers]
        draft.constants["_NUMBERS"] = listed(map(ascii, entries))
        draft.add(NUMBER)
        steps += NUMBER_STEP
    if not is_all_numbers(plan):
        draft.constants["_OWNERS"] = listed(str(owners[str(name)]) for name in schema.columns)
        steps += add_features(draft, plan)
    draft.add(READ_RECORD.format(steps=steps))


def missing_marks(marks: Iterable[str]) -> list[str]:
    """Return the user's own marks for a gap as source: numbers as numbers, and words as given and in lower case."""
    found = set()
    for mark in map(tidy, marks):
        value = meaning(mark)
        if isinstance(value, float):
            found.add(repr(value))
        else:
            found.update([literal(mark), literal(value)])
    return sorted(found)


def add_features(draft: Draft, plan: Plan) -> str:
    """Add the columns of categories, words and dates, and return the steps that read them."""
    encoders = [encoder for encoder in plan.encoders if not isinstance(encoder, Numbers) and encoder.features()]
    draft.constants["_PREFIXES"] = listed(literal(encoder.name + JOINERS[type(encoder)]) for encoder in encoders)
    draft.add(COLUMN)
    steps = "    lacking = []\n"

    categories = [encoder for encoder in encoders if isinstance(encoder, Categories)]
    if categories:
        draft.constants["_CATEGORIES"] = listed(category_entry(encoder) for encoder in categories)
        draft.add(CATEGORY)
        steps += CATEGORY_STEP
    unread = [encoder.name for encoder in encoders if not isinstance(encoder, Categories)]
    if unread:
        draft.constants["_UNREAD"] = listed(map(literal, unread))
        steps += UNREAD_STEP
    return steps + FEATURE_STEP


def category_entry(encoder: Categories) -> str:
    """Return a tuple as source: the column's name, each spelling's value, a gap's value, and a new cell's value."""
    spellings: dict[object, str] = {}
    for spelling, value in [*encoder.known.items(), *encoder.as_seen.items()]:
        if isinstance(spelling, str):
            spellings[unicodedata.normalize("NFD", spelling)] = value  # Some systems write é as e and an accent.
            spellings[spelling] = value
        else:
            spellings[digits_of(spelling)] = value
    entries = listed((f"{literal(spelling)}: {literal(value)}" for spelling, value in spellings.items()), "{", "}")
    unseen = UNSEEN if encoder.marks_unseen else None
    fill = encoder.as_seen.get(encoder.fill, unseen)
    return listed([literal(encoder.name), entries, literal(fill), literal(unseen)])


def digits_of(number: float) -> tuple[bool, str]:
    """Return what _category looks a number up by: whether it is negative, and its digits around a point."""
    whole, _, fraction = f"{Decimal(repr(abs(number))):f}".partition(".")
    return number < 0, f"{whole}.{fraction}".strip("0")


def described(plan: Plan) -> str:
    """Say what a table's module takes, or else that it cannot take records."""
    unread = plan.of_kind(Words) + plan.of_kind(Dates)
    if unread:
        return (
            f"The module cannot take records: it cannot read the words or dates of {listing(map(repr, unread))}.\n"
            "To predict from records, ship smo.py and smo_tools with the model instead, as a folder or a zipapp.\n"
            "The module takes only the rows that tables.load(MODEL).rows(records) makes."
        )
    lines = ["The module takes records as dicts. It fills a gap, given as None, and ignores keys that it does not use."]
    numbers = plan.of_kind(Numbers)
    if numbers:
        lines.append(f"A record needs a number for each of {listing(map(repr, numbers))}, without units.")
    categories = [{each.name: each.values[-1]} for each in plan.encoders if isinstance(each, Categories)]
    if categories:
        lines.append(f"Give each category as text, as in {listing(categories)}.")
    else:
        lines.append("A list, a tuple or an array of just those numbers will do too, in that order, as in NAMES.")
    return "\n".join(lines)
