"""Which files an attempt may change, and which come from history when it is graded."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from git_kaizen.config import Config
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.kinds import sort_paths
from git_kaizen.history.path_names import Kind, has_code_name
from git_kaizen.replay.settings import Settings

# What a runner reads or executes although no test asks it to.
_RUNNER_FILE = r"""(?x)(?:^|/)(?:
    \.[^/]* | [^/]*\.(?:dist|egg)-info/.* | [^/]*\.py[cod] | [^/]*\.pth
    | (?:conftest|sitecustomize|usercustomize|noxfile|setup)\.py | pytest\.(?:ini|toml) | tox\.ini
    | [^/]*\.(?:config|conf|setup|workspace)\.[cm]?[jt]s | tsconfig[^/]*\.json
    | pyproject\.toml | setup\.cfg | package\.json | go\.mod | go\.work | Cargo\.toml | pom\.xml
    | [^/]*\.gradle(?:\.kts)? | [Mm]akefile | [Jj]ustfile | Rakefile
)$"""
# Python would load a module of one of these names from the tree, in place of the runner's own.
_RUNNER_MODULES = {*sys.stdlib_module_names, "pytest", "_pytest", "pluggy", "iniconfig", "py"}
_TEST_FILE = re.compile(r"test[_-].*|tests?\.\w+|.*(?:[._-](?:tests?|spec)|[a-z\d]Tests?)\.\w+")
_SUPPORT = re.compile(
    r"(?:^|/)(?:_*fixtures_*/|test_?data/|__mocks__/|conftest\.py$|_[^/]*$|(?:helper|util)s?[./])"
)
_WORD = re.compile(r"[^\s;&|<>()'\"`=]+")


def paths_named_in(command: str) -> set[str]:
    """Each word of a command as a path in the tree, and a module after `-m` as its file."""
    modules = [name.replace(".", "/") for name in re.findall(r"(?<!\S)-m +([\w.]+)", command)]
    words = [os.path.normpath(word) for word in _WORD.findall(command)]
    files = {*words, *(f"{name}{end}" for name in modules for end in (".py", "/__main__.py"))}
    return {path for path in files if not path.startswith(("/", "..", "-")) and path != "."}


class Roles:
    def __init__(self, sandbox: Sandbox, tip: str, config: Config, settings: Settings) -> None:
        self._sandbox, self._tip, self._config = sandbox, tip, config
        self._named = paths_named_in(settings.test) | paths_named_in(settings.setup)
        self.runner_pattern = re.compile(_RUNNER_FILE)
        self._kinds: dict[str, Kind] = {}
        self._lock = threading.Lock()

    def kinds(self, paths: Iterable[str]) -> dict[str, Kind]:
        wanted = list(paths)
        with self._lock:
            if new := {os.fsencode(path) for path in wanted if path not in self._kinds}:
                found = sort_paths(self._sandbox, self._tip, new, self._config, {}).kinds
                self._kinds |= {os.fsdecode(path): kind for path, kind in found.items()}
        return {path: self._kinds[path] for path in wanted}

    def product(self, paths: Iterable[str]) -> set[str]:
        """Docs come from history too, so that a test of the docs fails no attempt."""
        return {
            path
            for path, kind in self.kinds(paths).items()
            if (kind in ("code", "data") or (kind == "config" and "/" in path))
            and not (path in self._named or self.runner_pattern.search(path))
            and not path.startswith(".")
        }

    def tests(self, paths: Iterable[str]) -> set[str]:
        """With their fixtures and helpers."""
        return {path for path, kind in self.kinds(paths).items() if kind == "test"}

    def runnable(self, paths: Collection[str]) -> list[str]:
        """Of all the files of a tree, those to hand to the runner."""
        tests = [p for p in self.tests(paths) if p not in self._named and not _SUPPORT.search(p)]
        code = [path for path in tests if has_code_name(os.fsencode(path))]
        named = [path for path in code if _TEST_FILE.fullmatch(PurePosixPath(path).name)]
        # Where most have such a name, the others are helpers.
        return sorted((named if 2 * len(named) >= len(code) else code) or tests)

    def shadowing_names(self, known: Collection[str]) -> set[str]:
        """The paths, without a suffix, at which a new module would replace one of the runner's."""
        folders = {"", "src", *(os.path.dirname(path) for path in self._named if path in known)}
        names = _RUNNER_MODULES | {name for name in self._named if name.isidentifier()}
        taken = {os.path.splitext(path)[0] for path in known}
        taken |= folders_of(known)
        return {os.path.join(folder, name) for folder in folders for name in names} - taken


def folders_of(paths: Iterable[str]) -> set[str]:
    """All that hold any of these files, however deep."""
    innermost = map(PurePosixPath, {path.rpartition("/")[0] for path in paths})
    return {str(up) for folder in innermost for up in (folder, *folder.parents)}
