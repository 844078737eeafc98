"""The same requests through `Local`, `/ws`, HTTP and MCP get the same answers."""

import json
import re
from contextlib import ExitStack

import httpx
import pytest
from websockets.sync.client import connect

from arena import ArenaError, Local
from tests.wire import CASE_NAMES, SUBMIT, TRIM_NAMES, Hosted, Line

CONTACTS = {"task": "customer_contacts", "seed": 1}
KEY = "the key of the first episode"


def at(task, step_count, done=False):
    return {"task": task, "step_count": step_count, "done": done}


def refused(words, code="VALIDATION_ERROR"):
    return {"code": code, "message": words}


# Each case is a list of resets and steps, with the answer to the last. A step has an `op`.
CASES = {
    "a new episode": ([CONTACTS], at("customer_contacts", 0)),
    "the default task": ([{"seed": 1}], at("customer_contacts", 0)),
    "a difficulty for a task": ([{"task": "easy", "seed": 1}], at("analyst_easy", 0)),
    "an unknown task": ([{"task": "customer_contact"}], refused("Did you mean 'customer_contacts'")),
    "two steps": ([CONTACTS, TRIM_NAMES, CASE_NAMES], at("customer_contacts", 2)),
    "a bad action": ([CONTACTS, TRIM_NAMES | {"column": "none"}], at("customer_contacts", 1)),
    "a submit": ([CONTACTS, TRIM_NAMES, SUBMIT], at("customer_contacts", 2, done=True)),
    "a step after the end": ([CONTACTS, SUBMIT, TRIM_NAMES], refused("episode is over", "EPISODE_OVER")),
    "a step after a second reset": (
        [CONTACTS, SUBMIT, {"task": "fix_types", "seed": 1}, {"op": "view"}],
        at("fix_types", 1),
    ),
    "a step after a refused reset": ([CONTACTS, {"task": "none"}, TRIM_NAMES], at("customer_contacts", 1)),
    "a synonym of task": ([{"task_id": "fix_types", "seed": 1}], at("fix_types", 0)),
    "a resume": ([CONTACTS, TRIM_NAMES, {"resume": KEY}], at("customer_contacts", 1)),
    "a key alone": ([CONTACTS, TRIM_NAMES, {"episode_key": KEY}], at("customer_contacts", 1)),
    "a key with resume": (
        [CONTACTS, TRIM_NAMES, {"episode_key": KEY, "resume": True}],
        at("customer_contacts", 1),
    ),
    "a key without resume": (
        [CONTACTS, TRIM_NAMES, CONTACTS | {"episode_key": KEY, "resume": False}],
        at("customer_contacts", 0),
    ),
    "an unknown key": ([{"episode_key": "none"}], refused("no (such )?episode", "NO_EPISODE")),
    "a fork": (
        [CONTACTS, TRIM_NAMES, SUBMIT, {"fork": KEY, "at": 1}, CASE_NAMES],
        at("customer_contacts", 2),
    ),
    "a fork past the end": ([CONTACTS, {"fork": KEY, "at": 1}], refused("from 0 to 0")),
    "a token alone": ([{"token": "x"}], refused("both `tournament` and `token`", "UNAUTHORIZED")),
    "a tournament alone": ([{"tournament": "x"}], refused("both `tournament` and `token`", "UNAUTHORIZED")),
}


class ThroughLocal:
    def __init__(self, server, stack):
        self.player = Local()

    def send(self, request):
        try:
            result = self.player.step(request) if "op" in request else self.player.reset(**request)
        except ArenaError as error:
            return {"code": error.code, "message": error.message}
        return {"observation": result.observation, "reward": result.reward, "done": result.done}


class ThroughSocket:
    def __init__(self, server, stack, query=""):
        self.socket = stack.enter_context(connect(f"{server.ws_url}/ws{query}", proxy=None))

    def send(self, request):
        if "op" in request:
            return self.exchange("step", request)
        return self.exchange("reset", request | {"profile": "native"})

    def exchange(self, kind, data):
        self.socket.send(json.dumps({"type": kind, "data": data}))
        return json.loads(self.socket.recv(60))["data"]


class ThroughHttp:
    """By the cookie that its first reset sets."""

    def __init__(self, server, stack):
        self.http = stack.enter_context(httpx.Client(base_url=server.url, timeout=60, verify=False))

    def send(self, request):
        if "op" in request:
            return self.http.post("/step", json={"action": request}).json()
        return self.http.post("/reset", json=request | {"profile": "native"}).json()


class ThroughMcp:
    """Tools on `/mcp`. `begin` neither takes nor tells a key, so such resets go by the session's socket."""

    def __init__(self, server, stack, needs_key):
        self.http = stack.enter_context(httpx.Client(base_url=server.url, timeout=60, verify=False))
        session = self.http.headers["Mcp-Session-Id"] = self.call("initialize").headers["Mcp-Session-Id"]
        self.by_socket = ThroughSocket(server, stack, f"?session_id={session}")
        self.needs_key = needs_key

    def call(self, method, **params):
        return self.http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

    def send(self, request):
        arguments = dict(request)
        tool = arguments.pop("op", "begin")
        if tool == "begin" and (self.needs_key or not arguments.keys() <= {"task", "seed"}):
            return self.by_socket.send(request)
        result = self.call("tools/call", name=tool, arguments=arguments).json()["result"]
        text = result["content"][0]["text"]
        if result["isError"] and not text.startswith("Step"):
            return {"message": text}
        state = self.by_socket.exchange("state", None)
        return {"observation": state, **result["_meta"]}


def last_answer(way, requests):
    key = None
    for request in requests:
        answer = way.send({name: key if value == KEY else value for name, value in request.items()})
        key = key or answer.get("observation", {}).get("episode_key")
    return answer


@pytest.mark.parametrize("case", CASES)
def test_every_way_in_gives_the_same_answer(server, case):
    requests, expected = CASES[case]
    with ExitStack() as stack:
        ways = [way(server, stack) for way in (ThroughLocal, ThroughSocket, ThroughHttp)]
        ways.append(ThroughMcp(server, stack, needs_key=any(KEY in each.values() for each in requests)))
        answers = [last_answer(way, requests) for way in ways]
    for answer in answers:
        if "code" in expected:
            assert re.search(expected["message"], answer["message"])
            # A tool's refusal is text for a model, and has no code.
            assert answer.get("code", expected["code"]) == expected["code"]
        else:
            seen = answer["observation"]
            assert at(seen["task"], seen["step_count"], answer["done"]) == expected
            assert answer["reward"] == answers[0]["reward"]
    if "code" not in expected:
        tables = [answer["observation"]["tables"] for answer in answers[:3]]
        assert tables == [tables[0]] * 3


def tool_step(action):
    arguments = {name: value for name, value in action.items() if name != "op"}
    return {"type": "call_tool", "tool_name": action["op"], "arguments": arguments}


async def test_tool_steps_and_plain_steps_alternate_on_a_tournament_socket(server):
    hosted = Hosted(server, entrants=["a"]).start()
    async with Line(server) as line:
        await line.reset(**hosted.entry("a"))
        assert (await line.step(tool_step(TRIM_NAMES)))["observation"]["result"].startswith("Step 1 of")
        assert (await line.step(CASE_NAMES))["observation"]["step_count"] == 2
        assert (await line.step(tool_step(SUBMIT)))["done"]


async def test_socket_that_was_ousted_cannot_step_by_a_tool_either(server):
    hosted = Hosted(server, entrants=["a"]).start()
    async with Line(server) as older, Line(server) as newer:
        await older.reset(**hosted.entry("a"))
        await newer.reset(**hosted.entry("a"))
        refusal = (await older.step(tool_step(SUBMIT)))["observation"]["error"]
        assert "newer connection" in refusal["message"]
        assert (await newer.step(SUBMIT))["observation"]["step_count"] == 1
