"""Recording the commits that were made while git's hooks did not run."""

from __future__ import annotations

from git_kaizen.capture.identity import Identity
from git_kaizen.capture.resets import left_by_reset
from git_kaizen.capture.rewrites import after_amend, after_replay
from git_kaizen.git.reflog import NEW_WORK, is_amend, recent_moves
from git_kaizen.git.repository import Repository
from git_kaizen.store.claims import claims_on
from git_kaizen.store.parse import Record

_COMMITTING_ACTIONS = (*NEW_WORK, "commit (amend)")


def catch_up(repo: Repository, count: int, who: Identity) -> int:
    """Do for the last moves of HEAD what the hooks would have done; count the commits found.

    The reflog does not name the sources of a rebase or a cherry-pick, so those are left alone.
    """
    moves = recent_moves(repo, count) if count > 0 else []
    made = [n for n, move in enumerate(moves[:count]) if move.action in _COMMITTING_ACTIONS]
    claims = claims_on(repo, [moves[n].oid for n in made])
    missed = [n for n in reversed(made) if not any(map(_is_complete, claims[moves[n].oid]))]
    for n in missed:
        left = left_by_reset(repo, moves[n:])
        if not is_amend(moves[n:]):
            after_replay(repo, moves[n], who, [], left)
        elif moves[n + 1 :]:
            after_amend(repo, moves[n + 1].oid, moves[n].oid, who, [], left)
    return len(missed)


def _is_complete(claim: Record) -> bool:
    """Where git's hooks do run under Gemini CLI, they may not have known its session."""
    return bool(claim.text("session_id")) or claim.text("flavor") != "gemini"
