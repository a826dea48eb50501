"""A version of a file as the owner of each of its lines, on the branch and on merged branches."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import repeat
from typing import NamedTuple

from git_kaizen.history.delta import PIECE, Delta, FileChange, Hunk, unpack
from git_kaizen.history.graph import Graph
from git_kaizen.lines.owners import Owner, first_id

_MOST_SPLICES = 50
# A path and a blob's id.
_Name = tuple[bytes, bytes]


class Version(NamedTuple):
    """`owners` end after the last line that a known commit changed."""

    blob: bytes
    owners: list[Owner]


def removed_owners(owners: list[Owner], hunks: Sequence[Hunk]) -> list[Owner]:
    """Those of the lines that the hunks remove. It lengthens `owners` to cover them."""
    removed: list[Owner] = []
    if hunks:
        owners += repeat(None, hunks[-1][0] + hunks[-1][1] - len(owners))
        for start, taken, _ in hunks:
            removed += owners[start : start + taken]
    return removed


def patched(
    owners: list[Owner], hunks: Sequence[Hunk], added: list[Owner], end: int
) -> list[Owner]:
    """With the hunks' new lines, whose owners stand in `added` from `end` on.

    Splicing is quickest, but shifts the rest of the file once for each hunk.
    """
    pieces = [added[end : (end := end + given)] for _, _, given in hunks]
    if len(hunks) <= _MOST_SPLICES:
        for (start, taken, _), piece in zip(reversed(hunks), reversed(pieces), strict=True):
            owners[start : start + taken] = piece
        return owners
    result: list[Owner] = []
    kept_from = 0
    for (start, taken, _), piece in zip(hunks, pieces, strict=True):
        result += owners[kept_from:start] + piece
        kept_from = start + taken
    return result + owners[kept_from:]


class SideVersions:
    """The files as the `asked` commits found them, for those that a merge brought.

    Such a commit starts from a version that the branch has since replaced, which is kept until
    then, or from one that an earlier commit of the same merge made.
    """

    def __init__(self, graph: Graph, deltas: Mapping[str, Delta], asked: Set[int]) -> None:
        self._graph, self._deltas, self._asked = graph, deltas, asked
        # By a merge's position: the paths that are asked about, and the last commit that asks.
        self._paths: defaultdict[int, set[bytes]] = defaultdict(set)
        self._last_asked: dict[int, int] = {}
        for position in sorted(asked):
            if (step := graph.step_of(position)) != position:
                self._paths[step].update(filter(None, [f.old_path for f in self._files(position)]))
                self._last_asked[step] = position
        self._uses = Counter(
            (file.old_path, file.old_id)
            for step, paths in self._paths.items()
            for position in self._commits_until_asked(step)
            for file in self._files(position)
            if file.old_path in paths
        )
        # Each with the position of the commit that replaced it.
        self._replaced: dict[_Name, tuple[int, list[Owner]]] = {}

    def keep(self, path: bytes, version: Version, replaced_at: int) -> None:
        if (path, version.blob) in self._uses:
            self._replaced[path, version.blob] = replaced_at, list(version.owners)

    def find(
        self, step: int, current: Callable[[bytes], Version]
    ) -> Iterator[tuple[int, list[list[Owner]]]]:
        """Each asked commit of a merge, with a version for each of its files."""
        made: dict[_Name, list[Owner]] = {}
        for position in self._commits_until_asked(step) if step in self._paths else ():
            files, paths = self._files(position), self._paths[step]
            if not any(file.path in paths or file.old_path in paths for file in files):
                continue
            before = [
                self._take(file, position, made, current) if file.old_path in paths else []
                for file in files
            ]
            if position in self._asked:
                yield position, list(map(list, before))
            for file, owners in zip(files, self._after(position, before), strict=True):
                if (file.new_path, file.new_id) in self._uses:
                    made[file.new_path, file.new_id] = owners

    def _take(
        self,
        file: FileChange,
        position: int,
        made: dict[_Name, list[Owner]],
        current: Callable[[bytes], Version],
    ) -> list[Owner]:
        """Empty if the version is unknown, as one that a merge into that branch made."""
        name = file.old_path, file.old_id
        replaced_at, owners = self._replaced.get(name, (-1, []))
        if name in made:
            owners = made[name]
        elif (version := current(file.old_path)).blob == file.old_id:
            owners = version.owners
        elif replaced_at <= self._graph.fork_of(position):
            owners = []
        self._uses[name] -= 1
        if self._uses[name] <= 0:
            del self._uses[name]
            self._replaced.pop(name, None)
            made.pop(name, None)
        return list(owners)

    def _after(self, position: int, before: list[list[Owner]]) -> Iterator[list[Owner]]:
        delta = self._deltas[self._graph.commits[position].oid]
        edits = [
            (file, file.hunks, owners) for file, owners in zip(delta.files, before, strict=True)
        ]
        removed = [owner for _, hunks, owners in edits for owner in removed_owners(owners, hunks)]
        lines = enumerate(unpack(delta.added), first_id(position))
        added: list[Owner] = [line if text else None for line, text in lines]
        for old, new in delta.moves():
            added[new] = None if old == PIECE else removed[old]
        end = 0
        for file, hunks, owners in edits:
            yield patched(owners, hunks, added, end)
            end += file.added

    def _commits_until_asked(self, step: int) -> Iterator[int]:
        brought = self._graph.merged_positions(self._graph.commits[step])
        positions = range(brought.start, self._last_asked[step] + 1)
        return (n for n in positions if len(self._graph.commits[n].parents) < 2)

    def _files(self, position: int) -> list[FileChange]:
        delta = self._deltas.get(self._graph.commits[position].oid)
        return delta.files if delta else []
