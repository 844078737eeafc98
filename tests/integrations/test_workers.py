"""`--workers N` on the embedded Redis, under SIGKILL."""

import os
import signal
import subprocess
from contextlib import suppress

from tests.redises import until
from tests.server.test_faults import is_listened_on
from tests.wire import PARSE_DATES, SUBMIT, TRIM_NAMES, Hosted


def workers_of(server):
    listed = subprocess.check_output(["ps", "-Awwo", "pid=,ppid=,args="], text=True).splitlines()
    rows = [line.split(maxsplit=2) for line in listed if "spawn_main" in line]
    return {int(pid) for pid, parent, _ in rows if int(parent) == server.process.pid}


async def test_workers_outlive_one_of_their_number_and_leave_with_their_parent(start_server):
    server = start_server("--workers", "2")
    hosted = Hosted(server, entrants=["a"]).start()
    await hosted.play("a", TRIM_NAMES)
    victim = min(workers_of(server))
    os.kill(victim, signal.SIGKILL)
    await hosted.play("a", PARSE_DATES)
    until(lambda: len(workers_of(server) - {victim}) == 2)
    try:
        server.process.kill()
        until(lambda: not is_listened_on(server.port))
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.process.pid, signal.SIGKILL)
    server.process.wait()
    server.flags = []
    server.start()
    assert (await hosted.play("a", SUBMIT))[-1]["observation"]["step_count"] == 3
