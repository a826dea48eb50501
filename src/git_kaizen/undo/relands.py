"""Find the later commits that put undone changes back, at any age and among other work."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.history.changes import GAINED, Change, Changes, overlap
from git_kaizen.history.reach import Reach
from git_kaizen.undo.pairs import SILENT_SHARE, UndoPair

_WATCHERS_A_LINE = 32


class Reland(NamedTuple):
    target: str
    undone_by: str
    relanded_by: str


class Relands:
    """Show it the non-merge commits in the graph's order: `see`, then `watch`."""

    def __init__(self, changes: Changes, reach: Reach) -> None:
        self._graph, self._changes, self._reach = changes.graph, changes, reach
        self._watched: list[tuple[UndoPair, Change, int]] = []
        self._by_line: defaultdict[int, dict[int, list[int]]] = defaultdict(dict)
        self._by_undoer: defaultdict[str, list[UndoPair]] = defaultdict(list)
        self.found: list[Reland] = []

    def watch(self, undos: Sequence[UndoPair]) -> None:
        """Look out for the lines that one commit has reversed."""
        wanted = self._changes.inverse(undos[0].undone_by.oid)
        earliest = self._reach.earliest(self._graph.position[undos[0].undone_by.oid])
        for undo in undos:
            lines = self._changes.of(undo.target.oid, earliest) & wanted
            for key in lines:
                line = key % GAINED
                self._by_line[key - line].setdefault(line, []).append(len(self._watched))
            self._watched.append((undo, lines, lines.total()))
            self._by_undoer[undo.undone_by.oid].append(undo)

    def see(self, commit: Commit, its_undos: Sequence[UndoPair]) -> None:
        suspects: list[int] = []
        for side, hashes in self._changes.sides(commit.oid) if self._watched else ():
            if watched := self._by_line.get(side):
                for line in watched.keys() & hashes:
                    suspects += watched[line][-_WATCHERS_A_LINE:]
        back = []
        for n, distinct in sorted(Counter(suspects).items()) if suspects else ():
            undo, lines, size = self._watched[n]
            if (
                size - (len(lines) - distinct) >= SILENT_SHARE * size
                and overlap(lines, self._changes.of(commit.oid)) >= SILENT_SHARE * size
                and self._graph.descends(commit.oid, undo.undone_by.oid)
            ):
                back.append(undo)
        for own in its_undos:
            if own.share == 1:
                back += self._by_undoer.get(own.target.oid, ())
        self.found += [Reland(*key, commit.oid) for key in dict.fromkeys(p.key for p in back)]
