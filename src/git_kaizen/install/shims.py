"""Writing and removing a clone's shims, with the agents that its config adds."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from git_kaizen.agents.table import AgentTable, agent_table
from git_kaizen.capture import hook_state
from git_kaizen.capture.identity import SESSIONS
from git_kaizen.capture.installed import COLUMNS, CONFIGURED_MARKS
from git_kaizen.capture.shims import shim_contents, shim_folder
from git_kaizen.config import CONFIG_PATH, Config
from git_kaizen.errors import BadInput
from git_kaizen.git.repository import Repository
from git_kaizen.git.settings import load_config
from git_kaizen.store.spool import make_folder, write_atomically

_SECRET_WORDS = ("TOKEN", "SECRET", "PASSWORD", "KEY", "CREDENTIAL")


def shim_call(name: str) -> str:
    """Shell words that run a shim from anywhere in a clone, and do nothing where it is absent."""
    path = f'"$(git rev-parse --git-common-dir 2>/dev/null)/kaizen/hooks/{name}"'
    return f'k={path}; test ! -r "$k" || sh "$k"'


def outdated_shims(repo: Repository) -> dict[Path, bytes]:
    """The files that differ from what this installation and today's config would write."""
    table = agent_table(load_config(repo))
    wanted = shim_contents(repo, table)
    wanted[Path(repo.state_dir, CONFIGURED_MARKS)] = os.fsencode(_configured_marks(table))
    return {p: data for p, data in wanted.items() if not p.is_file() or p.read_bytes() != data}


def write_shims(repo: Repository) -> None:
    for path, data in outdated_shims(repo).items():
        make_folder(repo, str(path.parent))
        write_atomically(str(path), data)


def remove_shims(repo: Repository) -> None:
    for folder in (shim_folder(repo), Path(repo.state_dir, SESSIONS)):
        if folder.exists():
            shutil.rmtree(folder)
    common = Path(repo.common_dir)
    for git_dir in (common, *common.glob("worktrees/*/")):
        for path in git_dir.glob(f"{hook_state.PREFIX}*"):
            if path.is_file():
                path.unlink(missing_ok=True)


def _configured_marks(table: AgentTable) -> str:
    built_in = agent_table(Config())
    marks = [
        (name, column, value)
        for name, row in table.items()
        for column in COLUMNS
        for value in row[column]
        if value not in built_in.get(name, {}).get(column, ())
    ]
    for name, column, value in marks:
        if column == "session_variables" and any(word in value.upper() for word in _SECRET_WORDS):
            raise BadInput(
                f"{CONFIG_PATH}: agent {name!r} would publish ${value} as its session id",
                hint="that name suggests a secret; copy the id to a variable of another name",
            )
    return "".join("\t".join(mark) + "\n" for mark in marks)
