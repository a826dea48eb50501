"""The page's charts. Groups differ in their dashes or their places too, never in colour alone."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import accumulate
from typing import NamedTuple

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator

from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.trends import Week
from git_kaizen.statistics.verdicts import Comparison
from git_kaizen.views import figures
from git_kaizen.views.plain import plain
from git_kaizen.views.svg import PAINT, SERIES, drawing

_DASHES = ((), (4, 1.5), (1, 1.5), (5, 1.5, 1, 1.5), (2.5, 2.5), (8, 2))
_ROW_HEIGHT = 38
_NAME_WIDTH, _PAIR_NAME_WIDTH = 24, 15
_PLOT_MARGINS = (18, 10, 24, 42)
_HALF_A_YEAR = 26
_UNKNOWN = Measurement("no_denominator")


class Pen(NamedTuple):
    """`colour` is a CSS variable of the page; `dashes` are in line widths."""

    colour: str = "rest"
    dashes: tuple[float, ...] = ()


PENS = tuple(map(Pen, SERIES, _DASHES))


def intervals(rows: Sequence[tuple[str, Pen, Measurement]], description: str) -> Markup:
    """A dot on its interval for each group, under its name. Too small a sample is drawn hollow."""
    with drawing(len(rows) * _ROW_HEIGHT + 24, (0, 16, 24, 10)) as chart:
        axes = chart.axes
        across = axes.get_yaxis_transform()
        for place, (name, pen, found) in enumerate(rows):
            flag = "" if found.status == "ok" else f" ({found.status.replace('_', ' ')})"
            figure = "nothing to measure" if found.value is None else figures.value(found) + flag
            axes.text(-0.02, place - 0.26, _label(name), transform=across)
            axes.text(1.04, place - 0.26, figure, transform=across, ha="right", c=PAINT["muted"])
            axes.axhline(place, color=PAINT["rule"], linewidth=1, zorder=1)
            if found.value is None:
                continue
            sure, colour = found.status != "too_few", PAINT[pen.colour]
            span = found.low or 0, found.high or 0
            axes.plot(span, [place] * 2, c=colour, lw=5, alpha=0.55 if sure else 0.25)
            inside = colour if sure else PAINT["card"]
            axes.plot(found.value, place, "o", c=colour, mfc=inside, ms=8, mew=1.5, clip_on=False)
        axes.set_xlim(_percent_ticks(axes.xaxis, *_range([found for _, _, found in rows])))
        axes.set(ylim=(len(rows) - 0.7, -0.7), yticks=[])
        axes.spines["bottom"].set_visible(False)
        axes.tick_params(axis="x", length=4, pad=3)
        return chart.inline(description)


def differences(rows: Sequence[Comparison], description: str) -> Markup:
    """For each pair, the gap on like work on its interval, and the raw gap as a cross."""
    with drawing(len(rows) * _ROW_HEIGHT + 24, (0, 16, 24, 10)) as chart:
        axes = chart.axes
        across, ends = axes.get_yaxis_transform(), [0.01]
        for place, found in enumerate(rows):
            a, b = (_label(plain(name), _PAIR_NAME_WIDTH) for name in (found.a, found.b))
            status = found.status.replace("_", " ")
            axes.text(-0.02, place - 0.26, f"{a} \N{MINUS SIGN} {b}", transform=across)
            axes.text(1.04, place - 0.26, status, transform=across, ha="right", c=PAINT["muted"])
            axes.axhline(place, color=PAINT["rule"], linewidth=1, zorder=1)
            axes.plot([0, 0], [place - 0.17, place + 0.17], c=PAINT["ink"], lw=1, zorder=3)
            axes.plot(found.raw_difference, place, "x", c=PAINT["muted"], ms=6, zorder=4)
            ends.append(abs(found.raw_difference))
            if found.difference is None:
                continue
            colour, span = PAINT[SERIES[0] if found.winner else "rest"], (found.low, found.high)
            axes.plot([end or 0 for end in span], [place] * 2, c=colour, lw=5, alpha=0.55)
            axes.plot(found.difference, place, "o", c=colour, ms=8)
            ends += [abs(end or 0) for end in span]
        reach = 1.08 * max(ends)
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], symmetric=True))
        axes.xaxis.set_major_formatter(FuncFormatter(_signed_points))
        axes.set(xlim=(-reach, reach), ylim=(len(rows) - 0.7, -0.7), yticks=[])
        axes.spines["bottom"].set_visible(False)
        axes.tick_params(axis="x", length=4, pad=3)
        return chart.inline(description)


def curves(lines: Sequence[tuple[Pen, list[float]]], scored_at: int, description: str) -> Markup:
    with drawing(230, (18, 12, 42, 42)) as chart:
        axes = chart.axes
        for pen, shares in lines:
            axes.plot(shares, c=PAINT[pen.colour], lw=2, dashes=pen.dashes or (None, None))
        oldest = max(len(shares) for _, shares in lines) - 1
        if scored_at <= oldest:
            axes.axvline(scored_at, color=PAINT["muted"], linewidth=0.6)
            side = "left" if scored_at < oldest / 2 else "right"
            above = axes.get_xaxis_transform()
            axes.text(scored_at, 1.03, "scored here", transform=above, ha=side, c=PAINT["muted"])
        lowest = min(0.96, *(shares[-1] for _, shares in lines))
        axes.set_ylim(_percent_ticks(axes.yaxis, lowest, 1))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 1.5, 2, 3, 5, 10]))
        axes.set(xlim=(0, oldest), xlabel="days on the branch")
        axes.grid(axis="y")
        return chart.inline(description)


def trend(weeks: Sequence[Week], metric: str, description: str) -> Markup:
    """In a long history, weeks with too few commits would drown the others: they are mere dots."""
    found = [week.metrics[metric] for week in weeks]
    crowded = len(weeks) > _HALF_A_YEAR
    thinned = crowded and sum(week.status == "ok" for week in found) > len(weeks) / 4
    main = [_UNKNOWN if thinned and week.status != "ok" else week for week in found]
    with drawing(180, _PLOT_MARGINS) as chart:
        axes, grey = chart.axes, PAINT["rest"]
        lows, highs = [week.low or 0 for week in main], [week.high or 0 for week in main]
        axes.vlines(range(len(main)), lows, highs, grey, alpha=0.3, lw=min(10, 280 / len(main)))
        axes.plot(_values(found), "o", c=grey, ms=2, mew=0, clip_on=False)
        dot = 1.5 if thinned else 2.5 if crowded else 5
        axes.plot(_values(main), "o-", c=PAINT["ink"], lw=1, ms=dot, mew=0, clip_on=False)
        axes.set_ylim(_percent_ticks(axes.yaxis, *_range(found)))
        _week_axis(axes, weeks, [metric])
        return chart.inline(description)


def volume(weeks: Sequence[Week], commits: Mapping[Pen, Counter[int]], description: str) -> Markup:
    """`commits` are by the start of their week."""
    with drawing(230, _PLOT_MARGINS) as chart:
        axes, floor = chart.axes, [0] * len(weeks)
        for pen, tally in commits.items():
            places = [n for n, week in enumerate(weeks) if tally[week.start]]
            heights, bottoms = [tally[weeks[n].start] for n in places], [floor[n] for n in places]
            gap = 0 if len(weeks) > _HALF_A_YEAR else 0.6
            axes.bar(places, heights, 0.8, bottoms, fc=PAINT[pen.colour], ec=PAINT["card"], lw=gap)
            floor = [below + tally[week.start] for below, week in zip(floor, weeks, strict=True)]
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        _week_axis(axes, weeks, list(weeks[0].metrics))
        return chart.inline(description)


def _values(found: Sequence[Measurement]) -> list[float]:
    return [math.nan if one.value is None else one.value for one in found]


def _range(found: Sequence[Measurement]) -> tuple[float, float]:
    """Holds every value. The vast interval of a tiny sample may run off the edge."""
    known = [one for one in found if one.value is not None]
    sure = [one for one in known if one.status != "too_few"] or known
    points = [one.value or 0 for one in known] + [e or 0 for m in sure for e in (m.low, m.high)]
    return min(points, default=0), max(points, default=1)


def _percent_ticks(axis: Axis, low: float, high: float) -> tuple[float, float]:
    """The result is the round range that they span."""
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(min(low, 0.99), max(high, 0.01))
    axis.set_ticks([tick for tick in ticks if -1e-9 < tick < 1 + 1e-9])
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{abs(round(share * 100, 4)):g}%"))
    return max(0, ticks[0]), min(1, ticks[-1])


def _week_axis(axes: Axes, weeks: Sequence[Week], metrics: Sequence[str]) -> None:
    young = [n for n, week in enumerate(weeks) if any(week.metrics[m].maturing for m in metrics)]
    if young:
        axes.axvspan(young[0] - 0.5, len(weeks) - 0.5, color=PAINT["young"], lw=0, zorder=0)
        axes.text(1, 1.04, "maturing", transform=axes.transAxes, ha="right", c=PAINT["muted"])
    step = math.ceil(len(weeks) / 4)
    places = range(step // 2, len(weeks) - step // 3, step)
    spelling = "%b %Y" if len(weeks) > _HALF_A_YEAR else "%b %d"
    dates = [datetime.fromtimestamp(weeks[n].start, UTC).strftime(spelling) for n in places]
    axes.set_xticks(places, dates)
    axes.set_xlim(-0.5, len(weeks) - 0.5)
    axes.grid(axis="y")


def _signed_points(difference: float, _place: int) -> str:
    points = round(100 * difference, 4)
    return f"{points:+g}" if points else "0"


def _label(name: str, most: int = _NAME_WIDTH) -> str:
    """Short enough for its half of a row, and nothing that XML forbids."""
    shown = "".join(c if c.isprintable() else "\ufffd" for c in name)
    widths = accumulate(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in shown)
    fitting = sum(width <= most for width in widths)
    return (
        shown if fitting == len(shown) else f"{shown[: fitting // 2]}…{shown[1 - fitting // 2 :]}"
    )
