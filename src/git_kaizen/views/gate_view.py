"""A gate's outcome, as a document and as JSON."""

from __future__ import annotations

from git_kaizen.metrics.dimensions import shown_group
from git_kaizen.queries.gate import Gate, GroupCheck
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    Document,
    Entry,
    Paragraph,
    with_code,
)
from git_kaizen.views.json_view import Json, metric_json


def gate_json(gate: Gate) -> Json:
    report, grouped = gate.report, gate.grouped
    checks = [
        {"group": check.group if grouped else None, "outcome": check.outcome}
        | metric_json(gate.metric.name, check.found)
        for check in gate.checks
    ]
    return {
        "warnings": gate.warnings,
        "tip": report.tip,
        "since": report.since,
        "as_of": report.as_of,
        "by": report.by if grouped else None,
        "metric": gate.metric.name,
        "max": None,
        "min": None,
        gate.bound.side: gate.bound.limit,
        "outcome": gate.outcome,
        "checks": checks,
    }


def gate_document(gate: Gate) -> Document:
    side, limit = gate.bound
    bound = f"{limit * 100:g}%" if gate.metric.is_share else f"{limit:g}"
    end = "most" if side == "max" else "least"
    blocks: list[Block] = []
    for check in gate.checks:
        reason = Paragraph(with_code(_reason(check, bound, is_max=side == "max")))
        group = shown_group(check.group, gate.report.by)
        blocks.append(Entry(f"{group}: {_figure(gate, check)}", [reason]))
    if not gate.checks:
        blocks.append(Paragraph("no group has work in this window"))
    if caveat := gate.report.caveats.get(gate.metric.name):
        blocks.append(Paragraph(caveat))
    if not gate.complete:
        blocks.append(Paragraph("a repository could not be read, so the gate cannot pass"))
    return Document([Entry(f"{gate.outcome}: {gate.metric.name} must be at {end} {bound}", blocks)])


def _figure(gate: Gate, check: GroupCheck) -> str:
    found, unit = check.found, gate.metric.unit
    parts = ["no value"]
    if found.value is not None:
        parts = [figures.value(found), f"{figures.counts(found)} {unit}"]
    if found.low is not None:
        parts.append(f"95% interval {figures.interval(found)}")
    if found.maturing:
        parts.append(f"without {found.maturing:,} still maturing")
    return ", ".join(parts)


def _reason(check: GroupCheck, bound: str, *, is_max: bool) -> str:
    if check.found.status != "ok":
        return f"inconclusive: the status is {check.found.status}; `git kaizen audit` has the cure"
    if check.outcome == "inconclusive":
        return f"inconclusive: the interval straddles {bound}; a longer --since narrows it"
    subject = "the value" if check.found.low is None else "the whole interval"
    good, bad = ("at or under", "over") if is_max else ("at or over", "under")
    return f"{check.outcome}: {subject} is {good if check.outcome == 'pass' else bad} {bound}"
