"""Every edit, through `step`."""

import re

import pytest

from tests.builders import Game, drop_of_tables, game_of, table_of, typed


def op(name, **fields):
    return {"op": name, "column": "a", **fields}


def tidy(method):
    return op("standardize", method=method)


def convert(to):
    return op("convert_type", to=to)


def reformat(to):
    return op("standardize_format", format=to)


def fill(strategy):
    return op("fill_missing", strategy=strategy)


def limit(action):
    return op("limit_range", min=1, max=5, action=action)


# Cells, action, cells afterwards, cells left unreadable.
KNOWN_TRAPS = [
    (["04/03/2021", "27/03/2021"], op("parse_date"), ["2021-03-04", "2021-03-27"], 0),
    (["2021-03-04"], op("parse_date", day_first=True), ["2021-03-04"], 0),
    (["05/17/58"], op("parse_date", latest="2026-01-01"), ["1958-05-17"], 0),
    (["45000", 45000, "2023-01-02"], op("parse_date"), ["2023-03-15", "2023-03-15", "2023-01-02"], 0),
    (["14-15 March"], op("parse_date"), ["14-15 March"], 1),
    (["9007199254740993", None], convert("int"), [9007199254740993, None], 0),
    (["1.234,56", "7,5"], convert("float"), [1234.56, 7.5], 0),
    (["(1,200.50)", "($7.25)"], reformat("currency"), [-1200.5, -7.25], 0),
    (
        ["O'NEILL", "MARY'S CAFE", "MCDONALD", "MACHINE SHOP"],
        tidy("name"),
        ["O'Neill", "Mary's Cafe", "McDonald", "Machine Shop"],
        0,
    ),
    (["Leeds\xa0"], tidy("trim"), ["Leeds"], 0),
    ([1, 2, None], fill("mean"), [1, 2, 2], 0),
]
EDITS = [
    ([" a  b ", "  ", 3, None], tidy("trim"), ["a b", None, 3, None], 0),
    (["Ab", True], tidy("lowercase"), ["ab", True], 0),
    (["Ab"], tidy("uppercase"), ["AB"], 0),
    (["new YORK"], tidy("title_case"), ["New York"], 0),
    (["JosÃ©"], tidy("repair_encoding"), ["José"], 0),
    (["12", 3.0, "2.5", "x", True], convert("int"), [12, 3, "2.5", "x", True], 3),
    (["1e300", 1e308, "7"], convert("int"), ["1e300", 1e308, 7], 2),
    ([1, "2", 9007199254740993], convert("float"), [1.0, 2.0, 9007199254740993], 1),
    ([1, 1.0, True, 2.5, None], convert("str"), ["1", "1", "true", "2.5", None], 0),
    (["Yes", 0, "maybe"], convert("bool"), [True, False, "maybe"], 1),
    (["04/03/2021"], op("parse_date"), ["2021-04-03"], 0),
    (["04/03/2021"], op("parse_date", day_first=True), ["2021-03-04"], 0),
    ([45000, 52000], op("parse_date"), [45000, 52000], 2),
    (["March 4, 2021"], reformat("date"), ["2021-03-04"], 0),
    ([" Jo@Example.com", "jo@"], reformat("email"), ["jo@example.com", "jo@"], 1),
    (["(212) 555-0123", "12"], reformat("phone"), ["+12125550123", "12"], 1),
    (["12.5%", "high"], reformat("percentage"), [12.5, "high"], 1),
    (["x", None], op("fill_missing", value=0), ["x", 0], 0),
    ([True, None], op("fill_missing", value=False), [True, False], 0),
    ([-1, -2, None], fill("mean"), [-1, -2, -2], 0),
    ([0.1, 0.2, None], fill("mean"), [0.1, 0.2, 0.15], 0),
    ([1e308, 1e308, None], fill("mean"), [1e308, 1e308, 1e308], 0),
    (["1,500", "2,5", "x", None], fill("mean"), ["1,500", "2,5", "x", 2.0], 1),
    ([1, 1, 1, 9, 100, None], fill("median"), [1, 1, 1, 9, 100, 1], 0),
    (["b", "a", None], fill("mode"), ["b", "a", "a"], 0),
    ([2, 2.0, 1, None], fill("mode"), [2, 2.0, 1, 2], 0),
    ([None, 1, None, 2, None], fill("forward_fill"), [None, 1, 1, 2, 2], 0),
    ([None, 1, None, 2, None], fill("backward_fill"), [1, 1, 2, 2, None], 0),
    (["x", "y", "N/A"], op("map_values", mapping={"x": "y", "y": "x", "N/A": None}), ["y", "x", None], 0),
    ([1, 1.0, True, "1", None], op("map_values", mapping=[[1, 5], [None, 0]]), [5, 5, True, "1", 0], 0),
    (["12 oz", "oz", 12], op("replace_pattern", pattern=" ?oz"), ["12", None, 12], 0),
    ([0, 3, 9, "9", None], limit("null"), [None, 3, None, "9", None], 1),
    ([0, 1, 5, 9], limit("clamp"), [1, 1, 5, 5], 0),
    ([-3, -9, 2], limit("absolute"), [3, -9, 2], 0),
    ([0, 3, None, 9], limit("drop_row"), [3, None], 0),
    (["2030-01-01", "2020-01-01", 5], op("limit_range", max="2026-01-01"), [None, "2020-01-01", 5], 1),
    ([1, 2], {"op": "set_cells", "cells": [[0, "a", 9], [0, "a", True], [1, "a", 2.0]]}, [True, 2.0], 0),
]


@pytest.mark.parametrize(("cells", "action", "expected", "unreadable"), KNOWN_TRAPS + EDITS)
def test_edit_gives_the_right_cells(cells, action, expected, unreadable):
    game = game_of({"a": cells})
    result = game.send(action).result
    assert result.ok, result.message
    assert typed(game.cells("a")) == typed(expected)
    assert result.unreadable == unreadable
    assert result.dropped == len(cells) - len(expected)
    if not result.dropped:
        assert result.changed == sum(a != b for a, b in zip(typed(cells), typed(expected), strict=True))


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        ({}, "needs an `op`"),
        ({"op": "standardise"}, "Did you mean 'standardize'?"),
        ({"op": ["view"]}, "Choose from: view"),
        ({"op": "describe"}, "describe takes: column"),
        ({"op": "describe", "column": "A"}, "Did you mean 'a'?"),
        ({"op": "view", "table": "u"}, "Choose from: t."),
        ({"op": "view", "offset": -1}, "`int` >= 0"),
        ({"op": "view", "failing": "nothing"}, "There is no check 'nothing'"),
        ({"op": "submit", "a\nb": 1}, r"unknown field `a\nb`"),
        ({"op": "undo"}, "nothing to undo"),
        (tidy("shout"), "method (lowercase|name|repair_encoding|title_case|trim|uppercase)"),
        (convert("date"), "to (bool|float|int|str)"),
        (reformat("zip"), "format (currency|date|email|percentage|phone)"),
        (op("parse_date", latest="2026"), "such as 2026-01-01"),
        (op("fill_missing"), "either `value` or `strategy`"),
        (op("fill_missing", value=1, strategy="mode"), "either `value` or `strategy`"),
        (fill("mean"), "Use `mode` or a `value`"),
        (op("fill_missing", column="empty", strategy="mode"), "Fill it with a `value`"),
        (op("fill_missing", value="x" * 10_001), "at most 10,000 characters"),
        (op("fill_missing", value=10**100), "Keep it as text"),
        (op("infer_values", by=["a"]), "cannot hold `column` itself"),
        (op("infer_values", by=["z"]), "There is no column 'z'"),
        (op("map_values", mapping=["x"]), "map_values takes: column, mapping"),
        (op("replace_pattern", pattern="(?=\n)"), "not valid RE2"),
        (op("replace_pattern", pattern=r"\C"), "Use `.` instead"),
        (op("replace_pattern", pattern="(z)", replacement=r"\2"), "none of the pattern's 1 groups"),
        (op("replace_pattern", pattern="x", replacement=r"\ud800"), "for a backslash"),
        (op("replace_pattern", pattern="x", replacement="\\"), "for a backslash"),
        (op("limit_range"), "Give `min`, `max` or both"),
        (op("limit_range", min=2, max=1), "`min` is above `max`"),
        (op("limit_range", min=2, max="2026-01-01"), "must be numbers, or dates"),
        ({"op": "remove_duplicates", "keep": "best"}, "keep (first|last|none)"),
        ({"op": "drop_missing", "columns": []}, "length >= 1"),
        ({"op": "drop_rows", "rows": [0, -1]}, "ids run from 0 to 1"),
        ({"op": "drop_rows", "rows": [10**30]}, "ids run from 0 to 1"),
        ({"op": "set_cells", "cells": [[0, "a", "y"], [2, "a", "y"]]}, "There is no row 2"),
        ({"op": "set_cells", "cells": [[0, "a", "y"], [0, "empty", 10**100]]}, "too large"),
        ({"op": "set_cells", "cells": [[0, "a", [1]]]}, "cells[0][2]"),
    ],
)
def test_bad_action_uses_a_step_changes_nothing_and_says_how_to_mend_it(action, advice):
    game = game_of({"a": ["x", None], "empty": [None, None]})
    before = game.position
    outcome = game.send(action)
    assert not outcome.result.ok
    assert advice in outcome.result.message
    assert "\n" not in outcome.result.message
    assert (game.episode.step_count, outcome.reward) == (1, 0)
    assert game.position is before


@pytest.mark.parametrize(
    ("pattern", "replacement", "text"),
    [
        ("e", "é€", "Jose"),
        ("$", "!", "abc"),
        ("^", "0", "abc"),
        (r"\b", "|", "ab cd"),
        ("x*", "-", "aéxb"),
        (r"(\w+), (?P<first>\w+)", r"\g<first> \1", "Khan, Amir"),
        ("(a)|b", r"[\1\g<0>]", "ab"),
        (r"\\C", r"\\\n", r"a\Cb"),
    ],
)
def test_replacement_agrees_with_pythons_own(pattern, replacement, text):
    game = game_of({"a": [text]})
    game("replace_pattern", column="a", pattern=pattern, replacement=replacement)
    assert game.cells("a") == [re.sub(pattern, replacement, text)]


def test_pattern_that_would_backtrack_for_ever_is_answered():
    result = game_of({"a": ["a" * 5000 + "!"]})("replace_pattern", column="a", pattern="^(a+)+$")
    assert (result.ok, result.changed) == (True, 0)


def test_one_step_cannot_swell_a_table_without_bound():
    game = game_of({"a": ["x" * 10_000] + [None] * 4000})
    assert (
        "at most 32,000,000 characters" in game("fill_missing", column="a", strategy="forward_fill").message
    )


def test_overlong_dealt_cell_does_not_block_its_column():
    game = game_of({"a": [" " + "x" * 20_000, " y"]})
    assert game("standardize", column="a", method="trim").changed == 2
    assert game("replace_pattern", column="a", pattern="y", replacement="z").changed == 1


def test_locale_and_rules_settle_what_the_column_does_not():
    game = game_of(
        {"day": ["04/03/58", None], "price": ["1.500", None], "phone": ["020 7946 0123", None]},
        locale={"day_first": True, "decimal": ",", "region": "GB"},
        rules={"day": {"max": "2026-01-01"}},
    )
    game("parse_date", column="day")
    game("convert_type", column="price", to="int")
    game("standardize_format", column="phone", format="phone")
    assert game("view", limit=1).rows == [[0, "1958-03-04", 1500, "+442079460123"]]


def test_mean_is_rounded_to_the_declared_decimals():
    game = game_of({"a": [2.67, 2.68, None]}, rules={"a": {"type": "number", "decimals": 2}})
    game("fill_missing", column="a", strategy="mean")
    assert game.cells("a")[2] == 2.68


@pytest.mark.parametrize(("overwrite", "outvoted"), [(False, "z"), (True, "x")])
def test_inference_needs_an_outright_majority_and_a_known_key(overwrite, outvoted):
    keys = [1, 1, 1, 1, 2, 2, 2, None, None]
    game = game_of({"k": keys, "a": ["x", "x", "z", None, "p", "q", None, "r", None]})
    game("infer_values", column="a", by=["k"], overwrite=overwrite)
    assert game.cells("a") == ["x", "x", outvoted, "x", "p", "q", None, "r", None]


@pytest.mark.parametrize(
    ("action", "remaining"),
    [
        ({"op": "remove_duplicates"}, [0, 2, 3, 4]),
        ({"op": "remove_duplicates", "keep": "last"}, [1, 2, 3, 4]),
        ({"op": "remove_duplicates", "keep": "none"}, [2, 3, 4]),
        ({"op": "remove_duplicates", "columns": ["a"]}, [0, 3, 4]),
        ({"op": "drop_missing"}, [0, 1, 3]),
        ({"op": "drop_missing", "columns": ["a"]}, [0, 1, 2, 3]),
        ({"op": "drop_rows", "rows": [3, 0, 3]}, [1, 2, 4]),
    ],
)
def test_rows_that_remain_keep_their_ids(action, remaining):
    game = game_of({"a": [1, 1.0, 1, True, None], "b": ["x", "x", None, "x", "x"]})
    assert game.send(action).result.dropped == 5 - len(remaining)
    assert game.rows() == remaining


def test_dropped_rows_are_out_of_reach_and_out_of_the_statistics():
    game = game_of({"a": [100, 1, None]})
    game("drop_rows", rows=[0])
    assert "has been dropped" in game("set_cells", cells=[[0, "a", 1]]).message
    game("fill_missing", column="a", strategy="mean")
    assert game.cells("a") == [1, 1]


def test_rows_are_told_apart_across_more_columns_than_one_integer_can_number():
    game = game_of({f"c{at}": [0, 1, int(at == 0), 1] for at in range(130)})
    game("remove_duplicates")
    assert game.rows() == [0, 1, 2]


def test_step_shares_the_columns_that_it_does_not_touch():
    game = game_of({"a": [" x", "y"], "b": [1, 2]})
    dealt = game.table()
    game("standardize", column="a", method="trim")
    trimmed = game.table()
    game("drop_rows", rows=[1])
    assert game.table().columns["b"] is dealt.columns["b"]
    assert game.table().columns["a"] is trimmed.columns["a"]
    assert dealt.cells("a") == [" x", "y"]


def test_columns_pick_the_table_unless_several_have_them():
    game = Game(drop_of_tables(table_of({"id": [1], "a": ["x"]}), table_of({"id": [2]}, name="u")))
    assert game("standardize", column="a", method="uppercase").changed == 1
    assert "add `table`, one of t, u" in game("describe", column="id").message
    assert game("view", table="u").rows == [[0, 2]]


def test_null_fields_from_typed_clients_are_ignored():
    assert game_of({"a": [1]})("view", limit=None, column=None, metadata={}).rows == [[0, 1]]


@pytest.mark.parametrize(("strategy", "filler"), [("mean", 4), ("median", 2)])
def test_fill_by_group_averages_each_group_alone_and_leaves_what_it_cannot_know(strategy, filler):
    keys = ["x", "x", "x", "x", "y", "y", "z", None, None]
    game = game_of({"k": keys, "a": [1, "2", 9, None, 70, None, None, 5, None]})
    assert game("fill_missing", column="a", strategy=strategy, by=["k"]).changed == 2
    assert game.cells("a") == [1, "2", 9, filler, 70, 70, None, 5, None]
    assert "infer_values" in game("fill_missing", column="a", strategy="mode", by=["k"]).message
