"""A brief's rules and policies in words, for people and language models."""

from collections.abc import Iterator, Sequence

import msgspec

from arena.wire.brief import ColumnRule, Locale, TableBrief
from arena.wire.cells import Cell

_TYPES = {
    "text": "text",
    "integer": "an integer, not text",
    "number": "a number, not text",
    "boolean": "true or false, not text",
    "date": "a date as YYYY-MM-DD",
}
_FORMATS = {"email": "an email address", "phone": "a phone number in E.164, such as +12025550143"}
_CASES = {
    "lowercase": "in lower case",
    "uppercase": "in upper case",
    "title_case": "in Title Case",
    "name": "cased as a name (O'Neill, McDonald)",
}
_IF_INVALID = {
    "null": "Make a value that cannot be mended null.",
    "absolute": "A negative value has lost its sign: take the absolute value.",
    "clamp": "Move a value that is out of range to the nearer bound.",
    "drop_row": "Drop a row whose value cannot be mended.",
}
_SCORING_2 = (
    "A right cell costs 0, an empty one where the truth has a value 0.5, and a wrong value 1. So guess only "
    "when you are more likely right than wrong, and empty a cell that is probably wrong.",
    "A surplus row costs 1, and a record that has no row left costs 1 for each graded column. The rows that "
    "remain of one record are averaged, so keeping several guesses does not pay.",
    "The score is the share of the dealt cost that you remove. A number may be written as text.",
)


def instructions(
    tables: Sequence[TableBrief], locale: Locale, *, as_written: bool, more: Sequence[str] = ()
) -> tuple[str, ...]:
    """`more` are the rules that are told only in words."""
    lines = [*(line for table in tables for line in _table(table, as_written)), *more]
    if as_written:
        lines.append(
            "Cells are graded as exact text: null is empty, and a number is its shortest text, as in 12."
        )
    else:
        order = "day" if locale.day_first else "month"
        lines.append(
            f"The source writes the {order} first in dates, and {locale.decimal!r} as its decimal mark."
        )
    if not as_written and any(rule.format == "phone" for table in tables for rule in table.columns):
        lines.append(f"A phone number without a country prefix is from the region {locale.region}.")
    if any(rule.if_missing in ("mean", "median", "mode") for table in tables for rule in table.columns):
        lines.append(
            "Take a mean, median or mode last: over the valid values, once every surplus row is gone. "
            "Halves round away from zero, and of tied modes the smallest wins."
        )
    lines.append("Leave right cells as they are: changing one, or losing a real row, counts against you.")
    return tuple(lines)


def instructions_for_version_2(tables: Sequence[TableBrief], more: Sequence[str]) -> tuple[str, ...]:
    """The brief's words under scoring version 2. `more` come after the rules of the tables."""
    lines = [
        line
        for table in tables
        for line in (_observed_table(table) if table.observed else _table(table, True))
    ]
    return (*lines, *more, *_SCORING_2)


def _observed_table(table: TableBrief) -> Iterator[str]:
    """Any cell of a source may be wrong, so no rule here says which one to believe."""
    assert table.observed
    for key in table.unique:
        yield f"{table.name}: no two records have the same {' and '.join(key) or 'cells'}."
    if table.observed.changing:
        changing = ", ".join(table.observed.changing)
        yield f"{table.name}: these may change over time, and the latest value is the true one: {changing}."
    yield f"{table.name}: the check score is 0 with fewer than {table.min_rows} rows."
    for rule in table.columns:
        if words := _described(rule, True):
            yield f"{table.name}.{rule.name}: {words}"


def _table(table: TableBrief, as_written: bool) -> Iterator[str]:
    for key in table.unique:
        shared = f"the same {' and '.join(key)}" if key else "every cell alike"
        yield f"{table.name}: rows with {shared} are one record; keep one of them."
    yield f"{table.name}: the check score is 0 with fewer than {table.min_rows} rows."
    for rule in table.columns:
        if words := rule_in_words(rule, as_written=as_written):
            yield f"{table.name}.{rule.name}: {words}"


def rule_in_words(rule: ColumnRule, *, as_written: bool = False) -> str:
    return " ".join(filter(None, [_described(rule, as_written), *_policies(rule)]))


def _described(rule: ColumnRule, as_written: bool) -> str:
    wanted = "; ".join(_requirements(rule, as_written))
    return " ".join(filter(None, [rule.description, f"Must be {wanted}." if wanted else ""]))


def _requirements(rule: ColumnRule, as_written: bool) -> Iterator[str]:
    if rule.required:
        yield "present"
    if rule.type is not None:
        yield _TYPES[rule.type].removesuffix(", not text" if as_written else "")
    if rule.tolerance is not None:
        yield f"within {rule.tolerance} of the truth"
    elif rule.decimals is not None:
        yield f"right to {rule.decimals} decimals"
    if rule.format is not None:
        yield _FORMATS[rule.format]
    if rule.pattern is not None:
        yield f"a match for {rule.pattern}"
    if rule.allowed is not None:
        yield f"one of {', '.join(map(as_json, rule.allowed))}"
    if rule.min is not None:
        yield f"at least {rule.min}"
    if rule.max is not None:
        yield f"at most {rule.max}"
    if rule.trimmed:
        yield "free of stray spaces"
    if rule.case is not None:
        yield _CASES[rule.case]
    if rule.references is not None:
        yield f"found in {'.'.join(rule.references)}"
    if rule.determined_by:
        yield f"the same in all rows with the same {' and '.join(rule.determined_by)}"
    if rule.formula is not None:
        yield f"equal to {rule.formula}"
    if rule.not_before is not None:
        yield f"no earlier than {rule.not_before}"


def _policies(rule: ColumnRule) -> Iterator[str]:
    if rule.aliases:
        meanings = (f"{as_json(alias)} is {as_json(value)}" for alias, value in rule.aliases.items())
        yield f"Other spellings: {', '.join(meanings)}."
    if rule.determined_by:
        yield "Where such rows disagree, most of them are right."
    if rule.formula is not None:
        yield "Halves round away from zero. Work out a null or invalid figure from the others;"
        yield "where valid figures disagree, it is this one that is wrong."
    if rule.not_before is not None and rule.if_invalid in ("null", "drop_row"):
        yield "A date that is too early cannot be mended."
    elif rule.not_before is not None:
        yield "Where it is earlier, the two dates have changed places."
    if rule.if_invalid is not None:
        yield _IF_INVALID[rule.if_invalid]
    if rule.if_missing == "drop_row":
        yield "Drop a row where it is null and nothing else tells the value."
    elif rule.if_missing is not None:
        filler = as_json(rule.default) if rule.if_missing == "default" else f"the column's {rule.if_missing}"
        yield f"Where it is null and nothing else tells the value, fill in {filler}."


def as_json(cell: Cell) -> str:
    return msgspec.json.encode(cell).decode()
