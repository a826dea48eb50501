"""`compare A B` as a document and as JSON."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.dimensions import shown_group
from git_kaizen.metrics.drivers import Driver
from git_kaizen.queries.compare import PairReport
from git_kaizen.statistics.verdicts import ENOUGH_ROWS, Comparison
from git_kaizen.views import comparisons, figures
from git_kaizen.views.document import (
    Block,
    Clipped,
    Document,
    Entry,
    Facts,
    Paragraph,
    Section,
    with_code,
)
from git_kaizen.views.json_view import Json, report_json, rounded
from git_kaizen.views.recommendation import recommendation_blocks

_MOST_EXPLAINED, _MOST_OF_A_KIND, _LONGEST_PATH = 2, 2, 48
_ONE_PAIR = "They are wider in `report`, which tests every pair."


def pair_json(found: PairReport) -> Json:
    report = report_json(found.report)
    del report["totals"], report["due_experiments"]
    drivers = [
        one._asdict() | {"raw_difference_without": rounded(one.raw_difference_without)}
        for one in found.drivers
    ]
    return {**report, "a": found.a, "b": found.b, "drivers": drivers}


def pair_document(found: PairReport) -> Document:
    return Document(list(_blocks(found)))


def _blocks(found: PairReport) -> Iterator[Block]:
    report = found.report
    groups = {group.name: group for group in report.groups}
    a, b = groups[found.a], groups[found.b]
    sizes = [
        f"{shown_group(g.name, report.by)}, {figures.plural(g.commits, 'commit')}" for g in (a, b)
    ]
    start = f"From {report.since[:10]}" if report.since else "All history up"
    window = Paragraph([f"{start} to {report.as_of[:10]}, by ", Clipped(report.by), "."])
    yield Section(recommendation_blocks(report.recommendation))
    yield Section([Facts([("A", sizes[0]), ("B", sizes[1])]), window])
    if not report.comparisons:
        return
    rows = [(c, a.matured[c.metric].value, b.matured[c.metric].value) for c in report.comparisons]
    yield comparisons.gap_table(("A", "B"), rows)
    first = report.comparisons[0]
    overlap = f"{first.overlap:.0%} of the smaller group's work has like work"
    overlap += ", so other work links them." if first.linked else "."
    if min(group.matured[first.metric].sample for group in (a, b)) < ENOUGH_ROWS:
        overlap = f"A group with under {ENOUGH_ROWS} matured commits is not comparable."
    yield Paragraph(with_code(f"{comparisons.METHOD} {_ONE_PAIR} {overlap}"))
    yield from (Paragraph(caveat, "note") for caveat in report.caveats.values())
    notable = [c for c in report.comparisons if abs(c.raw_difference) >= CATALOGUE[c.metric].margin]
    for comparison in notable[:_MOST_EXPLAINED] or report.comparisons[:1]:
        yield _explained(comparison, [d for d in found.drivers if d.metric == comparison.metric])


def _explained(comparison: Comparison, drivers: list[Driver]) -> Block:
    metric = CATALOGUE[comparison.metric]
    subject = f"raw gap of {comparisons.gap(comparison.raw_difference)} in {metric.title.lower()}"
    if not drivers:
        return Paragraph(f"No one file, commit or week drives the {subject}.")
    rows = [
        (comparisons.gap(driver.raw_difference_without), _without(driver, metric.unit))
        for number, driver in enumerate(drivers)
        if sum(other.kind == driver.kind for other in drivers[:number]) < _MOST_OF_A_KIND
    ]
    return Entry(f"The {subject} would be", [Facts(rows)])


def _without(driver: Driver, unit: str) -> Clipped:
    if driver.kind == "file":
        path = figures.path_end(driver.name, _LONGEST_PATH)
        left_out = path if unit == "lines" else f"commits to {path}"
    elif driver.kind == "week":
        left_out = f"the week of {driver.name}"
    else:
        commit = f"{driver.name[:10]} {driver.subject or ''}".strip()
        left_out = commit if driver.kind == "commit" else f"work changed by {commit}"
    return Clipped(f"without {left_out}")
