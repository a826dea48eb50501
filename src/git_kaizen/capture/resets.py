"""Finding the commits that a `git reset` took off the branch. On the commit path."""

from __future__ import annotations

from itertools import zip_longest

from git_kaizen.capture import hook_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.git.reflog import HeadMove
    from git_kaizen.git.repository import Repository


def left_by_reset(repo: Repository, moves: list[HeadMove]) -> list[str]:
    """Arguments for rev-list: where HEAD was before the resets that preceded `moves[0]`."""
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
            # The reflog entry before may have expired, so ORIG_HEAD is asked too.
            left += [earlier.oid, "ORIG_HEAD"] if earlier else ["ORIG_HEAD"]
        elif move.action == "checkout" and not was_reset:
            switched |= not stayed
        elif not (stayed and move.action in ("reset", "checkout")):
            break
    return left
