"""A table as the detective weighs it: columns of coded values, and polls of one column by another."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arena.agents import guesses
from arena.agents.rules.columns import mender_of
from arena.agents.rules.planner import Rehearsal
from arena.table.column import Indexes, Mask
from arena.wire.brief import ColumnRule, TableBrief
from arena.wire.cells import Cell, as_text

Floats = NDArray[np.float64]
NOTHING = -1
# One or two oddities may be true. This many of a kind point to a fault in how the table was made.
RECURRING = 5
# Fewer rows than this show no law.
ENOUGH_ROWS = 20
_LEAST_OF_A_KIND = 3
_MOSTLY = 0.8
_LEAST_KINDS, _MOST_KINDS = 3, 30
_DIGIT = re.compile(r"\d")


class Field:
    """A column's remaining rows. `held` and `codes` give the place of each row's value among `values`.

    A cell that is blank or invalid is not `known`, and its code is `NOTHING`. It `is_lost` unless the
    brief lets it be blank.
    """

    def __init__(self, rehearsal: Rehearsal, table: str, rule: ColumnRule) -> None:
        copy = rehearsal.tables[table]
        column = copy.columns[rule.name]
        is_invalid = mender_of(rehearsal, table, rule).is_invalid
        silent = column.memo(
            "silent", lambda: column.where(lambda cell: guesses.is_surely_blank(cell) or is_invalid(cell))
        )
        self.rule = rule
        self.name = rule.name
        self.values = column.values
        self.known: Mask = ~silent[copy.rows]
        self.blank: Mask = column.memo("blank", lambda: column.where(guesses.is_surely_blank))[copy.rows]
        self.is_lost: Mask = ~self.known & (~self.blank | bool(rule.required or rule.if_missing))
        self.held: Indexes = column.codes[copy.rows]
        self.codes: Indexes = np.where(self.known, self.held, NOTHING)
        self.counts: Indexes = np.bincount(self.codes[self.known], minlength=len(self.values))

    @cached_property
    def texts(self) -> list[str]:
        return list(map(as_text, self.values))

    @cached_property
    def words(self) -> list[str]:
        """Each value without regard to case or stray spaces; empty where it has a digit."""
        return ["" if _DIGIT.search(text) else guesses.folded(text) for text in self.texts]

    @cached_property
    def places(self) -> dict[Cell, int]:
        return {value: place for place, value in enumerate(self.values)}

    @cached_property
    def frequent(self) -> dict[Cell, int]:
        """The values that recur, and in how many rows."""
        places = np.flatnonzero(self.counts >= RECURRING).tolist()
        return {self.values[place]: int(self.counts[place]) for place in places}

    @property
    def repeats(self) -> int:
        """How many rows share their value with another."""
        return int(self.counts[self.counts > 1].sum())


class Poll:
    """The values of `field` among rows that agree on `key`. Each array has an entry for every row.

    `votes` counts the rows of the group that hold the row's value, `voters` those that hold any, and
    `lead` those that hold the `winner`. A tie goes to the value that is commoner in the whole column.
    """

    def __init__(self, key: Field, field: Field, weights: Floats | None = None) -> None:
        self.key, self.field = key, field
        self.voting: Mask = key.known & field.known
        width, slots = len(field.values), len(key.values) + 1
        ballots, place, counts = np.unique(
            key.codes[self.voting] * width + field.codes[self.voting], return_inverse=True, return_counts=True
        )
        groups, choices = np.divmod(ballots, width)
        support = counts if weights is None else np.bincount(place, weights[self.voting])
        order = np.lexsort((field.counts[choices], support, groups))
        best = order[np.diff(groups[order], append=slots) != 0]
        # The last slot is for the rows that have no key.
        winners, leads = np.full(slots, NOTHING), np.zeros(slots, np.intp)
        winners[groups[best]], leads[groups[best]] = choices[best], counts[best]
        self.winner: Indexes = winners[key.codes]
        self.lead: Indexes = leads[key.codes]
        self.voters: Indexes = np.bincount(key.codes[self.voting], minlength=slots)[key.codes]
        self.votes: Indexes = np.zeros(len(key.codes), np.intp)
        self.votes[self.voting] = counts[place]
        self.outvoted: Mask = self.voting & (field.codes != self.winner)
        self.compared: Mask = self.voting & (self.voters > 1)


def agreement(key: Field, field: Field, rows: Mask) -> tuple[float, float]:
    """How often two of `rows` agree on `field` if they share a key, and how often any two of them do."""
    keys, codes = key.codes[rows], field.codes[rows]
    peers = np.bincount(keys) - 1
    compared = peers[keys] > 0
    if not compared.any():
        return 0.0, 1.0
    keys, codes = keys[compared], codes[compared]
    ballots, counts = np.unique(keys * len(field.values) + codes, return_counts=True)
    within = float((counts * (counts - 1) / peers[ballots // len(field.values)]).sum()) / len(keys)
    return within, float(np.square(np.bincount(codes) / len(codes)).sum())


def explained(odd: Mask, among: Mask, others: Iterable[Field]) -> Mask:
    """The rows of any kind that is nearly always `odd`, and so follows a rule of its own."""
    found = np.zeros_like(odd)
    for other in others if odd.any() else ():
        rows, odd_rows = (
            np.bincount(other.codes[mask & other.known], minlength=len(other.values)) for mask in (among, odd)
        )
        found |= ((odd_rows >= _LEAST_OF_A_KIND) & (odd_rows >= _MOSTLY * rows))[other.codes] & other.known
    return found


def kinds_of(fields: Iterable[Field]) -> Iterator[Mask]:
    """The rows of each value of the columns that have only a few, as one that names a source has."""
    for field in fields:
        if _LEAST_KINDS <= len(field.frequent) <= _MOST_KINDS:
            yield from (field.held == field.places[value] for value in field.frequent)


def is_silent(table: TableBrief) -> bool:
    """Whether the brief gives no rule for any column. One that gives some allows what it does not forbid."""
    return all(rule == ColumnRule(name=rule.name, description=rule.description) for rule in table.columns)


def fields_of(rehearsal: Rehearsal, table: TableBrief) -> list[Field]:
    return [Field(rehearsal, table.name, rule) for rule in table.columns]


def set_cells(rehearsal: Rehearsal, table: str, cells: Iterable[tuple[int, str, Cell]]) -> None:
    """Set cells that are given by their place among the remaining rows."""
    ids = rehearsal.tables[table].rows.tolist()
    rehearsal.set_cells(table, ((ids[place], column, value) for place, column, value in cells))


def count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
