"""The shims of `hooks/`, compiled with what they need to know about this installation."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from pathlib import Path

from git_kaizen.agents.builtin import AGENTS
from git_kaizen.agents.table import Table, agent_table
from git_kaizen.capture import hook_state
from git_kaizen.capture.identity import CONFIGURED_MARKS, OWN_VARIABLES, SESSIONS
from git_kaizen.config import CONFIG_PATH
from git_kaizen.errors import BadInput
from git_kaizen.git.repository import Repository
from git_kaizen.git.settings import load_config
from git_kaizen.store.spool import make_folder, write_atomically

GIT_HOOKS = ("prepare-commit-msg", "post-commit", "post-rewrite", "pre-push")
_SHIMS = (*GIT_HOOKS, "agent")
_PACKAGE = Path(__file__).parent.parent
_COMMIT_PATH_COLUMNS = ("markers", "session_variables", "author_suffixes")
_SECRET_WORDS = ("TOKEN", "SECRET", "PASSWORD", "KEY", "CREDENTIAL")


def shim_folder(repo: Repository) -> Path:
    return Path(repo.state_dir, "hooks")


def shim_source(name: str) -> str:
    """A wheel has `hooks/` inside the package; a checkout has it beside `src/`."""
    packaged = _PACKAGE / "hooks"
    folder = packaged if packaged.is_dir() else _PACKAGE.parent.parent / "hooks"
    return (folder / name).read_text()


def shim_call(name: str) -> str:
    """Shell words that run a shim from anywhere in a clone, and do nothing where it is absent."""
    path = f'"$(git rev-parse --git-common-dir 2>/dev/null)/kaizen/hooks/{name}"'
    return f'k={path}; test ! -r "$k" || sh "$k"'


def outdated_shims(repo: Repository) -> dict[Path, bytes]:
    """The files that differ from what this installation and today's config would write."""
    table = agent_table(load_config(repo))
    start = _settings(table) + shim_source("common.sh")
    texts = {shim_folder(repo) / name: f"{start}\n{shim_source(name)}" for name in _SHIMS}
    texts[Path(repo.state_dir, CONFIGURED_MARKS)] = _configured_marks(table)
    wanted = {path: os.fsencode(text) for path, text in texts.items()}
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
        for name in hook_state.ALL:
            (git_dir / name).unlink(missing_ok=True)


def _settings(table: Table) -> str:
    """`is_agent` may say yes too often, as Python decides; it must never miss an agent."""
    present = dict.fromkeys([*OWN_VARIABLES, "AI_AGENT"])
    tests = []
    for row in table.values():
        for marker in row["markers"]:
            name, _, value = marker.partition("=")
            if marker.startswith("/"):
                tests.append(f"[ -e {shlex.quote(marker)} ] && return")
            elif value in ("", "*"):
                present[name] = None
            elif name != "AI_AGENT":
                pattern = shlex.quote(value.removesuffix("*")) + "*" * value.endswith("*")
                tests.append(f"case ${name} in ({pattern}) return 0 ;; esac")
        for suffix in row["author_suffixes"]:
            tests.append(f"case $GIT_AUTHOR_NAME in (*{shlex.quote(suffix)}) return 0 ;; esac")
    tests.append('[ -n "' + "".join(f"${name}" for name in present) + '" ]')
    body = "".join(f"\t{test}\n" for test in tests)
    return (
        "#!/bin/sh\n# Written by `git kaizen init`, which also overwrites changes.\n\n"
        f"python={shlex.quote(sys.executable)}\nsite={shlex.quote(str(_PACKAGE.parent))}\n"
        f"is_agent() {{\n{body}}}\n\n"
    )


def _configured_marks(table: Table) -> str:
    marks = [
        (name, column, value)
        for name, row in table.items()
        for column in _COMMIT_PATH_COLUMNS
        for value in row[column]
        if value not in AGENTS.get(name, {}).get(column, ())
    ]
    for name, column, value in marks:
        if column == "session_variables" and any(word in value.upper() for word in _SECRET_WORDS):
            raise BadInput(
                f"{CONFIG_PATH}: agent {name!r} would publish ${value} as its session id",
                hint="that name suggests a secret; copy the id to a variable of another name",
            )
    return "".join("\t".join(mark) + "\n" for mark in marks)
