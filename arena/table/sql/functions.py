"""The functions that we add to SQL. No version of SQLite alters their results.

Each is charged before it runs, because SQLite's progress handler cannot see time spent inside a function.
"""

import re
import unicodedata
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from msgspec import Struct
from rapidfuzz.distance import JaroWinkler, Levenshtein

from arena.table import patterns, statistics
from arena.table.sql import dates
from arena.table.sql.budget import CALL_WORK, Budget
from arena.table.sql.values import Value, from_sql, to_sql
from arena.table.table import tally_of
from arena.table.values import contacts, numbers
from arena.table.values import text as texts
from arena.table.values.dates import is_iso_date, read_date
from arena.table.values.methods import METHODS
from arena.wire.cells import Cell, as_text, is_number
from arena.wire.errors import BadAction, quoted, unknown

MAX_PATTERN_LENGTH = 1_000
_MAX_DECIMALS = 20
# What a call to RE2 costs before it has read a character.
_SEARCH_WORK = 300
_ACCENT = re.compile("[\u0300-\u036f]")


class Function(Struct, frozen=True):
    """A scalar function. It gives null if an argument is null, or is text where a number is wanted.

    `arguments` has a letter for each: `t` for text, `n` for a number, `i` for an integer and `a` for any.
    The last `optional` ones may be left out. A call costs `work`, and `work_per_character` of text.
    """

    compute: Callable[..., Cell]
    arguments: str
    optional: int = 0
    work: int = 0
    work_per_character: int = 1

    @property
    def arities(self) -> range:
        return range(len(self.arguments) - self.optional, len(self.arguments) + 1)

    def call(self, budget: Budget, *values: Value) -> Cell:
        budget.spend(CALL_WORK)
        arguments = list(map(_argument, self.arguments, values))
        if None in arguments:
            return None
        characters = sum(len(argument) for argument in arguments if isinstance(argument, str))
        budget.spend(self.work + self.work_per_character * characters)
        return to_sql(self.compute(*arguments))


def _argument(kind: str, value: Value) -> Cell:
    cell = from_sql(value)
    if cell is None or kind == "a":
        return cell
    if kind == "t":
        return as_text(cell)
    if not is_number(cell):
        return None
    return int(cell) if kind == "i" else cell


def scalar_functions(budget: Budget) -> dict[str, Function]:
    """By name. Those that can cost more than their input's length charge the rest to `budget` themselves."""
    return {
        "edit_distance": Function(partial(_compare, budget, Levenshtein.distance), "tt", work=40),
        "similarity": Function(partial(_compare, budget, JaroWinkler.similarity), "tt", work=40),
        "regexp": Function(partial(_regexp, budget), "tt"),
        "regexp_extract": Function(partial(_regexp_extract, budget), "tti", optional=1),
        "regexp_replace": Function(partial(_regexp_replace, budget), "ttt", work_per_character=10),
        "standardize": Function(partial(_standardize, budget), "tt", work=100, work_per_character=10),
        "shape": Function(texts.shape, "t", work=50, work_per_character=10),
        "unaccent": Function(_unaccent, "t", work_per_character=15),
        "translate": Function(_translate, "ttt", work=50, work_per_character=4),
        "reverse": Function(lambda text: text[::-1], "t"),
        "split_part": Function(_split_part, "tti"),
        "round_half_away": Function(_round_half_away, "ni", optional=1, work=200),
        "parse_number": Function(_parse_number, "at", optional=1, work=500, work_per_character=10),
        "parse_email": Function(contacts.read_email, "t", work=200, work_per_character=10),
        "parse_phone": Function(contacts.read_phone, "tt", work=1_500),
        "parse_date": Function(_parse_date, "tit", optional=2, work=500, work_per_character=10),
        "add_seconds": Function(dates.add_seconds, "tn", work=200),
        "add_days": Function(dates.add_days, "tn", work=200),
        "add_months": Function(dates.add_months, "ti", work=200),
        "days_between": Function(dates.days_between, "tt", work=150),
        "format_date": Function(dates.format_date, "tt", work=400, work_per_character=10),
    }


def _compare(budget: Budget, measure: Callable[[str, str], float], one: str, other: str) -> float:
    # rapidfuzz compares 64 characters at a time.
    budget.spend(len(one) * len(other) // 64)
    return measure(one, other)


def _compiled(budget: Budget, pattern: str) -> Any:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise BadAction(f"A pattern has at most {MAX_PATTERN_LENGTH:,} characters.")
    budget.admit_pattern(pattern)
    return patterns.compile_pattern(pattern)


def _search_work(compiled: Any, characters: int) -> int:
    size: int = compiled.programsize * (1 + compiled.groups // 8)
    return _SEARCH_WORK + characters * size // 16


def _regexp(budget: Budget, pattern: str, text: str) -> bool:
    """SQLite calls this for `text REGEXP pattern`."""
    return _regexp_extract(budget, text, pattern) is not None


def _regexp_extract(budget: Budget, text: str, pattern: str, group: int = 0) -> str | None:
    compiled = _compiled(budget, pattern)
    if not 0 <= group <= compiled.groups:
        raise BadAction(f"The pattern {quoted(pattern)} has no group {group}.")
    budget.spend(_search_work(compiled, len(text)))
    match = compiled.search(text)
    return None if match is None else match[group]


def _regexp_replace(budget: Budget, text: str, pattern: str, replacement: str) -> str:
    compiled = _compiled(budget, pattern)
    budget.spend(_search_work(compiled, len(text)))
    # Each match starts another search and adds to the result, so all are paid for before any is replaced.
    for match in compiled.finditer(text):
        budget.spend(_search_work(compiled, len(text) - match.end()) + len(replacement) * (1 + len(match[0])))
    return patterns.substitution(pattern, replacement)(text)


def _standardize(budget: Budget, text: str, method: str) -> str:
    if method not in METHODS:
        raise BadAction(unknown("method", method, METHODS))
    if method == "repair_encoding" and not text.isascii():
        budget.spend(100 * len(text))
    return METHODS[method](text)


def _unaccent(text: str) -> str:
    # One character at a time, because normalising a run of accents takes the square of its length.
    return "".join(map(_without_accent, text))


def _without_accent(character: str) -> str:
    letter, accents = _ACCENT.subn("", unicodedata.normalize("NFD", character))
    return letter if accents else character


def _translate(text: str, old: str, new: str) -> str:
    """As in PostgreSQL: a character of `old` that has no partner in `new` is removed."""
    partners: dict[int, str] = {}
    for place, character in enumerate(old):
        partners.setdefault(ord(character), new[place : place + 1])
    return text.translate(partners)


def _split_part(text: str, separator: str, number: int) -> str:
    """As in PostgreSQL: parts count from 1, or from -1 at the end, and one that is not there is empty."""
    parts = text.split(separator) if separator else [text]
    if not 1 <= abs(number) <= len(parts):
        return ""
    return parts[number - 1 if number > 0 else number]


def _round_half_away(number: float, decimals: int = 0) -> int | float:
    if not 0 <= decimals <= _MAX_DECIMALS:
        raise BadAction(f"round_half_away takes 0 to {_MAX_DECIMALS} decimals, not {decimals}.")
    return numbers.round_half_away(number, decimals)


def _parse_number(cell: Cell, mark: str = ".") -> int | float | None:
    if mark not in (".", ","):
        raise BadAction(f"The decimal mark of parse_number is '.' or ',', not {quoted(mark)}.")
    amount = numbers.read_currency(cell, mark)
    return numbers.read_percentage(cell, mark) if amount is None else amount


def _parse_date(text: str, day_first: int = 0, latest: str | None = None) -> str | None:
    if latest is not None and not is_iso_date(latest):
        raise BadAction(f"The latest date of parse_date is written YYYY-MM-DD, not {quoted(latest)}.")
    bound = None if latest is None else date.fromisoformat(latest)
    return read_date(text, day_first=bool(day_first), latest=bound, serials=True)


def _mode(cells: list[Cell]) -> Cell:
    tally = tally_of(cells)
    return statistics.mode(tally) if tally else None


def _median(cells: list[Cell]) -> Cell:
    found = statistics.numbers_in(tally_of(cells))
    return float(statistics.median(found)) if found else None


AGGREGATES: dict[str, Callable[[list[Cell]], Cell]] = {"mode": _mode, "median": _median}
