import numpy as np
import pandas as pd
import pytest

from arena.client import AsyncClient, Client
from arena.client.dataframes import Viewed, to_actions, to_frame
from arena.local import Local
from arena.wire.errors import ArenaError

ROWS = [[0, "007", 1, 2**60 + 1], [2, "NA", None, None], [5, None, 3, 4]]
TABLE = Viewed("t", ["code", "n", "long"], ROWS)


def cells_for(frame):
    return [cell for action in to_actions(TABLE, frame) for cell in action["cells"]]


def test_a_frame_holds_the_very_values():
    frame = to_frame(TABLE)
    assert repr([list(row) for row in frame.itertuples()]) == repr(ROWS)


@pytest.mark.parametrize(
    "same",
    [
        lambda frame: frame.iloc[::-1, ::-1],
        lambda frame: frame.infer_objects(),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype({"n": "float32", "long": "float64"}),
        lambda frame: frame[["n"]],
    ],
)
def test_what_pandas_does_by_itself_is_no_change(same):
    assert to_actions(TABLE, same(to_frame(TABLE))) == []


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (np.nan, None),
        (pd.NA, None),
        (pd.NaT, None),
        (np.int64(7), 7),
        (np.float32(0.1), 0.1),
        (np.True_, True),
        (np.str_("a"), "a"),
        (np.datetime64("2021-03-04"), "2021-03-04"),
        (pd.Timestamp("2021-03-04"), "2021-03-04"),
        (pd.Timestamp("2021-03-04 05:06"), "2021-03-04T05:06:00"),
    ],
)
def test_a_value_of_pandas_becomes_a_plain_cell(value, cell):
    frame = to_frame(TABLE)
    frame["code"] = pd.Series([value, "NA", None], frame.index, dtype=object)
    assert repr(cells_for(frame)) == repr([[0, "code", cell]])


def test_integers_that_a_null_turned_to_floats_are_integers():
    frame = to_frame(TABLE)
    frame["code"] = pd.to_numeric(frame["code"], errors="coerce")
    frame["n"] = pd.to_numeric(frame["n"]).fillna(2)
    assert repr(cells_for(frame)) == repr([[0, "code", 7], [2, "code", None], [2, "n", 2]])


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda frame: frame.reset_index(drop=True), "index is not"),
        (lambda frame: frame.reindex([0, 1]), "no row 1"),
        (lambda frame: pd.concat([frame, frame]), "row 0 more than once"),
        (lambda frame: frame.assign(extra=1), "cannot be added"),
        (lambda frame: frame.assign(n=np.inf), "finite number"),
    ],
)
def test_a_frame_that_is_not_the_tables_is_refused(spoil, complaint):
    with pytest.raises(ArenaError, match=complaint):
        to_actions(TABLE, spoil(to_frame(TABLE)))


def test_many_changes_are_split_to_fit():
    actions = to_actions(TABLE, to_frame(TABLE).assign(code="x" * 30).drop(5), most_bytes=50)
    assert [each.get("cells") or each["rows"] for each in actions] == [
        [[0, "code", "x" * 30]],
        [[2, "code", "x" * 30]],
        [5],
    ]


def edited(frame):
    frame.iloc[1, 1] = "changed"
    return frame.iloc[1:]


def test_a_frame_is_applied_without_reading_again_and_alike_on_a_server(server):
    for player in (Local(), Client(server.url)):
        with player:
            player.reset("customer_contacts", seed=1)
            frame = edited(player.dataframe())
            assert player.apply(frame).observation["step_count"] == 3
            assert player.dataframe().equals(frame)


async def test_the_async_client_reads_again_after_another_step(server):
    async with AsyncClient(server.url) as client:
        await client.reset("customer_contacts", seed=1)
        frame = await client.dataframe()
        await client.step({"op": "set_cells", "cells": [[0, frame.columns[1], "other"]]})
        assert (await client.apply(frame)).observation["result"]["changed"] == 1
