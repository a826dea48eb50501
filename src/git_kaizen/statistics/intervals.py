"""Intervals from independent trials, and the samples that they ask for."""

from __future__ import annotations

import math
from statistics import NormalDist

# For 95%.
Z = 1.959963984540054
Interval = tuple[float, float]

_Z_POWER = 0.8416212335729143  # 80%


def wilson(rate: float, size: float) -> Interval:
    """The score interval of a proportion. `size` need not be whole."""
    spread = Z * Z / size
    centre = (rate + spread / 2) / (1 + spread)
    half = Z * math.sqrt(rate * (1 - rate) / size + spread / (4 * size)) / (1 + spread)
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half


def jeffreys(rate: float, size: float, z: float = Z) -> Interval:
    """Jeffreys' interval of a proportion. Unlike Wilson's, it makes little of one or two hits."""
    return _jeffreys_low(rate, size, z), 1 - _jeffreys_low(1 - rate, size, z)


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


def z_for_all(error_rate: float, intervals: int, groups: int | None = None) -> float:
    """So that all intervals hold together: Bonferroni's, or Tukey's if they pair few `groups`."""
    normal = NormalDist()
    low, high = (normal.inv_cdf(1 - error_rate / 2 / count) for count in (1, intervals))
    while groups and high - low > 0.001:
        z = (low + high) / 2
        # The chance that all the groups' errors lie within this reach above the lowest.
        reach, lowest = z * math.sqrt(2), (step / 4 for step in range(-24, 25))
        within = sum(
            groups * normal.pdf(x) * (normal.cdf(x + reach) - normal.cdf(x)) ** (groups - 1) / 4
            for x in lowest
        )
        low, high = (low, z) if within >= 1 - error_rate else (z, high)
    return high


def size_to_detect(gap: float, variance: float, fixed_variance: float = 0.0) -> float | None:
    """The independent trials with which an interval tells `gap` from zero four times in five.

    `variance` is that of one trial, summed over the arms that grow. `fixed_variance` is that of
    an estimate that does not. None if that alone is too much.
    """
    room = (gap / (Z + _Z_POWER)) ** 2 - fixed_variance
    return variance / room if room > 0 else None


def _jeffreys_low(rate: float, size: float, z: float) -> float:
    """A quantile of the beta distribution, by Paulson's approximation of Fisher's F."""
    hits, misses = rate * size + 0.5, (1 - rate) * size + 0.5
    a, b = 1 / (9 * hits), 1 / (9 * misses)
    top = (1 - a) ** 2 - z * z * a
    # One hit alone rules out no low rate, as Brown, Cai and DasGupta advise.
    if top <= 0 or round(rate * size) <= 1:
        return 0.0
    root = top / ((1 - a) * (1 - b) + z * math.sqrt(top * b + (1 - b) ** 2 * a))
    odds = root**3 * hits / misses
    return min(rate, odds / (1 + odds))
