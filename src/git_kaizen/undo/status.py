"""Whether an undo counts against its target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace

from git_kaizen.git.commits import Commit
from git_kaizen.undo.changes import Change, overlap
from git_kaizen.undo.graph import Graph
from git_kaizen.undo.pairs import SILENT_SHARE, Undo

SameHand = Callable[[Commit, Commit], bool]

_WATCHERS_A_LINE = 32


class Relands:
    """Finds the later commits that put undone changes back, at any age and among other work."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._watched: list[tuple[Undo, Change, int]] = []
        self._by_line: defaultdict[int, list[int]] = defaultdict(list)
        self._by_undoer: defaultdict[str, list[Undo]] = defaultdict(list)
        self.found: defaultdict[tuple[str, str], list[Commit]] = defaultdict(list)

    def watch(self, undo: Undo, lines: Change) -> None:
        """`lines` are those of the target that were reversed."""
        for key in lines:
            self._by_line[key].append(len(self._watched))
        self._watched.append((undo, lines, lines.total()))
        self._by_undoer[undo.undone_by.oid].append(undo)

    def see(self, commit: Commit, change: Change, its_undos: Sequence[Undo]) -> None:
        shared = change.keys() & self._by_line.keys()
        suspects = {n for key in shared for n in self._by_line[key][-_WATCHERS_A_LINE:]}
        back = [
            undo
            for undo, lines, size in map(self._watched.__getitem__, sorted(suspects))
            if overlap(lines, change) >= SILENT_SHARE * size
            and self._graph.descends(commit.oid, undo.undone_by.oid)
        ]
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
