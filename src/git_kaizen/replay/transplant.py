"""Applying a later edit to an older version of its file.

Git's merge will not do: it refuses an edit whose neighbouring line has changed since.
"""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.git.checkouts import changed_ranges
from git_kaizen.replay.edits import TextEdit

# The lines that were replaced, and those that took their place.
Hunk = tuple[range, range]


def line_map(source: bytes, target: bytes) -> dict[int, int]:
    """Where each line of one version stands in the other, if it is there."""
    found: dict[int, int] = {}
    here = there = 0
    end = range(source.count(b"\n") + 1, 0)
    for removed, added in [*changed_ranges(source, target), (end, end)]:
        found.update((here + step, there + step) for step in range(removed.start - here))
        here, there = removed.stop, added.stop
    return found


def transplant(edit: TextEdit, hunks: Sequence[Hunk], target: bytes) -> bytes:
    """The target with each of these hunks of the edit whose old lines it has."""
    places, lines = line_map(edit.raw[0], target), target.split(b"\n")
    new = edit.raw[1].split(b"\n")
    for removed, added in reversed(hunks):
        if removed:
            start = places.get(removed.start, -1)
            if [places.get(n) for n in removed] != list(range(start, start + len(removed))):
                continue
        elif removed.start in places:
            start = places[removed.start]
        else:
            start = next((places[n] + 1 for n in range(removed.start, -1, -1) if n in places), 0)
        lines[start : start + len(removed)] = new[added.start : added.stop]
    return b"\n".join(lines)
