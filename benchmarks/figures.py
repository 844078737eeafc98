"""What a benchmark reports, and the table that shows it."""

import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

Verdict = Literal["", "aim", "must", "SHORT"]


class Figure(Struct, frozen=True, omit_defaults=True):
    """A measurement. One with a `must` is judged: `more` says whether that is a floor or a ceiling."""

    name: str
    value: float
    unit: str
    must: float | None = None
    aim: float | None = None
    more: bool = False

    @property
    def verdict(self) -> Verdict:
        if self.must is None:
            return ""
        if self.aim is not None and self._reaches(self.aim):
            return "aim"
        return "must" if self._reaches(self.must) else "SHORT"

    def _reaches(self, bound: float) -> bool:
        return self.value >= bound if self.more else self.value <= bound


def percentile(values: Sequence[float], share: float) -> float:
    """By nearest rank."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


def markdown(figures: Sequence[Figure], python: str) -> str:
    """A table that names the version of Python beside each figure. Every server of a run is on that one."""
    rows = [
        (
            each.name,
            _amount(each.value, each.unit),
            python,
            _bound(each, each.must),
            _bound(each, each.aim),
            each.verdict,
        )
        for each in figures
    ]
    headings = ("Measure", "Measured", "Python", "Must", "Aim", "Reached")
    lines = [headings, ("---", "--:", "---", "--:", "--:", "---"), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _bound(figure: Figure, bound: float | None) -> str:
    return "" if bound is None else f"{'≥' if figure.more else '≤'} {_amount(bound, figure.unit)}"


def _amount(value: float, unit: str) -> str:
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{number}{unit}" if unit in ("", "×", "/s") else f"{number} {unit}"
