"""In-memory three-way merges of trees."""

from __future__ import annotations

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

    def gives(self, result: str, *, base: str, ours: str, theirs: str) -> bool | None:
        """Whether merging the trees of three commits gives that of a fourth. None: cannot tell."""
        if not self.available:
            return None
        import pygit2

        try:
            trees = [self._objects[c].peel(pygit2.Tree) for c in (base, ours, theirs, result)]
            merged = self._objects.merge_trees(trees[0], trees[1], trees[2])
            return merged.conflicts is None and merged.write_tree(self._objects) == trees[3].id
        except (pygit2.GitError, KeyError, ValueError, OSError):
            return None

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
