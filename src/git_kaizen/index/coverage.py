"""How much of a branch's history a question needs, and how much an index has."""

from __future__ import annotations

import sqlite3
import sys
from typing import NamedTuple

from git_kaizen.history.graph import Graph
from git_kaizen.history.reach import Reach
from git_kaizen.index.schema import read_note, write_note


class Need(NamedTuple):
    """The commits dated `since` or later, and those from `position` on. By default, all.

    With `unsure_causes`, also the likeliest cause of each fix that has no sure one.
    """

    since: float | None = None
    position: int = sys.maxsize
    unsure_causes: bool = False

    def start(self, graph: Graph) -> int:
        if self.since is None or self.unsure_causes:
            return 0
        recent = (n for n, commit in enumerate(graph.commits) if commit.time >= self.since)
        return min(self.position, next(recent, len(graph.commits) - 1))


class Coverage(NamedTuple):
    """The index has the facts about the commits from position `start` on.

    It has read the patches from `first_read` on. Its rows between the two are incomplete.
    """

    start: int
    first_read: int
    unsure_causes: bool

    @classmethod
    def for_need(cls, need: Need, graph: Graph, reach: Reach) -> Coverage:
        start = need.start(graph)
        first_read = reach.first_needed(start)
        return cls(start if first_read else 0, first_read, need.unsure_causes)

    @classmethod
    def of(cls, database: sqlite3.Connection) -> Coverage:
        return cls(*read_note(database, "coverage"))

    def write(self, database: sqlite3.Connection) -> None:
        write_note(database, "coverage", self)

    def includes(self, other: Coverage) -> bool:
        return self.start <= other.start and self.unsure_causes >= other.unsure_causes


def covers(database: sqlite3.Connection, need: Need) -> bool:
    coverage = Coverage.of(database)
    if need.unsure_causes:
        return coverage.unsure_causes
    if need.since is None or not coverage.start:
        return not coverage.start
    query = "SELECT 1 FROM commits WHERE position < ? AND time >= ? LIMIT 1"
    has_older = database.execute(query, [coverage.start, need.since]).fetchone()
    return coverage.start <= need.position and not has_older
