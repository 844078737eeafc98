"""The workload as a pandas environment plays it: each step copies, edits, scores and describes the frame."""

from typing import Any

import pandas as pd

from arena.drops.drop import Drop
from arena.wire.brief import ColumnRule


class FrameEpisode:
    """It judges less than we do (no truth, no dependencies between columns), and a reset deals nothing."""

    def __init__(self, drop: Drop) -> None:
        (table,), (self._brief,) = drop.tables.values(), drop.brief.tables
        self._dealt = pd.DataFrame({name: table.cells(name) for name in table.columns}, dtype=object)
        self._frame = self._dealt

    def reset(self) -> dict[str, Any]:
        self._frame = self._dealt.copy()
        return self._observe({})

    def step(self, action: dict[str, Any]) -> dict[str, Any]:
        before = self._frame
        after = self._frame = self._edited(before.copy(), action)
        column = action.get("column")
        changed = column is not None and not before[column].equals(after[column])
        return self._observe({"changed": int(changed), "dropped": len(before) - len(after)})

    def _edited(self, frame: pd.DataFrame, action: dict[str, Any]) -> pd.DataFrame:
        match action:
            case {"op": "remove_duplicates", "columns": columns}:
                return frame.drop_duplicates(list(columns))
            case {"op": "drop_missing", "columns": columns}:
                return frame.dropna(subset=list(columns))
            case {"column": name}:
                frame[name] = _rewritten(frame, self._brief.rule(name), action)
        return frame

    def _observe(self, result: dict[str, int]) -> dict[str, Any]:
        frame = self._frame
        failing = {
            f"{rule.name}:{kind}": count
            for rule in self._brief.columns
            for kind, count in _failing(frame[rule.name], rule).items()
        }
        failing |= {"+".join(key): int(frame.duplicated(list(key)).sum()) for key in self._brief.unique}
        return {
            "result": result,
            "checks": failing,
            "check_score": sum(not count for count in failing.values()) / len(failing),
            "columns": [
                {"name": name, "type": str(column.dtype), "distinct": column.nunique()}
                for name, column in frame.items()
            ],
            "preview": frame.head().to_csv(),
        }


def _rewritten(frame: pd.DataFrame, rule: ColumnRule, action: dict[str, Any]) -> "pd.Series[Any]":
    column = frame[rule.name]
    match action:
        case {"op": "standardize", "method": method}:
            return column.str.strip().str.replace("  ", " ") if method == "trim" else column.str.title()
        case {"op": "normalize_category"}:
            spellings = {str(value): value for value in rule.allowed or ()} | (rule.aliases or {})
            return column.str.lower().map({key.lower(): value for key, value in spellings.items()})
        case {"op": "convert_type" | "standardize_format"}:
            return pd.to_numeric(column, errors="coerce")
        case {"op": "limit_range"}:
            return column.abs()
        case {"op": "replace_pattern", "pattern": pattern, "replacement": replacement}:
            return column.replace(pattern, replacement, regex=True)
        case {"op": "infer_values", "by": by}:
            return column.fillna(frame.groupby(list(by))[rule.name].transform("first"))
        case {"op": "fill_missing"}:
            return column.fillna(column.median())
    raise ValueError(f"The baseline has no such operation: {action}")


def _failing(column: "pd.Series[Any]", rule: ColumnRule) -> dict[str, int]:
    present = column.dropna()
    kept = {}
    if rule.type == "date":
        kept["type"] = pd.to_datetime(present, format="%Y-%m-%d", errors="coerce").notna()
    if rule.min is not None:
        kept["range"] = pd.to_numeric(present, errors="coerce") >= float(rule.min)
    if rule.pattern is not None:
        kept["pattern"] = present.str.fullmatch(rule.pattern)
    if rule.allowed is not None:
        kept["allowed"] = present.isin(rule.allowed)
    failing = {kind: len(present) - int(mask.sum()) for kind, mask in kept.items()}
    return {"required": len(column) - len(present), **failing}
