"""What a trainer relies on, without the trainer. tests/integrations/test_trl.py runs the real one."""

import json

import pytest

from arena import Local
from arena.trl import CleanArenaEnv, environment_class, prompt_rows
from arena.wire.errors import ArenaError
from tests.servers import arena

(ROW,) = prompt_rows("train", 1, "fix_types")


@pytest.mark.parametrize("remote", [False, True])
def test_reward_is_the_score_and_starts_afresh_with_each_rollout(server, remote):
    player = Local()
    player.reset("fix_types", seed=1_000_000)
    player.step({"op": "convert_type", "column": "age", "to": "int"})
    score = player.step({"op": "submit"}).observation["grade"]["score"]
    environment = CleanArenaEnv(server.url if remote else None)
    for _ in range(2):
        assert "Brief: " in environment.reset(**ROW, a_column_of_the_trainers=1)
        assert "Refused" in environment.convert_type(colum="age", self=1)
        environment.convert_type(column="age", to="int")
        assert environment.get_reward() == pytest.approx(score) and score > 0
        environment.submit()
        assert "is over" in environment.undo()


def test_lost_server_stops_the_training_and_is_no_reward(start_server):
    server = start_server("--practice-token", "sesame")
    environment = CleanArenaEnv(server.url, practice_token="sesame", patience=0)
    environment.reset(**ROW)
    server.stop()
    for call in (environment.view, environment.get_reward):
        with pytest.raises(ArenaError):
            call()


def test_class_offers_only_the_chosen_operations_and_submit():
    kind = environment_class(["view"])
    assert hasattr(kind, "view") and hasattr(kind, "submit") and not hasattr(kind, "undo")
    with pytest.raises(ArenaError, match="view"):
        environment_class(["veiw"])


def test_splits_cover_the_same_tasks_and_share_no_seed():
    train, test = prompt_rows("train", 200), prompt_rows("test", 200)
    assert {row["task"] for row in train} == {row["task"] for row in test}
    assert not {row["seed"] for row in train} & {row["seed"] for row in test}


def test_export_is_what_the_trainers_class_says_to_the_same_calls(tmp_path):
    out = tmp_path / "chats.jsonl"
    arena("export", "chat", "--agent", "rules", "--task", "fix_types", "--seeds", 2, "--out", out)
    chats = [json.loads(line) for line in out.read_text().splitlines()]
    assert [chat["seed"] for chat in chats] == [1_000_000, 1_000_001]
    system, opening, *turns, _ = chats[0]["messages"]
    environment = CleanArenaEnv()
    assert (system, opening["content"]) == (ROW["prompt"][0], environment.reset(**ROW))
    for asked, answered in zip(turns[::2], turns[1::2], strict=True):
        call = asked["tool_calls"][0]["function"]
        assert getattr(environment, call["name"])(**call["arguments"]) == answered["content"]
    assert environment.get_reward() == pytest.approx(chats[0]["score"]) == 1


def test_export_with_no_good_episode_leaves_the_file_alone(tmp_path):
    out = tmp_path / "chats.jsonl"
    out.write_text("earlier")
    done = arena("export", "chat", "--agent", "idle", "--task", "fix_types", "--seeds", 2, "--out", out)
    assert done.returncode != 0 and "the best scored 0.000" in done.stderr
    assert list(tmp_path.iterdir()) == [out] and out.read_text() == "earlier"


def test_group_of_rollouts_may_start_from_one_step_of_an_episode(server):
    trunk, branch = CleanArenaEnv(server.url), CleanArenaEnv(server.url)
    trunk.reset(**ROW)
    trunk.convert_type(column="age", to="int")
    earned = trunk.get_reward()
    trunk.convert_type(column="id", to="int")
    assert branch.reset(fork=trunk.latest.observation["episode_key"], at=1).startswith("Step 1 of")
    branch.convert_type(column="id", to="int")
    assert branch.get_reward() == pytest.approx(trunk.get_reward() - earned) and branch.get_reward() > 0
