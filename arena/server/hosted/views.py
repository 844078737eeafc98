"""What an entrant and the host are shown of programs and runs."""

import asyncio
from collections import Counter
from typing import get_args

from msgspec.structs import replace

from arena.server.tournaments.repository import TournamentRepository
from arena.store.programs import ProgramStore
from arena.store.runs import Lease
from arena.store.tournaments import Look
from arena.tournament.plan import EpisodeId, Plan
from arena.tournament.runs import Versions, is_running
from arena.tournament.state import Entrant, State
from arena.wire.errors import ArenaError
from arena.wire.hosted import FAILURES, EntrantProgram, OwnProgram, RunInfo, RunQueue, RunStatus

_STATUSES: tuple[RunStatus, ...] = get_args(get_args(RunStatus)[0])
# Once again is a runner that was killed. So often is more likely a fault that will not pass.
_SUSPECT_TAKES = 3


class RunViews:
    def __init__(self, repository: TournamentRepository, programs: ProgramStore) -> None:
        self._repository = repository
        self._runs = repository.runs
        self._programs = programs

    async def own_program(self, plan: Plan, look: Look, entrant: Entrant) -> OwnProgram:
        versions = await self._programs.versions(plan.id, entrant.number)
        runs = []
        for round_ in _rounds_opened(plan, look.state):
            found = await self._describe(plan, look, round_, {entrant.number: entrant.name}, entrant.number)
            runs += [await self._for_entrant(plan, episode, info) for episode, info in found.items()]
        playing = versions.playing(plan, look.state.round) if is_running(look.state) else None
        return OwnProgram(name=entrant.name, latest=versions.latest, playing=playing, runs=runs)

    async def queue(self, plan: Plan, round_: int | None, entrant: Entrant | None) -> RunQueue:
        """Of the last round with `hand_in` to open, or another. One `entrant`'s runs have their output.

        Raises `ArenaError` if `round_` is no such round.
        """
        look = await self._repository.store.look(plan.id)
        opened = _rounds_opened(plan, look.state)
        if round_ is not None and round_ not in opened:
            raise ArenaError(f"Round {round_} has no `hand_in`, or has not opened.", "NOT_FOUND")
        round_ = round_ or max(opened, default=0)
        entrants = [entrant] if entrant else await self._repository.store.entrants(plan.id)
        names = {each.number: each.name for each in entrants}
        found = await self._describe(plan, look, round_, names, entrant.number if entrant else None)
        runs = list(found.values())
        if entrant is not None:
            runs = [await self._with_output(plan, episode, info) for episode, info in found.items()]
        counts = Counter(each.status for each in runs)
        programs = await self._programs.everyones(plan.id)
        return RunQueue(
            round=round_,
            counts={status: counts[status] for status in _STATUSES},
            warnings=() if entrant else _warnings(look.state, round_, runs),
            programs=[
                EntrantProgram(name, programs.get(each, Versions()).latest) for each, name in names.items()
            ],
            runs=runs,
        )

    async def _describe(
        self, plan: Plan, look: Look, round_: int, names: dict[int, str], entrant: int | None
    ) -> dict[EpisodeId, RunInfo]:
        """The latest runs as the host sees them, but for their output."""
        queued = await self._runs.latest_queued(plan.id, round_, entrant)
        episodes = [each for each in queued if each.entrant in names]
        unfinished = await self._runs.unfinished(plan.id, round_)
        outcomes = await asyncio.gather(*(self._runs.outcome(plan.id, each) for each in episodes))
        found = {}
        for episode, outcome in zip(episodes, outcomes, strict=True):
            lease = unfinished.get(episode)
            info = RunInfo(
                name=names[episode.entrant],
                round=round_,
                drop=episode.drop,
                attempt=episode.attempt,
                status=_unfinished_status(look, round_, lease),
                runner=lease.runner if lease else None,
                takes=lease.takes if lease else 0,
            )
            if outcome is not None and episode not in unfinished:
                status = "failed" if outcome.record.failure else "done"
                info = replace(info, status=status, record=outcome.record, cause=outcome.cause or None)
            found[episode] = info
        return found

    async def _for_entrant(self, plan: Plan, episode: EpisodeId, info: RunInfo) -> RunInfo:
        """Output and the full cause can quote cells, so they are told only in a warm-up on a public task."""
        info = replace(info, runner=None, takes=0)
        if info.record is None:
            return info
        if plan.round(episode.round).is_warmup:
            result = await self._repository.episodes.result(plan.id, episode)
            info = replace(info, score=result.grade.score if result else None)
            if episode.round not in plan.private_rounds:
                return await self._with_output(plan, episode, info)
        assert info.record is not None
        return replace(info, cause=FAILURES[info.record.failure] if info.record.failure else None)

    async def _with_output(self, plan: Plan, episode: EpisodeId, info: RunInfo) -> RunInfo:
        if info.record is None:
            return info
        return replace(info, output=await self._runs.output(plan.id, episode))


def _rounds_opened(plan: Plan, state: State) -> list[int]:
    return [number for number in range(1, state.round + 1) if plan.round(number).is_hand_in]


def _unfinished_status(look: Look, round_: int, lease: Lease | None) -> RunStatus:
    if look.state.round != round_ or not is_running(look.state):
        return "not_run"
    return "running" if lease and lease.until_ms > look.now * 1000 else "queued"


def _warnings(state: State, round_: int, runs: list[RunInfo]) -> tuple[str, ...]:
    counts = Counter(each.status for each in runs)
    warnings = []
    if state.overdue and state.round == round_:
        warnings.append(
            f"Round {round_} is past its deadline, and waits for its unfinished runs: "
            f"{counts['queued'] + counts['running']}. If you close it, they score 0."
        )
    if counts["queued"] and not counts["running"] and state.phase == "open":
        warnings.append("Runs are queued, and no runner has one. Is `arena runner` running?")
    stuck = [each for each in runs if each.takes >= _SUSPECT_TAKES and each.status != "not_run"]
    if stuck:
        warnings.append(
            f"Runs that were taken {_SUSPECT_TAKES} times or more and have no result: {len(stuck)}, such as "
            f"{stuck[0].name}'s on drop {stuck[0].drop}. See the log of the runner {stuck[0].runner}. "
            "They are tried until you close the round or disqualify the entrant."
        )
    return tuple(warnings)
