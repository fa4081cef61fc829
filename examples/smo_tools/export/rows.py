"""The section of a module that checks a row, and puts its values in work.point.

Each of its _read functions takes the row, the row's number and the point. A dict row may have names that
training never saw, where every vector is 0. The function returns the sum of the squares of their values.
"""

from __future__ import annotations

from ..core import Model, Schema, fitted_of
from ..tables.plan import Plan, plan_in
from . import records
from .packing import Draft, listed, literal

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
{store}        column += 1
    return 0.0
"""
STORE_CHECKED = "        point[column] = _checked(value, i, column)\n"

COLUMNS = """
# On a board, fromkeys makes a dict at its full size. One that grows takes twice the room for a moment.
_COLUMNS = dict.fromkeys(NAMES) if hasattr(dict, "fromkeys") else {}
_COLUMNS.update(zip(NAMES, range(WIDTH)))
"""

READ_DICT = """
def _read_dict(row, i, point):
    for column in range(WIDTH):
        point[column] = 0.0
    beyond = 0.0
    for name, value in row.items():
        if isinstance(value, str):  # It may be a category, whose column is called "name=value".
            column = _COLUMNS.get("%s=%s" % (name, value))
            if column is None:
                column = _COLUMNS.get("%s=%s" % (name, value.lower()))
            if column is not None:
                point[column] = 1.0
                continue
        if name in _COLUMNS:
            point[_COLUMNS[name]] = _checked(value, i, name)
        elif isinstance(name, {new_name_types}):
            value = float(_checked(value, i, name))
            beyond += value * value
        else:
            raise ValueError("rows[%d] has %r: %r, which is not in NAMES" % (i, name, value))
    for name in {required}:
        if name not in row:
            raise ValueError("rows[%d] lacks %r" % (i, name))
    return beyond
"""

READ = """
_PLAIN = (list, dict, tuple, array)


def _fields(row, i):
    # Return a row that has named fields as a dict, and any other row as it is.
    names = getattr(row, "_fields", None)  # A namedtuple has these, and so does SQLAlchemy's row.
    names = names or getattr(getattr(row, "dtype", None), "names", None)  # NumPy's record has these.
    if names:
        fields = dict(zip(names, row))
    elif isinstance(row, tuple) or hasattr(row, "cursor_description"):
        # A board's namedtuple does not list its fields, but each is an attribute, as in pyodbc's row.
        fields = {{name: getattr(row, name) for name in {names} if hasattr(row, str(name))}}
    elif hasattr(row, "keys") and not hasattr(row, "items"):  # This is sqlite3's row.
        fields = dict(zip(row.keys(), row))
    else:
        return row
    if len(fields) < {least}:
        raise ValueError("rows[%d] is %r, whose fields are not the model's" % (i, row))
    return fields


def _read(row, i, point):
    if type(row) not in _PLAIN:
        row = _fields(row, i)
    if hasattr(row, "items"):
        return {read_dict}(row, i, point)
    {otherwise}
"""
AS_LIST = "return _read_list(row, i, point)"
NO_LISTS = 'raise TypeError("rows[%d] must be a dict; write [{name: value}] for one row" % i)'


def add_rows(draft: Draft, model: Model) -> str:
    """Add the functions that read a row, and return the name of the one to call."""
    schema = fitted_of(model, "export").schema
    plan = plan_in(model)
    draft.constants["WIDTH"] = str(schema.width)
    draft.work["point"] = "_floats(WIDTH)"
    if schema.names:
        draft.constants["NAMES"] = listed(map(literal, schema.names))
    if plan:
        add_table(draft, plan, schema)
        return "_read"

    draft.add(CHECKED)
    if schema.takes_lists:
        draft.add(READ_LIST.format(store=STORE_CHECKED))
    if not goes_by_names(schema):
        return "_read_list"
    add_dicts(draft, schema)
    return "_read"


def add_table(draft: Draft, plan: Plan, schema: Schema) -> None:
    """Add the functions that read a table's records, and its lists if all its columns are numbers."""
    names = listed(literal(encoder.name) for encoder in plan.encoders)
    if records.is_all_numbers(plan):
        draft.constants["NAMES"] = names  # A list follows NAMES, so they must be in the file's order, and not sorted.
        draft.add(READ_LIST.format(store=records.LIST_STEP))
        draft.add(READ.format(names="NAMES", least="WIDTH", read_dict="_read_record", otherwise=AS_LIST))
    else:
        draft.constants["_TABLE"] = names
        draft.add(CHECKED, COLUMNS)
        draft.add(READ.format(names="_TABLE", least="len(_TABLE)", read_dict="_read_record", otherwise=NO_LISTS))
    records.add_records(draft, plan, schema)


def goes_by_names(schema: Schema) -> bool:
    """Say whether each column has a name of its own. A frame may have two of one name."""
    return len(schema.columns) == schema.width


def add_dicts(draft: Draft, schema: Schema) -> None:
    required = listed(map(literal, schema.required or ())) if schema.form == "dict" else "NAMES"
    if schema.form != "dict" or schema.required is not None:
        new_name_types = "()"
    elif schema.numbered:
        new_name_types = "int"  # Among names that are all numbers, "1" is a mistake for 1.
    else:
        new_name_types = "(int, str)"
    draft.add(COLUMNS, READ_DICT.format(new_name_types=new_name_types, required=required))
    otherwise = AS_LIST if schema.takes_lists else NO_LISTS
    draft.add(READ.format(names="NAMES", least="len(row)", read_dict="_read_dict", otherwise=otherwise))


def what_it_takes(model: Model) -> str:
    """Say what rows the model's module takes."""
    schema = fitted_of(model, "export").schema
    plan = plan_in(model)
    if plan:
        return records.described(plan)
    if not goes_by_names(schema):
        return "Each row for the module is a list of WIDTH numbers."
    if schema.takes_lists:
        return "Each row for the module is a dict from NAMES to numbers, or a list in their order."
    return "Each row for the module is a dict from NAMES to numbers."
