"""95% intervals for rates whose trials come in clusters, and the samples that they ask for."""

from __future__ import annotations

import math
from collections.abc import Sequence

Z = 1.959963984540054
# The hits and the trials of one independent unit: a session, or a commit that has none.
Cluster = tuple[int, int]
Interval = tuple[float, float]

_Z_POWER = 0.8416212335729143  # 80%
# What is left of the doubt that a cluster's trials all go alike, after each pair that was seen.
_DOUBT = 0.7


def wilson(rate: float, size: float) -> Interval:
    """The score interval of a proportion. `size` need not be whole."""
    spread = Z * Z / size
    centre = (rate + spread / 2) / (1 + spread)
    half = Z * math.sqrt(rate * (1 - rate) / size + spread / (4 * size)) / (1 + spread)
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half


def poisson(mean: float, size: float) -> Interval:
    """The score interval of a count for each of `size` units."""
    spread = Z * Z / size
    centre, half = mean + spread / 2, math.sqrt(spread * (mean + spread / 4))
    return centre - half if mean else 0.0, centre + half


def newcombe(one: float, around_one: Interval, other: float, around_other: Interval) -> Interval:
    """The interval of `one - other`, from the interval of each."""
    below = math.hypot(one - around_one[0], around_other[1] - other)
    above = math.hypot(around_one[1] - one, other - around_other[0])
    return one - other - below, one - other + above


def kish_size(weights: Sequence[int]) -> float:
    """How many equal units carry as much information as these unequal ones."""
    return sum(weights) ** 2 / sum(weight * weight for weight in weights)


def effective_size(clusters: Sequence[Cluster]) -> float:
    """How many independent trials would make the rate as uncertain as these clusters do.

    It lies between the Kish size, where a cluster's trials all go alike, and the trials' number.
    """
    hits, trials = map(sum, zip(*clusters, strict=True))
    floor = kish_size([size for _, size in clusters])
    if hits in (0, trials) or len(clusters) < 2:
        return floor
    if 2 * hits > trials:
        hits, clusters = trials - hits, [(size - hit, size) for hit, size in clusters]
    rate = hits / trials
    # A large cluster pulls the rate towards itself, which hides part of its own deviation.
    squares = [(hit - rate * size) ** 2 / (1 - size / trials) for hit, size in clusters]
    seen = _guarded(sum(squares) / (trials * rate * (1 - rate)), squares)
    # Rare hits mostly miss the few large clusters, so ask what those would have done.
    feared = 1 + _correlation(clusters, rate) * (trials / floor - 1)
    return max(floor, trials / max(1.0, seen, feared))


def effective_units(counts: Sequence[int]) -> float:
    """How many Poisson counts would make the mean as uncertain as these counts do."""
    mean = sum(counts) / len(counts)
    if not mean or len(counts) < 2:
        return len(counts)
    squares = [(count - mean) ** 2 for count in counts]
    # Counts have long tails: allow for one more unit as far out as the farthest that was seen.
    variance = (sum(squares) + max(squares)) / len(counts)
    return len(counts) / _guarded(variance / mean, squares)


def size_to_detect(gap: float, variance: float, fixed_variance: float = 0.0) -> float | None:
    """The independent trials with which an interval tells `gap` from zero four times in five.

    `variance` is that of one trial, summed over the arms that grow. `fixed_variance` is that of
    an estimate that does not. None if that alone is too much.
    """
    room = (gap / (Z + _Z_POWER)) ** 2 - fixed_variance
    return variance / room if room > 0 else None


def _correlation(clusters: Sequence[Cluster], rate: float) -> float:
    """How alike a cluster's trials go, from how often a hit's neighbours are hits too."""
    pairs = sum(hit * (size - 1) for hit, size in clusters)
    alike = sum(hit * (hit - 1) for hit, _ in clusters) / max(pairs, 1)
    return max(_DOUBT**pairs, alike - rate) / (1 - rate)


def _guarded(effect: float, squares: Sequence[float]) -> float:
    """A design effect of at least 1. Its excess grows as Student's t, if few units make it up."""
    if effect <= 1:
        return 1.0
    freedom = sum(squares) ** 2 / sum(square * square for square in squares)
    t = Z + (Z**3 + Z) / (4 * freedom)
    return 1 + (effect - 1) * (t / Z) ** 2
