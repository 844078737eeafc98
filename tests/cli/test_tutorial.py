"""The tutorial, by its own files and commands."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import environment

pytestmark = pytest.mark.slow

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)


def test_tutorial_ends_with_the_readers_agent_on_top_of_a_final_board(server, tmp_path):
    (tmp_path / "my_agent.py").write_text(*blocks("python"))
    (tmp_path / "cup.toml").write_text(*blocks("toml"))
    _install, *commands = blocks("sh")
    script = "".join(commands).replace("localhost:8000", server.url).replace("--seeds 6", "--seeds 1")
    script += "arena tournament standings $ID --json > standings.json"
    variables = environment(
        PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        ARENA_URL=server.url,
        ARENA_HOST_TOKEN=server.host_token,
    )
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    board = json.loads((tmp_path / "standings.json").read_text())
    first, second = board["standings"]
    assert board["final"] and (first["name"], second["name"]) == ("Voter", "Blind")
