"""Files whose changes a branch threw away while merging, as `git merge -s ours` does."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.patches import Request, list_entries
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox


class DroppedFiles(NamedTuple):
    """The merge kept one parent's version of these files, and so lost the changes of `commits`."""

    merge: str
    losing_parent: str
    paths: list[str]
    commits: list[str]


def dropped_files(
    repo: Repository, base: str, tip: str, merges: Sequence[Commit], explained: Container[str]
) -> Iterator[DroppedFiles]:
    """Among the files that merging `tip` would change on `base`, but for the `explained` ones."""
    suspects = (
        {path for path in _changed(repo, base, tip) if path not in explained} if merges else ()
    )
    if not suspects:
        return
    with Sandbox(repo) as sandbox:
        # The requests are answered under the merge's id, so each parent needs a round of its own.
        rounds = [
            list_entries(sandbox, [Request.of_commit(m.oid, m.parents[n:]) for m in merges])
            for n in (0, 1)
        ]
    lost = defaultdict(list)
    for merge in merges:
        changed = [{os.fsdecode(entry.path) for entry in r.get(merge.oid, ())} for r in rounds]
        for n in (0, 1) if len(merge.parents) == 2 else ():
            for path in sorted((changed[n] - changed[1 - n]) & suspects):
                lost[merge.oid, merge.parents[n], merge.parents[1 - n]].append(path)
    for (oid, losing, kept), paths in lost.items():
        # If the losing side has not changed a file, the merge only took the other side's change.
        listed = [losing, f"^{kept}", "--", *(f":(top,literal){path}" for path in paths)]
        if commits := read_commits(repo, listed, "--no-merges"):
            yield DroppedFiles(oid, losing, paths, [commit.oid for commit in commits])


def _changed(repo: Repository, base: str, tip: str) -> list[str]:
    """Without renamed files: a merge moves the new files of a folder that has moved."""
    fork = repo.attempt("merge-base", base, tip).output.decode().strip()
    options = ("-r", "-z", "-M", "--name-only", "--diff-filter=AMD")
    listing = repo.attempt("diff-tree", *options, fork, tip).output if fork else b""
    return [os.fsdecode(path) for path in listing.split(b"\0")[:-1]]
