"""Mending cells by the vote of the rows that should agree with them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from arena.agents.detective.dependencies import Dependency, dependencies_of
from arena.agents.detective.evidence import RECURRING, Field, count, fields_of, is_silent, set_cells
from arena.agents.rules.planner import Rehearsal
from arena.table.column import Mask
from arena.wire.brief import TableBrief
from arena.wire.cells import Cell

# A key that shows several times the dissent of a column's best key shows exceptions, and not errors.
_TOLERATED_DISSENT = 3
# Where the brief is silent, gaps count as losses only while they are this rare beside a known value,
# and the dependency is nearly exact or the column is misspelt too. Otherwise the field is an optional one.
_MOST_GAPS = 0.1
_NEAR_CERTAIN = 0.95
_RIFE = 0.01
# A key that one round mends brings its row into a group for the next.
_ROUNDS = 2


def vote(rehearsal: Rehearsal, table: TableBrief) -> None:
    """Overrule known values only where there are enough of them to be a fault of the column, or the table."""
    faulty: set[str] = set()
    for _ in range(_ROUNDS):
        fields = fields_of(rehearsal, table)
        found = [dependency for field in fields for dependency in dependencies_of(field, fields)]
        verdicts = {field: dict(_verdicts(field, found, is_silent(table))) for field in fields}
        overruled = {field.name: count(field.known[list(verdicts[field])]) for field in fields}
        is_rife = sum(overruled.values()) >= max(RECURRING, _RIFE * len(rehearsal.tables[table.name]))
        faulty |= {name for name, cells in overruled.items() if is_rife or cells >= RECURRING}
        cells = [
            (row, field.name, value)
            for field in fields
            for row, value in verdicts[field].items()
            if field.name in faulty or not field.known[row]
        ]
        if not cells:
            return
        set_cells(rehearsal, table.name, cells)


def _verdicts(field: Field, found: Sequence[Dependency], silent: bool) -> Iterator[tuple[int, Cell]]:
    """The value that most of a column's dependencies ask for, unless one of them vouches for the cell."""
    own = [each for each in found if each.poll.field is field]
    vouched = np.zeros_like(field.known)
    for each in own:
        vouched |= np.where(each.poll.outvoted, each.exceptions, each.poll.votes > 1)
    asked: dict[int, Counter[int]] = defaultdict(Counter)
    for each in own:
        if _is_among_the_best(each, own):
            wrong = each.misspelt | (each.slips & ~_blamed_in_return(each, found))
            rows = np.flatnonzero(
                (wrong | (_gaps(each, silent) & ~each.exceptions))
                & ~vouched
                & ~_misfiled(each.poll.key, found)
            )
            for row, code in zip(rows.tolist(), each.poll.winner[rows].tolist(), strict=True):
                asked[row][code] += 1
    for row, codes in asked.items():
        [(code, askers)] = codes.most_common(1)
        if 2 * askers > codes.total():
            yield row, field.values[code]


def _is_among_the_best(dependency: Dependency, own: Sequence[Dependency]) -> bool:
    least = min(each.dissent for each in own if 2 * each.support >= dependency.support)
    return dependency.dissent <= _TOLERATED_DISSENT * least


def _gaps(dependency: Dependency, silent: bool) -> Mask:
    """The blank and invalid cells for which the group has a clear value."""
    poll, field = dependency.poll, dependency.poll.field
    witnesses = 1 if dependency.strength >= _NEAR_CERTAIN else 2
    clear: Mask = ~field.known & (poll.lead >= witnesses) & (2 * poll.lead > poll.voters)
    beside_values = field.blank & (poll.voters > 0)
    are_rare = count(beside_values) <= _MOST_GAPS * count(poll.compared | beside_values)
    are_losses = silent and are_rare and (witnesses == 1 or count(dependency.misspelt) >= RECURRING)
    is_outnumbered = (poll.lead > 1) & (2 * poll.lead > poll.key.counts[poll.key.codes])
    return clear & (field.is_lost | (is_outnumbered & are_losses))


def _misfiled(key: Field, found: Sequence[Dependency]) -> Mask:
    """Rows at odds with their group in most of what the key determines: the key is wrong, or a namesake."""
    own = [each for each in found if each.poll.key is key]
    odd = np.sum([_stands_apart(each) for each in own], axis=0)
    misfiled: Mask = (odd > 1) & (2 * odd > np.sum([each.poll.compared for each in own], axis=0))
    return misfiled


def _stands_apart(dependency: Dependency) -> Mask:
    poll = dependency.poll
    in_a_tie = poll.compared & (poll.lead == 1)
    apart: Mask = (poll.outvoted | in_a_tie) & ~dependency.misspelt
    return apart


def _blamed_in_return(dependency: Dependency, found: Sequence[Dependency]) -> Mask:
    """Rows in which each of two columns outvotes the other, with nothing to say which is wrong."""
    poll = dependency.poll
    for each in found:
        if each.poll.key is poll.field and each.poll.field is poll.key:
            return each.poll.outvoted & ~_misfiled(poll.field, found)
    return np.zeros_like(poll.outvoted)
