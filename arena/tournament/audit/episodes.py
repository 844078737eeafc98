"""Going through one exported episode again."""

from collections.abc import Iterator, Sequence
from functools import reduce
from math import isclose

import msgspec
from msgspec.structs import replace

from arena.episode.dialects import is_sql
from arena.episode.state import Episode
from arena.episode.step import Outcome, conclude, replay, step
from arena.referee.ranking import ROUNDING
from arena.wire.errors import ArenaError, one_line, quoted
from arena.wire.export import EpisodeRecord
from arena.wire.observation import Grade, Result
from arena.wire.records import Entry, canonical

# What the engine can raise on a drop or an effect that names a table, a column or a row that is not there.
MISFITS = (ArenaError, LookupError, ValueError, TypeError, OverflowError, RuntimeError, StopIteration)


def retry(dealt: Episode, steps: Sequence[Entry], *, execute: bool) -> Grade:
    """The grade that the steps earn. Raises `ArenaError` at the first one that does not bear out."""
    episode = dealt
    for number, entry in enumerate(steps, 1):
        try:
            episode = _executed(episode, entry) if execute else _applied(episode, entry)
        except ArenaError as error:
            raise ArenaError(f"step {number}: {error.message}") from None
    return episode.position.grade


def regrade(judged: Episode, steps: Sequence[Entry]) -> Grade:
    return reduce(replay, steps, judged).position.grade


def label(episode: EpisodeRecord) -> str:
    attempt = f", attempt {episode.attempt}" if episode.attempt != 1 else ""
    return f"{quoted(episode.name)} in round {episode.round}, drop {episode.drop}{attempt}"


def differences(stated: object, found: object, path: str, tolerance: float = ROUNDING) -> Iterator[str]:
    """Where two documents differ by more than rounding."""
    stated, found = msgspec.to_builtins(stated), msgspec.to_builtins(found)
    if isinstance(stated, dict) and isinstance(found, dict):
        for key in stated | found:
            yield from differences(stated.get(key), found.get(key), f"{path}.{key}", tolerance)
    elif isinstance(stated, list | tuple) and isinstance(found, list | tuple) and len(stated) == len(found):
        for index, (one, other) in enumerate(zip(stated, found, strict=True)):
            yield from differences(one, other, f"{path}[{index}]", tolerance)
    elif not _alike(stated, found, tolerance):
        yield f"{path} is {quoted(stated)} in the file, and {quoted(found)} when worked out again."


def _alike(stated: object, found: object, tolerance: float) -> bool:
    if isinstance(stated, float) and isinstance(found, float):
        return isclose(stated, found, rel_tol=0, abs_tol=tolerance)
    return canonical(stated) == canonical(found)


def _executed(episode: Episode, entry: Entry) -> Episode:
    if entry.action_digest is None:
        after, outcome = step(episode, entry.action)
    else:
        after, outcome = _refused_again(episode, entry)
    for difference in differences(replace(entry, at=None), outcome.entry, "its entry", tolerance=0):
        raise ArenaError(difference)
    return after


def _refused_again(episode: Episode, entry: Entry) -> tuple[Episode, Outcome]:
    """The log has too little of this action to run it. It must have done what any refusal does."""
    if episode.done:
        raise ArenaError("the episode was already over.")
    result = Result(False, entry.result.message)
    refusal = Entry(action=entry.action, action_digest=entry.action_digest, result=result, reward=0.0)
    return conclude(episode, refusal, result)


def _applied(episode: Episode, entry: Entry) -> Episode:
    """Another engine's actions cannot be run again, but its rewards and limits can still be checked."""
    if episode.done or episode.step_count >= episode.drop.max_steps:
        raise ArenaError("the episode was already over.")
    try:
        after = replay(episode, entry)
        reward = episode.profile.reward(episode, after, entry.result).total
    except MISFITS as error:
        raise ArenaError(f"its effects do not fit the tables: {one_line(error)}.") from None
    for difference in differences(entry.reward, reward, "its reward"):
        raise ArenaError(difference)
    limits, operation = episode.limits, entry.action.get("op")
    if entry.result.ok and isinstance(operation, str) and not limits.allows(operation):
        raise ArenaError(f"{quoted(operation)} was not allowed.")
    if entry.effects and limits.why_sql_only_reads is not None and is_sql(entry.action):
        raise ArenaError("its SQL changes a table, in a round where SQL may only read.")
    if limits.max_cell_edits is not None and after.cell_edits > limits.max_cell_edits:
        raise ArenaError(f"it goes over the cap of {limits.max_cell_edits} single-cell edits.")
    if limits.max_edits is not None and after.edits > limits.max_edits:
        raise ArenaError(f"it goes over the cap of {limits.max_edits} edits.")
    if isinstance(operation, str) and entry.edits != limits.charge_edits(
        [operation], entry.result, episode.edits
    ):
        raise ArenaError("its `edits` are not what it changed.")
    return after
