"""The briefs that a session-start hook hands over, with their settings and their trial.

The hook reads only these small files. `git kaizen memory refresh` makes them from the history.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from git_kaizen.git.hashes import digest
from git_kaizen.git.repository import Repository
from git_kaizen.store.spool import make_folder, write_atomically

MOST_CHARACTERS = 2500
# How much text that others wrote a brief may hold.
QUOTES = ("none", "paths", "all")
# A plan with these arms is a trial of the brief.
LABEL, SHOWN, WITHHELD = "brief", "shown", "withheld"
TRIAL_ARMS = {"treatment": {LABEL: SHOWN}, "control": {LABEL: WITHHELD}}
# The name of any agent that the history does not know, as its own shell would spell it.
NEW_AGENT = "$KAIZEN_AGENT"

_SETTINGS, _SAVED, _TRIAL, _REFRESHED = "settings.json", "saved.json", "trial.json", "refreshed"
_REFRESH_AFTER_SECONDS = 3600


class Block(NamedTuple):
    """A part of a brief, and the paths that it speaks of."""

    text: str
    paths: Sequence[str] = ()


# By one of QUOTES, then by agent.
Briefs = Mapping[str, Mapping[str, Sequence[Block]]]


def brief_settings(repo: Repository) -> dict[str, str]:
    """The tools whose hooks hand over a brief, each with one of QUOTES."""
    return {tool: quote for tool, quote in _read(repo, _SETTINGS).items() if quote in QUOTES}


def save_settings(repo: Repository, settings: Mapping[str, str]) -> None:
    if settings:
        make_folder(repo, str(_folder(repo)))
        _write(repo, _SETTINGS, settings)
    elif _folder(repo).exists():
        shutil.rmtree(_folder(repo))


def save_briefs(repo: Repository, briefs: Briefs) -> None:
    _write(repo, _SAVED, briefs)
    _write(repo, _REFRESHED, {})


def save_trial(repo: Repository, ends: float | None) -> None:
    """Until when new sessions are put into the arms of a trial."""
    _write(repo, _TRIAL, {"ends": ends})


def trial_is_open(repo: Repository) -> bool:
    ends = _read(repo, _TRIAL).get("ends")
    return isinstance(ends, int | float) and time.time() <= ends


def arm_of_session(session_id: str) -> str:
    """The same in every clone, and for half of all ids."""
    seed = f"{LABEL}:{session_id}".encode(errors="backslashreplace")
    return list(TRIAL_ARMS)[digest("sha256", seed)[0] % 2]


def saved_brief(repo: Repository, agent: str, quote: str) -> str | None:
    """Without the parts about paths that this worktree lacks. None if it is missing or broken."""
    top = repo.work_tree or repo.git_dir
    try:
        briefs = _read(repo, _SAVED)[quote]
        text = "\n".join(
            text
            for text, paths in briefs.get(agent) or briefs[NEW_AGENT]
            if all(os.path.lexists(os.path.join(top, path)) for path in paths)
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        return None
    return text if 0 < len(text) <= MOST_CHARACTERS else None


def refresh_in_background(repo: Repository) -> None:
    """At most once an hour, also if it fails. The new briefs serve the sessions after this one."""
    with suppress(OSError):
        if 0 <= time.time() - (_folder(repo) / _REFRESHED).stat().st_mtime < _REFRESH_AFTER_SECONDS:
            return
    import subprocess

    _write(repo, _REFRESHED, {})
    # Without -P, Python would import the project's own files in place of our libraries.
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "git_kaizen", "memory", "refresh"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    os.setpriority(os.PRIO_PROCESS, child.pid, 19)


def _folder(repo: Repository) -> Path:
    return Path(repo.state_dir, "briefs")


def _read(repo: Repository, name: str) -> dict[str, Any]:
    try:
        content = json.loads((_folder(repo) / name).read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def _write(repo: Repository, name: str, content: Mapping[str, Any]) -> None:
    """Nothing is written unless briefs are on; `uninstall` may have run during a refresh."""
    with suppress(FileNotFoundError):
        write_atomically(str(_folder(repo) / name), json.dumps(content).encode())
