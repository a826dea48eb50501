"""Writing an invented history in bulk, with no work tree and no process for each commit."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from git_kaizen.git.object_builder import ObjectBuilder
from git_kaizen.git.objects import FILE, FOLDER
from git_kaizen.git.process import Process, failure
from git_kaizen.git.repository import Repository

_BRANCH = "main"
_TOP = PurePosixPath()
# Name to mode and id.
_Entries = dict[bytes, tuple[bytes, str]]


class InventedHistory:
    """One branch, commit after commit."""

    def __init__(self) -> None:
        self._objects = ObjectBuilder("sha1")
        self._folders: defaultdict[PurePosixPath, _Entries] = defaultdict(dict)
        # By commit: its parents, and the top folder as it found it.
        self._before: dict[str, tuple[list[str], _Entries]] = {}
        self._tip = ""
        self.length = 0

    def commit(self, files: Mapping[str, str], message: str, author: str, time: int) -> str:
        """`files` are the texts that change, by path. `author` is `Name <address>`."""
        parents, top = [self._tip] if self._tip else [], dict(self._folders[_TOP])
        for path, text in files.items():
            self._set_entry(PurePosixPath(path), FILE, self._objects.blob(text.encode()))
        folders = {folder for path in files for folder in PurePosixPath(path).parents[:-1]}
        for folder in sorted(folders, reverse=True):  # Each before the one that holds it.
            self._set_entry(folder, FOLDER, self._objects.tree(self._folders[folder]))
        tree = self._objects.tree(self._folders[_TOP])
        self._tip = self._objects.commit(tree, parents, f"{message}\n", author, time)
        self._before[self._tip] = parents, top
        self.length += 1
        return self._tip

    def commit_beside(
        self, oid: str, files: Mapping[str, str], message: str, author: str, time: int
    ) -> str:
        """A commit off the branch, with the same parent as `oid`. It adds files at the top."""
        parents, top = self._before[oid]
        new = {n.encode(): (FILE, self._objects.blob(text.encode())) for n, text in files.items()}
        tree = self._objects.tree(top | new)
        return self._objects.commit(tree, parents, f"{message}\n", author, time)

    def write(self, folder: Path) -> Repository:
        """Make a repository of it, checked out."""
        # The variables of a repository that we were started in must not point git back there.
        env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        options = ["--quiet", "--template=", "--object-format=sha1", f"--initial-branch={_BRANCH}"]
        with Process(["init", *options, "--", str(folder)], env) as process:
            process.send(b"", last=True)
            if process.wait():
                raise failure("init", process.errors)
        repo = Repository(folder)
        self._objects.flush(repo)
        repo.run("update-ref", f"refs/heads/{_BRANCH}", self._tip)
        repo.run("read-tree", "--reset", "-u", "HEAD")
        return repo

    def _set_entry(self, path: PurePosixPath, mode: bytes, oid: str) -> None:
        self._folders[path.parent][path.name.encode()] = mode, oid
