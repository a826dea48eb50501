"""What the hashes of two commits' lines tell about how one took the other back."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from git_kaizen.history.changes import GAINED, Changes
from git_kaizen.history.delta import unpack
from git_kaizen.history.kinds import LEFT_OUT
from git_kaizen.history.path_names import has_code_name
from git_kaizen.undo.file_versions import PutBack
from git_kaizen.undo.pairs import UndoPair
from git_kaizen.undo.silent import Reversal

NOTES = "notes"
_NOTE_NAMES = re.compile(
    rb"(?:^|/)(?:(?:change.?log|release.?notes|todos?|scratch\w*|te?mp|progress)(?:[._-][^/]*)?"
    rb"|(?:[^/]*[_-])?(?:changes|history|news|notes|plan|summary|tasks)\.(?:md|rst)"
    rb"|[^/]*\.local\.json|(?:changelogs?|plans|\.planning|scratch|te?mp)/.*)$",
    re.IGNORECASE,
)


class UndoContent(NamedTuple):
    """The defaults are those of a revert that names its target, and needs no more."""

    pair: UndoPair
    # Of the files that went back: their kinds, or `NOTES`.
    kinds: frozenset[str]
    # The later commit is the target's mirror image.
    is_exact: bool
    # Undoing is most of what the later commit does.
    mostly_undoes: bool = True
    # It does nothing else, as when older files are checked out.
    only_undoes: bool = False
    # All the lines that it changes.
    later_lines: int = 0
    # A file that the target edited has an older version again; one that it made is deleted.
    file_put_back: bool = False
    file_deleted: bool = False
    # Lines that the target removed are there again.
    lines_return: bool = False
    # The target's lines were copied to another file in between.
    was_copied: bool = False


def sort_of(changes: Changes, path: bytes, later: str) -> str:
    """The path's kind for the later commit, or `NOTES`."""
    graph = changes.graph
    kind = changes.paths.at(path, graph.reached[graph.position[later]])
    is_note = kind not in LEFT_OUT and not has_code_name(path) and _NOTE_NAMES.search(path)
    return NOTES if is_note else kind


def is_work(sort: str) -> bool:
    return sort != NOTES and sort not in LEFT_OUT


def of_declared(changes: Changes, pair: UndoPair) -> UndoContent:
    kinds = frozenset(sort_of(changes, os.fsencode(path), pair.key[1]) for path in pair.paths)
    return UndoContent(pair, kinds, _is_mirrored(changes, *pair.key))


def of_silent(
    changes: Changes, pairs: Sequence[UndoPair], reversal: Reversal
) -> Iterator[UndoContent]:
    """The pairs have one later commit."""
    later = pairs[0].undone_by.oid
    sorts = {key: sort_of(changes, file.path, later) for key, file in changes.by_key(later)}
    for pair in pairs:
        position = changes.graph.position[pair.target.oid]
        files = reversal.put_back.get(position, {})
        put_back = [put for key, put in files.items() if is_work(sorts[key])]
        reversed_lines = changes.of(pair.target.oid).keys() & reversal.inverse.keys()
        yield of_declared(changes, _with_older_version(changes, pair, put_back))._replace(
            mostly_undoes=position in reversal.undone,
            only_undoes=reversal.only_undoes,
            later_lines=reversal.size,
            file_put_back=any(put.is_edit for put in put_back),
            file_deleted=any(not put.file.new_id and put.before == position for put in put_back),
            lines_return=any(not key & GAINED for key in reversed_lines),
            was_copied=reversal.was_copied,
        )


def _is_mirrored(changes: Changes, target: str, later: str) -> bool:
    """Also in the lines that only move."""
    done, undone = changes.deltas.get(target), changes.deltas.get(later)
    if not (done and undone) or changes.of(target) != changes.inverse(later):
        return False
    return sorted(filter(None, unpack(done.added))) == sorted(filter(None, unpack(undone.removed)))


def _with_older_version(changes: Changes, pair: UndoPair, put_back: list[PutBack]) -> UndoPair:
    for put in put_back:
        first = changes.graph.commits[put.before]
        # Plain git can compare the two versions only if the file had the same name then.
        if put.is_edit and put.file.path in [file.old_path for file in changes.files(first.oid)]:
            return replace(
                pair, older_path=os.fsdecode(put.file.path), older_commit=first.parents[0]
            )
    return pair
