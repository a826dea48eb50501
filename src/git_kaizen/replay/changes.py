"""The changes that landed on a branch: a commit, or a merged branch as a whole."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from git_kaizen.git.commits import Commit
from git_kaizen.history.graph import Graph
from git_kaizen.history.message import parse_message


class LandedChange(NamedTuple):
    """`commits` are those that did its work, oldest first. A root commit has no `base`."""

    head: Commit
    base: str | None
    commits: list[Commit]

    @property
    def oid(self) -> str:
        return self.head.oid


def landed_changes(graph: Graph) -> list[LandedChange]:
    """Newest first."""
    changes = [change for step in graph.mainline for change in _changes_in(graph, step)]
    return changes[::-1]


def _changes_in(graph: Graph, step: Commit) -> Iterator[LandedChange]:
    """A branch that collected pull requests, such as `develop`, gives each of them."""
    base = step.parents[0] if step.parents and step.parents[0] in graph.position else None
    if len(step.parents) < 2 or base is None:
        yield LandedChange(step, base, [step])
        return
    side = _side_line(graph, step)
    numbers = {parse_message(commit.message).pull_request: commit for commit in side}
    numbers.pop(None, None)
    if len(numbers) < 2 and not any(len(commit.parents) > 1 for commit in numbers.values()):
        yield LandedChange(step, base, graph.brought_in(step))
        return
    for commit in side:
        # Merging the main branch into the side brings nothing new.
        is_catching_up = len(commit.parents) > 1 and not _is_new(graph, commit.parents[1], base)
        if not is_catching_up:
            yield from _changes_in(graph, commit)


def _side_line(graph: Graph, merge: Commit) -> list[Commit]:
    """The first-parent line of the merged branch, oldest first."""
    line, oid = [], merge.parents[1]
    while _is_new(graph, oid, merge.parents[0]):
        line.append(graph.by_id[oid])
        oid = line[-1].parents[0] if line[-1].parents else ""
    return line[::-1]


def _is_new(graph: Graph, oid: str, base: str) -> bool:
    return oid in graph.position and not graph.reaches(graph.position[base], graph.position[oid])
