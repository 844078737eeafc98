"""Rules and faults for a clean table: only the faults whose repair its own rules determine."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from arena.drops.generate.faults import AnyFault
from arena.drops.generate.faults.contacts import EmailFormat
from arena.drops.generate.faults.dates import DateFormat, SerialDate
from arena.drops.generate.faults.missing import Missing
from arena.drops.generate.faults.numbers import MOST_ZEROS, LostZeros, Negative, NumberFormat
from arena.drops.generate.faults.rows import Duplicates
from arena.drops.generate.faults.text import Case, Mojibake, Whitespace
from arena.drops.generate.faults.typos import Typo
from arena.drops.importing.rules_from_truth import infer_rule, texts_in
from arena.drops.tasks.spec import Sheet, TableSpec, column_specs
from arena.table.values.mojibake import repair_encoding
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell

_COMMON, _RARE = 0.05, 0.02
_LEAST_ROWS_A_GROUP = 4
_LEAST_GROUPS = 5
_MOST_OF_ONE_VALUE = 0.5
# A longer run of digits is an id: nobody groups it, or gives it a sign.
_LARGEST_QUANTITY = 10**9
NAME_OF_AN_ID = re.compile(r"(\b|_)(?i:id)$|[a-z]I[dD]$")
_SMALLEST_GROUPED = 10_000

Columns = Mapping[str, Sequence[Cell]]


def seeded_table(name: str, sheet: Sheet, floor: float) -> TableSpec:
    columns = sheet.by_column()
    counts = {column: texts_in(cells) for column, cells in columns.items()}
    # Only the first column is taken for a key: another may be free of repeats by chance.
    key = sheet.columns[0] if len(counts[sheet.columns[0]]) == len(sheet.rows) else None
    determinants = determinants_of(columns, counts)
    rules = [
        replace(
            _rule(column, cells, counts[column], is_key=column == key),
            determined_by=determinants.get(column, ()),
        )
        for column, cells in columns.items()
    ]
    rules = [replace(rule, if_invalid=None) if rule.determined_by else rule for rule in rules]
    distinct = len(set(map(tuple, sheet.rows))) == len(sheet.rows)
    return TableSpec(
        name=name,
        columns=column_specs(rules),
        floor=floor,
        unique=((key,) if key else (),) * distinct,
        faults=(
            *(Missing(column=r.name, share=_RARE) for r in rules if r.determined_by and r.required),
            *[Duplicates(share=_RARE)] * distinct,
            *(fault for rule in rules for fault in _disguises(rule, counts[rule.name])),
        ),
        clean=sheet,
    )


def _rule(name: str, cells: Sequence[Cell], counts: Counter[str], *, is_key: bool) -> ColumnRule:
    rule = infer_rule(name, cells, cells)
    widths = set(map(len, counts))
    if rule.type in ("integer", "number"):
        is_id = is_key or NAME_OF_AN_ID.search(name)
        is_quantity = not is_id and all(0 <= float(text) < _LARGEST_QUANTITY for text in counts)
        # Numbers that all have one width are years or codes.
        return replace(rule, min=0, if_invalid="absolute") if is_quantity and len(widths) > 1 else rule
    if len(widths) == 1 and max(widths) <= MOST_ZEROS and all(t.isascii() and t.isdigit() for t in counts):
        return replace(rule, pattern=f"[0-9]{{{max(widths)}}}", allowed=None)
    return rule


def determinants_of(columns: Columns, counts: Mapping[str, Counter[str]]) -> dict[str, tuple[str]]:
    """For each column that another fixes throughout the table, that other. None of those is fixed in turn."""
    found: dict[str, tuple[str]] = {}
    varied = [
        name
        for name, tally in counts.items()
        if tally.total() == len(columns[name]) and max(tally.values()) <= _MOST_OF_ONE_VALUE * tally.total()
    ]
    for by in sorted(varied, key=lambda name: -len(counts[name])):
        groups = len(counts[by])
        if by in found or not _LEAST_GROUPS <= groups <= len(columns[by]) // _LEAST_ROWS_A_GROUP:
            continue
        for name in varied:
            is_free = name != by and name not in found and (name,) not in found.values()
            if is_free and len(set(zip(columns[by], columns[name], strict=True))) == groups:
                found[name] = (by,)
    return found


def _disguises(rule: ColumnRule, counts: Counter[str]) -> Iterator[AnyFault]:
    """In the order in which they pile up on a cell."""
    column = rule.name
    if rule.if_invalid == "absolute":
        yield Negative(column=column, share=_RARE)
    if rule.min is not None and max(map(float, counts)) >= _SMALLEST_GROUPED:
        yield NumberFormat(column=column, share=_COMMON, styles=("grouped",))
    if rule.type == "date":
        yield DateFormat(column=column, share=_COMMON)
        yield SerialDate(column=column, share=_RARE)
    if rule.type is not None or not counts:
        return
    if rule.format == "email" and rule.case == "lowercase":
        yield EmailFormat(column=column, share=_COMMON)
    if rule.pattern and rule.pattern.startswith("[0-9]{") and any(text[0] == "0" for text in counts):
        yield LostZeros(column=column, share=_RARE)
    if rule.allowed and rule.trimmed:
        yield Typo(column=column, share=_RARE)
    if (rule.case or rule.allowed) and any(text.lower() != text.upper() for text in counts):
        yield Case(column=column, share=_COMMON)
    accented = [text for text in counts if not text.isascii()]
    if accented and all(repair_encoding(text) == text for text in accented):
        yield Mojibake(column=column, share=_RARE)
    if rule.trimmed:
        yield Whitespace(column=column, share=_COMMON)
