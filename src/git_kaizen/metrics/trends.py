"""How work fares as it ages, how that changed from week to week, and where it was undone."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.metrics.catalogue import history_metrics
from git_kaizen.metrics.dimensions import week_start
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.work import Work
from git_kaizen.text import DAY

WEEK = 7 * DAY
# A curve ends where fewer commits than this are old enough to say more.
_FEWEST_COMMITS = 10


def survival_curve(work: Iterable[Work], as_of: float, days: int) -> list[float]:
    """The Kaplan-Meier estimate of the share of lines left at 0, 1, 2 ... days of age.

    A line that is still young, or that its own session replaced, is at risk only as long as it
    was watched. Counting it as alive for ever would flatter recent work.
    """
    removed: Counter[float] = Counter()
    gone: Counter[float] = Counter()
    ages = []
    for commit, lines in ((item.commit, item.lines) for item in work if item.lines.added):
        ages.append(as_of - commit.landed)
        for after, count, counts in lines.departures:
            gone[after] += count
            removed[after] += count if counts else 0
        gone[ages[-1]] += max(0, lines.added - sum(count for _, count, _ in lines.departures))
    if len(ages) < _FEWEST_COMMITS:
        return []
    last_day = min(days, int(sorted(ages)[-_FEWEST_COMMITS] // DAY))
    curve, share, at_risk = [1.0], 1.0, gone.total()
    moments = sorted(gone, reverse=True)
    for day in range(1, last_day + 1):
        while moments and moments[-1] <= day * DAY:
            age = moments.pop()
            share *= 1 - removed[age] / at_risk if at_risk else 1
            at_risk -= gone[age]
        curve.append(share)
    return curve


@dataclass(frozen=True)
class Week:
    """`start` is its Monday, in UTC. `metrics` are those that history witnesses."""

    start: int
    work: list[Work]
    metrics: dict[str, Measurement]


def weeks(whole: Slice, most: int) -> list[Week]:
    """The latest weeks, oldest first, with the empty ones between them."""
    by_start: defaultdict[int, list[Work]] = defaultdict(list)
    for item in whole.work:
        by_start[week_start(item.commit.time)].append(item)
    starts = range(min(by_start), max(by_start) + 1, WEEK) if by_start else range(0)
    parts = {
        start: Slice(whole.analyses, by_start[start], cut_from=whole) for start in starts[-most:]
    }
    return [
        Week(
            start,
            part.work,
            {metric.name: metric.compute(part, False) for metric in history_metrics()},
        )
        for start, part in parts.items()
    ]


class UndonePath(NamedTuple):
    """Of the `commits` that changed the path, `undone` had that change undone, and it counted."""

    path: str
    undone: int
    commits: int


def undone_paths(work: Iterable[Work]) -> list[UndonePath]:
    changed: Counter[str] = Counter()
    undone: Counter[str] = Counter()
    for item in work:
        hit = {path for undo in item.undos if undo.status == "counted" for path in undo.paths}
        undone.update(hit)
        changed.update({*item.paths, *hit})
    return [UndonePath(path, count, changed[path]) for path, count in undone.items()]
