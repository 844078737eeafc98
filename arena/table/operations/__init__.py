"""What each native operation does to a table.

An edit is one function from a `Target` and its struct in `arena.wire.operations` to a `Change`. It never
touches a table: it returns effects, and the caller applies them.
"""

from collections.abc import Callable
from typing import Any

from arena.table.operations import categories, cells, fill, rewrite, rows
from arena.table.operations.target import Change, Target, aim, aim_at
from arena.wire import operations as op

__all__ = ["Change", "Target", "aim", "aim_at", "edit"]

_EDITS: dict[type[op.Edit], Callable[[Target, Any], Change]] = {
    op.Standardize: rewrite.standardize,
    op.NormalizeCategory: categories.normalize_category,
    op.ConvertType: rewrite.convert_type,
    op.ParseDate: rewrite.parse_date,
    op.StandardizeFormat: rewrite.standardize_format,
    op.MapValues: rewrite.map_values,
    op.ReplacePattern: rewrite.replace_pattern,
    op.LimitRange: cells.limit_range,
    op.LimitOutliers: cells.limit_outliers,
    op.SetCells: cells.set_cells,
    op.FillMissing: fill.fill_missing,
    op.InferValues: fill.infer_values,
    op.RemoveDuplicates: rows.remove_duplicates,
    op.DropMissing: rows.drop_missing,
    op.DropRows: rows.drop_rows,
}


def edit(target: Target, operation: op.Edit) -> Change:
    """Work out what an operation would change. Raises `BadAction` if it cannot be applied."""
    return _EDITS[type(operation)](target, operation)
