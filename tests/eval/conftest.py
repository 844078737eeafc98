import shlex
import sys

import pytest
from typer.testing import CliRunner

from arena.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in this process, in the test's folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setenv("COLUMNS", "200")
    return lambda line: CliRunner().invoke(app, shlex.split(line))


@pytest.fixture
def python():
    """An agent's name, up to the arguments of Python."""
    return f"cmd:{shlex.quote(sys.executable)} -S"
