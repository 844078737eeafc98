"""`/mcp`, through the official client and through OpenEnv's."""

import asyncio
import re
from contextlib import asynccontextmanager

import httpx
import pytest
from mcp import ClientSession, McpError
from mcp.client.streamable_http import streamable_http_client
from openenv.core.env_server.mcp_types import CallToolAction, ListToolsAction
from openenv.core.mcp_client import MCPToolClient

from arena import Local
from arena.wire.operations import OPERATIONS
from tests.wire import Hosted, Line

MEND = {"column": "age", "to": "int"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@asynccontextmanager
async def assistant(server):
    async with (
        streamable_http_client(f"{server.url}/mcp") as (read, write, _),
        ClientSession(read, write) as mcp,
    ):
        await mcp.initialize()
        yield mcp


async def use(mcp, tool, /, fails=False, **arguments):
    result = await mcp.call_tool(tool, arguments)
    assert result.isError == fails, result.content[0].text
    return result.content[0].text


def reward_for_mending(seed):
    player = Local()
    player.reset("fix_types", seed=seed)
    return player.step({"op": "convert_type"} | MEND).reward


async def test_two_assistants_practise_without_meeting(server):
    async with assistant(server) as first, assistant(server) as second:
        names = {tool.name for tool in (await first.list_tools()).tools}
        assert {"begin", "enter", "set_cells", "submit"} <= names
        assert not names & {"reset", "step", "state", "close"}
        assert "fix_types (" in await use(first, "list_tasks")
        assert "Brief: " in await use(first, "begin", task="fix_types", seed=3)
        await use(second, "begin", task="fix_types", seed=3)
        await use(first, "convert_type", **MEND)
        assert (await use(first, "show_brief")).startswith("Step 1 of")
        assert f"Score {reward_for_mending(3):.3f}." in await use(first, "submit")
        assert "Score 0.000." in await use(second, "submit")


async def test_assistant_reads_and_changes_a_table_with_sql(server):
    async with assistant(server) as mcp:
        table = re.search(r"Table (\w+):", await use(mcp, "begin", task="fix_types", seed=3))[1]
        assert "Changed 2 cells" in await use(
            mcp, "sql", query=f"UPDATE {table} SET age = 777 WHERE _row < 2"
        )
        assert "[1554]" in await use(mcp, "sql", query=f"SELECT sum(age) FROM {table} WHERE _row < 2")
        assert "clock" in await use(mcp, "sql", fails=True, query="SELECT date('now')")


async def test_mistakes_are_tool_errors_that_say_how_to_go_on(server):
    async with assistant(server) as mcp:
        assert "Call begin" in await use(mcp, "view", fails=True)
        assert "fix_types" in await use(mcp, "begin", fails=True, task="fix_type")
        assert "seed" in await use(mcp, "begin", fails=True, seed=-1)
        await use(mcp, "begin", task="fix_types")
        assert re.match(
            r"Step 1 of \d+\. Refused: .*age", await use(mcp, "describe", fails=True, column="ag")
        )
        await use(mcp, "submit")
        assert "Call begin" in await use(mcp, "view", fails=True)
        with pytest.raises(McpError, match="submit"):
            await mcp.call_tool("submitt")


async def test_assistant_joins_and_plays_a_whole_tournament(server):
    hosted = Hosted(server, {"task": "fix_types", "drops": 2}, {"task": "fix_types"}, join_code=True)
    async with assistant(server) as mcp:
        assert hosted.id in await use(mcp, "list_tournaments")
        await use(mcp, "join", fails=True, tournament=hosted.id, code="wrong", name="Ada")
        joined = await use(mcp, "join", tournament=hosted.id, code=hosted.join_code, name="Ada")
        entry = {"tournament": hosted.id, "token": re.search(r"entrant_\w+", joined)[0]}
        assert "Call enter again" in await use(mcp, "enter", fails=True, wait_s=0, **entry)
        waiting = asyncio.create_task(use(mcp, "enter", **entry))
        await asyncio.to_thread(hosted.start)
        await waiting
        await use(mcp, "convert_type", **MEND)
    async with assistant(server) as mcp:
        for place, steps in (("1, drop 1 of 2", 1), ("1, drop 2 of 2", 0), ("2, drop 1 of 1", 0)):
            opening = await use(mcp, "enter", **entry)
            assert opening.startswith(f"Step {steps} of") and f"Round {place}" in opening
            ending = await use(mcp, "submit")
            assert "Call enter" in ending and "Score" not in ending
        await hosted.until_final()
        assert "Call standings" in await use(mcp, "enter", fails=True, **entry)
        row = hosted.rows()["Ada"]
        assert row["played"] == 3 and row["score"] > 0
        assert f"score {row['score']:.3f}" in await use(mcp, "standings", tournament=hosted.id)


async def test_assistant_reads_the_rules_and_tries_a_warmup_again(server):
    warmup = {"task": "fix_types", "warmup": True, "attempts": 2}
    hosted = Hosted(server, warmup, entrants=["Ada"], description="Work alone.").start()
    hosted.do("announcements", text="Good luck")
    entry = hosted.entry("Ada")
    async with assistant(server) as mcp:
        rules = await use(mcp, "show_tournament", tournament=hosted.id)
        assert all(each in rules for each in ("a warm-up", "Work alone.", "Good luck"))
        await use(mcp, "enter", **entry)
        assert "Score 0.000" in await use(mcp, "submit")
        await use(mcp, "enter", again=True, **entry)
        await use(mcp, "convert_type", **MEND)
        await use(mcp, "submit")
        refusal = await use(mcp, "enter", fails=True, again=True, **entry)
        assert "No further attempt" in refusal and "Good luck" in refusal
        assert '"left":0' in await use(mcp, "show_attempts", **entry)
        best = hosted.public("leaderboard").json()["standings"][0]["score"]
        assert f"score {best:.3f}, attempts 2" in await use(mcp, "standings", tournament=hosted.id)


def call(server, session, tool, **arguments):
    body = PING | {"method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return httpx.post(f"{server.url}/mcp", json=body, headers={"Mcp-Session-Id": session}).json()["result"]


@pytest.mark.slow
def test_session_outlives_its_process_and_practice_needs_the_servers_token(start_server):
    server = start_server("--practice-token", "sesame")
    session = httpx.post(f"{server.url}/mcp", json=PING | {"method": "initialize"}).headers["Mcp-Session-Id"]
    assert "practice_token" in call(server, session, "begin")["content"][0]["text"]
    call(server, session, "begin", task="fix_types", seed=3, practice_token="sesame")
    server.stop()
    server.start()
    assert call(server, session, "convert_type", **MEND)["_meta"]["reward"] == reward_for_mending(3)


def test_session_id_that_could_be_guessed_is_refused(server):
    refused = call(server, "mine", "begin")
    assert refused["isError"] and "initialize" in refused["content"][0]["text"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://["}, 403),
        ({"Origin": "http://rebound.example", "Host": "rebound.example"}, 403),
        ({"Origin": "https://arena.example", "Host": "arena.example"}, 200),
        ({"Origin": "http://localhost:6274"}, 200),
        ({"MCP-Protocol-Version": "1999-01-01"}, 400),
    ],
)
def test_foreign_origin_or_version_is_refused(server, headers, status):
    assert httpx.post(f"{server.url}/mcp", json=PING, headers=headers).status_code == status


def key_in(text):
    return re.search(r"^episode_key: (\S+)$", text, re.MULTILINE)[1]


async def use_once(server, tool, /, **arguments):
    async with assistant(server) as mcp:
        return await use(mcp, tool, **arguments)


async def test_client_with_a_new_session_for_each_call_plays_by_the_key(server):
    key = key_in(await use_once(server, "begin", task="fix_types", seed=3))
    await use_once(server, "convert_type", episode_key=key, **MEND)
    assert (await use_once(server, "show_brief", episode_key=key)).startswith("Step 1 of")
    assert f"Score {reward_for_mending(3):.3f}." in await use_once(server, "submit", episode_key=key)


async def test_one_session_plays_a_practice_and_a_tournament_episode_side_by_side(server):
    hosted = Hosted(server, {"task": "fix_types"}, entrants=["a"]).start()
    async with assistant(server) as mcp:
        tools = {tool.name: tool.inputSchema["properties"] for tool in (await mcp.list_tools()).tools}
        assert all("episode_key" in tools[name] for name in ("show_brief", *OPERATIONS))
        entered = key_in(await use(mcp, "enter", **hosted.entry("a")))
        begun = key_in(await use(mcp, "begin", task="fix_types", seed=3))
        assert "Round 1" in await use(mcp, "convert_type", episode_key=entered, **MEND)
        assert "Score 0.000." in await use(mcp, "submit", episode_key=begun)
        assert "Call begin" in await use(mcp, "view", fails=True, episode_key="no such key")


async def test_replies_are_short_unless_more_is_asked_for_and_count_the_rows_that_they_show(server):
    async with assistant(server) as mcp:
        await use(mcp, "begin", task="sales_transactions", seed=0, rows=320)
        text = await use(mcp, "view")
        shown = sum(line.startswith("[") for line in text.splitlines())
        assert len(text) <= 8000 and f" {shown} of 320 rows." in text and f"offset {shown}." in text
        assert " 200 of 320 rows." in await use(mcp, "view", limit=200)
        assert 8000 < len(await use(mcp, "view", most_chars=12_000)) <= 12_000


def test_clients_response_gets_202(server):
    for body in ({"jsonrpc": "2.0", "id": 1, "result": {}}, [{"jsonrpc": "2.0", "id": 1, "error": {}}]):
        assert httpx.post(f"{server.url}/mcp", json=body).status_code == 202


def test_batch_is_answered_in_the_revision_that_has_batches(server):
    batch = [PING, {"jsonrpc": "2.0", "method": "notifications/initialized"}, 5, PING | {"id": 2}]
    replies = httpx.post(f"{server.url}/mcp", json=batch).json()
    assert [(reply["id"], "result" in reply) for reply in replies] == [(1, True), (None, False), (2, True)]
    for body, version in ((batch, "2025-06-18"), ([], "2025-03-26"), ([PING] * 33, "2025-03-26")):
        refused = httpx.post(f"{server.url}/mcp", json=body, headers={"MCP-Protocol-Version": version})
        assert refused.json()["error"]["code"] == -32600


def test_stateless_revision_plays_with_no_session(server):
    def post(method, claimed=None, **params):
        headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": claimed or method}
        body = PING | {"method": method, "params": params}
        return httpx.post(f"{server.url}/mcp", json=body, headers=headers)

    discovered = post("server/discover").json()["result"]
    assert "2026-07-28" in discovered["supportedVersions"] and discovered["resultType"] == "complete"
    begun = post("tools/call", name="begin", arguments={"task": "fix_types", "seed": 3}).json()["result"]
    arguments = MEND | {"episode_key": key_in(begun["content"][0]["text"])}
    mended = post("tools/call", name="convert_type", arguments=arguments).json()["result"]
    assert mended["_meta"]["reward"] == reward_for_mending(3)
    assert "episode_key" in post("tools/call", name="view").json()["result"]["content"][0]["text"]
    assert post("tools/call", claimed="tools/list", name="view").json()["error"]["code"] == -32020
    assert post("prompts/list").status_code == 404


async def test_openenv_client_plays_one_episode_over_http_and_its_socket(server):
    async with MCPToolClient(server.url) as client:
        assert await client.has_tool("convert_type")
        with pytest.raises(RuntimeError, match="Call begin"):
            await client.call_tool("view")
        await client.reset(task="fix_types", seed=3, profile="native")
        assert (await client.call_tool("view")).startswith("Step 1 of")
        mended = await client.step(CallToolAction(tool_name="convert_type", arguments=MEND))
        assert mended.reward == reward_for_mending(3) > 0
        assert (await client.state()).step_count == 2
        await client.call_tool("begin", task="fix_types")
        assert (await client.state()).step_count == 0
        assert len((await client.step(ListToolsAction())).observation.tools) == len(await client.list_tools())
        unknown = await client.step(CallToolAction(tool_name="nothing"))
        assert unknown.observation.error.error_type == "tool_not_found"


async def test_mcp_frame_plays_the_sockets_own_episode(server):
    async with Line(server) as line:
        await line.reset(task="gym_easy")
        reply = await line.send("mcp", PING | {"method": "tools/call", "params": {"name": "view"}})
        assert reply["result"]["content"][0]["text"].startswith("Step 1 of")
        assert (await line.send("mcp", [1]))["error"]["code"] == -32600
        assert (await line.send("state"))["step_count"] == 1
