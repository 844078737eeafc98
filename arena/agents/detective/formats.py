"""Learning how a column is written from its majority, and rewriting the rest in that way."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date

from arena.agents import guesses
from arena.agents.detective.evidence import RECURRING, is_silent
from arena.agents.rules.columns import map_values, mender_of
from arena.agents.rules.planner import Rehearsal
from arena.table.values import numbers, text
from arena.table.values.date_column import DateColumn
from arena.wire.brief import TableBrief
from arena.wire.cells import Cell, as_text

Counts = Counter[str]
Rewrites = dict[str, str | None]

_MAJORITY = 0.6
# Some names are truly in capitals. A share this large is taken for a fault.
_SYSTEMATIC = 0.05
_LEAST_DIGITS = 4
_LONGEST_ABBREVIATION = 3
_DIGIT = re.compile("[0-9]")
_PUNCTUATED = re.compile(r"\(?[0-9][0-9 ()./-]*")
_DATE_LAYOUTS = ("%Y-%m-%d", "%Y/%m/%d", *(f"%{a}{s}%{b}{s}%Y" for a, b in ("dm", "md") for s in "/.-"))


def follow_majority(rehearsal: Rehearsal, table: TableBrief) -> None:
    """A brief with rules has the last word: only what breaks them is rewritten, into what keeps them."""
    silent = is_silent(table)
    for rule in table.columns:
        mender = mender_of(rehearsal, table.name, rule)
        for learn in (_spaces, _dates, _codes, _numbers, _case):
            tally = rehearsal.tables[table.name].tally(rule.name)
            if not silent and all(mender.keeps(value) for value, _ in tally):
                break
            rewrites = learn(Counter({value: rows for value, rows in tally if type(value) is str}))
            pairs: list[tuple[Cell, Cell]] = [
                (old, new)
                for old, new in rewrites.items()
                if (silent and not _is_abbreviation(old, new))
                or (not mender.keeps(mender.mend(old)) and mender.keeps(new))
            ]
            map_values(rehearsal, table.name, rule.name, pairs)


def _is_abbreviation(old: str, new: str | None) -> bool:
    """Capitals are a right way to write a short code, such as ENG, however the others are written."""
    return old.isupper() and len(old) <= _LONGEST_ABBREVIATION and new == old.lower()


def _spaces(counts: Counts) -> Rewrites:
    """Stray spaces, if they recur. A value that is more often written with them keeps them."""
    untidy = {old: new for old in counts if (new := text.trim(old)) != old}
    strays: Rewrites = {old: new or None for old, new in untidy.items() if counts[old] <= max(1, counts[new])}
    recur = len(strays) >= RECURRING and _rows(counts, strays) >= _SYSTEMATIC / 2 * counts.total()
    return strays if recur and _is_majority(counts, counts.keys() - untidy) else {}


def _case(counts: Counts) -> Rewrites:
    """Values wholly in one case, in a column that is mostly in another."""
    worded = Counter({old: rows for old, rows in counts.items() if old.lower() != old.upper()})
    for method in ("lowercase", "uppercase", "name", "title_case"):
        recase = text.CASES[method]
        if _is_majority(worded, (old for old in worded if recase(old) == old)):
            odd = (old for old in worded if recase(old) != old and (old.isupper() or old.islower()))
            found: Rewrites = {old: recase(old) for old in odd if counts[old] <= max(1, counts[recase(old)])}
            return found if _rows(counts, found) >= max(RECURRING, _SYSTEMATIC * worded.total()) else {}
    return {}


def _numbers(counts: Counts) -> Rewrites:
    """Among plain numbers: those with a unit or a separator, if they then fall among the rest."""
    plain = {old: float(old) for old in counts if guesses.is_plain_number(old)}
    if not _is_majority(counts, plain):
        return {}
    low, high = min(plain.values()), max(plain.values())
    mark = numbers.decimal_mark(counts.keys() - plain, ".")
    write = _number_writer(plain)
    read = {old: guesses.number_within(old, mark) for old in counts if old not in plain}
    found = {old: write(new) for old, new in read.items() if new is not None and low / 2 <= new <= high * 2}
    return _blanks(counts) | (found if _rows(counts, found) >= RECURRING else {})


def _number_writer(plain: Iterable[str]) -> Callable[[int | float], str]:
    """Fixed decimals if all the plain numbers have as many, and else the shortest text."""
    places = {len(old.partition(".")[2]) for old in plain}
    fixed = max(places) if len(places) == 1 else 0
    return lambda number: (
        f"{number:.{fixed}f}" if fixed and round(number, fixed) == number else as_text(number)
    )


def _dates(counts: Counts) -> Rewrites:
    if not _is_majority(counts, (old for old in counts if _PUNCTUATED.fullmatch(old) and len(old) == 10)):
        return {}
    column = DateColumn(counts, usual_day_first=False)
    read = {
        old: date.fromisoformat(iso)
        for old in counts
        if ":" not in old and (iso := column.read(old, serials=True))
    }
    for layout in _DATE_LAYOUTS:
        if _is_majority(counts, (old for old, day in read.items() if day.strftime(layout) == old)):
            return _blanks(counts) | {old: day.strftime(layout) for old, day in read.items()}
    return {}


def _codes(counts: Counts) -> Rewrites:
    """Among codes of one layout: the same digits with other punctuation, or without their leading zeros."""
    layouts = {old: _DIGIT.sub("9", old) for old in counts if _PUNCTUATED.fullmatch(old)}
    usual = max(Counter(layouts.values()).items(), key=lambda pair: pair[1], default=("", 0))[0]
    width, usuals = usual.count("9"), {old for old, layout in layouts.items() if layout == usual}
    if width < _LEAST_DIGITS or not _is_majority(counts, usuals):
        return {}
    odd = {old: "".join(_DIGIT.findall(old)) for old in layouts if old not in usuals}
    found: Rewrites = {}
    if usual.isdigit() and _have_lost_zeros(counts, usuals, odd):
        found = {old: old.zfill(width) for old in odd if old.isdigit() and len(old) < width}
    elif not guesses.is_plain_number(usual) and not any(map(guesses.is_time_or_number, sorted(usuals)[:5])):
        found = {old: usual.replace("9", "{}").format(*new) for old, new in odd.items() if len(new) == width}
    return found if _rows(counts, found) >= RECURRING else {}


def _have_lost_zeros(counts: Counts, codes: Iterable[str], others: Iterable[str]) -> bool:
    """Counting numbers have many short values and at most a stray leading zero."""
    led_by_zero = _rows(counts, (old for old in codes if old.startswith("0")))
    return led_by_zero >= max(RECURRING, _rows(counts, others) / 2)


def _blanks(counts: Counts) -> Rewrites:
    return dict.fromkeys(filter(guesses.is_placeholder, counts))


def _is_majority(counts: Counts, values: Iterable[str]) -> bool:
    filled = counts.total() - _rows(counts, _blanks(counts))
    return _rows(counts, values) >= max(RECURRING, _MAJORITY * filled)


def _rows(counts: Counts, values: Iterable[str]) -> int:
    return sum(map(counts.__getitem__, values))
