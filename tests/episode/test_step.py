import json

import msgspec
import numpy as np
import pytest

from arena.drops.tasks.catalogue import Catalogue
from arena.episode.replies import opening_reply, state
from arena.episode.reset import New, parse_reset, resolve_terms
from arena.episode.state import Identity, Place
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset
from tests.builders import IDENTITY, Game, dealt, drop_of, game_of

TRIM = {"op": "standardize", "column": "a", "method": "trim"}
ENTRANT = Identity("label", "key", Place(round=1, drop=2, drops=3, deadline=99.0))


def untidy(**options):
    return game_of({"a": [" x", "Y", "z"]}, {"a": ["x", "y", "z"]}, rules={"a": {"trimmed": True}}, **options)


def refusal(game, action):
    before = game.episode
    with pytest.raises(ArenaError) as raised:
        game.send(action)
    assert game.episode is before
    return raised.value


@pytest.mark.parametrize("action", [TRIM, {"op": "view"}, {"op": "undo"}, {"op": "wrong"}, {"op": "submit"}])
def test_repeated_step_gets_the_same_reply_and_is_applied_once(action):
    game = untidy()
    game("drop_rows", rows=[2])
    game.send({**action, "step": 2})
    episode, reply = game.episode, game.reply()
    again = game.send({"step": 2, **dict(reversed(action.items()))})
    assert (again.entry, game.reply()) == (None, reply)
    assert game.episode is episode


def test_same_action_without_a_number_is_a_new_step():
    game = untidy()
    assert [game.send(TRIM).result.changed for _ in range(2)] == [1, 0]
    assert game.episode.step_count == 2


@pytest.mark.parametrize("last", [{"op": "view"}, {"op": "submit"}])
@pytest.mark.parametrize("number", [-1, 0, 1, 2, 4, 10**40])
def test_another_action_or_another_number_is_a_conflict(last, number):
    game = untidy()
    game.send(TRIM)
    game.send(last)
    assert refusal(game, {**TRIM, "step": number}).code == "STEP_CONFLICT"


@pytest.mark.parametrize("number", ["1", 1.0, True])
def test_step_number_must_be_an_integer(number):
    assert refusal(untidy(), {**TRIM, "step": number}).code == "VALIDATION_ERROR"


@pytest.mark.parametrize(("max_steps", "ending"), [(9, {"op": "submit"}), (1, {"op": "wrong"})])
def test_nothing_pays_after_the_end(max_steps, ending):
    game = untidy(max_steps=max_steps)
    assert game.send(ending).done
    assert refusal(game, TRIM).code == refusal(game, {**TRIM, "step": 2}).code == "EPISODE_OVER"


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    "value",
    ["\ud800", 10**5000, np.int64(1), object(), nested(40), nested(5000)],
    ids=["surrogate", "huge", "numpy", "object", "deep", "bottomless"],
)
def test_action_that_could_not_be_logged_is_refused(value):
    error = refusal(untidy(), {"op": "fill_missing", "column": "a", "value": value})
    assert error.message.startswith("An action m")


def test_action_that_is_no_object_is_refused():
    assert "An action is an object" in refusal(untidy(), [1]).message


def test_nan_from_a_python_agent_is_null_as_on_the_wire():
    game = untidy()
    game("set_cells", cells=[(0, "a", float("nan"))])
    assert game.cells("a")[0] is None


def test_log_keeps_the_action_as_it_was_sent():
    game, rows = untidy(), [0]
    game("drop_rows", rows=rows)
    rows.append(1)
    assert game.episode.last.action == {"op": "drop_rows", "rows": [0]}


def test_undo_passes_over_steps_that_changed_nothing():
    game = untidy()
    game.send(TRIM)
    game("drop_rows", rows=[1])
    game.send(TRIM)
    game("view")
    game("undo")
    assert game.cells("a") == ["x", "Y", "z"]
    game("undo")
    assert game.cells("a") == [" x", "Y", "z"]


@pytest.mark.parametrize(("feedback", "rewards"), [("truth", [0.5, 0.5, -0.5]), ("checks", [1, 0, 0])])
def test_only_truth_feedback_tells_a_right_guess_from_a_wrong_one(feedback, rewards):
    game = untidy(feedback=feedback)
    game.send(TRIM)
    game("set_cells", cells=[[1, "a", "y"]])
    game("set_cells", cells=[[1, "a", "q"]])
    assert [outcome.reward for outcome in game.outcomes] == rewards


def test_entrant_sees_the_same_bytes_whatever_the_truth_is():
    def seen(truth):
        game = Game(drop_of({"a": [" x", "y"]}, {"a": truth}, rules={"a": {"trimmed": True}}), "checks")
        replies = [msgspec.json.encode(opening_reply(game.episode, ENTRANT))]
        for action in (TRIM, {"op": "describe", "column": "a"}, {"op": "submit"}):
            game.send(action)
            replies += [game.reply(ENTRANT), msgspec.json.encode(state(game.episode, ENTRANT))]
        return replies

    assert seen(["x", "y"]) == seen(["secret", "answers"])
    last = json.loads(seen(["x", "y"])[-2])["observation"]
    assert (last["round"], last["drop"], last["drops"], last["deadline"]) == (1, 2, 3, 99)
    assert last.keys().isdisjoint({"seed", "grade"})


def test_practice_shows_the_brief_at_the_start_and_the_grade_at_the_end():
    game = untidy()
    opening = opening_reply(game.episode, IDENTITY)
    assert (opening.reward, opening.observation.grade) == (None, None)
    assert opening.observation.brief.tables[0].columns[0].trimmed
    game.send(TRIM)
    assert json.loads(game.reply())["observation"].keys().isdisjoint({"brief", "grade"})
    game("submit")
    assert json.loads(game.reply())["observation"]["grade"]["score"] == 0.5


def test_episodes_on_one_drop_do_not_touch_each_other():
    one, other = Game(dealt("customer_contacts")), Game(dealt("customer_contacts"))
    before = other("view").rows
    one("standardize", column="name", method="uppercase")
    one("drop_rows", rows=[0])
    assert other("view").rows == before


def test_terms_pin_the_version_and_draw_a_seed_where_none_is_given():
    terms = resolve_terms(
        parse_reset(Reset(task_name="hr_reconciliation", seed=255)), Catalogue(), "customer_contacts"
    )
    assert (terms.task, terms.seed, terms.feedback) == ("hr_reconciliation@1", "0" * 30 + "ff", "truth")
    assert len({resolve_terms(New(), Catalogue(), "customer_contacts").seed for _ in range(3)}) == 3


@pytest.mark.parametrize(
    ("reset", "advice"),
    [
        (Reset(task="customer_contact"), "Did you mean 'customer_contacts'"),
        (Reset(task="customer_contacts@9"), "customer_contacts@1"),
        (Reset(seed=2**128), "below 2.128"),
        (Reset(seed="abc"), "32 hex digits"),
        (Reset(profile="nativ"), "Did you mean 'native'"),
    ],
)
def test_bad_reset_says_what_would_do(reset, advice):
    with pytest.raises(ArenaError, match=advice):
        resolve_terms(parse_reset(reset), Catalogue(), "customer_contacts")
