"""Each quick way of working something out, against the plain one."""

import hashlib
import re
import threading
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.checks.cells import cell_rules
from arena.checks.check import CellCheck, CellChecks
from arena.drops.random_stream import Stream
from arena.table.column import BLOCK, Column, by_values, differ, marked, picked
from arena.table.memo import LONGEST_TEXT, MOST_ANSWERS, for_short_texts, once
from arena.table.patterns import compile_pattern, mismatch, substitution
from arena.table.table import Table, tally_of
from arena.table.views import summarise_column
from arena.wire.brief import ColumnRule
from arena.wire.cells import by_value, identity
from arena.wire.effects import RowsDropped
from arena.wire.records import digest
from tests.builders import Game, drop_of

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
    assert column.present().tolist() == [cell is not None for cell in cells]


@pytest.mark.parametrize("rows", [BLOCK, BLOCK + 1, 2 * BLOCK])
def test_fingerprint_of_a_long_table_is_the_digest_of_its_whole_columns(rows):
    cells = Stream("cells").choices([None, 1.5, "[é],", 2], rows)
    drop = drop_of({"c": cells}, {"c": cells})
    assert drop.fingerprint == digest([drop.brief, drop.max_steps, [[cells]]])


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
def test_mismatch_agrees_with_a_full_match(pattern, text):
    assert mismatch(pattern)(text) == (compile_pattern(pattern).fullmatch(text) is None)


@settings(quickly, max_examples=300)
@given(
    st.lists(st.sampled_from([r"\d", r"\pN", r"\x37", r"\067", "[0-4]", "[/-:]", "7", "-"]), max_size=2),
    st.text("037-٣", max_size=2),
)
def test_mismatch_tells_digits_apart_if_its_pattern_does(pieces, text):
    pattern = "".join(pieces)
    assert mismatch(pattern)(text) == (compile_pattern(pattern).fullmatch(text) is None)


@quickly
@given(st.lists(st.booleans(), max_size=9), st.sampled_from([1, 100]))
def test_marked_places_are_counted_in_small_masks_and_large(places, times):
    assert marked(np.array([places] * times, np.bool_).T) == sum(places) * times


def test_mismatch_is_right_for_patterns_whose_automaton_is_huge():
    noise = "".join(Stream("noise").choices("ab", 9000))
    for pattern, texts in {
        "[ab]*a[ab]{24}": [noise + "a" + "b" * 24, noise + "b" * 25],
        r"\w{1000}\w{1000}": ["a" * 2000, "a" * 1999],
        r"[^\d]{1000}[^\d]{1000}[^\d]{1000}[^\d]{1000}": ["é" * 4000, "é" * 4001],
    }.items():
        assert list(map(mismatch(pattern), texts)) == [not re.fullmatch(pattern, t) for t in texts]


@quickly
@given(st.integers(1, 10**12), st.integers(0, 8), st.integers(0, 60))
def test_endless_draws_are_those_of_one_large_draw(bound, likely, count):
    lazy, eager = Stream("draws"), Stream("draws")
    draws = lazy.endless(bound, likely)
    expected = eager.below(bound, count)
    assert lazy.below(bound, 3) == eager.below(bound, 3)
    assert [next(draws) for _ in range(count)] == expected


def words(label, count):
    drawn = hashlib.shake_256(f"{len(label)}:{label}#1".encode()).digest(8 * count)
    return [int.from_bytes(drawn[start : start + 8], "little") for start in range(0, len(drawn), 8)]


@quickly
@given(st.text("ab", max_size=3), st.integers(1, 10**12), st.integers(0, 70))
def test_few_draws_and_many_are_the_streams_words_modulo_the_bound(label, bound, count):
    assert Stream(label).below(bound, count) == [word % bound for word in words(label, count)]


@pytest.mark.parametrize("count", [0, 1, 50, 1500])
def test_every_shuffle_is_the_order_of_the_streams_words(count):
    expected = sorted(range(count), key=words("order", count).__getitem__)
    assert Stream("order").shuffled(range(count)) == expected
    assert list(Stream("order").one_by_one(range(count))) == expected


def test_equal_words_keep_their_order_in_a_long_shuffle():
    few = Stream("ties").below(5, 1500)

    class Tied(Stream):
        def _sponge(self):
            return lambda size: np.array(few, "<u8").tobytes()

    assert Tied().shuffled(range(1500)) == sorted(range(1500), key=few.__getitem__)


NUMBERS = st.sampled_from([None, True, False, 0, 1, 2, 0.0, 1.0, 2.0, -2, -2.0, 10**16, 1e16, "2", "2.0", ""])
RULES = st.fixed_dictionaries(
    {"type": st.sampled_from([None, "text", "integer", "number", "boolean", "date"])},
    optional={
        "required": st.just(True),
        "pattern": st.just(r"\d+"),
        "allowed": st.lists(NUMBERS.filter(lambda cell: cell is not None), min_size=1, max_size=3).map(tuple),
        "min": st.just(1),
    },
)


@settings(quickly, max_examples=200)
@given(RULES, st.booleans(), st.lists(st.lists(NUMBERS, min_size=1, max_size=8), min_size=2, max_size=4))
def test_remembered_verdicts_on_cells_are_those_of_the_rules(fields, as_written, columns):
    rule = ColumnRule(name="c", **fields)
    checks = [CellCheck(*each[:2], "t", rule, each[2]) for each in cell_rules(rule, as_written=as_written)]
    for cells in columns if checks else ():
        counts = CellChecks(checks).counts({"t": Table.of("t", {"c": cells})})
        assert counts == [sum(map(check.breaks, cells)) for check in checks]


@quickly
@given(st.sampled_from(["a+", "(a)(b)", "b$"]), st.lists(st.text("ab", max_size=3), min_size=2))
def test_remembered_substitutions_are_those_of_their_own_pattern_and_replacement(pattern, texts):
    for replacement in ("x", r"\g<0>\g<0>"):
        assert list(map(substitution(pattern, replacement), texts)) == [
            re.sub(pattern, replacement, text) for text in texts
        ]


KEYED = st.lists(st.tuples(st.sampled_from([None, 1, 1.0, True, "a"]), CELLS), min_size=1, max_size=10)


def game_of(pairs):
    keys, cells = map(list, zip(*pairs, strict=True))
    return Game(drop_of({"k": keys, "c": cells}, {"k": keys, "c": ["true"] * len(cells)}))


@quickly
@given(KEYED, st.sampled_from(["first", "last", "none"]))
def test_duplicates_are_found_as_by_comparing_every_pair(pairs, keep):
    game, keys = game_of(pairs), [by_value(key) for key, _ in pairs]
    game("remove_duplicates", columns=["k"], keep=keep)

    def rivals(row):
        before, after = keys[:row], keys[row + 1 :]
        return {"first": before, "last": after, "none": before + after}[keep]

    assert game.rows() == [row for row, key in enumerate(keys) if key is None or key not in rivals(row)]


@quickly
@given(KEYED, st.booleans())
def test_values_are_inferred_as_by_counting_each_groups_votes(pairs, overwrite):
    def inferred(key, cell):
        votes = [vote for other, vote in pairs if by_value(other) == by_value(key) and vote is not None]
        winners = [vote for vote in votes if 2 * by_values(votes).count(by_value(vote)) > len(votes)]
        may = key is not None and (cell is None or overwrite)
        return winners[0] if may and winners and by_value(winners[0]) != by_value(cell) else cell

    game = game_of(pairs)
    game("infer_values", column="c", by=["k"], overwrite=overwrite)
    assert identities(game.table().columns["c"].cells()) == identities(inferred(*pair) for pair in pairs)


def test_only_so_many_short_texts_are_remembered():
    calls = Counter()
    upper = for_short_texts(lambda text: calls.update([text]) or text.upper())
    long = "x" * (LONGEST_TEXT + 1)
    assert list(map(upper, ["a", long, "a", long])) == ["A", long.upper()] * 2
    assert calls == {"a": 1, long: 2}
    for number in range(MOST_ANSWERS):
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


@quickly
@given(COLUMNS | st.lists(st.sampled_from([None, 0, 1, 2])), st.lists(st.integers(0, 11), max_size=4))
def test_loose_cells_are_picked_and_tallied_as_a_tables_are(cells, places):
    places = [place for place in places if place < len(cells)]
    assert identities(picked(cells, places)) == [identity(cells[place]) for place in places]
    assert repr(tally_of(cells)) == repr(Table.of("t", {"c": cells}).tally("c"))
