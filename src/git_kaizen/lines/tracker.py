"""Follow each added line along the first-parent history until somebody removes it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from itertools import chain, compress, repeat
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.history.changes import Changes
from git_kaizen.history.delta import MISSING, PIECE, TEXT, TOO_LARGE, Delta, Hunk, unpack
from git_kaizen.history.graph import Graph
from git_kaizen.lines.branches import MergedBranch
from git_kaizen.lines.owners import (
    OFFSET_BITS,
    OFFSET_MASK,
    SPLIT_OFF,
    Owner,
    first_id,
    joined,
    line_ids,
    position_of,
)

# Each time a line is put back it gains an owner. Only the earliest ones get it back again.
_MOST_RESTORED = 4
_MOST_SPLICES = 50

# A removed line: the ids that it stood for, the earliest first, when it went, and who removed it.
_RemovedLine = tuple[Sequence[int], int, int]


class Removal(NamedTuple):
    """Lines of the commit at `position` that went `age` seconds after it reached the branch.

    `remover` is None if they were lost from sight, in a file that could not be read.
    """

    position: int
    age: int
    remover: int | None
    # The lines came back in time, so this cancels an earlier removal of them.
    restored: bool


class StepResult(NamedTuple):
    """What one first-parent commit did to the branch's lines."""

    # For each commit that it brought, a byte for each added line: 1 if that line is its own work.
    counted: dict[int, bytearray]
    # The offsets of the removed lines among their commit's added ones.
    removals: defaultdict[Removal, list[int]]


class Memory(NamedTuple):
    """Young lines that were removed, by file and hash, in case they come back in time."""

    removed: dict[int, list[_RemovedLine]]
    next_cleanup: float


class Tracker:
    """Keeps the owner of each line of each file. `period` is how long a line must last.

    To resume from an earlier state, give its `memory`, and its files through `stored_file`.
    """

    def __init__(
        self,
        graph: Graph,
        changes: Changes,
        left_out: Set[bytes],
        period: float,
        follow_moves: bool,
        memory: Memory | None,
        stored_file: Callable[[bytes], list[Owner]],
    ) -> None:
        self._graph, self._changes, self._left_out = graph, changes, left_out
        self._period, self._follow_moves = period, follow_moves
        self._recently_removed, self._next_cleanup = memory or Memory({}, 0)
        self._stored_file = stored_file
        self._files: dict[bytes, list[Owner]] = {}
        self._changed: set[bytes] = set()

    def state(self) -> tuple[Memory, dict[bytes, list[Owner]]]:
        """With the files that have changed since the last call. A deleted one is empty."""
        changed, self._changed = self._changed, set()
        files = {path: self._files[path] for path in changed}
        return Memory(self._recently_removed, self._next_cleanup), files

    def follow(self, step: Commit, brought: list[Commit]) -> StepResult:
        """Take the next first-parent commit, and the commits that it brought to the branch."""
        sources = [commit for commit in [*brought, step] if len(commit.parents) < 2]
        self._step, self._result = step, StepResult({}, defaultdict(list))
        if delta := self._changes.deltas.get(step.oid):
            self._apply(delta, sources)
        return self._result

    def _apply(self, delta: Delta, sources: list[Commit]) -> None:
        here = self._graph.position[self._step.oid]
        edits = [(file, file.hunks, self._take_file(file.old_path)) for file in delta.files]
        old_owners: list[Owner] = []
        for file, hunks, owners in edits:
            if hunks:
                owners += repeat(None, hunks[-1][0] + hunks[-1][1] - len(owners))
                for start, taken, _ in hunks:
                    old_owners += owners[start : start + taken]
            elif file.state != TEXT:
                unread = file.state in (MISSING, TOO_LARGE) and file.new_path
                lines = [line for owner in owners for line in line_ids(owner)]
                self._record_removal(lines, self._step.time, None if unread else here)
                owners.clear()

        removed, added = self._keys(delta)
        moved = self._take_moved(delta, old_owners, added)
        remover, removers = here, dict[int, list[int]]()
        new_owners: list[Owner]
        if len(sources) == 1 and self._changes.deltas.get(sources[0].oid) == delta:
            remover = self._graph.position[sources[0].oid]
            new_owners = [n if key else None for n, key in enumerate(added, first_id(remover))]
            self._result.counted[remover] = bytearray(map(bool, added))
        else:
            new_owners, removers = self._owners_from_branch(sources, added, removed, old_owners)
        for offset, owner in moved.items():
            new_owners[offset] = owner
        if self._follow_moves and not self._recently_removed.keys().isdisjoint(added):
            self._restore_owners([h for _, hunks, _ in edits for h in hunks], added, new_owners)
        if any(old_owners):
            self._remove(old_owners, removed, removers, remover)

        end = 0
        for file, hunks, owners in edits:
            pieces = [new_owners[end : (end := end + given)] for _, _, given in hunks]
            if file.new_path:
                self._files[file.new_path] = _patched(owners, hunks, pieces)
                self._changed.add(file.new_path)

    def _take_file(self, path: bytes) -> list[Owner]:
        if not path:
            return []
        owners = self._files[path] if path in self._files else self._stored_file(path)
        self._files[path] = []
        self._changed.add(path)
        return owners

    def _keys(self, delta: Delta) -> tuple[list[int], list[int]]:
        """Removed and added lines by file and hash. A line that does not count is 0."""
        old, new = unpack(delta.removed), unpack(delta.added)
        removed: list[int] = []
        added: list[int] = []
        for file in delta.files:
            key, taken, given = self._changes.file_key(file), file.removed, file.added
            if file.path in self._left_out:
                removed += repeat(0, taken)
                added += repeat(0, given)
            else:
                removed += [n and key + n for n in old[len(removed) : len(removed) + taken]]
                added += [n and key + n for n in new[len(added) : len(added) + given]]
        return removed, added

    def _moves(self, delta: Delta) -> Iterable[tuple[int, int]]:
        if not (self._follow_moves and delta.carried_to):
            return ()
        return zip(unpack(delta.carried_from), unpack(delta.carried_to), strict=True)

    def _take_moved(self, delta: Delta, owners: list[Owner], added: list[int]) -> dict[int, Owner]:
        """Take the lines that live on out of `owners` and `added`; give their owners by offset."""
        moved: dict[int, Owner] = {}
        for old, new in self._moves(delta):
            added[new] = 0
            if old == PIECE or owners[old] == SPLIT_OFF:
                moved.setdefault(new, SPLIT_OFF)
            elif owners[old]:
                moved[new] = joined(moved.get(new), owners[old])
                owners[old] = None
        return moved

    def _owners_from_branch(
        self, sources: list[Commit], added: list[int], removed: list[int], old_owners: list[Owner]
    ) -> tuple[list[Owner], dict[int, list[int]]]:
        """Who, on a merged branch, wrote a merge's added lines, and who removed each older line."""
        branch, counted = MergedBranch(self._graph), self._result.counted
        for commit in sources:
            if delta := self._changes.deltas.get(commit.oid):
                position, (old, new) = self._graph.position[commit.oid], self._keys(delta)
                counted[position] = bytearray(len(new))
                branch.replay(position, old, new, self._moves(delta))
        written = branch.owners(added)
        replaced: defaultdict[int, list[int]] = defaultdict(list)
        for line, remover in branch.replaced():
            replaced[remover].append(line)
        for line in chain(filter(None, written), *replaced.values()):
            counted[(line >> OFFSET_BITS) - 1][line & OFFSET_MASK] = 1
        for remover, lines in replaced.items():
            self._record_removal(lines, self._step.time, remover)
        owners = list[Owner](written)
        if reformatted := [n for n, key in enumerate(added) if branch.earlier_keys.get(key)]:
            places = defaultdict(list)
            for offset, key in compress(enumerate(removed), old_owners):
                places[key].append(offset)
            for n in reformatted:
                earlier = branch.earlier_keys[added[n]]
                if not owners[n] and earlier and (offsets := places.get(earlier.pop())):
                    offset = offsets.pop()
                    owners[n], old_owners[offset] = old_owners[offset], None
        return owners, branch.removers

    def _remove(
        self, owners: list[Owner], keys: list[int], removers: dict[int, list[int]], otherwise: int
    ) -> None:
        now, landed, memory = self._step.time, self._graph.landed, self._recently_removed
        if now > self._next_cleanup:
            memory = self._recently_removed = {k: memory[k] for k in memory if self._may_return(k)}
            self._next_cleanup = now + self._period
        gone: defaultdict[int, list[int]] = defaultdict(list)
        oldest = now - self._period
        for owner, key in compress(zip(owners, keys, strict=True), owners):
            remover = removers[key].pop() if removers and removers.get(key) else otherwise
            if isinstance(owner, int):
                gone[remover].append(owner)
                if landed[(owner >> OFFSET_BITS) - 1] >= oldest:
                    memory.setdefault(key, []).append(([owner], now, remover))
            else:
                gone[remover] += line_ids(owner)
                if young := list(filter(self._is_young, line_ids(owner))):
                    young.sort(key=lambda line: landed[position_of(line)])
                    memory.setdefault(key, []).append((young[:_MOST_RESTORED], now, remover))
        for remover, lines in gone.items():
            self._record_removal(lines, now, remover)

    def _record_removal(
        self, lines: Sequence[int], time: int, remover: int | None, restored: bool = False
    ) -> None:
        offsets: defaultdict[int, list[int]] = defaultdict(list)
        for line in lines:
            offsets[(line >> OFFSET_BITS) - 1].append(line & OFFSET_MASK)
        for position, own in offsets.items():
            age = max(0, time - self._graph.landed[position])
            self._result.removals[Removal(position, age, remover, restored)] += own

    def _restore_owners(self, hunks: list[Hunk], added: list[int], owners: list[Owner]) -> None:
        """A hunk that mostly restores young lines restores them to their authors too."""
        end, memory = 0, self._recently_removed
        returned: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for _, _, given in hunks:
            end += given
            offsets = [n for n in range(end - given, end) if added[n]]
            known = [n for n in offsets if added[n] in memory and self._may_return(added[n])]
            for n in known if 2 * len(known) > len(offsets) else ():
                if self._may_return(added[n]):
                    lines, time, remover = memory[added[n]].pop()
                    for line in filter(self._is_young, lines):
                        returned[time, remover].append(line)
                        owners[n] = joined(line, owners[n])
        for (time, remover), lines in returned.items():
            self._record_removal(lines, time, remover, restored=True)

    def _may_return(self, key: int) -> bool:
        removed = self._recently_removed.get(key)
        return bool(removed and self._is_young(removed[-1][0][-1]))

    def _is_young(self, line: int) -> bool:
        return self._step.time - self._graph.landed[position_of(line)] <= self._period


def _patched(owners: list[Owner], hunks: list[Hunk], pieces: list[list[Owner]]) -> list[Owner]:
    """Splicing is quickest, but shifts the rest of the file once for each hunk."""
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
