"""Running a program on a drop folder, with no shell and within a time limit. This is not a sandbox."""

import atexit
import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from arena.folders.contents import ProgramFailed
from arena.wire.errors import ArenaError, one_line, quoted

FOLDER_VARIABLE = "ARENA_DROP_DIR"
TAIL_BYTES = 4000
_TAIL_LINES = 20
# How long to wait for the last output. A process that has left the tree may keep the pipe open for ever.
_DRAIN_S = 2

_running: set[subprocess.Popen[bytes]] = set()
_starting = threading.Lock()


def split_command(command: str) -> list[str]:
    """The arguments of a command line. Quotes group as in a shell, and nothing is expanded.

    Raises `ArenaError` if there are none, or a quote is not closed.
    """
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":
        lexer.escape = ""
    try:
        arguments = list(lexer)
    except ValueError as error:
        raise ArenaError(f"The command {quoted(command, 200)} cannot be read: {error}.") from None
    if not arguments:
        raise ArenaError("The command is empty. It should look like 'python solve.py {dir}'.")
    return arguments


def with_folder(arguments: Sequence[str], folder: str) -> list[str]:
    """The arguments, with `folder` wherever one says `{dir}`."""
    return [argument.replace("{dir}", folder) for argument in arguments]


def run_command(arguments: Sequence[str], folder: Path, seconds: float) -> str:
    """Run a program in the current directory, end whatever it started, and return the end of its output.

    It gets our environment, less every `ARENA_` variable, since those hold tokens and keys. Raises
    `ProgramFailed` if it fails or takes over `seconds`, and `ArenaError` if it cannot be started.
    """
    with _starting:
        process = _start(with_folder(arguments, str(folder)), folder)
        _running.add(process)
    tail = bytearray()
    reader = threading.Thread(target=_keep_tail, args=(process, tail), daemon=True)
    try:
        reader.start()
        cause = _cause_of(process.wait(seconds))
    except subprocess.TimeoutExpired:
        cause = f"The program timed out: it was stopped after {seconds:g} seconds."
    finally:
        _kill_tree(process)
        _running.discard(process)
    reader.join(_DRAIN_S)
    if cause:
        raise ProgramFailed(cause, end_of_output(tail))
    return end_of_output(tail)


def end_of_output(output: bytes | bytearray) -> str:
    """Its last lines, with control characters spelled out so that no terminal obeys them."""
    lines = output[-TAIL_BYTES:].decode(errors="replace").rstrip().splitlines()
    return "\n".join(one_line(line, TAIL_BYTES) for line in lines[-_TAIL_LINES:])


def _start(arguments: list[str], folder: Path) -> subprocess.Popen[bytes]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    try:
        return subprocess.Popen(
            arguments,
            bufsize=0,
            # Python would otherwise still hold its last lines when it is stopped.
            env={"PYTHONUNBUFFERED": "1", **environment, FOLDER_VARIABLE: str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        raise ArenaError(f"Cannot run {quoted(arguments[0], 200)}: {error.strerror}.") from None


def _keep_tail(process: subprocess.Popen[bytes], tail: bytearray) -> None:
    assert process.stdout is not None
    with process.stdout as output:
        while chunk := output.read(65_536):
            tail[:] = (tail + chunk)[-TAIL_BYTES:]


def _cause_of(status: int) -> str | None:
    if status < 0:
        return f"The program was ended by signal {-status} ({signal.strsignal(-status)})."
    return f"The program exited with status {status}." if status else None


@atexit.register
def _kill_all() -> None:
    """An interrupt unwinds only the main thread. The lock is kept, so that no other starts one more."""
    _starting.acquire()
    for process in _running.copy():
        _kill_tree(process)


def _kill_tree(process: subprocess.Popen[bytes]) -> None:
    """The tree has the children that left the process group, and the group has those whose parent is gone."""
    import psutil

    descendants = []
    if process.poll() is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(process.pid).children(recursive=True)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    process.wait()
