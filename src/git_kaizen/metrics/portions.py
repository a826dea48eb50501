"""A commit's lines, split by file and by who wrote them."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from git_kaizen.attribution.author import Author
from git_kaizen.index.facts import AddedLines, ChangedFile, Credit, IndexedCommit, LineRemoval
from git_kaizen.metrics.lines import Lines, after_removals


class FilePortion(NamedTuple):
    """`path` is None for lines in files that were gone before the commit was made."""

    authors: tuple[Author, ...]
    path: str | None
    lines: Lines


def credit_by_file(commit: IndexedCommit, files: Sequence[ChangedFile]) -> list[Credit]:
    """For a commit whose lines are all the work of all its authors."""
    return [
        Credit(commit.authors, file.path, ((file.first_line, file.first_line + file.added),))
        for file in files
        if file.added
    ]


def portions(
    commit: IndexedCommit,
    credits: Sequence[Credit],
    added: AddedLines,
    overwriters: Container[int],
    period: int,
) -> Iterator[FilePortion]:
    # Every removed line, in order, with the number of its removal: a file's are one slice.
    gone = sorted((line, n) for n, (_, offsets) in enumerate(added.removals) for line in offsets)
    for authors, path, runs, replaced_before in credits:
        slices = (gone[bisect_left(gone, (a,)) : bisect_left(gone, (b,))] for a, b in runs)
        removed: Counter[tuple[int, IndexedCommit | None]] = Counter()
        for number, count in sorted(Counter(n for own in slices for _, n in own).items()):
            removal = added.removals[number][0]
            removed[removal.age, removal.remover] += count if removal.lines > 0 else -count
        removals = [LineRemoval(*key, count) for key, count in removed.items() if count]
        count = sum([added.counted.count(1, start, stop) for start, stop in runs])
        lines = after_removals(
            commit._replace(authors=authors), count, removals, overwriters, period
        )
        if replaced_before:
            departures = ((0, replaced_before, True), *lines.departures)
            lines = lines._replace(
                added=lines.added + replaced_before,
                departures=departures,
                replaced_before=replaced_before,
            )
        yield FilePortion(authors, path, lines)
