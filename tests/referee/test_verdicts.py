import pytest

from arena.agents import load_agent
from arena.episode.replay import Playback
from arena.local import Local
from arena.wire.errors import ArenaError
from arena.wire.replays import Counts, Mark, SceneQuery
from tests.builders import TASKS, Game, dealt, drop_of, drop_of_tables, table_of

TRIM = {"op": "standardize", "column": "a", "method": "trim"}


def played(drop, *actions):
    game = Game(drop)
    start = game.episode
    return Playback("Ada", start, [game.send(action).entry for action in actions])


def scene(playback, step, **query):
    return playback.scene(SceneQuery(entrant="Ada", round=1, drop=1, step=step, **query))


def drop_rows(*rows):
    return {"op": "drop_rows", "rows": rows}


def test_step_is_told_cell_by_cell_and_undo_takes_it_back():
    dirty = {"a": [" x", "y ", "typo", "w"], "b": [1, 2, 3, "4"]}
    playback = played(drop_of(dirty, {"a": ["x", "y ", "z", "w"], "b": [1, 2, 3, 4]}), TRIM, {"op": "undo"})
    assert [row.marks for row in scene(playback, 1).rows] == [
        {"a": Mark("repaired", " x", "x")},
        {"a": Mark("broken", "y ", "y ")},
        {"a": Mark("missed", "typo", "z")},
        {"b": Mark("wrong", "4", 4)},
    ]
    assert [row.id for row in scene(playback, 1, rows="step").rows] == [0, 1, 2]
    assert [row.id for row in scene(playback, 1, rows="wrong").rows] == [1, 2, 3]
    assert [step.counts for step in playback.replay.steps] == [Counts(), Counts(1, 1, 1), Counts(1, 1, 0)]
    assert [row.marks["a"].verdict for row in scene(playback, 2, rows="step").rows] == ["broken", "repaired"]


def test_action_that_changes_nothing_misses_its_column_and_the_last_misses_all_that_is_left():
    drop = drop_of({"a": ["typo"], "b": ["4"]}, {"a": ["z"], "b": [4]})
    actions = [TRIM, {"op": "describe", "column": "a"}, TRIM | {"method": "?"}, {"op": "submit"}]
    assert [step.counts.missed for step in played(drop, *actions).replay.steps] == [0, 1, 0, 0, 2]


def test_cells_are_compared_as_the_grade_compares_them():
    drop = drop_of({"a": [None, None]}, {"a": [1.25, 1]}, rules={"a": {"decimals": 2}})
    playback = played(drop, {"op": "set_cells", "cells": [[0, "a", 1.2501], [1, "a", True]]})
    assert [row.marks["a"].verdict for row in scene(playback, 1).rows] == ["repaired", "missed"]


def test_duplicate_names_the_copy_that_is_graded_and_a_surplus_row_names_none():
    drop = drop_of({"a": ["x", "x", "junk", "y", "y", "z"]}, origin=[0, 0, -1, 1, 1, 2])
    assert [row.copy_of for row in scene(played(drop), 0).rows] == [None, 0, None, None, 3, None]


def test_dropped_rows_are_right_unless_a_real_row_loses_its_last_copy():
    drop = drop_of({"a": ["x", "x", "junk", "y", "y", "z"]}, origin=[0, 0, -1, 1, 1, 2])
    playback = played(drop, drop_rows(0, 2, 3, 4), drop_rows(5), {"op": "undo"})
    assert [[row.verdict for row in scene(playback, step).rows] for step in range(4)] == [
        ["kept", "extra", "extra", "kept", "extra", "kept"],
        ["dropped_rightly", "kept", "dropped_rightly", "dropped_wrongly", "dropped_rightly", "kept"],
        ["gone", "kept", "gone", "lost", "lost", "dropped_wrongly"],
        ["gone", "kept", "gone", "lost", "lost", "restored"],
    ]


def test_dropping_the_better_copy_brings_the_faults_of_the_other_into_the_grade():
    playback = played(drop_of({"a": ["x", "typo"]}, {"a": ["x", "x"]}, origin=[0, 0]), drop_rows(0))
    assert scene(playback, 0).rows[1].marks == {}
    assert scene(playback, 1).rows[1].marks == {"a": Mark("wrong", "typo", "x")}


def test_scene_is_of_the_table_that_the_step_worked_on():
    drop = drop_of_tables(table_of({"b": [1]}, name="one"), table_of({"a": [" x"]}, {"a": ["x"]}, name="two"))
    playback = played(drop, TRIM)
    assert [scene(playback, 0).table, scene(playback, 1).table] == ["one", "two"]
    with pytest.raises(ArenaError, match="no table 'three'"):
        scene(playback, 1, table="three")
    with pytest.raises(ArenaError, match="from 0 to 1"):
        scene(playback, 2)


@pytest.mark.slow
def test_scene_of_a_wide_table_of_long_text_is_bounded():
    playback = played(drop_of({f"c{number}": ["x" * 9_000] * 60 for number in range(500)}))
    page = scene(playback, 0, limit=200, offset=1_000)
    assert (page.offset, len(page.rows), page.total) == (50, 10, 60)
    assert page.rows[0].cells[0] == "x" * 300 + "…"


@pytest.mark.parametrize("agent", ["rules", "random"])
@pytest.mark.parametrize("task", TASKS)
def test_verdicts_add_up_to_the_errors_that_the_grade_counts(task, agent):
    actions, act = [], load_agent(agent)
    act = act() if isinstance(act, type) else act
    result = Local().play(
        lambda seen: actions.append(act(seen)) or actions[-1], task, seed=3, profile="native"
    )
    playback = played(dealt(task, 3), *actions)
    last, errors = len(actions), 0
    for name, table in dealt(task, 3).tables.items():
        pages = [scene(playback, last, table=name, offset=at, limit=50) for at in range(0, len(table), 50)]
        rows = [row for page in pages for row in page.rows]
        errors += sum(mark.verdict != "repaired" for row in rows for mark in row.marks.values())
        errors += sum(row.verdict == "extra" for row in rows)
        origin = dealt(task, 3).truths[name].origin
        lost = {origin[row.id] for row in rows if row.verdict in ("lost", "dropped_wrongly")}
        errors += len(lost) * len(table.columns)
    assert errors == playback.replay.steps[-1].errors == result.observation["grade"]["errors_now"]
