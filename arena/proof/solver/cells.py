"""Reading each cell back through its disguises, with the readers that the operations use."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from functools import lru_cache

from rapidfuzz.distance import OSA

from arena.checks.cells import cell_rules, validity_of
from arena.checks.formula import as_decimal, decimals_of, rounded
from arena.drops.column_rules import Crossed, DayMonth, Habit, Scaled
from arena.proof.solver.table import Row, WorkingTable
from arena.table.values import contacts, dates, numbers, text
from arena.wire.cells import Cell, as_text, is_number

_MOST_ZEROS = 12


def read_cells(table: WorkingTable, solved: Mapping[str, WorkingTable]) -> None:
    """Leave each cell as the value that it stands for, or as it is if that is not plain."""
    readers = {column: _Reader(table, column, solved) for column in table.rules}
    for column, reader in readers.items():
        _rewrite(table, column, reader.tidy)
    _swap_misplaced_cells(table)
    sources = {name for rule in table.rules.values() for name in rule.sources()}
    for column in sources:
        _rewrite(table, column, readers[column].read)
    _undo_habits(table, crossed=True)
    for column in table.rules.keys() - sources:
        _rewrite(table, column, readers[column].read)
    _undo_habits(table, crossed=False)


class _Reader:
    """Tries every reading that a column's rule gives grounds for."""

    def __init__(self, table: WorkingTable, column: str, solved: Mapping[str, WorkingTable]) -> None:
        self._rule = rule = table.rules[column]
        self._locale = table.locale
        self._tests = [breaks for _, _, breaks in cell_rules(rule)]
        self._nulls = {_folded(mark) for mark in rule.null_marks}
        self._parents: dict[str, list[Cell]] = {}
        if rule.references and (parent := solved.get(rule.references[0])):
            self._parents = _by_fold(row[rule.references[1]] for row in parent.rows.values())

    def tidy(self, cell: Cell) -> Cell:
        """Without mojibake, and without spaces if they break the rule."""
        if not isinstance(cell, str):
            return cell
        rule = self._rule
        if (rule.trimmed or rule.allowed or rule.pattern or rule.format) and not self._is_valid(cell):
            cell = text.trim(cell)
        return _decoded(cell)

    def read(self, cell: Cell) -> Cell:
        spellings = (self._nulled, self._key, self._meaning, self._cased, self._nearest)
        for step in (*spellings, self._converted, self._padded, self._parsed):
            if cell is not None:
                cell = step(cell)
        return cell

    def _nulled(self, cell: Cell) -> Cell:
        return None if _folded(cell) in self._nulls else cell

    def _key(self, cell: Cell) -> Cell:
        rule = self._rule
        if not isinstance(cell, str) or not (rule.type == "integer" or rule.pattern or rule.references):
            return cell
        key = text.trim(cell)
        if parents := self._parents.get(_folded(key)):
            return _only(parents, cell)
        if key.isdecimal() and (rule.type == "integer" or (rule.references and not rule.type)):
            return int(key)
        if self._is_valid(cell):
            return cell
        return key if self._is_valid(key) else _only(filter(self._is_valid, (key.upper(), key.lower())), key)

    def _meaning(self, cell: Cell) -> Cell:
        if cell in (self._rule.allowed or ()):
            return cell
        aliases = (self._rule.aliases or {}).items()
        return _only((meaning for alias, meaning in aliases if _folded(alias) == _folded(cell)), cell)

    def _cased(self, cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        if self._rule.allowed and cell not in self._rule.allowed:
            return _only((value for value in self._rule.allowed if _folded(value) == _folded(cell)), cell)
        return text.CASES[self._rule.case](cell) if self._rule.case else cell

    def _nearest(self, cell: Cell) -> Cell:
        allowed = self._rule.allowed or ()
        if not isinstance(cell, str) or cell in allowed:
            return cell
        return _only((value for value in allowed if OSA.distance(_folded(value), _folded(cell)) <= 1), cell)

    def _converted(self, cell: Cell) -> Cell:
        measure, _, unit = as_text(cell).partition(" ")
        number, worth = numbers.read_number(measure, self._locale.decimal), (self._rule.units or {}).get(unit)
        if number is None or worth is None:
            return cell
        return rounded(as_decimal(number) * as_decimal(worth), decimals_of(self._rule))

    def _padded(self, cell: Cell) -> Cell:
        if not self._rule.pattern or not as_text(cell).isdigit() or self._is_valid(cell):
            return cell
        return _only(filter(self._is_valid, ("0" * zeros + str(cell) for zeros in range(_MOST_ZEROS))), cell)

    def _parsed(self, cell: Cell) -> Cell:
        if self._is_valid(cell):
            return cell
        return next((value for value in self._readings(cell) if value is not None), cell)

    def _readings(self, cell: Cell) -> Iterator[Cell]:
        rule, locale = self._rule, self._locale
        match rule.format or rule.type:
            case "email":
                yield contacts.read_email(as_text(cell))
            case "phone":
                yield contacts.read_phone(cell, locale.region)
            case "date":
                latest = date.fromisoformat(rule.max) if isinstance(rule.max, str) else None
                yield dates.read_date(cell, day_first=locale.day_first, latest=latest, serials=True)
            case "integer" | "number":
                for read in (numbers.read_number, numbers.read_currency, numbers.read_percentage):
                    number = read(cell, locale.decimal)
                    whole = rule.type == "integer" and number is not None and number % 1 == 0
                    yield int(number or 0) if whole else number

    def _is_valid(self, cell: Cell) -> bool:
        return not any(breaks(cell) for breaks in self._tests)


def _swap_misplaced_cells(table: WorkingTable) -> None:
    """Exchange two cells that are each valid only in the other's column, if just one pair of a row is so."""
    tests = {name: validity_of(rule) for name, rule in table.rules.items()}
    for row in table.rows.values():
        invalid = [name for name, is_valid in tests.items() if not is_valid(row[name])]
        pairs = [(a, b) for a in invalid for b in invalid if a != b and tests[a](row[b]) and tests[b](row[a])]
        if len(dict(pairs)) == len(pairs):
            row.update({a: row[b] for a, b in pairs})


def _undo_habits(table: WorkingTable, *, crossed: bool) -> None:
    for column, rule in table.rules.items():
        for habit in rule.habits:
            if isinstance(habit, Crossed) == crossed:
                for row in table.rows.values():
                    if row[habit.where[0]] == habit.where[1]:
                        _undo(habit, row, column, decimals_of(rule))


def _undo(habit: Habit, row: Row, column: str, decimals: int) -> None:
    cell = row[column]
    match habit:
        case Crossed(other=other):
            row[column], row[other] = row[other], cell
        case Scaled(factor=factor) if is_number(cell):
            row[column] = rounded(as_decimal(cell) / as_decimal(factor), decimals)
        case DayMonth() if dates.is_iso_date(cell):
            shown = date.fromisoformat(str(cell))
            if shown.day <= 12:
                row[column] = shown.replace(month=shown.day, day=shown.month).isoformat()


def _decoded(cell: str) -> str:
    """Text that is right hardly ever has bytes in Windows-1252 that are also UTF-8."""
    try:
        return cell.encode("cp1252").decode()
    except UnicodeError:
        return cell


def _rewrite(table: WorkingTable, column: str, read: Callable[[Cell], Cell]) -> None:
    remembered = lru_cache(maxsize=None, typed=True)(read)
    for row in table.rows.values():
        row[column] = remembered(row[column])


def _only(candidates: Iterable[Cell], otherwise: Cell) -> Cell:
    """The one distinct candidate. With several the evidence is ambiguous, and nothing is derived."""
    distinct = set(candidates)
    return distinct.pop() if len(distinct) == 1 else otherwise


def _by_fold(values: Iterable[Cell]) -> dict[str, list[Cell]]:
    found: dict[str, list[Cell]] = {}
    for value in values:
        found.setdefault(_folded(value), []).append(value)
    return found


def _folded(cell: Cell) -> str:
    return as_text(cell).casefold()
