"""After a date against before it, allowing for how far the figure moves at other dates."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from git_kaizen.statistics.drift import OtherDate, drift
from git_kaizen.statistics.estimate import Estimate
from git_kaizen.statistics.expected import Conditions, Expected, expected_change
from git_kaizen.statistics.intervals import Interval, Z, newcombe
from git_kaizen.statistics.like_work import LikeWork
from git_kaizen.statistics.rows import Row, raw_rate
from git_kaizen.statistics.verdicts import ENOUGH_ROWS, Comparison, Pair, Rule, judged
from git_kaizen.text import DAY

AFTER, BEFORE = "after", "before"
# The share of arbitrary dates at which any metric may name a winner.
ERROR_RATE = 0.1
# The first metric has most of it, since rare events seldom show a change within weeks.
_FIRST_SHARE = 0.75

# Each side is the shortest of these spans that holds enough work: a longer one drifts further.
_SPANS = (28 * DAY, 56 * DAY, 91 * DAY)
_WANTED_ROWS = 300
_MOST_DATES = 40
# An expected change may be wrong by this share of itself.
_DOUBT_IN_EXPECTED = 0.7
_TIME = attrgetter("time")


class Side(NamedTuple):
    rate: float
    rows: int


class Change(NamedTuple):
    """One metric's comparison, and how it was made.

    `drift` is the typical change beyond chance, as seen at `other_dates` and in other histories.
    `expected` is already subtracted from the comparison's difference.
    """

    comparison: Comparison
    before: Side
    after: Side
    controlled: bool
    drift: float
    other_dates: int
    expected: Expected


class _Step(NamedTuple):
    """The change at one date. With a control, it is the change of the gap to the control."""

    estimate: Estimate
    # The share of the work before the date that fared badly, plus that of any control.
    trouble: float
    gap_before: Estimate | None = None
    expected: Expected = Expected()
    drift: float = 0.0

    @property
    def difference(self) -> float:
        anyway = self.gap_before.difference if self.gap_before else self.expected.total
        return self.estimate.difference - anyway

    @property
    def overlap(self) -> float:
        return min(part.overlap for part in (self.estimate, self.gap_before) if part)

    @property
    def fewest_matched(self) -> int:
        return min(min(part.matched) for part in (self.estimate, self.gap_before) if part)

    @property
    def is_comparable(self) -> bool:
        return all(part.is_comparable for part in (self.estimate, self.gap_before) if part)

    def interval(self, z: float) -> Interval:
        reach = math.hypot(z * self.drift, _DOUBT_IN_EXPECTED * self.expected.total)
        low, high = newcombe(self.difference, self.by_chance(z), 0, (-reach, reach))
        # It always holds the change as it was seen, so an expectation makes no winner by itself.
        seen = self.difference + self.expected.total
        return max(-1.0, min(low, seen)), min(1.0, max(high, seen))

    def by_chance(self, z: float) -> Interval:
        low, high = self.estimate.interval(z)
        if earlier := self.gap_before:
            later = self.estimate.difference
            return newcombe(later, (low, high), earlier.difference, earlier.interval(z))
        return low - self.expected.total, high - self.expected.total


class _Series(NamedTuple):
    """One metric's rows in the order of time. `control` and `conditions` may be empty."""

    rule: Rule
    own: list[Row]
    control: list[Row]
    conditions: Mapping[str, Conditions]
    span: float

    def step(self, moment: float) -> _Step:
        def weigh(time: Any) -> Any:
            """The nearer that work is to the date, the less else has changed in between."""
            return 1 - abs(time - moment) / (self.span + 1)

        def minus(a: list[Row], b: list[Row]) -> Estimate:
            if not (a and b):
                return Estimate.without_like_work()
            work = LikeWork({"a": a, "b": b}, same_week=bool(self.control), weigh=weigh)
            return work.estimate("a", "b")

        before, after = _sides(self.own, moment, self.span)
        if self.control:
            theirs_before, theirs_after = _sides(self.control, moment, self.span)
            gap = minus(before, theirs_before)
            # Either side of a gap can drift.
            return _Step(minus(after, theirs_after), sum(map(self._trouble, gap.rates)), gap)
        estimate = minus(after, before)
        step = _Step(estimate, self._trouble(estimate.rates[1]))
        if not (self.conditions and step.is_comparable):
            return step
        expected = expected_change(before, after, self.conditions, weigh, step.trouble)
        return step._replace(expected=expected)

    def other_dates(self, moment: float) -> Iterator[OtherDate]:
        """The nearest first. They are half a span apart, and no side reaches across the moment."""
        for halves in range(2, _MOST_DATES):
            for direction in (-1, 1):
                step = self.step(moment + direction * halves * self.span / 2)
                if step.is_comparable and step.fewest_matched >= ENOUGH_ROWS:
                    low, high = step.by_chance(Z)
                    yield OtherDate(step.difference, (high - low) / 2 / Z)

    def _trouble(self, rate: float) -> float:
        return min(1.0, max(0.0, 1 - rate if self.rule.higher_is_better else rate))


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
    conditions: Mapping[Rule, Mapping[str, Conditions]],
    moment: float,
    span: float,
) -> list[Change]:
    """`others` are the control, where they have like work on both sides of the moment.

    Without one, a metric that has `conditions` for its rows is set against what they predict.
    """
    changes = []
    for number, rule in enumerate(rows):
        own, control = sorted(rows[rule], key=_TIME), sorted(others.get(rule, ()), key=_TIME)
        before, after = _sides(own, moment, span)
        if not (before and after):
            continue
        series = _Series(rule, own, control, conditions.get(rule, {}), span)
        has_enough = min(map(len, _sides(control, moment, span))) >= ENOUGH_ROWS
        if not (has_enough and series.step(moment).is_comparable):
            series = series._replace(control=[])
        step, dates = series.step(moment), list(islice(series.other_dates(moment), _MOST_DATES))
        step = step._replace(drift=drift(dates, step.trouble))
        old, new = (Side(raw_rate(side), len(side)) for side in (before, after))
        pair = Pair(rule, AFTER, BEFORE, step, new.rate - old.rate, (new.rows, old.rows))
        share = (1 - _FIRST_SHARE) / (len(rows) - 1) if number else _FIRST_SHARE
        (found,) = judged([pair], error_rate=share * ERROR_RATE)
        controlled = bool(series.control)
        changes.append(Change(found, old, new, controlled, step.drift, len(dates), step.expected))
    return changes


def _sides(rows: list[Row], moment: float, span: float) -> tuple[list[Row], list[Row]]:
    start, middle, end = (bisect_left(rows, moment + n * span, key=_TIME) for n in (-1, 0, 1))
    return rows[start:middle], rows[middle:end]
