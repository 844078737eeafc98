"""Running many trials at once: models and commands wait in threads, and agents that compute get processes."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache
from multiprocessing.pool import IMapIterator, ThreadPool
from pathlib import Path

from arena.agents import load_agent
from arena.agents.llm import provider_of
from arena.client.loops import Agent
from arena.drops.tasks.catalogue import Catalogue
from arena.eval.trials import Step, Transcript, Trial, Unscored, open_trial, run_trial
from arena.folders.agent import command_of
from arena.wire.errors import ArenaError

# A provider that fails so many trials in a row, each after all its retries, is taken to be down.
_MOST_FAILURES = 3
# Workers take about this long to start, so an evaluation that is over sooner starts none.
WORTH_WORKERS_S = 2.0
_WAKE_S = 0.5


class Runner:
    """`loaded_as` has what `load_agent` takes to give an agent again, as another process needs."""

    def __init__(
        self,
        agents: Mapping[str, Agent],
        loaded_as: Mapping[str, str],
        folders: Sequence[Path],
        *,
        key: str | None,
        seconds: float | None,
    ) -> None:
        self.catalogue = Catalogue(folders)
        self._agents = agents
        self._folders = tuple(folders)
        self._key = key
        self._seconds = seconds
        waiting = {name for name, agent in agents.items() if provider_of(agent) or command_of(agent)}
        self._movable = {name: loaded_as[name] for name in loaded_as.keys() - waiting}
        self._processes: ProcessPoolExecutor | None = None
        self._stopped = False
        self._alone = threading.Lock()
        self._computed_s = 0.0
        self._failures: Counter[str] = Counter()
        self._down: dict[str, str] = {}

    def fingerprint_of(self, trial: Trial) -> str:
        _, opening = open_trial(trial, self.catalogue, self._key)
        return str(opening.observation["fingerprint"])

    def run(self, trials: Sequence[Trial], jobs: int) -> Generator[Transcript, None, None]:
        """Each trial as it ends. Closing the generator abandons the rest."""
        if jobs == 1 or len(trials) < 2:
            yield from map(self._play, trials)
            return
        if self._movable:
            workers = min(jobs, os.cpu_count() or 1)
            self._processes = ProcessPoolExecutor(
                workers, multiprocessing.get_context("spawn"), _start_worker
            )
        try:
            # Its threads are daemons, so an interrupt does not wait for a model's answer.
            with ThreadPool(min(jobs, len(trials))) as threads:
                ended = threads.imap_unordered(self._play_in_thread, trials)
                for _ in trials:
                    yield _next_of(ended)
        finally:
            self._stopped = True
            if self._processes is not None:
                self._processes.shutdown(wait=False, cancel_futures=True)

    def _play_in_thread(self, trial: Trial) -> Transcript:
        try:
            return self._play(trial)
        except BrokenProcessPool:
            raise ArenaError(f"A worker process died at {trial}. Try --jobs 1 to see why.") from None
        except (SystemExit, KeyboardInterrupt):
            # The pool would lose the thread, and wait for its result for ever.
            raise ArenaError(f"The agent exited in the middle of an episode: {trial}.") from None

    def _play(self, trial: Trial) -> Transcript:
        if reason := self._down.get(trial.agent):
            return Transcript(Unscored(trial, reason), [], [])
        if self._processes is not None and trial.agent in self._movable:
            transcript = self._compute(trial, self._processes)
        else:
            transcript = self._play_here(trial)
        outcome = transcript.outcome
        self._failures[trial.agent] = self._failures[trial.agent] + 1 if isinstance(outcome, Unscored) else 0
        if isinstance(outcome, Unscored) and (
            outcome.lasting or self._failures[trial.agent] >= _MOST_FAILURES
        ):
            self._down[trial.agent] = outcome.reason
        return transcript

    def _compute(self, trial: Trial, processes: ProcessPoolExecutor) -> Transcript:
        # One at a time, as in a worker: a function may keep its episode's state in its module.
        with self._alone:
            if self._computed_s < WORTH_WORKERS_S:
                began = time.monotonic()
                transcript = self._play_here(trial)
                self._computed_s += time.monotonic() - began
                return transcript
        name = self._movable[trial.agent]
        return processes.submit(
            _play_in_worker, trial, name, self._folders, self._key, self._seconds
        ).result()

    def _play_here(self, trial: Trial) -> Transcript:
        self._require_running()
        agent = self._agents[trial.agent]
        return run_trial(
            trial, agent, self.catalogue, self._require_running, key=self._key, seconds=self._seconds
        )

    def _require_running(self, _: Step | None = None) -> None:
        if self._stopped:
            raise ArenaError("The evaluation was stopped.")


def _next_of(ended: "IMapIterator[Transcript]") -> Transcript:
    """A wait with no end would miss an interrupt that the system hands to another thread."""
    while True:
        with suppress(multiprocessing.TimeoutError):
            return ended.next(_WAKE_S)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What an agent prints must not get into the result.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


_agent = cache(load_agent)
_catalogue = cache(Catalogue)


def _play_in_worker(
    trial: Trial, name: str, folders: tuple[Path, ...], key: str | None, seconds: float | None
) -> Transcript:
    return run_trial(trial, _agent(name), _catalogue(folders), key=key, seconds=seconds)
