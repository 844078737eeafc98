"""The hidden world of one drop: each table's true columns, and how many rows will be dealt of it."""

from collections.abc import Sequence

from msgspec import Struct

from arena.checks.equality import normal_form
from arena.drops.random_stream import Stream
from arena.drops.tasks.spec import TableSpec, Task
from arena.wire.cells import Cell

Columns = dict[str, list[Cell]]


class TrueTable(Struct, frozen=True):
    """`columns` include the hidden ones, and have one cell for each record."""

    columns: Columns
    dealt_rows: int


def make_world(task: Task, rows: int, share: Sequence[int] | None, stream: Stream) -> dict[str, TrueTable]:
    """By name, the tables for a drop of about `rows` rows; or for that `share` of a host's table."""
    world: dict[str, TrueTable] = {}
    made: Columns = {}
    for table in task.tables:
        # Rows for each record vary a little, so that the number of rows does not tell that of records.
        percent = stream.fork("size", table.name).between(96, 104, 1)[0]
        copies = 1 + (task.copies(table) - 1) * percent / 100
        if share is not None:
            world[table.name] = TrueTable(_from_sheet(table, share), round(len(share) * copies))
            continue
        dealt = max(1, round(rows * table.scale))
        columns = table.generate(max(1, round(dealt / copies)), stream.fork("world", table.name), made)
        world[table.name] = TrueTable({each.name: columns[each.name] for each in table.columns}, dealt)
        made |= {f"{table.name}.{each.name}": columns[each.name] for each in table.columns}
    return world


def _from_sheet(table: TableSpec, share: Sequence[int]) -> Columns:
    assert table.clean is not None
    rows = [table.clean.rows[row] for row in share]
    columns = {}
    for place, rule in enumerate(table.columns):
        columns[rule.name] = [normal_form(row[place], rule) for row in rows]
    return columns
