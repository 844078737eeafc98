"""Finding the rows that report on one record.

Pairs start with the weights of Fellegi and Sunter, which take columns to be independent. Relatives show that
they are not, so a logistic regression corrects the weights. It needs no labels: a source reports a record
once, so its own lookalike rows are examples of different records.
"""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from arena.agents.evidence.fields import Floats
from arena.agents.statistician.arrays import combined, paired, ranks, unpaired
from arena.agents.statistician.values import EMPTY, Values
from arena.table.column import Indexes, Mask

# Blocking: a row is compared with a few neighbours that share two of the most telling columns.
_BLOCKING_COLUMNS = 9
_WINDOW = 5
_PAIRS_A_ROW = 6
# How two reports of one record compare in a column, until the table has shown it.
_EQUAL, _ALIKE, _UNLIKE = 0.75, 0.12, 0.13
_LEAST_LIKENESS = 0.7
_ROUNDS = 3
_NEWTON_STEPS = 5
_RIDGE = 4.0
_MOST_TRAINING_PAIRS = 20_000


def link(columns: Sequence[tuple[Values, Indexes]], sources: Indexes, keys: Sequence[Indexes]) -> Indexes:
    """Each row's record, numbered from 0.

    Pass each column's values and its rows' codes, each row's source, and the rows' codes in each unique key.
    """
    one, other = _pairs_to_compare([codes for _, codes in columns], keys)
    weights = [np.full(len(one), -math.log(len(sources)))]
    for values, codes in columns:
        weights += _weights(values, codes, one, other)
    for key in keys:
        weights.append(np.where((key[one] == key[other]) & (key[one] != EMPTY), 3.0, 0.0))
    features = np.column_stack(weights)
    scores = features.sum(axis=1)
    for _ in range(_ROUNDS):
        records = _merge(one, other, scores, sources, least_score=0)
        examples = _example_weights(sources, one, other)
        scores = _refit(features, records[one] == records[other], examples)
    # A wrong merge loses a whole record, and a right one saves a row and about as much in mended cells.
    return _merge(one, other, scores, sources, least_score=math.log(max(1, len(columns) / 3)))


def _pairs_to_compare(columns: list[Indexes], keys: Sequence[Indexes]) -> tuple[Indexes, Indexes]:
    telling = sorted(columns, key=lambda codes: -_rarity(codes).mean())[:_BLOCKING_COLUMNS]
    blocks = [*keys, *telling, *(combined(*pair) for pair in combinations(telling, 2))]
    found = []
    for number, block in enumerate(blocks):
        order = np.lexsort((telling[number % len(telling)], block))
        order = order[block[order] != EMPTY]
        for step in range(1, _WINDOW + 1):
            one, other = order[:-step], order[step:]
            found.append(paired(np.minimum(one, other), np.maximum(one, other))[block[one] == block[other]])
    one, other = unpaired(np.unique(np.concatenate(found)))
    shared = np.zeros(len(one))
    for codes in columns:
        shared += np.where(codes[one] == codes[other], _rarity(codes)[one], 0)
    rank = ranks(np.concatenate([one, other]), np.tile(shared, 2)).reshape(2, -1).min(axis=0)
    return one[rank < _PAIRS_A_ROW], other[rank < _PAIRS_A_ROW]


def _rarity(codes: Indexes) -> Floats:
    """For each row, how surprising it is that another row has its value."""
    return np.where(codes == EMPTY, 0, np.log(len(codes) / np.bincount(codes)[codes]))


def _weights(values: Values, codes: Indexes, one: Indexes, other: Indexes) -> list[Floats]:
    """What a column says for each pair being one record: if its cells are equal, if alike, and if unlike."""
    compared = (codes[one] != EMPTY) & (codes[other] != EMPTY)
    equal = compared & (codes[one] == codes[other])
    alike = compared & ~equal
    alike[alike] = _are_alike(values, codes[one[alike]], codes[other[alike]])
    unlike = compared & ~equal & ~alike & values.valid[codes[one]] & values.valid[codes[other]]
    strangers = np.roll(codes, len(codes) // 2)
    by_chance = _are_alike(values, codes[:1000], strangers[:1000]) & (codes != strangers)[:1000]
    chance = (by_chance.sum() + 1) / (len(by_chance) + 1)
    rarity = _rarity(codes)
    likeness = np.minimum(math.log(_ALIKE / chance), np.minimum(rarity[one], rarity[other]) - 1)
    return [
        equal * (rarity[one] + math.log(_EQUAL)),
        alike * likeness,
        alike * -0.1,
        unlike * math.log(_UNLIKE),
    ]


def _are_alike(values: Values, one: Indexes, other: Indexes) -> Mask:
    pairs, places = np.unique(paired(one, other), return_inverse=True)
    texts, others = map(values.texts_of, unpaired(pairs))
    if values.is_moment:
        alike = process.cpdist(texts, others, scorer=Indel.distance) <= 2
    else:
        likeness = process.cpdist(texts, others, scorer=Indel.normalized_similarity, processor=str.lower)
        alike = likeness >= _LEAST_LIKENESS
    found: Mask = alike[places] | values.same(one, other)
    return found


def _example_weights(sources: Indexes, one: Indexes, other: Indexes) -> Floats:
    """Pairs within a source are the only sure examples, so they stand in for some of the pairs across two."""
    within = float(np.square(np.bincount(sources) / len(sources)).sum())
    return np.where(sources[one] == sources[other], 0.5 / within, 1.0)


def _refit(features: Floats, linked: Mask, examples: Floats) -> Floats:
    """Each pair's log odds, by a logistic regression whose coefficients are drawn towards 1."""
    step = 1 + len(linked) // _MOST_TRAINING_PAIRS
    sample, linked, examples = features[::step], linked[::step], examples[::step]
    coefficients = np.ones(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = 0.5 + 0.5 * np.tanh(sample @ coefficients / 2)
        slope = sample.T @ (examples * (linked - chance)) - _RIDGE * (coefficients - 1)
        # Where the odds are extreme the true curvature is nil, and a step by it would overshoot.
        bend = examples * np.maximum(chance * (1 - chance), np.abs(linked - chance) / 4)
        curvature = (sample.T * bend) @ sample + _RIDGE * np.eye(len(coefficients))
        coefficients += np.linalg.solve(curvature, slope)
    return np.round(features @ coefficients, 6)


def _merge(one: Indexes, other: Indexes, scores: Floats, sources: Indexes, least_score: float) -> Indexes:
    """Join the surest pairs first, but never two rows of one source."""
    records = list(range(len(sources)))
    members = [[row] for row in records]
    heard = [1 << source for source in sources.tolist()]
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > least_score)]
    for row, peer in zip(one[order].tolist(), other[order].tolist(), strict=True):
        kept, merged = records[row], records[peer]
        if not heard[kept] & heard[merged]:
            heard[kept] |= heard[merged]
            members[kept] += members[merged]
            for member in members[merged]:
                records[member] = kept
    return np.unique(records, return_inverse=True)[1]
