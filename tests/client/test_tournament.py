import asyncio
import gc
import logging
import threading
import time
from contextlib import aclosing

import pytest

from arena import ArenaError, AsyncClient, Client, Host, follow, load_agent
from arena.wire import feed
from arena.wire.hosting import RoundSpec

ONE_DROP = [{"task": "customer_contacts"}]
idle, Rules = load_agent("idle"), load_agent("rules")


def enter(host, rounds):
    tournament = host.create("Cup", rounds).id
    return tournament, host.invite(tournament, "Ada")


def places(results):
    return [(each.observation["round"], each.observation["drop"], each.done) for each in results]


def test_player_waits_for_the_start_and_plays_every_drop(connect, server, host):
    tournament, token = enter(host, [RoundSpec("sales_transactions", drops=2), *ONE_DROP])
    reported = []

    def start(reason):
        if "not started" in reason:
            host.start(tournament)

    results = connect(server.url).play_tournament(Rules, tournament, token, reported.append, start)
    assert places(results) == places(reported) == [(1, 1, True), (1, 2, True), (2, 1, True)]
    standings = host.standings(tournament)
    assert (standings.final, standings.standings[0].scores) == (True, [1, 1, 1])
    assert host.info(tournament).phase == "over"


def test_player_waits_between_rounds_for_its_rival(connect, server, host):
    tournament, token = enter(host, ONE_DROP * 2)
    rival_token, rival = host.invite(tournament, "Bo"), Client(server.url)
    host.start(tournament)

    def let_the_rival_play(reason):
        if "finished" in reason:
            rival.play(idle, tournament=tournament, token=rival_token)

    with rival:
        results = connect(server.url).play_tournament(idle, tournament, token, on_wait=let_the_rival_play)
    assert places(results) == [(1, 1, True), (2, 1, True)]


def test_player_moves_on_when_the_deadline_ends_its_episode(connect, timed_server):
    server, host = timed_server, Host(timed_server.url, timed_server.host_token)
    tournament, token = enter(host, [{"task": "customer_contacts", "duration_s": 2}, *ONE_DROP])

    def dawdler(observation):
        if observation["round"] == 1:
            server.clock.advance(2)
        while observation["round"] == host.info(tournament).round == 1:
            time.sleep(0.05)
        return {"op": "submit"}

    with host:
        host.start(tournament)
        results = connect(server.url).play_tournament(dawdler, tournament, token)
    assert places(results) == [(1, 1, False), (2, 1, True)]


def test_restarted_player_continues_its_drop_and_the_old_one_does_not_fight_back(connect, server, host):
    tournament, token = enter(host, ONE_DROP)
    host.start(tournament)
    first, rules, counts = connect(server.url), Rules(), []
    first.reset(tournament=tournament, token=token)
    first.step({"op": "remove_duplicates"})

    def agent(observation):
        counts.append(observation["step_count"])
        if len(counts) == 1:
            with pytest.raises(ArenaError, match="newer connection"):
                first.step({"op": "parse_date", "column": "signup_date"})
            with pytest.raises(ArenaError, match="no episode"):
                first.step({"op": "submit"})
        return rules(observation)

    assert places(connect(server.url).play_tournament(agent, tournament, token)) == [(1, 1, True)]
    assert counts[:3] == [1, 2, 3]
    assert host.standings(tournament).standings[0].score == 1


def test_player_waits_out_a_pause_that_outlasts_its_patience(connect, server, host):
    tournament, token = enter(host, ONE_DROP)
    host.start(tournament)
    resuming = threading.Timer(0.3, host.resume, [tournament])

    def agent(observation):
        if observation["step_count"]:
            return {"op": "submit"}
        host.pause(tournament)
        resuming.start()
        return {"op": "remove_duplicates"}

    (result,) = connect(server.url, patience=0.01).play_tournament(agent, tournament, token)
    resuming.join()
    assert (result.done, result.observation["step_count"]) == (True, 2)


def test_secrets_reach_no_log_and_no_error(connect, server, host, caplog):
    caplog.set_level(logging.DEBUG)
    tournament, token = enter(host, ONE_DROP)
    host.start(tournament)
    client = connect(server.url)
    with pytest.raises(ArenaError) as caught:
        client.play_tournament(idle, tournament, token + "x")
    key = client.play_tournament(idle, tournament, token)[0].observation["episode_key"]
    assert caught.value.code == "UNAUTHORIZED"
    # The library would shorten a long frame to its two ends.
    for secret in (token, key, server.host_token):
        assert secret[-12:] not in caplog.text + caught.value.message


def test_host_gets_each_refusal_as_an_error(server, host, dead_url):
    def code(call, *arguments):
        with pytest.raises(ArenaError) as caught:
            call(*arguments)
        return caught.value.code

    with Host(server.url, "wrong") as stranger, Host(dead_url, "token") as nowhere:
        assert code(stranger.create, "Cup", ONE_DROP) == "UNAUTHORIZED"
        assert code(nowhere.info, "any") == "UNAVAILABLE"
    assert code(host.info, "no such?one") == "NOT_FOUND"
    assert code(host.create, "Cup", [{"task": "nothing"}]) == "VALIDATION_ERROR"
    assert code(Host, server.url, "two\nlines") == "UNAUTHORIZED"


async def test_follower_misses_nothing_when_its_connection_is_cut(server, host, proxy):
    tournament, token = enter(host, ONE_DROP)
    kinds = []
    async with asyncio.timeout(60), aclosing(follow(proxy.url, tournament)) as events:
        assert isinstance(await anext(events), feed.Snapshot)
        proxy.lose_next("reply")
        host.start(tournament)
        async with AsyncClient(server.url) as client:
            await client.play_tournament(idle, tournament, token)
        async for event in events:
            kinds.append(type(event))
            if isinstance(event, feed.RoundClosed):
                break
    assert proxy.connections == 2
    assert kinds == [feed.RoundOpened, feed.Progressed, feed.Progressed, feed.RoundSealed, feed.RoundClosed]


def test_follower_may_simply_stop_listening(server, host, caplog):
    tournament = host.create("Left early", [{"task": "customer_contacts"}]).id

    async def first_event():
        async for event in follow(server.url, tournament):
            return event
        return None

    assert asyncio.run(first_event()).cursor
    gc.collect()
    assert [record.message for record in caplog.records if record.name == "asyncio"] == []


async def test_follower_is_told_what_is_missing(server, dead_url):
    with pytest.raises(ArenaError) as caught:
        await anext(follow(server.url, "0123456789ab"))
    assert caught.value.code == "NOT_FOUND"
    with pytest.raises(ArenaError, match="Cannot reach"):
        await anext(follow(dead_url, "any", patience=0.1))
