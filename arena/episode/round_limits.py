"""What a tournament's host allows in an episode."""

from collections.abc import Sequence

from msgspec import Struct

from arena.wire.errors import BadAction
from arena.wire.observation import Result
from arena.wire.operations import Operation, SetCells


class Limits(Struct, frozen=True):
    """None is no limit. They bind the native operations, and so every dialect."""

    operations: tuple[str, ...] | None = None
    max_cell_edits: int | None = None
    max_edits: int | None = None
    free_operations: tuple[str, ...] = ()

    def allows(self, operation: str) -> bool:
        return self.operations is None or operation in self.operations or operation == "submit"

    @property
    def why_sql_only_reads(self) -> str | None:
        """None if SQL may change the tables."""
        if self.max_cell_edits is None:
            return None
        return "SQL may only read here, because the round caps single-cell edits (max_cell_edits)."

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

    def charge_edits(self, names: Sequence[str], result: Result, used: int) -> int:
        """What an action of these operations takes from `max_edits`, of which `used` are gone.

        It goes by the result, so no operation can get round it. Raises `BadAction` if too few are left.
        """
        if self.max_edits is None or set(names) <= set(self.free_operations):
            return 0
        edits = (result.changed or 0) + (result.dropped or 0)
        if used + edits > self.max_edits:
            raise BadAction(
                f"Edits left: {self.max_edits - used} of {self.max_edits}. That action makes {edits}: "
                "one for each cell that it changes and each row that it drops."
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
            if self.allows("sql"):
                words.append("SQL may only read.")
        if self.max_edits is not None:
            words.append(
                f"The most edits in the whole episode is {self.max_edits}. Each cell that is changed and "
                "each row that is dropped is one edit, and an undo gives none back."
            )
        if self.free_operations:
            words.append(f"These operations use no edits: {', '.join(self.free_operations)}.")
        return words

    def _listed(self) -> str:
        return ", ".join(dict.fromkeys((*(self.operations or ()), "submit")))
