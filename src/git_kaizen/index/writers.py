"""Who wrote each line of a file at the index's tip."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from git_kaizen.attribution.author import Author
from git_kaizen.index.facts import IndexedCommit
from git_kaizen.index.line_rows import stored_version
from git_kaizen.index.reader import Index
from git_kaizen.lines.owners import OFFSET_MASK, SPLIT_OFF, Owner, line_ids, position_of

_CLOSING_MARKS = " \t\r,;()'\"\\"


class Writer(NamedTuple):
    """`authors` are those of the commit's authors who wrote the line, if that is known."""

    commit: IndexedCommit
    authors: tuple[Author, ...]


class Writers:
    def __init__(self, index: Index) -> None:
        self._index = index
        # By position: the commit's writer, and those of single lines by their offsets.
        self._known: dict[int, tuple[Writer, dict[int, Writer]]] = {}

    def is_binary(self, path: str, data: bytes) -> bool:
        """By git's rule, unless the index follows its lines, as it does those of UTF-16 text."""
        return b"\0" in data[:8000] and not self._owners(path)

    def ids(self, path: str, lines: Sequence[str]) -> list[int | None]:
        """Each line's id. None if it is blank, or if the index could not follow it.

        A line that was put back has its first id, and one that was joined has its first part's.
        """
        owners = self._owners(path)[: len(lines)]
        ids = [line_ids(owner)[0] if owner else None for owner in owners]
        if SPLIT_OFF in owners:
            _give_pieces_ids(ids, [n for n, o in enumerate(owners) if o == SPLIT_OFF], lines)
        return ids + [None] * (len(lines) - len(ids))

    def with_blank_lines(self, ids: Sequence[int | None], lines: Sequence[str]) -> list[int | None]:
        """Blank lines take the id of the neighbour that they most likely came with."""
        filled, end = list(ids), 0
        gaps = []
        for is_blank, run in groupby(not line.strip() for line in lines):
            start, end = end, end + len(list(run))
            if is_blank:
                # Each neighbour, with the step from its id to that of an adjacent blank line.
                sides = [
                    (ids[n], step) for n, step in ((start - 1, 1), (end, -1)) if 0 <= n < len(ids)
                ]
                gaps.append((start, end, sides))
        positions = {position_of(line) for *_, sides in gaps for line, _ in sides if line}
        added = self._index.added_lines(positions, oldest_age=-1)
        for start, end, sides in gaps:
            known = sorted((line, step) for line, step in sides if line)
            if known and len(known) == len(sides):
                (older, _), (newer, step) = known[0], known[-1]
                # The later commit brought the gap if its next added line is none that counts.
                offset = (newer & OFFSET_MASK) + step
                came_with_newer = added[position_of(newer)].counted[offset : offset + 1] == b"\0"
                filled[start:end] = [newer if came_with_newer else older] * (end - start)
        return filled

    def of(self, ids: Sequence[int | None]) -> list[Writer | None]:
        positions = {position_of(line) for line in ids if line}.difference(self._known)
        commits = self._index.commits(positions)
        for position in positions:
            commit, by_offset = commits[position], dict[int, Writer]()
            for credit in self._index.line_credit(range(position, position + 1)).get(position, ()):
                writer = Writer(commit, credit.authors)
                by_offset |= {n: writer for start, stop in credit.runs for n in range(start, stop)}
            self._known[position] = Writer(commit, commit.authors), by_offset
        return [self._writer(line) if line else None for line in ids]

    def _owners(self, path: str) -> list[Owner]:
        return stored_version(self._index.database, os.fsencode(path)).owners

    def _writer(self, line: int) -> Writer:
        whole, by_offset = self._known[position_of(line)]
        return by_offset.get(line & OFFSET_MASK, whole)


def _give_pieces_ids(ids: list[int | None], pieces: Sequence[int], lines: Sequence[str]) -> None:
    """A split line lives on in its last piece with text; only closing marks can follow that."""
    for n in pieces:
        if n and not lines[n].strip(_CLOSING_MARKS):
            ids[n] = ids[n - 1]
    for n in reversed(pieces):
        ids[n] = ids[n] or (ids[n + 1] if n + 1 < len(ids) else None)
    for n in pieces:
        ids[n] = ids[n] or (ids[n - 1] if n else None)
