"""What happens in a worktree while a session that may commit without hooks is at work.

Such a session takes the commits that nobody else accounts for. So it needs to know which commits
ran the hooks, and whether another such session worked there at the same time.

A watch is a hook state file: the session's process id or 0, and the time until which it may
commit. The prepare-commit-msg shim appends where HEAD was, and rivals append a word.
"""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from git_kaizen.capture import hook_state
from git_kaizen.git.hashes import file_name
from git_kaizen.git.repository import Repository

_RIVAL = "rival"


class Watched(NamedTuple):
    """`hooked` holds where HEAD was before each commit that ran the hooks."""

    hooked: set[str]
    had_rival: bool


class Watch:
    """Only watches of one `kind` are rivals: a `run` may well contain an agent's shell commands."""

    def __init__(self, repo: Repository, kind: str, session_id: str, pid: int = 0) -> None:
        self._repo, self._pid = repo, pid
        self._prefix = f"{hook_state.WATCH}{kind}-"
        self._own_prefix = self._prefix + file_name(session_id)
        self._name = f"{self._own_prefix}-{pid}"

    def start(self, commits_for: float, outer: str = "") -> None:
        """The session may commit for so many seconds. The `outer` one started it, and waits."""
        repo = self._repo
        hook_state.write(repo, self._name, [str(self._pid), str(time.time() + commits_for)])
        for other in hook_state.names(repo, self._prefix):
            if not other.startswith((self._own_prefix, self._prefix + file_name(outer))):
                if commits_for:
                    hook_state.write(repo, other, [_RIVAL], append=True)
                if self._may_commit(other):
                    hook_state.write(repo, self._name, [_RIVAL], append=True)

    def stop(self) -> Watched:
        words = set(hook_state.take(self._repo, self._name)[2:])
        return Watched(words - {_RIVAL}, _RIVAL in words)

    def _may_commit(self, name: str) -> bool:
        try:
            pid, until = hook_state.read(self._repo, name)[:2]
            if int(pid):
                os.kill(int(pid), 0)
            return time.time() < float(until)
        except PermissionError:
            return True  # It is another user's process.
        except ProcessLookupError:
            hook_state.take(self._repo, name)
        except ValueError:
            pass  # It has just stopped, or is starting and will find this watch.
        return False
