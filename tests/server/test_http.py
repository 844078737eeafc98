import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest
from redis import Redis
from starlette.testclient import TestClient

from arena import Local, load_agent
from arena.episode.profiles import PROFILES
from arena.server.app import create_app
from arena.server.settings import Settings
from arena.store.embedded.process import embedded_redis
from tests.wire import CASE_NAMES, SUBMIT, TRIM_NAMES, Hosted, Line

CONTACTS = {"task": "customer_contacts", "seed": 7, "profile": "native"}
VIEW = {"op": "view", "limit": 1}


class Stranger:
    """A caller that keeps no cookies. Each call returns the body of the reply."""

    def __init__(self, http):
        self.http = http

    def call(self, method, path, **request):
        self.http.cookies.clear()
        return self.http.request(method, path, **request).json()

    def post(self, path, **body):
        return self.call("POST", path, json=body)

    def get(self, path, **query):
        return self.call("GET", path, params=query)

    def reset(self, **fields):
        return self.post("/reset", **CONTACTS | fields)["observation"]

    def step(self, action, **caller):
        return self.post("/step", action=action, **caller)


@pytest.fixture(scope="module")
def connection(server):
    with httpx.Client(base_url=server.url, timeout=60) as http:
        yield http


@pytest.fixture
def api(connection):
    return Stranger(connection)


@pytest.fixture(scope="module")
def redis_url(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("redis"), say=print) as url:
        yield url


def worker(redis_url, **settings):
    return TestClient(create_app(Settings(redis_url=redis_url, host_token_hash="", **settings)))


def curl(server, path, *arguments):
    command = ["curl", "-fsS", "--noproxy", "*", *arguments, server.url + path]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_curl_plays_the_workbench_by_session_id(server):
    post = ("-X", "POST", "-H", "Content-Type: application/json", "-d")
    fill = {"action_type": "fill_missing", "params": {"column": "age", "strategy": "median"}}
    dealt = curl(server, "/reset", *post, '{"task_id":"easy_001","session_id":"demo"}')
    filled = curl(server, "/step", *post, json.dumps({"session_id": "demo", "action": fill}, indent=2))
    end = curl(server, "/step", *post, '{"session_id":"demo","action":{"action_type":"submit","params":{}}}')
    assert dealt["observation"]["column_schema"]["age"]["null_count"] > 0
    assert filled["observation"]["column_schema"]["age"]["null_count"] == 0
    assert "grade" not in filled["info"]
    assert end["done"]
    assert end["info"]["grade"]["final_score"] == end["observation"]["grade"]["score"]


def test_callers_with_no_name_share_the_default_session_on_loopback(api):
    dealt = api.call("POST", "/reset")["observation"]
    assert api.step(VIEW)["observation"]["episode_key"] == dealt["episode_key"]
    assert api.get("/state")["step_count"] == 1


@pytest.mark.slow
def test_without_a_default_session_a_caller_is_told_what_to_send(start_server):
    server = start_server(env={"ARENA_SINGLE_USER": "0"})
    with httpx.Client(base_url=server.url) as browser:
        assert browser.post("/reset").status_code == 200
        refusal = httpx.post(f"{server.url}/step", json={"action": VIEW})
        assert browser.post("/step", json={"action": VIEW}).json()["observation"]["step_count"] == 1
    assert (refusal.status_code, refusal.json()["code"]) == (404, "NO_EPISODE")
    assert all(word in refusal.json()["message"] for word in ("episode_key", "session_id", "cookie"))


def test_one_callers_reset_leaves_every_other_game_alone(server, api):
    with httpx.Client(base_url=server.url) as browser:
        browser.post("/reset", json=CONTACTS)
        api.reset(episode_id="default")
        browser.post("/reset", json=CONTACTS | {"episode_id": "cookie"})
        names = ["default", "{a}:b\r\n*", "null", "é" * 255]
        keys = [api.reset(session_id=name, episode_id=name)["episode_key"] for name in names]
        api.post("/reset", resume=keys[0])
        assert browser.get("/state").json()["episode_id"] == "cookie"
    assert [api.get("/state", session_id=name)["episode_key"] for name in names] == keys
    assert api.get("/state")["episode_key"] not in keys


def test_unknown_name_is_an_error_and_not_the_default_or_a_fresh_episode(api):
    api.reset()
    assert api.step(VIEW, session_id="never reset")["code"] == "NO_EPISODE"
    assert api.step(VIEW, episode_key="p.0")["code"] == "NO_EPISODE"


def test_action_may_be_bare_and_fields_may_be_in_the_query(api):
    dealt = api.call("POST", "/reset?task_id=customer_contacts&seed=7&rows=20&session_id=q")["observation"]
    assert dealt["fingerprint"] == api.reset(rows=20)["fingerprint"]
    replies = [
        api.post("/step?session_id=q", **CASE_NAMES),
        api.post("/step", **TRIM_NAMES, session_id="q", timeout_s=5),
        api.post("/step?session_id=q&step=3", action=VIEW | {"metadata": {}}),
        api.post("/step", action=[0, 0, 0, 0, 0], session_id="q"),
    ]
    assert [reply["observation"]["result"]["ok"] for reply in replies] == [True] * 4
    assert replies[-1]["observation"]["step_count"] == 4


def test_repeated_step_is_applied_once_and_none_counts_after_the_end(api):
    key = api.reset()["episode_key"]
    assert api.step(SUBMIT, episode_key=key, step=1) == api.step(SUBMIT, episode_key=key, step=1)
    assert api.step(CASE_NAMES, episode_key=key)["code"] == "EPISODE_OVER"
    assert api.get("/grader", episode_key=key)["score"] == 0


@pytest.mark.parametrize(
    ("path", "body", "status", "hint"),
    [
        ("/step", b"", 422, "needs an action"),
        ("/step", b'{"action": null}', 422, "needs an action"),
        ("/step", b"[1]", 422, "object"),
        ("/step", b'{"action": {"value": NaN}}', 400, "NaN"),
        ("/step", b'{"action": {"op": "view"}, "session_id": 5}', 422, "session_id"),
        ("/step", b" " * (2**24 + 1), 413, "16 MiB"),
        ("/step/eazy", b'{"op": "view"}', 422, "There is no task"),
        ("/reset?seed=-1", b"", 422, "seed"),
        ("/reset?rows=many", b"", 422, "rows"),
        ("/reset", b'{"task_id": "sales"}', 422, "sales_transactions"),
        ("/baseline", b'{"task": "nope"}', 422, "There is no task"),
        ("/session/create", b'{"rows": 1000000000000}', 422, "rows"),
    ],
    ids=range(12),
)
def test_bad_request_names_its_cause_and_costs_neither_step_nor_episode(api, path, body, status, hint):
    key = api.reset(session_id="careful")["episode_key"]
    reply = api.http.post(f"{path}{'&' if '?' in path else '?'}session_id=careful", content=body)
    assert reply.status_code == status
    assert hint in reply.json()["message"]
    state = api.get("/state", session_id="careful")
    assert (state["episode_key"], state["step_count"]) == (key, 0)


async def test_episode_moves_between_http_and_the_socket(server, api):
    key = api.reset(session_id="mover")["episode_key"]
    api.step(TRIM_NAMES, session_id="mover")
    async with Line(server) as line:
        await line.reset(resume=key)
        cased = await line.step(CASE_NAMES)
        assert api.get("/state", session_id="mover")["tables"] == cased["observation"]["tables"]
        await line.step(VIEW)
        assert api.step(VIEW, session_id="mover")["observation"]["step_count"] == 4
        assert (await line.step(SUBMIT))["observation"]["step_count"] == 5
        other = (await line.reset(**CONTACTS))["observation"]["episode_key"]
    api.post("/reset", resume=other, session_id="mover")
    assert api.post("/reset?resume=true", session_id="mover")["observation"]["episode_key"] == other


def test_any_worker_serves_any_call(redis_url):
    with worker(redis_url) as one, worker(redis_url) as other:
        workers = [Stranger(one), Stranger(other)]
        workers[0].reset(session_id="roaming")
        replies = [workers[turn % 2].step(VIEW, session_id="roaming") for turn in range(1, 6)]
    assert [reply["observation"]["step_count"] for reply in replies] == [1, 2, 3, 4, 5]


async def test_steps_that_race_over_http_each_get_their_own_number(server, api):
    body = {"action": VIEW, "episode_key": api.reset()["episode_key"]}
    async with httpx.AsyncClient(base_url=server.url, timeout=60) as http:
        replies = await asyncio.gather(*(http.post("/step", json=body) for _ in range(8)))
    assert sorted(reply.json()["observation"]["step_count"] for reply in replies) == list(range(1, 9))


def test_step_does_not_read_the_log_again(redis_url):
    with worker(redis_url) as http, Redis.from_url(redis_url) as redis:
        api = Stranger(http)
        api.reset(session_id="cached")
        redis.config_resetstat()
        assert [api.step(VIEW, session_id="cached")["done"] for _ in range(3)] == [False] * 3
        assert {"cmdstat_rpush", "cmdstat_lrange"} & set(redis.info("commandstats")) == {"cmdstat_rpush"}


def test_names_expire_with_their_episodes_and_steps_renew_both(redis_url):
    with worker(redis_url, practice_lifetime_s=1000) as http, Redis.from_url(redis_url) as redis:
        redis.flushall()
        api = Stranger(http)
        caller = {"session_id": api.post("/session/create")["session_id"], "agent": "ada"}
        api.post("/reset", **caller)
        keys = redis.keys()
        assert sorted(key.split(b":")[1] for key in keys) == [b"practice", b"session", b"shared"]
        assert all(0 < redis.ttl(key) <= 1000 for key in keys)
        for key in keys:
            redis.expire(key, 300)
        api.step(VIEW, **caller)
        assert all(redis.ttl(key) > 300 for key in keys)
        redis.delete(*redis.keys("arena:practice:*"))
        assert api.step(VIEW, **caller)["code"] == "NO_EPISODE"
        assert api.get(f"/session/{caller['session_id']}/scoreboard")["scoreboard"] == []


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
async def test_difficulty_names_a_gym_task_in_a_path_and_an_analyst_task_elsewhere(server, api, level):
    assert api.post(f"/reset/{level}")["observation"]["task"] == f"gym_{level}"
    for field in ("task", "task_id", "difficulty"):
        assert api.post("/reset", **{field: level})["observation"]["task"] == f"analyst_{level}"
    async with Line(server) as line:
        assert (await line.reset(task_name=level))["observation"]["task"] == f"analyst_{level}"


def test_step_on_a_task_reaches_the_callers_episode_on_that_task(api):
    easy, _ = (api.post(f"/reset/{name}", session_id="two")["observation"] for name in ("easy", "gym_hard@1"))
    dropping = {"action_type": "drop_duplicates", "session_id": "two"}
    assert api.post("/step/easy", **dropping)["observation"]["episode_key"] == easy["episode_key"]
    assert api.get("/state/hard", session_id="two")["step_count"] == 0
    assert api.post("/step/medium", **dropping)["code"] == "NO_EPISODE"
    assert api.post("/step/hard", **dropping, episode_key=easy["episode_key"])["code"] == "CONFLICT"


def test_grader_gives_the_analyst_field_accuracy_and_others_the_score(api):
    api.post("/reset", task="easy", seed=1, session_id="analyst")
    cells = [cell for row in api.get("/state", session_id="analyst")["dataset"] for cell in row.values()]
    before = api.get("/grader", session_id="analyst")
    api.step({"action_type": "fill_missing"}, session_id="analyst")
    assert before["score"] == pytest.approx(1 - cells.count(None) / len(cells))
    assert api.post("/grader", session_id="analyst")["score"] == 1
    api.reset(session_id="native")
    reward = api.step(CASE_NAMES, session_id="native")["reward"]
    assert 0 < api.get("/grader", session_id="native")["score"] == pytest.approx(reward)


def test_baseline_is_the_rules_agent_and_disturbs_no_episode(api):
    key = api.reset()["episode_key"]
    played = Local().play(load_agent("rules"), "sales_transactions", seed=3).observation
    reported = api.get("/baseline", task="sales_transactions", seed=3)
    assert reported["episodes"][0]["grade"] == played["grade"]
    assert list(api.post("/baseline")["scores"]) == ["analyst_easy", "analyst_medium", "analyst_hard"]
    assert api.get("/state")["episode_key"] == key


def graded(document):
    text = json.dumps(document)
    return any(word in text for word in ('"grade"', '"error_drop"', '"accuracy"'))


@pytest.mark.parametrize("profile", PROFILES)
def test_checks_feedback_keeps_the_grade_back_until_the_end(api, profile):
    caller = {"episode_key": api.reset(profile=profile, feedback="checks")["episode_key"]}
    assert not graded([api.step(CASE_NAMES, **caller), api.get("/state", **caller)])
    assert api.get("/grader", **caller)["code"] == "CONFLICT"
    assert graded(api.step(SUBMIT, **caller)["info"])
    assert api.get("/grader", **caller)["score"] > 0


def test_tournament_is_played_by_key_alone_and_never_shows_its_grade(server, api):
    hosted = Hosted(server, entrants=["ada"]).start()
    practice = api.reset()["episode_key"]
    opening = api.http.post("/reset", json=hosted.entry("ada"))
    caller = {"episode_key": opening.json()["observation"]["episode_key"]}
    assert "set-cookie" not in opening.headers
    assert api.http.post("/step", json=VIEW).json()["code"] == "NO_EPISODE"
    api.post("/reset", **hosted.entry("ada"))
    assert api.step(VIEW)["code"] == "NO_EPISODE"
    assert api.get("/state", episode_key=practice)["step_count"] == 0
    api.reset(session_id="contest")
    api.post("/reset", **hosted.entry("ada"), session_id="contest")
    api.post("/reset", **caller, session_id="contest")
    assert api.step(VIEW, session_id="contest")["code"] == "NO_EPISODE"
    for action in (CASE_NAMES, SUBMIT):
        reply = api.step(action, **caller)
        assert not graded([reply, api.get("/state", **caller)])
        assert api.get("/grader", **caller)["code"] == "CONFLICT"
    assert reply["done"]
    assert hosted.rows()["ada"]["score"] > 0


def test_key_that_a_worker_remembers_ends_with_its_token(server, api):
    hosted = Hosted(server, entrants=["ada"]).start()
    key = api.post("/reset", **hosted.entry("ada"))["observation"]["episode_key"]
    assert api.step(VIEW, episode_key=key)["observation"]["step_count"] == 1
    hosted.post("replace-token", name="ada").raise_for_status()
    assert (
        api.step(VIEW, episode_key=key)["code"]
        == api.get("/state", episode_key=key)["code"]
        == "UNAUTHORIZED"
    )


def test_agents_on_a_shared_seed_get_their_own_episodes_and_one_scoreboard(api):
    session = api.post("/session/create", task="customer_contacts", profile="native")
    caller = {"session_id": session["session_id"]}
    dealt = [api.post("/reset", **caller, agent_id=name)["observation"] for name in ("ada", "bo", "cy")]
    assert {each["fingerprint"] for each in dealt} == {api.reset(seed=session["seed"])["fingerprint"]}
    reward = api.step(CASE_NAMES, **caller, agent="bo")["reward"]
    api.step(SUBMIT, episode_key=dealt[0]["episode_key"])
    api.post("/reset", **caller, agent="bo")
    board = api.get(f"/session/{session['session_id']}/scoreboard")
    assert [(r["rank"], r["agent"], r["attempt"], r["done"], r["score"]) for r in board["scoreboard"]] == [
        (1, "bo", 1, False, pytest.approx(reward)),
        (2, "ada", 1, True, 0),
        (2, "cy", 1, False, 0),
        (2, "bo", 2, False, 0),
    ]
    assert not any(each["episode_key"] in json.dumps(board) for each in dealt)


def test_shared_session_keeps_its_terms_and_its_unfinished_grades(api):
    caller = {"session_id": api.post("/session/create", seed=5, feedback="checks")["session_id"]}
    for other in ({"seed": 6}, {"task": "gym_hard"}, {"feedback": "truth"}):
        assert api.post("/reset", **caller, **other)["code"] == "CONFLICT"
    assert api.post("/reset/easy", **caller, seed=5)["observation"]["seed"] == 5
    assert "`agent`" in api.step(VIEW, **caller)["message"]
    (row,) = api.get(f"/session/{caller['session_id']}/scoreboard")["scoreboard"]
    assert (row["rank"], row["score"]) == (None, None)
    assert api.post("/reset", session_id="shared-" + "0" * 24)["code"] == "NOT_FOUND"


def test_private_task_is_out_of_reach_of_every_route(redis_url, tmp_path):
    shop = Path(__file__).parents[1] / "drops" / "shop.toml"
    (tmp_path / "shop.toml").write_text("private = true\n" + shop.read_text())
    with worker(redis_url, task_folders=(tmp_path,)) as http:
        api = Stranger(http)
        for path in ("/reset", "/reset/shop", "/baseline", "/session/create"):
            assert api.post(path, task="shop")["code"] == "UNAUTHORIZED"
        assert "shop" not in {each["task"] for each in api.post("/clean_arena/tasks", split="test")["tasks"]}
