"""Changes as sets of lines, and which commits of the branch have a change's lines."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import lru_cache
from typing import NamedTuple

from git_kaizen.history.delta import Delta, count_packed, pack, stand_in, unpack
from git_kaizen.history.graph import Graph


class Side(NamedTuple):
    """The lines that a file gained, or those that it lost."""

    path: bytes
    gained: bool


Change = dict[Side, set[int]]


def size(change: Change) -> int:
    return sum(map(len, change.values()))


def common(one: Change, other: Change) -> Change:
    return {side: both for side in one.keys() & other.keys() if (both := one[side] & other[side])}


def union(changes: Iterable[Change]) -> Change:
    total: defaultdict[Side, set[int]] = defaultdict(set)
    for change in changes:
        for side, lines in change.items():
            total[side] |= lines
    return dict(total)


class Content:
    """A file that the branch renames goes by its first name throughout."""

    def __init__(self, graph: Graph, deltas: Mapping[str, Delta], left_out: Set[bytes]) -> None:
        self._graph, self._deltas = graph, deltas
        self._first_names: dict[bytes, bytes] = {}
        on_branch = [(n, deltas[c.oid]) for n, c in enumerate(graph.commits) if c.oid in deltas]
        for _, delta in on_branch:
            for file in delta.files:
                if file.old_path and file.new_path and file.old_path != file.new_path:
                    self._first_names[file.new_path] = self._name(file.old_path)
        self._left_out = set(map(self._name, left_out))
        self._changes_of: defaultdict[Side, list[tuple[int, bytes]]] = defaultdict(list)
        for position, delta in on_branch:
            for side, lines in self._sides(delta).items():
                self._changes_of[side].append((position, lines))
        # One large commit may carry the work of many pull requests.
        self._sides_of = lru_cache(maxsize=256)(self._read_sides)

    def change(self, oid: str) -> Change:
        """Generated and lock files count only if the commit changes nothing else."""
        return {side: set(unpack(lines)) for side, lines in self._written(oid).items()}

    def full_change(self, oid: str) -> Change:
        return {side: set(unpack(lines)) for side, lines in self._sides_of(oid).items()}

    def size_of(self, oid: str) -> int:
        """A commit's changed lines. Unlike in a Change, equal lines count apart."""
        return sum(map(count_packed, self._written(oid).values()))

    def part_in(self, change: Change, oid: str) -> Change:
        """The lines of a change that a commit changes too."""
        sides = self._sides_of(oid)
        return {s: change[s].intersection(unpack(sides[s])) for s in change.keys() & sides.keys()}

    def commits_with(self, change: Change, after: str) -> Counter[str]:
        """How many of a change's lines each later commit of the branch has."""
        found: Counter[str] = Counter()
        start, commits = self._graph.position[after], self._graph.commits
        for side, wanted in change.items():
            changes = self._changes_of.get(side, [])
            for position, lines in changes[bisect_right(changes, start, key=lambda c: c[0]) :]:
                if shared := wanted.intersection(unpack(lines)):
                    found[commits[position].oid] += len(shared)
        return found

    def _name(self, path: bytes) -> bytes:
        return self._first_names.get(path, path)

    def _written(self, oid: str) -> dict[Side, bytes]:
        sides = self._sides_of(oid)
        return {side: sides[side] for side in sides if side.path not in self._left_out} or sides

    def _read_sides(self, oid: str) -> dict[Side, bytes]:
        return self._sides(self._deltas[oid]) if oid in self._deltas else {}

    def _sides(self, delta: Delta) -> dict[Side, bytes]:
        sides: dict[Side, bytes] = {}
        for path, gained, lines in list(_changed(delta)) or _rearranged(delta):
            side = Side(self._name(path), gained)
            sides[side] = sides.get(side, b"") + lines
        return sides


def _changed(delta: Delta) -> Iterator[tuple[bytes, bool, bytes]]:
    for file in delta.files:
        if file.lost:
            yield file.old_path or file.path, False, file.lost
        if file.gained:
            yield file.old_path or file.path, True, file.gained


def _rearranged(delta: Delta) -> Iterator[tuple[bytes, bool, bytes]]:
    """A commit that only moves, renames or reformats is known by all that it writes."""
    added, start = unpack(delta.added), 0
    for file in delta.files:
        end = start + sum(count for _, _, count in file.hunks)
        yield file.old_path or file.path, True, pack([stand_in(file.new_path), *added[start:end]])
        start = end
