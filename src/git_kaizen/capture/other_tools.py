"""Finding the commits that a tool other than git, such as jj, has made during a session."""

from __future__ import annotations

import os
import time
from functools import cached_property

from git_kaizen.git.commits import Commit, read_commits
from git_kaizen.git.reflog import count_moves
from git_kaizen.git.repository import Repository

# The first words of git's own reflog entries: those that may bring a commit, and the others.
_COMMITTING = (
    "am",
    "cherry-pick",
    "commit",
    "fetch",
    "initial",
    "merge",
    "pull",
    "rebase",
    "revert",
)
_MOVING = ("branch", "checkout", "clone", "reset")
_MAX_EARLIER_COMMITS = 5000


def is_by_other_tool(reflog_subject: str) -> bool:
    return _command(reflog_subject) not in (*_COMMITTING, *_MOVING)


class Snapshot:
    """A worktree as a session found it. Ask its questions only after the session has ended."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._time = int(time.time())
        self._tips = {*repo.refs().values(), *filter(None, [repo.find_commit("HEAD")])}
        self._moves = count_moves(repo)

    def moves_since(self) -> int:
        return count_moves(self._repo) - self._moves

    def new_commits(self, tip: str) -> list[Commit]:
        """The commits up to `tip` that another tool has made here since, oldest first."""
        old = [f"^{oid}" for oid in (*self._tips, *self._fetched)]
        new = read_commits(self._repo, [tip, *old], "--no-merges", "--reverse", "--topo-order")
        earliest = 0 if "GIT_COMMITTER_DATE" in os.environ else self._time
        return [c for c in new if c.time >= earliest and c.oid not in self._made_by_git]

    def earlier_versions(self, commit: Commit) -> list[str]:
        """The commits that it may be a rewrite of: a rewrite keeps the author and the date."""
        author = commit.author_time, commit.author_email
        # Those without a message are jj's snapshots of the files, which nobody has committed.
        return [
            c.oid for c in self._earlier if (c.author_time, c.author_email) == author and c.subject
        ]

    @cached_property
    def _earlier(self) -> list[Commit]:
        tips = [*self._tips, *self._made_by_git, *self._fetched]
        return read_commits(self._repo, tips, f"-{_MAX_EARLIER_COMMITS}", "--no-merges")

    @cached_property
    def _made_by_git(self) -> set[str]:
        entries = self._reflog("HEAD", "--branches")
        return {oid for oid, subject in entries if _command(subject) in _COMMITTING}

    @cached_property
    def _fetched(self) -> set[str]:
        entries = self._reflog("--remotes")
        tips = {oid for oid, _ in entries} | set(self._repo.refs("refs/remotes").values())
        tips.update(filter(None, [self._repo.find_commit("FETCH_HEAD")]))
        return tips - {oid for oid, subject in entries if subject == "update by push"}

    def _reflog(self, *refs: str) -> list[tuple[str, str]]:
        log = self._repo.attempt("log", "-g", "--no-show-signature", "--format=%H %gs", *refs, "--")
        rows = (
            line.partition(" ") for line in log.output.decode(errors="replace").split("\n")[:-1]
        )
        return [(oid, subject) for oid, _, subject in rows]


def _command(reflog_subject: str) -> str:
    return reflog_subject.lower().replace(":", " ").partition(" ")[0]
