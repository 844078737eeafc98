"""Real `arena` processes."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress

import httpx

from tests.clock import ManualClock

ARENA = [sys.executable, "-P", "-m", "arena"]


def environment(**extra):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("ARENA_") and k != "PORT"}
    return inherited | {"COLUMNS": "200"} | extra


def arena(*arguments, cwd=None, env=None, timeout=120):
    """Run the command to its end."""
    command = [*ARENA, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment(**env or {}), capture_output=True, text=True, timeout=timeout
    )


class Server:
    """`arena serve` on a free port. After `stop()` or `kill()`, `start()` brings it back on the same one."""

    def __init__(self, folder, *flags, env=None, data_dir=None, manual_clock=False):
        self.data_dir = data_dir or folder / "data"
        self.log = folder / "server.log"
        self.flags = [str(flag) for flag in flags]
        self.env = environment(**env or {})
        self.clock = ManualClock.starting_now(folder / "clock") if manual_clock else None
        self.port = 0
        self.process = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def ws_url(self):
        return f"ws://127.0.0.1:{self.port}"

    @property
    def host_token(self):
        return self.env.get("ARENA_HOST_TOKEN") or (self.data_dir / "host-token").read_text().strip()

    def start(self):
        arena = self.clock.command() if self.clock else ARENA
        command = [*arena, "serve", "--port", str(self.port), "--data-dir", str(self.data_dir), *self.flags]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, env=self.env, stdout=log, stderr=log, start_new_session=True
            )
        give_up = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < give_up:
            if found := re.search(r"http://[\d.]+:(\d+)\D", self.log.read_text()):
                self.port = int(found[1])
                with suppress(httpx.TransportError):
                    if httpx.get(f"{self.url}/health", timeout=60).is_success:
                        return self
            time.sleep(0.02)
        self.kill()
        raise AssertionError(f"The server did not start:\n{self.log.read_text()}")

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(30)
            finally:
                self.kill()

    def kill(self):
        """SIGKILL for the server and its workers."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
