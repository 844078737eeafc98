"""The rules that a single cell can break. Agents use them too, to find out what is wrong with a value."""

from collections.abc import Callable, Iterator

from arena.table.patterns import mismatch
from arena.table.ranges import compare
from arena.table.values import contacts, dates, numbers, text
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, as_text, by_value
from arena.wire.observation import Dimension

Test = Callable[[Cell], bool]

_NOT_OF_TYPE: dict[str, Test] = {
    "text": lambda cell: cell is not None and type(cell) is not str,
    "integer": lambda cell: cell is not None and type(cell) is not int,
    "number": lambda cell: cell is not None and type(cell) is not int and type(cell) is not float,
    "boolean": lambda cell: cell is not None and type(cell) is not bool,
    "date": lambda cell: cell is not None and not dates.is_iso_date(cell),
}
_MISSING = frozenset({None, ""})
_FORMATS: dict[str, Callable[[str], bool]] = {"email": contacts.is_email, "phone": contacts.is_phone}


def cell_rules(rule: ColumnRule, *, as_written: bool = False) -> Iterator[tuple[str, Dimension, Test]]:
    """Each of a column's rules as its kind, its dimension, and a test that is true of a cell that breaks it.

    With `as_written`, cells are graded as text, so they are judged by their text too: `"12"` and `12.0`
    are both the integer 12, and `"12.0"` is not.
    """
    if rule.required:
        yield "required", "completeness", _MISSING.__contains__
    for kind, dimension, breaks in _rules_of_values(rule, as_written):
        yield kind, dimension, _by_text(breaks, rule) if as_written else breaks


def _rules_of_values(rule: ColumnRule, as_written: bool) -> Iterator[tuple[str, Dimension, Test]]:
    """A null breaks none of these."""
    if rule.type is not None:
        yield "type", "validity", _NOT_OF_TYPE[rule.type]
    if rule.format is not None:
        fits = _FORMATS[rule.format]
        yield "format", "validity", lambda cell: cell is not None and not (type(cell) is str and fits(cell))
    if rule.pattern is not None:
        yield "pattern", "validity", mismatch(rule.pattern)
    if rule.allowed is not None:
        key = as_text if as_written else by_value
        allowed = set(map(key, rule.allowed))
        yield "allowed", "validity", lambda cell: cell is not None and key(cell) not in allowed
    if rule.min is not None or rule.max is not None:
        yield "range", "validity", lambda cell: cell is not None and compare(cell, rule.min, rule.max) != 0
    if rule.trimmed:
        yield "trimmed", "consistency", lambda cell: type(cell) is str and text.trim(cell) != cell
    if rule.case is not None:
        cased = text.CASES[rule.case]
        yield "case", "consistency", lambda cell: type(cell) is str and cased(cell) != cell


def _by_text(breaks: Test, rule: ColumnRule) -> Test:
    return lambda cell: as_text(cell) != "" and breaks(written_value(cell, rule))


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
