"""How the finders treat each path, and from which commit on that has changed."""

from __future__ import annotations

import sqlite3
import sys
from collections.abc import Iterable
from itertools import count

from git_kaizen.config import Config
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.delta import Delta
from git_kaizen.history.file_numbers import number_files
from git_kaizen.history.paths import PathKinds, sort_paths
from git_kaizen.index.schema import replace_all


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
        self._kinds = kinds = sort_paths(sandbox, tree, self._first_change.keys(), config)
        left_out = {self._numbers[path] for path in kinds.left_out}
        self._treatments = {
            path: repr([number, number in left_out, *(path in kind for kind in kinds)])
            for path, number in self._numbers.items()
            if path in self._first_change
        }

    def first_treated_otherwise(self) -> int:
        """The first commit that changes a path whose kind or file is not what the index holds."""
        stored = self._database.execute("SELECT path, treatment FROM paths")
        changed = (path for path, before in stored if self._treatments.get(path, before) != before)
        return min(map(self._first_change.__getitem__, changed), default=sys.maxsize)

    def write(self) -> None:
        rows = [(p, p in self._kinds.ignored, how) for p, how in sorted(self._treatments.items())]
        replace_all(self._database, "paths", rows)

    def covering(self, deltas: Iterable[Delta]) -> tuple[dict[bytes, int], PathKinds]:
        """File numbers and kinds, also for paths that only a reverted side merge changes."""
        others = {file.path for delta in deltas for file in delta.files} - self._first_change.keys()
        if not others:
            return self._numbers, self._kinds
        numbers = dict(zip(sorted(others), count(len(self._numbers)), strict=False)) | self._numbers
        more = sort_paths(self._sandbox, self._tree, others, self._config)
        return numbers, PathKinds(*(a | b for a, b in zip(self._kinds, more, strict=True)))
