"""Moving tournaments along. Every worker does it; Redis lets each move be made once."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from arena.episode.episode import Episode
from arena.server.boards import Boards
from arena.server.offload import compute
from arena.server.records import Records
from arena.store.tournaments import Look
from arena.tournament import state as moves
from arena.tournament.plan import Plan, Slot
from arena.tournament.standings import EpisodeResult
from arena.tournament.state import Move
from arena.wire.errors import ArenaError
from arena.wire.hosting import Standings

logger = logging.getLogger("arena.director")

# How late a round may be announced as closed. Steps are refused from the deadline itself.
_TICK_S = 0.2


class Director:
    def __init__(self, records: Records, boards: Boards) -> None:
        self._records = records
        self._store = records.store
        self._boards = boards
        # Redis settles races between workers. Within one, taking turns saves the retries.
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def make(self, plan: Plan, decide: Callable[[Look], Move]) -> Move:
        """Make the move that `decide` chooses, asking it again if another was made meanwhile."""
        async with self._turn(plan):
            while True:
                look = await self._store.look(plan.id)
                move = decide(look)
                if await self._store.move(plan, look, move):
                    return move

    async def advance(self, tournament: str) -> None:
        """Make every move that is due. Whatever fails is left for the next tick."""
        try:
            plan = await self._records.plan(tournament)
            async with self._turn(plan):
                while await self._try_move(plan):
                    pass
        except ArenaError as error:
            logger.debug("Tournament %s must wait: %s", tournament, error)
        except Exception:
            logger.exception("Tournament %s could not be advanced", tournament)

    async def keep_time(self) -> None:
        """Watch every deadline until cancelled. A slow close of one tournament holds up no other."""
        busy: dict[str, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as tasks:
            while True:
                busy = {tournament: task for tournament, task in busy.items() if not task.done()}
                with suppress(ArenaError):
                    for tournament in set(await self._store.unfinished()) - busy.keys():
                        busy[tournament] = tasks.create_task(self.advance(tournament))
                await asyncio.sleep(_TICK_S)

    def _turn(self, plan: Plan) -> asyncio.Lock:
        return self._turns.setdefault(plan.id, asyncio.Lock())

    async def _try_move(self, plan: Plan) -> bool:
        """Returns whether there was a move to make."""
        look = await self._store.look(plan.id)
        if look.state.phase == "over":
            await self._store.set_unfinished(plan.id, False)
        if look.state.phase == "sealed":
            move: Move | None = await self._close(plan, look)
        else:
            move = moves.seal_if_due(plan, look.state, look.finished, look.now)
        if move is not None:
            await self._store.move(plan, look, move)
        return move is not None

    async def _close(self, plan: Plan, look: Look) -> Move:
        number = look.state.round
        progress = (await self._store.look(plan.id, progress=True)).progress
        entrants = {entrant.name: entrant.number for entrant in await self._store.entrants(plan.id)}
        for each in progress:
            # Another worker may have opened the next round by now; this move will then be refused.
            if each.round == number and not each.done:
                await self._record_cut_short(plan, entrants[each.name], (number, each.drop))
        rows = await self._boards.ranking(plan, look, number)
        now = (await self._store.look(plan.id)).now
        return moves.close(plan, look.state, Standings(number == len(plan.rounds), rows), now)

    async def _record_cut_short(self, plan: Plan, entrant: int, slot: Slot) -> None:
        episode = await self._records.episode(plan, entrant, slot)
        assert episode is not None
        await self._store.record(plan.id, await result_of(episode, entrant, slot))


async def result_of(episode: Episode, entrant: int, slot: Slot) -> EpisodeResult:
    grade = await compute(episode.drop.size, lambda: episode.position.grade)
    return EpisodeResult(entrant=entrant, round=slot[0], drop=slot[1], steps=episode.step_count, grade=grade)
