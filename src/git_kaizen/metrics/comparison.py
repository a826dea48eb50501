"""Ranking groups, and saying no more about their differences than the intervals support."""

from __future__ import annotations

import math
from collections.abc import Mapping

from git_kaizen.attribution.author import BOT, UNKNOWN
from git_kaizen.metrics.measurement import ENOUGH, Measurement

# Group to metric to its measurement on matured work.
Matured = Mapping[str, Mapping[str, Measurement]]

_CAVEAT = "agents get different tasks, so this is not a controlled trial."
_CLAIMS = {"line_survival": "keeps more of its lines", "revert_rate": "is reverted less often"}
_MOST_NAMED = 3
_HOPELESS = 100


def rank(groups: Matured) -> list[str]:
    """Those with enough matured work by line survival, then the others as they came."""

    def place(name: str) -> float:
        survival = groups[name]["line_survival"]
        return -(survival.value or 0) if survival.status == "ok" else 1

    return sorted(groups, key=place)


def finding(groups: Matured) -> str:
    """`groups` come ranked. A difference is supported where two intervals do not overlap."""
    working = {name: metrics for name, metrics in groups.items() if _has_work(metrics)}
    rivals = {name: metrics for name, metrics in working.items() if name not in (BOT, UNKNOWN)}
    supported = [text for metric in _CLAIMS if (text := _clearest(rivals, metric))]
    if supported:
        return f"On matured work, {', and '.join(supported)}; {_CAVEAT}"
    if not working:
        return "No commit in this window can be scored, so there is nothing to compare."
    if len(rivals) < 2:
        lone = "There is only one group to score"
        return f"{lone}, so the figures show what was undone but compare nothing; {_CAVEAT}"
    return f"The intervals support no difference between the groups: {_need(rivals)}; {_CAVEAT}"


def _has_work(metrics: Mapping[str, Measurement]) -> bool:
    return bool(metrics["revert_rate"].denominator or metrics["revert_rate"].maturing)


def _clearest(groups: Matured, metric: str) -> str | None:
    """The group that is clearly better than the most others."""
    sign = 1 if metric == "line_survival" else -1
    bounds = {
        name: sorted((sign * (m.low or 0), sign * (m.high or 0)))
        for name, metrics in groups.items()
        if (m := metrics[metric]).status == "ok"
    }
    if not bounds:
        return None
    best = max(bounds, key=lambda name: bounds[name][0])
    beaten = [name for name in bounds if bounds[name][1] < bounds[best][0]]
    if len(beaten) > _MOST_NAMED:
        beaten[_MOST_NAMED - 1 :] = [f"{len(beaten) - _MOST_NAMED + 1} others"]
    listed = " and ".join(filter(None, [", ".join(beaten[:-1]), *beaten[-1:]]))
    return f"{best} {_CLAIMS[metric]} than {listed}" if beaten else None


def _need(groups: Matured) -> str:
    """How much more work would tell the two largest groups apart."""
    one, other = sorted(groups, key=lambda name: -groups[name]["revert_rate"].sample)[:2]
    pairs = [(groups[one][metric], groups[other][metric]) for metric in _CLAIMS]
    factors = [
        (_growth(a, b), a.sample + b.sample) for a, b in pairs if a.status == b.status == "ok"
    ]
    if not factors:
        short = sum(max(0, ENOUGH - groups[n]["revert_rate"].sample) for n in (one, other))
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
