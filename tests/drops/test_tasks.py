"""The built-in tasks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena.drops.deal import deal
from arena.drops.random_stream import read_seed, write_seed
from arena.drops.tasks.catalogue import Catalogue
from arena.referee.grading import grade
from arena.wire.errors import ArenaError
from arena.wire.records import digest
from tests.builders import TASKS, Game, dealt

# For seed 0: the fingerprint, and a digest of the tables with their truth. Changing one takes a new version.
PINS = {
    "customer_contacts": (
        "776527215430f011028b558f2e3bc99f4295c9d3350450f9ba95d005cf22a432",
        "8fa35b7e76b9e81eb0c0133fc6684d00d4bd14d97095abbc01f5d75383f21412",
    ),
    "sales_transactions": (
        "fdc8d154e853894780905be9a318ae0787a542be69898bac617d0400c688838a",
        "517f9da918a371cd7732bdb46969953bc1ccca4ff08f27bd043574bd496c8af6",
    ),
    "hr_reconciliation": (
        "6e3578334d8ad9f7bf0e81cd43237cb03a871542d25ec021dbea61091db4b6c6",
        "89ce80344011ac8e75dcfc94cc1a676d2bca25347ba6d78c7bdb329f9e84dc26",
    ),
    "ranked_contacts": (
        "40af628959d4282ca4f7ea13ab41252ecaa27cad0b2c871fea8634d9b19de661",
        "558e9b94f14a18bf9cf09553bbd8e059b89b3360d6623a6b58152c54d007d7ce",
    ),
    "ranked_ledger": (
        "888989102d7cf2c972b61674cefabd80f98896baf6bc77a6d82e2223ca2ca30b",
        "b2990c45090ee664dbf05c599adb9e04ab55053301d97ad530dc83ba90bab07a",
    ),
    "ranked_registry": (
        "b4584a2b6eb354267c895b029e7173872efaed755b702347ef7763d66c95e41c",
        "2b3d609b65afeb7ffebfa3b01587a0c9d0e09946e6f2e1a264b6b8d09d6146d0",
    ),
    "ranked_orders": (
        "63f58b9399a261902c9df38ed8220be49d300156d208a0fa51dfdf00b0d33b8b",
        "9bfff0d49809c6f5bae3ee77cf29934cfd78e045e3f3d2bbb7048c035eb1d867",
    ),
}


@pytest.mark.parametrize(
    ("task", "rows", "columns", "families"),
    [
        (
            "customer_contacts",
            50,
            "id name email phone city signup_date",
            "case dates duplicates whitespace",
        ),
        (
            "sales_transactions",
            100,
            "transaction_id date product_name category quantity unit_price customer_id region",
            "aliases case duplicates missing numbers signs whitespace",
        ),
        (
            "hr_reconciliation",
            120,
            "employee_id first_name last_name email department hire_date salary manager_id "
            "performance_rating status",
            "aliases case dates duplicates invalid missing outliers references whitespace",
        ),
    ],
)
def test_task_has_its_rows_columns_and_faults(task, rows, columns, families):
    game = Game(dealt(task))
    assert (game.rows(), game.episode.drop.max_steps) == (list(range(rows)), 30)
    assert list(game.table().columns) == columns.split()
    assert list(game.position.grade.by_fault) == families.split()


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_drops_are_pinned_in_any_process(hash_seed):
    program = (
        "from tests.builders import RANKED, TASKS, dealt; from arena.wire.records import digest\n"
        "for drop in map(dealt, TASKS + RANKED):\n"
        "    print(drop.task, drop.fingerprint, digest(drop.record().tables))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        text=True,
    )
    assert {task: tuple(pins) for task, *pins in map(str.split, printed.splitlines())} == PINS


@pytest.mark.parametrize("task", TASKS)
def test_clean_data_and_faults_both_change_with_the_seed(task):
    tables = [dealt(task, seed).record().tables[0] for seed in range(10)]
    for at in range(len(tables[0].columns)):
        assert len({digest(sorted(map(str, table.columns[at].truth))) for table in tables}) > 5
    assert len({digest(table.faults) for table in tables}) == 10


def test_every_bit_of_the_seed_counts():
    seeds = [0, *(1 << bit for bit in range(128))]
    assert len({dealt("customer_contacts", seed, 3).fingerprint for seed in seeds}) == 129


def test_seed_too_large_for_a_double_is_written_as_hex():
    assert (write_seed(2**53 - 1), write_seed(2**53)) == (2**53 - 1, "00000000000000000020000000000000")
    assert read_seed("F" * 32) == 2**128 - 1


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("rows", [1, 2, 3, 7, None, 5000])
def test_truth_passes_every_check_and_scores_one(task, rows):
    drop = dealt(task, 0, rows)
    assert rows in (None, len(next(iter(drop.tables.values()))))
    report = drop.checklist.run(drop.clean_tables())
    found = grade(drop, report)
    assert [status.id for status in report.statuses if not status.passed] == []
    assert (found.score, found.accuracy, found.check_score, found.quality.overall) == (1, 1, 1, 1)


@pytest.mark.parametrize("rows", [0, -1, 1_000_001])
def test_impossible_number_of_rows_is_refused(rows):
    with pytest.raises(ArenaError, match="from 1 to 1,000,000"):
        deal(Catalogue().get("customer_contacts"), 0, rows)


def test_id_tells_nothing_of_the_duplicates():
    origins = [dealt("customer_contacts", seed).record().tables[0].origin for seed in range(10)]
    repeated = [row for origin in origins for row, real in enumerate(origin) if origin.count(real) > 1]
    assert sum(repeated) / len(repeated) == pytest.approx(24.5, abs=4)


def tidy(game, column, case):
    game("standardize", column=column, method="trim")
    game("standardize", column=column, method=case)


def respell(game, column):
    rule = game.episode.drop.brief.tables[0].rule(column)
    spellings = {value: value for value in rule.allowed} | rule.aliases
    tidy(game, column, "lowercase")
    game("map_values", column=column, mapping={old.lower(): new for old, new in spellings.items()})


def tidy_contacts(game):
    tidy(game, "name", "name")
    tidy(game, "city", "title_case")
    game("remove_duplicates")


def solve_contacts(game):
    tidy_contacts(game)
    game("parse_date", column="signup_date")


def solve_sales(game):
    respell(game, "product_name")
    game("standardize", column="region", method="title_case")
    game("convert_type", column="quantity", to="int")
    game("limit_range", column="quantity", min=1, action="absolute")
    game("standardize_format", column="unit_price", format="currency")
    game("infer_values", column="category", by=["product_name"])
    game("infer_values", column="unit_price", by=["product_name"])
    game("remove_duplicates", columns=["transaction_id"])
    game("drop_missing", columns=["customer_id"])
    game("fill_missing", column="quantity", strategy="median")


def solve_hr(game):
    game("remove_duplicates", columns=["employee_id"])
    tidy(game, "first_name", "name")
    tidy(game, "last_name", "name")
    respell(game, "department")
    respell(game, "status")
    game("fill_missing", column="status", value="unknown")
    game("parse_date", column="hire_date")
    for column, kind in (("email", "format"), ("manager_id", "references")):
        rows = game("view", failing=f"employees.{column}:{kind}").rows
        game("set_cells", cells=[[row[0], column, None] for row in rows])
    for column, low, high, strategy in (
        ("salary", 25000, 300000, "median"),
        ("performance_rating", 1, 5, "mode"),
    ):
        game("limit_range", column=column, min=low, max=high)
        game("fill_missing", column=column, strategy=strategy)


@pytest.mark.parametrize(
    ("task", "solve"), list(zip(TASKS, (solve_contacts, solve_sales, solve_hr), strict=True))
)
def test_following_the_brief_scores_one_within_the_budget(task, solve):
    for seed, rows in [
        *((seed, None) for seed in range(10)),
        *((seed, 1 + seed) for seed in range(12)),
        (0, 5000),
    ]:
        game = Game(dealt(task, seed, rows))
        solve(game)
        game("submit")
        assert (game.position.grade.score, game.position.grade.check_score) == (1, 1), (seed, rows)


@pytest.mark.parametrize("seed", range(10))
def test_trimming_casing_and_deduplicating_lifts_the_contacts_quality_over_the_bar(seed):
    game = Game(dealt("customer_contacts", seed))
    assert game.position.report.quality.overall < 0.8
    tidy_contacts(game)
    assert game.position.report.quality.overall > 0.8
