"""Renaming, erasing, unlisting and deleting, seen from two workers and from Redis itself."""

import asyncio
import json
from types import SimpleNamespace

import httpx
import pytest

from arena.store import keys
from arena.store.embedded.process import embedded_redis
from arena.store.redis.client import opened
from arena.store.scripts import Script
from arena.store.series import SeriesStore
from arena.tournament.audit import audit
from arena.tournament.entrants import Person
from arena.tournament.series import add_members
from tests.servers import Server
from tests.wire import DEDUPLICATE, PARSE_DATES, SUBMIT, Hosted, Line, next_event

pytestmark = pytest.mark.slow

SMALL = {"rows": 40}
READS = [
    "",
    "standings",
    "standings.csv",
    "history",
    "leaderboard",
    "announcements",
    "export",
    "episodes.jsonl",
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two workers on one Redis, each on a port of its own."""
    with embedded_redis(tmp_path_factory.mktemp("redis")) as url:
        env = {"ARENA_HOST_TOKEN": "one-token-for-both-workers"}
        one, other = (
            Server(tmp_path_factory.mktemp("worker"), "--redis", url, env=env).start() for _ in "12"
        )
        with httpx.Client(base_url=other.url, timeout=60) as http:
            yield SimpleNamespace(redis=url, one=one, other=other, at_other=http)
        one.stop()
        other.stop()


async def all_in_redis(site):
    async with opened(site.redis) as redis:
        names = [name async for page in redis.scan("*") for name in page if name != keys.TOURNAMENTS]
        contents = await redis.run(Script("read_keys"), names)
        return repr([names, contents, await redis.call("ZRANGE", keys.TOURNAMENTS, 0, -1)])


def read_at_other(site, hosted):
    return [site.at_other.get(f"/tournaments/{hosted.id}/{path}".rstrip("/")) for path in READS]


async def played_out(site, name, **settings):
    hosted = Hosted(site.one, SMALL | {"warmup": True}, SMALL, entrants=["Moe", "Zed"], **settings)
    hosted.tokens[name] = hosted.do("roster", names=[name], columns={"number": [f"{name}-17"]})[
        "invitations"
    ][0]["token"]
    await hosted.start().play(name, SUBMIT)
    await hosted.play(name, SUBMIT, again=True)
    hosted.do("close-round")
    await hosted.play(name, SUBMIT)
    hosted.do("close-round")
    return hosted


async def test_entrant_plays_on_through_a_renaming_and_spectators_get_the_new_name(site):
    hosted = Hosted(site.one, SMALL | {"drops": 2}, entrants=['Old "round": name', "other"]).start()
    old = 'Old "round": name'
    await hosted.play(old, SUBMIT)
    async with Line(site.other) as line, hosted.feed() as feed:
        await line.reset(**hosted.entry(old))
        await line.step(PARSE_DATES)
        assert hosted.post("rename", name=old, new_name="OTHER").status_code == 409
        hosted.do("rename", name=old, new_name="Zoë")
        while "Zoë" not in json.dumps(event := await next_event(feed), ensure_ascii=False):
            pass
        assert (event["type"], [each["name"] for each in event["progress"]]) == ("snapshot", ["Zoë"] * 2)
        await line.step(DEDUPLICATE)
        assert (await line.step(SUBMIT))["done"]
    hosted.do("entrants", name=old)
    hosted.do("disqualify", name="Zoë")
    hosted.do("rename", name="Zoë", new_name="Zoe")
    await hosted.play("other", SUBMIT)
    await hosted.play("other", SUBMIT)
    assert hosted.do("disqualify", name=old)["disqualified"] == ["Zoe", old]
    hosted.do("reinstate", name="Zoe")
    verdict = audit(hosted.public("export").content)
    assert (verdict.mismatches, verdict.renamed, hosted.rows()["Zoe"]["played"]) == ([], [], 2)


async def test_erased_name_is_nowhere_and_the_export_keeps_its_published_checksum(site):
    hosted = await played_out(site, "Quillon", series="erasing")
    later = Hosted(site.one, SMALL, series="erasing")
    published = hosted.public("export").json()["checksum"]
    assert "Quillon" in "".join(each.text for each in read_at_other(site, hosted))
    hosted.do("rename", name="Zed", new_name="Abe")
    anonymous = later.do("erase-name", name="Quillon")["name"]
    later.do("replace-token", name="Moe")
    hosted.do("announcements", text="Thank you")
    hosted.do("listing", unlisted=True)
    assert "quillon" not in (await all_in_redis(site)).lower()
    assert "Quillon" not in "".join(each.text for each in read_at_other(site, hosted))
    async with hosted.feed(since=0) as feed:
        assert (await next_event(feed))["type"] == "snapshot"
    export = hosted.public("export").content
    verdict = audit(export, published=published)
    assert (verdict.mismatches, verdict.renamed) == ([], ["Abe", anonymous])
    assert not audit(export.replace(b'"Moe"', b'"Mia"')).ok


async def test_deleted_tournament_is_gone_from_redis_from_another_worker_and_from_its_feed(site):
    kept, hosted = (
        await played_out(site, "Kept", series="deleting"),
        Hosted(site.one, SMALL, series="deleting"),
    )
    hosted.tokens = kept.tokens
    key = (await hosted.start().play("Kept", SUBMIT))[0]["observation"]["episode_key"]
    assert hosted.http.delete(f"/tournaments/{hosted.id}").status_code == 409
    hosted.do("close-round")
    assert all(each.is_success for each in read_at_other(site, hosted))
    assert site.at_other.get("/state", params={"episode_key": key}).is_success
    async with hosted.feed() as feed:
        await next_event(feed)
        hosted.http.delete(f"/tournaments/{hosted.id}").raise_for_status()
        assert {each.status_code for each in read_at_other(site, hosted)} == {404}
        assert site.at_other.get("/state", params={"episode_key": key}).status_code == 404
        assert (await next_event(feed))["data"]["code"] == "NOT_FOUND"
    assert hosted.id not in await all_in_redis(site)
    assert audit(kept.public("export").content).ok
    assert hosted.http.delete("/series/deleting").status_code == 409
    hosted.http.delete(f"/tournaments/{kept.id}").raise_for_status()
    hosted.http.delete("/series/deleting").raise_for_status()
    assert "Kept" not in await all_in_redis(site)


async def test_work_that_a_dead_worker_began_is_finished_by_another(site):
    doomed, hosted = Hosted(site.one, SMALL), Hosted(site.one, SMALL, series="unfinished")
    doomed.do("cancel")
    async with opened(site.redis) as redis:
        await redis.call("SADD", keys.DELETING, doomed.id)
        store = SeriesStore(redis)
        seen = await store.read("unfinished")
        assert await store.change(seen, add_members(seen, [Person("a", keys.secret_hash("token"))], None))
    await hosted.until(entrants=1)
    while doomed.id in await all_in_redis(site):  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    assert doomed.public().status_code == 404


def test_unlisted_tournament_is_in_the_hosts_list_alone(site):
    hosted = Hosted(site.one, SMALL, unlisted=True)
    assert hosted.id not in site.at_other.get("/tournaments").text
    assert hosted.id in hosted.http.get("/tournaments").text and hosted.public().is_success
    assert site.at_other.get("/tournaments?view=host").status_code == 401
    hosted.do("listing", unlisted=False)
    assert hosted.id in site.at_other.get("/tournaments").text
