"""`reverts` and `explain`."""

from __future__ import annotations

import click

from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.cli.selection import (
    as_of_option,
    branch_option,
    filter_options,
    progress_bar,
    status_option,
)
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.window import Query
from git_kaizen.queries.explain import explain as explain_commit
from git_kaizen.queries.undos import list_undos
from git_kaizen.undo.status import STATUSES
from git_kaizen.views.json_view import explanation_json, reverts_json
from git_kaizen.views.undo_text import explanation_text, reverts_text


@click.command()
@filter_options
@status_option(STATUSES)
@json_option
def reverts(query: Query, statuses: tuple[str, ...], as_json: bool) -> None:
    """List each undo with its evidence, newest first."""
    with progress_bar() as progress:
        found = list_undos(Repository(), query, statuses, progress)
    warn(found.warnings)
    if as_json:
        print_json(reverts_json(found))
    else:
        for line in reverts_text(found):
            say(line)


@click.command()
@click.argument("revision", metavar="[REV]", default="HEAD")
@as_of_option
@branch_option
@json_option
def explain(revision: str, as_of: str | None, branch: str, as_json: bool) -> None:
    """Show one commit's session, records and fate."""
    with progress_bar() as progress:
        found = explain_commit(Repository(), revision, Query(branch, None, as_of), progress)
    warn(found.warnings)
    if as_json:
        print_json(explanation_json(found))
    else:
        for line in explanation_text(found):
            say(line)
