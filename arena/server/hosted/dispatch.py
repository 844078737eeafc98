"""Handing runs to runners, and playing what they report as the entrant's steps.

A report is stored before any step is taken, and the first one stands. Whichever worker next meets the run
takes the steps that are missing, so a result counts once and whole, whoever dies when.
"""

import random
from functools import partial

import msgspec
from msgspec.structs import replace

from arena.drops.drop import Drop
from arena.server.limits.caller import RequestContext
from arena.server.limits.threads import HEAVY, run_cpu_bound
from arena.server.play.episodes import Episodes
from arena.server.play.live_episode import LiveEpisode
from arena.server.play.tournament import TournamentPlay
from arena.server.tournaments.director import Director
from arena.server.tournaments.repository import TournamentRepository
from arena.server.tournaments.run_queue import RunQueuer
from arena.store.programs import ProgramStore
from arena.store.runs import LEASE_S, Outcome, Run
from arena.tournament.plan import Plan
from arena.tournament.runs import is_running
from arena.wire.errors import ArenaError, Code
from arena.wire.hosted import Assignment, RunReport, TableRows
from arena.wire.observation import Action

# Another worker is taking the same steps, or the round or the entrant was stopped. The run stays queued.
_INTERRUPTIONS: set[Code] = {"STEP_CONFLICT", "EPISODE_OVER", "NO_OPEN_DROP", "UNAUTHORIZED"}


class Dispatcher:
    def __init__(
        self,
        repository: TournamentRepository,
        programs: ProgramStore,
        queuer: RunQueuer,
        director: Director,
        play: TournamentPlay,
        episodes: Episodes,
    ) -> None:
        self._repository = repository
        self._runs = repository.runs
        self._programs = programs
        self._queuer = queuer
        self._director = director
        self._play = play
        self._episodes = episodes

    async def take(self, caller: RequestContext, runner: str) -> Assignment | None:
        """Lease `runner` a run of any open round. Tournaments are tried at random, so none starves."""
        tournaments = await self._repository.look_at_each(await self._repository.store.unfinished())
        random.shuffle(tournaments)
        for plan, look in tournaments:
            if look.state.phase != "open" or not look.state.waits_for_runs:
                continue
            while run := await self._runs.take(plan.id, look.state.round, runner):
                assignment = await self._assign(caller, plan, run)
                if assignment is not None:
                    return assignment
        return None

    async def renew(self, run_id: str) -> bool:
        """Extend a run's lease. Returns whether its result is still wanted."""
        run = await self._find_in_play(run_id)
        return run is not None and await self._runs.renew(run)

    async def report(self, caller: RequestContext, report: RunReport) -> bool:
        """Take a run's result. Returns whether it is the one that counts."""
        run = await self._find_in_play(report.id)
        if run is None:
            return False
        edits = await run_cpu_bound(caller, HEAVY, partial(msgspec.json.encode, report.edits))
        stands = await self._runs.report(run, Outcome(report.record, report.cause), edits, report.output)
        await self._complete(caller, await self._repository.plan(run.tournament), run)
        return stands

    async def _find_in_play(self, run_id: str) -> Run | None:
        run = await self._runs.find(run_id)
        if run is None:
            return None
        state = (await self._repository.store.look(run.tournament)).state
        return run if is_running(state) and state.round == run.episode.round else None

    async def _assign(self, caller: RequestContext, plan: Plan, run: Run) -> Assignment | None:
        """None if the run needs no runner."""
        number, spec = run.episode.entrant, plan.round(run.episode.round)
        entrant = await self._repository.store.entrant(plan.id, number)
        state = (await self._repository.store.look(plan.id)).state
        program = (await self._programs.versions(plan.id, number)).playing(plan, run.episode.round)
        if entrant is None or entrant.name in state.disqualified or program is None:
            await self._runs.withdraw(run)
            return None
        if await self._runs.outcome(plan.id, run.episode) is not None:
            await self._complete(caller, plan, run)
            return None
        archive = await self._programs.archive(plan.id, number, program.hash)
        if archive is None:
            # A newer version has just replaced it, and will play when the lease lapses.
            return None
        drop = (await self._repository.dealt(plan, run.episode.slot)).drop
        return Assignment(
            id=run.id,
            program=program.hash,
            archive=archive,
            seconds=spec.run_seconds,
            memory_mib=spec.run_memory_mib,
            lease_s=LEASE_S,
            task=f"{drop.task}@{drop.version}",
            brief=msgspec.to_builtins(drop.brief),
            tables=await run_cpu_bound(caller, drop.size, partial(_rows_of, drop)),
        )

    async def _complete(self, caller: RequestContext, plan: Plan, run: Run) -> None:
        """Play the stored edits, and take the run off the queue."""
        stored = await self._runs.edits(run)
        if stored is None:
            return
        edits = await run_cpu_bound(caller, HEAVY, lambda: msgspec.json.decode(stored, type=list[Action]))
        caller.size = max(caller.size, len(stored))
        try:
            await self._take_steps(caller, run, await self._play.open_run(caller, plan, run.episode), edits)
        except ArenaError as error:
            if error.code in _INTERRUPTIONS:
                return
            raise
        await self._queuer.queue_attempts(plan, run.episode.entrant)
        await self._runs.finish(run)
        await self._director.advance(plan.id)

    async def _take_steps(
        self, caller: RequestContext, run: Run, live: LiveEpisode, edits: list[Action]
    ) -> None:
        """Take the edits that the log lacks, up to the first that is refused, and submit."""
        most = live.episode.drop.max_steps
        if len(edits) > most:
            await self._note_refusal(run, f"Its edits take {len(edits)} steps, and the round allows {most}.")
        for action in edits[live.episode.step_count :]:
            if live.episode.done or _refusal_of(live):
                break
            try:
                live = await self._step(caller, live, action)
            except ArenaError as error:
                if error.code != "VALIDATION_ERROR":
                    raise
                await self._note_refusal(run, error.message)
                break
        if refusal := _refusal_of(live):
            await self._note_refusal(run, refusal)
        if not live.episode.done:
            await self._step(caller, live, {"op": "submit"})

    async def _step(self, caller: RequestContext, live: LiveEpisode, action: Action) -> LiveEpisode:
        after, _ = await self._episodes.step(caller, live, action | {"step": live.episode.step_count + 1})
        return after

    async def _note_refusal(self, run: Run, reason: str) -> None:
        outcome = await self._runs.outcome(run.tournament, run.episode)
        if outcome is not None:
            cause = f"The program's edits count up to one that was refused. {reason}"
            await self._runs.correct(run, Outcome(replace(outcome.record, failure="refused"), cause))


def _refusal_of(live: LiveEpisode) -> str | None:
    last = live.episode.last
    return None if last is None or last.result.ok else last.result.message


def _rows_of(drop: Drop) -> list[TableRows]:
    return [TableRows(name, list(each.columns), each.read(each.rows)) for name, each in drop.tables.items()]
