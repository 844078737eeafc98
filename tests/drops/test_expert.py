"""The mechanism of the expert tasks, and the skill that each of them asks for."""

from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise

import msgspec
import pytest
from rapidfuzz.distance import OSA

from arena import ArenaError
from arena.drops.deal import deal, deal_with_habits
from arena.drops.drop import Drop
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.loader import built_in_pack, load_task
from arena.drops.tasks.spec import Task
from arena.wire.records import DropRecord, digest
from tests.builders import EXPERT, dealt

# Seed 1 at 200 rows. If one changes, so has its task, which needs a new version once it is released.
DIGESTS = {
    "expert_people": "a50d0d26c5b5af71",
    "expert_ledger": "e6005b115c80827c",
    "expert_sensors": "6f02e0e0be0a6264",
    "expert_mixed": "fcddbbdf35b2a046",
}


@cache
def dealing(task, seed=0, rows=None):
    return deal_with_habits(Catalogue().get(task), seed, rows)


def records(drop, table):
    clean = drop.clean_tables()[table]
    return [dict(zip(clean.columns, row[1:], strict=True)) for row in clean.read(clean.rows)]


def grouped(rows, *names):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[name] for name in names)].append(row)
    return list(groups.values())


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT)
def test_default_drop_has_dozens_of_uneven_habits_and_no_large_family(task):
    drop, habits = dealing(task)
    cost = drop.cost(drop.tables)
    assert 1500 <= sum(map(len, drop.tables.values())) <= 3000
    assert len(habits) >= 24
    assert min(habit.cells for habit in habits) < 15
    assert max(habit.cells for habit in habits) > 200
    assert max(habit.cost for habit in habits) <= 0.05 * cost
    assert {len(habit.changes) for habit in habits} == {1, 2}
    assert max(len(habit.conditions) for habit in habits) == 3
    assert sum(drop.cost_by_family().values()) == pytest.approx(cost)
    assert max(drop.cost_by_family().values()) <= 0.3 * cost
    assert 0.8 <= drop.ceiling < 1


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT)
def test_brief_names_no_source_and_no_change(task):
    drop = dealing(task)[0]
    told = msgspec.json.encode(drop.brief).decode()
    table = drop.brief.tables[0]
    sources = set(drop.tables[table.name].cells(table.observed.source))
    changes = [name for name in built_in_pack().changes if "_" in name]
    assert [name for name in (*sources, *changes) if name in told] == []


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT)
def test_seed_deals_the_same_bytes_as_ever(task):
    assert digest(dealt(task, 1, 200).record())[:16] == DIGESTS[task]


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT)
def test_task_and_drop_are_unchanged_by_storage(task):
    uploaded = msgspec.json.decode(msgspec.json.encode(Catalogue().get(task)), type=Task)
    drop = dealt(task, 1, 200)
    assert digest(deal(uploaded, 1, 200).record()) == digest(drop.record())
    stored = Drop.from_record(msgspec.json.decode(msgspec.json.encode(drop.record()), type=DropRecord))
    assert (stored.cost(stored.tables), stored.ceiling) == (drop.cost(drop.tables), drop.ceiling)


@pytest.mark.slow
@pytest.mark.parametrize("task", EXPERT)
@pytest.mark.parametrize("rows", [9, 40, 150])
def test_small_drop_can_be_dealt(task, rows):
    assert dealt(task, 0, rows).has_errors()


def test_more_rows_than_the_limit_are_refused():
    with pytest.raises(ArenaError, match="from 1 to 100,000"):
        dealt("expert_people", 0, 100_001)


def test_released_task_gains_no_key_in_its_json():
    assert not {"scoring", "sources", "packs"} & msgspec.to_builtins(Catalogue().get("fix_types")).keys()


@pytest.mark.slow
def test_some_pairs_of_sources_share_their_slips_and_others_do_not():
    drop = dealing("expert_people")[0]
    table, truth = drop.tables["people"], drop.truths["people"]
    sources, shared = table.cells("source"), Counter()
    for fault in (fault for fault in truth.faults if fault.family == "typos"):
        cells = table.cells(fault.column)
        rows = [
            {"record": truth.origin[row], "cell": cells[row], "source": sources[row]} for row in fault.rows
        ]
        shared.update(
            frozenset(row["source"] for row in each) for each in grouped(rows, "record", "cell") if each[1:]
        )
    counts = sorted(shared.values(), reverse=True)
    assert counts[1] >= 10
    assert sum(counts[2:]) <= 5


@pytest.mark.slow
def test_people_have_twins_namesakes_moves_and_postcodes_in_two_towns():
    drop = dealing("expert_people")[0]
    people = records(drop, "people")
    home = ("family_name", "street", "house_number")
    assert sum(len(each) > 1 for each in grouped(people, *home, "born")) >= 10
    assert sum(len(each) > 1 for each in grouped(people, *home, "given_name")) >= 10
    assert any(len({row["town"] for row in each}) > 1 for each in grouped(people, "postcode"))
    assert drop.cost_by_family()["stale"] > 0.05 * drop.cost(drop.tables)
    assert drop.brief.table("people").unique == ()


@pytest.mark.slow
def test_vocabulary_has_near_neighbours_and_changes_with_the_seed():
    one, other = (
        {row["family_name"] for row in records(dealing("expert_people", seed)[0], "people")}
        for seed in (0, 1)
    )
    assert len(one) > 150
    assert len(one & other) < 0.05 * len(one)
    assert sum(any(OSA.distance(name, near) == 1 for near in one) for name in one) > 0.3 * len(one)


@pytest.mark.slow
def test_ledger_balances_run_and_payments_add_up_to_invoices_that_no_row_names():
    drop = dealing("expert_ledger")[0]
    payments = records(drop, "payments")
    assert set(drop.tables["payments"].cells("invoice_no")) == {None}
    for account in grouped(payments, "account"):
        for earlier, later in pairwise(sorted(account, key=lambda row: row["line"])):
            assert later["balance"] == pytest.approx(earlier["balance"] + later["amount"], abs=0.001)
    owed = {row["invoice_no"]: row["total_eur"] for row in records(drop, "invoices")}
    by_invoice = grouped(payments, "invoice_no")
    times = Counter(
        round(sum(row["amount"] for row in each) / owed[each[0]["invoice_no"]], 6) for each in by_invoice
    )
    assert times.keys() == {1, 2}
    assert sum(len(each) > 2 for each in by_invoice) > 20


@pytest.mark.slow
def test_sensors_drift_stick_change_units_shift_clocks_and_cross_channels_under_real_storms():
    dealings = [dealing("expert_sensors", seed) for seed in (0, 1)]
    changes = {name for _, habits in dealings for habit in habits for name in habit.changes}
    assert {"drift", "stuck", "fahrenheit", "time_zone", "crossed_channels"} <= changes
    winds = sorted(row["wind"] for drop, _ in dealings for row in records(drop, "readings"))
    assert winds[-1] > 3 * winds[len(winds) // 2]


@pytest.mark.slow
def test_mixed_draws_its_tables_columns_and_formulas_from_the_seed():
    briefs = [dealt("expert_mixed", seed, 60).brief for seed in range(10)]
    assert len({len(brief.tables) for brief in briefs}) == 3
    assert (
        len({tuple(rule.name for table in brief.tables for rule in table.columns) for brief in briefs}) == 10
    )
    assert len({rule.formula for brief in briefs for table in brief.tables for rule in table.columns}) > 6


SMALL = """
id = "small"
scoring = 2
packs = ["builtin"]
sources = { names = ["a", "b", "c"], count = 3, copiers = 1 }

[[tables]]
name = "t"
observed = { events = [{ share = 0.5, before = { n = "old" } }] }
columns = [
    { name = "n", type = "integer", evidence = ["old + 1"], generate = { kind = "serial" } },
    { name = "old", hidden = true, generate = { kind = "sql", text = "n - 1" } },
]
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("scoring = 2", "", "scoring: .*needs `scoring = 2`"),
        ('packs = ["builtin"]', "", "packs: .*needs a pack"),
        ("count = 3", "count = 4", "sources: .*4 different `names`"),
        ("sources = {", "# {", "packs: Only an expert task"),
        ('n = "old"', 'n = "older"', r"tables\[0\].observed: There is no column 'older'"),
        ("old + 1", "odl + 1", r"tables\[0\].columns\[0\].evidence: There is no column 'odl'"),
        ("n - 1", "n -", r"tables\[0\].columns\[1\].generate: .*syntax error"),
        (
            'name = "t"',
            'name = "t"\nunique = [["n"]]\nfaults = [{ kind = "duplicates", share = 0.1 }]',
            "faults: .*its sources",
        ),
        ("count = 3", 'count = 3, source_column = "n"', r"columns\[0\].name: The dealer adds"),
        ('id = "small"', 'extends = "expert_peeple"', "extends: .*Did you mean 'expert_people'"),
    ],
)
def test_mistake_in_an_expert_task_is_named_with_its_key(tmp_path, old, new, message):
    (path := tmp_path / "small.toml").write_text(SMALL.replace(old, new))
    with pytest.raises(ArenaError, match=message):
        load_task(path)
