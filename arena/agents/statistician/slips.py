"""Slips of the hand: how likely one value is to be miswritten as another, and which ones it might be."""

from bisect import bisect_left

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel, LCSseq, Postfix, Prefix

from arena.agents.evidence.fields import Floats
from arena.agents.statistician.arrays import paired, ranks, unpaired
from arena.agents.statistician.values import Values
from arena.table.column import Indexes

_MOST_COMPARISONS = 3_000_000
_LEAST_TARGETS = 100
_LEAST_LIKENESS = 72
_MOST_ORIGINALS = 4
# The share of slips that only change the case, and that cut the text at one given place.
_RECASED, _CUT = 0.1, 0.05
_ANY_CHARACTER = 0.12


def slip_chances(values: Values, written: Indexes, meant: Indexes, as_new: Floats) -> Floats:
    """The chance that a slip in each `meant` value gives just the `written` one. See `Prior.as_new`."""
    pairs, places = np.unique(paired(written, meant), return_inverse=True)
    texts, truths = ([text.lower() for text in values.texts_of(codes)] for codes in unpaired(pairs))
    lengths, true_lengths = (np.fromiter(map(len, each), np.intp) for each in (texts, truths))
    edits, kept, start, end = (
        process.cpdist(texts, truths, scorer=scorer).astype(np.intp)
        for scorer in (OSA.distance, LCSseq.similarity, Prefix.similarity, Postfix.similarity)
    )
    chances = (0.5 / (true_lengths + 1)) ** edits * _ANY_CHARACTER ** (lengths - kept)
    chances[edits > np.maximum(2, true_lengths // 3)] = 0
    # Characters that are lost in one stretch are one slip.
    chances = np.maximum(chances, (start + end >= lengths) * (kept == lengths) * _CUT / (true_lengths + 1))
    chances = np.maximum(chances, (np.maximum(start, end) == lengths) * _CUT)
    # So are characters that are added at one end, and they are as likely as they make the text.
    longer, shorter = unpaired(pairs)
    added = _CUT * np.minimum(as_new[longer] / as_new[shorter], _ANY_CHARACTER)
    chances = np.maximum(chances, (np.maximum(start, end) == true_lengths) * added)
    return np.where(edits == 0, _RECASED, chances)[places]


def originals(values: Values, written: Indexes, common: Indexes) -> tuple[Indexes, Indexes]:
    """Pairs of a `written` code and one that it may be a slip of. `common` has the commonest first."""
    common = common[: max(_LEAST_TARGETS, _MOST_COMPARISONS // max(1, len(written)))]
    texts, targets = ([text.lower() for text in values.texts_of(codes)] for codes in (written, common))
    likeness = process.cdist(
        texts,
        targets,
        scorer=Indel.normalized_similarity,
        score_cutoff=_LEAST_LIKENESS / 100,
        score_multiplier=100,
        dtype=np.uint8,
    )
    in_order = sorted(range(len(targets)), key=targets.__getitem__)
    for place, text in enumerate(texts):
        first = bisect_left(in_order, text, key=targets.__getitem__)
        for target in in_order[first : first + _MOST_ORIGINALS + 1]:
            if not targets[target].startswith(text):
                break
            likeness[place, target] = 90
    one, other = np.nonzero(likeness)
    nearest = ranks(one, likeness[one, other].astype(np.float64)) <= _MOST_ORIGINALS
    return written[one[nearest]], common[other[nearest]]
