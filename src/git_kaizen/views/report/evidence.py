"""The sections that need more than the scores: other groupings, time, incidents and the audit."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from git_kaizen.metrics.catalogue import history_metrics
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.trends import Week
from git_kaizen.queries.page import Page
from git_kaizen.views import audit_view, experiment_view, figures
from git_kaizen.views.document import (
    Block,
    ChartRow,
    Details,
    Items,
    Paragraph,
    PlottedValue,
    RowChart,
    Section,
    Series,
    Text,
    TimeChart,
    with_code,
)
from git_kaizen.views.incident_text import incident_entry, incident_line
from git_kaizen.views.report import like_for_like, scores
from git_kaizen.views.report.scope import Room, Scope, estimate

_HALF_A_YEAR, _MOST_LABELS, _WORST, _MOST_REPOSITORIES = 26, 4, 3, 20


def evidence(scope: Scope, page: Page) -> Iterator[Block]:
    yield from _incidents(page, scope.room.details)
    for report in page.other_groupings:
        other = scope._replace(report=report, room=Room())
        chart = like_for_like.deciding_chart(other)
        blocks = [Paragraph(report.finding), *([chart] if chart else []), *scores.history(other)]
        yield Details(f"By {report.by}", blocks)
    if page.weeks:
        yield Details("Charts", [*scores.charts(scope), *_over_time(page, scope.colours())])
    if page.experiments:
        yield Details("Experiments", _experiments(page))
    yield Details("Can the figures be believed?", _audit(page))


def _incidents(page: Page, most: int) -> Iterator[Block]:
    if not page.incidents:
        return
    is_pooled = len(page.repositories) > 1
    worst: list[Text] = [
        [f"{repository}: " * is_pooled, *incident_line(incident, pages)]
        for incident, repository, pages in page.incidents[:_WORST]
    ]
    yield Section([Items(worst)], "The worst incidents")
    entries = [
        incident_entry(incident, pages)._replace(aside=repository * is_pooled)
        for incident, repository, pages in page.incidents[:most]
    ]
    rest = "`git kaizen reverts` and `fixes` list all." if page.incidents[most:] else ""
    blocks = [*_paths(page), *entries, Paragraph(with_code(rest), "note")]
    yield Details(f"{figures.plural(len(page.incidents), 'incident')} in detail", blocks)


def _paths(page: Page) -> Iterator[Block]:
    if page.paths:
        most = page.paths[0].undone
        rows = [
            ChartRow(
                path, f"{undone:,} of {figures.plural(of, 'commit')}", PlottedValue(undone / most)
            )
            for path, undone, of in page.paths
        ]
        yield RowChart("The paths most undone", "", "bars", rows)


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
            [PlottedValue(commits[w.start]) for w in weeks],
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
        Series(name, list(map(PlottedValue, shares)), colours.get(name))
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


def _audit(page: Page) -> list[Block]:
    names = figures.first_few(page.repositories, _MOST_REPOSITORIES)
    pooled = f"From {names}. " if page.repositories[1:] else ""
    caveat = "Unattributed does not mean human: agents often leave no mark."
    return [
        Paragraph(f"{pooled}As of {page.report.as_of}. {caveat}"),
        *audit_view.conclusions(page.audit),
        *map(audit_view.metric_entry, page.audit.entries),
    ]


def _experiments(page: Page) -> list[Block]:
    is_pooled = len(page.repositories) > 1
    return [
        experiment_view.standing_entry(one, with_plan=True)._replace(aside=name * is_pooled)
        for name, one in page.experiments
    ]
