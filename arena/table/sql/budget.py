"""How much work one statement may do. Work is counted, never timed, so an audit refuses the same steps."""

from arena.wire.errors import BadAction

# The unit is one instruction of SQLite's virtual machine, which takes some tens of nanoseconds.
BASE_WORK = 50_000_000
WORK_PER_CELL = 300
# What it costs to leave SQLite for Python and come back.
CALL_WORK = 60

MAX_PATTERNS = 100


class Budget:
    """The work that is left for a statement on tables of so many `cells`."""

    def __init__(self, cells: int) -> None:
        self.total = BASE_WORK + WORK_PER_CELL * cells
        self.left = self.total
        self._patterns: set[str] = set()

    def spend(self, work: int) -> None:
        """Raises `BadAction` once more has been spent than there was."""
        self.left -= work
        if self.left < 0:
            raise BadAction(
                f"The statement is over its budget of {self.total:,} instructions. Join on equal columns, "
                "filter before calling functions, end any recursion, or work on part of the table."
            )

    def admit_pattern(self, pattern: str) -> None:
        """Compiling a pattern is slow, so a statement may use only so many. Raises `BadAction` past that."""
        self._patterns.add(pattern)
        if len(self._patterns) > MAX_PATTERNS:
            raise BadAction(f"A statement may use at most {MAX_PATTERNS} different patterns.")
