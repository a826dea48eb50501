"""Remove from the cache what is about commits that no ref has any more."""

from __future__ import annotations

from collections.abc import Sequence

from git_kaizen.git.commits import commits_and_trees
from git_kaizen.git.repository import Repository
from git_kaizen.history.graph import Graph
from git_kaizen.index.files import IndexFile
from git_kaizen.store.cache import Cache


def prune(repo: Repository, graph: Graph, files: Sequence[IndexFile]) -> None:
    """It costs nothing while every stored index is for a commit of this branch."""
    if not (others := [file for file in files if file.tip not in graph.by_id]):
        return
    alive = commits_and_trees(repo, graph.commits[-1].oid)
    if rewritten := [file for file in others if file.tip not in alive]:
        for file in rewritten:
            file.remove()
        Cache(repo).keep_only(alive)
