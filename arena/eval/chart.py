"""Scores and their intervals against a cost or a time, as SVG."""

import math
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from arena.eval.markup import tag
from arena.wire.hosting import Standing

_WIDTH, _HEIGHT = 640, 320
_TOP, _BOTTOM = 14, 270
# From left to right: the scores' labels, a strip for the agents that have no value, and the logarithmic axis.
_LEFT, _STRIP_END, _AXIS_START, _RIGHT = 52, 160, 190, 616
_MOST_TICKS = 8


def score_chart(standings: Sequence[Standing], values: Mapping[str, float], axis: str) -> Element:
    """Each agent is a point numbered by its place in `standings`. `axis` says what `values` are."""
    powers = {name: math.log10(value) for name, value in values.items() if 0 < value < math.inf}
    low = math.floor(min(powers.values(), default=0))
    high = max(math.ceil(max(powers.values(), default=0)), low + 1)
    unplaced = [row.name for row in standings if row.name not in powers]
    chart = tag("svg", class_="chart", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", text_anchor="middle")
    chart.extend([tag("title", f"Score against: {axis}"), *_score_axis(), *_value_axis(low, high, axis)])
    if unplaced:
        chart.append(tag("text", "none known", x=(_LEFT + _STRIP_END) / 2, y=_BOTTOM + 22))
    for number, row in enumerate(standings, 1):
        if row.name in powers:
            x = _x(powers[row.name], low, high)
        else:
            x = _LEFT + (_STRIP_END - _LEFT) * (unplaced.index(row.name) + 0.5) / len(unplaced)
        chart.append(_point(row, number, x))
    return chart


def _score_axis() -> Iterator[Element]:
    for score in (0, 0.25, 0.5, 0.75, 1):
        yield tag("line", x1=_LEFT, x2=_STRIP_END, y1=_y(score), y2=_y(score))
        yield tag("line", x1=_AXIS_START, x2=_RIGHT, y1=_y(score), y2=_y(score))
        yield tag("text", f"{score:.2f}", x=_LEFT - 6, y=_y(score) + 4, text_anchor="end")
    yield tag("text", "Score", transform=f"translate(12 {_y(0.5)}) rotate(-90)")


def _value_axis(low: int, high: int, title: str) -> Iterator[Element]:
    for power in range(low, high + 1, math.ceil((high - low) / _MOST_TICKS)):
        x = _x(power, low, high)
        yield tag("line", x1=x, x2=x, y1=_TOP, y2=_BOTTOM)
        yield tag("text", f"{float(f'1e{power}'):g}", x=x, y=_BOTTOM + 22)
    yield tag("text", f"{title} (logarithmic)", x=(_AXIS_START + _RIGHT) / 2, y=_BOTTOM + 42)


def _point(row: Standing, number: int, x: float) -> Element:
    return tag(
        "g",
        tag("title", f"{row.name}: {row.score:.3f}"),
        tag("line", x1=x, x2=x, y1=_y(row.interval[0]), y2=_y(row.interval[1])),
        tag("circle", cx=x, cy=_y(row.score), r=8),
        tag("text", str(number), x=x, y=_y(row.score) + 4),
        class_="agent",
    )


def _x(power: float, low: int, high: int) -> float:
    return _AXIS_START + (_RIGHT - _AXIS_START) * (power - low) / (high - low)


def _y(score: float) -> float:
    return _BOTTOM - (_BOTTOM - _TOP) * score
