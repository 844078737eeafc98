"""The tools that lead to an episode. Each struct's docstring and fields are what the model reads."""

import asyncio
import time
from typing import Annotated, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from arena.server.api.mcp.session import McpSession
from arena.server.play.live_episode import LiveEpisode
from arena.server.tournaments.attempts import own_attempts
from arena.server.tournaments.standings import pace_reading
from arena.tournament.leaderboard import warmups_opened
from arena.wire.announcements import Announcement, NothingToPlay
from arena.wire.errors import ArenaError, quoted
from arena.wire.frames import Feedback, Label, Reset
from arena.wire.hosting import EntrantName, Title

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
        newest = await session.services.repository.newest(_MOST_LISTED, with_unlisted=False)
        lines = [f"{plan.id} {quoted(plan.name)}: {look.state.in_words}." for plan, look in newest]
        return "\n".join(lines) or "There are no tournaments."


class ShowTournament(_Call, frozen=True, tag="show_tournament"):
    """Read a tournament's rounds, its host's rules and the announcements."""

    tournament: TournamentId

    async def run(self, session: McpSession) -> str:
        plan = await session.services.repository.plan(self.tournament)
        state = (await session.services.tournaments.look(plan.id)).state
        lines = [f"{quoted(plan.name)}: {state.in_words}."]
        for number, spec in enumerate(plan.rounds, 1):
            kind = "a warm-up" if spec.is_warmup else "counts"
            lines.append(f"Round {number} ({kind}): {spec.task}. Drops: {spec.drops}.")
        announcements = await session.services.tournaments.announcements(plan.id, state.announcements)
        return "\n".join(filter(None, [*lines, plan.description, *map(_announced, announcements)]))


class Join(_Call, frozen=True, tag="join"):
    """Become an entrant of a tournament, once, with the host's join code. It gives you a token."""

    tournament: TournamentId
    code: Title
    name: Annotated[EntrantName, Meta(description="Shown on the scoreboard")]

    async def run(self, session: McpSession) -> str:
        plan = await session.services.repository.plan(self.tournament)
        token = await session.services.entrants.join(plan, self.code, self.name)
        return f"Joined. Your token, which is shown only once, is {token}. Call enter with it."


class Enter(_Call, frozen=True, tag="enter"):
    """Take your next unfinished drop of a tournament, and read its brief. Call it again after each drop."""

    tournament: TournamentId
    token: Label
    wait_s: Annotated[float, Meta(ge=0, le=45, description="How long to wait for a round to open")] = 20
    again: Annotated[bool, Meta(description="In a warm-up: begin your next attempt. It does not wait")] = (
        False
    )
    drop: Annotated[int, Meta(ge=1, description="This drop of the round, and not the next")] | None = None

    async def run(self, session: McpSession) -> LiveEpisode:
        give_up = time.monotonic() + self.wait_s
        reset = Reset(tournament=self.tournament, token=self.token, again=self.again, drop=self.drop, heard=0)
        while True:
            try:
                return await session.open(reset)
            except ArenaError as refusal:
                if refusal.code != "NO_OPEN_DROP" or self.again or time.monotonic() >= give_up:
                    raise _with_latest_announcement(refusal) from None
            await asyncio.sleep(_POLL_S)
            # Each try counts as a request of its own.
            session.caller.begin(0)


class Standings(_Call, frozen=True, tag="standings"):
    """Read a tournament's public standings, and the leaderboard of its warm-ups."""

    tournament: TournamentId

    async def run(self, session: McpSession) -> str:
        services = session.services
        plan = await services.repository.plan(self.tournament)
        await pace_reading(session.caller, (await services.tournaments.look(plan.id)).state.entrants)
        look = await services.tournaments.look(plan.id, progress=True)
        board = await services.boards.public(plan, look.state, look.progress)
        rows = (
            f"{row.rank}. {quoted(row.name)}: score {row.score:.3f}, check score {row.check_score:.3f}"
            for row in board.standings
        )
        lines = ["Final standings:" if board.final else "Provisional standings:", *rows]
        if warmups := warmups_opened(plan, look.state):
            lines.append("Warm-up leaderboard:")
            for row in (await services.boards.leaderboard(plan, look.state, warmups)).standings:
                lines.append(
                    f"{row.rank}. {quoted(row.name)}: score {row.score:.3f}, attempts {row.attempts}"
                )
        return "\n".join(lines)


class ShowAttempts(_Call, frozen=True, tag="show_attempts"):
    """Read your own attempts in a tournament's warm-ups, and what the quotas leave you."""

    tournament: TournamentId
    token: Label

    async def run(self, session: McpSession) -> str:
        services = session.services
        plan, entrant, look = await services.tournament_play.authenticate(self.tournament, self.token)
        return msgspec.json.encode(
            await own_attempts(services.repository.episodes, plan, look, entrant)
        ).decode()


# These are not play, so the episode service does not charge for them.
PublicCall = ListTasks | ListTournaments | ShowTournament | Join | Standings | ShowAttempts
LobbyCall = PublicCall | Begin | Enter | ShowBrief
LOBBY: dict[str, type[LobbyCall]] = {str(call.__struct_config__.tag): call for call in get_args(LobbyCall)}


def _announced(announcement: Announcement) -> str:
    return f"Announcement {announcement.number} from the host: {announcement.text}"


def _with_latest_announcement(refusal: ArenaError) -> ArenaError:
    if not isinstance(refusal, NothingToPlay) or not refusal.announcements:
        return refusal
    return ArenaError(f"{refusal.message}\n{_announced(refusal.announcements[-1])}", refusal.code)
