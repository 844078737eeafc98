"""Faults that add rows."""

from itertools import cycle, islice
from typing import ClassVar

from arena.drops.column_rules import Trust
from arena.drops.generate.draft import Draft, Layer
from arena.drops.generate.faults.base import DRAW, Fault, Rules
from arena.drops.random_stream import Stream
from arena.wire.cells import Cell


class Duplicates(Fault, frozen=True, kw_only=True, tag="duplicates"):
    """Copies of rows as they now stand. Later faults fall on each copy alone, making near duplicates."""

    family: ClassVar[str] = "duplicates"

    def rows_added(self, rows: int) -> int:
        return self.count(rows)

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        draft.copy(list(islice(cycle(self.placed(draft.kept(), draft, stream)), self.rows_added(rows))))


class Conflicts(Fault, frozen=True, kw_only=True, tag="conflicts"):
    """Records that two or three sources each hold. Where they disagree, a column's `trust` settles it."""

    family: ClassVar[str] = "conflicts"

    def rows_added(self, rows: int) -> int:
        return self.count(rows)

    def problem(self, rules: Rules) -> str | None:
        told = any(rule.trust for rule in rules.values())
        return None if told else "Nothing tells an agent which source is right: give a column `trust`."

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        trusts = {name: rule.trust for name, rule in draft.rules.items() if rule.trust}
        pools = {name: _values(draft, name) for name in (*trusts, *(each.by for each in trusts.values()))}
        records = self.placed(draft.kept(), draft, stream)
        # Every third record has three rows, while there are records enough.
        turns = [real for at, real in enumerate(records) for _ in range(1 + (at % 3 == 2))]
        chosen = [turns[index % len(turns)] for index in range(self.rows_added(rows))]
        for real, draw in zip(chosen, stream.below(DRAW, len(chosen)), strict=True):
            draft.copy_with(
                real, {t.by: _unused(draft, t.by, real, pools[t.by], draw) for t in trusts.values()}
            )
        disputed = list(dict.fromkeys(chosen))
        for column, trust in trusts.items():
            for real, draw in zip(disputed, stream.below(DRAW, len(disputed)), strict=True):
                if draft.is_free(column, real):
                    self._dispute(draft, column, _by_trust(draft, trust, real), pools[column], draw)

    def _dispute(self, draft: Draft, column: str, rows: list[int], values: list[Cell], draw: int) -> None:
        """Leave the truth in the most trusted row that has a value, and stale values in those below it."""
        draw, way = divmod(draw, 5)
        if not rows or way == 0:
            return
        draft.pinned[column].add(draft.origin[rows[0]])
        if way == 1:
            draft.spoil(self.family, column, rows.pop(0), None, Layer.VALUE)
        for row in rows[1:]:
            # The same stale value in every row, so that it outvotes the truth.
            draft.spoil(self.family, column, row, values[draw % len(values)], Layer.VALUE)


def _values(draft: Draft, column: str) -> list[Cell]:
    return [value for value in dict.fromkeys(draft.truth[column]) if value is not None]


def _unused(draft: Draft, column: str, real: int, values: list[Cell], draw: int) -> Cell:
    """A value of the column that no row of a record has yet, if there is one."""
    used = [draft.true_cell(column, row) for row in draft.showing(real)]
    tried = (values[(draw + step) % len(values)] for step in range(min(len(values), len(used) + 1)))
    return next((value for value in tried if value not in used), used[0])


def _by_trust(draft: Draft, trust: Trust, real: int) -> list[int]:
    """A record's rows, the most trusted first; none if that does not put them in one order."""
    rows = draft.showing(real)
    sources = {draft.true_cell(trust.by, row): row for row in rows}
    order = trust.order or sorted((each for each in sources if isinstance(each, str)), reverse=True)
    ranked = [sources[source] for source in dict.fromkeys(order) if source in sources]
    return ranked if len(ranked) == len(rows) else []
