"""The audit of the metrics, and that of an outside ledger, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator

from git_kaizen.metrics.audit import Audit, Entry
from git_kaizen.metrics.outside import LedgerAudit
from git_kaizen.records import timestamp
from git_kaizen.views import figures
from git_kaizen.views.figures import wrapped
from git_kaizen.views.json_view import Json, metric_json, review_json, rounded

_MOST_KEYS = 20


def audit_json(audit: Audit) -> Json:
    metrics = {
        entry.metric.name: {
            **metric_json(entry.metric.name, entry.found),
            "source": entry.metric.source.holds,
            "writer": entry.metric.source.writer,
            "rows": entry.rows,
            "last_write": _time(entry.last_write),
            "headroom": rounded(entry.headroom),
            "cure": entry.cure,
            "same_field_as": entry.same_field_as,
        }
        | review_json(entry.metric, audit.review)
        for entry in audit.entries
    }
    return {
        "warnings": audit.warnings,
        "metrics": metrics,
        "findings": audit.findings,
        "due_experiments": list(audit.due),
    }


def audit_text(audit: Audit) -> Iterator[str]:
    for entry in audit.entries:
        yield from _entry(entry)
        yield ""
    for finding in audit.findings:
        yield from wrapped("Note: ", f"{finding}.")
    for name in audit.due:
        yield from wrapped("", figures.due_text(name))
    sound = sum(entry.found.status == "ok" for entry in audit.entries)
    yield f"{sound} of {len(audit.entries)} metrics have the status ok."


def _entry(entry: Entry) -> Iterator[str]:
    metric, found = entry.metric, entry.found
    yield f"{metric.name}: {found.status}"
    writer = f"written by {entry.metric.source.writer} ({metric.witness})"
    yield from wrapped("  source  ", f"{metric.ledger}: {entry.metric.source.holds}, {writer}")
    last = "" if entry.last_write is None else f", last written {figures.day(entry.last_write)}"
    denominator = figures.plural(found.denominator, metric.unit.removesuffix("s"))
    yield f"  rows    {entry.rows:,}{last}; denominator {denominator}"
    if entry.headroom is not None:
        headroom = figures.number(entry.headroom, metric.form)
        yield f"  value   {figures.value(found)} ({figures.counts(found)}); headroom {headroom}"
    if entry.cure:
        yield from wrapped("  cure    ", entry.cure)


def ledger_json(ledger: LedgerAudit) -> Json:
    return {
        "path": ledger.path,
        "status": ledger.status,
        "rows": ledger.rows,
        "broken_rows": ledger.broken,
        "sessions": len(ledger.sessions),
        "first_write": _time(ledger.first_time),
        "last_write": _time(ledger.last_write),
        "keys": {key: span.rows for key, span in ledger.keys.items()},
        "outcomes": dict(ledger.outcomes.most_common()),
        "findings": [finding._asdict() for finding in ledger.findings],
    }


def ledger_text(ledger: LedgerAudit) -> Iterator[str]:
    yield f"{ledger.path}: {ledger.status}"
    if ledger.exists:
        last = ledger.last_write
        when = "" if last is None else f", last written {figures.day(last)}"
        sessions = figures.plural(len(ledger.sessions), "session")
        yield f"  rows      {ledger.rows:,}{when}; {sessions}"
    keys = [f"{key[:40]} ({span.rows:,})" for key, span in ledger.keys.items()]
    more = ["..."] if keys[_MOST_KEYS:] else []
    yield from wrapped("  keys      ", ", ".join(keys[:_MOST_KEYS] + more))
    outcomes = (f"{word} ({count:,})" for word, count in ledger.outcomes.most_common())
    yield from wrapped("  outcomes  ", ", ".join(outcomes))
    for finding in ledger.findings:
        yield from wrapped("  finding   ", finding.text)
        yield from wrapped("    cure    ", finding.cure)


def _time(moment: float | None) -> str | None:
    return None if moment is None else timestamp(moment)
