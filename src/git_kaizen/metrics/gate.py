"""Holding a metric against a bound, and saying so when the evidence cannot decide."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.metrics.catalogue import Metric
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.scores import Group

# The worst first, and so also by how many ends of an interval are on the good side.
OUTCOMES = ("fail", "inconclusive", "pass")


class Bound(NamedTuple):
    """`side` is `max` or `min`. The limit itself is on the good side."""

    side: str
    limit: float

    def allows(self, value: float) -> bool:
        return value <= self.limit if self.side == "max" else value >= self.limit

    def judge(self, found: Measurement) -> str:
        if found.status != "ok" or found.value is None:
            return "inconclusive"
        # A count, such as the longest streak, has no interval.
        ends = [found.value if end is None else end for end in (found.low, found.high)]
        return OUTCOMES[sum(map(self.allows, ends))]


class Check(NamedTuple):
    group: str
    found: Measurement
    outcome: str


@dataclass(frozen=True)
class Gate:
    metric: Metric
    bound: Bound
    checks: list[Check]
    # False if a repository could not be read. What was not seen cannot pass.
    complete: bool

    @property
    def outcome(self) -> str:
        doubts = [] if self.complete and self.checks else ["inconclusive"]
        return min([*(check.outcome for check in self.checks), *doubts], key=OUTCOMES.index)


def run_gate(metric: Metric, bound: Bound, groups: Sequence[Group], *, complete: bool) -> Gate:
    matured = [(group.name, group.matured[metric.name]) for group in groups]
    checks = [Check(name, found, bound.judge(found)) for name, found in matured]
    return Gate(metric, bound, checks, complete)
