"""Changes: what a step would do to one row, why, and whether the table's owner wants it."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from arena.cleaning.recipes import Step, Verdict
from arena.drops.text_values import text_in
from arena.table.table import Table

# A change is made from this confidence up, and below it only suggested.
SAFE = 0.9


class Edit(Struct, frozen=True):
    column: str
    before: str | None
    after: str | None


class Change(Struct, frozen=True, kw_only=True):
    """Edits to one row that belong together; with none, the row is dropped. `row` counts from 0.

    `confidence` is None if the agent gave none.
    """

    row: int
    edits: tuple[Edit, ...]
    reason: str
    evidence: str
    confidence: float | None

    @property
    def drops_row(self) -> bool:
        return not self.edits

    @property
    def is_safe(self) -> bool:
        return not self.drops_row and (self.confidence is None or self.confidence >= SAFE)


class Verdicts:
    """Looks up what was decided about a step's changes in the file that has this digest."""

    def __init__(self, step: Step, file: str) -> None:
        self._step = step
        self._by_row: dict[tuple[int, str | None], Verdict] = {}
        self._by_values: dict[Edit, Verdict] = {}
        for decision in step.decisions:
            if decision.file == file:
                self._by_row[decision.row - 1, decision.column] = decision.verdict
            elif decision.column is not None:
                edit = Edit(decision.column, decision.before, decision.after)
                # A change that was ever rejected is not made unasked.
                if self._by_values.get(edit) != "reject":
                    self._by_values[edit] = decision.verdict

    def inherited(self, change: Change) -> Verdict | None:
        """The verdict on the same change in another file."""
        return None if change.drops_row else self._by_values.get(change.edits[0])

    def of(self, change: Change) -> Verdict | None:
        """None for a suggestion that nobody has decided."""
        of_group = self._step.changes if change.is_safe else self._step.suggestions
        column = None if change.drops_row else change.edits[0].column
        return self._by_row.get((change.row, column)) or self.inherited(change) or of_group


def differences(before: Table, after: Table) -> dict[int, list[Edit]]:
    """For each row whose text differs, its edits; for each that was dropped, none."""
    found: dict[int, list[Edit]] = {row: [] for row in before.select(~after.remaining()).tolist()}
    for name, new in after.columns.items():
        if (old := before.columns[name]) is new:
            continue
        olds, news = (np.array(list(map(text_in, each.values)), object)[each.codes] for each in (old, new))
        for row in after.select(olds != news).tolist():
            found.setdefault(row, []).append(Edit(name, olds[row], news[row]))
    return dict(sorted(found.items()))


def without_rivals(by_step: Sequence[Sequence[Change]]) -> Iterator[list[Change]]:
    """Each step's changes, less the suggestions for a cell about which another step is surer."""
    surest: dict[tuple[int, str, str | None], Change] = {}
    for changes in by_step:
        for change in changes:
            for edit in change.edits:
                cell = change.row, edit.column, edit.before
                if cell not in surest or _sureness(change) > _sureness(surest[cell]):
                    surest[cell] = change

    def is_kept(change: Change) -> bool:
        return change.is_safe or all(
            surest[change.row, edit.column, edit.before] is change for edit in change.edits
        )

    for changes in by_step:
        yield list(filter(is_kept, changes))


def _sureness(change: Change) -> float:
    return 1 if change.confidence is None else change.confidence
