"""The report as one HTML file that needs neither a network nor scripts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from git_kaizen.metrics.catalogue import CATALOGUE, SELF_REPORTED, history_metrics
from git_kaizen.metrics.scores import Report
from git_kaizen.queries.page import Page
from git_kaizen.undo.status import STATUSES
from git_kaizen.views import charts, comparisons, figures, pair_text, tables, undo_text
from git_kaizen.views.charts import PENS, Pen
from git_kaizen.views.cost import cost_table
from git_kaizen.views.funnel import drawn_funnels
from git_kaizen.views.left_out_text import left_out_text
from git_kaizen.views.plain import plain

_MOST_DRAWN, _MOST_PAIRS, _MOST_LISTED = 10, 6, 100


class Grouping(NamedTuple):
    """`gaps` and `charts` are by metric. `hidden` counts the groups that only the tables have."""

    by: str
    gaps: dict[str, Markup]
    pairs: list[list[str]]
    charts: dict[str, Markup]
    hidden: int
    tables: list[tables.Table]


class Plot(NamedTuple):
    chart: Markup
    legend: dict[str, Pen]


def page_html(page: Page) -> str:
    pens = dict(zip(page.series, PENS, strict=False))
    template = _environment().get_template("report.html")
    return template.render(
        vars(page),
        left_out=left_out_text(page.report.left_out),
        groupings=[_grouping(one, pens if one is page.report else {}) for one in page.groupings],
        cost=cost_table(page.report, _MOST_LISTED),
        funnels=drawn_funnels(page.report, _MOST_DRAWN),
        curves=_curves(page, pens) if page.curves else None,
        volume=_volume(page, pens) if page.weeks else None,
        trends={
            metric.name: charts.trend(page.weeks, metric.name, f"{metric.title} by week")
            for metric in history_metrics()
            if page.weeks
        },
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("git_kaizen.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.globals |= {"figures": figures, "tables": tables, "undo_text": undo_text}
    environment.globals["agents_text"] = pair_text.agents_text
    environment.globals |= {"catalogue": CATALOGUE | SELF_REPORTED, "meanings": STATUSES}
    environment.globals |= {"comparisons": comparisons}
    environment.filters |= {"count": "{:,}".format, "with_code": _with_code}
    return environment


def _with_code(text: str) -> Markup:
    """For our own sentences, which put commands in backticks."""
    pieces = enumerate(plain(text).split("`"))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in pieces)


def _grouping(report: Report, pens: Mapping[str, Pen]) -> Grouping:
    working = [group for group in report.groups if group.commits]
    largest = {g.name for g in sorted(working, key=lambda group: -group.commits)[:_MOST_DRAWN]}
    drawn = [(group, pens.get(group.name, Pen())) for group in working if group.name in largest]
    drawings = {
        metric.name: charts.intervals(
            [(plain(group.name), pen, group.figure(metric)) for group, pen in drawn],
            plain(f"{metric.title} by {report.by}, with 95% intervals"),
        )
        for metric in history_metrics()
        if drawn
    }
    listed = list(tables.metric_tables(report, _MOST_LISTED))
    pairs = list(map(comparisons.cells, report.comparisons))
    return Grouping(report.by, _gaps(report), pairs, drawings, len(working) - len(drawn), listed)


def _gaps(report: Report) -> dict[str, Markup]:
    """A metric on which no two groups differ at all, as when nothing happened, is not drawn."""
    drawings, leading = {}, report.leading_comparisons(len(report.comparisons))
    for name in dict.fromkeys(one.metric for one in report.comparisons if one.raw_difference):
        own = [one for one in leading if one.metric == name]
        description = plain(f"{CATALOGUE[name].title} by {report.by}: gaps on like work")
        drawings[name] = charts.differences(own[:_MOST_PAIRS], description)
    return drawings


def _curves(page: Page, pens: Mapping[str, Pen]) -> Plot:
    lines = [(pens[name], curve) for name, curve in page.curves.items()]
    chart = charts.curves(lines, page.config.survival_days, "Share of lines left, by age in days")
    return Plot(chart, {name: pens[name] for name in page.curves})


def _volume(page: Page, pens: Mapping[str, Pen]) -> Plot:
    commits = {Pen() if name is None else pens[name]: n for name, n in page.volume.items()}
    legend = {**pens, **({"all others": Pen()} if page.volume[None] else {})}
    return Plot(charts.volume(page.weeks, commits, "Commits by week"), legend)
