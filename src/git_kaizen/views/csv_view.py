"""The report as one table: a row for each group and metric, with the JSON's numbers."""

from __future__ import annotations

import csv
import io
import re

from git_kaizen.metrics.scores import Report
from git_kaizen.views.json_view import report_json
from git_kaizen.views.plain import plain

_COLUMNS = (
    *("by", "group", "commits", "sessions", "metric", "value", "numerator", "denominator"),
    *("low", "high", "maturing", "status", "witness", "ledger", "since", "as_of", "tip"),
)
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')


def report_csv(report: Report) -> str:
    """The totals come first, with `by` set to `total` and no group."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    whole = report_json(report)
    for group in [whole["totals"], *whole["groups"]]:
        place = {"by": _text(report.by), "group": _text(group["name"])} if "name" in group else {}
        for metric, found in (group["metrics"] | group["self_reported"]).items():
            writer.writerow(whole | group | {"by": "total", "metric": metric} | place | found)
    return text.getvalue()


def _text(text: str) -> str:
    return _FORMULA.sub("'", plain(text))
