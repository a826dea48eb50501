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
    """The pre-push hook, given its arguments and input. The caller shows errors as warnings."""
    remotes = read_remotes(repo)
    updates = [row.split(" ")[-3:] for row in stdin.decode(errors="replace").split("\n")]
    pushed = {row[1]: row[0] for row in updates if len(row) == 3}
    arguments = running_push()
    if not args or (arguments is not None and is_dry_run(arguments)):
        return
    # Moving the ref now, here or there, would upset the user's own update of it.
    if NOTES_REF in pushed or (not pushed and _may_push_notes(remotes, args[0], arguments or [])):
        return
    # Publish the records even if their fingerprints cannot be written.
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
    connection = Connection(repo, args[0], remotes.timeout, askpass=False)
    with Lock(repo, remotes.timeout, "exchange"):
        theirs = exchange.last_seen(connection)
        # Git runs the hook once for each push URL, and one ref cannot track them all.
        if (addresses := connection.push_addresses()) != [connection.remote]:
            connection.address = args[1] if args[1:] and args[1] in addresses else addresses[0]
            theirs = exchange.fetch(connection)
        exchange.push(connection, theirs)


def _may_push_notes(remotes: Remotes, remote: str, arguments: Sequence[str]) -> bool:
    """Judge by the command and the settings, for hook managers that withhold git's input."""
    section = f"remote.{remote}"
    words = [*arguments, *remotes.settings.get(f"{section}.push", [])]
    named = any(re.search(r"^--m|refs/\*|notes/(kaizen|.*\*)", word) for word in words)
    return named or remotes.flag(f"{section}.mirror")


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
