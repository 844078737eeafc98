"""The generators of clean columns. A new one is a struct with a tag, added to `AnyGenerator`."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache, lru_cache
from itertools import accumulate
from string import Formatter
from typing import Annotated, Literal

from msgspec import Meta, Struct

from arena.checks.formula import Formula, parse_formula
from arena.drops.random_stream import Stream
from arena.table.memo import for_short_texts
from arena.table.values.dates import is_iso_date
from arena.table.values.text import CASES
from arena.wire.cells import MAX_CELL_LENGTH, Cell, as_text, by_value
from arena.wire.errors import ArenaError, quoted

# The columns made so far: this table's by their names, and earlier tables' as `table.column`.
Made = Mapping[str, list[Cell]]
Amount = Annotated[int, Meta(ge=-(10**15), le=10**15)]
Measure = Annotated[float, Meta(ge=-1e15, le=1e15)]

_NOT_IN_A_SLUG = re.compile(r"[^A-Za-z0-9.-]+")


class Generator(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    """The `generate` key of a column."""

    per: Annotated[str | None, Meta(description="Make one value for each value of this column")] = None
    blank: Annotated[float, Meta(ge=0, lt=1, description="The share of cells that are rightly null")] = 0

    def inputs(self) -> list[str]:
        """The columns that must have been made before this one."""
        return []

    def reaches_other_tables(self, name: str) -> bool:
        """Whether this input may be a column of another length."""
        return False

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        raise NotImplementedError

    def generate(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        if self.per is None:
            return self._with_blanks(self.make(count, stream, made), stream)
        keys = list(dict.fromkeys(made[self.per]))
        values = dict(zip(keys, self._with_blanks(self.make(len(keys), stream, made), stream), strict=True))
        return list(map(values.__getitem__, made[self.per]))

    def _with_blanks(self, cells: list[Cell], stream: Stream) -> list[Cell]:
        if self.blank:
            for row in stream.shuffled(range(len(cells)))[: int(self.blank * len(cells))]:
                cells[row] = None
        return cells


class Serial(Generator, frozen=True, kw_only=True, tag="serial"):
    """Distinct rising numbers from somewhere between `start` and twice that; text if there is a `prefix`."""

    start: Annotated[int, Meta(ge=1, le=10**15)] = 1000
    prefix: str | None = None
    width: Annotated[int, Meta(ge=0, le=30, description="Pad the number of a text with zeros")] = 0

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        first = stream.between(self.start, 2 * self.start, 1)[0]
        numbers = accumulate(stream.between(1, 3, count - 1), initial=first)
        prefix, width = self.prefix, self.width
        if prefix is None:
            return list(numbers)
        return [prefix + text.zfill(width) for text in map(str, numbers)]


class Choice(Generator, frozen=True, kw_only=True, tag="choice"):
    """One of `values`, as often as its weight says; with `among`, from only that many of them in a drop."""

    values: Annotated[tuple[Cell, ...], Meta(min_length=1)]
    weights: tuple[Annotated[int, Meta(ge=1, le=1000)], ...] | None = None
    among: Annotated[int, Meta(ge=1)] | None = None

    def __post_init__(self) -> None:
        if self.weights is not None and len(self.weights) != len(self.values):
            raise ValueError(f"Expected {len(self.values)} `weights`, one for each value")

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        if self.weights is None and self.among is None:
            return stream.choices(self.values, count)
        options = list(zip(self.values, self.weights or [1] * len(self.values), strict=True))
        if self.among is not None:
            options = stream.shuffled(options)[: self.among]
        return stream.choices([value for value, weight in options for _ in range(weight)], count)


class Number(Generator, frozen=True, kw_only=True, tag="number"):
    """A multiple of `step` from `min` to `max`: an integer, or a number with `decimals`."""

    min: Amount | Measure
    max: Amount | Measure
    decimals: Annotated[int, Meta(ge=0, le=6)] = 0
    step: Annotated[int, Meta(ge=1, description="In units of the last decimal")] = 1

    def __post_init__(self) -> None:
        if not 0 <= (self.max - self.min) * 10**self.decimals < 2**62:
            raise ValueError("Expected `min` to be at most `max`, and within 18 digits of it")

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        scale = 10**self.decimals
        low, high = round(self.min * scale), round(self.max * scale)
        units = stream.choices(range(low, high + 1, self.step), count)
        return [unit / scale for unit in units] if self.decimals else list(units)


class Day(Generator, frozen=True, kw_only=True, tag="date"):
    """A date from `min` to `max`."""

    min: date
    max: date

    def __post_init__(self) -> None:
        if self.min > self.max:
            raise ValueError("Expected `min` to be at most `max`")

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        days = stream.between(self.min.toordinal(), self.max.toordinal(), count)
        return list(map(_iso_date, days))


class Derived(Generator, frozen=True, kw_only=True):
    """A generator that works row by row from other columns."""

    def __post_init__(self) -> None:
        if self.per is not None:
            raise ValueError("`per` does not go with a generator that is made from other columns")


class Lookup(Derived, frozen=True, kw_only=True, tag="lookup"):
    """What `values` gives for the row's cell in `column`; null if it gives nothing."""

    column: str
    values: dict[str, Cell]

    def inputs(self) -> list[str]:
        return [self.column]

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        return list(map(self.values.get, _texts(made[self.column])))


class Template(Derived, frozen=True, kw_only=True, tag="template"):
    """`text` with each `{column}` filled in; with `slug`, in lower-case ASCII, as for an address."""

    text: str
    slug: bool = False
    case: Literal["lowercase", "uppercase", "title_case", "name"] | None = None

    def __post_init__(self) -> None:
        Derived.__post_init__(self)
        if any(spec or conversion for _, _, spec, conversion in Formatter().parse(self.text)):
            raise ValueError("Expected only plain `{column}` fields in `text`")

    def inputs(self) -> list[str]:
        return [name for _, name, _, _ in Formatter().parse(self.text) if name is not None]

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        parts: list[list[str]] = [[""] * count]
        longest = 0
        for literal, name, _, _ in Formatter().parse(self.text):
            parts.append([literal] * count)
            longest += len(literal)
            if name is not None:
                texts = _texts(made[name])
                parts.append(list(map(_slug, texts) if self.slug else texts))
                longest += max(map(len, parts[-1]))
        if longest > MAX_CELL_LENGTH:
            raise ArenaError(
                f"The template {quoted(self.text)} makes cells of over {MAX_CELL_LENGTH:,} characters."
            )
        texts = map("".join, zip(*parts, strict=True))
        return list(texts if self.case is None else map(cache(CASES[self.case]), texts))


class Reference(Generator, frozen=True, kw_only=True, tag="reference"):
    """A value of `column` (or `table.column`), from the first `share` of its rows.

    With `earlier`, a row points only at a row made before it, so a hierarchy has one root and no cycle.
    """

    column: str
    share: Annotated[float, Meta(gt=0, le=1)] = 1
    earlier: bool = False

    def inputs(self) -> list[str]:
        return [self.column]

    def reaches_other_tables(self, name: str) -> bool:
        return name != self.per

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        keys = made[self.column] or [None]
        drawn = stream.below(max(1, int(self.share * len(keys))), count)
        if self.earlier:
            return [keys[draw % row] if row else None for row, draw in enumerate(drawn)]
        return list(map(keys.__getitem__, drawn))


class Arithmetic(Derived, frozen=True, kw_only=True, tag="formula"):
    """The result of `text`, such as `quantity * unit_price`, rounded to `decimals`."""

    text: Annotated[str, Meta(max_length=200)]
    decimals: Annotated[int, Meta(ge=0, le=12)] = 0

    def formula(self) -> Formula:
        return parse_formula(self.text, self.decimals)

    def inputs(self) -> list[str]:
        return list(self.formula().inputs)

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        formula, columns = self.formula(), [made[name] for name in self.inputs()]
        return [formula.value([cells[row] for cells in columns]) for row in range(count)]


class DaysAfter(Derived, frozen=True, kw_only=True, tag="days_after"):
    """A date from `min` to `max` days after the one in `column`."""

    column: str
    min: Annotated[int, Meta(ge=0, le=100_000)] = 1
    max: Annotated[int, Meta(ge=0, le=100_000)] = 30

    def __post_init__(self) -> None:
        Derived.__post_init__(self)
        if self.min > self.max:
            raise ValueError("Expected `min` to be at most `max`")

    def inputs(self) -> list[str]:
        return [self.column]

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        return list(map(_later, made[self.column], stream.between(self.min, self.max, count)))


class Join(Derived, frozen=True, kw_only=True, tag="join"):
    """`column` of the row of an earlier `table` whose `on` equals this row's `key`."""

    table: str
    column: str
    key: str
    on: str

    def inputs(self) -> list[str]:
        return [self.key, f"{self.table}.{self.on}", f"{self.table}.{self.column}"]

    def reaches_other_tables(self, name: str) -> bool:
        return name != self.key

    def make(self, count: int, stream: Stream, made: Made) -> list[Cell]:
        keys, theirs, values = map(made.__getitem__, self.inputs())
        return list(map(unambiguous(theirs, values).get, map(by_value, keys)))


def unambiguous(keys: Sequence[Cell], values: Sequence[Cell]) -> dict[Hashable, Cell]:
    """The value that goes with each key, but for nulls, and for keys that go with several."""
    pairs = list(zip(map(by_value, keys), values, strict=True))
    found = dict(pairs)
    doubtful = {key for key, value in pairs if key is None or value is None or found[key] != value}
    return {key: value for key, value in found.items() if key not in doubtful}


def _later(cell: Cell, days: int) -> Cell:
    if not is_iso_date(cell):
        return None
    day = date.fromisoformat(str(cell)).toordinal() + days
    return date.fromordinal(min(day, date.max.toordinal())).isoformat()


def _texts(cells: list[Cell]) -> Iterator[str]:
    """`as_text` of each cell. For text and for integers that is what `str` gives, and faster."""
    return map(str if set(map(type, cells)) <= {str, int} else as_text, cells)


@lru_cache(maxsize=4096)
def _iso_date(day: int) -> str:
    """Drops share these, at 200 bytes for each day that is kept."""
    return date.fromordinal(day).isoformat()


@for_short_texts
def _slug(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower())
    return _NOT_IN_A_SLUG.sub("", letters)


AnyGenerator = Serial | Choice | Number | Day | Lookup | Template | Reference | Arithmetic | DaysAfter | Join
