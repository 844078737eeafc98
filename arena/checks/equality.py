"""When two cells are equal under scoring version 2: a number is the same whether or not it is text."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from arena.table.column import Column, Mask, encode
from arena.table.values.numbers import round_half_away
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, as_text, is_number

_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_DECIMAL = re.compile(r"[-+]?([0-9]{1,30}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
# Some CSV readers miss the last digits of a long decimal.
_RELATIVE_ERROR = 1e-12


def is_numeric(rule: ColumnRule) -> bool:
    return rule.type in ("integer", "number")


def normal_form(cell: Cell, rule: ColumnRule) -> Cell:
    """Null for an empty cell, a number for a plainly written one in a column of numbers, else the text."""
    if cell is None or cell == "":
        return None
    if rule.type == "boolean" and as_text(cell) in ("true", "false"):
        return as_text(cell) == "true"
    if is_numeric(rule) and isinstance(cell, str):
        cell = _number_or_text(cell)
    if not is_numeric(rule) or not is_number(cell):
        return as_text(cell)
    if isinstance(cell, float) and rule.decimals is not None and round(cell, rule.decimals) != cell:
        cell = round_half_away(cell, rule.decimals)
    if rule.type == "integer" and isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return cell


def _number_or_text(text: str) -> Cell:
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else text


def normalised(column: Column, rule: ColumnRule) -> Column:
    """The column with each cell in its `normal_form`."""
    return column.memo(("normalised", rule.type, rule.decimals), _normalise, column, rule)


def _normalise(column: Column, rule: ColumnRule) -> Column:
    return Column.of([normal_form(cell, rule) for cell in column.values], column.codes)


def differing(rule: ColumnRule, one: Column, other: Column) -> Mask:
    """For each row, whether two columns of the same length differ by more than the rule's `tolerance`."""
    one, other = normalised(one, rule), normalised(other, rule)
    _, places = encode(one.values + other.values)
    different: Mask = places[one.codes] != places[len(one.values) :][other.codes]
    if rule.type != "number" and rule.tolerance is None:
        return different
    numbers, others = _numbers(one), _numbers(other)
    allowed = (rule.tolerance or 0) + _RELATIVE_ERROR * np.abs(others)
    with np.errstate(over="ignore"):
        return different & ~(np.abs(numbers - others) <= allowed)


def _numbers(column: Column) -> NDArray[np.float64]:
    """NaN, which is near nothing, stands for each cell that is no number."""
    values = [float(cell) if is_number(cell) else math.nan for cell in column.values]
    return np.array(values, np.float64)[column.codes]
