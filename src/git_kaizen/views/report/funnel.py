"""The report's funnel, from pull requests to lines that lasted."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.landing import Funnel
from git_kaizen.metrics.scores import Group
from git_kaizen.metrics.sources import PULLS
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    ChartRow,
    Details,
    PlottedValue,
    RowChart,
    Section,
    Table,
    Text,
)
from git_kaizen.views.report.scope import Scope

_STAGES = ("proposed", "landed", "not taken back", "lasting lines")
_MOST_DRAWN = 9


def funnel(scope: Scope) -> Iterator[Block]:
    report = scope.report
    if not (total := report.totals.funnel):
        return
    metrics = [metric for metric in CATALOGUE.values() if metric.source is PULLS]

    def cells(group: Group) -> list[Text]:
        assert group.funnel
        return [*_counts(group.funnel), *(figures.flagged(group.figure(m)) for m in metrics)]

    table = Table(
        ["pull requests", *_STAGES, *("rate" for _ in metrics)],
        scope.rows(report.groups_with_pulls(scope.room.funnel_groups), cells),
        has_total=True,
        note=_note(total),
    )
    drawn, colours = [*report.groups_with_pulls(_MOST_DRAWN)[0], report.totals], scope.colours()
    charts = [_chart(scope.shown(g.name), g.funnel, colours.get(g.name)) for g in drawn if g.funnel]
    yield Section(
        [table, Details("Each funnel, drawn", charts)], "From pull request to lasting line"
    )


def _counts(found: Funnel) -> list[str]:
    lines = f"{found.lines_lasting:,} of {found.lines_landed:,}"
    counts = found.proposed, found.landed, found.kept
    return [*(f"{count:,}" for count in counts), lines if found.lines_landed else figures.NOTHING]


def _chart(name: str, found: Funnel, colour: int | None) -> RowChart:
    shares = [count / found.proposed for count in (found.proposed, found.landed, found.kept)]
    shares.append(found.lines_lasting / found.lines_landed if found.lines_landed else 0)
    stages = zip(_STAGES, _counts(found), shares, strict=True)
    rows = [ChartRow(stage, text, PlottedValue(share), colour) for stage, text, share in stages]
    return RowChart(name, "of pull requests, then of the lines that landed", "bars", rows)


def _note(total: Funnel) -> str:
    notes = [f"The witness is {PULLS.witness}."]
    if total.open:
        notes.append(f"Still open: {total.open:,}.")
    if total.seconds_to_land is not None:
        notes.append(f"The median time to land is {figures.span(total.seconds_to_land)}.")
    if total.agent_lines:
        notes.append(
            f"Before they landed, another hand replaced {total.replaced_in_review:,} of "
            f"{figures.plural(total.agent_lines, 'line')} by agents."
        )
    return " ".join(notes)
