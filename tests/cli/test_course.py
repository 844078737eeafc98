"""The two-week course in `examples/`, by the hosting guide's commands, on a clock that the test moves."""

import csv
import json
import re
import shlex
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from arena import Client, Host, load_agent
from arena.cli import app

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
DAY = 86_400


class Terminal:
    """Runs the guide's blocks of commands one after another, keeping their variables."""

    def __init__(self, server):
        self.server = server
        self.variables = {}
        section = (
            (ROOT / "docs" / "hosting.md").read_text().split("## A two-week course")[1].split("\n## ")[0]
        )
        self.blocks = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)

    def run(self, command, exit_code=0):
        words = [
            self.variables.get(word, word)
            for word in shlex.split(command.replace("examples/", f"{ROOT}/examples/"))
        ]
        env = {"ARENA_URL": self.server.url, "ARENA_HOST_TOKEN": self.server.host_token, "COLUMNS": "200"}
        result = CliRunner().invoke(app, words[1:], env=env)
        assert result.exit_code == exit_code, (result.output, result.exception)
        return result

    def run_next_block(self):
        printed = []
        for line in self.blocks.pop(0).splitlines():
            if assignment := re.fullmatch(r"(\w+)=\$\((.*)\)", line):
                self.variables[f"${assignment[1]}"] = self.run(assignment[2]).stdout.strip()
            else:
                printed.append(self.run(line).stdout)
        return printed

    def play_again(self, week, agent, token, exit_code=0):
        flags = f"--url {self.server.url} --tournament {week} --token {token}"
        return self.run(f"arena play --agent {agent} {flags} --again", exit_code)

    def play_assessment(self, week, agent, token):
        with Client(self.server.url) as client:
            for drop in range(1, 7):
                last = client.play(load_agent(agent), tournament=self.variables[week], token=token, drop=drop)
                assert (last.observation["round"], "grade" in last.observation) == (2, False)

    def let_days_pass(self, days, week, phase, round_):
        self.server.clock.advance(days * DAY)
        with Host(self.server.url) as visitor:
            while ((info := visitor.info(self.variables[week])).phase, info.round) != (phase, round_):
                time.sleep(0.02)


def rows_of(file):
    with Path(file).open(newline="") as lines:
        return {row["name"]: row for row in csv.DictReader(lines)}


def move_to_a_new_machine(terminal, folder):
    server = terminal.server
    terminal.run(f"arena backup course.backup --data-dir {server.data_dir}")
    server.stop()
    server.data_dir = folder
    terminal.run(f"arena restore course.backup --data-dir {folder}")
    server.start()


def test_course_is_played_as_the_guide_says_across_a_backup_and_a_restart(
    start_server, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    server = start_server(
        "--workers", "2", manual_clock=True, env={"ARENA_HOST_TOKEN": "the-teachers-own-token"}
    )
    teacher = Terminal(server)
    teacher.run_next_block()
    ada, bo, chidi = (row["token"] for row in rows_of("tokens.csv").values())

    assert "attempt 1" in teacher.play_again("$W1", "rules", bo).stdout
    for _ in range(3):
        teacher.play_again("$W1", "idle", ada)
    move_to_a_new_machine(teacher, tmp_path / "new")
    assert "The next is due" in str(teacher.play_again("$W1", "rules", ada, exit_code=1).exception)
    teacher.let_days_pass(1, "$W1", "open", 1)
    assert "attempt 4" in teacher.play_again("$W1", "rules", ada).stdout
    leaderboard, entrants, _ = teacher.run_next_block()
    assert re.findall(r"(\w+) +([01]\.\d+) +(\d+)", leaderboard) == [
        ("Bo", "1.000", "2"),
        ("Ada", "1.000", "8"),
        ("Chidi", "0.000", "0"),
    ]
    assert re.search(r"Chidi +absent", entrants)
    assert (
        len(json.loads(teacher.run(f"arena tournament attempts $W1 --token {ada} --json").stdout)["attempts"])
        == 8
    )

    teacher.let_days_pass(4, "$W1", "open", 2)
    teacher.play_assessment("$W1", "rules", ada)
    teacher.play_assessment("$W1", "idle", bo)
    teacher.let_days_pass(2, "$W1", "over", 2)
    teacher.run_next_block()
    week_1 = rows_of("week1.csv")
    assert [(row["student number"], float(row["score"])) for row in week_1.values()] == [
        ("00417", 1),
        ("00522", 0),
        ("00903", 0),
    ]

    teacher.let_days_pass(5, "$W2", "open", 2)
    for agent, token in (("idle", ada), ("rules", bo), ("idle", chidi)):
        teacher.play_assessment("$W2", agent, token)
    teacher.let_days_pass(2, "$W2", "over", 2)
    assert "PASSED" in teacher.run_next_block()[-1]
    marks = rows_of("marks.csv")
    week_2 = float(marks["Bo"]["2. Data Cleaning, week 2"])
    assert {name: float(row["score"]) for name, row in marks.items()} == {"Ada": 1, "Bo": week_2, "Chidi": 0}
    assert (week_2 > 0.5, marks["Chidi"]["group"], teacher.blocks) == (True, "Thursday", [])

    published = json.loads(Path("week1.json").read_text())["checksum"]
    teacher.run("arena tournament erase-name $W2 Bo --yes")
    teacher.run("arena tournament export $W1 --out erased.json")
    assert "Anonymous" in teacher.run(f"arena audit erased.json --checksum {published}").stdout
    teacher.run("arena tournament delete $W1 --yes")
    assert teacher.variables["$W1"] not in teacher.run("arena tournament list").stdout
