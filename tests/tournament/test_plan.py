import msgspec
import pytest

from arena.drops.importing import save_task, task_from_pair
from arena.drops.tasks.catalogue import Catalogue
from arena.drops.tasks.spec import Pair, Sheet
from arena.tournament.plan import draw_up, records_in, warnings
from arena.wire.errors import ArenaError
from arena.wire.hosting import TournamentSpec

BUILT_IN = Catalogue()


def drawn(*rounds, catalogue=BUILT_IN, used=frozenset(), **settings):
    rounds = [{"task": "customer_contacts"} | each for each in rounds]
    spec = msgspec.convert({"name": "Cup", "rounds": rounds} | settings, TournamentSpec)
    return draw_up(spec, catalogue, 0, used)


def with_tables(folder, **ids_by_task):
    for task, ids in ids_by_task.items():
        dirty = Sheet(["id", "city"], [[f"c{each}", "leeds "] for each in ids])
        truth = Sheet(["id", "city"], [[f"c{each}", "Leeds"] for each in ids])
        save_task(task_from_pair(task, Pair(dirty, truth)), folder)
    return Catalogue([folder])


def ids_in(drops):
    return sorted(each for drop in drops.values() for each in drop.tables[0].columns[0].truth)


@pytest.mark.parametrize(
    ("rounds", "settings", "key"),
    [
        ([{}, {"attempts": 3}], {}, "`rounds[1].attempts`"),
        ([{"attempts_per_day": 3, "warmup": False}], {}, "`rounds[0].attempts_per_day`"),
        ([{}, {"warmup": True}], {"frozen_rounds": 1}, "`frozen_rounds`"),
        ([{}], {"frozen_rounds": 2}, "`frozen_rounds`"),
        ([{"task": "nothing"}], {}, "`rounds[0].task`"),
        ([{"rows": 10**7}], {}, "`rounds[0].rows`"),
        ([{"operations": ["mend"]}], {}, "`rounds[0].operations`"),
        ([{}], {"max_edits": 1, "free_operations": ["mend"]}, "`free_operations`"),
        ([{}], {"free_operations": ["standardize"]}, "`free_operations`"),
        ([{"free_operations": ["standardize"]}], {}, "`rounds[0].free_operations`"),
        ([{}], {"drop_worst": 1}, "`drop_worst`"),
    ],
)
def test_bad_setting_is_refused_by_its_key(rounds, settings, key):
    with pytest.raises(ArenaError) as refusal:
        drawn(*rounds, **settings)
    assert refusal.value.message.startswith(key)


def test_round_that_uses_no_later_setting_has_only_the_keys_of_the_first_release():
    plan, _ = drawn({"warmup": False, "attempts": None, "max_edits": None})
    keys = ["task", "drops", "duration_s", "rows", "max_steps", "operations", "max_cell_edits"]
    assert list(msgspec.to_builtins(plan.rounds[0])) == keys


def test_series_deals_each_record_once_and_is_refused_when_the_rows_run_out(tmp_path):
    catalogue = with_tables(tmp_path, shops=range(30))
    rounds = {"task": "shops", "rows": 5, "warmup": True}, {"task": "shops", "rows": 5, "drops": 2}
    _, first = drawn(*rounds, catalogue=catalogue)
    _, second = drawn(*rounds, catalogue=catalogue, used=records_in(first.values()))
    assert sorted(ids_in(first) + ids_in(second)) == sorted(f"c{each}" for each in range(30))
    with pytest.raises(ArenaError, match=r"`rounds\[1\].rows`.* without 30 rows"):
        drawn(*rounds, catalogue=catalogue, used=records_in([*first.values(), *second.values()]))


def test_record_is_known_in_another_import_of_its_table_and_in_its_copies(tmp_path):
    catalogue = with_tables(tmp_path, old=[*range(10), *range(10)], new=range(14, -1, -1))
    _, drops = drawn({"task": "old", "drops": 2}, {"task": "new"}, catalogue=catalogue)
    assert ids_in(drops) == sorted(f"c{each}" for each in range(15))


def test_host_is_warned_of_a_round_that_leaves_the_series_no_rows(tmp_path):
    catalogue = with_tables(tmp_path, shops=range(10))
    whole, _ = drawn({"task": "shops"}, catalogue=catalogue, series="course")
    part, _ = drawn({"task": "shops", "rows": 5}, catalogue=catalogue, series="course")
    assert ("no `rows`" in warnings(whole, catalogue)[0], warnings(part, catalogue)) == (True, ())
