"""Recognise a pull request that only merges others, as a merge queue's draft does."""

from __future__ import annotations

from collections.abc import Sequence, Set

from git_kaizen.git.commits import Commit
from git_kaizen.history.message import parse_message
from git_kaizen.pulls.commits import PullCommits
from git_kaizen.pulls.proposal import Proposal


def find_batches(commits: PullCommits, proposals: Sequence[Proposal]) -> list[Proposal]:
    """One that merges a branch which no pull request has does propose something."""
    tips = {proposal.tip.oid for proposal in proposals}
    merges = {p: found for p in proposals if (found := _only_merges(commits, p, tips))}
    if not merges:
        return []
    proposed = {c.oid for p in proposals if p not in merges for c in (p.tip, *p.commits)}
    authors = {p.number: {c.author_email for c in (p.tip, *p.commits)} for p in proposals}

    def is_of_a_pull(oid: str, merge: Commit, proposal: Proposal) -> bool:
        if proposal.base and oid in proposed:
            return True
        # After a forced push only the number is left. It may be a fork's, so the author must fit.
        named = parse_message(merge.message).numbers - {proposal.number}
        author = commits.by_id[oid].author_email if oid in commits.by_id else None
        return any(author in authors.get(number, ()) for number in named)

    def is_batch(proposal: Proposal) -> bool:
        taken = [(oid, merge) for merge in merges[proposal] for oid in merge.parents[1:]]
        others = [oid for oid, merge in taken if not is_of_a_pull(oid, merge, proposal)]
        only_updates = all(proposal.base and oid in commits.graph.position for oid in others)
        return len(others) < len(taken) and only_updates

    return list(filter(is_batch, merges))


def _only_merges(commits: PullCommits, proposal: Proposal, tips: Set[str]) -> list[Commit]:
    """Its merges, if its line of first parents has no edit above the branch or another's tip."""
    merges, held = [], {commit.oid for commit in proposal.commits}
    for commit in commits.first_parents(proposal.tip.oid):
        if commit.oid not in held or (commit.oid in tips and commit.oid != proposal.tip.oid):
            break
        if len(commit.parents) > 1:
            merges.append(commit)
        elif not commits.is_empty(commit):
            return []
    return merges
