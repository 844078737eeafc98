"""The ranked tasks."""

import pytest

from arena.drops.tasks.catalogue import Catalogue
from tests.builders import RANKED, Game, dealt

SEEDS = range(8)


@pytest.mark.parametrize("task", RANKED)
def test_seed_changes_names_order_locale_and_target_formats(task):
    briefs = [dealt(task, seed).brief for seed in SEEDS]
    columns = [[rule for table in brief.tables for rule in table.columns] for brief in briefs]
    assert len({frozenset(rule.name for rule in rules) for rules in columns}) == len(SEEDS)
    assert len({tuple(rule.type for rule in rules) for rules in columns}) == len(SEEDS)
    assert len({brief.locale for brief in briefs}) > 1
    assert len({tuple(sorted(str(rule.case) for rule in rules)) for rules in columns}) > 1


@pytest.mark.parametrize("task", RANKED)
def test_no_family_is_over_three_tenths_of_the_errors(task):
    for seed, rows in [*((seed, None) for seed in SEEDS), (0, 12)]:
        found = Game(dealt(task, seed, rows)).position.grade
        assert max(family.dealt for family in found.by_fault.values()) <= 0.3 * found.errors_dealt


@pytest.mark.parametrize("task", RANKED)
def test_task_is_native_of_a_readable_size_and_has_other_scripts(task):
    tables = dealt(task).clean_tables().values()
    assert Catalogue().get(task).profile == "native"
    assert 150 <= sum(map(len, dealt(task).tables.values())) <= 500
    assert max(str([table.read(table.rows) for table in tables])) > "\u0370"


def test_every_family_is_in_a_ranked_task():
    wanted = (
        "missing disguised_nulls typos whitespace case encoding aliases numbers units dates spreadsheet "
        "wrong_column dependencies sums references conflicts outliers duplicates"
    )
    assert set(wanted.split()) <= {family for task in RANKED for family in dealt(task).errors_by_family()}


@pytest.mark.parametrize("task", RANKED)
def test_some_wrong_rows_fail_no_check(task):
    drop = dealt(task)
    name, table = list(drop.tables.items())[-1]
    flagged = {row for c in drop.checklist.checks if c.table == name for row in c.failing(drop.tables)}
    truth = drop.truths[name]
    wrong = {
        row for column, coded in table.columns.items() for row in table.select(truth.wrong(column, coded))
    }
    assert wrong - flagged
