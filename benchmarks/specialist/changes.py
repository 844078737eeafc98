"""The built-in pack's changes of single cells, and the search for those that explain some wrong cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from rapidfuzz.distance import Levenshtein

from arena.checks.equality import is_numeric, normal_form
from arena.drops.tasks.loader import built_in_pack
from arena.drops.tasks.packs import Change
from arena.drops.tasks.spec import ColumnSpec
from arena.table.values.numbers import round_half_away
from arena.wire.cells import Cell, is_number
from benchmarks.specialist.expressions import evaluate

# A value that is believed, and the different cell that is shown for it.
Mistake = tuple[Cell, Cell]

_BEYOND_THE_CELL = re.compile(r"\b(other|position|entered|OVER)\b")
# The task's only category has two values, so the next in the list is the other.
_WITHOUT_WINDOWS = {"next_in_list": Change(fits=("category",), sql="translate(value, 'FM', 'MF')")}
_LEAST_WITNESSES = 3
_MOST_COMPOSED_MISTAKES = 120
_MOST_NEW_CHAINS = 10


class Step:
    """An entry of the pack with its parameters chosen. It remembers its results."""

    def __init__(self, change: Change, parameters: dict[str, Cell], column: ColumnSpec) -> None:
        self.change = change
        self._parameters = parameters
        self._column = column
        self._is_numeric = is_numeric(column)
        self._results: dict[str, dict[Cell, Cell]] = defaultdict(dict)

    def apply(self, cells: Sequence[Cell]) -> list[Cell]:
        return self._run(self.change.sql, cells)

    def undo(self, cells: Sequence[Cell]) -> list[Cell]:
        return self._run(self.change.undo or "value", cells)

    def _run(self, expression: str, cells: Sequence[Cell]) -> list[Cell]:
        known = self._results[expression]
        new = [cell for cell in dict.fromkeys(cells) if cell not in known and self._takes(cell)]
        if new:
            results = evaluate(expression, new, self._parameters)
            known.update(zip(new, map(self._tidied, results), strict=True))
        return [known.get(cell, cell) for cell in cells]

    def _tidied(self, cell: Cell) -> Cell:
        """The cell as the column would hold it."""
        if isinstance(cell, str) and not self._is_numeric:
            return cell or None
        cell = normal_form(cell, self._column)
        if self._column.type == "integer" and is_number(cell):
            return int(round_half_away(cell, 0))
        return cell

    def _takes(self, cell: Cell) -> bool:
        if cell is None:
            return self.change.sees_gaps
        return isinstance(cell, str) != self._is_numeric


Chain = tuple[Step, ...]


def apply(chain: Chain, cells: list[Cell]) -> list[Cell]:
    for step in chain:
        cells = step.apply(cells)
    return cells


def undo(chain: Chain, cells: list[Cell]) -> list[Cell]:
    for step in reversed(chain):
        cells = step.undo(cells)
    return cells


class ChangeSearch:
    """Gathers in `chains` the steps, and pairs of steps, that may be at work in one column."""

    def __init__(self, column: ColumnSpec, example: Cell) -> None:
        """`example` is any true value of the column."""
        self.chains: list[Chain] = []
        self._column = column
        self._steps: list[Step] = []
        self._defaults: list[Change] = []
        self._samples: set[Cell] = set()
        for change in (built_in_pack().changes | _WITHOUT_WINDOWS).values():
            if column.all_kinds().isdisjoint(change.fits) or _BEYOND_THE_CELL.search(change.sql):
                continue
            if ":sample" in change.sql:
                self._defaults.append(change)
                continue
            for options in product(*change.parameters.values()):
                parameters = dict(zip(change.parameters, options, strict=True)) | {"sample": example}
                self._steps.append(Step(change, parameters, column))

    def add_samples(self, samples: Iterable[Cell]) -> None:
        """Try these as the value of a form's default, or as a limit."""
        for sample in samples:
            if sample not in self._samples:
                self._samples.add(sample)
                for change in self._defaults:
                    self._steps.append(Step(change, {"sample": sample}, self._column))

    def find_steps(self, mistakes: list[Mistake]) -> None:
        for step in self._steps:
            if (step,) not in self.chains and len(_explained((step,), mistakes)) >= _LEAST_WITNESSES:
                self.chains.append((step,))

    def find_pairs(self, mistakes: list[Mistake]) -> None:
        """`mistakes` are those that no single step accounts for."""
        mistakes = mistakes[:: 1 + len(mistakes) // _MOST_COMPOSED_MISTAKES]
        halfway = [(first, *each) for first in self._steps for each in self._halfway(first, mistakes)]
        cells = [cell for _, cell, _ in halfway]
        witnesses: Counter[Chain] = Counter()
        for second in self._steps:
            for (first, cell, shown), result in zip(halfway, second.apply(cells), strict=True):
                if result == shown != cell and first is not second:
                    witnesses[first, second] += 1
        explained: list[set[Mistake]] = []
        for chain, count in witnesses.most_common(4 * _MOST_NEW_CHAINS):
            found = set(_explained(chain, mistakes))
            is_new = chain not in self.chains and found not in explained
            if is_new and count >= _LEAST_WITNESSES and len(explained) < _MOST_NEW_CHAINS:
                explained.append(found)
                self.chains.append(chain)

    def _halfway(self, step: Step, mistakes: list[Mistake]) -> list[Mistake]:
        """The mistakes as they stand after a first step. To save time, a word must come no further off."""
        found: list[Mistake] = []
        is_word = self._column.type == "text" and "digits" not in self._column.kinds
        for (true, shown), cell in zip(mistakes, step.apply([true for true, _ in mistakes]), strict=True):
            if cell == true or cell is None:
                continue
            if not is_word or (step,) in self.chains or _distance(cell, shown) <= _distance(true, shown):
                found.append((cell, shown))
        return found


def _distance(one: Cell, other: Cell) -> int:
    return Levenshtein.distance(str(one), str(other))


def _explained(chain: Chain, mistakes: list[Mistake]) -> list[Mistake]:
    results = apply(chain, [true for true, _ in mistakes])
    return [mistake for mistake, result in zip(mistakes, results, strict=True) if result == mistake[1]]
