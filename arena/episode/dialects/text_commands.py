"""The `commands` dialect: one native operation as a line of text."""

import json
import math
import re
from collections.abc import Sequence

from msgspec import inspect

from arena.episode.actions import as_json
from arena.episode.dialects.command_syntax import is_statement, positional_fields, synopsis
from arena.episode.dialects.parse import fields_of, options_of, read_operation, types_of
from arena.episode.state import Episode
from arena.wire.dialects import CommandAction
from arena.wire.errors import ArenaError, BadAction, one_line, quoted, unknown
from arena.wire.operations import OPERATIONS, Operation

_SPACE = re.compile(r"\s*")
_KEY = re.compile(r"([A-Za-z_]\w*+)=")
_WORD = re.compile(r"\S+")
_REST = re.compile(r".*", re.DOTALL)
_ITEM = re.compile(r"[^\s,]+")
_COMMA = re.compile(r"\s*+,\s*+")
# A backslash is itself, so that a pattern needs no escaping. A doubled quote is one quote.
_QUOTED = re.compile(r""""(?:[^"]|"")*+"|'(?:[^']|'')*+'""")
_SCALAR = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null")

_LISTS = (inspect.VarTupleType, inspect.DictType)
_TEXT = (inspect.StrType, inspect.LiteralType, inspect.NoneType)


def translate(action: CommandAction, episode: Episode) -> Sequence[Operation]:
    return [parse(action.command)]


def parse(command: str) -> Operation:
    line = _Line(command)
    name = _name(line.take(_WORD))
    values: dict[str, object] = {}
    while line.has_more():
        field = _next_field(name, line, values)
        values[field.name] = _value(field, line)
        if line.peek(_WORD):
            raise BadAction(f"Expected a space before {quoted(line.rest)}.")
    if missing := [
        each.name for each in positional_fields(name) if each.required and each.name not in values
    ]:
        raise BadAction(f"{name} needs its {' and '.join(missing)}. Write: {synopsis(name)}")
    try:
        return read_operation(as_json({"op": name, **values}))
    except ArenaError as error:
        raise BadAction(error.message) from None


def first_word(command: str) -> str:
    return _Line(command).take(_WORD)


class _Line:
    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self.at = 0

    @property
    def rest(self) -> str:
        return self.text[self.at :]

    def peek(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        return match[0] if match else ""

    def take(self, pattern: re.Pattern[str]) -> str:
        taken = self.peek(pattern)
        self.at += len(taken)
        return taken

    def starts_with(self, *characters: str) -> bool:
        return self.text.startswith(characters, self.at)

    def has_more(self) -> bool:
        self.take(_SPACE)
        return self.at < len(self.text)


def _name(word: str) -> str:
    if not word:
        raise BadAction("The command is empty. Send `help` for the list.")
    if (name := word.lower()) in OPERATIONS:
        return name
    for meant in OPERATIONS:
        if any(name in options_of(field) for field in positional_fields(meant)):
            raise BadAction(f"There is no command {quoted(word)}. Did you mean: {synopsis(meant)}?")
    raise BadAction(unknown("command", word, OPERATIONS))


def _next_field(name: str, line: _Line, values: dict[str, object]) -> inspect.Field:
    if key := line.take(_KEY)[:-1]:
        fields = {field.name: field for field in fields_of(OPERATIONS[name])}
        if key not in fields:
            raise BadAction(f"{unknown('field', key, fields)} Quote a value that holds `=`.")
        if key in values:
            raise BadAction(f"`{key}` is given twice. Write: {synopsis(name)}")
        return fields[key]
    unfilled = [field for field in positional_fields(name) if field.name not in values]
    if not unfilled:
        raise BadAction(
            f"{quoted(line.rest)} is left over. Quote a value that holds a space. Write: {synopsis(name)}"
        )
    if unfilled[0].required:
        return unfilled[0]
    # `fill_missing age median` names a strategy, and does not fill in the word.
    word = line.peek(_WORD).lower()
    return next((field for field in unfilled if word in options_of(field)), unfilled[0])


def _value(field: inspect.Field, line: _Line) -> object:
    if is_statement(field) and not line.starts_with('"', "'"):
        return line.take(_REST)
    kinds = types_of(field.type)
    if options := options_of(field):
        word = _scalar(line, _WORD, as_text=True)
        if str(word).lower() not in options:
            raise BadAction(unknown(field.name, word, options))
        return str(word).lower()
    if not any(isinstance(kind, _LISTS) for kind in kinds):
        return _scalar(line, _WORD, as_text=all(isinstance(kind, _TEXT) for kind in kinds))
    if line.starts_with("[", "{"):
        return _json(line)
    of_text = any(
        isinstance(kind, inspect.VarTupleType) and isinstance(kind.item_type, inspect.StrType)
        for kind in kinds
    )
    items = [_scalar(line, _ITEM, as_text=of_text)]
    while line.take(_COMMA):
        items.append(_scalar(line, _ITEM, as_text=of_text))
    return items


def _scalar(line: _Line, bare: re.Pattern[str], *, as_text: bool) -> object:
    if line.starts_with('"', "'"):
        if not (text := line.take(_QUOTED)):
            raise BadAction(f"The quote that opens {quoted(line.rest)} is never closed.")
        return text[1:-1].replace(text[0] * 2, text[0])
    if not (word := line.take(bare)):
        raise BadAction(f'A value is missing after {quoted(line.text[: line.at][-40:])}. Empty text is "".')
    return _decoder.decode(word) if not as_text and _SCALAR.fullmatch(word) else word


def _json(line: _Line) -> object:
    try:
        value, line.at = _decoder.raw_decode(line.text, line.at)
    except (ValueError, RecursionError) as error:
        raise BadAction(f"{quoted(line.rest)} is not JSON: {one_line(error)}.") from None
    return value


def _finite(written: str) -> float:
    if not math.isfinite(number := float(written)):
        raise BadAction(f"A number must be finite, and {quoted(written)} is not. Use null for a missing one.")
    return number


# The standard library's, since only it can stop at the end of a value.
_decoder = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
