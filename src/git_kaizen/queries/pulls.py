"""Which pull requests landed, and which were abandoned?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.pulls import STATUSES, Pull
from git_kaizen.metrics.window import Query


@dataclass(frozen=True)
class PullList:
    """`pulls` are newest first. `tally` counts them by status, and `meanings` explains each."""

    pulls: list[Pull]
    tally: dict[str, int]
    meanings: dict[str, str]
    # False if the clone has no pull request at all, in the window or outside it.
    has_source: bool
    skipped: dict[int, str]
    warnings: list[str]


def list_pulls(
    repo: Repository,
    query: Query,
    statuses: Collection[str] = (),
    progress: Progress | None = None,
) -> PullList:
    """Without `statuses`, all."""
    analysis = analyse(repo, query, progress)
    pulls = [pull for pull in reversed(analysis.pulls) if pull.status in (statuses or STATUSES)]
    counts, known = Counter(pull.status for pull in pulls), analysis.pull_facts
    tally = {status: counts[status] for status in STATUSES if counts[status]}
    days = analysis.config.abandon_days
    meanings = {status: STATUSES[status].format(days=days) for status in tally}
    has_source = bool(known.pulls or known.skipped)
    return PullList(pulls, tally, meanings, has_source, known.skipped, analysis.warnings)
