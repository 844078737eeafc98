import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.servers import ARENA, arena, environment
from tests.wire import Hosted, Line

DATA = Path(__file__).parents[3] / "shared" / "data"
needs_real_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real tables in ../shared/data are absent")


def standings_of(finished):
    assert finished.returncode == 0, finished.stderr
    document = json.loads(finished.stdout)
    assert document["final"]
    return {row["name"]: row for row in document["standings"]}


@pytest.fixture
def pair(tmp_path):
    """Two wrong cells, in files whose columns differ in name and order."""
    rows = [(f"{n:03}", "red" if n % 2 else "green") for n in range(40)]
    (tmp_path / "clean.csv").write_text("Colour,code\n" + "".join(f"{c},{n}\n" for n, c in rows))
    rows[3], rows[8] = ("003", "RED"), ("008", "grxen")
    (tmp_path / "dirty.csv").write_text("code,colour\n" + "".join(f"{n},{c}\n" for n, c in rows))
    return tmp_path


def import_pair(folder, *flags):
    arguments = ("dirty.csv", "--truth", "clean.csv", "--id", "colours", "--out", "my-tasks", *flags)
    return arena("task", "import", *arguments, cwd=folder)


@pytest.mark.slow
def test_demo_ranks_the_built_in_agents_and_shows_progress():
    finished = arena("demo", "--json", timeout=280)
    rows = standings_of(finished)
    scores = [rows[name]["score"] for name in ("statistician", "voter", "blind", "idle")]
    assert scores[0] > scores[1] > scores[2] >= scores[3] == 0
    assert scores[1] > rows["detective"]["score"] and "expert_people" in finished.stderr
    assert {row["played"] for row in rows.values()} == {12}
    assert re.search(r"http://127\.0\.0\.1:\d+/tournaments/\w+/board", finished.stderr)
    assert "Round 4 of 4" in finished.stderr


@pytest.mark.slow
def test_demo_of_a_ranked_task_ranks_the_agents_that_read_its_brief():
    rows = standings_of(arena("demo", "--json", "--task", "ranked_contacts"))
    scores = [rows[name]["score"] for name in ("detective", "rules", "blind", "random", "idle")]
    assert scores[0] > scores[1] > scores[2] > scores[3] >= scores[4] == 0


@pytest.mark.slow
def test_demo_in_a_terminal_keeps_serving_until_interrupted(pair):
    import_pair(pair)
    ours, theirs = pty.openpty()
    command = [*ARENA, "demo", "--tasks", "my-tasks", "--task", "colours", "--port", "0"]
    with subprocess.Popen(command, cwd=pair, env=environment(), stdout=theirs, stderr=theirs) as process:
        try:
            os.close(theirs)
            screen = b""
            while b"Ctrl-C" not in screen:
                screen += os.read(ours, 4096)
            assert b"Final standings" in screen
            assert httpx.get(re.search(rb"http://\S+/board", screen)[0].decode()).is_success
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    os.close(ours)


async def test_imported_task_is_private_and_a_tournament_deals_disjoint_rows_of_it(pair, start_server):
    assert "2 wrong cells" in import_pair(pair).stdout
    server = start_server("--tasks", pair / "my-tasks")
    hosted = Hosted(server, {"task": "colours", "drops": 2}, entrants=["a"]).start()
    codes = []
    async with Line(server) as line:
        assert (await line.reset(task="colours"))["code"] == "UNAUTHORIZED"
        for drop in (1, 2):
            await line.reset(**hosted.entry("a", drop=drop))
            codes += [row[1] for row in (await line.step({"op": "view"}))["observation"]["result"]["rows"]]
    assert sorted(codes) == [f"{n:03}" for n in range(40)]
    too_many = hosted.http.post("/tournaments", json={"name": "x", "rounds": [{"task": "colours"}] * 3})
    assert "too few" in too_many.json()["message"]


def test_import_overwrites_nothing(pair):
    assert import_pair(pair).returncode == import_pair(pair).returncode == 0
    before = (pair / "my-tasks/colours.toml").read_text()
    assert "exists" in import_pair(pair, "--public").stderr
    assert (pair / "my-tasks/colours.toml").read_text() == before


def test_grade_counts_repairs_and_damage_and_refuses_unequal_rows(pair):
    dirty = (pair / "dirty.csv").read_text()
    (pair / "mine.csv").write_text(dirty.replace("RED", "red").replace("000", "0").replace("001", "1"))
    grade = json.loads(
        arena("grade", "dirty.csv", "mine.csv", "--truth", "clean.csv", "--json", cwd=pair).stdout
    )
    assert [grade[name] for name in ("precision", "recall", "error_drop", "score")] == [1 / 3, 0.5, -0.5, 0]
    (pair / "short.csv").write_text(dirty.replace("003,RED\n", ""))
    refused = arena("grade", "dirty.csv", "short.csv", "--truth", "clean.csv", cwd=pair)
    assert refused.returncode == 1
    assert "short.csv has 39 rows and dirty.csv has 40" in refused.stderr


def test_grade_refuses_files_whose_empty_rows_would_misalign_them(tmp_path):
    (tmp_path / "dirty.csv").write_text("a,b\n1,2\n,\n5,6\n7,8\n")
    (tmp_path / "clean.csv").write_text("a,b\n1,2\n3,4\n5,6\n7,8\n")
    command = ("grade", "dirty.csv", "clean.csv", "--truth", "clean.csv", "--json")
    assert "--empty-rows keep" in arena(*command, cwd=tmp_path).stderr
    assert json.loads(arena(*command, "--empty-rows", "keep", cwd=tmp_path).stdout)["cells_repaired"] == 2


@needs_real_data
@pytest.mark.slow
def test_demo_plays_the_hospital_table(tmp_path):
    files = (DATA / "hospital/dirty.csv", "--truth", DATA / "hospital/clean.csv")
    assert "509 wrong cells" in arena("task", "import", *files, "--id", "hospital", "--out", tmp_path).stdout
    rows = standings_of(arena("demo", "--tasks", tmp_path, "--task", "hospital", "--json"))
    assert rows["detective"]["score"] > rows["rules"]["score"] > rows["idle"]["score"] == 0


@needs_real_data
@pytest.mark.parametrize(
    ("name", "repaired", "published"),
    [
        ("beers", "repaired_ounces", [1.0, 0.552499, 0.711754, 0.552499]),
        ("beers", "repaired_ounces_decimal", [0.007054, 0.003897, 0.005021, 0.003897]),
        ("hospital", "repaired_harmful", [0.222222, 0.196464, 0.208551, -0.392927]),
    ],
)
def test_grade_agrees_with_an_independent_evaluator(name, repaired, published):
    finished = arena(
        "grade", "dirty.csv", f"{repaired}.csv", "--truth", "clean.csv", "--json", cwd=DATA / name
    )
    grade = json.loads(finished.stdout)
    assert [round(grade[each], 6) for each in ("precision", "recall", "f1", "error_drop")] == published
