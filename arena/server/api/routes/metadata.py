"""What the server is and how it is doing."""

from functools import cache
from importlib.metadata import metadata as distribution

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.episode.profiles import PROFILES, profile_named
from arena.episode.profiles.schemas import action_types, observation_types
from arena.server.api.bodies import convert, read_fields, respond
from arena.server.api.openapi import describe_routes
from arena.server.runtime.metrics import exposition
from arena.server.services import services
from arena.wire.frames import State
from arena.wire.json_schema import Definitions
from arena.wire.openenv import ENVIRONMENT, Health, Metadata, Schemas, SchemaSpec


async def health(request: Request) -> Response:
    if (trouble := await services(request).redis.trouble()) is not None:
        return respond(Health("unavailable", trouble), 503)
    return respond(Health("healthy"))


async def metrics(request: Request) -> Response:
    return Response(exposition(), media_type="text/plain; version=0.0.4")


async def metadata(request: Request) -> Response:
    return respond(_metadata())


async def schema(request: Request) -> Response:
    return respond(_schemas(convert(await read_fields(request), SchemaSpec).profile))


async def openapi(request: Request) -> Response:
    state = request.app.state
    if not hasattr(state, "openapi"):
        state.openapi = describe_routes(request.app.routes, _metadata())
    return respond(state.openapi)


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


ROUTES = [
    Route("/health", health),
    Route("/metrics", metrics),
    Route("/metadata", metadata),
    Route("/schema", schema),
    Route("/openapi.json", openapi),
]
