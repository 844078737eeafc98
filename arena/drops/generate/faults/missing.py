"""Faults that destroy a value."""

from typing import Annotated, ClassVar

from msgspec import Meta

from arena.checks.cells import validity_of
from arena.drops.column_rules import Rule
from arena.drops.generate.faults.base import Loss
from arena.table.ranges import compare
from arena.wire.cells import Cell, as_text, is_number


class Missing(Loss, frozen=True, kw_only=True, tag="missing"):
    """A null."""

    family: ClassVar[str] = "missing"
    blank: ClassVar[bool] = True

    def policy_needed(self, rule: Rule) -> str | None:
        return None if rule.if_missing else "`if_missing`, or a rule by which other cells tell it"

    def wreck(self, cell: Cell, draw: int, rule: Rule) -> Cell:
        return None


class DisguisedNull(Loss, frozen=True, kw_only=True, tag="disguised_null"):
    """One of `values` where a null is meant. The brief lists them."""

    family: ClassVar[str] = "disguised_nulls"
    blank: ClassVar[bool] = True
    values: Annotated[tuple[Cell, ...], Meta(min_length=1)] = ("N/A", "null", "-", "?")

    def needs(self, rule: Rule) -> str | None:
        meant = {as_text(value).casefold() for value in (*(rule.allowed or ()), *(rule.aliases or ()))}
        clash = any(as_text(value).casefold() in meant for value in self.values)
        return "`allowed` and `aliases` without any of the fault's `values`" if clash else None

    def policy_needed(self, rule: Rule) -> str | None:
        return "`if_missing`" if rule.required and rule.if_missing is None else None

    def wreck(self, cell: Cell, draw: int, rule: Rule) -> Cell:
        return self.values[draw % len(self.values)]


class OutOfRange(Loss, frozen=True, kw_only=True, tag="out_of_range"):
    """A number outside the column's range: one of `values`, or the true one times one of `factors`."""

    family: ClassVar[str] = "outliers"
    values: tuple[int | float, ...] = ()
    factors: tuple[int, ...] = ()

    def needs(self, rule: Rule) -> str | None:
        if not (is_number(rule.min) or is_number(rule.max)):
            return "a numeric `min` or `max`"
        if not self.values or not all(compare(value, rule.min, rule.max) for value in self.values):
            return "a range that every one of the fault's `values`, of which it needs one, lies outside"
        return None

    def policy_needed(self, rule: Rule) -> str | None:
        return None if rule.if_invalid == "clamp" else Loss.policy_needed(self, rule)

    def wreck(self, cell: Cell, draw: int, rule: Rule) -> Cell:
        scaled = [round(cell * factor, 6) for factor in self.factors] if is_number(cell) else []
        ways = [*self.values, *(value for value in scaled if compare(value, rule.min, rule.max))]
        return ways[draw % len(ways)]


class Junk(Loss, frozen=True, kw_only=True, tag="junk"):
    """One of `values`, none of which the column's rules admit, in place of the true one."""

    family: ClassVar[str] = "invalid"
    values: Annotated[tuple[Cell, ...], Meta(min_length=1)]

    def needs(self, rule: Rule) -> str | None:
        admitted = any(map(validity_of(rule), self.values))
        return "a rule that every one of the fault's `values` breaks" if admitted else None

    def wreck(self, cell: Cell, draw: int, rule: Rule) -> Cell:
        return self.values[draw % len(self.values)]


class BrokenEmail(Loss, frozen=True, kw_only=True, tag="broken_email"):
    """An address that has lost its domain or its mailbox."""

    family: ClassVar[str] = "invalid"

    def needs(self, rule: Rule) -> str | None:
        return None if rule.format == "email" else '`format = "email"`'

    def wreck(self, cell: Cell, draw: int, rule: Rule) -> Cell:
        mailbox, _, domain = as_text(cell).partition("@")
        return (mailbox, f"{mailbox}@", f"@{domain}")[draw % 3]


class DanglingReference(Loss, frozen=True, kw_only=True, tag="dangling_reference"):
    """A reference to a key that does not exist: it has more digits than a serial key of any table."""

    family: ClassVar[str] = "references"

    def needs(self, rule: Rule) -> str | None:
        return None if rule.references else "`references`"

    def wreck(self, cell: Cell, draw: int, rule: Rule) -> Cell:
        # Serial keys rise by at most 3 from under twice their start, over at most ten million rows.
        written = as_text(cell)
        digits = max(3, 9 - sum(map(str.isdigit, written)))
        longer = f"{written}{draw % 10**digits:0{digits}}"
        return int(longer) if type(cell) is int else longer
