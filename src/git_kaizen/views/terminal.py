"""The report as tables of at most 80 columns."""

from __future__ import annotations

import os
from collections import defaultdict
from typing import TextIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from git_kaizen.metrics.scores import Report
from git_kaizen.views import figures, tables
from git_kaizen.views.cost import CostTable, cost_table
from git_kaizen.views.funnel import funnel_table
from git_kaizen.views.left_out_text import left_out_text
from git_kaizen.views.plain import plain

_MOST_GROUPS = 20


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


def print_in_full(report: Report, out: Console) -> None:
    """A table for each metric, with every count and interval."""
    _print_wrapped(report.finding, out, "bold")
    out.print()
    _print_wrapped(tables.heading(report), out)
    for table in tables.metric_tables(report, _MOST_GROUPS):
        _print_title(table.title, table.metric, table.witness, out)
        drawn = new_table(*table.headings[:-1])
        for row in table.rows:
            add_row(drawn, row[:-1], row[-1], "bold" if row is table.rows[-1] else "")
        print_table(drawn, out)
        _print_wrapped(table.note, out)
    if funnel := funnel_table(report, _MOST_GROUPS):
        _print_without_status(funnel.metric, funnel, out)
    if cost := cost_table(report, _MOST_GROUPS):
        _print_without_status("cost", cost, out)
    absent: defaultdict[str, list[str]] = defaultdict(list)
    for name, status in tables.unmeasured(report).items():
        absent[status.replace("_", " ").capitalize()].append(name)
    notes = [f"{status}: {', '.join(names)}." for status, names in absent.items()]
    notes = [" ".join([*notes, "`git kaizen audit` has the cures."])] if notes else []
    notes += filter(None, [left_out_text(report.left_out)])
    for paragraph in (
        [*notes, *map(figures.due_text, report.due)],
        [f"Next: {report.next_command}"],
    ):
        if paragraph:
            out.print()
        for line in paragraph:
            _print_wrapped(line, out)


def _print_without_status(name: str, table: tables.Table | CostTable, out: Console) -> None:
    _print_title(table.title, name, table.witness, out)
    drawn = new_table(*table.headings[:-1], last=table.headings[-1])
    for row in table.rows:
        drawn.add_row(*(Text(plain(c)) for c in row), style="bold" if row is table.rows[-1] else "")
    print_table(drawn, out)
    _print_wrapped(table.note, out)


def _print_wrapped(text: str, out: Console, style: str = "") -> None:
    """Unlike rich's own wrapping, this leaves no space at the ends of lines."""
    for line in figures.wrapped("", text, out.width):
        out.print(line, style=style)


def new_table(first: str, *headings: str, last: str = "status") -> Table:
    """A column of names, then columns of figures, then one of statuses."""
    table = Table(box=None, pad_edge=False, padding=(0, 1), header_style="dim")
    table.add_column(Text(plain(first)), overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column(last, no_wrap=True)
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


def _print_title(title: str, name: str, witness: str, out: Console) -> None:
    out.print()
    for line in figures.wrapped("", f"{title} ({name}; witness: {witness})", out.width):
        text = Text(line)
        text.highlight_words([title], "bold")
        out.print(text)
