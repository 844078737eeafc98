"""One entrant's seat at one tournament episode, and what can take it away."""

import asyncio
import hmac
import secrets
import time
from contextvars import ContextVar
from weakref import WeakKeyDictionary

from msgspec import Struct, field
from msgspec.structs import replace

from arena.episode.state import Episode, Identity, Place
from arena.server.play.live_episode import Answer, Seat, no_episode, replayed
from arena.server.tournaments.director import Director
from arena.server.tournaments.repository import TournamentRepository, result_of
from arena.store.logs import Verdict, Writer
from arena.store.tournaments import Look
from arena.tournament.plan import Plan, Slot
from arena.tournament.state import Entrant, State
from arena.wire.errors import ArenaError
from arena.wire.feed import Progress
from arena.wire.records import Entry

# When the socket that is being served was accepted. A client's next socket is always accepted later.
ACCEPTED_AT: ContextVar[float] = ContextVar("accepted_at")


class Connection:
    """The connection that a seat was opened on, which lasts as long as the task that serves it.

    A socket is served by one task from its first frame to its last. Each HTTP request has a task of its own,
    so a seat that is kept between requests has no connection, and none can be newer than its caller.
    """

    def __init__(self) -> None:
        self._names: WeakKeyDictionary[asyncio.Task[object], str] = WeakKeyDictionary()

    def open(self) -> str:
        """Names sort by the age of their connections."""
        name = f"{ACCEPTED_AT.get(time.time()):017.6f}.{secrets.token_hex(4)}"
        return self._names.setdefault(_serving(), name)

    @property
    def name(self) -> str | None:
        return self._names.get(_serving())


class ContestLedger(Struct, frozen=True):
    repository: TournamentRepository
    director: Director
    plan: Plan
    entrant: Entrant
    slot: Slot
    deadline: float = 0
    connection: Connection = field(default_factory=Connection)

    @property
    def label(self) -> str:
        return f"{self.plan.id}.{self.entrant.number}.{self.slot[0]}.{self.slot[1]}"

    @property
    def episode_key(self) -> str:
        """Says where the episode is, and is signed with a secret that changes with the entrant's token."""
        signature = hmac.digest(self.entrant.token_hash.encode(), self.label.encode(), "sha256")
        return f"t.{self.label}.{signature[:16].hex()}"

    def seat(self, episode: Episode, look: Look) -> Seat:
        """`look` must be from before `episode` was read: once a round is seen closed, its logs are final."""
        (round_, drop), state = self.slot, look.state
        in_play = state.takes_steps(round_, look.now) or state.is_paused(round_)
        done = not in_play or (episode.last is not None and episode.last.done)
        place = Place(round_, drop, self.plan.round(round_).drops, state.deadlines[round_ - 1])
        identity = Identity(self.label, self.episode_key, place)
        return _ContestSeat(replace(self, deadline=place.deadline), identity, replace(episode, done=done))

    async def take_over(self) -> None:
        await self.repository.store.hold(self.plan.id, self.entrant.number, self.slot, self.connection.open())

    async def append(self, episode: Episode, entry: Entry | None) -> Verdict:
        progress = Progress(
            name=self.entrant.name,
            round=self.slot[0],
            drop=self.slot[1],
            step_count=episode.step_count,
            max_steps=episode.drop.max_steps,
            check_score=episode.position.check_score,
            done=episode.done,
        )
        result = await result_of(episode, self.entrant.number, self.slot) if episode.done else None
        writer = Writer(self.plan.id, self.entrant, self.connection.name, self.deadline)
        verdict = await self.repository.logs.append_contest(writer, progress, entry, result)
        if verdict == "completed":
            await self.director.advance(self.plan.id)
        if verdict == "closed" and (await self.repository.store.look(self.plan.id)).state.is_paused(
            self.slot[0]
        ):
            raise paused(self.slot[0])
        return verdict

    async def refresh(self, seat: Seat) -> Seat:
        store, number = self.repository.store, self.entrant.number
        look, entrant = await asyncio.gather(store.look(self.plan.id), store.entrant(self.plan.id, number))
        entries = await self.repository.entries(self.plan, number, self.slot, seat.episode.step_count)
        if entrant is None:
            raise no_episode()
        require_standing(entrant, self.entrant.token_hash, look.state)
        if entries is None:
            episode = await self.repository.episode(self.plan, number, self.slot)
        else:
            episode = await replayed(seat.episode, entries)
        if episode is None:
            raise no_episode()
        seat = self.seat(episode, look)
        if not seat.episode.done:
            await self._require_newest(others_stepped=entries != [])
        return seat

    async def _require_newest(self, *, others_stepped: bool) -> None:
        """A reset from a line that was cut can be served after the resume that replaced it, and is undone."""
        name = self.connection.name
        holder = name and await self.repository.store.holder(self.plan.id, self.entrant.number, self.slot)
        if name and holder and holder < name and not others_stepped:
            await self.take_over()
        elif holder != name:
            raise ArenaError(
                "A newer connection has taken over this episode. Stop here, or play another `drop`.",
                "SESSION_ERROR",
            )


class _ContestSeat(Seat, frozen=True):
    ledger: ContestLedger

    async def opening(self) -> Answer:
        """Take the episode from any older connection, and only then see how far that had come."""
        await self.ledger.take_over()
        return await Seat.opening(await self.ledger.refresh(self))


def require_standing(entrant: Entrant, token_hash: str, state: State) -> None:
    if token_hash != entrant.token_hash:
        raise ArenaError("The host has replaced this token. Play on with the new one.", "UNAUTHORIZED")
    if entrant.name in state.disqualified:
        raise ArenaError("The host has disqualified this entrant.", "UNAUTHORIZED")


def paused(round_: int) -> ArenaError:
    return ArenaError(
        f"Round {round_} is paused, and its clock has stopped. Send the same request again shortly.",
        "NO_OPEN_DROP",
    )


def _serving() -> asyncio.Task[object]:
    task = asyncio.current_task()
    assert task is not None
    return task
