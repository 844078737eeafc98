"""Columns as the finders read them, and the counting that several finders share."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.agents import guesses
from arena.table.column import Column, Indexes, Mask
from arena.table.files.grid import quoted
from arena.wire.cells import Cell, as_text

Floats = NDArray[np.float64]
NOTHING = -1
# One or two oddities may be true. This many of a kind point to a fault in how the table was made.
RECURRING = 5
# Fewer rows than this show no relation between columns.
ENOUGH_ROWS = 20
_LEAST_OF_A_KIND = 3
_MOSTLY = 0.8


class Field:
    """One column. `held` and `codes` give the place of each row's value among `values`.

    A cell that is blank, or that `is_invalid`, is not `known`, and its code is `NOTHING`. It `is_lost`
    if it is invalid, or if the column is `required`.
    """

    def __init__(
        self,
        name: str,
        column: Column,
        *,
        required: bool = False,
        is_invalid: Callable[[Cell], bool] = lambda _: False,
    ) -> None:
        self.name = name
        self.values = column.values
        self.held: Indexes = column.codes
        self.blank: Mask = column.where(guesses.is_surely_blank)
        self.known: Mask = ~self.blank & ~column.where(is_invalid)
        self.is_lost: Mask = ~self.known & (~self.blank | required)
        self.codes: Indexes = np.where(self.known, self.held, NOTHING)
        self.counts: Indexes = np.bincount(self.codes[self.known], minlength=len(self.values))
        self.cache: dict[Hashable, Any] = {}

    @cached_property
    def texts(self) -> list[str]:
        return list(map(as_text, self.values))

    @cached_property
    def places(self) -> dict[Cell, int]:
        return {value: place for place, value in enumerate(self.values)}

    @cached_property
    def frequent(self) -> dict[Cell, int]:
        """The known values that recur, and in how many rows."""
        places = np.flatnonzero(self.counts >= RECURRING).tolist()
        return {self.values[place]: int(self.counts[place]) for place in places}

    @cached_property
    def text_counts(self) -> Counter[str]:
        """How many rows hold each value that is text, whether it is known or not."""
        tally = zip(self.values, np.bincount(self.held, minlength=len(self.values)).tolist(), strict=True)
        return Counter({value: rows for value, rows in tally if rows and type(value) is str})

    @cached_property
    def placeholders(self) -> list[str]:
        """The texts that may stand for "no value"."""
        return list(filter(guesses.is_placeholder, self.text_counts))

    @property
    def repeats(self) -> int:
        """How many rows share their value with another."""
        return int(self.counts[self.counts > 1].sum())

    def text_at(self, row: int) -> str:
        return self.texts[int(self.held[row])]

    def rows_with(self, value: Cell) -> tuple[int, ...]:
        order, starts = self._rows_by_value
        place = self.places[value]
        return tuple(order[starts[place] : starts[place + 1]].tolist())

    @cached_property
    def _rows_by_value(self) -> tuple[Indexes, Indexes]:
        order = np.argsort(self.held, kind="stable")
        return order, np.searchsorted(self.held[order], np.arange(len(self.values) + 1))


def fields_of(columns: Mapping[str, Sequence[Cell]]) -> list[Field]:
    """A field for each of some columns of equal length, with no rule about any of them."""
    return [Field(name, Column.of(cells)) for name, cells in columns.items()]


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

    def evidence(self, row: int) -> str:
        key, winner = self.key.text_at(row), self.field.texts[int(self.winner[row])]
        return (
            f"{self.lead[row]} of the {self.voters[row]} rows whose {self.key.name} is {quoted(key)} "
            f"have {quoted(winner)}"
        )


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


def count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
