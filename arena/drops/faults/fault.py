"""What every fault has in common."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from arena.drops.draft import Draft
from arena.drops.stream import Stream
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell
from arena.wire.spelling import unknown

# A draw divides evenly by any small number of options.
DRAW = 720_720 * 10**6


class Fault(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    """One `[[tables.faults]]` entry of a task file."""

    family: ClassVar[str]
    share: Annotated[float, Meta(gt=0, le=1, description="Of the rows; at least one row")]

    def count(self, rows: int) -> int:
        return max(1, int(self.share * rows + 0.5))

    def rows_added(self, rows: int) -> int:
        """How many of the `rows` that are dealt this fault adds."""
        return 0

    def problem(self, rules: Mapping[str, ColumnRule]) -> str | None:
        """Why an agent could not repair this fault under these rules, if it could not."""
        return None

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        """Put the fault into a table that will be dealt with `rows` rows."""
        raise NotImplementedError


class ColumnFault(Fault, frozen=True, kw_only=True):
    column: str

    def problem(self, rules: Mapping[str, ColumnRule]) -> str | None:
        if self.column not in rules:
            return unknown("column", self.column, rules)
        needed = self.needs(rules[self.column])
        return needed and f"Nothing tells an agent how to repair it: give column {self.column!r} {needed}."

    def needs(self, rule: ColumnRule) -> str | None:
        """What the column's rule lacks for the repair to be determined."""
        return None


class Disguise(ColumnFault, frozen=True, kw_only=True):
    """A fault that writes a value in another way, from which the value can be read back."""

    def disguised(self, cell: Cell, draw: int, rule: ColumnRule, draft: Draft) -> Cell:
        """The cell in disguise, or as it is if the fault does not apply to it. `draw` is random."""
        raise NotImplementedError

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        cells, rule = draft.cells[self.column], draft.rules[self.column]
        present = (row for row in stream.shuffled(range(len(cells))) if cells[row] is not None)
        count = self.count(len(cells))
        for row, draw in zip(present, stream.below(DRAW, count), strict=False):
            draft.spoil(self.family, self.column, row, self.disguised(cells[row], draw, rule, draft))


class Loss(ColumnFault, frozen=True, kw_only=True):
    """A fault that destroys a value. The brief's policy then gives the truth."""

    def wreck(self, cell: Cell, draw: int, rule: ColumnRule) -> Cell:
        """What is shown in place of the true cell. `draw` is random."""
        raise NotImplementedError

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        truth, rule = draft.truth[self.column], draft.rules[self.column]
        count = self.count(draft.real_rows)
        for real, draw in zip(self.candidates(draft, stream), stream.below(DRAW, count), strict=False):
            draft.lose(self.family, self.column, real, self.wreck(truth[real], draw, rule))

    def candidates(self, draft: Draft, stream: Stream) -> Iterator[int]:
        """Real rows that may lose this column's value, in random order. One always keeps it."""
        truth = draft.truth[self.column]
        free = [
            real for real in range(draft.real_rows) if real not in draft.reserved and truth[real] is not None
        ]
        return islice(stream.shuffled(free), 1, None)
