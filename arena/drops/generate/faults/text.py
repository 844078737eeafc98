"""Faults in how text is written."""

from collections.abc import Sequence
from typing import ClassVar

from arena.drops.column_rules import Rule
from arena.drops.generate.draft import Draft, Layer
from arena.drops.generate.faults.base import Disguise
from arena.table.memo import for_short_texts
from arena.table.values.text import CASES, trim
from arena.wire.cells import Cell


class Whitespace(Disguise, frozen=True, kw_only=True, tag="whitespace"):
    """Stray spaces before, after or inside a value; with `invisible`, characters of no width too."""

    family: ClassVar[str] = "whitespace"
    layer: ClassVar[Layer] = Layer.SPACING
    invisible: bool = False

    def needs(self, rule: Rule) -> str | None:
        told = rule.trimmed or rule.allowed or rule.pattern or rule.format
        return None if told else "`trimmed`, `allowed`, `pattern` or `format`"

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        if not isinstance(cell, str):
            return cell
        ways = [
            f" {cell}",
            f"{cell} ",
            f"  {cell} ",
            f"{cell}\t",
            f"{cell}\xa0",
            f"{cell.replace(' ', '  ')}  ",
        ]
        if self.invisible:
            ways += [f"\ufeff{cell}", f"{cell}\u200b", f"{cell[:2]}\u00ad{cell[2:]}", f"{cell}\u2060\u3000"]
        return ways[draw % len(ways)]


class Case(Disguise, frozen=True, kw_only=True, tag="case"):
    """All capitals, or none."""

    family: ClassVar[str] = "case"
    layer: ClassVar[Layer] = Layer.CASE

    def needs(self, rule: Rule) -> str | None:
        return None if rule.case or rule.allowed else "`case` or `allowed`"

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        ways = recased(cell, rule) if isinstance(cell, str) else []
        return ways[draw % len(ways)] if ways else cell


def recased(text: str, rule: Rule) -> Sequence[str]:
    """The text in capitals and without, where that loses nothing, as it would between ß and ss."""
    if rule.allowed:
        return () if text.lower() in rule.told_apart_by_case else _other_cases(text)
    cased = CASES[rule.case or "lowercase"]
    return [way for way in _other_cases(text) if cased(way) == cased(text)]


@for_short_texts
def _other_cases(text: str) -> tuple[str, ...]:
    lower = text.lower()
    return tuple(way for way in (text.upper(), lower) if way != text and way.lower() == lower)


class Mojibake(Disguise, frozen=True, kw_only=True, tag="mojibake"):
    """UTF-8 that was read as Windows-1252, as in `JosÃ©`."""

    family: ClassVar[str] = "encoding"
    layer: ClassVar[Layer] = Layer.ENCODING

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        if not isinstance(cell, str):
            return cell
        try:
            garbled = cell.encode().decode("cp1252")
        except UnicodeError:
            return cell
        # Trimming would take a byte that came out as a no-break space or a soft hyphen.
        return garbled if trim(garbled) == garbled else cell


class Alias(Disguise, frozen=True, kw_only=True, tag="alias"):
    """Another spelling of the value, from the column's `aliases`."""

    family: ClassVar[str] = "aliases"

    def needs(self, rule: Rule) -> str | None:
        return None if rule.aliases else "`aliases`"

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        ways = rule.aliases_of.get(cell)
        return ways[draw % len(ways)] if ways else cell
