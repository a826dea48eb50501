"""`digest`."""

from __future__ import annotations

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
from git_kaizen.cli.repositories import checked_key
from git_kaizen.cli.selection import as_of_option, branch_option, progress_bar
from git_kaizen.metrics.window import Query
from git_kaizen.queries import digest as queries
from git_kaizen.views.digest import digest_document, digest_json, screen_document

_FORMATS = ("terminal", "json", "markdown")


@click.command()
@click.option(
    "--since",
    default=queries.DEFAULT_PERIOD,
    show_default=True,
    metavar="DATE|SPAN",
    help="The period's start: a date, or a span back from the tip.",
)
@click.option(
    "--by",
    default="agent",
    show_default=True,
    metavar="KEY",
    callback=checked_key,
    help="What to choose between, such as model or label:prompt.",
)
@as_of_option
@branch_option
@format_options(_FORMATS)
@json_option
def digest(
    since: str,
    by: str,
    as_of: str | None,
    branch: str,
    form: str | None,
    output: str,
    as_json: bool,
) -> None:
    """Show the week on one screen.

    It has the report's recommendation, what moved against the period before, the cost of a landed
    pull request, and the five incidents that matter most.
    """
    form = chosen_format(form, as_json, output, _FORMATS)
    with progress_bar() as progress:
        found = queries.digest(Query(branch, since, as_of), by, progress)
    warn(found.report.warnings)
    if form == "json":
        print_json(digest_json(found), output)
    elif form == "markdown":
        print_document(digest_document(found, has_links=True), form, output)
    else:
        print_document(screen_document(found, line_width(output)), form, output)
