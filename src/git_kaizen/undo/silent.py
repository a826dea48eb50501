"""Undos that only the content shows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

from git_kaizen.undo.changes import Change, Changes, file_of, overlap
from git_kaizen.undo.delta import FileChange
from git_kaizen.undo.graph import Graph
from git_kaizen.undo.pairs import DECLARED_SHARE, SILENT_SHARE

# These bound the work for a commit, however alike a history's lines are.
_COMMITS_A_LINE = 32
_MOST_CANDIDATES = 2000
_LONGEST_CHAIN = 200


class SilentUndos:
    """Show it the non-merge commits in the graph's order: `find`, then `remember`."""

    def __init__(self, graph: Graph, changes: Changes, horizon: float) -> None:
        self._graph, self._changes, self._horizon = graph, changes, horizon
        self._recent: dict[int, tuple[Change, int]] = {}
        self._by_line: defaultdict[int, list[int]] = defaultdict(list)
        # (file, blob) to the commits that produced it, each with the blob that it replaced.
        self._produced: defaultdict[tuple[int, bytes], list[tuple[int, bytes]]] = defaultdict(list)
        self._replaced: set[tuple[int, bytes]] = set()
        self._undone_at: defaultdict[int, list[int]] = defaultdict(list)
        times = [commit.time for commit in reversed(graph.commits)]
        self._earliest_ahead = list(accumulate(times, min))[::-1]
        self._next_sweep = 0.0

    def find(self, here: int, wanted: Change, declared: Sequence[str]) -> list[tuple[int, float]]:
        """Positions and shares of the further commits undone. `wanted` is this one's inverse."""
        size = wanted.total()
        known = wanted.keys() & self._by_line.keys()
        if not declared and 2 * sum(map(wanted.__getitem__, known)) <= size:
            return []
        left = wanted.copy()
        for oid in declared:
            left -= self._changes.of(oid)
        restored = self._restored_files(here)
        found = []
        for n in self._candidates(here, wanted, known):
            change, lines = self._recent[n]
            reversed_lines = overlap(change, left)
            if reversed_lines < DECLARED_SHARE * lines or self._graph.commits[n].oid in declared:
                continue
            if n in restored:
                whole = {k: count for k, count in change.items() if file_of(k) in restored[n]}
                reversed_lines += sum(whole.values()) - overlap(whole, left)
            if reversed_lines >= SILENT_SHARE * lines:
                found.append((n, reversed_lines / lines))
                for key in change.keys() & left.keys():
                    left[key] = max(0, left[key] - change[key])
        return found if 2 * left.total() < size else []

    def remember(self, here: int, change: Change, undone: Sequence[str]) -> None:
        for oid in undone:
            self._undone_at[self._graph.position.get(oid, -1)].append(here)
        if self._earliest_ahead[here] > self._next_sweep:
            self._sweep(self._earliest_ahead[here])
        self._recent[here] = change, change.total()
        self._index(here, change)

    def _index(self, here: int, change: Change) -> None:
        by_line = self._by_line
        for key in change:
            by_line[key].append(here)
        for key, file in self._edits(here):
            self._produced[key, file.new_id].append((here, file.old_id))
            self._replaced.add((key, file.old_id))

    def _sweep(self, now: float) -> None:
        """Forget what no commit still ahead can undo, which bounds the memory."""
        commits, oldest = self._graph.commits, now - self._horizon
        self._recent = {n: kept for n, kept in self._recent.items() if commits[n].time >= oldest}
        self._by_line.clear()
        self._produced.clear()
        self._replaced.clear()
        for n, (change, _) in self._recent.items():
            self._index(n, change)
        self._next_sweep = now + 8 * self._horizon

    def _in_reach(self, here: int, n: int) -> bool:
        commits = self._graph.commits
        return commits[here].time - commits[n].time <= self._horizon and self._graph.reaches(
            here, n
        )

    def _candidates(self, here: int, wanted: Change, known: set[int]) -> list[int]:
        """Those that explain most come first, and of equals the newest."""
        hits = Counter(chain.from_iterable([self._by_line[k][-_COMMITS_A_LINE:] for k in known]))
        ranked = []
        for n, _ in hits.most_common(_MOST_CANDIDATES):
            change, lines = self._recent[n]
            if len(change) <= 4 * len(known) + 8 and self._in_reach(here, n):
                common = overlap(change, wanted)
                if common >= DECLARED_SHARE * lines:
                    spent = any(self._graph.reaches(here, u) for u in self._undone_at.get(n, ()))
                    ranked.append((not spent, common, n))
        return [n for *_, n in sorted(ranked, reverse=True)]

    def _restored_files(self, here: int) -> dict[int, set[int]]:
        """For earlier commits, the files that this one puts back whole to before them.

        That reverses even those of their lines which the commits between had already replaced.
        """
        restored = defaultdict(set)
        for key, file in self._edits(here):
            if (key, file.new_id) not in self._replaced:
                continue
            blob, passed = file.old_id, [here]
            while blob != file.new_id and len(passed) <= _LONGEST_CHAIN:
                makers = self._produced.get((key, blob), [])[-_COMMITS_A_LINE:]
                earlier = [m for m in makers if m[0] < passed[-1] and self._in_reach(here, m[0])]
                if not earlier:
                    break
                passed.append(earlier[-1][0])
                blob = earlier[-1][1]
            for n in passed[1:] if blob == file.new_id else ():
                restored[n].add(key)
        return restored

    def _edits(self, here: int) -> Iterator[tuple[int, FileChange]]:
        for file in self._changes.files(self._graph.commits[here].oid):
            if file.old_id != file.new_id:
                yield self._changes.file_key(file), file
