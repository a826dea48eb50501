"""What one commit changed against its first parent, reduced to positions and hashes.

A line is the CRC-32 of its text without white space, so a blank line is 0.
"""

from __future__ import annotations

import marshal
import struct
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

MAX_PATCH_LINES = 500_000
# Why a file's lines were not read.
TEXT, BINARY, MISSING, TOO_LARGE, IN_LFS = range(5)

# The old lines before it, the lines it removes, the lines it adds.
Hunk = tuple[int, int, int]
_HUNK = struct.Struct("III")


class FileChange(NamedTuple):
    """The path and id of a side that does not exist are empty, as are a pure rename's ids."""

    old_path: bytes
    new_path: bytes
    old_id: bytes
    new_id: bytes
    state: int
    packed_hunks: bytes
    # Packed hashes of what was really removed and added: no blank, moved or rewrapped lines, but a
    # stand-in for a mode, an empty file and content that was not read.
    lost: bytes
    gained: bytes
    # The rest follows from the above, and is stored because every finder asks for it.
    path: bytes
    # How many lines its hunks remove and add, blank and moved ones included.
    removed: int
    added: int

    @property
    def hunks(self) -> list[Hunk]:
        return list(_HUNK.iter_unpack(self.packed_hunks))

    @property
    def lines_changed(self) -> int:
        """Those that were really removed or added."""
        return count_packed(self.lost) + count_packed(self.gained)

    @property
    def extent(self) -> int:
        """The old file's lines up to the end of the last hunk."""
        return sum(_HUNK.unpack(self.packed_hunks[-_HUNK.size :])[:2]) if self.packed_hunks else 0


class Delta(NamedTuple):
    files: list[FileChange]
    # Packed hashes of every hunk's lines, file after file.
    removed: bytes
    added: bytes
    # Packed positions in those two, pair by pair: the removed line lives on as the added one.
    carried_from: bytes
    carried_to: bytes
    # How many of the removed and added lines were only split or joined.
    rewrapped: int
    # A byte for each removed and added line: whether it is a comment or minified.
    removed_not_code: bytes
    added_not_code: bytes

    def lines_by_file(self) -> Iterator[tuple[FileChange, Sequence[int], Sequence[int]]]:
        """Each file, with the hashes of all the lines that its hunks remove and add."""
        removed, added = unpack(self.removed), unpack(self.added)
        for file in self.files:
            yield file, removed[: file.removed], added[: file.added]
            removed, added = removed[file.removed :], added[file.added :]

    def moves(self) -> Iterator[tuple[int, int]]:
        """Each position in `carried_from` with its partner in `carried_to`."""
        return zip(unpack(self.carried_from), unpack(self.carried_to), strict=True)

    def dumps(self) -> bytes:
        return marshal.dumps(([tuple(file) for file in self.files], *self[1:]))

    @classmethod
    def loads(cls, data: bytes) -> Delta:
        files, *rest = marshal.loads(data)
        return cls(list(map(FileChange._make, files)), *rest)


# In `carried_from`: the added line is a further piece of a line that was split.
PIECE = 0xFFFFFFFF


def pack(numbers: Sequence[int]) -> bytes:
    return array("I", numbers).tobytes() if numbers else b""


def unpack(data: bytes) -> Sequence[int]:
    return memoryview(data).cast("I")


def count_packed(data: bytes) -> int:
    return len(data) // 4


def stand_in(what: bytes) -> int:
    """A hash for something that is no line. No line has a space."""
    return crc32(b" " + what)
