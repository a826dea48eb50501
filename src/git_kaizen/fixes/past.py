"""What the tracing of a fix can ask about earlier commits."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from git_kaizen.fixes.profile import CommitProfile
from git_kaizen.history.changes import Changes
from git_kaizen.history.delta import Delta, FileChange
from git_kaizen.lines.owners import Owner


class EarlierCommits:
    """`delta` gives a commit's change by position, and reads it first if need be.

    `earlier_forms` gives, for a commit's position, the lines that its own are edits of.
    """

    def __init__(
        self,
        changes: Changes,
        delta: Callable[[int], Delta | None],
        earlier_forms: Callable[[int], dict[Owner, Owner]],
    ) -> None:
        self.graph, self.paths, self._edits = changes.graph, changes.paths, changes.edits
        self.delta, self.earlier_forms = delta, earlier_forms
        self.profile = lru_cache(maxsize=8192)(self._profile)

    def has_edits(self, position: int, path: bytes, earliest: int) -> bool:
        return next(self._edits.before(position, path, earliest), None) is not None

    def was_created(self, position: int, path: bytes, earliest: int) -> bool:
        """Whether an ancestor made the file, as the first change to its path from `earliest` on."""
        first = self._edits.first(path, earliest)
        if first is None or first >= position or not self.graph.reaches(position, first):
            return False
        file = self.profile(first).files.get(path)
        return file is not None and not file.old_path

    def edits(self, position: int, path: bytes, earliest: int) -> Iterator[tuple[int, FileChange]]:
        """What a commit's ancestors from `earliest` on did to a path, newest first."""
        for earlier in self._edits.before(position, path, earliest):
            if file := self.profile(earlier).files.get(path):
                yield earlier, file

    def _profile(self, position: int) -> CommitProfile:
        delta = self.delta(position)
        return CommitProfile(self.graph.commits[position], delta.files if delta else [])
