"""Intervals for rates whose trials come in clusters."""

from __future__ import annotations

import math
from collections.abc import Sequence

Z = 1.959963984540054
# The hits and the trials of one independent unit: a session, or a commit that has none.
Cluster = tuple[int, int]


def wilson(rate: float, size: float) -> tuple[float, float]:
    """The 95% Wilson interval. `size` need not be whole."""
    spread = Z * Z / size
    centre = (rate + spread / 2) / (1 + spread)
    half = Z * math.sqrt(rate * (1 - rate) / size + spread / (4 * size)) / (1 + spread)
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half


def kish_size(weights: Sequence[int]) -> float:
    """How many equal units carry as much information as these unequal ones."""
    return sum(weights) ** 2 / sum(weight * weight for weight in weights)


def effective_size(clusters: Sequence[Cluster]) -> float:
    """How many independent trials would make the rate as uncertain as these clusters do.

    It lies between the Kish size, where a cluster's trials all go alike, and the trials' number.
    """
    hits, trials = map(sum, zip(*clusters, strict=True))
    floor, rate = kish_size([size for _, size in clusters]), hits / trials
    if hits in (0, trials) or len(clusters) < 2:
        return floor
    scatter = sum((hit - rate * size) ** 2 for hit, size in clusters)
    effect = scatter / (trials * rate * (1 - rate))
    return max(floor, trials / max(1.0, effect))
