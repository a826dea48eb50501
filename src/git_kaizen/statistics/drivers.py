"""Which parts of the work a raw gap between two groups rests on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from git_kaizen.statistics.rows import Row, column

# The name of what it belongs to, such as a file or a week; its hits; its trials.
Part = tuple[str, int, int]

_MOST = 3
# Leaving a part out must close at least this share of the gap.
_LEAST_SHARE = 0.1


def gaps_without(
    a: Sequence[Row], b: Sequence[Row], parts_of_a: Iterable[Part], parts_of_b: Iterable[Part]
) -> dict[str, float]:
    """The few names without which the gap shrinks most, each with the gap that would be left."""
    (rate_a, without_a), (rate_b, without_b) = _rates(a, parts_of_a), _rates(b, parts_of_b)
    gap, left = rate_a - rate_b, {}
    for name in without_a.keys() | without_b.keys():
        one, other = without_a.get(name, rate_a), without_b.get(name, rate_b)
        if (
            gap
            and one is not None
            and other is not None
            and (one - other) / gap <= 1 - _LEAST_SHARE
        ):
            left[name] = one - other
    return {name: left[name] for name in sorted(left, key=lambda n: (left[n] / gap, n))[:_MOST]}


def _rates(rows: Sequence[Row], parts: Iterable[Part]) -> tuple[float, dict[str, float | None]]:
    """The rate, and for each name the rate without it; None if nothing would be left."""
    hits, trials = sum(column(rows, "hits")), sum(column(rows, "trials"))
    own_hits, own_trials = Counter[str](), Counter[str]()
    for name, hit, size in parts:
        own_hits[name] += hit
        own_trials[name] += size
    return hits / trials, {
        name: (hits - own_hits[name]) / (trials - size) if size < trials else None
        for name, size in own_trials.items()
    }
