import json
import subprocess

import pytest

from arena import Host
from tests.servers import ARENA, arena, environment


def test_same_line_is_printed_in_process_and_on_a_server(server):
    command = ["play", "--agent", "rules", "--task", "sales_transactions", "--seed", 7, "--rows", 40]
    here, there = arena(*command), arena(*command, "--url", server.url)
    assert here.stdout.startswith("sales_transactions, seed 7: score 1.000, check score 1.000")
    assert here.stdout == there.stdout


def test_json_holds_neither_the_agents_prints_nor_the_key(tmp_path):
    (tmp_path / "bot.py").write_text("def act(seen):\n    print('hm')\n    return {'op': 'submit'}\n")
    run = arena("play", "--agent", "bot:act", "--json", cwd=tmp_path)
    drop = json.loads(run.stdout)
    assert (drop["grade"]["score"], drop["step_count"], drop["done"], run.stderr) == (0, 1, True, "hm\n")
    assert "episode_key" not in drop


def test_player_says_that_it_waits_and_then_prints_each_drop(server):
    with Host(server.url, server.host_token) as host:
        tournament = host.create("Cup", [{"task": "customer_contacts", "drops": 2}]).id
        token = host.invite(tournament, "Ada")
        command = [*ARENA, "play", "--agent", "rules", "--url", server.url, "--tournament", tournament]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=environment(ARENA_TOKEN=token), **pipes) as player:
            first = player.stderr.readline()
            host.announce(tournament, "Soon\x1b[2J")
            announced = player.stderr.readline()
            host.start(tournament)
            out, err = player.communicate(timeout=120)
    assert first.startswith("Waiting.")
    assert announced.startswith("Announcement: Soon") and "\x1b" not in announced
    assert [line[:20] for line in out.splitlines()] == ["Round 1, drop 1 of 2", "Round 1, drop 2 of 2"]
    assert (player.returncode, "over" in err, token in out + err) == (0, True, False)


def test_failing_agent_shows_its_own_traceback_without_locals(tmp_path):
    (tmp_path / "bot.py").write_text("def act(seen):\n    hidden = 'sec' + 'ret'\n    return seen['rows']\n")
    run = arena("play", "--agent", "bot.py:act", cwd=tmp_path)
    assert run.returncode == 1
    assert 'bot.py", line 3, in act' in run.stderr
    assert run.stderr.endswith("KeyError: 'rows'\n")
    assert (run.stderr.count("File "), "secret" in run.stderr) == (1, False)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--agent rule", "Did you mean 'rules'"),
        ("--agent idle --tasks nowhere", "no such folder"),
        ("--agent idle --tournament t --token k", "--url"),
        ("--agent idle --url URL --tournament t", "ARENA_TOKEN"),
        ("--agent idle --url URL --tournament t --token k --seed 0", "leave out --seed"),
        ("--agent idle --url URL --tasks .", "arena serve"),
    ],
)
def test_mistake_gets_one_line(server, tmp_path, flags, cause):
    run = arena("play", *flags.replace("URL", server.url).split(), cwd=tmp_path)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (1, "", 1)
    assert cause in run.stderr
