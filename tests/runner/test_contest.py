"""`arena submit` and `arena runner` as their users run them, with the real sandbox."""

import json
import subprocess
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from arena.client import Host
from tests.hosted import HandedIn
from tests.redises import until
from tests.servers import ARENA, arena, environment

pytestmark = pytest.mark.slow

# Empties the cells that cannot be right, in so many of every thirty rows. That never does harm, so it earns a
# little on any seed. To be quick, it has no pandas.
EMPTYING = """
import csv, json, math, sys, time
from pathlib import Path

def is_possible(cell, rule):
    if rule.get("type") not in ("integer", "number"):
        return cell in rule.get("allowed", [cell])
    try:
        return rule.get("min", -math.inf) <= float(cell) <= rule.get("max", math.inf)
    except ValueError:
        return False

time.sleep({sleep})
folder = Path(sys.argv[1])
for table in json.loads((folder / "brief.json").read_text())["tables"]:
    with open(folder / table["file"], newline="") as file:
        header, *rows = csv.reader(file)
    for number, row in enumerate(rows):
        for place, rule in enumerate(table["columns"], 1):
            if number % 30 < {parts} and not is_possible(row[place], rule):
                row[place] = ""
    with open(folder / table["file"], "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
print("kept", len(rows))
"""


@contextmanager
def runner(server, token, name):
    command = [*ARENA, "runner", "--url", server.url, "--name", name]
    with subprocess.Popen(command, env=environment(ARENA_RUNNER_TOKEN=token)) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_thirty_programs_rank_the_same_when_one_of_two_runners_is_killed(start_server, tmp_path):
    faulty = start_server(manual_clock=True)
    programs = {"slow": EMPTYING.format(sleep=4, parts=30), "crashing": "raise ValueError"}
    programs |= {f"team {n}": EMPTYING.format(sleep=0, parts=n) for n in range(1, 29)}
    hosted = HandedIn(faulty, {"task": "expert_sensors", "rows": 300}, entrants=programs)
    for name, text in programs.items():
        hosted.hand_in(name, text)
    host = Host(faulty.url, faulty.host_token)
    token = host.new_runner_token("both")
    hosted.start()

    # A copy, with the queue and the token in it, is the only way to have the same drop again.
    assert arena("backup", tmp_path / "file", "--data-dir", faulty.data_dir).returncode == 0
    assert arena("restore", tmp_path / "file", "--data-dir", tmp_path / "calm").returncode == 0
    calm = start_server(data_dir=tmp_path / "calm", manual_clock=True)
    calm_host = Host(calm.url, calm.host_token)

    def slow_run():
        return host.runs(hosted.id, entrant="slow").runs[0]

    with ExitStack() as stack:
        stack.enter_context(runner(calm, token, "calm"))
        runners = {name: stack.enter_context(runner(faulty, token, name)) for name in ("one", "two")}
        until(lambda: slow_run().status == "running", 200)
        victim = runners[slow_run().runner]
        until(psutil.Process(victim.pid).children)
        victim.kill()
        victim.wait()
        until(lambda: host.runs(hosted.id).counts["done"] == 28, 200)
        assert (slow_run().status, host.info(hosted.id).phase) == ("running", "open")
        faulty.clock.advance(31)
        until(lambda: host.standings(hosted.id).final and calm_host.standings(hosted.id).final, 200)

    standings = host.standings(hosted.id)
    assert standings == calm_host.standings(hosted.id)
    scores = {row.name: row.score for row in standings.standings}
    assert scores["slow"] > scores["crashing"] == 0
    assert len(set(scores.values())) > 5
    (tmp_path / "export.json").write_bytes(host.export(hosted.id))
    verdict = arena("audit", tmp_path / "export.json", "--json")
    assert (verdict.returncode, json.loads(verdict.stdout)["episodes"]) == (0, 30)


def test_entrant_tries_a_program_hands_it_in_and_reads_its_output_in_the_warm_up(start_server, tmp_path):
    server = start_server()
    hosted = HandedIn(server, {"warmup": True, "memory_mib": 64}, entrants=["ada"]).start()
    flags = "--url", server.url, "--tournament", hosted.id, "--token", hosted.tokens["ada"]
    (tmp_path / "agent.toml").write_text('command = "python solve.py {dir}"')

    (tmp_path / "solve.py").write_text("import time; held = b'x' * (100 << 20); time.sleep(30)")
    greedy = arena("submit", tmp_path, "--try", *flags)
    assert greedy.returncode == 1
    assert "too much memory: the limit is 64 MiB" in greedy.stderr
    assert hosted.own("ada")["latest"] is None

    (tmp_path / "solve.py").write_text(EMPTYING.format(sleep=0, parts=30))
    handed = arena("submit", tmp_path, "--try", *flags)
    assert "customer_contacts, seed" in handed.stderr
    assert hosted.own("ada")["latest"]["hash"] in handed.stdout
    assert "queued" in handed.stdout

    with runner(server, server.host_token, "box"):
        until(lambda: hosted.own("ada")["runs"][0]["status"] == "done", 200)
    assert "    kept " in arena("submit", *flags).stdout
    queue = arena("tournament", "runs", hosted.id, "--url", server.url, "--data-dir", server.data_dir)
    assert "Round 1: 0 queued, 0 running, 1 done" in queue.stdout
