"""The files of a commit, by the paths that a user types."""

from __future__ import annotations

import os
from collections.abc import Sequence

from git_kaizen.errors import BadInput
from git_kaizen.git.process import failure
from git_kaizen.git.repository import Repository

_LITERAL = {"GIT_LITERAL_PATHSPECS": "1", "GIT_NO_REPLACE_OBJECTS": "1"}


def path_from_top(repo: Repository, typed: str) -> str:
    """As git does, take a path from the current folder if that is in the work tree."""
    top = os.path.realpath(repo.work_tree or repo.git_dir)
    here = os.getcwd()
    start = here if repo.work_tree and os.path.commonpath([top, here]) == top else top
    path = os.path.normpath(os.path.join(start, typed))
    if os.path.commonpath([top, path]) != top:
        # The work tree may have been reached through a symbolic link.
        path = os.path.realpath(path)
    if os.path.commonpath([top, path]) != top:
        raise BadInput(f"{typed} is outside the repository", hint=f"name a path under {top}")
    return os.path.relpath(path, top)


def files_under(repo: Repository, commit: str, path: str) -> dict[str, str]:
    """Path to blob id, for a file or all in a folder. A submodule is no file."""
    listing = repo.run("ls-tree", "-r", "-z", "--full-tree", commit, "--", path, env=_LITERAL)
    entries = (os.fsdecode(row).split("\t", 1) for row in listing.split(b"\0")[:-1])
    return {name: entry.split()[2] for entry, name in entries if entry.split()[1] == "blob"}


def has_uncommitted_changes(repo: Repository, path: str) -> bool:
    if not repo.work_tree or not os.path.lexists(os.path.join(repo.work_tree, path)):
        return False
    return repo.attempt("diff", "--quiet", "HEAD", "--", path, env=_LITERAL).status == 1


def ignored_paths(repo: Repository, paths: Sequence[str]) -> set[str]:
    """Those of these paths from the top that git ignores. It ignores no tracked file."""
    if not paths:
        return set()
    found = repo.attempt("check-ignore", "--stdin", "-z", stdin=os.fsencode("\0".join(paths)))
    if found.status > 1:
        raise failure("check-ignore", found.errors)
    return set(os.fsdecode(found.output).split("\0")[:-1])
