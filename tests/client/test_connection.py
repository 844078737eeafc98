import asyncio
import threading

import pytest

from arena import ArenaError, AsyncClient, Local, load_agent

TASK = "sales_transactions"
TERMS = {"seed": 11, "episode_id": "game"}


def game(player, before_each_step=lambda step: None):
    """All that the rules agent sees in one episode."""
    rules, seen = load_agent("rules")(), []

    def agent(observation):
        seen.append(observation)
        before_each_step(observation["step_count"] + 1)
        return rules(observation)

    seen.append(player.play(agent, TASK, **TERMS).observation)
    return [{**observation, "episode_key": None} for observation in seen]


@pytest.mark.parametrize("side", ["request", "reply"])
def test_agent_never_notices_a_cut_at_every_step(connect, proxy, side):
    seen = game(connect(proxy.url), lambda step: proxy.lose_next(side))
    assert seen == game(Local())
    assert proxy.connections == len(seen)


@pytest.mark.parametrize("side", ["request", "reply"])
@pytest.mark.slow
def test_silent_connection_is_replaced(connect, proxy, side):
    seen = game(
        connect(proxy.url, timeout=1), lambda step: step == 3 and proxy.lose_next(side, silently=True)
    )
    assert seen == game(Local())
    assert proxy.connections > 1


@pytest.mark.slow
def test_agent_never_notices_a_restart_of_the_server(connect, start_server):
    server = start_server()
    restart = threading.Thread(target=server.start)

    def stop_at_the_third(step):
        if step == 3:
            server.stop()
            restart.start()

    seen = game(connect(server.url), stop_at_the_third)
    restart.join()
    assert seen == game(Local())


def test_another_client_resumes_by_the_key(connect, server):
    first, second = connect(server.url), connect(f"{server.ws_url}/ws")
    key = first.reset(TASK).observation["episode_key"]
    first.step({"op": "view"})
    assert "brief" in second.resume(key).observation
    assert second.step({"op": "submit"}).done
    first.close()
    assert (first.state().step_count, first.state().done) == (2, True)


def test_unreachable_server_gives_one_clear_error(connect, dead_url):
    with pytest.raises(ArenaError, match=f"Cannot reach {dead_url}: connection refused") as caught:
        connect(dead_url, patience=0.1).reset()
    assert caught.value.code == "UNAVAILABLE"


def test_wrong_path_is_named(connect, server):
    with pytest.raises(ArenaError, match="HTTP 40"):
        connect(f"{server.url}/elsewhere", patience=0).reset()


def test_action_that_is_too_large_is_refused_and_play_goes_on(connect, server):
    client = connect(server.url, patience=5)
    client.reset(TASK)
    with pytest.raises(ArenaError, match="too large"):
        client.step({"op": "view", "failing": "x" * 20_000_000})
    assert client.step({"op": "submit"}).observation["step_count"] == 1


async def test_blocking_agent_leaves_the_event_loop_free(server):
    loop = asyncio.get_running_loop()

    def agent(observation):
        return asyncio.run_coroutine_threadsafe(asyncio.sleep(0, {"op": "submit"}), loop).result(10)

    async with AsyncClient(server.url) as client:
        assert (await client.play(agent)).done


async def test_agent_may_be_async(server):
    async def function(observation):
        return {"op": "submit"}

    class Class:
        async def __call__(self, observation):
            return {"op": "submit"}

    async with AsyncClient(server.url) as client:
        assert [(await client.play(agent)).done for agent in (function, Class)] == [True, True]


async def test_agent_that_runs_out_of_actions_raises(server):
    async with AsyncClient(server.url) as client:
        with pytest.raises(RuntimeError, match="StopIteration"):
            await client.play(lambda observation: next(iter(())))


async def test_cancelled_step_is_applied_once_when_it_is_taken_again(proxy):
    async with AsyncClient(proxy.url) as client:
        await client.reset(TASK)
        proxy.lose_next("reply", silently=True)
        step = asyncio.create_task(client.step({"op": "drop_rows", "rows": [0]}))
        await asyncio.sleep(0)
        with pytest.raises(ArenaError, match="another call"):
            await client.state()
        assert await asyncio.to_thread(proxy.has_lost.wait, 30)
        step.cancel()
        await asyncio.wait([step])
        seen = (await client.step({"op": "drop_rows", "rows": [0]})).observation
    assert (seen["step_count"], seen["result"]["dropped"]) == (1, 1)
