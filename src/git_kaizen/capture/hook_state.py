"""What one hook leaves for the next in a worktree's git directory. On the commit path.

Each is a file of words. Losing one loses no record. The shims know the same names.
"""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.git.repository import Repository

PREFIX = "kaizen-"
# Followed by a git's process id: HEAD before that git's commit, then the commit's sources.
COMMIT = "kaizen-commit-"
# A commit that took part of what a reset undid, then the commits that the reset left behind.
SPLIT = "kaizen-split"
# The commit that was recorded last, and its session.
RECORDED = "kaizen-recorded"
# The agent whose shell command is running, and its session, where the shell is not told.
SHELL = "kaizen-shell"
# The tool's own id of the session that was heard from last: the one that `--continue` takes.
LATEST_SESSION = "kaizen-latest-session"
# Followed by a name: see `watch.py`.
WATCH = "kaizen-watch-"
# In place of a commit's id, on an unborn branch.
NO_COMMIT = "none"
_ABANDONED_AFTER_SECONDS = 7 * 24 * 3600


def read(repo: Repository, name: str) -> list[str]:
    try:
        with open(os.path.join(repo.git_dir, name), "rb") as file:
            return file.read().decode(errors="replace").split()
    except OSError:
        return []


def take(repo: Repository, name: str) -> list[str]:
    """Read it and remove it."""
    words = read(repo, name)
    try:
        os.unlink(os.path.join(repo.git_dir, name))
    except OSError:
        return words
    return words


def write(repo: Repository, name: str, words: list[str], *, append: bool = False) -> None:
    try:
        with open(os.path.join(repo.git_dir, name), "ab" if append else "wb") as file:
            file.write(" ".join([*words, ""]).encode(errors="replace"))
    except OSError:
        return


def names(repo: Repository, *prefixes: str) -> list[str]:
    return [name for name in os.listdir(repo.git_dir) if name.startswith(prefixes)]


def remove_abandoned(repo: Repository) -> None:
    """Remove what was left for a commit that failed, or by a session that was killed."""
    for name in names(repo, COMMIT, WATCH):
        path = os.path.join(repo.git_dir, name)
        try:
            if os.stat(path).st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                os.unlink(path)
        except OSError:
            continue  # Its own hook has just taken it.
