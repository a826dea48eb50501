"""Is a metric within a bound? The answer may be that the evidence cannot decide."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.agents.models import normal_model
from git_kaizen.errors import BadInput
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.dimensions import dimension_named
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.scores import Group, Report, score
from git_kaizen.metrics.window import Query
from git_kaizen.queries.pool import Repositories, read_pool
from git_kaizen.text import nearest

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


class GroupCheck(NamedTuple):
    group: str
    found: Measurement
    outcome: str


@dataclass(frozen=True)
class Gate:
    metric: Metric
    bound: Bound
    checks: list[GroupCheck]
    # False if a repository could not be read. What was not seen cannot pass.
    complete: bool
    report: Report
    # False if the total was checked, and not groups.
    grouped: bool
    warnings: list[str]

    @property
    def outcome(self) -> str:
        doubts = [] if self.complete and self.checks else ["inconclusive"]
        return min([*(check.outcome for check in self.checks), *doubts], key=OUTCOMES.index)


def check(
    repositories: Repositories,
    query: Query,
    metric: Metric,
    bound: Bound,
    by: str | None,
    names: Sequence[str],
    progress: Progress | None = None,
) -> Gate:
    """Checks the total; given `by` or `names`, each group or the named ones."""
    grouped, by = bool(by or names), by or "agent"
    pool = read_pool(repositories, query, progress, detail=dimension_named(by).needs_files)
    report = score(pool.whole, by)
    names = [normal_model(name) for name in names] if by == "model" else names
    groups = _chosen(report, metric, names) if grouped else [report.totals]
    matured = [(group.name, group.matured[metric.name]) for group in groups]
    checks = [GroupCheck(name, found, bound.judge(found)) for name, found in matured]
    warnings = pool.warnings + report.warnings
    return Gate(metric, bound, checks, pool.complete, report, grouped, warnings)


def _chosen(report: Report, metric: Metric, names: Sequence[str]) -> list[Group]:
    """Unless it is named, a group that the metric is not about cannot hold the gate up."""
    if not names and metric.ledger == "pulls":
        return [group for group in report.groups if group.funnel]
    if not names:
        return [
            g for g in report.groups if (g.commits if metric.ledger == "history" else g.sessions)
        ]
    groups = {group.name: group for group in report.groups}
    for name in names:
        if name not in groups:
            cure = nearest(name, list(groups)[:20]) if groups else "widen the window with --since"
            raise BadInput(f"no {report.by} named {name!r} has work in this window", cure)
    return [groups[name] for name in dict.fromkeys(names)]
