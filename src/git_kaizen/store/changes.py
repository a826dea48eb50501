"""What the store has gained since an earlier look, found without reading all of it."""

from __future__ import annotations

import re
from typing import NamedTuple

from git_kaizen.git.notes import list_notes
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.repository import Repository
from git_kaizen.store import spool, staging
from git_kaizen.store.append import MAX_NOTE_BYTES, NOTES_REF, note_lines
from git_kaizen.store.read import FETCHED_REFS

_NOTE_PATH = re.compile(r"([0-9a-f]{2}/)*[0-9a-f]+")


class Position(NamedTuple):
    """Each notes ref's commit, and the lines that are staged or in the spool."""

    tips: dict[str, str]
    waiting: set[bytes]


def position(repo: Repository) -> Position:
    # In the order in which a record travels, so that one on its way is not missed.
    waiting = [*staging.entries(repo), *spool.entries(repo)]
    lines = {line for entry in waiting for line in entry.lines}
    refs = repo.refs(NOTES_REF, FETCHED_REFS)
    return Position({name: refs[name] for name in refs if name.endswith("/kaizen")}, lines)


def gained(repo: Repository, old: Position, new: Position) -> set[bytes] | None:
    """Every line that is new, and perhaps copies of older ones. None if any may have gone."""
    if not old.tips.keys() <= new.tips.keys():
        return None
    notes = _changed_notes(repo, old.tips, new.tips)
    if notes is None:
        return None
    before, after = set(old.waiting), set(new.waiting)
    with ObjectReader(repo, MAX_NOTE_BYTES) as reader:
        for lines, blobs in zip((before, after), notes, strict=True):
            for note in reader.read_all(blobs):
                held = note_lines(note.data) if note else None
                if held is None:
                    return None
                lines.update(map(bytes.strip, held))
    return after - before if before <= after else None


def _changed_notes(
    repo: Repository, old: dict[str, str], new: dict[str, str]
) -> tuple[set[str], set[str]] | None:
    """The blobs that went and those that came. None unless all of them are notes."""
    # Given one commit alone, `diff-tree` would compare it with its parent.
    moves = [f"{tip} {old[ref]}\n" for ref, tip in new.items() if old.get(ref, tip) != tip]
    went: set[str] = set()
    came: set[str] = set()
    if born := [tip for ref, tip in new.items() if ref not in old]:
        with ObjectReader(repo, MAX_NOTE_BYTES) as reader:
            notes, missing = list_notes(reader, born, repo.id_length)
        if missing:
            return None
        came.update(blob for _, blob in notes)
    options = ("-r", "-z", "--stdin", "--no-commit-id", "--no-renames", "--no-abbrev")
    diff = repo.attempt("diff-tree", *options, stdin="".join(moves).encode())
    if diff.status or diff.errors:
        return None
    fields = diff.output.decode(errors="replace").split("\0")
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, before, after, _ = change.split(" ")
        is_note = _NOTE_PATH.fullmatch(path) and len(path.replace("/", "")) == repo.id_length
        if not is_note or mode not in ("100644", "000000"):
            return None
        went.add(before)
        came.add(after)
    nothing = {"0" * repo.id_length}
    return went - came - nothing, came - went - nothing
