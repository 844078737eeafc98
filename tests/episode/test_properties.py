"""What holds for any table and any actions."""

import contextlib

import msgspec
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arena.drops.drop import Drop
from arena.episode.dialects.parse import fields_of, options_of
from arena.episode.step import last_outcome, replay
from arena.table.views import summarise
from arena.wire import operations
from arena.wire.errors import ArenaError
from arena.wire.records import DropRecord, Entry
from tests.builders import Game, drop_of
from tests.episode import naive

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

RULES = {
    "k": {"type": "integer"},
    "a": {"required": True, "min": 0, "max": 2, "decimals": 1, "references": ["t", "k"]},
    "b": {"pattern": "[xy]+", "determined_by": ["k"]},
}
PLAIN = st.sampled_from([None, None, 0, 1, 1, 2, 1.0, 1.05, 1.1, -2, True, False, "1", "x", " x", "Y", ""])
ODD = st.sampled_from(
    [
        1e308,
        -1e308,
        5e-324,
        -0.0,
        2**63,
        2**255,
        "1e308",
        "9" * 99,
        "1/2/03",
        "$1,5",
        "\x00",
        "İß",
        "😀\u200d",
    ]
)
CELLS = st.one_of(PLAIN, PLAIN, ODD)
VALUES = st.one_of(CELLS, CELLS, st.just(10**400), st.text(max_size=4))
COLUMN = st.sampled_from(list(RULES))
COLUMNS = st.lists(COLUMN, min_size=1, max_size=2)
ROW = st.integers(0, 5)
BOUND = st.sampled_from([-1e308, 0, 1, 1.5, 10**400, "2003-01-01"])
FIELDS = {
    "column": COLUMN,
    "columns": COLUMNS,
    "by": COLUMNS,
    "offset": ROW,
    "limit": ROW,
    "failing": st.sampled_from(list(naive.failing_counts([]))),
    "day_first": st.booleans(),
    "overwrite": st.booleans(),
    "latest": st.sampled_from(["0001-01-01", "9999-12-31"]),
    "value": VALUES,
    "threshold": st.sampled_from([1e-300, 0.5, 1000]),
    "row": ROW,
    "reason": st.text(max_size=2),
    "name": st.sampled_from(["t", "u"]),
    "query": st.sampled_from(
        [
            "SELECT * FROM t",
            "UPDATE t SET b = k WHERE _row % 2",
            "UPDATE t SET k = k * 2, b = upper(b)",
            "DELETE FROM t WHERE b IS NULL",
        ]
    ),
    "topic": st.sampled_from(["view", "?"]),
    "mapping": st.lists(st.tuples(CELLS, VALUES), max_size=3),
    "pattern": st.sampled_from(["", ".", r"\B", "(x)|$", r"\pL*", "("]),
    "replacement": st.text("é\\01g<>", max_size=3),
    "min": BOUND,
    "max": BOUND,
    "rows": st.lists(ROW, max_size=4),
    "cells": st.lists(st.tuples(ROW, COLUMN, VALUES), max_size=3),
}


def actions_of(name):
    fields = [field for field in fields_of(operations.OPERATIONS[name]) if field.name != "table"]
    required, optional = {"op": st.just(name)}, {}
    for field in fields:
        values = FIELDS[field.name] if field.name in FIELDS else st.sampled_from(options_of(field))
        (required if field.required else optional)[field.name] = values
    return st.fixed_dictionaries(required, optional=optional)


ACTION = st.one_of([actions_of(name) for name in operations.OPERATIONS if name != "submit"])
ACTIONS = st.lists(ACTION, min_size=4, max_size=10)
JSON = st.recursive(
    VALUES | st.floats() | st.integers() | COLUMN,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=5,
)
NOISE = st.dictionaries(st.sampled_from([*FIELDS, "op", "table", "step", "method", "?"]), JSON, max_size=2)


@st.composite
def drops(draw):
    origin = [0, 1, 2, *draw(st.lists(st.integers(-1, 2), min_size=3, max_size=3))]
    clean = {name: draw(st.lists(PLAIN, min_size=4, max_size=4)) for name in RULES}
    truth = {name: [cells[real] for real in origin] for name, cells in clean.items()}
    dirty = {name: [draw(CELLS) if draw(st.booleans()) else cell for cell in truth[name]] for name in RULES}
    dirty["b"][2] = "wrong"
    return drop_of(dirty, truth, origin=origin, rules=RULES, unique=[["k"], []], min_rows=2)


def rows_of(table):
    return {row: dict(zip(table.columns, cells, strict=True)) for row, *cells in table.read(table.rows)}


def through_json(value, kind):
    return msgspec.json.decode(msgspec.json.encode(value), type=kind)


@settings(seeded, max_examples=150)
@given(drops(), st.lists(st.tuples(ACTION, NOISE), min_size=3, max_size=6))
def test_any_action_is_answered_or_refused_with_an_arena_error(drop, actions):
    game = Game(drop)
    for action, noise in actions:
        with contextlib.suppress(ArenaError):
            entry = game.send(action | noise).entry
            assert entry is None or through_json(entry, Entry) == entry
    game("submit")
    assert 0 <= msgspec.json.decode(game.reply())["observation"]["grade"]["score"] <= 1


@settings(seeded, max_examples=150)
@given(drops(), ACTIONS)
def test_cached_checks_and_grade_equal_naive_ones(drop, actions):
    game = Game(drop)
    record = drop.record().tables[0]
    truth = {row: {column.name: column.truth[row] for column in record.columns} for row in game.rows()}
    dealt = rows_of(game.table())
    for action in actions:
        game.send(action)
        now, found = rows_of(game.table()), game.position.grade
        statuses = {status.id: status.failing for status in game.position.report.statuses}
        assert statuses == naive.failing_counts(list(now.values()))
        assert game.position.summaries == [summarise(game.table())]
        assert naive.grade(dealt, now, truth, record.origin) == {
            "dealt": found.errors_dealt,
            "now": found.errors_now,
            "wrong": found.cells_wrong,
            "changed": found.cells_changed,
            "repaired": found.cells_repaired,
            "broken": found.damage.cells_broken,
            "lost": found.damage.rows_lost,
        }


@settings(seeded, max_examples=100)
@given(drops(), ACTIONS, st.sampled_from(["truth", "checks"]))
def test_rewards_add_up_and_undo_restores_each_state_exactly(drop, actions, feedback):
    game = Game(drop, feedback)
    start, history = game.position.check_score, []
    for action in actions:
        before = repr(rows_of(game.table()))
        entry = game.send(action).entry
        if entry.effects or entry.flag:
            history.append(before)
        elif entry.undo:
            assert repr(rows_of(game.table())) == history.pop()
        else:
            assert repr(rows_of(game.table())) == before
    found = game.position.grade
    result = max(found.error_drop, -1) if feedback == "truth" else found.check_score - start
    assert sum(outcome.reward for outcome in game.outcomes) == pytest.approx(result)
    while history:
        game("undo")
        assert repr(rows_of(game.table())) == history.pop()
    assert sum(outcome.reward for outcome in game.outcomes) == pytest.approx(0)


@settings(seeded, max_examples=100)
@given(drops(), ACTIONS)
def test_replay_of_the_stored_log_equals_live_play(drop, actions):
    live, rebuilt = Game(drop), Game(Drop.from_record(through_json(drop.record(), DropRecord)))
    for action in [*actions, {"op": "view"}, {"op": "submit"}]:
        rebuilt.episode = replay(rebuilt.episode, through_json(live.send(action).entry, Entry))
        rebuilt.outcomes.append(last_outcome(rebuilt.episode))
        assert rebuilt.reply() == live.reply()
