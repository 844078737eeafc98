"""An outage costs no entrant its time. Two workers' services run in this process, and never tick."""

import asyncio

import msgspec
import pytest

from arena.episode.reset import Enter
from arena.server.limits.caller import RequestContext
from arena.server.services import Services
from arena.server.settings import Settings
from arena.store.keys import secret_hash
from arena.tournament import moves
from arena.tournament.entrants import Person, enrol
from arena.tournament.plan import draw_up
from arena.wire.errors import ArenaError
from arena.wire.hosting import RoundSpec, TournamentSpec
from tests.clock import ManualClock
from tests.wire import DEDUPLICATE, PARSE_DATES, SUBMIT, TRIM_NAMES, Hosted, Line

LONGER_THAN_A_HICCUP_S = 2.2


@pytest.fixture
def clock(tmp_path):
    return ManualClock.starting_now(tmp_path / "clock")


@pytest.fixture
async def workers(redis_url, clock):
    both = [Services(Settings(redis_url=redis_url, host_token_hash="", clock=clock)) for _ in range(2)]
    yield both
    for each in both:
        await each.redis.close()


async def started(worker, duration_s):
    spec = TournamentSpec("Cup", (RoundSpec("customer_contacts", 1, duration_s),))
    plan, drops = draw_up(spec, worker.catalogue, 0)
    await worker.tournaments.create(plan, {slot: msgspec.json.encode(drop) for slot, drop in drops.items()})
    await worker.repository.dealt(plan, (1, 1))
    await worker.director.make(
        plan, lambda look: enrol(look.state, [Person("a", secret_hash("token"))], look.now)
    )
    await worker.director.make(plan, lambda look: moves.start(plan, look.state, look.now))
    return plan


async def enter(worker, caller, plan):
    live = await worker.episodes.open(caller, Enter(plan.id, "token", None))
    await worker.episodes.opening_reply(caller, live)
    return live


async def acts(worker, plan):
    return await worker.tournaments.history(plan.id, (await worker.tournaments.look(plan.id)).acts)


async def test_outage_is_given_back_once_whoever_comes_first_but_reopens_nothing(workers, clock):
    one, other = workers
    shut = await started(one, 0.01)
    clock.advance(0.02)
    before = await one.tournaments.look(shut.id)
    stepped, ticked = await started(one, 2), await started(one, 2)
    live = await enter(one, RequestContext(), stepped)
    clock.outage(LONGER_THAN_A_HICCUP_S)

    _, answer = await one.episodes.step(RequestContext(), live, PARSE_DATES)
    await asyncio.gather(*(each.director.advance(plan.id) for each in workers for plan in (stepped, ticked)))
    for plan in (stepped, ticked):
        _, opened, outage = await acts(other, plan)
        assert (outage.change, outage.seconds >= LONGER_THAN_A_HICCUP_S) == ("outage", True)
        deadline = (await other.tournaments.look(plan.id)).state.deadline
        assert deadline == pytest.approx(opened.at + 2 + outage.seconds, abs=0.002)
        assert plan is ticked or answer.observation.deadline == deadline
    assert (await other.tournaments.look(shut.id)).state.deadline == before.state.deadline


async def test_deadline_fires_once_when_every_worker_sees_it_together(workers, clock):
    plan = await started(workers[0], 0.01)
    clock.advance(0.02)
    await asyncio.gather(*(each.director.advance(plan.id) for each in workers * 3))
    changes = [act.change for act in await acts(workers[1], plan) if act.change != "outage"]
    assert changes == ["entrant_joined", "round_opened", "round_sealed", "round_closed"]


async def test_requests_by_key_may_alternate_between_workers_that_keep_their_copies(workers):
    plan = await started(workers[0], 600)
    copies = [await enter(worker, RequestContext(), plan) for worker in workers]
    for number, action in enumerate([TRIM_NAMES, DEDUPLICATE, PARSE_DATES, SUBMIT], 1):
        turn = number % 2
        copies[turn], answer = await workers[turn].episodes.step(RequestContext(), copies[turn], action)
        assert answer.observation.step_count == number


async def test_connection_on_one_worker_takes_over_from_one_on_another(workers):
    plan = await started(workers[0], 600)
    older = RequestContext(is_socket=True)
    live = await enter(workers[0], older, plan)
    await enter(workers[1], RequestContext(is_socket=True), plan)
    with pytest.raises(ArenaError, match="newer connection"):
        await workers[0].episodes.step(older, live, SUBMIT)


@pytest.mark.slow
async def test_killed_server_comes_back_with_the_time_left_and_then_fires_the_deadline(start_server):
    server = start_server(manual_clock=True)
    hosted = Hosted(server, {"duration_s": 2}, entrants=["a"]).start()
    await hosted.play("a", PARSE_DATES)
    server.kill()
    server.clock.outage(3600)
    server.start()
    assert hosted.public().json()["deadline"] == server.clock.now() + 2
    server.clock.advance(2)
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
