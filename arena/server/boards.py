"""The board that spectators are shown, and the true one."""

import asyncio
from collections.abc import Sequence

from arena.server.cache import Cache
from arena.server.records import Records
from arena.tournament.amendments import amended
from arena.tournament.announcing import describe
from arena.tournament.board import board
from arena.tournament.plan import Plan
from arena.tournament.standings import EpisodeResult, Shown, with_unrevealed
from arena.tournament.state import Move, State
from arena.wire.feed import Progress, Snapshot
from arena.wire.hosting import Standings


class Boards:
    """`pending` is the move to the state given, while its entrants or amendment are not yet stored."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._store = records.store
        self._closed: Cache[Standings] = Cache(20_000, lambda each: 1 + len(each.standings))

    async def snapshot(self, plan: Plan) -> Snapshot:
        look = await self._store.look(plan.id, progress=True)
        return Snapshot(
            cursor=str(look.cursor),
            now=look.now,
            tournament=describe(plan, look.state),
            standings=await self.public(plan, look.state, look.progress),
            progress=[each for each in look.progress if each.name not in look.state.disqualified],
        )

    async def public(
        self, plan: Plan, state: State, progress: Sequence[Progress], pending: Move | None = None
    ) -> Standings:
        if pending is not None and (pending.entrants or pending.amendment):
            closed = await self._board(plan, state, state.revealed, (), pending)
        else:
            # All that the board of the closed rounds depends on, so no cached one can be out of date.
            key = (
                plan.id,
                state.closed,
                state.revealed,
                state.entrants,
                state.disqualified,
                state.amendments,
            )
            closed = await self._closed.get(key, lambda: self._board(plan, state, state.revealed, (), None))
        if state.round == state.closed:
            return closed
        live = (
            Shown(each.name, each.check_score, each.done) for each in progress if each.round == state.round
        )
        return with_unrevealed(closed, plan.round(state.round).drops, live)

    async def true(
        self, plan: Plan, state: State, progress: Sequence[Progress], pending: Move | None = None
    ) -> Standings:
        """For the host alone: every round so far, with unfinished episodes graded as if they ended now."""
        in_play = [each for each in progress if each.round > state.closed]
        unfinished = await self._records.unfinished(plan, in_play)
        return await self._board(plan, state, state.round, unfinished, pending)

    async def _board(
        self, plan: Plan, state: State, rounds: int, unfinished: Sequence[EpisodeResult], pending: Move | None
    ) -> Standings:
        newcomers = pending.entrants if pending else ()
        new_amendments = [pending.amendment] if pending and pending.amendment else []
        names = {each.number: each.name for each in (*await self._store.entrants(plan.id), *newcomers)}
        amendments = await self._store.amendments(plan.id, len(state.amendments) - len(new_amendments))
        recorded = await self._records.results(plan, range(1, max(rounds, state.closed) + 1))
        results = amended([*unfinished, *recorded], [*amendments, *new_amendments])
        return await asyncio.to_thread(
            board, plan, state, list(names.values())[: state.entrants], results, rounds
        )
