"""One column's model: it weighs the reports by their trust, and learns the trust from the outcome."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from arena.agents.evidence.fields import Floats
from arena.agents.statistician import scopes, trust
from arena.agents.statistician.arrays import joined, paired, totals, unpaired
from arena.agents.statistician.beliefs import BY_ITS_GROUP, Belief, Clue
from arena.agents.statistician.priors import Prior
from arena.agents.statistician.reports import Reports
from arena.agents.statistician.slips import originals, slip_chances
from arena.agents.statistician.values import EMPTY, Values
from arena.table.column import Column, Indexes, Mask, picked
from arena.wire.brief import Brief, ColumnRule
from arena.wire.cells import Cell

# A value is made up where the truth has none this much less often than a true one is replaced.
_INVENTED = 0.2
_PLAINLY_A_SLIP = 1e-5
# A clue that makes some value this many times likelier can check a report.
_TELLING = 5


class ColumnModel:
    """`written` has each row's code. Call `start`, and then `weigh` and `learn` in turn."""

    def __init__(self, rule: ColumnRule, brief: Brief, column: Column, is_changing: bool) -> None:
        self.name, self.is_changing, self.dealt = rule.name, is_changing, column
        self.values = Values(rule, brief, column.values)
        self.written = np.fromiter(map(self.values.read, column.values), np.intp)[column.codes]
        self._shapes = trust.shapes(self.values, self.written)
        self._finder = trust.HabitFinder(self.values, self.written)
        self._originals = (np.zeros(0, np.intp), np.zeros(0, np.intp))
        self._keys = np.zeros(0, np.intp)
        self._trust: trust.Trust | None = None

    def start(self, reports: Reports) -> None:
        """Take a new grouping of the rows, and form a first belief from their reports alone."""
        self._reports = reports
        self._excess = trust.excess(reports.sources, self.written, self._shapes)
        self._trust = self._trust or trust.first_trust(reports, self.written, self._excess, self.is_changing)
        readings = self.readings()
        usable = self.values.valid[readings] & (readings != EMPTY)
        some = np.full(reports.size, EMPTY)
        order = np.argsort(self._trust.right() * usable, kind="stable")
        some[reports.records[order]] = np.where(usable, readings, EMPTY)[order]
        self.prior = Prior(self.values, some, self.values.valid[some].astype(np.float64), self._keys)
        self._find_originals(some)
        self.weigh({}, np.zeros(len(reports.one)))

    def expect(self, keys: Indexes) -> None:
        """Take it that the column refers to a table with these keys."""
        self._keys = np.unique(keys[keys != EMPTY])
        self.prior = Prior(self.values, self.belief.best, self.belief.confidence, self._keys)

    def readings(self) -> Indexes:
        """Each row's value, with the habits undone that more likely than not changed it."""
        readings = self.written
        for habit in self._trust.habits if self._trust else ():
            readings = np.where(habit.rates > 0.5, habit.undone, readings)
        return readings

    def weigh(self, clues: Mapping[Hashable, Clue], copying: Floats) -> None:
        """Form a new `belief`. `copying` is how often each two reports of a record share errors."""
        candidates = self._candidates(clues)
        records, codes = unpaired(candidates)
        priors = self.prior.of(records, codes)
        factors = {name: clue.factors(records, codes, priors) for name, clue in clues.items()}
        weights = priors * self._support(records, codes, copying)
        for factor in factors.values():
            weights = weights * factor
        unlisted = np.maximum(1 - totals(records, priors, self._reports.size), 0.002)
        self.belief = Belief(candidates, weights, unlisted, factors)

    def learn(
        self, others: Sequence["ColumnModel"], row_conditions: Sequence[Mask], suspicion: Floats
    ) -> None:
        """Revise the prior and the trust in each cell. `suspicion` is each record's least rate of error."""
        assert self._trust is not None
        reports, belief, written = self._reports, self.belief, self.written
        self.prior = Prior(self.values, belief.best, belief.confidence, self._keys)
        truths = belief.best[reports.records]
        checked = self._checked()
        conditions = np.column_stack([reports.conditions, *self._conditions_on_the_value()])
        moved = [self._moved_to(other) for other in others if self._may_move_to(other, truths)]
        habits = self._finder.find(reports, truths, checked & self._is_witnessed(), conditions, moved)
        for habit in habits:
            checked = checked & ~((habit.rates > 0) & self.values.same(habit.undone, truths))
        is_wrong = (1 - belief.chance_of(self.values, reports.records, written)).clip(0, 1)
        is_slip = checked & (written != truths) & (truths != EMPTY)
        is_slip[is_slip] = (
            slip_chances(self.values, written[is_slip], truths[is_slip], self.prior.as_new())
            > _PLAINLY_A_SLIP
        )
        if self.is_changing:
            row_conditions = [*row_conditions, *scopes.thresholds(reports.age, 8)]
        errors = trust.error_rates(is_wrong, checked, np.column_stack([conditions, *row_conditions]))
        if self.is_changing:
            errors = trust.favouring_the_latest(reports, errors)
        errors = np.maximum(errors, self._excess - sum(habit.rates for habit in habits))
        errors = np.maximum(errors, suspicion[reports.records])
        slips = trust.slip_shares(reports, is_wrong * checked, is_slip)
        self._trust = trust.Trust(self._trust.gaps, errors, slips, habits)

    def decided_cells(self) -> list[Cell]:
        """For each record, the value of least expected cost."""
        return picked(self.values.cells, self.belief.decide(self.values).tolist())

    def is_doubted(self) -> Mask:
        """The rows whose cell is not their record's likeliest value."""
        return ~self.values.same(self.written, self.belief.best[self._reports.records])

    def _candidates(self, clues: Mapping[Hashable, Clue]) -> Indexes:
        assert self._trust is not None
        records = self._reports.records
        rows, slips = joined(self.written, self._originals[0])
        found = [paired(records, self.written), paired(records[rows], self._originals[1][slips])]
        found += [paired(records, habit.undone)[habit.rates > 0] for habit in self._trust.habits]
        found += [clue.suggestions() for clue in clues.values()]
        candidates = np.unique(np.concatenate(found))
        return candidates[self.values.valid[unpaired(candidates)[1]]]

    def _support(self, records: Indexes, codes: Indexes, copying: Floats) -> Floats:
        """How many times likelier a record's reports are if each candidate is true than if none is."""
        assert self._trust is not None
        reports, trusted = self._reports, self._trust
        candidates, rows = joined(records, reports.records)
        written, meant = self.written[rows], codes[candidates]
        at_random = trusted.errors * self.prior.of(reports.records, self.written)
        chances = (1 - trusted.slips[rows]) * at_random[rows]
        differs = (written != meant) & (written != EMPTY) & (meant != EMPTY)
        slips = slip_chances(self.values, written[differs], meant[differs], self.prior.as_new())
        chances[differs] += (trusted.errors * trusted.slips)[rows[differs]] * slips
        chances = np.where(written == meant, trusted.right()[rows], chances)
        for habit in trusted.habits:
            chances += habit.rates[rows] * self.values.same(habit.undone[rows], meant)
        chances[meant == EMPTY] *= _INVENTED
        chances = np.where(written == EMPTY, np.where(meant == EMPTY, 1, trusted.gaps[rows]), chances)
        at_random = np.where(self.written == EMPTY, trusted.gaps, at_random)
        copied = self._copied(copying)
        chances = np.log(copied[rows] + (1 - copied[rows]) * chances)
        at_random = np.log(copied + (1 - copied) * at_random)
        support, unlisted = totals(candidates, chances, len(codes)), totals(reports.records, at_random)
        ratios: Floats = np.exp((support - unlisted[records]).clip(-200, 200))
        return ratios

    def _copied(self, copying: Floats) -> Floats:
        """For each row, the chance that it only repeats a more trusted report, right or wrong."""
        assert self._trust is not None
        one, other = self._reports.one, self._reports.other
        right = self._trust.right()
        follows = (right[one] < right[other]) | ((right[one] == right[other]) & (one > other))
        repeats = follows & (self.written[one] == self.written[other])
        copied = np.zeros(len(self.written))
        np.maximum.at(copied, one[repeats], copying[repeats])
        return copied

    def _checked(self) -> Mask:
        """The rows whose cell another report, a clue or the column's rule can speak against."""
        reports, belief = self._reports, self.belief
        has_clue = np.zeros(reports.size, np.bool_)
        for factor in belief.factors.values():
            has_clue[belief.records[factor > _TELLING]] = True
        is_filled = self.written != EMPTY
        checked: Mask = is_filled & (reports.any_peer(is_filled) | has_clue[reports.records])
        return checked

    def _is_witnessed(self) -> Mask:
        """The rows whose record owes its likeliest value to another report or to a clue, and not to them.

        A habit that was learnt from its own corrections would grow without end.
        """
        reports, belief = self._reports, self.belief
        is_best = belief.codes == belief.best[belief.records]
        foretold = np.zeros(reports.size, np.bool_)
        for name, factor in belief.factors.items():
            if name != BY_ITS_GROUP:
                foretold[belief.records[is_best & (factor > _TELLING)]] = True
        reported = reports.any_peer(~self.is_doubted())
        witnessed: Mask = reported | foretold[reports.records] | ~self.is_doubted()
        return witnessed

    def _conditions_on_the_value(self) -> list[Mask]:
        values, written = self.values, self.written
        others = self.prior.others_with(self._reports.records, written)
        lengths, endings = self._shapes[:2]
        return [
            values.valid[written],
            self._excess > 0.3,
            self._excess > 0.6,
            others < 0.5,
            others < 2.5,
            *scopes.categories(written, 10),
            *scopes.categories(lengths, 6),
            *scopes.categories(endings, 4),
            *scopes.thresholds(values.numbers[written], 10),
        ]

    def _may_move_to(self, other: "ColumnModel", truths: Indexes) -> bool:
        """Whether the other column's cells often hold what this one's should."""
        rows = np.flatnonzero((self.written != truths) & (truths != EMPTY))[:500]
        theirs = other.values.texts_of(other.written[rows])
        return sum(map(str.__eq__, theirs, self.values.texts_of(truths[rows]))) >= 3

    def _moved_to(self, other: "ColumnModel") -> Indexes:
        return self.values.codes(other.dealt.values)[other.dealt.codes]

    def _find_originals(self, best: Indexes) -> None:
        if self.values.is_number or self.values.is_moment:
            return
        counts = np.bincount(best[best != EMPTY])
        common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)]
        self._originals = originals(self.values, np.unique(self.written[self.written != EMPTY]), common)
