"""A repository's worktrees."""

from __future__ import annotations

import os
from pathlib import Path

from git_kaizen.git.repository import Repository


def worktree_paths(repo: Repository) -> list[Path]:
    """The main one and the linked ones, also those that were deleted and not yet pruned."""
    listing = os.fsdecode(repo.run("worktree", "list", "--porcelain", "-z")).split("\0")
    return [Path(row.removeprefix("worktree ")) for row in listing if row.startswith("worktree ")]
