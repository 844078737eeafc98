"""Outliers, categories, null keys and the work of a pattern, through `step`."""

import numpy as np
import pytest

from tests.builders import game_of, typed


@pytest.mark.parametrize("seed", range(5))
def test_outliers_are_those_that_numpy_finds(seed):
    values = np.random.default_rng(seed).standard_t(2, 200).round(3)
    lower, upper = np.percentile(values, [25, 75])
    outside = {
        "iqr": (values < lower - 1.5 * (upper - lower)) | (values > upper + 1.5 * (upper - lower)),
        "zscore": abs(values - values.mean()) > 3 * values.std(),
    }
    for method, wanted in outside.items():
        game = game_of({"a": values.tolist()})
        game("limit_outliers", column="a", method=method, action="drop_row")
        assert wanted.any() and game.rows() == np.flatnonzero(~wanted).tolist()


def test_clamped_integer_stays_an_integer_and_text_is_left():
    game = game_of({"a": [1, 2, 3, 4, 5, 99, "99"]})
    assert game("limit_outliers", column="a", action="clamp").unreadable == 1
    assert typed(game.cells("a")) == typed([1, 2, 3, 4, 5, 8, "99"])


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ({"allowed": ["on_leave"], "aliases": {"LOA": "on_leave"}}, ["On Leave", "loa "], ["on_leave"] * 2),
        ({"allowed": ["A", "A-", "A+"]}, ["a-", "a", "b"], ["A-", "A", "b"]),
        ({"allowed": ["US", "us"]}, ["us", "Us"], ["us", "Us"]),
        ({"case": "uppercase"}, ["c-1 ", "c-1", "C-2"], ["C-1", "C-1", "C-2"]),
        ({}, ["1-2", "12", 12, None], ["1-2", "12", 12, None]),
    ],
)
def test_category_takes_the_spelling_of_the_brief_and_keeps_distinct_values_apart(rule, before, after):
    game = game_of({"a": before}, rules={"a": rule})
    game("normalize_category", column="a")
    assert game.cells("a") == after


@pytest.mark.parametrize(("keep", "rows"), [("first", [0, 1, 2]), ("last", [0, 1, 3]), ("none", [0, 1])])
def test_null_key_clashes_with_none(keep, rows):
    game = game_of({"a": [None, None, 1, 1], "b": [0, 0, 0, 0]}, unique=[["a", "b"]])
    game("remove_duplicates", columns=["a", "b"], keep=keep)
    assert (game.rows(), game.position.report.failing) == (rows, 0)


def test_whole_rows_that_share_a_null_are_duplicates():
    assert game_of({"a": [None, None], "b": [0, 0]})("remove_duplicates").dropped == 1


@pytest.mark.parametrize("pattern", ["a*b|a", "a{1,1000}b|a"])
def test_pattern_that_rereads_long_cells_is_refused(pattern):
    game = game_of({"a": ["a" * 9_990 + str(row) for row in range(100)]})
    assert "too much work" in game("replace_pattern", column="a", pattern=pattern).message


def test_plain_pattern_on_long_cells_is_not_refused():
    game = game_of({"a": ["word  " * 1_600 + str(row) for row in range(8)]})
    assert game("replace_pattern", column="a", pattern=r"\s+", replacement=" ").changed == 8
