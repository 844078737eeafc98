import json
import shlex
import sys
from pathlib import Path

import psutil
import pytest

from arena import ArenaError, Local, load_agent
from arena.folders.contents import ProgramFailed
from tests.servers import arena
from tests.wire import Hosted

EXAMPLE = f"cmd:{shlex.join([sys.executable, str(Path(__file__).parents[2] / 'examples/solve.py')])} {{dir}}"
OPENING = "import os, pathlib, subprocess, sys, time\nfolder = pathlib.Path(sys.argv[1])\n"
DROP_LAST_ROW = """
path = next(folder.glob('*.csv'))
path.write_bytes(b''.join(path.read_bytes().splitlines(True)[:-1]))
"""


@pytest.fixture
def program(tmp_path):
    def write(source, arguments=""):
        (tmp_path / "my solver.py").write_text(OPENING + source)
        return f"cmd:{shlex.join([sys.executable, '-S', str(tmp_path / 'my solver.py')])} {{dir}} {arguments}"

    return write


def play(agent, task="customer_contacts", **terms):
    return Local().play(load_agent(agent), task, seed=987654321, **terms).observation


def test_program_gets_the_folder_its_arguments_as_typed_and_no_secret(program, tmp_path, monkeypatch):
    for name in ("ARENA_TOKEN", "ARENA_HOST_TOKEN", "ARENA_SUITE_KEY"):
        monkeypatch.setenv(name, "not-for-the-program")
    monkeypatch.setenv("ITS_OWN_KEY", "for-the-program")
    source = f"""import json
files = {{path.name: path.read_text() for path in folder.iterdir()}}
json.dump([sys.argv[1:], dict(os.environ), files], open({str(tmp_path / "seen")!r}, 'w'))
"""
    last = play(program(source, "'$HOME; *' > #x"))
    seen = (tmp_path / "seen").read_text()
    (folder, *arguments), environment, files = json.loads(seen)
    assert arguments == ["$HOME; *", ">", "#x"]
    assert (environment["ARENA_DROP_DIR"], environment["ITS_OWN_KEY"]) == (folder, "for-the-program")
    table = f"{last['tables'][0]['name']}.csv"
    assert files.keys() == {"BRIEF.md", "brief.json", table} and files[table].startswith("_row,")
    assert not any(secret in seen for secret in ("not-for-the-program", "987654321", last["episode_key"]))
    assert not Path(folder).exists()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1 / 0", "(?s)exited with status 1.*ZeroDivisionError"),
        ("os.abort()", "signal 6"),
        ("next(folder.glob('*.csv')).write_text('_row')", "lost the column"),
        ("next(folder.glob('*.csv')).unlink()", "cannot be read"),
    ],
)
def test_failure_has_its_cause_and_the_end_of_the_output(program, source, cause):
    with pytest.raises(ProgramFailed, match=cause) as failure:
        play(program(f"print('early\\n' + 'x' * 10**6 + '\\nlast \\x1b[2Jwords')\n{source}"))
    assert "last \\x1b[2Jwords" in failure.value.output and "early" not in failure.value.message


@pytest.mark.slow
@pytest.mark.parametrize("own_session", [False, True])
def test_time_out_ends_the_whole_tree(program, monkeypatch, own_session):
    monkeypatch.setenv("ARENA_CMD_TIMEOUT", "3")
    source = f"print(subprocess.Popen(['sleep', '99'], start_new_session={own_session}).pid)\ntime.sleep(99)"
    with pytest.raises(ProgramFailed, match="timed out") as failure:
        play(program(source))
    assert has_ended(int(failure.value.output))


def test_child_that_outlives_the_program_is_ended(program):
    agent = load_agent(program("print(subprocess.Popen(['sleep', '99']).pid)"))()
    Local().play(agent)
    assert has_ended(int(agent.output))


def has_ended(pid):
    try:
        process = psutil.Process(pid)
        return process.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([process], 5)[1]
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("agent", "cause"),
    [("cmd:", "is empty"), ("cmd:python 'a", "closing quot"), ("cmd:no-such-program", "Cannot run")],
)
def test_bad_command_is_no_failure_of_a_program(agent, cause):
    with pytest.raises(ArenaError, match=cause) as refusal:
        play(agent)
    assert not isinstance(refusal.value, ProgramFailed)


@pytest.mark.slow
def test_table_of_several_pages_is_whole_in_its_file(program):
    dealt = Local().reset("customer_contacts", seed=987654321, rows=12_000).observation
    last = play(program(DROP_LAST_ROW), rows=12_000)
    assert last["tables"][0]["row_count"] == dealt["tables"][0]["row_count"] - 1


@pytest.mark.slow
def test_example_removes_errors_in_practice_on_a_server(server):
    played = arena("play", "--agent", EXAMPLE, "--url", server.url, "--seed", 1, "--json")
    assert json.loads(played.stdout)["grade"]["score"] > 0.1


@pytest.mark.slow
def test_program_plays_a_tournament_again_after_a_crash(server, program):
    hosted = Hosted(server, entrants=["ada"]).start()
    flags = ("--url", server.url, "--tournament", hosted.id, "--token", hosted.tokens["ada"])
    crashed = arena("play", "--agent", program("sys.exit('two\\nlines')"), *flags)
    assert crashed.returncode == 1 and crashed.stderr.endswith("its output:\ntwo\nlines\n")
    assert arena("play", "--agent", EXAMPLE, *flags).returncode == 0
    assert hosted.standings()["standings"][0]["score"] > 0.1


@pytest.mark.slow
def test_program_cleans_a_file(program, tmp_path):
    (tmp_path / "in.csv").write_text("code,size\n007,1.50\nNA,2\nx,3\n")
    agent = program("path = folder / 'table.csv'\npath.write_text(path.read_text().replace('x', 'y'))")
    arena("clean", "in.csv", "--out", "out.csv", "--agent", agent, cwd=tmp_path)
    assert (tmp_path / "out.csv").read_text() == "code,size\n007,1.50\nNA,2\ny,3\n"
