"""`/openapi.json`, `/schema` and the task lists, held to what the server really does."""

import httpx
import pytest
from jsonschema import Draft202012Validator
from openapi_pydantic import OpenAPI
from starlette.routing import Route

from arena.episode.profiles import PROFILES
from arena.episode.splits import SPLITS
from arena.server.app import create_app
from arena.server.settings import Settings
from tests.wire import SUBMIT, bearer

ACTIONS = {
    "native": {"op": "remove_duplicates", "metadata": {}},
    "checks": {"action_type": "standardize", "column": "name", "method": "trim"},
    "commands": {"command": "help"},
    "analyst": {"action_type": "standardize_name", "step": 1},
    "workbench": {"action_type": "drop_duplicates", "params": {}},
    "gym": {"action": [0, 0, 0, 0, 0]},
}


@pytest.fixture(scope="module")
def http(server):
    with httpx.Client(base_url=server.url, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def document(http):
    return http.get("/openapi.json").json()


@pytest.fixture
def call(server, http, document):
    """Make a request that must succeed, and hold it and its reply to the document."""

    def conforms(value, content):
        Draft202012Validator(content["application/json"]["schema"] | document).validate(value)

    def call(endpoint, body=None, query=None, token=None, **path):
        method, template = endpoint.split()
        described = document["paths"][template][method.lower()]
        headers = bearer(token or server.host_token) if "security" in described else {}
        with http.stream(method, template.format(**path), json=body, params=query, headers=headers) as reply:
            media = reply.headers["content-type"].split(";")[0]
            if media != "text/event-stream":  # That one never ends.
                reply.read()
        assert reply.status_code == 200, reply.text
        assert {*path, *(query or ())} <= {each["name"] for each in described["parameters"]}
        if body is not None:
            conforms(body, described["requestBody"]["content"])
        content = described["responses"]["200"]["content"]
        assert media in content, endpoint
        if media != "application/json":
            return None
        conforms(reply.json(), content)
        return reply.json()

    return call


def test_document_is_openapi_and_has_just_the_routes_of_the_router(document):
    routes = create_app(Settings(redis_url="", host_token_hash="")).routes
    served = {
        f"{m} {r.path_format}" for r in routes if isinstance(r, Route) for m in r.methods if m != "HEAD"
    }
    listed = {f"{method.upper()} {path}" for path, methods in document["paths"].items() for method in methods}
    assert OpenAPI.model_validate(document).info.version.startswith("1.")
    assert listed == served, "Declare each route with `Routes.add`."


@pytest.mark.parametrize("profile", PROFILES)
def test_play_in_each_profile_follows_both_documents(call, profile):
    caller = {"session_id": f"described {profile}"}
    replies = [
        call("POST /reset", {"task": "customer_contacts", "seed": 1, "profile": profile} | caller),
        call("POST /step", {"action": ACTIONS[profile]} | caller),
        call("POST /step/{task}", SUBMIT, caller, task="customer_contacts"),
    ]
    assert replies[1]["observation"]["result"]["ok"]
    state = call("GET /state", query=caller)
    call("GET /grader", query=caller)
    for schemas in (call("GET /schema"), call("GET /schema", query={"profile": profile})):
        assert not any("$ref" in schema for schema in schemas.values())
        action, observation = (Draft202012Validator(schemas[name]) for name in ("action", "observation"))
        action.validate(ACTIONS[profile])
        assert not action.is_valid(ACTIONS[profile] | {"colum": "name"})
        for reply in replies:
            observation.validate(reply["observation"] | {"reward": reply["reward"], "done": reply["done"]})
        assert not observation.is_valid(replies[0]["observation"] | {"step_count": "0"})
        Draft202012Validator(schemas["state"]).validate(state)


def test_shared_sessions_and_baselines_follow_the_document(call):
    session = call("POST /session/create", {"seed": 1})["session_id"]
    call("POST /reset/{task}", {"session_id": session, "agent": "ada"}, task="easy")
    assert call("GET /session/{session_id}/scoreboard", session_id=session)["scoreboard"]
    assert call("POST /baseline", {"task": "gym_easy"}) == call("GET /baseline", query={"task": "gym_easy"})


def test_a_tournament_and_every_plain_get_follow_the_document(call, document):
    rounds = [{"task": "customer_contacts"}]
    tournament = call("POST /tournaments", {"name": "Described", "rounds": rounds, "series": "described"})[
        "id"
    ]
    token = call("POST /tournaments/{id}/entrants", {"name": "ada"}, id=tournament)["token"]
    call("POST /tournaments/{id}/start", id=tournament)
    key = call("POST /reset", {"tournament": tournament, "token": token})["observation"]["episode_key"]
    call("POST /step", {"action": SUBMIT, "episode_key": key})
    call("POST /reset", {})
    known = {"id": tournament, "env": "clean_arena", "entrant": "ada", "round": 1, "drop": 1}
    called = []
    for path, methods in document["paths"].items():
        needed = {
            each["name"]: each["in"]
            for each in methods.get("get", {}).get("parameters", ())
            if each["required"]
        }
        if "get" in methods and needed.keys() <= known.keys():
            query = {name: known[name] for name, place in needed.items() if place == "query"}
            values = known | {"id": "described"} if path.startswith("/series") else known
            in_path = {name: values[name] for name in needed if name not in query}
            call(
                f"GET {path}",
                query=query,
                token=token if path.endswith(("/attempts", "/program")) else None,
                **in_path,
            )
            called.append(path)
    assert {"/", "/health", "/metadata", "/tournaments/{id}/standings"} < set(called)


def test_task_lists_agree_with_each_other_and_their_splits_share_no_seed(call):
    (env,) = call("GET /list_environments")
    seeds = []
    for split in ({"split": each["name"]} for each in call("GET /{env}/splits", env=env)):
        first = call("POST /{env}/task_range", split | {"start": 0, "stop": 30}, env=env)["tasks"]
        count = call("POST /{env}/num_tasks", split, env=env)["num_tasks"]
        last = call("POST /{env}/task", split | {"index": count - 1}, env=env)["task"]
        assert call("POST /{env}/task_range", split | {"start": -1}, env=env)["tasks"] == [last]
        # Other tests upload private tasks to this server, and those have no splits.
        public = {each["id"] for each in call("GET /tasks")["tasks"] if not each["private"]}
        assert {each["task"] for each in first} == public
        assert call("POST /reset", last)["observation"]["seed"] == last["seed"] in SPLITS[split["split"]]
        seeds.append((first[0]["seed"], last["seed"]))
    listed = call("POST /{env}/tasks", split, env=env)["tasks"]
    assert (len(listed), listed[:30], listed[-1]) == (count, first, last)
    assert seeds == [(1_000_000, 1_000_999), (0, 99)]
    assert SPLITS["test"].stop <= SPLITS["train"].start


@pytest.mark.parametrize(
    ("path", "body", "status", "hint"),
    [
        ("/clean_arena/tasks", {"split": "tset"}, 422, "train, test"),
        ("/clean_arena/task", {"split": "test", "index": 10**9}, 422, "from 0 to"),
        ("/clean_arena/task", {"split": "test"}, 422, "index"),
        ("/arena/num_tasks", {"split": "test"}, 404, "clean_arena"),
    ],
)
def test_bad_question_about_a_task_list_names_its_cause(http, path, body, status, hint):
    reply = http.post(path, json=body)
    assert reply.status_code == status
    assert hint in reply.json()["message"]


@pytest.mark.parametrize(
    ("body", "code"),
    [("{", -32700), ("{}", -32600), ("[]", -32600), ('{"jsonrpc":"2.0","id":1,"method":"x"}', -32601)],
)
def test_json_rpc_refuses_in_the_body(http, body, code):
    reply = http.post("/mcp", content=body)
    assert (reply.status_code, reply.json()["jsonrpc"], reply.json()["error"]["code"]) == (200, "2.0", code)


def test_json_rpc_answers_a_call_and_not_a_notification(call, http):
    ping = {"jsonrpc": "2.0", "method": "ping"}
    assert call("POST /mcp", ping | {"id": "a"}) == {"jsonrpc": "2.0", "id": "a", "result": {}}
    assert http.post("/mcp", json=ping).status_code == 202
