from datetime import datetime

import pytest
from msgspec.structs import replace

from arena.drops.tasks.catalogue import Catalogue
from arena.tournament import moves
from arena.tournament.entrants import Person, enrol
from arena.tournament.plan import commitment, draw_up
from arena.tournament.state import State
from arena.wire.errors import ArenaError
from arena.wire.hosting import RoundSpec, TournamentSpec
from arena.wire.records import digest

SPEC = TournamentSpec("Test", (RoundSpec("customer_contacts", 2, 60), RoundSpec("customer_contacts", 1, 30)))
PLAN, DROPS = draw_up(SPEC, Catalogue(), 0)


def opened(entrants):
    return moves.start(PLAN, State(entrants=entrants), now=1000).state


@pytest.mark.parametrize(
    ("entrants", "finished", "now", "sealed"),
    [
        (2, 3, 1059.999, False),
        (2, 3, 1060, True),
        (2, 4, 1001, True),
        (0, 0, 1001, False),
        (0, 0, 1060, True),
    ],
)
def test_round_is_sealed_at_its_deadline_or_when_all_have_finished(entrants, finished, now, sealed):
    assert (moves.due(PLAN, opened(entrants), finished, now) is not None) == sealed


def test_late_entrant_keeps_the_round_open():
    state = enrol(opened(1), [Person("late", "hash")], 1000).state
    assert moves.due(PLAN, state, finished=2, now=1001) is None


def test_round_stays_open_for_as_long_as_its_join_code_works():
    plan, state = replace(PLAN, late_joining=True), replace(opened(1), join_code_hash="hash")
    assert moves.due(plan, state, finished=2, now=1001) is None
    assert moves.due(plan, state, finished=2, now=1060) is not None
    assert moves.due(plan, replace(state, join_code_hash=None), finished=2, now=1001) is not None
    assert moves.due(PLAN, state, finished=2, now=1001) is not None


def test_next_round_gets_its_whole_time_however_long_the_closing_took():
    sealed = moves.due(PLAN, opened(1), 0, 1060).state
    assert (sealed.revealed, sealed.takes_steps(1, 1000)) == (0, False)
    second = moves.close(PLAN, sealed, now=2000).state
    assert (second.round, second.deadline, second.revealed) == (2, 2030, 1)
    over = moves.close(PLAN, moves.due(PLAN, second, 1, 2001).state, now=2002).state
    assert (over.phase, over.revealed) == ("over", 2)
    with pytest.raises(ArenaError, match="over"):
        enrol(over, [Person("late", "hash")], 2003)


def test_pause_keeps_the_time_that_was_left_and_an_extension_adds_to_it():
    paused = moves.pause(opened(1), now=1020).state
    assert (paused.remaining_s, paused.deadline, moves.due(PLAN, paused, 0, now=9000)) == (40, None, None)
    assert moves.resume(paused, now=9000).state.deadline == 9040
    assert moves.resume(moves.extend(paused, 5, now=8000).state, now=9000).state.deadline == 9045


def test_round_whose_time_is_up_cannot_be_brought_back():
    with pytest.raises(ArenaError, match="time of round 1 is up"):
        moves.extend(opened(1), 60, now=1060)
    with pytest.raises(ArenaError, match="time of round 1 is up"):
        moves.pause(opened(1), now=1060)


def test_scheduled_start_is_due_at_its_moment_and_a_late_one_loses_no_time():
    waiting = moves.schedule(State(), datetime.fromisoformat("1970-01-01T02:00+01:00"), now=0).state
    assert moves.due(PLAN, waiting, 0, now=3599.9) is None
    assert moves.due(PLAN, waiting, 0, now=3600).state.deadline == 3660
    assert moves.due(PLAN, waiting, 0, now=5000).state.deadline == 5060


def test_seeds_are_fresh_and_the_commitment_binds_each_truth():
    seeds = {drop.seed for drop in (*DROPS.values(), *draw_up(SPEC, Catalogue(), 0)[1].values())}
    assert [len(seed) for seed in seeds] == [32] * 6
    drops = [DROPS[slot] for slot in ((1, 1), (1, 2), (2, 1))]
    assert commitment(PLAN.salt, PLAN.rounds, list(map(digest, drops))) == PLAN.commitment
    table = drops[0].tables[0]
    altered = replace(table.columns[0], truth=[0, *table.columns[0].truth[1:]])
    drops[0] = replace(drops[0], tables=[replace(table, columns=[altered, *table.columns[1:]])])
    assert commitment(PLAN.salt, PLAN.rounds, list(map(digest, drops))) != PLAN.commitment
