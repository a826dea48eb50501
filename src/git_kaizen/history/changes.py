"""A commit's change as a multiset of lines, to compare with another commit's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from git_kaizen.history.delta import MISSING, TOO_LARGE, Delta, FileChange, unpack
from git_kaizen.history.file_edits import FileEdits
from git_kaizen.history.graph import Graph
from git_kaizen.history.kinds import PathKinds

# A key holds a line's hash in its low 32 bits, then whether it was gained, then its file.
Change = Counter[int]
# The same, file by file: a key without a hash, and the hashes that go with it.
Sides = list[tuple[int, Sequence[int]]]
GAINED = 1 << 32
_FILE_SHIFT = 33


class Changes:
    """Those of a branch's commits. Ignored paths are left out."""

    def __init__(
        self, graph: Graph, deltas: Mapping[str, Delta], edits: FileEdits, paths: PathKinds
    ) -> None:
        self.graph, self.deltas, self.edits, self.paths = graph, deltas, edits, paths
        self._ignored = paths.ignored
        # A commit is compared with its near descendants many times over.
        self.of = lru_cache(maxsize=512)(self._change)

    def file_key(self, file: FileChange, position: int) -> int:
        """The same through a file's renames. `position` is that of the commit that changes it."""
        return self.edits.number(file.path, position) << _FILE_SHIFT

    def by_key(self, oid: str, earliest: int = 0) -> list[tuple[int, FileChange]]:
        """A commit's files with their keys. Renames before `earliest` are not followed."""
        position = max(self.graph.position[oid], earliest - 1)
        return [(self.file_key(file, position), file) for file in self.files(oid)]

    def files(self, oid: str) -> list[FileChange]:
        files = self.deltas[oid].files if oid in self.deltas else []
        return [f for f in files if f.path not in self._ignored] if self._ignored else files

    def is_unread(self, oid: str) -> bool:
        """Whether the commit has lines that were skipped."""
        delta = self.deltas.get(oid)
        return not delta or any(file.state in (MISSING, TOO_LARGE) for file in delta.files)

    def sides(self, oid: str, earliest: int = 0) -> Sides:
        sides = []
        for key, file in self.by_key(oid, earliest):
            if file.lost:
                sides.append((key, unpack(file.lost)))
            if file.gained:
                sides.append((key + GAINED, unpack(file.gained)))
        return sides

    def inverse(self, oid: str) -> Change:
        """The change that a commit would undo exactly."""
        return _keyed([(side ^ GAINED, lines) for side, lines in self.sides(oid)])

    def overlap_anywhere(self, target: str, later: str) -> int:
        """How many of the target's lines the later commit reverses, in whichever files."""
        done = [(side & GAINED, lines) for side, lines in self.sides(target)]
        undone = [(~side & GAINED, lines) for side, lines in self.sides(later)]
        return overlap(_keyed(done), _keyed(undone))

    def _change(self, oid: str, earliest: int = 0) -> Change:
        return _keyed(self.sides(oid, earliest))


def _keyed(sides: Sides) -> Change:
    return Counter([side + line for side, lines in sides for line in lines])


def file_of(key: int) -> int:
    return key >> _FILE_SHIFT << _FILE_SHIFT


def overlap(one: Mapping[int, int], other: Mapping[int, int]) -> int:
    keys = one.keys() & other.keys()
    return sum(map(min, map(one.__getitem__, keys), map(other.__getitem__, keys)))
