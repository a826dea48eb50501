"""Files such as `.mailmap`, which a repository keeps for git."""

from __future__ import annotations

from pathlib import Path

from git_kaizen.git.repository import Repository
from git_kaizen.text import MAX_TEXT_BYTES, check_size, read_bytes


def read_kept_file(repo: Repository, path: str) -> str:
    """The work tree's file, else the one committed at HEAD, else nothing.

    Git takes these files in any encoding, so a stray byte is no error.
    """
    if repo.work_tree and Path(repo.work_tree, path).is_file():
        data = read_bytes(Path(repo.work_tree, path))
    elif size := repo.attempt("cat-file", "-s", f"HEAD:{path}").output:
        check_size(int(size), path, MAX_TEXT_BYTES)
        data = repo.attempt("cat-file", "blob", f"HEAD:{path}").output
    else:
        return ""
    return data.decode("utf-8-sig", errors="replace")
