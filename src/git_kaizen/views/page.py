"""The report as one HTML file that needs neither a network nor scripts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from git_kaizen.attribution.author import UNKNOWN
from git_kaizen.experiments.progress import Standing, standings
from git_kaizen.metrics import trends
from git_kaizen.metrics.audit import audit
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.groups import Slice, split_pooled
from git_kaizen.metrics.pool import Pool
from git_kaizen.metrics.scores import Report, score_pooled
from git_kaizen.views import charts, figures, tables, undo_list
from git_kaizen.views.charts import PENS, Pen
from git_kaizen.views.plain import plain

_HISTORY_METRICS = ("line_survival", "revert_rate")
_MOST_DRAWN, _MOST_LISTED, _MOST_WEEKS, _OLDEST_DAY = 10, 100, 156, 90


class Comparison(NamedTuple):
    """`charts` are by metric. `hidden` counts the groups that only the tables have."""

    by: str
    charts: dict[str, Markup]
    hidden: int
    tables: list[tables.Table]


class Plot(NamedTuple):
    chart: Markup
    legend: dict[str, Pen]


def report_html(report: Report, pool: Pool) -> str:
    analyses = list(pool.analyses.values())
    whole = Slice.whole(analyses)
    parts = split_pooled(pool.analyses, whole, report.by)
    pens = _pens(parts)
    weeks = trends.weeks(whole, _MOST_WEEKS)
    template = _environment().get_template("report.html")
    return template.render(
        report=report,
        repositories=sorted(pool.analyses),
        config=analyses[0].config,
        comparisons=[
            _comparison(one, pens if one is report else {})
            for one in _groupings(report, pool)
            if one.groups
        ],
        curves=_curves(parts, pens, pool),
        weeks=weeks,
        volume=_volume(weeks, parts, pens) if weeks else None,
        trends={
            name: charts.trend(weeks, name, f"{CATALOGUE[name].title} by week")
            for name in _HISTORY_METRICS
            if weeks
        },
        undos=undo_list.listed_undos(pool),
        paths=undo_list.most_undone(pool),
        audit=audit(analyses),
        experiments=_experiments(pool),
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
    environment.globals |= {"figures": figures, "tables": tables, "catalogue": CATALOGUE}
    environment.filters |= {"count": "{:,}".format, "with_code": _with_code}
    return environment


def _with_code(text: str) -> Markup:
    """For our own sentences, which put commands in backticks."""
    pieces = enumerate(plain(text).split("`"))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in pieces)


def _experiments(pool: Pool) -> list[tuple[str, Standing]]:
    """Each plan once, newest first, as it stands in the best informed repository."""
    found: dict[str, tuple[str, Standing]] = {}
    for name, analysis in pool.analyses.items():
        for standing in standings(pool.repositories[name], analysis):
            found.setdefault(standing.experiment.plan.id, (name, standing))
    return sorted(found.values(), key=lambda pair: -pair[1].experiment.registered)


def _pens(parts: Mapping[str, Slice]) -> dict[str, Pen]:
    """For the largest groups. Each keeps its pen throughout the page."""
    largest = sorted(parts, key=lambda name: (-len(parts[name].work), name))
    return dict(zip([name for name in largest if parts[name].work], PENS, strict=False))


def _groupings(report: Report, pool: Pool) -> Iterator[Report]:
    """The one asked for, then agents, then models if any is known."""
    yield report
    if report.by != "agent":
        yield score_pooled(pool.analyses, "agent")
    authors = (a for one in pool.analyses.values() for item in one.work for a in item.authors)
    if report.by != "model" and any(author.model not in (None, UNKNOWN) for author in authors):
        yield score_pooled(pool.analyses, "model")


def _comparison(report: Report, pens: Mapping[str, Pen]) -> Comparison:
    working = [group for group in report.groups if group.commits]
    largest = {g.name for g in sorted(working, key=lambda group: -group.commits)[:_MOST_DRAWN]}
    drawn = [(group, pens.get(group.name, Pen())) for group in working if group.name in largest]
    drawings = {
        name: charts.intervals(
            [(plain(group.name), pen, group.metrics[name]) for group, pen in drawn],
            plain(f"{CATALOGUE[name].title} by {report.by}, with 95% intervals"),
        )
        for name in _HISTORY_METRICS
        if drawn
    }
    listed = list(tables.metric_tables(report, _MOST_LISTED))
    return Comparison(report.by, drawings, len(working) - len(drawn), listed)


def _curves(parts: Mapping[str, Slice], pens: Mapping[str, Pen], pool: Pool) -> Plot | None:
    analyses = list(pool.analyses.values())
    as_of, scored_at = max(one.window.as_of for one in analyses), analyses[0].config.survival_days
    days = max(_OLDEST_DAY, scored_at)
    curves = {name: trends.survival_curve(parts[name].work, as_of, days) for name in pens}
    legend = {name: pens[name] for name, curve in curves.items() if len(curve) > 1}
    if not legend:
        return None
    lines = [(pen, curves[name]) for name, pen in legend.items()]
    return Plot(charts.curves(lines, scored_at, "Share of lines left, by age in days"), legend)


def _volume(weeks: list[trends.Week], parts: Mapping[str, Slice], pens: Mapping[str, Pen]) -> Plot:
    """A commit that groups share is drawn once, so that a bar is as high as its week's commits."""
    owner = {item.commit.oid: name for name in reversed([*pens]) for item in parts[name].work}
    legend = dict(pens)
    commits: dict[Pen, Counter[int]] = {pen: Counter() for pen in [*pens.values(), Pen()]}
    for week in weeks:
        for item in week.work:
            commits[pens.get(owner.get(item.commit.oid, ""), Pen())][week.start] += 1
    if commits[Pen()]:
        legend["all others"] = Pen()
    return Plot(charts.volume(weeks, commits, "Commits by week"), legend)
