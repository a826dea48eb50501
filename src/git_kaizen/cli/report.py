"""`report`."""

from __future__ import annotations

import click

from git_kaizen.cli.output import json_option, print_json, warn
from git_kaizen.cli.selection import by_option, query_options, read_analysis
from git_kaizen.metrics.groups import group_namer
from git_kaizen.metrics.scores import score
from git_kaizen.metrics.window import Query
from git_kaizen.reports.json_view import report_json


@click.command()
@by_option
@query_options
@json_option
def report(query: Query, by: str, as_json: bool) -> None:
    """Show whose work lasts."""
    group_namer(by)  # A misspelt key fails before the history is read.
    scores = score(read_analysis(query), by)
    warn(scores.warnings)
    if as_json:
        print_json(report_json(scores))
    else:
        from git_kaizen.reports.terminal import console, print_report

        print_report(scores, console())
