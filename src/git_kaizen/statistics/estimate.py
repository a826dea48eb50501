"""A difference between two rates, and its interval at any level of confidence."""

from __future__ import annotations

from typing import NamedTuple

from git_kaizen.statistics.intervals import Interval, Z, jeffreys, newcombe

# With hardly any hits or misses their spread says little, so that of coin tosses is mixed in.
_ASSUMED_EVENTS = 2
_LEAST_OVERLAP, _LEAST_MATCHED = 0.2, 10


class Spread(NamedTuple):
    """The variance when the rows are clustered one way, and the degrees of freedom behind it."""

    variance: float
    freedom: float
    # The design effect that is assumed, whatever the clusters show.
    least_effect: float = 1.0


class Estimate(NamedTuple):
    """Each pair is for the first group and the second, on like work.

    `sizes` are the numbers of equal rows that they amount to, and `matched` the rows themselves.
    `variance` is that of the difference if no rows share a cause.
    """

    difference: float
    rates: tuple[float, float]
    sizes: tuple[float, float]
    variance: float
    clustered: tuple[Spread, ...]
    # Each row is one trial, so it cannot vary less than a coin toss does.
    yes_or_no: bool
    matched: tuple[int, int]
    overlap: float

    @classmethod
    def without_like_work(cls) -> Estimate:
        return cls(0.0, (0.0, 0.0), (1.0, 1.0), 0.0, (), True, (0, 0), 0.0)

    @property
    def has_like_work(self) -> bool:
        return self.overlap >= _LEAST_OVERLAP

    @property
    def is_comparable(self) -> bool:
        return self.has_like_work and min(self.matched) >= _LEAST_MATCHED

    def interval(self, z: float = Z) -> Interval:
        """Newcombe's, so that rare hits and rates near 1 get the lopsided interval they need."""
        a, b = (min(1.0, max(0.0, rate)) for rate in self.rates)
        effect = self._design_effect(a, b, z)
        around_a = jeffreys(a, self.sizes[0] / effect, z)
        around_b = jeffreys(b, self.sizes[1] / effect, z)
        low, high = newcombe(a, around_a, b, around_b)
        shift = self.difference - (a - b)
        return max(-1.0, low + shift), min(1.0, high + shift)

    def _design_effect(self, a: float, b: float, z: float) -> float:
        """How many times the variance is that of as many coin tosses at these rates."""
        assumed = _ASSUMED_EVENTS * ((1 / self.sizes[0] + 1 / self.sizes[1]) / 2) ** 2
        tosses = a * (1 - a) / self.sizes[0] + b * (1 - b) / self.sizes[1] + assumed
        alone = (self.variance + assumed) / tosses
        effects = [alone := max(1.0, alone) if self.yes_or_no else alone]
        for spread in self.clustered:
            # The excess grows as Student's t does, if few clusters make it up.
            excess = (spread.variance - self.variance) * (1 + (z * z + 1) / 4 / spread.freedom) ** 2
            effects += [(self.variance + excess + assumed) / tosses, alone * spread.least_effect]
        return max(effects)
