"""What the playground reads beside `/ws`. None of it uses a step."""

from functools import cache
from typing import Any

from arena.episode.reset import Resume
from arena.episode.scene import review_of
from arena.episode.sheet import sheet_of
from arena.episode.state import Episode
from arena.server.api.bodies import Call
from arena.server.api.endpoint import Routes
from arena.server.limits.threads import run_cpu_bound
from arena.server.play.tournament import is_tournament_key
from arena.wire.errors import ArenaError
from arena.wire.operations import Operation
from arena.wire.playground import Sheet, SheetQuery
from arena.wire.replays import Review, ReviewQuery
from arena.wire.schemas import schema_of

routes = Routes()


@routes.add("GET /web/operations", "The JSON Schema of the native operations", access="anyone")
async def operations(call: Call) -> dict[str, Any]:
    return _schema_of_operations()


@routes.add("POST /web/sheet", "A page of a practice episode's table", access="anyone")
async def sheet(call: Call, body: SheetQuery) -> Sheet:
    """A POST, because the episode's key is a secret and URLs are logged."""
    episode = await _practice_episode(call, body.episode_key)
    return await run_cpu_bound(call.caller, episode.drop.size, lambda: sheet_of(episode, body))


@routes.add("POST /web/review", "What a practice episode that is over missed and broke", access="anyone")
async def review(call: Call, body: ReviewQuery) -> Review:
    episode = await _practice_episode(call, body.episode_key)
    return await run_cpu_bound(call.caller, episode.drop.size, lambda: review_of(episode, body))


@cache
def _schema_of_operations() -> dict[str, Any]:
    return schema_of(Operation)


async def _practice_episode(call: Call, key: str) -> Episode:
    """Its task is public: practice neither begins nor resumes an episode of any other."""
    if is_tournament_key(key):
        raise ArenaError(
            "This is for practice. In a tournament, reading takes a `view` step.", "UNAUTHORIZED"
        )
    return (await call.services.episodes.open(call.caller, Resume(key))).episode
