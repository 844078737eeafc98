"""Dealing habits: systematic faults, of heavy-tailed size, each of which leaves evidence of itself."""

import math
from collections import defaultdict

import numpy as np
from msgspec import Struct

from arena.drops.expert.changes import Step, draw_step, edits_of
from arena.drops.expert.reports import Edit, ReportedColumn, Reports
from arena.drops.expert.scopes import Scopes
from arena.drops.random_stream import Stream
from arena.drops.tasks.packs import Pack
from arena.table.column import Indexes, Mask, marked

# A habit is dealt only if so many of its cells show it: each alone, beside a peer that is right.
_LEAST_WITNESSES = 3
# As shares of the cost that the drop is meant to have. They leave room under the limits on the real cost.
_LARGEST_HABIT = 0.044
_LARGEST_FAMILY = 0.2
# Past this mean cost of a column's cells, emptying all of it would come close to paying.
_DIRTIEST_COLUMN = 0.42
# Sizes, in thousandths of the largest: roughly even on a log scale.
_SIZES = (1000, 1000, 1000, 750, 750, 560, 420, 320, 240, 180, 130, 100, 70, 45, 30, 18)
_FEWEST_ROWS = 8
_COMPOSED_IN_TEN = 3
_MOST_TRIES = 1500


class Habit(Struct, frozen=True):
    """A habit that was dealt. `cost` is that of its cells, before any later habit changed some again."""

    table: str
    column: str
    changes: tuple[str, ...]
    conditions: tuple[str, ...]
    cells: int
    cost: float


class HabitDealer:
    """Adds habits to some tables until their cells cost `wanted`."""

    def __init__(self, tables: list[Reports], packs: tuple[Pack, ...], wanted: float) -> None:
        self._packs = packs
        self._wanted = wanted
        self._total = wanted + sum(table.size - len(table.copies) for table in tables)
        self._scopes = {table: Scopes(table) for table in tables}
        self._costs = {each: table.cost_in(each) for table in tables for each in table.columns.values()}
        self._family_costs: dict[str, float] = defaultdict(float)
        # By column: for each habit there, the cells that nothing else has touched.
        self._sole_cells: dict[ReportedColumn, list[Indexes]] = defaultdict(list)
        self._targets: list[tuple[Reports, ReportedColumn]] = []
        # A larger table's columns are listed more often, and so get more habits.
        largest = max(table.size for table in tables)
        for table in tables:
            columns = [(table, column) for column in table.columns.values() if not column.spec.withheld]
            self._targets += columns * (1 + 8 * table.size // largest)

    def deal(self, stream: Stream) -> list[Habit]:
        habits = []
        # A small drop has room for few habits, and is not worth many tries.
        for number in range(min(_MOST_TRIES, int(self._total)) if self._targets else 0):
            if math.fsum(self._costs.values()) >= self._wanted:
                break
            habit = self._try_one(stream.fork(number))
            if habit is not None:
                habits.append(habit)
        return habits

    def _try_one(self, stream: Stream) -> Habit | None:
        table, column = stream.choice(self._targets)
        steps = self._draw_steps(table, column, stream)
        if not steps:
            return None
        # A wrong cell costs 1 in a record's only row, and less where there are copies.
        largest = _LARGEST_HABIT * self._total * table.size / len(table.copies)
        size = max(_FEWEST_ROWS, int(largest) * stream.choice(_SIZES) // 1000)
        # Skip the SQL if there would be no room even for half of the cells.
        family = steps[0].change.family
        if size * len(table.copies) / table.size / 2 > self._room(table, column, family):
            return None
        of_instrument = "signal" in steps[0].change.fits and "signal" in column.spec.kinds
        scope = self._scopes[table].draw(column, size, stream, of_instrument=of_instrument)
        edits = edits_of(steps, table, column, scope.rows)
        cost = sum(map(table.cost_of, edits))
        if not edits or any(cost > self._room(table, edit.column, family) for edit in edits):
            return None
        if not self._leaves_evidence(table, edits):
            return None
        for edit in edits:
            self._sole_cells[edit.column] = self._sole_cells_after(edit)
            table.apply(edit, family)
            self._costs[edit.column] = table.cost_in(edit.column)
        self._family_costs[family] += cost
        names, cells = tuple(step.name for step in steps), sum(marked(edit.wrong) for edit in edits)
        return Habit(table.spec.name, column.spec.name, names, scope.conditions, cells, cost)

    def _draw_steps(self, table: Reports, column: ReportedColumn, stream: Stream) -> list[Step]:
        first = draw_step(self._packs, table, column, stream)
        if first is None:
            return []
        if first.other is None and stream.below(10, 1)[0] < _COMPOSED_IN_TEN:
            second = draw_step(self._packs, table, column, stream)
            if second is not None and second.name != first.name:
                return [first, second]
        return [first]

    def _room(self, table: Reports, column: ReportedColumn, family: str) -> float:
        """The most that a habit of the family may cost in the column."""
        return min(
            max(_LARGEST_HABIT * self._total, _FEWEST_ROWS),
            _LARGEST_FAMILY * self._total - self._family_costs[family],
            _DIRTIEST_COLUMN * len(table.copies) - self._costs[column],
        )

    def _leaves_evidence(self, table: Reports, edits: list[Edit]) -> bool:
        """Whether the new habit, and every earlier one in its columns, would still have enough witnesses."""
        for edit in edits:
            wrong = edit.column.wrong.copy()
            wrong[edit.rows] = edit.wrong
            has_right_peer = _with_a_peer_among(table.peers, ~wrong)
            if any(marked(has_right_peer[rows]) < _LEAST_WITNESSES for rows in self._sole_cells_after(edit)):
                return False
        return True

    def _sole_cells_after(self, edit: Edit) -> list[Indexes]:
        untouched = np.ones(len(edit.column.wrong), np.bool_)
        untouched[edit.rows] = False
        earlier = [rows[untouched[rows]] for rows in self._sole_cells[edit.column]]
        return [*earlier, edit.rows[edit.wrong & ~edit.column.wrong[edit.rows]]]


def _with_a_peer_among(peers: Indexes, rows: Mask) -> Mask:
    groups = np.zeros(len(peers), np.bool_)
    groups[peers[rows]] = True
    return groups[peers]
