"""Does each metric have a source worth believing? Which sessions has nobody reviewed?"""

from __future__ import annotations

import random
from dataclasses import dataclass

from git_kaizen.experiments.progress import due
from git_kaizen.git.repository import Repository
from git_kaizen.history.progress import Progress
from git_kaizen.metrics.analysis import analyse
from git_kaizen.metrics.audit import Audit, audit_metrics
from git_kaizen.metrics.sessions import Session
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.value import unreviewed
from git_kaizen.metrics.window import Query


@dataclass(frozen=True)
class ReviewSample:
    """`drawn` at random from so many `pending` sessions."""

    drawn: list[Session]
    pending: int
    warnings: list[str]


def audit(repo: Repository, query: Query, progress: Progress | None = None) -> Audit:
    analysis = analyse(repo, query, progress)
    return audit_metrics(Slice.whole([analysis]), due(repo, analysis))


def review_sample(
    repo: Repository, query: Query, size: int, progress: Progress | None = None
) -> ReviewSample:
    """Whether a session passed as real value has no bearing on its being drawn."""
    analysis = analyse(repo, query, progress)
    waiting = unreviewed(Slice.whole([analysis]))
    drawn = random.sample(waiting, min(size, len(waiting)))
    return ReviewSample(drawn, len(waiting), analysis.warnings)
