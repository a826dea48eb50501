"""The change in line survival that would be expected at a date if the work stayed as good."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from git_kaizen.statistics.rows import Row

# Both were fitted to the changes at arbitrary dates in 18 public histories.
# New lines lose so many points for each point that older lines lose in the same days.
_WITH_OLDER_LINES = 2 / 3
# The share of new lines that is lost falls with this power of the number of commits so far.
_WITH_AGE = 0.25
# Keeps a project's very first commits from counting as many doublings of its age.
_AGE_AT_START = 20


class Conditions(NamedTuple):
    """What a commit's lines were exposed to, whatever their quality.

    `older_loss` is the share of older lines that went while these had their time.
    `earlier_commits` is None in a shallow clone.
    """

    older_loss: float
    earlier_commits: int | None


class Expected(NamedTuple):
    """After minus before, by reason."""

    older_lines: float = 0.0
    project_age: float = 0.0

    @property
    def total(self) -> float:
        return self.older_lines + self.project_age


def expected_change(
    before: Sequence[Row],
    after: Sequence[Row],
    conditions: Mapping[str, Conditions],
    weigh: Callable[[float], float],
    lost_before: float,
) -> Expected:
    """`weigh` gives a row's weight from its time."""
    losses, ages = [], []
    for side in (before, after):
        weights, own = [weigh(row.time) for row in side], [conditions[row.id] for row in side]
        losses.append(fmean([one.older_loss for one in own], weights))
        counts = [one.earlier_commits for one in own if one.earlier_commits is not None]
        if len(counts) == len(own):
            ages.append(fmean([math.log(_AGE_AT_START + count) for count in counts], weights))
    growth = ages[1] - ages[0] if len(ages) == 2 else 0.0
    return Expected(
        older_lines=_WITH_OLDER_LINES * (losses[0] - losses[1]),
        project_age=lost_before * (1 - math.exp(-_WITH_AGE * growth)),
    )
