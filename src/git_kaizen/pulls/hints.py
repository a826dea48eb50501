"""Which commits may hold a pull request's work, going by their messages, authors and dates.

A hint says where to look. It proves nothing until the lines agree.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from git_kaizen.git.commits import Commit

_NUMBER = r"([0-9]{1,9})"
# Where hosts write the number. A backport's subject ends with two, and the last is its own.
_IN_SUBJECT = re.compile(rf"^(?:Merge pull|Pull) request #{_NUMBER}\b|\([#!]{_NUMBER}\)$")
_IN_BODY = re.compile(
    rf"\n(?:See merge request \S*!|(?:Reviewed-on|PR-URL): \S+/pulls?/){_NUMBER}\s*$", re.MULTILINE
)
_ANYWHERE = re.compile(rf"(?:[#!]|/pulls?/|/merge_requests/){_NUMBER}\b")


class Hints:
    def __init__(self, commits: Iterable[Commit]) -> None:
        # The pull request that the host says it merged with a commit.
        self.merged_number: dict[str, int] = {}
        self._merges: defaultdict[int, list[Commit]] = defaultdict(list)
        self._by_authorship: defaultdict[tuple[str, int, str], list[Commit]] = defaultdict(list)
        for commit in commits:
            if found := _IN_SUBJECT.search(commit.subject) or _IN_BODY.search(commit.message):
                number = self.merged_number[commit.oid] = int(found[found.lastindex or 0])
                self._merges[number].append(commit)
            if len(commit.parents) == 1:
                self._by_authorship[_authorship(commit)].append(commit)

    def merges(self, number: int) -> list[Commit]:
        """The merges and squashes that bear a number, on any branch."""
        return self._merges.get(number, [])

    def copies(self, commits: Iterable[Commit]) -> list[Commit]:
        """The same commits, rebased or cherry-picked."""
        given = {commit.oid: commit for commit in commits}
        keys = dict.fromkeys(map(_authorship, given.values()))
        return [c for key in keys for c in self._by_authorship.get(key, ()) if c.oid not in given]


def mentions(commit: Commit, number: int) -> bool:
    return str(number) in _ANYWHERE.findall(commit.message)


def _authorship(commit: Commit) -> tuple[str, int, str]:
    """What a rebase keeps. Of the subject only the start, since people append a number."""
    return commit.author_email, commit.author_time, commit.message[:12].partition("\n")[0]
