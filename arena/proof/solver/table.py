"""What the checker is handed of one table, and works on."""

from collections.abc import Mapping, Sequence

from arena.drops.column_rules import Rule
from arena.drops.text_values import text_in, value_in
from arena.wire.brief import Brief, ColumnRule
from arena.wire.cells import Cell

Row = dict[str, Cell]


class WorkingTable:
    """Rows by id, which the solver changes in place, and the rules that the brief tells for them."""

    def __init__(self, name: str, brief: Brief, rules: Sequence[Rule], rows: Mapping[int, Row]) -> None:
        table = brief.table(name)
        self.name = name
        self.locale = brief.locale
        self.keys = [key or tuple(rule.name for rule in table.columns) for key in table.unique]
        self.rules = {rule.name: _as_told(rule, table.rule(rule.name), name, brief) for rule in rules}
        self.rows = {row_id: dict(row) for row_id, row in rows.items()}
        self._is_text = brief.compare == "text"
        if self._is_text:
            for row in self.rows.values():
                row.update({name: value_in(cell, self.rules[name]) for name, cell in row.items()})

    def as_graded(self) -> Mapping[int, Row]:
        if not self._is_text:
            return self.rows
        return {at: {name: text_in(cell) for name, cell in row.items()} for at, row in self.rows.items()}


def _as_told(claimed: Rule, published: ColumnRule, table: str, brief: Brief) -> Rule:
    """The brief's own rule, and of the claimed one only the keys whose sentence the brief really has."""
    keys = {key: getattr(published, key) for key in ColumnRule.__struct_fields__}
    told = (key for key, sentence in claimed.sentences(table).items() if sentence in brief.instructions)
    return Rule(**keys | {key: getattr(claimed, key) for key in told})
