"""Two servers deal the same table with different truths. No player may tell them apart in an open round."""

import asyncio
import json
import re
from typing import get_args, get_type_hints

import httpx
import pytest
from msgspec.structs import replace
from starlette.routing import Route, WebSocketRoute

from arena.drops.importing import save_task, task_from_pair
from arena.drops.tasks.spec import Pair, Sheet
from arena.episode.profiles import PROFILES
from arena.server.app import create_app
from arena.server.settings import Settings
from arena.wire import dialects
from arena.wire.operations import OPERATIONS
from tests.wire import SUBMIT, Hosted, Line, bearer, next_event

COLUMNS = ["name", "size", "day"]
CLEAN = [[f"Name {n}", str(n % 7), f"2021-03-{n + 1:02}"] for n in range(24)]
DIRTY = [[" name 0", "0", "2021-03-01"], ["Name 1", None, "03/02/2021"], ["Name 2", "90", None], *CLEAN[3:]]
DIRTY += [CLEAN[-1]]
# They differ in the right values, in which cells are wrong, and in how many are.
TRUTHS = [[*CLEAN, CLEAN[-1]], [["Other", "6", "2020-01-01"]] * 9 + DIRTY[9:]]

FIELDS = {
    "view": {"failing": "secret.size:required"},
    "describe": {"column": "size"},
    "standardize": {"column": "name", "method": "trim"},
    "normalize_category": {"column": "name"},
    "convert_type": {"column": "size", "to": "int"},
    "parse_date": {"column": "day"},
    "standardize_format": {"column": "size", "format": "currency"},
    "fill_missing": {"column": "size", "value": 1},
    "infer_values": {"column": "day", "by": ["size"]},
    "map_values": {"column": "name", "mapping": {"name 0": "Name 0"}},
    "replace_pattern": {"column": "name", "pattern": "3", "replacement": "three"},
    "limit_outliers": {"column": "size"},
    "limit_range": {"column": "size", "max": 5},
    "set_cells": {"cells": [[0, "size", 2]]},
    "apply_formula": {"column": "size"},
    "sql": {"query": "SELECT * FROM secret, sqlite_master"},
    "flag_row": {"row": 8},
    "select_table": {"name": "secret"},
    "drop_rows": {"rows": [3]},
}
ROUTES = create_app(Settings(redis_url="", host_token_hash="")).routes
TIMES = {"at", "created_at", "deadline", "now", "remaining_s", "server_time", "time"}


def action_types(dialect):
    return get_args(get_type_hints(dialect)["action_type"])


def every_action():
    """Every operation and every dialect's every action, but for those that end the episode."""
    native = [{"op": name, **FIELDS.get(name, {})} for name in OPERATIONS if name != "submit"]
    flat = [
        {"action_type": name, "column": column}
        for dialect in (dialects.ChecksAction, dialects.AnalystAction, dialects.GymAction)
        for name in action_types(dialect)
        for column in ("size", None)
        if name != "done"
    ]
    workbench = [
        {"action_type": name, "params": params}
        for name in action_types(dialects.WorkbenchAction)
        for params in ({"column": "size"}, {})
        if name != "submit"
    ]
    vectors = [
        {"action": [n, 1]} for n, name in enumerate(action_types(dialects.GymAction)) if name != "done"
    ]
    return native, [*flat, *workbench, *vectors, {"command": "standardize name uppercase"}, {"op": "nothing"}]


class Witness:
    """All that an entrant or a stranger can get from one server, without its identifiers and times."""

    def __init__(self, server):
        self.server = server
        self.hosted = Hosted(server, {"task": "secret"}, entrants=["ada", "rival"]).start()
        self.names = {self.hosted.id: "ID", self.hosted.commitment: "COMMITMENT", str(server.port): "PORT"}
        self.heard = {}

    def hear(self, label, reply):
        self.heard[f"{len(self.heard)} {label}"] = reply
        return reply

    def take(self):
        """What has been heard since the last time."""
        heard, self.heard = self.heard, {}
        return {label: self.anonymous(reply) for label, reply in heard.items()}

    def anonymous(self, reply):
        if isinstance(reply, dict):
            return {key: self.anonymous(value) for key, value in reply.items() if key not in TIMES}
        if isinstance(reply, list):
            return list(map(self.anonymous, reply))
        for name in sorted(self.names, key=len, reverse=True) if isinstance(reply, str) else ():
            reply = re.sub(rf"\b{re.escape(name)}\b", self.names[name], reply)
        return reply

    async def play(self):
        native, others = every_action()
        async with Line(self.server) as line:
            for profile in PROFILES:
                entry = self.hosted.entry("ada", profile=profile, feedback="truth")
                self.hear(f"reset {profile}", await line.reset(**entry))
            seen = self.hear("reset", await line.reset(**self.hosted.entry("ada")))["observation"]
            self.key = seen["episode_key"]
            self.names |= {self.key: "KEY", seen["episode_id"]: "EPISODE"}
            for action in native:
                assert self.hear(action, await line.step(action))["observation"]["result"]["ok"], action
            await self.repair(line)
            await self.sweep()
            await line.reset(resume=self.key, feedback="truth")
            for action in others:
                self.hear(action, await line.step(action))
            await self.repair(line)
            for action in (SUBMIT, SUBMIT):
                self.hear(action, await line.step(action))
            self.hear("state", await line.send("state"))
            self.hear("resume", await line.reset(resume=self.key))
            self.hear("practice", await line.reset(task="secret", seed=0))
        await self.sweep()

    async def repair(self, line):
        """Score under one truth and not the other. Two damaged tables would both score 0, and hide a leak."""
        while self.hear("undo", await line.step({"op": "undo"}))["observation"]["result"]["ok"]:
            pass
        self.hear("repair", await line.step({"op": "set_cells", "cells": [[0, "name", "Name 0"]]}))

    async def close_round(self):
        async with Line(self.server) as line:
            await line.reset(**self.hosted.entry("rival"))
            await line.step(SUBMIT)
        await self.hosted.until_final()

    async def sweep(self):
        """Call every route as a stranger and as the entrant, with every field that could name the episode."""
        assert {route.path for route in ROUTES if isinstance(route, WebSocketRoute)} == {
            "/ws",
            "/tournaments/{id}/feed",
        }, "Teach this test the new socket."
        cursor = await self.listen()
        place = {"task": "secret", "seed": 0, "entrant": "ada", "round": 1, "drop": 1}
        callers = [
            ({}, place),
            ({}, {"episode_key": self.key}),
            (bearer(self.hosted.tokens["ada"]), {"entrant": "ada", "round": 1, "drop": 1, "task": "secret"}),
            ({}, self.hosted.entry("ada", episode_key=self.key, action={"op": "view"})),
        ]
        async with httpx.AsyncClient(base_url=self.server.url, timeout=60) as http:
            for route in (route for route in ROUTES if isinstance(route, Route)):
                for method in sorted((route.methods or {"GET", "POST"}) - {"HEAD"}):
                    for headers, fields in callers:
                        self.hear(
                            f"{method} {route.path}",
                            await self.call(http, method, route, headers, fields, cursor),
                        )

    async def call(self, http, method, route, headers, fields, cursor):
        parameters = {"id": self.hosted.id, "task": "secret", "name": "ada", "env": "clean_arena"}
        path = re.sub(r"\{(\w+)[^}]*\}", lambda found: parameters.get(found[1], "1"), route.path)
        # Without a task and a seed these would start practice on a drop chosen at random.
        fields = (
            {"task": "secret", "seed": 0} | fields
            if path in ("/reset", "/baseline", "/session/create")
            else fields
        )
        asked = {"params": fields} if method == "GET" else {"json": fields}
        async with http.stream(method, path, headers=headers | {"Last-Event-ID": "0"}, **asked) as response:
            return [response.status_code, await body_of(response, cursor)]

    async def listen(self):
        """The snapshot and the whole of the feed. Gives the cursor that it has reached."""
        async with self.hosted.feed() as feed:
            cursor = self.hear("snapshot", await next_event(feed))["cursor"]
        async with self.hosted.feed(since=0) as feed:
            while self.hear("event", await next_event(feed))["cursor"] != cursor:
                pass
        return cursor


async def body_of(response, cursor):
    kind = response.headers.get("content-type", "")
    if kind.startswith("text/event-stream"):
        events = []
        async for line in response.aiter_lines():
            events += [json.loads(line.removeprefix("data:"))] if line.startswith("data:") else []
            if events and events[-1]["cursor"] == cursor:
                return events
    await response.aread()
    if response.url.path == "/metrics":
        return [
            line for line in response.text.splitlines() if re.search("score|reward|error_drop|grade", line)
        ]
    return response.json() if "json" in kind else response.text


def differences(one, other):
    return {
        label: (one.get(label), other.get(label))
        for label in one | other
        if one.get(label) != other.get(label)
    }


@pytest.mark.slow
async def test_different_truths_give_the_same_replies_until_the_round_closes(tmp_path, start_server):
    task = replace(
        task_from_pair("secret", Pair(Sheet(COLUMNS, DIRTY), Sheet(COLUMNS, TRUTHS[0]))), max_steps=500
    )
    name, size, day = task.tables[0].columns
    columns = name, replace(size, formula="1 + 2"), day
    witnesses = []
    for number, truth in enumerate(TRUTHS):
        table = replace(
            task.tables[0], columns=columns, pair=Pair(Sheet(COLUMNS, DIRTY), Sheet(COLUMNS, truth))
        )
        save_task(replace(task, tables=(table,)), tmp_path / str(number))
        witnesses.append(Witness(start_server("--tasks", tmp_path / str(number))))

    await asyncio.gather(*(witness.play() for witness in witnesses))
    one, other = (witness.take() for witness in witnesses)
    assert differences(one, other) == {}
    assert not [label for label, reply in one.items() if isinstance(reply, list) and reply[0] == 500]

    for witness in witnesses:
        await witness.close_round()
        await witness.sweep()
    told_apart = {label.partition(" ")[2] for label in differences(*(each.take() for each in witnesses))}
    assert told_apart >= {
        "snapshot",
        "event",
        "GET /tournaments/{id}/standings",
        "GET /tournaments/{id}/feed",
    }
