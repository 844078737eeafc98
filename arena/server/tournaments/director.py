"""Moving tournaments along. Every worker does it; Redis lets each move be made once."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar
from weakref import WeakValueDictionary

from arena.server.tournaments.repository import TournamentRepository
from arena.server.tournaments.run_queue import RunQueuer
from arena.server.tournaments.standings import Boards
from arena.store.tournaments import Look
from arena.tournament import events, moves, runs
from arena.tournament.plan import Plan
from arena.tournament.state import Move
from arena.wire.errors import ArenaError

logger = logging.getLogger("arena.director")

# How late a round may be announced as closed. Steps are refused from the deadline itself.
# Each tick also beats the round's heartbeat (store/lua/prelude.lua).
_TICK_S = 0.2

MoveT = TypeVar("MoveT", bound=Move | None)


class Director:
    def __init__(self, repository: TournamentRepository, boards: Boards, queuer: RunQueuer) -> None:
        self._repository = repository
        self._store = repository.store
        self._boards = boards
        self._queuer = queuer
        # Redis settles races between workers. Within one, a lock saves the retries.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def make(self, plan: Plan, decide: Callable[[Look], Move]) -> Move:
        """Make the move that `decide` chooses, asking it again if another was made meanwhile."""

        async def decide_at_once(look: Look) -> Move:
            return decide(look)

        return await self.make_after_reading(plan, decide_at_once)

    async def make_after_reading(self, plan: Plan, decide: Callable[[Look], Awaitable[MoveT]]) -> MoveT:
        """`make`, for a `decide` that reads the entrants, or may choose None for no move.

        Only a move changes them, so if its own is stored, what it read was current.
        """
        async with self._lock(plan):
            while True:
                look = await self._look(plan, when_full=True)
                move = await decide(look)
                if move is None or await self._commit(plan, look, move):
                    return move

    async def advance(self, tournament: str) -> None:
        """Make every move that is due. Whatever fails is left for the next tick."""
        try:
            plan = await self._repository.plan(tournament)
            async with self._lock(plan):
                while await self._try_move(plan):
                    pass
        except ArenaError as error:
            logger.debug("Tournament %s must wait: %s", tournament, error)
            if error.code == "NOT_FOUND":
                with suppress(ArenaError):
                    await self._store.set_unfinished(tournament, False)
        except Exception:
            logger.exception("Tournament %s could not be advanced", tournament)

    async def watch_deadlines(self) -> None:
        """Watch every deadline until cancelled. A slow close of one tournament holds up no other."""
        busy: dict[str, asyncio.Task[None]] = {}
        watched: list[str] = []
        async with asyncio.TaskGroup() as tasks:
            while True:
                busy = {tournament: task for tournament, task in busy.items() if not task.done()}
                # In a cluster the list may be out of reach while the tournaments on it are not.
                with suppress(ArenaError):
                    watched = await self._store.unfinished()
                for tournament in set(watched) - busy.keys():
                    busy[tournament] = tasks.create_task(self.advance(tournament))
                await asyncio.sleep(_TICK_S)

    def _lock(self, plan: Plan) -> asyncio.Lock:
        return self._locks.setdefault(plan.id, asyncio.Lock())

    async def _try_move(self, plan: Plan) -> bool:
        """Returns whether there was a move to make."""
        look = await self._look(plan)
        if look.state.has_ended:
            await self._store.set_unfinished(plan.id, False)
        if look.state.phase == "sealed":
            await self._close(plan, look)
            return True
        if look.state.phase == "open" and look.state.waits_for_runs:
            unfinished = await self._queuer.count_unfinished(plan, look)
            move = runs.due(plan, look.state, look.finished, unfinished, look.now)
        else:
            move = moves.due(plan, look.state, look.finished, look.now)
        if move is None:
            return False
        if await self._commit(plan, look, move) and move.state.overdue and not look.state.overdue:
            logger.warning(
                "Round %d of %s is past its deadline, and waits for runs", move.state.round, plan.id
            )
        return True

    async def _look(self, plan: Plan, *, when_full: bool = False) -> Look:
        """Read the tournament, after recording any outage that it has not announced yet.

        A full Redis is an outage that has not ended. Only `when_full` is that recorded, before a move that
        somebody has asked for: at every tick, it would fill the history.
        """
        while (look := await self._store.look(plan.id)).owed_s:
            outage = moves.note_outage(look.state, look.owed_s, look.now)
            await self._commit(plan, look, outage, when_full=when_full)
        return look

    async def _close(self, plan: Plan, sealed: Look) -> None:
        progress = (await self._store.look(plan.id, progress=True)).progress
        # Another worker may have opened the next round by now, and its episodes must be left alone.
        cut_short = [each for each in progress if each.round == sealed.state.round]
        for result in await self._repository.unfinished(plan, cut_short):
            await self._repository.episodes.record(plan, result)
        # Ranking first, which is then cached, so that the next round's clock starts after the slow part.
        await self._boards.public(plan, moves.close(plan, sealed.state, sealed.now).state, ())
        look = await self._store.look(plan.id)
        if (look.state.phase, look.state.round) == ("sealed", sealed.state.round):
            await self._commit(plan, look, moves.close(plan, look.state, look.now))

    async def _commit(self, plan: Plan, seen: Look, move: Move, *, when_full: bool = True) -> bool:
        """A full Redis takes any move that adds no entrants, so that the host can stop whoever filled it."""
        when_full = when_full and move.state.entrants == seen.state.entrants
        standings = None
        if events.carries_standings(move):
            progress = (await self._store.look(plan.id, progress=True)).progress
            standings = await self._boards.public(plan, move.state, progress, move)
        return await self._store.move(
            plan, seen, move, events.events(plan, move, standings), when_full=when_full
        )
