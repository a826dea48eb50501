"""The report's funnel, from pull requests to lines that lasted, as a table and as bars."""

from __future__ import annotations

from typing import NamedTuple

from git_kaizen.metrics.landing import Funnel
from git_kaizen.metrics.scores import Report
from git_kaizen.metrics.sources import PULLS
from git_kaizen.views import figures
from git_kaizen.views.tables import Table

STAGES = ("proposed", "landed", "not taken back", "lasting lines")


class Bar(NamedTuple):
    stage: str
    text: str
    share: float


class DrawnFunnels(NamedTuple):
    """`bars` are by group, and end with the total's."""

    table: Table
    bars: list[tuple[str, list[Bar]]]


def funnel_table(report: Report, most_groups: int) -> Table | None:
    """None without pull requests in the window."""
    total = report.totals.funnel
    if not total:
        return None
    groups, unlisted = report.groups_with_pulls(most_groups)
    rows = [[g.name, *stage_texts(g.funnel)] for g in [*groups, report.totals] if g.funnel]
    headings = [report.by, *STAGES]
    return Table("funnel", "Pull requests", PULLS.witness, headings, rows, _note(total, unlisted))


def drawn_funnels(report: Report, most_groups: int) -> DrawnFunnels | None:
    if not (table := funnel_table(report, most_groups)):
        return None
    groups = [*report.groups_with_pulls(most_groups)[0], report.totals]
    return DrawnFunnels(table, [(g.name, _bars(g.funnel)) for g in groups if g.funnel])


def _bars(funnel: Funnel) -> list[Bar]:
    shares = [count / funnel.proposed for count in (funnel.proposed, funnel.landed, funnel.kept)]
    lasting = funnel.lines_lasting / funnel.lines_landed if funnel.lines_landed else 0
    return list(map(Bar, STAGES, stage_texts(funnel), [*shares, lasting]))


def stage_texts(funnel: Funnel) -> list[str]:
    lines = f"{funnel.lines_lasting:,} of {funnel.lines_landed:,}"
    counts = funnel.proposed, funnel.landed, funnel.kept
    return [*(f"{count:,}" for count in counts), lines if funnel.lines_landed else figures.NOTHING]


def _note(total: Funnel, unlisted: int) -> str:
    notes = []
    if total.open:
        notes.append(f"Still open: {total.open:,}.")
    if total.seconds_to_land is not None:
        notes.append(f"The median time to land is {figures.span(total.seconds_to_land)}.")
    if total.agent_lines:
        notes.append(
            f"Before they landed, another hand replaced {total.replaced_in_review:,} of "
            f"{figures.plural(total.agent_lines, 'line')} by agents."
        )
    if unlisted:
        notes.append(f"{unlisted:,} more groups are in the JSON.")
    return " ".join(notes)
