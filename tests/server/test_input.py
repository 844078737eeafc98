"""Whatever is sent, the server answers and stays up. Set HYPOTHESIS_EXAMPLES to try more."""

import copy
import json
import os
import tomllib
from contextlib import suppress
from urllib.parse import quote

import httpx
import msgspec
import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from websockets.sync.client import connect

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import BUILT_IN, Catalogue
from arena.drops.tasks.loader import load_task
from arena.episode.profiles import PROFILES
from arena.server.api.endpoint import EndpointRoute
from arena.server.api.mcp.methods import VERSIONS
from arena.server.app import create_app
from arena.server.settings import Settings
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset
from arena.wire.operations import OPERATIONS
from tests.servers import Server
from tests.wire import Hosted, bearer

ENDPOINTS = {
    f"{route.declared.method} {route.path}": route.declared
    for route in create_app(Settings(redis_url="", host_token_hash="")).routes
    if isinstance(route, EndpointRoute)
}
COLUMNS = ["name", "signup_date", "id", "email"]
WORDS = [
    *COLUMNS,
    *PROFILES,
    "contacts",
    "customer_contacts",
    "easy",
    "test",
    "ada",
    "true",
    "null",
    "-1",
    "1e999",
]
ODD_TEXT = [
    "",
    " ",
    "\0",
    "\ud800",
    "²",
    "٣",
    "9" * 5000,
    "../x",
    "t.",
    "p.",
    "{a}",
    "(",
    "\\",
    '"',
    "a@0",
    "\r\n",
]
# No number between a small table and one that is refused, so that no example takes long.
NUMBERS = [-1, 0, 1, 2, 30, 10**7, 2**31, 2**63, 2**64, -(2**63) - 1, 10**400, 0.5, -0.0, 1e308, 5e-324]
MOMENTS = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "2999-01-01T00:00:00Z", "0001-01-01"]

texts = st.sampled_from(WORDS) | st.sampled_from(ODD_TEXT + MOMENTS) | st.text(max_size=8)
scalars = st.sampled_from([None, True, False]) | st.sampled_from(NUMBERS) | texts
documents = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)
RAW = [
    b"",
    b"[1]",
    b"null",
    b"{",
    b"NaN",
    b"\xff",
    b"[" * 5000,
    b'{"a":' * 900 + b"1" + b"}" * 900,
    b"1" * 5000,
]
raw = st.sampled_from(RAW) | st.binary(max_size=12)


def examples(count):
    count = int(os.environ.get("HYPOTHESIS_EXAMPLES", count))
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def fitting(kind):
    """Values of the right shape for a wire type, so that they get past the decoder."""
    info = msgspec.inspect
    match kind:
        case info.Metadata():
            return fitting(kind.type)
        case info.StructType():
            tag = {kind.tag_field: st.just(kind.tag)} if kind.tag_field else {}
            fields = [(each.required, each.encode_name, fitting(each.type)) for each in kind.fields]
            return st.fixed_dictionaries(
                tag | {name: values for required, name, values in fields if required},
                optional={name: values for required, name, values in fields if not required},
            )
        case info.UnionType():
            return st.one_of(list(map(fitting, kind.types)))
        case info.LiteralType():
            return st.sampled_from(kind.values)
        case info.ListType() | info.VarTupleType():
            return st.lists(fitting(kind.item_type), max_size=3)
        case info.TupleType():
            return st.tuples(*map(fitting, kind.item_types)).map(list)
        case info.DictType():
            return st.dictionaries(texts, fitting(kind.value_type), max_size=3)
    return {
        info.StrType: st.sampled_from(COLUMNS) | texts,
        info.IntType: st.sampled_from(NUMBERS),
        info.FloatType: st.sampled_from(NUMBERS),
        info.BoolType: st.booleans(),
        info.NoneType: st.none(),
        info.DateTimeType: st.sampled_from(MOMENTS),
    }.get(type(kind), documents)


def places(document, path=()):
    children = {dict: dict.items, list: enumerate}.get(type(document), lambda _: ())(document)
    for key, child in list(children)[:12]:
        yield (*path, key)
        yield from places(child, (*path, key))


@st.composite
def damaged(draw, originals, values=documents):
    """A document with one part replaced or removed."""
    document = copy.deepcopy(draw(originals))
    if paths := list(places(document)):
        *way, last = draw(st.sampled_from(paths))
        parent = document
        for key in way:
            parent = parent[key]
        if draw(st.integers(0, 5)):
            parent[last] = draw(values)
        else:
            del parent[last]
    return document


def like(*kinds):
    shaped = st.one_of([fitting(msgspec.inspect.type_info(kind)) for kind in kinds])
    return shaped | damaged(shaped)


words = st.lists(
    texts | st.builds("{}={}".format, st.sampled_from(["value", "limit", "to", "table"]), texts), max_size=4
)
commands = st.builds(
    lambda verb, rest: {"command": " ".join([verb, *rest])}, st.sampled_from(list(OPERATIONS)) | texts, words
)
rpc = st.fixed_dictionaries(
    {
        "jsonrpc": st.just("2.0"),
        "id": scalars,
        "method": st.sampled_from(["initialize", "tools/list", "tools/call", "openenv/session/close"]),
        "params": st.fixed_dictionaries(
            {
                "name": st.sampled_from(["begin", *OPERATIONS]),
                "arguments": documents,
                "protocolVersion": st.sampled_from(VERSIONS),
            }
        ),
    }
)
frames = st.one_of(
    st.fixed_dictionaries({"type": st.just("reset"), "data": like(Reset)}),
    st.fixed_dictionaries({"type": st.just("mcp"), "data": rpc | damaged(rpc)}),
    st.fixed_dictionaries({"type": st.sampled_from(["step", "state", "reset"]) | scalars, "data": documents}),
    documents,
)


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """A server of its own, since what it accepts, it keeps."""
    running = Server(tmp_path_factory.mktemp("target")).start()
    yield running
    running.stop()
    assert "Traceback" not in running.log.read_text()


@pytest.fixture(scope="module")
def ask(target):
    with connect(f"{target.ws_url}/ws", proxy=None, max_size=None) as socket:

        def ask(frame):
            socket.send(frame if isinstance(frame, bytes) else json.dumps(frame))
            reply = socket.recv(60)
            assert "The server failed" not in reply
            return json.loads(reply)

        yield ask


@pytest.fixture(scope="module")
def http(target):
    with httpx.Client(base_url=target.url, headers=bearer(target.host_token), timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def tournaments(target):
    """One that waits, one that is open and one that is over."""
    hosted = [Hosted(target, entrants=["ada"], join_code=True) for _ in range(3)]
    hosted[1].start()
    hosted[2].start().do("close-round")
    return [each.id for each in hosted]


@examples(100)
@given(frames | raw)
@pytest.mark.slow
def test_any_frame_gets_one_reply_on_a_socket_that_stays_open(ask, frame):
    assert ask(frame)["type"] in ("observation", "state", "error", "mcp")


@pytest.mark.parametrize("profile", PROFILES)
@examples(10)
@given(data=st.data())
def test_any_action_of_a_dialect_uses_one_step_or_none(ask, profile, data):
    ask({"type": "reset", "data": {"task": "customer_contacts", "seed": 1, "profile": profile}})
    actions = like(*PROFILES[profile].actions) | (commands if profile == "commands" else st.nothing())
    replies = [
        ask({"type": "step", "data": each}) for each in data.draw(st.lists(actions, min_size=4, max_size=6))
    ]
    taken = sum(reply["type"] == "observation" for reply in replies)
    assert ask({"type": "state"})["data"]["step_count"] == taken


@examples(60)
@given(commands)
def test_any_command_gets_an_observation_or_is_not_json(ask, command):
    ask({"type": "reset", "data": {"task": "customer_contacts", "seed": 1}})
    reply = ask({"type": "step", "data": command})
    assert reply["type"] == "observation" or reply["data"]["code"] == "INVALID_JSON"


@pytest.mark.parametrize("route", ENDPOINTS)
@examples(3)
@given(data=st.data())
def test_no_request_gets_a_server_error(http, tournaments, route, data):
    (method, pattern), endpoint = route.split(), ENDPOINTS[route]
    odd = quote(data.draw(texts)[:300], safe="", errors="replace") or "x"
    ours = {
        "id": data.draw(st.sampled_from(tournaments)),
        "env": "clean_arena",
        "task": "easy",
        "session_id": odd,
    }
    path = pattern.format(**data.draw(st.sampled_from([ours, ours, dict.fromkeys(ours, odd)])))
    query = data.draw(st.just({}) | like(endpoint.query)) if endpoint.query else {}
    shaped = rpc | damaged(rpc) if path == "/mcp" else like(endpoint.body or dict)
    body = data.draw(shaped.map(lambda each: json.dumps(each).encode()) | raw) if method == "POST" else None
    text = "&".join(f"{name}={quote(str(value)[:5000], errors='replace')}" for name, value in query.items())
    with http.stream(method, f"{path}?{text}", content=body) as response:
        assert response.status_code < 500
        if not path.endswith("/feed"):
            assert b"The server failed" not in response.read()


TASKS = ["customer_contacts", "sales_transactions", "ranked_orders", "hr_reconciliation", "gym_hard"]
in_toml = st.sampled_from([n for n in NUMBERS if abs(n) < 2**63]) | st.booleans() | texts.filter(str.isascii)


@examples(25)
@given(
    damaged(
        st.sampled_from([tomllib.loads((BUILT_IN / f"{name}.toml").read_text()) for name in TASKS]),
        in_toml | st.lists(in_toml, max_size=2) | st.just({}),
    )
)
def test_damaged_task_file_deals_or_is_refused_in_words(tmp_path_factory, document):
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    path.write_text(tomli_w.dumps(document))
    with suppress(ArenaError):
        assert deal(load_task(path, [BUILT_IN / "vocabularies"]), 0, 40).has_errors()


@examples(15)
@given(
    damaged(st.sampled_from(TASKS).map(lambda name: json.loads(msgspec.json.encode(Catalogue(()).get(name)))))
)
def test_damaged_upload_is_refused_in_words(http, document):
    # One that is still sound is refused last of all, since its id is taken.
    assert http.post("/tasks", content=json.dumps(document)).status_code in (200, 400, 409, 422)
