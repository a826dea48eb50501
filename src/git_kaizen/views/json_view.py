"""The contract's JSON."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from git_kaizen.index.facts import Fix, Undo
from git_kaizen.metrics.catalogue import CATALOGUE, SELF_REPORTED
from git_kaizen.metrics.cost import WITNESS, Cost
from git_kaizen.metrics.left_out import LeftOut
from git_kaizen.metrics.measurement import Measurement
from git_kaizen.metrics.metric import Metric
from git_kaizen.metrics.scores import Group, Report
from git_kaizen.metrics.sources import REVIEWS
from git_kaizen.metrics.value import Review
from git_kaizen.queries.explain import Explanation
from git_kaizen.queries.fixes import FixList
from git_kaizen.queries.undos import UndoList
from git_kaizen.statistics.verdicts import Comparison
from git_kaizen.views.author_json import author_json
from git_kaizen.views.recommendation import recommendation_json

Json = dict[str, Any]

_COST_DIGITS = {
    "usd": 8,
    "coverage": 4,
    "usd_coverage": 4,
    "tokens_per_lasting_line": 4,
    "usd_per_lasting_line": 10,
}


def report_json(report: Report) -> Json:
    return {
        "warnings": report.warnings,
        "tip": report.tip,
        "since": report.since,
        "until": report.until,
        "as_of": report.as_of,
        "by": report.by,
        "recommendation": recommendation_json(report.recommendation),
        "finding": report.finding,
        "comparisons": [comparison_json(one) for one in report.comparisons],
        "due_experiments": list(report.due),
        "left_out": [_left_out(found) for found in report.left_out],
        "untraced_fixes": report.untraced_fixes._asdict(),
        "totals": _group(report.totals),
        "groups": [{"name": group.name, **_group(group)} for group in report.groups],
    }


def _left_out(found: LeftOut) -> Json:
    named = [{"path": f.path, "reason": f.reason, "lines": f.lines} for f in found.named]
    return found._asdict() | {"named": named}


def _group(group: Group) -> Json:
    metrics = {
        name: metric_json(name, found) | review_json(CATALOGUE[name], group.review)
        for name, found in group.metrics.items()
    }
    own = {
        name: figure_json(group.self_reported[name])
        | ({} if metric.has_numerator else {"numerator": None})
        | {"witness": metric.witness, "ledger": metric.ledger}
        for name, metric in SELF_REPORTED.items()
    }
    sizes = {"commits": group.commits, "sessions": group.sessions}
    funnel = {"funnel": vars(group.funnel)} if group.funnel else {}
    return sizes | {"metrics": metrics, "self_reported": own, "cost": _cost(group.cost)} | funnel


def _cost(cost: Cost) -> Json:
    fields = asdict(cost)
    short = {k: round(fields[k], n) for k, n in _COST_DIGITS.items() if fields[k] is not None}
    return fields | short | {"witness": WITNESS}


def comparison_json(found: Comparison) -> Json:
    """The interval keeps more digits, so that one which excludes zero is seen to."""
    short = {
        name: rounded(getattr(found, name)) for name in ("raw_difference", "overlap", "chance")
    }
    fair = {name: getattr(found, name) for name in ("difference", "low", "high")}
    return vars(found) | short | {k: None if v is None else round(v, 6) for k, v in fair.items()}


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
    } | ({"dominant_commit": found.dominant_commit} if CATALOGUE[name].unit == "lines" else {})


def review_json(metric: Metric, review: Review) -> Json:
    """Empty unless the metric rests on verdicts."""
    if metric.source is not REVIEWS:
        return {}
    return {
        "verdicts": review.verdicts,
        "coverage": figure_json(review.coverage),
        "reviewed_slice": figure_json(review.reviewed_slice),
        "disagreement": figure_json(review.disagreement),
        "disputed": review.disputed,
        "only_passed_reviewed": review.only_passed,
    }


def reverts_json(found: UndoList) -> Json:
    return {"warnings": found.warnings, "reverts": [undo_json(undo) for undo in found.undos]}


def undo_json(undo: Undo) -> Json:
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
        "copy_of": undo.copy_of,
        "relanded_by": undo.relanded_by,
        "reason": undo.reason or None,
        "older_path": undo.older_path,
        "older_commit": undo.older_commit,
    }


def fixes_json(found: FixList) -> Json:
    return {
        "warnings": found.warnings,
        "untraced_fixes": found.untraced._asdict(),
        "fixes": [fix_json(fix) for fix in found.fixes],
    }


def fix_json(fix: Fix) -> Json:
    return {
        "target": fix.target.oid,
        "fixed_by": fix.fixed_by.oid,
        "status": fix.status,
        "evidence": list(fix.evidence),
        "clue": fix.clue,
        "likelihood": fix.likelihood,
        "paths": list(fix.paths),
    }


def explanation_json(found: Explanation) -> Json:
    lines = found.lines
    removers = lines.removed_by if lines else ()
    return {
        "warnings": found.warnings,
        "commit": found.commit.oid,
        "sessions": [author_json(author) for author in found.commit.authors if author.is_agent],
        "lines_added": lines.added if lines else 0 if found.is_merge else None,
        "lines_surviving": lines.surviving if lines else None,
        "lines_by_author": [
            {
                "authors": list(map(author_json, authors)),
                "lines_added": own.added,
                "lines_surviving": own.surviving,
                "replaced_before": own.replaced_before,
            }
            for authors, own in found.lines_by_authors.items()
        ],
        "removed_by": [{"commit": commit.oid, "lines": count} for commit, count in removers],
        "reverts": [undo_json(undo) for undo in found.undone_by],
        "undoes": [undo_json(undo) for undo in found.undoes],
        "fixes": [fix_json(fix) for fix in found.fixed_by + found.fixes],
        "records": [record.fields for record in found.records],
    }


def rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 4)
