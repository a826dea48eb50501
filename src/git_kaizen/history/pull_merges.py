"""Recognise a merge whose second parent is the shared branch.

Whoever pulls with a merge and then pushes makes their own commits the first parents. The shared
branch's commits would then seem to have reached it only with that merge.
"""

from __future__ import annotations

import re

from git_kaizen.git.commits import Commit

_DEFAULT_BRANCHES = ("main", "master")
_SHARED_BRANCH = re.compile(r"main|master|trunk|dev|develop|unstable|next|(release|stable)\b.*")
# Git's own subjects. It leaves out "into" on the default branch.
_MERGE = re.compile(
    r"Merge (?:branch '(?P<local>[^']+)'(?P<url> of \S+)?"
    r"|remote(?:-tracking)? branch '(?:refs/remotes/)?[^'/]+/(?P<remote>[^']+)')"
    r"(?: into '?(?P<into>[^'\s]+))?"
)


def with_shared_parent_first(commit: Commit) -> Commit:
    if len(commit.parents) == 2 and _merges_shared_branch(commit.message):
        return commit._replace(parents=commit.parents[::-1])
    return commit


def _merges_shared_branch(message: str) -> bool:
    if not (found := _MERGE.match(message)):
        return False
    merged, into = found["local"] or found["remote"], found["into"]
    if into is None:
        return merged in _DEFAULT_BRANCHES and bool(found["url"] or found["remote"])
    is_update = bool(_SHARED_BRANCH.fullmatch(merged)) and not _SHARED_BRANCH.fullmatch(into)
    return merged == into or is_update
