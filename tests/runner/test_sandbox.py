"""The real sandbox, against a canary file and a listener of the test's own. Every program is bounded."""

import os
import socket
import subprocess
import sys
import time
import venv
from pathlib import Path
from threading import Event
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest
from msgspec.structs import replace

from arena.folders.agent import view_contents
from arena.local import Local
from arena.runner.archive import File, Program
from arena.runner.cgroups import Cgroup, own_cgroup
from arena.runner.drops import edit_drop
from arena.runner.sandbox import Limits, Sandbox, open_sandbox
from arena.runner.system import describe_python, find_bubblewrap
from arena.wire.errors import ArenaError

LIMITS = Limits(seconds=100, memory_mib=256)
DROP_A_ROW = "sed -i 2d $1/*.csv"


@pytest.fixture(scope="module")
def sampled():
    return Sandbox(find_bubblewrap(print), describe_python(Path(sys.executable)), None)


@pytest.fixture(scope="module", params=["cgroups", "sampling"])
def limited(request, sampled):
    if request.param == "sampling":
        return sampled
    try:
        return replace(sampled, cgroup=own_cgroup())
    except OSError as error:
        pytest.skip(f"This process can have no cgroup: {error}")


@pytest.fixture(scope="module")
def contents():
    player = Local()
    return view_contents(player, player.reset(task="customer_contacts", seed=1).observation)


@pytest.fixture
def run(contents):
    def run(sandbox, text, interpreter="sh", abandoned=None, **limits):
        program = Program([interpreter, "main", "{dir}"], {"main": File(text.encode(), False)})
        return edit_drop(sandbox, program, contents, replace(LIMITS, **limits), abandoned)

    return run


def test_what_a_program_does_to_its_files_comes_back_as_edits(limited, run, contents):
    ending, edits = run(limited, f"{DROP_A_ROW}; echo hello")
    table = contents.tables[0]
    assert edits == [{"op": "drop_rows", "table": table.name, "rows": [table.rows[0][0]]}]
    assert (ending.failure, ending.output) == (None, "hello")


def test_program_can_neither_read_nor_write_the_canary(sampled, run, tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("yellow")
    ending, _ = run(sampled, f"cat {canary}; mkdir -p {tmp_path}; echo changed > {canary}")
    assert "No such file" in ending.output
    assert canary.read_text() == "yellow"


def test_table_that_has_become_a_link_to_the_canary_is_not_read(sampled, run, tmp_path):
    (tmp_path / "canary").write_text("yellow")
    ending, edits = run(sampled, f"for table in $1/*.csv; do ln -sf {tmp_path}/canary $table; done")
    assert (ending.failure, edits) == ("files", [])
    assert "must be a plain file" in ending.cause
    assert run(sampled, f"rm -r $1; ln -s {tmp_path} $1")[0].cause.endswith("replaced by a link.")


def test_program_cannot_reach_the_listener(sampled, run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"import socket; socket.create_connection({listener.getsockname()})"
        assert "ConnectionRefusedError" in run(sampled, connect, "python")[0].output
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
        subprocess.run([sys.executable, "-I", "-c", connect], check=True)
        listener.accept()[0].close()


def test_no_process_in_the_sandbox_has_the_runners_environment(sampled, run, monkeypatch):
    monkeypatch.setenv("CANARY", "yellow")
    output = run(sampled, "cat /proc/[0-9]*/environ | tr '\\0' ' '")[0].output
    assert "HOME=/tmp" in output
    assert "yellow" not in output


def test_hosts_own_python_is_shown_read_only_and_without_the_folder_around_it(sampled, run, tmp_path):
    venv.create(tmp_path, symlinks=True)
    (tmp_path / "canary").write_text("yellow")
    packages = next(tmp_path.glob("lib/*/site-packages"))
    (packages / "hosts_own.py").write_text("print('imported')")
    own = replace(sampled, python=describe_python(tmp_path))
    output = run(own, f"python -c 'import hosts_own'; cat {tmp_path}/canary; touch {packages}/new")[0].output
    imported, read, written = output.splitlines()
    assert imported == "imported"
    assert "No such file" in read
    assert "Read-only" in written


@pytest.mark.slow
def test_python_has_the_promised_libraries_and_runs_the_example(run):
    example = (Path(__file__).parents[2] / "examples" / "solve.py").read_text()
    text = f"import numpy, rapidfuzz, scipy.stats\n{example}"
    ending, edits = run(open_sandbox(None, print), text, "python", memory_mib=1024)
    assert ending.failure is None, ending.output
    assert [each["op"] for each in edits] == ["set_cells", "drop_rows"]


def test_crash_loses_the_edits_and_keeps_the_output(sampled, run):
    ending, edits = run(sampled, f"{DROP_A_ROW}; echo oops >&2; exit 3")
    assert (ending.failure, ending.output, edits) == ("crash", "oops", [])
    assert "status 3" in ending.cause
    assert run(sampled, "", "no-such-program")[0].failure == "crash"


def sleepers(marker):
    return [each for each in psutil.process_iter(["cmdline"]) if each.info["cmdline"] == ["sleep", marker]]


def test_time_out_ends_every_process(limited, run):
    marker = f"60.{os.getpid()}"
    ending, _ = run(limited, f"setsid sleep {marker} & sleep {marker}", seconds=0.2)
    assert ending.failure == "time"
    assert sleepers(marker) == []


def test_process_left_behind_is_ended_and_costs_nothing(sampled, run):
    marker = f"61.{os.getpid()}"
    assert run(sampled, f"setsid sleep {marker} &")[0].failure is None
    assert sleepers(marker) == []


@pytest.mark.slow
def test_memory_of_all_the_processes_counts_together(limited, run):
    hold = "python -c 'import time; held = b\"x\" * (40 << 20); time.sleep({})'"
    alone, _ = run(limited, hold.format(0.5), memory_mib=100)
    assert alone.failure is None
    assert 40 < alone.memory_mib < 100
    together, _ = run(limited, f"for _ in 1 2 3; do {hold.format(30)} & done; wait", memory_mib=100)
    assert together.failure == "memory"


def test_files_count_as_memory(limited, run):
    assert run(limited, "head -c 40M /dev/zero > /tmp/a; sleep 30", memory_mib=20)[0].failure == "memory"


def test_processes_are_limited_even_once_their_parents_are_gone(limited, run):
    assert run(limited, "for _ in $(seq 12); do (sleep 30 &); done; sleep 30", processes=8)[0].failure == (
        "processes"
    )


@pytest.mark.parametrize("place", ["$1", ".", "/tmp", "/dev/shm"])
def test_every_writable_place_has_a_size(sampled, run, place):
    assert run(sampled, f"head -c 30M /dev/zero > {place}/a", disk_mib=1)[0].failure == "disk"


def test_no_other_place_is_writable(sampled, run):
    assert run(sampled, "touch /a /dev/a")[0].output.count("Read-only") == 2


def test_output_is_limited(sampled, run):
    ending, _ = run(sampled, "yes | head -c 2M", output_mib=1)
    assert ending.failure == "output"
    assert len(ending.output) < 100


def test_abandoned_run_is_no_failure_of_the_programs(sampled, run):
    abandoned = Event()
    abandoned.set()
    with pytest.raises(ArenaError, match="no longer wanted"):
        run(sampled, "sleep 30", abandoned=abandoned)


def test_runner_that_was_stopped_for_a_while_does_not_blame_the_program(sampled, run, monkeypatch):
    jumps = iter([0])
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + next(jumps, 3600), sleep=time.sleep)
    monkeypatch.setattr("arena.runner.sandbox.time", clock)
    with pytest.raises(ArenaError, match="held up"):
        run(sampled, "true")


@pytest.mark.parametrize(("call", "error"), [("add", PermissionError()), ("usage", KeyError("oom_kill"))])
def test_cgroup_that_can_be_made_but_not_used_gives_way_to_sampling(monkeypatch, call, error):
    monkeypatch.setattr(Cgroup, call, Mock(side_effect=error))
    said = []
    assert open_sandbox(Path(sys.executable), said.append).cgroup is None
    assert "limited by sampling" in said[-1]


def test_sandbox_that_cannot_be_made_says_what_to_install(sampled, run, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace'; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(ArenaError, match=r"No permissions.*apt install bubblewrap"):
        run(replace(sampled, bubblewrap=tmp_path / "bwrap"), "true")


@pytest.mark.slow
def test_bubblewrap_comes_from_conda_forge_if_it_is_not_on_path(sampled, run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    said = []
    fetched = find_bubblewrap(said.append)
    assert fetched == find_bubblewrap(said.append)
    assert fetched.is_relative_to(tmp_path)
    assert len(said) == 1
    assert run(replace(sampled, bubblewrap=fetched), "echo hello")[0].output == "hello"


def test_version_2_group_is_limited_and_read_by_the_files_that_the_kernel_documents(tmp_path):
    group = Cgroup(tmp_path, tmp_path)
    files = {
        "cgroup.controllers": "memory pids",
        "memory.swap.max": "max",
        "memory.current": "5",
        "memory.events": "low 0\nhigh 0\nmax 7\noom 1\noom_kill 1\n",
        "pids.events": "max 0\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    group._limit(1000, 9)
    written = [(tmp_path / name).read_text() for name in ("memory.max", "memory.swap.max", "pids.max")]
    assert written == ["1000", "0", "9"]
    usage = group.usage()
    assert (usage.peak_bytes, usage.is_out_of_memory, usage.is_out_of_processes) == (5, True, False)
    (tmp_path / "memory.events").write_text("max 7\noom 0\noom_kill 1\n")
    with pytest.raises(ArenaError, match="This machine ran out of memory"):
        group.usage()
