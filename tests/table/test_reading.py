"""Views, descriptions and summaries, through `step`."""

import pytest

from tests.builders import TASKS, Game, dealt, game_of

MIB = 1 << 20
# JSON spends six bytes on each of these.
HEAVY = "\x01" * 9_990


def test_view_pages_by_offset_and_picks_columns():
    game = game_of({"a": [10, 11, 12, 13], "b": list("wxyz")})
    game("drop_rows", rows=[0])
    page = game("view", offset=1, limit=1, columns=["b", "b"])
    assert (page.columns, page.rows, page.total, page.next_offset) == (["b"], [[2, "y"]], 3, 2)
    beyond = game("view", offset=10**30)
    assert (beyond.rows, beyond.next_offset) == ([], None)


def test_view_shows_the_rows_that_fail_a_check():
    game = game_of({"a": [1, None, 3, None]}, rules={"a": {"required": True}})
    assert game("view", failing="t.a:required").rows == [[1, None], [3, None]]


@pytest.mark.parametrize("task", TASKS)
def test_one_view_returns_a_default_sized_table(task):
    game = Game(dealt(task))
    assert [row[0] for row in game("view").rows] == game.rows()


def test_pages_stay_under_a_mebibyte_and_cover_the_table():
    game = game_of({"a": [f"{row}{'é' * 400}" for row in range(3000)]})
    seen, offset = [], 0
    while offset is not None:
        page = game("view", offset=offset)
        assert len(game.reply()) < MIB
        seen += [row[0] for row in page.rows]
        offset = page.next_offset
    assert seen == list(range(3000))


def test_row_too_large_for_a_reply_can_be_read_by_its_columns():
    game = game_of({f"c{at}": [HEAVY] for at in range(20)})
    assert "Name fewer `columns`" in game("view").message
    assert len(game.reply()) < MIB
    assert game("view", columns=["c7"]).rows == [[0, HEAVY]]


def test_description_of_long_values_stays_under_a_mebibyte():
    game = game_of({"a": [f"{HEAVY}{row}" for row in range(50)]})
    assert game("describe", column="a").values
    assert len(game.reply()) < MIB


def test_description_counts_values_shapes_and_numbers():
    result = game_of({"a": ["AB-12", 1, 4, 4, None, 7.5]})("describe", column="a")
    assert result.values == [(4, 2), ("AB-12", 1), (1, 1), (7.5, 1)]
    assert dict(result.patterns) == {"<integer>": 3, "AA-99": 1, "<number>": 1}
    counts = {"rows": 6, "nulls": 1, "distinct": 4}
    assert result.statistics == counts | {"min": 1, "max": 7.5, "mean": 4.125, "median": 4}


def test_summary_follows_the_table():
    game = game_of({"a": ["1", 2, None], "b": [1, 2.5, 1], "c": [None, None, True]})

    def summary():
        return [(each.type, each.nulls, each.distinct) for each in game.position.summaries[0].columns]

    assert summary() == [("mixed", 1, 2), ("number", 0, 2), ("boolean", 2, 1)]
    game("convert_type", column="a", to="int")
    assert summary() == [("integer", 1, 2), ("number", 0, 2), ("boolean", 2, 1)]
    game("drop_rows", rows=[1, 2])
    assert summary() == [("integer", 0, 1), ("integer", 0, 1), ("empty", 1, 0)]
