"""Expert tasks work wherever a task does."""

import asyncio
import io
import json

import gymnasium
import pandas
import pytest

from arena import ArenaError, Client, Local
from arena.episode.profiles import PROFILES
from arena.tournament.audit import audit
from arena.trl import CleanArenaEnv, prompt_rows
from tests.builders import dealt
from tests.drops.test_packs import own_task
from tests.servers import arena as command
from tests.wire import SUBMIT, Hosted

pytestmark = pytest.mark.slow

MERGE = {"op": "remove_duplicates", "columns": ["given_name", "family_name", "born", "street", "height_cm"]}


def test_truth_that_went_through_csv_scores_1_by_apply(server):
    clean = dealt("expert_sensors", 3, 300).clean_tables()["readings"]
    frame = pandas.DataFrame({name: clean.cells(name) for name in clean.columns}, clean.rows)
    text = frame.rename_axis("arena_row").to_csv(float_format="%.3f")
    as_text = pandas.read_csv(io.StringIO(text), dtype=str).astype({"arena_row": int}).set_index("arena_row")
    with Client(server.url) as client:
        client.reset("expert_sensors", seed=3, rows=300)
        client.apply(as_text)
        grade = client.step(SUBMIT).observation["grade"]
    assert (grade["score"], grade["cost_now"]) == (1, 0)
    assert grade["ceiling"] == dealt("expert_sensors", 3, 300).ceiling


@pytest.mark.parametrize("profile", PROFILES)
def test_every_profile_plays_one(profile):
    player = Local()
    assert not player.reset("expert_people", seed=0, rows=200, profile=profile).done
    player.step(MERGE)
    assert player.step(SUBMIT).observation["grade"]["score"] > 0


def test_trainers_play_one():
    environment = CleanArenaEnv()
    assert "Several sources" in environment.reset(**prompt_rows("train", 1, "expert_people")[0])
    environment.remove_duplicates(columns=MERGE["columns"])
    assert environment.get_reward() > 0
    gym = gymnasium.make("arena.gym:CleanArena-v0", task="expert_ledger", rows=200)
    features, info = gym.reset(seed=0)
    gym.action_space.seed(0)
    while "score" not in info:
        features, _, _, _, info = gym.step(gym.action_space.sample(info["action_mask"]))
    assert features in gym.observation_space


def test_tournament_mixes_scoring_versions_and_is_rejudged_replayed_and_audited(server):
    hosted = Hosted(server, {"task": "expert_people", "rows": 300}, {"rows": 30}, entrants=["a"]).start()
    asyncio.run(hosted.play("a", MERGE, SUBMIT))
    asyncio.run(hosted.until(phase="open", round=2))
    asyncio.run(hosted.play("a", SUBMIT))
    asyncio.run(hosted.until_final())
    # A town that was dealt wrong costs the same after it. Among so many, some were dealt right.
    moved = [[row, "town", "Elsewhere"] for row in range(20)]
    hosted.do("amendments", kind="correct_truth", round=1, drop=1, reason="Moved", cells=moved)
    export = hosted.public("export").content
    assert audit(export).mismatches == []
    document = json.loads(export)
    expert, released = document["episodes"]
    assert document["plan"]["scoring_version"] == 2
    assert 0 < expert["grade"]["score"] < expert["grade"]["ceiling"]
    assert expert["grade"]["cost_dealt"] > expert["first_grade"]["cost_dealt"]
    assert "cost_dealt" not in released["grade"]
    steps = hosted.public("replays", entrant="a", round=1, drop=1).json()["steps"]
    assert steps[-1]["score"] == expert["grade"]["score"]


def test_uploaded_private_pack_is_dealt_and_nothing_of_it_reaches_a_player(server, tmp_path):
    own_task(tmp_path)
    (tmp_path / "mine.toml").write_text((tmp_path / "mine.toml").read_text().replace('"mine"', '"packed"'))
    done = command(
        "task", "upload", "packed", "--tasks", tmp_path, "--url", server.url, "--data-dir", server.data_dir
    )
    assert "packed@1, private" in done.stdout
    with Client(server.url) as client, pytest.raises(ArenaError, match="private"):
        client.reset("packed")
    hosted = Hosted(server, {"task": "packed", "rows": 600}, entrants=["a"]).start()
    replies = asyncio.run(hosted.play("a", {"op": "view"}, SUBMIT))
    asyncio.run(hosted.until_final())
    assert "(WH7)" in json.dumps(replies)
    public = [hosted.public(path).text for path in ("", "standings", "history", "export")]
    assert "warehouse_suffix" not in json.dumps([replies, public, hosted.http.get("/tasks").text])
    assert hosted.public("export").is_client_error
