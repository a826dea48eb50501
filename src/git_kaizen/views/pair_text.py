"""What the lists of undos, fixes and pull requests share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from git_kaizen.index.facts import IndexedCommit
from git_kaizen.views import figures
from git_kaizen.views.document import (
    Clipped,
    Command,
    Facts,
    Link,
    Span,
    Text,
)

_MOST_PATHS = 3


def pair_facts(
    commits: Mapping[str, IndexedCommit], evidence: str, paths: Sequence[str]
) -> list[tuple[str, Text]]:
    """Two commits, by their labels; then the evidence, and how to check it."""
    return [
        *((label, commit_text(commit)) for label, commit in commits.items()),
        ("evidence", evidence),
        ("paths", figures.first_few(paths, _MOST_PATHS)),
        ("check", Command(f"git show {' '.join(one.oid[:12] for one in commits.values())}")),
    ]


def commit_text(commit: IndexedCommit, commit_pages: str | None = None) -> list[Span]:
    """The commit's page on its host is `commit_pages` and then its id."""
    name = Link(commit.oid[:10], commit_pages + commit.oid) if commit_pages else commit.oid[:10]
    agents = ", ".join(dict.fromkeys(author.shown for author in commit.authors))
    return [name, f" {figures.day(commit.time)} ", Clipped(f"[{agents}] {commit.subject}")]


def tally(counts: Mapping[str, int], meanings: Mapping[str, str]) -> Facts:
    return Facts([(f"{n:,}", f"{status}: {meanings[status]}") for status, n in counts.items()])
