"""Who wrote the lines that a merge brings, and who replaced lines before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from git_kaizen.history.follower import LineFollower
from git_kaizen.history.graph import Graph
from git_kaizen.lines.owners import SPLIT_OFF, position_of


class MergedBranch(LineFollower[int]):
    """Commits are known by their positions, and writers by their lines' ids."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self._graph = graph

    def owners(self, added: Sequence[int]) -> list[int | None]:
        found = zip(super().owners(added), added, strict=True)
        return [line or (SPLIT_OFF if key and key in self.pieces else None) for line, key in found]

    def replaced(self) -> Iterator[tuple[int, int]]:
        """A commit on another side of the branch can only have removed an equal line."""
        for line, remover in super().replaced():
            if self._graph.reaches(remover, position_of(line)):
                yield line, remover
