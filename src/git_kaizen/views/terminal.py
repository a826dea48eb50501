"""The report as tables of at most 80 columns."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable
from typing import TextIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from git_kaizen.metrics.catalogue import CATALOGUE, Metric
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.scores import Group, Report
from git_kaizen.views import figures
from git_kaizen.views.plain import plain

_MOST_GROUPS = 20
_HEADINGS = {"share": "rate", "mean": "mean", "count": "longest"}


def console(file: TextIO | None = None) -> Console:
    """With NO_COLOR there is no escape at all; rich alone would keep the bold type."""
    return Console(
        file=file,
        width=figures.WIDTH if file else min(figures.WIDTH, Console().width),
        color_system=None if os.environ.get("NO_COLOR") else "auto",
        highlight=False,
        markup=False,
        emoji=False,
    )


def print_report(report: Report, out: Console) -> None:
    _print_wrapped(_heading(report), out)
    absent: defaultdict[str, list[str]] = defaultdict(list)
    for metric in CATALOGUE.values():
        total = report.totals.metrics[metric.name]
        if total.value is None and not total.maturing:
            absent[total.status.replace("_", " ").capitalize()].append(metric.name)
        else:
            _print_metric(report, metric, out)
    if report.totals.self_reported["success_rate"].value is not None:
        _print_title("Self-reported", "success_rate, avg_quality_score", "self", out)
        print_table(_self_reported(report), out)
    notes = [f"{status}: {', '.join(names)}." for status, names in absent.items()]
    notes = [" ".join([*notes, "`git kaizen audit` has the cures."])] if notes else []
    if len(report.groups) > _MOST_GROUPS:
        notes.append(f"{len(report.groups) - _MOST_GROUPS:,} more groups are in --json.")
    for paragraph in ([*notes, *map(figures.due_text, report.due)], [report.finding]):
        if paragraph:
            out.print()
        for line in paragraph:
            _print_wrapped(line, out)


def _print_wrapped(text: str, out: Console, style: str = "") -> None:
    """Unlike rich's own wrapping, this leaves no space at the ends of lines."""
    for line in figures.wrapped("", text, out.width):
        out.print(line, style=style)


def new_table(first: str, *headings: str) -> Table:
    """A column of names, then columns of figures, then one of statuses."""
    table = Table(box=None, pad_edge=False, padding=(0, 1), header_style="dim")
    table.add_column(Text(plain(first)), overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("status", no_wrap=True)
    return table


def add_row(table: Table, cells: list[str], status: str, style: str = "") -> None:
    colour = "green" if status in ("ok", "adopt") else "yellow"
    table.add_row(*(Text(plain(cell)) for cell in cells), Text(status, colour), style=style)


def print_table(table: Table, out: Console) -> None:
    """Without the spaces with which rich fills the last column."""
    for segments in out.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        out.print(line)


def _heading(report: Report) -> str:
    start = f"{report.since[:10]} to" if report.since else "all history to"
    commits = figures.plural(report.totals.commits, "commit")
    sessions = figures.plural(report.totals.sessions, "session")
    tip = f"; tip {report.tip[:10]}" if report.tip else ""
    return f"{commits}, {sessions}; {start} {report.as_of[:10]}{tip}"


def _print_title(title: str, name: str, witness: str, out: Console) -> None:
    out.print()
    for line in figures.wrapped("", f"{title} ({name}; witness: {witness})", out.width):
        text = Text(line)
        text.highlight_words([title], "bold")
        out.print(text)


def _print_metric(report: Report, metric: Metric, out: Console) -> None:
    total = report.totals.metrics[metric.name]
    columns: dict[str, Callable[[Measurement], str]] = {_HEADINGS[total.form]: figures.value}
    if total.form == "count":
        columns[metric.unit] = lambda found: f"{found.denominator:,}"
    else:
        columns |= {metric.unit: figures.counts, "95% interval": figures.interval}
    if total.maturing:
        columns["maturing"] = lambda found: f"{found.maturing:,}"
    table = new_table(report.by, *columns)
    for group, style in _rows(report):
        found = group.metrics[metric.name]
        if found.value is not None or found.maturing:
            cells = [spell(found) for spell in columns.values()]
            add_row(table, [group.name, *cells], found.status, style)
    _print_title(metric.title, metric.name, metric.witness, out)
    print_table(table, out)
    for group in report.groups[:_MOST_GROUPS]:
        if commit := group.metrics[metric.name].dominant_commit:
            _print_wrapped(f"One commit, {commit[:10]}, dominates {group.name}.", out, style="dim")
    if metric.ledger == "verdicts":
        _print_wrapped(figures.review_text(report.totals.review), out)


def _self_reported(report: Report) -> Table:
    table = new_table(report.by, "success", "executions", "quality", "scored")
    for group, style in _rows(report):
        success, quality = group.self_reported.values()
        if success.value is not None:
            cells = [figures.value(success), figures.counts(success), figures.value(quality)]
            add_row(table, [group.name, *cells, f"{quality.denominator:,}"], success.status, style)
    return table


def _rows(report: Report) -> list[tuple[Group, str]]:
    return [*((group, "") for group in report.groups[:_MOST_GROUPS]), (report.totals, "bold")]
