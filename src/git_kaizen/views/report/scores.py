"""Each group's own figures: those from history, those from sessions, and all with their counts."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.metrics.catalogue import CATALOGUE, SELF_REPORTED, history_metrics
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.scores import Group, Report
from git_kaizen.metrics.sources import REVIEWS
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    ChartRow,
    Details,
    Entry,
    RowChart,
    Section,
    Status,
    Table,
    Text,
    Wordings,
)
from git_kaizen.views.report.scope import Scope, estimate, without_empty_columns

_MOST_DRAWN = 6
_RAW = "The groups did different work, so these raw figures name no winner."


def history(scope: Scope) -> Iterator[Block]:
    report, metrics = scope.report, [metric for metric in history_metrics() if not metric.alert]

    def cells(group: Group) -> list[Text]:
        return [f"{group.commits:,}", *(_with_count(m, group.figure(m)) for m in metrics)]

    table = Table(
        [report.by, "commits", *map(_heading, metrics)],
        scope.rows(report.groups_with_commits(scope.room.groups), cells),
        has_total=True,
        caption=_window(report),
        note=" ".join([_RAW, *report.caveats.values()]),
    )
    yield Section([table], f"What lasted, by {report.by}")


def witnessed_sessions(scope: Scope) -> Iterator[Block]:
    yield Section(
        list(_sessions(scope, {"independent", "observer"})), "What others saw of sessions"
    )


def self_reported(scope: Scope) -> Iterator[Block]:
    yield Details("What sessions said of themselves", _sessions(scope, {"self"}))


def _sessions(scope: Scope, witnesses: set[str]) -> Iterator[Block]:
    report = scope.report
    metrics = [
        metric
        for metric in (CATALOGUE | SELF_REPORTED).values()
        if metric.source.is_of_sessions and metric.witness in witnesses
        if report.totals.figure(metric).value is not None
    ]

    def cells(group: Group) -> list[Text]:
        return [f"{group.sessions:,}", *(figures.flagged(group.figure(m)) for m in metrics)]

    if metrics and scope.room.session_groups:
        yield Table(
            [report.by, "sessions", *map(_heading, metrics)],
            scope.rows(report.groups_with_sessions(metrics, scope.room.session_groups), cells),
            has_total=True,
            kinds=["witness:", "", *(metric.witness for metric in metrics)],
        )


def every_figure(scope: Scope) -> Iterator[Block]:
    """A table for each metric that has something to show, the best witnessed first."""
    tables = (
        Entry(m.title, [_metric_table(scope, m)], aside=f"{m.name}; witness: {m.witness}")
        for m in (CATALOGUE | SELF_REPORTED).values()
        if scope.report.totals.figure(m).is_shown
    )
    if scope.report.groups:
        yield Details(f"Every figure by {scope.report.by}, with its counts", tables)


def _window(report: Report) -> str:
    start = f"{report.since[:10]} to" if report.since else "all history to"
    end = min(report.as_of, report.until or report.as_of)[:10]
    commits = figures.plural(report.totals.commits, "commit")
    sessions = figures.plural(report.totals.sessions, "session")
    tip = f"; tip {report.tip[:10]}" if report.tip else ""
    return f"{commits}, {sessions}; {start} {end}{tip}"


def _heading(metric: Metric) -> Wordings:
    return Wordings([metric.title, metric.heading])


def _with_count(metric: Metric, found: Measurement) -> Text:
    if found.value is None:
        return "maturing" if found.maturing else figures.NOTHING
    if metric.unit == "commits":
        return [*figures.flagged(found), f" ({found.numerator:,})"]
    size = found.denominator
    return [
        *figures.flagged(found),
        f" of {size // 1000:,}k" if size >= 10_000 else f" of {size:,}",
    ]


def charts(scope: Scope) -> Iterator[RowChart]:
    groups, _ = scope.report.groups_with_commits(_MOST_DRAWN)
    if not (scope.page and groups):
        return
    colours = scope.colours()
    for metric in history_metrics():
        title = (metric.caption or metric.title).format(days=metric.waiting_days(scope.page.config))
        better = "higher" if metric.higher_is_better else "lower"
        rows = [
            _chart_row(scope.shown(g.name), g.figure(metric), colours.get(g.name)) for g in groups
        ]
        yield RowChart(title, f"{better} is better; bars are 95% intervals", "dots", rows)


def _chart_row(name: str, found: Measurement, colour: int | None) -> ChartRow:
    flag = "" if found.status == "ok" else f" ({found.status.replace('_', ' ')})"
    text = "nothing to measure" if found.value is None else figures.value(found) + flag
    return ChartRow(name, text, estimate(found), colour)


def _metric_table(scope: Scope, metric: Metric) -> Table:
    report = scope.report
    has_numerator = metric.has_numerator and metric.form != "count"

    def cells(group: Group) -> list[Text]:
        found = group.figure(metric)
        return [
            figures.value(found),
            figures.counts(found) if has_numerator else f"{found.denominator:,}",
            figures.interval(found),
            f"{found.maturing:,}" if found.maturing else figures.NOTHING,
            Status(found.status, is_good=found.status == "ok"),
        ]

    groups, unlisted = report.groups_for(metric, scope.room.details)
    notes = [
        f"One commit, {commit[:10]}, dominates {scope.shown(group.name)}."
        for group in groups
        if (commit := group.figure(metric).dominant_commit)
    ]
    if metric.source is REVIEWS:
        notes.append(figures.review_text(report.totals.review))
    if unlisted:
        notes.append("The CSV and the JSON have every group.")
    every = [report.by, "value", metric.unit, "95% interval", "maturing", "status"]
    headings, *rows = without_empty_columns([every, *scope.rows((groups, unlisted), cells)])
    status = len(headings) - 1
    return Table(headings, rows, has_total=True, word_columns=[status], note=" ".join(notes))
