"""`blame`."""

from __future__ import annotations

import os

import click

from git_kaizen.cli.output import json_option, print_document, print_json, warn
from git_kaizen.cli.selection import progress_bar
from git_kaizen.errors import BadInput
from git_kaizen.git.repository import Repository
from git_kaizen.queries.blame import blame as find_writers
from git_kaizen.views.blame_view import blame_document, blame_json


@click.command()
@click.argument(
    "words", metavar="[REV] PATH", nargs=-1, required=True, type=click.Path(readable=False)
)
@click.option(
    "-L",
    "ranges",
    multiple=True,
    metavar="START,END",
    help="Only these lines; also START,+COUNT. Repeatable.",
)
@click.option("--branch", metavar="REV", help="The same as REV.  [default: HEAD]")
@json_option
def blame(
    words: tuple[str, ...], ranges: tuple[str, ...], branch: str | None, as_json: bool
) -> None:
    """Show the agent, model and session that wrote each line.

    It follows moves and reformatting. On a folder it gives each agent's share of the non-blank
    lines, file by file.
    """
    if len(words) + (branch is not None) > 2:
        raise BadInput(
            "blame takes one path and at most one revision", hint="for several files, name a folder"
        )
    repo = Repository()
    revision, path = words if words[1:] else (branch, words[0])
    if words[1:] and _is_path_first(repo, *words):
        path, revision = words
    with progress_bar() as progress:
        found = find_writers(repo, path, revision, ranges, progress)
    warn(found.warnings)
    if as_json:
        print_json(blame_json(found))
    else:
        print_document(blame_document(found))


def _is_path_first(repo: Repository, first: str, second: str) -> bool:
    """Git also takes the revision after the path."""
    return not repo.find_commit(first) and bool(os.path.lexists(first) or repo.find_commit(second))
