"""Ranking groups, and saying no more about their differences than the intervals support."""

from __future__ import annotations

import math
from collections.abc import Mapping

from git_kaizen.attribution.author import BOT, UNKNOWN
from git_kaizen.metrics.catalogue import history_metrics
from git_kaizen.metrics.measurement import ENOUGH, Measurement
from git_kaizen.metrics.metric import Metric

# Group to metric to its measurement on matured work.
Matured = Mapping[str, Mapping[str, Measurement]]

_CAVEAT = "agents get different tasks, so this is not a controlled trial."
_MOST_NAMED = 3
_HOPELESS = 100


def rank(groups: Matured) -> list[str]:
    """Those with enough matured work by the metric that ranks, then the others as they came."""

    def place(name: str) -> float:
        found = groups[name][history_metrics()[0].name]
        return -(found.value or 0) if found.status == "ok" else 1

    return sorted(groups, key=place)


def finding(groups: Matured) -> str:
    """`groups` come ranked. A difference is supported where two intervals do not overlap."""
    working = {name: metrics for name, metrics in groups.items() if _has_work(metrics)}
    rivals = {name: metrics for name, metrics in working.items() if name not in (BOT, UNKNOWN)}
    supported = [text for metric in _compared() if (text := _clearest(rivals, metric))]
    if supported:
        return f"On matured work, {', and '.join(supported)}; {_CAVEAT}"
    if not working:
        return "No commit in this window can be scored, so there is nothing to compare."
    if len(rivals) < 2:
        lone = "There is only one group to score"
        return f"{lone}, so the figures show what was undone but compare nothing; {_CAVEAT}"
    return f"The intervals support no difference between the groups: {_need(rivals)}; {_CAVEAT}"


def _has_work(metrics: Mapping[str, Measurement]) -> bool:
    return bool(_of_commits(metrics).denominator or _of_commits(metrics).maturing)


def _compared() -> list[Metric]:
    return [metric for metric in history_metrics() if metric.advantage]


def _of_commits(metrics: Mapping[str, Measurement]) -> Measurement:
    return next(metrics[metric.name] for metric in history_metrics() if metric.unit == "commits")


def _clearest(groups: Matured, metric: Metric) -> str | None:
    """The group that is clearly better than the most others."""
    sign = 1 if metric.higher_is_better else -1
    bounds = {
        name: sorted((sign * (m.low or 0), sign * (m.high or 0)))
        for name, metrics in groups.items()
        if (m := metrics[metric.name]).status == "ok"
    }
    if not bounds:
        return None
    best = max(bounds, key=lambda name: bounds[name][0])
    beaten = [name for name in bounds if bounds[name][1] < bounds[best][0]]
    if len(beaten) > _MOST_NAMED:
        beaten[_MOST_NAMED - 1 :] = [f"{len(beaten) - _MOST_NAMED + 1} others"]
    listed = " and ".join(filter(None, [", ".join(beaten[:-1]), *beaten[-1:]]))
    return f"{best} {metric.advantage} than {listed}" if beaten else None


def _need(groups: Matured) -> str:
    """How much more work would tell the two largest groups apart."""
    one, other = sorted(groups, key=lambda name: -_of_commits(groups[name]).sample)[:2]
    pairs = [(groups[one][m.name], groups[other][m.name]) for m in _compared()]
    factors = [
        (_growth(a, b), a.sample + b.sample) for a, b in pairs if a.status == b.status == "ok"
    ]
    if not factors:
        short = sum(max(0, ENOUGH - _of_commits(groups[n]).sample) for n in (one, other))
        return f"comparing {one} with {other} needs at least {short} more matured commit(s)"
    factor, commits = min(factors)
    if factor > _HOPELESS:
        return f"telling {one} from {other} would take over {_HOPELESS} times more matured commits"
    more = max(1, math.ceil(commits * (factor - 1)))
    more = round(more, 2 - len(str(more)))
    return f"telling {one} from {other} would take about {more:,} more matured commits"


def _growth(one: Measurement, other: Measurement) -> float:
    """An interval narrows with the square root of the work behind it."""
    lower, upper = sorted((one, other), key=lambda m: m.value or 0)
    gap = (upper.value or 0) - (lower.value or 0)
    reach = (lower.high or 0) - (upper.low or 0) + gap
    return (reach / gap) ** 2 if gap else math.inf
