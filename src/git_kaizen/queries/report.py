"""Whose work lasts?"""

from __future__ import annotations

from dataclasses import replace

from git_kaizen.history.progress import Progress
from git_kaizen.metrics.dimensions import dimension_named
from git_kaizen.metrics.scores import Report, score
from git_kaizen.metrics.window import Query
from git_kaizen.queries.next_command import with_next_step
from git_kaizen.queries.pool import Pool, Repositories, read_pool


def report(
    repositories: Repositories, query: Query, by: str, progress: Progress | None = None
) -> Report:
    detail = dimension_named(by).needs_files
    return report_on(read_pool(repositories, query, progress, detail=detail), by)


def report_on(pool: Pool, by: str) -> Report:
    return concluded(replace(score(pool.whole, by), due=due_experiments(pool)), pool)


def concluded(scores: Report, pool: Pool, pair: tuple[str, str] | None = None) -> Report:
    """With the pool's warnings and the next step. A decided trial outranks the comparisons."""
    found = with_next_step(scores, pool, pair)
    if any(one.records.of_kind(kind) for one in pool.analyses for kind in ("replay", "experiment")):
        from git_kaizen.queries.trials import newest_trial, within_experiment

        trial = newest_trial(pool.analyses, scores.by, pair)
        if not trial and len(pool.analyses) == 1:
            trial = within_experiment(found, pool.analyses[0], scores.by)
        if trial:
            found = trial._replace(next=found.next) if scores.due else trial
    return replace(scores, warnings=pool.warnings + scores.warnings, recommendation=found)


def due_experiments(pool: Pool) -> tuple[str, ...]:
    """The names of those that wait for their evaluation."""
    if not any(analysis.records.of_kind("experiment") for analysis in pool.analyses):
        return ()
    from git_kaizen.experiments.progress import due

    waiting = (due(pool.repositories[one.name], one) for one in pool.analyses)
    return tuple(dict.fromkeys(name for names in waiting for name in names))
