"""Finding the commit that a post-commit hook was run for. On the commit path.

Git does not name it, and another process may have moved HEAD since. But git commits only if HEAD
is still where it was when prepare-commit-msg ran, so the commit is the one made from there.
"""

from __future__ import annotations

import os

from git_kaizen.capture import hook_state
from git_kaizen.errors import KaizenError
from git_kaizen.git.reflog import head_before, recent_moves

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.git.reflog import HeadMove
    from git_kaizen.git.repository import Repository

# How far HEAD may have moved on while a hook was held up.
_MAX_LATER_MOVES = 1000


def own_moves(repo: Repository) -> list[HeadMove]:
    """HEAD's moves, from the one that made the hook's commit backwards.

    Empty for an amend where there is no reflog. Raises if in doubt.
    """
    moves = recent_moves(repo)
    if before := hook_state.read(repo, _note_name())[:1]:
        found = _made_from(before[0], moves)
        if found := found or _made_from(before[0], recent_moves(repo, _MAX_LATER_MOVES)):
            return found
        if not moves[0].subject and moves[0].parents == _parents(repo, before[0]):
            return []
        raise _in_doubt()
    # A person's commit leaves no note, so it is the newest one with its author and date.
    date, address = os.environ.get("GIT_AUTHOR_DATE", ""), os.environ.get("GIT_AUTHOR_EMAIL")
    author = f"{date.removeprefix('@').partition(' ')[0]} {address}"
    alike = [n for n, move in enumerate(moves) if move.author == author and _commits(move)] or [0]
    return moves[alike[0] :]


def take_sources(repo: Repository) -> list[str]:
    """As prepare-commit-msg noted: `cherry-pick` or `squash` and ids, or `subject` and one."""
    return hook_state.take(repo, _note_name())[1:]


def _note_name() -> str:
    return hook_state.COMMIT + os.environ.get("KAIZEN_GIT_PID", "")


def _made_from(before: str, moves: list[HeadMove]) -> list[HeadMove]:
    for n, move in enumerate(moves):
        if _commits(move) and (head_before(moves[n : n + 2]) or hook_state.NO_COMMIT) == before:
            return moves[n:]
    return []


def _parents(repo: Repository, commit: str) -> list[str] | None:
    found = repo.attempt("rev-parse", f"{commit}^@")
    return None if found.status else found.output.decode().split()


def _commits(move: HeadMove) -> bool:
    return move.action not in ("reset", "checkout")


def _in_doubt() -> KaizenError:
    return KaizenError("the commit is not recorded: it cannot be told from another made meanwhile")
