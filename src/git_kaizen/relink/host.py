"""Fetching the commits that the search for rewrites needs. No ref of the clone changes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from git_kaizen.errors import GitError
from git_kaizen.git.branches import USUAL_TRUNKS
from git_kaizen.git.promisor import object_sizes
from git_kaizen.git.transport import Connection
from git_kaizen.history.message import parse_message

MAX_FETCHED_REFS = 300
# Where GitHub, Gitea, GitLab, Bitbucket Server and Gerrit keep the branches under review.
_REVIEW = re.compile(
    r"refs/(?:(?:pull|merge-requests|pull-requests)/(\d{1,9})/(?:head|from)"
    r"|changes/\d\d/(\d{1,9})/\d+)"
)


class Host:
    """The remote that may have rewritten commits. A failed request becomes one of `warnings`."""

    def __init__(self, connection: Connection, *, partial_clone: bool) -> None:
        self._connection, self.remote = connection, connection.remote
        self._partial_clone = partial_clone
        self.warnings: list[str] = []

    def fetch_trunk(self) -> str | None:
        """The tip of the default branch, which the user may not have fetched yet."""
        names = ("HEAD", *(f"refs/heads/{name}" for name in USUAL_TRUNKS))
        trunk = next((self._refs[name] for name in names if name in self._refs), None)
        return trunk if trunk and self._fetch_commits({trunk}) else None

    def fetch_branches(self, known: Collection[str], *, fetch_all: bool) -> dict[str, str]:
        """Fetch the branches that the `known` refs track, and list all whose tips are present."""
        tips = {name: oid for name, oid in self._refs.items() if name.startswith("refs/heads/")}
        present = set(object_sizes(self._connection.repo, set(tips.values())))
        tracked = {ref.replace(f"refs/remotes/{self.remote}/", "refs/heads/", 1) for ref in known}
        wanted = {oid for name, oid in tips.items() if fetch_all or name in tracked} - present
        present |= self._fetch_commits(set(sorted(wanted)[:MAX_FETCHED_REFS]))
        return {f"{self.remote}:{name}": oid for name, oid in tips.items() if oid in present}

    def fetch_reviews(self, lost: Collection[str], messages: Iterable[str]) -> set[str]:
        """Fetch the reviews that `messages` name, and the newest others if commits are `lost`."""
        named = {number for message in messages for number in parse_message(message).numbers}
        reviews = [
            (int(found[1] or found[2]), oid)
            for name, oid in self._refs.items()
            if (found := _REVIEW.fullmatch(name))
        ]
        reviews.sort(key=lambda review: (review[0] in named, review[0]), reverse=True)
        tips = [oid for number, oid in reviews if lost or number in named]
        exact = {oid for oid in self._refs.values() if oid in lost}
        return self._fetch_commits({*exact, *tips[:MAX_FETCHED_REFS]})

    def fetch_contents(self, ids: Collection[str]) -> None:
        """Trees and blobs that a partial clone lacks, in one request."""
        if self._partial_clone:
            try:
                self._connection.fetch_promised(ids)
            except GitError as error:
                self._warn(error)

    @cached_property
    def _refs(self) -> dict[str, str]:
        try:
            return self._connection.list_refs()
        except GitError as error:
            self._warn(error)
            return {}

    def _fetch_commits(self, ids: set[str]) -> set[str]:
        try:
            self._connection.fetch_commits(ids - object_sizes(self._connection.repo, ids).keys())
        except GitError as error:
            self._warn(error)
            return set()
        return ids

    def _warn(self, error: GitError) -> None:
        self.warnings.append(f"some rewritten commits may not be relinked: {error}")
