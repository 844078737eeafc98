"""Learning how a column is written from its majority, and rewriting the rest in that way."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import accumulate

from rapidfuzz.distance import OSA

from arena.agents import guesses
from arena.agents.evidence.fields import RECURRING, Field
from arena.agents.evidence.proposals import DOUBTFUL, Context, Proposal, replacing
from arena.table.files.grid import quoted
from arena.table.values import dates, mojibake, numbers, text
from arena.table.values.date_column import DateColumn
from arena.table.values.methods import METHODS
from arena.wire.cells import as_text

Counts = Counter[str]

_MAJORITY = 0.6
_RARER = 3
# Some names are truly in capitals. A share this large is taken for a fault.
_SYSTEMATIC = 0.05
_LEAST_DIGITS = 4
_NEAR_YEARS = 30
_LONGEST_ABBREVIATION = 4
_DIGIT = re.compile("[0-9]")
_DIGITS = re.compile("[0-9]+")
_PUNCTUATED = re.compile(r"\(?[0-9][0-9 ()./-]*")
_NUMERAL = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?", re.I)
_NOT_A_UNIT = re.compile(r"[-+0-9.,'()\s]")
_DATE_LAYOUTS = ("%Y-%m-%d", "%Y/%m/%d", *(f"%{a}{s}%{b}{s}%Y" for a, b in ("dm", "md") for s in "/.-"))


def garbled_text(field: Field, context: Context) -> Iterator[Proposal]:
    """Text that was decoded in the wrong encoding, as `JosÃ©` was."""
    repair = mojibake.column_repair(field.text_counts)
    for old in field.text_counts:
        if (new := repair(old)) != old:
            yield replacing(field, old, new, f"{quoted(old)} is {quoted(new)} in the wrong encoding", 0.99)


def variants(field: Field, context: Context) -> Iterator[Proposal]:
    """Rare values that differ from a common one in case and spaces alone."""
    counts = field.text_counts + Counter(context.memory.values)
    usual: dict[str, str] = {}
    found: dict[str, str] = {}
    for old, rows in counts.most_common():
        new = usual.setdefault(guesses.folded(old), old)
        if counts[new] >= _RARER * rows and new == text.trim(new) and old in field.text_counts:
            found[old] = new
    for old, new in found.items():
        evidence = f"{quoted(new)} is in {counts[new]} rows and {quoted(old)} in {counts[old]}"
        # A way of writing that many rows share may be one of two right ones, as `ENG` and `eng` are.
        is_a_rival = counts[old] >= max(RECURRING, _SYSTEMATIC * counts[new])
        confidence = 0.5 if is_a_rival else context.recurrence(len(found))
        yield replacing(field, old, new, evidence, confidence)


def stray_spaces(field: Field, context: Context) -> Iterator[Proposal]:
    """Outer and doubled spaces. They are surely a fault where the same values also occur without them."""
    counts = field.text_counts + Counter(context.memory.values)
    untidy = {old: new for old in field.text_counts if (new := text.trim(old)) != old}
    if not _is_majority(counts, counts.keys() - untidy):
        return
    strays = {old: new for old, new in untidy.items() if counts[old] <= max(1, counts[new])}
    twins = sum(new in counts for new in strays.values())
    is_systematic = _rows(counts, strays) >= max(RECURRING, _SYSTEMATIC / 2 * counts.total())
    confidence = max(context.recurrence(twins), DOUBTFUL if is_systematic else 0.5)
    evidence = _share(counts, counts.keys() - untidy, "have no such spaces")
    for old, new in strays.items():
        yield replacing(field, old, new or None, evidence, confidence)


def letter_case(field: Field, context: Context) -> Iterator[Proposal]:
    """Values wholly in one case, in a column that is mostly in another. Any of them may be an acronym."""
    worded = Counter({old: rows for old, rows in field.text_counts.items() if old.lower() != old.upper()})
    for method in ("lowercase", "uppercase", "name", "title_case"):
        recase = METHODS[method]
        usual = [old for old in worded if recase(old) == old]
        if _is_majority(worded, usual):
            break
    else:
        return
    odd = [old for old in worded if recase(old) != old and (old.isupper() or old.islower())]
    odd = [old for old in odd if worded[old] <= max(1, worded[recase(old)])]
    odd = [old for old in odd if old.islower() or len(old) > _LONGEST_ABBREVIATION]
    is_systematic = _rows(worded, odd) >= max(RECURRING, _SYSTEMATIC * worded.total())
    evidence = _share(worded, usual, f"are written like {quoted(usual[0])}")
    for old in odd:
        yield replacing(field, old, recase(old), evidence, DOUBTFUL if is_systematic else 0.3)


def placeholders(field: Field, context: Context) -> Iterator[Proposal]:
    """Words for "no value" among numbers or dates. The word may say why there is none."""
    counts = field.text_counts
    if not field.placeholders:
        return
    typed = [old for old in counts if guesses.is_plain_number(old) or _looks_like_a_date(old)]
    if _is_majority(counts, typed):
        evidence = _share(counts, typed, "are numbers or dates")
        for old in field.placeholders:
            yield replacing(field, old, None, evidence, DOUBTFUL)


def decorated_numbers(field: Field, context: Context) -> Iterator[Proposal]:
    """Among plain numbers: those with a sign, a unit or a separator, if they then fall among the rest."""
    examples = _examples(field, context)
    plain = {old: float(old) for old in examples if guesses.is_plain_number(old)}
    if not _is_majority(examples, plain):
        return
    odd = [old for old in field.text_counts if not _NUMERAL.fullmatch(old.strip())]
    mark = numbers.decimal_mark(odd, ".")
    sizes = [*plain.values(), *(float(old) for old in field.text_counts if guesses.is_plain_number(old))]
    low, high = min(sizes) - abs(min(sizes)) / 2, max(sizes) + abs(max(sizes))
    read = {old: guesses.number_within(old, mark) for old in odd}
    found = {old: new for old, new in read.items() if new is not None and low <= new <= high}
    units = {old: _NOT_A_UNIT.sub("", old) for old in found}
    are_alike = len(set(units.values()) - {""}) <= 1
    largest = max(map(abs, sizes))
    recurrence = context.recurrence(_rows(field.text_counts, found))
    evidence = _share(examples, plain, "are plain numbers")
    write = _number_writer(plain)
    for old, new in found.items():
        # A word may change the meaning, as in `under 5`, and two currencies are not one amount.
        is_sure = are_alike and not any(map(str.isalpha, units[old]))
        is_sure = is_sure and (largest >= 1000 or abs(new) < 1000)
        # Among fractions, `0.5%` is 0.005.
        is_sure = is_sure and not ("%" in old and largest <= 1)
        yield replacing(field, old, write(new), evidence, recurrence * (1 if is_sure else DOUBTFUL))


def _number_writer(plain: Iterable[str]) -> Callable[[int | float], str]:
    """Fixed decimals if all the plain numbers have as many, and else the shortest text."""
    places = {len(old.partition(".")[2]) for old in plain}
    fixed = max(places) if len(places) == 1 else 0

    def write(number: int | float) -> str:
        return f"{number:.{fixed}f}" if fixed and round(number, fixed) == number else as_text(number)

    return write


def date_layouts(field: Field, context: Context) -> Iterator[Proposal]:
    """Dates that are written in another layout than most of their column."""
    examples = _examples(field, context)
    if not _is_majority(examples, filter(_looks_like_a_date, examples)):
        return
    for layout in _DATE_LAYOUTS:
        usual = [old for old in examples if _is_written_as(old, layout)]
        if _is_majority(examples, usual):
            break
    else:
        return
    odd = [old for old in field.text_counts if ":" not in old and not _is_written_as(old, layout)]
    if not odd:
        return
    column = [*field.text_counts, *context.memory.values]
    orders = [DateColumn(column, usual_day_first=day_first) for day_first in (False, True)]
    readings = {old: iso for old in odd if (iso := orders[0].read(old, serials=True))}
    years = [int(iso[:4]) for old in usual if (iso := orders[0].read(old, serials=False))]
    near_years = range(min(years, default=0) - _NEAR_YEARS, max(years, default=0) + _NEAR_YEARS)
    recurrence = context.recurrence(_rows(field.text_counts, readings))
    share = _share(examples, usual, f"are written like {quoted(usual[0])}")
    for old, iso in readings.items():
        new = date.fromisoformat(iso).strftime(layout)
        doubt = ""
        if orders[1].read(old, serials=True) != iso:
            doubt = ", but nothing shows whether this has the day or the month first"
        elif int(iso[:4]) not in near_years:
            doubt = ", but this year is far from theirs"
        elif len(old) < len(new) and OSA.distance(old, new) == 1:
            doubt = ", but this may have lost a digit other than 0"
        yield replacing(field, old, new, share + doubt, recurrence * (DOUBTFUL if doubt else 1))


def _looks_like_a_date(written: str) -> bool:
    return len(written) == 10 and not written.isdigit() and _PUNCTUATED.fullmatch(written) is not None


def _is_written_as(written: str, layout: str) -> bool:
    if not _looks_like_a_date(written):
        return False
    iso = dates.read_date(written, day_first=layout.startswith("%d"), latest=None, serials=False)
    return iso is not None and date.fromisoformat(iso).strftime(layout) == written


def code_layouts(field: Field, context: Context) -> Iterator[Proposal]:
    """Among codes of one layout: the same digits with other punctuation, or without their leading zeros."""
    examples = _examples(field, context)
    layouts = {old: _DIGIT.sub("9", old) for old in examples if _PUNCTUATED.fullmatch(old)}
    if not layouts:
        return
    [(layout, _)] = Counter(layouts.values()).most_common(1)
    usual = [old for old in layouts if layouts[old] == layout]
    width = layout.count("9")
    if width < _LEAST_DIGITS or not _is_majority(examples, usual):
        return
    odd = [old for old in field.text_counts if _PUNCTUATED.fullmatch(old) and _DIGIT.sub("9", old) != layout]
    found: dict[str, str] = {}
    if layout.isdigit() and _have_lost_zeros(field.text_counts + Counter(context.memory.values), layout, odd):
        found = {old: old.zfill(width) for old in odd if old.isdigit() and len(old) < width}
    elif not guesses.is_plain_number(layout) and not any(map(guesses.is_time_or_number, usual[:RECURRING])):
        for old in odd:
            if len(digits := _DIGIT.findall(old)) == width:
                found[old] = layout.replace("9", "{}").format(*digits)
    evidence = _share(examples, usual, f"are written like {quoted(usual[0])}")
    confidence = context.recurrence(_rows(field.text_counts, found))
    for old, new in found.items():
        if _regroups(old, new):
            yield replacing(field, old, new, f"{evidence}, but this may be another value", confidence / 2)
        else:
            yield replacing(field, old, new, evidence, confidence)


def _regroups(old: str, new: str) -> bool:
    """Whether digits move between groups, as from version `1.2.12` to `1.21.2`, or a decimal point goes."""
    if old.isdigit():
        return False
    before, after = (set(accumulate(map(len, _DIGITS.findall(code)))) for code in (old, new))
    return guesses.is_plain_number(old) or not (before <= after or after <= before)


def _have_lost_zeros(counts: Counts, layout: str, odd: list[str]) -> bool:
    """Counting numbers have many short values and at most a stray leading zero."""
    led_by_zero = [old for old in counts if old.startswith("0") and len(old) == len(layout)]
    return _rows(counts, led_by_zero) >= max(RECURRING, _rows(counts, odd) / 2)


def _examples(field: Field, context: Context) -> Counts:
    """The values that show the right format: those of an earlier table, where there was one."""
    return Counter(context.memory.values) or field.text_counts


def _share(counts: Counts, values: Iterable[str], predicate: str) -> str:
    return f"{_rows(counts, values)} of {counts.total()} values {predicate}"


def _is_majority(counts: Counts, values: Iterable[str]) -> bool:
    rows = _rows(counts, values)
    if rows < RECURRING:
        return False
    return rows >= _MAJORITY * (counts.total() - _rows(counts, filter(guesses.is_placeholder, counts)))


def _rows(counts: Counts, values: Iterable[str]) -> int:
    return sum(map(counts.__getitem__, values))
