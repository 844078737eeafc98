"""Play over HTTP. A request's fields may come in its query, in its JSON body, or in both."""

import secrets
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import asdict, replace
from starlette.responses import Response

from arena.episode import replies
from arena.episode.reset import New, expand_difficulty, parse_reset
from arena.folders.contents import row_id_column
from arena.server.api.bodies import Call, respond
from arena.server.api.endpoint import Routes
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.play import grading
from arena.server.play.live_episode import Answer, LiveEpisode
from arena.server.play.sessions import SessionRef
from arena.table.files import MEDIA_TYPES, write_bytes
from arena.table.operations import aim
from arena.table.table import Table
from arena.wire.cells import Cell
from arena.wire.decoding import convert
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset, State
from arena.wire.http import (
    Baseline,
    BaselineSpec,
    Caller,
    Download,
    Envelope,
    Graded,
    HttpReply,
    HttpReset,
    HttpStep,
    SharedSession,
    SharedSpec,
)
from arena.wire.observation import Action
from arena.wire.operations import View
from arena.wire.records import digest

COOKIE = "arena_session"
# Other names for our fields, as the environments that we stand in for spell them.
_SYNONYMS = {"agent_id": "agent", "task_id": "task", "task_name": "task", "difficulty": "task"}
# What a step's request may hold that is no part of a bare action. The last two are OpenEnv's.
_BESIDE_ACTION = (*Caller.__struct_fields__, *_SYNONYMS, "task", "timeout_s", "request_id")

routes = Routes()
_play_route = partial(routes.add, access="player", cost="play")


@_play_route("POST /step/{task}", "Take a step on a task", body=HttpStep, query=Caller, reply=HttpReply)
@_play_route("POST /step", "Take a step", body=HttpStep, query=Caller, reply=HttpReply)
async def step(call: Call) -> Response:
    fields = await _read_fields(call)
    live, answer = await call.services.sessions.step(call.caller, _session_ref(call, fields), _action(fields))
    return await _reply(call, live, answer)


@_play_route(
    "POST /reset/{task}", "Begin an episode on a task", body=HttpReset, query=HttpReset, reply=HttpReply
)
@_play_route("POST /reset", "Begin or resume an episode", body=HttpReset, query=HttpReset, reply=HttpReply)
async def reset(call: Call) -> Response:
    fields = await _read_fields(call)
    ref, asked = _session_ref(call, fields), convert(fields, HttpReset)
    asked = replace(asked, task=_task_in_path(call) or asked.task)
    if isinstance(asked.resume, str):
        ref = replace(ref, episode_key=asked.resume)
    live = await _open(call, ref, asked)
    response = await _reply(call, live, await call.services.episodes.opening_reply(call.caller, live))
    await call.services.sessions.bind(call.caller, ref, live)
    if ref.cookie is None and not ref.is_named and live.identity.place is None:
        cookie = secrets.token_hex(16)
        await call.services.sessions.bind(call.caller, replace(ref, cookie=cookie), live)
        is_https = call.request.url.scheme == "https"
        response.set_cookie(COOKIE, cookie, httponly=True, samesite="strict", secure=is_https)
    return response


@_play_route("GET /state/{task}", "Where the episode on a task stands", query=Caller, reply=State)
@_play_route("GET /state", "Where an episode stands, with its observation", query=Caller, reply=State)
async def state(call: Call) -> Response:
    live = await _current(call, await _read_fields(call))
    episode, identity = live.episode, live.identity

    def reply() -> Response:
        if episode.last is None:
            observation = replies.opening_reply(episode, identity).observation
        else:
            observation = episode.profile.observe(episode, identity, episode.last.result, opening=False)
        return respond(msgspec.to_builtins(observation) | asdict(replies.state(episode, identity)))

    return await run_cpu_bound(call.caller, episode.drop.size, reply)


_DOWNLOAD = "A table as it stands, as a file. It uses no step"
_RECORDS = list[dict[str, Cell]]
_TABLE_FILES = ("text/csv", MEDIA_TYPES["parquet"], MEDIA_TYPES["xlsx"])


@_play_route("POST /download", _DOWNLOAD, body=Download, query=Download, reply=_RECORDS, media=_TABLE_FILES)
@_play_route("GET /download", _DOWNLOAD, query=Download, reply=_RECORDS, media=_TABLE_FILES)
async def download(call: Call) -> Response:
    fields = await _read_fields(call)
    asked = convert(fields, Download)
    live = await _current(call, fields)
    if live.identity.place is not None and live.episode.done:
        raise ArenaError(
            "A tournament's tables can be downloaded only while they are in play.", "EPISODE_OVER"
        )
    if not live.episode.limits.allows("view"):
        raise ArenaError("This round does not allow `view`, so it has no downloads either.", "UNAUTHORIZED")
    position = live.episode.position
    table = aim(position.tables, position.drop.brief, View(table=asked.table)).table
    content = await run_cpu_bound(call.caller, HEAVY, lambda: _file_of(table, asked))
    headers = {
        "Content-Disposition": f'attachment; filename="table.{asked.format}"',
        "Cache-Control": "no-store",
    }
    return Response(content, headers=headers, media_type=MEDIA_TYPES[asked.format])


@_play_route("POST /grader", "Grade a practice episode as it stands", body=Caller, query=Caller)
@_play_route("GET /grader", "Grade a practice episode as it stands", query=Caller)
async def grade(call: Call) -> Graded:
    return await grading.grade(call.caller, await _current(call, await _read_fields(call)))


@_play_route("POST /baseline", "Let the rules agent play", body=BaselineSpec, query=BaselineSpec)
@_play_route("GET /baseline", "Let the rules agent play", query=BaselineSpec)
async def baseline(call: Call) -> Baseline:
    return await call.services.baselines.run(call.caller, convert(await _read_fields(call), BaselineSpec))


@_play_route("POST /session/create", "Share a seed", body=SharedSpec, query=SharedSpec)
async def create_session(call: Call) -> SharedSession:
    spec = convert(await _read_fields(call), SharedSpec)
    # This route is the gym interface's, and its agents go on to /reset/easy.
    task = expand_difficulty(spec.task or "easy", "gym", call.services.catalogue)
    return await call.services.shared.create(call.caller, replace(spec, task=task))


@_play_route("GET /session/{session_id}/scoreboard", "A shared session's scoreboard")
async def scoreboard(call: Call) -> SharedSession:
    call.services.limiter.charge_address(call.caller)
    return await call.services.shared.describe(call.caller, call.request.path_params["session_id"])


async def _read_fields(call: Call) -> dict[str, Any]:
    fields = await call.read_fields()
    call.caller.offer_practice_token(fields.pop("practice_token", None))
    task = _task_in_path(call)
    if task is not None:
        await call.services.catalogue.catch_up(task)
    for synonym, name in _SYNONYMS.items():
        if synonym in fields and fields.get(name) is None:
            fields[name] = fields[synonym]
    return fields


def _task_in_path(call: Call) -> str | None:
    name = call.request.path_params.get("task")
    return None if name is None else expand_difficulty(name, "gym", call.services.catalogue)


def _session_ref(call: Call, fields: dict[str, Any]) -> SessionRef:
    task = _task_in_path(call)
    return SessionRef(
        **asdict(convert(fields, Caller)),
        cookie=call.request.cookies.get(COOKIE) or None,
        task=task and call.services.catalogue.get(task).id,
    )


async def _current(call: Call, fields: dict[str, Any]) -> LiveEpisode:
    return await call.services.sessions.current(call.caller, _session_ref(call, fields))


async def _open(call: Call, ref: SessionRef, reset: Reset) -> LiveEpisode:
    """HTTP adds two things to a reset: its session can supply the key to resume, and can be a shared one."""
    if reset.resume is True:
        reset = replace(reset, episode_key=await call.services.sessions.episode_key(call.caller, ref))
    if reset.request_id:
        # Two sessions at one address are two callers, even if their ids are not as random as they should be.
        reset = replace(reset, request_id=digest([ref.session_id, ref.agent, reset.request_id]))
    asked = parse_reset(reset)
    if isinstance(asked, New) and ref.shared_id and not ref.episode_key:
        return await call.services.shared.join(call.caller, ref.shared_id, ref.agent, asked)
    return await call.services.episodes.open(call.caller, asked)


def _action(fields: dict[str, Any]) -> Action:
    if isinstance(fields.get("action"), dict):
        envelope = {name: fields[name] for name in Envelope.__struct_fields__ if fields.get(name) is not None}
        return {**envelope, **fields["action"]}
    bare = {name: value for name, value in fields.items() if name not in _BESIDE_ACTION}
    if all(value is None or name in Envelope.__struct_fields__ for name, value in bare.items()):
        raise ArenaError('A step needs an action, as in {"action": {"op": "view"}}.')
    return bare


def _file_of(table: Table, asked: Download) -> bytes:
    return write_bytes([row_id_column(table.columns), *table.columns], table.read(table.rows), asked.format)


async def _reply(call: Call, live: LiveEpisode, answer: Answer) -> Response:
    def reply() -> Response:
        info = live.episode.profile.info(live.episode, live.identity)
        return respond(HttpReply(answer.observation, answer.reward, answer.done, info))

    return await run_cpu_bound(call.caller, live.episode.drop.size, reply)
