"""Which commits reached the branch together, in the merge of one topic branch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from git_kaizen.git.commits import Commit
from git_kaizen.history.graph import Graph, first_parents
from git_kaizen.history.merges import is_shared_branch, merged_branch
from git_kaizen.history.message import parse_message

# Whatever its name, a branch is long-lived if it is merged so often, or takes so many pulls.
_MERGES_OF_A_SHARED_BRANCH, _PULLS_OF_A_SHARED_BRANCH = 3, 2


class TopicBranches:
    """A topic can be merged into a long-lived branch, and that one into this branch."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        merges = [commit for commit in graph.commits if graph.merged_positions(commit)]
        self._first_merge: dict[str, str] = {}
        for merge in merges:
            self._note_continuation(merge)
        self._times_merged = Counter(self._first_merge.values())
        # By position, that of the topic's merge. Outer merges come later, so they are taken first.
        self._topic: list[int | None] = [None] * len(graph.commits)
        for merge in reversed(merges):
            here, brought = graph.position[merge.oid], graph.merged_positions(merge)
            topic = None if self._is_long_lived(merge) else self._topic[here] or here
            self._topic[brought.start : brought.stop] = [topic] * len(brought)

    def came_together(self, one: int, other: int) -> bool:
        """Of the commits at two positions."""
        return self._topic[one] is not None and self._topic[one] == self._topic[other]

    def _own_commits(self, merge: Commit) -> Iterator[Commit]:
        """The first-parent line of the merged branch, newest first, as far as it is new."""
        graph, brought = self._graph, self._graph.merged_positions(merge)
        line = first_parents(graph.by_id, merge.parents[1])
        return takewhile(lambda commit: graph.position.get(commit.oid, -1) in brought, line)

    def _note_continuation(self, merge: Commit) -> None:
        """By a merged tip, the first tip of that same branch that was merged."""
        starts = [parent for commit in self._own_commits(merge) for parent in commit.parents[:1]]
        tip = merge.parents[1]
        self._first_merge[tip] = self._first_merge.get(starts[-1], tip) if starts else tip

    def _is_long_lived(self, merge: Commit) -> bool:
        if is_shared_branch(merged_branch(merge, merge.oid in self._graph.pulls)):
            return True
        if self._times_merged[self._first_merge[merge.parents[1]]] >= _MERGES_OF_A_SHARED_BRANCH:
            return True
        pulls = {parse_message(commit.message).pull_request for commit in self._own_commits(merge)}
        return len(pulls - {None}) >= _PULLS_OF_A_SHARED_BRANCH
