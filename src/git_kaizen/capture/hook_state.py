"""What one hook leaves for the next in a worktree's git directory. On the commit path.

Each is a file of words. Losing one loses no record. The shims know the same names.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_kaizen.git.repository import Repository

# What the coming commit is made from: `cherry-pick` or `squash` and ids, or `subject` and one.
SOURCES = "kaizen-sources"
# A commit that took part of what a reset undid, then the commits that the reset left behind.
SPLIT = "kaizen-split"
# The commit that was recorded last, and its session.
RECORDED = "kaizen-recorded"
# Empty: its time tells the shim whether ORIG_HEAD has changed.
SEEN = "kaizen-seen"
# The agent whose shell command is running, and its session: Gemini CLI's shell is not told.
SHELL = "kaizen-shell"
ALL = (SOURCES, SPLIT, RECORDED, SEEN, SHELL)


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


def write(repo: Repository, name: str, words: list[str]) -> None:
    try:
        with open(os.path.join(repo.git_dir, name), "wb") as file:
            file.write(" ".join(words).encode(errors="replace"))
    except OSError:
        return
