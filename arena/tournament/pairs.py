"""Every pair of entrants compared, kept in a form from which any row can be read."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.referee.ranking import Floats, head_to_head
from arena.wire.errors import ArenaError, unknown
from arena.wire.hosting import OneAgainstAll, Standings


class Pairs(Struct, frozen=True, eq=False):
    """Square matrices, with the entrants in the order of their names, which a live round does not change."""

    wins: NDArray[np.uint16]
    p_values: Floats

    @property
    def size(self) -> int:
        """In bytes."""
        return self.wins.nbytes + self.p_values.nbytes


def scores_by_name(standings: Standings) -> list[list[float]]:
    return [row.scores for row in sorted(standings.standings, key=lambda row: row.name)]


def compare_all(scores: Sequence[Sequence[float]]) -> Pairs:
    """Pass `scores_by_name`. Time and memory grow with the square of the entrants."""
    compared = head_to_head(scores)
    return Pairs(compared.wins.astype(np.uint16), compared.p_values)


class Comparison:
    """The `pairs` of some standings, read in the order of those standings."""

    def __init__(self, standings: Standings, pairs: Pairs) -> None:
        self.standings = standings
        self.names = [row.name for row in standings.standings]
        self._pairs = pairs
        self._scores = np.array([row.score for row in standings.standings])
        by_name = {name: place for place, name in enumerate(sorted(self.names))}
        self._places = np.array([by_name[name] for name in self.names], np.intp)

    def differences(self, rows: Sequence[int]) -> list[list[float]]:
        return list((self._scores[rows, None] - self._scores).tolist())

    def wins(self, rows: Sequence[int]) -> list[list[int]]:
        return list(self._pairs.wins[np.ix_(self._places[rows], self._places)].tolist())

    def p_values(self, rows: Sequence[int]) -> list[list[float]]:
        return list(self._pairs.p_values[np.ix_(self._places[rows], self._places)].tolist())

    def one_against_all(self, entrant: str) -> OneAgainstAll:
        """Raises `ArenaError` if the entrant is not in the standings."""
        if entrant not in self.names:
            raise ArenaError(unknown("entrant", entrant, self.names), "NOT_FOUND")
        row = self.names.index(entrant)
        return OneAgainstAll(
            entrant=entrant,
            names=self.names,
            differences=self.differences([row])[0],
            wins=self.wins([row])[0],
            losses=self._pairs.wins[self._places, self._places[row]].tolist(),
            p_values=self.p_values([row])[0],
        )
