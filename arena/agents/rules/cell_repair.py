"""What each value of a column should be, going by the column's rule alone."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cached_property

from arena.agents import guesses
from arena.checks.cells import cell_rules
from arena.table.ranges import compare
from arena.table.values import contacts, numbers, text
from arena.table.values.date_column import DateColumn
from arena.table.values.mojibake import column_repair
from arena.wire.brief import Brief, ColumnRule
from arena.wire.cells import Cell, as_text, is_number

_MOST_ZEROS = 12


class Mender:
    """Changes a value only if it breaks the rule, into one that keeps it or that its policy asks for."""

    def __init__(self, rule: ColumnRule, brief: Brief, values: Sequence[Cell]) -> None:
        self.rule = rule
        self._as_written = brief.compare == "text"
        self._tests = list(cell_rules(rule, as_written=self._as_written))
        self._values = set(values)
        self._locale = brief.locale
        self._meanings = {guesses.folded(value): value for value in rule.allowed or ()}
        self._meanings |= {guesses.folded(alias): value for alias, value in (rule.aliases or {}).items()}

    @cached_property
    def _mark(self) -> str:
        return numbers.decimal_mark(self._values, self._locale.decimal)

    @cached_property
    def _dates(self) -> DateColumn:
        latest = date.fromisoformat(self.rule.max) if isinstance(self.rule.max, str) else None
        return DateColumn(self._values, usual_day_first=self._locale.day_first, latest=latest)

    @cached_property
    def _repair_encoding(self) -> Callable[[str], str]:
        return column_repair(self._values)

    def keeps(self, cell: Cell) -> bool:
        return not any(breaks(cell) for _, _, breaks in self._tests)

    def is_invalid(self, cell: Cell) -> bool:
        return any(breaks(cell) for _, dimension, breaks in self._tests if dimension == "validity")

    def can_read(self, cell: Cell) -> bool:
        """Whether the cell is valid, or stands for a value that is."""
        return not self.is_invalid(cell) or any(
            reading is not None and not self.is_invalid(reading) for reading in self._readings(cell)
        )

    def mend(self, cell: Cell) -> Cell:
        if cell is None or (self.keeps(cell) and cell not in (self.rule.aliases or ())):
            return cell
        for reading in self._readings(cell):
            value = self._within_range(reading)
            if value is not None and self.keeps(value):
                return as_text(value) if self._as_written else value
        may_be_null = not self.rule.required or self.rule.if_missing or self.rule.determined_by
        lost = self.rule.if_invalid == "null" or (may_be_null and guesses.is_placeholder(cell))
        return None if lost and self.rule.if_invalid != "drop_row" and self.is_invalid(cell) else cell

    def _readings(self, cell: Cell) -> Iterator[Cell]:
        """What the cell may stand for, the surest first."""
        folded = guesses.folded(cell)
        yield self._meanings.get(folded)
        yield self._typed(cell)
        yield self._tidied(self._repair_encoding(as_text(cell)))
        if self.rule.pattern is not None:
            yield from self._as_codes(text.trim(as_text(cell)))
        if self.rule.allowed and self.rule.type in (None, "text") and not guesses.is_placeholder(cell):
            # Where the brief expects values beyond mending, a near miss must be nearer.
            yield guesses.nearest(folded, self._meanings, len(folded) // (4 if self.rule.if_invalid else 2))

    def _as_codes(self, written: str) -> Iterator[Cell]:
        """The text in another case, or with the one number of leading zeros that fits."""
        yield from (written.upper(), written.lower()) if written.isupper() or written.islower() else ()
        if written.isdigit():
            padded = [code for zeros in range(1, _MOST_ZEROS) if self.keeps(code := "0" * zeros + written)]
            yield from padded if len(padded) == 1 else ()

    def _typed(self, cell: Cell) -> Cell:
        match self.rule.format or self.rule.type:
            case "email":
                return contacts.read_email(as_text(cell))
            case "phone":
                return contacts.read_phone(cell, self._locale.region)
            case "boolean":
                return numbers.read_boolean(cell)
            case "number":
                return guesses.number_within(cell, self._mark)
            case "integer":
                return numbers.read_integer(guesses.number_within(cell, self._mark), self._mark)
            case "date":
                return self._dates.read(cell, serials=True)
        return None

    def _tidied(self, written: str) -> Cell:
        trimmed = text.trim(written)
        if self.rule.case is None:
            return trimmed or None
        cased = text.CASES[self.rule.case](trimmed)
        # In real data, mixed case such as `Portland OR` points to another fault, which recasing would hide.
        doubtful = self._as_written and not (trimmed.isupper() or trimmed.islower() or cased in self._values)
        # Nor may recasing cost a letter, as `ß` to `ss` would.
        doubtful |= self._as_written and len(cased) != len(trimmed)
        return (trimmed if doubtful else cased) or None

    def _within_range(self, value: Cell) -> Cell:
        side = compare(value, self.rule.min, self.rule.max)
        if side and self.rule.if_invalid == "clamp":
            return self.rule.min if side < 0 else self.rule.max
        if side and self.rule.if_invalid == "absolute" and is_number(value):
            return abs(value)
        return value
