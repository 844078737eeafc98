"""The proof passes what can be solved, and fails what cannot."""

import random
import tomllib

import pytest
import tomli_w
from msgspec.structs import replace

from arena.drops.column_rules import Rule
from arena.drops.deal import deal_with_rules
from arena.drops.drop import Drop
from arena.drops.tasks.catalogue import BUILT_IN, Catalogue
from arena.drops.tasks.loader import load_task
from arena.proof.check_drop import prove_drop
from arena.proof.solver import derive
from tests.builders import RANKED, drop_of


def dealing_of(task, seed=0, rows=None):
    return deal_with_rules(Catalogue().get(task), seed, rows)


def failures(dealing):
    return prove_drop(dealing)[0]


def altered(dealing, **fields):
    return replace(dealing, drop=Drop.from_record(replace(dealing.drop.record(), **fields)))


@pytest.mark.parametrize("task", [task.id for task in Catalogue().newest() if not task.sources])
@pytest.mark.slow
def test_built_in_task_is_solved_from_its_evidence(task):
    for seed, rows in ((0, None), (1, None), (2, 9)):
        assert failures(dealing_of(task, seed, rows)) == []


@pytest.mark.parametrize("task", RANKED)
@pytest.mark.parametrize("seed", range(2))
def test_dealer_leaves_the_evidence_whatever_the_order_and_share_of_the_faults(tmp_path, task, seed):
    document, chance = tomllib.loads((BUILT_IN / f"{task}.toml").read_text("utf-8")), random.Random(seed)
    del document["max_family_share"]
    for table in document["tables"]:
        chance.shuffle(table["faults"])
        for fault in (fault for fault in table["faults"] if "column" in fault):
            fault["share"] = chance.choice([0.1, 0.3, 0.9])
    (path := tmp_path / "task.toml").write_text(tomli_w.dumps(document), "utf-8")
    assert failures(deal_with_rules(load_task(path, [BUILT_IN / "vocabularies"]), seed, 80)) == []


def test_dates_are_not_exchanged_where_the_brief_says_that_they_cannot_be_mended():
    dealing = dealing_of("hard_001")
    assert any("too early cannot be mended" in line for line in dealing.drop.brief.instructions)
    assert "date_order" in dealing.drop.errors_by_family()
    assert failures(dealing) == []


def solved(cells, **rule):
    brief = drop_of({"a": cells}, rules={"a": rule}).brief
    rows = {"t": {row: {"a": cell} for row, cell in enumerate(cells)}}
    return [row["a"] for row in derive(brief, rows, {"t": [Rule(name="a", **rule)]})["t"].values()]


@pytest.mark.parametrize(
    ("rule", "right"),
    [
        ({}, [" two  spaces ", "007", "1,5", "4/3/21"]),
        ({"type": "text", "pattern": "[a-z ]+"}, [" two  spaces "]),
        ({"format": "email"}, ["Jo@example.com"]),
        ({"allowed": ("na", "Namibia"), "aliases": {"NA": "Namibia"}}, ["na"]),
    ],
)
def test_checker_leaves_alone_what_the_rule_gives_no_grounds_to_change(rule, right):
    assert solved(right, **rule) == right


def test_checker_tries_every_reading_without_being_told_which_faults_were_dealt():
    cells = [" Leeds", "LEEDS", "Leds", "KÃ¶ln", "Cologne"]
    assert (
        solved(cells, allowed=("Leeds", "Köln"), aliases={"Cologne": "Köln"}) == ["Leeds"] * 3 + ["Köln"] * 2
    )


@pytest.mark.parametrize(
    ("task", "words", "family"),
    [
        ("ranked_ledger", "opposite sign", "signs"),
        ("ranked_registry", "Convert a value", "units"),
        ("ranked_orders", "of the row of products", "dependencies"),
    ],
)
def test_rule_that_the_brief_does_not_tell_is_no_evidence(task, words, family):
    dealing = dealing_of(task, rows=80)
    brief = dealing.drop.brief
    silent = replace(brief, instructions=tuple(line for line in brief.instructions if words not in line))
    assert family in {failure.fault for failure in failures(altered(dealing, brief=silent))}


@pytest.mark.parametrize("tie", [False, True], ids=["destroyed", "ambiguous"])
def test_value_that_its_peers_no_longer_tell_is_named(tie):
    dealing = dealing_of("sales_transactions")
    (table,) = dealing.drop.record().tables
    cells = {column.name: column for column in table.columns}
    row = next(fault for fault in table.faults if fault.column == "category").rows[0]
    products, categories = cells["product_name"].truth, cells["category"]
    copies = {table.origin[row], -1}
    peers = [at for at, name in enumerate(products) if name == products[row]]
    for at in peers:
        categories.dirty[at] = None
    if tie:
        one, other, *_ = sorted({table.origin[at] for at in peers} - copies)
        rival = next(value for value in categories.truth if value != categories.truth[row])
        for at in peers:
            categories.dirty[at] = {one: categories.truth[row], other: rival}.get(table.origin[at])
    found = [str(failure) for failure in failures(altered(dealing, tables=[table]))]
    assert (
        f"seed 0, table sales, column category, row {row}, fault missing: "
        f'null should be "{categories.truth[row]}", but the evidence gives null.'
    ) in found


def test_truth_is_not_what_the_checker_goes_by():
    dealing = dealing_of("customer_contacts")
    (table,) = dealing.drop.record().tables
    names = next(column for column in table.columns if column.name == "name")
    names.truth[:] = ["Someone Else"] * len(names.truth)
    assert len(failures(altered(dealing, tables=[table]))) == max(table.origin) + 1
