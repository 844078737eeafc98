"""Faults that add rows."""

from typing import ClassVar

from arena.drops.draft import Draft
from arena.drops.faults.fault import Fault
from arena.drops.stream import Stream


class Duplicates(Fault, frozen=True, kw_only=True, tag="duplicates"):
    """Copies of rows as they now stand. Later faults fall on each copy alone, making near duplicates."""

    family: ClassVar[str] = "duplicates"

    def rows_added(self, rows: int) -> int:
        return self.count(rows)

    def inflict(self, draft: Draft, stream: Stream, rows: int) -> None:
        real = stream.shuffled([row for row in range(draft.real_rows) if row not in draft.doomed])
        for index in range(self.rows_added(rows)):
            draft.copy(real[index % len(real)])
