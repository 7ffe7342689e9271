"""How far a figure is from what earlier weeks lead one to expect.

The usual level follows the trend, and leaves earlier outliers out. The spread around it has two parts: the chance
that is in any count or rate, which is known from its size, and what the history shows beyond that. These are
estimates, so they are floats. No figure that is reported as the measure's own passes through here.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean, median
from typing import TYPE_CHECKING, NamedTuple

from config.measures import Measure
from jobs.alerts.comparable import Comparison
from jobs.reports.period import Interval

if TYPE_CHECKING:
    from jobs.reports.data.dataset import Cell

# In standard deviations of the forecast.
UNUSUAL = 3.0
FEWEST_WEEKS = 4
_OUTLIER, _LEAST_SPREAD, _ROUGH_SPREAD = 3.5, 0.02, 0.1
# The median of a squared standard normal deviation.
_MEDIAN_SQUARE = 0.455
# Anscombe's constant, with which the root of a small count is near enough to normal.
_SHIFT = 3 / 8


class Expectation(NamedTuple):
    usual: float
    # Standard deviations above it, or below if negative.
    score: float


class _Point(NamedTuple):
    days_ago: int
    value: float
    # What a rate is a share of.
    whole: float = 1


@dataclass(frozen=True)
class _Noise:
    is_counted: bool
    is_rate: bool
    # Figures that can be zero or less are compared by their difference, in this unit, and not by their quotient.
    unit: float | None
    # The variance beyond chance, as a share of the level.
    excess: float = 0

    def deviation(self, point: _Point, usual: float) -> float:
        if self.unit:
            return (point.value - usual) / self.unit
        shift = _SHIFT / point.whole if self.is_counted else 0
        return 2 * (math.sqrt((max(point.value, 0) + shift) / (usual + shift)) - 1)

    def chance(self, point: _Point, usual: float) -> float:
        """The variance of that deviation, if nothing but chance moved it."""
        return 1 / (usual * point.whole + _SHIFT) if self.is_counted else 0

    def score(self, point: _Point, usual: float) -> float:
        return self.deviation(point, usual) / math.sqrt(self.chance(point, usual) + max(self.excess, _LEAST_SPREAD**2))


def expectation(
    measure: Measure, cell: "Cell", comparisons: Sequence[Comparison], cell_in: Callable[[Interval], "Cell | None"]
) -> Expectation | None:
    """None if there is too little history. `cell_in` gives the same group in an earlier window."""
    now = _point(0, cell)
    series = [
        [_point(days, then) for days, interval in one.earlier.items() if (then := cell_in(interval))]
        for one in comparisons
    ]
    if len(series[0]) < FEWEST_WEEKS:
        return None
    series = [points for points in series if len(points) >= FEWEST_WEEKS]
    noise = _noise_of(measure, now, series)
    # Of a rate of success, it is the failures that are counted.
    if noise.is_rate and median(point.value for point in series[0]) > 0.5:
        flipped = [[point._replace(value=1 - point.value) for point in points] for points in series]
        found = _expected(now._replace(value=1 - now.value), flipped, noise, is_rough=comparisons[0].is_rough)
        return Expectation(1 - found.usual, -found.score)
    return _expected(now, series, noise, is_rough=comparisons[0].is_rough)


def _point(days_ago: int, cell: "Cell") -> _Point:
    return _Point(days_ago, float(cell.value or 0), abs(float(cell.whole or 1)))


def _noise_of(measure: Measure, now: _Point, series: list[list[_Point]]) -> _Noise:
    points = [now, *(point for points in series for point in points)]
    counts = [point.value * point.whole for point in points]
    is_whole = all(count >= 0 and math.isclose(count, round(count), abs_tol=1e-6) for count in counts)
    is_rate = measure.kind == "ratio" and is_whole and all(0 <= point.value <= 1 <= point.whole for point in points)
    if is_rate or (measure.kind in ("count", "distinct", "sum") and is_whole):
        return _Noise(is_counted=True, is_rate=is_rate, unit=None)
    has_sign = any(point.value < 0 for point in points[1:])
    is_mostly_zero = any(median(point.value for point in points) <= 0 for points in series)
    unit = fmean(abs(point.value) for point in points[1:]) or abs(now.value) or 1
    return _Noise(is_counted=False, is_rate=False, unit=unit if has_sign or is_mostly_zero else None)


def _expected(now: _Point, series: list[list[_Point]], noise: _Noise, *, is_rough: bool) -> Expectation:
    growth = _growth(series, noise)
    series = [[_brought_forward(point, growth, noise) for point in points] for points in series]
    # Medians first, which no outlier moves. Then means of the rest, which waste less of a short history.
    medians = [median(point.value for point in points) for points in series]
    rough = replace(noise, excess=_excess(series, medians, noise, lambda squares: median(squares) / _MEDIAN_SQUARE))
    series = [
        [point for point in points if abs(rough.score(point, level)) < _OUTLIER] or points
        for points, level in zip(series, medians, strict=True)
    ]
    levels = [fmean([point.value for point in points], [point.whole for point in points]) for points in series]
    if not (noise.is_counted or noise.unit):
        levels = [level or fallback for level, fallback in zip(levels, medians, strict=True)]
    excess = _excess(series, levels, noise, fmean)
    if is_rough:
        excess = max(excess, _excess(series[:1], levels[:1], noise, fmean)) + _ROUGH_SPREAD**2
    # The level and the trend are themselves only estimates.
    doubt = math.sqrt(1 + 3 / len(series[0]))
    return Expectation(levels[0], replace(noise, excess=excess).score(now, levels[0]) / doubt)


def _growth(series: list[list[_Point]], noise: _Noise) -> float:
    """For each day: the median of the slopes between pairs (Theil and Sen), with far pairs counting for more."""
    slopes = []
    for points in series:
        for later, earlier in combinations(points, 2):
            days = earlier.days_ago - later.days_ago
            if noise.unit:
                slopes += [(later.value - earlier.value) / days] * math.ceil(days / 7)
            elif later.value > 0 and earlier.value > 0:
                slopes += [math.log(later.value / earlier.value) / days] * math.ceil(days / 7)
    return median(slopes) if slopes else 0


def _brought_forward(point: _Point, growth: float, noise: _Noise) -> _Point:
    change = growth * point.days_ago
    # No trend is believed beyond a twentyfold change.
    return point._replace(value=point.value + change if noise.unit else point.value * math.exp(min(max(change, -3), 3)))


def _excess(
    series: list[list[_Point]], levels: list[float], noise: _Noise, average: Callable[[list[float]], float]
) -> float:
    squares, chances = [], []
    for points, level in zip(series, levels, strict=True):
        # A level and a slope were fitted to these very points, which makes them look closer than a new one is.
        correction = len(points) / max(len(points) - 2, 1)
        squares += [noise.deviation(point, level) ** 2 * correction for point in points]
        chances += [noise.chance(point, level) for point in points]
    return max(average(squares) - median(chances), 0)
