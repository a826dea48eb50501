"""Keeping authorship with the change when a commit is rewritten in this clone.

Each function's result says why records still wait in the spool, if they do.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import dropwhile

from git_kaizen.capture import rebase
from git_kaizen.capture.claim import LOCK_WAIT_SECONDS, claim_commit
from git_kaizen.capture.identity import Identity, identify
from git_kaizen.capture.own_commit import own_moves, take_sources
from git_kaizen.capture.resets import left_by_reset
from git_kaizen.capture.sources import find_sources, is_mostly_new, shares_files
from git_kaizen.errors import KaizenError
from git_kaizen.git.reflog import recent_moves
from git_kaizen.git.repository import Repository
from git_kaizen.relink.rewrite import Rewrite, carry
from git_kaizen.store.claims import claims_on


def after_possible_rewrite(
    repo: Repository,
    commit: str,
    parents: list[str],
    who: Identity | None,
    noted: list[str],
    left: list[str],
) -> KaizenError | None:
    """For a commit that may rewrite others: in a rebase, with noted sources, or after a reset."""
    rewrites = rebase.journalled(repo)
    if any(rewrite.commit == commit for rewrite in rewrites):
        return None  # The post-rewrite hook follows.
    if (patch := rebase.stopped_patch(repo)) and shares_files(repo, commit, patch):
        return None  # It resolves the conflict, and the post-rewrite hook follows.
    rewrite = find_sources(repo, commit, parents, noted, left)
    delay = _carry(repo, [*rewrites, rewrite], who)
    if who and noted[:1] != ["cherry-pick"]:
        return _claim_if_author(repo, commit, rewrite.sources, who) or delay
    return delay


def after_rewrite(repo: Repository, command: str, listing: str) -> KaizenError | None:
    """The post-rewrite hook. `listing` is its input, which some hook managers withhold."""
    if command != "amend":
        return _carry(repo, rebase.journalled(repo) + rebase.applied(repo), identify(repo))
    moves = recent_moves(repo) if listing.strip() else own_moves(repo)
    pair = listing.split()[:2] or [move.oid for move in moves[1::-1]]
    if len(pair) < 2:
        return None
    old, new = pair
    noted = take_sources(repo)
    if rebase.in_rebase(repo):
        rewrites = [*rebase.journalled(repo), Rewrite(new, [old], "rebase", amended=True)]
        return _carry(repo, rewrites, identify(repo))
    moves = list(dropwhile(lambda move: move.oid != new, moves))
    return after_amend(repo, old, new, identify(repo), noted, left_by_reset(repo, moves))


def after_amend(
    repo: Repository, old: str, new: str, who: Identity | None, noted: list[str], left: list[str]
) -> KaizenError | None:
    sources = [old, *find_sources(repo, new, [old], noted, left).sources]
    delay = _carry(repo, [Rewrite(new, sources, "amend")], who)
    if who:
        return _claim_if_author(repo, new, sources, who) or delay
    return delay


def _carry(repo: Repository, rewrites: list[Rewrite], who: Identity | None) -> KaizenError | None:
    rewriter = (who.session_id or who.agent) if who else None
    return carry(repo, rewrites, LOCK_WAIT_SECONDS, rewriter=rewriter)


def _claim_if_author(
    repo: Repository, commit: str, sources: Sequence[str], who: Identity
) -> KaizenError | None:
    """The session that rewrites becomes an author only by writing most of the result."""
    if sources:
        for claim in claims_on(repo, [commit])[commit]:
            if (claim.text("session_id"), claim.text("agent")) == (who.session_id, who.agent):
                return None
        if not is_mostly_new(repo, commit, sources):
            return None
    return claim_commit(repo, commit, who)
