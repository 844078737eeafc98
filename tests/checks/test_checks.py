import pytest

from arena.checks.words import instructions
from arena.wire.observation import Quality
from tests.builders import Game, dealt, drop_of, drop_of_tables, game_of, table_of


def failing(game, check):
    return [row[0] for row in game("view", failing=check).rows]


@pytest.mark.parametrize(
    ("rule", "kind", "good", "bad"),
    [
        ({"required": True}, "required", [0, False, " "], [None, ""]),
        ({"type": "integer"}, "type", [1, None], ["1", 1.0, True]),
        ({"type": "number"}, "type", [1, 1.5], ["1.5", True]),
        ({"type": "boolean"}, "type", [False], [0, "true"]),
        ({"type": "text"}, "type", ["1"], [1]),
        ({"type": "date"}, "type", ["2024-02-29"], ["2023-02-29", "20240229", 45000]),
        ({"format": "email"}, "format", ["jo@example.com"], ["jo@", 5]),
        ({"format": "phone"}, "format", ["+12125550123"], ["212 555 0123", 12125550123]),
        ({"pattern": r"E\d+|\d"}, "pattern", ["E12", 7], ["E12 ", "E1\n", "xE1", 77]),
        ({"allowed": ["a", 1]}, "allowed", ["a", 1, 1.0], ["A", "1", True]),
        ({"min": 0, "max": 5}, "range", [0, 5.0], [-1, 5.01, "3", True]),
        ({"max": "2026-01-01"}, "range", ["2026-01-01"], ["2026-01-02", "1/1/20", 3]),
        ({"trimmed": True}, "trimmed", ["a b", 3], ["a  b", "a\xa0"]),
        ({"case": "name"}, "case", ["O'Neill"], ["O'neill"]),
    ],
)
def test_cell_rule_fails_the_cells_that_break_it(rule, kind, good, bad):
    game = game_of({"a": bad + good}, rules={"a": rule})
    assert failing(game, f"t.a:{kind}") == list(range(len(bad)))


def test_cells_that_are_graded_as_text_are_checked_as_text():
    rules = {"a": {"type": "integer", "max": 20}}
    game = game_of({"a": ["12", 12, 12.0, "", "12.0", "012", "21"]}, rules=rules, compare="text")
    assert failing(game, "t.a:type") == [4, 5]
    assert failing(game, "t.a:range") == [4, 5, 6]


def test_every_row_of_a_clash_fails_and_a_null_key_clashes_with_none():
    game = game_of({"k": [1, 1.0, True, None, None], "a": list("pqrss")}, unique=[["k"], []])
    assert failing(game, "t.k:unique") == [0, 1]
    assert failing(game, "t.*:unique") == [3, 4]


def test_every_row_of_a_disagreement_fails():
    cells = {"k": [1, 1, 1, 2, 2, None, None], "a": ["x", "x", "y", "z", None, "p", "q"]}
    assert failing(game_of(cells, rules={"a": {"determined_by": ["k"]}}), "t.a:determined_by") == [0, 1, 2]


def test_reference_breaks_when_its_row_in_another_table_is_dropped():
    orders = table_of({"buyer": [1, 2, None]}, rules={"buyer": {"references": ["people", "id"]}})
    game = Game(drop_of_tables(orders, table_of({"id": [1, 2]}, name="people")))
    assert game.position.check_score == 1
    game("drop_rows", table="people", rows=[1])
    assert failing(game, "t.buyer:references") == [1]
    assert game.position.check_score == 0


def test_check_score_counts_mended_checks_less_broken_ones():
    required = {"required": True}
    game = game_of({"a": [None], "b": [None], "c": [1]}, rules=dict.fromkeys("abc", required))
    scores = [game.position.check_score]
    for column, value in (("c", None), ("a", 1), ("b", 1), ("c", 1)):
        game("set_cells", cells=[[0, column, value]])
        scores.append(game.position.check_score)
    assert scores == [0, 0, 0, 0.5, 1]


def test_check_score_and_quality_are_zero_under_the_floor():
    game = game_of({"a": [None, 1, 2]}, rules={"a": {"required": True}}, min_rows=2)
    game("drop_rows", rows=[0])
    assert game.position.check_score == 1
    game("drop_rows", rows=[1])
    assert (game.position.check_score, game.position.report.quality.overall) == (0, 0)


def test_quality_is_the_share_of_judged_rows_that_pass():
    drop = drop_of(
        {"k": [1, 1, 2, "x"], "a": [None, "B", " b", "b"]},
        rules={"k": {"type": "integer", "required": True}, "a": {"required": True, "case": "lowercase"}},
        unique=[["k"]],
    )
    assert drop.report.quality == Quality(7 / 8, 3 / 4, 3 / 4, 1 / 2, 23 / 32)


def test_instructions_state_every_policy():
    words = "\n".join(dealt("hr_reconciliation").brief.instructions)
    for policy in (
        "rows with the same employee_id are one record",
        "at least 25000; at most 300000. Make a value that cannot be mended null",
        "fill in the column's median",
        'fill in "unknown"',
        '"ENG" is "Engineering"',
        "found in employees.employee_id",
        "the month first",
    ):
        assert policy in words


def test_instructions_for_text_do_not_ask_for_types():
    brief = drop_of({"a": ["1"]}, rules={"a": {"type": "integer"}}).brief
    assert "t.a: Must be an integer." in instructions(brief.tables, brief.locale, as_written=True)


def test_formula_is_exact_in_decimal_and_judges_only_numbers():
    cells = {"n": [3, 1, 3, "3", 0], "p": [0.1, 2.675, 0.1, 0.1, 1], "total": [0.3, 2.68, 0.31, 9, None]}
    game = game_of(cells, rules={"total": {"formula": "n * p", "decimals": 2}})
    assert failing(game, "t.total:formula") == [2]
    game("set_cells", cells=[[3, "n", 3]])
    assert [status.failing for status in game.position.report.statuses] == [2]


def test_formula_that_has_no_result_fails_no_row():
    cells = {"a": [1, 1e308, 1], "b": [0, 1e-308, 4], "q": [7, 7, 7]}
    assert failing(game_of(cells, rules={"q": {"formula": "-a / b"}}), "t.q:formula") == [2]


def test_date_before_the_one_that_it_must_follow_fails():
    cells = {"start": ["2024-03-02"] * 4, "end": ["2024-03-01", "2024-03-02", "01/03/2024", None]}
    assert failing(game_of(cells, rules={"end": {"not_before": "start"}}), "t.end:not_before") == [0]
