"""The report on one screen: the finding, the figures behind it, and what to run next."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from git_kaizen.metrics.catalogue import CATALOGUE, SELF_REPORTED, history_metrics
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.scores import Group, Report
from git_kaizen.metrics.sources import PULLS
from git_kaizen.statistics.verdicts import Comparison
from git_kaizen.views import comparisons, figures, tables
from git_kaizen.views.columns import Line, columns, natural_width, paragraph
from git_kaizen.views.cost import cost_table
from git_kaizen.views.funnel import STAGES, stage_texts
from git_kaizen.views.left_out_text import left_out_text

_ROWS = 31
_LONGEST_PAIR = 24
_MARKS = {"too_few": "*", "saturated": "^", "stale": "~"}


class _Room(NamedTuple):
    """How many rows each table may have."""

    groups: int
    session_groups: int
    comparisons: int
    # Without them the funnel has only its total.
    has_funnel_groups: bool = True


# The first that fits is taken. Whoever asks for other groups than agents wants to see them.
_BY_AGENT = (
    _Room(10, 10, 4),
    _Room(6, 4, 3),
    _Room(5, 0, 3),
    _Room(4, 0, 2),
    _Room(3, 0, 2),
    _Room(3, 0, 2, has_funnel_groups=False),
)
_BY_OTHERS = (_Room(20, 20, 6),)


def screen(report: Report, width: int) -> list[Line]:
    for room in _BY_AGENT if report.by == "agent" else _BY_OTHERS:
        blocks = [block for block in _blocks(report, room, width) if block]
        lines = [line for block in blocks for line in (Line(""), *block)][1:]
        if len(lines) <= _ROWS:
            break
    return lines


def _blocks(report: Report, room: _Room, width: int) -> Iterator[list[Line]]:
    shown: list[Measurement] = []
    yield paragraph(report.finding, width, "bold")
    history = _history(report, room.groups, shown)
    if natural_width(history) > width:
        history[0][2:] = [metric.heading for metric in history_metrics()]
    yield [*paragraph(tables.heading(report), width, "dim"), *columns(history, width)]
    yield columns(_funnel(report, room.groups * room.has_funnel_groups, shown), width)
    yield columns(_comparisons(report, room.comparisons), width, last_is_total=False)
    if cost := cost_table(report, room.groups):
        title = paragraph(
            "Cost of a lasting line, as the agents' own tools report it", width, "dim"
        )
        yield [*title, *columns([cost.headings, *cost.rows], width)]
    yield columns(_sessions(report, room.session_groups, shown), width, headings=2)
    statuses = {found.status for found in shown if found.value is not None}
    marks = [
        f"{mark} {status.replace('_', ' ')}."
        for status, mark in _MARKS.items()
        if status in statuses
    ]
    notes = [" ".join([*marks, _maturing(report)]).strip(), _unmeasured(report, width)]
    notes.append(left_out_text(report.left_out))
    yield [
        *(line for note in notes for line in paragraph(note, width, "dim")),
        *(line for name in report.due for line in paragraph(figures.due_text(name), width)),
        *paragraph(f"Next: {report.next_command}", width, "bold"),
    ]


def _history(report: Report, most: int, shown: list[Measurement]) -> list[list[str]]:
    metrics = history_metrics()
    groups, unlisted = report.groups_with_commits(most)
    rows = [[report.by, "commits", *(metric.title for metric in metrics)]]
    for group in [*groups, report.totals]:
        found = [group.figure(metric) for metric in metrics]
        name = _name(group, report, unlisted)
        rows.append([name, f"{group.commits:,}", *map(_counted_cell, metrics, found)])
        shown += found
    return rows


def _funnel(report: Report, most: int, shown: list[Measurement]) -> list[list[str]]:
    metrics = [metric for metric in CATALOGUE.values() if metric.source is PULLS]
    groups, unlisted = report.groups_with_pulls(most)
    rows = [["pull requests", *STAGES, *("rate" for _ in metrics)]]
    for group in [*groups, report.totals]:
        if group.funnel:
            found = [group.figure(metric) for metric in metrics]
            name = _name(group, report, unlisted if most else 0)
            rows.append([name, *stage_texts(group.funnel), *map(_cell, found)])
            shown += found
    return rows if report.totals.funnel else []


def _comparisons(report: Report, most: int) -> list[list[str]]:
    chosen = report.leading_comparisons(most)
    headings = ["like for like, in points", "", "raw", "fair", "95% interval", "finding"]
    return [headings, *map(_comparison, chosen)] if chosen else []


def _comparison(found: Comparison) -> list[str]:
    pair, metric = _pair(found.a, found.b), CATALOGUE[found.metric].heading
    return [
        pair,
        metric,
        comparisons.gap(found.raw_difference),
        comparisons.gap(found.difference),
        comparisons.interval(found),
        found.status.replace("_", " "),
    ]


def _pair(a: str, b: str) -> str:
    """Long names that begin alike, as models' do, lose the words that they share."""
    while len(a + b) > _LONGEST_PAIR and a.partition("-")[:2] == b.partition("-")[:2] and "-" in a:
        a, b = a.partition("-")[2], b.partition("-")[2]
    return f"{a} - {b}"


def _sessions(report: Report, most: int, shown: list[Measurement]) -> list[list[str]]:
    metrics = [
        metric
        for metric in (CATALOGUE | SELF_REPORTED).values()
        if metric.source.is_of_sessions and report.totals.figure(metric).value is not None
    ]
    if not metrics:
        return []
    witnesses = [metric.witness for metric in metrics]
    firsts = ["" if w in witnesses[:n] else w for n, w in enumerate(witnesses)]
    rows = [["witness:", "", *firsts], [report.by, "sessions", *(m.heading for m in metrics)]]
    groups, unlisted = report.groups_with_sessions(metrics, most)
    for group in [*groups, report.totals]:
        found = [group.figure(metric) for metric in metrics]
        rows.append(
            [
                _name(group, report, unlisted if most else 0),
                f"{group.sessions:,}",
                *map(_cell, found),
            ]
        )
        shown += found
    return rows


def _name(group: Group, report: Report, unlisted: int) -> str:
    return _total(unlisted) if group is report.totals else group.name


def _total(unlisted: int) -> str:
    return f"total (+{unlisted:,} more)" if unlisted else "total"


def _cell(found: Measurement) -> str:
    return figures.value(found) + ("" if found.value is None else _MARKS.get(found.status, ""))


def _counted_cell(metric: Metric, found: Measurement) -> str:
    if found.value is None:
        return "maturing" if found.maturing else figures.NOTHING
    if metric.unit == "commits":
        return f"{_cell(found)} ({found.numerator:,})"
    size = found.denominator
    return (
        f"{_cell(found)} of {size // 1000:,}k" if size >= 10_000 else f"{_cell(found)} of {size:,}"
    )


def _maturing(report: Report) -> str:
    young = {m.unit: n for m in history_metrics() if (n := report.totals.figure(m).maturing)}
    listed = " and ".join(figures.plural(n, unit.removesuffix("s")) for unit, n in young.items())
    return listed and f"Still maturing: {listed}."


def _unmeasured(report: Report, width: int) -> str:
    """One line, so with short names where the whole ones are too long."""
    missing = [CATALOGUE[name] for name in tables.unmeasured(report)]
    names, words = ", ".join(m.name for m in missing), ", ".join(m.heading for m in missing)
    lines = [f"No source: {listed}; see `audit`." for listed in (names, words)]
    lines += [f"No source: {words}.", f"No source: {len(missing)} metrics; see `audit`."]
    return next((line for line in lines if len(line) <= width), lines[-1]) if missing else ""
