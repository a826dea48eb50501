"""The report's comparisons: the leading ones, their chart, and the rest folded away."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from git_kaizen.agents.models import short_model
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.statistics.verdicts import Comparison
from git_kaizen.views import comparisons
from git_kaizen.views.document import (
    Block,
    ChartRow,
    Details,
    Entry,
    Paragraph,
    PlottedValue,
    RowChart,
    Section,
    Table,
    Text,
    Wordings,
)
from git_kaizen.views.report.scope import Scope

_LONGEST_PAIR, _MOST_DRAWN = 24, 4
_GAPS = ("raw", "fair", "95% interval")


def like_for_like(scope: Scope) -> Iterator[Block]:
    report = scope.report
    ranked = [_shown(one, scope) for one in report.leading_comparisons(len(report.comparisons))]
    if not ranked:
        return
    telling = [one for one in ranked if one.winner or one.metric == ranked[0].metric]
    rows: list[list[Text]] = [
        [_pair(one), CATALOGUE[one.metric].heading, *comparisons.gaps(one), _result(one)]
        for one in telling[: scope.room.comparisons]
    ]
    table = Table(
        ["like for like, in points", "", *_GAPS, "finding"], rows, note=comparisons.METHOD
    )
    yield Section([table], f"Like for like, by {report.by}")
    yield Details(f"Every comparison by {report.by}", _by_metric(ranked, scope.room.details))


def deciding_chart(scope: Scope) -> RowChart | None:
    """The gaps in the outcome behind the recommendation, if it rests on comparisons."""
    report = scope.report
    basis, choice = report.recommendation.basis, report.recommendation.choice
    leading = report.leading_comparisons(len(report.comparisons))
    own = [one for one in leading if one.metric == basis and one.difference is not None]
    own = [one for one in own if choice in (one.a, one.b)] or own
    if not own:
        return None
    metric = CATALOGUE[own[0].metric]
    side = "right" if metric.higher_is_better else "left"
    aside = f"in points; {side} favours the first; \N{MULTIPLICATION SIGN} is the raw gap"
    rows = [_chart_row(_shown(_turned(one, choice), scope)) for one in own[:_MOST_DRAWN]]
    return RowChart(f"{metric.title} on like work", aside, "gaps", rows)


def _turned(found: Comparison, first: str | None) -> Comparison:
    """With that group, or else the one that is ahead, as A. Only the gaps are turned."""
    if found.a == (first if first in (found.a, found.b) else found.ahead):
        return found
    return replace(
        found,
        a=found.b,
        b=found.a,
        difference=-(found.difference or 0),
        low=-(found.high or 0),
        high=-(found.low or 0),
        raw_difference=-found.raw_difference,
    )


def _shown(found: Comparison, scope: Scope) -> Comparison:
    winner = found.winner and scope.shown(found.winner)
    return replace(found, a=scope.shown(found.a), b=scope.shown(found.b), winner=winner)


def _by_metric(ranked: list[Comparison], most: int) -> Iterator[Block]:
    def finding(one: Comparison) -> Text:
        """An interval around zero speaks for itself."""
        return "" if one.status == "unclear" else _result(one)

    for name, own in _of_each_metric(ranked[:most]).items():
        rows: list[list[Text]] = [
            [_pair(one), *comparisons.gaps(one), f"{one.overlap:.0%}", finding(one)] for one in own
        ]
        yield Entry(CATALOGUE[name].title, [Table(["A - B", *_GAPS, "overlap", "finding"], rows)])
    if ranked[most:]:
        yield Paragraph(f"The JSON has {len(ranked) - most:,} more.", "note")


def _chart_row(found: Comparison) -> ChartRow:
    return ChartRow(
        f"{found.a} \N{MINUS SIGN} {found.b}",
        f"{comparisons.gap(found.difference)} ({comparisons.gaps(found)[-1]})",
        PlottedValue(found.difference, found.low, found.high),
        colour=0 if found.winner else None,
        cross=found.raw_difference,
    )


def _of_each_metric(ranked: list[Comparison]) -> dict[str, list[Comparison]]:
    found: dict[str, list[Comparison]] = {}
    for one in ranked:
        found.setdefault(one.metric, []).append(one)
    return found


def _pair(found: Comparison) -> Wordings:
    """Briefly, long names lose the words that they share, and a model its family."""
    a, b = found.a, found.b
    while len(a + b) > _LONGEST_PAIR and a.partition("-")[:2] == b.partition("-")[:2] and "-" in a:
        a, b = a.partition("-")[2], b.partition("-")[2]
    if len(a + b) > _LONGEST_PAIR:
        a, b = map(short_model, (a, b))
    return Wordings([f"{found.a} - {found.b}", f"{a} - {b}"])


def _result(found: Comparison) -> Text:
    if not found.winner:
        return comparisons.status(found)
    brief = "1st better" if found.winner == found.a else "2nd better"
    return Wordings([f"{found.winner} is better", brief])
