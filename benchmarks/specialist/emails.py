"""Email addresses are made of names, so each is evidence of the other."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct
from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne
from scipy.sparse import csr_array

from arena.table.column import Indexes
from arena.wire.cells import Cell
from benchmarks.specialist.arrays import Floats, normalised, sum_of_others
from benchmarks.specialist.vocabulary import DOMAINS, EMAIL, NULL, UNLISTED

# The probability of "given.family", and of "gfamily"; and that of the household's "family42".
_NAMED, _SHARED = 0.15, 0.3
_NUMBERS = 89
_UNLISTED_NAME = 1e-6


@lru_cache(maxsize=5_000)
def _as_mailbox(name: Cell) -> str:
    return str(name).lower().translate(str.maketrans("áäéñóöü", "aaenoou", "'"))


@lru_cache(maxsize=5_000)
def repaired(email: Cell, given: Cell, family: Cell) -> Cell:
    """The address that the names give, if `email` is a spoilt form of one; else None."""
    if email is None or family is None:
        return None
    text, last = str(email).lower(), _as_mailbox(family)
    boxes = [last + "".join(filter(str.isdigit, text.partition("@")[0]))[:2]]
    if given is not None:
        boxes += [f"{_as_mailbox(given)}.{last}", _as_mailbox(given)[0] + last]
    addresses = [f"{box}@{domain}" for box in boxes for domain in DOMAINS]
    nearest = extractOne(text, addresses, scorer=OSA.distance, score_cutoff=4)
    return nearest[0] if nearest else None


class Clues(Struct, frozen=True):
    """For each person: the prior of each address, and the likelihood that it gives to each name."""

    email: Floats
    given_name: Floats
    family_name: Floats
    house_name: Floats


class Emails:
    """Which given names, family names and domains each address of a vocabulary agrees with."""

    def __init__(self, emails: Sequence[Cell], given: Sequence[Cell], family: Sequence[Cell]) -> None:
        given_places, family_places = defaultdict(list), defaultdict(list)
        for place, name in enumerate(given[2:], 2):
            given_places[_as_mailbox(name)].append(place)
            given_places[_as_mailbox(name)[0]].append(place)
        for place, name in enumerate(family[2:], 2):
            family_places[_as_mailbox(name)].append(place)
        givens, families = (
            np.zeros((len(emails), len(given)), np.float32),
            np.zeros((len(emails), len(family)), np.float32),
        )
        self._domains = np.zeros((len(emails), len(DOMAINS)), np.float32)
        self.is_shared = np.zeros(len(emails), np.bool_)
        for place, email in enumerate(emails):
            if match := EMAIL.fullmatch(str(email)):
                first, last, number, domain = match.groups()
                if number:
                    first, last = "", first
                elif not last:
                    first, last = first[0], first[1:]
                givens[place, given_places[first]] = families[place, family_places[last]] = 1
                self._domains[place, DOMAINS.index(domain)] = 1
                self.is_shared[place] = bool(number)
        givens[:, UNLISTED] = families[:, UNLISTED] = 1e-5
        self._given, self._family = csr_array(givens), csr_array(families)

    def clues(
        self, likelihoods: Floats, given: Floats, family: Floats, house_name: Floats, households: Indexes
    ) -> Clues:
        """`likelihoods` are of each person's address. The three names are beliefs that ignore them."""
        by_given = given @ self._given.T + _UNLISTED_NAME
        by_family = family @ self._family.T + _UNLISTED_NAME
        shared = (house_name @ self._family.T + _UNLISTED_NAME) * self.is_shared / np.float32(_NUMBERS)
        named = by_given * by_family * ~self.is_shared
        alone = normalised(likelihoods * _completed((_NAMED * named + _SHARED * shared) / len(DOMAINS)))
        relatives = np.maximum(sum_of_others(households, alone), 0)
        domains = normalised((relatives @ self._domains) ** 2 + 0.005) @ self._domains.T
        relatives *= self.is_shared
        shared = (relatives + 0.05 * shared * domains) / (relatives.sum(axis=1, keepdims=True) + 0.05)
        priors = _completed(_NAMED * named * domains + _SHARED * shared)

        rest = 0.4 * likelihoods[:, [NULL]] + 0.3 * likelihoods[:, [UNLISTED]]
        rest_or_shared = rest + _SHARED * (shared * likelihoods).sum(axis=1, keepdims=True)
        evidence = _NAMED * likelihoods * domains * ~self.is_shared
        of_given = rest_or_shared + (evidence * by_family) @ self._given
        of_family = rest_or_shared + (evidence * by_given) @ self._family
        of_house = rest + (_NAMED * named * domains * likelihoods).sum(axis=1, keepdims=True)
        of_house = of_house + (likelihoods * domains * self.is_shared) @ self._family * (_SHARED / _NUMBERS)
        return Clues(priors, normalised(of_given), normalised(of_family), normalised(of_house))


def _completed(priors: Floats) -> Floats:
    priors += 1e-14
    priors[:, NULL] = 0.4
    priors[:, UNLISTED] = 0
    priors[:, UNLISTED] = np.maximum(1 - priors.sum(axis=1), 0.01)
    return priors
