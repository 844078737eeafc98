"""What a drop folder is made from, and what its files are called."""

import re
from collections.abc import Collection
from typing import Any

from msgspec import Struct

from arena.client.dataframes import Viewed
from arena.wire.errors import ArenaError

_LONGEST_STEM = 50
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


class Contents(Struct, frozen=True):
    """All that an agent sees of a drop. It has no seed, key or token, so none can get into a folder.

    `seconds` is the time that the program is told it has.
    """

    task: str
    brief: dict[str, Any]
    tables: list[Viewed]
    seconds: float | None = None

    def by_file_name(self) -> dict[str, Viewed]:
        """Each table under a name that is safe on any file system, even one that ignores case."""
        files: dict[str, Viewed] = {}
        for table in self.tables:
            stem = re.sub(r"^-|[^\w-]", "_", table.name)[:_LONGEST_STEM]
            taken = {name.casefold() for name in files}
            while _RESERVED_ON_WINDOWS.fullmatch(stem) or f"{stem}.csv".casefold() in taken:
                stem += "_"
            files[f"{stem}.csv"] = table
        return files


class ProgramFailed(ArenaError):
    """The program crashed, ran out of time, or left files that cannot be read. It is no fault of ours.

    `cause` is one line, and `output` is the end of what the program printed.
    """

    def __init__(self, cause: str, output: str = "") -> None:
        super().__init__(f"{cause}\nThe end of its output:\n{output}" if output else cause)
        self.cause = cause
        self.output = output


def row_id_column(columns: Collection[str]) -> str:
    """`_row`, with one more underscore for as long as the table has a column of that name."""
    name = "_row"
    while name in columns:
        name = f"_{name}"
    return name
