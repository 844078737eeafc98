"""`arena task check` passes the expert tasks, and fails those that give their truth away."""

import json

import pytest
from msgspec.structs import replace

from arena.drops.deal import deal
from arena.drops.drop import Drop
from arena.drops.tasks.catalogue import Catalogue
from arena.proof.check_expert import prove_expert_drop
from arena.proof.leaks import leaks
from tests.builders import EXPERT, dealt
from tests.servers import arena

SOUND = """
id = "club"
rows = 900
scoring = 2
packs = ["builtin"]
sources = { names = ["a", "b", "c", "d", "e"], count = 5, copiers = 1 }

[[tables]]
name = "members"
scale = 0.3
columns = [
    { name = "id", generate = { kind = "serial" } },
    { name = "name", generate = { kind = "coined", parts = { vocabulary = "syllables.family" } } },
    { name = "born", type = "date", generate = { kind = "date", min = 1950-01-01, max = 2000-01-01 } },
]

[[tables]]
name = "visits"
columns = [
    { name = "ticket", type = "integer", generate = { kind = "serial" } },
    { name = "drawn", hidden = true, generate = { kind = "reference", column = "members.id" } },
    { name = "member", references = ["members", "id"], generate = { kind = "sql", text = "drawn" } },
    { name = "day", type = "date", generate = { kind = "date", min = 2001-01-01, max = 2020-01-01 } },
    { name = "paid", type = "integer", generate = { kind = "number", min = 1, max = 900 } },
    { name = "room", type = "integer", generate = { kind = "number", min = 1, max = 9 } },
    { name = "old_room", hidden = true, generate = { kind = "number", min = 1, max = 9, step = 1 } },
]

[tables.observed]
events = [{ share = 0.7, before = { room = "old_room" } }]
"""
ALL_ROWS = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
LEAKS = {
    "order": ("events =", 'entered_after = "day"\nentered_within_days = 1\nevents ='),
    "ids": ('text = "drawn"', f'text = "nth_value(drawn, _row + 1) OVER (ORDER BY drawn {ALL_ROWS})"'),
    "frequency": ("min = 1, max = 9, step = 1", "min = 11, max = 19"),
}


def club(folder, old="", new=""):
    assert old in SOUND
    (folder / "club.toml").write_text(SOUND.replace(old, new))
    return folder


def messages(drop):
    return [leak.message for leak in leaks(drop)]


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT)
def test_built_in_expert_drop_has_a_sound_truth_a_playable_ceiling_and_no_leak(task):
    failures, steps = prove_expert_drop(dealt(task))
    assert failures == []
    assert steps < 20


@pytest.mark.slow
def test_command_gives_the_ceiling_of_a_sound_task(tmp_path):
    done = arena("task", "check", "club", "--tasks", club(tmp_path), "--seeds", 2, "--json")
    assert done.returncode == 0
    ceilings = [deal(Catalogue([tmp_path]).get("club"), seed).ceiling for seed in (0, 1)]
    assert json.loads(done.stdout)["ceiling"] == pytest.approx(sum(ceilings) / 2)


@pytest.mark.slow
@pytest.mark.parametrize("way", LEAKS)
def test_command_fails_a_task_file_that_leaks(tmp_path, way):
    done = arena("task", "check", "club", "--tasks", club(tmp_path, *LEAKS[way]), "--seeds", 1, "--json")
    assert done.returncode == 1
    assert {failure["message"].partition(":")[0] for failure in json.loads(done.stdout)["failures"]} == {
        f"Leak by {way}"
    }


@pytest.fixture(scope="module")
def people():
    return dealt("expert_people", 0, 900)


def rebuilt(drop, **fields):
    record = drop.record()
    return Drop.from_record(replace(record, tables=[replace(record.tables[0], **fields)]))


def reordered(drop, key):
    table = drop.record().tables[0]
    order = sorted(range(len(table.origin)), key=key)
    columns = [
        replace(each, dirty=[each.dirty[row] for row in order], truth=[each.truth[row] for row in order])
        for each in table.columns
    ]
    return rebuilt(drop, columns=columns, origin=[table.origin[row] for row in order], faults=[])


def test_rows_that_stand_beside_their_copies_leak(people):
    found = messages(reordered(people, people.truths["people"].origin.item))
    assert any("copies are adjacent in order of row" in message for message in found)


def test_rows_in_order_of_their_errors_leak(people):
    columns = people.record().tables[0].columns
    found = messages(
        reordered(people, lambda row: sum(each.dirty[row] != each.truth[row] for each in columns))
    )
    assert any("first row beats its last" in message for message in found)


def test_rows_in_order_of_a_true_column_leak(people):
    found = messages(reordered(people, people.truths["people"].columns["height_cm"].cells().__getitem__))
    assert any("sorted by its true values" in message for message in found)


def test_key_that_no_fault_touches_leaks(people):
    table = people.record().tables[0]
    keys = [f"key{record}" for record in table.origin]
    columns = [replace(table.columns[0], dirty=keys, truth=keys), *table.columns[1:]]
    assert any(
        "matching it exactly links" in message for message in messages(rebuilt(people, columns=columns))
    )


def test_majority_that_is_always_wrong_leaks(people):
    table = people.record().tables[0]
    first_rows = {table.origin.index(record) for record in table.origin}
    columns = [
        replace(each, dirty=[cell if row in first_rows else "x" for row, cell in enumerate(each.truth)])
        for each in table.columns
    ]
    assert any("the minority is right" in message for message in messages(rebuilt(people, columns=columns)))
