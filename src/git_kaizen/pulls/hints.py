"""Which commits may hold a pull request's work, going by their messages, authors and dates.

A hint says where to look. It proves nothing until the lines agree.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from git_kaizen.git.commits import Commit
from git_kaizen.history.message import parse_message


class Hints:
    def __init__(self, commits: Iterable[Commit]) -> None:
        # The pull request that the host says it merged with a commit.
        self.merged_number: dict[str, int] = {}
        self._merges: defaultdict[int, list[Commit]] = defaultdict(list)
        self._by_authorship: defaultdict[tuple[str, int, str], list[Commit]] = defaultdict(list)
        for commit in commits:
            if (number := parse_message(commit.message).pull_request) is not None:
                self.merged_number[commit.oid] = number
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
    message = parse_message(commit.message)
    return number == message.pull_request or ("number", str(number), False) in message.mentions


def _authorship(commit: Commit) -> tuple[str, int, str]:
    """What a rebase keeps. Of the subject only the start, since people append a number."""
    return commit.author_email, commit.author_time, commit.message[:12].partition("\n")[0]
