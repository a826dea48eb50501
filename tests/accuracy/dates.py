"""How often does `compare --around` name a winner at an arbitrary date, and find a planted drop?

    python tests/accuracy/dates.py CLONES...

Each history gets up to 60 dates, spread evenly over those with 100 matured commits in the 56 days
on each side. From the date on, the average commit is then made to lose 15 points of line survival:
as a part of every commit, and as whole commits. It exits 1 if the false winners miss a target.
"""

import subprocess
import sys
from collections import Counter
from random import Random
from statistics import fmean
from unittest.mock import patch

from git_kaizen.metrics.window import Query
from git_kaizen.queries import around
from git_kaizen.queries.pool import Repositories, read_pool
from git_kaizen.statistics import before_after
from git_kaizen.text import DAY

DATES, DROP, MOST_FALSE, MOST_FALSE_IN_ONE = 60, 0.15, 0.05, 0.15


def dates_of(rows):
    """Half a week apart, so that they share the other dates from which the drift is judged."""
    times = sorted(row.time for row in rows)
    usable = [
        date
        for date in range(times[0], times[-1], 7 * DAY // 2)
        if min(sum(0 <= sign * (time - date) < 56 * DAY for time in times) for sign in (1, -1))
        >= 100
    ]
    count = min(DATES, len(usable))
    return [usable[n * len(usable) // count] for n in range(count)]


def with_drops(rows):
    share, chance = DROP / fmean(row.hits / row.trials for row in rows), Random(0)
    return {
        "spread": [r._replace(hits=int(r.hits * (1 - share) + chance.random())) for r in rows],
        "whole": [r._replace(hits=r.hits * (chance.random() >= share)) for r in rows],
    }


def remembered(step):
    """Many dates ask for the same comparison of the same rows."""
    known = {}

    def remembering(series, moment):
        sides = before_after._sides(series.own, moment, series.span)
        key = series.rule, moment, series.span, *(sum(row.hits for row in side) for side in sides)
        if key not in known:
            known[key] = step(series, moment)
        return known[key]

    return remembering


def measure(clone):
    tip = subprocess.check_output(["git", "-C", clone, "log", "-1", "--format=%cI"], text=True)
    pool = read_pool(Repositories([clone]), Query(since=None, as_of=tip.strip()), detail=True)
    rows, conditions, seen = around._rows(pool.whole), around._conditions(pool), Counter()
    survival, own = next(iter(rows.items()))
    drops = with_drops(own)

    def winners(rows, date):
        span = before_after.span_around(own, date)
        changes = before_after.compare_around(rows, {}, conditions, date, span)
        return [change.comparison.winner for change in changes]

    with patch.object(before_after._Series, "step", remembered(before_after._Series.step)):
        for date in dates_of(own):
            seen["dates"] += 1
            seen["false"] += any(winners(rows, date))
            for name, dropped in drops.items():
                planted = [b if a.time >= date else a for a, b in zip(own, dropped, strict=True)]
                seen[name] += winners(rows | {survival: planted}, date)[0] == "before"
    return seen


def main(clones):
    total, is_calm = Counter(), True
    for clone in clones:
        print(clone, dict(seen := measure(clone)), flush=True)
        is_calm &= seen["false"] <= MOST_FALSE_IN_ONE * seen["dates"]
        total.update(seen)
    print("all", dict(total))
    return int(not is_calm or total["false"] > MOST_FALSE * total["dates"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
