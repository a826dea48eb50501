"""Running `setup` once for each state of the dependency files, and reusing what it leaves.

It runs on the oldest ancestor that has that state, so what it leaves can hold no later work.
"""

from __future__ import annotations

import glob
import json
import os
import re
import shutil
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from git_kaizen.agents.usage import digest
from git_kaizen.git.checkouts import Trees
from git_kaizen.history.graph import Graph
from git_kaizen.replay.isolation import Isolation, Job, Workspace, new_place, remove
from git_kaizen.replay.roles import folders_of, paths_named_in
from git_kaizen.replay.settings import Settings

_SETUP_SECONDS = 3600
_DEPENDENCY_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*", "Pipfile"),
    *("package.json", "package-lock.json", "pnpm-*.yaml", "go.mod", "go.sum", "Cargo.toml"),
    *("Gemfile", "*.gemspec", "composer.json", "pom.xml", "*.gradle*", "*.csproj", "*.lock"),
)
# How the user reaches package registries. Only `setup` gets these.
_REGISTRY_VARIABLE = re.compile(r"(?i:PIP_|UV_|NPM_CONFIG_|YARN_|CARGO_REGISTR|GO(?:PROXY|SUMDB))")
_REGISTRY_FILES = (
    *(".npmrc", ".yarnrc.yml", ".pip/pip.conf", ".config/pip/pip.conf", ".config/uv/uv.toml"),
    *(".cargo/config.toml", ".config/go/env", ".m2/settings.xml"),
)
_PACKAGE_FOLDERS = "site-packages", "node_modules"
_MAX_REWRITTEN_BYTES = 1 << 16


class SetupFailed(Exception):
    def __init__(self, log: Path) -> None:
        self.log = log


class Setup(NamedTuple):
    """What `setup` left: `paths` below `folder`. It took its tree to be at `made_at`."""

    folder: Path = Path()
    made_at: str = ""
    paths: Collection[str] = ()

    def install(self, place: Workspace, isolation: Isolation) -> dict[str, Path]:
        """Put it into a checkout. The result has the folders that a job must add as layers."""
        layers, seen_at = {}, str(isolation.as_seen(place).tree)
        for path in self.paths:
            source, target = self.folder / path, place.tree / path
            if os.path.lexists(target) or not _is_folder_in(target.parent, place.tree):
                continue
            if isolation.has_layers and source.is_dir() and not source.is_symlink():
                target.mkdir()
                layers[path] = source
                continue
            _copy(source, target)
            if seen_at != self.made_at:
                _rewrite(target, self.made_at, seen_at)
        with (place.tree / ".git/info/exclude").open("w", errors="surrogateescape") as ignored:
            ignored.writelines(f"/{glob.escape(path)}\n" for path in self.paths)
        return layers


class Setups:
    def __init__(
        self, folder: Path, settings: Settings, trees: Trees, graph: Graph, isolation: Isolation
    ) -> None:
        self._folder, self._settings, self._isolation = folder, settings, isolation
        self._trees, self._graph = trees, graph
        self._origins: dict[str, str] = {}
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._failed: set[str] = set()

    def for_base(self, base: str) -> Setup:
        """Raises SetupFailed."""
        if not self._settings.setup:
            return Setup()
        with self._locks[""]:
            self._origins = self._origins or self._find_origins()
        # The oldest commit may lack what `setup` needs, such as the package itself.
        for commit in self._from_origin_to(base):
            with suppress(SetupFailed):
                return self._made_on(commit)
        return self._made_on(base)

    def _from_origin_to(self, base: str) -> list[str]:
        """The oldest ancestor with its state, then the 1st, 2nd, 4th and so on after that."""
        line = [base]
        while line[-1] != self._origins[base]:
            line.append(self._graph.by_id[line[-1]].parents[0])
        alike = [oid for oid in reversed(line) if self._origins[oid] == self._origins[base]]
        return [oid for number, oid in enumerate(alike) if not number & (number - 1)]

    def _find_origins(self) -> dict[str, str]:
        """For each commit, its oldest first-parent ancestor with the same dependency files."""
        graph, named = self._graph, paths_named_in(self._settings.setup)
        parents = {
            commit.oid: next((oid for oid in commit.parents[:1] if oid in graph.position), None)
            for commit in graph.commits
        }
        patterns = [*(f"**/{name}" for name in _DEPENDENCY_FILES), *map(glob.escape, named)]
        edits = self._trees.edits(list(parents.items()), patterns)
        states: dict[str | None, int] = {None: 0}
        origins: dict[str, str] = {}
        with_state: defaultdict[int, list[str]] = defaultdict(list)
        for oid, parent in parents.items():
            state = states[parent]
            for path, *sides in edits[oid]:
                # A named folder matches too, but holds the product.
                if path in named or any(map(PurePosixPath(path).match, _DEPENDENCY_FILES)):
                    for side in filter(None, sides):
                        state ^= hash((path, side))
            states[oid] = state
            if parent and state == states[parent]:
                origins[oid] = origins[parent]
                continue
            earlier = (old for old in with_state[state] if _is_on_line(old, oid, parents))
            origins[oid] = next(earlier, oid)
            with_state[state].append(oid)
        return origins

    def _made_on(self, commit: str) -> Setup:
        settings = self._settings
        name = digest([commit, settings.setup, settings.env, self._isolation.is_sealed])
        folder, log = self._folder / name, self._folder / f"{name}.log"
        with self._locks[name]:
            if name in self._failed:
                raise SetupFailed(log)
            with suppress(OSError, ValueError, TypeError):
                made_at, paths = json.loads((folder / "made.json").read_text())
                if all(os.path.lexists(folder / "left" / path) for path in paths):
                    return Setup(folder / "left", made_at, paths)
            self._failed.add(name)
            setup = self._run(commit, folder, log)
            self._failed.remove(name)
            return setup

    def _run(self, commit: str, folder: Path, log: Path) -> Setup:
        remove(folder)
        folder.mkdir(parents=True)
        log.unlink(missing_ok=True)
        files = self._trees.files(commit)
        with new_place() as place:
            self._trees.check_out(commit, place.tree, commit=True)
            for name in _REGISTRY_FILES:
                if (Path.home() / name).is_file():
                    (place.home / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(Path.home() / name, place.home / name)
            env = dict.fromkeys(filter(_REGISTRY_VARIABLE.match, os.environ)) | {
                **self._settings.env
            }
            paths = self._settings.paths
            job = Job(self._settings.setup, log, _SETUP_SECONDS, network=True, env=env, paths=paths)
            if self._isolation.run(job, place).status != 0:
                raise SetupFailed(log)
            seen_at = self._isolation.as_seen(place).tree
            setup = Setup(folder / "left", str(seen_at), sorted(_untracked(place.tree, files)))
            for path in setup.paths:
                _link_copies(place.tree / path, packages_of(self._trees, commit), seen_at)
                (setup.folder / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(place.tree / path, setup.folder / path)
        (folder / "made.json").write_text(json.dumps(setup[1:]))
        return setup


def packages_of(trees: Trees, commit: str) -> dict[str, str]:
    """The names under which the project would be installed, each with its path in the tree."""
    files = trees.files(commit)
    matches = (re.fullmatch(r"((?:src/|lib/)?(\w+))/__init__\.py", path) for path in files)
    found = {match[2]: match[1] for match in matches if match and not match[2].startswith("test")}
    with suppress(ValueError, TypeError, KeyError):
        name = json.loads(trees.contents([files["package.json"]])[0] or b"")["name"]
        if re.fullmatch(r"(?:@\w[\w.-]*/)?\w[\w.-]*", name):
            found[name] = ""
    return found


def _link_copies(folder: Path, packages: Mapping[str, str], tree: Path) -> None:
    """A copy of the project may be a later release, and tests would run it and not the tree."""
    for inner, _, _ in () if folder.is_symlink() else os.walk(folder):
        if os.path.basename(inner) in _PACKAGE_FOLDERS:
            for name, path in packages.items():
                copy = Path(inner, name)
                if copy.is_dir() and _is_folder_in(copy, folder):
                    remove(copy)
                    copy.symlink_to(tree / path)


def _untracked(tree: Path, files: Collection[str]) -> Iterator[str]:
    """A folder stands for all that it holds."""
    folders = folders_of(files)
    for folder in folders:
        for name in os.listdir(tree / folder) if _is_folder_in(tree / folder, tree) else ():
            path = os.path.normpath(os.path.join(folder, name))
            if path not in files and path not in folders and name not in (".git", "__pycache__"):
                yield path


def _is_folder_in(path: Path, top: Path) -> bool:
    """Reached without a link, which could lead anywhere on this machine."""
    return path.is_dir() and path.resolve() == top.resolve() / path.relative_to(top)


def _is_on_line(old: str, new: str | None, parents: Mapping[str, str | None]) -> bool:
    while new and new != old:
        new = parents[new]
    return new == old


def _copy(source: Path, target: Path) -> None:
    if source.is_dir() and not source.is_symlink():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def _rewrite(copy: Path, old: str, new: str) -> None:
    """Scripts and links in a virtual environment name the folder that it was made in."""
    for path in [copy, *(() if copy.is_symlink() else copy.rglob("*"))]:
        if path.is_symlink():
            if (target := os.readlink(path)).startswith(old):
                path.unlink()
                path.symlink_to(target.replace(old, new, 1))
        elif path.is_file() and path.stat().st_size < _MAX_REWRITTEN_BYTES:
            content = path.read_bytes()
            if os.fsencode(old) in content and b"\0" not in content:
                path.write_bytes(content.replace(os.fsencode(old), os.fsencode(new)))
