"""The report's tables as plain text, for the Markdown and the HTML view to mark up."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.scores import Report
from git_kaizen.views import figures

_SELF_REPORTED = {
    "success_rate": ("Self-reported success", "executions"),
    "avg_quality_score": ("Self-reported quality", "executions"),
}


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
    described = {name: (m.title, m.unit, m.witness) for name, m in CATALOGUE.items()}
    described |= {name: (title, unit, "self") for name, (title, unit) in _SELF_REPORTED.items()}
    for name, (title, unit, witness) in described.items():
        measured = [
            (group.name, found)
            for group in [*report.groups, report.totals]
            if _shows(found := group.metrics.get(name) or group.self_reported[name])
        ]
        if not measured:
            continue
        *groups, total = measured
        rows = [
            (group, _cells(name, unit, found)) for group, found in [*groups[:most_groups], total]
        ]
        used = [c for c in rows[0][1] if any(cells[c] != figures.NOTHING for _, cells in rows)]
        notes = [
            f"One commit, {found.dominant_commit[:10]}, dominates {group}."
            for group, found in groups[:most_groups]
            if found.dominant_commit
        ]
        if name == "reviewed_value_rate":
            notes.append(figures.review_text(report.totals.review))
        if len(groups) > most_groups:
            notes.append(f"{len(groups) - most_groups:,} more groups are in the CSV and the JSON.")
        body = [[group, *(cells[column] for column in used)] for group, cells in rows]
        yield Table(name, title, witness, [report.by, *used], body, " ".join(notes))


def unmeasured(report: Report) -> dict[str, str]:
    """The status of each metric that has no table."""
    return {name: m.status for name, m in report.totals.metrics.items() if not _shows(m)}


def _shows(found: Measurement) -> bool:
    return found.value is not None or found.maturing > 0


def _cells(name: str, unit: str, found: Measurement) -> dict[str, str]:
    has_numerator = found.form != "count" and name != "avg_quality_score"
    return {
        "value": figures.value(found),
        unit: figures.counts(found) if has_numerator else f"{found.denominator:,}",
        "95% interval": figures.interval(found),
        "maturing": f"{found.maturing:,}" if found.maturing else figures.NOTHING,
        "status": found.status,
    }


def window_text(report: Report) -> str:
    commits = figures.plural(report.totals.commits, "commit")
    sessions = figures.plural(report.totals.sessions, "session")
    start = f"from {report.since[:10]}" if report.since else "in all history up"
    tip = f", at {report.tip[:10]}" if report.tip else ""
    return f"{commits} and {sessions} {start} to {report.as_of[:10]}{tip}."
