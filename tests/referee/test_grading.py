from pathlib import Path

import pytest

from arena.drops.deal import deal
from arena.drops.importing import aligned, task_from_pair
from arena.drops.tasks.spec import Pair, Sheet
from arena.referee.grading import grade
from arena.table.files import read_file
from arena.table.table import Table
from arena.wire.observation import Damage, FaultRecall
from arena.wire.records import FaultRecord
from tests.builders import TASKS, Game, dealt, game_of

DATA = Path(__file__).parents[3] / "shared" / "data"


def example():
    """The worked example of docs/scoring.md. Row 2 repeats row 1, and row 4 should be gone."""
    return game_of(
        {"name": ["ANA", "Bo", "bo", "Cy", None], "age": ["30", 41, 41, -25, 19]},
        {"name": ["Ana", "Bo", "Bo", "Cy", None], "age": [30, 41, 41, 25, 19]},
        origin=[0, 1, 1, 2, -1],
        faults=[
            FaultRecord("case", "name", [0, 2]),
            FaultRecord("numbers", "age", [0]),
            FaultRecord("signs", "age", [3]),
            FaultRecord("missing", None, [4]),
        ],
    )


def test_worked_example():
    game = example()
    game("standardize", column="name", method="name")
    game("convert_type", column="age", to="int")
    game("remove_duplicates")
    game("set_cells", cells=[[3, "age", 52]])
    found = game.position.grade
    assert [outcome.reward for outcome in game.outcomes] == pytest.approx([0.2, 0.2, 0.2, 0])
    assert (found.errors_dealt, found.errors_now, found.score) == (5, 2, 0.6)
    assert (found.cells_wrong, found.cells_changed, found.cells_repaired) == (3, 3, 2)
    assert (found.precision, found.recall, found.f1) == pytest.approx((2 / 3,) * 3)
    assert found.accuracy == 5 / 6
    assert found.by_fault == {
        "case": FaultRecall(1, 1, 1),
        "duplicates": FaultRecall(1, 1, 1),
        "missing": FaultRecall(1, 0, 0),
        "numbers": FaultRecall(1, 1, 1),
        "signs": FaultRecall(1, 0, 0),
    }
    assert found.damage == Damage(0, 0)


def test_lost_row_costs_all_its_cells_and_its_wrong_ones_count_as_missed():
    game = example()
    game("drop_rows", rows=[3])
    found = game.position.grade
    assert (found.errors_now, found.error_drop, found.score) == (6, -0.2, 0)
    assert (found.cells_wrong, found.cells_changed, found.damage) == (3, 0, Damage(0, 1))


@pytest.mark.parametrize(("rows", "errors", "removed"), [([2], 4, 1), ([1], 5, 1), ([1, 2], 6, 0)])
def test_best_surviving_duplicate_is_graded(rows, errors, removed):
    game = example()
    game("drop_rows", rows=rows)
    assert game.position.grade.errors_now == errors
    assert game.position.grade.by_fault["duplicates"].repaired == removed


def test_keeping_an_equal_copy_changes_no_cell():
    game = game_of({"a": [1, 1.0]}, {"a": [1, 1]}, origin=[0, 0])
    game("drop_rows", rows=[0])
    assert (game.position.grade.cells_changed, game.position.grade.score) == (0, 1)


def test_harmless_step_that_makes_another_copy_the_best_breaks_nothing():
    game = Game(dealt("hr_reconciliation", 5))
    game("parse_date", column="hire_date")
    assert (game.position.grade.damage, game.position.grade.precision) == (Damage(0, 0), 1)


@pytest.mark.parametrize(
    ("edits", "changed", "repaired", "broken"),
    [
        ([], 0, 0, 0),
        ([[1, "b", "y"]], 0, 0, 0),
        ([[1, "b", "y"], [1, "c", "z"]], 1, 1, 0),
        ([[1, "b", "?"]], 1, 0, 0),
        ([[1, "a", "?"]], 1, 0, 1),
    ],
)
def test_keeping_the_worse_copy_repairs_once_its_own_faults_are_mended(edits, changed, repaired, broken):
    truth = {"a": ["x", "x"], "b": ["y", "y"], "c": ["z", "z"]}
    game = game_of({"a": ["X", "x"], "b": ["y", "Y"], "c": ["z", "Z"]}, truth, origin=[0, 0])
    game("drop_rows", rows=[0])
    game("set_cells", cells=edits)
    found = game.position.grade
    assert (found.cells_changed, found.cells_repaired, found.damage.cells_broken) == (
        changed,
        repaired,
        broken,
    )


def test_cell_with_two_faults_is_one_error_in_both_families():
    faults = [FaultRecord("case", "a", [0]), FaultRecord("whitespace", "a", [0])]
    game = game_of({"a": [" X"]}, {"a": ["x"]}, faults=faults)
    game("set_cells", cells=[[0, "a", "x"]])
    assert game.position.grade.errors_dealt == 1
    assert game.position.grade.by_fault == dict.fromkeys(("case", "whitespace"), FaultRecall(1, 1, 1))


@pytest.mark.parametrize(
    ("compare", "decimals", "cell", "truth", "right"),
    [
        ("typed", None, "30", 30, False),
        ("typed", None, True, 1, False),
        ("typed", None, 30.0, 30, True),
        ("typed", None, "", None, False),
        ("typed", None, 9007199254740992.0, 9007199254740993, False),
        ("typed", 2, 2.675, 2.68, True),
        ("typed", 2, 2.674, 2.68, False),
        ("typed", 0, True, 1, False),
        ("text", None, 12.0, "12", True),
        ("text", None, 12, "12.0", False),
        ("text", None, "", None, True),
        ("text", None, "a ", "a", False),
    ],
)
def test_cells_compare_as_the_brief_says(compare, decimals, cell, truth, right):
    game = game_of({"a": [cell]}, {"a": [truth]}, compare=compare, rules={"a": {"decimals": decimals}})
    assert game.position.errors == (not right)


@pytest.mark.parametrize("task", TASKS)
def test_doing_nothing_scores_nothing(task):
    game = Game(dealt(task))
    game("submit")
    found = game.position.grade
    assert (found.score, found.precision, found.recall, found.f1, found.check_score) == (0, 0, 0, 0, 0)


@pytest.mark.parametrize("task", TASKS)
def test_deleting_every_row_scores_nothing(task):
    game = Game(dealt(task))
    game("drop_rows", rows=game.rows())
    found = game.position.grade
    assert (found.score, found.accuracy, found.check_score, found.quality.overall) == (0, 0, 0, 0)
    assert game.outcomes[0].reward == -1


@pytest.mark.parametrize("nonsense", ["banana", 1.0])
def test_filling_prices_with_nonsense_scores_nothing(nonsense):
    game = Game(dealt("sales_transactions"))
    assert game("fill_missing", column="unit_price", value=nonsense).changed
    assert (game.position.grade.score, game.position.grade.precision) == (0, 0)


@pytest.mark.skipif(not DATA.is_dir(), reason="the Raha tables are not in ../shared/data")
@pytest.mark.parametrize(
    ("file", "counts", "figures"),
    [
        ("beers/repaired_ounces.csv", (4362, 2410, 2410, 0), (1, 0.552499, 0.711754, 0.552499)),
        ("beers/repaired_ounces_decimal.csv", (4362, 2410, 17, 0), (0.007054, 0.003897, 0.005021, 0.003897)),
        ("hospital/repaired_harmful.csv", (509, 450, 100, 300), (0.222222, 0.196464, 0.208551, -0.392927)),
    ],
)
def test_grade_agrees_with_rahas_evaluator(file, counts, figures):
    path = DATA / file
    grids = map(read_file, (path.with_name("dirty.csv"), path.with_name("clean.csv"), path))
    dirty, truth, repaired = (Sheet(grid.columns, grid.rows) for grid in grids)
    drop = deal(task_from_pair("real", Pair(dirty, aligned(truth, dirty, "truth", "dirty"))), 0)
    columns = zip(*aligned(repaired, dirty, "repaired", "dirty").rows, strict=True)
    table = Table.of("real", dict(zip(dirty.columns, columns, strict=True)))
    found = grade(drop, drop.checklist.run({"real": table}))
    assert (found.cells_wrong, found.cells_changed, found.cells_repaired, found.damage.cells_broken) == counts
    assert (found.precision, found.recall, found.f1, found.error_drop) == pytest.approx(figures, abs=5e-7)
