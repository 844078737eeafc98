"""Operations that rewrite a column value by value."""

from collections.abc import Callable
from datetime import date
from functools import partial

from arena.table.operations.target import Change, Target
from arena.table.patterns import substitution
from arena.table.values import contacts, dates, numbers
from arena.table.values.date_column import DateColumn
from arena.table.values.methods import METHODS
from arena.table.values.mojibake import column_repair
from arena.wire import operations as op
from arena.wire.cells import Cell, as_text, by_value
from arena.wire.errors import BadAction, quoted

_LARGEST_EXACT_FLOAT = 2**53


def standardize(target: Target, operation: op.Standardize) -> Change:
    method = METHODS[operation.method]
    if operation.method == "repair_encoding":
        method = column_repair(target.values(operation.column))
    return target.replace(operation.column, partial(_on_text, method))


def convert_type(target: Target, operation: op.ConvertType) -> Change:
    column = operation.column
    match operation.to:
        case "str":
            return target.rewrite(column, as_text)
        case "bool":
            return target.rewrite(column, numbers.read_boolean)
        case "int":
            return _rewrite_numbers(target, column, numbers.read_integer)
        case "float":
            return _rewrite_numbers(target, column, _read_float)


def parse_date(target: Target, operation: op.ParseDate) -> Change:
    rule = target.rule(operation.column)
    if operation.latest is not None and not dates.is_iso_date(operation.latest):
        raise BadAction(f"`latest` must be a date such as 2026-01-01, not {quoted(operation.latest)}.")
    bound = operation.latest or rule.max
    latest = date.fromisoformat(bound) if isinstance(bound, str) else None
    column = DateColumn(
        target.values(operation.column),
        usual_day_first=target.brief.locale.day_first,
        day_first=operation.day_first,
        latest=latest,
    )
    # A bare number is a spreadsheet's date only among dates: elsewhere it is a salary or a postcode.
    among_dates = rule.type == "date" or column.has_dates
    return target.rewrite(operation.column, partial(column.read, serials=among_dates))


def standardize_format(target: Target, operation: op.StandardizeFormat) -> Change:
    column = operation.column
    match operation.format:
        case "date":
            return parse_date(target, op.ParseDate(column=column))
        case "email":
            return target.rewrite(column, lambda cell: contacts.read_email(as_text(cell)))
        case "phone":
            return target.rewrite(column, partial(contacts.read_phone, region=target.brief.locale.region))
        case "currency":
            return _rewrite_numbers(target, column, numbers.read_currency)
        case "percentage":
            return _rewrite_numbers(target, column, numbers.read_percentage)


def map_values(target: Target, operation: op.MapValues) -> Change:
    pairs = operation.mapping.items() if isinstance(operation.mapping, dict) else operation.mapping
    mapping = {by_value(old): new for old, new in pairs}
    return target.replace(operation.column, lambda cell: mapping.get(by_value(cell), cell))


def replace_pattern(target: Target, operation: op.ReplacePattern) -> Change:
    substitute = substitution(operation.pattern, operation.replacement)
    return target.replace(operation.column, partial(_on_text, substitute))


def _on_text(function: Callable[[str], str], cell: Cell) -> Cell:
    return (function(cell) or None) if isinstance(cell, str) else cell


def _rewrite_numbers(target: Target, column: str, read: Callable[[Cell, str], Cell]) -> Change:
    mark = target.decimal_mark(column)
    return target.rewrite(column, lambda cell: read(cell, mark))


def _read_float(cell: Cell, mark: str) -> float | None:
    number = numbers.read_number(cell, mark)
    if number is None or (isinstance(number, int) and abs(number) > _LARGEST_EXACT_FLOAT):
        return None
    return float(number)
