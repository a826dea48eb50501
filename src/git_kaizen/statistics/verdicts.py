"""Which groups are compared, and what each difference supports."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress
from statistics import NormalDist
from typing import Literal, NamedTuple, Protocol

from git_kaizen.statistics.intervals import Interval
from git_kaizen.statistics.rows import Row, raw_rate

Status = Literal["not_comparable", "different", "same", "unclear"]

ENOUGH_ROWS = 30
# The largest groups are all paired with each other; the next ones only with the largest.
FULLY_PAIRED, MOST_PAIRED = 6, 24
_ERROR_RATE = 0.05


class Rule(NamedTuple):
    """How to judge one metric. A difference within `margin` is not worth acting on."""

    metric: str
    higher_is_better: bool
    margin: float
    # Its part of the 5% of false winners that all comparisons share, against the others' parts.
    priority: float = 1.0


@dataclass(frozen=True)
class Comparison:
    """`difference` is `a` minus `b` on like work. It and its interval are None without any.

    `overlap` is the share of the smaller group's work that has like work in the other.
    `more_needed` is about how many more commits or pull requests would settle an `unclear` one.
    """

    metric: str
    a: str
    b: str
    difference: float | None
    low: float | None
    high: float | None
    raw_difference: float
    overlap: float
    status: Status
    winner: str | None = None
    more_needed: int | None = None


class Estimated(Protocol):
    @property
    def difference(self) -> float: ...
    @property
    def overlap(self) -> float: ...
    @property
    def is_comparable(self) -> bool: ...
    def interval(self, z: float) -> Interval: ...


class Pair(NamedTuple):
    """A difference that awaits its verdict. `rows` counts those of each group."""

    rule: Rule
    a: str
    b: str
    estimate: Estimated
    raw_difference: float
    rows: tuple[int, int]


def compare_groups(rows: Mapping[Rule, Mapping[str, Sequence[Row]]]) -> list[Comparison]:
    """Pair the groups that have enough rows. The intervals hold all together, 95% of the time."""
    pairs = []
    for rule, groups in rows.items():
        enough = [name for name in groups if len(groups[name]) >= ENOUGH_ROWS]
        names = sorted(enough, key=lambda name: (-len(groups[name]), name))[:MOST_PAIRED]
        wanted = [*combinations(names[:FULLY_PAIRED], 2)]
        wanted += [(names[0], name) for name in names[FULLY_PAIRED:]]
        pairs += _estimated(rule, groups, wanted)
    return judged(pairs)


def compare_pair(
    rows: Mapping[Rule, Mapping[str, Sequence[Row]]], a: str, b: str, least_rows: int = 0
) -> list[Comparison]:
    """`a` minus `b`, on each metric for which both have rows. Too few are not comparable."""
    both = {rule: groups for rule, groups in rows.items() if groups.get(a) and groups.get(b)}
    pairs = [pair for rule in both for pair in _estimated(rule, both[rule], [(a, b)])]
    return judged(pairs, least_rows)


def judged(
    pairs: Sequence[Pair], least_rows: int = ENOUGH_ROWS, error_rate: float = _ERROR_RATE
) -> list[Comparison]:
    """The pairs share the `error_rate` of false winners, by Bonferroni's rule with weights."""
    # Whether two groups are comparable does not depend on their outcomes, so only those count.
    tested = [pair.estimate.is_comparable and min(pair.rows) >= least_rows for pair in pairs]
    parts = sum(pair.rule.priority for pair in compress(pairs, tested))
    return [
        _verdict(pair, error_rate * pair.rule.priority / parts) if is_tested else _untested(pair)
        for pair, is_tested in zip(pairs, tested, strict=True)
    ]


def _estimated(
    rule: Rule, groups: Mapping[str, Sequence[Row]], wanted: Sequence[tuple[str, str]]
) -> list[Pair]:
    if not wanted:
        return []
    # numpy takes a tenth of a second to load, which only a comparison should pay.
    from git_kaizen.statistics.like_work import LikeWork

    paired = {name: groups[name] for pair in wanted for name in pair}
    work, raw = LikeWork(paired), {name: raw_rate(rows) for name, rows in paired.items()}
    return [
        Pair(rule, a, b, work.estimate(a, b), raw[a] - raw[b], (len(groups[a]), len(groups[b])))
        for a, b in wanted
    ]


def _untested(pair: Pair) -> Comparison:
    rule, a, b, estimate, raw, _ = pair
    return Comparison(rule.metric, a, b, None, None, None, raw, estimate.overlap, "not_comparable")


def _verdict(pair: Pair, error_rate: float) -> Comparison:
    rule, a, b, estimate, _, rows = pair
    difference = estimate.difference
    low, high = estimate.interval(NormalDist().inv_cdf(1 - error_rate / 2))
    found = replace(_untested(pair), difference=difference, low=low, high=high)
    if low > 0 or high < 0:
        winner = a if (difference > 0) == rule.higher_is_better else b
        return replace(found, status="different", winner=winner)
    if max(-low, high) <= rule.margin:
        return replace(found, status="same")
    more = _more_needed(rule, difference, low, high, sum(rows))
    return replace(found, status="unclear", more_needed=more)


def _more_needed(rule: Rule, difference: float, low: float, high: float, rows: int) -> int:
    """Until the interval leaves zero or fits the margin. It narrows with the root of the work."""
    gap = abs(difference)
    inward, outward = difference - low, high - difference
    if difference < 0:
        inward, outward = outward, inward
    narrowing = inward / gap if gap else math.inf
    if gap < rule.margin:
        fitting = max(outward / (rule.margin - gap), inward / (rule.margin + gap))
        narrowing = min(narrowing, fitting)
    more = max(1, math.ceil(rows * (narrowing**2 - 1)))
    return round(more, 2 - len(str(more)))
