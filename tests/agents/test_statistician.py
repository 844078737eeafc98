"""Each of the statistician's mechanisms on a small table, and its floor on the expert tasks."""

import random
from datetime import date, timedelta

import pytest

from arena import Local, load_agent
from arena.agents.rules.planner import Rehearsal
from arena.agents.statistician.reconciling import reconcile
from arena.table.table import Table
from arena.wire.brief import Brief, ColumnRule, Observed, Series, TableBrief

SOURCES = ("north", "south", "east", "west")


def word(chance, length=9):
    return "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=length))


def people(size=80, **columns):
    """Records with a name and a code that link them, and whatever else a test asks for."""
    chance = random.Random(1)
    return [
        {"name": word(chance), "code": word(chance), "tag": word(chance)}
        | {column: draw(chance) for column, draw in columns.items()}
        for _ in range(size)
    ]


def reported(records, sources=SOURCES[:3], day=1):
    entered = f"{date(2024, 1, 1) + timedelta(days=day)}T00:00:00"
    return [record | {"source": source, "at": entered} for record in records for source in sources]


def described(name, rows, rules=(), unique=(), **observed):
    told = {rule.name: rule for rule in rules}
    types = {int: "integer", float: "number", str: "text"}
    columns = []
    for column in rows[0]:
        kind = next((type(row[column]) for row in rows if row[column] is not None), str)
        decimals = 2 if kind is float else None
        columns.append(
            told.get(column, ColumnRule(name=column, type=types[kind], required=True, decimals=decimals))
        )
    sources = Observed(source="source", entered="at", **observed)
    brief = TableBrief(name=name, min_rows=1, columns=tuple(columns), unique=unique, observed=sources)
    return brief, Table.of(name, {column: [row[column] for row in rows] for column in rows[0]})


def reconciled_tables(*tables):
    """The rows that are left of the last table."""
    brief = Brief(description="", compare="value", scoring=2, tables=tuple(brief for brief, _ in tables))
    rehearsal = Rehearsal(brief, {table.name: table for _, table in tables}, whole=True)
    reconcile(rehearsal)
    table = rehearsal.tables[brief.tables[-1].name]
    return [dict(zip(table.columns, row[1:], strict=True)) for row in table.read(table.rows)]


def reconciled(rows, **told):
    return reconciled_tables(described("table", rows, **told))


def column_of(rows, column):
    return {row["name"]: row[column] for row in rows}


def test_reports_with_typos_and_gaps_become_one_true_row_for_each_record():
    records = people()
    rows = reported(records)
    for row in rows[::7]:
        row["name"] = row["name"][:-1]
    for row in rows[::5]:
        row["code"] = None
    left = reconciled(rows)
    assert len(left) == len(records)
    assert column_of(left, "code") == column_of(records, "code")


def test_lookalikes_that_one_source_lists_apart_are_kept_apart():
    records = people()
    records.append(records[0] | {"name": "twin"})
    assert len(reconciled(reported(records))) == len(records)


def test_a_dispute_of_two_goes_to_the_source_that_is_right_in_that_column():
    records = people(120, town=word, street=word)
    rows = reported(records[:100], SOURCES) + reported(records[100:], SOURCES[:2])
    chance = random.Random(2)
    for row in rows:
        spoilt = {"north": "town", "south": "street"}.get(row["source"])
        if spoilt and chance.random() < 0.4:
            row[spoilt] = word(chance)
    left = reconciled(rows)
    assert column_of(left, "town") == column_of(records, "town")
    assert column_of(left, "street") == column_of(records, "street")


def test_a_source_and_its_copier_do_not_outvote_two_others():
    records = people(120, town=word)
    chance = random.Random(2)
    rows = []
    for number, record in enumerate(records):
        shared = record | {"town": word(chance)} if number % 3 == 0 else record
        rows += reported([shared], ("north", "copier"))
        rows += reported([record], ("south", "east", "west")[: 2 if number > 100 else 3])
    assert column_of(reconciled(rows), "town") == column_of(records, "town")


@pytest.mark.parametrize(
    ("draw", "habit"),
    [
        (lambda chance: chance.randint(100, 90_000) / 100, lambda value: round(value * 100, 2)),
        (lambda chance: chance.randint(1000, 9000), lambda value: value + 543),
        (word, lambda value: f"OLD-{value}"),
        (word, str.upper),
        (lambda chance: f"K{chance.randint(10_000, 99_999)}", lambda value: value.replace("1", "I")),
    ],
    ids=["scale", "shift", "prefix", "case", "characters"],
)
def test_a_habit_is_undone_where_no_other_source_reports_but_only_in_its_period(draw, habit):
    records = people(140, value=draw)
    early = reported(records[:60], day=1) + reported(records[60:70], ["north"], day=1)
    late = reported(records[70:130], day=200) + reported(records[130:], ["north"], day=200)
    for row in late:
        if row["source"] == "north":
            row["value"] = habit(row["value"])
    assert column_of(reconciled(early + late), "value") == column_of(records, "value")


def test_a_default_that_nothing_can_replace_is_emptied():
    records = people(100, height=lambda chance: chance.randint(140, 200))
    rows = reported(records[:90]) + reported(records[90:], ["north"])
    for row in rows:
        if row["source"] == "north":
            row["height"] = 100
    expected = column_of(records[:90], "height") | dict.fromkeys(column_of(records[90:], "height"))
    assert column_of(reconciled(rows), "height") == expected


def test_the_later_report_wins_in_a_column_that_changes():
    records = people(town=word)
    chance = random.Random(2)
    rows = []
    for number, record in enumerate(records):
        first, second = chance.sample(SOURCES, 2)
        before = record | {"town": word(chance)} if number % 4 == 0 else record
        rows += reported([before], [first], day=1) + reported([record], [second], day=300)
    assert column_of(reconciled(rows, changing=("town",)), "town") == column_of(records, "town")


def test_an_untold_dependency_fills_a_gap_that_no_report_does():
    records = people(postcode=lambda chance: chance.randint(1, 8))
    for record in records:
        record["town"] = f"town {record['postcode'] * 37}"
    rows = reported(records[1:]) + reported([records[0] | {"town": None}], ["north"])
    assert column_of(reconciled(rows), "town") == column_of(records, "town")


def test_an_untold_formula_gives_a_lost_input():
    records = people(
        count=lambda chance: chance.randint(2, 90), price=lambda chance: chance.randint(99, 9999) / 100
    )
    for record in records:
        record["total"] = round(record["count"] * record["price"], 2)
    rows = reported(records[1:]) + reported([records[0] | {"price": None}], ["north"])
    assert column_of(reconciled(rows), "price") == column_of(records, "price")


def test_a_column_that_repeats_another_table_is_filled_from_it():
    firms = people(60, seat=word)
    orders = [
        {
            "name": f"order {firm['tag']}",
            "firm": firm["code"],
            "town": firm["seat"],
            "ticket": firm["name"][::-1],
        }
        for firm in firms
    ]
    rows = reported(orders[1:]) + reported([orders[0] | {"town": None}], ["north"])
    refers = ColumnRule(name="firm", type="text", required=True, references=("firms", "code"))
    left = reconciled_tables(described("firms", reported(firms)), described("orders", rows, [refers]))
    assert column_of(left, "town") == column_of(orders, "town")


def test_a_lost_reading_is_estimated_from_the_series_beside_it():
    chance = random.Random(3)
    weather = [chance.uniform(0, 30) for _ in range(40)]
    records = [
        {"station": f"station {level}", "hour": hour, "heat": round(heat + level + chance.gauss(0, 0.03), 2)}
        for level in range(5)
        for hour, heat in enumerate(weather)
    ]
    records[100]["heat"] = None
    heat = ColumnRule(name="heat", type="number", required=True, decimals=2, tolerance=0.2)
    series = Series(along="hour", within=("station",))
    left = reconciled(
        reported(records, SOURCES[:2]), rules=[heat], unique=(("station", "hour"),), series=series
    )
    [found] = [row["heat"] for row in left if (row["station"], row["hour"]) == ("station 2", 20)]
    assert found == pytest.approx(weather[20] + 2, abs=0.2)


@pytest.mark.parametrize("sources", [SOURCES[:1], SOURCES[:2]])
@pytest.mark.parametrize("column", [{}, {"same": "x"}, {"empty": None}])
def test_a_table_with_no_faults_keeps_its_values(sources, column):
    records = [record | column for record in people(30)]
    left = reconciled(
        reported(records, sources), rules=[ColumnRule(name="empty", type="number", required=True)]
    )
    assert [{name: row[name] for name in records[0]} for row in left] == records


def test_without_sources_it_plays_as_the_detective_does():
    statistician, detective = (
        Local().play(load_agent(name), "customer_contacts", seed=3).observation["grade"]
        for name in ("statistician", "detective")
    )
    assert statistician == detective


@pytest.mark.slow
@pytest.mark.parametrize("task", ["expert_people", "expert_ledger", "expert_sensors", "expert_mixed"])
@pytest.mark.parametrize("seed", [11, 12])
def test_it_reaches_its_floor_on_each_expert_task_and_beats_a_plain_vote(task, seed):
    player = Local()
    key = player.reset(task, seed=seed).observation["episode_key"]
    statistician, voter = (
        player.play(load_agent(name), fork=key).observation["grade"]["score"]
        for name in ("statistician", "voter")
    )
    assert statistician >= 0.35
    assert 0.05 < voter < statistician


@pytest.mark.slow
def test_it_plays_a_drop_the_same_way_twice_and_loses_nothing_when_resumed_before_submitting():
    player, agent = Local(), load_agent("statistician")
    whole = player.play(agent, "expert_people", seed=5, rows=600).observation
    resumed = player.play(agent, fork=whole["episode_key"], at=whole["step_count"] - 1).observation
    again = player.play(agent, "expert_people", seed=5, rows=600).observation
    assert whole["grade"] == resumed["grade"] == again["grade"]
