"""The shims of `hooks/`, joined with what they need to know about this installation."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path

from git_kaizen.capture.identity import OWN_VARIABLES
from git_kaizen.capture.installed import (
    BUILT_IN_MARKS,
    SHIM_VERSION,
    built_in_marks,
    installed_agents,
)
from git_kaizen.git.repository import Repository
from git_kaizen.store.spool import write_atomically

GIT_HOOKS = ("prepare-commit-msg", "post-commit", "post-rewrite", "pre-push")
_PACKAGE = Path(__file__).parent.parent


def shim_folder(repo: Repository) -> Path:
    return Path(repo.state_dir, "hooks")


def shim_source(name: str) -> str:
    """A wheel has `hooks/` inside the package; a checkout has it beside `src/`."""
    packaged = _PACKAGE / "hooks"
    folder = packaged if packaged.is_dir() else _PACKAGE.parent.parent / "hooks"
    return (folder / name).read_text()


def shim_contents(repo: Repository, agents: dict[str, dict[str, list[str]]]) -> dict[Path, bytes]:
    start = _settings(agents) + shim_source("common.sh")
    return {Path(repo.state_dir, BUILT_IN_MARKS): os.fsencode(built_in_marks())} | {
        shim_folder(repo) / name: os.fsencode(f"{start}\n{shim_source(name)}")
        for name in (*GIT_HOOKS, "agent")
    }


def renew_shims(repo: Repository) -> None:
    """Replace another release's shims. The config is not read: only `init` takes marks from it."""
    # A rebase's journal must be kept by one version from start to end.
    if Path(repo.git_dir, "rebase-merge").exists():
        return
    try:
        if f"\nversion={SHIM_VERSION}\n".encode() not in (shim_folder(repo) / "agent").read_bytes():
            for path, data in shim_contents(repo, installed_agents(repo)).items():
                write_atomically(str(path), data)
    except OSError:
        return  # There are none, or they are read-only and go on working.


def _settings(agents: dict[str, dict[str, list[str]]]) -> str:
    """`is_agent` may say yes too often, as Python decides; it must never miss an agent."""
    present = dict.fromkeys([*OWN_VARIABLES, "AI_AGENT"])
    tests = []
    for row in agents.values():
        for marker in row.get("markers", ()):
            name, _, value = marker.partition("=")
            if marker.startswith("/"):
                tests.append(f"[ -e {shlex.quote(marker)} ] && return")
            elif value in ("", "*"):
                present[name] = None
            elif name != "AI_AGENT":
                pattern = shlex.quote(value.removesuffix("*")) + "*" * value.endswith("*")
                tests.append(f"case ${name} in ({pattern}) return 0 ;; esac")
        for suffix in row.get("author_suffixes", ()):
            tests.append(f"case $GIT_AUTHOR_NAME in (*{shlex.quote(suffix)}) return 0 ;; esac")
    tests.append('[ -n "' + "".join(f"${name}" for name in present) + '" ]')
    body = "".join(f"\t{test}\n" for test in tests)
    return (
        "#!/bin/sh\n# Written by `git kaizen init`, which also overwrites changes.\n\n"
        f"version={SHIM_VERSION}\n"
        f"python={shlex.quote(sys.executable)}\nsite={shlex.quote(str(_PACKAGE.parent))}\n"
        f"is_agent() {{\n{body}}}\n\n"
    )
