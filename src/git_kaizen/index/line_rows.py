"""Write each commit's lines and their removals, and checkpoints from which to go on later.

A checkpoint holds the owner of every line at one first-parent commit. Its rows in `line_owners`
are the files that changed since the checkpoint before it.
"""

from __future__ import annotations

import marshal
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Set
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from git_kaizen.config import Config
from git_kaizen.history.changes import Changes
from git_kaizen.history.delta import FileChange, count_packed, pack, unpack
from git_kaizen.history.kinds import SCORED, PathKinds
from git_kaizen.index import place_rows
from git_kaizen.index.schema import insert
from git_kaizen.lines.history import LineHistory, Memory, Removal
from git_kaizen.lines.owners import Owner
from git_kaizen.lines.versions import Version
from git_kaizen.text import DAY

# First-parent commits back from the tip. A rewrite then costs in proportion to its depth.
_CHECKPOINT_DISTANCES = (0, 8, 64, 512, 4096)


def resume_position(database: sqlite3.Connection, unchanged: int, first_read: int) -> int:
    """Where the history of lines must start, if the first `unchanged` commits are as they were."""
    query = "SELECT coalesce(max(position) + 1, ?) FROM checkpoints WHERE position < ?"
    return int(database.execute(query, [first_read, unchanged]).fetchone()[0])


def stored_version(database: sqlite3.Connection, path: bytes) -> Version:
    """At the newest checkpoint."""
    query = "SELECT version FROM line_owners WHERE path = ? ORDER BY position DESC LIMIT 1"
    row = database.execute(query, [path]).fetchone()
    return Version(*_loads(row[0])) if row else Version(b"", [])


def earlier_forms(database: sqlite3.Connection, step: int) -> dict[Owner, Owner]:
    """For the lines that a first-parent commit brought, the lines that they are edits of."""
    row = database.execute("SELECT owners FROM earlier_forms WHERE position = ?", [step]).fetchone()
    return dict(marshal.loads(row[0])) if row else {}


class Followed(NamedTuple):
    """`removals` are each with the position of their first-parent commit."""

    counted: dict[int, bytearray]
    removals: list[tuple[int, Removal, bytes]]


def follow_lines(
    database: sqlite3.Connection,
    start: int,
    changes: Changes,
    config: Config,
    asked: Set[int],
    answer: Callable[[dict[int, list[list[Owner]]]], None],
) -> Followed:
    """From a position to the tip. It writes the checkpoints and the places.

    `answer` is given the files as the `asked` commits found them.
    """
    stored = database.execute("SELECT memory FROM checkpoints ORDER BY position DESC").fetchone()
    graph, memory = changes.graph, Memory(*_loads(stored[0])) if stored else None
    history = LineHistory(
        changes,
        config.survival_days * DAY,
        config.follow_moves,
        asked,
        memory,
        partial(stored_version, database),
    )
    stops = {graph.mainline[-1 - n].oid for n in _CHECKPOINT_DISTANCES if n < len(graph.mainline)}
    counted: dict[int, bytearray] = {}
    removals = []
    for step, brought in graph.steps(start):
        position, result = graph.position[step.oid], history.follow(step, brought)
        counted |= result.counted
        removals += [(position, removal, pack(lines)) for removal, lines in result.removals.items()]
        if result.earlier_forms:
            forms = marshal.dumps(result.earlier_forms, 2)
            database.execute("INSERT INTO earlier_forms VALUES (?, ?)", [position, forms])
        if result.files_before:
            answer(result.files_before)
        if step.oid in stops:
            _write_checkpoint(database, position, *history.state())
    _thin_checkpoints(database)
    sizes = ((removal, count_packed(lines)) for _, removal, lines in removals)
    place_rows.write(database, start, changes, sizes)
    return Followed(counted, removals)


def write(database: sqlite3.Connection, start: int, changes: Changes, followed: Followed) -> None:
    """Lines that an undo restored are left out, now and whenever they are removed."""
    graph, kinds, counted = changes.graph, changes.paths, followed.counted
    left_out = {
        n: set(unpack(lines)) for n, lines in database.execute("SELECT * FROM restored_lines")
    }
    for position in left_out.keys() & counted.keys():
        for offset in left_out[position]:
            counted[position][offset] = 0
    rows = []
    for position, (added_by, age, remover, came_back), lines in followed.removals:
        if added_by in left_out:
            lines = pack([offset for offset in unpack(lines) if offset not in left_out[added_by]])
        if count := count_packed(lines):
            rows.append((position, added_by, age, remover, -count if came_back else count, lines))
    insert(database, "line_removals", rows)
    insert(database, "added_lines", counted.items())
    work = (
        (
            position,
            not kinds.code.isdisjoint([file.path for file in changes.files(commit.oid)]),
            changes.is_unread(commit.oid),
            counted.get(position, b"").count(1),
            *_changed_lines(changes.files(commit.oid), kinds, graph.reached[position]),
        )
        for position, commit in enumerate(graph.commits[start:], start)
        if len(commit.parents) < 2
    )
    insert(database, "work", work)


def _changed_lines(files: Iterable[FileChange], kinds: PathKinds, reached: int) -> list[int]:
    lines = dict.fromkeys(SCORED, 0)
    for file in files:
        if (kind := kinds.at(file.path, reached)) in lines:
            lines[kind] += file.lines_changed
    return list(lines.values())


def _write_checkpoint(
    database: sqlite3.Connection, position: int, memory: Memory, files: Mapping[bytes, Version]
) -> None:
    insert(database, "checkpoints", [(position, _dumps(tuple(memory)))])
    insert(database, "line_owners", ((p, position, _dumps(tuple(v))) for p, v in files.items()))


def _thin_checkpoints(database: sqlite3.Connection) -> None:
    """Of those whose distances from the tip are within a factor of two, keep the oldest."""
    positions = [row[0] for row in database.execute("SELECT position FROM checkpoints ORDER BY 1")]
    kept = {(positions[-1] - position).bit_length(): position for position in reversed(positions)}
    for position, following in pairwise(positions):
        if position not in kept.values():
            move = "UPDATE OR IGNORE line_owners SET position = ? WHERE position = ?"
            database.execute(move, [following, position])
            for table in ("line_owners", "checkpoints"):
                database.execute(f"DELETE FROM {table} WHERE position = ?", [position])


def _dumps(value: Any) -> bytes:
    return zlib.compress(marshal.dumps(value, 2), 1)


def _loads(data: bytes) -> Any:
    return marshal.loads(zlib.decompress(data))
