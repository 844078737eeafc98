"""Measuring how long a coroutine holds the event loop."""

import time
import types
from collections.abc import Awaitable, Callable, Generator
from typing import Any, TypeVar

T = TypeVar("T")


class Stopwatch:
    """Runs only while the work does: not while that waits, nor in the tasks and threads that it starts."""

    def __init__(self) -> None:
        self.seconds = 0.0

    @types.coroutine
    def run(self, work: Awaitable[T]) -> Generator[Any, Any, T]:
        """Await `work`, passing on to it whatever its task sends or throws."""
        running = work.__await__()
        resume: Callable[[Any], object] = running.send
        given: object = None
        while True:
            began = time.thread_time()
            try:
                awaited = resume(given)
            except StopIteration as end:
                result: T = end.value
                return result
            finally:
                self.seconds += time.thread_time() - began
            try:
                resume, given = running.send, (yield awaited)
            except BaseException as error:
                resume, given = running.throw, error
