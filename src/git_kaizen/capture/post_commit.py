"""The post-commit hook: decide whether a commit is new work, and whose. On the commit path."""

from __future__ import annotations

import os

from git_kaizen.capture import hook_state
from git_kaizen.capture.claim import claim_commit
from git_kaizen.capture.identity import identify
from git_kaizen.capture.own_commit import own_moves, take_sources
from git_kaizen.capture.resets import left_by_reset
from git_kaizen.git.reflog import is_amend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.errors import KaizenError
    from git_kaizen.git.repository import Repository


def after_commit(repo: Repository) -> KaizenError | None:
    """The result says why records still wait in the spool, if they do."""
    who = identify(repo)
    moves = own_moves(repo)
    if not moves or is_amend(moves):
        return None  # The post-rewrite hook follows an amend.
    noted = take_sources(repo)
    hook_state.remove_abandoned(repo)
    left = left_by_reset(repo, moves)
    if noted or left or _is_rebasing(repo):
        from git_kaizen.capture.rewrites import after_possible_rewrite

        return after_possible_rewrite(repo, moves[0].oid, moves[0].parents, who, noted, left)
    if who is None or "cherry-pick" in moves[0].action:
        return None
    return claim_commit(repo, moves[0].oid, who)


def _is_rebasing(repo: Repository) -> bool:
    # `git am` also keeps its state in rebase-apply.
    signs = ("rebase-merge", "rebase-apply/rebasing")
    return any(os.path.exists(os.path.join(repo.git_dir, sign)) for sign in signs)
