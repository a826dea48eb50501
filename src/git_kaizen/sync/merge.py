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
from git_kaizen.store.read import MAX_TOTAL_BYTES


def merge(repo: Repository, theirs: str, patience: float = 60.0) -> str | None:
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

    with Lock(repo, patience):
        return update_notes(repo, union)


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
