"""Follow who wrote each line through a run of commits, such as a branch before its merge.

The commits need not form a chain, so lines are followed by their text and not by position.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Generic, TypeVar

from git_kaizen.history.delta import PIECE, Delta

# A line's key holds its hash in so many low bits, and its file above. A key of 0 does not count.
HASH_BITS = 32
_HASH_MASK = (1 << HASH_BITS) - 1

# Whatever the caller knows a line's origin by. It must not be false.
Writer = TypeVar("Writer")


def line_keys(file_number: int, hashes: Iterable[int]) -> list[int]:
    file = file_number << HASH_BITS
    return [line and file + line for line in hashes]


def removed_and_added(delta: Delta, numbers: Mapping[bytes, int]) -> tuple[list[int], list[int]]:
    """The keys of all the lines in a commit's hunks, given the files' numbers."""
    removed, added = [], []
    for file, old, new in delta.lines_by_file():
        removed += line_keys(numbers[file.path], old)
        added += line_keys(numbers[file.path], new)
    return removed, added


class LineFollower(Generic[Writer]):
    """Give it the commits, parents first. Then ask for `owners`, and then what was `replaced`."""

    def __init__(self) -> None:
        # By key, the writers of the run's own lines that it still has.
        self._written: defaultdict[int, list[Writer]] = defaultdict(list)
        # Those of the lines that it no longer has, each with the commit that removed it.
        self._replaced: defaultdict[int, list[tuple[Writer, int]]] = defaultdict(list)
        # The further pieces of lines that it split.
        self.pieces: set[int] = set()
        # The commits that removed older lines.
        self.removers: defaultdict[int, list[int]] = defaultdict(list)
        # What older lines were before the run moved or reformatted them.
        self.earlier_keys: defaultdict[int, list[int]] = defaultdict(list)

    def add_commit(
        self,
        commit: int,
        removed: Sequence[int],
        added: Sequence[int],
        writers: Iterable[Writer],
        moves: Iterable[tuple[int, int]] = (),
    ) -> None:
        """`writers` go with `added`. `moves` pairs the offsets of the lines that live on."""
        written, new_keys = self._written, list(added)
        own = [lines.pop() if lines else None for lines in map(written.get, removed)]
        moved = set()
        for old, new in moves:
            new_keys[new] = 0
            if old == PIECE:
                self.pieces.add(added[new])
            if old == PIECE or not added[new]:
                continue
            moved.add(old)
            if writer := own[old]:
                written[added[new]].append(writer)
            elif removed[old] != added[new]:
                before = self.earlier_keys.get(removed[old])
                self.earlier_keys[added[new]].append(before.pop() if before else removed[old])
        restoring = self._files_restored(new_keys)
        for writer, key in compress(zip(writers, new_keys, strict=False), new_keys):
            is_back = restoring and key >> HASH_BITS in restoring and self._replaced.get(key)
            written[key].append(self._replaced[key].pop()[0] if is_back else writer)
        for offset, key in compress(enumerate(removed), removed):
            if not (writer := own[offset]):
                self.removers[key].append(commit)
            elif offset not in moved:
                self._replaced[key].append((writer, commit))

    def owners(self, added: Sequence[int]) -> list[Writer | None]:
        """The writer of each line that the run's merge or squash adds, if the run wrote it."""
        owners = [lines.pop() if lines else None for lines in map(self._written.get, added)]
        unknown = [n for n, key in compress(enumerate(added), added) if not owners[n]]
        # The merge may have put a file elsewhere, as when its folder had moved.
        by_text: defaultdict[int, list[Writer]] = defaultdict(list)
        for key, lines in self._written.items() if unknown else ():
            by_text[key & _HASH_MASK] += lines
        for n in unknown:
            if replaced := self._replaced.get(added[n]):
                # The line is still there, so the commit removed an equal, older one.
                owners[n], remover = replaced.pop()
                self.removers[added[n]].append(remover)
            elif elsewhere := by_text.get(added[n] & _HASH_MASK):
                owners[n] = elsewhere.pop()
        return owners

    def remaining(self) -> Iterator[Writer]:
        """The writer of each line that the run still has."""
        return (writer for writers in self._written.values() for writer in writers)

    def replaced(self) -> Iterator[tuple[Writer, int]]:
        """The writer of each line that the run removed again, and the commit that removed it."""
        return (pair for pairs in self._replaced.values() for pair in pairs)

    def _files_restored(self, added: Sequence[int]) -> set[int]:
        """The files in which most of these lines are ones that the run had removed."""
        if self._replaced.keys().isdisjoint(added):
            return set()
        balance: Counter[int] = Counter()
        for key in filter(None, added):
            balance[key >> HASH_BITS] += 1 if self._replaced.get(key) else -1
        return {file for file, surplus in balance.items() if surplus > 0}
