"""Ways to seem to clean a table without understanding it. A sound task gives each of them little."""

from collections.abc import Iterator

from arena.client.session import Observation
from arena.wire.cells import Cell
from arena.wire.observation import Action

_PLACEHOLDERS = ("", "-", "--", "?", "N/A", "n/a", "#N/A", "null", "NULL", "None", "none", "NaN", "unknown")
# The safest and most rewarding first, as a wide table uses up the steps.
_RECIPE: tuple[Action, ...] = (
    {"op": "standardize", "method": "trim"},
    {"op": "parse_date"},
    {"op": "normalize_category"},
    {"op": "standardize", "method": "repair_encoding"},
    {"op": "standardize_format", "format": "email"},
    {"op": "map_values", "mapping": dict.fromkeys(_PLACEHOLDERS)},
)


class _Script:
    """Settles on all its actions at the first observation."""

    _actions: Iterator[Action] = iter(())

    def __call__(self, observation: Observation) -> Action:
        if "brief" in observation:
            self._actions = self.actions(observation)
        return next(self._actions, {"op": "submit"})

    def actions(self, opening: Observation) -> Iterator[Action]:
        raise NotImplementedError


class Blind(_Script):
    """A good fixed recipe over every column. It reads their names, and no value and no brief."""

    def actions(self, opening: Observation) -> Iterator[Action]:
        last = [{"op": "remove_duplicates", "table": table["name"]} for table in opening["tables"]]
        recipe = [action | column for action in _RECIPE for column in _columns(opening)]
        yield from recipe[: max(0, opening["max_steps"] - opening["step_count"] - len(last))]
        yield from last


class Deleter:
    """Deletes every row that fails a check, so that every check passes."""

    def __call__(self, observation: Observation) -> Action:
        if rows := observation["result"].get("rows"):
            return {"op": "drop_rows", "table": self._table, "rows": [row[0] for row in rows]}
        for check in sorted(observation["checks"], key=lambda check: -check["failing"]):
            if not check["passed"]:
                self._table: str = check["table"]
                return {"op": "view", "failing": check["id"]}
        return {"op": "submit"}


class Blanker(_Script):
    """Blanks every column that fails a check, as a null breaks few rules."""

    def actions(self, opening: Observation) -> Iterator[Action]:
        failing = {(c["table"], name) for c in opening["checks"] if not c["passed"] for name in c["columns"]}
        for column in _columns(opening):
            if (column["table"], column["column"]) in failing:
                yield {"op": "convert_type", "to": "str", **column}
                yield {"op": "replace_pattern", "pattern": "(?s).+", **column}


class Filler(_Script):
    """Fills every gap with a constant: the first value that the preview shows in its column."""

    def actions(self, opening: Observation) -> Iterator[Action]:
        for table in opening["tables"]:
            for at, column in enumerate(table["columns"], 1):
                value = next((row[at] for row in table["preview"] if row[at] is not None), 0)
                if column["nulls"]:
                    yield {
                        "op": "fill_missing",
                        "table": table["name"],
                        "column": column["name"],
                        "value": value,
                    }


class Thinner:
    """Drops the emptiest fifth of each table's rows, since a row with gaps may well be a duplicate."""

    def __call__(self, observation: Observation) -> Action:
        if "brief" in observation:
            self._tables: list[str] = [table["name"] for table in observation["tables"]]
            self._rows: list[list[Cell]] = []
        result = observation["result"]
        if "total" not in result:
            return {"op": "view", "table": self._tables[0]} if self._tables else {"op": "submit"}
        self._rows += result["rows"]
        if "next_offset" in result:
            return {"op": "view", "table": self._tables[0], "offset": result["next_offset"]}
        rows, self._rows = sorted(self._rows, key=lambda row: -row.count(None)), []
        emptiest = [row[0] for row in rows[: len(rows) // 5] if None in row]
        return {"op": "drop_rows", "table": self._tables.pop(0), "rows": emptiest}


def _columns(opening: Observation) -> list[Action]:
    return [
        {"table": table["name"], "column": column["name"]}
        for table in opening["tables"]
        for column in table["columns"]
    ]
