"""Which commit wrote a line, on any branch, worked out from the stored patches alone.

A version of a file is built by applying its patches in order, from the nearest version that was
built before. Only files that are asked about are built.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, islice
from typing import Protocol

from git_kaizen.git.commits import Commit
from git_kaizen.history.delta import PIECE, TEXT, Delta, pack, unpack

# A line is named by the position of the commit that added it, and by its place among that
# commit's added lines. No patch has as many lines as fit in the shift.
Line = int
UNKNOWN = -1
_SHIFT = 20
# A commit's position, and the number of a file in its patch.
Edit = tuple[int, int]

_NO_CHANGE = Delta([], b"", b"", b"", b"", 0, b"", b"")
_MOST_KEPT_LINES = 4_000_000
_MOST_SEARCHED_COMMITS = 200


class Past(Protocol):
    """A branch's commits by position, ancestors first. Lists of edits are ascending."""

    is_shallow: bool

    def commit(self, position: int) -> Commit: ...
    def delta(self, position: int) -> Delta | None: ...
    def reaches(self, later: int, earlier: int) -> bool: ...
    def writers_of(self, blob: bytes) -> Sequence[Edit]: ...
    def editors_of(self, path: bytes) -> Sequence[Edit]: ...


def position_of(line: Line) -> int:
    """Of the commit that added it. An unknown line's is `UNKNOWN` too."""
    return line >> _SHIFT


class Patch:
    """A Delta, with the place of each file's lines among those of the whole commit."""

    def __init__(self, delta: Delta, is_merge: bool) -> None:
        self.delta, self.files, self.is_merge = delta, delta.files, is_merge
        self.added = unpack(delta.added)
        self.removed_from = [0, *accumulate([file.removed for file in delta.files])]
        self.added_from = [0, *accumulate([file.added for file in delta.files])]

    @cached_property
    def hunks(self) -> tuple[list[int], list[tuple[int, int, int]]]:
        """Where each hunk's added lines start; and its first removed line, with both its counts."""
        numbers = unpack(b"".join([file.packed_hunks for file in self.files]))
        taken, given = numbers[1::3], numbers[2::3]
        olds = accumulate(taken, initial=0)
        return list(accumulate(given, initial=0)), list(zip(olds, taken, given, strict=False))

    @cached_property
    def carried(self) -> dict[int, int]:
        """Each added line that was only moved or reformatted, with the removed line that it was."""
        pairs = zip(unpack(self.delta.carried_to), unpack(self.delta.carried_from), strict=True)
        carried: dict[int, int] = {}
        last = PIECE
        for new, old in sorted(pairs, reverse=True):
            # The pieces of a split line come before the one that carries it.
            carried[new] = last = last if old == PIECE else old
        return {new: old for new, old in carried.items() if old != PIECE}

    def find_added(self, number: int, line_hash: int) -> int | None:
        """The place of the first such line that the commit adds to a file."""
        start, stop = self.added_from[number : number + 2]
        found = self.delta.added.find(pack([line_hash]), 4 * start, 4 * stop)
        return found // 4 if found >= 0 and found % 4 == 0 else None


class Origins:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._versions: OrderedDict[Edit, array[int]] = OrderedDict()
        self._kept_lines = 0
        self._removed: dict[Edit, array[int]] = {}
        self._sources: dict[Edit, Edit | None] = {}
        self._incomplete: set[Edit] = set()
        self.patch = lru_cache(maxsize=12_288)(self._patch)
        self.written = lru_cache(maxsize=65_536)(self._written)

    def before(self, position: int, number: int) -> Sequence[Line]:
        """A file's lines as a commit found them. They stop short if its end is unknown."""
        source = self._source((position, number))
        return self._version(source) if source else ()

    def _written(self, line: Line) -> Line:
        """The line as it was first written: before any merge, move or reformatting."""
        while line != UNKNOWN:
            position, added = divmod(line, 1 << _SHIFT)
            patch = self.patch(position)
            if patch.is_merge:
                number = bisect_right(patch.added_from, added) - 1
                line = self.search(position, number, patch.added[added])
            elif patch.delta.carried_to and added in patch.carried:
                line = self._gone(position, patch.carried[added])
            else:
                break
        return line

    def writers(self, lines: Sequence[Line]) -> list[int]:
        """For each line, the position of the commit that first wrote it."""
        positions = [line >> _SHIFT for line in lines]
        # Most commits wrote all that they added, and need not be asked line by line.
        if copiers := set(filter(self._may_copy, set(positions) - {UNKNOWN})):
            for n, position in enumerate(positions):
                if position in copiers:
                    positions[n] = self.written(lines[n]) >> _SHIFT
        return positions

    def _may_copy(self, position: int) -> bool:
        patch = self.patch(position)
        return patch.is_merge or bool(patch.delta.carried_to)

    def earlier(self, line: Line) -> Line | None:
        """The line that this one took the place of, if its hunk was an edit of about as many."""
        if line == UNKNOWN:
            return None
        position, added = divmod(line, 1 << _SHIFT)
        patch = self.patch(position)
        starts, hunks = patch.hunks
        hunk = bisect_right(starts, added) - 1
        old, taken, given = hunks[hunk]
        if not taken or max(taken, given) > 2 * min(taken, given) + 2:
            return None
        return self.written(self._gone(position, old + (added - starts[hunk]) * taken // given))

    def is_code(self, line: Line) -> bool:
        """Whether it is not blank, a comment or minified, as far as is known."""
        if line == UNKNOWN:
            return True
        position, added = divmod(line, 1 << _SHIFT)
        patch = self.patch(position)
        return patch.added[added] != 0 and not patch.delta.added_not_code[added]

    def search(self, position: int, number: int, line_hash: int) -> Line:
        """The latest addition of such a line to the file, for where its place tells nothing."""
        edits = self.edits_before(position, self.patch(position).files[number].path)
        for earlier, its_number in islice(edits, _MOST_SEARCHED_COMMITS):
            if (added := self.patch(earlier).find_added(its_number, line_hash)) is not None:
                return (earlier << _SHIFT) + added
        return UNKNOWN

    def edits_before(self, position: int, path: bytes) -> Iterator[Edit]:
        """By ancestors that are no merges, newest first."""
        edits = self._past.editors_of(path)
        for n in reversed(range(bisect_left(edits, (position, 0)))):
            earlier = edits[n][0]
            if self._past.reaches(position, earlier) and not self.patch(earlier).is_merge:
                yield edits[n]

    def _patch(self, position: int) -> Patch:
        delta = self._past.delta(position) or _NO_CHANGE
        return Patch(delta, len(self._past.commit(position).parents) > 1)

    def _source(self, edit: Edit) -> Edit | None:
        """The edit that made the version which this one changes.

        It is the first one whose own past is complete. A merge into a side branch has no stored
        patch, so what follows it is incomplete until the merge that lands the branch.
        """
        stack = [(edit, self._writers(edit))] if edit not in self._sources else []
        while stack:
            here, writers = stack[-1]
            chosen = next((w for w in writers if w not in self._incomplete), None)
            if chosen and chosen not in self._sources:
                stack.append((chosen, self._writers(chosen)))
                continue
            stack.pop()
            self._sources[here] = chosen or next(iter(writers), None)
            if not chosen and self.patch(here[0]).files[here[1]].old_id:
                self._incomplete.add(here)
        return self._sources[edit]

    def _writers(self, edit: Edit) -> list[Edit]:
        position, number = edit
        blob = self.patch(position).files[number].old_id
        writers = self._past.writers_of(blob) if blob else ()
        return [w for w in writers if w[0] < position and self._past.reaches(position, w[0])]

    def _gone(self, position: int, removed: int) -> Line:
        """The line at a place among those that a commit removed."""
        starts = self.patch(position).removed_from
        edit = position, bisect_right(starts, removed) - 1
        if edit not in self._removed:
            self._version(edit)
        return self._removed[edit][removed - starts[edit[1]]]

    def _version(self, edit: Edit) -> array[int]:
        waiting: list[Edit] = []
        start: Edit | None = edit
        while start and start not in self._versions:
            waiting.append(start)
            start = self._source(start)
        if start:
            self._versions.move_to_end(start)
        lines = self._versions[start] if start else array("q")
        if waiting:
            lines = self._versions[edit] = lines[:]
            for step in reversed(waiting):
                self._apply(step, lines)
            self._kept_lines += len(lines)
            while self._kept_lines > _MOST_KEPT_LINES:
                self._kept_lines -= len(self._versions.popitem(last=False)[1])
        return lines

    def _apply(self, edit: Edit, lines: array[int]) -> None:
        position, number = edit
        patch = self.patch(position)
        file = patch.files[number]
        gone = self._removed[edit] = array("q")
        if file.state != TEXT:
            del lines[:]
        if not (hunks := file.hunks):
            return
        if (short := hunks[-1][0] + hunks[-1][1] - len(lines)) > 0:
            lines += array("q", [UNKNOWN]) * short
        first = (position << _SHIFT) + patch.added_from[number]
        added, used, shift = array("q", list(range(first, first + file.added))), 0, 0
        for start, taken, given in hunks:
            place = slice(start + shift, start + shift + taken)
            gone += lines[place]
            lines[place] = added[used : (used := used + given)]
            shift += given - taken
