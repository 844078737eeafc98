"""All that ties a table's cells to each other and to other tables."""

from collections.abc import Hashable, Sequence

from arena.agents.statistician.beliefs import Clue
from arena.agents.statistician.columns import ColumnModel
from arena.agents.statistician.dependencies import GroupClue, find_dependencies
from arena.table.table import Tables
from arena.wire.brief import TableBrief


class Relations:
    """Found once from the columns' beliefs, and then asked for clues as those beliefs improve."""

    def __init__(self, tables: Tables, brief: TableBrief, columns: Sequence[ColumnModel]) -> None:
        self._dependencies = {}
        for column in columns:
            others = [other for other in columns if other is not column]
            self._dependencies[column] = find_dependencies(column, others)

    def clues(self, column: ColumnModel) -> dict[Hashable, Clue]:
        clues: dict[Hashable, Clue] = {}
        if self._dependencies[column]:
            clues[GroupClue] = GroupClue(column, self._dependencies[column])
        return clues
