"""Reading a partial clone offline. Git 2.39 exits at a missing object that it may not fetch."""

from __future__ import annotations

import glob
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext

from git_kaizen.git.repository import Repository


def is_partial_clone(repo: Repository) -> bool:
    return bool(glob.glob("objects/pack/*.promisor", root_dir=repo.common_dir))


def without_promises(repo: Repository) -> AbstractContextManager[Repository]:
    """A repository in which absent objects are simply missing. Name objects by id in it."""
    if not is_partial_clone(repo):
        return nullcontext(repo)
    from git_kaizen.git.sandbox import Sandbox

    return Sandbox(repo)


def object_sizes(repo: Repository, ids: Collection[str]) -> dict[str, int]:
    """The sizes of those objects that this clone has."""
    if not ids:
        return {}
    with without_promises(repo) as objects:
        return objects.sizes(ids)
