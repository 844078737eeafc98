"""Play over HTTP, in the same seats as `/ws`."""

import secrets
from typing import Any

import msgspec
from msgspec.structs import asdict, replace
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.episode import replies
from arena.server.api.bodies import convert, read_fields, respond
from arena.server.limits.quotas import visit
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.play import grading
from arena.server.play.episodes import metered
from arena.server.play.live_episode import Answer, Seat
from arena.server.play.sessions import SessionRef
from arena.server.services import Services, services
from arena.table.files import MEDIA_TYPES, write_bytes
from arena.table.operations import aim
from arena.table.table import Table
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset
from arena.wire.http import (
    BaselineSpec,
    Caller,
    Download,
    Envelope,
    HttpReply,
    HttpReset,
    SharedSpec,
)
from arena.wire.observation import Action
from arena.wire.operations import View

COOKIE = "arena_session"
# Other names for our fields, as the environments that we stand in for spell them.
_SYNONYMS = {"agent_id": "agent", "task_id": "task", "task_name": "task", "difficulty": "task"}
# What a step's request may hold that is no part of a bare action. The last two are OpenEnv's.
_BESIDE_ACTION = (*Caller.__struct_fields__, *_SYNONYMS, "task", "timeout_s", "request_id")


async def reset(request: Request) -> Response:
    arena = services(request)
    fields = await _read(request)
    ref, asked = _visitor(request, fields), convert(fields, HttpReset)
    asked = replace(asked, task=_task_in_path(request) or asked.task)
    if isinstance(asked.resume, str):
        ref = replace(ref, episode_key=asked.resume)
    seat = await _seat(arena, ref, asked)
    response = await _reply(seat, await seat.opening())
    await arena.sessions.adopt(ref, seat)
    if ref.cookie is None and not ref.is_named and seat.identity.place is None:
        cookie = secrets.token_hex(16)
        await arena.sessions.adopt(replace(ref, cookie=cookie), seat)
        response.set_cookie(
            COOKIE, cookie, httponly=True, samesite="strict", secure=request.url.scheme == "https"
        )
    return response


async def step(request: Request) -> Response:
    fields = await _read(request)
    return await _reply(*await services(request).sessions.play(_visitor(request, fields), _action(fields)))


async def state(request: Request) -> Response:
    seat = await _current(request)
    episode, identity = seat.episode, seat.identity

    def observe() -> object:
        if episode.last is None:
            return replies.opening_reply(episode, identity).observation
        return episode.profile.observe(episode, identity, episode.last.result, opening=False)

    standing = asdict(replies.state(episode, identity))
    return await run_cpu_bound(episode.drop.size, lambda: respond(msgspec.to_builtins(observe()) | standing))


async def download(request: Request) -> Response:
    fields = await _read(request)
    asked = convert(fields, Download)
    seat = await services(request).sessions.current(_visitor(request, fields))
    if seat.identity.place is not None and seat.episode.done:
        raise ArenaError(
            "A tournament's tables can be downloaded only while they are in play.", "EPISODE_OVER"
        )
    if not seat.episode.limits.allows("view"):
        raise ArenaError("This round does not allow `view`, so it has no downloads either.", "UNAUTHORIZED")
    position = seat.episode.position
    table = aim(position.tables, position.drop.brief, View(table=asked.table)).table
    content = await run_cpu_bound(HEAVY, lambda: _file_of(table, asked))
    headers = {
        "Content-Disposition": f'attachment; filename="table.{asked.format}"',
        "Cache-Control": "no-store",
    }
    return Response(content, headers=headers, media_type=MEDIA_TYPES[asked.format])


def _file_of(table: Table, asked: Download) -> bytes:
    id_column = "_row"
    while id_column in table.columns:
        id_column = f"_{id_column}"
    return write_bytes([id_column, *table.columns], table.read(table.rows), asked.format)


async def grade(request: Request) -> Response:
    return respond(await grading.grade(await _current(request)))


async def baseline(request: Request) -> Response:
    return respond(await services(request).baselines.run(convert(await _read(request), BaselineSpec)))


async def create_session(request: Request) -> Response:
    arena = services(request)
    spec = convert(await _read(request), SharedSpec)
    # This route is the gym interface's, and its agents go on to /reset/easy.
    task = arena.practice.task_named(spec.task or "easy", "gym")
    return respond(await arena.shared.create(replace(spec, task=task)))


async def session(request: Request) -> Response:
    return respond(await services(request).shared.describe(request.path_params["session_id"]))


async def _read(request: Request) -> dict[str, Any]:
    fields = await read_fields(request)
    if isinstance(token := fields.pop("practice_token", None), str):
        visit().offered = token
    if (task := _task_in_path(request)) is not None:
        await services(request).catalogue.catch_up(task)
    for synonym, name in _SYNONYMS.items():
        if synonym in fields and fields.get(name) is None:
            fields[name] = fields[synonym]
    return fields


def _visitor(request: Request, fields: dict[str, Any]) -> SessionRef:
    task = _task_in_path(request)
    return SessionRef(
        **asdict(convert(fields, Caller)),
        cookie=request.cookies.get(COOKIE) or None,
        task=task and services(request).catalogue.get(task).id,
    )


def _task_in_path(request: Request) -> str | None:
    name = request.path_params.get("task")
    return None if name is None else services(request).practice.task_named(name, "gym")


async def _current(request: Request) -> Seat:
    return await services(request).sessions.current(_visitor(request, await _read(request)))


async def _seat(arena: Services, ref: SessionRef, asked: Reset) -> Seat:
    if asked.resume is True:
        return await arena.resume(await arena.sessions.key_of(ref))
    elsewhere = ref.episode_key or asked.fork or asked.tournament or asked.token
    if ref.shared_id and not elsewhere:
        return await metered(await arena.shared.join(ref.shared_id, ref.agent, asked), arena.limiter)
    return await arena.seat(asked)


def _action(fields: dict[str, Any]) -> Action:
    if isinstance(fields.get("action"), dict):
        envelope = {name: fields[name] for name in Envelope.__struct_fields__ if fields.get(name) is not None}
        return {**envelope, **fields["action"]}
    bare = {name: value for name, value in fields.items() if name not in _BESIDE_ACTION}
    if all(value is None or name in Envelope.__struct_fields__ for name, value in bare.items()):
        raise ArenaError('A step needs an action, as in {"action": {"op": "view"}}.')
    return bare


async def _reply(seat: Seat, answer: Answer) -> Response:
    episode = seat.episode

    def reply() -> Response:
        info = episode.profile.info(episode, seat.identity)
        return respond(HttpReply(answer.observation, answer.reward, answer.done, info))

    return await run_cpu_bound(episode.drop.size, reply)


ROUTES = [
    Route("/reset", reset, methods=["POST"]),
    Route("/reset/{task}", reset, methods=["POST"]),
    Route("/step", step, methods=["POST"]),
    Route("/step/{task}", step, methods=["POST"]),
    Route("/state", state),
    Route("/state/{task}", state),
    Route("/download", download, methods=["GET", "POST"]),
    Route("/grader", grade, methods=["GET", "POST"]),
    Route("/baseline", baseline, methods=["GET", "POST"]),
    Route("/session/create", create_session, methods=["POST"]),
    Route("/session/{session_id}/scoreboard", session),
]
