"""What a cleaning gives: the table with the accepted changes, and a list of those and of the suggestions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from arena.cleaning.changes import Change, Verdicts, without_rivals
from arena.cleaning.recipes import Recipe
from arena.table.files import Grid
from arena.table.files.grid import counted
from arena.table.files.stored import commonest_kind, stored_as
from arena.wire.cells import Cell
from arena.wire.records import digest

CHANGE_COLUMNS = ("row", "change", "column", "before", "after", "reason", "evidence", "confidence")


def digest_of(grid: Grid) -> str:
    return digest([grid.columns, grid.rows])


class Cleaned:
    """`by_step` has the changes of each step of `recipe`, and `verdicts` what was decided about them.

    `notes` says what was not done. `faults` are those of them that `--strict` does not allow.
    """

    def __init__(
        self,
        grid: Grid,
        recipe: Recipe,
        by_step: Sequence[Sequence[Change]],
        notes: Sequence[str],
        faults: Sequence[str],
    ) -> None:
        self.grid, self.recipe = grid, recipe
        self.columns = grid.columns
        self.notes, self.faults = list(notes), list(faults)
        self.file = digest_of(grid)[:16]
        self.by_step = list(without_rivals(by_step))
        self.verdicts = [Verdicts(step, self.file) for step in recipe.steps]
        self._places = {name: place for place, name in enumerate(grid.columns)}
        self._texts: dict[tuple[int, int], str | None] = {}
        self._causes: dict[tuple[int, int], list[Change]] = defaultdict(list)
        self._dropped: dict[int, Change] = {}
        self._undecided: list[Change] = []
        for changes, verdicts in zip(self.by_step, self.verdicts, strict=True):
            for change in changes:
                verdict = verdicts.of(change)
                if verdict == "accept":
                    self._make(change)
                elif verdict is None:
                    self._undecided.append(change)
        if drops := sum(change.drops_row for change in self._undecided):
            self.notes.append(
                f"Dropping {counted(drops, 'row')} is only suggested. The review lets you accept it."
            )

    def _make(self, change: Change) -> None:
        """A change that builds on one which was not made is not made either."""
        row = change.row
        if change.drops_row:
            self._dropped[row] = change
        edits = {self._places[edit.column]: edit for edit in change.edits}
        if all(self._text(row, place) == edit.before for place, edit in edits.items()):
            for place, edit in edits.items():
                self._texts[row, place] = edit.after
                self._causes[row, place].append(change)

    def _text(self, row: int, place: int) -> str | None:
        return self._texts.get((row, place), self.grid.rows[row][place])

    @cached_property
    def _changed(self) -> list[tuple[int, int]]:
        """The cells of remaining rows whose text is not what it was."""
        cells = [(row, place) for row, place in sorted(self._texts) if row not in self._dropped]
        return [(row, place) for row, place in cells if self._text(row, place) != self.grid.rows[row][place]]

    @property
    def cells_changed(self) -> int:
        return len(self._changed)

    @property
    def rows_dropped(self) -> int:
        return len(self._dropped)

    @property
    def undecided(self) -> int:
        """How many suggestions wait for a verdict."""
        return len(self._undecided)

    @cached_property
    def rows(self) -> list[list[Cell]]:
        """A cell whose text is what it was is the very cell that was read, with its stored type."""
        source = self.grid.stored or self.grid.rows
        kinds = [commonest_kind(cells) for cells in zip(*source, strict=True)]
        rows: list[list[Cell]] = [list(cells) for cells in source]
        for row, place in self._changed:
            new = self._text(row, place)
            rows[row][place] = new and stored_as(kinds[place], new)
        return [cells for row, cells in enumerate(rows) if row not in self._dropped]

    @cached_property
    def changes(self) -> list[list[Cell]]:
        """A line of `CHANGE_COLUMNS` for each cell that was changed or dropped. Rows count from 1."""
        lines: list[tuple[int, list[Cell]]] = []
        for row, place in self._changed:
            cells = [self.columns[place], self.grid.rows[row][place], self._text(row, place)]
            lines.append((row, [row + 1, "changed", *cells, *_explanation(self._causes[row, place])]))
        for row, change in self._dropped.items():
            lines += [(row, line) for line in self._lines(change)]
        return [line for _, line in sorted(lines, key=lambda each: each[0])]

    @cached_property
    def suggestions(self) -> list[list[Cell]]:
        """The same for the suggestions that wait for a verdict."""
        changes = sorted(self._undecided, key=lambda change: change.row)
        return [line for change in changes for line in self._lines(change)]

    def _lines(self, change: Change) -> Iterator[list[Cell]]:
        number, why = change.row + 1, _explanation([change])
        for edit in change.edits:
            yield [number, "changed", edit.column, edit.before, edit.after, *why]
        if change.drops_row:
            for column, before in zip(self.columns, self.grid.rows[change.row], strict=True):
                yield [number, "row_dropped", column, before, None, *why]


def _explanation(changes: Sequence[Change]) -> list[Cell]:
    """The reason, evidence and confidence of a cell that these changes made in turn."""
    confidences = [change.confidence for change in changes if change.confidence is not None]
    return [
        ". ".join(change.reason for change in changes),
        ". ".join(change.evidence for change in changes),
        min(confidences, default=None),
    ]
