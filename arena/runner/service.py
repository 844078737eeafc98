"""A runner: it takes one run at a time from a server, plays it and reports it.

Whatever goes wrong on this side, it reports nothing. The lease then lapses, and the run is played again.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import TypeVar

import msgspec
from msgspec.structs import asdict, replace

from arena.client.host import Host
from arena.client.retry import delays
from arena.folders.contents import Contents
from arena.runner.archive import unpack
from arena.runner.drops import edit_drop
from arena.runner.sandbox import Limits, Sandbox
from arena.wire.errors import ArenaError, one_line
from arena.wire.hosted import Assignment, Renewed, Reported, RunRecord, RunReport, Taken

T = TypeVar("T")

_IDLE_S = 1.0
_AFTER_A_FAILURE_S = 5.0
_RENEWALS_A_LEASE = 6
_REPORT_PATIENCE_S = 600
_REPORT_REFUSED = (413, 422)


class RunnerClient(Host):
    """A runner's three calls. Each may be sent again."""

    def take(self, name: str) -> Assignment | None:
        return self._read(self._request("POST", "/runs/take", name=name), Taken).run

    def renew(self, run_id: str) -> bool:
        return self._read(self._request("POST", "/runs/renew", id=run_id), Renewed).wanted

    def report(self, report: RunReport) -> bool:
        """Raises `ArenaError`, with `VALIDATION_ERROR` only if the report itself is at fault."""
        response = self._send("POST", "/runs/report", **asdict(report))
        try:
            if not response.is_success:
                raise self._refusal(response)
            return self._read(response.content, Reported).counted
        except ArenaError as error:
            # An upload that stalled has this code too, and so has a proxy's own page.
            if error.code == "VALIDATION_ERROR" and response.status_code not in _REPORT_REFUSED:
                raise ArenaError(error.message, "UNAVAILABLE") from None
            raise


class Runner:
    def __init__(self, server: RunnerClient, sandbox: Sandbox, name: str, say: Callable[[str], None]) -> None:
        self._server = server
        self._sandbox = sandbox
        self._name = name
        self._say = say

    def serve(self) -> None:
        """Work for ever, through any outage. Raises `ArenaError` if the server refuses this runner."""
        while True:
            run = self._with_retries(lambda: self._server.take(self._name), float("inf"))
            if run is None:
                time.sleep(_IDLE_S)
                continue
            try:
                self.play(run)
            except Exception as error:  # One run that cannot be played must not hold up the others.
                self._say(f"Run {run.id} has no result from here: {one_line(error)}")
                time.sleep(_AFTER_A_FAILURE_S)

    def play(self, run: Assignment) -> None:
        """Play a run and report it. Raises `ArenaError` for a failure that is not the program's."""
        contents = msgspec.convert(run, Contents, from_attributes=True)
        limits = Limits(seconds=run.seconds, memory_mib=run.memory_mib)
        with self._renewing(run) as abandoned:
            ending, edits = edit_drop(self._sandbox, unpack(run.archive), contents, limits, abandoned)
            record = RunRecord(
                program=run.program,
                seconds=ending.seconds,
                memory_mib=ending.memory_mib,
                failure=ending.failure,
            )
            cause = one_line(ending.cause, 1000)
            counted = self._report(
                RunReport(id=run.id, record=record, cause=cause, output=ending.output, edits=edits)
            )
        used = f"{ending.seconds:.1f} s, {ending.memory_mib:.0f} MiB"
        self._say(f"Run {run.id}: {ending.failure or 'done'}, {used}{'' if counted else ', not counted'}")

    def _report(self, report: RunReport) -> bool:
        try:
            return self._with_retries(lambda: self._server.report(report), _REPORT_PATIENCE_S)
        except ArenaError as error:
            if error.code != "VALIDATION_ERROR" or not report.edits:
                raise
            record = replace(report.record, failure="refused")
            cause = one_line(f"The program's edits were refused. {error.message}")
            return self._report(replace(report, record=record, cause=cause, edits=[]))

    @contextmanager
    def _renewing(self, run: Assignment) -> Iterator[Event]:
        """Keep the lease. The event is set if the server says that the result is no longer wanted."""
        over, abandoned = Event(), Event()

        def renew() -> None:
            while not over.wait(run.lease_s / _RENEWALS_A_LEASE):
                with suppress(ArenaError):
                    if not self._server.renew(run.id):
                        abandoned.set()

        Thread(target=renew, daemon=True).start()
        try:
            yield abandoned
        finally:
            over.set()

    def _with_retries(self, call: Callable[[], T], patience_s: float) -> T:
        give_up, waits, complaint = time.monotonic() + patience_s, delays(longest=5.0), ""
        while True:
            try:
                return call()
            except ArenaError as error:
                if error.code in ("UNAUTHORIZED", "VALIDATION_ERROR") or time.monotonic() > give_up:
                    raise
                if error.message != complaint:
                    complaint = error.message
                    self._say(f"Trying again. {complaint}")
            time.sleep(next(waits))
