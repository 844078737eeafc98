"""The rules that a single cell can break. Agents use them too, to find out what is wrong with a value."""

from collections.abc import Callable, Iterator

from arena.table.patterns import compile_pattern
from arena.table.ranges import compare
from arena.table.values import contacts, dates, numbers, text
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, as_text, by_value, is_number
from arena.wire.observation import Dimension

Test = Callable[[Cell], bool]

_TYPES: dict[str, Test] = {
    "text": lambda cell: type(cell) is str,
    "integer": lambda cell: type(cell) is int,
    "number": is_number,
    "boolean": lambda cell: type(cell) is bool,
    "date": dates.is_iso_date,
}
_FORMATS: dict[str, Callable[[str], bool]] = {"email": contacts.is_email, "phone": contacts.is_phone}


def cell_rules(rule: ColumnRule, *, as_written: bool = False) -> Iterator[tuple[str, Dimension, Test]]:
    """Each of a column's rules as its kind, its dimension, and a test that is true of a cell that breaks it.

    With `as_written`, cells are graded as text, so they are judged by their text too: `"12"` and `12.0`
    are both the integer 12, and `"12.0"` is not.
    """
    if rule.required:
        yield "required", "completeness", lambda cell: cell is None or cell == ""
    for kind, dimension, keeps in _rules_of_values(rule, as_written):
        yield kind, dimension, _broken(keeps, rule, as_written)


def _rules_of_values(rule: ColumnRule, as_written: bool) -> Iterator[tuple[str, Dimension, Test]]:
    if rule.type is not None:
        yield "type", "validity", _TYPES[rule.type]
    if rule.format is not None:
        in_format = _FORMATS[rule.format]
        yield "format", "validity", lambda cell: type(cell) is str and in_format(cell)
    if rule.pattern is not None:
        matches = compile_pattern(rule.pattern).fullmatch
        yield "pattern", "validity", lambda cell: matches(as_text(cell)) is not None
    if rule.allowed is not None:
        key = as_text if as_written else by_value
        allowed = set(map(key, rule.allowed))
        yield "allowed", "validity", lambda cell: key(cell) in allowed
    if rule.min is not None or rule.max is not None:
        yield "range", "validity", lambda cell: compare(cell, rule.min, rule.max) == 0
    if rule.trimmed:
        yield "trimmed", "consistency", lambda cell: type(cell) is not str or text.trim(cell) == cell
    if rule.case is not None:
        cased = text.METHODS[rule.case]
        yield "case", "consistency", lambda cell: type(cell) is not str or cased(cell) == cell


def _broken(keeps: Test, rule: ColumnRule, as_written: bool) -> Test:
    if as_written:
        return lambda cell: as_text(cell) != "" and not keeps(written_value(cell, rule))
    return lambda cell: cell is not None and not keeps(cell)


def written_value(cell: Cell, rule: ColumnRule) -> Cell:
    """The value of the column's type that is written just as this cell is, else the cell's text."""
    written = as_text(cell)
    value: Cell = None
    if rule.type == "boolean":
        value = numbers.read_boolean(written)
    elif rule.type in ("integer", "number"):
        value = numbers.read_number(written, ".")
    return value if as_text(value) == written else written


def validity_of(rule: ColumnRule) -> Test:
    """A test that is true of a cell that breaks none of the column's validity rules, as a null never does."""
    tests = [breaks for _, dimension, breaks in cell_rules(rule) if dimension == "validity"]
    return lambda cell: not any(breaks(cell) for breaks in tests)
