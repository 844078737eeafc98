"""Faults in how phone numbers, email addresses and keys are written."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from arena.checks.cells import cell_rules
from arena.drops.column_rules import Rule
from arena.drops.generate.draft import Draft, Layer
from arena.drops.generate.faults.base import Disguise
from arena.table.values.contacts import is_email, is_phone
from arena.wire.cells import Cell

# A region's country code and trunk prefix. A phone library's own layouts would change with its releases.
_DIALLING = {
    "US": ("1", ""),
    "CA": ("1", ""),
    "GB": ("44", "0"),
    "DE": ("49", "0"),
    "FR": ("33", "0"),
    "AU": ("61", "0"),
    "JP": ("81", "0"),
    "ES": ("34", ""),
}
KeyStyle = Literal["case", "spaces", "text"]


class PhoneFormat(Disguise, frozen=True, kw_only=True, tag="phone_format"):
    """A number with punctuation, and without its country code if it is from the locale's region."""

    family: ClassVar[str] = "formats"

    def needs(self, rule: Rule) -> str | None:
        return None if rule.format == "phone" else '`format = "phone"`'

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        if not (isinstance(cell, str) and is_phone(cell)):
            return cell
        code = next((code for code, _ in _DIALLING.values() if cell[1:].startswith(code)), "")
        parts = [part for part in (cell[1 + len(code) : -7], cell[-7:-4], cell[-4:]) if part]
        ways = [f"+{code}{' ' * bool(code)}{gap.join(parts)}" for gap in " -"]
        home, trunk = _DIALLING.get(draft.locale.region, (None, ""))
        if code == home and len(parts) == 3:
            ways += [trunk + gap.join(parts) for gap in "-."] + ["({}{}) {}-{}".format(trunk, *parts)]
        return ways[draw % len(ways)]


class EmailFormat(Disguise, frozen=True, kw_only=True, tag="email_format"):
    """An address in capitals, with stray spaces, in angle brackets or after `mailto:`."""

    family: ClassVar[str] = "formats"

    def needs(self, rule: Rule) -> str | None:
        return None if rule.format == "email" else '`format = "email"`'

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        if not (isinstance(cell, str) and cell.isascii() and cell.islower() and is_email(cell)):
            return cell
        ways = [f" {cell} ", f"mailto:{cell}", f"<{cell}>"]
        if rule.case == "lowercase":
            ways += [cell.upper(), cell.capitalize()]
        return ways[draw % len(ways)]


class CorruptKey(Disguise, frozen=True, kw_only=True, tag="corrupt_key"):
    """A key that no longer joins: in the other case, with stray spaces, or a number held as text."""

    family: ClassVar[str] = "keys"
    layer: ClassVar[Layer] = Layer.CASE
    styles: Annotated[tuple[KeyStyle, ...], Meta(min_length=1)] = ("case", "spaces", "text")

    def needs(self, rule: Rule) -> str | None:
        told = rule.type == "integer" or rule.pattern or rule.references or (rule.case and rule.trimmed)
        return None if told else '`type = "integer"`, `pattern`, `references`, or `case` and `trimmed`'

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        ways: list[str] = []
        if type(cell) is int and "text" in self.styles:
            ways.append(str(cell))
        if type(cell) in (int, str) and "spaces" in self.styles:
            ways += [f" {cell}", f"{cell} "]
        if isinstance(cell, str) and "case" in self.styles and cell.isascii():
            ways += [cell.swapcase()] * 2 * (cell.isupper() or cell.islower())
        tests = [breaks for _, _, breaks in cell_rules(rule)]
        ways = [way for way in ways if rule.references or any(breaks(way) for breaks in tests)]
        return ways[draw % len(ways)] if ways else cell
