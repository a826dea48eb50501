"""Getting git to run the shims, whoever manages the clone's hooks."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from git_kaizen.capture.shims import GIT_HOOKS, shim_folder
from git_kaizen.git.repository import Repository
from git_kaizen.git.worktrees import worktree_paths
from git_kaizen.install import chains
from git_kaizen.install.shims import remove_shims, shim_call, write_shims

_CONFIG_HOOKS_SINCE = (2, 54)
# Without `git -c` and its equivalent in the environment, which Gemini CLI's shell has.
_NO_OVERRIDES = {"GIT_CONFIG_COUNT": "0", "GIT_CONFIG_PARAMETERS": ""}
SWITCHED_OFF = "no hook fires here, because core.hooksPath is empty or /dev/null"
_UNGUARDED = "`git push --mirror` would publish the fetched records"
_GUARDED = "installed the pre-push hook, so that `git push --mirror` cannot pass the records on"
_LEFTHOOK_FILES = ("lefthook*.*", ".lefthook*.*", ".config/lefthook*.*")


@dataclass(frozen=True)
class Route:
    """How git reaches one shim.

    `via` is `file` (a chain in the hooks folder), `config` (git's `hook.*` settings), `line`
    (which the user added to `path`) or `missing` (the user has yet to add `line` to `path`).
    """

    hook: str
    via: str
    path: Path

    @property
    def line(self) -> str:
        return f'{shim_call(self.hook)} "$@" </dev/null'


class Hooks:
    """A clone's hook set-up, as git sees it now."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._default = Path(repo.common_dir, "hooks").resolve()
        in_use = _hooks_folder(repo, {})
        self._files_are_off = in_use is None
        self.folder = in_use or _hooks_folder(repo, _NO_OVERRIDES) or self._default
        # husky generates `.husky/_`, whose files run those of the same name in `.husky`.
        self._is_husky = self.folder.name == "_"
        top = Path(repo.work_tree or repo.git_dir)
        self._lefthook = [path for name in _LEFTHOOK_FILES for path in top.glob(name)]
        version = repo.run("version").split()[2].split(b".")[:2]
        self._has_config_hooks = tuple(map(int, version)) >= _CONFIG_HOOKS_SINCE

    def plan(self) -> list[Route]:
        """The best route for each hook. A file is preferred, because every git runs it."""
        return [self._route(name) for name in GIT_HOOKS]

    def obstacle(self, route: Route) -> str | None:
        """Why git would not run the shim by this route; None if it would."""
        if route.via == "file":
            chained = chains.is_chained(self._repo, self.folder, route.hook)
            return None if chained else f"{route.path} is gone, replaced or not executable"
        if route.via == "config":
            listed = self._repo.attempt("hook", "list", route.hook).output.decode(errors="replace")
            is_listed = f"kaizen-{route.hook}" in listed.split("\n")
            return None if is_listed else f"`git hook list {route.hook}` does not list it"
        runnable = route.via == "line" and os.access(self.folder / route.hook, os.X_OK)
        return None if runnable else f"{self.folder / route.hook} is absent or not executable"

    def are_switched_off(self) -> bool:
        return self._files_are_off and self._route("post-commit").via != "config"

    def records_commits(self) -> bool:
        installed = shim_folder(self._repo).is_dir() and not self.are_switched_off()
        routes = map(self._route, ("prepare-commit-msg", "post-commit"))
        return installed and not any(map(self.obstacle, routes))

    def unrecorded_worktrees(self) -> list[Path]:
        """The other worktrees in which commits would get no record.

        A relative core.hooksPath, such as husky's, names another folder in each worktree.
        """
        paths = worktree_paths(self._repo)
        own = Path(self._repo.work_tree or self._repo.git_dir).resolve()
        others = [path for path in paths if (path / ".git").exists() and path.resolve() != own]
        return [path for path in others if not Hooks(Repository(path)).records_commits()]

    def manager_cure(self) -> str:
        """What to do where the hook that holds our line does not run."""
        if self._is_husky:
            return "run `npx husky`; `git kaizen doctor` then names any line that .husky/ lacks"
        return "set up the hooks' manager again, then run `git kaizen doctor`"

    def lefthook_lines(self) -> list[str]:
        """For `lefthook-local.yml`, if `lefthook install` would displace a chain."""
        lines = []
        for route in self.plan() if self._lefthook else ():
            if route.via == "file":
                lines += [f"{route.hook}:", "  commands:", "    git-kaizen:"]
                lines += [f'      run: {shim_call(route.hook)} "{{1}}" "{{2}}"']
        return lines

    def guard_pushes(self) -> list[str]:
        """See that the pre-push hook runs, also where `init` has not. Returns notices."""
        if self.are_switched_off():
            return [f"{_UNGUARDED}: {SWITCHED_OFF}"]
        if shim_folder(self._repo).is_dir() and not self.obstacle(self._route("pre-push")):
            return []
        (route,) = self.install(["pre-push"])
        return [f"{_UNGUARDED}; `git kaizen doctor` says why" if self.obstacle(route) else _GUARDED]

    def install(self, names: Sequence[str] = GIT_HOOKS) -> list[Route]:
        write_shims(self._repo)
        routes = list(map(self._route, names))
        for route in routes:
            if route.via == "file":
                chains.add_chain(self._repo, self.folder, route.hook)
            elif route.via != "missing":  # A shared hook may hand over to the clone's own.
                self._remove_chain(route.hook)
            self._remove_from_config(route.hook)
            if route.via == "config":
                section = f"hook.kaizen-{route.hook}"
                self._repo.run("config", "--local", f"{section}.event", route.hook)
                self._repo.run("config", "--local", f"{section}.command", shim_call(route.hook))
        return routes

    def uninstall(self) -> list[Route]:
        """Remove the hooks, and return the lines that the user added, which now do nothing."""
        for name in GIT_HOOKS:
            self._remove_chain(name)
            self._remove_from_config(name)
        remove_shims(self._repo)
        return [route for route in self.plan() if route.via == "line"]

    def _route(self, name: str) -> Route:
        editable = (self.folder.parent if self._is_husky else self.folder) / name
        for path in (editable, *self._lefthook):
            if f"/kaizen/hooks/{name}".encode() in chains.content(path):
                return Route(name, "line", path)
        private = self._is_private(self.folder)
        if self._has_config_hooks and (self._lefthook or not private):
            return Route(name, "config", Path(self._repo.common_dir, "config"))
        if private:
            return Route(name, "file", chains.chain_path(self.folder, name))
        return Route(name, "missing", editable)

    def _is_private(self, folder: Path) -> bool:
        return Path(self._repo.common_dir).resolve() in folder.parents

    def _remove_chain(self, name: str) -> None:
        for folder in filter(self._is_private, {self.folder, self._default}):
            chains.remove_chain(folder, name)

    def _remove_from_config(self, name: str) -> None:
        self._repo.attempt("config", "--local", "--remove-section", f"hook.kaizen-{name}")


def _hooks_folder(repo: Repository, env: dict[str, str]) -> Path | None:
    """None if `core.hooksPath` switches hooks off. Git fails here if it is empty."""
    asked = repo.attempt("rev-parse", "--path-format=absolute", "--git-path", "hooks", env=env)
    path = os.fsdecode(asked.output.removesuffix(b"\n"))
    return None if asked.status or path == os.devnull else Path(path).resolve()
