"""`/openapi.json`. The paths are the router's own, and the schemas are those of the wire types."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from starlette.routing import BaseRoute, Route

from arena.episode.profiles import PROFILES
from arena.episode.profiles.schemas import action_types, observation_types
from arena.server.api.signatures import SIGNATURES, Signature
from arena.wire.frames import Problem, State
from arena.wire.http import Caller, HttpReply, HttpStep
from arena.wire.json_schema import Definitions, Schema
from arena.wire.openenv import Metadata

_JSON = "application/json"
_HOST_TOKEN = {"type": "http", "scheme": "bearer", "description": "The host token"}


def describe_routes(routes: Iterable[BaseRoute], about: Metadata) -> dict[str, Any]:
    """A route that `SIGNATURES` lacks is listed all the same, without its types."""
    writer = _Writer()
    paths: dict[str, dict[str, Any]] = {}
    for method, path in _endpoints(routes):
        signature = SIGNATURES.get(f"{method} {path}", Signature(""))
        paths.setdefault(path, {})[method.lower()] = writer.operation(path, signature)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Clean Arena", "description": about.description, "version": about.version},
        "paths": paths,
        "components": {"schemas": writer.types.named, "securitySchemes": {"host": _HOST_TOKEN}},
    }


def _endpoints(routes: Iterable[BaseRoute]) -> Iterator[tuple[str, str]]:
    for route in routes:
        if isinstance(route, Route):
            yield from (
                (method, route.path_format) for method in sorted(route.methods or ()) if method != "HEAD"
            )


class _Writer:
    def __init__(self) -> None:
        actions, observations = action_types(PROFILES.values()), observation_types(PROFILES.values())
        named = [kind for each in SIGNATURES.values() for kind in (*each.bodies, each.query, *each.replies)]
        self.types = Definitions(
            [*filter(None, named), *actions, *observations, Problem, Caller], "#/components/schemas/"
        )
        self.types.admit_envelope(actions)
        action, observation = self.types.any_of(actions), self.types.any_of(observations)
        # The structs leave these open, since which dialect or profile it is shows only at run time.
        self.types.inline(HttpStep)["properties"]["action"] = action
        self.types.inline(HttpReply)["properties"]["observation"] = observation
        self._wider = {
            HttpStep: {"anyOf": [self.types.of(HttpStep), action]},
            State: {"allOf": [self.types.of(State), observation]},
        }

    def operation(self, path: str, signature: Signature) -> dict[str, Any]:
        success = self._content(signature.replies) if signature.replies else {}
        success |= {media: {} for media in signature.media}
        operation: dict[str, Any] = {
            "summary": signature.summary,
            "parameters": [*_in_path(path), *self._in_query(signature.query)],
            "responses": {
                "200": {"description": "Success", "content": success},
                "default": {"description": "A refusal", "content": self._content((Problem,))},
            },
        }
        for status, (description, kind) in signature.others.items():
            content = {"content": self._content((kind,))} if kind else {}
            operation["responses"][str(status)] = {"description": description, **content}
        if signature.bodies:
            required = all(self.types.inline(kind).get("required") for kind in signature.bodies)
            operation["requestBody"] = {"required": required, "content": self._content(signature.bodies)}
        if signature.host:
            operation["security"] = [{"host": []}] if signature.host == "always" else [{}, {"host": []}]
        return operation

    def _content(self, kinds: tuple[Any, ...]) -> dict[str, Schema]:
        schemas = [self._wider.get(kind) or self.types.of(kind) for kind in kinds]
        return {_JSON: {"schema": schemas[0] if len(schemas) == 1 else {"anyOf": schemas}}}

    def _in_query(self, kind: Any) -> Iterator[dict[str, Any]]:
        fields = self.types.inline(kind) if kind else {}
        for name, schema in fields.get("properties", {}).items():
            yield {"name": name, "in": "query", "required": name in fields["required"], "schema": schema}


def _in_path(path: str) -> Iterator[dict[str, Any]]:
    for name in re.findall(r"{(\w+)}", path):
        yield {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
