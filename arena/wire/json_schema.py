"""JSON Schemas for sets of wire types that no one tag tells apart, such as the actions of every dialect."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from arena.wire.http import Envelope

Schema = dict[str, Any]


class Definitions:
    """The schemas of some types, with the definitions that they share under `prefix`."""

    def __init__(self, kinds: Iterable[Any], prefix: str = "#/$defs/") -> None:
        distinct = list(dict.fromkeys(kinds))
        schemas, named = msgspec.json.schema_components(distinct, ref_template=prefix + "{name}")
        self.named: dict[str, Schema] = _without_boolean_items(named)
        self._schemas: dict[Any, Schema] = dict(zip(distinct, schemas, strict=True))

    def of(self, kind: Any) -> Schema:
        return self._schemas[kind]

    def any_of(self, kinds: Iterable[Any]) -> Schema:
        return {"type": "object", "anyOf": [self.of(kind) for kind in kinds]}

    def inline(self, kind: type[Struct]) -> Schema:
        """The definition itself, so a change to it shows wherever the type is referred to."""
        return self.named[self.of(kind)["$ref"].rpartition("/")[2]]

    def admit_envelope(self, actions: Iterable[type[Struct]]) -> None:
        """Actions refuse unknown fields, but what rides along is taken off before they are read."""
        riders = Definitions([Envelope]).inline(Envelope)["properties"]
        for kind in actions:
            self.inline(kind)["properties"] |= riders

    def standalone(self, title: str, kinds: list[type[Struct]]) -> Schema:
        """One document. Its root is no `$ref`, which some of OpenEnv's tools do not follow."""
        root = self.inline(kinds[0]) if len(kinds) == 1 else self.any_of(kinds)
        rest = {name: schema for name, schema in self.named.items() if schema is not root}
        return {**root, "title": title, "$defs": rest}


def _without_boolean_items(schema: Any) -> Any:
    """A tuple's `items: false` says no more than its `maxItems`, and some OpenAPI parsers refuse it."""
    if isinstance(schema, list):
        return list(map(_without_boolean_items, schema))
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without_boolean_items(value)
        for key, value in schema.items()
        if key != "items" or value is not False
    }
