"""Which sessions made this branch?"""

from __future__ import annotations

from git_kaizen.git.repository import Repository


def sessions_in_history(repo: Repository) -> set[str]:
    """The ids of all that have a commit in HEAD's history."""
    if repo.find_commit("HEAD") is None:
        return set()
    # `metrics record` loads this module, and must start quickly.
    from git_kaizen.metrics.analysis import analyse
    from git_kaizen.metrics.window import Query

    sessions = analyse(repo, Query(since=None), pulls=False).sessions
    return {session.id for session in sessions if session.work}
