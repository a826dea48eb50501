"""Finding state and generated files by how they change.

A finding is never withdrawn, so a path's kind changes at most once as history grows.
"""

from __future__ import annotations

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

# (so many changes, within so many successive commits)
_REWRITTEN_OFTEN = ((10, 20), (40, 200))
_CHANGED_WITH_EVERYTHING = ((24, 30),)
_LOG_SUFFIXES = (b".jsonl", b".ndjson", b".log")

_LONGEST_NOTE, _CONSUMED_WITHIN = 20, 60 * DAY
_FEWEST_CONSUMED, _FEWEST_CONSUMERS, _CONSUMED_SHARE = 6, 3, 0.75


# Lines that one commit adds to one file.
_BULK_DATA, _BULK_PROSE = 2_000, 5_000


class Finding(NamedTuple):
    kind: Kind
    reason: str


class FileEdit(NamedTuple):
    """A change to one file, in lines, by the non-merge commit that is number `commit` of them."""

    commit: int
    time: int
    # Whether the commit changes no other file.
    alone: bool
    path: bytes
    added: int
    removed: int
    created: bool
    deleted: bool


@dataclass(slots=True)
class _File:
    prose: bool
    kept_by_hand: bool
    lines: int = 0
    # When it was created, if it is short enough to be a note for the next release.
    noted_at: int | None = None
    # The numbers of the latest commits that rewrote it, and that changed it beside other files.
    rewrites: list[int] = field(default_factory=list)
    beside_others: list[int] = field(default_factory=list)


@dataclass(slots=True)
class _Folder:
    created: int = 0
    consumed: int = 0
    consumers: set[int] = field(default_factory=set)
    notes: list[bytes] = field(default_factory=list)
    holds_state: bool = False


class Behaviour:
    """Show it the edits of the paths that `can_tell`, oldest first, then read `found`."""

    def __init__(self) -> None:
        self.found: dict[bytes, Finding] = {}
        # None for a path whose kind is settled.
        self._files: dict[bytes, _File | None] = {}
        self._folders: dict[bytes, _Folder] = {}

    def see(self, edit: FileEdit) -> None:
        if edit.path not in self._files:
            self._files[edit.path] = _candidate(edit.path)
        if not (file := self._files[edit.path]):
            return
        if edit.added >= (_BULK_PROSE if file.prose else _BULK_DATA):
            self._settle(edit.path, "generated", "thousands of lines in one commit")
        elif file.kept_by_hand:
            return
        elif edit.created or edit.deleted:
            self._see_in_folder(edit, file)
        elif _is_rewrite(edit, file) and _is_frequent(edit, file.rewrites, _REWRITTEN_OFTEN):
            self._settle(edit.path, "state", "rewritten again and again")
        elif not edit.alone and _is_frequent(edit, file.beside_others, _CHANGED_WITH_EVERYTHING):
            self._settle(edit.path, "state", "changed by nearly every commit")
        file.lines = max(0, file.lines + edit.added - edit.removed)

    def _see_in_folder(self, edit: FileEdit, file: _File) -> None:
        if not (name := edit.path.rpartition(b"/")[0]):
            return
        folder = self._folders.setdefault(name, _Folder())
        if edit.created:
            folder.created += 1
            if 0 < edit.added <= _LONGEST_NOTE:
                file.noted_at = edit.time
                folder.notes.append(edit.path)
        elif file.noted_at is not None and edit.time - file.noted_at <= _CONSUMED_WITHIN:
            folder.consumed += 1
            folder.consumers.add(edit.commit)
        folder.holds_state |= (
            folder.consumed >= max(_FEWEST_CONSUMED, _CONSUMED_SHARE * folder.created)
            and len(folder.consumers) >= _FEWEST_CONSUMERS
        )
        while folder.holds_state and folder.notes:
            self._settle(folder.notes.pop(), "state", "short files that are soon deleted")

    def _settle(self, path: bytes, kind: Kind, reason: str) -> None:
        self.found.setdefault(path, Finding(kind, reason))
        self._files[path] = None


def can_tell(path: bytes) -> bool:
    """Whether its behaviour can change a path's kind."""
    return not has_code_name(path) and scored_kind(path) == kind_by_name(path)


def _candidate(path: bytes) -> _File | None:
    if not can_tell(path):
        return None
    # A file of unknown format may be source, which people edit as they do prose.
    return _File(prose=scored_kind(path) in ("docs", "code"), kept_by_hand=is_kept_by_hand(path))


def _is_frequent(edit: FileEdit, numbers: list[int], limits: Sequence[tuple[int, int]]) -> bool:
    """Add the edit's commit to the numbers, and test them against the limits."""
    numbers.append(edit.commit)
    del numbers[: -limits[-1][0]]
    return any(len(numbers) >= n and edit.commit - numbers[-n] < span for n, span in limits)


def _is_rewrite(edit: FileEdit, file: _File) -> bool:
    """A tool replaces values, or appends to a log. People mostly add, and keep most of a text."""
    if edit.path.endswith(_LOG_SUFFIXES):
        return True
    replaces = edit.added > 0 and 2 * edit.removed >= edit.added
    return replaces and (not file.prose or 2 * edit.removed >= file.lines)
