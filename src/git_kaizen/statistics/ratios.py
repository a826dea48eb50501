"""The ratio of two rates, pooled over strata that are compared only within themselves."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.statistics.intervals import Z


class Counts(NamedTuple):
    hits: int
    trials: int
    other_hits: int
    other_trials: int


@dataclass(frozen=True)
class Ratio:
    """A ratio of zero has no interval."""

    value: float
    low: float | None
    high: float | None


def pooled_ratio(tables: Iterable[Counts]) -> Ratio | None:
    """Mantel and Haenszel's, with Greenland and Robins' interval. None if it divides by zero."""
    above = below = spread = 0.0
    for hits, trials, other_hits, other_trials in tables:
        if trials and other_trials:
            size = trials + other_trials
            above += hits * other_trials / size
            below += other_hits * trials / size
            crossed = trials * other_trials * (hits + other_hits) - hits * other_hits * size
            spread += crossed / size**2
    if not (above and below):
        return Ratio(0.0, None, None) if below else None
    factor = math.exp(Z * math.sqrt(spread / (above * below)))
    return Ratio(above / below, above / below / factor, above / below * factor)
