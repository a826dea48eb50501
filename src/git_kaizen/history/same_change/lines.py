"""Compare changes by the lines that they add and remove."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from git_kaizen.history.delta import Delta, FileChange, pack, stand_in, unpack


class FileSide(NamedTuple):
    """The lines that a file gained, or those that it lost. Files are known by number."""

    file: int
    gained: bool


class LineSet:
    """The distinct lines of a change, as hashes."""

    def __init__(self, sides: Iterable[tuple[FileSide, Iterable[int]]]) -> None:
        self.sides: defaultdict[FileSide, set[int]] = defaultdict(set)
        for side, lines in sides:
            self.sides[side].update(lines)

    @classmethod
    def of(cls, delta: Delta) -> LineSet:
        """In whichever files, since a copy may have been made after a rename."""
        return cls((side, unpack(lines)) for side, lines in packed_sides(delta).items())

    @classmethod
    def of_files(cls, files: Iterable[FileChange]) -> LineSet:
        """The same for some of a commit's files."""
        return cls((FileSide(0, gained), unpack(lines)) for _, gained, lines in _edited(files))

    @classmethod
    def union(cls, sets: Iterable[LineSet]) -> LineSet:
        return cls(side for lines in sets for side in lines.sides.items())

    def __len__(self) -> int:
        return sum(map(len, self.sides.values()))

    def __and__(self, other: LineSet) -> LineSet:
        both = self.sides.keys() & other.sides.keys()
        return LineSet((side, self.sides[side] & other.sides[side]) for side in both)

    def added(self) -> LineSet:
        return LineSet((side, lines) for side, lines in self.sides.items() if side.gained)

    def inverse(self) -> LineSet:
        sides = self.sides.items()
        return LineSet((FileSide(file, not gained), lines) for (file, gained), lines in sides)

    def share_in(self, other: LineSet) -> float:
        """The share of its lines that the other has too; 0 if it has none."""
        return len(self & other) / max(1, len(self))

    def likeness(self, other: LineSet) -> float:
        """The lines that both have, over those that either has."""
        both = len(self & other)
        return both / (len(self) + len(other) - both) if both else 0.0


def packed_sides(delta: Delta, numbers: Mapping[bytes, int] | None = None) -> dict[FileSide, bytes]:
    """A commit's changed lines, still packed. Without the files' `numbers`, all are one file."""
    sides: defaultdict[FileSide, list[bytes]] = defaultdict(list)
    for file, gained, lines in list(_edited(delta.files)) or _rearranged(delta):
        sides[FileSide(numbers[file.old_path or file.path] if numbers else 0, gained)].append(lines)
    return {side: b"".join(parts) for side, parts in sides.items()}


def net_lines(deltas: Iterable[Delta]) -> dict[int, int]:
    """For each line, how many more times the changes add it than remove it, if not as often.

    It is the same for several commits and for the one that folds them, in whatever order.
    """
    counts: Counter[int] = Counter()
    for delta in deltas:
        counts.update(unpack(delta.added))
        counts.subtract(unpack(delta.removed))
    return {line: count for line, count in counts.items() if line and count}


def _edited(files: Iterable[FileChange]) -> Iterator[tuple[FileChange, bool, bytes]]:
    for file in files:
        if file.lost:
            yield file, False, file.lost
        if file.gained:
            yield file, True, file.gained


def _rearranged(delta: Delta) -> Iterator[tuple[FileChange, bool, bytes]]:
    """A commit that only moves, renames or reformats is known by all that it writes."""
    for file, _, added in delta.lines_by_file():
        yield file, True, pack([stand_in(file.new_path), *added])
