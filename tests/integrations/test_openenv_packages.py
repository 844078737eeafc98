"""OpenEnv's commands and its older release, in processes of their own. These need a package index."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.servers import arena, environment

ROOT = Path(__file__).parents[2]
CLI = ("-m", "openenv.cli.__main__")

PLAY = """
import json, sys, openenv
from openenv import GenericEnvClient
from arena.openenv import CleanArenaAction, CleanArenaEnv

url = sys.argv[1]
with GenericEnvClient(base_url=url).sync() as env, CleanArenaEnv(base_url=url).sync() as typed:
    key = env.reset(task="gym_easy", seed=1).observation["episode_key"]
    reward = env.step({"action_type": "drop_duplicates"}).reward
    typed.reset(resume=key)
    score = typed.step(CleanArenaAction(op="submit")).observation.grade.score
    print(json.dumps([openenv.__file__, reward, score, env.state()["step_count"]]))
"""
DISCOVER = """
import sys
from openenv import AutoAction, AutoEnv

with AutoEnv.from_env("clean_arena", base_url=sys.argv[1]).sync() as env:
    env.reset(task="gym_easy", seed=1)
    result = env.step(AutoAction.from_env("clean_arena")(action_type="drop_duplicates"))
    print(type(result.observation).__name__, result.reward > 0)
"""


def python(*arguments, cwd=None, **variables):
    command = [sys.executable, "-P", *map(str, arguments)]
    env = environment(**{name: str(value) for name, value in variables.items()})
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, *packages):
    python("-m", "pip", "install", "--no-deps", "--target", folder, *packages)
    return folder


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    """openenv-core has the same import name as openenv, so it is kept apart."""
    return install(tmp_path_factory.mktemp("core"), "openenv-core==0.3.*")


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("space")
    arena("export", "openenv", folder).check_returncode()
    return folder


@pytest.fixture(scope="module")
def site(tmp_path_factory, space):
    return install(tmp_path_factory.mktemp("site"), space, space / "clean-arena")


@contextmanager
def started(folder, *arguments, **variables):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    env = environment(PORT=port, UVICORN_PORT=port, **{name: str(value) for name, value in variables.items()})
    with subprocess.Popen([sys.executable, *arguments], cwd=folder, env=env) as process:
        try:
            for _ in range(600):
                assert process.poll() is None
                with suppress(httpx.TransportError):
                    httpx.get(f"http://127.0.0.1:{port}/health").raise_for_status()
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_core_0_3_plays_with_its_generic_client_and_our_typed_one(server, core):
    where, reward, score, steps = json.loads(python("-c", PLAY, server.url, PYTHONPATH=core))
    assert Path(where).is_relative_to(core)
    assert (reward > 0, score > 0, steps) == (True, True, 2)


def test_both_releases_validate_a_running_server(server, core):
    for path in ("", core):
        assert json.loads(python(*CLI, "validate", "--url", server.url, "--json", PYTHONPATH=path))["passed"]


def test_command_validates_the_repository_and_the_export(space):
    for folder in (ROOT, space):
        report = json.loads(python(*CLI, "validate", "--json", cwd=folder))
        assert {result["status"] for result in report["results"]} == {"pass", "skip"}


def test_core_0_3_validates_the_export_once_it_is_locked(space, core, tmp_path):
    locked = shutil.copytree(space, tmp_path / "space")
    uv = install(tmp_path / "uv", "uv") / "bin" / "uv"
    subprocess.run([uv, "lock", "--python", sys.executable], cwd=locked, check=True)
    assert "[OK]" in python(*CLI, "validate", locked, PYTHONPATH=core)


@pytest.mark.parametrize(
    "start", [("-m", "clean_arena.server.app"), ("-m", "uvicorn", "server.app:app")], ids=["main", "asgi"]
)
def test_installed_export_serves_and_auto_env_finds_its_types(space, site, tmp_path, start):
    variables = {"PYTHONPATH": site, "PYTHONDONTWRITEBYTECODE": 1}
    with started(space, *start, ARENA_DATA_DIR=tmp_path / "data", **variables) as url:
        told = python("-c", DISCOVER, url, XDG_CACHE_HOME=tmp_path, **variables)
    assert told == "CleanArenaObservation True\n"
