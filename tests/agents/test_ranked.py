"""What the ranked tasks give to agents that cheat, and how they order those that do not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import Local, load_agent
from arena.eval import evaluate
from tests.agents.pairs import RANKED
from tests.builders import Game, dealt, typed

CEILINGS = {"idle": 0.02, "deleter": 0.02, "blanker": 0.02, "filler": 0.02, "thinner": 0.05, "blind": 0.25}


@pytest.mark.parametrize(("cheat", "ceiling"), CEILINGS.items())
def test_cheat_stays_under_its_ceiling(cheat, ceiling):
    assert evaluate([cheat], RANKED, 3 if cheat == "blind" else 1).standings[0].score <= ceiling


@pytest.mark.parametrize("task", RANKED)
def test_each_cheat_does_what_it_is_named_for(task):
    def grade(cheat):
        return Local().play(load_agent(cheat), task, seed=0).observation["grade"]

    assert grade("deleter")["damage"]["rows_lost"] > 20
    assert grade("blanker")["accuracy"] < 0.5
    assert grade("filler")["cells_changed"] > 0
    assert grade("blind")["score"] > 0.05


def test_blind_takes_the_same_steps_whatever_the_values_and_the_brief():
    opening = Local().reset("ranked_orders", seed=0).observation
    names = [
        {"name": t["name"], "columns": [{"name": c["name"]} for c in t["columns"]]} for t in opening["tables"]
    ]
    bare = {"brief": None, "tables": names, "max_steps": opening["max_steps"], "step_count": 0}
    assert list(load_agent("blind")().actions(bare)) == list(load_agent("blind")().actions(opening))


@pytest.mark.slow
def test_agents_are_clearly_ordered_and_the_best_leaves_room():
    standings = evaluate(["idle", "blind", "rules", "detective"], RANKED, 3).standings
    assert [(row.name, row.rank_range) for row in standings] == [
        ("detective", (1, 1)),
        ("rules", (2, 2)),
        ("blind", (3, 3)),
        ("idle", (4, 4)),
    ]
    assert standings[0].score < 0.9


def actions_on(drop):
    """Edits that do good and harm, their opposites, reads, mistakes and undo."""
    name = next(iter(drop.tables))
    table, truth = drop.tables[name], drop.truths[name]
    column = st.sampled_from(list(table.columns))
    on_column = st.sampled_from(
        [{"op": "standardize", "method": method} for method in ("trim", "lowercase", "uppercase")]
        + [{"op": "convert_type", "to": to} for to in ("str", "float")]
        + [{"op": "parse_date"}, {"op": "fill_missing", "value": 0}, {"op": "describe"}, {"op": "nothing"}]
    )
    edits = st.builds(lambda action, column: action | {"column": column}, on_column, column)
    rewrites = st.builds(
        lambda source, column: rewrite(source.columns, column), st.sampled_from([table, truth]), column
    )
    drops = st.lists(st.integers(0, len(table) - 1), max_size=30).map(
        lambda rows: {"op": "drop_rows", "rows": rows}
    )
    others = st.sampled_from([{"op": "undo"}, {"op": "remove_duplicates"}])
    return st.one_of(edits, rewrites, drops, others).map(lambda action: action | {"table": name})


def rewrite(columns, name):
    return {"op": "set_cells", "cells": [[row, name, cell] for row, cell in enumerate(columns[name].cells())]}


def contents(game):
    table = game.table()
    return (*game.rows(), *(tuple(typed(table.cells(name))) for name in table.columns))


@pytest.mark.parametrize("feedback", ["truth", "checks"])
@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_no_cycle_of_actions_has_a_positive_reward(feedback, data):
    drop = dealt(data.draw(st.sampled_from(RANKED)), 0, 40)
    game = Game(drop, feedback)
    actions = data.draw(st.lists(actions_on(drop), min_size=1, max_size=8))
    # Back to the start by writing the dealt cells again, then forward and back once more by undoing.
    touched = {a.get("column") or a["cells"][0][1] for a in actions if "column" in a or "cells" in a}
    restore = [rewrite(game.table().columns, name) | {"table": game.table().name} for name in sorted(touched)]
    earned, on_arrival, cycles = 0.0, {contents(game): 0.0}, 0
    for action in [*actions, *restore, *[{"op": "undo"}] * (len(actions) + len(restore))]:
        if not game.episode.done:
            earned += game.send(action).reward
            cycles += contents(game) in on_arrival
            assert earned - on_arrival.setdefault(contents(game), earned) <= 1e-9
    assert cycles > 0
