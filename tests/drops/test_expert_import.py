"""`arena task import --expert`."""

import csv
import json
import random

import pytest

from arena import ArenaError
from arena.drops.deal import deal, deal_together
from arena.drops.importing import save_task
from arena.drops.importing.expert import expert_task, trial_ceiling
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.spec import Sheet
from tests.drops.test_packs import SECRET
from tests.servers import arena

COLUMNS = ["id", "source", "shop", "zip", "town", "opened", "sales", "note"]


def shops(count):
    """As a CSV reader gives them: every cell is text."""
    chance, rows = random.Random(1), []
    for number in range(count):
        town = chance.randrange(12)
        name = "".join(chance.choices("aeiolmnrst", k=7)).title()
        day = f"20{chance.randrange(10, 24)}-0{chance.randrange(1, 10)}-1{chance.randrange(10)}"
        sales = f"{chance.randrange(10**6) / 100:.2f}"
        rows.append(
            [f"{number}.0", chance.choice("xyz"), name, f"0{1000 + town}", f"Town {town}", day, sales, ""]
        )
    return Sheet(COLUMNS, rows)


def test_table_is_the_truth_with_its_numbers_codes_and_dependencies(tmp_path):
    sheet = shops(120)
    save_task(expert_task("shops", sheet), tmp_path)
    task = Catalogue([tmp_path]).get("shops")
    assert task == expert_task("shops", sheet)
    drop = deal(task, 0)
    brief, clean = drop.brief.table("shops"), drop.clean_tables()["shops"]
    expected = [[int(float(row[0])), *row[1:6], float(row[6]), None] for row in sheet.rows]
    assert sorted(row[1:9] for row in clean.read(clean.rows)) == expected
    assert (brief.observed.source, brief.unique) == ("row_source", (("id",),))
    assert brief.rule("town").determined_by == ("zip",)
    assert task.private


@pytest.mark.slow
def test_drops_of_one_tournament_share_no_record_and_a_large_table_is_sampled():
    drops = deal_together(expert_task("shops", shops(4000)), [(1, None), (2, None)])
    one, other = (set(drop.clean_tables()["shops"].cells("id")) for drop in drops)
    assert one.isdisjoint(other)
    assert all(1500 <= len(drop.tables["shops"]) <= 3000 for drop in drops)


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        (shops(40), "it has 40 rows"),
        (Sheet(["a", "b", "c"], [[str(row), str(-row), "same"] for row in range(500)]), "vary in 2 columns"),
        (Sheet(COLUMNS, shops(50).rows * 4), "most of its rows repeat"),
    ],
)
def test_table_with_too_little_evidence_is_refused_with_the_reason(sheet, reason):
    with pytest.raises(ArenaError, match=f"too little evidence.*{reason}"):
        expert_task("shops", sheet)


@pytest.mark.slow
def test_table_of_prose_is_refused_for_its_evidence_and_not_for_its_packs():
    chance = random.Random(1)
    rows = [["".join(chance.choices("aeiou lmnrst", k=300)) + "." for _ in "abcd"] for _ in range(400)]
    with pytest.raises(ArenaError, match=r"too little evidence.*long prose"):
        trial_ceiling(expert_task("essays", Sheet(list("abcd"), rows)), print)


def test_column_of_one_value_gets_no_random_gaps_for_a_constant_to_fill():
    sheet = Sheet([*COLUMNS, "land"], [[*row, "UK"] for row in shops(120).rows])
    faults = deal(expert_task("shops", sheet), 0).truths["shops"].faults
    assert {fault.column for fault in faults if fault.family == "gaps"} == set(COLUMNS) - {"note"}


@pytest.mark.slow
def test_weak_table_is_imported_with_a_warning():
    notes = []
    assert trial_ceiling(expert_task("shops", shops(120)), notes.append) > 0.7
    assert len(notes) == 1
    assert "too little evidence for a good expert task: 120 rows" in notes[0]


@pytest.mark.slow
def test_command_imports_with_a_pack_that_makes_the_task_private_and_it_passes_the_check(tmp_path):
    with (tmp_path / "shops.csv").open("w", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *shops(400).rows])
    (tmp_path / "ours.toml").write_text(SECRET)
    command = ("task", "import", "shops.csv", "--expert", "--id", "shops", "--out", "out")
    done = arena(*command, "--pack", "ours.toml", "--public", cwd=tmp_path)
    assert "an expert task with a ceiling of 0." in done.stdout
    assert done.stdout.endswith("private.\n")
    (tmp_path / "ours.toml").unlink()
    proof = json.loads(
        arena("task", "check", "shops", "--tasks", "out", "--seeds", 2, "--json", cwd=tmp_path).stdout
    )
    assert proof["passed"]
    assert proof["ceiling"] >= 0.7
    assert "neither --truth nor --no-truth" in arena(*command, "--no-truth", cwd=tmp_path).stderr
