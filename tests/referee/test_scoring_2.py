"""Scoring version 2, on tables small enough to cost by hand."""

import msgspec
import pytest

from arena.drops.drop import Drop
from arena.wire.brief import Brief
from arena.wire.records import FaultRecord
from tests.builders import Game, table_of


def game_of(dirty, truth=None, *, unrecoverable=None, **table):
    """The columns `source` and `entered` are added, and are not graded."""
    rows = len(next(iter(dirty.values())))
    record, brief = table_of(dirty | {"source": ["s"] * rows, "entered": ["then"] * rows}, truth, **table)
    brief["observed"] = {"source": "source", "entered": "entered"}
    document = {"description": "", "compare": "value", "scoring": 2, "tables": [brief]}
    record = msgspec.structs.replace(record, unrecoverable=unrecoverable)
    return Game(Drop("literal", 1, 0, 100, msgspec.convert(document, Brief), [record]))


def grade(game):
    return game.episode.position.grade


@pytest.fixture
def game():
    """The example of docs/scoring.md: Ana has two rows, and Bo and Cy have one each."""
    return game_of(
        {"name": ["Ana", "Anna", "Bo", "Cy"], "age": [None, 30, 14, 25]},
        {"name": ["Ana", "Ana", "Bo", "Cy"], "age": [30, 30, 41, 25]},
        origin=[0, 0, 1, 2],
        rules={"age": {"type": "integer"}},
        faults=[
            FaultRecord("gaps", "age", [0]),
            FaultRecord("typos", "name", [1]),
            FaultRecord("typos", "age", [2]),
        ],
        unrecoverable={"age": [1]},
    )


def test_copies_are_averaged_a_gap_costs_half_and_a_surplus_row_costs_one(game):
    assert grade(game).cost_dealt == (0.5 + 1) / 2 + 1 + 1
    assert (grade(game).score, grade(game).errors_dealt) == (0, 3)


def test_merging_and_emptying_the_unrecoverable_cell_reaches_the_ceiling(game):
    game("set_cells", cells=[[0, "age", 30], [2, "age", None]])
    game("drop_rows", rows=[1])
    assert grade(game).cost_now == 0.5
    assert grade(game).score == pytest.approx(2.25 / 2.75) == grade(game).ceiling
    assert sum(outcome.reward for outcome in game.outcomes) == pytest.approx(2.25 / 2.75)
    recalls = {family: each.recall for family, each in grade(game).by_fault.items()}
    assert recalls == pytest.approx({"duplicates": 1, "gaps": 1, "typos": 1 / 1.5})


def test_keeping_two_guesses_costs_more_than_keeping_either(game):
    hedged = grade(game).cost_now
    for row in (0, 1):
        game("drop_rows", rows=[row])
        assert grade(game).cost_now < hedged
        game("undo")


def test_lost_record_costs_its_graded_columns_and_the_score_stops_at_zero(game):
    game("drop_rows", rows=[3])
    assert grade(game).cost_now == 2.75 + 2
    assert (grade(game).score, grade(game).error_drop) == (0, pytest.approx(-2 / 2.75))


def test_source_and_time_of_entry_are_not_graded(game):
    game("set_cells", cells=[[3, "source", "mine"], [3, "entered", None]])
    assert (grade(game).cost_now, grade(game).damage.cells_broken) == (2.75, 0)


@pytest.mark.parametrize(
    ("rule", "true", "cell", "cost"),
    [
        ({"type": "number", "decimals": 2}, 12.5, "12.50", 0),
        ({"type": "number", "decimals": 2}, 12.5, 12.504, 0),
        ({"type": "number", "decimals": 2}, 12.5, "12.51", 1),
        ({"type": "number", "decimals": 2}, 12.5, "12,50", 1),
        ({"type": "number"}, 0.00001, "1e-05", 0),
        ({"type": "number"}, 0.0434782608695652, 0.04347826086956519, 0),
        ({"type": "integer"}, 30, "30.0", 0),
        ({"type": "integer"}, 1, True, 1),
        ({"type": "integer"}, 170312522011000, "170312522011001", 1),
        ({"type": "integer"}, 30, "", 0.5),
        ({"type": "integer"}, 30, "nan", 1),
        ({"type": "text"}, "12345", 12345, 0),
        ({"type": "text"}, "01234", 1234, 1),
        ({"type": "text"}, None, "", 0),
        ({"type": "text"}, None, "x", 1),
        ({"type": "number", "tolerance": 0.2}, 10.1, "10.3", 0),
        ({"type": "number", "tolerance": 0.2}, 10.1, 9.9, 0),
        ({"type": "number", "tolerance": 0.2}, 10.1, 10.31, 1),
        ({"type": "number", "tolerance": 0.2}, 10.1, None, 0.5),
        ({"type": "integer", "tolerance": 15}, 100, 114.5, 0),
    ],
)
def test_cell_costs(rule, true, cell, cost):
    assert grade(game_of({"a": [cell]}, {"a": [true]}, rules={"a": rule})).cost_dealt == cost


@pytest.fixture
def checked():
    """Forty rows, of which the first eight fail one check each."""
    codes = [f"c{row}" for row in range(8)] + [f"C{row}" for row in range(8, 40)]
    rules = {
        "code": {"pattern": r"C\d+"},
        "n": {"type": "integer"},
        "twice": {"type": "integer", "formula": "2 * n"},
    }
    columns = {"code": codes, "n": list(range(40)), "twice": list(range(0, 80, 2))}
    return game_of(columns, {"code": [code.upper() for code in codes]}, rules=rules)


def test_check_score_is_the_share_of_failing_rows_that_are_gone(checked):
    checked("set_cells", cells=[[0, "code", "C0"], [1, "code", "C1"]])
    assert checked.episode.position.check_score == 2 / 8


@pytest.mark.parametrize(
    "cells",
    [
        [[row, name, cell] for row in range(40) for name, cell in (("code", "C9"), ("n", 9), ("twice", 18))],
        [[row, name, cell] for row in range(8) for name, cell in (("code", "C9"), ("n", 9), ("twice", 18))],
        [[row, "code", "C9"] for row in range(40)],
        [[row, "code", f"C{1000 + row}"] for row in range(40)],
        [[row, "code", None] for row in range(40)],
    ],
    ids=["one row everywhere", "one row over the failing ones", "a constant", "valid nonsense", "nulls"],
)
def test_overwriting_passes_every_check_and_earns_no_check_score(checked, cells):
    checked("set_cells", cells=cells)
    assert checked.episode.position.report.failing == 0
    assert checked.episode.position.check_score == 0


@pytest.fixture
def wide():
    """Eight columns of a hundred different codes. The first ten rows fail a check in the column `a`."""
    truth = {name: [f"C{row}" for row in range(100)] for name in "abcdefgh"}
    dirty = truth | {"a": [f"c{row}" for row in range(10)] + truth["a"][10:]}
    return game_of(dirty, truth, rules={name: {"pattern": r"C\d+"} for name in truth})


def test_copying_a_different_valid_row_over_each_failing_one_earns_no_check_score(wide):
    wide("set_cells", cells=[[row, name, f"C{50 + row}"] for row in range(10) for name in "abcdefgh"])
    assert (wide.episode.position.report.failing, wide.episode.position.check_score) == (0, 0)


def test_overwriting_under_half_of_every_column_and_row_earns_no_check_score(wide):
    cells = []
    for place, name in enumerate("abcdefgh"):
        cells += [[(12 * place + row) % 100, name, f"C{1000 + row}"] for row in range(40)]
    wide("set_cells", cells=cells)
    assert (wide.episode.position.report.failing, wide.episode.position.check_score) == (0, 0)


def test_mending_every_fault_of_a_constant_column_is_not_taken_for_overwriting():
    dirty = {"land": [f"U{row}" for row in range(12)] + ["UK"] * 48}
    game = game_of(dirty, {"land": ["UK"] * 60}, rules={"land": {"pattern": "UK"}})
    game("set_cells", cells=[[row, "land", "UK"] for row in range(12)])
    assert game.episode.position.check_score == 1


def test_numbers_written_as_text_neither_fail_a_check_nor_escape_one(checked):
    checked("set_cells", cells=[[row, "n", f"{row}.0"] for row in range(40)] + [[0, "twice", "7"]])
    failing = {
        status.id: status.failing for status in checked.episode.position.report.statuses if status.failing
    }
    assert failing == {"t.code:pattern": 8, "t.twice:formula": 1}
