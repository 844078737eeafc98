"""The engine in process, by CPU time: against pandas, and as tables grow."""

import gc
import resource
import time
import tracemalloc
from collections.abc import Callable, Sequence
from statistics import median

import msgspec

from arena.drops.catalogue import Catalogue
from arena.drops.deal import deal
from arena.drops.task import Task
from arena.episode.episode import Episode, Identity, begin
from arena.episode.profiles import profile_named
from arena.episode.replies import opening_reply, step_reply
from arena.episode.step import step
from arena.wire.frames import ObservationFrame
from benchmarks.figures import Figure
from benchmarks.workload import EDITS, SUBMIT, TASK, InvalidRun, fresh_seed, require_effect

PHASES = ("deal", "step", "grade")
_IDENTITY = Identity("benchmark", "key")


class Game:
    """One episode on a fresh drop, a phase at a time. Each phase builds and encodes its replies."""

    def __init__(self, task: Task, rows: int) -> None:
        self._task, self._rows = task, rows
        self._replies: list[bytes] = []
        self.phases: tuple[Callable[[], None], ...] = (self._deal, self._edit, self._submit)

    def verify(self) -> Episode:
        for number, reply in enumerate(self._replies):
            require_effect(number, reply)
        return self._episode

    def _deal(self) -> None:
        self._episode = begin(deal(self._task, fresh_seed(), self._rows), profile_named("native"), "truth")
        msgspec.json.encode(ObservationFrame(opening_reply(self._episode, _IDENTITY)))

    def _edit(self) -> None:
        for action in EDITS:
            self._step(action)

    def _submit(self) -> None:
        self._step(SUBMIT)

    def _step(self, action: dict[str, object]) -> None:
        self._episode, outcome = step(self._episode, action)
        reply = step_reply(self._episode, _IDENTITY, outcome)
        self._replies.append(msgspec.json.encode(ObservationFrame(reply)))


def measure_small(scale: float) -> list[Figure]:
    (dealing, stepping, grading), pandas = _beside_pandas(100, max(3, int(100 * scale)))
    return [
        Figure("pandas step, 100 rows", pandas * 1e3, "ms"),
        Figure("Our step, 100 rows", stepping * 1e3, "ms"),
        Figure("Our deal with its first observation, 100 rows", dealing * 1e3, "ms"),
        Figure("Our submit with its grade, 100 rows", grading * 1e3, "ms"),
        Figure("Step speed against pandas, 100 rows", pandas / stepping, "×", 15, 50, more=True),
        Figure("Deal time against the pandas step, 100 rows", dealing / pandas, "×", 1 / 3, 0.1),
        Figure("Heap held by a finished episode, 100 rows", _held(100, 100) / 1e3, "KB"),
    ]


def measure_large(scale: float) -> list[Figure]:
    rows = max(1000, int(100_000 * scale))
    large, pandas = _beside_pandas(rows, 3)
    small = _medians([_times(rows // 10) for _ in range(9)])
    growth = f"from {rows // 10:,} to {rows:,} rows"
    times = list(zip(PHASES, small, large, strict=True))
    peaks = zip(PHASES, _peaks(rows // 10), _peaks(rows), strict=True)
    return [
        Figure(f"pandas step, {rows:,} rows", pandas * 1e3, "ms"),
        *(Figure(f"Our {phase}, {rows:,} rows", more * 1e3, "ms") for phase, _, more in times),
        Figure(f"Step speed against pandas, {rows:,} rows", pandas / large[1], "×", 3, 10, more=True),
        *(Figure(f"Time to {phase}, {growth}", more / less, "×", 13) for phase, less, more in times),
        *(Figure(f"Peak heap to {phase}, {growth}", more / less, "×", 13) for phase, less, more in peaks),
    ]


def measure_million(scale: float) -> list[Figure]:
    rows = max(1000, int(1_000_000 * scale))
    times = zip(PHASES, _times(rows), strict=True)
    return [
        *(Figure(f"Our {phase}, {rows:,} rows", seconds, "s") for phase, seconds in times),
        Figure("Peak resident memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MiB"),
    ]


def _task() -> Task:
    return Catalogue().get(TASK)


def _timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _times(rows: int) -> list[float]:
    """The seconds of one game: to deal, for the mean step, and to grade."""
    game = Game(_task(), rows)
    dealing, editing, grading = map(_timed, game.phases)
    game.verify()
    return [dealing, editing / len(EDITS), grading]


def _pandas_time(rows: int) -> float:
    from benchmarks.baselines.frame import FrameEpisode

    episode = FrameEpisode(deal(_task(), fresh_seed(), rows))
    seen: list[dict[str, dict[str, int]]] = []
    seconds = _timed(lambda: seen.extend(map(episode.step, EDITS)))
    if not all(any(each["result"].values()) for each in seen):
        raise InvalidRun("A pandas step changed nothing.")
    return seconds / len(EDITS)


def _beside_pandas(rows: int, turns: int) -> tuple[list[float], float]:
    """In turns, so that a machine's changing pace falls on both alike."""
    ours, theirs = [], []
    for _ in range(turns):
        ours += [_times(rows) for _ in range(5 if rows <= 100 else 1)]
        theirs.append(_pandas_time(rows))
    return _medians(ours), median(theirs)


def _medians(games: Sequence[list[float]]) -> list[float]:
    return [median(phase) for phase in zip(*games, strict=True)]


def _peaks(rows: int) -> list[int]:
    """The most bytes that one game has on the heap during each phase."""
    game, peaks = Game(_task(), rows), []
    tracemalloc.start()
    for phase in game.phases:
        tracemalloc.reset_peak()
        phase()
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    return peaks


def _finished(rows: int) -> Episode:
    game = Game(_task(), rows)
    for phase in game.phases:
        phase()
    return game.verify()


def _held(rows: int, count: int) -> float:
    tracemalloc.start()
    episodes = [_finished(rows) for _ in range(count)]
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return held / len(episodes)
