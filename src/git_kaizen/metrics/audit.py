"""Does each metric have a source worth believing?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.measurement import ENOUGH, Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.oddities import oddities
from git_kaizen.metrics.slices import Slice
from git_kaizen.metrics.sources import HISTORY, STALE_DAYS
from git_kaizen.metrics.value import Review, review


@dataclass(frozen=True)
class SourceAudit:
    """`rows` are all that the source holds, but for history: the commits of the window."""

    metric: Metric
    found: Measurement
    rows: int
    last_write: float | None
    headroom: float | None
    # None if the status is `ok`.
    cure: str | None
    same_field_as: list[str]


@dataclass(frozen=True)
class Audit:
    entries: list[SourceAudit]
    review: Review
    findings: list[str]
    warnings: list[str]
    # Experiments that wait for their evaluation, by name.
    due: tuple[str, ...] = ()

    @property
    def sound(self) -> bool:
        return not self.due and all(entry.found.status == "ok" for entry in self.entries)


def audit_metrics(whole: Slice, due: Sequence[str] = ()) -> Audit:
    entries, reviewed = [_entry(metric, whole) for metric in CATALOGUE.values()], review(whole)
    findings = [
        f"{', '.join(readers[:-1])} and {readers[-1]} read the same field, {field}: "
        "they do not confirm one another"
        for field in sorted({field for metric in CATALOGUE.values() for field in metric.reads})
        if len(readers := _readers({field})) > 1
    ]
    if reviewed.only_passed:
        findings.append(
            "only sessions that had already passed were reviewed; "
            "`git kaizen review --pending` draws a fair sample"
        )
    caveats = ((name, metric.caveat(whole)) for name, metric in CATALOGUE.items())
    findings += [f"{name} misses much: {said.rstrip('.')}" for name, said in caveats if said]
    warnings = [warning for analysis in whole.analyses for warning in analysis.warnings]
    return Audit(entries, reviewed, findings + oddities(whole.sources), warnings, tuple(due))


def cure(metric: Metric, found: Measurement) -> str | None:
    writer, start = metric.source.writer, metric.source.start
    if found.maturing and not found.denominator:
        return f"wait for {found.maturing:,} young {metric.unit} to mature"
    few = f"it needs a sample of {ENOUGH} and has {found.sample}; wait, or widen the window"
    if found.sample >= ENOUGH:
        few = "no session in the window was reviewed; `git kaizen review --pending` lists some"
    return {
        "no_source": start,
        "no_denominator": f"{start}, or widen the window with --since",
        "too_few": few,
        "saturated": "it has no room left to show an improvement; decide by an independent metric",
        "stale": f"{writer} wrote nothing in the {STALE_DAYS} days before the tip; "
        "start that again, or fetch the records with `git kaizen sync`",
    }.get(found.status)


def _entry(metric: Metric, whole: Slice) -> SourceAudit:
    found, health = metric.measure(whole, False), whole.sources.health(metric.source)
    return SourceAudit(
        metric,
        found,
        len(whole.work) if metric.source is HISTORY else health.rows,
        health.last_write,
        metric.headroom(found),
        cure(metric, found),
        same_field_as=[name for name in _readers(set(metric.reads)) if name != metric.name],
    )


def _readers(fields: set[str]) -> list[str]:
    return [name for name, metric in CATALOGUE.items() if fields.intersection(metric.reads)]
