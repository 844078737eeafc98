"""What each HTTP route takes and gives. A test holds this table to the router and to real replies."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from arena.table.files import MEDIA_TYPES
from arena.tournament.export import Head
from arena.wire import export, hosting, http, openenv, playground, replays, rpc
from arena.wire.cells import Cell
from arena.wire.frames import State
from arena.wire.records import DropRecord


class Signature(Struct, frozen=True):
    """`bodies` and `replies` are alternatives in JSON. `media` names what else may come back."""

    summary: str
    replies: tuple[Any, ...] = ()
    bodies: tuple[Any, ...] = ()
    query: Any = None
    media: tuple[str, ...] = ()
    host: Literal["always", "sometimes"] | None = None
    others: dict[int, tuple[str, Any]] = {}


class StandingsQuery(Struct, frozen=True):
    view: Literal["public", "host"] = "public"
    amendments: Annotated[int, Meta(ge=0, description="Count only the first so many")] | None = None


class FeedQuery(Struct, frozen=True):
    since: Annotated[int, Meta(ge=0, description="The cursor of the last event that you have")] | None = None


class UploadedTask(Struct, frozen=True):
    """The keys of a task file, of which only these are required, with its vocabularies and data inlined."""

    id: str
    tables: list[dict[str, Any]]


class Export(Head, frozen=True, kw_only=True):
    """As a whole. The server writes it in pieces."""

    drops: list[DropRecord]
    episodes: list[export.EpisodeRecord]
    checksum: str


def _get(summary: str, reply: Any, query: Any = None, **rest: Any) -> Signature:
    return Signature(summary, (reply,), query=query, **rest)


def _post(summary: str, body: Any, reply: Any, query: Any = None, **rest: Any) -> Signature:
    return Signature(summary, (reply,), (body,) if body else (), query, **rest)


def _hosts(summary: str, body: Any, reply: Any = hosting.TournamentInfo) -> Signature:
    return _post(summary, body, reply, host="always")


def _board(summary: str, *replies: Any, media: tuple[str, ...] = ()) -> Signature:
    return Signature(summary, replies, query=StandingsQuery, media=media, host="sometimes")


def _page(summary: str) -> Signature:
    return Signature(summary, media=("text/html",))


_GRADER = "Grade a practice episode as it stands"
_DOWNLOAD = "A table as it stands, as a file. It uses no step"
_RECORDS = list[dict[str, Cell]]
_TABLE_FILES = ("text/csv", MEDIA_TYPES["parquet"])
_BASELINE = "Let the rules agent play"

_PLAYING = {
    "POST /reset": _post("Begin or resume an episode", http.HttpReset, http.HttpReply, http.HttpReset),
    "POST /reset/{task}": _post("Begin an episode on a task", http.HttpReset, http.HttpReply, http.HttpReset),
    "POST /step": _post("Take a step", http.HttpStep, http.HttpReply, http.Caller),
    "POST /step/{task}": _post("Take a step on a task", http.HttpStep, http.HttpReply, http.Caller),
    "GET /state": _get("Where an episode stands, with its observation", State, http.Caller),
    "GET /state/{task}": _get("Where the episode on a task stands", State, http.Caller),
    "GET /download": Signature(_DOWNLOAD, (_RECORDS,), query=http.Download, media=_TABLE_FILES),
    "POST /download": Signature(_DOWNLOAD, (_RECORDS,), (http.Download,), http.Download, _TABLE_FILES),
    "GET /grader": _get(_GRADER, http.Graded, http.Caller),
    "POST /grader": _post(_GRADER, http.Caller, http.Graded, http.Caller),
    "GET /baseline": _get(_BASELINE, http.Baseline, http.BaselineSpec),
    "POST /baseline": _post(_BASELINE, http.BaselineSpec, http.Baseline, http.BaselineSpec),
    "POST /session/create": _post("Share a seed", http.SharedSpec, http.SharedSession, http.SharedSpec),
    "GET /session/{session_id}/scoreboard": _get("A shared session's scoreboard", http.SharedSession),
    "POST /mcp": _post("JSON-RPC 2.0", rpc.RpcCall, rpc.RpcReply, others={202: ("A notification", None)}),
}
_ABOUT = {
    "GET /health": _get("Whether play can go on", openenv.Health, others={503: ("No Redis", openenv.Health)}),
    "GET /metrics": Signature("Figures for Prometheus", media=("text/plain",)),
    "GET /tasks": _get("The tasks on offer", hosting.TaskList),
    "POST /tasks": _hosts("Upload a task: its file as JSON, data included", UploadedTask, hosting.TaskInfo),
    "GET /metadata": _get("The environment's name and version", openenv.Metadata),
    "GET /schema": _get("JSON Schemas of action, observation and state", openenv.Schemas, openenv.SchemaSpec),
    "GET /openapi.json": _get("This document", dict[str, Any]),
    "GET /list_environments": _get("The names that `env` may have", list[str]),
    "GET /{env}/splits": _get("The splits", list[openenv.Split]),
    "POST /{env}/tasks": _post("A split's drops", openenv.SplitSpec, openenv.Listings),
    "POST /{env}/num_tasks": _post("How many drops a split lists", openenv.SplitSpec, openenv.ListingCount),
    "POST /{env}/task": _post("One of a split's drops", openenv.IndexSpec, openenv.OneListing),
    "POST /{env}/task_range": _post("Some of a split's drops", openenv.RangeSpec, openenv.Listings),
}
_HOSTS_MOVES = {
    "entrants": _hosts("Invite an entrant", hosting.EntrantSpec, hosting.Invitation),
    "roster": _hosts("Invite many entrants", hosting.Roster, hosting.Invitations),
    "join-code": _hosts("Offer a new join code", None, hosting.JoinCode),
    "join-code/withdraw": _hosts("Withdraw the join code", None),
    "replace-token": _hosts("Give an entrant a new token", hosting.EntrantSpec, hosting.Invitation),
    "disqualify": _hosts("Disqualify an entrant", hosting.EntrantSpec),
    "reinstate": _hosts("Reinstate an entrant", hosting.EntrantSpec),
    "schedule": _hosts("Set or clear the time of the start", hosting.Schedule),
    "start": _hosts("Open the first round", None),
    "pause": _hosts("Stop the round's clock", None),
    "resume": _hosts("Start the round's clock again", None),
    "extend": _hosts("Move the round's deadline", hosting.Extension),
    "close-round": _hosts("Close the round now", hosting.Closing),
    "reveal": _hosts("Reveal the true standings", None),
    "cancel": _hosts("Cancel the tournament", None),
    "amendments/preview": _hosts("What a rejudge would change", hosting.AmendmentSpec, hosting.Rejudged),
    "amendments": _hosts("Rejudge a drop", hosting.AmendmentSpec, hosting.Rejudged),
}
_HOSTING = {
    "POST /tournaments": _hosts("Create a tournament", hosting.TournamentSpec, hosting.Created),
    "POST /tournaments/{id}/join": _post("Enter with a join code", hosting.Joining, hosting.Invitation),
    **{f"POST /tournaments/{{id}}/{move}": signature for move, signature in _HOSTS_MOVES.items()},
}
_WATCHING = {
    "GET /tournaments": _get("The newest tournaments", hosting.TournamentList),
    "GET /tournaments/{id}": _get("A tournament", hosting.TournamentInfo),
    "GET /tournaments/{id}/standings": _board("The standings", hosting.Standings),
    "GET /tournaments/{id}/standings.csv": _board("The standings", media=("text/csv",)),
    "GET /tournaments/{id}/standings.parquet": _board(
        "The standings", media=("application/vnd.apache.parquet",)
    ),
    "GET /tournaments/{id}/head-to-head": _board("Each pair of entrants compared", hosting.HeadToHead),
    "GET /tournaments/{id}/feed": Signature("The live feed", query=FeedQuery, media=("text/event-stream",)),
    "GET /tournaments/{id}/history": _get("All that has happened", hosting.History),
    "GET /tournaments/{id}/seeds": _get("The seeds, once it is over", export.Seeds, host="sometimes"),
    "GET /tournaments/{id}/episodes.jsonl": Signature(
        "Every episode, once it is over", media=("application/jsonl",), host="sometimes"
    ),
    "GET /tournaments/{id}/export": _get("All that an audit needs", Export, host="sometimes"),
    "GET /tournaments/{id}/replays": _get(
        "An episode's steps", replays.Replay, replays.ReplayQuery, host="sometimes"
    ),
    "GET /tournaments/{id}/replays/scene": _get(
        "An episode's table at one step", replays.Scene, replays.SceneQuery, host="sometimes"
    ),
}
_PAGES = {
    "GET /": _page("The list of tournaments"),
    "GET /tournaments/{id}/board": _page("The scoreboard"),
    "GET /tournaments/{id}/replay": _page("The replay viewer"),
    "GET /web": _page("The playground"),
    "GET /web/operations": _get("The JSON Schema of the native operations", dict[str, Any]),
    "POST /web/sheet": _post("A page of a practice episode's table", playground.SheetQuery, playground.Sheet),
}

SIGNATURES = _PLAYING | _ABOUT | _HOSTING | _WATCHING | _PAGES
