"""Ways in which an expert drop could give its truth away without evidence: order, ids and frequency.

Each test is a cheap trick that should do no better than chance. The limits are far enough from chance, and
need enough cases, that a sound drop does not meet them by luck.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec import Struct

from arena.checks.equality import normalised
from arena.drops.drop import Drop
from arena.drops.expert.noise import MIXUPS, STALE
from arena.drops.expert.reports import sort_key
from arena.table.column import Indexes, Mask, marked
from arena.wire.brief import ColumnRule, TableBrief
from arena.wire.cells import Cell

_FEWEST_CASES = 60
# How often a trick may be right. Which of these applies depends on how often chance would make it so.
_FAR_ABOVE_NONE = 0.4
_ABOVE_HALF = 0.6
_FAR_ABOVE_HALF = 0.85
_NEARLY_ALWAYS = 0.99


class Leak(Struct, frozen=True):
    table: str
    column: str | None
    message: str


def leaks(drop: Drop) -> Iterator[Leak]:
    for brief in drop.brief.tables:
        table = _Table(drop, brief)
        for message in (*table.order_of_copies(), *table.minority_votes()):
            yield Leak(brief.name, None, message)
        for rule in brief.graded():
            found = (*table.order_of_values(rule), *table.ids(rule), *table.frequencies(rule))
            yield from (Leak(brief.name, rule.name, message) for message in found)


def _beyond(hits: int, cases: int, limit: float) -> bool:
    return cases >= _FEWEST_CASES and hits > limit * cases


def _one_sided(hits: int, cases: int) -> bool:
    """Whether a choice between two, or its opposite, is right far more often than not."""
    return _beyond(max(hits, cases - hits), cases, _FAR_ABOVE_HALF)


class _Table:
    def __init__(self, drop: Drop, brief: TableBrief) -> None:
        assert brief.observed
        self._brief = brief
        self._dealt, self._truth = drop.tables[brief.name], drop.truths[brief.name]
        self._origin = self._truth.origin
        self._entered = self._dealt.cells(brief.observed.entered)
        self._copies: dict[int, list[int]] = defaultdict(list)
        for row, record in enumerate(self._origin.tolist()):
            self._copies[record].append(row)
        self._surplus = len(self._origin) - len(self._copies)
        self._first_rows = np.array([rows[0] for rows in self._copies.values()])

    def order_of_copies(self) -> Iterator[str]:
        orders = {"row": self._dealt.rows, "entry": np.argsort(np.array(self._entered), kind="stable")}
        for name, order in orders.items():
            adjacent = marked(np.diff(self._origin[order]) == 0)
            if _beyond(adjacent, self._surplus, _FAR_ABOVE_NONE):
                yield f"Leak by order: {adjacent} of {self._surplus} copies are adjacent in order of {name}."
        errors = np.sum([self._wrong(rule) for rule in self._brief.graded()], axis=0)
        gaps = [errors[rows[-1]] - errors[rows[0]] for rows in self._copies.values()]
        first_is_better, cases = marked(np.array(gaps) > 0), int(np.count_nonzero(gaps))
        if _one_sided(first_is_better, cases):
            yield f"Leak by order: a record's first row beats its last in {first_is_better} of {cases} cases."

    def order_of_values(self, rule: ColumnRule) -> Iterator[str]:
        if self._is_sorted(rule, self._first_rows):
            yield "Leak by order: the rows are sorted by its true values."

    def ids(self, rule: ColumnRule) -> Iterator[str]:
        shown = self._shown(rule)
        pairs = {pair for pair in zip(shown, self._origin.tolist(), strict=True) if pair[0] is not None}
        values = len({value for value, _ in pairs})
        linked = sum(cell is not None for cell in shown) - len(pairs)
        if values > _NEARLY_ALWAYS * len(pairs) and _beyond(linked, self._surplus, _NEARLY_ALWAYS):
            yield f"Leak by ids: matching it exactly links {linked} of {self._surplus} copies."
        if rule.references is None:
            return
        for other in self._brief.graded():
            true = self._truth.columns[other.name].cells(self._first_rows)
            if other is not rule and other.references is None and len(set(true)) == len(true):
                order = sorted(range(len(true)), key=list(map(sort_key, true)).__getitem__)
                if self._is_sorted(rule, self._first_rows[order]):
                    yield f"Leak by ids: sorting by {other.name} sorts its true values too."

    def minority_votes(self) -> Iterator[str]:
        """Where three or more copies disagree, the odd one out must not be the one to believe."""
        minority_is_right = disputes = 0
        for rule in self._brief.graded():
            shown, wrong = self._shown(rule), self._wrong(rule)
            for rows in self._copies.values():
                filled = [row for row in rows if shown[row] is not None]
                votes = Counter(shown[row] for row in filled)
                if len(votes) == 2 and len(set(votes.values())) == 2 and not wrong[filled].all():
                    disputes += 1
                    right = next(shown[row] for row in filled if not wrong[row])
                    minority_is_right += votes[right] == min(votes.values())
        if _beyond(minority_is_right, disputes, _ABOVE_HALF):
            yield f"Leak by frequency: the minority is right in {minority_is_right} of {disputes} disputes."

    def frequencies(self, rule: ColumnRule) -> Iterator[str]:
        """A stale or mixed-up value must come from the same pool as the true ones, and be as common."""
        shown, true = self._shown(rule), normalised(self._truth.columns[rule.name], rule).cells()
        holders = Counter(true[row] for row in self._first_rows.tolist())
        for fault in self._truth.faults:
            if fault.column != rule.name or fault.family not in (STALE, MIXUPS):
                continue
            rows = {self._origin.item(row): row for row in fault.rows if None not in (shown[row], true[row])}
            # How many other records truly have the wrong value, less how many have the right one.
            leads = np.array([holders[shown[row]] - (holders[true[row]] - 1) for row in rows.values()])
            commoner, cases = marked(leads > 0), int(np.count_nonzero(leads))
            if 2 * cases > len(leads) and _one_sided(commoner, cases):
                yield (
                    f"Leak by frequency: a {fault.family} value is commoner than the true one in {commoner} "
                    f"of {cases} records. Draw both from one pool."
                )

    def _is_sorted(self, rule: ColumnRule, rows: Indexes) -> bool:
        """Whether the true values along some rows rise, or fall, far less often than shuffled ones would."""
        keys = list(map(sort_key, self._truth.columns[rule.name].cells(rows)))
        moves = Counter(later > earlier for earlier, later in pairwise(keys) if later != earlier)
        shuffled_moves = len(keys) - sum(count * count for count in Counter(keys).values()) / len(keys)
        rarer = min(moves[True], moves[False])
        return shuffled_moves >= _FEWEST_CASES and rarer < (1 - _FAR_ABOVE_HALF) * shuffled_moves

    def _shown(self, rule: ColumnRule) -> list[Cell]:
        return normalised(self._dealt.columns[rule.name], rule).cells()

    def _wrong(self, rule: ColumnRule) -> Mask:
        return self._truth.wrong(rule.name, self._dealt.columns[rule.name])
