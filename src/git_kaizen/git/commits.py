"""Commits and their messages, read in one stream."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from pathlib import Path
from sys import intern
from typing import NamedTuple

from git_kaizen.git.process import failure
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
    return list(_stream(repo, revisions, options))


def commits_and_trees(repo: Repository, tip: str) -> set[str]:
    """The ids of the commits that any ref or `tip` has, and of their trees."""
    listing = ("rev-list", "--no-commit-header", "--format=%H %T", "--ignore-missing", "--all", tip)
    return set(repo.run(*listing, env={"GIT_NO_REPLACE_OBJECTS": "1"}).decode().split())


def shallow_commits(repo: Repository) -> set[str]:
    """Those whose parents a shallow clone lacks."""
    listing = Path(repo.common_dir, "shallow")
    return set(listing.read_text().split()) if listing.exists() else set()


def _stream(
    repo: Repository, revisions: Sequence[str], options: Sequence[str]
) -> Generator[Commit, None, None]:
    command = ("rev-list", "--no-commit-header", "--encoding=UTF-8", f"--format={_FORMAT}")
    env = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_FLUSH": "0"}
    with repo.start(*command, *options, "--stdin", env=env) as git:
        git.send("".join(f"{revision}\n" for revision in revisions).encode(), last=True)
        pending: list[bytes] = []
        for chunk in git.chunks():
            pending.append(chunk)
            if b"\0" not in chunk:
                continue
            fields = b"".join(pending).split(b"\0")
            whole = (len(fields) - 1) // _FIELD_COUNT * _FIELD_COUNT
            pending = [b"\0".join(fields[whole:])]
            texts = iter(b"\0".join(fields[:whole]).decode(errors="replace").split("\0"))
            for oid, tree, parents, at, written, name, email, message in zip(
                *[texts] * _FIELD_COUNT, strict=False
            ):
                times = int(at or 0), int(written or 0)
                # Ids and authors recur, and equal strings would each take memory.
                ids = intern(oid.lstrip()), tree, tuple(map(intern, parents.split()))
                yield Commit(*ids, *times, intern(name), intern(email), message)
        if git.wait():
            raise failure("rev-list", git.errors)
