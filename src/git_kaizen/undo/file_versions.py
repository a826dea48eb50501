"""The versions that each file went through, to see when a commit puts an older one back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from git_kaizen.history.changes import Changes
from git_kaizen.history.delta import FileChange

_LONGEST_CHAIN = 200
_MAKERS_A_BLOB = 32


class PutBack(NamedTuple):
    """A file that is again as it was before the commit at position `before`."""

    file: FileChange
    before: int

    @property
    def is_edit(self) -> bool:
        return bool(self.file.old_id and self.file.new_id)


class FileVersions:
    """`in_reach` tells whether the commit at one position may undo the one at another."""

    def __init__(self, changes: Changes, in_reach: Callable[[int, int], bool]) -> None:
        self._changes, self._in_reach = changes, in_reach
        # (file, blob) to the commits that produced it, each with the blob that it replaced.
        self._produced: defaultdict[tuple[int, bytes], list[tuple[int, bytes]]] = defaultdict(list)
        self._replaced: set[tuple[int, bytes]] = set()

    def remember(self, here: int, oid: str) -> None:
        for key, file in self._changes.by_key(oid):
            if file.old_id != file.new_id:
                self._produced[key, file.new_id].append((here, file.old_id))
                self._replaced.add((key, file.old_id))

    def put_back(self, here: int, oid: str) -> dict[int, dict[int, PutBack]]:
        """For earlier commits' positions, the files that this one puts back whole to before them.

        That reverses even those of their lines which the commits between had already replaced.
        """
        found: defaultdict[int, dict[int, PutBack]] = defaultdict(dict)
        for key, file in self._changes.by_key(oid):
            if (key, file.new_id) in self._replaced:
                passed = self._commits_since(here, key, file)
                for position in passed:
                    found[position][key] = PutBack(file, passed[-1])
        return dict(found)

    def _commits_since(self, here: int, key: int, file: FileChange) -> list[int]:
        """Those that led from the file's new version to its old one, newest first."""
        blob, passed = file.old_id, [here]
        while blob != file.new_id and len(passed) <= _LONGEST_CHAIN:
            makers = reversed(self._produced.get((key, blob), [])[-_MAKERS_A_BLOB:])
            earlier = (m for m in makers if m[0] < passed[-1] and self._in_reach(here, m[0]))
            if not (maker := next(earlier, None)):
                break
            passed.append(maker[0])
            blob = maker[1]
        return passed[1:] if blob == file.new_id else []
