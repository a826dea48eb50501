"""After a date against before it, allowing for how far the figure moves at other dates."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from operator import attrgetter
from statistics import fmean, median
from typing import NamedTuple

from git_kaizen.statistics.estimate import Estimate
from git_kaizen.statistics.intervals import Interval, Z, newcombe, student
from git_kaizen.statistics.like_work import LikeWork
from git_kaizen.statistics.rows import Row, raw_rate
from git_kaizen.statistics.verdicts import ENOUGH_ROWS, Comparison, Pair, Rule, judged
from git_kaizen.text import DAY

AFTER, BEFORE = "after", "before"

# Each side is the shortest of these spans that holds enough work: a longer one drifts further.
_SPANS = (28 * DAY, 56 * DAY, 91 * DAY)
_WANTED_ROWS = 100
_FEWEST_DATES, _MOST_DATES = 4, 40
_SHORTEST_SPAN = 3 * DAY
_MOST_TIMES_THE_MEDIAN = 9
_LEAST_TROUBLE = 0.02
_TIME = attrgetter("time")


class Side(NamedTuple):
    rate: float
    rows: int


class Change(NamedTuple):
    """One metric's comparison, and how it was made.

    `drift` is the typical change at other dates beyond chance; None if there are too few of them.
    """

    comparison: Comparison
    before: Side
    after: Side
    controlled: bool
    drift: float | None


class _Step(NamedTuple):
    """The change at one date. With a control, it is the change of the gap to the control."""

    estimate: Estimate
    gap_before: Estimate | None = None
    drift: float = 0.0
    freedom: float = math.inf

    @property
    def difference(self) -> float:
        return self.estimate.difference - (self.gap_before.difference if self.gap_before else 0)

    @property
    def overlap(self) -> float:
        return min(part.overlap for part in (self.estimate, self.gap_before) if part)

    @property
    def is_comparable(self) -> bool:
        return all(part.is_comparable for part in (self.estimate, self.gap_before) if part)

    def trouble_before(self, rule: Rule) -> float:
        """The share of the work that fared badly. The more there is, the more the figure swings."""
        rate = self.gap_before.rates[0] if self.gap_before else self.estimate.rates[1]
        return _LEAST_TROUBLE + max(0.0, 1 - rate if rule.higher_is_better else rate)

    def interval(self, z: float) -> Interval:
        around = self.estimate.interval(z)
        if earlier := self.gap_before:
            later = self.estimate.difference
            around = newcombe(later, around, earlier.difference, earlier.interval(z))
        reach = student(z, self.freedom) * self.drift
        low, high = newcombe(self.difference, around, 0, (-reach, reach))
        return max(-1.0, low), min(1.0, high)


def span_around(rows: Sequence[Row], moment: float) -> int:
    """How many seconds before and after the moment to compare."""
    for span in _SPANS:
        before = sum(moment - span <= row.time < moment for row in rows)
        if min(before, sum(moment <= row.time < moment + span for row in rows)) >= _WANTED_ROWS:
            break
    return span


def compare_around(
    rows: Mapping[Rule, Sequence[Row]],
    others: Mapping[Rule, Sequence[Row]],
    moment: float,
    span: float,
) -> list[Change]:
    """`others` are the control, where they have like work on both sides of the moment."""
    pairs, notes = [], []
    for rule in rows:
        own, control = sorted(rows[rule], key=_TIME), sorted(others.get(rule, ()), key=_TIME)
        before, after = _sides(own, moment, span)
        if not (before and after):
            continue
        if min(map(len, _sides(control, moment, span))) < ENOUGH_ROWS:
            control = []
        step = _step(own, control, moment, span)
        if control and not step.is_comparable:
            control, step = [], _step(own, [], moment, span)
        relative, freedom = _drift(rule, own, control, moment, span)
        drift = None if relative is None else relative * step.trouble_before(rule)
        step = step._replace(drift=drift or 0.0, freedom=freedom)
        old, new = (Side(raw_rate(side), len(side)) for side in (before, after))
        pairs.append(Pair(rule, AFTER, BEFORE, step, new.rate - old.rate, (new.rows, old.rows)))
        notes.append((old, new, bool(control), drift))
    return [Change(found, *note) for found, note in zip(judged(pairs), notes, strict=True)]


def _sides(rows: list[Row], moment: float, span: float) -> tuple[list[Row], list[Row]]:
    start, middle, end = (bisect_left(rows, moment + n * span, key=_TIME) for n in (-1, 0, 1))
    return rows[start:middle], rows[middle:end]


def _step(own: list[Row], control: list[Row], moment: float, span: float) -> _Step:
    before, after = _sides(own, moment, span)
    if not control:
        return _Step(_minus(after, before, same_week=False))
    theirs_before, theirs_after = _sides(control, moment, span)
    gap_before = _minus(before, theirs_before, same_week=True)
    return _Step(_minus(after, theirs_after, same_week=True), gap_before)


def _minus(a: list[Row], b: list[Row], *, same_week: bool) -> Estimate:
    if not (a and b):
        return Estimate.without_like_work()
    return LikeWork({"a": a, "b": b}, same_week=same_week).estimate("a", "b")


def _drift(
    rule: Rule, own: list[Row], control: list[Row], moment: float, span: float
) -> tuple[float | None, float]:
    """From the same comparison at the nearest other dates, with its degrees of freedom.

    A short history has no room for them, and then shorter spans stand in.
    """
    while span >= _SHORTEST_SPAN:
        # Dates half a span apart, whose sides do not reach across the moment.
        dates = [moment + side * n * span / 2 for n in range(2, _MOST_DATES) for side in (-1, 1)]
        inside = [date for date in dates if own[0].time <= date - span / 2 <= own[-1].time - span]
        tried = (_step(own, control, date, span) for date in inside[:_MOST_DATES])
        steps = [step for step in tried if step.is_comparable]
        if len(steps) >= _FEWEST_DATES:
            return _beyond_chance(rule, steps), len(steps)
        span /= 2
    return None, math.inf


def _beyond_chance(rule: Rule, steps: Sequence[_Step]) -> float:
    """The spread of the changes, less that of chance, relative to the trouble before each."""
    squares, chances = [], []
    for step in steps:
        (low, high), trouble = step.interval(Z), step.trouble_before(rule)
        squares.append((step.difference / trouble) ** 2)
        chances.append(((high - low) / 2 / Z / trouble) ** 2)
    # A project's one rewrite says little of other dates.
    most = _MOST_TIMES_THE_MEDIAN * median(squares)
    return math.sqrt(max(0.0, fmean(min(most, square) for square in squares) - median(chances)))
