"""What the expert tasks give to agents that cheat."""

import numpy as np
import pytest

from arena import Local, load_agent
from arena.eval import evaluate
from arena.table.column import Column
from arena.table.table import Table
from tests.builders import EXPERT, Game, dealt, drop_of

LIMITS = {
    "idle": 0.05,
    "random": 0.05,
    "deleter": 0.05,
    "blanker": 0.05,
    "filler": 0.05,
    "thinner": 0.05,
    "blind": 0.15,
}


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT)
def test_every_cheat_stays_under_its_limit(task):
    scores = {row.name: row.score for row in evaluate(list(LIMITS), [task], 1).standings}
    assert [name for name, limit in LIMITS.items() if scores[name] > limit] == []


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT)
def test_dropping_all_that_one_source_reported_does_not_pay(task):
    """On average, even for someone who is told which source to drop. On one drop it can earn 0.09."""
    assert np.mean([best_gain_from_dropping_a_source(dealt(task, seed)) for seed in range(4)]) < 0.05


def best_gain_from_dropping_a_source(drop):
    sources = {name: np.array(table.cells("source")) for name, table in drop.tables.items()}
    gains = [0]
    for source in set(np.concatenate(list(sources.values()))):
        tables = {
            name: Table(name, t.columns, t.rows[sources[name] != source]) for name, t in drop.tables.items()
        }
        gains.append(1 - drop.cost(tables) / drop.cost(drop.tables))
    return max(gains)


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT)
def test_emptying_every_invalid_cell_earns_little(task):
    scores = []
    for drop in (dealt(task, seed) for seed in range(4)):
        tables = dict(drop.tables)
        for check in drop.checklist.checks:
            if check.dimension == "validity" and len(check.columns) == 1:
                table, (name,) = tables[check.table], check.columns
                cells = np.array(table.cells(name), object)
                cells[check.failing(drop.tables)] = None
                columns = {**table.columns, name: Column.of(cells.tolist())}
                tables[check.table] = Table(check.table, columns, table.rows)
        scores.append(1 - drop.cost(tables) / drop.cost(drop.tables))
    assert np.mean(scores) <= 0.05


@pytest.mark.slow
def test_rows_that_were_entered_last_are_not_all_surplus():
    drop = dealt("expert_people")
    origin = drop.truths["people"].origin
    latest = np.argsort(drop.tables["people"].cells("entered_at"))[-40:]
    assert (np.bincount(origin)[origin[latest]] == 1).any()


def test_thinner_drops_the_emptiest_fifth():
    game = Game(drop_of({"a": [1, None, 3, None, 5] * 2, "b": [1, 2, 3, None, 5] * 2}))
    thinner, tables = load_agent("thinner")(), [{"name": "t"}]
    game.send(thinner({"brief": None, "tables": tables, "result": {}}))
    viewed = game.outcomes[-1].result
    game.send(thinner({"result": {"rows": viewed.rows, "total": viewed.total}}))
    assert game.table().rows.tolist() == [0, 1, 2, 4, 5, 6, 7, 9]


@pytest.mark.slow
def test_thinner_thins_every_table_and_submits():
    last = Local().play(load_agent("thinner"), "expert_ledger", seed=0, rows=500).observation
    sizes = [len(table) for table in dealt("expert_ledger", 0, 500).tables.values()]
    assert all(table["row_count"] < size for table, size in zip(last["tables"], sizes, strict=True))
    assert last["step_count"] == 9
