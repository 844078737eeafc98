"""JSON and JSON Lines."""

import json
import re
from collections import Counter
from typing import TypeGuard

from arena.table.files.decoding import line_at
from arena.table.files.grid import Grid, Record, Source, counted, listed, quoted
from arena.table.files.layout import from_named_rows, lay_out
from arena.table.files.stored import Digits
from arena.table.files.values import cell_text

Object = dict[str, object]

_SPACE = re.compile(r"[\s\ufeff]*")
_ESCAPES = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)", re.IGNORECASE)


class _RepeatedKey(Exception):
    pass


def read_json(text: str, source: Source) -> Grid:
    source.options.limits.check_nesting(text.encode(errors="replace"), source.name)
    source.options.limits.check_cells(text.count("{") + text.count("["), text.count(","), source.name)
    _refuse_half_characters(text, source)
    try:
        documents = _documents(text, source)
        source.unit = "record"
        if len(documents) > 1 or source.name.lower().endswith((".jsonl", ".ndjson")):
            whole = len(documents) == 1 and _are_objects(documents[0])
            return _from_value(documents[0] if whole else documents, source)
        return _from_value(documents[0], source)
    except RecursionError:
        raise source.refusal("the JSON is nested too deeply") from None


def _refuse_half_characters(text: str, source: Source) -> None:
    for escape in _ESCAPES.finditer(text):
        if escape[1]:
            raise source.refusal(f"{escape[0]} is only half of a character", line_at(text, escape.start()))


def _documents(text: str, source: Source) -> list[object]:
    decoder = json.JSONDecoder(
        parse_int=Digits, parse_float=Digits, parse_constant=Digits, object_pairs_hook=_unique_keys
    )
    documents: list[object] = []
    offset = _after_space(text, 0)
    while offset < len(text):
        try:
            document, end = decoder.raw_decode(text, offset)
        except json.JSONDecodeError as error:
            start, fault = line_at(text, offset), line_at(text, error.pos)
            within = f", in the value that starts at line {start}" if documents and start != fault else ""
            raise source.refusal(f"not valid JSON{within}: {_fault(error)}", fault) from None
        except _RepeatedKey as error:
            message = (
                f"an object that starts here or below has the key {quoted(str(error))} twice; rename one"
            )
            raise source.refusal(message, line_at(text, offset)) from None
        documents.append(document)
        offset = _after_space(text, end)
    return documents


def _fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not rest:
        return "the file ends too soon"
    if before.endswith(",") and rest[0] in "]}":
        return f"a comma before the closing {rest[0]}; remove it"
    return f"{error.msg.removesuffix(' at')} at {quoted(rest.splitlines()[0], 20)}"


def _after_space(text: str, offset: int) -> int:
    space = _SPACE.match(text, offset)
    return space.end() if space else offset


def _unique_keys(pairs: list[tuple[str, object]]) -> Object:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return result


def _from_value(value: object, source: Source) -> Grid:
    if isinstance(value, dict):
        return _from_object(value, source)
    if not isinstance(value, list):
        raise source.refusal("expected a list of records, and found a single value")
    if not value:
        raise source.refusal("the list of records is empty")
    if _are_objects(value):
        return _from_records(value, source)
    if _are_lists(value):
        return lay_out([Record(n, list(map(cell_text, row))) for n, row in enumerate(value, 1)], source)
    kind = list if isinstance(value[0], list) else dict
    number, stray = next((n, item) for n, item in enumerate(value, 1) if not isinstance(item, kind))
    expected = "a list" if kind is list else "an object"
    raise source.refusal(f"expected {expected}, and found {quoted(cell_text(stray) or 'null')}", number)


def _from_records(records: list[Object], source: Source) -> Grid:
    names = list(dict.fromkeys(key for record in records for key in record))
    source.options.limits.check_cells(len(records), len(records) * len(names), source.name)
    if partial := [quoted(name) for name in names if any(name not in record for record in records)]:
        source.note(f"read as empty where a record lacks the key: {listed(partial)}")
    return from_named_rows(names, [[cell_text(r.get(name)) for name in names] for r in records], source)


def _from_object(value: Object, source: Source) -> Grid:
    names, rows = value.get("columns"), value.get("rows", value.get("data"))
    if isinstance(names, list) and (rows == [] or _are_lists(rows)):
        _note_other_keys(value, ["columns", "rows" if "rows" in value else "data"], source)
        return _from_columns_and_rows(names, rows if _are_lists(rows) else [], source)
    if tables := _nested_tables(value):
        path = _choose_table(list(tables), source)
        source.note(f"read the records under {quoted(path)}, and nothing else in the file")
        return _from_records(tables[path], source)
    parts = list(value.values())
    if _are_lists(parts):
        return _from_columns(list(value), parts, source)
    if _are_objects(parts):
        return _from_labelled(dict(zip(value, parts, strict=True)), source)
    return _from_records([value], source)


def _from_columns_and_rows(names: list[object], rows: list[list[object]], source: Source) -> Grid:
    for number, row in enumerate(rows, 1):
        if len(row) != len(names):
            raise source.refusal(f"{counted(len(row), 'cell')} where 'columns' has {len(names)}", number)
    cells = [list(map(cell_text, row)) for row in rows]
    return from_named_rows([cell_text(name) or "" for name in names], cells, source)


def _from_columns(names: list[str], columns: list[list[object]], source: Source) -> Grid:
    for name, column in zip(names, columns, strict=True):
        if len(column) != len(columns[0]):
            raise source.refusal(
                f"column {quoted(name)} has {counted(len(column), 'value')} "
                f"where {quoted(names[0])} has {len(columns[0])}"
            )
    return from_named_rows(names, [list(map(cell_text, row)) for row in zip(*columns, strict=True)], source)


def _from_labelled(parts: dict[str, Object], source: Source) -> Grid:
    """An object of objects, as pandas writes by default. The level whose keys are numbers holds the rows."""
    inner = list(dict.fromkeys(key for part in parts.values() for key in part))
    inner_numbered, outer_numbered = all(map(str.isdigit, inner)), all(map(str.isdigit, parts))
    if inner_numbered == outer_numbered:
        raise source.refusal("cannot tell rows from columns in an object of objects; save a list of records")
    source.note("skipped the numbers that label the rows")
    if outer_numbered:
        return _from_records(list(parts.values()), source)
    return _from_columns(list(parts), [[part.get(key) for key in inner] for part in parts.values()], source)


def _nested_tables(value: Object) -> dict[str, list[Object]]:
    """Every list of records in an object, by its dotted path."""
    tables: dict[str, list[Object]] = {}
    for key, item in value.items():
        if _are_objects(item):
            tables[key] = item
        elif isinstance(item, dict):
            tables |= {f"{key}.{path}": table for path, table in _nested_tables(item).items()}
    return tables


def _choose_table(paths: list[str], source: Source) -> str:
    if source.options.sheet in paths:
        return source.options.sheet
    if len(paths) == 1 and source.options.sheet is None:
        return paths[0]
    wanted = source.options.sheet
    cause = "there are two tables or more" if wanted is None else f"no list of records {quoted(wanted)}"
    raise source.refusal(f"{cause}; {source.sheet_advice(paths)}")


def _note_other_keys(value: Object, read: list[str], source: Source) -> None:
    if others := [quoted(key) for key in value if key not in read]:
        source.note(f"skipped the keys beside the table: {listed(others)}")


def _are_objects(value: object) -> TypeGuard[list[Object]]:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _are_lists(value: object) -> TypeGuard[list[list[object]]]:
    return isinstance(value, list) and bool(value) and all(isinstance(item, list) for item in value)
