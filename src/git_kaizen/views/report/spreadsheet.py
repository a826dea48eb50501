"""The report as one table: a row for each group and metric, with the JSON's numbers."""

from __future__ import annotations

from git_kaizen.metrics.scores import Report
from git_kaizen.views.document import Document, Table
from git_kaizen.views.json_view import report_json

_COLUMNS = (
    *("by", "group", "commits", "sessions", "metric", "value", "numerator", "denominator"),
    *("low", "high", "maturing", "status", "witness", "ledger", "since", "as_of", "tip"),
)


def spreadsheet_document(report: Report) -> Document:
    """The totals come first, with `by` set to `total` and no group."""
    whole, rows = report_json(report), []
    for group in [whole["totals"], *whole["groups"]]:
        place = {"group": group["name"]} if "name" in group else {"by": "total"}
        for metric, found in (group["metrics"] | group["self_reported"]).items():
            fields = whole | group | place | {"metric": metric} | found
            rows.append(
                ["" if fields.get(name) is None else str(fields[name]) for name in _COLUMNS]
            )
    return Document([Table(_COLUMNS, rows)])
