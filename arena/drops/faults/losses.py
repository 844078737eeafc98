"""Faults that destroy a value."""

from collections import defaultdict
from itertools import islice
from typing import Annotated, ClassVar

from msgspec import Meta

from arena.checks.cells import cell_rules
from arena.drops.draft import Draft
from arena.drops.faults.fault import Loss
from arena.drops.stream import Stream
from arena.table.ranges import compare
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, as_text, is_number

_NO_POLICY = '`if_invalid` of "null" or "drop_row"'


def _missing_policy(rule: ColumnRule) -> str | None:
    return "`if_missing`" if rule.required and rule.if_missing is None else None


def _invalid_policy(rule: ColumnRule) -> str | None:
    if rule.if_invalid == "null" and rule.determined_by:
        return '`if_invalid = "drop_row"`, as other rows may or may not tell a value that is made null'
    if rule.if_invalid == "null":
        return _missing_policy(rule)
    return None if rule.if_invalid == "drop_row" else _NO_POLICY


class Missing(Loss, frozen=True, kw_only=True, tag="missing"):
    """A null. In a `determined_by` column another row always still tells the value."""

    family: ClassVar[str] = "missing"

    def needs(self, rule: ColumnRule) -> str | None:
        return None if rule.determined_by or rule.if_missing else "`if_missing` or `determined_by`"

    def wreck(self, cell: Cell, draw: int, rule: ColumnRule) -> Cell:
        return None

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        by = draft.rules[self.column].determined_by
        if not by:
            Loss.inflict(self, draft, stream, rows)
            return
        groups: dict[tuple[Cell, ...], list[int]] = defaultdict(list)
        for real in self.candidates(draft, stream):
            key = tuple(draft.truth[column][real] for column in by)
            if None not in key:
                groups[key].append(real)
        vouched = [(real, witness) for witness, *others in groups.values() for real in others]
        for real, witness in islice(stream.shuffled(vouched), self.count(draft.real_rows)):
            draft.reserved.add(witness)
            draft.hide(self.family, self.column, real, None)


class OutOfRange(Loss, frozen=True, kw_only=True, tag="out_of_range"):
    """A number outside the column's range: one of `values`, or the true one times one of `factors`."""

    family: ClassVar[str] = "outliers"
    values: tuple[int | float, ...] = ()
    factors: tuple[int, ...] = ()

    def needs(self, rule: ColumnRule) -> str | None:
        if not (is_number(rule.min) or is_number(rule.max)):
            return "a numeric `min` or `max`"
        if not self.values or not all(compare(value, rule.min, rule.max) for value in self.values):
            return "a range that every one of the fault's `values`, of which it needs one, lies outside"
        return None if rule.if_invalid == "clamp" else _invalid_policy(rule)

    def wreck(self, cell: Cell, draw: int, rule: ColumnRule) -> Cell:
        scaled = [round(cell * factor, 6) for factor in self.factors] if is_number(cell) else []
        ways = [*self.values, *(value for value in scaled if compare(value, rule.min, rule.max))]
        return ways[draw % len(ways)]


class Junk(Loss, frozen=True, kw_only=True, tag="junk"):
    """One of `values`, none of which the column's rules admit, in place of the true one."""

    family: ClassVar[str] = "invalid"
    values: Annotated[tuple[Cell, ...], Meta(min_length=1)]

    def needs(self, rule: ColumnRule) -> str | None:
        tests = [breaks for _, dimension, breaks in cell_rules(rule) if dimension == "validity"]
        if not all(any(breaks(value) for breaks in tests) for value in self.values):
            return "a rule that every one of the fault's `values` breaks"
        return _invalid_policy(rule)

    def wreck(self, cell: Cell, draw: int, rule: ColumnRule) -> Cell:
        return self.values[draw % len(self.values)]


class BrokenEmail(Loss, frozen=True, kw_only=True, tag="broken_email"):
    """An address that has lost its domain or its mailbox."""

    family: ClassVar[str] = "invalid"

    def needs(self, rule: ColumnRule) -> str | None:
        return _invalid_policy(rule) if rule.format == "email" else '`format = "email"`'

    def wreck(self, cell: Cell, draw: int, rule: ColumnRule) -> Cell:
        mailbox, _, domain = as_text(cell).partition("@")
        return (mailbox, f"{mailbox}@", f"@{domain}")[draw % 3]


class DanglingReference(Loss, frozen=True, kw_only=True, tag="dangling_reference"):
    """A reference to a key that does not exist: it has three digits more than the true one."""

    family: ClassVar[str] = "references"

    def needs(self, rule: ColumnRule) -> str | None:
        return _invalid_policy(rule) if rule.references else "`references`"

    def wreck(self, cell: Cell, draw: int, rule: ColumnRule) -> Cell:
        longer = f"{as_text(cell)}{draw % 1000:03}"
        return int(longer) if type(cell) is int else longer
