"""Whether an undo counts against its target."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace

from git_kaizen.git.commits import Commit
from git_kaizen.history.changes import GAINED, Change, Changes, Sides, overlap
from git_kaizen.history.graph import Graph
from git_kaizen.undo.pairs import SILENT_SHARE, Undo

SameHand = Callable[[Commit, Commit], bool]

_WATCHERS_A_LINE = 32


class Relands:
    """Finds the later commits that put undone changes back, at any age and among other work."""

    def __init__(self, graph: Graph, changes: Changes) -> None:
        self._graph, self._changes = graph, changes
        self._watched: list[tuple[Undo, Change, int]] = []
        self._by_line: defaultdict[int, dict[int, list[int]]] = defaultdict(dict)
        self._by_undoer: defaultdict[str, list[Undo]] = defaultdict(list)
        self.found: defaultdict[tuple[str, str], list[Commit]] = defaultdict(list)

    def watch(self, undos: Sequence[Undo]) -> None:
        """Look out for the lines that one commit has reversed."""
        wanted = self._changes.inverse(undos[0].undone_by.oid)
        for undo in undos:
            lines = self._changes.of(undo.target.oid) & wanted
            for key in lines:
                line = key % GAINED
                self._by_line[key - line].setdefault(line, []).append(len(self._watched))
            self._watched.append((undo, lines, lines.total()))
            self._by_undoer[undo.undone_by.oid].append(undo)

    def see(self, commit: Commit, sides: Sides, its_undos: Sequence[Undo]) -> None:
        suspects: list[int] = []
        for side, hashes in sides:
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
        for key in dict.fromkeys(map(_key, back)):
            self.found[key].append(commit)


def with_statuses(
    undos: Sequence[Undo],
    relands: Mapping[tuple[str, str], list[Commit]],
    declared_reverts: Set[str],
    same_hand: SameHand,
    horizon: float,
) -> list[Undo]:
    """`undos` are in the order of their undoing commits."""
    gone: set[str] = set()
    judged = []
    # Newest first, so that it is known whether a commit that put a change back stayed.
    for undo in reversed(undos):
        stayed = [commit for commit in relands.get(_key(undo), ()) if commit.oid not in gone]
        if undo.confirmed and not stayed:
            gone.add(undo.target.oid)
        by_other = next((c.oid for c in stayed if not same_hand(undo.target, c)), None)
        fits = {
            "unconfirmed": not undo.share,
            "partial": not undo.confirmed,
            "reapply": undo.target.oid in declared_reverts,
            "self": same_hand(undo.target, undo.undone_by),
            "late": undo.age > horizon,
            "relanded": by_other is not None,
            "counted": True,
        }
        status = next(status for status, holds in fits.items() if holds)
        judged.append(replace(undo, status=status, relanded_by=by_other))
    return judged[::-1]


def _key(undo: Undo) -> tuple[str, str]:
    return undo.target.oid, undo.undone_by.oid
