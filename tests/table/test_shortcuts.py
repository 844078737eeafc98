"""Each quick way of working something out, against the plain one."""

import re
import threading
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.drops.stream import Stream
from arena.table.column import Column, by_values, differ, marked
from arena.table.patterns import compile_pattern, whole_match
from arena.table.reading import summarise_column
from arena.table.remembering import LONGEST_TEXT, MOST_TEXTS, for_short_texts, once
from arena.table.table import Table
from arena.wire.cells import by_value, identity
from arena.wire.effects import RowsDropped

CELLS = st.sampled_from([None, True, False, 0, 1, 2, 0.0, 1.0, 2.5, "", "1", "a"])
COLUMNS = st.lists(CELLS, min_size=1, max_size=12)
PIECES = ["a", "é", ".", r"\d+", "[^a]*", "(a|ab)", "b?", "^", "$", r"\b", "(?i)A", "|", r"\pL{1,2}", "a*?"]

quickly = settings(deadline=None, derandomize=True, max_examples=80)


def identities(cells):
    return list(map(identity, cells))


@quickly
@given(COLUMNS)
def test_column_gives_back_its_cells_and_holds_each_once(cells):
    column = Column.of(cells)
    assert identities(column.cells()) == identities(cells)
    assert identities(column.values) == list(dict.fromkeys(identities(cells)))
    assert column.nulls.tolist() == [cell is None for cell in cells]


def test_long_column_is_coded_like_a_short_one():
    cells = [*map(str, range(9000)), *range(9000), True, 1.0, "7"]
    column = Column.of(cells)
    assert len(column.values) == len(cells) - 1
    assert identities(column.cells()) == identities(cells)


@quickly
@given(COLUMNS | st.lists(st.sampled_from([None, "", "1", "a"])), st.lists(st.tuples(CELLS, CELLS)))
def test_mapping_a_column_is_mapping_each_cell(cells, pairs):
    new = {identity(old): value for old, value in pairs}
    mapped = Column.of(cells).mapped(pairs)
    assert identities(mapped.cells()) == identities(new.get(identity(cell), cell) for cell in cells)
    assert len(set(identities(mapped.values))) == len(mapped.values)


@quickly
@given(COLUMNS, CELLS)
def test_cells_are_compared_as_their_keys_are(cells, other):
    assert list(by_values(cells)) == list(map(by_value, cells))
    assert [differ(cell, other) for cell in cells] == [identity(cell) != identity(other) for cell in cells]


@quickly
@given(COLUMNS, st.sets(st.integers(0, 11)))
def test_summary_counts_only_the_rows_that_remain(cells, gone):
    table = Table.of("t", {"c": cells}).apply(RowsDropped("t", [row for row in gone if row < len(cells)]))
    left = [cell for row, cell in enumerate(cells) if row not in gone]
    present = [cell for cell in left if cell is not None]
    names = {"": "empty", "str": "text", "int": "integer", "bool": "boolean"}
    names |= {"float": "number", "float int": "number"}
    kind = names.get(" ".join(sorted({type(cell).__name__ for cell in present})), "mixed")
    summary = summarise_column(table, "c")
    assert (summary.type, summary.nulls) == (kind, len(left) - len(present))
    assert summary.distinct == len(set(identities(present)))


@quickly
@given(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), st.text("abA1é\n ", max_size=4))
def test_whole_match_agrees_with_a_full_match(pattern, text):
    assert whole_match(pattern)(text) == (compile_pattern(pattern).fullmatch(text) is not None)


@settings(quickly, max_examples=300)
@given(
    st.lists(st.sampled_from([r"\d", r"\pN", r"\x37", r"\067", "[0-4]", "[/-:]", "7", "-"]), max_size=2),
    st.text("037-٣", max_size=2),
)
def test_whole_match_tells_digits_apart_if_its_pattern_does(pieces, text):
    pattern = "".join(pieces)
    assert whole_match(pattern)(text) == (compile_pattern(pattern).fullmatch(text) is not None)


@quickly
@given(st.lists(st.booleans(), max_size=9), st.sampled_from([1, 100]))
def test_marked_places_are_counted_in_small_masks_and_large(places, times):
    assert marked(np.array([places] * times, np.bool_).T) == sum(places) * times


def test_whole_match_is_right_for_patterns_whose_automaton_is_huge():
    noise = "".join(Stream("noise").choices("ab", 9000))
    for pattern, texts in {
        "[ab]*a[ab]{24}": [noise + "a" + "b" * 24, noise + "b" * 25],
        r"\w{1000}\w{1000}": ["a" * 2000, "a" * 1999],
        r"[^\d]{1000}[^\d]{1000}[^\d]{1000}[^\d]{1000}": ["é" * 4000, "é" * 4001],
    }.items():
        assert list(map(whole_match(pattern), texts)) == [bool(re.fullmatch(pattern, t)) for t in texts]


@quickly
@given(st.integers(1, 10**12), st.integers(0, 8), st.integers(0, 60))
def test_endless_draws_are_those_of_one_large_draw(bound, likely, count):
    lazy, eager = Stream("draws"), Stream("draws")
    draws = lazy.endless(bound, likely)
    expected = eager.below(bound, count)
    assert lazy.below(bound, 3) == eager.below(bound, 3)
    assert [next(draws) for _ in range(count)] == expected


def test_only_so_many_short_texts_are_remembered():
    calls = Counter()
    upper = for_short_texts(lambda text: calls.update([text]) or text.upper())
    long = "x" * (LONGEST_TEXT + 1)
    assert list(map(upper, ["a", long, "a", long])) == ["A", long.upper()] * 2
    assert calls == {"a": 1, long: 2}
    for number in range(MOST_TEXTS):
        upper(str(number))
    assert (upper("a"), calls["a"]) == ("A", 2)


def test_working_out_one_instance_does_not_hold_up_another():
    started, finished = threading.Event(), threading.Event()

    class Job:
        def __init__(self, work):
            self.work = work

        @once
        def result(self):
            return [self.work()]

    slow, quick = Job(lambda: started.set() or finished.wait(10)), Job(finished.set)
    thread = threading.Thread(target=lambda: slow.result)
    thread.start()
    started.wait(10)
    assert quick.result is quick.result
    thread.join()
    assert slow.result == [True]
