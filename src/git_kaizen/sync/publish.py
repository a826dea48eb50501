"""Publishing records along with the user's own push."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from git_kaizen.errors import KaizenError
from git_kaizen.git.branches import USUAL_TRUNKS
from git_kaizen.git.pushing import Push, is_dry_run, running_push
from git_kaizen.git.repository import Repository
from git_kaizen.git.transport import Connection
from git_kaizen.relink.candidates import record_fingerprints
from git_kaizen.store.append import flush
from git_kaizen.store.lock import Lock
from git_kaizen.store.notes import NOTES_REF
from git_kaizen.store.read import notes_refs
from git_kaizen.sync import exchange
from git_kaizen.sync.private import refuse_private_records
from git_kaizen.sync.remotes import Remotes, read_remotes


def publish_on_push(repo: Repository, args: Sequence[str], stdin: bytes) -> None:
    """The pre-push hook, given its arguments and input. Only `Refused` is to stop the push."""
    remotes = read_remotes(repo)
    updates = [row.split(" ")[-3:] for row in stdin.decode(errors="replace").split("\n")]
    pushed = {row[1]: row[0] for row in updates if len(row) == 3}
    push = running_push()
    if not args:
        return
    sent = pushed or _notes_named(repo, remotes, args[0], push)
    refuse_private_records(repo, remotes, args[0], set(sent.values()))
    # Moving the ref now, here or there, would upset the user's own update of it.
    if (push and is_dry_run(push.arguments)) or NOTES_REF in sent:
        return
    # Publish the records even if their fingerprints cannot be written.
    with contextlib.suppress(KaizenError, OSError):
        tips = _branch_tips(repo, args[0], pushed)
        record_fingerprints(repo, remotes.chosen or args[0], tips, remotes.timeout)
    if not remotes.push or args[0] != remotes.chosen:
        return
    if push is None:
        raise KaizenError(
            "cannot tell whether this push is a dry run", hint="publish with `git kaizen sync`"
        )
    flush(repo, remotes.timeout)
    connection = Connection(repo, args[0], remotes.timeout, askpass=False)
    with Lock(repo, remotes.timeout, "exchange"):
        theirs = exchange.last_seen(connection)
        # Git runs the hook once for each push URL, and one ref cannot track them all.
        if (addresses := connection.push_addresses()) != [connection.remote]:
            connection.address = args[1] if args[1:] and args[1] in addresses else addresses[0]
            theirs = exchange.fetch(connection)
        exchange.push(connection, theirs)


def _notes_named(
    repo: Repository, remotes: Remotes, remote: str, push: Push | None
) -> dict[str, str]:
    """The notes refs that the command or the settings take in, where git's input is withheld."""
    section = f"remote.{remote}"
    words = [*(push.arguments if push else ()), *remotes.settings.get(f"{section}.push", [])]
    if remotes.flag(f"{section}.mirror") or any(word.startswith("--m") for word in words):
        words = ["*"]
    sources = [word.removeprefix("+").partition(":")[0] for word in words]
    return {
        name: oid
        for name, oid in notes_refs(repo).items()
        if any(fnmatchcase(name, s) or fnmatchcase(name, f"refs/{s}") for s in sources)
    }


def _branch_tips(repo: Repository, remote: str, pushed: Mapping[str, str]) -> list[str]:
    """The pushed tips, except the trunk's: a host rewrites only branches under review."""
    if not pushed:
        pushed = {_symbolic_ref(repo, "HEAD"): repo.find_commit("HEAD") or ""}
    default = _symbolic_ref(repo, f"refs/remotes/{remote}/HEAD").removeprefix(
        f"refs/remotes/{remote}/"
    )
    trunks = [f"refs/heads/{name}" for name in ([default] if default else USUAL_TRUNKS)]
    return [
        oid
        for ref, oid in pushed.items()
        if oid.strip("0") and ref.startswith(("refs/heads/", "refs/for/")) and ref not in trunks
    ]


def _symbolic_ref(repo: Repository, symbolic: str) -> str:
    return repo.attempt("symbolic-ref", "-q", symbolic).output.decode(errors="replace").strip()
