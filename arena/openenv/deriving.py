"""Pydantic models from wire structs, so that no field is written down twice."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from types import GenericAlias, UnionType
from typing import Any, Literal, Union, cast, get_args, get_origin

from msgspec import Struct, inspect
from pydantic import BaseModel, Field, create_model

_PLAIN: dict[type[inspect.Type], Any] = {
    inspect.AnyType: Any,
    inspect.NoneType: type(None),
    inspect.BoolType: bool,
    inspect.IntType: int,
    inspect.FloatType: float,
    inspect.StrType: str,
}


class _Field(Struct, frozen=True):
    name: str
    annotation: Any
    required: bool
    description: str | None = None


def merged_model(name: str, base: Any, kinds: Sequence[type[Struct]], doc: str) -> Any:
    """A subclass of `base` with all these structs' fields. Those not always there default to None."""
    found: dict[str, list[_Field]] = defaultdict(list)
    for kind in kinds:
        for field in _fields(kind):
            found[field.name].append(field)
    definitions: dict[str, Any] = {}
    for field_name, fields in found.items():
        annotation = _union(field.annotation for field in fields)
        descriptions = {field.description for field in fields}
        description = descriptions.pop() if len(descriptions) == 1 else None
        if sum(field.required for field in fields) == len(kinds):
            definitions[field_name] = annotation, Field(description=description)
        else:
            definitions[field_name] = annotation | None, Field(None, description=description)
    return create_model(name, __base__=base, __doc__=doc, __module__="arena.openenv.models", **definitions)


def _fields(kind: type[Struct]) -> Iterator[_Field]:
    info = cast(inspect.StructType, inspect.type_info(kind))
    if info.tag_field is not None:
        yield _Field(info.tag_field, _literal((info.tag,)), required=True)
    for field in info.fields:
        notes = field.type.extra_json_schema if isinstance(field.type, inspect.Metadata) else None
        yield _Field(
            field.encode_name, _annotation(field.type), field.required, (notes or {}).get("description")
        )


def _annotation(kind: inspect.Type) -> Any:
    """Bounds and lengths are left to the server, whose refusals say how to mend an action."""
    match kind:
        case inspect.Metadata():
            return _annotation(kind.type)
        case inspect.UnionType():
            return _union(map(_annotation, kind.types))
        case inspect.LiteralType():
            return _literal(kind.values)
        case inspect.StructType():
            return _nested_model(kind.cls)
        case inspect.DictType():
            return GenericAlias(dict, (_annotation(kind.key_type), _annotation(kind.value_type)))
        case inspect.TupleType():
            return GenericAlias(tuple, tuple(map(_annotation, kind.item_types)))
        case inspect.CollectionType():
            return GenericAlias(list, _annotation(kind.item_type))
        case _:
            return _PLAIN[type(kind)]


@cache
def _nested_model(kind: type[Struct]) -> Any:
    return merged_model(kind.__name__, BaseModel, [kind], kind.__doc__ or "")


def _literal(values: tuple[Any, ...]) -> Any:
    return cast(Any, Literal)[values]


def _union(annotations: Iterable[Any]) -> Any:
    """Literals become one, so that a wrong value gets one error, which lists the right ones."""
    members = [member for each in annotations for member in (get_args(each) if _is_union(each) else [each])]
    values = tuple(value for each in members if get_origin(each) is Literal for value in get_args(each))
    others = [each for each in members if get_origin(each) is not Literal]
    return reduce(operator.or_, [_literal(values), *others] if values else others)


def _is_union(annotation: Any) -> bool:
    return get_origin(annotation) in (Union, UnionType)
