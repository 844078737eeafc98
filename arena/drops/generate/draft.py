"""A table while it is being dealt: clean at first, then marked by one fault after another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import chain, compress

import numpy as np

from arena.drops.column_rules import Rule
from arena.drops.random_stream import Stream
from arena.drops.truth import SURPLUS
from arena.table.column import differ, picked
from arena.table.operations.fill import typical
from arena.table.ranges import compare
from arena.table.table import tally_of
from arena.wire.brief import Locale
from arena.wire.cells import Cell
from arena.wire.errors import ArenaError, BadAction
from arena.wire.records import ColumnRecord, FaultRecord, TableRecord


class Layer(IntEnum):
    """Faults pile up on a cell in this order only, so that they can be peeled off in the reverse one."""

    CLEAN = 0
    VALUE = 1
    SIGN = 2
    SPELLING = 3
    CASE = 4
    ENCODING = 5
    SPACING = 6


class Draft:
    """`truth` has a cell for each real row, and `cells` one for each row shown, the real rows first.

    `clean` holds the generated columns, and the truth of earlier tables as `table.column`.
    """

    def __init__(
        self, name: str, rules: Sequence[Rule], locale: Locale, clean: Mapping[str, list[Cell]]
    ) -> None:
        self.name = name
        self.rules = {rule.name: rule for rule in rules}
        self.locale = locale
        self.clean = clean
        self.truth = {column: list(clean[column]) for column in self.rules}
        self.cells = {column: list(clean[column]) for column in self.rules}
        self.real_rows = len(clean[rules[0].name])
        untouched = [Layer.CLEAN] * self.real_rows
        self.layers = {column: untouched.copy() for column in self.rules}
        self.origin = list(range(self.real_rows))
        self.doomed: dict[int, str] = {}
        # Real rows that have lost a value, or vouch for one. No policy takes anything more from them.
        self.reserved: set[int] = set()
        # By column: the real rows whose value is gone, and those that must keep theirs for another's sake.
        self.erased: dict[str, set[int]] = defaultdict(set)
        self.pinned: dict[str, set[int]] = defaultdict(set)
        self._copies: dict[int, list[int]] = defaultdict(list)
        # The rows that each family of faults has touched in each column.
        self._marks: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._unfilled: dict[str, list[int]] = defaultdict(list)
        self._own: dict[str, dict[int, Cell]] = defaultdict(dict)

    def kept(self) -> list[int]:
        """The real rows that no policy drops."""
        return self._real_rows_but(self.doomed)

    def showing(self, real: int) -> list[int]:
        return [real, *self._copies.get(real, ())]

    def is_free(self, column: str, real: int) -> bool:
        """Whether a real row has a value in the column that nothing depends on."""
        taken = real in self.erased[column] or real in self.pinned[column] or real in self.doomed
        return not taken and self.truth[column][real] is not None

    def free(self, column: str, but: set[int]) -> list[int]:
        """The real rows that are free in a column, `but` for some."""
        taken, truth = but.union(self.erased[column], self.pinned[column], self.doomed), self.truth[column]
        if None in truth:
            taken.update(real for real, cell in enumerate(truth) if cell is None)
        return self._real_rows_but(taken)

    def pin(self, columns: Iterable[str], real: int) -> None:
        self.reserved.add(real)
        for column in columns:
            self.pinned[column].add(real)

    def true_cell(self, column: str, row: int) -> Cell:
        return self._own[column].get(row, self.truth[column][self.origin[row]])

    def spoil(self, family: str, column: str, row: int, cell: Cell, layer: Layer) -> bool:
        """Show another cell in one row; the truth stays. Returns whether that is a change."""
        cells = self.cells[column]
        changed = differ(cell, cells[row])
        if changed:
            cells[row] = cell
            self.layers[column][row] = layer
            self._marks[family, column].add(row)
        return changed

    def disguise(self, family: str, column: str, shown: Mapping[int, Cell], layer: Layer) -> None:
        """`spoil` for many rows, each with a cell that differs from the one that it has."""
        cells, layers = self.cells[column], self.layers[column]
        for row, cell in shown.items():
            cells[row], layers[row] = cell, layer
        if shown:
            self._marks[family, column].update(shown)

    def hide(self, family: str, column: str, real: int, cell: Cell, layer: Layer) -> None:
        """Show another cell in every copy of a real row, in place of whatever was there. The truth stays."""
        self.reserved.add(real)
        self.erased[column].add(real)
        rows = self.showing(real)
        cells, layers = self.cells[column], self.layers[column]
        for (_, name), marked in self._marks.items():
            if name == column:
                marked.difference_update(rows)
        for row in rows:
            cells[row], layers[row] = cell, layer
        self._marks[family, column].update(rows)

    def give_up(self, family: str, column: str, real: int, invalid: Cell) -> None:
        """Make the truth of a hidden cell what the brief's policy makes of `invalid`, or of a null."""
        rule = self.rules[column]
        policy = rule.if_missing if invalid is None or rule.if_invalid == "null" else rule.if_invalid
        if policy == "drop_row":
            self.doomed[real] = family
        elif policy == "clamp":
            self.truth[column][real] = rule.min if compare(invalid, rule.min, rule.max) == -1 else rule.max
        else:
            self.truth[column][real] = rule.default if policy == "default" else None
            if policy in ("mean", "median", "mode"):
                self._unfilled[column].append(real)

    def copy(self, reals: list[int]) -> None:
        """Show each of some real rows once more, as it now stands."""
        copies = list(enumerate(reals, len(self.origin)))
        for column, cells in self.cells.items():
            cells += picked(cells, reals)
            self.layers[column] += picked(self.layers[column], reals)
        self.origin += reals
        for row, real in copies:
            self._copies[real].append(row)
        for marked in self._marks.values():
            if not marked.isdisjoint(reals):
                marked.update([row for row, real in copies if real in marked])

    def copy_with(self, real: int, own: Mapping[str, Cell]) -> None:
        """Copy a real row, but for cells that are rightly the copy's `own`."""
        row = len(self.origin)
        self.copy([real])
        for column, cell in own.items():
            self.cells[column][row] = self._own[column][row] = cell

    def finish(self, stream: Stream) -> TableRecord:
        """Settle the truth, and shuffle the rows so that an id tells nothing of the faults."""
        kept = self.kept()
        self._fill_by_policy(kept)
        places = stream.permutation(len(self.origin))
        origins = np.fromiter(self.origin, np.intp, len(places))[places]
        columns = self._columns(places.tolist(), origins.tolist())
        number = np.full(self.real_rows, SURPLUS)
        number[kept] = np.arange(len(kept))
        inverse = np.empty_like(places)
        inverse[places] = np.arange(len(places))
        ids = inverse.tolist()
        return TableRecord(self.name, columns, number[origins].tolist(), self._faults(ids))

    def _real_rows_but(self, some: Iterable[int]) -> list[int]:
        wanted = [True] * self.real_rows
        for real in some:
            wanted[real] = False
        return list(compress(self.origin, wanted))

    def _columns(self, order: list[int], shown: list[int]) -> list[ColumnRecord]:
        """A column without faults has one list for both its cells and its truth."""
        columns, faulty = [], {column for _, column in self._marks}
        for name, cells in self.cells.items():
            dirty = truth = picked(cells, order)
            if self._own.get(name):
                truth = [self.true_cell(name, row) for row in order]
            elif name in faulty:
                truth = picked(self.truth[name], shown)
            columns.append(ColumnRecord(name, dirty, truth))
        return columns

    def _fill_by_policy(self, kept: list[int]) -> None:
        for column, unfilled in self._unfilled.items():
            rule, truth = self.rules[column], self.truth[column]
            tally = tally_of(picked(truth, kept))
            try:
                filler = typical(tally, str(rule.if_missing), rule)
            except BadAction:
                raise ArenaError(
                    f"The task leaves {self.name}.{column} no values to take the {rule.if_missing} of. "
                    "Check its generator, or deal more rows."
                ) from None
            for real in unfilled:
                truth[real] = filler

    def _faults(self, ids: list[int]) -> list[FaultRecord]:
        """A row that a policy drops counts for the fault that doomed it, and for no other."""
        rows: dict[tuple[str, str | None], set[int]] = defaultdict(set)
        for real, family in self.doomed.items():
            rows[family, None].update(self.showing(real))
        surplus = set(chain.from_iterable(rows.values()))
        for (family, column), marked in self._marks.items():
            rows[family, column] |= marked - surplus
        faults = [FaultRecord(*key, _ids(each, ids)) for key, each in rows.items() if each]
        return sorted(faults, key=lambda fault: fault.rows[0])


def _ids(rows: set[int], ids: list[int]) -> list[int]:
    return sorted(picked(ids, list(rows)))
