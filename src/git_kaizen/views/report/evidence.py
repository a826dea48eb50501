"""The sections that need more than the scores: other groupings, time, undos and the audit."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from git_kaizen.metrics.catalogue import history_metrics
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.trends import Week
from git_kaizen.queries.page import ListedUndo, Page
from git_kaizen.undo.status import STATUSES
from git_kaizen.views import audit_view, experiment_view, figures
from git_kaizen.views.document import (
    Block,
    ChartRow,
    Details,
    Estimate,
    Facts,
    Paragraph,
    RowChart,
    Section,
    Series,
    TimeChart,
)
from git_kaizen.views.report import like_for_like, scores
from git_kaizen.views.report.scope import Scope, estimate
from git_kaizen.views.undo_text import undo_entry

_HALF_A_YEAR, _MOST_LABELS, _LATEST_UNDOS, _MOST_REPOSITORIES = 26, 4, 5, 20


def evidence(scope: Scope, page: Page) -> Iterator[Block]:
    for report in page.other_groupings:
        sections = scores.history, like_for_like.like_for_like, scores.every_figure
        blocks = [block for section in sections for block in section(scope._replace(report=report))]
        yield Details(f"The same by {report.by}", blocks)
    if page.weeks:
        yield Section(list(_over_time(page, scope.colours())), "Over time")
    yield Section(list(_undos(page)), "What was undone")
    yield Section(_audit(page), "Can the figures be believed?")
    yield Section(_experiments(page), "Experiments")
    names = figures.first_few(page.repositories, _MOST_REPOSITORIES)
    pooled = f"From {names}. " if page.repositories[1:] else ""
    caveat = "Unattributed does not mean human: agents often leave no mark."
    yield Paragraph(f"{pooled}As of {page.report.as_of}. {caveat}", "note")


def _over_time(page: Page, colours: dict[str, int]) -> Iterator[Block]:
    yield Paragraph(
        "Grey bars are 95% intervals. The work of a shaded week has not had its time to be undone.",
        "note",
    )
    if page.curves:
        yield _curves(page, colours)
    else:
        yield Paragraph(f"No {page.report.by} has ten commits that are a day old yet.", "note")
    weeks, metrics = page.weeks, history_metrics()
    stacks = [
        Series(
            name or "all others",
            [Estimate(commits[w.start]) for w in weeks],
            colours.get(name or ""),
        )
        for name, commits in page.volume.items()
        if commits
    ]
    since, labels = f"since {figures.day(weeks[0].start)}", _week_labels(weeks)
    yield TimeChart("Commits by week", since, "stacks", stacks, labels, _maturing(weeks, metrics))
    for metric in metrics:
        title, marker = f"{metric.title} by week", _maturing(weeks, [metric])
        trend = Series(metric.title, [estimate(week.metrics[metric.name]) for week in weeks])
        yield TimeChart(title, "all commits", "dots", [trend], labels, marker)


def _curves(page: Page, colours: dict[str, int]) -> TimeChart:
    series = [
        Series(name, list(map(Estimate, shares)), colours.get(name))
        for name, shares in page.curves.items()
    ]
    oldest, scored = max(map(len, page.curves.values())) - 1, page.config.survival_days
    step = next(days for days in (1, 2, 5, 15, 30, oldest) if oldest <= 6 * days)
    labels = {day: str(day) for day in range(0, oldest + 1, step)}
    marker = (scored, "scored here") if scored <= oldest else None
    title = "Lines left, by days on the branch"
    return TimeChart(title, "Kaplan-Meier estimate", "curves", series, labels, marker)


def _maturing(weeks: Sequence[Week], metrics: Sequence[Metric]) -> tuple[int, str] | None:
    for step, week in enumerate(weeks):
        if any(week.metrics[metric.name].maturing for metric in metrics):
            return step, "maturing"
    return None


def _week_labels(weeks: Sequence[Week]) -> dict[int, str]:
    step = math.ceil(len(weeks) / _MOST_LABELS)
    spelling = "%b %Y" if len(weeks) > _HALF_A_YEAR else "%b %d"
    places = range(step // 2, len(weeks) - step // 3, step)
    return {n: datetime.fromtimestamp(weeks[n].start, UTC).strftime(spelling) for n in places}


def _undos(page: Page) -> Iterator[Block]:
    def entries(listed: Sequence[ListedUndo]) -> list[Block]:
        is_pooled = len(page.repositories) > 1
        return [
            undo_entry(undo, pages)._replace(aside=repository if is_pooled else "")
            for undo, repository, pages in listed
        ]

    if page.paths:
        most = page.paths[0].undone
        rows = [
            ChartRow(path, f"{undone:,} of {figures.plural(of, 'commit')}", Estimate(undone / most))
            for path, undone, of in page.paths
        ]
        yield RowChart("The paths most undone", "", "bars", rows)
    counted = [row for row in page.undos if row.undo.status == "counted"]
    yield from entries(counted[:_LATEST_UNDOS])
    if not counted:
        commits = figures.plural(page.report.totals.commits, "commit")
        yield Paragraph(f"No undo counts against the {commits} of this window.", "note")
    if earlier := counted[_LATEST_UNDOS:]:
        yield Details(f"Earlier undos that count ({len(earlier):,})", entries(earlier))
    if others := page.undos[len(counted) :]:
        statuses = {row.undo.status for row in others}
        meanings = Facts([row for row in STATUSES.items() if row[0] in statuses])
        summary = f"Undos that do not count, and why ({len(others):,})"
        yield Details(summary, [meanings, *entries(others)])


def _audit(page: Page) -> list[Block]:
    entries = map(audit_view.metric_entry, page.audit.entries)
    return [*audit_view.conclusions(page.audit), Details("Each metric's source", entries)]


def _experiments(page: Page) -> list[Block]:
    is_pooled = len(page.repositories) > 1
    entries: list[Block] = [
        experiment_view.standing_entry(one, with_plan=True)._replace(
            aside=name if is_pooled else ""
        )
        for name, one in page.experiments
    ]
    return entries or [experiment_view.NONE_REGISTERED]
