"""Faults that set the cells of a row against each other, or against other rows."""

from datetime import date
from decimal import Decimal
from itertools import islice
from typing import ClassVar

from arena.checks.cells import validity_of
from arena.checks.check import is_before
from arena.checks.formula import as_decimal, decimals_of, rounded
from arena.drops.column_rules import Rule
from arena.drops.generate.draft import Draft, Layer
from arena.drops.generate.faults.base import DRAW, ColumnFault, Rules
from arena.drops.random_stream import Stream
from arena.wire.cells import Cell, is_number
from arena.wire.errors import unknown

_SLIPS = (1, -1, 9, -9, 10, -10, 18, 27, 90, -90, 100, -100)


class Contradiction(ColumnFault, frozen=True, kw_only=True, tag="contradiction"):
    """A likely value that is not the one that other cells fix: a wrong total, a city of another postcode."""

    family: ClassVar[str] = "dependencies"

    def needs(self, rule: Rule) -> str | None:
        return None if rule.derivation() else "`formula`, `determined_by`, `copy_of` or `composed`"

    def destroys(self, rules: Rules) -> tuple[str, ...]:
        return (self.column,)

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        rule, truth = draft.rules[self.column], draft.truth[self.column]
        is_valid = validity_of(rule)
        values = [value for value in dict.fromkeys(truth) if value is not None]
        for real, draw in self.secured(draft, stream, misleading=True):
            cell = truth[real]
            ways = (
                _slipped(cell, rule) if rule.formula else [values[(draw + n) % len(values)] for n in (0, 1)]
            )
            if ways := [way for way in ways if way not in (cell, None) and is_valid(way)]:
                family = "sums" if rule.formula else self.family
                draft.hide(family, self.column, real, ways[draw % len(ways)], Layer.VALUE)


class DateOrder(ColumnFault, frozen=True, kw_only=True, tag="date_order"):
    """A date before the one that it must follow. The two changed places, unless the policy gives it up."""

    family: ClassVar[str] = "date_order"

    def needs(self, rule: Rule) -> str | None:
        if rule.not_before is None:
            return "`not_before`"
        return "`if_missing`" if rule.if_invalid == "null" and rule.required and not rule.if_missing else None

    def destroys(self, rules: Rules) -> tuple[str, ...]:
        return self.column, str(rules[self.column].not_before)

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        rule = draft.rules[self.column]
        first = str(rule.not_before)
        starts, ends = draft.truth[first], draft.truth[self.column]
        lost = rule.if_invalid in ("null", "drop_row")
        fits_start, fits_end = validity_of(draft.rules[first]), validity_of(rule)
        able = (
            real
            for real in self.placed(range(draft.real_rows), draft, stream)
            if draft.is_free(first, real) and draft.is_free(self.column, real)
            if is_before(starts[real], ends[real])
            if (real not in draft.reserved if lost else fits_start(ends[real]) and fits_end(starts[real]))
        )
        for real, draw in zip(able, stream.below(DRAW, self.count(draft.real_rows)), strict=False):
            if lost:
                day = max(1, date.fromisoformat(str(starts[real])).toordinal() - 1 - draw % 30)
                early = date.fromordinal(day).isoformat()
                draft.pin([first], real)
                draft.hide(self.family, self.column, real, early, Layer.VALUE)
                draft.give_up(self.family, self.column, real, early)
            else:
                _exchange(draft, self.family, (first, self.column), real, Layer.VALUE)


class WrongColumn(ColumnFault, frozen=True, kw_only=True, tag="wrong_column"):
    """Two cells in each other's place, where each is valid only in its own."""

    family: ClassVar[str] = "wrong_column"
    other: str

    def problem(self, rules: Rules) -> str | None:
        if self.other not in rules:
            return unknown("column", self.other, rules)
        return ColumnFault.problem(self, rules)

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        pair = self.column, self.other
        tests = [validity_of(draft.rules[column]) for column in pair]
        able = (
            real
            for real in self.placed(range(draft.real_rows), draft, stream)
            if all(draft.is_free(column, real) for column in pair)
            if not any(
                test(draft.truth[column][real]) for test, column in zip(tests, pair[::-1], strict=True)
            )
        )
        for real in islice(able, self.count(draft.real_rows)):
            _exchange(draft, self.family, pair, real, Layer.CASE)


def _exchange(draft: Draft, family: str, pair: tuple[str, str], real: int, layer: Layer) -> None:
    for column, other in (pair, pair[::-1]):
        draft.hide(family, column, real, draft.truth[other][real], layer)


def _slipped(cell: Cell, rule: Rule) -> list[Cell]:
    """What a slip in a digit or two makes of a number."""
    if not is_number(cell):
        return []
    decimals = decimals_of(rule)
    unit = Decimal("0.1") if decimals else 1
    return [rounded(as_decimal(cell) + slip * unit, decimals) for slip in _SLIPS]
