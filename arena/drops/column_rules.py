"""All that is true of a column: its `ColumnRule`, and what the brief tells only in words.

What is told only in words makes no check, so a table can break it and still pass every one.
"""

from collections import Counter
from collections.abc import Iterator
from string import Formatter
from typing import Annotated, Literal

from msgspec import Meta, Struct

from arena.checks.formula import formula_of
from arena.checks.words import as_json, rule_in_words
from arena.table.memo import once
from arena.wire.brief import ColumnRule, Name
from arena.wire.cells import Cell, as_text

Factor = Annotated[float, Meta(ge=-1e6, le=1e6)]
DerivedFrom = Literal["copy_of", "formula", "composed", "peers"]
Withheld = Literal["aliases", "allowed", "case", "determined_by", "formula", "pattern"]


class Habit(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    """Something that one source does to a column in every one of its rows."""

    where: Annotated[tuple[Name, Cell], Meta(description="[column, value]")]

    def effect(self) -> str:
        raise NotImplementedError


class Scaled(Habit, frozen=True, kw_only=True, tag="scaled"):
    factor: Factor

    def __post_init__(self) -> None:
        if abs(self.factor) < 1e-6 or self.factor == 1:
            raise ValueError("Expected a `factor` other than 0 and 1")

    def effect(self) -> str:
        if self.factor == -1:
            return "have it with the opposite sign"
        return f"have it on another scale, at {as_text(self.factor)} times the true value"


class DayMonth(Habit, frozen=True, kw_only=True, tag="day_month"):
    def effect(self) -> str:
        return "were imported with its day and month exchanged, wherever the day is 12 or less"


class Crossed(Habit, frozen=True, kw_only=True, tag="crossed"):
    other: Name

    def effect(self) -> str:
        return f"have it and {self.other} in each other's place"


class CopyOf(Struct, frozen=True, forbid_unknown_fields=True):
    """`column` of the row of an earlier `table` whose `on` equals this row's `key`."""

    table: Name
    column: Name
    key: Name
    on: Name


class Composed(Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    slug: bool = False

    def __post_init__(self) -> None:
        if any(spec or conversion for _, _, spec, conversion in Formatter().parse(self.text)):
            raise ValueError("Expected only plain `{column}` fields in `text`")


class Trust(Struct, frozen=True, forbid_unknown_fields=True):
    """Which copy of a record is right: the first in `order` of its `by`, or with none, the greatest."""

    by: Name
    order: tuple[Cell, ...] = ()


class Rule(ColumnRule, frozen=True, kw_only=True, dict=True):
    in_words: Annotated[tuple[Withheld, ...], Meta(description="Keys that are told only in words")] = ()
    null_marks: tuple[Cell, ...] = ()
    units: dict[Name, Annotated[float, Meta(ge=1e-6, le=1e6)]] | None = None
    habits: tuple[Scaled | DayMonth | Crossed, ...] = ()
    copy_of: CopyOf | None = None
    composed: Composed | None = None
    trust: Trust | None = None

    @once
    def aliases_of(self) -> dict[Cell, list[str]]:
        """The other spellings of each value that has some."""
        spellings: dict[Cell, list[str]] = {}
        for alias, meaning in (self.aliases or {}).items():
            spellings.setdefault(meaning, []).append(alias)
        return spellings

    @once
    def told_apart_by_case(self) -> set[str]:
        """In lower case, the allowed values that differ from another in nothing else."""
        spellings = Counter(str(value).lower() for value in self.allowed or ())
        return {lowered for lowered, count in spellings.items() if count > 1}

    def published(self) -> ColumnRule:
        """The part that goes into the brief as data."""
        keys = (key for key in ColumnRule.__struct_fields__ if key not in self.in_words)
        return ColumnRule(**{key: getattr(self, key) for key in keys})

    def sentences(self, table: str) -> dict[str, str]:
        """For each key that is told only in words, the line of the brief that tells it."""
        return {key: f"{table}.{self.name}: {words}" for key, words in self._words() if words}

    def derivation(self) -> tuple[DerivedFrom, tuple[str, ...]] | None:
        """How other columns of its row fix this one, and which they are."""
        if self.copy_of is not None:
            return "copy_of", (self.copy_of.key,)
        if formula := formula_of(self):
            return "formula", formula.inputs
        if self.composed is not None:
            fields = Formatter().parse(self.composed.text)
            return "composed", tuple(name for _, name, _, _ in fields if name is not None)
        return ("peers", self.determined_by) if self.determined_by else None

    def sources(self) -> list[str]:
        """The columns that say where a row came from, and so how to take this one."""
        return [*(habit.where[0] for habit in self.habits), *([self.trust.by] if self.trust else [])]

    def _words(self) -> Iterator[tuple[str, str]]:
        for key in self.in_words:
            yield key, rule_in_words(ColumnRule(name=self.name, **{key: getattr(self, key)}))
        if self.null_marks:
            yield "null_marks", f"These stand for a null: {', '.join(map(as_json, self.null_marks))}."
        if self.units:
            worth = ", ".join(f"1 {unit} is {as_text(factor)}" for unit, factor in self.units.items())
            yield "units", f"Convert a value that names its unit to a bare number: {worth}."
        yield "habits", " ".join(map(_habit_words, self.habits))
        if copy := self.copy_of:
            row = f"the row of {copy.table} whose {copy.on} is this row's {copy.key}"
            yield "copy_of", f"It is the {copy.column} of {row}. Where it is not, this cell is wrong."
        if self.composed:
            how = ", each part in lower case without accents, spaces or apostrophes" * self.composed.slug
            yield "composed", f"It is {self.composed.text}{how}. Where it is not, this cell is wrong."
        if self.trust:
            yield "trust", _trust_words(self.trust)


def _habit_words(habit: Habit) -> str:
    return f"Rows whose {habit.where[0]} is {as_json(habit.where[1])} {habit.effect()}; put that right."


def _trust_words(trust: Trust) -> str:
    best = f"the one with the latest {trust.by}"
    if trust.order:
        best = f"the one whose {trust.by} comes first in {', '.join(map(as_json, trust.order))}"
    return (
        f"Of a record's rows that have a value here, {best} is right. "
        f"The row that you keep takes that value, and keeps its own {trust.by}."
    )
