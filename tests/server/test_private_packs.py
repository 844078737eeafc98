"""A host's private pack on a server."""

import json

import httpx
import pytest

from arena.tournament.audit import audit
from tests.drops.test_expert_import import COLUMNS, shops
from tests.drops.test_packs import SECRET
from tests.wire import SUBMIT, Hosted, next_event, uploaded

pytestmark = pytest.mark.slow

TABLE = uploaded("shops.csv", "\n".join(map(",".join, [COLUMNS, *shops(300).rows])))


def import_with(server, task_id, pack):
    body = {"id": task_id, "file": TABLE, "expert": True, "public": True, "packs": [uploaded("p.toml", pack)]}
    return Hosted(server).http.post("/tasks/import", json=body, timeout=120)


def test_bad_pack_is_refused_with_its_file_entry_and_cause(server):
    response = import_with(server, "misspelt", SECRET.replace('"value ||', '"valeu ||'))
    assert response.status_code == 422
    assert "p.toml: changes.warehouse_suffix.sql: There is no column 'valeu'" in response.json()["message"]


async def test_pack_changes_the_cells_and_nothing_else_of_it_reaches_a_player(server):
    # A tournament's seeds are secret, so only its weight makes sure that the change is drawn.
    assert import_with(server, "own_pack", SECRET + "weight = 100\n").json()["task"]["private"]
    async with httpx.AsyncClient(base_url=server.url) as stranger:
        practice, tasks = (
            await stranger.post("/reset", json={"task": "own_pack"}),
            await stranger.get("/tasks"),
        )
    assert "private" in practice.json()["message"]

    hosted = Hosted(server, {"task": "own_pack", "rows": 300, "drops": 1}, entrants=["a"]).start()
    replies = await hosted.play("a", {"op": "sql", "query": "SELECT * FROM own_pack"}, {"op": "help"}, SUBMIT)
    await hosted.until_final()
    async with hosted.feed(since=0) as feed:
        first_event = await next_event(feed)
    assert " (WH7)" in json.dumps(replies)
    assert hosted.public("export").status_code == 401
    # A host may hand these on.
    export = hosted.get("export").content
    replay = hosted.get("replays", entrant="a", round=1, drop=1).raise_for_status()
    assert audit(export).ok

    seen = [json.dumps(replies), export.decode(), practice.text, tasks.text]
    seen += [hosted.public().text, hosted.public("standings").text, json.dumps(first_event), replay.text]
    for secret in ("warehouse_suffix", ":tag", "p.toml"):
        assert all(secret not in text for text in seen)
