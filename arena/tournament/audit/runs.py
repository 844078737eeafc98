"""Checking the hosted runs in an export against their rounds and their steps."""

from collections.abc import Iterator, Sequence

from arena.tournament.audit.episodes import label
from arena.tournament.plan import Plan
from arena.wire.export import EpisodeRecord
from arena.wire.hosted import RunRecord, is_edit
from arena.wire.hosting import RoundSpec


def check_runs(plan: Plan, episodes: Sequence[EpisodeRecord]) -> Iterator[str]:
    programs: dict[tuple[int, int], str] = {}
    for episode in episodes:
        spec, run = plan.round(episode.round), episode.run
        if spec.is_hand_in != (run is not None):
            yield f"{label(episode)}: an episode has a `run` if its round has `hand_in`, and only then."
        if run is None or not spec.is_hand_in:
            continue
        yield from _check_run(spec, episode, run)
        first = programs.setdefault((episode.round, episode.entrant), run.program)
        if run.program != first and not spec.is_warmup:
            yield f"{label(episode)} was played by another program than the entrant's other drops."


def _check_run(spec: RoundSpec, episode: EpisodeRecord, run: RunRecord) -> Iterator[str]:
    actions = [step.action for step in episode.steps if step.action != {"op": "submit"}]
    if not all(map(is_edit, actions)):
        yield f"{label(episode)} has a step that no program's files lead to."
    if run.failure not in (None, "refused"):
        if actions:
            yield f"{label(episode)} has edits, though its program failed."
    elif run.seconds > spec.run_seconds or run.memory_mib > spec.run_memory_mib:
        yield f"{label(episode)} went past the round's time or memory, and did not fail."
