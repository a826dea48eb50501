"""Whose work lasts?"""

from __future__ import annotations

from dataclasses import replace

from git_kaizen.history.progress import Progress
from git_kaizen.metrics.dimensions import dimension_named
from git_kaizen.metrics.scores import Report, score
from git_kaizen.metrics.window import Query
from git_kaizen.queries.next_command import next_command
from git_kaizen.queries.pool import Pool, Repositories, read_pool


def report(
    repositories: Repositories, query: Query, by: str, progress: Progress | None = None
) -> Report:
    detail = dimension_named(by).needs_files
    pool = read_pool(repositories, query, progress, detail=detail)
    found = report_on(pool, by)
    return replace(found, next_command=next_command(found, pool, repositories, query))


def report_on(pool: Pool, by: str) -> Report:
    scores = score(pool.whole, by)
    return replace(scores, warnings=pool.warnings + scores.warnings, due=due_experiments(pool))


def due_experiments(pool: Pool) -> tuple[str, ...]:
    """The names of those that wait for their evaluation."""
    if not any(analysis.records.of_kind("experiment") for analysis in pool.analyses):
        return ()
    from git_kaizen.experiments.progress import due

    waiting = (due(pool.repositories[one.name], one) for one in pool.analyses)
    return tuple(dict.fromkeys(name for names in waiting for name in names))
