"""A short run of `make chaos`."""

import subprocess
import sys
from pathlib import Path

from tests.servers import environment


def chaos(flags, scratch):
    command = [sys.executable, "-m", "chaos", "--workers", "2", "--time-limit", "240", *flags.split()]
    return subprocess.run(
        command,
        cwd=Path(__file__).parents[1],
        env=environment(TMPDIR=str(scratch)),
        capture_output=True,
        text=True,
    )


def test_tournament_ends_the_same_after_a_fault_of_every_kind(tmp_path):
    run = chaos("--agents 6 --faults 10 --rounds 2 --drops 1 --steps 8", tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "88 steps, 11 faults" in run.stdout
