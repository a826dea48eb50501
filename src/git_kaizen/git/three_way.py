"""In-memory three-way merges of trees."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from git_kaizen.git.sandbox import Sandbox

if TYPE_CHECKING:
    import pygit2


class ThreeWay:
    """Merged blobs are written to the sandbox. pygit2 is slow to import, so that waits for need."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self.available = sandbox.hash_name == "sha1"

    def gives(
        self, result: str, *, base: str, ours: str, theirs: str, paths: Sequence[bytes] = ()
    ) -> bool | None:
        """Whether merging the trees of three commits gives that of a fourth. None: cannot tell.

        It is quicker given all `paths` where `theirs` differs from `base` or `result` from `ours`.
        """
        if not self.available:
            return None
        import pygit2

        try:
            trees = [self._objects[c].peel(pygit2.Tree) for c in (base, ours, theirs, result)]
            files = [_files_at(tree, paths) for tree in trees]
            # A file that is gone may have been renamed to anywhere. Else the rest plays no part.
            if paths and files[0].keys() <= files[1].keys():
                trees = list(map(self._tree_of, files))
            merged = self._objects.merge_trees(trees[0], trees[1], trees[2])
            return merged.conflicts is None and merged.write_tree(self._objects) == trees[3].id
        except (pygit2.GitError, KeyError, ValueError, OSError):
            return None

    def _tree_of(self, files: dict[int, pygit2.Object]) -> pygit2.Tree:
        import pygit2

        builder = self._objects.TreeBuilder()
        for number, file in files.items():
            builder.insert(str(number), file.id, file.filemode)
        return self._objects[builder.write()].peel(pygit2.Tree)

    @cached_property
    def _objects(self) -> pygit2.Repository:
        import pygit2

        # Left alone, libgit2 maps whole packs and keeps every tree that it has read.
        pygit2.settings.mwindow_size, pygit2.settings.mwindow_mapped_limit = 8 << 20, 64 << 20
        pygit2.settings.cache_max_size(16 << 20)
        # Opened as a bare object database, it reads none of the user's settings.
        repository = pygit2.Repository()
        repository.set_odb(pygit2.Odb(str(self._sandbox.path / "objects")))
        return repository


def _files_at(tree: pygit2.Tree, paths: Sequence[bytes]) -> dict[int, pygit2.Object]:
    """By the position of their path."""
    found = {n: tree[name] for n, name in enumerate(map(os.fsdecode, paths)) if name in tree}
    return {n: entry for n, entry in found.items() if entry.type_str != "tree"}
