"""The report as tables of at most 80 columns."""

from __future__ import annotations

import os

from rich.console import Console
from rich.table import Table
from rich.text import Text

from git_kaizen.metrics.catalogue import CATALOGUE, Metric
from git_kaizen.metrics.scores import Group, Report
from git_kaizen.reports import figures
from git_kaizen.reports.plain import plain

WIDTH = 80
_MOST_GROUPS = 20
_STATUS_STYLES = {"ok": "green"}


def console() -> Console:
    """With NO_COLOR there is no escape at all; rich alone would keep the bold type."""
    return Console(
        width=min(WIDTH, Console().width),
        color_system=None if os.environ.get("NO_COLOR") else "auto",
        highlight=False,
        markup=False,
        emoji=False,
    )


def print_report(report: Report, out: Console) -> None:
    start = f"{report.since[:10]} to" if report.since else "all history to"
    tip = f"; tip {report.tip[:10]}" if report.tip else ""
    sizes = [
        figures.plural(report.totals.commits, "commit"),
        figures.plural(report.totals.sessions, "session"),
    ]
    out.print(f"{', '.join(sizes)}; {start} {report.as_of[:10]}{tip}")
    for metric in CATALOGUE.values():
        out.print()
        out.print(
            Text.assemble((metric.title, "bold"), f" ({metric.name}; witness: {metric.witness})")
        )
        out.print(_table(report, metric))
        for group in report.groups[:_MOST_GROUPS]:
            if commit := group.metrics[metric.name].dominant_commit:
                out.print(plain(f"One commit, {commit[:10]}, dominates {group.name}."), style="dim")
    if len(report.groups) > _MOST_GROUPS:
        out.print(f"\n{len(report.groups) - _MOST_GROUPS:,} more groups are in --json.")
    out.print()
    out.print(plain(report.finding))


def _table(report: Report, metric: Metric) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1), header_style="dim")
    table.add_column(plain(report.by), overflow="fold")
    for heading in ("rate", metric.unit, "95% interval", "maturing"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("status", no_wrap=True)
    for group in report.groups[:_MOST_GROUPS]:
        table.add_row(*_row(group, metric))
    table.add_row(*_row(report.totals, metric), style="bold")
    return table


def _row(group: Group, metric: Metric) -> list[Text]:
    found = group.metrics[metric.name]
    cells = [plain(group.name), figures.value(found), figures.counts(found)]
    cells += [figures.interval(found), f"{found.maturing:,}"]
    return [*map(Text, cells), Text(found.status, _STATUS_STYLES.get(found.status, "yellow"))]
