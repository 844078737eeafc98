import asyncio
import json

import pytest

from tests.wire import CASE_NAMES, SUBMIT, TRIM_NAMES, Line

CONTACTS = {"task": "customer_contacts", "seed": 7}


async def test_same_task_and_seed_deal_the_same_drop_to_separate_episodes(server):
    async with Line(server) as one, Line(server) as other:
        first = (await one.reset(**CONTACTS))["observation"]
        await one.step(TRIM_NAMES)
        second = (await other.reset(task_id="customer_contacts@1", seed=7, episode_id="mine"))["observation"]
        assert (await one.send("state"))["step_count"] == 1
    assert (first["fingerprint"], first["tables"]) == (second["fingerprint"], second["tables"])
    assert first["episode_key"] != second["episode_key"]
    assert second["episode_id"] == "mine"


async def test_bare_reset_deals_a_fresh_seed_that_can_be_dealt_again(server):
    async with Line(server) as line:
        first = json.loads(await line.raw('{"type":"reset"}'))["data"]["observation"]
        second = (await line.reset())["observation"]
        again = (await line.reset(seed=first["seed"]))["observation"]
    assert first["fingerprint"] == again["fingerprint"] != second["fingerprint"]


async def test_rewards_add_up_to_the_grade(server):
    async with Line(server) as line:
        await line.reset(**CONTACTS)
        replies = [await line.step(action) for action in (TRIM_NAMES, CASE_NAMES, SUBMIT)]
    assert [reply["done"] for reply in replies] == [False, False, True]
    assert "grade" not in replies[1]["observation"]
    score = replies[2]["observation"]["grade"]["score"]
    assert 0 < score == pytest.approx(sum(reply["reward"] for reply in replies))


async def test_episode_resumes_on_another_connection_after_close(server):
    async with Line(server) as line:
        key = (await line.reset(**CONTACTS))["observation"]["episode_key"]
        before = (await line.step(TRIM_NAMES))["observation"]
        await line.socket.send('{"type":"close"}')
        await line.socket.wait_closed()
    async with Line(server) as line:
        for fields in ({"resume": key}, {"resume": True, "episode_key": key}):
            after = (await line.reset(**fields))["observation"]
            assert (after["step_count"], after["tables"]) == (1, before["tables"])
            assert "brief" in after
        assert (await line.step({"op": "undo"}))["observation"]["check_score"] == 0


@pytest.mark.parametrize("action", [TRIM_NAMES, {"op": "view"}, {"op": "nonsense"}, SUBMIT])
async def test_repeated_step_gets_the_same_bytes_even_on_a_new_connection(server, action):
    frame = json.dumps({"type": "step", "data": action | {"step": 1}})
    async with Line(server) as line, Line(server) as other:
        key = (await line.reset(**CONTACTS))["observation"]["episode_key"]
        first = await line.raw(frame)
        await other.reset(resume=key)
        assert first == await line.raw(frame) == await other.raw(frame)
        assert (await line.send("state"))["step_count"] == 1


async def test_other_action_or_other_number_is_a_conflict(server):
    async with Line(server) as line:
        await line.reset(**CONTACTS)
        await line.step(TRIM_NAMES, step=1)
        assert (await line.step(CASE_NAMES, step=1))["code"] == "STEP_CONFLICT"
        assert (await line.step(CASE_NAMES, step=3))["code"] == "STEP_CONFLICT"
        assert (await line.step(CASE_NAMES, step=2))["observation"]["step_count"] == 2


async def test_two_connections_racing_on_one_episode_lose_no_step_and_share_none(server):
    async def take_five(line):
        return [(await line.step({"op": "view", "limit": 1}))["observation"]["step_count"] for _ in range(5)]

    async with Line(server) as one, Line(server) as other:
        key = (await one.reset(**CONTACTS))["observation"]["episode_key"]
        await other.reset(resume=key)
        ours, theirs = await asyncio.gather(take_five(one), take_five(other))
    assert sorted(ours + theirs) == list(range(1, 11))


async def test_no_step_counts_after_the_budget(server):
    async with Line(server) as line:
        await line.reset(**CONTACTS)
        replies = [await line.step({"op": "nonsense"}) for _ in range(30)]
        assert (await line.step(TRIM_NAMES))["code"] == "EPISODE_OVER"
    assert [reply["done"] for reply in replies] == [False] * 29 + [True]
    assert replies[-1]["observation"]["grade"]["score"] == 0


async def test_step_without_an_episode_is_an_error_and_not_a_fresh_episode(server):
    async with Line(server) as line:
        assert (await line.step(SUBMIT))["code"] == "NO_EPISODE"
        assert (await line.send("state"))["code"] == "NO_EPISODE"
        for key in ("p.0", "t.0", "", "t.0123456789ab.1.1.1." + "0" * 32):
            assert (await line.reset(resume=key))["code"] == "NO_EPISODE"


BAD_FRAMES = [
    ("", "INVALID_JSON", "JSON"),
    ("{", "INVALID_JSON", "JSON"),
    (b"\xff\xfe", "INVALID_JSON", "UTF-8"),
    ('{"type":"step","data":{"op":"fill_missing","value":NaN}}', "INVALID_JSON", "NaN"),
    ('{"type":"step","data":{"op":' + "[" * 100_000 + "]" * 100_000 + "}}", "INVALID_JSON", "nested"),
    ("[1]", "VALIDATION_ERROR", "object"),
    ("{}", "UNKNOWN_TYPE", "reset"),
    ('{"type":"rest"}', "UNKNOWN_TYPE", "Did you mean 'reset'"),
    ('{"type":"step"}', "VALIDATION_ERROR", "data"),
    ('{"type":"step","data":{"op":"submit","step":"1"}}', "VALIDATION_ERROR", "step"),
    ('{"type":"reset","data":{"task":"sales"}}', "VALIDATION_ERROR", "sales_transactions"),
    ('{"type":"reset","data":{"seed":-1}}', "VALIDATION_ERROR", "seed"),
    ('{"type":"reset","data":{"seed":"seven"}}', "VALIDATION_ERROR", "hex"),
    ('{"type":"reset","data":{"rows":1000000000000}}', "VALIDATION_ERROR", "rows"),
    ('{"type":"reset","data":{"profile":"nativ"}}', "VALIDATION_ERROR", "native"),
    ('{"type":"reset","data":{"resume":true}}', "VALIDATION_ERROR", "episode_key"),
]


@pytest.mark.parametrize(("frame", "code", "hint"), BAD_FRAMES, ids=range(len(BAD_FRAMES)))
async def test_bad_frame_names_its_cause_and_costs_neither_socket_nor_episode(server, frame, code, hint):
    async with Line(server) as line:
        await line.reset(**CONTACTS)
        error = json.loads(await line.raw(frame))
        assert (error["type"], error["data"]["code"]) == ("error", code)
        assert hint in error["data"]["message"]
        assert (await line.step(TRIM_NAMES))["observation"]["step_count"] == 1


async def test_large_drop_is_played_off_the_loop_and_read_in_pages_under_a_mebibyte(server):
    async with Line(server) as line:
        await line.reset(task="sales_transactions", seed=1, rows=12_000)
        first = (await line.step({"op": "view"}))["observation"]["result"]
        rest = (await line.step({"op": "view", "offset": first["next_offset"]}))["observation"]["result"]
    assert [row[0] for row in first["rows"] + rest["rows"]] == list(range(12_000))
