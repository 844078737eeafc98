"""The native operations. Each struct's docstring and fields are also its reference entry and its schema."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from arena.wire.cells import Cell

Count = Annotated[int, Meta(ge=0)]
Columns = Annotated[tuple[str, ...], Meta(min_length=1)]
Method = Literal["trim", "lowercase", "uppercase", "title_case", "name", "repair_encoding"]
Format = Literal["email", "date", "phone", "currency", "percentage"]
Strategy = Literal["mean", "median", "mode", "forward_fill", "backward_fill"]
Remedy = Literal["null", "absolute", "clamp", "drop_row"]
Threshold = Annotated[float, Meta(gt=0, le=1000)]
Reason = Annotated[str, Meta(max_length=200)]

SQL_TEXT = "application/sql"
_ABOUT_SQL = (
    "Joins, CTEs, windows and SQLite's text, maths and date functions work; JSON, the clock and chance do "
    "not. Also: text REGEXP pattern, regexp_extract(text, pattern[, group]), regexp_replace(text, pattern, "
    "new), edit_distance(a, b), similarity(a, b), standardize(text, method), shape(text), unaccent(text), "
    "translate(text, old, new), reverse(text), split_part(text, separator, n), round_half_away(x[, "
    "decimals]), parse_number(text[, decimal_mark]), parse_email(text), parse_phone(text, region), "
    "parse_date(text[, day_first[, latest]]), add_seconds(date, n), add_days(date, n), add_months(date, n), "
    "days_between(start, end), format_date(date, layout), and the aggregates mode(x) and median(x)"
)


class Op(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="op"):
    table: Annotated[str | None, Meta(description="Needed only where the columns do not settle it")] = None


class View(Op, frozen=True, kw_only=True, tag="view"):
    """Read rows as `[id, cell, ...]`: as many as fit in one reply, or those that fail a check."""

    offset: Count = 0
    limit: Count | None = None
    columns: Columns | None = None
    failing: Annotated[str | None, Meta(description="The id of a check")] = None


class Describe(Op, frozen=True, kw_only=True, tag="describe"):
    """Report a column's frequent values, patterns and statistics."""

    column: str


class Standardize(Op, frozen=True, kw_only=True, tag="standardize"):
    """Tidy the text in a column."""

    column: str
    method: Method


class NormalizeCategory(Op, frozen=True, kw_only=True, tag="normalize_category"):
    """Give values that differ only in case, spaces or hyphens the brief's spelling, else the commonest."""

    column: str


class ConvertType(Op, frozen=True, kw_only=True, tag="convert_type"):
    """Convert a column to a type. A value that would lose something is left as it is."""

    column: str
    to: Literal["int", "float", "str", "bool"]


class ParseDate(Op, frozen=True, kw_only=True, tag="parse_date"):
    """Rewrite the dates in a column as YYYY-MM-DD."""

    column: str
    day_first: Annotated[bool | None, Meta(description="Else the column's evidence, else the locale")] = None
    latest: Annotated[str | None, Meta(description="YYYY-MM-DD; bounds two-digit years")] = None


class StandardizeFormat(Op, frozen=True, kw_only=True, tag="standardize_format"):
    """Rewrite a column in a standard format. Currency and percentages become numbers."""

    column: str
    format: Format


class FillMissing(Op, frozen=True, kw_only=True, tag="fill_missing"):
    """Fill a column's nulls with a value, or by a strategy."""

    column: str
    value: Cell = None
    strategy: Strategy | None = None
    by: Annotated[tuple[str, ...], Meta(description="Average among the rows that agree in these")] = ()


class InferValues(Op, frozen=True, kw_only=True, tag="infer_values"):
    """Among rows that agree on `by`, give the column's nulls the value that most of them hold."""

    column: str
    by: Columns
    overwrite: Annotated[bool, Meta(description="Also replace the values that were outvoted")] = False


class ApplyFormula(Op, frozen=True, kw_only=True, tag="apply_formula"):
    """Work a column out again from the formula in the brief, wherever it is null or disagrees."""

    column: str
    overwrite: Annotated[bool, Meta(description="If false, only nulls are filled")] = True


class MapValues(Op, frozen=True, kw_only=True, tag="map_values"):
    """Replace whole values in a column."""

    column: str
    mapping: Annotated[
        dict[str, Cell] | tuple[tuple[Cell, Cell], ...],
        Meta(description="{old: new}, or [[old, new], ...] where an old value is not text"),
    ]


class ReplacePattern(Op, frozen=True, kw_only=True, tag="replace_pattern"):
    """Replace every match of an RE2 pattern in a column's text. Text that is left empty becomes null."""

    column: str
    pattern: Annotated[str, Meta(max_length=1000)]
    replacement: Annotated[str, Meta(max_length=1000, description=r"May name groups, as in \1")] = ""


class LimitRange(Op, frozen=True, kw_only=True, tag="limit_range"):
    """Deal with the numbers, or the ISO dates, that lie outside a range."""

    column: str
    min: int | float | str | None = None
    max: int | float | str | None = None
    action: Remedy = "null"


class LimitOutliers(Op, frozen=True, kw_only=True, tag="limit_outliers"):
    """Deal with the numbers that lie far from the rest of their column."""

    column: str
    method: Literal["iqr", "zscore"] = "iqr"
    threshold: Annotated[Threshold | None, Meta(description="1.5 for iqr and 3 for zscore")] = None
    action: Remedy = "null"


class RemoveDuplicates(Op, frozen=True, kw_only=True, tag="remove_duplicates"):
    """Keep one of each group of rows that are equal in every column, or in a key without nulls."""

    columns: Columns | None = None
    keep: Literal["first", "last", "none"] = "first"


class DropMissing(Op, frozen=True, kw_only=True, tag="drop_missing"):
    """Drop the rows that have a null in any column, or in any of `columns`."""

    columns: Columns | None = None


class DropRows(Op, frozen=True, kw_only=True, tag="drop_rows"):
    """Drop rows by id."""

    rows: tuple[int, ...]


class SetCells(Op, frozen=True, kw_only=True, tag="set_cells"):
    """Set single cells: all of them, or none if one is wrong."""

    cells: Annotated[tuple[tuple[int, str, Cell], ...], Meta(description="[[row id, column, value], ...]")]


class Sql(Op, frozen=True, kw_only=True, tag="sql"):
    """Run one SQLite SELECT, UPDATE or DELETE. Each table has its own name, and its row ids in `_row`."""

    query: Annotated[
        str,
        Meta(max_length=20_000, description=_ABOUT_SQL, extra_json_schema={"contentMediaType": SQL_TEXT}),
    ]


class FlagRow(Op, frozen=True, kw_only=True, tag="flag_row"):
    """Mark a row as invalid. It is also dropped if it breaks a rule for which the brief drops rows."""

    row: int
    reason: Reason = ""


class SelectTable(Op, frozen=True, kw_only=True, tag="select_table"):
    """Make a table the one that later actions go to when they name none."""

    name: str


class Help(Op, frozen=True, kw_only=True, tag="help"):
    """List the operations as text commands, or explain one."""

    topic: Annotated[str | None, Meta(description="The name of an operation")] = None


class Undo(Op, frozen=True, kw_only=True, tag="undo"):
    """Take back the last action that changed a table."""


class Submit(Op, frozen=True, kw_only=True, tag="submit"):
    """End the episode. The tables are graded as they stand."""


Reading = View | Describe
Edit = (
    Standardize
    | NormalizeCategory
    | ConvertType
    | ParseDate
    | StandardizeFormat
    | FillMissing
    | InferValues
    | MapValues
    | ReplacePattern
    | LimitRange
    | LimitOutliers
    | RemoveDuplicates
    | DropMissing
    | DropRows
    | SetCells
)
# These need the checks or the episode as well as a table.
OfEpisode = ApplyFormula | Sql | FlagRow | SelectTable | Help | Undo | Submit
Operation = Reading | Edit | OfEpisode

OPERATIONS: dict[str, type[Operation]] = {str(op.__struct_config__.tag): op for op in get_args(Operation)}
