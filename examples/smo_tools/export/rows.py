"""The section of a module that checks a row, and puts its values in work.point.

A reader takes the row, its number and the point. It returns the sum of the squares of any values
under new names, each of which is a column of its own in which every vector has 0.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..core import Model, Schema, fitted_of
from ..tables.plan import plan_in
from .packing import Draft, listed, literal
from .records import add_records, described

CHECKED = """
def _checked(value, i, column):
    try:
        if isfinite(value):
            return value
    except TypeError:
        raise TypeError("rows[%d][%r] is %r; it must be a number" % (i, column, value))
    raise ValueError("rows[%d][%r] is %r; it must be finite" % (i, column, value))
"""

READ_LIST = """
def _read_list(row, i, point):
    if row is None or isinstance(row, (str, int, float)) or hasattr(row, "items"):
        raise TypeError("rows[%d] must be a list of numbers; write [[1, 2]] for one row" % i)
    if len(row) != WIDTH:
        raise ValueError("rows[%d] has %d values, but the model takes %d" % (i, len(row), WIDTH))
    column = 0
    for value in row:
        point[column] = _checked(value, i, column)
        column += 1
    return 0.0
"""

COLUMNS = """
def _columns():
    # On a board, fromkeys makes a dict at its full size. One that grows takes twice the room for a moment.
    columns = dict.fromkeys(NAMES) if hasattr(dict, "fromkeys") else {}
    for column, name in enumerate(NAMES):
        columns[name] = column
    return columns


_COLUMNS = _columns()
"""

READ_DICT = """
def _category(name, text):
    # A category's column is called "name=text".
    column = _COLUMNS.get("%s=%s" % (name, text))
    if column is None:
        return _COLUMNS.get("%s=%s" % (name, text.lower()))
    return column


def _read_dict(row, i, point):
    for column in range(WIDTH):
        point[column] = 0.0
    beyond = 0.0
    for name, value in row.items():
        category = _category(name, value) if isinstance(value, str) else None
        if category is not None:
            point[category] = 1.0
        elif name in _COLUMNS:
            point[_COLUMNS[name]] = _checked(value, i, name)
        elif isinstance(name, _NEW_NAME_TYPES):
            value = float(_checked(value, i, name))
            beyond += value * value
        else:
            raise ValueError("rows[%d] has %r: %r, which is not in NAMES" % (i, name, value))
    for name in _REQUIRED:
        if name not in row:
            raise ValueError("rows[%d] lacks %r" % (i, name))
    return beyond
"""

READ_NAMED = """
def _fields(row, i):
    # Return a namedtuple as a dict. On a board it does not list its fields, but it answers to them.
    if hasattr(row, "_fields"):
        return dict(zip(row._fields, row))
    fields = {{name: getattr(row, name) for name in {names} if hasattr(row, str(name))}}
    if len(fields) < {least}:
        raise ValueError("rows[%d] is %r, whose fields are not the model's" % (i, row))
    return fields


def _read(row, i, point):
    if isinstance(row, tuple) and type(row) is not tuple:
        row = _fields(row, i)
    elif hasattr(row, "keys") and not hasattr(row, "items"):  # a database's row
        row = dict(zip(row.keys(), row))
    if hasattr(row, "items"):
        return {read_dict}(row, i, point)
    {otherwise}
"""
AS_LIST = "return _read_list(row, i, point)"
NO_LISTS = 'raise TypeError("rows[%d] must be a dict; write [{name: value}] for one row" % i)'


@dataclass
class Reader:
    function: str  # its name in the module
    takes: str  # what a row is


def add_rows(draft: Draft, model: Model) -> Reader:
    schema = fitted_of(model, "export").schema
    draft.constants["WIDTH"] = str(schema.width)
    draft.work["point"] = "_floats(WIDTH)"
    draft.add(CHECKED)
    if schema.takes_lists:
        draft.add(READ_LIST)
    if schema.names:
        draft.constants["NAMES"] = listed(map(literal, schema.names))
    if not goes_by_names(schema):
        return Reader("_read_list", kind_of_row(schema))

    draft.add(COLUMNS)
    otherwise = AS_LIST if schema.takes_lists else NO_LISTS
    plan = plan_in(model)
    if plan:
        add_records(draft, plan, schema)
        draft.add(READ_NAMED.format(names="_TABLE", least="len(_TABLE)", read_dict="_read_record", otherwise=otherwise))
        return Reader("_read", "a record of the table, as a dict")
    add_dicts(draft, schema)
    draft.add(READ_NAMED.format(names="NAMES", least="len(row)", read_dict="_read_dict", otherwise=otherwise))
    return Reader("_read", kind_of_row(schema))


def goes_by_names(schema: Schema) -> bool:
    """Say whether each column has a name of its own. A frame may have two of one name."""
    return len(schema.columns) == schema.width


def add_dicts(draft: Draft, schema: Schema) -> None:
    if schema.form != "dict":
        required = "NAMES"
    else:
        required = listed(map(literal, schema.required or ()))

    if schema.form != "dict" or schema.required is not None:
        new_name_types = "()"
    elif schema.numbered:
        new_name_types = "(int,)"  # Among names that are all numbers, "1" is a mistake for 1.
    else:
        new_name_types = "(int, str)"
    draft.constants["_REQUIRED"] = required
    draft.constants["_NEW_NAME_TYPES"] = new_name_types
    draft.add(READ_DICT)


def kind_of_row(schema: Schema) -> str:
    if not goes_by_names(schema):
        return "a list of WIDTH numbers"
    if schema.takes_lists:
        return "a dict from NAMES to numbers, or a list in their order"
    return "a dict from NAMES to numbers"


def what_it_takes(model: Model) -> str:
    """Say what rows the model's module takes."""
    schema = fitted_of(model, "export").schema
    plan = plan_in(model)
    return described(plan) if plan else f"Each row for the module is {kind_of_row(schema)}."
