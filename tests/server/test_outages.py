"""An outage costs no entrant its time. Two workers' services run in this process, and never tick."""

import asyncio

import pytest

from arena.server.services import Services
from arena.server.settings import Settings
from arena.store.embedded.process import embedded_redis
from arena.store.keys import secret_hash
from arena.tournament import state as moves
from arena.tournament.entrants import enrol
from arena.tournament.plan import draw_up
from arena.wire.errors import ArenaError
from arena.wire.frames import Reset
from arena.wire.hosting import RoundSpec, TournamentSpec
from tests.wire import DEDUPLICATE, PARSE_DATES, SUBMIT, TRIM_NAMES, Hosted, Line

LONGER_THAN_A_HICCUP_S = 2.2


@pytest.fixture(scope="module")
def redis_url(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("outages"), say=print) as url:
        yield url


@pytest.fixture
async def workers(redis_url):
    both = [Services(Settings(redis_url=redis_url, host_token_hash="")) for _ in range(2)]
    yield both
    for each in both:
        await each.redis.close()


async def started(worker, duration_s):
    spec = TournamentSpec("Cup", (RoundSpec("customer_contacts", 1, duration_s),))
    plan, drops = draw_up(spec, worker.catalogue, 0)
    await worker.tournaments.create(plan, drops)
    await worker.repository.dealt(plan, (1, 1))
    await worker.director.make(plan, lambda look: enrol(look.state, [("a", secret_hash("token"))], look.now))
    await worker.director.make(plan, lambda look: moves.start(plan, look.state, look.now))
    return plan


async def acts(worker, plan):
    return await worker.tournaments.history(plan.id, (await worker.tournaments.look(plan.id)).acts)


async def test_outage_is_given_back_once_whoever_comes_first_but_reopens_nothing(workers):
    one, other = workers
    shut = await started(one, 0.01)
    await asyncio.sleep(0.02)
    before = await one.tournaments.look(shut.id)
    stepped, ticked = await started(one, 2), await started(one, 2)
    seat = await one.seat(Reset(tournament=stepped.id, token="token"))
    await asyncio.sleep(LONGER_THAN_A_HICCUP_S)

    _, answer = await seat.play(PARSE_DATES)
    await asyncio.gather(*(each.director.advance(plan.id) for each in workers for plan in (stepped, ticked)))
    for plan in (stepped, ticked):
        _, opened, outage = await acts(other, plan)
        assert (outage.change, outage.seconds >= LONGER_THAN_A_HICCUP_S) == ("outage", True)
        deadline = (await other.tournaments.look(plan.id)).state.deadline
        assert deadline == pytest.approx(opened.at + 2 + outage.seconds, abs=0.002)
        assert plan is ticked or answer.observation.deadline == deadline
    assert (await other.tournaments.look(shut.id)).state.deadline == before.state.deadline


async def test_deadline_fires_once_when_every_worker_sees_it_together(workers):
    plan = await started(workers[0], 0.01)
    await asyncio.sleep(0.02)
    await asyncio.gather(*(each.director.advance(plan.id) for each in workers * 3))
    changes = [act.change for act in await acts(workers[1], plan) if act.change != "outage"]
    assert changes == ["entrant_joined", "round_opened", "round_sealed", "round_closed"]


async def test_requests_by_key_may_alternate_between_workers_that_keep_their_seats(workers):
    plan = await started(workers[0], 600)

    async def reset(worker):
        seat = await worker.seat(Reset(tournament=plan.id, token="token"))
        await seat.opening()
        return seat

    seats = [await asyncio.create_task(reset(worker)) for worker in workers]
    for number, action in enumerate([TRIM_NAMES, DEDUPLICATE, PARSE_DATES, SUBMIT], 1):
        seats[number % 2], answer = await asyncio.create_task(seats[number % 2].play(action))
        assert answer.observation.step_count == number


async def test_connection_on_one_worker_takes_over_from_one_on_another(workers):
    plan = await started(workers[0], 600)
    old, new = [await worker.seat(Reset(tournament=plan.id, token="token")) for worker in workers]
    await old.opening()
    await new.opening()
    with pytest.raises(ArenaError, match="newer connection"):
        await old.play(SUBMIT)


async def test_killed_server_comes_back_with_the_time_left_and_then_fires_the_deadline(start_server):
    server = start_server()
    hosted = Hosted(server, {"duration_s": 2}, entrants=["a"]).start()
    await hosted.play("a", PARSE_DATES)
    server.kill()
    await asyncio.sleep(LONGER_THAN_A_HICCUP_S - 0.5)
    server.start()
    await hosted.until_final()
    *_, opened, outage, sealed, _ = hosted.public("history").json()["history"]
    assert (opened["change"], outage["change"], sealed["change"]) == (
        "round_opened",
        "outage",
        "round_sealed",
    )
    assert sealed["at"] >= opened["at"] + 2 + outage["seconds"] - 0.002
    assert hosted.rows()["a"]["score"] > 0


@pytest.mark.parametrize("first_to_step", ["older", "newer"])
async def test_late_reset_from_an_older_line_ousts_a_newer_one_only_by_stepping(server, first_to_step):
    hosted = Hosted(server, entrants=["a"]).start()
    async with Line(server) as older, Line(server) as newer:
        await newer.reset(**hosted.entry("a"))
        await older.reset(**hosted.entry("a"))
        winner, loser = (older, newer) if first_to_step == "older" else (newer, older)
        assert (await winner.step(TRIM_NAMES))["observation"]["step_count"] == 1
        assert (await loser.step(SUBMIT))["code"] == "SESSION_ERROR"
        assert (await winner.step(SUBMIT))["observation"]["step_count"] == 2
