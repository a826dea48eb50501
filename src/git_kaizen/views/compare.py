"""`compare A B` as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.drivers import Driver
from git_kaizen.queries.compare import PairReport
from git_kaizen.statistics.verdicts import Comparison
from git_kaizen.views import comparisons, figures
from git_kaizen.views.json_view import Json, report_json, rounded
from git_kaizen.views.plain import plain

_MOST_EXPLAINED, _MOST_OF_A_KIND = 2, 2


def pair_json(found: PairReport) -> Json:
    report = report_json(found.report)
    del report["totals"], report["due_experiments"]
    drivers = [
        one._asdict() | {"raw_difference_without": rounded(one.raw_difference_without)}
        for one in found.drivers
    ]
    return {**report, "a": found.a, "b": found.b, "drivers": drivers}


def pair_lines(found: PairReport) -> Iterator[str]:
    report = found.report
    groups = {group.name: group for group in report.groups}
    a, b = groups[found.a], groups[found.b]
    yield from (*figures.wrapped("", report.finding), "")
    for letter, group in (("A", a), ("B", b)):
        yield from figures.wrapped(
            f"{letter}  ", f"{group.name}, {figures.plural(group.commits, 'commit')}"
        )
    start = f"From {report.since[:10]}" if report.since else "All history up"
    yield f"{start} to {report.as_of[:10]}, by {plain(report.by)[:40]}."
    if not report.comparisons:
        return
    rows = [(c, a.matured[c.metric].value, b.matured[c.metric].value) for c in report.comparisons]
    yield from ("", *comparisons.gap_table(("A", "B"), rows), "")
    overlap = f"{report.comparisons[0].overlap:.0%} of the smaller group's work has like work."
    yield from figures.wrapped("", f"{comparisons.METHOD} {overlap}")
    notable = [c for c in report.comparisons if abs(c.raw_difference) >= CATALOGUE[c.metric].margin]
    for comparison in notable[:_MOST_EXPLAINED] or report.comparisons[:1]:
        yield ""
        yield from _explained(
            comparison, [d for d in found.drivers if d.metric == comparison.metric]
        )


def _explained(comparison: Comparison, drivers: list[Driver]) -> Iterator[str]:
    metric = CATALOGUE[comparison.metric]
    subject = f"raw gap of {comparisons.gap(comparison.raw_difference)} in {metric.title.lower()}"
    if not drivers:
        yield from figures.wrapped("", f"No one file, commit or week drives the {subject}.")
        return
    yield f"The {subject} would be"
    for number, driver in enumerate(drivers):
        if sum(other.kind == driver.kind for other in drivers[:number]) < _MOST_OF_A_KIND:
            left = comparisons.gap(driver.raw_difference_without)
            line = plain(f"{left:>7} without {_left_out(driver, metric.unit)}")
            yield line if len(line) <= figures.WIDTH else line[: figures.WIDTH - 3] + "..."


def _left_out(driver: Driver, unit: str) -> str:
    if driver.kind == "file":
        path = driver.name if len(driver.name) <= 48 else "..." + driver.name[-45:]
        return path if unit == "lines" else f"commits to {path}"
    if driver.kind == "week":
        return f"the week of {driver.name}"
    commit = f"{driver.name[:10]} {driver.subject or ''}".strip()
    return commit if driver.kind == "commit" else f"work changed by {commit}"
