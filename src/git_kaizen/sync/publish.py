"""Publishing records along with the user's own push."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Sequence

from git_kaizen.errors import KaizenError
from git_kaizen.git.branches import USUAL_TRUNKS
from git_kaizen.git.pushing import is_dry_run, running_push
from git_kaizen.git.repository import Repository
from git_kaizen.git.transport import Connection
from git_kaizen.relink.candidates import record_fingerprints
from git_kaizen.store.append import flush
from git_kaizen.store.lock import Lock
from git_kaizen.store.notes import NOTES_REF
from git_kaizen.sync import exchange
from git_kaizen.sync.remotes import Remotes, read_remotes


def publish_on_push(repo: Repository, args: Sequence[str], stdin: bytes) -> None:
    """For pre-push, with its arguments and input. An error is for a warning, never a failure."""
    remotes = read_remotes(repo)
    updates = [row.split(" ")[-3:] for row in stdin.decode(errors="replace").split("\n")]
    pushed = {row[1]: row[0] for row in updates if len(row) == 3}
    arguments = running_push()
    if not args or (arguments is not None and is_dry_run(arguments)):
        return
    # Moving the ref now, here or there, would upset the user's own update of it.
    if NOTES_REF in pushed or (not pushed and _may_push_notes(remotes, args[0], arguments or [])):
        return
    # The records matter more than their fingerprints.
    with contextlib.suppress(KaizenError, OSError):
        tips = _branch_tips(repo, args[0], pushed)
        record_fingerprints(repo, remotes.chosen or args[0], tips, remotes.timeout)
    if not remotes.push or args[0] != remotes.chosen:
        return
    if arguments is None:
        raise KaizenError(
            "cannot tell whether this push is a dry run", hint="publish with `git kaizen sync`"
        )
    flush(repo, remotes.timeout)
    link = Connection(repo, args[0], remotes.timeout, askpass=False)
    with Lock(repo, remotes.timeout, "exchange"):
        theirs = exchange.fetched(link)
        # Git runs the hook once for each push URL, and one ref cannot track them all.
        if (addresses := link.push_addresses()) != [link.remote]:
            link.address = args[1] if args[1:] and args[1] in addresses else addresses[0]
            theirs = exchange.fetch(link)
        exchange.push(link, theirs)


def _may_push_notes(remotes: Remotes, remote: str, arguments: Sequence[str]) -> bool:
    """Some hook managers keep the list of updates to themselves."""
    section = f"remote.{remote}"
    words = [*arguments, *remotes.settings.get(f"{section}.push", [])]
    named = any(re.search(r"^--m|refs/\*|notes/(kaizen|.*\*)", word) for word in words)
    return named or remotes.flag(f"{section}.mirror")


def _branch_tips(repo: Repository, remote: str, pushed: Mapping[str, str]) -> list[str]:
    """What is pushed for review. Nothing rewrites what goes straight to the trunk."""
    if not pushed:
        pushed = {_target(repo, "HEAD"): repo.find_commit("HEAD") or ""}
    default = _target(repo, f"refs/remotes/{remote}/HEAD").removeprefix(f"refs/remotes/{remote}/")
    trunks = [f"refs/heads/{name}" for name in ([default] if default else USUAL_TRUNKS)]
    return [
        oid
        for ref, oid in pushed.items()
        if oid.strip("0") and ref.startswith(("refs/heads/", "refs/for/")) and ref not in trunks
    ]


def _target(repo: Repository, symbolic: str) -> str:
    return repo.attempt("symbolic-ref", "-q", symbolic).output.decode(errors="replace").strip()
