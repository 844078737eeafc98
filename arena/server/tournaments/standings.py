"""The board that spectators are shown, and the true one."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import partial

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from arena.server.limits.caller import RequestContext
from arena.server.limits.pool import ProcessPool
from arena.server.runtime.cache import Cache
from arena.server.settings import MIB
from arena.server.tournaments.repository import TournamentRepository, decode_results
from arena.store.tournaments import Look
from arena.tournament.amendments import Amendment, amended
from arena.tournament.board import board
from arena.tournament.description import description_html
from arena.tournament.events import describe
from arena.tournament.leaderboard import leaderboard, warmups_opened, with_results
from arena.tournament.plan import Plan
from arena.tournament.standings import EpisodeResult, Shown, with_unrevealed
from arena.tournament.state import Move, State
from arena.wire.errors import ArenaError
from arena.wire.feed import Progress, Snapshot
from arena.wire.hosting import Standings
from arena.wire.warmups import Leaderboard

# From either of these on, ranking takes tens of milliseconds, and is done in a pool process.
POOLED_ENTRANTS = 300
_POOLED_RESULTS = 3000
# Writing out the standings of so many entrants is about the work of a light step.
_ENTRANTS_A_STEP = 25
# And so is copying and sending what is written already of so many.
_ENTRANTS_A_COPY = 500


class _Encoded(Struct, frozen=True):
    """A snapshot whose large fields are already JSON, and how many bytes those take."""

    snapshot: Snapshot
    size: int


class Boards:
    """Computes standings, and caches the public ones.

    Where a method takes `pending`, that is a move which led to `state` but is not stored yet: its new
    entrants and its amendment are counted too.
    """

    def __init__(self, repository: TournamentRepository, pool: ProcessPool) -> None:
        self._pool = pool
        self._repository = repository
        self._store = repository.store
        self._closed: Cache[Standings] = Cache(20_000, lambda each: 1 + len(each.standings))
        self._snapshots: Cache[_Encoded] = Cache(8 * MIB, lambda each: each.size)
        self._documents: Cache[bytes] = Cache(32 * MIB, lambda each: 1000 + len(each))

    def clear_cache(self) -> None:
        for cache in (self._closed, self._snapshots, self._documents):
            cache.clear()

    async def snapshot(self, caller: RequestContext, plan: Plan) -> tuple[int, str]:
        """The cursor and the JSON of a snapshot. Readers of one moment share all of it but the clock."""
        look = await self._store.look(plan.id)
        key = _cache_key(plan, look)
        entrants_a_step = _ENTRANTS_A_COPY if key in self._snapshots else _ENTRANTS_A_STEP
        # Against its next turn: after a wait here, the clock would be wrong.
        caller.charge_steps(look.state.entrants // entrants_a_step)
        shared = (await self._snapshots.get(key, lambda: self._snapshot(plan))).snapshot
        document = msgspec.json.encode(replace(shared, now=max(shared.now, look.now)))
        return int(shared.cursor), document.decode()

    async def document(
        self, caller: RequestContext, plan: Plan, name: Hashable, make: Callable[[], Awaitable[bytes]]
    ) -> bytes:
        """A public document about the whole field, made once for all who ask before the next event.

        A caller who finds none made, or being made, is charged for the making.
        """
        look = await self._store.look(plan.id)
        key = (*_cache_key(plan, look), name)
        if key not in self._documents:
            await pace_reading(caller, look.state.entrants)
        return await self._documents.get(key, make)

    async def _snapshot(self, plan: Plan) -> _Encoded:
        look = await self._store.look(plan.id, progress=True)
        snapshot = Snapshot(
            cursor=str(look.cursor),
            now=look.now,
            tournament=describe(plan, look.state),
            standings=await self.public(plan, look.state, look.progress),
            progress=[each for each in look.progress if each.name not in look.state.disqualified],
            announcements=tuple(await self._store.announcements(plan.id, look.state.announcements)),
        )
        large = {
            field: Raw(msgspec.json.encode(getattr(snapshot, field)))
            for field in ("tournament", "standings", "progress", "announcements")
        }
        return _Encoded(replace(snapshot, **large), sum(map(len, large.values())))

    async def public(
        self, plan: Plan, state: State, progress: Sequence[Progress], pending: Move | None = None
    ) -> Standings:
        """Ranked on the revealed rounds, and on a round with `live_scores` from its first result on."""
        rounds = state.round if state.live_results else state.revealed
        if pending is not None and (pending.entrants or pending.amendment):
            closed = await self._board(plan, state, rounds, (), pending)
        else:
            # All that the board of the closed rounds depends on, so no cached one can be out of date.
            key = (
                plan.id,
                state.closed,
                state.revealed,
                state.entrants,
                state.disqualified,
                state.amendments,
                state.renamings,
                state.live_results,
            )
            closed = await self._closed.get(key, lambda: self._board(plan, state, rounds, (), None))
        if state.live_results or state.round == state.closed or plan.round(state.round).is_warmup:
            return closed
        live = (
            Shown(each.name, each.check_score, each.done) for each in progress if each.round == state.round
        )
        return with_unrevealed(closed, plan.round(state.round).drops, live)

    async def for_host(
        self, plan: Plan, state: State, progress: Sequence[Progress], pending: Move | None = None
    ) -> Standings:
        """For the host alone: every round so far, with unfinished episodes graded as if they ended now."""
        if state.revealed == state.closed == state.round:
            # Nothing is hidden, and every export asks for this.
            return await self.public(plan, state, (), pending)
        in_play = [
            each for each in progress if each.round > state.closed and not plan.round(each.round).is_warmup
        ]
        unfinished = await self._repository.unfinished(plan, in_play)
        return await self._board(plan, state, state.round, unfinished, pending)

    async def description_html(self, plan: Plan) -> str:
        async def render() -> bytes:
            return (await asyncio.to_thread(description_html, plan.description)).encode()

        return (await self._documents.get((plan.id, "description"), render)).decode()

    async def leaderboard_now(self, plan: Plan, round_: int | None) -> Leaderboard:
        """The leaderboard of all the warm-ups so far, or of one. Raises `ArenaError` if that is none."""
        state = (await self._store.look(plan.id)).state
        if round_ is None:
            return await self.leaderboard(plan, state, warmups_opened(plan, state))
        if round_ > len(plan.rounds) or not plan.round(round_).is_warmup:
            raise ArenaError(f"This tournament has no warm-up as round {round_}.", "NOT_FOUND")
        return await self.leaderboard(plan, state, [round_])

    async def leaderboard(
        self, plan: Plan, state: State, rounds: Sequence[int], unfinished: Sequence[EpisodeResult] = ()
    ) -> Leaderboard:
        """`unfinished` are attempts that a cancellation cut short, which were never recorded."""
        names = [each.name for each in await self._store.entrants(plan.id)]
        bests = [each for number in rounds for each in await self._repository.episodes.bests(plan, number)]
        return await asyncio.to_thread(
            leaderboard, plan, state, names, rounds, with_results(bests, unfinished)
        )

    async def _board(
        self, plan: Plan, state: State, rounds: int, unfinished: Sequence[EpisodeResult], pending: Move | None
    ) -> Standings:
        newcomers = pending.entrants if pending else ()
        new_amendments = [pending.amendment] if pending and pending.amendment else []
        names = {each.number: each.name for each in (*await self._store.entrants(plan.id), *newcomers)}
        amendments = await self._store.amendments(plan.id, len(state.amendments) - len(new_amendments))
        counted = {number for number, _ in state.counted(plan, max(rounds, state.closed))}
        recorded = [
            each for number in counted for each in await self._repository.episodes.results(plan.id, number)
        ]
        entrants = list(names.values())[: state.entrants]
        job = partial(
            _ranked, plan, state, entrants, rounds, recorded, unfinished, [*amendments, *new_amendments]
        )
        if len(entrants) >= POOLED_ENTRANTS or len(recorded) >= _POOLED_RESULTS:
            return await self._pool.run(None, job)
        return await asyncio.to_thread(job)


async def pace_reading(caller: RequestContext, entrants: int) -> None:
    """Wait until the caller may have the event loop go through a field of so many entrants."""
    await caller.take_turn(entrants // _ENTRANTS_A_STEP)


def _ranked(
    plan: Plan,
    state: State,
    names: Sequence[str],
    rounds: int,
    recorded: Sequence[bytes],
    unfinished: Sequence[EpisodeResult],
    amendments: Sequence[Amendment],
) -> Standings:
    results = amended([*unfinished, *decode_results(recorded)], amendments)
    return board(plan, state, names, results, rounds)


def _cache_key(plan: Plan, look: Look) -> tuple[str, str, int, float]:
    """A cache key: a move changes the revision, a step the cursor, an outage `owed_s`."""
    return plan.id, look.revision, look.cursor, look.owed_s
