"""SQL on tables: confined, budgeted, and the same on every run. docs/sql.md is its manual."""

from arena.table.sql.expressions import evaluate

__all__ = ["evaluate"]
