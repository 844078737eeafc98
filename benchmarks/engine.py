"""The engine in process, by CPU time: against pandas, and as tables grow."""

import gc
import time
import tracemalloc
from collections.abc import Callable, Sequence
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import msgspec

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.spec import Task
from arena.episode.profiles import profile_named
from arena.episode.replies import opening_reply, step_reply
from arena.episode.state import Episode, Identity, begin
from arena.episode.step import step
from arena.wire.frames import ObservationFrame
from benchmarks.figures import Figure
from benchmarks.workload import EDITS, SUBMIT, TASK, InvalidRun, fresh_seed, require_effect

PHASES = ("deal", "open", "step", "grade")
_IDENTITY = Identity("benchmark", "key")


class Game:
    """One episode on a fresh drop, a phase at a time. Dealing includes the first checks.

    Every later phase builds and encodes its replies.
    """

    def __init__(self, task: Task, rows: int) -> None:
        self._task, self._rows = task, rows
        self._replies: list[bytes] = []
        self.phases: tuple[Callable[[], None], ...] = (self._deal, self._open, self._edit, self._submit)

    def verify(self) -> Episode:
        for number, reply in enumerate(self._replies):
            require_effect(number, reply)
        return self._episode

    def _deal(self) -> None:
        self._episode = begin(deal(self._task, fresh_seed(), self._rows), profile_named("native"), "truth")

    def _open(self) -> None:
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
    (dealing, opening, stepping, grading), pandas = _beside_pandas(100, max(3, int(60 * scale)))
    return [
        Figure("pandas step, 100 rows", pandas * 1e3, "ms"),
        Figure("Our step, 100 rows", stepping * 1e3, "ms"),
        Figure("Our deal with its first checks, 100 rows", dealing * 1e3, "ms"),
        Figure("Our first observation, 100 rows", opening * 1e3, "ms"),
        Figure("Our submit with its grade, 100 rows", grading * 1e3, "ms"),
        Figure("Step speed against pandas, 100 rows", pandas / stepping, "×", 15, 50, more=True),
        Figure("Deal time against the pandas step, 100 rows", dealing / pandas, "×", 0.33, 0.1),
        Figure("Heap held by a finished episode, 100 rows", _held(100, 50) / 1e3, "KB"),
    ]


def measure_large(scale: float) -> list[Figure]:
    rows = max(10_000, int(100_000 * scale))
    turns = [(_medians([_times(rows // 10) for _ in range(3)]), _times(rows)) for _ in range(3)]
    small, large = (dict(zip(PHASES, _medians(games), strict=True)) for games in zip(*turns, strict=True))
    pandas, less, more = _pandas_time(rows), _alone(rows // 10)[1], _alone(rows)[1]
    growth, judged = f"from {rows // 10:,} to {rows:,} rows", ("deal", "step", "grade")
    return [
        Figure(f"pandas step, {rows:,} rows", pandas * 1e3, "ms"),
        *(Figure(f"Our {phase}, {rows:,} rows", large[phase] * 1e3, "ms") for phase in judged),
        Figure(f"Step speed against pandas, {rows:,} rows", pandas / large["step"], "×", 3, 10, more=True),
        *(Figure(f"Time to {phase}, {growth}", large[phase] / small[phase], "×", 13) for phase in judged),
        Figure(f"Peak memory of a game, {rows:,} rows", more / 1e6, "MB"),
        Figure(f"Peak memory of a game, {growth}", more / less, "×", 13),
    ]


def measure_million(scale: float) -> list[Figure]:
    rows = max(10_000, int(1_000_000 * scale))
    times, peak = _alone(rows)
    return [
        *(
            Figure(f"Our {phase}, {rows:,} rows", each, "s")
            for phase, each in zip(PHASES, times, strict=True)
        ),
        Figure(f"Peak memory of a game, {rows:,} rows", peak / 1e6, "MB"),
    ]


def _task() -> Task:
    return Catalogue().get(TASK)


def _timed(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _times(rows: int) -> list[float]:
    """The seconds of one game: to deal, to open, for the mean step, and to grade."""
    game = Game(_task(), rows)
    dealing, opening, editing, grading = map(_timed, game.phases)
    game.verify()
    return [dealing, opening, editing / len(EDITS), grading]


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
        ours += [_times(rows) for _ in range(5)]
        theirs.append(_pandas_time(rows))
    return _medians(ours), median(theirs)


def _medians(games: Sequence[list[float]]) -> list[float]:
    return [median(phase) for phase in zip(*games, strict=True)]


def _alone(rows: int) -> tuple[list[float], int]:
    """A game's times in a new process, and the bytes by which it raised that process's peak memory."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(_times_and_peak, (rows,))


def _times_and_peak(rows: int) -> tuple[list[float], int]:
    _times(100)
    before = _status_bytes("VmRSS")
    return _times(rows), _status_bytes("VmHWM") - before


def _status_bytes(name: str) -> int:
    return int(Path("/proc/self/status").read_text().partition(f"{name}:")[2].split()[0]) * 1024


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
