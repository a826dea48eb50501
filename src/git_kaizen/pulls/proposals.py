"""What each pull request proposes: its own commits, and the commits that it starts from.

A head does not say which branch it was opened against, so the graph has to tell.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from git_kaizen.git.commits import Commit
from git_kaizen.history.graph import Graph
from git_kaizen.pulls.hints import Hints
from git_kaizen.text import DAY

MAX_COMMITS = 1000
_MOST_CHERRY_PICKS = 2
UNREADABLE = "its head is no commit that this clone has"
UNRELATED = "it shares no history with the branch"
TOO_MANY_COMMITS = f"it has over {MAX_COMMITS:,} commits that the branch lacks"


@dataclass(eq=False)
class Proposal:
    """Commits are listed parents first."""

    number: int
    tip: Commit
    # All that it would add to the branch, with those of any pull request that it builds on.
    commits: list[Commit]
    own: list[Commit]
    # The newest commit of the branch that it holds. None if the branch holds its tip.
    base: str | None

    @property
    def edits(self) -> list[Commit]:
        """Its own commits, without merges."""
        return [commit for commit in self.own if len(commit.parents) < 2]

    @property
    def author_emails(self) -> set[str]:
        return {commit.author_email for commit in self.edits}

    @property
    def began(self) -> int:
        """When its first own commit was written."""
        return min(commit.author_time for commit in self.own or [self.tip])

    @property
    def is_stacked(self) -> bool:
        """Whether it builds on commits that are not its own, and that the branch did not have."""
        return len(self.own) < len(self.commits)


class Commits:
    """The branch's commits, and those that only pull requests hold."""

    def __init__(self, graph: Graph, others: Iterable[Commit]) -> None:
        self.graph = graph
        self.by_id = {commit.oid: commit for commit in others} | graph.by_id
        self._steps = [graph.position[step.oid] for step in graph.mainline]
        self.hints = Hints(self.by_id.values())

    def step_of(self, oid: str) -> Commit:
        """The first-parent commit with which a commit reached the branch."""
        return self.graph.mainline[bisect_left(self._steps, self.graph.position[oid])]

    def ancestors(self, tip: str, wanted: Callable[[str], bool]) -> list[Commit]:
        """The tip and its ancestors while they are wanted, parents first. Stops past the limit."""
        listed: list[Commit] = []
        seen, stack = set[str](), [(tip, False)]
        while stack:
            oid, parents_listed = stack.pop()
            if parents_listed:
                listed.append(self.by_id[oid])
            elif oid not in seen and oid in self.by_id and wanted(oid) and len(seen) <= MAX_COMMITS:
                seen.add(oid)
                stack.append((oid, True))
                stack += [(parent, False) for parent in reversed(self.by_id[oid].parents)]
        return listed

    def off_branch(self, tip: str) -> list[Commit]:
        return self.ancestors(tip, lambda oid: oid not in self.graph.position)


def read_proposals(
    commits: Commits, heads: Mapping[int, str], as_of: float
) -> tuple[list[Proposal], dict[int, str]]:
    """The pull requests as they stood at a time, and by number why any was skipped."""
    proposals, skipped = [], {}
    position, tips = commits.graph.position, set(heads.values())
    for number, head in heads.items():
        if head not in commits.by_id:
            skipped[number] = UNREADABLE
        elif head in position:
            added = _added_to_branch(commits, number, commits.by_id[head], tips)
            proposals.append(Proposal(number, commits.by_id[head], added, [], None))
        elif tip := _tip_at(commits, head, as_of):
            added = commits.off_branch(tip.oid)
            bases = [parent for commit in added for parent in commit.parents if parent in position]
            if len(added) > MAX_COMMITS:
                skipped[number] = TOO_MANY_COMMITS
            elif not bases:
                skipped[number] = UNRELATED
            else:
                base = max(bases, key=position.__getitem__)
                proposals.append(Proposal(number, tip, added, [], base))
    _find_own_commits(commits, proposals)
    return proposals, skipped


def _tip_at(commits: Commits, head: str, as_of: float) -> Commit | None:
    """None if the pull request had no commit yet."""
    tip = commits.by_id.get(head)
    while tip and tip.time > as_of:
        tip = commits.by_id.get(tip.parents[0]) if tip.parents else None
    return tip if tip and tip.oid not in commits.graph.position else None


def _added_to_branch(commits: Commits, number: int, tip: Commit, tips: set[str]) -> list[Commit]:
    """The commits of a pull request whose tip the branch holds."""
    graph = commits.graph
    merges = commits.hints.merges(number)
    named = [m for m in merges if tip.oid in m.parents[1:] and m.oid in graph.position]
    merge = named[0] if named else commits.step_of(tip.oid)
    if merge.oid == tip.oid:
        return _fast_forwarded(commits, number, tip, tips)
    before = graph.position[merge.parents[0]]
    return commits.ancestors(tip.oid, lambda oid: not graph.reaches(before, graph.position[oid]))


def _fast_forwarded(commits: Commits, number: int, tip: Commit, tips: set[str]) -> list[Commit]:
    """No merge shows where it began: take its author's run of commits, up to a day's pause.

    A head that was reset to another pull request's merge has no commits at all.
    """
    run: list[Commit] = []
    commit: Commit | None = tip
    numbers = commits.hints.merged_number
    while commit and commit.parents and numbers.get(commit.oid, number) == number:
        if run and (
            commit.oid in tips
            or len(commit.parents) > 1
            or commit.author_email != tip.author_email
            or run[-1].time - commit.time > DAY
        ):
            break
        run.append(commit)
        commit = commits.by_id.get(commit.parents[0])
    return run[::-1]


def _find_own_commits(commits: Commits, proposals: list[Proposal]) -> None:
    """A commit is a pull request's own if every other one that holds it holds its tip too."""
    held = [_without_target_branch(commits, proposal) for proposal in proposals]
    holders: defaultdict[str, set[int]] = defaultdict(set)
    for proposal, listed in zip(proposals, held, strict=True):
        for commit in listed:
            holders[commit.oid].add(proposal.number)
    for proposal, listed in zip(proposals, held, strict=True):
        above = holders[proposal.tip.oid]
        proposal.own = [commit for commit in listed if holders[commit.oid] <= above]


def _without_target_branch(commits: Commits, proposal: Proposal) -> list[Commit]:
    """Leave out what came with the branch that it was opened against, if that is not ours."""
    if not proposal.base:
        return proposal.commits
    merges = [m for m in commits.hints.merges(proposal.number) if m.oid != proposal.tip.oid]
    starts = [*_rewritten_branch(commits, proposal), *(p for m in merges for p in m.parents[:1])]
    targets = [{commit.oid for commit in commits.off_branch(start)} for start in starts]
    theirs = set[str]().union(*(target for target in targets if proposal.tip.oid not in target))
    return [commit for commit in proposal.commits if commit.oid not in theirs]


def _rewritten_branch(commits: Commits, proposal: Proposal) -> list[str]:
    """Where it left the branch, if the branch was rewritten since and it holds the old commits."""
    hints, position = commits.hints, commits.graph.position
    old = [
        commit.oid
        for commit in proposal.commits
        if hints.merged_number.get(commit.oid, proposal.number) != proposal.number
        and any(copy.oid in position for copy in hints.copies([commit]))
    ]
    return old[-1:] if len(old) > _MOST_CHERRY_PICKS else []
