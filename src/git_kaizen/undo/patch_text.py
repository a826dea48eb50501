"""The text of a patch, for the questions that hashes of lines cannot answer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Set
from typing import NamedTuple

from git_kaizen.history.patch import changed_lines, is_comment

LARGEST_TEXT = 1 << 20


class PatchLine(NamedTuple):
    """`text` has no white space, and is what makes two lines equal."""

    path: bytes
    text: bytes
    written: bytes

    @property
    def is_comment(self) -> bool:
        return is_comment(self.written)


class PatchText(NamedTuple):
    removed: list[PatchLine]
    added: list[PatchLine]

    def without_moves(self) -> PatchText:
        return PatchText(less(self.removed, self.added), less(self.added, self.removed))


def read_patch(patch: bytes | None, ignored: Set[bytes]) -> PatchText:
    """Empty if it is too large."""
    parsed = PatchText([], [])
    if patch is None or len(patch) > LARGEST_TEXT:
        return parsed
    for path, gained, line in changed_lines(patch):
        if path not in ignored and (text := b"".join(line.split())):
            parsed[gained].append(PatchLine(path, text, line))
    return parsed


def less(lines: Iterable[PatchLine], others: Iterable[PatchLine]) -> list[PatchLine]:
    """Each of the others cancels one equal line, in whichever file."""
    spare, left = Counter([line.text for line in others]), []
    for line in lines:
        spare[line.text] -= 1
        if spare[line.text] < 0:
            left.append(line)
    return left


def shared(lines: list[PatchLine], others: Iterable[PatchLine]) -> list[PatchLine]:
    """The lines that `less` would cancel."""
    spare, both = Counter([line.text for line in others]), []
    for line in lines:
        if spare.get(line.text):
            spare[line.text] -= 1
            both.append(line)
    return both
