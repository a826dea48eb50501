"""`git kaizen pulls`."""

from __future__ import annotations

import click

from git_kaizen.cli.output import json_option, print_document, print_json, warn
from git_kaizen.cli.selection import filter_options, progress_bar, status_option
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.pulls import STATUSES
from git_kaizen.metrics.window import Query
from git_kaizen.queries.pulls import list_pulls
from git_kaizen.views.pull_json import pulls_json
from git_kaizen.views.pull_text import pulls_document


@click.command()
@filter_options
@status_option(STATUSES)
@json_option
def pulls(query: Query, statuses: tuple[str, ...], as_json: bool) -> None:
    """List each pull request and whether it landed, newest first.

    `git kaizen sync --pulls` fetches them. Git cannot see that one was closed: it is open until
    it has had no commit for `abandon_days`.
    """
    with progress_bar() as progress:
        found = list_pulls(Repository(), query, statuses, progress)
    warn(found.warnings)
    if as_json:
        print_json(pulls_json(found))
    else:
        print_document(pulls_document(found))
