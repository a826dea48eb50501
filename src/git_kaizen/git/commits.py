"""Commits and their messages, read in one stream."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from git_kaizen.git.repository import Repository

_FORMAT = "%H%x00%T%x00%P%x00%ct%x00%at%x00%an%x00%ae%x00%B%x00"
_FIELD_COUNT = _FORMAT.count("%x00")


class Commit(NamedTuple):
    """`time` is the committer date. Names and addresses are as written, without a mailmap."""

    oid: str
    tree: str
    parents: tuple[str, ...]
    time: int
    author_time: int
    author_name: str
    author_email: str
    message: str

    @property
    def subject(self) -> str:
        return " ".join(self.message.lstrip().partition("\n\n")[0].split())


def read_commits(repo: Repository, revisions: Sequence[str], *options: str) -> list[Commit]:
    """What `git rev-list` lists. Unlike `git log`, it obeys none of the user's settings."""
    output = repo.run(
        "rev-list",
        "--no-commit-header",
        "--encoding=UTF-8",
        f"--format={_FORMAT}",
        *options,
        "--stdin",
        stdin="".join(f"{revision}\n" for revision in revisions).encode(),
    )
    fields = iter(output.decode(errors="replace").split("\0"))
    return [
        Commit(oid.lstrip(), tree, tuple(parents.split()), int(at or 0), int(written or 0), *rest)
        for oid, tree, parents, at, written, *rest in zip(*[fields] * _FIELD_COUNT, strict=False)
    ]
