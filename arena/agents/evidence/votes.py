"""Repairing cells by the vote of the rows that should agree with them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from rapidfuzz.distance import OSA

from arena.agents import guesses
from arena.agents.evidence.dependencies import Dependency, dependency
from arena.agents.evidence.fields import RECURRING, Field, count
from arena.agents.evidence.proposals import DOUBTFUL, Context, Proposal
from arena.table.column import Mask

Fault = Literal["misspelt", "other value", "gap"]

# A key that shows several times the dissent of a column's best key shows exceptions, and not errors.
_TOLERATED_DISSENT = 3
# Gaps that no rule forbids count as losses only while they are this rare beside a known value,
# and the dependency is nearly exact or the column is misspelt too. Otherwise the field is an optional one.
_MOST_GAPS = 0.1
_NEAR_CERTAIN = 0.95


class _Vote(Struct, frozen=True):
    """One dependency's case against a cell."""

    dependency: Dependency
    fault: Fault


def outvoted_values(field: Field, context: Context) -> Iterator[Proposal]:
    """Cells for which most of a column's dependencies ask for one other value."""
    verdicts = dict(_verdicts(field, context.fields))
    misspelt = sum(votes[0].fault == "misspelt" for votes in verdicts.values())
    overruled = count(field.known[list(verdicts)])
    for row, votes in verdicts.items():
        poll = votes[0].dependency.poll
        confidence = 1 - 0.2 / int(poll.lead[row]) ** 2
        if votes[0].fault == "misspelt":
            confidence *= context.typo_recurrence(misspelt)
            is_plain = _is_one_mistake(field.text_at(row), field.texts[int(poll.winner[row])])
            confidence *= 1 if is_plain else DOUBTFUL
        elif votes[0].fault == "gap":
            confidence *= 1 if field.is_lost[row] else DOUBTFUL
        else:
            confidence *= context.typo_recurrence(overruled / 2)
            confidence *= 1 if context.is_damaged and _admits_no_exception(row, votes) else DOUBTFUL
        evidence = "; ".join(vote.dependency.poll.evidence(row) for vote in votes[:2])
        yield Proposal(field.name, (row,), field.values[int(poll.winner[row])], evidence, confidence)


def _is_one_mistake(text: str, right: str) -> bool:
    """One edit, or one character in place of several. `12 High St` and `12 Hill St` are two addresses."""
    if guesses.is_plain_number(text) and guesses.is_plain_number(right):
        return False
    if OSA.distance(text, right) == 1:
        return True
    if len(text) != len(right):
        return False
    return len({old for old, new in zip(text, right, strict=True) if old != new}) == 1


def _admits_no_exception(row: int, votes: Sequence[_Vote]) -> bool:
    """Whether the cell has another key's value, in a column that names its keys as a code names a state.

    A value that no other row has may be news, such as a changed address.
    """
    for vote in votes:
        poll = vote.dependency.poll
        reverse = dependency(poll.field, poll.key)
        if reverse is None or min(poll.lead[row], reverse.poll.lead[row]) < RECURRING:
            continue
        # Each value of the column belongs to one key, and the other way round.
        if count(poll.key.counts >= RECURRING) <= 1.25 * count(poll.field.counts >= RECURRING):
            return True
    return False


def _verdicts(field: Field, fields: Sequence[Field]) -> Iterator[tuple[int, list[_Vote]]]:
    """For each row, the votes for the value that most dependencies ask for, the largest group first."""
    for row, votes in sorted(_votes(field, fields).items()):
        by_value: dict[int, list[_Vote]] = defaultdict(list)
        for vote in votes:
            by_value[int(vote.dependency.poll.winner[row])].append(vote)
        agreeing = max(by_value.values(), key=len)
        if 2 * len(agreeing) > len(votes):
            yield row, sorted(agreeing, key=lambda vote: -int(vote.dependency.poll.lead[row]))


def _votes(field: Field, fields: Sequence[Field]) -> dict[int, list[_Vote]]:
    """What each of the column's best dependencies says of the cells that none of them vouches for."""
    own = [each for key in fields if (each := dependency(key, field))]
    exceptions = {each: each.exceptions(fields) for each in own}
    vouched = np.zeros_like(field.known)
    for each in own:
        vouched |= np.where(each.poll.outvoted, exceptions[each], each.poll.votes > 1)
    votes: dict[int, list[_Vote]] = defaultdict(list)
    for each in own:
        if not _is_among_the_best(each, own):
            continue
        faults: dict[Fault, Mask] = {
            "misspelt": each.misspelt,
            "other value": each.slips(exceptions[each]) & ~_blamed_in_return(each, fields),
            "gap": _gaps(each) & ~exceptions[each],
        }
        open_to_doubt = ~vouched & ~_misfiled(each.poll.key, fields)
        for fault, rows in faults.items():
            for row in np.flatnonzero(rows & open_to_doubt).tolist():
                votes[row].append(_Vote(each, fault))
    return votes


def _is_among_the_best(one: Dependency, own: Sequence[Dependency]) -> bool:
    least = min(each.dissent for each in own if 2 * each.support >= one.support)
    return one.dissent <= _TOLERATED_DISSENT * least


def _gaps(one: Dependency) -> Mask:
    """The blank and invalid cells for which the group has a clear value."""
    poll, field = one.poll, one.poll.field
    witnesses = 1 if one.strength >= _NEAR_CERTAIN else 2
    clear: Mask = ~field.known & (poll.lead >= witnesses) & (2 * poll.lead > poll.voters)
    beside_values = field.blank & (poll.voters > 0)
    are_rare = count(beside_values) <= _MOST_GAPS * count(poll.compared | beside_values)
    are_losses = are_rare and (witnesses == 1 or count(one.misspelt) >= RECURRING)
    is_outnumbered = (poll.lead > 1) & (2 * poll.lead > poll.key.counts[poll.key.codes])
    return clear & (field.is_lost | (is_outnumbered & are_losses))


def _misfiled(key: Field, fields: Sequence[Field]) -> Mask:
    """Rows at odds with their group in most of what the key determines: the key is wrong, or a namesake."""
    odd, compared = np.zeros_like(key.held), np.zeros_like(key.held)
    for field in fields:
        if each := dependency(key, field):
            in_a_tie = each.poll.compared & (each.poll.lead == 1)
            odd += (each.poll.outvoted | in_a_tie) & ~each.misspelt
            compared += each.poll.compared
    misfiled: Mask = (odd > 1) & (2 * odd > compared)
    return misfiled


def _blamed_in_return(one: Dependency, fields: Sequence[Field]) -> Mask:
    """Rows in which each of two columns outvotes the other, with nothing to say which is wrong."""
    reverse = dependency(one.poll.field, one.poll.key)
    if reverse is None:
        return np.zeros_like(one.poll.outvoted)
    return reverse.poll.outvoted & ~_misfiled(one.poll.field, fields)
