"""The only writer of the notes ref. On the commit path.

`git notes append` moves the ref without checking it, so concurrent calls erase each other and
exit 0. Here a record is spooled, written under a lock, and the ref moves only if nobody else
has moved it.
"""

from __future__ import annotations

import os
import time

from git_kaizen.errors import BadInput, GitError, KaizenError
from git_kaizen.git.objects import ObjectReader, object_id
from git_kaizen.git.process import failure
from git_kaizen.records import encode
from git_kaizen.store import spool
from git_kaizen.store.lock import Lock
from git_kaizen.store.notes import MAX_NOTE_BYTES, NOTES_REF, Notes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any

    from git_kaizen.git.repository import Repository

MAX_LINE_BYTES = 1 << 20
# Git holds a ref's lock for milliseconds, so one this old has lost its process.
STALE_LOCK_SECONDS = 5
_ATTEMPTS = 8


def append(
    repo: Repository,
    records: Iterable[dict[str, Any]],
    target: str | None = None,
    patience: float = 10.0,
) -> KaizenError | None:
    """Store records, all or none, on `target`: an object's id, `spool.UNATTACHED`, or HEAD.

    Raises only if nothing was stored. If the records have to wait in the spool, where readers
    see them too, the result says why.
    """
    target = target or head_or_empty(repo)
    lines = [encode(record) for record in records]
    if any(len(line) > MAX_LINE_BYTES for line in lines):
        raise BadInput(
            f"a record is longer than {MAX_LINE_BYTES} bytes, and no reader would take it",
            hint="shorten its text fields",
        )
    spool.put(repo, target, lines)
    return try_flush(repo, patience)


def head_or_empty(repo: Repository) -> str:
    """Before the first commit, records go on the empty tree."""
    return repo.find_commit("HEAD") or object_id(repo, b"tree", b"")


def delay_warnings(delay: KaizenError | None) -> list[str]:
    """What to tell the user about the result of `append` or `try_flush`."""
    return [f"stored, but waiting in the spool: {delay}; {delay.hint}"] if delay else []


def try_flush(repo: Repository, patience: float = 10.0) -> KaizenError | None:
    """The result says why records still wait in the spool."""
    try:
        flush(repo, patience)
    except KaizenError as delay:
        return delay
    return None


def flush(repo: Repository, patience: float = 10.0) -> None:
    """Move everything in the spool into the notes."""
    try:
        with Lock(repo, patience):
            waiting = spool.entries(repo)
            additions: dict[str, list[bytes]] = {}
            for entry in waiting:
                additions.setdefault(entry.target, []).extend(entry.lines)
            if additions:
                write_notes(repo, additions, spill=True)
            for entry in waiting:
                os.unlink(entry.path)
    except OSError as error:
        raise KaizenError(
            f"cannot write in {repo.state_dir}: {error.strerror}",
            hint="free some disk space or make the git directory writable",
        ) from None


def write_notes(
    repo: Repository, additions: Mapping[str, Sequence[bytes]], *, spill: bool = False
) -> None:
    """Add lines to notes, by annotated object. Hold the `Lock`.

    With `spill`, a full note passes lines on to new notes.
    """

    def add(notes: Notes) -> str | None:
        tree = notes.add(additions, spill=spill)
        return notes.tip if tree == notes.tree else notes.commit(tree)

    update_notes(repo, add)


def update_notes(repo: Repository, change: Callable[[Notes], str | None]) -> str | None:
    """Move the ref to the commit that `change` makes of its present notes. Hold the `Lock`."""
    for _ in range(_ATTEMPTS):
        with ObjectReader(repo, MAX_NOTE_BYTES) as reader:
            notes = Notes(repo, reader)
            new = change(notes)
        if new is None or new == notes.tip:
            return notes.tip
        moved = repo.attempt("update-ref", "-m", "kaizen", NOTES_REF, new, notes.tip or "")
        if not moved.status:
            return new
        if repo.find_commit(NOTES_REF) == notes.tip and not break_stale_lock(repo, NOTES_REF):
            raise failure("update-ref", moved.errors)
    raise GitError(
        f"{NOTES_REF} keeps being moved by another program", hint="repeat the command later"
    )


def break_stale_lock(repo: Repository, ref: str, *, wait: bool = False) -> bool:
    """Remove the lock that a killed git left on a ref of ours. `wait` lets a new one age."""
    path = os.path.join(repo.common_dir, f"{ref}.lock")
    try:
        while abs(time.time() - os.stat(path).st_mtime) < STALE_LOCK_SECONDS:
            if not wait:
                return False
            time.sleep(0.05)
        os.unlink(path)
    except OSError:
        return False
    return True
