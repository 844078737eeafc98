import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.servers import environment

ROOT = Path(__file__).parents[1]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True, **options)


@pytest.mark.slow
def test_wheel_alone_runs_the_demo_beside_a_users_own_tasks_module(tmp_path):
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
    site, home = tmp_path / "site", tmp_path / "home"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"arena"}
    home.mkdir()
    (home / "tasks.py").write_text("raise SystemExit('imported')")
    options = {"cwd": home, "env": environment(PYTHONPATH=str(site))}
    where = python("-c", "from arena.drops.tasks.catalogue import BUILT_IN; print(BUILT_IN)", **options)
    assert Path(where.stdout.strip()).is_relative_to(site)
    assert json.loads(python("-m", "arena", "demo", "--json", **options).stdout)["final"]


def test_help_loads_nothing_heavy():
    imported = python("-X", "importtime", "-m", "arena", "--help").stderr
    names = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
    assert "typer" in names
    assert not names & {"numpy", "pandas", "scipy", "pyarrow", "redis", "starlette"}
