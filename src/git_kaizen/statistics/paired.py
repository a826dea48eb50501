"""A paired test that stays valid however often it is looked at.

Its evidence is the wealth of a gambler who bets against a claimed gap, averaged over all stakes.
If the claim is true, that ever reaches 1/p with a chance of at most p (Ville's inequality).
Against a gap of zero it is 2^(w+l) w! l! / (w+l+1)!.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_BISECTIONS = 20


class Tally(NamedTuple):
    """The pairs in which the first did better, did worse, or did the same."""

    wins: int
    losses: int
    ties: int = 0

    @classmethod
    def of(cls, differences: Iterable[float]) -> Tally:
        found = list(differences)
        return cls(sum(d > 0 for d in found), sum(d < 0 for d in found), found.count(0))

    def plus(self, other: Tally) -> Tally:
        return Tally(*map(sum, zip(self, other, strict=True)))

    @property
    def gap(self) -> float:
        """Wins less losses, as a share of all pairs."""
        return (self.wins - self.losses) / max(1, sum(self))

    @property
    def chance(self) -> float:
        """That the first is the better, from a flat prior."""
        size = self.wins + self.losses + 1
        return sum(math.comb(size, k) for k in range(self.wins + 1)) / (1 << size)

    def rules_out(self, gap: float, level: float) -> bool:
        wins, losses, ties = self
        if not gap:
            return (wins + losses) * math.log(2) + _log_beta(wins, losses) >= -math.log(level)
        up, down = math.log((1 + gap) / 2), math.log((1 - gap) / 2)
        # A tie is half a win and half a loss; each term takes `won` of them as wins.
        terms = [
            _log_beta(wins + won, losses + ties - won)
            - _log_beta(won, ties - won)
            - (wins + won) * up
            - (losses + ties - won) * down
            for won in range(ties + 1)
        ]
        largest = max(terms)
        total = largest + math.log(sum(math.exp(term - largest) for term in terms))
        return total - math.log(ties + 1) - ties * math.log(2) >= -math.log(level)

    def is_within(self, margin: float, level: float) -> bool:
        return abs(self.gap) < margin and all(self.rules_out(g, level) for g in (-margin, margin))

    def interval(self, level: float) -> tuple[float, float]:
        """The gaps that are not ruled out."""

        def bound(outside: float) -> float:
            inside = self.gap
            for _ in range(_BISECTIONS if inside != outside else 0):
                middle = (inside + outside) / 2
                is_out = self.rules_out(middle, level)
                inside, outside = (inside, middle) if is_out else (middle, outside)
            return outside

        return bound(-1.0), bound(1.0)


def median_interval(differences: Sequence[float], level: float) -> tuple[float, float] | None:
    """The medians that the signs of the differences do not rule out. None if that is all."""
    ordered, size = sorted(differences), len(differences)
    rare = [k for k in range(size // 2) if Tally(k, size - k).rules_out(0, level)]
    return (ordered[rare[-1]], ordered[-1 - rare[-1]]) if rare else None


def _log_beta(wins: int, losses: int) -> float:
    return math.lgamma(wins + 1) + math.lgamma(losses + 1) - math.lgamma(wins + losses + 2)
