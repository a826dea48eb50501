"""The report's tables as plain text, for the terminal, Markdown and HTML to lay out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from git_kaizen.metrics.catalogue import CATALOGUE, SELF_REPORTED
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.scores import Report
from git_kaizen.metrics.sources import REVIEWS
from git_kaizen.views import figures


class Table(NamedTuple):
    """A row is a group's name, its figures and their status. The last row is the total."""

    metric: str
    title: str
    witness: str
    headings: list[str]
    rows: list[list[str]]
    note: str


def metric_tables(report: Report, most_groups: int) -> Iterator[Table]:
    """One for each metric that has something to show, the best witnessed first."""
    for metric in (CATALOGUE | SELF_REPORTED).values():
        if report.totals.figure(metric).is_shown:
            yield _table(report, metric, most_groups)


def _table(report: Report, metric: Metric, most_groups: int) -> Table:
    groups, unlisted = report.groups_for(metric, most_groups)
    rows = [
        (group.name, _cells(metric, group.figure(metric))) for group in [*groups, report.totals]
    ]
    used = [c for c in rows[0][1] if any(cells[c] != figures.NOTHING for _, cells in rows)]
    notes = [
        f"One commit, {commit[:10]}, dominates {group.name}."
        for group in groups
        if (commit := group.figure(metric).dominant_commit)
    ]
    if metric.source is REVIEWS:
        notes.append(figures.review_text(report.totals.review))
    if unlisted:
        notes.append(f"{unlisted:,} more groups are in the CSV and the JSON.")
    body = [[group, *(cells[column] for column in used)] for group, cells in rows]
    return Table(
        metric.name, metric.title, metric.witness, [report.by, *used], body, " ".join(notes)
    )


def unmeasured(report: Report) -> dict[str, str]:
    """The status of each metric that has no table."""
    return {name: m.status for name, m in report.totals.metrics.items() if not m.is_shown}


def _cells(metric: Metric, found: Measurement) -> dict[str, str]:
    has_numerator = metric.has_numerator and metric.form != "count"
    return {
        "value": figures.value(found),
        metric.unit: figures.counts(found) if has_numerator else f"{found.denominator:,}",
        "95% interval": figures.interval(found),
        "maturing": f"{found.maturing:,}" if found.maturing else figures.NOTHING,
        "status": found.status,
    }


def window_text(report: Report) -> str:
    commits = figures.plural(report.totals.commits, "commit")
    sessions = figures.plural(report.totals.sessions, "session")
    start = f"from {report.since[:10]}" if report.since else "in all history up"
    tip = f", at {report.tip[:10]}" if report.tip else ""
    return f"{commits} and {sessions} {start} to {_end(report)}{tip}."


def heading(report: Report) -> str:
    """A shorter `window_text`, for the terminal."""
    start = f"{report.since[:10]} to" if report.since else "all history to"
    commits = figures.plural(report.totals.commits, "commit")
    sessions = figures.plural(report.totals.sessions, "session")
    tip = f"; tip {report.tip[:10]}" if report.tip else ""
    return f"{commits}, {sessions}; {start} {_end(report)}{tip}"


def _end(report: Report) -> str:
    return min(report.as_of, report.until or report.as_of)[:10]
