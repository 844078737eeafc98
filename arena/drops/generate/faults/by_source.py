"""The faults that a column's `habits` tell of. Each falls on every row of its source."""

from arena.checks.formula import as_decimal
from arena.drops.column_rules import Crossed, DayMonth, Habit, Scaled
from arena.drops.generate.draft import Draft, Layer
from arena.table.values.dates import is_iso_date
from arena.wire.cells import is_number


def inflict_habits(draft: Draft) -> None:
    for rule in draft.rules.values():
        for habit in rule.habits:
            source, value = habit.where
            for row in range(len(draft.origin)):
                if draft.true_cell(source, row) == value:
                    _inflict(draft, habit, rule.name, row)


def _inflict(draft: Draft, habit: Habit, column: str, row: int) -> None:
    cell = draft.cells[column][row]
    # A value that was put in its place would not have gone through the habit.
    draft.pinned[column].add(draft.origin[row])
    match habit:
        case Scaled(factor=factor) if is_number(cell):
            scaled = as_decimal(cell) * as_decimal(factor)
            family = "signs" if factor == -1 else "units"
            draft.spoil(
                family, column, row, int(scaled) if scaled == int(scaled) else float(scaled), Layer.SIGN
            )
        case DayMonth() if is_iso_date(cell):
            year, month, day = str(cell).split("-")
            if day <= "12":
                draft.spoil("dates", column, row, f"{year}-{day}-{month}", Layer.VALUE)
        case Crossed(other=other):
            draft.pinned[other].add(draft.origin[row])
            for name, moved in ((column, draft.cells[other][row]), (other, cell)):
                draft.spoil("wrong_column", name, row, moved, Layer.CASE)
                draft.layers[name][row] = Layer.CASE
