"""What earlier releases stored and sent. If one of these fails, mend the code, not the files."""

import gzip
import json
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from arena.episode.profiles import PROFILES
from arena.tournament.audit import audit
from arena.wire.records import FORMAT
from tests.fixtures.record import HOST_TOKEN, TRANSCRIPTS
from tests.redises import until
from tests.servers import Server, arena
from tests.wire import SUBMIT, Line, bearer

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASES = sorted(path.parent.name for path in FIXTURES.glob("*/backup.jsonl.gz"))


def lacking(old, new, path=""):
    """Where `new` does not hold all that `old` did. Keys are random, and messages are for people."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{path}.{key} is gone"
            elif key not in ("episode_key", "message"):
                yield from lacking(value, new[key], f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from lacking(*pair, f"{path}[{index}]")
    elif type(old) is not type(new) or new != (pytest.approx(old) if isinstance(old, float) else old):
        yield f"{path} was {old!r}, and is {new!r}"


@pytest.mark.parametrize("profile", PROFILES)
async def test_transcript_replays(server, profile):
    exchanges = map(json.loads, (TRANSCRIPTS / f"{profile}.jsonl").read_bytes().splitlines())
    async with Line(server) as line:
        for each in exchanges:
            assert list(lacking(each["receive"], json.loads(await line.raw(json.dumps(each["send"]))))) == []


def test_every_format_has_a_release_on_record():
    backups = [gzip.decompress((FIXTURES / name / "backup.jsonl.gz").read_bytes()) for name in RELEASES]
    formats = {json.loads(backup.partition(b"\n")[0])["data_format"] for backup in backups}
    assert ("format-1" in RELEASES, formats) == (True, set(range(1, FORMAT + 1)))


@pytest.fixture(scope="module", params=RELEASES)
def old(request, tmp_path_factory):
    folder = FIXTURES / request.param
    server = Server(tmp_path_factory.mktemp("old"), env={"ARENA_HOST_TOKEN": HOST_TOKEN})
    restored = arena("restore", folder / "backup.jsonl.gz", "--data-dir", server.data_dir)
    assert restored.returncode == 0, restored.stderr
    with httpx.Client(base_url=server.start().url, headers=bearer(HOST_TOKEN), timeout=60) as http:
        expected = json.loads((folder / "expected.json").read_text())
        yield SimpleNamespace(folder=folder, server=server, http=http, **expected)
    server.stop()


@pytest.mark.slow
def test_finished_tournament_keeps_its_standings_and_its_export_passes_an_audit(old):
    path = f"/tournaments/{old.finished['id']}"
    assert list(lacking(old.finished["standings"], old.http.get(f"{path}/standings").json())) == []
    exported, again = (
        json.loads((old.folder / "export.json").read_bytes()),
        old.http.get(f"{path}/export").json(),
    )
    assert list(lacking({key: exported[key] for key in ("drops", "episodes")}, again)) == []
    assert again["checksum"] == exported["checksum"]
    assert arena("audit", old.folder / "export.json").returncode == 0


def test_name_in_a_finished_tournament_can_be_erased_and_its_export_still_passes_an_audit(old):
    path = f"/tournaments/{old.finished['id']}"
    name = old.finished["standings"]["standings"][0]["name"]
    anonymous = old.http.post(f"{path}/erase-name", json={"name": name}).json()["name"]
    export = old.http.get(f"{path}/export")
    assert (f'"{name}"' in export.text, audit(export.content).mismatches) == (False, [])
    old.http.post(f"{path}/rename", json={"name": anonymous, "new_name": name}).raise_for_status()


async def test_half_played_tournament_goes_on_to_its_end(old):
    path = f"/tournaments/{old.halfway['id']}"
    assert list(lacking(old.halfway["standings"], old.http.get(f"{path}/standings").json())) == []
    old.http.post(f"{path}/resume").raise_for_status()
    async with Line(old.server) as line:
        seen = await line.reset(tournament=old.halfway["id"], token=old.halfway["token"])
        assert list(lacking(old.halfway["observation"], seen["observation"])) == []
        await line.step(SUBMIT)
    standings = old.http.get(f"{path}/standings").json()
    assert (standings["final"], standings["standings"][0]["played"]) == (True, 2)


@pytest.mark.parametrize("old", [each for each in RELEASES if each != "format-1"], indirect=True)
def test_league_keeps_its_warmup_and_its_series_and_runs_the_program_that_was_handed_in(old):
    path = f"/tournaments/{old.league['id']}"
    reads = {name: old.http.get(f"{path}/{name}").json() for name in old.league["reads"]}
    assert list(lacking(old.league["reads"], reads)) == []
    assert list(lacking(old.league["series"], old.http.get("/series/league/standings").json())) == []
    old.http.post(f"{path}/resume").raise_for_status()
    old.http.post(f"{path}/close-round", json={"round": 1}).raise_for_status()
    run = until(lambda: old.http.post("/runs/take", json={"name": "one"}).json()["run"])
    assert run["program"] == old.league["program"]


async def test_practice_episode_resumes_and_the_uploaded_task_deals_as_it_did(old):
    async with Line(old.server) as line:
        seen = await line.reset(resume=old.practice["episode_key"])
        assert list(lacking(old.practice, seen["observation"])) == []
        assert (await line.step({"op": "undo"}))["reward"] < 0
        assert (await line.reset(task="uploaded", seed=1))["observation"]["fingerprint"] == old.uploaded
