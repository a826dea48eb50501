"""Find the pairs of a commit and a later one that undoes it, oldest first.

What is found for a commit depends on that commit and its ancestors alone. So the search can
resume at any commit, given the pairs that were found before it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.three_way import ThreeWay
from git_kaizen.history.changes import Changes
from git_kaizen.history.graph import Graph
from git_kaizen.history.naming import Naming
from git_kaizen.history.reach import Reach
from git_kaizen.store.cache import Cache
from git_kaizen.undo import content
from git_kaizen.undo.content import UndoContent
from git_kaizen.undo.copies import Copies
from git_kaizen.undo.declared import DeclaredUndos, line_evidence
from git_kaizen.undo.line_text import LineText, read_texts
from git_kaizen.undo.meaning import with_meanings
from git_kaizen.undo.pairs import UndoPair
from git_kaizen.undo.relands import Reland, Relands
from git_kaizen.undo.restored_lines import restored_lines
from git_kaizen.undo.silent import Reversal, SilentUndos


class Found(NamedTuple):
    pairs: list[UndoPair]
    relands: list[Reland]
    restored_lines: dict[str, list[int]]


class UndoSearch:
    """For the commits after those that were `searched`, whose pairs are `earlier`."""

    def __init__(
        self,
        graph: Graph,
        reach: Reach,
        searched: range,
        earlier: Sequence[UndoPair],
        namings: Mapping[str, list[Naming]],
        horizon: float,
    ) -> None:
        self._graph, self._reach, self._namings, self._horizon = graph, reach, namings, horizon
        self._start = searched.stop
        self._earlier = [pair for pair in earlier if pair.confirmed and not pair.copy_of]
        self._copies = Copies(graph)
        self._first_in_reach = max(searched.start, reach.earliest(self._start))

    def commits_needed(self) -> list[Commit]:
        """Those whose deltas `run` reads."""
        named = [
            self._graph.by_id[oid]
            for namings in self._namings.values()
            for naming in namings
            for candidate, brought in naming.candidates.items()
            for oid in (candidate, *brought)
        ]
        in_reach = [c for c in self._graph.commits[self._first_in_reach :] if len(c.parents) < 2]
        paired = [commit for pair in self._earlier for commit in (pair.target, pair.undone_by)]
        return [*in_reach, *named, *paired, *self._copies.candidates([*in_reach, *named])]

    def run(self, changes: Changes, sandbox: Sandbox, cache: Cache) -> Found:
        declared = DeclaredUndos(changes, self._reach, ThreeWay(sandbox), cache)
        silent = SilentUndos(changes, self._reach, self._horizon)
        self._recall(changes, silent)
        groups: dict[int, list[UndoContent]] = {}
        for here, commit in self._non_merges(self._start, len(self._graph.commits)):
            sides, namings = changes.sides(commit.oid), self._namings.get(commit.oid)
            named = {p.target.oid: p for p in (declared.find(commit, namings) if namings else ())}
            own = {oid: content.of_declared(changes, pair) for oid, pair in named.items()}
            if reversal := silent.find(here, sides, [o for o, p in named.items() if p.confirmed]):
                unnamed = self._pairs(commit, reversal, named, changes)
                for one in content.of_silent(changes, unnamed, reversal):
                    if one.mostly_undoes or one.pair.target.oid not in own:
                        own[one.pair.target.oid] = one
            silent.remember(here, sides)
            if own:
                groups[here] = list(own.values())
        texts = read_texts(list(groups.values()), changes, sandbox)
        by_later = {
            here: with_meanings(group, [texts.get(one.pair.key, LineText()) for one in group])
            for here, group in groups.items()
        }
        pairs = [pair for own_pairs in by_later.values() for pair in own_pairs]
        relands = self._relands(changes, by_later)
        return Found(self._copies.added_to(pairs, changes), relands, restored_lines(pairs, changes))

    def _relands(self, changes: Changes, by_later: Mapping[int, list[UndoPair]]) -> list[Reland]:
        relands = Relands(changes, self._reach)
        for _, pairs in groupby(self._earlier, lambda pair: pair.undone_by.oid):
            relands.watch(list(pairs))
        for here, commit in self._non_merges(self._start, len(self._graph.commits)):
            confirmed = [pair for pair in by_later.get(here, ()) if pair.confirmed]
            relands.see(commit, confirmed)
            if confirmed:
                relands.watch(confirmed)
        return relands.found

    def _pairs(
        self, later: Commit, reversal: Reversal, named: Mapping[str, UndoPair], changes: Changes
    ) -> list[UndoPair]:
        pairs = []
        for position, share in reversal.shares.items():
            target = self._graph.commits[position]
            pair = named.get(target.oid) or line_evidence(changes, target, later, reversal.inverse)
            pairs.append(replace(pair, share=share))
        return pairs

    def _recall(self, changes: Changes, silent: SilentUndos) -> None:
        """Bring the search to the state that it had at `start`."""
        for here, commit in self._non_merges(self._first_in_reach, self._start):
            silent.remember(here, changes.sides(commit.oid))

    def _non_merges(self, start: int, stop: int) -> Iterable[tuple[int, Commit]]:
        commits = enumerate(self._graph.commits[start:stop], start)
        return ((here, commit) for here, commit in commits if len(commit.parents) < 2)
