"""What each dialect's actions do to a table."""

import pytest

from arena.episode.profiles import PROFILES
from tests.builders import drop_of_tables, table_of, typed
from tests.episode.playing import Play, play_of

INTEGER = {"type": "integer"}
SPREAD = [10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 500]


def flat(action_type, **fields):
    return {"action_type": action_type, "column": "a", **fields}


def bench(action_type, **params):
    return {"action_type": action_type, "params": {"column": "a", **params}}


CHECKS = [
    (flat("replace_value", old_value="-5.0", new_value="25"), INTEGER, [-5, 5], [25, 5]),
    (flat("replace_value", old_value="007", new_value="7"), {}, ["007", "07"], ["7", "07"]),
    (flat("replace_value", old_value="N/A"), INTEGER, ["N/A", 1], [None, 1]),
    (flat("replace_value", row_indices=["1"], new_value="2.5"), {}, [1.5, 1.5], [1.5, 2.5]),
    (flat("replace_value", row_indices=[0, 1], old_value=1, value=2), {}, [1, 3, 1], [2, 3, 1]),
    (flat("convert_type", target_type="int"), {}, ["30", "4.0", "x"], [30, 4, "x"]),
    (flat("fill_missing", value="0", method=None), INTEGER, [None, 1], [0, 1]),
    (flat("fill_missing", value="0"), {}, [None, "x"], ["0", "x"]),
    (flat("fill_missing", value=5, row_indices=[0, 1]), {}, [None, 1, None], [5, 1, None]),
    (flat("remove_duplicates", column=None, subset_columns=["a"]), {}, [1, 1, 2], [1, 2]),
    (flat("standardize", method="title_case"), {"case": "name"}, ["MCDONALD"], ["McDonald"]),
    (flat("standardize", method="uppercase"), {}, ["ab"], ["AB"]),
    (flat("parse_date"), {}, ["March 4, 2021"], ["2021-03-04"]),
]
ANALYST = [
    (flat("fill_missing"), {}, [1, 2, 9, None], [1, 2, 9, 2]),
    (flat("fill_missing"), {}, ["x", "y", "y", None], ["x", "y", "y", "y"]),
    (flat("fill_missing", column=None), {"if_missing": "default", "default": "?"}, [None], ["?"]),
    (flat("fill_missing", column=None), {"if_missing": "drop_row"}, [None, 1], [1]),
    (flat("fill_missing", column=None), {}, [None, 1], [None, 1]),
    (flat("fill_missing", column=None), {"formula": "b + 2", **INTEGER}, [None, 3], [2, 3]),
    (flat("convert_type"), {}, ["1", "two"], [1, 2]),
    (flat("convert_type"), {}, ["1", "x"], ["1", "x"]),
    (flat("convert_type", column=None), {"type": "number"}, ["$1,200.50"], [1200.5]),
]
WORKBENCH = [
    *(
        (bench("fill_missing", strategy=strategy), {}, [1, 1, 2, None, 12, 4], [1, 1, 2, filled, 12, 4])
        for strategy, filled in {
            "mean": 4,
            "median": 2,
            "mode": 1,
            "forward_fill": 2,
            "backward_fill": 12,
        }.items()
    ),
    (bench("fill_missing", strategy="mean", value="7"), {}, [1, None], [1, 7]),
    (bench("drop_duplicates", column=None, subset="a", keep="last"), {}, [1, 2, 1], [2, 1]),
    (bench("drop_duplicates", column=None, subset=["a"], keep=False), {}, [1, 2, 1], [2]),
    (bench("normalize_text", operations=["strip", "lower"]), {}, [" A  B "], ["a b"]),
    (bench("normalize_text", operations=["remove_special_chars", "title"]), {}, ["é#t é!"], ["Ét É"]),
    (bench("normalize_text", operations="category"), {"allowed": ["New York"]}, ["new-york"], ["New York"]),
    (bench("standardize_format", format_type="email"), {}, [" A@Example.com"], ["a@example.com"]),
    (bench("standardize_format", format_type="date"), {}, ["03/27/2021"], ["2021-03-27"]),
    (bench("standardize_format", format_type="phone"), {}, ["(202) 555-0143"], ["+12025550143"]),
    (bench("standardize_format", format_type="currency"), {}, ["($7.25)"], [-7.25]),
    (bench("standardize_format", format_type="percentage"), {}, ["12.5%"], [12.5]),
    (bench("validate_range", min_value="0"), {}, [-1, 1], [None, 1]),
    (bench("validate_range"), {"max": 5, "if_invalid": "clamp"}, [9, 1], [5, 1]),
    (bench("detect_outliers", method="iqr"), {}, SPREAD, [*SPREAD[:-1], None]),
    (bench("detect_outliers", method="zscore"), {"if_invalid": "drop_row"}, SPREAD, SPREAD[:-1]),
    (bench("detect_outliers", method="zscore", threshold=4), {}, SPREAD, SPREAD),
    (bench("infer_values", method="lookup", reference_columns=["b"]), {}, [None, "x"], ["x", "x"]),
    (bench("infer_values"), {"determined_by": ["b"]}, [None, "x"], ["x", "x"]),
    (bench("infer_values", method="formula"), {"formula": "b + 2"}, [None, 3, 2.0], [2.0, 2.0, 2.0]),
    (bench("infer_values", method="median"), {}, [None, 3], [3, 3]),
    (bench("infer_values", method="mean", reference_columns=["b"]), {}, [None, 3], [3, 3]),
]
GYM = [
    ({"action": [0]}, {}, [1, 1, 2], [1, 2]),
    ({"action": [1, 0, 1, 2, 1]}, {}, [1, None], [1]),
    ({"action": [2, 0, 0]}, {}, [1, 1, 7, None], [1, 1, 7, 3]),
    ({"action": [2, 0, 1]}, {}, [1, 1, 7, None], [1, 1, 7, 1]),
    ({"action": [3, 0, 0, 1]}, {}, ["1"], [1.0]),
    ({"action": [4, 0]}, {}, ["Red", "Red", " RED"], ["Red", "Red", "Red"]),
    ({"action": [5, 0]}, {}, ["4 Mar 2021"], ["2021-03-04"]),
    ({"action": [6, 0]}, {}, SPREAD, SPREAD[:-1]),
    (flat("cast_type", target="str"), {}, [1], ["1"]),
    (flat("fill_missing", column=0, strategy="mode"), {}, [None, 2], [2, 2]),
    (flat("drop_missing_rows", column=None), {}, [None, 2], [2]),
]


@pytest.mark.parametrize(("action", "rule", "before", "after"), CHECKS + ANALYST + WORKBENCH + GYM)
def test_action_does_the_same_in_other_profiles_and_one_undo_takes_it_back(action, rule, before, after):
    for profile in ("native", "commands", "analyst"):
        play = play_of(profile, {"a": before, "b": [0] * len(before)}, rules={"a": rule, "b": {"min": 1}})
        outcome = play.send(action)
        assert outcome.result.ok, outcome.result.message
        assert typed(play.cells("a")) == typed(after)
        play.bench("revert_last_action")
        assert (typed(play.cells("a")), play.episode.step_count) == (typed(before), 2)


def test_analyst_mends_a_name_an_age_in_words_and_a_short_date():
    rules = {"name": {"case": "name", "trimmed": True}, "age": INTEGER, "date": {"type": "date"}}
    dirty = {"name": ["JOHN    DOE"], "age": ["thirty"], "date": ["03-12-24"]}
    play = play_of("analyst", dirty, {"name": ["John Doe"], "age": [30], "date": ["2024-03-12"]}, rules=rules)
    outcomes = [play.flat(name) for name in ("standardize_name", "convert_type", "fix_date_format")]
    assert play.seen["dataset"] == [{"name": "John Doe", "age": 30, "date": "2024-03-12"}]
    assert [(each.result.changed, each.reward, each.done) for each in outcomes] == [
        (1, 0.2, False),
        (1, 0.2, False),
        (1, 0.7, True),
    ]


def test_profile_settles_a_clash_of_action_types():
    results = {name: play_of(name, {"a": [1, None]}).send(flat("fill_missing")).result for name in PROFILES}
    assert results["analyst"].changed == results["native"].changed == 1
    assert "needs `value`" in results["checks"].message
    assert "needs `strategy`" in results["gym"].message


def test_row_indices_are_positions_among_the_rows_that_remain():
    play = play_of("checks", {"a": [0, 1, 2, 3]})
    play.flat("drop_rows", row_indices=[0])
    play.flat("drop_rows", row_indices=[0, 2])
    assert play.seen["current_data"] == [{"a": 2}]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({}, "An action takes: action_type"),
        (flat("fill_mising"), "Did you mean 'fill_missing'"),
        ({"action_type": ["x"]}, "no action_type"),
        (flat("convert_type", target_type="date"), "target_type (float|int|str)"),
        (flat("drop_rows", row_indices=[2]), "has 2 rows now"),
        (flat("drop_rows", row_indices=[-1]), ">= 0"),
        (flat("replace_value", new_value=1), "needs `old_value`"),
        (flat("parse_date", column="A"), "Did you mean 'a'"),
        (bench("submitt"), "Did you mean 'submit'"),
        (bench("normalize_text", operations=["trim", "lowr"]), "Did you mean 'lower'"),
        (bench("validate_range"), "sets no range"),
        (bench("detect_outliers"), "no numbers"),
        (bench("infer_values"), "reference_columns"),
        (bench("infer_values", method="formula"), "no `formula`"),
        (bench("fill_missing", strategy="constant"), "needs `value`"),
        (bench("flag_invalid", column=None, row_id=9), "no row 9"),
        ({"action": [9]}, "from 0 to 8"),
        ({"action": [5, 1]}, "no column 1"),
        ({"action": [7, 0, 0, 0, 1]}, "no table 1"),
        ({"action": "done"}, "Send a vector"),
    ],
)
def test_bad_action_is_refused_with_the_cause(action, message):
    play = play_of("checks", {"a": [" x", "y"]})
    result = play.send(action).result
    assert (result.ok, play.cells("a")) == (False, [" x", "y"])
    assert message in result.message


def test_operations_that_cancel_out_change_nothing():
    outcome = play_of("workbench", {"a": ["x"]}).bench(
        "normalize_text", column="a", operations=["upper", "lower"]
    )
    assert (outcome.result.message, outcome.entry.effects) == ("Nothing changed.", ())


def test_selected_table_takes_the_actions_of_every_dialect():
    play = Play(drop_of_tables(table_of({"a": ["x"], "b": [1]}), table_of({"a": ["y"]}, name="u")), "native")
    play.send({"action": [7, 0, 0, 0, 1]})
    play.command("standardize a uppercase")
    play.flat("cast_type", column="b", target="str")
    assert (play.cells("a"), play.cells("b"), play.cells("a", "u")) == (["x"], ["1"], ["Y"])
    assert play("view").rows == [[0, "Y"]]


def test_flag_drops_a_row_only_where_the_brief_says_so_and_can_be_reverted():
    play = play_of("workbench", {"a": [1, 99]}, rules={"a": {"max": 5, "if_invalid": "drop_row"}})
    play.bench("flag_invalid", row_id=0, reason="odd")
    assert play.bench("flag_invalid", row_id=0).result.message == "Nothing changed."
    play.bench("flag_invalid", row_id="1")
    assert (play.rows(), [flag["row_id"] for flag in play.seen["flagged_rows"]]) == ([0], [0, 1])
    play.bench("revert_last_action")
    assert (play.rows(), play.seen["flagged_rows"]) == (
        [0, 1],
        [{"table": "t", "row_id": 0, "reason": "odd"}],
    )
