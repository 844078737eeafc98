"""A cluster loses the primary that the server's URL names, and its replica takes over."""

import asyncio

from arena.client import AsyncClient
from arena.store import keys
from arena.tournament.plan import EpisodeId
from tests.redises import Redis, cluster, until
from tests.wire import PARSE_DATES, SUBMIT, TRIM_NAMES, Hosted

QUICK = ("--cluster-node-timeout", "1500")


async def test_play_goes_on_at_the_replica_with_every_step_that_had_reached_it(
    start_server, tmp_path_factory
):
    folder = tmp_path_factory.mktemp("failover")
    with cluster(folder, *QUICK) as nodes, Redis(folder / "d", *QUICK, clustered=True) as replica:
        primary = nodes[0]
        replica.meet(primary)
        until(lambda: replica.do("CLUSTER", "REPLICATE", primary.id))
        until(lambda: all(each.do("CLUSTER", "REPLICAS", primary.id) for each in nodes))
        server = start_server("--redis", primary.url)
        hosted = Hosted(server, entrants=["a"])
        while keys.TournamentKeys(hosted.id).plan.encode() not in primary.do("KEYS", "*"):
            hosted = Hosted(server, entrants=["a"])
        async with AsyncClient(server.url) as client:
            await client.reset(**hosted.start().entry("a"))
            await client.step(TRIM_NAMES)
            log = keys.TournamentKeys(hosted.id).log(EpisodeId(1, 1, 1))
            replica.do("READONLY")
            await asyncio.to_thread(until, lambda: replica.do("LLEN", log) == 2)
            primary.kill()
            counts = [(await client.step(each)).observation["step_count"] for each in (PARSE_DATES, SUBMIT)]
        assert counts == [2, 3]
        await hosted.until_final()
        until(lambda: hosted.http.get("/health").is_success)
