"""A specialist for `expert_people`, written with the generator's source open. It plays from observations.

It knows the task's vocabularies and priors, the noise model and the built-in pack. Start at `solving`.
"""

from arena.client.dataframes import edit_actions
from arena.folders.agent import FolderAgent
from arena.folders.contents import Contents
from arena.wire.cells import Cell
from arena.wire.errors import ArenaError
from arena.wire.observation import Action
from benchmarks.specialist.solving import TASK, Solver

__all__ = ["Specialist"]


class Specialist(FolderAgent):
    """Reads the table, and leaves one row for each person. Raises `ArenaError` on any other task."""

    def edit(self, contents: Contents) -> list[Action]:
        if contents.task.partition("@")[0] != TASK:
            raise ArenaError(f"The specialist plays only {TASK}, and this is {contents.task}.")
        (table,) = contents.tables
        ids, *columns = map(list, zip(*table.rows, strict=True))
        dealt = dict(zip(table.columns, columns, strict=True))
        kept = Solver(dealt).solve()
        edits: list[list[Cell]] = []
        for row, cells in kept.items():
            edits += [[ids[row], name, cell] for name, cell in cells.items() if cell != dealt[name][row]]
        return edit_actions(table.name, edits, [ids[row] for row in range(len(ids)) if row not in kept])
