"""What a merge's subject tells about the branches that it joins.

Whoever pulls with a merge and then pushes makes their own commits the first parents. The shared
branch's commits would then seem to have reached it only with that merge.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from git_kaizen.git.commits import Commit
from git_kaizen.history.message import parse_message

_DEFAULT_BRANCHES = ("main", "master")
_SHARED_BRANCH = re.compile(
    r"main|master|trunk|dev|develop(?:ment)?|unstable|next|staging|integration|beta|canary|nightly"
    r"|production|(?:release|stable)\b.*"
)
# Git's own subjects. It leaves out "into" on the default branch.
_MERGE = re.compile(
    r"Merge (?:branch '(?P<local>[^']+)'(?P<url> of \S+)?"
    r"|remote(?:-tracking)? branch '(?:refs/remotes/)?[^'/]+/(?P<remote>[^']+)')"
    r"(?: into '?(?P<into>[^'\s]+))?"
)
# GitHub's subject has the owner before the name. A fork's default branch is somebody's topic.
_HOSTED_MERGE = re.compile(
    r"Merge pull request #\d+ from [^/\s]+/(?!main$|master$)(\S+)|Merged? (?:in )?(\S+) (?:into|\()"
)
_TOPIC_MERGE = re.compile(r"Merge (?!remote|branch '[^']+' of )")
_MOST_OWN_COMMITS = 100


def merged_branch(merge: Commit, is_pull: bool) -> str:
    """The name of its second parent's branch, or nothing. A pull's parents have been swapped."""
    if found := _MERGE.match(merge.message):
        return (is_pull and found["into"]) or found["local"] or found["remote"]
    hosted = _HOSTED_MERGE.match(merge.subject)
    return hosted[1] or hosted[2] if hosted else ""


def is_shared_branch(name: str) -> bool:
    return bool(_SHARED_BRANCH.fullmatch(name.lower()))


def says_it_pulls(commit: Commit) -> bool:
    """Whether its subject is git's for a merge of the shared branch."""
    if len(commit.parents) != 2 or not (found := _MERGE.match(commit.message)):
        return False
    merged, into = found["local"] or found["remote"], found["into"]
    if into is None:
        return merged in _DEFAULT_BRANCHES and bool(found["url"] or found["remote"])
    is_update = is_shared_branch(merged) and not is_shared_branch(into)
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
        if not commit.parents or (may_be_fork and _is_accepted_work(commit)):
            return False
        own = commit.parents[0]
    return False


def _is_accepted_work(commit: Commit) -> bool:
    """What only a shared branch has: a host's squash, or the merge of somebody's topic."""
    is_squash = parse_message(commit.message).subject.pull_request is not None
    return is_squash or bool(_TOPIC_MERGE.match(commit.subject))
