"""Write the cause of each fix, and then each pair's status."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set

from git_kaizen.fixes.finder import find_causes, is_late
from git_kaizen.fixes.origins import Edit
from git_kaizen.fixes.status import status_of
from git_kaizen.git.commits import Commit
from git_kaizen.history.delta import Delta
from git_kaizen.history.deltas import Deltas
from git_kaizen.history.graph import Graph
from git_kaizen.history.ignored_revisions import as_reformatting
from git_kaizen.history.naming import Namer
from git_kaizen.history.path_names import Kind
from git_kaizen.index.commit_rows import with_own_change
from git_kaizen.index.facts import SHALLOW_EDGE
from git_kaizen.index.schema import replace_all

# The positions of a fix and of its cause, whether that is sure, and the other fields as JSON.
CauseRow = tuple[int, int, bool, str]


class IndexedPast:
    """The index says which commits changed what; their patches are loaded as they are needed.

    `formatting` are the commits that `.git-blame-ignore-revs` lists.
    """

    def __init__(
        self, database: sqlite3.Connection, graph: Graph, deltas: Deltas, formatting: Set[str]
    ) -> None:
        self._graph, self._deltas, self._formatting = graph, deltas, formatting
        edge = database.execute("SELECT 1 FROM commits WHERE state = ?", [SHALLOW_EDGE]).fetchone()
        self.is_shallow = edge is not None
        self._readable = with_own_change(graph, 0)
        self._writers: defaultdict[bytes, list[Edit]] = defaultdict(list)
        self._editors: defaultdict[bytes, list[Edit]] = defaultdict(list)
        last, number = -1, 0
        query = "SELECT position, old_path, new_path, new_id FROM file_changes ORDER BY rowid"
        for position, old_path, new_path, blob in database.execute(query):
            last, number = position, number + 1 if position == last else 0
            edit = position, number
            self._writers[blob].append(edit)
            self._editors[new_path or old_path].append(edit)

    def load_files_of(self, fixes: Iterable[int]) -> None:
        """Most of the patches that tracing these needs, in one step."""
        paths = {file.old_path for n in fixes if (d := self.delta(n)) for file in d.files}
        positions = {position for path in paths for position, _ in self.editors_of(path)}
        self._deltas.load([self.commit(position) for position in sorted(positions)])

    def commit(self, position: int) -> Commit:
        return self._graph.commits[position]

    def delta(self, position: int) -> Delta | None:
        commit = self.commit(position)
        delta = self._deltas.one_of(self._readable, commit)
        return as_reformatting(delta) if delta and commit.oid in self._formatting else delta

    def reaches(self, later: int, earlier: int) -> bool:
        return self._graph.reaches(later, earlier)

    def writers_of(self, blob: bytes) -> Sequence[Edit]:
        return self._writers.get(blob, ())

    def editors_of(self, path: bytes) -> Sequence[Edit]:
        return self._editors.get(path, ())


def find(
    graph: Graph,
    start: int,
    fixes: list[int],
    read_past: Callable[[], IndexedPast],
    kinds: Mapping[bytes, Kind],
    namer: Namer,
    horizon: float,
) -> Iterator[CauseRow]:
    """The rows of `causes` from `start` on. It writes nothing, so a worker can do it."""
    if not fixes:
        return
    past = read_past()
    if start:
        past.load_files_of(fixes)
    for fix, cause in find_causes(fixes, graph, past, kinds, namer, horizon):
        shown = {name: getattr(cause, name) for name in ("evidence", "clue", "likelihood", "paths")}
        yield fix, cause.target, cause.is_sure, json.dumps(shown)


def write_statuses(
    database: sqlite3.Connection,
    graph: Graph,
    same_hand: Callable[[str, str], bool],
    horizon: float,
) -> None:
    """All of them: a new record can change the status of any earlier pair."""
    rows = []
    for position, target, is_sure, shown in database.execute("SELECT * FROM causes ORDER BY rowid"):
        fix, cause = graph.commits[position], graph.commits[target]
        late = is_late(graph, horizon, position, target)
        status = status_of(same_hand(cause.oid, fix.oid), late, is_sure)
        rows.append((position, target, status, shown))
    replace_all(database, "fixes", rows)
