"""`fixes`."""

from __future__ import annotations

import click

from git_kaizen.cli.output import every_pair_option, json_option, print_document, print_json, warn
from git_kaizen.cli.selection import filter_options, progress_bar, status_option
from git_kaizen.fixes.status import STATUSES
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.window import Query
from git_kaizen.queries.fixes import list_fixes
from git_kaizen.views.fix_text import fixes_document
from git_kaizen.views.json_view import fixes_json


@click.command()
@filter_options
@status_option(STATUSES)
@every_pair_option
@json_option
def fixes(query: Query, statuses: tuple[str, ...], full: bool, as_json: bool) -> None:
    """List each fix with the commit that brought its fault, newest first.

    Pairs that do not count get one line. --status, --full and --json list them.
    """
    with progress_bar() as progress:
        found = list_fixes(Repository(), query, statuses, progress)
    warn(found.warnings)
    if as_json:
        print_json(fixes_json(found))
    else:
        print_document(fixes_document(found, is_chosen=bool(statuses), full=full))
