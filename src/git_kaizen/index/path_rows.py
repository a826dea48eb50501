"""How the finders treat each path, and from which commit on that has changed."""

from __future__ import annotations

import sqlite3
import sys
from collections.abc import Iterable
from itertools import count

from git_kaizen.config import Config
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.behaviour import Behaviour, FileEdit, Finding, can_tell
from git_kaizen.history.delta import Delta
from git_kaizen.history.file_numbers import number_files
from git_kaizen.history.kinds import PathKinds, sort_paths
from git_kaizen.index.schema import insert, replace_all

# The columns are those of FileEdit.
_EDITS = """
    WITH numbered AS (
        SELECT position, time, row_number() OVER (ORDER BY position) AS number
        FROM commits WHERE NOT is_merge
    )
    SELECT number, time,
        NOT EXISTS (SELECT 1 FROM file_changes WHERE position = f.position AND rowid != f.rowid),
        path, added, removed, old_path = x'', new_path = x''
    FROM file_changes AS f
    CROSS JOIN temp.watched ON path = iif(new_path = x'', old_path, new_path)
    JOIN numbered USING (position)
    ORDER BY position, f.rowid
"""


class KnownPaths:
    """Every path in the index's file changes, judged by the tip's `tree` and the config."""

    def __init__(
        self, database: sqlite3.Connection, sandbox: Sandbox, tree: str, config: Config
    ) -> None:
        self._database, self._sandbox, self._tree, self._config = database, sandbox, tree, config
        changes = database.execute(
            "SELECT old_path, new_path, min(position) FROM file_changes GROUP BY 1, 2 "
            "ORDER BY min(rowid)"
        ).fetchall()
        self._first_change = {new or old: position for old, new, position in reversed(changes)}
        self._numbers = number_files((old, new) for old, new, _ in changes)
        paths = self._first_change.keys()
        self._kinds = kinds = sort_paths(sandbox, tree, paths, config, self._behaviour())
        left_out = {self._numbers[path] for path in kinds.left_out}
        self._treatments = {
            path: repr([number, number in left_out, kinds.kinds[path], path in kinds.code])
            for path, number in self._numbers.items()
            if path in self._first_change
        }

    def _behaviour(self) -> dict[bytes, Finding]:
        database, behaviour = self._database, Behaviour()
        database.execute("CREATE TEMP TABLE watched (path BLOB PRIMARY KEY) WITHOUT ROWID")
        insert(database, "temp.watched", [(p,) for p in self._first_change if can_tell(p)])
        for row in database.execute(_EDITS).fetchall():
            behaviour.see(FileEdit._make(row))
        database.execute("DROP TABLE temp.watched")
        return behaviour.found

    def first_treated_otherwise(self) -> int:
        """The first commit that changes a path whose kind or file is not what the index holds."""
        stored = self._database.execute("SELECT path, treatment FROM paths")
        changed = (path for path, before in stored if self._treatments.get(path, before) != before)
        return min(map(self._first_change.__getitem__, changed), default=sys.maxsize)

    def write(self) -> None:
        kinds, reasons = self._kinds.kinds, self._kinds.left_out
        rows = [(p, kinds[p], reasons.get(p), how) for p, how in sorted(self._treatments.items())]
        replace_all(self._database, "paths", rows)

    def covering(self, deltas: Iterable[Delta]) -> tuple[dict[bytes, int], PathKinds]:
        """File numbers and kinds, also for paths that only a reverted side merge changes."""
        others = {file.path for delta in deltas for file in delta.files} - self._first_change.keys()
        if not others:
            return self._numbers, self._kinds
        numbers = dict(zip(sorted(others), count(len(self._numbers)), strict=False)) | self._numbers
        more = sort_paths(self._sandbox, self._tree, others, self._config, {})
        return numbers, self._kinds.joined(more)
