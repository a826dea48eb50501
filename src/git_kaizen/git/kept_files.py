"""Files such as `.mailmap`, which a repository keeps for git."""

from __future__ import annotations

from pathlib import Path

from git_kaizen.git.repository import Repository


def read_kept_file(repo: Repository, path: str) -> str:
    """The work tree's file, else the one committed at HEAD, else nothing."""
    if repo.work_tree and Path(repo.work_tree, path).is_file():
        data = Path(repo.work_tree, path).read_bytes()
    else:
        data = repo.attempt("cat-file", "blob", f"HEAD:{path}").output
    return data.decode("utf-8-sig", errors="replace")
