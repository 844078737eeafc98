import json
from pathlib import Path

import httpx
import pytest
from jsonschema import Draft202012Validator

from arena.wire import schemas
from tests.wire import SUBMIT, TRIM_NAMES, Hosted, Line, events_until_final

FOLDER = Path(__file__).parents[2] / "protocol" / "schemas"


def validator(name):
    return Draft202012Validator(json.loads((FOLDER / f"{name}.json").read_text()))


def test_published_schemas_are_those_of_the_wire_types():
    published = {path.name: path.read_text() for path in FOLDER.iterdir()}
    assert published == schemas.files(), "Run `make protocol`."


@pytest.mark.parametrize(
    ("action", "valid"),
    [
        (TRIM_NAMES | {"step": 1, "metadata": {}}, True),
        ({"op": "set_cells", "cells": [[0, "name", None]]}, True),
        (TRIM_NAMES | {"method": "shout"}, False),
        ({"op": "submit", "now": True}, False),
    ],
)
def test_operation_schema_tells_good_actions_from_bad(action, valid):
    assert validator("operation").is_valid(action) == valid


async def test_what_the_server_sends_fits_the_schemas(server):
    hosted = Hosted(server, entrants=["a"]).start()
    actions = [{"op": "view"}, {"op": "describe", "column": "id"}, TRIM_NAMES, {}, SUBMIT, SUBMIT]
    async with hosted.feed() as feed, Line(server) as line:
        for reset in ({"profile": "native"}, hosted.entry("a")):
            for kind, data in [("reset", reset), *(("step", action) for action in actions), ("state", None)]:
                validator("response").validate(
                    json.loads(await line.raw(json.dumps({"type": kind, "data": data})))
                )
        for event in await events_until_final(feed):
            validator("feed-event").validate(event)
    validator("standings").validate(hosted.standings())
    async with httpx.AsyncClient(base_url=server.url) as http:
        for path, name in (
            ("/tasks", "task-list"),
            ("/tournaments", "tournament-list"),
            ("/nowhere", "problem"),
        ):
            validator(name).validate((await http.get(path)).json())
