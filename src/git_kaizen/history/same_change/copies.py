"""Find the commits that may be copies of a commit. Only their lines can confirm it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from git_kaizen.git.commits import Commit

# People reword the rest of a subject, and hosts append a number.
_SUBJECT_START = 12


class PossibleCopies:
    """A rebase, a cherry-pick and an amend keep a commit's author and the author's date."""

    def __init__(self, commits: Iterable[Commit]) -> None:
        self._groups: defaultdict[tuple[str, int], list[Commit]] = defaultdict(list)
        for commit in commits:
            if len(commit.parents) == 1:
                self._groups[commit.author_email, commit.author_time].append(commit)

    def of(self, commit: Commit) -> list[Commit]:
        """They include the commit itself. A script may have given very many commits one date."""
        return self._groups.get((commit.author_email, commit.author_time), [])

    def with_subject_of(self, commit: Commit) -> list[Commit]:
        return [other for other in self.of(commit) if other.subject == commit.subject]

    def with_subjects_like(self, commits: Collection[Commit]) -> list[Commit]:
        """For any of the commits, the others whose subject starts alike."""
        given, keys = {commit.oid for commit in commits}, set(map(_key, commits))
        groups = {_key(commit)[:2]: self.of(commit) for commit in commits}.values()
        return [c for group in groups for c in group if c.oid not in given and _key(c) in keys]


def _key(commit: Commit) -> tuple[str, int, str]:
    start = commit.message[:_SUBJECT_START].partition("\n")[0]
    return commit.author_email, commit.author_time, start
