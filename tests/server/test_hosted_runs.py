"""Rounds with `hand_in`, with the test in the runner's place."""

import base64
import hmac
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.store.keys import TournamentKeys, secret_hash
from arena.store.redis.client import opened
from arena.store.runs import Outcome, RunStore
from arena.tournament.audit import audit
from arena.wire.hosted import RunRecord
from tests.hosted import HAND_IN, HandedIn, archive_of, hash_of, trimming
from tests.servers import Server
from tests.wire import SUBMIT, TRIM_NAMES, Line, bearer, import_shops, next_event

ONLINE = {"hand_in": False}
WARMUP = {"warmup": True}


@pytest.fixture(scope="module")
def server(redis_url, tmp_path_factory):
    """Of its own, since a runner takes from every tournament."""
    running = Server(tmp_path_factory.mktemp("hosted"), "--redis", redis_url, manual_clock=True).start()
    yield running
    running.stop()


@pytest.fixture
def contest(server):
    made = []

    def create(*rounds, entrants=("ada",), handed_in=True, **settings):
        made.append(HandedIn(server, *rounds, entrants=entrants, **settings))
        for name in entrants if handed_in else ():
            made[-1].hand_in(name, name)
        return made[-1]

    yield create
    for each in made:
        each.post("cancel")


def phase(hosted):
    return hosted.public().json()["phase"]


def exported(hosted):
    export = hosted.get("export").content
    assert audit(export).mismatches == []
    return json.loads(export)


@pytest.mark.parametrize(
    ("round_", "settings", "complaint"),
    [
        ({"memory_mib": 64}, {}, "`rounds[0].memory_mib` needs `hand_in = true`"),
        ({"live_scores": True}, {}, "`rounds[0].live_scores` needs `hand_in = true`"),
        (HAND_IN | {"seconds_per_drop": 0}, {}, "seconds_per_drop"),
        (HAND_IN, {"operations": ["view"]}, "must have set_cells and drop_rows"),
        (HAND_IN | {"live_scores": True}, {"frozen_rounds": 1}, "`frozen_rounds` takes in"),
    ],
)
def test_settings_that_do_not_fit_are_refused_by_name(contest, round_, settings, complaint):
    spec = {"name": "Bad", "rounds": [{"task": "customer_contacts"} | round_]} | settings
    assert complaint in contest().http.post("/tournaments", json=spec).json()["message"]


def test_round_closes_with_its_last_run_and_the_export_has_each_ones_figures(contest):
    hosted = contest({"drops": 2}, entrants=["ada", "bob"], handed_in=False)
    assert hosted.hand_in("ada", "first")["latest"]["hash"] == hash_of("first")
    first, second = hosted.start().take(), hosted.take()
    assert (first["seconds"], first["memory_mib"]) == (60, 2048)
    assert base64.b64decode(first["archive"]) == archive_of("first")
    assert hosted.take() is None
    hosted.report(first, trimming(first))
    assert phase(hosted) == "open"
    hosted.report(second, failure="time")
    assert phase(hosted) == "over"
    earned, failed = hosted.rows()["ada"]["scores"]
    assert earned > 0 == failed
    run = {"program": hash_of("first"), "seconds": 1.5, "memory_mib": 30}
    assert [each["run"] for each in exported(hosted)["episodes"]] == [run, run | {"failure": "time"}]


async def test_version_at_the_opening_plays_and_later_ones_wait_for_the_next_round(contest):
    hosted = contest({}, ONLINE, {}, entrants=["ada", "late"], handed_in=False)
    for text in ("replaced", "at the opening"):
        hosted.hand_in("ada", text)
    hosted.start()
    for text in ("later", "latest"):
        own = hosted.hand_in("ada", text)
    hosted.hand_in("late", "late")
    assert (own["playing"]["hash"], own["latest"]["hash"]) == (hash_of("at the opening"), hash_of("latest"))
    run = hosted.take()
    assert base64.b64decode(run["archive"]) == archive_of("at the opening")
    hosted.report(run)
    for name in ("ada", "late"):
        await hosted.play(name, TRIM_NAMES, SUBMIT)
    hosted.run_all()
    programs = [each.get("run", {}).get("program") for each in exported(hosted)["episodes"]]
    assert programs == [hash_of("at the opening"), None, None, hash_of("latest"), hash_of("late")]


def test_program_that_could_never_play_or_is_no_archive_is_refused(contest):
    assert "no round with `hand_in`" in contest(ONLINE, handed_in=False).send("ada", archive_of("")).text
    hosted = contest()
    assert "cannot be read as a zip" in hosted.send("ada", b"junk").text
    assert "too late" in hosted.start().send("ada", archive_of("")).text
    assert hosted.own("ada")["latest"]["hash"] == hash_of("ada")


def key_for(hosted, round_):
    episode = f"{hosted.id}.1.{round_}.1"
    signature = hmac.digest(secret_hash(hosted.tokens["ada"]).encode(), episode.encode(), "sha256")
    return f"t.{episode}.{signature[:16].hex()}"


async def test_entrant_gets_the_drop_neither_by_its_token_nor_by_the_key_that_it_can_work_out(
    contest, server
):
    hosted = contest(ONLINE, {"drops": 2}).start()
    assert (await hosted.play("ada", SUBMIT))[0]["observation"]["episode_key"] == key_for(hosted, 1)
    hosted.report(hosted.take())
    key = key_for(hosted, 2)
    async with Line(server) as line:
        assert (await line.reset(**hosted.entry("ada")))["code"] == "NO_OPEN_DROP"
        assert (await line.reset(resume=key))["message"].startswith("There is no episode")
    assert hosted.http.get("/state", params={"episode_key": key}).status_code == 404


def test_run_is_taken_over_once_its_lease_lapses_and_only_the_first_result_counts(contest, server):
    hosted = contest({"drops": 2}).start()
    lost, kept = hosted.take("killed"), hosted.take("alive")
    server.clock.advance(20)
    assert hosted.http.post("/runs/renew", json={"id": kept["id"]}).json() == {"wanted": True}
    assert hosted.take("other") is None
    server.clock.advance(20)
    assert hosted.take("other") == lost
    assert hosted.take("other") is None
    assert [(each["runner"], each["takes"]) for each in hosted.get("runs").json()["runs"]] == [
        ("other", 2),
        ("alive", 1),
    ]
    assert hosted.report(lost, trimming(lost))
    assert not hosted.report(lost, failure="crash")
    assert hosted.http.post("/runs/renew", json={"id": lost["id"]}).json() == {"wanted": False}
    hosted.report(kept)
    steps = exported(hosted)["episodes"][0]["steps"]
    assert [each["action"] for each in steps] == [*trimming(lost), SUBMIT]


def test_host_is_told_of_a_run_that_is_taken_again_and_again(contest, server):
    hosted = contest().start()
    told = []
    for _ in range(3):
        server.clock.advance(31)
        hosted.take("broken")
        told.append(" ".join(hosted.get("runs").json()["warnings"]))
    assert told[:2] == ["", ""]
    assert "ada's on drop 1. See the log of the runner broken" in told[2]
    hosted.do("close-round")
    assert hosted.get("runs").json()["warnings"] == []


def test_of_reports_that_race_one_is_played_whole(contest):
    hosted = contest().start()
    run = hosted.take()

    def edits(row):
        return [{"op": "set_cells", "cells": [[row, "name", "A"]]}, {"op": "drop_rows", "rows": [row + 10]}]

    with ThreadPoolExecutor(4) as threads:
        counted = list(threads.map(lambda row: hosted.report(run, edits(row), cause=str(row)), range(4)))
    assert counted.count(True) == 1
    steps = exported(hosted)["episodes"][0]["steps"]
    assert [each["action"] for each in steps] == [*edits(counted.index(True)), SUBMIT]


async def test_report_whose_worker_died_is_played_without_running_the_program_again(
    contest, server, redis_url
):
    hosted = contest().start()
    run = hosted.take()
    async with opened(redis_url) as redis:
        outcome = Outcome(RunRecord(program=run["program"], seconds=1, memory_mib=1), "")
        store = RunStore(redis)
        await store.report(await store.find(run["id"]), outcome, json.dumps(trimming(run)).encode(), "")
    server.clock.advance(31)
    assert hosted.take() is None
    assert exported(hosted)["episodes"][0]["grade"]["score"] > 0


async def test_round_waits_past_its_deadline_and_the_host_is_told(contest, server):
    hosted = contest().start()
    assert "no runner has one" in hosted.get("runs").json()["warnings"][0]
    async with hosted.feed() as feed:
        await next_event(feed)
        server.clock.advance(5000)
        told = (await next_event(feed))["tournament"]
    assert (told["phase"], told["overdue"]) == ("open", True)
    assert "past its deadline" in hosted.get("runs").json()["warnings"][0]
    hosted.run_all()
    assert not hosted.public().json()["overdue"]
    assert exported(hosted)["episodes"][0]["grade"]["score"] > 0


def test_host_may_close_a_round_with_runs_unfinished(contest):
    hosted = contest().start()
    run = hosted.take()
    hosted.do("close-round")
    assert not hosted.report(run, trimming(run))
    assert hosted.own("ada")["runs"][0]["status"] == "not_run"
    assert exported(hosted)["episodes"] == []


def test_result_that_comes_during_a_pause_counts_after_it(contest, server):
    hosted = contest({"drops": 2}).start()
    run = hosted.take()
    hosted.do("pause")
    assert hosted.take() is None
    assert hosted.report(run, trimming(run))
    server.clock.advance(31)
    hosted.do("resume")
    hosted.run_all()
    assert min(hosted.rows()["ada"]["scores"]) > 0


def test_disqualified_program_is_not_run_until_it_is_reinstated(contest):
    hosted = contest(entrants=["ada", "bob"]).start()
    hosted.do("disqualify", name="ada")
    run = hosted.take()
    assert run["program"] == hash_of("bob")
    hosted.do("reinstate", name="ada")
    hosted.report(run)
    hosted.run_all()
    assert hosted.rows()["ada"]["score"] > 0


def test_edits_past_a_cap_of_the_round_are_refused_with_the_cause(contest):
    hosted = contest({"max_edits": 1}).start()
    hosted.run_all()
    assert "Edits left: 1 of 1" in hosted.get("runs").json()["runs"][0]["cause"]
    episode = exported(hosted)["episodes"][0]
    assert (episode["run"]["failure"], episode["grade"]["score"]) == ("refused", 0)


@pytest.mark.slow
def test_edits_past_the_servers_storage_budget_do_not_hold_up_the_round(start_server):
    hosted = HandedIn(start_server("--max-episode-mib", "0.001"), entrants=["ada"])
    hosted.hand_in("ada")
    run = hosted.start().take()
    cells = [[row[0], "name", f"{row[0]:0900}"] for row in run["tables"][0]["rows"]]
    hosted.report(run, [{"op": "set_cells", "cells": cells}])
    assert "--max-episode-mib" in hosted.get("runs").json()["runs"][0]["cause"]
    assert exported(hosted)["episodes"][0]["run"]["failure"] == "refused"


@pytest.mark.slow
def test_entrant_whose_storage_is_spent_does_not_hold_up_a_warm_up(start_server):
    hosted = HandedIn(
        start_server("--max-entrant-mib", "0.001"), WARMUP | {"rows": 10}, entrants=["ada"]
    ).start()
    for version in range(15):
        hosted.hand_in("ada", str(version))
        run = hosted.take()
        hosted.report(run, trimming(run))
    assert "--max-entrant-mib" in hosted.own("ada")["runs"][0]["cause"]
    assert hosted.take() is None


async def test_warm_up_plays_each_new_version_within_its_attempts(contest, server):
    hosted = contest(WARMUP | {"attempts": 2}).start()
    first = hosted.take()
    for text in ("skipped", "second"):
        hosted.hand_in("ada", text)
    assert hosted.take() is None
    hosted.report(first)
    second = hosted.take()
    assert second["program"] == hash_of("second")
    hosted.report(second, trimming(second))
    assert hosted.hand_in("ada", "second")["notes"] == []
    assert "used your attempts" in hosted.hand_in("ada", "third")["notes"][0]
    assert hosted.take() is None
    assert (
        hosted.own("ada")["runs"][0]["score"]
        == hosted.public("leaderboard").json()["standings"][0]["score"]
        > 0
    )
    assert phase(hosted) == "open"
    server.clock.advance(600)
    await hosted.until(phase="over")
    assert [each.get("attempt", 1) for each in exported(hosted)["episodes"]] == [1, 2]


@pytest.mark.parametrize(
    ("round_", "is_shown"), [(WARMUP, True), ({}, False), (WARMUP | {"task": "shops"}, False)]
)
def test_entrant_sees_output_only_in_a_warm_up_on_a_public_task(contest, server, round_, is_shown):
    import_shops(server, "shops", 20)
    hosted = contest(round_).start()
    hosted.report(hosted.take(), failure="files", cause="a secret cell", output="a secret row")
    run = hosted.own("ada")["runs"][0]
    assert (run["status"], run["record"]["failure"]) == ("failed", "files")
    assert json.dumps(run).count("a secret") == (2 if is_shown else 0)
    assert hosted.get("runs", entrant="ada").text.count("a secret") == 2
    hosted.post("close-round")
    assert "a secret" not in json.dumps(exported(hosted))


@pytest.mark.parametrize("is_live", [True, False])
async def test_true_scores_are_out_during_the_round_only_if_the_host_chose_so(contest, is_live):
    hosted = contest({"live_scores": is_live}, entrants=["ada", "bob"]).start()
    run = hosted.take()
    async with hosted.feed() as feed:
        await next_event(feed)
        hosted.report(run, trimming(run))
        hosted.do("announcements", text="That is all.")
        events = [await next_event(feed)]
        while events[-1]["type"] != "announcement":
            events.append(await next_event(feed))
    progress = [each["progress"] for each in events if "progress" in each][-1]
    pushed = [each["standings"]["standings"][0]["score"] for each in events if "standings" in each]
    true = hosted.get("standings", view="host").json()["standings"][0]["score"]
    assert progress["done"]
    assert true > 0
    assert pushed == ([true] if is_live else [])
    assert (progress.get("score"), hosted.rows()["ada"]["score"]) == ((true, true) if is_live else (None, 0))


def test_revoked_runner_token_takes_nothing(contest):
    http = contest().http
    token = http.post("/runner-tokens", json={"name": "box"}).json()["token"]
    take = {"url": "/runs/take", "json": {"name": "box"}, "headers": bearer(token)}
    assert http.post(**take).json() == {"run": None}
    assert http.post("/runner-tokens/revoke", json={"name": "box"}).json() == {"names": []}
    assert http.post(**take).status_code == 401


def test_report_may_hold_nothing_but_edits(contest):
    hosted = contest().start()
    with pytest.raises(AssertionError, match="only `set_cells` and `drop_rows`"):
        hosted.report(hosted.take(), [TRIM_NAMES])


async def test_deleting_erases_the_programs_and_the_queue(contest, redis_url):
    hosted = contest({"drops": 2}).start()
    hosted.report(hosted.take(), output="printed")
    run = hosted.take()
    hosted.do("cancel")
    hosted.http.delete(f"/tournaments/{hosted.id}").raise_for_status()
    assert not hosted.report(run)
    async with opened(redis_url) as redis:
        assert [key async for page in redis.scan(TournamentKeys(hosted.id).pattern()) for key in page] == []


@pytest.mark.parametrize(
    ("forged", "complaint"),
    [
        (None, "has a `run` if its round has `hand_in`"),
        ({"program": "0" * 64}, "another program"),
        ({"failure": "crash"}, "has edits, though its program failed"),
        ({"seconds": 61}, "went past the round's time"),
    ],
)
def test_audit_finds_a_run_that_does_not_fit_its_episode(contest, forged, complaint):
    hosted = contest({"drops": 2}).start()
    hosted.run_all()
    export = exported(hosted)
    export["episodes"][1]["run"] = forged and export["episodes"][1]["run"] | forged
    assert complaint in audit(json.dumps(export).encode()).mismatches[0]
