"""SQL on tables: confined, budgeted, and the same on every run. docs/sql.md is its manual."""

from arena.table.sql.expressions import evaluate
from arena.table.sql.statement import Deleted, Selected, Updated, run

__all__ = ["Deleted", "Selected", "Updated", "evaluate", "run"]
