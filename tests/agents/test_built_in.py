import csv
from pathlib import Path

import pytest

from arena import Client, Local, load_agent
from arena.drops.importing import aligned, save_task, task_from_pair
from arena.drops.tasks.catalogue import BUILT_IN
from arena.drops.tasks.spec import Pair, Sheet

ROOT = Path(__file__).parents[2]
TASKS = ["customer_contacts", "sales_transactions", "hr_reconciliation"]
NO_DAMAGE = {"cells_broken": 0, "rows_lost": 0}
Rules = load_agent("rules")


def finish(local, agent, result):
    results = []
    while not result.done:
        result = local.step(agent(result.observation))
        results.append(result)
    assert all(each.observation["result"]["ok"] for each in results)
    return results


def grade_on_pair(folder, dirty, truth):
    save_task(task_from_pair("pair", Pair(dirty, aligned(truth, dirty, "truth", "dirty"))), folder)
    return Local(folder).play(Rules, "pair", seed=0).observation["grade"]


def test_idle_submits_at_once_and_scores_nothing():
    seen = Local().play(load_agent("idle"), seed=0).observation
    assert (seen["step_count"], seen["grade"]["score"]) == (1, 0)


@pytest.mark.parametrize("task", TASKS)
def test_random_plays_valid_games_that_follow_from_the_drop(task):
    local = Local()

    def game(seed):
        results = finish(local, load_agent("random"), local.reset(task, seed=seed))
        return tuple(result.observation["result"]["message"] for result in results)

    games = [game(seed) for seed in range(10)]
    assert games == [game(seed) for seed in range(10)]
    assert len(set(games)) > 5


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("rows", "seeds"), [(None, 40), (8, 20), (12_000, 1)])
@pytest.mark.slow
def test_rules_solves_the_task_from_what_it_sees(task, rows, seeds):
    local, agent = Local(), Rules()
    for seed in range(seeds):
        last = finish(local, agent, local.reset(task, seed=seed, rows=rows, feedback="checks"))[
            -1
        ].observation
        assert (last["grade"]["score"], last["check_score"]) == (1, 1), seed
        assert last["step_count"] < 30


@pytest.mark.parametrize("task", TASKS)
def test_rules_finishes_an_episode_resumed_after_any_step(task):
    local = Local()
    for taken in range(local.play(Rules, task, seed=3).observation["step_count"]):
        result, first = local.reset(task, seed=3), Rules()
        for _ in range(taken):
            result = local.step(first(result.observation))
        last = finish(local, Rules(), local.resume(result.observation["episode_key"]))[-1]
        assert last.observation["grade"]["score"] == 1, taken


@pytest.mark.parametrize(("left", "least"), [(1, 0.1), (2, 0.6), (3, 1), (8, 1)])
def test_rules_makes_the_most_of_few_steps(left, least):
    local = Local()
    key = local.reset("hr_reconciliation", seed=5).observation["episode_key"]
    for _ in range(30 - left):
        local.step({"op": "view", "limit": 0})
    grade = finish(local, Rules(), local.resume(key))[-1].observation["grade"]
    assert grade["score"] >= least
    assert grade["damage"]["rows_lost"] == 0


def test_rules_solves_a_task_under_other_names_and_policies(tmp_path):
    text = (BUILT_IN / "hr_reconciliation.toml").read_text()
    text = text.replace("hr_reconciliation", "crew").replace("salary", "x").replace("hire_date", "y")
    text = text.replace('max = 5\nif_invalid = "null"', 'max = 5\nif_invalid = "clamp"')
    text = text.replace('"email"\nif_invalid = "null"', '"email"\nif_invalid = "drop_row"')
    text = text.replace('"median"', '"mean"').replace("max_steps = 30", "locale = { day_first = true }")
    (tmp_path / "crew.toml").write_text(text)
    local = Local(tmp_path)
    assert {local.play(Rules, "crew", seed=seed).observation["grade"]["score"] for seed in range(10)} == {1}


def test_rules_repairs_what_is_clear_and_leaves_what_is_doubtful(tmp_path):
    clear = [(["alx", "12.0 oz."], ["al", "12"]), (["txeas", "N/A"], ["texas", None])]
    clear += [(["TEXAS", "0.055999999999999994%"], ["texas", "0.056"]), (["ak ", "about 7"], ["ak", "7"])]
    doubtful = [(["ax", "35x"], ["al", "351"]), (["ohio", "3 to 4"], ["ak", "3.5"])]
    doubtful += [(["a", "2 million"], ["ak", "2000000"])]
    right = [([state, "1.5"],) * 2 for state in ("al", "ak", "texas")] * 12
    dirty, truth = (
        Sheet(["state", "size"], list(rows)) for rows in zip(*clear, *doubtful, *right, strict=True)
    )
    grade = grade_on_pair(tmp_path, dirty, truth)
    assert (grade["cells_changed"], grade["cells_repaired"]) == (8, 8)


@pytest.mark.parametrize(("name", "least"), [("hospital", 0.3), ("beers", 0.9)])
def test_rules_does_good_and_no_harm_on_real_tables(tmp_path, name, least):
    folder = ROOT.parent / "shared" / "data" / name
    if not folder.is_dir():
        pytest.skip(f"the {name} tables are not beside this checkout")

    def sheet(file):
        with (folder / file).open(newline="", encoding="utf-8") as lines:
            header, *rows = csv.reader(lines)
        return Sheet(header, [[cell or None for cell in row] for row in rows])

    grade = grade_on_pair(tmp_path, sheet("dirty.csv"), sheet("clean.csv"))
    assert grade["score"] > least
    assert (grade["precision"], grade["damage"]) == (1, NO_DAMAGE)


def test_example_agent_plays_in_process_and_on_a_server(server):
    agent = load_agent(f"{ROOT}/examples/agent.py:Tidy")
    with Client(server.url) as client:
        for player in (Local(), client):
            assert player.play(agent, "customer_contacts", seed=4).observation["grade"]["score"] == 1
