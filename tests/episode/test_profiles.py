"""What each profile shows and pays."""

import math

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.drops.drop import Drop
from arena.episode.profiles import PROFILES
from arena.episode.profiles.gym import ACTION_SIZES, FEATURE_NAMES
from arena.episode.step import last_outcome, replay
from arena.wire.errors import ArenaError
from arena.wire.records import Entry
from tests.builders import IDENTITY, dealt, drop_of
from tests.episode.playing import Play, play_of
from tests.episode.test_properties import ACTION, COLUMN, ROW, VALUES, drops, seeded, through_json

AGES = {"a": ["1", "2", 3, None], "b": ["x", "x", "y", "z"]}
TRUE_AGES = {"a": [1, 2, 3, 2]}
RULES = {"a": {"type": "integer", "required": True, "if_missing": "median"}}
CONVERT = {"op": "convert_type", "column": "a", "to": "int"}
FILL = {"op": "fill_missing", "column": "a", "strategy": "median"}


def ages(profile, **terms):
    return play_of(profile, AGES, TRUE_AGES, rules=RULES, min_rows=4, **terms)


def test_checks_pays_for_each_check_and_ends_when_all_pass():
    play = ages("checks")
    assert play.seen["column_info"]["a"] == {"dtype": "mixed", "null_count": 1, "unique_count": 3}
    assert "age: Must be present; an integer" in Play(dealt("fix_types"), "checks").seen["task_description"]
    assert (play.send(CONVERT).reward, play.episode.done) == (0.5, False)
    seen = [play.seen[field] for field in ("total_issues", "issues_fixed", "score", "last_action_result")]
    assert seen == [2, 1, 0.5, "Changed 2 cells."]
    assert (play.send(FILL).reward, play.episode.done) == (0.5, True)


def test_commands_pays_the_change_in_quality():
    play = ages("commands")
    rewards = [play.send(action).reward for action in (CONVERT, CONVERT, {"op": "undo"}, {"op": "submit"})]
    assert rewards == [0.125, -0.01, -0.125, 0]
    assert play.seen["quality_report"] == {
        "completeness": 0.75,
        "validity": 0.5,
        "consistency": 1,
        "uniqueness": 1,
        "overall": 0.8125,
    }
    assert "a: mixed, 1 null, 3 distinct" in play.seen["data_summary"]


def test_commands_shows_the_first_and_last_rows_and_what_was_read():
    play = play_of("commands", {"a": list("abcdefghijklm")})
    play.command("view 6 1")
    lines = play.seen["data_preview"].splitlines()
    assert (lines[1], lines[6], lines[-1], len(lines)) == ('[0,"a"]', "… 3 more", '[12,"m"]', 12)
    assert play.seen["last_result"].splitlines()[1:] == ['["row","a"]', '[6,"g"]']


def test_analyst_pays_for_errors_fixed_and_charges_for_those_added():
    play = ages("analyst")
    spoil = {"op": "set_cells", "cells": [[0, "b", "?"]]}
    assert play.seen["remaining_errors"] == 3
    rewards = [play.send(action).reward for action in (CONVERT, CONVERT, spoil, {"op": "undo"}, FILL)]
    assert rewards == [0.35, -0.05, -0.25, 0.2, 0.7]
    assert (play.seen["remaining_errors"], play.episode.done) == (0, True)


def test_workbench_reports_its_issues_six_parts_and_final_score():
    play = ages("workbench")
    issue = {"type": "type", "column": "a", "count": 2, "severity": "high", "table": "t", "row_ids": [0, 1]}
    assert (play.seen["detected_issues"][1], play.seen["issues_remaining"]) == (issue, 2)
    assert play.seen["column_schema"]["b"]["samples"] == ["x", "y", "z"]
    reward = play.send(CONVERT).reward
    assert list(play.seen["reward_parts"].values()) == pytest.approx([0.0625, 2 / 3, 0.1, 0, 0, -0.01])
    assert reward == pytest.approx(0.0625 + 2 / 3 + 0.09)
    play.send(CONVERT)
    assert play.seen["reward_parts"]["redundant_penalty"] == -0.05
    play("drop_rows", rows=[0])
    assert (play.seen["reward_parts"]["destructive_penalty"], play.seen["final_score"]) == (-0.1, None)
    assert "grade" not in play.episode.profile.info(play.episode, IDENTITY)
    play.bench("revert_last_action")
    play.flat("submit")
    info = play.episode.profile.info(play.episode, IDENTITY)
    assert info["grade"]["final_score"] == play.seen["final_score"] == 2 / 3
    assert info["reward_parts"] == play.seen["reward_parts"]


def test_gym_features_name_what_is_wrong_with_each_column():
    play = ages("gym")
    lit = {name: value for name, value in zip(FEATURE_NAMES, play.seen["features"], strict=True) if value}
    assert lit == {
        "steps_left": 1,
        "checks_failing_here": 1,
        "column_0.exists": 1,
        "column_0.nulls_to_fill_otherwise": 0.625,
        "column_0.not_integers": 0.75,
        "column_1.exists": 1,
    }
    mask = "".join(str(int(each)) for each in play.seen["action_mask"])
    assert (mask, len(mask)) == ("011111101" + "1100000000" + "11" + "111" + "10", sum(ACTION_SIZES))
    assert [play.send(each).reward for each in (CONVERT, CONVERT)] == pytest.approx([0.1 / 3, -0.001])


@pytest.mark.parametrize("profile", PROFILES)
def test_reply_stays_under_a_mebibyte_on_a_large_table(profile):
    play = Play(drop_of({"a": [f'{row:"<900}' for row in range(1200)]}, {"a": ["x"] * 1200}), profile)
    play("view")
    assert len(play.reply()) < 2**20


VECTOR = st.tuples(st.integers(0, 7), *(st.integers(0, size - 1) for size in (4, *ACTION_SIZES[2:])))
TERSE = ["fill_missing", "standardize_name", "convert_type", "fix_date_format", "remove_duplicates"]
BENCH = ["fill_missing", "normalize_text", "validate_range", "detect_outliers", "infer_values"]
ANY_ACTION = st.one_of(
    ACTION,
    st.just({"op": "undo"}),
    st.builds(dict, action=VECTOR),
    st.builds(dict, action_type=st.sampled_from(TERSE), column=st.none() | COLUMN),
    st.builds(dict, action_type=st.just("replace_value"), column=COLUMN, old_value=VALUES, new_value=VALUES),
    st.builds(dict, action_type=st.just("drop_rows"), row_indices=st.lists(ROW, max_size=4)),
    st.builds(dict, action_type=st.sampled_from(BENCH), params=st.builds(dict, column=COLUMN)),
)
ANY_ACTIONS = st.lists(ANY_ACTION, min_size=5, max_size=10)
FEEDBACK = st.sampled_from(["truth", "checks"])


def state_of(play):
    return repr(play.table().read(play.table().rows))


def mending(play):
    """Put back the dealt cells one at a time, which collects every bonus that a step can earn."""
    start = play.episode.drop.tables["t"]
    for row, *cells in start.read(play.table().rows):
        for column, cell in zip(start.columns, cells, strict=True):
            if repr(play.table().columns[column].cells()[row]) != repr(cell):
                yield {"op": "set_cells", "cells": [[row, column, cell]]}


@settings(seeded, max_examples=60)
@given(drops(), ANY_ACTIONS, FEEDBACK)
def test_no_cycle_of_actions_pays_in_any_profile(drop, actions, feedback):
    for profile in PROFILES:
        play = Play(drop, profile, feedback)
        earned, least = 0, {state_of(play): 0}
        for source in (actions, mending(play), [{"op": "undo"}] * 25):
            for action in source:
                if play.episode.done:
                    break
                reward = play.send(action).reward
                assert math.isfinite(reward) and (profile != "gym" or abs(reward) <= 0.1)
                earned += reward
                assert earned <= least.get(state_of(play), math.inf) + 1e-9
                least[state_of(play)] = earned


@settings(seeded, max_examples=30)
@given(drops(), ANY_ACTIONS)
def test_with_check_feedback_no_reply_depends_on_the_truth_before_the_end(drop, actions):
    record = drop.record()
    table = record.tables[0]
    columns = [msgspec.structs.replace(column, truth=[7] * len(column.truth)) for column in table.columns]
    table = msgspec.structs.replace(table, columns=columns, origin=[0, -1, -1, 1, 1, 1])
    twin = Drop.from_record(msgspec.structs.replace(record, tables=[table]))
    for profile in PROFILES.values():
        one, other = Play(drop, profile.name, "checks"), Play(twin, profile.name, "checks")
        assert one.seen == other.seen
        for action in actions:
            assert one.send(action) == other.send(action)
            if one.episode.done:
                break
            assert one.reply() == other.reply()
            assert profile.info(one.episode, IDENTITY) == profile.info(other.episode, IDENTITY)


@settings(seeded, max_examples=30)
@given(drops(), ANY_ACTIONS, FEEDBACK)
def test_repeat_after_a_replay_gives_the_same_reply_and_nothing_counts_after_the_end(drop, actions, feedback):
    for profile in PROFILES.values():
        live, rebuilt = Play(drop, profile.name, feedback), Play(drop, profile.name, feedback)
        for action in [*actions, {"op": "submit"}]:
            rebuilt.episode = replay(rebuilt.episode, through_json(live.send(action).entry, Entry))
            rebuilt.outcomes.append(last_outcome(rebuilt.episode))
            assert rebuilt.reply() == live.reply()
            assert profile.info(rebuilt.episode, IDENTITY) == profile.info(live.episode, IDENTITY)
            msgspec.convert(live.seen, profile.observation)
            if live.episode.done:
                break
        with pytest.raises(ArenaError, match="over"):
            rebuilt.send({"action": [0]})


def test_selected_table_survives_a_replay():
    live, rebuilt = Play(dealt("gym_hard"), "gym"), Play(dealt("gym_hard"), "gym")
    for action in ({"action_type": "select_table", "table": "sales"}, {"action": [0]}, {"op": "undo"}):
        rebuilt.episode = replay(rebuilt.episode, through_json(live.send(action).entry, Entry))
    assert rebuilt.seen["selected_table"] == "sales"
    assert all(0 <= value <= 1 for value in rebuilt.seen["features"])
