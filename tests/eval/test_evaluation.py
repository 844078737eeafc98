import json
import os
from statistics import fmean

import msgspec
import pytest

from arena import ArenaError, Local, load_agent
from arena.drops.importing import save_task, task_from_pair
from arena.drops.tasks.spec import Pair, Sheet
from arena.eval import evaluate
from arena.wire.hosting import Standings
from tests.servers import arena

TASKS = ["customer_contacts", "sales_transactions"]


def only_deduplicates(observation):
    return {"op": "remove_duplicates" if "brief" in observation else "submit"}


@pytest.fixture
def colours(tmp_path):
    truth = [["red" if n % 2 else "green"] for n in range(40)]
    save_task(
        task_from_pair("colours", Pair(Sheet(["c"], [["GREEN"], *truth[1:]]), Sheet(["c"], truth))), tmp_path
    )
    return tmp_path


def test_figures_are_those_of_the_same_episodes_played_one_by_one():
    evaluation = evaluate({"mine": only_deduplicates, "idle": load_agent("idle")}, TASKS, 3)
    grades = [
        Local().play(only_deduplicates, task, seed=seed).observation["grade"]
        for task in TASKS
        for seed in range(3)
    ]
    mine, idle = evaluation.standings
    assert (mine.name, mine.rank, mine.played, idle.rank, idle.score) == ("mine", 1, 6, 2, 0)
    assert mine.scores == [grade["score"] for grade in grades]
    first = evaluation.by_task[0]
    assert (first.agent, first.drops) == ("mine", 3)
    assert first.error_drop == fmean(grade["error_drop"] for grade in grades[:3]) > 0
    pooled = evaluation.by_fault["mine"]["duplicates"]
    assert pooled.repaired == sum(grade["by_fault"]["duplicates"]["repaired"] for grade in grades) > 0
    assert pooled.recall == pooled.repaired / sum(g["by_fault"]["duplicates"]["dealt"] for g in grades)


def test_what_is_named_twice_is_played_once():
    evaluation = evaluate(["idle", "idle"], ["customer_contacts", "customer_contacts@1"], 2)
    assert [(row.name, row.played) for row in evaluation.standings] == [("idle", 2)]


def test_fixed_table_is_one_drop_however_many_seeds(colours):
    rules, idle = evaluate(["idle", "rules"], ["colours"], 50, folders=[colours]).standings
    assert (rules.score, rules.played, rules.interval) == (1, 1, (0, 1))
    assert rules.rank_range == idle.rank_range == (1, 2)


@pytest.mark.parametrize(
    ("agents", "tasks", "seeds", "cause"),
    [(["rulez"], TASKS, 1, "rules"), (["idle"], ["nope"], 1, "nope"), (["idle"], TASKS, 0, "one seed")],
)
def test_bad_request_is_refused_with_its_cause(agents, tasks, seeds, cause):
    with pytest.raises(ArenaError, match=cause):
        evaluate(agents, tasks, seeds)


def test_command_prints_a_standings_document_and_nothing_else(colours):
    (colours / "bot.py").write_text("def act(seen):\n    print('thinking')\n    return {'op': 'submit'}\n")
    flags = ("--agent", "bot.py:act", "--agent", "rules", "--task", "colours", "--tasks", ".", "--seeds", 3)
    finished = arena("eval", *flags, "--json", cwd=colours)
    document = msgspec.json.decode(finished.stdout, type=Standings)
    assert [(row.name, row.score) for row in document.standings] == [("rules", 1), ("bot.py:act", 0)]
    assert json.loads(finished.stdout)["by_task"][1]["f1"] == 1
    assert "one fixed table" in finished.stderr


def test_command_prints_the_breakdown_by_fault_family():
    printed = arena("eval", "--agent", "rules", "--task", "customer_contacts", "--seeds", 2).stdout
    assert all(words in printed for words in ("Final standings", "F1", "fault family", "duplicates"))


def test_agent_that_fails_is_reported_and_not_scored(tmp_path):
    (tmp_path / "bot.py").write_text("def act(seen):\n    return 1 / 0\n")
    finished = arena("eval", "--agent", "bot.py:act", "--task", "customer_contacts", cwd=tmp_path)
    assert (finished.returncode, finished.stdout) == (1, "")
    assert "ZeroDivisionError" in finished.stderr


def test_worker_processes_give_the_same_figures(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.eval.running.WORTH_WORKERS_S", 0)
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    (tmp_path / "bot.py").write_text(
        "import os\ndef act(_):\n    return {'op': 'submit', 'metadata': {'pid': os.getpid()}}\n"
    )
    agents = ["rules", f"{tmp_path}/bot.py:act"]
    assert evaluate(agents, TASKS, 1, jobs=2, out=tmp_path / "run") == evaluate(agents, TASKS, 1)
    transcript = json.loads(next(tmp_path.glob("run/transcripts/*bot*")).read_text())
    assert transcript["steps"][0]["action"]["metadata"]["pid"] != os.getpid()
