"""Finding state and generated files by how they change.

A finding rests on the edits of the days before it. It holds for every earlier commit, and for
some days more, so no commit's files depend on much older history.
"""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from git_kaizen.history.path_names import (
    Kind,
    has_code_name,
    is_kept_by_hand,
    kind_by_name,
    scored_kind,
)
from git_kaizen.text import DAY

_DAYS_REMEMBERED, _DAYS_A_FINDING_HOLDS = 90, 30
DAYS_THAT_DECIDE = _DAYS_REMEMBERED + _DAYS_A_FINDING_HOLDS

# (so many changes, within so many successive commits)
_REWRITTEN_OFTEN = ((10, 20), (40, 200))
_CHANGED_WITH_EVERYTHING = ((24, 30),)
_EDITS_REMEMBERED = 200
_LOG_SUFFIXES = (b".jsonl", b".ndjson", b".log")

_LONGEST_NOTE, _CONSUMED_WITHIN = 20, 60 * DAY
_FEWEST_CONSUMED, _FEWEST_CONSUMERS, _CONSUMED_SHARE = 6, 3, 0.75

# Lines that one commit adds to one file.
_BULK_DATA, _BULK_PROSE = 2_000, 5_000


class KindWithReason(NamedTuple):
    """It holds for the commits that reached the branch `until` then. None is for ever."""

    kind: Kind
    reason: str
    until: int | None = None


class FileEdit(NamedTuple):
    """A change to one file, in lines, by the non-merge commit that is number `commit` of them."""

    commit: int
    reached: int
    # Whether the commit changes no other file.
    alone: bool
    path: bytes
    added: int
    removed: int
    # The file had at least so many lines, going by where the last change is.
    extent: int
    created: bool
    deleted: bool


@dataclass(slots=True)
class _NewFile:
    edit: FileEdit
    # The commit that deleted it soon, if it is short enough to be a note for the next release.
    consumer: int | None = None


@dataclass(slots=True)
class _Folder:
    """The files that were created in it lately, oldest first."""

    new_files: deque[_NewFile] = field(default_factory=deque)
    unconsumed_notes: dict[bytes, _NewFile] = field(default_factory=dict)
    consumers: Counter[int] = field(default_factory=Counter)


class Behaviour:
    """Show it the edits of the paths that `can_tell`, oldest first, then read `found`."""

    def __init__(self) -> None:
        self.found: dict[bytes, KindWithReason] = {}
        self._edits: defaultdict[bytes, deque[FileEdit]] = defaultdict(deque)
        self._folders: defaultdict[bytes, _Folder] = defaultdict(_Folder)

    def see(self, edit: FileEdit) -> None:
        # A file of unknown format may be source, which people edit as they do prose.
        is_prose = scored_kind(edit.path) in ("docs", "code")
        if edit.added >= (_BULK_PROSE if is_prose else _BULK_DATA):
            self._settle(edit.path, edit, "generated", "thousands of lines in one commit")
        elif not is_kept_by_hand(edit.path):
            self._see_in_file(edit, is_prose)
            if edit.created or edit.deleted:
                self._see_in_folder(edit)

    def _see_in_file(self, edit: FileEdit, is_prose: bool) -> None:
        recent = self._edits[edit.path]
        recent.append(edit)
        while len(recent) > _EDITS_REMEMBERED or _is_forgotten(recent[0], edit):
            recent.popleft()
        if len(recent) < _REWRITTEN_OFTEN[0][0] or edit.created or edit.deleted:
            return
        edits = [one for one in recent if not (one.created or one.deleted)]
        size = max([max(one.extent, one.added) for one in recent]) if is_prose else 0
        if _is_frequent([one for one in edits if _is_rewrite(one, size)], edit, _REWRITTEN_OFTEN):
            self._settle(edit.path, edit, "state", "rewritten again and again")
        elif _is_frequent([one for one in edits if not one.alone], edit, _CHANGED_WITH_EVERYTHING):
            self._settle(edit.path, edit, "state", "changed by nearly every commit")

    def _see_in_folder(self, edit: FileEdit) -> None:
        if not (name := edit.path.rpartition(b"/")[0]):
            return
        folder = self._folders[name]
        while folder.new_files and _is_forgotten(folder.new_files[0].edit, edit):
            if (consumer := folder.new_files.popleft().consumer) is not None:
                folder.consumers -= {consumer: 1}
        note = folder.unconsumed_notes.pop(edit.path, None)
        if edit.created:
            folder.new_files.append(_NewFile(edit))
            if _is_note(edit):
                folder.unconsumed_notes[edit.path] = folder.new_files[-1]
        elif note and edit.reached - note.edit.reached <= _CONSUMED_WITHIN:
            note.consumer = edit.commit
            folder.consumers[edit.commit] += 1
        needed = max(_FEWEST_CONSUMED, _CONSUMED_SHARE * len(folder.new_files))
        if len(folder.consumers) >= _FEWEST_CONSUMERS and folder.consumers.total() >= needed:
            for new in folder.new_files:
                if _is_note(new.edit):
                    self._settle(new.edit.path, edit, "state", "short files that are soon deleted")

    def _settle(self, path: bytes, by: FileEdit, kind: Kind, reason: str) -> None:
        self.found[path] = KindWithReason(kind, reason, by.reached + _DAYS_A_FINDING_HOLDS * DAY)


def can_tell(path: bytes) -> bool:
    """Whether its behaviour can change a path's kind."""
    return not has_code_name(path) and scored_kind(path) == kind_by_name(path)


def _is_forgotten(earlier: FileEdit, now: FileEdit) -> bool:
    return now.reached - earlier.reached > _DAYS_REMEMBERED * DAY


def _is_note(creation: FileEdit) -> bool:
    return 0 < creation.added <= _LONGEST_NOTE


def _is_frequent(
    edits: Sequence[FileEdit], now: FileEdit, limits: Sequence[tuple[int, int]]
) -> bool:
    if not edits or edits[-1] is not now:
        return False
    return any(len(edits) >= n and now.commit - edits[-n].commit < span for n, span in limits)


def _is_rewrite(edit: FileEdit, lines_of_prose: int) -> bool:
    """A tool replaces values, or appends to a log. People mostly add, and keep most of a text."""
    if edit.path.endswith(_LOG_SUFFIXES):
        return True
    return edit.added > 0 and 2 * edit.removed >= max(edit.added, lines_of_prose)
