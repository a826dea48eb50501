"""How far a figure moves from one stretch of work to the next, beyond chance and for no reason."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

# Fitted to line survival in public histories: 3.3 points where a fifth of the work fares badly.
_USUAL_DRIFT = 0.07
# The usual drift counts as so many dates of the history's own that have no chance in them.
_USUAL_DATES = 3
_LEAST_TROUBLE = 0.02
_MOST_TIMES_THE_TYPICAL = 9
# The estimate and the dates' weights depend on each other, and settle within so many rounds.
_ROUNDS = 5


class OtherDate(NamedTuple):
    """The change at a date, and its standard error by chance alone."""

    change: float
    error: float


def drift(dates: Sequence[OtherDate], trouble: float) -> float:
    """A standard deviation. The usual one stands in as far as the history's own dates say little.

    `trouble` is the share of the work that fared badly before the date in question: the
    more there is, the more the figure usually swings.
    """
    usual = _USUAL_DRIFT**2 * (_LEAST_TROUBLE + trouble)
    if not dates:
        return math.sqrt(usual)
    squares = [date.change**2 for date in dates]
    chances = [date.error**2 for date in dates]
    typical = median(squares)
    # A project's one rewrite says little of other dates.
    excesses = [
        min(square, _MOST_TIMES_THE_TYPICAL * max(typical, usual + chance)) - chance
        for square, chance in zip(squares, chances, strict=True)
    ]
    variance = usual
    for _ in range(_ROUNDS):
        larger = max(usual, variance)
        # A date counts less, the more of its change may be chance.
        weights = [(larger / (larger + chance)) ** 2 for chance in chances]
        own = max(0.0, fmean(excesses, weights))
        # Other histories say less of one that clearly swings more than they do.
        variance = fmean([usual, own], [_USUAL_DATES * usual / larger, sum(weights)])
    return math.sqrt(variance)
