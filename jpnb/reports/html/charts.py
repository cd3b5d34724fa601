"""The geometry of line charts, which the `line_chart` macro draws as SVG.

Places are percentages of the plot, so a chart fits any width while its text keeps its size.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from jpnb.reports.html.render import shown

MOST_TICKS = 6
# The share of an axis that stays empty at each end, so that no point sits on the frame.
MARGIN = 0.04


class Point(NamedTuple):
    x: float
    y: float
    low: float | None = None
    """With `high`, the ends of an error bar."""
    high: float | None = None
    note: str = ""
    """A further line for the tooltip."""
    marked: bool = False
    """Whether the point gets a ring."""
    key: str = ""
    """If given, the point can be chosen, and the script's `onPointChosen` is told this."""


class Series(NamedTuple):
    name: str
    points: Sequence[Point]
    guide: bool = False
    """A baseline or a diagonal: grey, dashed, and with no dots."""


class Axis(NamedTuple):
    title: str
    spec: str = ",g"
    """How a tooltip formats values, such as ".1%". A final "%" also makes the ticks percentages."""
    log: bool = False
    limits: tuple[float, float] | None = None
    """By default, just what the points need."""
    ticks: Sequence[float] | None = None
    square_root: bool = False
    """Whether to give small values more room. Unlike a logarithm, this has a place for zero."""


class Scale:
    """An axis that is fitted to its values."""

    def __init__(self, axis: Axis, values: Sequence[float]) -> None:
        self.axis = axis
        self.low, self.high = axis.limits or (min(values, default=1), max(values, default=1))
        if math.isclose(self.low, self.high):
            room = abs(self.low) * (0.5 if axis.log else 0.02) or 0.02
            self.low, self.high = self.low - room, self.high + room
            if axis.spec.endswith("%"):
                self.low, self.high = max(self.low, 0), min(self.high, max(1, self.high - room))

    def holds(self, value: float) -> bool:
        return self.low - 1e-9 <= value <= self.high + 1e-9

    def place(self, value: float) -> float:
        """From 0 to 100. A value past the limits stands at the edge."""
        warp = math.log if self.axis.log else math.sqrt if self.axis.square_root else float
        value, low, high = map(warp, (min(max(value, self.low), self.high), self.low, self.high))
        return round(100 * (MARGIN + (1 - 2 * MARGIN) * (value - low) / (high - low)), 2)

    def ticks(self) -> list[tuple[float, str]]:
        values = self.axis.ticks or (self.log_ticks() if self.axis.log else self.even_ticks())
        percent = self.axis.spec.endswith("%")
        return [
            (self.place(each), f"{100 * each:g}%" if percent else shown(each, ",.10g"))
            for each in values
            if self.holds(each)
        ]

    def even_ticks(self) -> list[float]:
        least = (self.high - self.low) / MOST_TICKS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        first, last = math.floor(self.low / step), math.ceil(self.high / step)
        return [step * count for count in range(first, last + 1)]

    def log_ticks(self) -> list[float]:
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        for factors in ((1, 2, 5), (1, 3), (1,)):
            values = [f * 10.0**p for p in powers for f in factors if self.holds(f * 10.0**p)]
            if len(values) <= MOST_TICKS:
                break
        return values if len(values) > 1 else self.even_ticks()


@dataclass(frozen=True)
class LineChart:
    """Lines with error bars. A point that has no place, such as NaN, is left out.

    >>> points = [Point(10, 0.8, 0.7, 0.9), Point(1000, 0.9, 0.85, 0.95)]
    >>> chart = LineChart(Axis("terms", log=True), Axis("accuracy", ".1%"), [Series("a", points)])
    >>> chart.scales()[0].ticks()[::2]
    [(4.0, '10'), (50.0, '100'), (96.0, '1,000')]
    """

    x: Axis
    y: Axis
    series: Sequence[Series]

    def drawable(self, series: Series) -> list[Point]:
        return [each for each in series.points if fits(each.x, self.x) and fits(each.y, self.y)]

    def scales(self) -> tuple[Scale, Scale]:
        points = [point for series in self.series for point in self.drawable(series)]
        heights = [y for p in points for y in (p.y, p.low, p.high) if y is not None]
        return (
            Scale(self.x, [point.x for point in points]),
            Scale(self.y, [y for y in heights if fits(y, self.y)]),
        )


def fits(value: float, axis: Axis) -> bool:
    return math.isfinite(value) and (value > 0 or not axis.log)
