"""Read the patches of the pairs once more, as text: some are rework, and some housekeeping.

Few commits are in a pair, so this costs little.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from git_kaizen.git.commits import Commit
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.patches import Request, reading_patches
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.changes import Changes
from git_kaizen.history.kinds import PathKinds
from git_kaizen.undo import housekeeping, wording
from git_kaizen.undo.overwrites import MANY_TARGETS
from git_kaizen.undo.pairs import DECLARED_SHARE, Pair
from git_kaizen.undo.patch_text import LARGEST_TEXT, Patch, read_patch, shared
from git_kaizen.undo.rework import are_rework

_LARGEST_VERSION_CHANGE = 100
# Fewer equal lines than this stand twice in many files.
_SMALLEST_COPY = 4
# Two copies of a long block seldom agree in every line.
_COPIED_SHARE = 0.9


def read_again(
    pairs: Sequence[Pair], changes: Changes, paths: PathKinds, sandbox: Sandbox
) -> list[Pair]:
    """`pairs` are in the order of their later commits. Unreadable ones stay as they are."""
    confirmed = (pair for pair in pairs if pair.confirmed)
    groups = [list(group) for _, group in groupby(confirmed, lambda pair: pair.undone_by.oid)]
    groups = [group for group in groups if _is_worth_reading(group, changes, paths)]
    if not groups:
        return list(pairs)
    requests = [Request.of_commit(c.oid, c.parents) for group in groups for c in _commits(group)]
    judged: dict[tuple[str, str], Pair] = {}
    with (
        reading_patches(sandbox, requests) as patches,
        ObjectReader(sandbox, LARGEST_TEXT) as blobs,
    ):
        reading = _Reading(changes, paths, blobs)
        for group in groups:
            texts = [read_patch(patch, paths.ignored) for patch in islice(patches, len(group) + 1)]
            if len(texts) > len(group):
                judged |= {pair.key: pair for pair in reading.judge(group, *texts)}
    return [judged.get(pair.key, pair) for pair in pairs]


def _commits(group: Sequence[Pair]) -> list[Commit]:
    return [group[0].undone_by, *(pair.target for pair in group)]


def _is_worth_reading(group: Sequence[Pair], changes: Changes, paths: PathKinds) -> bool:
    if sum([pair.kind == "overwritten" for pair in group]) >= MANY_TARGETS:
        return False
    return not any(changes.is_unread(commit.oid) for commit in _commits(group)) and any(
        (not pair.declared or pair.lines_changed <= _LARGEST_VERSION_CHANGE)
        and not housekeeping.by_paths(pair, paths.kinds)
        for pair in group
    )


class _Reading:
    def __init__(self, changes: Changes, paths: PathKinds, blobs: ObjectReader) -> None:
        self._changes, self._kinds, self._blobs = changes, paths.kinds, blobs

    def judge(self, group: Sequence[Pair], later: Patch, *targets: Patch) -> Iterator[Pair]:
        all_declared = all(pair.declared for pair in group)
        reworked = [False] * len(group) if all_declared else are_rework(later, targets)
        for pair, target, rework in zip(group, targets, reworked, strict=True):
            net = target.without_moves()
            copy = not pair.declared and self._leaves_a_copy(pair, net, later)
            if (rework or copy) and not pair.declared and not self._mirrored(pair):
                yield replace(pair, is_rework=True)
            elif copy:
                yield pair.of_kind(
                    "housekeeping", "a second copy went; the file still has the lines"
                )
            elif reason := housekeeping.by_lines(pair, net, later, self._kinds):
                yield pair.of_kind("housekeeping", reason)

    def _mirrored(self, pair: Pair) -> bool:
        done, undone = (self._changes.deltas[oid] for oid in pair.key)
        return (done.removed, done.added) == (undone.added, undone.removed)

    def _leaves_a_copy(self, pair: Pair, target: Patch, later: Patch) -> bool:
        """Whether the files still hold the target's lines that the later commit removes."""
        gone = shared(target.added, later.removed)
        says_so = bool(wording.duplicate(pair.undone_by.subject))
        too_few = len({line.text for line in gone}) < (1 if says_so else _SMALLEST_COPY)
        if too_few or shared(target.removed, later.added):
            return False
        blob_ids = {file.path: file.new_id for file in self._changes.files(pair.undone_by.oid)}
        still_there = 0
        for path, lines in groupby(gone, lambda line: line.path):
            blob = self._blobs.read(blob_ids[path].decode()) if blob_ids.get(path) else None
            text = (blob and blob.data) or b""
            kept = set(text.translate(None, b" \t\r\f\v").split(b"\n"))
            still_there += sum([line.text in kept for line in lines])
        return still_there >= len(gone) * (DECLARED_SHARE if says_so else _COPIED_SHARE)
