"""Which earlier session a command resumes or forks. No tool says so in its output or its hooks."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from git_kaizen.agents.known import AGENTS
from git_kaizen.ancestors import ancestors
from git_kaizen.capture import hook_state
from git_kaizen.capture.identity import session_file
from git_kaizen.git.repository import Repository
from git_kaizen.usage.command import words_of

# A script may pass its words on to any agent, so every agent's words count in every command.
_FORKING = {word for agent in AGENTS.values() for word in agent.resuming.fork}
_BY_ID = {word for agent in AGENTS.values() for word in agent.resuming.by_id} | _FORKING


class Continuation(NamedTuple):
    """`session_id` is the tool's own. Unless `may_fork`, the tool goes on under that id."""

    session_id: str
    may_fork: bool


def continuation(
    repo: Repository, command: Sequence[str], is_known: Callable[[str], bool]
) -> Continuation | None:
    """Only a known id is taken from the command, so none of its other text can reach a record."""
    words = words_of(command)
    if _BY_ID.intersection(words) and (named := next(filter(is_known, words), None)):
        return Continuation(named, may_fork=True)
    if _asks_for_latest(words) and (latest := _latest_session(repo)):
        return Continuation(latest, may_fork=bool(_FORKING.intersection(words)))
    return None


def parent_of_fork(repo: Repository) -> str | None:
    """For a hook: the session that its agent was told to fork, else the worktree's latest."""

    def is_known(word: str) -> bool:
        return any(os.path.exists(session_file(repo, word, end)) for end in ("json", "labels"))

    for _, command in ancestors():
        if _FORKING.intersection(command) and (found := continuation(repo, command, is_known)):
            return found.session_id
    return _latest_session(repo)


def note_latest_session(repo: Repository, session_id: str) -> None:
    hook_state.write(repo, hook_state.LATEST_SESSION, [session_id])


def _asks_for_latest(words: Sequence[str]) -> bool:
    """Other programs have short options such as `-c` too, so those need the agent's name."""
    programs = set(map(os.path.basename, words))
    return any(
        option in words and (option.startswith("--") or name in programs)
        for name, agent in AGENTS.items()
        for option in agent.resuming.latest
    )


def _latest_session(repo: Repository) -> str | None:
    return " ".join(hook_state.read(repo, hook_state.LATEST_SESSION)) or None
