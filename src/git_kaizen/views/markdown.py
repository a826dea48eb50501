"""The report for a pull request or a job summary."""

from __future__ import annotations

import re
from collections.abc import Iterator

from git_kaizen.metrics.scores import Report
from git_kaizen.views import comparisons, figures
from git_kaizen.views.cost import CostTable, cost_table
from git_kaizen.views.funnel import funnel_table
from git_kaizen.views.left_out_text import left_out_text
from git_kaizen.views.plain import plain
from git_kaizen.views.tables import Table, metric_tables, unmeasured, window_text

# Hosts limit the length of a comment.
_MOST_GROUPS, _MOST_WARNINGS, _LONGEST_NAME = 20, 20, 120
_MOST_COMPARISONS = 20
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "|": "&#124;", "$": "&#36;"}
    | {mark: "\\" + mark for mark in "\\`*_[]~"}
)
# Hosts make links, mentions and emoji of these even after an escape; an invisible space stops them.
_LIVE = re.compile(r"(?<=[@#!%~:])(?=[^\s,.;)])|(?<=www)(?=\.)|(?<=\bGH)(?=-\d)", re.IGNORECASE)


def report_markdown(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def escaped(text: str) -> str:
    """For the middle of a line or for a table's cell."""
    return "&#8203;".join(part.translate(_ESCAPES) for part in _LIVE.split(plain(text)))


def _blocks(report: Report) -> Iterator[str]:
    yield from ("## Whose work lasts", escaped(report.finding), window_text(report))
    yield from _comparisons(report)
    for table in metric_tables(report, _MOST_GROUPS):
        yield f"### {table.title} (`{table.metric}`; witness: {table.witness})"
        yield _table(table)
        if table.note:
            yield escaped(table.note)
    if funnel := funnel_table(report, _MOST_GROUPS):
        yield f"### {funnel.title} (`{funnel.metric}`; witness: {funnel.witness})"
        yield from filter(None, (_table(funnel), escaped(funnel.note)))
    if cost := cost_table(report, _MOST_GROUPS):
        rows = [[name, *map(escaped, cells)] for name, *cells in cost.rows]
        yield f"### {cost.title} (`cost`; witness: {cost.witness})"
        yield from (_table(cost._replace(rows=rows)), escaped(cost.note))
    if missing := unmeasured(report):
        listed = ", ".join(f"`{name}` ({status})" for name, status in missing.items())
        yield f"Not measured: {listed}. `git kaizen audit` has the cures."
    if report.left_out:
        yield escaped(left_out_text(report.left_out))
    notes = [f"Experiment {name} is due for its evaluation." for name in report.due]
    notes += [f"Warning: {warning}" for warning in report.warnings[:_MOST_WARNINGS]]
    if more := len(report.warnings[_MOST_WARNINGS:]):
        notes.append(f"And {figures.plural(more, 'more warning')}.")
    if notes:
        yield "\n".join(f"- {escaped(note)}" for note in notes)


def _comparisons(report: Report) -> Iterator[str]:
    if not (shown := report.leading_comparisons(_MOST_COMPARISONS)):
        return
    rows = [comparisons.HEADINGS, [":--"] * 3 + ["--:"] * 4 + [":--"]]
    rows += [[escaped(text[:_LONGEST_NAME]) for text in comparisons.cells(one)] for one in shown]
    more = len(report.comparisons) - len(shown)
    yield "### Like for like"
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    yield comparisons.METHOD + (f" The JSON has {more:,} more." if more else "")


def _table(table: Table | CostTable) -> str:
    *groups, total = [[escaped(name[:_LONGEST_NAME]), *cells] for name, *cells in table.rows]
    by, *headings = table.headings
    alignments = [":--", *["--:"] * (len(headings) - 1), ":--"]
    rows = [[escaped(by), *headings], alignments, *groups, [f"**{total[0]}**", *total[1:]]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
