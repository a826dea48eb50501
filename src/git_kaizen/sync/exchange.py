"""Fetching and pushing the notes ref. Hold `Lock(name="exchange")` around these."""

from __future__ import annotations

import random
import time

from git_kaizen.errors import GitError
from git_kaizen.git.transport import Connection, missing_objects
from git_kaizen.store.append import break_stale_lock, update_notes
from git_kaizen.store.lock import Lock
from git_kaizen.store.notes import NOTES_REF, Notes
from git_kaizen.sync.merge import merge
from git_kaizen.sync.remotes import exchanged_ref, last_seen_ref, read_remotes, refspec

_ATTEMPTS = 20
# Retries after a rejection that left the remote's ref unchanged: another push may hold its lock.
_MOST_IDLE_ATTEMPTS = 4
_CONTENDED = ("lock", "failed to update ref", "already exists", "transaction")


def fetch(connection: Connection) -> str | None:
    """Bring the remote's notes into `exchanged_ref`, and return its value."""
    ref = exchanged_ref(connection.remote)
    break_stale_lock(connection.repo, ref, wait=True)
    connection.fetch(refspec(ref))
    return with_contents(connection, ref)


def last_seen(connection: Connection) -> str | None:
    """The remote's notes as last seen, by us or by the user's own fetch."""
    return with_contents(connection, last_seen_ref(connection.repo, connection.remote))


def with_contents(connection: Connection, ref: str) -> str | None:
    """A notes ref's value, after fetching the trees and blobs that a partial clone left out."""
    repo = connection.repo
    notes = repo.find_commit(ref)
    if (
        notes
        and connection.address == connection.remote
        and read_remotes(repo).is_promisor(connection.remote)
    ):
        for _ in ("trees", "blobs"):
            connection.fetch_promised(missing_objects(repo, [notes]))
    return notes


def push(connection: Connection, theirs: str | None) -> str | None:
    """Publish the union of our notes and the remote's, last seen at `theirs`.

    The result is the remote's value just before, so `theirs` unless another clone was quicker.
    """
    repo, idle = connection.repo, 0
    for attempt in range(_ATTEMPTS):
        ours = merge(repo, theirs) if theirs else repo.find_commit(NOTES_REF)
        if ours is None or ours == theirs:
            return theirs
        reason = connection.push(ours, NOTES_REF)
        if reason is None:
            # Best effort: the next fetch sets it too.
            repo.attempt("update-ref", exchanged_ref(connection.remote), ours)
            return theirs
        if attempt:
            time.sleep(random.uniform(0, min(0.05 * 2**attempt, 2)))
        seen, theirs = theirs, fetch(connection)
        if theirs == seen:
            idle += 1
            if "shallow update" in reason and idle == 1:
                _replace_history(connection, theirs)
            elif idle > _MOST_IDLE_ATTEMPTS or not any(word in reason for word in _CONTENDED):
                raise _rejected(connection, reason, theirs)
    raise GitError(
        f"lost the race for {connection.remote}'s {NOTES_REF} {_ATTEMPTS} times",
        hint="the records are safe in this clone; run `git kaizen sync` again",
    )


def _replace_history(connection: Connection, theirs: str | None) -> None:
    """Put our notes, whole, on top of theirs: a remote refuses commits with shallow history."""

    def restart(notes: Notes) -> str:
        return notes.commit(notes.tree, [theirs])

    with Lock(connection.repo, 60):
        update_notes(connection.repo, restart)


def _rejected(connection: Connection, reason: str, theirs: str | None) -> GitError:
    if theirs is None and connection.repo.refs(exchanged_ref(connection.remote)):
        return GitError(
            f"{connection.remote}'s {NOTES_REF} is not a commit",
            hint=f"delete it with `git push {connection.remote} :{NOTES_REF}`, then sync again",
        )
    return GitError(
        f"{connection.remote} rejects {NOTES_REF}: {reason}",
        hint="have its owner allow that ref, or choose another remote with `git kaizen init "
        "REMOTE`, or stop publishing with `git kaizen init --no-push`",
    )
