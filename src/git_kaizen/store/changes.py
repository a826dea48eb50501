"""Finding the records that were added since an earlier time, without reading all of them."""

from __future__ import annotations

from typing import NamedTuple

from git_kaizen.errors import GitError
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.repository import Repository
from git_kaizen.store.notes import note_lines
from git_kaizen.store.read import note_reader, notes_refs, waiting_entries


class Position(NamedTuple):
    """Each notes ref's commit, and the lines that are staged or in the spool."""

    tips: dict[str, str]
    waiting: set[bytes]


def position(repo: Repository) -> Position:
    lines = {line for entry in waiting_entries(repo) for line in entry.lines}
    return Position(notes_refs(repo), lines)


def gained(repo: Repository, old: Position, new: Position) -> set[bytes] | None:
    """Every line that is new, and perhaps copies of older ones. None if any may have gone."""
    if not old.tips.keys() <= new.tips.keys():
        return None
    before, after = set(old.waiting), set(new.waiting)
    with note_reader(repo) as reader:
        notes = _changed_notes(reader, old.tips, new.tips, repo.id_length)
        if notes is None:
            return None
        for lines, blobs in zip((before, after), notes, strict=True):
            for note in reader.read_all(blobs):
                held = note_lines(note.data) if note else None
                if held is None:
                    return None
                lines.update(map(bytes.strip, held))
    return after - before if before <= after else None


def _changed_notes(
    reader: ObjectReader, old: dict[str, str], new: dict[str, str], id_length: int
) -> tuple[set[str], set[str]] | None:
    """The removed and the added note blobs. None if a tree is missing or irregular."""
    # It loads dulwich, which a question that only takes the store's position does without.
    from git_kaizen.git.notes_diff import compare_notes

    removed: set[str] = set()
    added: set[str] = set()
    for ref in (ref for ref in new if new[ref] != old.get(ref)):
        try:
            difference = compare_notes(reader, old.get(ref), new[ref], id_length)
        except GitError:
            return None
        if not difference.regular:
            return None
        removed.update(blob for _, blob in difference.ours)
        added.update(blob for _, blob in difference.theirs)
    return removed - added, added - removed
