"""The brief: all that an agent is told about a drop."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from arena.wire.cells import Cell

Name = Annotated[str, Meta(min_length=1)]


class Locale(Struct, frozen=True, forbid_unknown_fields=True):
    """How the source wrote things, for values that do not settle it themselves."""

    day_first: bool = False
    decimal: Literal[".", ","] = "."
    region: Annotated[str, Meta(pattern="^[A-Z]{2}$", description="Of phone numbers without a prefix")] = "US"


class ColumnRule(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a clean column looks like, and what to do with a value that cannot be recovered."""

    name: Name
    description: str = ""
    type: Literal["text", "integer", "number", "boolean", "date"] | None = None
    required: bool = False
    format: Literal["email", "phone"] | None = None
    pattern: Annotated[str, Meta(description="RE2; must match the whole value")] | None = None
    allowed: tuple[Cell, ...] | None = None
    aliases: Annotated[dict[str, Cell], Meta(description="Other spellings, and what each means")] | None = (
        None
    )
    min: int | float | str | None = None
    max: int | float | str | None = None
    decimals: Annotated[int, Meta(ge=0, le=12)] | None = None
    trimmed: bool = False
    case: Literal["lowercase", "uppercase", "title_case", "name"] | None = None
    references: Annotated[tuple[Name, Name], Meta(description="[table, column]")] | None = None
    determined_by: Annotated[tuple[Name, ...], Meta(description="Rows that agree there agree here")] = ()
    formula: Annotated[str, Meta(max_length=200, description="Arithmetic on the row's columns")] | None = None
    not_before: Annotated[Name, Meta(description="A column whose date is never later")] | None = None
    if_invalid: Literal["null", "absolute", "clamp", "drop_row"] | None = None
    if_missing: Literal["mean", "median", "mode", "default", "drop_row"] | None = None
    default: Cell = None
    tolerance: Annotated[float, Meta(gt=0, description="A number this near the truth is right")] | None = None


class Series(Struct, frozen=True, forbid_unknown_fields=True):
    """The records that agree in `within` are one series, in the order of `along`."""

    along: Name
    within: tuple[Name, ...] = ()


class Observed(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The table's rows are reports from sources, and several may be about one record."""

    source: Annotated[str, Meta(description="The column that names a row's source. It is not graded")]
    entered: Annotated[str, Meta(description="The column with its time of entry. It is not graded")]
    changing: Annotated[
        tuple[str, ...], Meta(description="Columns that change over time; the latest value is the true one")
    ] = ()
    series: Series | None = None


class TableBrief(Struct, frozen=True, kw_only=True):
    name: str
    min_rows: Annotated[int, Meta(description="The floor: with fewer rows the check score is 0")]
    columns: tuple[ColumnRule, ...]
    unique: Annotated[
        tuple[tuple[str, ...], ...], Meta(description="Keys; an empty one is the whole row")
    ] = ()
    observed: Observed | UnsetType = UNSET

    def graded(self) -> list[ColumnRule]:
        """The rules of the columns that are compared with the truth."""
        ungraded = (self.observed.source, self.observed.entered) if self.observed else ()
        return [rule for rule in self.columns if rule.name not in ungraded]

    def rule(self, column: str) -> ColumnRule:
        return next(rule for rule in self.columns if rule.name == column)


class Brief(Struct, frozen=True, kw_only=True):
    description: str
    instructions: Annotated[tuple[str, ...], Meta(description="The rules and policies, in words")] = ()
    compare: Annotated[Literal["typed", "text", "value"], Meta(description="How cells are graded")] = "typed"
    locale: Locale = Locale()
    tables: tuple[TableBrief, ...]
    scoring: Annotated[Literal[2], Meta(description="The scoring version, unless it is 1")] | UnsetType = (
        UNSET
    )

    def table(self, name: str) -> TableBrief:
        return next(table for table in self.tables if table.name == name)
