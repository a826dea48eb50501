"""A repository's worktrees."""

from __future__ import annotations

import os
from pathlib import Path

from git_kaizen.git.repository import Repository


def worktree_paths(repo: Repository) -> list[Path]:
    """The main one and the linked ones, also those that were deleted and not yet pruned."""
    return list(map(Path, _listed(repo, "worktree ")))


def checked_out(repo: Repository) -> list[str]:
    """The commit of each worktree, which may be on no branch."""
    return [oid for oid in _listed(repo, "HEAD ") if oid.strip("0")]


def _listed(repo: Repository, label: str) -> list[str]:
    rows = os.fsdecode(repo.run("worktree", "list", "--porcelain", "-z")).split("\0")
    return [row.removeprefix(label) for row in rows if row.startswith(label)]
