import gc
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.table.sql import Selected, budget, run
from arena.table.table import Table
from arena.wire.errors import BadAction

TABLES = {"t": Table.of("t", {"a": ["x", "now", None], "n": [1, 2, 3]})}
ENDLESS = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) "


def on_long_text(doublings, expression):
    """A statement in which `v` is the digit 1, doubled so many times."""
    doubling = f"SELECT '1', 0 UNION ALL SELECT v || v, n + 1 FROM s WHERE n < {doublings}"
    return f"WITH RECURSIVE s(v, n) AS ({doubling}) SELECT {expression} FROM s WHERE n = {doublings}"


def refusal(query, tables=TABLES):
    with pytest.raises(BadAction) as refused:
        run(tables, query)
    return refused.value.message


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(budget, "BASE_WORK", 500_000)


@pytest.mark.parametrize(
    "query",
    [
        "",
        "-- SELECT 1",
        "INSERT INTO t VALUES (9, 'a', 1)",
        "REPLACE INTO t VALUES (0, 'a', 1)",
        "WITH c AS (SELECT 1) INSERT INTO t (a) SELECT * FROM c",
        "WITH c AS (SELECT 1) REPLACE INTO t (_row) SELECT * FROM c",
        "CREATE TABLE u (a)",
        "CREATE TEMP VIEW u AS SELECT 1",
        "ALTER TABLE t ADD b",
        "DROP TABLE t",
        "/* SELECT */ PRAGMA temp_store = FILE",
        "BEGIN",
        "ANALYZE",
        "VACUUM",
        "EXPLAIN SELECT 1",
    ],
)
def test_only_a_select_an_update_or_a_delete_is_run(query):
    assert "Send one SELECT, UPDATE or DELETE" in refusal(query)


@pytest.mark.parametrize("query", ["ATTACH '{}' AS f", "VACUUM INTO '{}'", "SELECT load_extension('{}')"])
def test_no_file_is_reached(query, tmp_path):
    assert re.search("reach a file|not available", refusal(query.format(tmp_path / "made")))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "expression",
    [
        "CURRENT_TIMESTAMP",
        "current_date",
        "CURRENT_TIME",
        "date()",
        "time('NOW')",
        "datetime('n' || 'ow')",
        "julianday(a)",
        "date(x'6e6f77')",
        "date('now' || char(0) || 'x')",
        "unixepoch()",
        "unixepoch('subsec')",
        "strftime('%s')",
        "datetime('2020-01-01', 'localtime')",
        "datetime('2020-01-01', 'utc')",
    ],
)
def test_the_clock_and_the_time_zone_are_out_of_reach(expression):
    assert "clock" in refusal(f"SELECT {expression} FROM t")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * FROM t ORDER BY random()", "chance"),
        ("SELECT hex(RandomBlob(4))", "chance"),
        ("SELECT sqlite_version()", "not available"),
        ("SELECT total_changes()", "not available"),
        ("SELECT zeroblob(1e9)", "not available"),
        ("SELECT * FROM pragma_database_list", "these tables alone"),
        ("SELECT * FROM json_each('[1]')", "these tables alone"),
        ("UPDATE sqlite_master SET sql = ''", "may not be modified"),
        ("SELECT 1; DELETE FROM t", "one statement"),
        ("DELETE FROM t RETURNING a", "RETURNING"),
        ("UPDATE t SET a = 1 WHERE 0 RETURNING a", "RETURNING"),
        ("UPDATE t SET _row = 7 WHERE _row = 0", "cannot be changed"),
        ("UPDATE t SET (a, _ROW) = (1, 7)", "cannot be changed"),
        ("UPDATE OR REPLACE t SET rowid = 1", "cannot be changed"),
        ("SELECT x'00'", "blob"),
        ("UPDATE t SET a = CAST(a AS BLOB)", "blob"),
        ("SELECT 1e999", "finite"),
        ("UPDATE t SET n = n * 1e308", "finite"),
        ("SELECT CAST(x'ff' AS TEXT)", "UTF-8"),
        ("UPDATE t SET a = char(55296)", "UTF-8"),
        ("SELECT 1\0", "null character"),
        ("SELECT ?", "SQLite refused"),
        ("SELECT sum(9223372036854775807) FROM t", "overflow"),
        ("SELECT FROM t", "syntax error"),
        ("SELECT * FROM tt", "Did you mean 't'?"),
        ('UPDATE t SET a = "aa"', "no column 'aa'. Did you mean 'a'?"),
        ("SELECT printf('%.*c', 2000000000, 'x')", "at most 999"),
        ("SELECT printf('%2000000000d', 1)", "at most 999"),
        (on_long_text(22, "length(v)"), "at most 2,097,152 bytes"),
        (on_long_text(20, "v"), "Not one row fits"),
    ],
)
def test_a_refusal_names_its_cause(query, message):
    assert message in refusal(query)


def test_a_column_called_rowid_can_be_set_but_the_id_behind_it_cannot():
    tables = {"t": Table.of("t", {"ROWID": [5, 6]})}
    assert run(tables, "UPDATE t SET rowid = 7 WHERE _row = 1").cells == {"ROWID": [(1, 7)]}
    assert "cannot be changed" in refusal("UPDATE t SET oid = oid + 10", tables)


@pytest.mark.parametrize(
    "query",
    [
        ENDLESS + "SELECT count(*) FROM c",
        ENDLESS + "SELECT x FROM c ORDER BY -x",
        ENDLESS + "SELECT length(group_concat(x)) FROM c",
        ENDLESS + "SELECT mode(x) FROM c",
        ENDLESS + "UPDATE t SET n = (SELECT max(x) FROM c)",
        on_long_text(13, "edit_distance(v || 'a', 'b' || v)"),
        on_long_text(13, "v LIKE '%' || v || '2'"),
        on_long_text(13, "v GLOB '*' || v || '2'"),
        on_long_text(13, "instr(v || v, v || '2')"),
        on_long_text(13, "length(replace(v, '1', v))"),
        on_long_text(13, "trim(v, v)"),
        on_long_text(13, "length(regexp_replace(v, '1*2|1', ''))"),
        on_long_text(13, "v REGEXP '(?:.*1){500}2'"),
    ],
)
def test_work_is_charged_wherever_it_is_done(query, small_budget):
    assert "over its budget of 501,800 instructions" in refusal(query)


def test_instructions_cost_more_on_long_values(small_budget):
    counting = ENDLESS + "SELECT count(a || x) FROM (SELECT x FROM c LIMIT 2000), t"
    assert run({"t": Table.of("t", {"a": ["x" * 900]})}, counting).rows == [[2000]]
    assert "budget" in refusal(counting, {"t": Table.of("t", {"a": ["x" * 9000]})})


def test_a_value_of_800_characters_costs_four_times_what_a_short_one_does(small_budget):
    counting = ENDLESS + "SELECT count(upper(a || x)) FROM (SELECT x FROM c LIMIT 8000), t"
    assert run({"t": Table.of("t", {"a": ["x" * 200]})}, counting).rows == [[8000]]
    assert "budget" in refusal(counting, {"t": Table.of("t", {"a": ["x" * 800]})})


def test_the_same_statements_are_refused_on_every_run_and_thread(small_budget):
    def fits(count):
        try:
            return bool(
                run(TABLES, f"{ENDLESS}SELECT count(reverse(x)) FROM (SELECT x FROM c LIMIT {count})")
            )
        except BadAction:
            return False

    counts = range(3000, 9000, 1000)
    alone = list(map(fits, counts))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fits, counts)) == alone
    assert set(alone) == {True, False}


def test_a_statement_may_not_compile_a_pattern_for_every_row():
    assert "100 different patterns" in refusal(ENDLESS + "SELECT count('a' REGEXP x) FROM c")


@pytest.mark.slow
@pytest.mark.parametrize(
    "query",
    [
        ENDLESS + "SELECT printf('%900s', '') || x FROM c ORDER BY x DESC",
        # Each level doubles the expression while SQLite compiles it, before any instruction has run.
        "WITH q0 AS (SELECT n FROM t)"
        + "".join(f", q{level + 1} AS (SELECT n + n AS n FROM q{level})" for level in range(40))
        + " SELECT * FROM q40",
    ],
    ids=["sorting", "compiling"],
)
def test_memory_is_limited_and_comes_back(query):
    assert "512 MB of memory" in refusal(query)
    assert run(TABLES, "SELECT count(*) FROM t").rows == [[3]]


@pytest.mark.slow
def test_the_budget_grows_enough_to_clean_100_000_rows():
    rows = range(100_000)
    cells = {f"other{number}": ["text"] * len(rows) for number in range(5)}
    cells["name"] = [f"Person {row // 2}" for row in rows]
    cells["city"] = ["Leds" if row % 10 == 0 else "Leeds" for row in rows]
    cells["zip"] = [row // 10 for row in rows]
    cells["day"] = [f"{row % 28 + 1}/3/2021" for row in rows]
    tables = {"t": Table.of("t", cells)}
    voted = run(
        tables,
        "UPDATE t SET city = vote.city, day = parse_date(day, 1) "
        "FROM (SELECT zip, mode(city) AS city FROM t GROUP BY 1) AS vote WHERE vote.zip = t.zip",
    )
    assert (len(voted.cells["city"]), len(voted.cells["day"])) == (10_000, 100_000)
    pairs = "FROM t a JOIN t b ON a.zip = b.zip AND a._row < b._row WHERE edit_distance(a.name, b.name) = 0"
    assert len(run(tables, f"DELETE FROM t WHERE _row IN (SELECT b._row {pairs})").rows) == 50_000


def test_quotes_and_comments_are_read_as_sqlite_reads_them():
    tables = {"t": Table.of("t", {'say "hi"': [1], "it`s": [2], 'o"k': [3]})}
    query = """-- it's "a
        SELECT "say ""hi\"\"", "it`s", [o"k], `o"k` /* " */, 'it''s "n"' FROM t; -- done"""
    assert run(tables, query).rows == [[1, 2, 3, 3, 'it\'s "n"']]


def test_a_column_that_exists_is_not_called_unknown():
    tables = TABLES | {"u": Table.of("u", {"price.net": [1]})}
    assert 'double quotes: "price.net"' in refusal("SELECT price.net FROM u", tables)
    assert "'n' is in no table that this part" in refusal("SELECT n FROM u", tables)


def test_a_long_expression_may_name_its_column():
    expression = "1" + " + 1" * 400
    assert run(TABLES, f"SELECT {expression}") == Selected([expression], [[401]], truncated=False)


def test_tables_and_outputs_can_cross_to_another_process():
    output = run(pickle.loads(pickle.dumps(TABLES)), "UPDATE t SET n = 0 WHERE n = 2")
    assert pickle.loads(pickle.dumps(output)).cells == {"n": [(1, 0)]}


@pytest.mark.parametrize(
    "query", ["SELECT mode(a), max(a LIKE 'x') FROM t", "SELECT date('now')", "SELECT b"]
)
def test_a_statement_leaves_no_cycle_for_the_garbage_collector(query):
    def attempt():
        try:
            run(TABLES, query)
        except BadAction:
            return

    attempt()
    gc.collect()
    gc.disable()
    try:
        attempt()
        assert gc.collect() == 0
    finally:
        gc.enable()
