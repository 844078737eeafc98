"""A table while it is being dealt: clean at first, then marked by one fault after another."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from arena.drops.stream import Stream
from arena.drops.truth import SURPLUS
from arena.table.operations.fill import typical
from arena.table.ranges import compare
from arena.table.table import Table
from arena.wire.brief import ColumnRule, Locale
from arena.wire.cells import Cell
from arena.wire.errors import ArenaError, BadAction
from arena.wire.records import ColumnRecord, FaultRecord, TableRecord


class Draft:
    """`truth` has a cell for each real row, and `cells` one for each row shown, the real rows first."""

    def __init__(
        self, name: str, rules: Sequence[ColumnRule], locale: Locale, clean: Mapping[str, list[Cell]]
    ) -> None:
        self.name = name
        self.rules = {rule.name: rule for rule in rules}
        self.locale = locale
        self.truth = {column: list(clean[column]) for column in self.rules}
        self.cells = {column: list(clean[column]) for column in self.rules}
        self.real_rows = len(clean[rules[0].name])
        self.origin = list(range(self.real_rows))
        self.doomed: dict[int, str] = {}
        # Real rows that have lost a value, or vouch for one that another row lost. They lose nothing more.
        self.reserved: set[int] = set()
        self._copies: dict[int, list[int]] = defaultdict(list)
        self._marks: dict[int, list[tuple[str, str]]] = defaultdict(list)
        self._unfilled: dict[str, list[int]] = defaultdict(list)

    def spoil(self, family: str, column: str, row: int, cell: Cell) -> None:
        """Show another cell in one row. The truth stays."""
        if cell != self.cells[column][row] or type(cell) is not type(self.cells[column][row]):
            self.cells[column][row] = cell
            self._marks[row].append((family, column))

    def hide(self, family: str, column: str, real: int, cell: Cell) -> None:
        """Show another cell in every copy of a real row. The truth stays."""
        self.reserved.add(real)
        for row in (real, *self._copies.get(real, ())):
            self.spoil(family, column, row, cell)

    def lose(self, family: str, column: str, real: int, cell: Cell) -> None:
        """Destroy a value for good, so that its truth becomes what the brief's policy makes of `cell`."""
        self.hide(family, column, real, cell)
        rule = self.rules[column]
        policy = rule.if_missing if cell is None or rule.if_invalid == "null" else rule.if_invalid
        if policy == "drop_row":
            self.doomed[real] = family
        elif policy == "clamp":
            self.truth[column][real] = rule.min if compare(cell, rule.min, rule.max) == -1 else rule.max
        else:
            self.truth[column][real] = rule.default if policy == "default" else None
            if policy in ("mean", "median", "mode"):
                self._unfilled[column].append(real)

    def copy(self, real: int) -> int:
        """Show a real row once more, as it now stands. Returns the new row."""
        row = len(self.origin)
        for cells in self.cells.values():
            cells.append(cells[real])
        self.origin.append(real)
        self._copies[real].append(row)
        self._marks[row] = list(self._marks.get(real, ()))
        return row

    def finish(self, stream: Stream) -> TableRecord:
        """Settle the truth, and shuffle the rows so that an id tells nothing of the faults."""
        kept = [real for real in range(self.real_rows) if real not in self.doomed]
        self._fill_by_policy(kept)
        order = stream.shuffled(range(len(self.origin)))
        shown = [self.origin[row] for row in order]
        columns = [
            ColumnRecord(
                name, list(map(cells.__getitem__, order)), list(map(self.truth[name].__getitem__, shown))
            )
            for name, cells in self.cells.items()
        ]
        number = dict(zip(kept, range(len(kept)), strict=True))
        return TableRecord(
            self.name, columns, [number.get(real, SURPLUS) for real in shown], self._faults(order)
        )

    def _fill_by_policy(self, kept: list[int]) -> None:
        for column, unfilled in self._unfilled.items():
            rule, truth = self.rules[column], self.truth[column]
            tally = Table.of(self.name, {column: [truth[real] for real in kept]}).tally(column)
            try:
                filler = typical(tally, str(rule.if_missing), rule)
            except BadAction:
                raise ArenaError(
                    f"The task leaves {self.name}.{column} no values to take the {rule.if_missing} of. "
                    "Check its generator, or deal more rows."
                ) from None
            for real in unfilled:
                truth[real] = filler

    def _faults(self, order: list[int]) -> list[FaultRecord]:
        rows: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        for row_id, row in enumerate(order):
            if self.origin[row] in self.doomed:
                rows[self.doomed[self.origin[row]], None].append(row_id)
            elif row in self._marks:
                for mark in dict.fromkeys(self._marks[row]):
                    rows[mark].append(row_id)
        return [FaultRecord(family, column, ids) for (family, column), ids in rows.items()]
