"""A tournament clock that stands still until a test moves it, and `arena serve` running on it."""

import json
import sys
import time
from functools import partial
from pathlib import Path

from arena.store.clock import Clock


class ManualClock(Clock):
    """Its time is in a file, so a test and all the workers of its server share it, across restarts too.

    It moves deadlines, schedules and history. Keys in Redis still expire, and quotas refill, in real time.
    """

    def __init__(self, file):
        self.file = Path(file)

    @classmethod
    def starting_now(cls, file):
        clock = cls(file)
        clock._write(int(time.time()) * 1000, 0)
        return clock

    def advance(self, seconds):
        """Let time pass with the service up. The server then makes the moves that are due, at this time."""
        now_ms = self._read()[0] + round(seconds * 1000)
        self._write(now_ms, now_ms)

    def outage(self, seconds):
        """Let time pass with the service down. Read the tournament before the next `advance` hides that."""
        now_ms, up_until_ms = self._read()
        self._write(now_ms + round(seconds * 1000), up_until_ms)

    def now(self):
        return self._read()[0] / 1000

    def lua(self):
        now_ms, up_until_ms = self._read()
        return f"local function now_ms() return {now_ms} end\nlocal UP_UNTIL_MS = {up_until_ms}\n"

    def command(self):
        """What to run in place of `arena`."""
        root = str(Path(__file__).parents[1])
        program = f"import sys; sys.path.append({root!r}); from tests.clock import main; main()"
        return [sys.executable, "-P", "-c", program, str(self.file)]

    def _read(self):
        return json.loads(self.file.read_text())

    def _write(self, now_ms, up_until_ms):
        draft = self.file.with_suffix(".new")
        draft.write_text(json.dumps([now_ms, up_until_ms]))
        draft.replace(self.file)


def main():
    from arena import cli
    from arena.server import run

    run.prepared = partial(run.prepared, clock=ManualClock(sys.argv.pop(1)))
    cli.main()
