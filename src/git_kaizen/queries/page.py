"""All that the HTML page shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from git_kaizen.attribution.author import UNKNOWN
from git_kaizen.config import Config
from git_kaizen.experiments.progress import Standing, standings
from git_kaizen.history.progress import Progress
from git_kaizen.metrics import trends
from git_kaizen.metrics.audit import Audit, audit_metrics
from git_kaizen.metrics.dimensions import split
from git_kaizen.metrics.incidents import Incident, ranked_incidents
from git_kaizen.metrics.scores import Report, score
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.window import Query
from git_kaizen.metrics.work import CURVE_DAYS
from git_kaizen.queries.pool import Pool, Repositories, read_pool
from git_kaizen.queries.report import report_on
from git_kaizen.sync.website import commit_pages_of

_MOST_SERIES, _MOST_WEEKS, _MOST_PATHS = 6, 156, 10


class ListedIncident(NamedTuple):
    """A commit's page on its host is `commit_pages` and then its id."""

    incident: Incident
    repository: str
    commit_pages: str | None


@dataclass(frozen=True)
class Page:
    report: Report
    repositories: list[str]
    config: Config
    # By agent, and by model if any is known, unless the report itself is.
    other_groupings: list[Report]
    # For each of the largest groups, the share of its lines that are left by their age in days.
    curves: dict[str, list[float]]
    weeks: list[trends.Week]
    # The commits of those groups, and under None of all others, by the start of their week.
    volume: dict[str | None, Counter[int]]
    incidents: list[ListedIncident]
    paths: list[trends.UndonePath]
    audit: Audit
    # Each with the name of its repository.
    experiments: list[tuple[str, Standing]]


def page(
    repositories: Repositories, query: Query, by: str, progress: Progress | None = None
) -> Page:
    pool = read_pool(repositories, query, progress, detail=True)
    report, parts, config = report_on(pool, by), split(pool.whole, by), pool.analyses[0].config
    by_size = sorted(parts, key=lambda name: (-len(parts[name].work), name))
    series = [name for name in by_size if parts[name].work][:_MOST_SERIES]
    as_of, days = (
        max(a.window.known_until for a in pool.analyses),
        max(CURVE_DAYS, config.survival_days),
    )
    curves = {name: trends.survival_curve(parts[name].work, as_of, days) for name in series}
    weeks = trends.weeks(pool.whole, _MOST_WEEKS)
    return Page(
        report,
        sorted(analysis.name for analysis in pool.analyses),
        config,
        [one for one in _other_groupings(report, pool.whole) if one.groups],
        {name: curve for name, curve in curves.items() if len(curve) > 1},
        weeks,
        _volume(weeks, parts, series),
        _incidents(pool),
        _most_undone(pool),
        audit_metrics(pool.whole),
        _experiments(pool),
    )


def _other_groupings(report: Report, whole: Slice) -> Iterator[Report]:
    if report.by != "agent":
        yield score(whole, "agent")
    authors = (author for item in whole.work for author in item.authors)
    if report.by != "model" and any(author.model not in (None, UNKNOWN) for author in authors):
        yield score(whole, "model")


def _volume(
    weeks: Sequence[trends.Week], parts: Mapping[str, Slice], series: Sequence[str]
) -> dict[str | None, Counter[int]]:
    """A commit that groups share counts once, so that a week's counts add up to its commits."""
    owner = {item.commit.oid: name for name in reversed(series) for item in parts[name].work}
    commits: dict[str | None, Counter[int]] = {name: Counter() for name in [*series, None]}
    for week in weeks:
        for item in week.work:
            commits[owner.get(item.commit.oid)][week.start] += 1
    return commits


def _incidents(pool: Pool) -> list[ListedIncident]:
    """Each once, the worst first."""
    listed: dict[tuple[str, str], ListedIncident] = {}
    for analysis in pool.analyses:
        pages = commit_pages_of(pool.repositories[analysis.name])
        for incident in ranked_incidents(analysis):
            row = ListedIncident(incident, analysis.name, pages)
            listed.setdefault((incident.commit.oid, incident.kind), row)
    return sorted(listed.values(), key=lambda row: -row.incident.weight)


def _most_undone(pool: Pool) -> list[trends.UndonePath]:
    """Among several repositories, a path begins with its repository's name."""
    rows: list[trends.UndonePath] = []
    seen: set[str] = set()
    for analysis in pool.analyses:
        prefix = f"{analysis.name}: " if len(pool.analyses) > 1 else ""
        own = [item for item in analysis.work if item.commit.oid not in seen]
        seen.update(item.commit.oid for item in own)
        rows += [row._replace(path=prefix + row.path) for row in trends.undone_paths(own)]
    return sorted(rows, key=lambda row: (-row.undone, row.commits, row.path))[:_MOST_PATHS]


def _experiments(pool: Pool) -> list[tuple[str, Standing]]:
    """Each plan once, newest first, as it stands in the best informed repository."""
    found: dict[str, tuple[str, Standing]] = {}
    for analysis in pool.analyses:
        for standing in standings(pool.repositories[analysis.name], analysis):
            found.setdefault(standing.experiment.plan.id, (analysis.name, standing))
    return sorted(found.values(), key=lambda pair: -pair[1].experiment.registered)
