"""Whose work would merging this branch wipe out?"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from git_kaizen.attribution.hands import same_hand
from git_kaizen.git.commits import Commit
from git_kaizen.git.dropped_files import dropped_files
from git_kaizen.git.repository import Repository
from git_kaizen.index.facts import IndexedCommit, Undo
from git_kaizen.index.reader import Index
from git_kaizen.undo.pairs import SILENT_SHARE

# Any edit replaces all of a commit that wrote a line or two.
_FEWEST_LINES = 5


class Overwrite(NamedTuple):
    """One commit wiped out others' work, which shows in `paths` against its parent `before`."""

    by: IndexedCommit
    is_merge: bool
    before: str
    targets: list[IndexedCommit]
    paths: list[str]


class PossibleOverwrite(NamedTuple):
    """Most of a commit is gone from the branch, which shows in `paths`."""

    target: IndexedCommit
    paths: list[str]


def by_commits(
    index: Index, commits: Sequence[Commit], undos: Sequence[Undo]
) -> Iterator[Overwrite]:
    """The `overwritten` pairs among `undos`, but for those that a later commit put back."""
    put_back, pairs = index.relanded_pairs(), defaultdict(list)
    for undo in undos:
        key = undo.copy_of or undo.target.oid, undo.undone_by.oid
        if undo.status == "overwritten" and key not in put_back:
            pairs[undo.undone_by.oid].append(undo)
    for commit in commits:
        if own := pairs.get(commit.oid):
            paths = list(dict.fromkeys(path for undo in own for path in undo.paths))
            yield Overwrite(
                own[0].undone_by, False, commit.parents[0], [u.target for u in own], paths
            )


def possible(
    index: Index,
    own: Container[int],
    undos: Sequence[Undo],
    replaced: Mapping[int, int],
    sure: Sequence[Overwrite],
) -> list[PossibleOverwrite]:
    """The other hands' commits that a branch takes back without saying so, oldest first.

    `own` are its positions, and it `replaced` so many lines at each other position.
    """
    put_back = index.relanded_pairs()
    added, commits = index.added_lines(replaced.keys(), oldest_age=-1), index.commits(replaced)
    targets = {
        n: commits[n]
        for n, lines in replaced.items()
        if lines >= max(_FEWEST_LINES, SILENT_SHARE * added[n].counted.count(1))
    }
    explained = {target.position for overwrite in sure for target in overwrite.targets}
    for undo in undos:
        is_meant = "message" in undo.evidence or undo.status in ("self", "housekeeping")
        if is_meant or (undo.target.oid, undo.undone_by.oid) in put_back:
            explained.add(undo.target.position)
        elif undo.target.position not in own:
            targets[undo.target.position] = undo.target
    return [
        PossibleOverwrite(targets[n], sorted(index.paths_changed_by([targets[n].oid])))
        for n in sorted(targets.keys() - explained)
    ]


def by_merges(
    repo: Repository, index: Index, base: str, tip: str, commits: Sequence[Commit]
) -> Iterator[Overwrite]:
    """Merges on the branch that threw away changes to files that the branch never edited.

    No conflict can have called for that. The undo search does not look at merges.
    """
    if not (merges := [commit for commit in commits if commit.parents[1:]]):
        return
    edits = [commit.oid for commit in commits if not commit.parents[1:]]
    explained = index.paths_changed_by(edits) | index.left_out_kinds().keys()
    for dropped in dropped_files(repo, base, tip, merges, explained):
        merge = index.find(dropped.merge)
        lost = filter(None, map(index.find, dropped.commits))
        if merge and (targets := [commit for commit in lost if not same_hand(commit, merge)]):
            yield Overwrite(merge, True, dropped.losing_parent, targets, dropped.paths)
