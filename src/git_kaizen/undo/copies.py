"""Undoing a commit also undoes its cherry-picked copies that reached the same branch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from git_kaizen.git.commits import Commit
from git_kaizen.history.changes import Changes
from git_kaizen.history.graph import Graph
from git_kaizen.history.same_change.copies import PossibleCopies
from git_kaizen.history.same_change.lines import LineSet
from git_kaizen.undo.pairs import SILENT_SHARE, UndoPair

_MOST_COPIES = 16


class Copies:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._possible = graph, PossibleCopies(graph.commits)

    def candidates(self, commits: Iterable[Commit]) -> Iterator[Commit]:
        for commit in commits:
            alike = self._possible.of(commit)[:_MOST_COPIES]
            yield from (other for other in alike if other.oid != commit.oid)

    def added_to(self, pairs: Sequence[UndoPair], changes: Changes) -> list[UndoPair]:
        known, found = {pair.key for pair in pairs}, []
        for pair in pairs:
            found.append(pair)
            for other in self.candidates([pair.target]) if pair.confirmed else ():
                key = other.oid, pair.undone_by.oid
                if key not in known and self._is_undone_copy(other, pair, changes):
                    known.add(key)
                    found.append(replace(pair, target=other, copy_of=pair.target.oid))
        return found

    def _is_undone_copy(self, other: Commit, pair: UndoPair, changes: Changes) -> bool:
        descends, target = self._graph.descends, pair.target.oid
        if descends(other.oid, target) or descends(target, other.oid):
            return False
        if not descends(pair.undone_by.oid, other.oid):
            return False
        one, two = (LineSet.of_files(changes.files(oid)) for oid in (target, other.oid))
        return min(one.share_in(two), two.share_in(one)) >= SILENT_SHARE
