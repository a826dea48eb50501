"""Writing an invented history in bulk, with no work tree and no process for each commit."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import cast

from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree

from git_kaizen.git.process import Process, failure
from git_kaizen.git.repository import Repository

_BRANCH = "main"
_FILE, _FOLDER = 0o100644, 0o040000


class InventedHistory:
    """One branch, commit after commit."""

    def __init__(self) -> None:
        self._objects: dict[bytes, ShaFile] = {}
        self._folders: dict[PurePosixPath, dict[bytes, tuple[int, ObjectID]]] = {}
        self._tip: ObjectID | None = None
        self.length = 0

    def commit(self, files: Mapping[str, str], message: str, author: str, time: int) -> str:
        """`files` are the texts that change, by path. `author` is `Name <address>`."""
        for path, text in files.items():
            self._set_entry(PurePosixPath(path), _FILE, self._add(Blob.from_string(text.encode())))
        folders = {folder for path in files for folder in PurePosixPath(path).parents[:-1]}
        for folder in sorted(folders, reverse=True):  # Each before the one that holds it.
            self._set_entry(folder, _FOLDER, self._tree(folder))
        parents = [self._tip] if self._tip else []
        self._tip = self._commit(self._tree(PurePosixPath()), parents, message, author, time)
        self.length += 1
        return self._tip.decode()

    def commit_beside(
        self, oid: str, files: Mapping[str, str], message: str, author: str, time: int
    ) -> str:
        """A commit off the branch, with the same parent as `oid`. It adds files at the top."""
        parents = cast(Commit, self._objects[oid.encode()]).parents
        tree = cast(Tree, self._objects[cast(Commit, self._objects[parents[0]]).tree].copy())
        for name, text in files.items():
            tree.add(name.encode(), _FILE, self._add(Blob.from_string(text.encode())))
        return self._commit(self._add(tree), parents, message, author, time).decode()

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
        store = DiskObjectStore(os.path.join(repo.git_dir, "objects"), pack_compression_level=1)
        store.add_objects([(item, None) for item in self._objects.values()])
        store.close()
        repo.run("update-ref", f"refs/heads/{_BRANCH}", (self._tip or b"").decode())
        repo.run("read-tree", "--reset", "-u", "HEAD")
        return repo

    def _commit(
        self, tree: ObjectID, parents: list[ObjectID], message: str, author: str, time: int
    ) -> ObjectID:
        commit = Commit()
        commit.tree, commit.parents = tree, parents
        commit.author = commit.committer = author.encode()
        commit.author_time = commit.commit_time = time
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = message.encode() + b"\n"
        return self._add(commit)

    def _set_entry(self, path: PurePosixPath, mode: int, oid: ObjectID) -> None:
        self._folders.setdefault(path.parent, {})[path.name.encode()] = mode, oid

    def _tree(self, folder: PurePosixPath) -> ObjectID:
        tree = Tree()
        for name, (mode, oid) in self._folders[folder].items():
            tree.add(name, mode, oid)
        return self._add(tree)

    def _add(self, item: ShaFile) -> ObjectID:
        self._objects[item.id] = item
        return item.id
