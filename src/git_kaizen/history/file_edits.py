"""Which commits changed each path, and which paths are one file under several names."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from git_kaizen.history.graph import Graph


class FileEdits:
    """`changes` are each a position with an old and a new path, in order. One may be empty."""

    def __init__(self, graph: Graph, changes: Iterable[tuple[int, bytes, bytes]]) -> None:
        self._graph = graph
        # By path, the positions of the commits that changed it.
        self.positions: defaultdict[bytes, list[int]] = defaultdict(list)
        self._unused = count()
        self._first_number: defaultdict[bytes, int] = defaultdict(self._unused.__next__)
        # For a path that a rename gave or took: from which positions on it has which numbers.
        self._renumbered: defaultdict[bytes, list[tuple[int, int]]] = defaultdict(list)
        for position, old, new in changes:
            self.positions[new or old].append(position)
            number = self.number(old or new, position - 1)
            # A merge only repeats the renames of the commits that it brings.
            if old and new and old != new and len(graph.commits[position].parents) < 2:
                self._renumbered[new].append((position, number))
                if self.number(old, position) == number:
                    self._renumbered[old].append((position, next(self._unused)))
            elif new != old:
                self.number(new or old, position)

    def number(self, path: bytes, position: int) -> int:
        """Of the file that has the path after that commit. It stays through renames."""
        if path in self._renumbered:
            numbers = self._renumbered[path]
            if passed := bisect_right(numbers, position, key=lambda entry: entry[0]):
                return numbers[passed - 1][1]
        return self._first_number[path]

    def first(self, path: bytes, earliest: int) -> int | None:
        positions = self.positions.get(path, ())
        n = bisect_left(positions, earliest)
        return positions[n] if n < len(positions) else None

    def before(self, position: int, path: bytes, earliest: int) -> Iterator[int]:
        """The ancestors from `earliest` on that changed a path and are no merges, newest first."""
        graph, positions = self._graph, self.positions.get(path, ())
        for n in reversed(
            range(bisect_left(positions, earliest), bisect_left(positions, position))
        ):
            earlier = positions[n]
            if graph.reaches(position, earlier) and len(graph.commits[earlier].parents) < 2:
                yield earlier
