"""Find the pairs of a commit and a later one that undoes it, oldest first.

What is found for a commit depends on that commit and its ancestors alone. So the search can
resume at any commit, given the pairs that were found before it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.git.three_way import ThreeWay
from git_kaizen.history.cache import Cache
from git_kaizen.history.changes import Changes
from git_kaizen.history.graph import Graph
from git_kaizen.history.kinds import PathKinds
from git_kaizen.history.naming import Naming
from git_kaizen.undo.copies import Copies
from git_kaizen.undo.declared import DeclaredUndos, line_evidence
from git_kaizen.undo.meaning import Meanings
from git_kaizen.undo.pairs import Pair
from git_kaizen.undo.relands import Reland, Relands
from git_kaizen.undo.restored_lines import restored_lines
from git_kaizen.undo.second_reading import read_again
from git_kaizen.undo.silent import Reversal, SilentUndos


class Found(NamedTuple):
    pairs: list[Pair]
    relands: list[Reland]
    restored_lines: dict[str, list[int]]


class UndoSearch:
    """For the commits from position `start` on. `earlier` are the pairs of the commits before."""

    def __init__(
        self,
        graph: Graph,
        start: int,
        earlier: Sequence[Pair],
        namings: Mapping[str, list[Naming]],
        horizon: float,
    ) -> None:
        self._graph, self._start, self._namings, self._horizon = graph, start, namings, horizon
        self._earlier = [pair for pair in earlier if pair.confirmed and not pair.copy_of]
        self._copies = Copies(graph)
        oldest = min([c.time for c in graph.commits[start:]] + graph.landed[start:]) - horizon
        self._first_in_reach = next(n for n, time in enumerate(graph.landed) if time >= oldest)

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

    def run(self, changes: Changes, paths: PathKinds, sandbox: Sandbox, cache: Cache) -> Found:
        declared = DeclaredUndos(self._graph.by_id, changes, ThreeWay(sandbox), cache)
        silent = SilentUndos(self._graph, changes, self._horizon)
        relands = Relands(self._graph, changes)
        meanings = Meanings(self._graph, changes, paths.kinds)
        self._recall(changes, silent, relands)
        pairs: list[Pair] = []
        for here, commit in self._non_merges(self._start, len(self._graph.commits)):
            sides, namings = changes.sides(commit.oid), self._namings.get(commit.oid)
            named = declared.find(commit, namings) if namings else []
            own = {pair.target.oid: meanings.of_declared(pair) for pair in named}
            if reversal := silent.find(here, sides, [p.target.oid for p in named if p.confirmed]):
                unnamed = self._pairs(commit, reversal, own, changes)
                for pair in meanings.of_silent(commit, unnamed, reversal, declares=bool(named)):
                    own[pair.target.oid] = pair
            confirmed = [pair for pair in own.values() if pair.confirmed]
            silent.remember(here, sides, [pair.target.oid for pair in confirmed])
            relands.see(commit, sides, confirmed)
            if confirmed:
                relands.watch(confirmed)
            pairs += own.values()
        pairs = read_again(pairs, changes, paths, sandbox)
        restored = restored_lines(pairs, changes)
        return Found(self._copies.added_to(pairs, changes), relands.found, restored)

    def _pairs(
        self, later: Commit, reversal: Reversal, named: Mapping[str, Pair], changes: Changes
    ) -> list[Pair]:
        pairs = []
        for position, share in reversal.shares.items():
            target = self._graph.commits[position]
            pair = named.get(target.oid) or line_evidence(changes, target, later, reversal.inverse)
            pairs.append(replace(pair, share=share))
        return pairs

    def _recall(self, changes: Changes, silent: SilentUndos, relands: Relands) -> None:
        """Bring the searches to the state that they had at `start`."""
        by_undoer: defaultdict[str, list[Pair]] = defaultdict(list)
        for pair in self._earlier:
            by_undoer[pair.undone_by.oid].append(pair)
        for pairs in by_undoer.values():
            relands.watch(pairs)
        for here, commit in self._non_merges(self._first_in_reach, self._start):
            undone = [pair.target.oid for pair in by_undoer.get(commit.oid, ())]
            silent.remember(here, changes.sides(commit.oid), undone)

    def _non_merges(self, start: int, stop: int) -> Iterable[tuple[int, Commit]]:
        commits = enumerate(self._graph.commits[start:stop], start)
        return ((here, commit) for here, commit in commits if len(commit.parents) < 2)
