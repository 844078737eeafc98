"""What the server is and how it is doing."""

import asyncio
from functools import cache
from importlib.metadata import metadata as distribution
from typing import Any

from starlette.responses import Response

from arena.episode.profiles import PROFILES, profile_named
from arena.episode.profiles.schemas import action_types, observation_types
from arena.server.api.bodies import Call, respond
from arena.server.api.endpoint import Routes
from arena.server.api.openapi import describe_routes
from arena.server.runtime.metrics import exposition
from arena.wire.decoding import convert
from arena.wire.frames import State
from arena.wire.json_schema import Definitions
from arena.wire.openenv import ENVIRONMENT, Health, Metadata, Schemas, SchemaSpec

routes = Routes()


@routes.add(
    "GET /health",
    "Whether play can go on",
    access="anyone",
    cost="probe",
    reply=Health,
    other_replies={503: ("No Redis", Health)},
)
async def health(call: Call) -> Response:
    redis = call.services.redis
    trouble, warnings = await asyncio.gather(redis.trouble(), redis.warnings())
    if trouble is not None:
        return respond(Health("unavailable", trouble, tuple(warnings)), 503)
    return respond(Health("healthy", warnings=tuple(warnings)))


@routes.add("GET /metrics", "Figures for Prometheus", access="anyone", cost="probe", media=("text/plain",))
async def metrics(call: Call) -> Response:
    return Response(exposition(), media_type="text/plain; version=0.0.4")


@routes.add("GET /metadata", "The environment's name and version", access="anyone")
async def metadata(call: Call) -> Metadata:
    return _metadata()


@routes.add("GET /schema", "JSON Schemas of action, observation and state", access="anyone", query=SchemaSpec)
async def schema(call: Call) -> Schemas:
    return _schemas(convert(await call.read_fields(), SchemaSpec).profile)


@routes.add("GET /openapi.json", "This document", access="anyone")
async def openapi(call: Call) -> dict[str, Any]:
    app = call.request.app
    if not hasattr(app.state, "openapi"):
        app.state.openapi = describe_routes(app.routes, _metadata())
    document: dict[str, Any] = app.state.openapi
    return document


@cache
def _metadata() -> Metadata:
    project = distribution("clean-arena")
    return Metadata(ENVIRONMENT, project["Summary"], project["Version"])


@cache
def _schemas(profile: str | None) -> Schemas:
    profiles = list(PROFILES.values()) if profile is None else [profile_named(profile)]
    actions, observations = action_types(profiles), observation_types(profiles)
    of_actions = Definitions(actions)
    of_actions.admit_envelope(actions)
    return Schemas(
        action=of_actions.standalone("CleanArenaAction", actions),
        observation=Definitions(observations).standalone("CleanArenaObservation", observations),
        state=Definitions([State]).standalone("CleanArenaState", [State]),
    )
