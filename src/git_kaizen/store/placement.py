"""Choosing the commit whose note gets a record that claims no commit."""

from __future__ import annotations

from git_kaizen.git.repository import Repository
from git_kaizen.store.append import head_or_empty
from git_kaizen.store.claims import claims_on

_COMMITS_SEARCHED = 200


def newest_commit(repo: Repository, session_id: str | None) -> str:
    """The session's newest commit among the latest of the local branches; else HEAD."""
    if session_id:
        latest = (f"--max-count={_COMMITS_SEARCHED}", "--ignore-missing", "HEAD", "--branches")
        commits = repo.attempt("rev-list", *latest, "--").output.decode().split()
        for commit, claims in claims_on(repo, commits).items():
            if any(claim.text("session_id") == session_id for claim in claims):
                return commit
    return head_or_empty(repo)
