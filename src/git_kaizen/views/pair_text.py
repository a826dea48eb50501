"""The layout that undos and fixes share: two commits, the evidence, and how to check it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from git_kaizen.index.facts import IndexedCommit
from git_kaizen.views import figures

_MOST_PATHS = 3


def pair_lines(
    commits: Mapping[str, IndexedCommit], evidence: str, paths: Sequence[str]
) -> Iterator[str]:
    """`commits` are by their labels."""
    for label, commit in commits.items():
        yield figures.cut(f"  {label:<10}{commit_text(commit)}")
    yield from figures.wrapped("  evidence  ", evidence)
    if paths:
        more = f" and {len(paths) - _MOST_PATHS} more" if paths[_MOST_PATHS:] else ""
        yield from figures.wrapped("  paths     ", ", ".join(paths[:_MOST_PATHS]) + more)
    yield f"  check     git show {' '.join(commit.oid[:12] for commit in commits.values())}"


def agents_text(commit: IndexedCommit) -> str:
    return ", ".join(dict.fromkeys(author.agent for author in commit.authors))


def commit_text(commit: IndexedCommit) -> str:
    return f"{commit.oid[:10]} {figures.day(commit.time)} [{agents_text(commit)}] {commit.subject}"
