"""What a request costs in Redis, by Redis's own count. The workers run in this process, and never tick."""

from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

import httpx
import pytest
import redis

from arena.server.app import create_app
from arena.server.services import Services
from arena.server.settings import Settings
from arena.store import keys
from arena.store.redis.client import opened
from tests.redises import cluster
from tests.wire import CASE_NAMES, DEDUPLICATE, TRIM_NAMES, bearer

CONTACTS = {"task": "customer_contacts", "seed": 1, "profile": "native"}
MCP_SESSION = f"mcp-{'1' * 48}"


@asynccontextmanager
async def worker(url):
    settings = Settings(redis_url=url, host_token_hash=keys.secret_hash("host"))
    app = create_app(settings)
    app.state.services = Services(settings)
    await app.state.services.redis.open()
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://arena") as http:
        yield http
    await app.state.services.redis.close()


@pytest.fixture
async def http(redis_url):
    async with worker(redis_url) as client:
        yield client


@contextmanager
def commands_sent(url):
    """The names of the commands that clients send during the block, without those that scripts run."""
    names = []
    with redis.Redis.from_url(url) as watching, redis.Redis.from_url(url) as marking:
        marking.ping()
        with watching.monitor() as monitor:
            yield names
            marking.echo("end")
            while (seen := monitor.next_command())["command"] != "ECHO end":
                if seen["client_type"] != "lua":
                    names.append(seen["command"].split()[0])


async def post(http, path, **fields):
    response = await http.post(path, json=fields)
    assert response.is_success, response.text
    return response.json()


async def tool(http, name, **arguments):
    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }
    result = (await http.post("/mcp", json=call, headers={"Mcp-Session-Id": MCP_SESSION})).json()["result"]
    assert not result["isError"], result
    return result["content"][0]["text"]


async def entry(http):
    http.headers.update(bearer("host"))
    created = await post(http, "/tournaments", name="Cup", rounds=[{"task": "customer_contacts"}])
    invited = await post(http, f"/tournaments/{created['id']}/entrants", name="a")
    await post(http, f"/tournaments/{created['id']}/start")
    return {"tournament": created["id"], "token": invited["token"]}


@pytest.mark.parametrize("named_by", ["cookie", "key", "session_id", "task", "shared session", "tournament"])
async def test_step_over_http_is_one_command(redis_url, http, named_by):
    fields, reset = {}, CONTACTS
    if named_by in ("session_id", "task"):
        fields = {"session_id": named_by}
    if named_by == "shared session":
        fields = {"session_id": (await post(http, "/session/create", **CONTACTS))["session_id"], "agent": "a"}
    if named_by == "tournament":
        reset = await entry(http)
    opening = await post(http, "/reset", **reset, **fields)
    if named_by in ("key", "tournament"):
        fields = {"episode_key": opening["observation"]["episode_key"]}
    path = "/step/customer_contacts" if named_by == "task" else "/step"
    await post(http, path, action=TRIM_NAMES, **fields)  # Redis has the script from here on.
    with commands_sent(redis_url) as sent:
        reply = await post(http, path, action=CASE_NAMES, **fields)
    assert (sent, reply["observation"]["step_count"]) == (["EVALSHA"], 2)


@pytest.mark.parametrize("in_tournament", [False, True])
async def test_step_over_mcp_is_one_command(redis_url, http, in_tournament):
    if in_tournament:
        await tool(http, "enter", **await entry(http))
    else:
        await tool(http, "begin")
    await tool(http, "view")
    with commands_sent(redis_url) as sent:
        text = await tool(http, "view")
    assert (sent, text.startswith("Step 2 of")) == (["EVALSHA"], True)


async def test_fork_is_one_read_and_one_write_however_many_steps_it_keeps(redis_url, http):
    key = (await post(http, "/reset", **CONTACTS))["observation"]["episode_key"]
    for action in (TRIM_NAMES, CASE_NAMES, DEDUPLICATE):
        await post(http, "/step", action=action)
    await post(http, "/reset", resume=key)  # Redis has the script that reads a log from here on.
    with commands_sent(redis_url) as sent:
        fork = await post(http, "/reset", fork=key)
    # The last names the fork as the cookie's episode.
    assert sent == ["EVALSHA"] * 3
    async with worker(redis_url) as other:
        resumed = await post(other, "/reset", resume=fork["observation"]["episode_key"])
    assert resumed["observation"]["step_count"] == 3


@pytest.fixture(params=["one server", pytest.param("cluster", marks=pytest.mark.slow)])
def any_redis_url(request, redis_url, tmp_path_factory):
    if request.param == "one server":
        yield redis_url
        return
    with cluster(tmp_path_factory.mktemp("cluster")) as nodes:
        yield nodes[0].url


async def test_step_follows_a_session_that_another_worker_has_reset(any_redis_url):
    async with AsyncExitStack() as stack:
        one, other = [await stack.enter_async_context(worker(any_redis_url)) for _ in range(2)]
        first = (await post(one, "/reset", session_id="moved", **CONTACTS))["observation"]["episode_key"]
        second = (await post(other, "/reset", session_id="moved", **CONTACTS))["observation"]["episode_key"]
        seen = (await post(one, "/step", session_id="moved", action=TRIM_NAMES))["observation"]
        assert (seen["episode_key"], seen["step_count"]) == (second, 1)
        assert (await post(other, "/reset", resume=first))["observation"]["step_count"] == 0


async def test_step_renews_its_session_and_its_shared_seed(any_redis_url):
    async with worker(any_redis_url) as http, opened(any_redis_url) as store:
        shared = (await post(http, "/session/create", **CONTACTS))["session_id"]
        await post(http, "/reset", session_id=shared, agent="a")
        names = keys.shared_seed(shared), keys.session(f'["{shared}","a",null]')
        assert [await store.call("EXPIRE", name, 600) for name in names] == [1, 1]
        await post(http, "/step", session_id=shared, agent="a", action=TRIM_NAMES)
        assert [await store.call("TTL", name) > 600 for name in names] == [True, True]
