"""A child process that runs one job at a time. A job is a picklable function of no arguments.

The standard library's pools cannot stop a running job, break as a whole when one process is killed, and
unpickle a result in one call that holds the interpreter. Here pickles stream through pipes, so other threads
run between their 64 KiB frames.
"""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import TypeVar

from arena.server.runtime.process import uncollected

T = TypeVar("T")

# When cores are short, the worker and Redis come first.
_NICENESS = 5


class ChildDied(Exception):
    """The process ended before it answered."""


class ChildProcess:
    """It ends when its parent does, however the parent ends."""

    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
        environment.pop("PROMETHEUS_MULTIPROC_DIR", None)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            # Out of the reach of Ctrl-C, so that a stopping worker can answer what is in progress.
            process_group=0,
        )

    def run(self, job: Callable[[], T]) -> T:
        """Block until the job is done, and return or raise as it did. Raises `ChildDied` after `kill`."""
        jobs, answers = self._process.stdin, self._process.stdout
        assert jobs is not None and answers is not None
        try:
            pickle.dump(job, jobs, pickle.HIGHEST_PROTOCOL)
            jobs.flush()
            result: T
            result, error = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise ChildDied(f"A pool process ended with status {self._process.returncode}.") from None
        if error is not None:
            raise error
        return result

    def kill(self) -> None:
        """End a job that another thread is waiting for."""
        self._process.kill()

    def close(self) -> None:
        """End the process, wait for it and close its pipes."""
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


def _serve() -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    while True:
        pickle.dump(_answer(jobs.get()), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


def _receive(jobs: SimpleQueue[Callable[[], object]]) -> None:
    """Reads during a job too, so that the parent's death ends that job at once."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    except EOFError:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


def _answer(job: Callable[[], object]) -> tuple[object, Exception | None]:
    try:
        return uncollected(job), None
    except Exception as error:
        error.add_note(f"In a pool process:\n{traceback.format_exc()}")
        return None, error


if __name__ == "__main__":
    os.nice(_NICENESS)
    _serve()
