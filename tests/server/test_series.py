"""Tournaments that share their entrants, their standings and a host's table."""

import asyncio
import csv
import io
import secrets

import pytest

from arena.tournament.audit import audit, records_dealt
from tests.wire import DEDUPLICATE, PARSE_DATES, SUBMIT, Hosted, import_shops, uploaded

SMALL = {"rows": 40}


@pytest.fixture
def series():
    return f"course-{secrets.token_hex(4)}"


def following(earlier, *rounds, **settings):
    later = Hosted(earlier.server, *rounds or [SMALL], series=earlier.get().json()["series"], **settings)
    later.tokens = earlier.tokens
    return later


def totals(hosted, series, **query):
    standings = hosted.http.get(f"/series/{series}/standings", params=query).json()["standings"]
    return {row["name"]: row["score"] for row in standings}


async def code_of_reset(hosted, name, **fields):
    return (await hosted.play(name, **fields))[0].get("code")


async def test_token_works_in_every_tournament_until_it_is_replaced_in_any(server, series):
    first = Hosted(server, SMALL, entrants=["a", "b"], series=series).start()
    second = following(first).start()
    first.tokens["c"] = second.do("entrants", name="c")["token"]
    assert second.post("entrants", name="A").status_code == 409
    old, first.tokens["a"] = first.tokens["a"], second.do("replace-token", name="a")["token"]
    first.do("disqualify", name="b", reason="Copied")
    for hosted in (first, second, following(first).start()):
        assert await code_of_reset(hosted, "a", token=old) == "UNAUTHORIZED"
        assert [await code_of_reset(hosted, name) for name in "ac"] == [None, None]
        assert await code_of_reset(hosted, "b") == ("UNAUTHORIZED" if hosted is first else None)


async def test_join_code_of_one_tournament_is_no_way_into_another_that_has_started(server, series):
    started = Hosted(server, SMALL, series=series).start()
    waiting = following(started, join_code=True)
    started.tokens["new"] = waiting.do("join", name="new", code=waiting.join_code)["token"]
    assert await code_of_reset(started, "new") == "UNAUTHORIZED"
    assert await code_of_reset(waiting.start(), "new") is None


async def test_standings_add_up_revealed_scores_and_can_drop_the_worst(server, series):
    weeks = [Hosted(server, SMALL, entrants=["steady", "absent once"], series=series)]
    weeks += [following(weeks[0]), following(weeks[0], frozen_rounds=1, unlisted=True)]
    for week in weeks:
        await week.start().play("steady", PARSE_DATES, SUBMIT)
        if week is not weeks[1]:
            await week.play("absent once", PARSE_DATES, DEDUPLICATE)
        week.do("close-round")
    steady = [week.rows()["steady"]["score"] for week in weeks[:2]]
    best = weeks[0].rows()["absent once"]["score"]
    assert totals(weeks[0], series) == pytest.approx({"steady": sum(steady), "absent once": best})
    assert totals(weeks[0], series, drop_worst=5) == pytest.approx(
        {"steady": max(steady), "absent once": best}
    )
    anonymous = weeks[0].http.get(f"/series/{series}/standings", headers={"Authorization": ""}).json()
    assert [each["id"] for each in anonymous["tournaments"]] == [weeks[0].id, weeks[1].id, None]
    weeks[2].do("reveal")
    steady.append(weeks[2].rows()["steady"]["score"])
    following(weeks[0], drop_worst=1)
    assert totals(weeks[0], series)["steady"] == pytest.approx(sum(steady) - min(steady))
    weeks[0].http.delete(f"/tournaments/{weeks[0].id}").raise_for_status()
    assert totals(weeks[1], series, drop_worst=0)["steady"] == pytest.approx(sum(steady[1:]))


def test_roster_columns_reach_the_hosts_marks_of_every_week_and_nobody_elses(server, series):
    first = Hosted(server, SMALL, series=series)
    first.do("roster", names=["a", "b"], columns={"number": ["007", "=1+1"], "score": ["x", "y"]})
    second = following(first)
    for path in (f"/tournaments/{second.id}/standings.csv", f"/series/{series}/standings.csv"):
        rows = csv.DictReader(io.StringIO(first.http.get(path).text))
        assert [(row["number"], row["roster_score"]) for row in rows] == [("007", "x"), ("'=1+1", "y")]
        assert "number" not in first.http.get(path, headers={"Authorization": ""}).text
    second.start().do("close-round")
    assert "=1+1" not in "".join(second.public(path).text for path in ("", "export", "history", "standings"))


async def test_hosts_table_is_dealt_once_even_by_creations_at_the_same_moment(server, series):
    task = series.replace("-", "_")
    import_shops(server, task, 30)
    rounds = [{"task": task, "rows": 5, "warmup": True}, {"task": task, "rows": 5}]
    Hosted(server, *rounds, series=series).do("cancel")
    weeks = await asyncio.gather(
        *(asyncio.to_thread(Hosted, server, *rounds, series=series) for _ in range(3))
    )
    exports = []
    for week in weeks:
        week.start().do("close-round")
        week.do("close-round")
        exports.append(week.get("export"))
    ids = [
        each
        for export in exports
        for drop in export.json()["drops"]
        for each in drop["tables"][0]["columns"][0]["truth"]
    ]
    assert sorted(ids) == sorted(f"{task}{n}" for n in range(30))
    assert audit(exports[1].content, earlier_records=records_dealt(exports[0].content)).ok
    repeated = audit(exports[1].content, earlier_records=records_dealt(exports[1].content))
    assert repeated.mismatches == ["Round 2, drop 1 shares 5 records with earlier drops."]
    weeks[0].http.delete(f"/tournaments/{weeks[0].id}").raise_for_status()
    refused = weeks[0].http.post("/tournaments", json={"name": "More", "rounds": rounds, "series": series})
    assert (refused.status_code, "`rounds[1].rows`" in refused.json()["message"]) == (422, True)


@pytest.mark.parametrize("name", ["", "a/b", "a\n", "x" * 65])
def test_bad_series_name_is_refused_by_its_key(server, name):
    with pytest.raises(AssertionError, match="series"):
        Hosted(server, series=name)


@pytest.mark.slow
def test_expert_world_of_a_hosts_table_is_dealt_once(server, series):
    rows = [f"P{n:04},{n * 7919 % 1000}.5,Item {n * 31 % 977},2020-01-{1 + n % 28:02}" for n in range(240)]
    body = {
        "id": "own_world",
        "expert": True,
        "file": uploaded("a.csv", "\n".join(["id,price,name,day", *rows])),
    }
    first = Hosted(server, SMALL, series=series)
    assert "expert task" in first.http.post("/tasks/import", json=body).text
    seen = []
    for week in (following(first, {"task": "own_world", "rows": 120}) for _ in range(2)):
        week.start().do("cancel")
        [drop] = week.get("export").json()["drops"]
        seen.append(
            {
                each
                for column in drop["tables"][0]["columns"]
                if column["name"] == "id"
                for each in column["truth"]
            }
        )
    assert list(map(len, seen)) == [120, 120] and seen[0].isdisjoint(seen[1])
