import tracemalloc

from arena.drops.deal import deal
from arena.drops.tasks.catalogue import Catalogue
from arena.episode.flags import NO_FLAGS
from arena.episode.state import Position
from arena.server.limits.memory import footprint_of
from arena.wire.records import Flag


def test_flags_keep_their_order_and_tell_tables_and_rows_apart():
    added = [Flag("a", 5000, "late"), Flag("b", 0, ""), Flag("a", 3, "odd")]
    two = NO_FLAGS.adding(added[0]).adding(added[1])
    three = two.adding(added[2])
    assert (three.in_order(), two.in_order()) == (added, added[:2])
    asked = [("a", 3), ("a", 5000), ("a", 5000 - 4096), ("a", 0), ("b", 3)]
    assert [three.has(*each) for each in asked] == [True, True, False, False, False]
    assert not two.has("a", 3)


def flagged(drop, count):
    position = Position(drop, drop.tables)
    for row in range(count):
        position = Position(drop, drop.tables, position, Flag("contacts", row, ""))
    return position


def test_memory_of_flags_grows_in_step_with_their_number():
    drop = deal(Catalogue().get("customer_contacts"), 1)
    flagged(drop, 1)

    def peak(count):
        tracemalloc.start()
        flagged(drop, count)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(8000) < 2.2 * peak(4000)


def test_footprint_after_an_undo_is_what_it_was_before_the_step():
    position = flagged(deal(Catalogue().get("customer_contacts"), 1), 3)
    assert footprint_of(position).moved_to(position.earlier).history == footprint_of(position.earlier).history
