"""How the finders treat each path, and from which commit on that has changed."""

from __future__ import annotations

import sqlite3
import sys
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Set
from functools import cached_property

from git_kaizen.config import Config
from git_kaizen.git.commits import Commit
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.behaviour import Behaviour, FileEdit, KindWithReason, can_tell
from git_kaizen.history.delta import Delta
from git_kaizen.history.file_edits import FileEdits
from git_kaizen.history.graph import Graph
from git_kaizen.history.kinds import PathKinds, sort_paths
from git_kaizen.history.path_names import Kind
from git_kaizen.history.reach import Reach
from git_kaizen.index.schema import insert, replace_all
from git_kaizen.relink.shares import file_key

# The columns are those of FileEdit.
_EDITS = """
    WITH numbered AS (
        SELECT position, reached, row_number() OVER (ORDER BY position) AS number
        FROM commits WHERE NOT is_merge
    )
    SELECT number, reached,
        NOT EXISTS (SELECT 1 FROM file_changes WHERE position = f.position AND rowid != f.rowid),
        path, added, removed, extent, old_path = x'', new_path = x''
    FROM file_changes AS f
    CROSS JOIN temp.watched ON path = iif(new_path = x'', old_path, new_path)
    JOIN numbered USING (position)
    ORDER BY position, f.rowid
"""


class KnownPaths:
    """Every path in the index's file changes, judged by the tip's tree and the config."""

    def __init__(
        self, database: sqlite3.Connection, sandbox: Sandbox, graph: Graph, config: Config
    ) -> None:
        self._database, self._sandbox, self._graph, self._config = database, sandbox, graph, config
        changes = database.execute("SELECT position, old_path, new_path FROM file_changes")
        self.edits = FileEdits(graph, changes)
        self._kinds = self._sort(self.edits.positions.keys(), self._behaviour())

    def _sort(self, paths: Set[bytes], behaviour: Mapping[bytes, KindWithReason]) -> PathKinds:
        tree = self._graph.commits[-1].tree
        return sort_paths(self._sandbox, tree, paths, self._config, behaviour)

    def _behaviour(self) -> dict[bytes, KindWithReason]:
        database, behaviour = self._database, Behaviour()
        database.execute("CREATE TEMP TABLE watched (path BLOB PRIMARY KEY) WITHOUT ROWID")
        insert(database, "temp.watched", [(p,) for p in self.edits.positions if can_tell(p)])
        for row in database.execute(_EDITS).fetchall():
            behaviour.see(FileEdit._make(row))
        database.execute("DROP TABLE temp.watched")
        return behaviour.found

    def first_treated_otherwise(self) -> int:
        """The first commit for which a path's kind is not what the index holds."""
        first = sys.maxsize
        for path, *stored, until in self._database.execute(
            "SELECT path, kind, later_kind, is_code, until FROM paths"
        ):
            if path not in self.edits.positions:
                continue
            _, kind, _, new_until, later_kind, is_code = self._row(path)
            if stored != [kind, later_kind, is_code]:
                first = min(first, self.edits.positions[path][0])
            elif until != new_until and new_until is not None:
                first = min(first, bisect_right(self._graph.reached, min(until, new_until)))
        return first

    def write(self) -> None:
        replace_all(self._database, "paths", map(self._row, sorted(self.edits.positions)))

    def covering(self, deltas: Iterable[Delta]) -> PathKinds:
        """Also for the paths of older commits, and of side merges, that a message names."""
        others = {file.path for delta in deltas for file in delta.files} - self._kinds.kinds.keys()
        return self._kinds.joined(self._sort(others, {})) if others else self._kinds

    def is_left_out(self, reach: Reach, commit: Commit, key: str) -> bool:
        """For a file that a record names by its key. Only a path that changed lately is known."""
        if not (path := self._left_out_by_key.get(key)):
            return False
        here = self._graph.position[commit.oid]
        is_known = self.edits.positions[path][-1] >= reach.earliest(here)
        return is_known and self._kinds.is_left_out(path, self._graph.reached[here])

    @cached_property
    def _left_out_by_key(self) -> dict[str, bytes]:
        return {file_key(path): path for path in self._kinds.left_out}

    def _row(self, path: bytes) -> tuple[bytes, Kind, str | None, int | None, Kind | None, bool]:
        kinds = self._kinds
        until, later_kind = kinds.ends.get(path, (None, None))
        reason = kinds.left_out.get(path)
        return path, kinds.kinds[path], reason, until, later_kind, path in kinds.code
