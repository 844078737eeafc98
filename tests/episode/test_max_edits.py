import pytest
from msgspec.structs import replace

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.profiles import NATIVE
from arena.episode.round_limits import Limits
from arena.episode.state import begin
from arena.episode.step import step

DEALT = begin(deal(Catalogue().get("customer_contacts"), 1), NATIVE, "checks")
A_NAME = next(name for name in DEALT.table.cells("name") if name)
EDITS = [
    {"op": "set_cells", "cells": [[0, "name", "Ann Other"]]},
    {"op": "map_values", "column": "name", "mapping": {A_NAME: "Ann Other"}},
    {"op": "replace_pattern", "column": "name", "pattern": "a", "replacement": "b"},
    {"op": "standardize", "column": "name", "method": "name"},
    {"op": "drop_rows", "rows": [0]},
    {"op": "sql", "query": f"UPDATE {DEALT.table.name} SET name = 'Ann Other' WHERE _row = 0"},
]


def capped(max_edits, *free):
    return replace(DEALT, limits=Limits(max_edits=max_edits, free_operations=free))


@pytest.mark.parametrize("action", EDITS, ids=lambda action: action["op"])
def test_no_operation_changes_a_table_under_a_cap_of_0(action):
    assert step(DEALT, action)[0].position is not DEALT.position
    after, outcome = step(capped(0), action)
    assert (after.position, after.step_count) == (DEALT.position, 1)
    assert "Edits left: 0 of 0" in outcome.result.message


def test_cells_and_rows_add_up_and_an_undo_gives_none_back():
    episode, allowed = capped(3), []
    for action in EDITS[0], {"op": "drop_rows", "rows": [1, 2]}, {"op": "undo"}, EDITS[4], {"op": "view"}:
        episode, outcome = step(episode, action)
        allowed.append(outcome.result.ok)
    assert (allowed, episode.edits) == ([True, True, True, False, True], 3)


def test_free_operation_uses_no_edits():
    after, outcome = step(capped(0, "standardize"), EDITS[3])
    assert (outcome.result.changed > 0, after.edits) == (True, 0)
