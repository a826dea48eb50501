"""Look for a change's lines in the commits of a branch, file by file."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from itertools import chain

from git_kaizen.history.delta import Delta, count_packed, unpack
from git_kaizen.history.file_numbers import number_files
from git_kaizen.history.graph import Graph
from git_kaizen.history.same_change.lines import FileSide, LineSet, packed_sides


class LineSearch:
    """`deltas` may hold commits that are not on the branch. Only its own renames are followed."""

    def __init__(self, graph: Graph, deltas: Mapping[str, Delta], left_out: Set[bytes]) -> None:
        self._graph, self._deltas = graph, deltas
        on_branch = [(n, deltas[c.oid]) for n, c in enumerate(graph.commits) if c.oid in deltas]
        renames = (file[:2] for _, delta in on_branch for file in delta.files)
        paths = {path for delta in deltas.values() for file in delta.files for path in file[:2]}
        self._numbers = number_files(chain(renames, ((path, path) for path in paths)))
        self._left_out = {self._numbers[path] for path in left_out if path in self._numbers}
        self._changes_of: defaultdict[FileSide, list[tuple[int, bytes]]] = defaultdict(list)
        for position, delta in on_branch:
            for side, lines in packed_sides(delta, self._numbers).items():
                self._changes_of[side].append((position, lines))
        # One large commit may be asked about many changes.
        self._sides_of = lru_cache(maxsize=256)(self._read_sides)
        self._lines_in = lru_cache(maxsize=256)(self._read_lines)

    def lines(self, oid: str) -> LineSet:
        """Files that are left out count only if the commit changes nothing else."""
        return LineSet((side, unpack(lines)) for side, lines in self._written(oid).items())

    def all_lines(self, oid: str) -> LineSet:
        return LineSet((side, unpack(lines)) for side, lines in self._sides_of(oid).items())

    def size_of(self, oid: str) -> int:
        """A commit's changed lines. Unlike in a LineSet, equal lines count apart."""
        return sum(map(count_packed, self._written(oid).values()))

    def share_in(self, change: LineSet, oids: Iterable[str]) -> float:
        """Of a change's lines, those that the commits change too."""
        found = LineSet(
            (side, change.sides[side] & self._lines_in(oid, side))
            for oid in oids
            for side in change.sides.keys() & self._sides_of(oid).keys()
        )
        return change.share_in(found)

    def commits_with(self, change: LineSet, after: str) -> Counter[str]:
        """How many of a change's lines each later commit of the branch has."""
        found: Counter[str] = Counter()
        start, commits = self._graph.position[after], self._graph.commits
        for side, wanted in change.sides.items():
            changes = self._changes_of.get(side, [])
            for position, lines in changes[bisect_right(changes, start, key=lambda c: c[0]) :]:
                if shared := wanted.intersection(unpack(lines)):
                    found[commits[position].oid] += len(shared)
        return found

    def _written(self, oid: str) -> dict[FileSide, bytes]:
        sides = self._sides_of(oid)
        return {side: sides[side] for side in sides if side.file not in self._left_out} or sides

    def _read_sides(self, oid: str) -> dict[FileSide, bytes]:
        return packed_sides(self._deltas[oid], self._numbers) if oid in self._deltas else {}

    def _read_lines(self, oid: str, side: FileSide) -> set[int]:
        return set(unpack(self._sides_of(oid)[side]))
