"""Finding the columns that determine others, and telling their errors from their exceptions."""

from collections.abc import Sequence

import numpy as np

from arena.agents import guesses
from arena.agents.evidence.fields import ENOUGH_ROWS, RECURRING, Field, Poll, agreement, count, explained
from arena.table.column import Mask

# Agreement beyond chance. A true dependency keeps this much while a tenth of its cells are wrong.
_LEAST_STRENGTH = 0.8
# The same with a fifth wrong: enough in a column of many values that is plainly damaged in other ways.
_LEAST_STRENGTH_IF_DAMAGED = 0.6
_MOST_CHANCE_IF_DAMAGED = 0.2
# Misspellings are left out of the strength, but a column that is over a third wrong has no majority to go by.
_LEAST_RAW_AGREEMENT = 0.4
# How many times the votes of a value the winner must have, for that value to be a slip and not a rival.
_OUTNUMBERED = 3


class Dependency:
    """A poll in which rows with one key nearly always agree, if it `holds`."""

    def __init__(self, poll: Poll) -> None:
        self.poll = poll
        self.misspelt = _misspelt(poll)
        within, chance = agreement(poll.key, poll.field, poll.voting & ~self.misspelt)
        self.strength = (within - chance) / (1 - chance) if chance < 1 else 0.0
        damage = count(self.misspelt | poll.field.is_lost)
        is_damaged = damage >= RECURRING and chance <= _MOST_CHANCE_IF_DAMAGED
        self.holds = self.strength >= (_LEAST_STRENGTH_IF_DAMAGED if is_damaged else _LEAST_STRENGTH)
        self.support = count(poll.compared)
        self.dissent = count(poll.outvoted) / self.support

    def exceptions(self, fields: Sequence[Field]) -> Mask:
        """The rows of any kind that follows a rule of its own."""
        others = [each for each in fields if each not in (self.poll.field, self.poll.key)]
        return explained(self.poll.outvoted, self.poll.compared, others)

    def slips(self, exceptions: Mask) -> Mask:
        """Rows with a wholly different value, if such rows are scattered as errors would be.

        A value that a group holds more often than chance allows is a rival: a namesake, or a true change.
        """
        poll, codes = self.poll, self.poll.field.codes
        differing = poll.outvoted & ~self.misspelt & ~exceptions
        strays = np.bincount(codes[differing], minlength=len(poll.field.values))[codes]
        by_chance = poll.voters * strays / self.support
        rivals = differing & (poll.votes > 1 + by_chance + 2 * np.sqrt(by_chance))
        lone = (poll.votes == 1) & (poll.lead > 1) & (2 * poll.lead > poll.voters)
        slips: Mask = differing & ~rivals & (lone | (poll.lead >= _OUTNUMBERED * poll.votes))
        return slips & (_OUTNUMBERED * count(rivals | (exceptions & poll.outvoted)) <= count(slips))


def dependency(key: Field, field: Field) -> Dependency | None:
    """The dependency of `field` on `key`, if it has one."""
    if key not in field.cache:
        field.cache[key] = _dependency(key, field)
    found: Dependency | None = field.cache[key]
    return found


def _dependency(key: Field, field: Field) -> Dependency | None:
    if key is field or min(key.repeats, field.repeats) < ENOUGH_ROWS:
        return None
    within, chance = agreement(key, field, key.known & field.known)
    if within < _LEAST_RAW_AGREEMENT or within <= chance:
        return None
    poll = Poll(key, field)
    if count(poll.compared) < ENOUGH_ROWS:
        return None
    found = Dependency(poll)
    return found if found.holds else None


def _misspelt(poll: Poll) -> Mask:
    """Rows whose value wins nowhere, is rarer than their group's winner, and is written much like it."""
    field = poll.field
    wins = np.zeros(len(field.values), np.bool_)
    wins[poll.winner[poll.lead > 1]] = True
    rows = poll.outvoted & ~wins[field.codes] & (2 * field.counts[field.codes] <= field.counts[poll.winner])
    # The same slip is seldom made twice in a small group.
    rows &= (poll.votes == 1) | (poll.lead >= _OUTNUMBERED * poll.votes**2)
    pairs, place = np.unique(field.codes[rows] * len(field.values) + poll.winner[rows], return_inverse=True)
    texts = field.texts
    written = [(texts[pair // len(texts)], texts[pair % len(texts)]) for pair in pairs.tolist()]
    is_slip = np.array([guesses.is_slip_of(*pair) for pair in written], np.bool_)
    # Case and punctuation also vary with none of the ways wrong, so there it takes a larger majority.
    is_style = np.array([_letters(text) == _letters(right) for text, right in written], np.bool_)
    misspelt = np.zeros_like(rows)
    misspelt[rows] = is_slip[place] & (~is_style[place] | (poll.lead[rows] >= _OUTNUMBERED))
    return misspelt


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
