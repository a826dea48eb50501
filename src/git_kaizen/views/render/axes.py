"""The axes of charts: round ticks, and each value's place as a percentage of the drawing."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from git_kaizen.views.document import PlottedValue, RowChart, Series, TimeChart

_MOST_STEPS = 5
_CROWDED_STEPS = 26
# A smaller range would make a trifle look like a slope or a gap.
_SMALLEST_RANGE = 0.01


class Axis(NamedTuple):
    """`start` is at the left or at the top. `ticks` are the labels by their values."""

    start: float
    end: float
    ticks: dict[float, str]

    def place(self, value: float) -> float:
        """What lies beyond an end is drawn at that end."""
        return round(100 * min(1, max(0, (value - self.start) / (self.end - self.start))), 2)


def row_axis(chart: RowChart) -> Axis:
    estimates = [row.estimate for row in chart.rows]
    if chart.form == "bars":
        return Axis(0, 1, {})
    if chart.form == "dots":
        return _share_axis(estimates)
    crosses = [row.cross for row in chart.rows if row.cross is not None]
    reach = 1.08 * max([_SMALLEST_RANGE, *map(abs, _extent(estimates) + crosses)])
    ticks = [tick for tick in _ticks(-reach, reach) if abs(tick) <= reach]
    return Axis(-reach, reach, {tick: f"{100 * tick:+g}" if tick else "0" for tick in ticks})


def time_axis(chart: TimeChart) -> Axis:
    """Curves run from edge to edge; a dot or a stack stands in the middle of its step."""
    last = max(len(series.estimates) for series in chart.series) - 1
    margin = 0 if chart.form == "curves" and last else 0.5
    return Axis(-margin, last + margin, dict(chart.labels.items()))


def value_axis(chart: TimeChart) -> Axis:
    """The highest value is at the top."""
    if chart.form == "stacks":
        highest = max([_MOST_STEPS, *(top for *_, top in stacked(chart))])
        ticks = _ticks(0, highest)
        return Axis(ticks[-1], 0, {tick: f"{tick:,.0f}" for tick in ticks})
    low, high, labels = _share_axis(one for series in chart.series for one in series.estimates)
    return Axis(high, low, labels)


def stacked(chart: TimeChart) -> Iterator[tuple[Series, int, float, float]]:
    """Each piece of each stack: its series, its step, its bottom and its top."""
    tops: dict[int, float] = {}
    for series in chart.series:
        for step, estimate in enumerate(series.estimates):
            if estimate.value:
                bottom = tops.get(step, 0)
                tops[step] = bottom + estimate.value
                yield series, step, bottom, tops[step]


def prominent(series: Series) -> list[bool]:
    """In a long series with enough sure values, the unsure ones would drown them."""
    known = [one.value is not None for one in series.estimates]
    sure = [one.value is not None and one.is_sure for one in series.estimates]
    return sure if len(sure) > _CROWDED_STEPS and sum(sure) > len(sure) / 4 else known


def path(series: Series, across: Axis, down: Axis) -> str:
    """SVG path data through the prominent values. It breaks off at the others."""
    points = [
        f"{across.place(step)},{down.place(one.value or 0)}" if is_drawn else ""
        for step, (one, is_drawn) in enumerate(
            zip(series.estimates, prominent(series), strict=True)
        )
    ]
    return "".join(f"M{' '.join(run)}" for is_known, run in groupby(points, bool) if is_known)


def _share_axis(estimates: Iterable[PlottedValue]) -> Axis:
    extent = _extent(list(estimates)) or [0, 1]
    low = max(0, min(*extent, max(extent) - _SMALLEST_RANGE))
    ticks = _ticks(low, min(1, max(*extent, low + _SMALLEST_RANGE)))
    return Axis(ticks[0], ticks[-1], {tick: f"{100 * tick:g}%" for tick in ticks})


def _extent(estimates: list[PlottedValue]) -> list[float]:
    """Every value, but not the vast interval of a tiny sample, which may run off the edge."""
    known = [one for one in estimates if one.value is not None]
    sure = [one for one in known if one.is_sure] or known
    numbers = [one.value for one in known] + [end for one in sure for end in (one.low, one.high)]
    return [number for number in numbers if number is not None]


def _ticks(low: float, high: float) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, from `low` or less to `high` or more."""
    least = (high - low) / _MOST_STEPS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(n * power for n in (1, 2, 5, 10) if round(n * power / least, 6) >= 1)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return [round(n * step, 10) for n in range(first, last + 1)]
