"""`report`."""

from __future__ import annotations

import os

import click

from git_kaizen.cli.output import (
    chosen_format,
    format_options,
    json_option,
    line_width,
    print_document,
    print_json,
    warn,
)
from git_kaizen.cli.repositories import GROUP_KEYS, checked_key, repository_options
from git_kaizen.cli.selection import filter_options, progress_bar
from git_kaizen.metrics.window import Query
from git_kaizen.queries import report as queries
from git_kaizen.queries.pool import Repositories
from git_kaizen.views.report.sections import page_document, report_document, screen_document


@click.command()
@click.option(
    "--by",
    default="agent",
    show_default=True,
    metavar="KEY",
    callback=checked_key,
    help=f"Group by {GROUP_KEYS}.",
)
@filter_options
@repository_options
@format_options()
@click.option(
    "--full",
    is_flag=True,
    help="Unfold the details: self-reported figures, overwrites, every count.",
)
@json_option
def report(
    query: Query,
    repositories: Repositories,
    by: str,
    form: str | None,
    output: str,
    full: bool,
    as_json: bool,
) -> None:
    """Show whose work lasts.

    One screen has the recommendation, each group's figures and the like-for-like comparisons.
    --full has the rest. The HTML page adds charts and incidents.
    """
    form = chosen_format(form, as_json, output)
    if form == "html":
        from git_kaizen.queries.page import page

        with progress_bar() as progress:
            found = page(repositories, query, by, progress)
        warn(found.report.warnings)
        print_document(page_document(found), form, output, full=full)
        return
    # Our arrays are small, and the idle threads of numpy's BLAS would only take up a core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with progress_bar() as progress:
        scores = queries.report(repositories, query, by, progress)
    warn(scores.warnings)
    if form == "json":
        from git_kaizen.views.json_view import report_json

        print_json(report_json(scores), output)
    elif form == "csv":
        from git_kaizen.views.report.spreadsheet import spreadsheet_document

        print_document(spreadsheet_document(scores), form, output)
    elif form == "terminal" and not full:
        print_document(screen_document(scores, line_width(output)), form, output)
    else:
        print_document(report_document(scores), form, output, full=full)
