"""`/openapi.json`. It is written from the endpoints' declarations and the wire types."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from starlette.routing import BaseRoute

from arena.episode.profiles import PROFILES
from arena.episode.profiles.schemas import action_types, observation_types
from arena.server.api.endpoint import Access, Endpoint, EndpointRoute
from arena.wire.frames import Problem, State
from arena.wire.http import Caller, HttpReply, HttpStep
from arena.wire.json_schema import Definitions, Schema
from arena.wire.openenv import Metadata

_JSON = "application/json"
_HOST_TOKEN = {"type": "http", "scheme": "bearer", "description": "The host token"}
_SCHEMES = {
    "host": _HOST_TOKEN,
    "entrant": _HOST_TOKEN | {"description": "An entrant's token"},
    "runner": _HOST_TOKEN | {"description": "A runner token"},
}
_SECURITY: dict[Access, list[dict[str, Any]]] = {
    "host": [{"host": []}],
    "entrant": [{"entrant": []}],
    "runner": [{"runner": []}, {"host": []}],
    "more_for_host": [{}, {"host": []}],
    "published": [{}, {"host": []}],
}


def describe_routes(routes: Iterable[BaseRoute], about: Metadata) -> dict[str, Any]:
    """Return the OpenAPI document of every declared endpoint among `routes`."""
    endpoints = [route.declared for route in routes if isinstance(route, EndpointRoute)]
    writer = _Writer(endpoints)
    paths: dict[str, dict[str, Any]] = {}
    for endpoint in endpoints:
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = writer.operation(endpoint)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Clean Arena", "description": about.description, "version": about.version},
        "paths": paths,
        "components": {"schemas": writer.types.named, "securitySchemes": _SCHEMES},
    }


class _Writer:
    def __init__(self, endpoints: list[Endpoint]) -> None:
        actions, observations = action_types(PROFILES.values()), observation_types(PROFILES.values())
        named = [kind for each in endpoints for kind in (each.body, each.query, each.reply)]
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

    def operation(self, endpoint: Endpoint) -> dict[str, Any]:
        success = self._content(endpoint.reply) if endpoint.reply else {}
        success |= {media: {} for media in endpoint.media}
        responses: dict[str, dict[str, Any]] = {
            "200": {"description": "Success", "content": success},
            "default": {"description": "A refusal", "content": self._content(Problem)},
        }
        for status, (description, kind) in endpoint.other_replies.items():
            responses[str(status)] = {"description": description}
            if kind:
                responses[str(status)]["content"] = self._content(kind)
        operation: dict[str, Any] = {
            "summary": endpoint.summary,
            "parameters": [*_in_path(endpoint.path), *self._in_query(endpoint.query)],
            "responses": responses,
        }
        if endpoint.body and endpoint.method != "GET":
            required = bool(self.types.inline(endpoint.body).get("required"))
            operation["requestBody"] = {"required": required, "content": self._content(endpoint.body)}
        if endpoint.access in _SECURITY:
            operation["security"] = _SECURITY[endpoint.access]
        return operation

    def _content(self, kind: Any) -> dict[str, Schema]:
        return {_JSON: {"schema": self._wider.get(kind) or self.types.of(kind)}}

    def _in_query(self, kind: Any) -> Iterator[dict[str, Any]]:
        fields = self.types.inline(kind) if kind else {}
        for name, schema in fields.get("properties", {}).items():
            yield {"name": name, "in": "query", "required": name in fields["required"], "schema": schema}


def _in_path(path: str) -> Iterator[dict[str, Any]]:
    for name in re.findall(r"{(\w+)}", path):
        yield {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
