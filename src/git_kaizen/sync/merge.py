"""Merging notes as sets of lines. A three-way merge would spread one clone's deletions."""

from __future__ import annotations

from collections import defaultdict

from git_kaizen.errors import GitError, KaizenError
from git_kaizen.git.notes_diff import compare_notes
from git_kaizen.git.promisor import object_sizes
from git_kaizen.git.repository import Repository
from git_kaizen.store.append import update_notes
from git_kaizen.store.lock import Lock
from git_kaizen.store.notes import Notes
from git_kaizen.store.read import MAX_TOTAL_BYTES, collect, note_reader, read_blobs

LOCK_WAIT_SECONDS = 60.0


def merge(repo: Repository, theirs: str) -> str | None:
    """Bring another notes commit into the ref, as an ancestor, and return the ref's value."""

    def union(notes: Notes) -> str | None:
        if notes.tip == theirs:
            return theirs
        difference = compare_notes(notes.reader, notes.tip, theirs, repo.id_length)
        _check_size(repo, {blob for _, blob in difference.theirs})
        arriving = defaultdict(set)
        for target, blob in difference.theirs:
            arriving[target].add(blob)
        behind = notes.tip is None or repo.is_ancestor(notes.tip, theirs)
        if behind and difference.regular and notes.covers(difference.ours, arriving):
            return theirs
        tree = notes.adopt(arriving)
        if notes.tip and not behind and repo.is_ancestor(theirs, notes.tip):
            return notes.tip if tree == notes.tree else notes.commit(tree)
        return notes.commit(tree, [theirs] if behind else [notes.tip, theirs])

    with Lock(repo, LOCK_WAIT_SECONDS):
        return update_notes(repo, union)


def count_new(repo: Repository, notes: str | None, known: str | None) -> int:
    """How many records one notes commit adds to another. Copies of a claim are not counted."""
    if notes is None or notes == known:
        return 0
    with note_reader(repo) as reader:
        difference = compare_notes(reader, known, notes, repo.id_length)
        old = {line for _, lines in read_blobs(reader, difference.ours)[0] for line in lines}
        changed, _ = read_blobs(reader, difference.theirs)
    new = collect((target, set(lines) - old) for target, lines in changed).stored
    return sum(not r.claims_authorship or r.text("commit") in (None, *r.holders) for r in new)


def _check_size(repo: Repository, blobs: set[str]) -> None:
    sizes = object_sizes(repo, blobs)
    if len(sizes) < len(blobs):
        raise GitError(
            f"{len(blobs) - len(sizes)} fetched note(s) are missing from this clone",
            hint="`git kaizen sync` fetches them",
        )
    if sum(sizes.values()) > MAX_TOTAL_BYTES:
        raise KaizenError(
            "the remote's notes would add more than 1 GiB, and were not merged",
            hint="delete refs/notes/kaizen on the remote; each clone's next sync restores its part",
        )
