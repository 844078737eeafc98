"""Tasks from a clean table, and from a dirty one with no truth."""

import msgspec
import pytest
from typer.testing import CliRunner

from arena.cli import app
from arena.drops.deal import deal, deal_together, deal_with_rules
from arena.drops.importing import save_task, task_from_clean, task_from_dirty
from arena.drops.importing.rules_from_majority import majority_rule, signs_of_dirt
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.loader import load_task
from arena.drops.tasks.spec import Sheet, Task
from arena.episode.splits import splittable
from arena.local import Local
from arena.proof.check_drop import prove_drop
from arena.table.files import write_bytes
from arena.tournament.plan import draw_up
from arena.wire.errors import ArenaError
from arena.wire.hosting import RoundSpec, TournamentSpec

TOWNS = ["Leeds", "São Paulo", "Zürich", "Boston", "Windhoek", "Lyon"]
CLEAN = Sheet(
    ["id", "town", "region", "joined", "email", "salary", "card", "price"],
    [
        [
            f"{row:03}",
            TOWNS[row % 6],
            ["EU", "SA", "EU", "NA", "AF", "EU"][row % 6],
            f"2021-{row % 12 + 1:02}-{row % 28 + 1:02}",
            f"user{row}@example.com" if row % 9 else None,
            str(9000 + 137 * row),
            str(10**19 + row),
            f"{row}.50",
        ]
        for row in range(60)
    ],
)
DIRTY = Sheet(["id", "age"], [[f"{row:03}", "old" if row % 10 == 3 else str(20 + row)] for row in range(30)])


def rows_of(table):
    return sorted(row[1:] for row in table.read(table.rows))


@pytest.mark.parametrize("seed", range(3))
def test_faults_in_a_clean_table_can_be_repaired_back_to_that_very_table(seed):
    dealing = deal_with_rules(task_from_clean("t", CLEAN), seed)
    assert rows_of(dealing.drop.clean_tables()["t"]) == CLEAN.rows
    assert prove_drop(dealing)[0] == []
    families = {"case", "dates", "duplicates", "encoding", "missing", "spreadsheet", "typos", "whitespace"}
    assert families <= set(dealing.drop.errors_by_family())


def test_each_seed_has_its_own_faults_and_drops_dealt_together_share_no_row():
    task = task_from_clean("t", CLEAN)
    assert deal(task, 0).fingerprint == deal(task, 0).fingerprint != deal(task, 1).fingerprint
    drops = deal_together(task, [(seed, None) for seed in range(3)])
    assert sorted(row for drop in drops for row in rows_of(drop.clean_tables()["t"])) == CLEAN.rows


def test_a_clean_table_is_private_and_has_no_training_split():
    assert task_from_clean("t", CLEAN).private
    assert splittable([task_from_clean("t", CLEAN, private=False), task_from_dirty("u", DIRTY)]) == []


@pytest.mark.parametrize("make", [task_from_clean, task_from_dirty])
def test_a_task_survives_its_file_and_json(make, tmp_path):
    task = make("t", CLEAN)
    assert load_task(save_task(task, tmp_path)) == task
    assert msgspec.json.decode(msgspec.json.encode(task), type=Task) == task


def test_a_dirty_table_shows_signs_of_it_and_a_clean_one_none():
    assert list(signs_of_dirt(CLEAN)) == []
    assert list(signs_of_dirt(DIRTY)) == ["age has 3 cells unlike the rest, such as 'old'"]


@pytest.mark.parametrize("odd", ["007", "12.50", " 007"])
def test_no_majority_makes_a_code_or_a_price_a_number(odd):
    assert majority_rule("n", [odd, *map(str, range(100, 150))]).type is None


def test_a_rare_category_is_allowed_and_a_misspelt_one_is_not():
    cells = (
        ["Boston"] * 40 + ["Ward A"] * 20 + ["Bostonn", "BOSTON", "Boston.", "Ｂｏｓｔｏｎ", "Ward B", "Lyon"]
    )
    assert majority_rule("town", cells).allowed == ("Boston", "Lyon", "Ward A", "Ward B")


@pytest.mark.parametrize("profile", ["native", "analyst", "checks", "commands", "gym", "workbench"])
def test_with_no_truth_the_checks_reward_and_score_in_every_profile(profile, tmp_path):
    save_task(task_from_dirty("t", DIRTY), tmp_path)
    player = Local(tmp_path)
    assert player.reset("t", profile=profile, feedback="truth").observation["checks_only"]
    result = player.step({"op": "map_values", "column": "age", "mapping": {"old": "40"}})
    assert result.reward > 0
    grade = (result if result.done else player.step({"op": "submit"})).observation["grade"]
    assert (grade["score"], grade["checks_only"], grade["errors_dealt"]) == (1, True, 3)


def test_a_few_rows_of_a_task_with_no_truth_still_fail_a_check():
    assert all(deal(task_from_dirty("t", DIRTY), seed, 2).report.failing for seed in range(5))


def test_a_tournament_refuses_a_task_with_no_truth(tmp_path):
    save_task(task_from_dirty("t", DIRTY), tmp_path)
    with pytest.raises(ArenaError, match="no truth, so it is for practice only"):
        draw_up(TournamentSpec(name="Cup", rounds=(RoundSpec("t", 1, 60),)), Catalogue([tmp_path]), 0)


def test_the_command_warns_of_dirt_and_refuses_a_task_that_nothing_fails(tmp_path):
    def run(sheet, *flags):
        (tmp_path / "t.csv").write_bytes(write_bytes(sheet.columns, sheet.rows, "csv"))
        command = ["task", "import", str(tmp_path / "t.csv"), "--id", "t", "--out", str(tmp_path), *flags]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    assert "may not be clean" in run(DIRTY).stderr
    with pytest.raises(ArenaError, match="no check would fail"):
        run(CLEAN, "--no-truth")


def test_grading_skips_an_added_column_and_shows_what_was_broken(tmp_path):
    files = {"dirty": "a,b\n1,x\n2,y\n", "after": "note,a,b\nn,1.0,x\nn,2,z\n", "truth": "a,b\n1,x\n2,z\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    dirty, after, truth = (str(tmp_path / name) for name in files)
    result = CliRunner().invoke(app, ["grade", dirty, after, "--truth", truth, "--json"])
    assert msgspec.json.decode(result.stdout)["cells_repaired"] == 1
    assert "does not have: 'note'" in result.stderr
    assert "a: changed 1 right cell, as '1' to '1.0'" in result.stderr
