"""A difference between two rates, and its interval at any level of confidence."""

from __future__ import annotations

import math
from typing import NamedTuple

from git_kaizen.statistics.intervals import Interval, Z, jeffreys, newcombe
from git_kaizen.statistics.variance import Seen, Sharing, design_effect

# With hardly any hits or misses their spread says little, so that of coin tosses is mixed in.
_ASSUMED_EVENTS = 2
_LEAST_SIZE = 10


class Estimate(NamedTuple):
    """Each pair is for the first group and the second, on like work.

    `sizes` are the numbers of equal rows that they amount to. `variance` is that of the difference
    if no rows share anything, and `drift` the standard error from comparing one time with another.
    A file's history shows only part of its risk, so `unseen` is a further error to one side.
    """

    difference: float = 0.0
    rates: tuple[float, float] = (0.0, 0.0)
    sizes: tuple[float, float] = (1.0, 1.0)
    variance: float = 0.0
    shared: tuple[Sharing, ...] = ()
    seen: tuple[Seen, ...] = ()
    drift: float = 0.0
    unseen: float = 0.0
    # Each row is one trial, so it cannot vary less than a coin toss does.
    yes_or_no: bool = True
    overlap: float = 0.0
    has_like_work: bool = False
    linked: bool = False

    @property
    def is_comparable(self) -> bool:
        return self.has_like_work and min(self.sizes) >= _LEAST_SIZE

    def interval(self, z: float = Z) -> Interval:
        """Newcombe's, so that rare hits and rates near 1 get the lopsided interval they need."""
        a, b = (min(1.0, max(0.0, rate)) for rate in self.rates)
        assumed = _ASSUMED_EVENTS * ((1 / self.sizes[0] + 1 / self.sizes[1]) / 2) ** 2
        tosses = a * (1 - a) / self.sizes[0] + b * (1 - b) / self.sizes[1] + assumed
        alone = max(self.variance + assumed, tosses * self.yes_or_no)
        effect = alone / tosses * design_effect(self.shared, self.seen, z)
        around_a = jeffreys(a, self.sizes[0] / effect, z)
        around_b = jeffreys(b, self.sizes[1] / effect, z)
        low, high = newcombe(a, around_a, b, around_b)
        below = math.hypot(low - (a - b), z * self.drift, z * min(0.0, self.unseen))
        above = math.hypot(high - (a - b), z * self.drift, z * max(0.0, self.unseen))
        return max(-1.0, self.difference - below), min(1.0, self.difference + above)
