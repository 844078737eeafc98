"""How an operation is written as a text command. All of it follows from the operations' structs."""

from inspect import getdoc

from msgspec import inspect

from arena.episode.dialects.parse import fields_of, options_of
from arena.wire.errors import BadAction, unknown
from arena.wire.operations import OPERATIONS, SQL_TEXT

_RULES = (
    "A command is an operation's name and then its values, in the order shown or as field=value. "
    "Quote a value that holds a space, with \" or '. Separate a list with commas; "
    "write a mapping or a nested list as JSON. Any command takes table=NAME. "
    "After sql, write the statement as it is."
)


def synopsis(name: str) -> str:
    return " ".join([name, *(_placeholder(field) for field in positional_fields(name))])


def positional_fields(name: str) -> list[inspect.Field]:
    return [field for field in fields_of(OPERATIONS[name]) if field.name != "table"]


def is_statement(field: inspect.Field) -> bool:
    """Whether the field holds SQL, which runs to the end of the command and needs no quotes."""
    schema = field.type.extra_json_schema if isinstance(field.type, inspect.Metadata) else None
    return schema is not None and schema.get("contentMediaType") == SQL_TEXT


def help_on(topic: str | None) -> str:
    if topic is None:
        return "\n".join([_RULES, *(f"{synopsis(name)}: {_purpose(name)}" for name in OPERATIONS)])
    if topic not in OPERATIONS:
        raise BadAction(unknown("command", topic, OPERATIONS))
    notes = [f"{field.name}: {note}." for field in fields_of(OPERATIONS[topic]) if (note := _note(field))]
    return "\n".join([synopsis(topic), _purpose(topic), *notes])


def reference() -> str:
    """The table of commands in the manual."""
    rows = [("Command", "Does"), ("---", "---")]
    rows += [("`" + synopsis(name).replace("|", r"\|") + "`", _purpose(name)) for name in OPERATIONS]
    return "".join(f"| {command} | {purpose} |\n" for command, purpose in rows)


def _purpose(name: str) -> str:
    return " ".join((getdoc(OPERATIONS[name]) or "").split())


def _placeholder(field: inspect.Field) -> str:
    shown = "|".join(options_of(field)) or field.name.upper()
    return shown if field.required else f"[{shown}]"


def _note(field: inspect.Field) -> str | None:
    kinds = field.type.types if isinstance(field.type, inspect.UnionType) else (field.type,)
    schemas = [kind.extra_json_schema or {} for kind in kinds if isinstance(kind, inspect.Metadata)]
    return next((schema["description"] for schema in schemas if "description" in schema), None)
