"""How fast older lines were removed while each commit's own lines had their time."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from git_kaizen.metrics.work import CURVE_DAYS, Work
from git_kaizen.statistics.rows import MOST_WEIGHT
from git_kaizen.text import DAY

# With few older lines their loss is mostly chance, so the history's average is mixed in, as so
# many days of one commit's lines.
_AVERAGE_DAYS = 100


def older_losses(work: Sequence[Work], survival_days: int) -> dict[str, float]:
    """By commit, the rate at which older lines went, as a share in `survival_days`.

    Lines are older from when they have survived until `CURVE_DAYS`. The work was read in detail.
    """
    if not work or survival_days >= CURVE_DAYS:
        return {item.commit.oid: 0.0 for item in work}
    start = min(item.commit.landed for item in work) // DAY
    landing_days = [item.commit.landed // DAY - start for item in work]
    removed = [0.0] * (max(landing_days) + CURVE_DAYS + 2)
    arrived = removed.copy()
    for item, day in zip(work, landing_days, strict=True):
        lines = item.lines
        if not lines.surviving:
            continue
        # As in a comparison, a huge commit counts no more than an ordinary one.
        weight, left = min(1.0, MOST_WEIGHT / lines.added), lines.surviving
        for age, count, is_removal in lines.departures:
            if survival_days * DAY < age < CURVE_DAYS * DAY:
                gone_on = (item.commit.landed + age) // DAY - start
                removed[gone_on] += weight * count * is_removal
                arrived[gone_on + 1] -= weight * count
                left -= count
        arrived[day + survival_days] += weight * lines.surviving
        arrived[day + CURVE_DAYS] -= weight * left
    present = [max(0.0, count) for count in accumulate(arrived)]
    removed_by, line_days_by = ([*accumulate(days, initial=0.0)] for days in (removed, present))
    last = max(landing_days) + survival_days
    average, assumed = removed_by[last] / max(1.0, line_days_by[last]), MOST_WEIGHT * _AVERAGE_DAYS

    def loss_from(day: int) -> float:
        lost = removed_by[day + survival_days] - removed_by[day] + average * assumed
        line_days = line_days_by[day + survival_days] - line_days_by[day] + assumed
        return survival_days * lost / line_days

    return {item.commit.oid: loss_from(day) for item, day in zip(work, landing_days, strict=True)}
