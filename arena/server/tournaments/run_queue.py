"""Queueing the runs that a round with `hand_in` calls for. Doing any of it twice does no harm."""

from arena.server.tournaments.attempts import next_due
from arena.server.tournaments.repository import TournamentRepository
from arena.store.programs import ProgramStore
from arena.store.tournaments import Look
from arena.tournament import attempts, runs
from arena.tournament.plan import EpisodeId, Plan
from arena.wire.errors import ArenaError


class RunQueuer:
    def __init__(self, repository: TournamentRepository, programs: ProgramStore) -> None:
        self._repository = repository
        self._programs = programs
        self._runs = repository.runs

    async def count_unfinished(self, plan: Plan, look: Look) -> int:
        """Of the round in play, after queueing what the history calls for, such as its opening."""
        round_ = look.state.round
        if not await self._runs.is_queued_for(plan.id, round_, look.acts):
            entrants = await self._repository.store.entrants(plan.id)
            wanted = runs.first_runs(plan, look.state, entrants, await self._programs.everyones(plan.id))
            await self._runs.queue(plan.id, round_, wanted, look.acts)
        return await self._runs.count_unfinished(plan.id, round_)

    async def queue_attempts(self, plan: Plan, entrant: int) -> list[str]:
        """In a warm-up, queue the entrant's latest program on each drop that it has yet to play.

        A drop whose run is unfinished is left until that one is. Returns why a quota held any back.
        """
        look = await self._repository.store.look(plan.id)
        state, round_ = look.state, look.state.round
        if not runs.is_running(state) or not plan.round(round_).is_warmup:
            return []
        program = (await self._programs.versions(plan.id, entrant)).latest
        if program is None or (state.phase == "open" and program.at >= state.deadlines[-1]):
            return []
        begun = await self._repository.episodes.progress(plan, entrant, round_)
        used = {drop: each.attempt for drop, each in begun.items()}
        due = await next_due(self._repository.episodes, plan, round_, entrant, used, look.now)
        wanted, refusals = [], []
        for drop in range(1, plan.round(round_).drops + 1):
            if drop in begun:
                last = await self._runs.outcome(plan.id, EpisodeId(round_, drop, entrant, used[drop]))
                if not begun[drop].done or (last and last.record.program == program.hash):
                    continue
            try:
                choice = attempts.next_attempt(plan, state, drop, begun, due)
                wanted.append(EpisodeId(round_, drop, entrant, choice.attempt))
            except ArenaError as refusal:
                refusals.append(refusal.message)
        await self._runs.queue(plan.id, round_, wanted)
        return refusals
