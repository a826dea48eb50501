"""What happened in a period. Its own work is too young to judge, so this counts what it settled."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.attribution.author import session_ids
from git_kaizen.metrics.catalogue import history_metrics
from git_kaizen.metrics.incidents import Incident
from git_kaizen.metrics.measurement import ENOUGH, Measurement
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.work import Work
from git_kaizen.statistics.intervals import newcombe
from git_kaizen.text import DAY

SURVIVAL = history_metrics()[0]
_SMALLEST_SHIFT = 0.15


class LandedPull(NamedTuple):
    time: int
    work: Sequence[Work]


class PullCost(NamedTuple):
    """All that the period's sessions spent, for each of the `pulls` whose sessions have a cost."""

    pulls: int = 0
    usd: float | None = None
    tokens: float | None = None


@dataclass(frozen=True)
class Period:
    """`survival` is of the lines that reached their scoring age in it. `incidents` are ranked."""

    start: float
    end: float
    commits: int
    # By group.
    group_commits: Counter[str]
    survival: Measurement
    incidents: list[Incident]
    pulls: int
    cost: PullCost

    def share_of(self, group: str) -> float:
        return self.group_commits[group] / self.commits

    def commits_hit(self, kind: str) -> int:
        own = (one for one in self.incidents if one.kind == kind)
        return len({pair.target.oid for one in own for pair in one.pairs})


class Move(NamedTuple):
    """`what` is `line_survival`, or `share` for a `group`'s share of the commits."""

    what: str
    now: float
    before: float
    group: str | None = None


def period(
    whole: Slice,
    parts: Mapping[str, Slice],
    incidents: Sequence[Incident],
    pulls: Sequence[LandedPull],
    start: float,
    end: float,
) -> Period:
    """From `start` up to `end`. Things are dated by when they reached the branch."""

    def landed(work: Sequence[Work], days_ago: int = 0) -> list[Work]:
        return [item for item in work if start <= item.commit.landed + days_ago * DAY < end]

    of_age = landed(whole.work, SURVIVAL.waiting_days(whole.analyses[0].config))
    own_pulls = [pull for pull in pulls if start <= pull.time < end]
    return Period(
        start,
        end,
        len(landed(whole.work)),
        +Counter({name: len(landed(part.work)) for name, part in parts.items()}),
        SURVIVAL.measure(Slice(whole.analyses, of_age, cut_from=whole), True),
        [one for one in incidents if start <= one.commit.landed < end],
        len(own_pulls),
        _pull_cost(whole, own_pulls, start, end),
    )


def _pull_cost(whole: Slice, pulls: Sequence[LandedPull], start: float, end: float) -> PullCost:
    """A session that landed nothing is paid for by the pull requests of its period."""
    costs = {s.id: s.cost for s in whole.sessions if s.cost and s.cost.is_known}
    made = [{s for item in pull.work for s in session_ids(item.authors)} for pull in pulls]
    idle = {s.id for s in whole.sessions if not s.work and start <= s.ended < end}
    # A session with commits in several periods is shared out by its commits.
    own = {item.commit.oid for pull in pulls for item in pull.work}
    shares = dict.fromkeys(idle, 1.0) | {
        s.id: sum(item.commit.oid in own for item in s.work) / len(s.work)
        for s in whole.sessions
        if s.work
    }

    def per_pull(amounts: Mapping[str, float | None]) -> tuple[int, float | None]:
        known = {session: amount for session, amount in amounts.items() if amount is not None}
        count = sum(not sessions.isdisjoint(known) for sessions in made)
        spent = math.fsum(amount * shares.get(session, 0) for session, amount in known.items())
        return count, spent / count if count else None

    priced, usd = per_pull({session: cost.usd for session, cost in costs.items()})
    counted, tokens = per_pull({session: cost.tokens for session, cost in costs.items()})
    return PullCost(priced or counted, usd, tokens)


def moves(now: Period, before: Period) -> Iterator[Move]:
    """Line survival if its 95% interval excludes no change, and the largest shift in shares."""
    new, old = now.survival, before.survival
    if new.status == old.status == "ok" and _differ(new, old):
        yield Move(SURVIVAL.name, new.value or 0, old.value or 0)
    if min(now.commits, before.commits) >= ENOUGH:
        shifts = [
            Move("share", now.share_of(name), before.share_of(name), name)
            for name in sorted(now.group_commits | before.group_commits)
        ]
        largest = max(shifts, key=lambda one: abs(one.now - one.before), default=None)
        if largest and abs(largest.now - largest.before) >= _SMALLEST_SHIFT:
            yield largest


def _differ(one: Measurement, other: Measurement) -> bool:
    first, second = ((m.value or 0, (m.low or 0, m.high or 0)) for m in (one, other))
    low, high = newcombe(*first, *second)
    return low > 0 or high < 0
