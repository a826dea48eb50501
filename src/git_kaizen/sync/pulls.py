"""Fetching the heads of pull requests into refs of our own."""

from __future__ import annotations

from dataclasses import dataclass

from git_kaizen.git.pull_refs import FETCHED_HEADS, refspecs
from git_kaizen.git.transport import Connection


@dataclass(frozen=True)
class FetchedPulls:
    """How many heads this clone now keeps from the remote, and how many are new or have moved."""

    heads: int
    changed: int


def fetch_pulls(connection: Connection) -> FetchedPulls:
    """A head that the host has deleted stays: GitLab drops each soon after it is closed."""
    folder = f"{FETCHED_HEADS}/{connection.remote}"
    before = connection.repo.refs(folder)
    connection.fetch_without_pruning(refspecs(connection.remote))
    after = connection.repo.refs(folder)
    return FetchedPulls(len(after), len(after.items() - before.items()))
