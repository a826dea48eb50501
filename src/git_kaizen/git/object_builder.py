"""Building objects off the commit path: for git to compare or merge, and for the demo.

dulwich is slow to load, so import this module at the point of use.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from io import BytesIO

from dulwich.object_format import get_object_format
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree
from dulwich.pack import write_pack_objects

from git_kaizen.git.repository import Repository


class ObjectBuilder:
    """Each method returns the new object's id. Git sees the objects after `flush`."""

    def __init__(self, hash_name: str) -> None:
        self._format = get_object_format(hash_name)
        self._objects: dict[bytes, ShaFile] = {}

    def blob(self, data: bytes) -> str:
        return self._add(Blob.from_string(data))

    def tree(self, entries: Mapping[bytes, tuple[bytes, str]]) -> str:
        """`entries` maps each name to its mode, in octal digits, and its id."""
        tree = Tree()
        for name, (mode, oid) in entries.items():
            tree.add(name, int(mode, 8), ObjectID(oid.encode()))
        return self._add(tree)

    def commit(
        self,
        tree: str,
        parents: Iterable[str],
        message: str = "",
        author: str = "git kaizen <git-kaizen@localhost>",
        time: int = 0,
    ) -> str:
        commit = Commit()
        commit.tree = ObjectID(tree.encode())
        commit.parents = [ObjectID(parent.encode()) for parent in parents]
        commit.author = commit.committer = author.encode()
        commit.author_time = commit.commit_time = time
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = message.encode()
        return self._add(commit)

    def flush(self, repo: Repository) -> None:
        pack = BytesIO()
        objects = list(self._objects.values())
        write_pack_objects(pack, objects, self._format, compression_level=1)
        repo.run("index-pack", "--stdin", stdin=pack.getvalue())
        self._objects.clear()

    def _add(self, item: ShaFile) -> str:
        oid = item.get_id(self._format)
        self._objects[oid] = item
        return oid.decode()
