"""Arithmetic between the columns of a row, such as `quantity * unit_price`. It is exact, in decimal."""

import ast
from collections.abc import Callable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from arena.wire.brief import ColumnRule
from arena.wire.cells import Cell, is_number
from arena.wire.errors import ArenaError, quoted

Number = TypeVar("Number")
Term = Callable[[Mapping[str, Number]], Number]
Operators = Mapping[type[ast.operator], Callable[[Number, Number], Number]]
Floats = NDArray[np.float64]

_EXACT = Context(prec=60, rounding=ROUND_HALF_UP)
_OPERATORS: Operators[Decimal] = {
    ast.Add: _EXACT.add,
    ast.Sub: _EXACT.subtract,
    ast.Mult: _EXACT.multiply,
    ast.Div: _EXACT.divide,
}
_ARRAY_OPERATORS: Operators[Floats] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
}
_UNDECLARED_DECIMALS = 6


class Formula:
    """`+`, `-`, `*`, `/`, brackets, numbers and column names. The result is rounded to `decimals`."""

    def __init__(self, text: str, decimals: int) -> None:
        try:
            tree = ast.parse(text.strip(), mode="eval").body
            self._term: Term[Decimal] = _compile(tree, _OPERATORS, as_decimal)
            self._term_on_arrays: Term[Floats] = _compile(tree, _ARRAY_OPERATORS, np.asarray)
        except (SyntaxError, ValueError):
            raise ArenaError(
                f"A formula has only column names, numbers, brackets and + - * /, unlike {quoted(text)}."
            ) from None
        names = _names(tree)
        divisors = [n.right for n in ast.walk(tree) if isinstance(n, ast.BinOp) and type(n.op) is ast.Div]
        self.decimals = decimals
        self.inputs = tuple(dict.fromkeys(names))
        # The inputs in which the result is a straight line, so that they can be worked out from it.
        self.linear = {name for name in names if names.count(name) == 1}.difference(*map(_names, divisors))

    def exact(self, cells: Sequence[Cell]) -> Decimal | None:
        """The result for the cells of `inputs`; None unless all are numbers and it has one."""
        if not all(map(is_number, cells)):
            return None
        try:
            return self._term(dict(zip(self.inputs, map(as_decimal, cells), strict=True)))
        except ArithmeticError:
            return None

    def approximate(self, *inputs: Floats) -> Floats:
        """The unrounded results, in binary arithmetic, for an array of numbers for each of `inputs`."""
        return self._term_on_arrays(dict(zip(self.inputs, inputs, strict=True)))

    def value(self, cells: Sequence[Cell]) -> int | float | None:
        exact = self.exact(cells)
        return None if exact is None else rounded(exact, self.decimals)

    def contradicts(self, result: Cell, *cells: Cell) -> bool:
        """Whether all are numbers, and the result is not the formula's."""
        value = self.value(cells)
        return is_number(result) and value is not None and value != rounded(as_decimal(result), self.decimals)


parse_formula = lru_cache(maxsize=256)(Formula)


def formula_of(rule: ColumnRule) -> Formula | None:
    return None if rule.formula is None else parse_formula(rule.formula, decimals_of(rule))


def decimals_of(rule: ColumnRule) -> int:
    if rule.type == "integer":
        return 0
    return _UNDECLARED_DECIMALS if rule.decimals is None else rule.decimals


def as_decimal(number: Cell) -> Decimal:
    """A number as it is written, not as binary holds it."""
    return Decimal(repr(number))


def rounded(number: Decimal, decimals: int) -> int | float | None:
    """Halves go away from zero. None if the number has too many digits to round."""
    try:
        exact = _EXACT.quantize(number, Decimal(1).scaleb(-decimals))
    except ArithmeticError:
        return None
    return float(exact) + 0.0 if decimals else int(exact)


def _compile(node: ast.expr, operators: Operators[Number], read: Callable[[float], Number]) -> Term[Number]:
    match node:
        case ast.Name(id=name):
            return lambda row: row[name]
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            constant = read(number)
            return lambda row: constant
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return _compile(ast.BinOp(ast.Constant(0), ast.Sub(), operand), operators, read)
        case ast.BinOp() if type(node.op) in operators:
            operator = operators[type(node.op)]
            left, right = _compile(node.left, operators, read), _compile(node.right, operators, read)
            return lambda row: operator(left(row), right(row))
    raise ValueError


def _names(node: ast.expr) -> list[str]:
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
