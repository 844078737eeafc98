"""The tools that lead to an episode. Each struct's docstring and fields are what the model reads."""

import asyncio
import time
from typing import Annotated, get_args

from msgspec import Meta, Struct
from msgspec.structs import asdict

from arena.server.api.mcp.session import McpSession
from arena.server.play.live_episode import LiveEpisode
from arena.server.services import Services
from arena.wire.errors import ArenaError, quoted
from arena.wire.frames import Feedback, Label, Reset
from arena.wire.hosting import Title

_MOST_LISTED = 20
_POLL_S = 1.0

TournamentId = Annotated[str, Meta(max_length=255, description="Its id")]


class _Call(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="op"):
    pass


class ListTasks(_Call, frozen=True, tag="list_tasks"):
    """List the tasks that can be practised."""

    async def run(self, session: McpSession) -> str:
        await session.services.catalogue.catch_up()
        listed = (task.info() for task in session.services.catalogue.newest() if not task.private)
        return "\n".join(
            f"{task.id} ({task.difficulty}, {task.rows} rows, {task.max_steps} steps): {task.description}"
            for task in listed
        )


class Begin(_Call, frozen=True, tag="begin"):
    """Begin a practice episode, and read its brief. The operations then apply to it."""

    task: Annotated[Label | None, Meta(description="An id from list_tasks; else the default task")] = None
    seed: Annotated[int, Meta(ge=0, description="The same seed deals the same tables")] | None = None
    rows: Annotated[int, Meta(ge=1)] | None = None
    feedback: Feedback | None = None
    practice_token: Annotated[Label | None, Meta(description="Only if the server asks for one")] = None

    async def run(self, session: McpSession) -> LiveEpisode:
        return await session.open(Reset(**asdict(self), profile="native"))


class ShowBrief(_Call, frozen=True, tag="show_brief"):
    """Read the current episode's brief and failing checks again. It uses no step."""

    async def run(self, session: McpSession) -> LiveEpisode:
        return await session.current()


class ListTournaments(_Call, frozen=True, tag="list_tournaments"):
    """List the newest tournaments."""

    async def run(self, session: McpSession) -> str:
        newest = await session.services.tournaments.newest(_MOST_LISTED)
        lines = await asyncio.gather(*(_in_words(session.services, each) for each in newest))
        return "\n".join(lines) or "There are no tournaments."


class Join(_Call, frozen=True, tag="join"):
    """Become an entrant of a tournament, once, with the host's join code. It gives you a token."""

    tournament: TournamentId
    code: Title
    name: Annotated[Title, Meta(description="Shown on the scoreboard")]

    async def run(self, session: McpSession) -> str:
        plan = await session.services.repository.plan(self.tournament)
        token = await session.services.director.join(plan, self.code, self.name)
        return f"Joined. Your token, which is shown only once, is {token}. Call enter with it."


class Enter(_Call, frozen=True, tag="enter"):
    """Take your next unfinished drop of a tournament, and read its brief. Call it again after each drop."""

    tournament: TournamentId
    token: Label
    wait_s: Annotated[float, Meta(ge=0, le=45, description="How long to wait for a round to open")] = 20

    async def run(self, session: McpSession) -> LiveEpisode:
        give_up = time.monotonic() + self.wait_s
        while True:
            try:
                return await session.open(Reset(tournament=self.tournament, token=self.token))
            except ArenaError as refusal:
                if refusal.code != "NO_OPEN_DROP" or time.monotonic() >= give_up:
                    raise
            await asyncio.sleep(_POLL_S)
            # Each try counts as a request of its own.
            session.caller.begin(0)


class Standings(_Call, frozen=True, tag="standings"):
    """Read a tournament's public standings."""

    tournament: TournamentId

    async def run(self, session: McpSession) -> str:
        services = session.services
        plan = await services.repository.plan(self.tournament)
        look = await services.tournaments.look(plan.id, progress=True)
        board = await services.boards.public(plan, look.state, look.progress)
        rows = (
            f"{row.rank}. {quoted(row.name)}: score {row.score:.3f}, check score {row.check_score:.3f}"
            for row in board.standings
        )
        return "\n".join(["Final standings:" if board.final else "Provisional standings:", *rows])


# These are not play, so the episode service does not charge for them.
PublicCall = ListTasks | ListTournaments | Join | Standings
LobbyCall = PublicCall | Begin | Enter | ShowBrief
LOBBY: dict[str, type[LobbyCall]] = {str(call.__struct_config__.tag): call for call in get_args(LobbyCall)}


async def _in_words(services: Services, tournament: str) -> str:
    plan, look = await services.repository.plan(tournament), await services.tournaments.look(tournament)
    return f"{plan.id} {quoted(plan.name)}: {look.state.in_words}."
