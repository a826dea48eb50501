"""`git kaizen sync`."""

from __future__ import annotations

import click

from git_kaizen.cli.output import json_option, print_json, say, warn
from git_kaizen.executions.files import refresh
from git_kaizen.git.repository import Repository
from git_kaizen.install.hooks import Hooks
from git_kaizen.store.read import notes_refs, private_refs
from git_kaizen.sync.on_demand import UNATTENDED_TIMEOUT, SyncOutcome, synchronize


@click.command()
@click.argument("remote", required=False)
@click.option("--no-push", is_flag=True, help="Fetch, merge and relink, but publish nothing.")
@click.option(
    "--no-merge",
    is_flag=True,
    help="Only fetch. Reports count the remote's records, but they are never passed on.",
)
@click.option("--pulls", is_flag=True, help="Also fetch the heads of pull requests, for `pulls`.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 86_400),
    metavar="SECONDS",
    help=f"Give up on the remote after this long. Default: never at a terminal, "
    f"else {UNATTENDED_TIMEOUT:g}.",
)
@json_option
def sync(
    remote: str | None,
    no_push: bool,
    no_merge: bool,
    pulls: bool,
    timeout: int | None,
    as_json: bool,
) -> None:
    """Fetch, relink, merge and publish records.

    REMOTE defaults to the one given to `init`, else the upstream's, else origin. Records of
    branches that the host has squashed or rebased are linked to the new commits.
    """
    repo = Repository()
    outcome = synchronize(
        repo,
        remote,
        push=not no_push,
        merging=not no_merge,
        pulls=pulls,
        timeout=timeout,
        before_push=lambda: warn(refresh(repo)),
    )
    if no_merge and private_refs(repo, notes_refs(repo)):
        outcome.warnings += Hooks(repo).guard_pushes()
    warn(outcome.warnings)
    if as_json:
        links = [{"commit": r.commit, "sources": sorted(r.sources)} for r in outcome.relinked]
        fields = {name: value for name, value in vars(outcome).items() if name != "pulls"}
        fetched = {"pulls": outcome.pulls and vars(outcome.pulls)} if pulls else {}
        print_json(fields | {"relinked": links} | fetched)
    else:
        _describe(outcome)
        if pulls:
            say(_pulls_text(outcome))


def _pulls_text(outcome: SyncOutcome) -> str:
    if not outcome.pulls:
        return "There is no remote to fetch pull requests from."
    if not outcome.pulls.heads:
        return (
            f"{outcome.remote} offers no heads of pull requests: either it has none, or its host "
            "keeps no refs for them, as with Bitbucket Cloud."
        )
    return (
        f"Fetched {outcome.pulls.changed:,} new or changed pull request(s) from {outcome.remote}, "
        f"of {outcome.pulls.heads:,}. `git kaizen report` now shows whose work lands."
    )


def _describe(outcome: SyncOutcome) -> None:
    if outcome.remote:
        say(f"Received {outcome.received} record(s) from {outcome.remote}.")
    for rewrite in outcome.relinked:
        sources = ", ".join(oid[:10] for oid in sorted(rewrite.sources))
        say(f"Relinked {sources} to {rewrite.commit[:10]}.")
    if outcome.published is not None:
        say(f"Published {outcome.published} record(s) to {outcome.remote}.")
    elif outcome.remote:
        say(f"Published nothing; `git kaizen sync {outcome.remote}` would.")
    else:
        say("There is no remote to exchange records with; they are stored in this clone.")
