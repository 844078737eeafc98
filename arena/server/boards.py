"""What spectators are shown."""

import asyncio

import msgspec

from arena.server.cache import Cache
from arena.server.records import Records
from arena.store.tournaments import Look
from arena.tournament.plan import Plan, slots
from arena.tournament.standings import EpisodeResult, rank_results, with_live_round
from arena.tournament.state import describe
from arena.wire.feed import Snapshot
from arena.wire.hosting import Standing, Standings

_decode_result = msgspec.json.Decoder(EpisodeResult).decode


class Boards:
    def __init__(self, records: Records) -> None:
        self._store = records.store
        self._rankings: Cache[list[Standing]] = Cache(20_000, lambda rows: 1 + len(rows))

    async def snapshot(self, plan: Plan) -> Snapshot:
        look = await self._store.look(plan.id, progress=True)
        state = look.state
        rows = await self.ranking(plan, look, state.revealed)
        if state.round > state.revealed:
            rows = with_live_round(rows, plan.round(state.round).drops, look.progress)
        return Snapshot(
            cursor=str(look.cursor),
            now=look.now,
            tournament=describe(plan, state),
            standings=Standings(state.phase == "over", rows),
            progress=look.progress,
        )

    async def ranking(self, plan: Plan, look: Look, rounds: int) -> list[Standing]:
        """The standings over the first so many rounds, whose results must all be in."""
        key = (plan.id, look.revision, rounds)
        return await self._rankings.get(key, lambda: self._rank(plan, look.state.entrants, rounds))

    async def _rank(self, plan: Plan, entrants: int, rounds: int) -> list[Standing]:
        names = [entrant.name for entrant in await self._store.entrants(plan.id)][:entrants]
        stored = [
            each for number in range(1, rounds + 1) for each in await self._store.results(plan.id, number)
        ]
        return await asyncio.to_thread(
            rank_results, names, slots(plan.rounds[:rounds]), map(_decode_result, stored)
        )
