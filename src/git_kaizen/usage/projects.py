"""Whether a folder that ccusage names belongs to this repository."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from git_kaizen.agents.known import AGENTS
from git_kaizen.git.repository import Repository
from git_kaizen.git.worktrees import worktree_paths

# Git no longer lists the worktrees that an agent has removed.
_AGENTS_WORKTREES = [a.ccusage.worktrees for a in AGENTS.values() if a.ccusage.worktrees]


class Projects:
    """It names a project by its path, with a dash for every other character.

    So `shop-web` and `shop/web` have one name, and only the folders that exist tell them apart.
    """

    def __init__(self, repo: Repository) -> None:
        self._roots = {path.resolve() for path in worktree_paths(repo)}
        self._roots.update([Path(repo.work_tree).resolve()] if repo.work_tree else [])

    def is_ours(self, project: str) -> bool:
        if project.startswith("/"):
            return self._holds(Path(project).resolve())
        if not project.startswith("-"):
            return False
        if folders := list(_folders_named(Path("/"), project)):
            return all(map(self._holds, folders))
        return any(
            project == _dashed(str(root))
            or any(project.startswith(_dashed(f"{root}/{made}")) for made in _AGENTS_WORKTREES)
            for root in self._roots
        )

    def _holds(self, folder: Path) -> bool:
        """Not if it is in another repository inside this one."""
        above = (folder, *folder.parents)
        tops = (top for top in above if top in self._roots or os.path.lexists(top / ".git"))
        return next(tops, None) in self._roots


def _folders_named(top: Path, name: str) -> Iterator[Path]:
    """Those below `top` whose path from it, with its first slash, has this name."""
    try:
        entries = os.listdir(top)
    except OSError:
        return
    for entry in entries:
        step = _dashed(f"/{entry}")
        if name == step and os.path.isdir(top / entry):
            yield (top / entry).resolve()
        elif name.startswith(f"{step}-"):
            yield from _folders_named(top / entry, name.removeprefix(step))


def _dashed(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)
