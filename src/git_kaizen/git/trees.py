"""The files that a commit has."""

from __future__ import annotations

import os

from git_kaizen.git.repository import Repository


def files_of(repo: Repository, commit: str) -> frozenset[str]:
    listing = repo.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit)
    return frozenset(os.fsdecode(listing).split("\0")[:-1])
