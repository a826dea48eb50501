"""The branch's commits and those that only pull requests hold, and ways to look among them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from git_kaizen.git.commits import Commit
from git_kaizen.history.graph import Graph, first_parents
from git_kaizen.history.message import parse_message
from git_kaizen.history.same_change.copies import PossibleCopies

MAX_COMMITS = 1000


class PullCommits:
    """A number, an author or a date says where to look. Only the lines can confirm it."""

    def __init__(self, graph: Graph, others: Iterable[Commit]) -> None:
        self.graph = graph
        self.by_id = {commit.oid: commit for commit in others} | graph.by_id
        self.copies = PossibleCopies(self.by_id.values())
        self._added: dict[tuple[str, str], list[Commit]] = {}
        # The pull request that the host says it merged with a commit.
        self.merged_number: dict[str, int] = {}
        self._merges: defaultdict[int, list[Commit]] = defaultdict(list)
        self.stack_bases: set[str] = set()
        for oid, commit in self.by_id.items():
            message = parse_message(commit.message)
            if message.pull_request is not None:
                self.merged_number[oid] = message.pull_request
                self._merges[message.pull_request].append(commit)
            if oid not in graph.position and message.is_stack_base:
                self.stack_bases.add(oid)

    def merges(self, number: int) -> list[Commit]:
        """The merges and squashes that bear a number, on any branch."""
        return self._merges.get(number, [])

    def step_of(self, oid: str) -> Commit:
        """The first-parent commit with which a commit reached the branch."""
        return self.graph.commits[self.graph.step_of(self.graph.position[oid])]

    def first_parents(self, tip: str) -> Iterator[Commit]:
        return first_parents(self.by_id, tip)

    def is_empty(self, commit: Commit) -> bool:
        parent = self.by_id.get(commit.parents[0]) if commit.parents else None
        return parent is not None and parent.tree == commit.tree

    def off_branch(self, tip: str) -> list[Commit]:
        return self.added_to(self.graph.commits[-1].oid, tip)

    def added_to(self, target: str, tip: str) -> list[Commit]:
        """What the tip adds to a commit of the branch, parents first. Stops past the limit."""
        position, end = self.graph.position, self.graph.position[target]
        listed: list[Commit] = []
        seen, stack = set[str](), [(tip, False)]
        while stack:
            oid, parents_listed = stack.pop()
            if parents_listed:
                listed.append(self.by_id[oid])
                continue
            is_held = oid in position and self.graph.reaches(end, position[oid])
            if is_held or oid in seen or oid not in self.by_id or len(seen) > MAX_COMMITS:
                continue
            known = self._added.get((target, oid))
            # In a stack, each pull request has all the commits of the one below.
            if known and not listed and len(seen) + len(known) <= MAX_COMMITS:
                listed += known
                seen.update([commit.oid for commit in known])
            else:
                seen.add(oid)
                stack.append((oid, True))
                stack += [(parent, False) for parent in reversed(self.by_id[oid].parents)]
        self._added[target, tip] = listed
        return listed
