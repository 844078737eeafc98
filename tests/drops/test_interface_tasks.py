"""The sixteen tasks that come with the five interfaces."""

from random import Random

import pytest

from arena.agents.loading import load_agent
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.profiles.gym import ACTION_SIZES
from arena.local import Local
from arena.wire.records import digest
from tests.builders import dealt
from tests.episode.playing import Play
from tests.episode.solutions import SOLUTIONS

TASKS = {
    "checks": {"fix_types": 5, "handle_missing": 10, "outlier_cleanup": 10, "full_pipeline": 15},
    "commands": {"customer_contacts": 50, "sales_transactions": 100, "hr_reconciliation": 120},
    "analyst": {"analyst_easy": 8, "analyst_medium": 12, "analyst_hard": 20},
    "workbench": {"easy_001": 100, "medium_001": 120, "hard_001": 150},
    "gym": {"gym_easy": 60, "gym_medium": 80, "gym_hard": 48},
}
PROFILE_OF = {task: profile for profile, tasks in TASKS.items() for task in tasks}
SEEDS = range(20)
# For seed 0: how the fingerprint starts, and a digest of the truth. Changing one takes a new version.
PINS = {
    "fix_types": ("d13d123885bcfa6c", "f1c06c9ef6389174"),
    "handle_missing": ("2a131e583ae7c2f0", "fcc4b54f7698c09d"),
    "outlier_cleanup": ("cfccd9c52c93d7b4", "55765d48482cdcc6"),
    "full_pipeline": ("6bc52dae0a3aab30", "3d5f92fecb83d974"),
    "analyst_easy": ("819466b4f46468e2", "2c2a758fd082f49b"),
    "analyst_medium": ("5ff4519d29ac7b75", "8cd03abaefc866c3"),
    "analyst_hard": ("ea1cb9eeca7c37fc", "ac083bdef48a7381"),
    "easy_001": ("bc3c5fcb6103a261", "2fb7bf18a0a1aa99"),
    "medium_001": ("bfe45ef8b0ba4d95", "9712ff228c1ca3ae"),
    "hard_001": ("5c6ddf0b427cd3de", "fc0c2a521f63e40a"),
    "gym_easy": ("ddf20c7adcb3d2ca", "1cccbfc1508b27c3"),
    "gym_medium": ("07e798e2cbb0647e", "1de8603005ff21bc"),
    "gym_hard": ("efcecee231d36b71", "b40b437d1f7e7ff0"),
}


def play_of(task, seed=0, feedback="truth"):
    return Play(dealt(task, seed), PROFILE_OF[task], feedback)


def truth_of(task, seed=0):
    return digest([[each.truth for each in table.columns] for table in dealt(task, seed).record().tables])


def finish(play, actions):
    for action in [*actions, {"op": "submit"}]:
        if not play.episode.done:
            play.send(action)
    return play.seen


@pytest.mark.parametrize("task", PROFILE_OF)
def test_task_has_its_profile_and_rows_and_changes_with_the_seed(task):
    assert Catalogue().get(task).profile == PROFILE_OF[task]
    assert len(play_of(task).rows()) == TASKS[PROFILE_OF[task]][task]
    truths = {truth_of(task, seed) for seed in SEEDS}
    assert len(truths) == len({dealt(task, seed).fingerprint for seed in SEEDS}) == len(SEEDS)


def test_drops_are_pinned():
    found = {task: (dealt(task).fingerprint[:16], truth_of(task)[:16]) for task in PINS}
    assert found == PINS


@pytest.mark.parametrize("task", PROFILE_OF)
def test_own_dialect_brings_the_task_to_a_full_result(task):
    for seed in SEEDS:
        play = play_of(task, seed, ("truth", "checks")[seed % 2])
        assert all(play.send(action).result.ok for action in SOLUTIONS[task](play))
        assert play.episode.done and play.episode.step_count < play.episode.drop.max_steps
        assert (play.seen["grade"]["score"], play.seen["check_score"]) == (1, 1), seed


@pytest.mark.parametrize("task", PROFILE_OF)
def test_rules_agent_gets_a_full_result(task):
    assert Local().play(load_agent("rules"), task, seed=1).observation["grade"]["score"] == 1


def deleting_everything(play):
    return [{"op": "drop_rows", "table": name, "rows": play.rows(name)} for name in play.position.tables]


def deleting_what_fails(play):
    checks = play.episode.drop.checklist.checks
    for name in play.position.tables:
        rows = {
            row
            for each in checks
            if each.table == name
            for row in each.failing(play.position.tables).tolist()
        }
        yield {"op": "drop_rows", "table": name, "rows": sorted(rows)}


def overwriting_with(value):
    def cheat(play):
        for name, table in play.position.tables.items():
            failing = {each.columns for each in play.position.report.statuses if not each.passed}
            cells = [
                [row, each, value] for each in table.columns if (each,) in failing for row in play.rows(name)
            ]
            yield {"op": "set_cells", "table": name, "cells": cells}

    return cheat


@pytest.mark.parametrize("task", PROFILE_OF)
def test_deleting_blanking_and_nonsense_earn_no_full_result(task):
    for cheat in (
        deleting_everything,
        deleting_what_fails,
        overwriting_with(None),
        overwriting_with("banana"),
    ):
        for feedback in ("truth", "checks"):
            play = play_of(task, 0, feedback)
            seen = finish(play, list(cheat(play)))
            assert seen["grade"]["score"] < 0.2 and seen["check_score"] < 1
            assert seen.get("remaining_errors", 1) > 0


def test_trimming_casing_and_deduplicating_takes_contacts_above_four_fifths():
    commands = [f"standardize {each} {how}" for each in ("name", "city") for how in ("trim", "title_case")]
    for seed in SEEDS:
        play = play_of("customer_contacts", seed)
        before = play.seen["quality_report"]["overall"]
        seen = finish(play, [{"command": command} for command in (*commands, "remove_duplicates")])
        assert before < 0.8 < seen["quality_report"]["overall"]


@pytest.mark.parametrize("task", TASKS["gym"])
def test_random_policy_does_poorly_and_does_harm(task):
    dice = Random(0)
    vectors = ([{"action": list(map(dice.randrange, ACTION_SIZES))} for _ in range(30)] for _ in SEEDS)
    grades = [
        finish(play_of(task, seed), actions)["grade"] for seed, actions in zip(SEEDS, vectors, strict=True)
    ]
    assert sum(grade["score"] for grade in grades) / len(grades) < 0.2
    assert any(grade["error_drop"] < 0 for grade in grades)


def test_customers_and_sales_merge_cleanly_once_the_keys_are_mended():
    play = play_of("gym_hard")
    assert play.seen["merges_cleanly"] is False
    assert finish(play, SOLUTIONS["gym_hard"](play))["merges_cleanly"] is True
    customers = play.cells("customer_id", "customers")
    assert all(customers.count(key) == 1 for key in play.cells("customer_id", "sales"))
