"""A branch's commits in the order in which they reached it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from git_kaizen.git.commits import Commit
from git_kaizen.history.merges import is_pull, says_it_pulls


class Graph:
    """Ancestors come first, and a merge follows the commits that it brought in.

    `commits` must begin with the tip. Parents that are not among them are passed over. In a
    merge that pulled the shared branch, that branch counts as the first parent.
    """

    def __init__(self, commits: Sequence[Commit]) -> None:
        self.by_id = {commit.oid: commit for commit in commits}
        self._arrange(commits[0].oid)
        merges = filter(says_it_pulls, commits)
        self.pulls = {merge.oid for merge in merges if is_pull(merge, self.by_id, self.descends)}
        for oid in self.pulls:
            self.by_id[oid] = self.by_id[oid]._replace(parents=self.by_id[oid].parents[::-1])
        if self.pulls:
            self._arrange(commits[0].oid)

    def _arrange(self, tip: str) -> None:
        self.commits: list[Commit] = []
        self.position: dict[str, int] = {}
        self.mainline = list(first_parents(self.by_id, tip))[::-1]
        # By position, the time of the first-parent commit through which each reached the branch.
        self.landed: list[int] = []
        # Every position up to `_base` is an ancestor; bit n of `_beyond` is position base + 1 + n.
        self._base: list[int] = []
        self._beyond: list[int] = []
        self._merged_from: dict[str, int] = {}
        for step in self.mainline:
            self._place(step)
            self.landed += [step.time] * (len(self.commits) - len(self.landed))
            self._base[-1], self._beyond[-1] = len(self.commits) - 1, 0
        # The same, but never running backwards, whatever the committers' clocks said.
        self.reached = list(accumulate(self.landed, max))

    def steps(self, start: int = 0) -> Iterator[tuple[Commit, list[Commit]]]:
        """Each first-parent commit, with the commits that reached the branch through it.

        `start` is 0, or the position after a first-parent commit.
        """
        for step in self.mainline:
            if (end := self.position[step.oid]) >= start:
                yield step, self.commits[start:end]
                start = end + 1

    def step_of(self, position: int) -> int:
        """The position of the first-parent commit through which a commit reached the branch."""
        n = bisect_left(self.mainline, position, key=lambda step: self.position[step.oid])
        return self.position[self.mainline[n].oid]

    def fork_of(self, position: int) -> int:
        """The newest first-parent commit that it is or descends from; -1 if there is none."""
        return self._base[position]

    def reaches(self, later: int, earlier: int) -> bool:
        """Whether the commit at position `later` is, or descends from, the one at `earlier`."""
        base = self._base[later]
        return earlier <= base or bool(self._beyond[later] >> (earlier - base - 1) & 1)

    def descends(self, later: str, earlier: str) -> bool:
        return later != earlier and self.reaches(self.position[later], self.position[earlier])

    def brought_in(self, merge: Commit) -> list[Commit]:
        """The non-merge commits that a merge added to its first parent's history."""
        here, first = self.position[merge.oid], self.position.get(merge.parents[0])
        start = 0 if first is None else self._base[first] + 1
        return [
            self.commits[n]
            for n in range(start, here)
            if len(self.commits[n].parents) < 2
            and self.reaches(here, n)
            and (first is None or not self.reaches(first, n))
        ]

    def merged_positions(self, commit: Commit) -> range:
        """Of the commits that first reached the branch through a merge's further parents."""
        here = self.position[commit.oid]
        return range(self._merged_from.get(commit.oid, here), here)

    def _place(self, step: Commit) -> None:
        position, stack = self.position, [step]
        while stack:
            commit = stack[-1]
            base, above = -1, []
            for parent in commit.parents:
                if parent in position:
                    above.append(position[parent])
                    base = max(base, self._base[above[-1]])
                elif parent in self.by_id:
                    if parent != commit.parents[0]:
                        self._merged_from.setdefault(commit.oid, len(self.commits))
                    stack.append(self.by_id[parent])
                    break
            else:
                self._append(stack.pop(), base, above)

    def _append(self, commit: Commit, base: int, parents: list[int]) -> None:
        here = self.position[commit.oid] = len(self.commits)
        beyond = 1 << (here - base - 1)
        for n in parents:
            beyond |= self._beyond[n] >> (base - self._base[n])
        self.commits.append(commit)
        self._base.append(base)
        self._beyond.append(beyond)


def first_parents(by_id: Mapping[str, Commit], tip: str) -> Iterator[Commit]:
    """The tip, its first parent, and so on, as far as they are known."""
    commit = by_id.get(tip)
    while commit:
        yield commit
        commit = by_id.get(commit.parents[0]) if commit.parents else None
