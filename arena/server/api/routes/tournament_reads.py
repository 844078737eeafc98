"""Reading tournaments: the list, standings in every form, and the record once it is published."""

from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace
from starlette.responses import Response, StreamingResponse

from arena.server.api.auth import is_host, require_host
from arena.server.api.bodies import Call
from arena.server.api.downloads import CSV, PARQUET, marks_response, paced, saved_as, write_marks
from arena.server.api.endpoint import Routes
from arena.server.api.paging import Page
from arena.server.tournaments import export
from arena.server.tournaments.head_to_head import pieces
from arena.server.tournaments.standings import pace_reading
from arena.store.tournaments import Look
from arena.tournament.events import describe
from arena.tournament.export import Head
from arena.tournament.pairs import Comparison
from arena.tournament.plan import Plan, slots
from arena.tournament.spreadsheets import tournament_marks
from arena.wire.announcements import Announcements
from arena.wire.errors import ArenaError, unknown
from arena.wire.export import EpisodeRecord, Seeds
from arena.wire.hosting import (
    HeadToHead,
    History,
    OneAgainstAll,
    Standings,
    TournamentDetails,
    TournamentList,
)
from arena.wire.records import DropRecord
from arena.wire.warmups import Leaderboard

# Reading so many tournaments from Redis is about the work of a light step.
_LISTED_A_STEP = 3
_MOST_LISTED = 200
_VIEWS = ("public", "host")
_JSON = "application/json"
_JSON_LINES = "application/jsonl"

_View = Literal["public", "host"]
_Amendments = Annotated[int, Meta(ge=0, description="Count only the first so many")]


class StandingsQuery(Struct, frozen=True):
    view: _View = "public"
    amendments: _Amendments | None = None


class PagedStandingsQuery(Page, frozen=True):
    view: _View = "public"
    amendments: _Amendments | None = None


class OneAgainstAllQuery(StandingsQuery, frozen=True, kw_only=True):
    entrant: str


class ListQuery(Struct, frozen=True):
    view: Annotated[Literal["public", "host"], Meta(description="`host` is refused to anyone else")] = (
        "public"
    )


class LeaderboardQuery(Page, frozen=True):
    round: Annotated[int, Meta(ge=1, description="Only this warm-up")] | None = None


class Export(Head, frozen=True, kw_only=True):
    """As a whole. The server writes it in pieces."""

    drops: list[DropRecord]
    episodes: list[EpisodeRecord]
    checksum: str


routes = Routes()
_standings_route = partial(routes.add, access="more_for_host", query=StandingsQuery)


@routes.add("GET /tournaments", "The newest tournaments", access="more_for_host")
async def tournaments(call: Call, query: ListQuery) -> TournamentList:
    if query.view == "host":
        require_host(call)
    infos = []
    for plan, look in await call.services.repository.newest(_MOST_LISTED, with_unlisted=is_host(call)):
        # One round with a later key would make the first release's client refuse the whole list.
        rounds = tuple(each.as_first_released() for each in plan.rounds)
        infos.append(replace(describe(plan, look.state), rounds=rounds))
    call.caller.charge_steps(len(infos) // _LISTED_A_STEP)
    return TournamentList(infos)


@routes.add("GET /tournaments/{id}", "A tournament, with its description and announcements", access="anyone")
async def tournament(call: Call, plan: Plan) -> TournamentDetails:
    state = (await call.services.tournaments.look(plan.id)).state
    return TournamentDetails(
        description=plan.description,
        description_html=await call.services.boards.description_html(plan),
        announcements=tuple(await call.services.tournaments.announcements(plan.id, state.announcements)),
        **asdict(describe(plan, state)),
    )


@routes.add("GET /tournaments/{id}/announcements", "What the host has announced", access="anyone")
async def announcements(call: Call, plan: Plan) -> Announcements:
    state = (await call.services.tournaments.look(plan.id)).state
    return Announcements(await call.services.tournaments.announcements(plan.id, state.announcements))


@routes.add(
    "GET /tournaments/{id}/leaderboard", "The best in the warm-ups", access="anyone", reply=Leaderboard
)
async def leaderboard(call: Call, plan: Plan, query: LeaderboardQuery) -> Response:
    async def read() -> Leaderboard:
        board = await call.services.boards.leaderboard_now(plan, query.round)
        return replace(board, standings=board.standings[query.rows])

    return await _respond_shared(call, plan, query, read)


@_standings_route(
    "GET /tournaments/{id}/standings", "The standings", query=PagedStandingsQuery, reply=Standings
)
async def standings(call: Call, plan: Plan) -> Response:
    page = call.read_query(Page)

    async def encode() -> bytes:
        board = await _standings_asked_for(call, plan)
        return msgspec.json.encode(replace(board, standings=board.standings[page.rows]))

    return Response(await _shared_if_public(call, plan, page, encode), media_type=_JSON)


@_standings_route("GET /tournaments/{id}/standings.parquet", "The standings", media=(PARQUET,))
@_standings_route("GET /tournaments/{id}/standings.csv", "The standings", media=(CSV,))
async def standings_file(call: Call, plan: Plan) -> Response:
    async def write() -> bytes:
        marks = tournament_marks(await _standings_asked_for(call, plan))
        if is_host(call):
            entrants = await call.services.tournaments.entrants(plan.id)
            marks = marks.with_roster({each.name: each.columns for each in entrants})
        return await write_marks(call, marks)

    if is_host(call):
        return marks_response(call, await write(), plan.id)
    return marks_response(call, await _shared_if_public(call, plan, call.request.url.path, write), plan.id)


@_standings_route(
    "GET /tournaments/{id}/head-to-head",
    "Each pair of entrants compared",
    query=PagedStandingsQuery,
    reply=HeadToHead,
)
async def head_to_head(call: Call, plan: Plan) -> Response:
    page = call.read_query(Page)
    comparison = await _comparison_asked_for(call, plan)
    rows = range(len(comparison.names))[page.rows]
    return StreamingResponse(pieces(call.caller, comparison, rows), media_type=_JSON)


@routes.add("GET /tournaments/{id}/one-against-all", "One row of head-to-head", access="more_for_host")
async def one_against_all(call: Call, plan: Plan, query: OneAgainstAllQuery) -> OneAgainstAll:
    return (await _comparison_asked_for(call, plan)).one_against_all(query.entrant)


@routes.add("GET /tournaments/{id}/history", "All that has happened", access="anyone", reply=History)
async def history(call: Call, plan: Plan, query: Page) -> Response:
    async def read() -> History:
        store = call.services.tournaments
        wanted = range((await store.look(plan.id)).acts)[query.rows]
        return History(await store.history(plan.id, wanted.stop, after=wanted.start))

    return await _respond_shared(call, plan, ("history", query), read)


@routes.add("GET /tournaments/{id}/seeds", "The seeds, once it is over", access="published", reply=Seeds)
async def seeds(call: Call, plan: Plan) -> Response:
    return await _respond_shared(call, plan, "seeds", partial(export.seeds, call.services.repository, plan))


@routes.add(
    "GET /tournaments/{id}/episodes.jsonl",
    "Every episode, once it is over",
    access="published",
    media=(_JSON_LINES,),
)
async def episodes(call: Call, plan: Plan) -> Response:
    look = await _look_for_export(call, plan)
    names = [each.name for each in await call.services.tournaments.entrants(plan.id)]
    lines = (each + b"\n" async for each in export.episodes(call.services.repository, plan, look, names))
    return StreamingResponse(
        paced(call.caller, lines), headers=saved_as(f"{plan.id}-episodes.jsonl"), media_type=_JSON_LINES
    )


@routes.add("GET /tournaments/{id}/export", "All that an audit needs", access="published", reply=Export)
async def full_export(call: Call, plan: Plan) -> Response:
    services = call.services
    look = await _look_for_export(call, plan)
    head = await export.head(services.repository, services.boards, plan, look)
    parts = paced(call.caller, export.pieces(services.repository, plan, look, head))
    return StreamingResponse(parts, headers=saved_as(f"{plan.id}-export.json"), media_type=_JSON)


async def _look_for_export(call: Call, plan: Plan) -> Look:
    """An export goes through every entrant's results before its first piece, and is charged for that now."""
    store = call.services.tournaments
    await pace_reading(call.caller, (await store.look(plan.id)).state.entrants * len(slots(plan.rounds)))
    return await store.look(plan.id, progress=True)


async def _respond_shared(
    call: Call, plan: Plan, name: Hashable, read: Callable[[], Awaitable[Struct]]
) -> Response:
    """Answer with what `read` returns, which must be the same for every caller until the next event."""

    async def encode() -> bytes:
        return msgspec.json.encode(await read())

    return Response(await call.services.boards.document(call.caller, plan, name, encode), media_type=_JSON)


async def _shared_if_public(
    call: Call, plan: Plan, name: Hashable, make: Callable[[], Awaitable[bytes]]
) -> bytes:
    """What `make` makes of the standings that are asked for. Only the public view's is cached."""
    query = call.request.query_params
    if query.get("view", "public") != "public":
        return await make()
    return await call.services.boards.document(call.caller, plan, (name, query.get("amendments")), make)


async def _comparison_asked_for(call: Call, plan: Plan) -> Comparison:
    board = await _standings_asked_for(call, plan)
    await pace_reading(call.caller, len(board.standings))
    return await call.services.comparisons.of(call.caller, board)


async def _standings_asked_for(call: Call, plan: Plan) -> Standings:
    """`?view=host` is the true board, and `?amendments=N` takes only the first N amendments into account."""
    query, boards = call.request.query_params, call.services.boards
    view = query.get("view", "public")
    if view not in _VIEWS:
        raise ArenaError(unknown("view", view, _VIEWS))
    if view == "host":
        require_host(call)
    look = await call.services.tournaments.look(plan.id, progress=True)
    made = look.state.amendments
    wanted = query.get("amendments", str(len(made)))
    if wanted not in map(str, range(len(made) + 1)):
        raise ArenaError(f"`amendments` is a number from 0 to {len(made)}.")
    state = replace(look.state, amendments=made[: int(wanted)])
    if view == "host":
        board = await boards.for_host(plan, state, look.progress)
    else:
        board = await boards.public(plan, state, look.progress)
    return Standings(board.final and state == look.state, board.standings, board.drops, board.check_drops)
