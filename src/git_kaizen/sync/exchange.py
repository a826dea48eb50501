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
from git_kaizen.sync.remotes import fetched_ref, read_remotes, refspec

_ATTEMPTS = 20
# A rejection although the remote's ref has not moved: someone may be about to move it.
_MOST_IDLE_ATTEMPTS = 4
_CONTENDED = ("lock", "failed to update ref", "already exists", "transaction")


def fetch(link: Connection) -> str | None:
    """Bring the remote's notes into their own ref, and return its value."""
    break_stale_lock(link.repo, fetched_ref(link.remote), wait=True)
    link.fetch(refspec(link.remote))
    return fetched(link)


def fetched(link: Connection) -> str | None:
    """The remote's notes as last seen."""
    return complete(link, fetched_ref(link.remote))


def complete(link: Connection, ref: str) -> str | None:
    """A notes ref's value. A plain fetch into a partial clone leaves out its blobs: get them."""
    repo = link.repo
    notes = repo.find_commit(ref)
    if notes and link.address == link.remote and read_remotes(repo).promises(link.remote):
        for _ in ("trees", "blobs"):
            link.fetch_promised(missing_objects(repo, [notes]))
    return notes


def push(link: Connection, theirs: str | None) -> str | None:
    """Publish the union of our notes and the remote's, last seen at `theirs`.

    The result is the remote's value just before, so `theirs` unless another clone was quicker.
    """
    repo, idle = link.repo, 0
    for attempt in range(_ATTEMPTS):
        ours = merge(repo, theirs) if theirs else repo.find_commit(NOTES_REF)
        if ours is None or ours == theirs:
            return theirs
        reason = link.push(ours, NOTES_REF)
        if reason is None:
            # Best effort: the next fetch sets it too.
            repo.attempt("update-ref", fetched_ref(link.remote), ours)
            return theirs
        if attempt:
            time.sleep(random.uniform(0, min(0.05 * 2**attempt, 2)))
        seen, theirs = theirs, fetch(link)
        if theirs == seen:
            idle += 1
            if "shallow update" in reason and idle == 1:
                _drop_history(link, theirs)
            elif idle > _MOST_IDLE_ATTEMPTS or not any(word in reason for word in _CONTENDED):
                raise _rejected(link, reason, theirs)
    raise GitError(
        f"lost the race for {link.remote}'s {NOTES_REF} {_ATTEMPTS} times",
        hint="the records are safe in this clone; run `git kaizen sync` again",
    )


def _drop_history(link: Connection, theirs: str | None) -> None:
    """A remote takes no commit whose ancestors a shallow fetch has cut off. All lines stay."""

    def restart(notes: Notes) -> str:
        return notes.commit(notes.tree, [theirs])

    with Lock(link.repo, 60):
        update_notes(link.repo, restart)


def _rejected(link: Connection, reason: str, theirs: str | None) -> GitError:
    if theirs is None and link.repo.refs(fetched_ref(link.remote)):
        return GitError(
            f"{link.remote}'s {NOTES_REF} is not a commit",
            hint=f"delete it with `git push {link.remote} :{NOTES_REF}`, then sync again",
        )
    return GitError(
        f"{link.remote} rejects {NOTES_REF}: {reason}",
        hint="have its owner allow that ref, or choose another remote with `git kaizen init "
        "REMOTE`, or stop publishing with `git kaizen init --no-push`",
    )
