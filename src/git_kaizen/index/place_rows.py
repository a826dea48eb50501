"""Write where each commit's lines went, and how unsettled that place was when it was made."""

from __future__ import annotations

import math
import sqlite3
from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from git_kaizen.history.changes import Changes
from git_kaizen.history.kinds import SCORED
from git_kaizen.index.schema import insert
from git_kaizen.lines.history import Removal
from git_kaizen.text import DAY

# Twice this must lie within the margin of `history/reach.py`.
_RECENT = 14 * DAY
_Times = defaultdict[bytes, list[int]]


def write(
    database: sqlite3.Connection,
    start: int,
    changes: Changes,
    removals: Iterable[tuple[Removal, int]],
) -> None:
    """`removals` are those made by the commits from `start` on, each with its number of lines."""
    young: Counter[int | None] = Counter()
    for removal, lines in removals:
        if removal.age <= _RECENT and not removal.restored:
            young[removal.remover] += lines
    insert(database, "places", list(_places(database, start, changes, young)))


def _places(
    database: sqlite3.Connection, start: int, changes: Changes, young: Counter[int | None]
) -> Iterator[tuple[int, bytes, float, float, float]]:
    graph = changes.graph
    query = "SELECT position, old_path, new_path, removed, added FROM file_changes"
    first = bisect_left(graph.reached, graph.reached[start] - 2 * _RECENT)
    rows = database.execute(f"{query} WHERE position >= ? ORDER BY position, rowid", [first])
    changed, reworked = _Times(list), _Times(list)
    for position, files in groupby(rows, itemgetter(0)):
        commit, reached = graph.commits[position], graph.reached[position]
        if len(commit.parents) > 1:
            continue
        # Work that waited long on a branch counts as made shortly before it landed.
        time = min(reached, max(commit.time, reached - _RECENT))
        main, most, lines, busy, unsettled = b"", 0, 0, 0.0, 0.0
        for _, old, path, removed, added in files:
            if old and path and old != path:
                changed[path], reworked[path] = changed.pop(old, []), reworked.pop(old, [])
            if added and position >= start and changes.paths.at(path, reached) in SCORED:
                lines += added
                busy += added * _recent(changed[path], time)
                unsettled += added * _recent(reworked[path], time)
                main, most = (path, added) if added > most else (main, most)
            insort(changed[path], time)
            if 2 * removed >= added:
                insort(reworked[path], time)
        if lines:
            yield position, main, busy / lines, unsettled / lines, min(1, young[position] / lines)


def _recent(times: list[int], now: int) -> float:
    return math.log1p(bisect_right(times, now) - bisect_right(times, now - _RECENT))
