"""`compare`."""

from __future__ import annotations

from dataclasses import replace

import click
from click.core import ParameterSource

from git_kaizen.cli.output import json_option, print_document, print_json, warn
from git_kaizen.cli.repositories import GROUP_KEYS, checked_key, repository_options
from git_kaizen.cli.selection import filter_options, progress_bar
from git_kaizen.errors import BadInput
from git_kaizen.metrics.window import Query
from git_kaizen.queries.pool import Repositories


@click.command()
@click.argument("names", nargs=-1, metavar="[A B]")
@click.option(
    "--by",
    metavar="KEY",
    callback=checked_key,
    help=f"What A and B name: {GROUP_KEYS}.  [default: agent, else model]",
)
@click.option(
    "--around",
    metavar="REV|DATE",
    help="Compare the work after this with the work before it. Reads all history unless --since.",
)
@filter_options
@repository_options
@json_option
def compare(
    query: Query,
    repositories: Repositories,
    names: tuple[str, ...],
    by: str | None,
    around: str | None,
    as_json: bool,
) -> None:
    """Compare two groups on like work, or before with after.

    Like work has the same week, kind, size and place of change. The raw gap stands beside the
    fair one, with the files, commits and weeks that drive it. With --around, name the work that
    changed by --agent, --model or --author, and everyone else's is the control.
    """
    if around is None and len(names) == 2:
        _groups(repositories, query, by, (names[0], names[1]), as_json)
    elif around is None:
        raise BadInput(
            f"compare takes two groups, not {len(names)}",
            hint="run `git kaizen compare A B`, or `git kaizen compare --around REV|DATE`",
        )
    elif names or by:
        raise BadInput(
            "--around compares times, so it takes no groups and no --by",
            hint="choose the work with --agent, --model, --author or --path",
        )
    else:
        if click.get_current_context().get_parameter_source("since") is ParameterSource.DEFAULT:
            query = replace(query, since=None)
        _around(repositories, query, around, as_json)


def _groups(
    repositories: Repositories, query: Query, by: str | None, names: tuple[str, str], as_json: bool
) -> None:
    from git_kaizen.queries import compare as queries
    from git_kaizen.views.compare import pair_document, pair_json

    with progress_bar() as progress:
        found = queries.compare(repositories, query, by, names, progress)
    warn(found.report.warnings)
    print_json(pair_json(found)) if as_json else print_document(pair_document(found))


def _around(repositories: Repositories, query: Query, when: str, as_json: bool) -> None:
    from git_kaizen.queries.around import around
    from git_kaizen.views.around import around_document, around_json

    with progress_bar() as progress:
        found = around(repositories, query, when, progress)
    warn(found.warnings)
    print_json(around_json(found)) if as_json else print_document(around_document(found))
