"""The audit of the metrics, and that of an outside ledger, as documents and as JSON."""

from __future__ import annotations

from git_kaizen.metrics.audit import Audit, SourceAudit
from git_kaizen.metrics.outside import LedgerAudit
from git_kaizen.records import timestamp
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Block,
    Document,
    Entry,
    Facts,
    Paragraph,
    Section,
    Status,
    Text,
    with_code,
)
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


def audit_document(audit: Audit) -> Document:
    return Document([*map(metric_entry, audit.entries), Section(conclusions(audit))])


def conclusions(audit: Audit) -> list[Block]:
    sound = sum(entry.found.status == "ok" for entry in audit.entries)
    sentences = [
        *(f"Note: {finding}." for finding in audit.findings),
        *map(figures.due_text, audit.due),
        f"{sound} of {len(audit.entries)} metrics have the status ok.",
    ]
    return [Paragraph(with_code(sentence)) for sentence in sentences]


def metric_entry(entry: SourceAudit) -> Entry:
    metric, found = entry.metric, entry.found
    writer = f"written by {metric.source.writer} ({metric.witness})"
    denominator = figures.plural(found.denominator, metric.unit.removesuffix("s"))
    rows: list[tuple[str, Text]] = [
        ("source", f"{metric.ledger}: {metric.source.holds}, {writer}"),
        ("rows", f"{_rows(entry.rows, entry.last_write)}; denominator {denominator}"),
    ]
    if entry.headroom is not None:
        headroom = figures.number(entry.headroom, metric.form)
        value = f"{figures.value(found)} ({figures.counts(found)})"
        rows.append(("value", f"{value}; headroom {headroom}"))
    rows.append(("cure", with_code(entry.cure or "")))
    return Entry([f"{metric.name}: ", Status(found.status, found.status == "ok")], [Facts(rows)])


def _rows(count: int, last_write: float | None) -> str:
    return f"{count:,}" + (
        "" if last_write is None else f", last written {figures.day(last_write)}"
    )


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


def ledger_document(ledger: LedgerAudit) -> Document:
    sessions = figures.plural(len(ledger.sessions), "session")
    size = f"{_rows(ledger.rows, ledger.last_write)}; {sessions}"
    keys = [f"{key[:40]} ({span.rows:,})" for key, span in ledger.keys.items()]
    outcomes = (f"{word} ({count:,})" for word, count in ledger.outcomes.most_common())
    rows: list[tuple[str, Text]] = [
        ("rows", size if ledger.exists else ""),
        ("keys", figures.first_few(keys, _MOST_KEYS)),
        ("outcomes", ", ".join(outcomes)),
    ]
    for finding in ledger.findings:
        rows += [("finding", with_code(finding.text)), ("  cure", with_code(finding.cure))]
    return Document([Entry(f"{ledger.path}: {ledger.status}", [Facts(rows)])])


def _time(moment: float | None) -> str | None:
    return None if moment is None else timestamp(moment)
