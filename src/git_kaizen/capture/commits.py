"""The post-commit hook: is this commit new work, and whose? On the commit path."""

from __future__ import annotations

import os
from itertools import zip_longest

from git_kaizen.capture import hook_state
from git_kaizen.capture.hook import PATIENCE
from git_kaizen.capture.identity import identify
from git_kaizen.git.reflog import recent_moves
from git_kaizen.records import encode_texts, new_record
from git_kaizen.store import spool, staging
from git_kaizen.store.append import try_flush

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.capture.identity import Identity
    from git_kaizen.errors import KaizenError
    from git_kaizen.git.reflog import Move
    from git_kaizen.git.repository import Repository

NEW_WORK = ("commit", "commit (initial)", "commit (merge)", "revert")


def after_commit(repo: Repository) -> KaizenError | None:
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
    return record_commit(repo, moves[0].oid, who)


def record_commit(repo: Repository, commit: str, who: Identity) -> KaizenError | None:
    """Claim the commit for the session. The result is that of `append`."""
    record = new_record("commit", commit=commit, **who.fields())
    # A hook manager may call the hook once more for the same commit.
    claim = [commit, *encode_texts(who.session_id or "").split()]
    if hook_state.read(repo, hook_state.RECORDED) == claim:
        return None
    spool.put(repo, commit, [encode_texts(record).encode()])
    hook_state.write(repo, hook_state.RECORDED, claim)
    if who.session_id:
        staging.release(repo, who.session_id, commit)
    return try_flush(repo, PATIENCE)


def is_amend(moves: list[Move]) -> bool:
    """Whether the newest commit took the place of the one before, instead of following it."""
    head = moves[0]
    # The action is not always git's own: a rebase or a script may have named it.
    if head.action not in NEW_WORK and head.parents and len(moves) > 1:
        return head.parents[0] != moves[1].oid
    return any(f"({word})" in head.action for word in ("amend", "fixup", "squash", "reword"))


def left_by_reset(repo: Repository, moves: list[Move]) -> list[str]:
    """For rev-list: where HEAD was before the resets that led up to the newest commit."""
    split = hook_state.take(repo, hook_state.SPLIT)
    if len(moves) < 2:
        return []
    left = split[1:] if split[:1] == [moves[1].oid] else []
    was_reset = switched = False
    for move, earlier in zip_longest(moves[1:], moves[2:]):
        stayed = earlier is not None and move.oid == earlier.oid
        if move.action == "reset" and move.subject != "reset: moving to HEAD":
            if switched and not was_reset:
                left.append(f"^{move.oid}")  # What stays on the other branch is not left behind.
            was_reset = True
            # The entry before may have expired, so the last reset's own word counts too.
            left += [earlier.oid, "ORIG_HEAD"] if earlier else ["ORIG_HEAD"]
        elif move.action == "checkout" and not was_reset:
            switched |= not stayed
        elif not (stayed and move.action in ("reset", "checkout")):
            break
    return left
