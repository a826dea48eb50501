"""The one way to a variance: that of independent rows, times a design effect.

Rows that share something, such as a session or a day, form a cluster and go partly alike. A single
rate (`clusters.py`) and a difference (`like_work.py`) only add up their clusters differently.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from git_kaizen.statistics.intervals import Z


class Sharing(NamedTuple):
    """One kind of cluster: how alike two rows of one go, and how many rows each amounts to.

    In a difference `size` can be below 1, as what both groups share cancels out.
    """

    correlation: float
    size: float


class Seen(NamedTuple):
    """A design effect as the clusters' own spread shows it, and the degrees of freedom in that."""

    effect: float
    freedom: float = math.inf

    @classmethod
    def of(cls, squares: float, fourth_powers: float, independent: float) -> Seen:
        """From sums over the clusters' deviations, and the variance of independent rows."""
        if not (independent and fourth_powers):
            return cls(1.0)
        return cls(squares / independent, squares**2 / fourth_powers)

    def guarded(self, z: float) -> float:
        """At least 1. The excess grows as Student's t does, if few clusters make it up."""
        return 1 + max(0.0, self.effect - 1) * (1 + (z * z + 1) / 4 / self.freedom) ** 2


def design_effect(shared: Iterable[Sharing] = (), seen: Iterable[Seen] = (), z: float = Z) -> float:
    """Kish's for the clusters whose correlation is known, times the most that is seen beyond it."""
    known = 1 + sum(one.correlation * (one.size - 1) for one in shared)
    return known * max((one.guarded(z) for one in seen), default=1.0)
