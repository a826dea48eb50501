"""Fetch, merge, relink and push, on demand."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.git.notes_diff import compare_notes
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.promisor import without_promises
from git_kaizen.git.repository import Repository
from git_kaizen.git.transport import Connection
from git_kaizen.relink.candidates import record_fingerprints
from git_kaizen.relink.rewrite import Rewrite
from git_kaizen.relink.search import relink
from git_kaizen.store import spool, staging
from git_kaizen.store.append import break_stale_lock, flush
from git_kaizen.store.lock import Lock
from git_kaizen.store.notes import MAX_NOTE_BYTES, NOTES_REF
from git_kaizen.store.read import collect, read_blobs
from git_kaizen.sync import exchange
from git_kaizen.sync.host import Host
from git_kaizen.sync.merge import merge
from git_kaizen.sync.remotes import choose_remote, fetched_ref, read_remotes
from git_kaizen.text import DAY

# Without a terminal nobody can interrupt a remote that stays silent.
UNATTENDED_TIMEOUT = 300.0
_PATIENCE = 60.0


@dataclass
class Outcome:
    """`published` is None if nothing was to be pushed."""

    remote: str | None
    received: int = 0
    published: int | None = None
    relinked: list[Rewrite] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def synchronize(
    repo: Repository,
    named: str | None,
    *,
    push: bool = True,
    merging: bool = True,
    timeout: float | None = None,
    before_push: Callable[[], object] = lambda: None,
) -> Outcome:
    """After `init --no-push`, only a remote that is `named` gets records."""
    outcome = Outcome(choose_remote(repo, named))
    if outcome.remote is None and (names := read_remotes(repo).names):
        raise BadInput(
            f"none of the remotes {', '.join(names)} is chosen for records",
            hint="name one: `git kaizen sync REMOTE`, or `git kaizen init REMOTE` for good",
        )
    link = _connection(repo, outcome.remote, timeout) if outcome.remote else None
    staging.release(repo)
    if link:
        exchange.complete(link, NOTES_REF)
    _store_waiting(repo)
    if link:
        outcome.received = _receive(link, merging=merging)
    if merging:
        host = Host(_connection(repo, link.remote, timeout)) if link else None
        outcome.relinked = relink(repo, host)
        outcome.warnings = host.warnings if host else []
    if link and merging:
        record_fingerprints(repo, link.remote, None, _PATIENCE)
    before_push()
    if link and push and merging and (named or read_remotes(repo).push):
        outcome.published = _send(_connection(repo, link.remote, timeout))
    return outcome


def _connection(repo: Repository, remote: str, timeout: float | None = None) -> Connection:
    attended = sys.stdin is not None and sys.stdin.isatty()
    return Connection(repo, remote, timeout or (None if attended else UNATTENDED_TIMEOUT))


def first_fetch(repo: Repository, remote: str) -> int:
    """Fetch and merge. The result is the number of records that arrived."""
    return _receive(_connection(repo, remote))


def _store_waiting(repo: Repository) -> None:
    """Empty the spool, and clear what a killed process has left."""
    break_stale_lock(repo, NOTES_REF, wait=True)
    flush(repo, _PATIENCE)
    with contextlib.suppress(FileNotFoundError):
        for draft in os.scandir(spool.folder(repo)):
            if draft.name.endswith(".tmp") and time.time() - draft.stat().st_mtime > DAY:
                os.unlink(draft.path)


def _receive(link: Connection, *, merging: bool = True) -> int:
    """Fetch, and count the records that the notes ref did not hold."""
    repo = link.repo
    with Lock(repo, _PATIENCE, "exchange"):
        ours = repo.find_commit(NOTES_REF)
        # The fetch is forced, so it drops what the remote has lost since the last one.
        before = repo.find_commit(fetched_ref(link.remote))
        theirs = exchange.fetch(link)
        if not merging:
            return count_new(repo, theirs, ours)
        if before and before != theirs:
            with contextlib.suppress(KaizenError):
                merge(repo, before)
        if theirs:
            merge(repo, theirs)
    return count_new(repo, repo.find_commit(NOTES_REF), ours)


def _send(link: Connection) -> int:
    """Push to each of the remote's URLs, and count the records that one lacked."""
    repo, count = link.repo, 0
    with Lock(repo, _PATIENCE, "exchange"):
        for address in link.push_addresses():
            link.address = address
            theirs = exchange.fetched(link) if link.address == link.remote else exchange.fetch(link)
            before = exchange.push(link, theirs)
            count = max(count, count_new(repo, repo.find_commit(NOTES_REF), before))
    return count


def count_new(repo: Repository, notes: str | None, known: str | None) -> int:
    """How many records one notes commit adds to another. Copies of a claim are not counted."""
    if notes is None or notes == known:
        return 0
    with without_promises(repo) as objects, ObjectReader(objects, MAX_NOTE_BYTES) as reader:
        difference = compare_notes(reader, known, notes, repo.id_length)
        old = {line for _, lines in read_blobs(reader, difference.ours)[0] for line in lines}
        changed, _ = read_blobs(reader, difference.theirs)
    new = collect((target, set(lines) - old) for target, lines in changed).stored
    return sum(not r.claims_authorship or r.text("commit") in (None, *r.holders) for r in new)
