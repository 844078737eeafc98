import re
import sqlite3
from functools import reduce
from pathlib import Path

import pytest
from msgspec.structs import replace

from arena.agents.llm.commands import written
from arena.agents.llm.replies import Reply, Usage
from arena.client.prompts import render, tools
from arena.episode.round_limits import Limits
from arena.episode.step import may_be_slow, replay
from arena.tournament.audit.episodes import retry
from arena.tournament.engine_version import engine
from arena.wire.errors import ArenaError
from tests.builders import Game, drop_of_tables, game_of, table_of, typed
from tests.episode.playing import play_of

ODD = [True, False, 1, 1.0, -0.0, 2**63 - 1, 2**63, -(2**200), 5e-324, "1", "", "a\0b", "é" * 12_000, None]


def limited(game, **limits):
    game.episode = replace(game.episode, limits=Limits(**limits))
    return game


def test_a_select_joins_tables_and_sees_only_the_rows_that_remain():
    people = table_of({"id": [1, 2, 3], "name": ["Ann", "Bo", "Cy"]}, name="people")
    game = Game(drop_of_tables(people, table_of({"id": [3, 3, 1]}, name="my orders")))
    game("drop_rows", table="people", rows=[0])
    result = game("sql", query='SELECT p._row, name, count(*) AS n FROM people p JOIN "my orders" USING (id)')
    assert (result.columns, result.rows) == (["_row", "name", "n"], [[2, "Cy", 2]])
    assert (result.truncated, result.changed, result.message) == (False, None, "1 row.")


@pytest.mark.parametrize(("value", "count"), [("1", 10_000), ("printf('%995s', '')", 799)])
def test_a_select_is_cut_by_rows_or_bytes_and_says_so(value, count):
    game = game_of({"a": list(range(101))})
    result = game("sql", query=f"SELECT {value} AS v FROM t, t AS u")
    assert (len(result.rows), result.truncated) == (count, True)
    assert result.message.startswith(f"Cut after {count} rows")
    assert len(game.reply()) < 2**20


def test_a_select_that_just_fits_is_not_cut():
    assert game_of({"a": list(range(100))})("sql", query="SELECT 1 FROM t, t AS u").truncated is False


def test_a_select_stays_out_of_the_log_and_is_read_again_for_a_repeat():
    game = game_of({"a": ["x"]})
    action = {"op": "sql", "query": "SELECT a FROM t", "step": 1}
    first, repeat = game.send(action), game.send(action)
    assert (first.entry.result.rows, first.entry.effects, repeat.entry) == (None, (), None)
    assert repeat.result == first.result
    assert repeat.result.rows == [["x"]]


def test_an_update_is_one_step_that_is_repeated_undone_and_replayed_without_sql(monkeypatch):
    game = game_of({"a": [1, 2, 3], "b": ["x", "y", "z"]})
    dealt = game.episode
    action = {"op": "sql", "query": "UPDATE t SET a = a * 10, b = 'y' WHERE a < 3", "step": 1}
    outcome = game.send(action)
    monkeypatch.delattr(sqlite3, "connect")
    assert game.send(action).result.changed == 3
    assert (game.cells("a"), game.cells("b")) == ([10, 20, 3], ["y", "y", "z"])
    assert replay(dealt, outcome.entry).table.cells("a") == [10, 20, 3]
    game("undo")
    assert (game.cells("a"), game.cells("b")) == ([1, 2, 3], ["x", "y", "z"])


def test_a_delete_drops_rows_and_the_rest_keep_their_ids():
    game = game_of({"a": ["x", "x", "y"]})
    assert (
        game("sql", query="DELETE FROM t WHERE rowid NOT IN (SELECT min(_row) FROM t GROUP BY a)").dropped
        == 1
    )
    assert game.rows() == [0, 2]
    assert game("sql", query="DELETE FROM t").dropped == 2
    assert game("sql", query="SELECT count(*) FROM t").rows == [[0]]
    assert game("sql", query="UPDATE t SET a = 1").message == "Nothing changed."


@pytest.mark.parametrize("rule", [{}, {"type": "boolean"}])
def test_cells_that_a_statement_leaves_alone_keep_their_exact_value_and_type(rule):
    game = game_of({"a": [*ODD, "old"]}, rules={"a": rule})
    assert game("sql", query="UPDATE t SET a = iif(a = 'old', 'new', a)").changed == 1
    assert list(map(repr, game.cells("a"))) == list(map(repr, [*ODD, "new"]))


@pytest.mark.parametrize(
    ("rule", "other", "expected"),
    [({"type": "boolean"}, "no", True), ({}, False, True), ({}, 5, 1), ({"type": "integer"}, False, 1)],
)
def test_true_is_a_boolean_only_in_a_column_of_booleans(rule, other, expected):
    game = game_of({"a": ["yes", other]}, rules={"a": rule})
    game("sql", query="UPDATE t SET a = TRUE WHERE a = 'yes'")
    assert typed(game.cells("a")) == typed([expected, other])


def test_a_change_of_type_alone_is_a_change():
    game = game_of({"a": ["30", 30.0, 30]})
    assert game("sql", query="UPDATE t SET a = CAST(a AS INTEGER)").changed == 2
    assert typed(game.cells("a")) == typed([30, 30, 30])


def test_a_cell_that_cannot_be_stored_refuses_the_whole_statement():
    game = game_of({"a": ["x", "y" * 6000]})
    assert "at most 10,000 characters" in game("sql", query="UPDATE t SET a = a || a").message
    assert game.position.earlier is None


def test_names_that_sqlite_would_confuse_get_a_number():
    own = ["Name", "name", "name_2", "_ROW", "É", "é", "select", "a\0b"]
    tables = [table_of({column: [0] for column in own}, name=name) for name in ("sqlite_t", "T", "t")]
    game = Game(drop_of_tables(*tables))
    shown = game("sql", query="SELECT * FROM _sqlite_t").columns
    assert shown == ["_row", "Name", "name_3", "name_2", "_ROW_2", "É", "é", "select", "a b"]
    game("sql", query='UPDATE t_2 SET name_3 = 1, _row_2 = 2, é = 3, "select" = 4')
    assert game.table("t").read(game.table("t").rows) == [[0, 0, 1, 0, 2, 0, 3, 4, 0]]


def test_the_examples_in_the_manual_do_what_they_say():
    manual = (Path(__file__).parents[2] / "docs/sql.md").read_text()
    vote, latest, near = re.search(r"```sql\n(.*?)```", manual, re.DOTALL)[1].split("\n\n")
    customers = {
        "name": ["Jon", "John", "John", "Maria"],
        "email": ["a", "b", "b", "c"],
        "updated": [1, 1, 2, 1],
        "postcode": ["L1"] * 4,
        "city": ["Leds", "Leeds", None, "Leeds"],
    }
    game = game_of(customers, name="customers")
    game("sql", query=vote)
    assert game.cells("city") == ["Leeds"] * 4
    game("sql", query=latest)
    assert game("sql", query=near).rows == [[0, 2]]


@pytest.mark.parametrize("query", ["UPDATE t SET a = 2 WHERE 0", "WITH c AS (SELECT 1) DELETE FROM t"])
def test_under_a_cap_on_cell_edits_sql_may_only_read(query):
    game = limited(game_of({"a": [1]}), max_cell_edits=100)
    assert "SQL may only read" in game("sql", query=query).message
    assert "SQL may only read" in game.send({"command": f"sql {query}"}).result.message
    assert game("sql", query="SELECT a FROM t").rows == [[1]]
    assert "SQL may only read." in game.episode.limits.in_words()


def test_a_round_that_lists_its_operations_allows_sql_only_by_name():
    game = limited(game_of({"a": [1]}), operations=("view",), max_cell_edits=1)
    assert "sql is not allowed" in game("sql", query="SELECT 1").message
    assert "SQL" not in " ".join(game.episode.limits.in_words())


@pytest.mark.parametrize("execute", [True, False])
def test_an_audit_bears_out_sql_and_catches_a_change_under_a_cap(execute):
    game = game_of({"a": [1, 2]}, {"a": [1, 3]})
    dealt = game.episode
    for query in ("SELECT * FROM t", "SELECT random()", "UPDATE t SET a = 3 WHERE a = 2"):
        game("sql", query=query)
    entries = [outcome.entry for outcome in game.outcomes]
    assert retry(dealt, entries, execute=execute) == reduce(replay, entries, dealt).position.grade
    with pytest.raises(ArenaError, match="step 3"):
        retry(replace(dealt, limits=Limits(max_cell_edits=5)), entries, execute=execute)


def test_the_engines_name_has_sqlites_version():
    assert engine().endswith(f", sqlite {sqlite3.sqlite_version}")


@pytest.mark.parametrize(
    "command",
    [
        "sql SELECT a FROM t\nWHERE a='it''s'",
        "SQL \"SELECT a FROM t WHERE a='it''s'\"",
        "sql table=t query=SELECT \"a\" FROM t WHERE a='it''s';",
    ],
)
def test_a_text_command_takes_the_statement_as_it_is(command):
    play = play_of("commands", {"a": ["it's", "b"]})
    play.command(command)
    assert play.seen["last_result"].splitlines() == ["1 row.", '["a"]', '["it\'s"]']
    assert may_be_slow({"command": command})


def test_only_sql_may_be_slow_on_a_small_table():
    assert may_be_slow({"op": "sql"})
    assert not any(
        map(may_be_slow, [{"op": "view", "command": "sql"}, {"command": "help sql"}, {"command": 1}, []])
    )


def test_a_model_has_the_tool_and_reads_its_rows():
    (tool,) = [tool for tool in tools() if tool.name == "sql"]
    assert tool.parameters["required"] == ["query"]
    play = play_of("native", {"a": list(range(1000))})
    play("sql", query="SELECT a * 2 AS twice FROM t")
    shown = render(play.seen, 600)
    assert 'Rows of ["twice"]:\n[0]\n[2]' in shown
    assert "more lines" in shown
    assert "view again" not in shown


@pytest.mark.parametrize(
    ("text", "cut_off", "command"),
    [
        ("sql DELETE FROM t\nWHERE a = 1", False, "sql DELETE FROM t\nWHERE a = 1"),
        ("Next:\nsql DELETE FROM t\nWHERE a = 1;\nThat drops it.", False, "sql DELETE FROM t\nWHERE a = 1;"),
        ("```sql\nSELECT `a`\nFROM t\n```\nDone.", False, "sql\nSELECT `a`\nFROM t"),
        ("`sql SELECT 1`", False, "sql SELECT 1"),
        ("sql DELETE FROM t\nWHERE a", True, None),
    ],
)
def test_a_models_statement_is_never_cut_at_the_end_of_a_line(text, cut_off, command):
    action = written(Reply(text, [], {}, Usage(cut_off=int(cut_off))))
    assert action == (command and {"command": command})


@pytest.mark.parametrize(
    ("limits", "advice"),
    [
        ({}, "with sql: UPDATE t SET total = "),
        ({"max_cell_edits": 9}, "with set_cells"),
        ({"operations": ("apply_formula",)}, "no operation of this round"),
    ],
)
def test_apply_formula_says_what_to_do_with_a_formula_told_in_words(limits, advice):
    result = limited(game_of({"total": [1]}), **limits)("apply_formula", column="total")
    assert not result.ok
    assert advice in result.message
