"""Find each pull request's own commits, and the commit that it starts from.

A head does not say which branch it was opened against, so the graph has to tell.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Set
from itertools import islice, takewhile

from git_kaizen.git.commits import Commit
from git_kaizen.pulls.commits import MAX_COMMITS, PullCommits
from git_kaizen.pulls.proposal import Proposal
from git_kaizen.pulls.queues import find_batches
from git_kaizen.text import DAY

_MOST_CHERRY_PICKS = 2
# Reading a deep stack's whole change anew for each of its pull requests would take too long.
_MOST_PULLS_BELOW = 10
UNREADABLE = "its head is no commit that this clone has"
UNRELATED = "it shares no history with the branch"
TOO_MANY_COMMITS = f"it has over {MAX_COMMITS:,} commits that the branch lacks"


def read_proposals(
    commits: PullCommits, heads: Mapping[int, str], as_of: float
) -> tuple[list[Proposal], dict[int, str]]:
    """The pull requests as they stood at a time, and by number why any was skipped."""
    proposals, skipped = [], {}
    position, tips = commits.graph.position, set(heads.values())
    for number, head in heads.items():
        if head not in commits.by_id:
            skipped[number] = UNREADABLE
        elif head in position:
            added = _added_to_branch(commits, number, commits.by_id[head], tips)
            start = _newest_on_branch_below(commits, added)
            proposals.append(Proposal(number, commits.by_id[head], added, None, start))
        elif tip := _tip_at(commits, head, as_of):
            added = commits.off_branch(tip.oid)
            if len(added) > MAX_COMMITS:
                skipped[number] = TOO_MANY_COMMITS
            elif base := _newest_on_branch_below(commits, added):
                proposals.append(Proposal(number, tip, added, base, base))
            else:
                skipped[number] = UNRELATED
    for proposal in proposals:
        _start_above_stack(commits, proposal, tips)
    for proposal in find_batches(commits, proposals):
        proposal.is_batch = True
    _find_own_commits(commits, [proposal for proposal in proposals if not proposal.is_batch])
    return proposals, skipped


def _tip_at(commits: PullCommits, head: str, as_of: float) -> Commit | None:
    """None if the pull request had no commit yet."""
    tip = next((commit for commit in commits.first_parents(head) if commit.time <= as_of), None)
    return tip if tip and tip.oid not in commits.graph.position else None


def _newest_on_branch_below(commits: PullCommits, added: list[Commit]) -> str | None:
    position = commits.graph.position
    parents = {parent for commit in added for parent in commit.parents}
    below = parents.difference([commit.oid for commit in added])
    return max(filter(position.__contains__, below), key=position.__getitem__, default=None)


def _start_above_stack(commits: PullCommits, proposal: Proposal, tips: Set[str]) -> None:
    """Where a tool made a base commit for it, its change is all that differs from the last one.

    That includes what was amended in the merges that took those commits in.
    """
    if bases := [commit.oid for commit in proposal.commits if commit.oid in commits.stack_bases]:
        proposal.start = bases[-1]
        below = {commit.oid for commit in commits.off_branch(bases[-1])}
        proposal.commits = [commit for commit in proposal.commits if commit.oid not in below]
    held = {commit.oid for commit in proposal.commits}
    line = takewhile(held.__contains__, (c.oid for c in commits.first_parents(proposal.tip.oid)))
    too_deep = islice(filter(tips.__contains__, line), _MOST_PULLS_BELOW + 1, None)
    proposal.start = next(too_deep, proposal.start)


def _added_to_branch(
    commits: PullCommits, number: int, tip: Commit, tips: Set[str]
) -> list[Commit]:
    """The commits of a pull request whose tip the branch holds."""
    merges = commits.merges(number)
    named = [m for m in merges if tip.oid in m.parents[1:] and m.oid in commits.graph.position]
    merge = named[0] if named else commits.step_of(tip.oid)
    if merge.oid == tip.oid:
        return _fast_forwarded(commits, number, tip, tips)
    return commits.added_to(merge.parents[0], tip.oid)


def _fast_forwarded(commits: PullCommits, number: int, tip: Commit, tips: Set[str]) -> list[Commit]:
    """No merge shows where it began: take its author's run of commits, up to a day's pause.

    A head that was reset to another pull request's merge has no commits at all.
    """
    run: list[Commit] = []
    for commit in commits.first_parents(tip.oid):
        if not commit.parents or commits.merged_number.get(commit.oid, number) != number:
            break
        if run and (
            commit.oid in tips
            or len(commit.parents) > 1
            or commit.author_email != tip.author_email
            or run[-1].time - commit.time > DAY
        ):
            break
        run.append(commit)
    return run[::-1]


def _find_own_commits(commits: PullCommits, proposals: list[Proposal]) -> None:
    """A commit is a pull request's own if every other one that holds it holds its tip too."""
    held = [_without_target_branch(commits, proposal) for proposal in proposals]
    holders: defaultdict[str, set[int]] = defaultdict(set)
    for proposal, listed in zip(proposals, held, strict=True):
        for commit in listed:
            holders[commit.oid].add(proposal.number)
    for proposal, listed in zip(proposals, held, strict=True):
        above = holders[proposal.tip.oid]
        proposal.own = [commit for commit in listed if holders[commit.oid] <= above]


def _without_target_branch(commits: PullCommits, proposal: Proposal) -> list[Commit]:
    """Leave out what came with the branch that it was opened against, if that is not ours."""
    if not proposal.base:
        return proposal.commits
    merges = [m for m in commits.merges(proposal.number) if m.oid != proposal.tip.oid]
    starts = [*_rewritten_branch(commits, proposal), *(p for m in merges for p in m.parents[:1])]
    targets = [{commit.oid for commit in commits.off_branch(start)} for start in starts]
    theirs = set[str]().union(*(target for target in targets if proposal.tip.oid not in target))
    return [commit for commit in proposal.commits if commit.oid not in theirs]


def _rewritten_branch(commits: PullCommits, proposal: Proposal) -> list[str]:
    """Where it left the branch, if the branch was rewritten since and it holds the old commits."""
    position = commits.graph.position
    old = [
        commit.oid
        for commit in proposal.commits
        if commits.merged_number.get(commit.oid, proposal.number) != proposal.number
        and any(copy.oid in position for copy in commits.copies.with_subjects_like([commit]))
    ]
    return old[-1:] if len(old) > _MOST_CHERRY_PICKS else []
