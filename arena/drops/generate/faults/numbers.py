"""Faults in how numbers are written."""

from functools import lru_cache
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from arena.checks.formula import as_decimal, decimals_of, rounded
from arena.drops.column_rules import Rule
from arena.drops.generate.draft import Draft, Layer
from arena.drops.generate.faults.base import Disguise
from arena.table.patterns import compile_pattern
from arena.table.values.number_words import read_number_words
from arena.wire.cells import Cell, as_text, is_number

Style = Literal["plain", "grouped", "currency", "suffix", "accounting", "percent", "words"]

_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
_WORD_FOR = {read_number_words(word): word for word in ("zero", *_WORDS.split())}
MOST_ZEROS = 12


class NumberFormat(Disguise, frozen=True, kw_only=True, tag="number_format"):
    """A number as text, with the decimal mark of the task's locale."""

    family: ClassVar[str] = "numbers"
    styles: Annotated[tuple[Style, ...], Meta(min_length=1)] = ("plain",)
    symbol: str = "$"

    def needs(self, rule: Rule) -> str | None:
        return None if rule.type in ("integer", "number") else "a `type` of integer or number"

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        if not is_number(cell):
            return cell
        style = self.styles[draw % len(self.styles)]
        return _written(cell, style, draft.locale.decimal, rule.decimals or 0, self.symbol)


class Negative(Disguise, frozen=True, kw_only=True, tag="negative"):
    """A minus sign on a number that cannot be negative."""

    family: ClassVar[str] = "signs"
    layer: ClassVar[Layer] = Layer.SIGN

    def needs(self, rule: Rule) -> str | None:
        settled = rule.if_invalid == "absolute" and is_number(rule.min) and rule.min >= 0
        return None if settled else '`if_invalid = "absolute"` and a `min` of 0 or more'

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        return -cell if is_number(cell) and cell > 0 else cell


class Unit(Disguise, frozen=True, kw_only=True, tag="unit"):
    """A measure in one of the column's `units`, which it names, as in `1250 g`."""

    family: ClassVar[str] = "units"

    def needs(self, rule: Rule) -> str | None:
        if rule.habits:
            return "no `habits`, which leave it open what a named unit is of"
        exact = rule.type == "integer" or rule.decimals is not None
        return None if rule.units and exact else '`units`, and `decimals` or `type = "integer"`'

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        if not is_number(cell) or not rule.units:
            return cell
        unit, worth = list(rule.units.items())[draw % len(rule.units)]
        for decimals in range(7):
            measure = rounded(as_decimal(cell) / as_decimal(worth), decimals)
            if measure and rounded(as_decimal(measure) * as_decimal(worth), decimals_of(rule)) == cell:
                return f"{as_text(measure).replace('.', draft.locale.decimal)} {unit}"
        return cell


class LostZeros(Disguise, frozen=True, kw_only=True, tag="lost_zeros"):
    """A code that a spreadsheet took for a number, so that `02139` is 2139."""

    family: ClassVar[str] = "spreadsheet"

    def needs(self, rule: Rule) -> str | None:
        return None if rule.pattern else "a `pattern` that fixes its length"

    def disguised(self, cell: Cell, draw: int, rule: Rule, draft: Draft) -> Cell:
        if not (isinstance(cell, str) and cell.isascii() and cell.isdigit() and cell[0] == "0"):
            return cell
        digits, matches = cell.lstrip("0"), compile_pattern(rule.pattern or "").fullmatch
        fitting = [code for zeros in range(MOST_ZEROS) if matches(code := "0" * zeros + digits)]
        return int(digits) if 0 < len(digits) < 16 and fitting == [cell] else cell


@lru_cache(maxsize=4096, typed=True)
def _written(number: int | float, style: Style, mark: str, decimals: int, symbol: str) -> Cell:
    if style == "words":
        return _in_words(int(number)) if number % 1 == 0 and 0 <= number < 10**6 else number
    sign, digits = "-" * (number < 0), as_text(abs(number))
    if style == "percent":
        return f"{sign}{digits.replace('.', mark)}%"
    whole, _, fraction = digits.partition(".")
    fraction = fraction.ljust(decimals, "0")
    tail = mark + fraction if fraction else ""
    if style == "plain":
        return sign + whole + tail
    grouped = f"{int(whole):,}".replace(",", "." if mark == "," else ",") + tail
    if style == "grouped":
        return sign + grouped
    if style == "accounting":
        return f"({grouped})" if sign else grouped
    return f"{sign}{symbol}{grouped}" if style == "currency" else f"{sign}{grouped} {symbol}"


def _in_words(number: int) -> str:
    if number in _WORD_FOR:
        return _WORD_FOR[number]
    if number < 100:
        return f"{_WORD_FOR[number // 10 * 10]}-{_WORD_FOR[number % 10]}"
    name, scale = ("hundred", 100) if number < 1000 else ("thousand", 1000)
    count, rest = divmod(number, scale)
    return f"{_in_words(count)} {name}" + (f" {_in_words(rest)}" if rest else "")
