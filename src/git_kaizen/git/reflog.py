"""HEAD's reflog: how HEAD came to where it is. On the commit path."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.git.repository import Repository

# The actions that add a commit without copying or replacing another.
NEW_WORK = ("commit", "commit (initial)", "commit (merge)", "revert")
_EARLIER_MOVES = 15


class HeadMove:
    """HEAD arrived at `oid`. `action` is git's word for how, such as `commit (amend)`.

    `author` is the commit's author date in seconds, a space, and the author's address.
    """

    def __init__(self, line: str) -> None:
        self.oid, parents, self.author, self.subject = line.split("\0", 3)
        self.parents = parents.split()
        self.action = self.subject.partition(":")[0]


def is_amend(moves: list[HeadMove]) -> bool:
    """Whether the first commit took the place of the next in the list, instead of following it."""
    head = moves[0]
    # The action is not always git's own: a rebase or a script may have named it.
    if head.action not in NEW_WORK and head.parents and len(moves) > 1:
        return head.parents[0] != moves[1].oid
    return any(f"({word})" in head.action for word in ("amend", "fixup", "squash", "reword"))


def head_before(moves: list[HeadMove]) -> str | None:
    """Where HEAD was when the first commit was made; None on an unborn branch."""
    if len(moves) > 1 and is_amend(moves):
        return moves[1].oid
    return moves[0].parents[0] if moves[0].parents else None


def count_moves(repo: Repository) -> int:
    return int(repo.attempt("rev-list", "-g", "--count", "HEAD", "--").output or 0)


def recent_moves(repo: Repository, newest: int = 1) -> list[HeadMove]:
    """The `newest` moves and some that led up to them, newest first.

    Without a reflog, HEAD alone with an empty action.
    """
    count = newest + _EARLIER_MOVES
    log = ("log", "--no-show-signature", "--no-mailmap", "--encoding=UTF-8")
    shown = ("--format=%H%x00%P%x00%at %ae%x00%gs", "HEAD", "--")
    listing = repo.attempt(*log, "-g", f"-{count}", *shown).output or repo.run(*log, "-1", *shown)
    return [HeadMove(line) for line in listing.decode(errors="replace").split("\n")[:-1]]
