"""Every route, as nobody, an entrant, a rival, a runner and the host, in each phase of a tournament."""

import asyncio
import re

import httpx
import pytest
from starlette.routing import Mount, Route
from websockets.asyncio.client import connect

from arena.drops.importing import save_task, task_from_pair
from arena.drops.tasks.spec import Pair, Sheet
from arena.server.app import create_app
from arena.server.settings import Settings
from tests.servers import Server
from tests.wire import SUBMIT, TRIM_NAMES, Hosted, Line, bearer, next_event

PRACTICE = "sesame"
SERIES = "course"
CONTACTS = {"task": "customer_contacts", "seed": 1}
T = "/tournaments/{id}"
MOVES = """entrants roster join-code join-code/withdraw replace-token disqualify reinstate schedule start
pause resume extend close-round reveal cancel amendments/preview amendments announcements listing rename
erase-name roster/file"""

# anyone: it answers all. board: and `?view=host` only the host. practice: those with the practice token.
# key: only for an episode's key or name. published: anyone once it is over. code: with the join code.
RULES = {
    "anyone": f"""GET /health, GET /metrics, GET /metadata, GET /schema, GET /openapi.json, GET /tasks, GET /,
        GET /web, GET /web/operations, GET /static, GET /list_environments, GET /{{env}}/splits,
        POST /{{env}}/tasks, POST /{{env}}/num_tasks, POST /{{env}}/task, POST /{{env}}/task_range,
        GET /tournaments, GET {T}, GET {T}/history, GET {T}/announcements, GET {T}/leaderboard,
        GET /host, GET {T}/host, GET /series/{{id}},
        GET /series/{{id}}/standings, GET /series/{{id}}/standings.csv,
        GET /series/{{id}}/standings.parquet, GET {T}/feed, GET {T}/board, GET {T}/replay""",
    "board": f"""GET {T}/standings, GET {T}/standings.csv, GET {T}/standings.parquet, GET {T}/head-to-head,
        GET {T}/one-against-all""",
    "practice": """POST /reset, POST /reset/{task}, GET /baseline, POST /baseline, POST /session/create,
        POST /mcp, WS /ws""",
    "key": """POST /step, POST /step/{task}, GET /state, GET /state/{task}, GET /download, POST /download,
        GET /grader, POST /grader, POST /web/sheet, POST /web/review,
        GET /session/{session_id}/scoreboard""",
    "published": f"""GET {T}/seeds, GET {T}/episodes.jsonl, GET {T}/export, GET {T}/replays,
        GET {T}/replays/scene""",
    "code": f"POST {T}/join",
    "entrant": f"GET {T}/attempts, GET {T}/program",
    "program": f"POST {T}/program",
    "runner": "POST /runs/take, POST /runs/renew, POST /runs/report",
    "host_reads": "GET /runner-tokens",
    "feed": f"WS {T}/feed",
    "host": ", ".join(
        [
            "POST /tournaments",
            "POST /tasks",
            "POST /tasks/import",
            "DELETE /series/{id}",
            f"DELETE {T}",
            f"GET {T}/entrants",
            f"GET {T}/runs",
            "POST /runner-tokens",
            "POST /runner-tokens/revoke",
            *(f"POST {T}/{move}" for move in MOVES.split()),
        ]
    ),
}
TABLE = {route.strip(): rule for rule, routes in RULES.items() for route in routes.split(",")}
PHASES = ["waiting", "open", "paused", "frozen", "over", "over and private", "cancelled"]
# To whom the seeds, the truth and the actions are open.
PUBLISHED = {
    "frozen": {"host"},
    "over": {"nobody", "entrant", "rival", "runner", "host"},
    "over and private": {"host"},
    "cancelled": {"host"},
}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    clean = [[f"Name {n}", str(n)] for n in range(20)]
    pair = Pair(Sheet(["name", "size"], [[" name 0", "0"], *clean[1:]]), Sheet(["name", "size"], clean))
    save_task(task_from_pair("secret", pair), folder / "tasks")
    running = Server(
        folder, "--tasks", folder / "tasks", "--practice-token", PRACTICE, "--no-single-user"
    ).start()
    yield running
    running.stop()


@pytest.fixture(scope="module")
def client(guarded):
    with httpx.Client(base_url=guarded.url, timeout=60) as client:
        yield client


@pytest.fixture
def http(client):
    client.cookies.clear()
    return client


def test_every_route_has_a_row():
    served = set()
    for route in create_app(Settings(redis_url="", host_token_hash="")).routes:
        methods = route.methods if isinstance(route, Route) else {"GET" if isinstance(route, Mount) else "WS"}
        served |= {f"{method} {route.path}" for method in methods - {"HEAD"}}
    assert served == set(TABLE)


async def brought_to(server, phase):
    task = "secret" if "private" in phase else "customer_contacts"
    Hosted(server, series=SERIES)
    hosted = Hosted(server, {"task": task}, entrants=["entrant", "rival"], frozen_rounds=1, join_code=True)
    if phase != "waiting":
        await hosted.start().play("entrant", TRIM_NAMES, SUBMIT)
    if phase in ("paused", "cancelled"):
        hosted.do("pause" if phase == "paused" else "cancel")
    elif phase not in ("waiting", "open"):
        hosted.do("close-round")
    if phase.startswith("over"):
        hosted.do("reveal")
    assert hosted.get().json()["phase"] == phase.split()[0]
    return hosted


def fields_for(route, rule, hosted):
    """All that a stranger could know of the entrant's episode."""
    label = f"{hosted.id}.1.1.1"
    if route in ("POST /web/sheet", "POST /web/review"):
        return {"episode_key": f"t.{label}.{'0' * 32}"}
    if route.endswith("/one-against-all"):
        return {"entrant": "entrant"}
    if route.endswith("/scene"):
        return {"entrant": "entrant", "round": 1, "drop": 1, "step": 1}
    return {
        "anyone": {"split": "test", "index": 0},
        "practice": CONTACTS,
        "key": {"episode_key": f"t.{label}.{'0' * 32}", "session_id": label, "op": "view"},
        "published": {"entrant": "entrant", "round": 1, "drop": 1},
        "code": {"name": "newcomer", "code": "2222-2222-2222"},
    }.get(rule, {})


async def status_of(http, route, hosted, headers, fields):
    method, pattern = route.split()
    names = {"id": hosted.id, "env": "clean_arena", "task": "customer_contacts", "session_id": hosted.id}
    path = (
        pattern.replace("/series/{id}", f"/series/{SERIES}")
        .format(**names)
        .replace("/static", "/static/dom.js")
    )
    if method == "WS":
        async with connect(hosted.server.ws_url + path, additional_headers=headers, proxy=None) as socket:
            if path == "/ws":
                await socket.send('{"type": "reset"}')
            return 401 if (await next_event(socket)).get("data", {}).get("code") == "UNAUTHORIZED" else 200
    if path == "/mcp":
        return 401 if "practice token" in mcp_begin(http, headers) else 200
    asked = {"params": fields} if method == "GET" else {"json": fields}
    http.cookies.clear()
    with http.stream(method, path, headers=headers, **asked) as response:
        if not path.endswith("/feed"):
            response.read()
        return response.status_code


def mcp_begin(http, headers):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "begin", "arguments": CONTACTS},
    }
    return http.post("/mcp", json=call, headers=headers | {"Mcp-Session-Id": f"mcp-{'1' * 48}"}).text


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.slow
async def test_each_route_lets_in_whom_its_row_says(guarded, http, phase):
    hosted = await brought_to(guarded, phase)
    tokens = hosted.tokens | {"host": guarded.host_token}
    tokens["runner"] = hosted.http.post("/runner-tokens", json={"name": "runner"}).json()["token"]
    wrong = []
    for who, headers in {"nobody": {}, **{name: bearer(token) for name, token in tokens.items()}}.items():
        hosts_alone = {200} if who == "host" else {401}
        for route, rule in TABLE.items():
            if phase != "open" and T not in route and rule != "key":
                continue
            expected = {
                "practice": hosts_alone,
                "key": {401, 404},
                "published": {200} if who in PUBLISHED.get(phase, ()) else {401, 409},
                "code": {401, 409},
                "entrant": {200} if who in ("entrant", "rival") else {401},
                "program": {409} if who in ("entrant", "rival") else {401},
                "runner": {422} if who in ("host", "runner") else {401},
                "host_reads": hosts_alone,
                # With an id that names nothing, so that the host moves nothing: it gets past the guard.
                "host": {404, 422} if who == "host" else {401},
            }.get(rule, {200})
            asked = route.replace("{id}", "0" * 12) if (rule, who) == ("host", "host") else route
            fields = fields_for(route, rule, hosted)
            status = await status_of(http, asked, hosted, headers, fields)
            wrong += [] if status in expected else [(who, route, status)]
            if (
                rule == "board"
                and await status_of(http, route, hosted, headers, fields | {"view": "host"})
                not in hosts_alone
            ):
                wrong.append((who, route, "view=host"))
    assert wrong == []
    assert hosted.get().json()["phase"] == phase.split()[0]


async def test_frozen_score_reaches_only_the_host(guarded):
    hosted = await brought_to(guarded, "frozen")
    true = hosted.get("standings", view="host").json()["standings"][0]["score"]
    assert true > 0
    async with hosted.feed(since=0) as feed, hosted.feed() as fresh:
        heard = [await next_event(fresh), await next_event(feed)]
        while heard[-1]["cursor"] != heard[0]["cursor"]:
            heard.append(await next_event(feed))
    texts = [
        hosted.public(path).text for path in ("", "standings", "standings.csv", "head-to-head", "history")
    ]
    assert [text for text in [*texts, *map(str, heard)] if str(true)[:8] in text] == []


async def test_own_key_gives_an_entrant_no_grade_no_fork_and_no_sheet_and_a_rival_cannot_bend_it(
    guarded, http
):
    hosted = Hosted(guarded, entrants=["entrant", "rival"]).start()
    keys = [(await hosted.play(name))[0]["observation"]["episode_key"] for name in ("entrant", "rival")]
    own = {"episode_key": keys[0]}
    assert http.post("/grader", json=own).status_code == 409
    assert http.post("/web/sheet", json=own).status_code == 401
    assert http.post("/web/review", json=own).status_code == 401
    assert http.post("/reset", json={"fork": keys[0], "practice_token": PRACTICE}).status_code == 404
    assert not {"grade", "seed"} & set(http.get("/state", params=own).json())
    bent = keys[0].rpartition(".")[0] + "." + keys[1].rpartition(".")[2]
    assert http.get("/state", params={"episode_key": bent}).status_code == 404


async def test_private_task_cannot_be_practised_even_by_the_host(guarded, http):
    for path in ("/reset", "/reset/secret", "/baseline", "/session/create"):
        response = http.post(path, json={"task": "secret"}, headers=bearer(guarded.host_token))
        assert "private" in response.json()["message"]


async def test_practice_token_goes_in_a_header_or_a_reset_and_a_key_is_enough_to_go_on(guarded, http):
    for path in ("/reset", "/baseline", "/session/create"):
        assert http.post(path, json=CONTACTS | {"practice_token": "wrong"}).status_code == 401
        assert http.post(path, json=CONTACTS | {"practice_token": PRACTICE}).is_success
        assert http.post(path, json=CONTACTS, headers=bearer(PRACTICE)).is_success
    shared = http.post("/session/create", headers=bearer(PRACTICE)).json()["session_id"]
    assert http.post("/reset", json={"session_id": shared, "agent": "a"}).status_code == 401
    assert "practice token" not in mcp_begin(http, bearer(PRACTICE))
    async with Line(guarded) as line:
        key = (await line.reset(**CONTACTS, practice_token=PRACTICE))["observation"]["episode_key"]
    async with Line(guarded) as line:
        assert (await line.reset(fork=key))["code"] == "UNAUTHORIZED"
        await line.reset(resume=key)
        assert (await line.step(SUBMIT))["done"]
    assert http.post("/tournaments", json={"practice_token": guarded.host_token}).status_code == 401


@pytest.mark.parametrize(
    "page",
    [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_page_of_another_site_drives_neither_a_cookie_nor_the_default_session(server, page):
    with httpx.Client(base_url=server.url, timeout=60, verify=False) as browser:
        assert "samesite=strict" in browser.post("/reset", json=CONTACTS).headers["set-cookie"].lower()
        for path in ("/step?op=submit", "/reset", "/grader"):
            assert browser.post(path, headers=page).status_code == 403
        own = browser.post("/step", json=TRIM_NAMES, headers={"Origin": server.url})
        assert own.json()["observation"]["step_count"] == 1


def test_name_that_was_pointed_at_loopback_has_no_default_session(server):
    httpx.post(f"{server.url}/reset", json=CONTACTS, verify=False)
    statuses = [
        httpx.get(f"{server.url}/state", headers={"Host": host}, verify=False).status_code
        for host in ("elsewhere.test:8000", "localhost:8000", "[::1]:8000")
    ]
    assert statuses == [404, 200, 200]


def test_pages_allow_only_their_own_scripts(http):
    for path in ("/", "/web", "/tournaments/1/board", "/tournaments/1/replay", "/static/index.html"):
        response = http.get(path)
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]
        assert not re.search(r"unsafe|\*", response.headers["Content-Security-Policy"])


async def test_no_id_and_no_upload_names_a_path(guarded, http):
    token, host = guarded.data_dir / "host-token", bearer(guarded.host_token)
    table = {"name": "t", "columns": [{"name": "a"}]}
    vocabulary = {"name": "a", "generate": {"kind": "choice", "values": {"vocabulary": "people.first_names"}}}
    for task in (str(token), "../tasks/secret", str(guarded.log.parent / "tasks/secret.toml")):
        assert "There is no task" in http.post("/reset", json={"task": task}, headers=host).json()["message"]
    for upload in (
        {"id": "../up", "tables": [table]},
        {"id": "up", "tables": [table | {"pair": {"dirty": str(token), "truth": str(token)}}]},
        {"id": "up", "tables": [table | {"columns": [vocabulary]}]},
    ):
        assert "Expected" in http.post("/tasks", json=upload, headers=host).json()["message"]
    reader, writer = await asyncio.open_connection("127.0.0.1", guarded.port)
    writer.write(b"GET /static/../__init__.py HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b" 404 " in await reader.readline()
    writer.close()
    assert http.get("/static/%2e%2e/__init__.py").status_code == 404
