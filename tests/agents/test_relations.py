"""Repairs that need more of a row than one cell."""

import pytest

from arena import load_agent
from tests.agents.pairs import RANKED, play
from tests.builders import dealt, drop_of, drop_of_tables, table_of

Rules, Detective = load_agent("rules"), load_agent("detective")
REQUIRED = {"required": True}


def score(agent, dirty, truth, **rules):
    return play(agent, drop_of(dirty, truth, rules=rules)).score


def test_rules_works_a_formula_forward_and_back():
    truth = {"n": [2, 3, 4, 5], "each": [1.5, 2.25, 3.0, 4.0], "total": [3.0, 6.75, 12.0, 20.0]}
    dirty = truth | {"n": [2, None, 9999, 5], "total": [None, 6.75, 12.0, 29.0]}
    total = {"formula": "n * each", "decimals": 2}
    assert score(Rules, dirty, truth, n={"type": "integer", "max": 100}, total=total) == 1


@pytest.mark.parametrize(
    ("policy", "right"), [(None, ["2020-01-01", "2020-02-01"]), ("null", ["2020-02-01", None])]
)
def test_rules_settles_dates_out_of_order_by_the_policy(policy, right):
    dirty, truth = {"a": ["2020-02-01"], "b": ["2020-01-01"]}, {"a": right[:1], "b": right[1:]}
    assert score(Rules, dirty, truth, b={"not_before": "a", "if_invalid": policy}) == 1


def test_rules_uncrosses_cells_and_restores_lost_zeros():
    truth = {"code": ["02139", "00501"], "mail": ["a@example.com", "b@example.com"]}
    dirty = {"code": ["a@example.com", 501], "mail": ["02139", "b@example.com"]}
    assert score(Rules, dirty, truth, code={"pattern": r"\d{5}"}, mail={"format": "email"}) == 1


def test_rules_merges_the_rows_of_one_record():
    dirty, truth = {"id": [1, 1], "a": ["x", None], "b": [None, "y"]}, {"a": ["x"] * 2, "b": ["y"] * 2}
    assert play(Rules, drop_of(dirty, truth, origin=[0, 0], unique=[["id"]])).score == 1


def test_detective_finds_a_sum_and_fills_its_gaps():
    net, tax = [n * 7 + 3 for n in range(40)], [n * n % 31 + 2 for n in range(40)]
    truth = {"net": net, "tax": tax, "gross": [a + b for a, b in zip(net, tax, strict=True)]}
    dirty = truth | {"net": [None, *net[1:]], "gross": [*truth["gross"][:-1], None]}
    assert score(Detective, dirty, truth, net=REQUIRED, gross=REQUIRED) == 1


def test_detective_puts_a_lost_label_together_from_its_parts():
    parts = [
        (given, family)
        for given in ("Zoë", "Ana", "Li", "Omar", "Kit")
        for family in ("Ng", "Öz", "Roy", "Sá", "Wu")
    ]
    truth = {"a": [a for a, _ in parts], "b": [b for _, b in parts], "label": [f"{b}, {a}" for a, b in parts]}
    assert score(Detective, truth | {"label": [None, *truth["label"][1:]]}, truth, label=REQUIRED) == 1


def test_detective_looks_up_what_another_table_says():
    prices = [n + 0.5 for n in range(30)]
    rules = {"item": {"references": ["items", "id"]}, "paid": REQUIRED}
    sales = table_of({"item": [*range(30)], "paid": [None, *prices[1:]]}, {"paid": prices}, rules=rules)
    drop = drop_of_tables(table_of({"id": [*range(30)], "price": prices}, name="items"), sales)
    assert play(Detective, drop).score == 1


@pytest.mark.parametrize("task", RANKED)
def test_detective_leaves_the_truth_of_a_ranked_drop_unchanged(task):
    for table in dealt(task).record().tables:
        rows = {real: row for row, real in enumerate(table.origin) if real >= 0}.values()
        truth = {column.name: [column.truth[row] for row in rows] for column in table.columns}
        assert play(Detective, drop_of(truth)).cells_changed == 0
