"""Faults in how text is written."""

from typing import ClassVar

from arena.drops.draft import Draft
from arena.drops.faults.fault import Disguise
from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell


class Whitespace(Disguise, frozen=True, kw_only=True, tag="whitespace"):
    """Stray spaces before, after or inside a value."""

    family: ClassVar[str] = "whitespace"

    def needs(self, rule: ColumnRule) -> str | None:
        return None if rule.trimmed or rule.allowed else "`trimmed` or `allowed`"

    def disguised(self, cell: Cell, draw: int, rule: ColumnRule, draft: Draft) -> Cell:
        if not isinstance(cell, str):
            return cell
        ways = (
            f" {cell}",
            f"{cell} ",
            f"  {cell} ",
            f"{cell}\t",
            f"{cell}\xa0",
            f"{cell.replace(' ', '  ')}  ",
        )
        return ways[draw % len(ways)]


class Case(Disguise, frozen=True, kw_only=True, tag="case"):
    """All capitals, or none."""

    family: ClassVar[str] = "case"

    def needs(self, rule: ColumnRule) -> str | None:
        return None if rule.case or rule.allowed else "`case` or `allowed`"

    def disguised(self, cell: Cell, draw: int, rule: ColumnRule, draft: Draft) -> Cell:
        if not isinstance(cell, str):
            return cell
        # Capitals lose the difference between ß and ss, and so cannot be undone.
        ways = [way for way in (cell.upper(), cell.lower()) if way != cell and way.lower() == cell.lower()]
        return ways[draw % len(ways)] if ways else cell


class Alias(Disguise, frozen=True, kw_only=True, tag="alias"):
    """Another spelling of the value, from the column's `aliases`."""

    family: ClassVar[str] = "aliases"

    def needs(self, rule: ColumnRule) -> str | None:
        return None if rule.aliases else "`aliases`"

    def disguised(self, cell: Cell, draw: int, rule: ColumnRule, draft: Draft) -> Cell:
        ways = [alias for alias, meaning in (rule.aliases or {}).items() if meaning == cell]
        return ways[draw % len(ways)] if ways else cell
