"""Arithmetic between columns, told or found: each number in it is checked by all the others."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from arena.agents.evidence.fields import ENOUGH_ROWS, Floats
from arena.agents.statistician.arrays import paired
from arena.agents.statistician.columns import ColumnModel
from arena.agents.statistician.values import EMPTY
from arena.checks.formula import formula_of
from arena.table.column import Indexes, Mask

Arithmetic = Callable[..., Floats]
NO_RECORD = -1

_SAMPLE = 80
_LEAST_SHARE = 0.35
_RELIABILITY = 0.97
# For each number of inputs, the shapes to try, and how many columns can be tried in every place.
_MOST_COLUMNS = {2: 30, 3: 12}
_SHAPES: dict[int, tuple[Arithmetic, ...]] = {
    2: (
        lambda a, b: a + b,
        lambda a, b: a * b,
        lambda a, b: a * b / 100,
        lambda a, b: a * (100 + b) / 100,
        lambda a, b: a * (100 - b) / 100,
    ),
    3: (
        lambda a, b, c: a + b + c,
        lambda a, b, c: a * b + c,
        lambda a, b, c: a * b - c,
        lambda a, b, c: a * b * c,
        lambda a, b, c: a + b * c / 100,
    ),
}


class Operand(Struct, frozen=True, eq=False):
    """For each record, the number that `column` has in the record that `records` names, if it names one."""

    column: ColumnModel
    records: Indexes

    def option(self, equation: object = None, rank: int = 0) -> tuple[Floats, Floats]:
        """The likeliest numbers, or the next likeliest, and their chances before an equation is heard."""
        codes, chances = self.column.belief.without((equation, self), rank)
        numbers = self.column.values.numbers[codes][self.records]
        return numbers, np.where((self.records != NO_RECORD) & np.isfinite(numbers), chances[self.records], 0)


class Equation(Struct, frozen=True, eq=False):
    """The first operand is what `arithmetic` makes of the others."""

    operands: tuple[Operand, ...]
    arithmetic: Arithmetic

    def holds(self, numbers: Sequence[Floats]) -> Mask:
        return _matches(self.operands[0].column, numbers[0], self.arithmetic(*numbers[1:]))

    def solve(self, place: int, numbers: Sequence[Floats]) -> Floats:
        """One operand from the others. An input is taken to be linear, so check the answer with `holds`."""
        if place == 0:
            return self.arithmetic(*numbers[1:])
        at_0, at_1 = (self.arithmetic(*numbers[1:place], x, *numbers[place + 1 :]) for x in (0.0, 1.0))
        return (numbers[0] - at_0) / (at_1 - at_0)


def _matches(result: ColumnModel, numbers: Floats, expected: Floats) -> Mask:
    step = 0.001 if result.values.is_moment else 10.0**-result.values.decimals
    near: Mask = np.abs(numbers - expected) <= 0.5001 * step
    return near


def told_equations(operands: Sequence[Operand]) -> Iterator[Equation]:
    """The brief's formulas. Pass an operand for each column of the table."""
    named = {operand.column.name: operand for operand in operands}
    for operand in operands:
        formula = formula_of(operand.column.values.rule)
        if formula is not None and named.keys() >= set(formula.inputs):
            inputs = (named[name] for name in formula.inputs)
            yield Equation((operand, *inputs), formula.approximate)


def find_equations(
    own: Sequence[Operand], borrowed: Sequence[Operand], known: Sequence[Equation]
) -> list[Equation]:
    """The equations that many records keep, beside the `known`. A `borrowed` operand can only be an input."""
    found = list(known)
    operands = [each for each in (*own, *borrowed) if np.isfinite(each.option()[0]).sum() >= ENOUGH_ROWS]
    for size, shapes in _SHAPES.items():
        tried = operands[: _MOST_COLUMNS[size]]
        for shape in shapes if len(tried) > size else ():
            for equation in _kept_by_a_sample(tried, shape, size):
                terms = set(equation.operands)
                is_new = not any(len(terms & set(other.operands)) > 2 for other in found)
                if equation.operands[0] in own and len(terms) > size and is_new and _is_telling(equation):
                    found.append(equation)
    return found


def _kept_by_a_sample(operands: Sequence[Operand], shape: Arithmetic, size: int) -> Iterator[Equation]:
    step = 1 + len(operands[0].records) // _SAMPLE
    sample = np.array([operand.option()[0][::step] for operand in operands])
    expected = shape(*(sample[places] for places in np.indices((len(operands),) * size, sparse=True)))
    for result, numbers in zip(operands, sample, strict=True):
        shares = _matches(result.column, numbers, expected).mean(axis=-1)
        for places in np.argwhere(shares >= _LEAST_SHARE).tolist():
            yield Equation((result, *(operands[place] for place in places)), shape)


def _is_telling(equation: Equation) -> bool:
    """Zeros and ones keep nearly any equation, so each input must matter and the results must vary."""
    numbers = [operand.option()[0] for operand in equation.operands]
    kept = equation.holds(numbers)
    for place in range(1, len(numbers)):
        if 2 * equation.holds([*numbers[:place], np.roll(numbers[place], 7), *numbers[place + 1 :]]).sum() > (
            1.8 * kept.sum()
        ):
            return False
    return len(np.unique(numbers[0][kept])) >= ENOUGH_ROWS


class EquationClue:
    """What an equation says of one operand, given the others' likeliest values or one runner-up."""

    def __init__(self, equation: Equation, place: int) -> None:
        self._equation, self._place = equation, place
        self._target = equation.operands[place]
        best = [operand.option(equation) for operand in equation.operands]
        cases = [best]
        for other, operand in enumerate(equation.operands):
            if other != place:
                cases.append([*best[:other], operand.option(equation, rank=1), *best[other + 1 :]])
        self._numbers = [[numbers for numbers, _ in case] for case in cases]
        chances = np.array([[chance for _, chance in case] for case in cases])
        self._chances: Floats = _RELIABILITY * np.delete(chances, place, axis=1).prod(axis=1)
        self._doubt = 1 - self._chances.sum(axis=0)

    def suggestions(self) -> Indexes:
        found = []
        for numbers, chances in zip(self._numbers, self._chances, strict=True):
            solved = np.where(chances > 0.1, self._equation.solve(self._place, numbers), np.nan)
            codes = self._target.column.values.codes_of_numbers(solved)
            found.append(paired(self._target.records, codes)[(codes != EMPTY) & (self._target.records >= 0)])
        return np.concatenate(found)

    def factors(self, records: Indexes, codes: Indexes, priors: Floats) -> Floats:
        named = np.flatnonzero(self._target.records != NO_RECORD)
        owners = np.full(len(self._target.records), NO_RECORD)
        owners[self._target.records[named]] = named
        rows = owners[records]
        odds = np.zeros(len(codes))
        for case, chances in zip(self._numbers, self._chances, strict=True):
            numbers = [each[rows] for each in case]
            numbers[self._place] = self._target.column.values.numbers[codes]
            odds += self._equation.holds(numbers) * chances[rows] / self._doubt[rows]
        factors: Floats = 1 + (rows != NO_RECORD) * odds / self._chance_of_a_fit(rows, priors)
        return factors

    def _chance_of_a_fit(self, rows: Indexes, priors: Floats) -> Floats:
        """How likely the result is to be what it is by coincidence."""
        if self._place == 0:
            return priors
        result = self._equation.operands[0]
        codes = result.column.belief.without((self._equation, result))[0]
        return result.column.prior.of(np.arange(len(codes)), codes)[rows]
