"""The steps of `git kaizen sync`: fetch, merge, relink and push."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from git_kaizen.errors import BadInput, GitError, KaizenError
from git_kaizen.git.repository import Repository
from git_kaizen.git.transport import Connection
from git_kaizen.relink.candidates import record_fingerprints
from git_kaizen.relink.host import Host
from git_kaizen.relink.rewrite import Rewrite
from git_kaizen.relink.search import relink
from git_kaizen.store import spool, staging
from git_kaizen.store.append import break_stale_lock, flush
from git_kaizen.store.lock import Lock
from git_kaizen.store.notes import NOTES_REF
from git_kaizen.sync import exchange
from git_kaizen.sync.merge import LOCK_WAIT_SECONDS, count_new, merge
from git_kaizen.sync.pulls import FetchedPulls, fetch_pulls
from git_kaizen.sync.remotes import choose_remote, exchanged_ref, fetched_ref, read_remotes
from git_kaizen.text import DAY

# Without a terminal nobody can interrupt a remote that stays silent.
UNATTENDED_TIMEOUT = 300.0


@dataclass
class SyncOutcome:
    """`published` is None if nothing was to be pushed, and `pulls` if none were asked for."""

    remote: str | None
    received: int = 0
    published: int | None = None
    relinked: list[Rewrite] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    pulls: FetchedPulls | None = None


def synchronize(
    repo: Repository,
    named: str | None,
    *,
    push: bool = True,
    merging: bool = True,
    pulls: bool = False,
    timeout: float | None = None,
    before_push: Callable[[], object] = lambda: None,
) -> SyncOutcome:
    """After `init --no-push`, only a remote that is `named` gets records."""
    outcome = SyncOutcome(choose_remote(repo, named))
    if outcome.remote is None and (names := read_remotes(repo).names):
        raise BadInput(
            f"none of the remotes {', '.join(names)} is chosen for records",
            hint="name one: `git kaizen sync REMOTE`, or `git kaizen init REMOTE` for good",
        )
    connection = _connection(repo, outcome.remote, timeout) if outcome.remote else None
    staging.release(repo)
    if connection:
        exchange.with_contents(connection, NOTES_REF)
    _flush_spool(repo)
    if connection:
        outcome.received = _receive(connection, merging=merging)
    if merging:
        host = _host(repo, connection.remote, timeout) if connection else None
        outcome.relinked = relink(repo, host)
        outcome.warnings = host.warnings if host else []
    if connection and merging:
        record_fingerprints(repo, connection.remote, None, LOCK_WAIT_SECONDS)
    if connection and pulls:
        outcome.pulls = fetch_pulls(_connection(repo, connection.remote, timeout))
    before_push()
    if connection and push and merging and (named or read_remotes(repo).push):
        outcome.published = _send(_connection(repo, connection.remote, timeout))
    return outcome


def _connection(repo: Repository, remote: str, timeout: float | None = None) -> Connection:
    attended = sys.stdin is not None and sys.stdin.isatty()
    return Connection(repo, remote, timeout or (None if attended else UNATTENDED_TIMEOUT))


def _host(repo: Repository, remote: str, timeout: float | None) -> Host:
    partial_clone = read_remotes(repo).is_promisor(remote)
    return Host(_connection(repo, remote, timeout), partial_clone=partial_clone)


def first_fetch(repo: Repository, remote: str) -> int:
    """Fetch and merge. The result is the number of records that arrived."""
    return _receive(_connection(repo, remote))


def _flush_spool(repo: Repository) -> None:
    """Move waiting records into the notes, and delete the drafts of killed processes."""
    break_stale_lock(repo, NOTES_REF, wait=True)
    flush(repo, LOCK_WAIT_SECONDS)
    with contextlib.suppress(FileNotFoundError):
        for draft in os.scandir(spool.folder(repo)):
            if draft.name.endswith(".tmp") and time.time() - draft.stat().st_mtime > DAY:
                os.unlink(draft.path)


def _receive(connection: Connection, *, merging: bool = True) -> int:
    """Fetch, and count the records that the notes ref did not hold."""
    repo = connection.repo
    with Lock(repo, LOCK_WAIT_SECONDS, "exchange"):
        ours = repo.find_commit(NOTES_REF)
        before = repo.find_commit(exchanged_ref(connection.remote))
        theirs = exchange.fetch(connection)
        break_stale_lock(repo, fetched_ref(connection.remote), wait=True)
        fetched = None
        # A remote that has dropped these notes may no longer have their contents.
        with contextlib.suppress(GitError):
            fetched = exchange.with_contents(connection, fetched_ref(connection.remote))
        if not merging:
            return count_new(repo, theirs, ours)
        # Earlier fetches may have brought records that the remote has lost since.
        for earlier in filter(None, dict.fromkeys([before, fetched])):
            if earlier != theirs and not (ours and repo.is_ancestor(earlier, ours)):
                with contextlib.suppress(KaizenError):
                    merge(repo, earlier)
        if theirs:
            merge(repo, theirs)
    return count_new(repo, repo.find_commit(NOTES_REF), ours)


def _send(connection: Connection) -> int:
    """Push to each of the remote's URLs, and count the records that one lacked."""
    repo, count = connection.repo, 0
    with Lock(repo, LOCK_WAIT_SECONDS, "exchange"):
        for address in connection.push_addresses():
            connection.address = address
            if address == connection.remote:
                theirs = repo.find_commit(exchanged_ref(connection.remote))
            else:
                theirs = exchange.fetch(connection)
            before = exchange.push(connection, theirs)
            count = max(count, count_new(repo, repo.find_commit(NOTES_REF), before))
    return count
