"""Forks, downloads and uploaded tasks."""

import io
import zipfile

import httpx
import pytest

from arena import ArenaError, Client, Local
from arena.drops.importing import save_task, task_from_pair
from arena.drops.tasks.catalogue import BUILT_IN, Catalogue
from arena.drops.tasks.spec import Pair, Sheet
from arena.table.files import read_bytes
from arena.tournament.plan import draw_up, warnings
from arena.wire.cells import as_text
from arena.wire.hosting import RoundSpec, TournamentSpec
from tests.servers import arena
from tests.wire import CASE_NAMES, SUBMIT, TRIM_NAMES, Hosted, Line, bearer


@pytest.fixture(params=["server", "local"])
def player(request):
    with Client(request.getfixturevalue("server").url) if request.param == "server" else Local() as player:
        yield player


def test_fork_branches_at_any_step_and_leaves_its_source_alone(player):
    played = [player.reset("customer_contacts", seed=3), *map(player.step, (TRIM_NAMES, CASE_NAMES, SUBMIT))]
    key = played[0].observation["episode_key"]
    for at, original in enumerate(played):
        fork = player.reset(fork=key, at=at)
        assert fork.observation["episode_key"] != key
        assert (fork.done, fork.observation["step_count"]) == (original.done, at)
        assert fork.observation["tables"] == original.observation["tables"]
    branch = player.reset(fork=key, at=1).observation["episode_key"]
    assert player.step({"op": "undo"}).reward == -played[1].reward
    assert player.resume(key).observation["grade"] == played[-1].observation["grade"]
    assert player.resume(branch).observation["step_count"] == 2
    with pytest.raises(ArenaError, match="from 0 to 3"):
        player.reset(fork=key, at=4)


async def test_tournament_episode_cannot_be_forked(server):
    hosted = Hosted(server, entrants=["a"]).start()
    async with Line(server) as line:
        key = (await line.reset(**hosted.entry("a")))["observation"]["episode_key"]
        assert (await line.reset(fork=key))["code"] == "NO_EPISODE"


@pytest.mark.parametrize("kind", ["csv", "json", "parquet", "xlsx"])
def test_download_holds_what_a_view_shows_and_uses_no_step(server, kind):
    with Client(server.url) as client:
        key = client.reset("sales_transactions", seed=1).observation["episode_key"]
        client.step({"op": "remove_duplicates"})
        response = httpx.post(f"{server.url}/download", json={"episode_key": key, "format": kind})
        viewed = client.step({"op": "view"}).observation
    grid = read_bytes(response.content, f"table.{kind}")
    assert viewed["step_count"] == 2
    assert grid.columns == ["_row", *viewed["result"]["columns"]]
    assert [[as_text(cell) for cell in row] for row in grid.rows] == [
        [as_text(cell) for cell in row] for row in viewed["result"]["rows"]
    ]


def test_text_that_looks_like_a_formula_is_exact_in_csv_and_stays_text_in_a_workbook(server):
    with Client(server.url) as client:
        key = client.reset("customer_contacts", seed=1).observation["episode_key"]
        client.step({"op": "set_cells", "cells": [[0, "name", "=1+1"]]})
    assert ",=1+1," in httpx.post(f"{server.url}/download", json={"episode_key": key}).text
    workbook = httpx.post(f"{server.url}/download", json={"episode_key": key, "format": "xlsx"})
    with zipfile.ZipFile(io.BytesIO(workbook.content)) as parts:
        assert b"<t>=1+1</t>" in parts.read("xl/sharedStrings.xml")
        assert b"<f>" not in parts.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(("operations", "status"), [(["view"], 200), (["standardize"], 401)])
def test_round_that_forbids_view_forbids_downloads(server, operations, status):
    hosted = Hosted(server, entrants=["a"], operations=operations).start()
    key = httpx.post(f"{server.url}/reset", json=hosted.entry("a")).json()["observation"]["episode_key"]
    assert httpx.post(f"{server.url}/download", json={"episode_key": key}).status_code == status


def test_download_asks_which_of_several_tables(server):
    with Client(server.url) as client:
        key = client.reset("ranked_orders", seed=1).observation["episode_key"]
    assert "which table" in httpx.post(f"{server.url}/download", json={"episode_key": key}).json()["message"]


def test_uploaded_task_reaches_every_worker_survives_a_restart_and_is_never_replaced(start_server, tmp_path):
    source = (BUILT_IN / "ranked_ledger.toml").read_text().replace('"ranked_ledger"', '"mine"')
    (tmp_path / "mine.toml").write_text(source)
    server = start_server("--workers", 2)
    command = (
        "task",
        "upload",
        "mine",
        "--tasks",
        tmp_path,
        "--url",
        server.url,
        "--data-dir",
        server.data_dir,
    )
    assert "mine@1" in arena(*command).stdout
    expected = Local(tmp_path).reset("mine", seed=5).observation["fingerprint"]
    for _ in range(6):
        with Client(server.url) as client:
            assert client.reset("mine", seed=5).observation["fingerprint"] == expected
    (tmp_path / "mine.toml").write_text("private = true\n" + source)
    assert "Raise its `version`" in arena(*command).stderr
    server.stop()
    server.start()
    assert Hosted(server, {"task": "mine"}).id
    assert "mine" in [task["id"] for task in httpx.get(f"{server.url}/tasks").json()["tasks"]]


def one_column(task_id="small", **table):
    column = {"name": "n", "type": "integer", "generate": {"kind": "serial"}}
    faults = [{"kind": "number_format", "column": "n", "share": 0.5}]
    return {"id": task_id, "tables": [{"name": "t", "columns": [column], "faults": faults} | table]}


@pytest.mark.parametrize(
    ("task", "hint"),
    [
        (one_column("../small"), "id"),
        (one_column("easy_001"), "of its own"),
        (one_column(pair={"dirty": "dirty.json", "truth": "truth.json"}), "pair.dirty"),
        (one_column(unique=[["m"]]), "unique[0]"),
        (one_column(faults=[]), "no errors"),
        (one_column() | {"profile": "nativ"}, "native"),
    ],
)
def test_unsound_upload_is_refused_with_its_cause(server, task, hint):
    response = httpx.post(f"{server.url}/tasks", json=task, headers=bearer(server.host_token))
    assert response.is_client_error
    assert hint in response.json()["message"]


async def test_tournament_table_is_no_longer_downloadable_once_its_episode_is_over(server):
    hosted = Hosted(server, entrants=["a", "b"]).start()
    async with Line(server) as line, httpx.AsyncClient(base_url=server.url) as http:
        asked = {"episode_key": (await line.reset(**hosted.entry("a")))["observation"]["episode_key"]}
        assert (await http.post("/download", json=asked)).is_success
        await line.step(SUBMIT)
        assert (await http.post("/download", json=asked)).json()["code"] == "EPISODE_OVER"


@pytest.mark.parametrize("private", [True, False])
def test_host_is_warned_of_a_fixed_table_that_anyone_may_practise(private, tmp_path):
    pair = Pair(Sheet(["a"], [["x"], ["Y"]]), Sheet(["a"], [["x"], ["y"]]))
    save_task(task_from_pair("fixed", pair, private=private), tmp_path)
    catalogue = Catalogue([tmp_path])
    plan, _ = draw_up(TournamentSpec("Cup", (RoundSpec("fixed"), RoundSpec("easy_001"))), catalogue, 0)
    assert ["Task fixed" in each for each in warnings(plan, catalogue)] == ([] if private else [True])
