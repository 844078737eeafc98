"""What a tournament's host allows in an episode."""

from collections.abc import Sequence

from msgspec import Struct

from arena.wire.errors import BadAction
from arena.wire.operations import Operation, SetCells


class Limits(Struct, frozen=True):
    """None is no limit. They bind the native operations, and so every dialect."""

    operations: tuple[str, ...] | None = None
    max_cell_edits: int | None = None

    def allows(self, operation: str) -> bool:
        return self.operations is None or operation in self.operations or operation == "submit"

    def charge(self, operations: Sequence[Operation], cell_edits: int) -> int:
        """The single-cell edits that an action makes after `cell_edits`. Raises `BadAction` if it may not."""
        for operation in operations:
            if not self.allows(name := str(operation.__struct_config__.tag)):
                raise BadAction(f"{name} is not allowed here. Choose from: {self._listed()}.")
        edits = sum(len(operation.cells) for operation in operations if isinstance(operation, SetCells))
        if self.max_cell_edits is not None and cell_edits + edits > self.max_cell_edits:
            left = self.max_cell_edits - cell_edits
            raise BadAction(
                f"Single-cell edits left: {left} of {self.max_cell_edits}. That action makes {edits}."
            )
        return edits

    def in_words(self) -> list[str]:
        """For the brief."""
        words = [] if self.operations is None else [f"Only these operations are allowed: {self._listed()}."]
        if self.max_cell_edits is not None:
            words.append(
                f"The most cells that set_cells may set in the whole episode is {self.max_cell_edits}. "
                "An undo gives none back."
            )
        return words

    def _listed(self) -> str:
        return ", ".join(dict.fromkeys((*(self.operations or ()), "submit")))
