"""The parts of a fix that change behaviour, and so tell where the fault was."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from git_kaizen.history.delta import Delta, unpack

# A sample is enough from a large fix.
_MOST_HUNKS, _MOST_LINES = 30, 20
# The order or the punctuation of a few lines can be a fault. Changing that of more is tidying.
_MOST_SLIGHT_LINES = 10


class FixHunk(NamedTuple):
    """In the fix's file number `file`, it replaces the lines from `start` to `stop`.

    `removed` has the place in the file and the hash of each removed line that is a clue.
    """

    file: int
    start: int
    stop: int
    removed: list[tuple[int, int]]


def telling_hunks(delta: Delta, files: Container[int]) -> list[FixHunk]:
    """Those of these files that change more than blank lines, comments and layout."""
    went, came = unpack(delta.removed), unpack(delta.added)
    left, arrived = set(unpack(delta.carried_from)), set(unpack(delta.carried_to))
    changing: list[FixHunk] = []
    slight: list[FixHunk] = []
    old = new = 0
    for number, file in enumerate(delta.files):
        if number not in files:
            old, new = old + file.removed, new + file.added
            continue
        for start, taken, given in file.hunks:
            removed = _code(went, delta.removed_not_code, range(old, old + taken))
            added = _code(came, delta.added_not_code, range(new, new + given))
            lost = [n for n in removed if n not in left]
            clues = [(start + n - old, went[n]) for n in (lost or removed)[:_MOST_LINES]]
            if lost or not arrived.issuperset(added):
                changing.append(FixHunk(number, start, start + taken, clues))
                if len(changing) == _MOST_HUNKS:
                    return changing
            elif removed and {went[n] for n in removed} != {came[n] for n in added}:
                slight.append(FixHunk(number, start, start + taken, clues))
            old, new = old + taken, new + given
    few = sum(len(hunk.removed) for hunk in slight) <= _MOST_SLIGHT_LINES and not delta.rewrapped
    return changing + slight if few else changing


def _code(hashes: Sequence[int], not_code: bytes, lines: range) -> list[int]:
    return [n for n in lines if hashes[n] and not not_code[n]]
