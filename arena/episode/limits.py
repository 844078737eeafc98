"""What a tournament's host allows in an episode."""

from collections.abc import Sequence

from msgspec import Struct

from arena.wire.errors import BadAction
from arena.wire.operations import Help, Operation, SelectTable, SetCells, Submit


class Limits(Struct, frozen=True):
    """None is no limit. They bind the native operations, and so every dialect."""

    operations: tuple[str, ...] | None = None
    max_cell_edits: int | None = None

    def charge(self, operations: Sequence[Operation], cell_edits: int) -> int:
        """The single-cell edits that an action makes after `cell_edits`. Raises `BadAction` if barred."""
        for operation in operations:
            name = operation.__struct_config__.tag
            if (
                self.operations is not None
                and name not in self.operations
                and not isinstance(operation, Submit | Help | SelectTable)
            ):
                raise BadAction(f"{name} is not allowed here. Choose from: {', '.join(self.operations)}.")
        edits = sum(len(operation.cells) for operation in operations if isinstance(operation, SetCells))
        if self.max_cell_edits is not None and cell_edits + edits > self.max_cell_edits:
            raise BadAction(
                f"That is {edits} single-cell edits, and {self.max_cell_edits - cell_edits} are left."
            )
        return edits
