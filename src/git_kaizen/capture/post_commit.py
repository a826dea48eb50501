"""The post-commit hook: decide whether a commit is new work, and whose. On the commit path."""

from __future__ import annotations

import os

from git_kaizen.capture import hook_state
from git_kaizen.capture.claim import claim_commit
from git_kaizen.capture.identity import identify
from git_kaizen.capture.resets import left_by_reset
from git_kaizen.git.reflog import is_amend, recent_moves

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.errors import KaizenError
    from git_kaizen.git.repository import Repository


def after_commit(repo: Repository) -> KaizenError | None:
    """The result says why records still wait in the spool, if they do."""
    moves = recent_moves(repo)
    if is_amend(moves) or os.path.isdir(os.path.join(repo.git_dir, "rebase-apply")):
        return None  # The post-rewrite hook follows.
    who = identify(repo)
    noted = hook_state.take(repo, hook_state.SOURCES)
    in_rebase = os.path.isdir(os.path.join(repo.git_dir, "rebase-merge"))
    left = left_by_reset(repo, moves)
    if noted or in_rebase or left:
        from git_kaizen.capture.rewrites import after_replay

        return after_replay(repo, moves[0], who, noted, left)
    if who is None or "cherry-pick" in moves[0].action:
        return None
    return claim_commit(repo, moves[0].oid, who)
