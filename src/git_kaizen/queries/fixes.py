"""What was fixed, and who brought the fault?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from git_kaizen.fixes.status import STATUSES
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.index.facts import Fix
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.untraced import UntracedFixes
from git_kaizen.metrics.window import Query


@dataclass(frozen=True)
class FixList:
    """`fixes` are newest first, among so many `commits`. `tally` counts them by status."""

    fixes: list[Fix]
    tally: dict[str, int]
    commits: int
    untraced: UntracedFixes
    warnings: list[str]


def list_fixes(
    repo: Repository, query: Query, statuses: Collection[str], progress: Progress | None = None
) -> FixList:
    """Without `statuses`, all."""
    analysis = analyse(repo, replace(query, unsure_causes=True), progress, detail=True)
    fixes = [fix for fix in reversed(analysis.fixes) if fix.status in (statuses or STATUSES)]
    counts = Counter(fix.status for fix in fixes)
    tally = {status: counts[status] for status in STATUSES if counts[status]}
    return FixList(
        fixes, tally, len(analysis.work), UntracedFixes.among([analysis]), analysis.warnings
    )
