"""The values that a column holds or might hold, each under a number: its code."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np

from arena.agents import guesses
from arena.agents.evidence.fields import Floats
from arena.agents.rules.cell_repair import Mender
from arena.checks.equality import is_numeric, normal_form
from arena.checks.formula import decimals_of
from arena.table.column import Indexes, Mask
from arena.wire.brief import Brief, ColumnRule
from arena.wire.cells import Cell, as_text, is_number

EMPTY = 0
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d)?)?")
_EPOCH = datetime(2000, 1, 1)
_DAY = timedelta(days=1)


def days_of(cell: Cell) -> float:
    """An ISO date or time as a number of days, and NaN for anything else."""
    if isinstance(cell, str) and _MOMENT.fullmatch(cell):
        with suppress(ValueError):
            return (datetime.fromisoformat(cell) - _EPOCH) / _DAY
    return math.nan


class Values:
    """Grows as values are thought of. The code of a gap is `EMPTY`. Dates and times have `numbers` too."""

    def __init__(self, rule: ColumnRule, brief: Brief, dealt: Sequence[Cell]) -> None:
        self.rule = rule
        self.cells: list[Cell] = [None]
        self.texts = [""]
        self.decimals = decimals_of(rule)
        self._mender = Mender(rule, brief, dealt)
        self._codes: dict[Cell, int] = {None: EMPTY}
        self._numbers = np.array([math.nan])
        self._valid = np.array([not rule.required])
        moments = sorted(len(cell) for cell in dealt if isinstance(cell, str) and _MOMENT.fullmatch(cell))
        self._moment_width = moments[len(moments) // 2] if 2 * len(moments) > len(dealt) else 0
        self.is_number = is_numeric(rule)
        self.is_moment = self._moment_width > 0

    def code(self, cell: Cell) -> int:
        if cell not in self._codes:
            value = normal_form(cell, self.rule)
            if value not in self._codes:
                self._codes[value] = len(self.cells)
                self.cells.append(value)
                self.texts.append(as_text(value))
            self._codes[cell] = self._codes[value]
        return self._codes[cell]

    def codes(self, cells: Iterable[Cell]) -> Indexes:
        return np.fromiter(map(self.code, cells), np.intp)

    def read(self, cell: Cell) -> int:
        """The code of a cell, once it is mended as far as the column's rule tells how."""
        value = normal_form(cell, self.rule)
        if isinstance(value, str) and guesses.is_surely_blank(value) and self.rule.required:
            return EMPTY
        return self.code(self._mender.mend(value))

    def codes_of_numbers(self, numbers: Floats) -> Indexes:
        """The codes of the nearest values that the column can hold; `EMPTY` where there is none."""
        distinct, places = np.unique(numbers, return_inverse=True)
        return self.codes(map(self.cell_of_number, distinct.tolist()))[places]

    def cell_of_number(self, number: float) -> Cell:
        if not math.isfinite(number):
            return None
        if not self.is_moment:
            return round(number, self.decimals) + 0.0
        with suppress(OverflowError):
            return (_EPOCH + timedelta(seconds=round(number * 86400))).isoformat()[: self._moment_width]
        return None

    @property
    def numbers(self) -> Floats:
        """By code. NaN stands for a value that is no number."""
        if new := self.cells[len(self._numbers) :]:
            self._numbers = np.append(self._numbers, list(map(self._number, new)))
        return self._numbers

    @property
    def valid(self) -> Mask:
        """By code, whether the truth could be this value."""
        if new := self.cells[len(self._valid) :]:
            self._valid = np.append(self._valid, list(map(self._mender.keeps, new)))
        return self._valid

    def same(self, one: Indexes, other: Indexes) -> Mask:
        """Whether either would be graded right if the other were the truth."""
        equal: Mask = one == other
        if self.rule.tolerance is None:
            return equal
        return equal | (np.abs(self.numbers[one] - self.numbers[other]) <= self.rule.tolerance * 1.000001)

    def is_like(self, other: "Values") -> bool:
        """Whether the two columns hold the same kind of thing: numbers, moments or text."""
        return (self.is_number, self.is_moment) == (other.is_number, other.is_moment)

    def texts_of(self, codes: Indexes) -> list[str]:
        return list(map(self.texts.__getitem__, codes.tolist()))

    def _number(self, cell: Cell) -> float:
        return float(cell) if is_number(cell) else days_of(cell)
