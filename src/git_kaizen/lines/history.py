"""The history of lines: who wrote each one, which line it replaced, and who removed it.

Survival, blame and the tracing of fixes all ask this one pass along the first-parent commits.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from itertools import chain, compress, count, repeat
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.history.changes import Changes
from git_kaizen.history.delta import BINARY, PIECE, TEXT, Delta, Hunk, unpack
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
from git_kaizen.lines.versions import SideVersions, Version, patched, removed_owners

# Each time a line is put back it gains an owner. Only the earliest ones get it back again.
_MOST_RESTORED = 4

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
    # For each line that is an edit of an earlier one, that line's owner.
    earlier_forms: dict[Owner, Owner]
    # For each of the commits that were asked about, its files as it found them.
    files_before: dict[int, list[list[Owner]]]


class Memory(NamedTuple):
    """Young lines that were removed, by file and hash, in case they come back in time."""

    removed: dict[int, list[_RemovedLine]]
    next_cleanup: float


class LineHistory:
    """Keeps the owner of each line of each file. `period` is how long a line must last.

    To resume from an earlier state, give its `memory`, and its files through `stored_file`.
    """

    def __init__(
        self,
        changes: Changes,
        period: float,
        follow_moves: bool,
        asked: Set[int],
        memory: Memory | None,
        stored_file: Callable[[bytes], Version],
    ) -> None:
        self._graph, self._changes, self._asked = changes.graph, changes, asked
        self._period, self._follow_moves = period, follow_moves
        self._recently_removed, self._next_cleanup = memory or Memory({}, 0)
        self._stored_file = stored_file
        self._files: dict[bytes, Version] = {}
        self._changed: set[bytes] = set()
        self._side_versions = SideVersions(changes.graph, changes.deltas, asked)

    def state(self) -> tuple[Memory, dict[bytes, Version]]:
        """With the files that have changed since the last call. A deleted one is empty."""
        changed, self._changed = self._changed, set()
        files = {path: self._files[path] for path in changed}
        return Memory(self._recently_removed, self._next_cleanup), files

    def follow(self, step: Commit, brought: list[Commit]) -> StepResult:
        """Take the next first-parent commit, and the commits that it brought to the branch."""
        sources = [commit for commit in [*brought, step] if len(commit.parents) < 2]
        self._step, self._here = step, self._graph.position[step.oid]
        on_side = dict(self._side_versions.find(self._here, self._file)) if brought else {}
        self._result = StepResult({}, defaultdict(list), {}, on_side)
        if delta := self._changes.deltas.get(step.oid):
            self._apply(delta, sources)
        return self._result

    def _apply(self, delta: Delta, sources: list[Commit]) -> None:
        here = self._here
        edits = [(file, file.hunks, self._take_file(file.old_path)) for file in delta.files]
        if here in self._asked:
            self._result.files_before[here] = [list(version.owners) for *_, version in edits]
        old_owners: list[Owner] = []
        for file, hunks, (_, owners) in edits:
            if hunks:
                old_owners += removed_owners(owners, hunks)
            elif file.state != TEXT:
                is_out_of_sight = file.state != BINARY and file.new_path
                lines = [line for owner in owners for line in line_ids(owner)]
                self._record_removal(lines, self._step.time, None if is_out_of_sight else here)
                owners.clear()

        removed, added = self._keys(delta, here)
        moved = self._take_moved(delta, old_owners, removed, added)
        remover, removers = here, dict[int, list[int]]()
        new_owners: list[Owner]
        if len(sources) == 1 and self._changes.deltas.get(sources[0].oid) == delta:
            remover = self._graph.position[sources[0].oid]
            new_owners = [n if key else None for n, key in enumerate(added, first_id(remover))]
            self._result.counted[remover] = bytearray(map(bool, added))
        else:
            new_owners, removers = self._owners_from_branch(sources, added, removed, old_owners)
        all_hunks = [hunk for _, hunks, _ in edits for hunk in hunks]
        if removed and added:
            self._note_earlier_forms(all_hunks, old_owners, new_owners)
        for offset, owner in moved.items():
            new_owners[offset] = owner
        if self._follow_moves and not self._recently_removed.keys().isdisjoint(added):
            self._restore_owners(all_hunks, added, new_owners)
        if any(old_owners):
            self._remove(old_owners, removed, removers, remover)

        end = 0
        for file, hunks, (blob, owners) in edits:
            if file.new_path:
                owners = patched(owners, hunks, new_owners, end)
                self._files[file.new_path] = Version(file.new_id or blob, owners)
                self._changed.add(file.new_path)
            end += file.added

    def _file(self, path: bytes) -> Version:
        if path not in self._files:
            self._files[path] = self._stored_file(path)
        return self._files[path]

    def _take_file(self, path: bytes) -> Version:
        if not path:
            return Version(b"", [])
        version, self._files[path] = self._file(path), Version(b"", [])
        self._side_versions.keep(path, version, self._here)
        self._changed.add(path)
        return version

    def _note_earlier_forms(self, hunks: list[Hunk], old: list[Owner], new: list[Owner]) -> None:
        """A hunk edits its lines one by one if it removes about as many as it adds."""
        old_end = new_end = 0
        for _, taken, given in hunks:
            if taken and given and taken <= 2 * given + 2 and given <= 2 * taken + 2:
                before = old[old_end : old_end + taken]
                if taken != given:
                    before = [before[n * taken // given] for n in range(given)]
                self._result.earlier_forms.update(
                    zip(new[new_end : new_end + given], before, strict=True)
                )
            old_end, new_end = old_end + taken, new_end + given

    def _keys(self, delta: Delta, position: int) -> tuple[list[int], list[int]]:
        """Removed and added lines by file and hash. A line that does not count is 0."""
        old, new = unpack(delta.removed), unpack(delta.added)
        paths, reached = self._changes.paths, self._graph.reached[position]
        removed: list[int] = []
        added: list[int] = []
        for file in delta.files:
            key, taken, given = self._changes.file_key(file, position), file.removed, file.added
            if paths.is_left_out(file.path, reached):
                removed += repeat(0, taken)
                added += repeat(0, given)
            else:
                removed += [n and key + n for n in old[len(removed) : len(removed) + taken]]
                added += [n and key + n for n in new[len(added) : len(added) + given]]
        return removed, added

    def _moves(self, delta: Delta) -> Iterable[tuple[int, int]]:
        return delta.moves() if self._follow_moves and delta.carried_to else ()

    def _take_moved(
        self, delta: Delta, owners: list[Owner], removed: list[int], added: list[int]
    ) -> dict[int, Owner]:
        """Take the lines that live on out of the three lists; give their owners by offset."""
        moved: dict[int, Owner] = {}
        for old, new in self._moves(delta):
            added[new] = 0
            if old != PIECE:
                removed[old] = 0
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
                position = self._graph.position[commit.oid]
                old, new = self._keys(delta, position)
                counted[position] = bytearray(len(new))
                branch.add_commit(position, old, new, count(first_id(position)), self._moves(delta))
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
            for offset, key in compress(enumerate(removed), removed):
                places[key].append(offset)
            for n in reformatted:
                earlier = branch.earlier_keys[added[n]]
                if not owners[n] and earlier and (offsets := places.get(earlier.pop())):
                    offset = offsets.pop()
                    owners[n], old_owners[offset], removed[offset] = old_owners[offset], None, 0
        return owners, branch.removers

    def _remove(
        self, owners: list[Owner], keys: list[int], removers: dict[int, list[int]], otherwise: int
    ) -> None:
        now, reached, memory = self._step.time, self._graph.reached, self._recently_removed
        if reached[self._here] > self._next_cleanup:
            memory = self._recently_removed = {k: memory[k] for k in memory if self._may_return(k)}
            self._next_cleanup = reached[self._here] + self._period
        gone: defaultdict[int, list[int]] = defaultdict(list)
        oldest = reached[self._here] - self._period
        # A line from before the index uses up its remover too, as it would if it were known.
        by = [removers[k].pop() if removers.get(k) else otherwise for k in keys] if removers else ()
        for owner, key, remover in compress(
            zip(owners, keys, by or repeat(otherwise), strict=False), owners
        ):
            if isinstance(owner, int):
                gone[remover].append(owner)
                if reached[(owner >> OFFSET_BITS) - 1] >= oldest:
                    memory.setdefault(key, []).append(([owner], now, remover))
            else:
                gone[remover] += line_ids(owner)
                if young := list(filter(self._is_young, line_ids(owner))):
                    young.sort(key=lambda line: reached[position_of(line)])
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
        reached = self._graph.reached
        return reached[self._here] - reached[position_of(line)] <= self._period
