import csv
import hashlib
import io
import json

import pyarrow.parquet
import pytest

from arena import Local
from tests.servers import arena
from tests.wire import PARSE_DATES, SUBMIT, Hosted

FORMULAS = ["=1+1", "+cmd|calc", "-2", "@SUM(A1)", " =A1"]
OTHERS = ['<img src=x onerror="alert(1)">', 'a;=1,"b"', "007"]


async def test_names_stay_text_in_every_format(server):
    hosted = Hosted(server, entrants=FORMULAS + OTHERS).start()
    await hosted.play("=1+1", PARSE_DATES, SUBMIT)
    hosted.do("close-round")
    standings = hosted.standings()["standings"]
    lines = list(csv.DictReader(io.StringIO(hosted.public("standings.csv").text)))
    assert sorted(line["name"] for line in lines) == sorted([f"'{name}" for name in FORMULAS] + OTHERS)
    assert [float(line["round_1_drop_1"]) for line in lines] == [row["score"] for row in standings]
    table = pyarrow.parquet.read_table(io.BytesIO(hosted.public("standings.parquet").content)).to_pylist()
    assert [(each["name"], each["rank"], each["score"], each["final"]) for each in table] == [
        (row["name"], row["rank"], row["score"], True) for row in standings
    ]
    assert json.loads(hosted.public("episodes.jsonl").text)["name"] == "=1+1"


def test_tournament_without_entrants_has_every_format(server):
    hosted = Hosted(server).start()
    hosted.do("close-round")
    assert pyarrow.parquet.read_table(io.BytesIO(hosted.public("standings.parquet").content)).num_rows == 0
    assert hosted.public("head-to-head").json()["names"] == hosted.public("export").json()["episodes"] == []


async def test_host_sees_the_true_board_of_an_open_round(server):
    hosted = Hosted(server, entrants=["idle", "busy"]).start()
    await hosted.play("busy", PARSE_DATES)
    true = hosted.get("standings", view="host").json()["standings"][0]
    pairs = hosted.get("head-to-head", view="host").json()
    assert (pairs["names"], pairs["wins"], pairs["provisional"]) == (["busy", "idle"], [[0, 1], [0, 0]], True)
    assert (hosted.rows()["busy"]["score"], hosted.get("export").status_code) == (0, 409)
    hosted.do("close-round")
    assert hosted.rows()["busy"]["score"] == true["score"] == pairs["differences"][0][1] > 0


async def test_published_seeds_open_the_commitment_and_deal_the_drops_again(server):
    hosted = Hosted(server, entrants=["a"]).start()
    assert hosted.public("seeds").status_code == 409
    opening, _ = await hosted.play("a", SUBMIT)
    seeds = hosted.public("seeds").json()
    hidden = {
        "salt": seeds["salt"],
        "rounds": seeds["rounds"],
        "drops": [each["digest"] for each in seeds["drops"]],
    }
    spelled = json.dumps(hidden, sort_keys=True, separators=(",", ":"))
    assert hashlib.sha256(spelled.encode()).hexdigest() == hosted.commitment
    again = Local().reset(seeds["drops"][0]["task"], seed=seeds["drops"][0]["seed"])
    assert again.observation["fingerprint"] == opening["observation"]["fingerprint"]


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"round": 2}, "closed round"),
        ({"drop": 2}, "from 1 to 1"),
        ({"cells": []}, "needs `cells`"),
        ({"cells": [[0, "nmae", "x"]]}, "mean 'name'"),
        ({"cells": [[-1, "name", "x"]]}, "no row -1"),
        ({"table": "other"}, "no table"),
        ({"reason": " "}, "reason"),
    ],
)
def test_bad_amendment_is_refused_with_its_cause(server, change, hint):
    hosted = Hosted(server, {}, {}).start()
    hosted.do("close-round")
    sound = {"kind": "correct_truth", "round": 1, "drop": 1, "reason": "Typo", "cells": [[0, "name", "x"]]}
    assert hint in hosted.post("amendments", **sound | change).json()["message"]
    assert hosted.public().json()["amendments"] == []


@pytest.mark.slow
async def test_corrected_truth_regrades_a_private_tournament_and_stays_the_hosts(start_server, tmp_path):
    (tmp_path / "dirty.csv").write_text("id,city\n1,leeds\n2,york\n3,Bath\n")
    (tmp_path / "clean.csv").write_text("id,city\n1,Leeds\n2,Yrok\n3,Bath\n")
    made = arena(
        "task", "import", "dirty.csv", "--truth", "clean.csv", "--id", "towns", "--out", "tasks", cwd=tmp_path
    )
    assert made.returncode == 0, made.stderr
    hosted = Hosted(start_server("--tasks", tmp_path / "tasks"), {"task": "towns"}, entrants=["a"]).start()
    title_case = {"op": "standardize", "column": "city", "method": "title_case"}
    _, view, *_ = await hosted.play("a", {"op": "view"}, title_case, SUBMIT)
    row = next(cells[0] for cells in view["observation"]["result"]["rows"] if cells[-1] == "york")
    assert hosted.rows()["a"]["score"] == 1 / 2
    hosted.do(
        "amendments", kind="correct_truth", round=1, drop=1, reason="Typo", cells=[[row, "city", "York"]]
    )
    assert hosted.rows()["a"]["score"] == 1
    episode = hosted.get("episodes.jsonl").json()
    assert (episode["grade"]["score"], episode["first_grade"]["score"]) == (1, 1 / 2)
    assert "York" not in hosted.public().text + hosted.public("history").text
    for path in ("export", "episodes.jsonl", "seeds", "replays"):
        assert hosted.public(path, entrant="a", round=1, drop=1).status_code == 401
