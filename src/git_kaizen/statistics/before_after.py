"""After a date against before it, allowing for how far the figure moves at other dates."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NamedTuple

from git_kaizen.statistics.drift import OtherDate, drift
from git_kaizen.statistics.estimate import Estimate
from git_kaizen.statistics.expected import Conditions, Expected, expected_change
from git_kaizen.statistics.intervals import Z
from git_kaizen.statistics.like_work import LikeWork
from git_kaizen.statistics.rows import Row, raw_rate
from git_kaizen.statistics.verdicts import ENOUGH_ROWS, Comparison, Pair, Rule, has_events, judged
from git_kaizen.text import DAY

AFTER, BEFORE = "after", "before"

# Each side is the shortest of these spans that holds enough work: a longer one drifts further.
_SPANS = (28 * DAY, 56 * DAY, 91 * DAY)
_WANTED_ROWS = 300
_MOST_DATES = 40
_TIME = attrgetter("time")


class Side(NamedTuple):
    rate: float
    rows: int


class BeforeAndAfter(NamedTuple):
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
    """The change at one date, with what was `expected` subtracted.

    `trouble` is the share of the work before the date that fared badly, twice with a control.
    """

    estimate: Estimate
    trouble: float = 0.0
    expected: Expected = Expected()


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

        before, after = _sides(self.own, moment, self.span)
        if min(len(before), len(after)) < ENOUGH_ROWS:
            return _Step(Estimate())
        groups = {AFTER: after, BEFORE: before}
        if self.control:
            groups["control"] = [*chain(*_sides(self.control, moment, self.span))]
        work = LikeWork(groups, weekly=bool(self.control), weigh=weigh)
        estimate = work.estimate(AFTER, BEFORE)._replace(drift=0.0)
        rate = estimate.rates[1]
        trouble = 1 - rate if self.rule.higher_is_better else rate
        if self.control or not (self.conditions and estimate.is_comparable):
            return _Step(estimate, trouble * (2 if self.control else 1))
        expected = expected_change(before, after, self.conditions, weigh, trouble)
        rest = estimate._replace(difference=estimate.difference - expected.total)
        return _Step(rest, trouble, expected)

    def other_dates(self, moment: float) -> Iterator[OtherDate]:
        """The nearest first. They are half a span apart, and no side reaches across the moment."""
        for halves in range(2, _MOST_DATES):
            for direction in (-1, 1):
                found = self.step(moment + direction * halves * self.span / 2).estimate
                if found.is_comparable:
                    low, high = found.interval()
                    yield OtherDate(found.difference, (high - low) / 2 / Z)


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
) -> list[BeforeAndAfter]:
    """`others` are the control, where they have like work on both sides of the moment.

    Without one, a metric that has `conditions` for its rows is set against what they predict.
    """
    pairs, details = [], []
    for rule in rows:
        own, control = sorted(rows[rule], key=_TIME), sorted(others.get(rule, ()), key=_TIME)
        before, after = _sides(own, moment, span)
        if not (before and after and (rule.decides or has_events(rule, before, after))):
            continue
        series = _Series(rule, own, control, conditions.get(rule, {}), span)
        has_enough = min(map(len, _sides(control, moment, span))) >= ENOUGH_ROWS
        if not (has_enough and (step := series.step(moment)).estimate.is_comparable):
            series = series._replace(control=[])
            step = series.step(moment)
        dates = list(islice(series.other_dates(moment), _MOST_DATES))
        usual = drift(dates, step.trouble)
        # The interval always holds the change as it was seen, so an expectation makes no winner.
        estimate = step.estimate._replace(drift=math.hypot(usual, step.expected.total / Z))
        old, new = (Side(raw_rate(side), len(side)) for side in (before, after))
        pairs.append(Pair(rule, AFTER, BEFORE, estimate, new.rate - old.rate, (new.rows, old.rows)))
        details.append((old, new, bool(series.control), usual, len(dates), step.expected))
    return [
        BeforeAndAfter(found, *more) for found, more in zip(judged(pairs), details, strict=True)
    ]


def _sides(rows: list[Row], moment: float, span: float) -> tuple[list[Row], list[Row]]:
    start, middle, end = (bisect_left(rows, moment + n * span, key=_TIME) for n in (-1, 0, 1))
    return rows[start:middle], rows[middle:end]
