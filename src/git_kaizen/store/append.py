"""The only writer of the notes ref. On the commit path.

`git notes append` moves the ref without checking it, so concurrent calls erase each other and
exit 0. Here a record is spooled, written under a lock, and the ref moves only if nobody else
has moved it.
"""

from __future__ import annotations

import os

from git_kaizen.errors import GitError, KaizenError
from git_kaizen.git.notes import edit_notes
from git_kaizen.git.objects import ObjectReader, ObjectWriter, object_id
from git_kaizen.git.process import failure
from git_kaizen.records import encode
from git_kaizen.store import spool
from git_kaizen.store.lock import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from git_kaizen.git.notes import Edit
    from git_kaizen.git.repository import Repository

NOTES_REF = "refs/notes/kaizen"
# Past this size a note takes no more records that could live elsewhere.
FULL_NOTE_BYTES = 256 * 1024
_LINES_A_NOTE = 1000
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
    target = target or repo.find_commit("HEAD") or object_id(repo, b"tree", b"")
    spool.put(repo, target, map(encode, records))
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
    repo: Repository,
    additions: Mapping[str, Sequence[bytes]],
    *,
    merged: Sequence[str] = (),
    spill: bool = False,
) -> str:
    """Add lines to notes, by annotated object, and return the ref's value. Hold the `Lock`.

    `merged` names further parents. With `spill`, a full note passes lines on to new notes.
    """
    for _ in range(_ATTEMPTS):
        with ObjectReader(repo) as reader:
            tip = reader.read(NOTES_REF)
            old = tip.oid if tip else None
            before = (tip.data or b"")[5 : 5 + repo.id_length].decode() if tip else None
            notes = _Notes(reader, ObjectWriter(repo), spill)
            tree = notes.add(before, additions)
            if notes.spilled:
                notes.writer.flush()
                tree = notes.add(tree, {spool.UNATTACHED: notes.spilled})
            if old and tree == before and not merged:
                return old
            new = notes.writer.commit(tree, [old, *merged] if old else merged, "Add records")
            notes.writer.flush()
            moved = repo.attempt("update-ref", "-m", "kaizen", NOTES_REF, new, old or "")
            if not moved.status:
                return new
        if repo.find_commit(NOTES_REF) == old:
            raise failure("update-ref", moved.errors)
    raise GitError(
        f"{NOTES_REF} keeps being moved by another program", hint="repeat the command later"
    )


class _Notes:
    """One attempt at a new notes tree."""

    def __init__(self, reader: ObjectReader, writer: ObjectWriter, spill: bool) -> None:
        self._reader, self.writer, self._spill = reader, writer, spill
        self.spilled: list[bytes] = []

    def add(self, tree: str | None, additions: Mapping[str, Sequence[bytes]]) -> str:
        edits: dict[bytes, Edit] = {}
        for target, lines in additions.items():
            if target != spool.UNATTACHED:
                edits[target.encode()] = self._adding(lines)
                continue
            # Such a note annotates its own blob. That keeps the annotated object reachable,
            # so neither `git gc` nor `git notes prune` removes it.
            for start in range(0, len(lines), _LINES_A_NOTE):
                batch = lines[start : start + _LINES_A_NOTE]
                blob = self.writer.blob(_note(batch))
                edits[blob.encode()] = self._adding(batch, blob)
        return edit_notes(self._reader, self.writer, tree, edits)

    def _adding(self, lines: Sequence[bytes], written: str | None = None) -> Edit:
        def edit(note: str | None) -> str:
            if note is None or note == written:
                return written or self.writer.blob(_note(lines))
            found = self._reader.read(note)
            if found is None or found.data is None:
                raise failure("cat-file", f"cannot read note {note}")
            held = set(found.data.split(b"\n"))
            new = set(lines) - held
            if self._spill and not written and len(found.data) > FULL_NOTE_BYTES:
                # A claim of authorship means something only on its own commit.
                movable = {line for line in new if b'"commit"' not in line}
                self.spilled += movable
                new -= movable
            return self.writer.blob(_note(held | new)) if new else note

        return edit


def _note(lines: Iterable[bytes]) -> bytes:
    """Sorted and unique, as `git notes merge -s cat_sort_uniq` would leave them."""
    return b"\n".join(sorted(set(lines) - {b""})) + b"\n"
