"""`reverts` and `explain`."""

from __future__ import annotations

import click

from git_kaizen.attribution.entire import unfetched_warnings
from git_kaizen.cli.output import (
    OUTCOME_CODES,
    chosen_format,
    every_pair_option,
    json_option,
    print_document,
    print_json,
    warn,
)
from git_kaizen.cli.selection import (
    as_of_option,
    branch_option,
    filter_options,
    progress_bar,
    status_option,
)
from git_kaizen.errors import BadInput
from git_kaizen.git.repository import Repository
from git_kaizen.metrics.window import Query
from git_kaizen.queries.branch import explain_branch, is_range
from git_kaizen.queries.explain import explain as explain_commit
from git_kaizen.queries.explain_pull import PullRange, explain_pull, find_pull
from git_kaizen.queries.undos import list_undos
from git_kaizen.undo.status import STATUSES
from git_kaizen.views.json_view import explanation_json, reverts_json
from git_kaizen.views.undo_text import explanation_document, reverts_document


@click.command()
@filter_options
@status_option(STATUSES)
@every_pair_option
@json_option
def reverts(query: Query, statuses: tuple[str, ...], full: bool, as_json: bool) -> None:
    """List each undoing commit with what it undid, newest first.

    Pairs that do not count get one line. --status, --full and --json list them.
    """
    with progress_bar() as progress:
        found = list_undos(Repository(), query, statuses, progress)
    warn(found.warnings)
    if as_json:
        print_json(reverts_json(found))
    else:
        print_document(reverts_document(found, is_chosen=bool(statuses), full=full))


@click.command()
@click.argument("revision", metavar="[REV|A..B|#N]", default="HEAD")
@as_of_option
@branch_option
@click.option(
    "--format",
    "form",
    type=click.Choice(("terminal", "json", "markdown"), case_sensitive=False),
    help="markdown is a short comment for a pull request.  [default: terminal]",
)
@click.option(
    "--strict",
    is_flag=True,
    help="Exit 1 if it overwrites another hand's work, "
    "and 3 if a shallow or partial clone lacks what would tell.",
)
@json_option
def explain(
    revision: str, as_of: str | None, branch: str, form: str | None, strict: bool, as_json: bool
) -> None:
    """Show a commit's session, records and fate, or a branch before it merges.

    For A..B: who made the commits that B has and A lacks, whose recent work they replace, and what
    they undo, fix or overwrite. With --strict or --format markdown, REV stands for REV^..REV.

    '#341', in quotes, is a pull request: the fate of what it landed, or else its branch.
    """
    form, query = chosen_format(form, as_json), Query(branch, None, as_of)
    with progress_bar() as progress:
        pull = find_pull(Repository(), revision, query, progress)
    is_of_fate = not (strict or form == "markdown")
    if pull and pull.known and is_of_fate and form != "json":
        from git_kaizen.views.pull_text import outcome_document

        print_document(outcome_document(pull.known))
    if pull and is_of_fate and len(pull.landed) > 1:
        _explain_pull(pull, query, form)
    elif pull and is_of_fate and pull.landed:
        _explain_commit(pull.landed[0], query, form)
    elif pull:
        _explain_branch(pull.revisions, form, strict)
    elif is_of_fate and not is_range(revision):
        _explain_commit(revision, query, form)
    elif as_of is not None or branch != "HEAD":
        raise BadInput(
            "--as-of and --branch are for one commit's later fate, not for a range of commits",
            hint="leave them out, and name the range as in main..topic",
        )
    else:
        _explain_branch(revision, form, strict)


def _explain_commit(revision: str, query: Query, form: str) -> None:
    with progress_bar() as progress:
        found = explain_commit(Repository(), revision, query, progress)
    found.warnings.extend(unfetched_warnings([found.commit.authors]))
    warn(found.warnings)
    if form == "json":
        print_json(explanation_json(found))
    else:
        print_document(explanation_document(found))


def _explain_pull(pull: PullRange, query: Query, form: str) -> None:
    from git_kaizen.views.pull_explanation import pull_document, pull_json

    with progress_bar() as progress:
        found = explain_pull(Repository(), pull, query, progress)
    warn(found.warnings)
    if form == "json":
        print_json(pull_json(found))
    else:
        print_document(pull_document(pull.number, found))


def _explain_branch(revisions: str, form: str, strict: bool) -> None:
    from git_kaizen.views.branch_view import branch_document, branch_json

    with progress_bar() as progress:
        found = explain_branch(Repository(), revisions, progress)
    found.warnings.extend(unfetched_warnings(commit.authors for commit in found.commits))
    warn(found.warnings)
    if form == "json":
        print_json(branch_json(found))
    else:
        print_document(branch_document(found, is_comment=form == "markdown"), form)
    if strict:
        click.get_current_context().exit(OUTCOME_CODES[found.outcome])
