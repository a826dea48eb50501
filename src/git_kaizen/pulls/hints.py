"""Which commits may hold a pull request's work, going by their messages, authors and dates.

A hint says where to look. It proves nothing until the lines agree.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from git_kaizen.git.commits import Commit
from git_kaizen.history.message import parse_message
from git_kaizen.history.same_change.copies import PossibleCopies


class Hints:
    def __init__(self, commits: Collection[Commit]) -> None:
        # The pull request that the host says it merged with a commit.
        self.merged_number: dict[str, int] = {}
        self._merges: defaultdict[int, list[Commit]] = defaultdict(list)
        self._copies = PossibleCopies(commits)
        for commit in commits:
            if (number := parse_message(commit.message).pull_request) is not None:
                self.merged_number[commit.oid] = number
                self._merges[number].append(commit)

    def merges(self, number: int) -> list[Commit]:
        """The merges and squashes that bear a number, on any branch."""
        return self._merges.get(number, [])

    def copies(self, commits: Iterable[Commit]) -> list[Commit]:
        """The same commits, rebased or cherry-picked."""
        given = {commit.oid: commit for commit in commits}
        alike = (c for commit in given.values() for c in self._copies.with_title_of(commit))
        return [commit for commit in dict.fromkeys(alike) if commit.oid not in given]
