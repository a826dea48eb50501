"""A commit's change as a multiset that can be laid against another's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Set

from git_kaizen.undo.delta import Delta, FileChange, unpack

# A key holds a line's hash in its low 32 bits, then whether it was gained, then its file.
Change = Counter[int]
GAINED = 1 << 32
_FILE_SHIFT = 33


class Changes:
    """A file keeps one number through all of its renames. Ignored paths are left out."""

    def __init__(self, deltas: Mapping[str, Delta], ignored: Set[bytes]) -> None:
        self.deltas, self._ignored = deltas, ignored
        names: dict[bytes, set[bytes]] = {}
        for delta in deltas.values():
            for file in delta.files:
                family = names.setdefault(file.path, {file.path})
                if file.old_path and file.old_path not in family:
                    joined = names.get(file.old_path, {file.old_path})
                    family |= joined
                    names.update(dict.fromkeys(joined, family))
        numbers: dict[int, int] = {}
        self._file_key = {
            path: numbers.setdefault(id(family), len(numbers)) << _FILE_SHIFT
            for path, family in names.items()
        }

    def file_key(self, file: FileChange) -> int:
        return self._file_key[file.path]

    def files(self, oid: str) -> list[FileChange]:
        delta = self.deltas.get(oid)
        return [file for file in delta.files if file.path not in self._ignored] if delta else []

    def of(self, oid: str) -> Change:
        keys: list[int] = []
        for file in self.files(oid):
            key = self.file_key(file)
            keys += map(key.__add__, unpack(file.lost))
            keys += map((key + GAINED).__add__, unpack(file.gained))
        return Counter(keys)


def file_of(key: int) -> int:
    return key >> _FILE_SHIFT << _FILE_SHIFT


def inverse(change: Change) -> Change:
    return Counter({key ^ GAINED: count for key, count in change.items()})


def anywhere(change: Change) -> Change:
    """The same lines, whatever their files."""
    return Counter(key - file_of(key) for key in change.elements())


def overlap(one: Mapping[int, int], other: Mapping[int, int]) -> int:
    return sum([min(one[key], other[key]) for key in one.keys() & other.keys()])
