"""Recognise a merge whose second parent is the shared branch.

Whoever pulls with a merge and then pushes makes their own commits the first parents. The shared
branch's commits would then seem to have reached it only with that merge.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from git_kaizen.git.commits import Commit

_DEFAULT_BRANCHES = ("main", "master")
_SHARED_BRANCH = re.compile(r"main|master|trunk|dev|develop|unstable|next|(release|stable)\b.*")
# Git's own subjects. It leaves out "into" on the default branch.
_MERGE = re.compile(
    r"Merge (?:branch '(?P<local>[^']+)'(?P<url> of \S+)?"
    r"|remote(?:-tracking)? branch '(?:refs/remotes/)?[^'/]+/(?P<remote>[^']+)')"
    r"(?: into '?(?P<into>[^'\s]+))?"
)
# What only a shared branch has: a host's squash, or the merge of somebody's topic.
_ACCEPTED_WORK = re.compile(r"Merge (?!remote|branch '[^']+' of )|.*\(#\d+\)$", re.MULTILINE)
_MOST_OWN_COMMITS = 100


def says_it_pulls(commit: Commit) -> bool:
    """Whether its subject is git's for a merge of the shared branch."""
    if len(commit.parents) != 2 or not (found := _MERGE.match(commit.message)):
        return False
    merged, into = found["local"] or found["remote"], found["into"]
    if into is None:
        return merged in _DEFAULT_BRANCHES and bool(found["url"] or found["remote"])
    is_update = bool(_SHARED_BRANCH.fullmatch(merged)) and not _SHARED_BRANCH.fullmatch(into)
    return merged == into or is_update


def is_pull(
    merge: Commit, by_id: Mapping[str, Commit], descends: Callable[[str, str], bool]
) -> bool:
    """Whether the first parent's side looks like one person's unpublished work.

    A maintainer who takes a fork's `master`, or another project's, writes the same subject.
    """
    own, shared = merge.parents
    may_be_fork = " of " in merge.subject
    for _ in range(_MOST_OWN_COMMITS):
        if own not in by_id or shared not in by_id:
            return False
        if descends(shared, own):
            return True
        commit = by_id[own]
        if not commit.parents or (may_be_fork and _ACCEPTED_WORK.match(commit.subject)):
            return False
        own = commit.parents[0]
    return False
