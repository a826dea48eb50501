"""Find the commits that may be copies of a commit. Only their lines can confirm it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from git_kaizen.git.commits import Commit
from git_kaizen.history.message import parse_message

_AuthorAndDate = tuple[str, int]


class PossibleCopies:
    """A rebase, a cherry-pick and an amend keep a commit's author and the author's date."""

    def __init__(self, commits: Iterable[Commit]) -> None:
        self._groups: defaultdict[_AuthorAndDate, list[Commit]] = defaultdict(list)
        for commit in commits:
            if len(commit.parents) == 1:
                self._groups[_author_and_date(commit)].append(commit)
        self._by_title = cache(self._split_by_title)

    def of(self, commit: Commit) -> list[Commit]:
        """They include the commit itself. A script may have given very many commits one date."""
        return self._groups.get(_author_and_date(commit), [])

    def with_title_of(self, commit: Commit) -> list[Commit]:
        """Those that also keep its subject, but for what a host adds to it."""
        return self._by_title(_author_and_date(commit)).get(_title(commit), [])

    def _split_by_title(self, key: _AuthorAndDate) -> dict[str, list[Commit]]:
        by_title = defaultdict(list)
        for commit in self._groups.get(key, ()):
            by_title[_title(commit)].append(commit)
        return by_title


def _author_and_date(commit: Commit) -> _AuthorAndDate:
    return commit.author_email, commit.author_time


def _title(commit: Commit) -> str:
    return parse_message(commit.message).subject.title
