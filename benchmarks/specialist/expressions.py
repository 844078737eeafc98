"""Running the pack's SQL. It is trusted, so it is spared the limits that make the arena's own slower."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cache, partial

import msgspec

from arena.table.sql.budget import Budget
from arena.table.sql.functions import Function, scalar_functions
from arena.wire.cells import Cell, as_text

_UNLIMITED = 1 << 62


def evaluate(expression: str, values: Sequence[Cell], parameters: Mapping[str, Cell]) -> list[Cell]:
    """The result of an expression for each `value`."""
    given = {**parameters, "values": msgspec.json.encode(values).decode()}
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, function in _functions().items():
            if name in expression:
                connection.create_function(name, -1, partial(_call, function))
        rows = connection.execute(f"SELECT {expression} FROM json_each(:values) ORDER BY rowid", given)
        return [result for (result,) in rows]


@cache
def _functions() -> dict[str, Function]:
    replace = Function(lambda text, pattern, new: re.sub(pattern, new, text), "ttt")
    return scalar_functions(Budget(_UNLIMITED)) | {"regexp_replace": replace}


def _call(function: Function, first: Cell, *rest: Cell) -> Cell:
    if first is None or None in rest:
        return None
    return function.compute(as_text(first) if function.arguments[0] == "t" else first, *rest)
