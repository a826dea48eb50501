"""The report's comparisons: the leading ones, a chart for each metric, and the rest folded away."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.statistics.verdicts import Comparison
from git_kaizen.views import comparisons
from git_kaizen.views.document import (
    Block,
    ChartRow,
    Details,
    Entry,
    Estimate,
    Paragraph,
    RowChart,
    Section,
    Table,
    Text,
    Wordings,
)
from git_kaizen.views.report.scope import Scope

_LONGEST_PAIR, _MOST_DRAWN = 24, 6
_GAPS = ("raw", "fair", "95% interval")


def like_for_like(scope: Scope) -> Iterator[Block]:
    report = scope.report
    ranked = [_shown(one, scope) for one in report.leading_comparisons(len(report.comparisons))]
    if not ranked:
        return
    rows: list[list[Text]] = [
        [_pair(one), CATALOGUE[one.metric].heading, *comparisons.gaps(one), _result(one)]
        for one in ranked[: scope.room.comparisons]
    ]
    table = Table(
        ["like for like, in points", "", *_GAPS, "finding"], rows, note=comparisons.METHOD
    )
    yield Section([table, *_charts(ranked)], f"Like for like, by {report.by}")
    yield Details(f"Every comparison by {report.by}", _by_metric(ranked, scope.room.details))


def _shown(found: Comparison, scope: Scope) -> Comparison:
    winner = found.winner and scope.shown(found.winner)
    return replace(found, a=scope.shown(found.a), b=scope.shown(found.b), winner=winner)


def _by_metric(ranked: list[Comparison], most: int) -> Iterator[Block]:
    for name, own in _of_each_metric(ranked[:most]).items():
        rows: list[list[Text]] = [
            [_pair(one), *comparisons.gaps(one), f"{one.overlap:.0%}", _result(one)] for one in own
        ]
        yield Entry(CATALOGUE[name].title, [Table(["A - B", *_GAPS, "overlap", "finding"], rows)])
    if ranked[most:]:
        yield Paragraph(f"The JSON has {len(ranked) - most:,} more.", "note")


def _charts(ranked: list[Comparison]) -> Iterator[RowChart]:
    """A metric on which no two groups differ at all, as when nothing happened, is not drawn."""
    for name, own in _of_each_metric(ranked).items():
        if any(one.raw_difference for one in own):
            metric = CATALOGUE[name]
            side = "right" if metric.higher_is_better else "left"
            aside = f"{side} favours the first; a cross is the raw gap"
            rows = list(map(_chart_row, own[:_MOST_DRAWN]))
            yield RowChart(f"{metric.title}, like for like", aside, "gaps", rows)


def _chart_row(found: Comparison) -> ChartRow:
    return ChartRow(
        f"{found.a} \N{MINUS SIGN} {found.b}",
        comparisons.status(found),
        Estimate(found.difference, found.low, found.high),
        colour=0 if found.winner else None,
        cross=found.raw_difference,
    )


def _of_each_metric(ranked: list[Comparison]) -> dict[str, list[Comparison]]:
    found: dict[str, list[Comparison]] = {}
    for one in ranked:
        found.setdefault(one.metric, []).append(one)
    return found


def _pair(found: Comparison) -> Wordings:
    """Long names that begin alike, as models' do, can lose the words that they share."""
    a, b = found.a, found.b
    while len(a + b) > _LONGEST_PAIR and a.partition("-")[:2] == b.partition("-")[:2] and "-" in a:
        a, b = a.partition("-")[2], b.partition("-")[2]
    return Wordings([f"{found.a} - {found.b}", f"{a} - {b}"])


def _result(found: Comparison) -> Text:
    status = comparisons.status(found)
    return Wordings([f"{found.winner} is better", status]) if found.winner else status
