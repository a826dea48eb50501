"""The contract's JSON."""

from __future__ import annotations

from typing import Any

from git_kaizen.attribution.author import Author
from git_kaizen.metrics.analysis import Analysis
from git_kaizen.metrics.catalogue import CATALOGUE
from git_kaizen.metrics.explanation import Explanation
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.scores import Group, Report
from git_kaizen.metrics.value import Review
from git_kaizen.undo.pairs import Undo

Json = dict[str, Any]


def report_json(report: Report) -> Json:
    return {
        "warnings": report.warnings,
        "tip": report.tip,
        "since": report.since,
        "as_of": report.as_of,
        "by": report.by,
        "finding": report.finding,
        "due_experiments": list(report.due),
        "totals": _group(report.totals),
        "groups": [{"name": group.name, **_group(group)} for group in report.groups],
    }


def _group(group: Group) -> Json:
    metrics = {name: metric_json(name, found) for name, found in group.metrics.items()}
    metrics["reviewed_value_rate"] |= review_json(group.review)
    own = {
        name: figure_json(found) | {"witness": "self", "ledger": "executions"}
        for name, found in group.self_reported.items()
    }
    own["avg_quality_score"]["numerator"] = None
    sizes = {"commits": group.commits, "sessions": group.sessions}
    return sizes | {"metrics": metrics, "self_reported": own}


def figure_json(found: Measurement) -> Json:
    return {
        "value": rounded(found.value),
        "numerator": found.numerator,
        "denominator": found.denominator,
        "low": rounded(found.low),
        "high": rounded(found.high),
        "status": found.status,
    }


def metric_json(name: str, found: Measurement) -> Json:
    return {
        **figure_json(found),
        "maturing": found.maturing,
        "witness": CATALOGUE[name].witness,
        "ledger": CATALOGUE[name].ledger,
    } | ({"dominant_commit": found.dominant_commit} if name == "line_survival" else {})


def review_json(review: Review) -> Json:
    return {
        "verdicts": review.verdicts,
        "coverage": figure_json(review.coverage),
        "reviewed_slice": figure_json(review.reviewed_slice),
        "disagreement": figure_json(review.disagreement),
        "disputed": review.disputed,
        "only_passed_reviewed": review.only_passed,
    }


def reverts_json(analysis: Analysis, undos: list[Undo]) -> Json:
    return {"warnings": analysis.warnings, "reverts": [_undo(undo) for undo in undos]}


def _undo(undo: Undo) -> Json:
    return {
        "target": undo.target.oid,
        "undone_by": undo.undone_by.oid,
        "status": undo.status,
        "evidence": list(undo.evidence),
        "share": rounded(undo.share),
        "lines_reversed": undo.lines_reversed,
        "lines_changed": undo.lines_changed,
        "paths": list(undo.paths),
        "merge": undo.merge,
        "relanded_by": undo.relanded_by,
    }


def explanation_json(found: Explanation) -> Json:
    lines = found.lines
    removers = lines.removed_by if lines else ()
    return {
        "warnings": found.analysis.warnings,
        "commit": found.commit.oid,
        "sessions": [_author(author) for author in found.authors if author.is_agent],
        "lines_added": lines.added if lines else 0,
        "lines_surviving": lines.surviving if lines else None,
        "removed_by": [{"commit": commit.oid, "lines": count} for commit, count in removers],
        "reverts": [_undo(undo) for undo in found.undone_by],
        "undoes": [_undo(undo) for undo in found.undoes],
        "records": [record.fields for record in found.records],
    }


def _author(author: Author) -> Json:
    return author._asdict() | {"labels": dict(author.labels)}


def rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 4)
