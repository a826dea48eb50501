"""What was undone, and by whom?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.index.facts import Undo
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.window import Query
from git_kaizen.undo.status import STATUSES


@dataclass(frozen=True)
class UndoList:
    """`undos` are newest first, among so many `commits`. `tally` counts them by status."""

    undos: list[Undo]
    tally: dict[str, int]
    commits: int
    warnings: list[str]


def list_undos(
    repo: Repository, query: Query, statuses: Collection[str], progress: Progress | None = None
) -> UndoList:
    """Without `statuses`, all."""
    analysis = analyse(repo, query, progress, pulls=False)
    undos = [undo for undo in reversed(analysis.undos) if undo.status in (statuses or STATUSES)]
    counts = Counter(undo.status for undo in undos)
    tally = {status: counts[status] for status in STATUSES if counts[status]}
    return UndoList(undos, tally, len(analysis.work), analysis.warnings)
