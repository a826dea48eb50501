"""Which groups are compared, and what each difference supports."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress
from operator import attrgetter
from statistics import NormalDist
from typing import Literal, NamedTuple

from git_kaizen.statistics.estimate import Estimate
from git_kaizen.statistics.intervals import Z, z_for_all
from git_kaizen.statistics.rows import Row, raw_rate

Status = Literal["not_comparable", "different", "same", "unclear"]

ENOUGH_ROWS = 30
# The largest groups are all paired with each other; the next ones only with the largest.
FULLY_PAIRED, MOST_PAIRED = 6, 24
ERROR_RATE = 0.05
# The part of it that the deciding outcome gets. The guardrails share the rest.
_DECIDING_SHARE = 0.8
# The standard deviation of true gaps, as a share of the margin: 4 points of line survival.
_USUAL_GAP = 0.8


class Rule(NamedTuple):
    """How to judge one metric. A difference within `margin` is not worth acting on."""

    metric: str
    higher_is_better: bool
    margin: float
    # If not, it is a guardrail.
    decides: bool = False


Rows = Mapping[Rule, Mapping[str, Sequence[Row]]]


@dataclass(frozen=True)
class Comparison:
    """`difference` is `a` minus `b` on like work. It and its interval are None without any.

    `overlap` is the share of the smaller group's work that has like work in the other.
    `more_needed` is about how many more commits or pull requests would settle an `unclear` one.
    `chance` is that of `a` being the better. They are `linked` if they are compared through
    other work that ran beside each.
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
    chance: float | None = None
    linked: bool = False

    @property
    def ahead(self) -> str:
        """The group that is more likely the better."""
        return self.a if self.chance_of(self.a) >= 0.5 else self.b

    @property
    def reach(self) -> float:
        """The largest gap, either way, that the interval holds."""
        return max(-(self.low or 0), self.high or 0)

    def other(self, name: str) -> str:
        return self.b if name == self.a else self.a

    def chance_of(self, name: str) -> float:
        chance = 0.5 if self.chance is None else self.chance
        return chance if name == self.a else 1 - chance


class Pair(NamedTuple):
    """A difference that awaits its verdict. `rows` counts those of each group."""

    rule: Rule
    a: str
    b: str
    estimate: Estimate
    raw_difference: float
    rows: tuple[int, int]


def compare_groups(rows: Rows, never: Container[str] = ()) -> list[Comparison]:
    """Pair the groups that have enough rows, but for those that are `never` compared."""
    pairs = []
    for rule, groups in rows.items():
        names = [name for name in _largest(groups) if name not in never]
        wanted = [*combinations(names[:FULLY_PAIRED], 2)]
        wanted += [(names[0], name) for name in names[FULLY_PAIRED:]]
        pairs += _estimated(rule, groups, wanted)
    return judged(pairs)


def compare_pair(rows: Rows, a: str, b: str, least_rows: int = 0) -> list[Comparison]:
    """`a` minus `b`, on each metric for which both have rows. Too few are not comparable."""
    both = {rule: groups for rule, groups in rows.items() if groups.get(a) and groups.get(b)}
    pairs = [pair for rule in both for pair in _estimated(rule, both[rule], [(a, b)])]
    return judged(pairs, least_rows)


def judged(pairs: Sequence[Pair], least_rows: int = ENOUGH_ROWS) -> list[Comparison]:
    """The intervals hold all together 95% of the time."""
    tested = [pair.estimate.is_comparable and min(pair.rows) >= least_rows for pair in pairs]
    deciding = [pair for pair in compress(pairs, tested) if pair.rule.decides]
    guardrails, z = sum(tested) - len(deciding), {}
    share = _DECIDING_SHARE if deciding and guardrails else 1 if deciding else 0
    if deciding:
        groups = {name for pair in deciding for name in (pair.a, pair.b)}
        z[True] = z_for_all(ERROR_RATE * share, len(deciding), len(groups))
    if guardrails:
        z[False] = z_for_all(ERROR_RATE * (1 - share), guardrails)
    return [
        _verdict(pair, z[pair.rule.decides]) if is_tested else _untested(pair)
        for pair, is_tested in zip(pairs, tested, strict=True)
    ]


def has_events(rule: Rule, *groups: Sequence[Row]) -> bool:
    """Whether anything went wrong in any of them, without which a guardrail has nothing to say."""
    if rule.higher_is_better:
        return any(row.hits < row.trials for rows in groups for row in rows)
    return any(any(map(attrgetter("hits"), rows)) for rows in groups)


def _largest(groups: Mapping[str, Sequence[Row]]) -> list[str]:
    enough = [name for name in groups if len(groups[name]) >= ENOUGH_ROWS]
    return sorted(enough, key=lambda name: (-len(groups[name]), name))[:MOST_PAIRED]


def _estimated(
    rule: Rule, groups: Mapping[str, Sequence[Row]], wanted: Sequence[tuple[str, str]]
) -> list[Pair]:
    wanted = [(a, b) for a, b in wanted if rule.decides or has_events(rule, groups[a], groups[b])]
    if not wanted:
        return []
    # numpy takes a tenth of a second to load, which only a comparison should pay.
    from git_kaizen.statistics.like_work import LikeWork

    paired = dict.fromkeys(name for pair in wanted for name in pair)
    work = LikeWork(groups, dict.fromkeys(_largest(groups)) | paired)
    raw = {name: raw_rate(groups[name]) for name in paired}
    return [
        Pair(rule, a, b, work.estimate(a, b), raw[a] - raw[b], (len(groups[a]), len(groups[b])))
        for a, b in wanted
    ]


def _untested(pair: Pair) -> Comparison:
    rule, a, b, estimate, raw, _ = pair
    return Comparison(rule.metric, a, b, None, None, None, raw, estimate.overlap, "not_comparable")


def _verdict(pair: Pair, z: float) -> Comparison:
    rule, a, b, estimate, _, rows = pair
    difference = estimate.difference
    low, high = estimate.interval(z)
    found = replace(_untested(pair), difference=difference, low=low, high=high)
    found = replace(found, chance=_chance(rule, estimate), linked=estimate.linked)
    if low > 0 or high < 0:
        winner = a if (difference > 0) == rule.higher_is_better else b
        return replace(found, status="different", winner=winner)
    if max(-low, high) <= rule.margin:
        return replace(found, status="same")
    more = _more_needed(rule, difference, low, high, sum(rows))
    return replace(found, status="unclear", more_needed=more)


def _chance(rule: Rule, estimate: Estimate) -> float:
    """That the first is the better, given that true gaps are mostly small."""
    difference, (low, high) = estimate.difference, estimate.interval(Z)
    error = (difference - low if difference > 0 else high - difference) / Z
    # A gap that even a wide interval shows is not a usual one.
    usual = max(_USUAL_GAP * rule.margin, 0.9 * error)
    score = difference / error * usual / math.hypot(usual, error) if error else 0.0
    return NormalDist().cdf(score if rule.higher_is_better else -score)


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
