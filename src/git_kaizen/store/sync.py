"""Fetch, merge, relink and push, on demand."""

from __future__ import annotations

import contextlib
import os
import sys
import time

from git_kaizen.errors import KaizenError
from git_kaizen.git.repository import Repository
from git_kaizen.git.transport import Connection
from git_kaizen.store import exchange, spool
from git_kaizen.store.append import NOTES_REF, break_stale_lock, flush
from git_kaizen.store.lock import Lock
from git_kaizen.store.merge import merge
from git_kaizen.store.read import collect, read_notes
from git_kaizen.store.remotes import fetched_ref
from git_kaizen.text import DAY

# Without a terminal nobody can interrupt a remote that stays silent.
UNATTENDED_TIMEOUT = 300.0
_PATIENCE = 60.0


def connection(repo: Repository, remote: str, timeout: float | None = None) -> Connection:
    attended = sys.stdin is not None and sys.stdin.isatty()
    return Connection(repo, remote, timeout or (None if attended else UNATTENDED_TIMEOUT))


def first_fetch(repo: Repository, remote: str) -> int:
    """Fetch and merge. The result is the number of records that arrived."""
    return receive(connection(repo, remote))


def store_waiting(repo: Repository) -> None:
    """Empty the spool, and clear what a killed process has left."""
    break_stale_lock(repo, NOTES_REF, wait=True)
    flush(repo, _PATIENCE)
    with contextlib.suppress(FileNotFoundError):
        for draft in os.scandir(spool.folder(repo)):
            if draft.name.endswith(".tmp") and time.time() - draft.stat().st_mtime > DAY:
                os.unlink(draft.path)


def receive(link: Connection, *, merging: bool = True) -> int:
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


def send(link: Connection) -> int:
    """Push to each of the remote's URLs, and count the records that one lacked. `receive` first."""
    repo, count = link.repo, 0
    with Lock(repo, _PATIENCE, "exchange"):
        for address in link.push_addresses():
            link.address = address
            theirs = exchange.fetched(link) if link.address == link.remote else exchange.fetch(link)
            before = exchange.push(link, theirs)
            count = max(count, count_new(repo, repo.find_commit(NOTES_REF), before))
    return count


def count_new(repo: Repository, notes: str | None, known: str | None) -> int:
    """How many records one notes commit holds that another does not."""
    if notes is None or notes == known:
        return 0
    old = {line for _, lines in read_notes(repo, filter(None, [known]))[0] for line in lines}
    new = {line for _, lines in read_notes(repo, [notes])[0] for line in lines}
    return len(collect([(spool.UNATTACHED, new - old)]).stored)
