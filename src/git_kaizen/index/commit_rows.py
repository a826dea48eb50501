"""Write what git says of each commit: its dates, its subject and the files that it changes."""

from __future__ import annotations

import sqlite3
from bisect import bisect_left
from collections.abc import Mapping, Set

from git_kaizen.git.commits import Commit
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.history.delta import MISSING, Delta
from git_kaizen.history.graph import Graph
from git_kaizen.index.facts import NOT_NEEDED, READ, SHALLOW_EDGE, TREES_MISSING
from git_kaizen.index.schema import insert


def shared_commits(database: sqlite3.Connection, graph: Graph) -> int:
    """How many commits, from the first on, an index has exactly as the branch does."""

    def differs(step: Commit) -> bool:
        query = "SELECT 1 FROM commits WHERE oid = ? AND is_first_parent"
        return not database.execute(query, [step.oid]).fetchone()

    steps = bisect_left(graph.mainline, True, key=differs)
    return graph.position[graph.mainline[steps - 1].oid] + 1 if steps else 0


def first_with_new_objects(database: sqlite3.Connection, sandbox: Sandbox, otherwise: int) -> int:
    """The first commit of which more can be read than before."""
    absent = database.execute("SELECT position, name FROM absent_objects").fetchall()
    present = sandbox.sizes({name for _, name in absent})
    return min((position for position, name in absent if name in present), default=otherwise)


def with_own_change(graph: Graph, start: int) -> list[Commit]:
    """From a position on, newest first, all but the merges off the first-parent line."""
    mainline = {step.oid for step in graph.mainline}
    return [c for c in reversed(graph.commits[start:]) if len(c.parents) < 2 or c.oid in mainline]


def write(
    database: sqlite3.Connection,
    graph: Graph,
    start: int,
    first_read: int,
    deltas: Mapping[str, Delta],
    shallow: Set[str],
    sandbox: Sandbox,
) -> None:
    states = {
        c.oid: READ if c.oid in deltas else TREES_MISSING
        for c in with_own_change(graph, max(start, first_read))
    }
    mainline, rows, file_rows = {step.oid for step in graph.mainline}, [], []
    # By position, the objects of which at least one kept a change from being read.
    doubtful: dict[int, list[str]] = {}
    for position, commit in enumerate(graph.commits[start:], start):
        state = SHALLOW_EDGE if commit.oid in shallow else states.get(commit.oid, NOT_NEEDED)
        times = commit.time, graph.landed[position], graph.reached[position]
        about = commit.subject, len(commit.parents) > 1, commit.oid in mainline
        rows.append((position, commit.oid, *times, *about, state))
        if state == TREES_MISSING:
            doubtful[position] = [f"{oid}^{{tree}}" for oid in (commit.oid, *commit.parents[:1])]
        for file in deltas[commit.oid].files if state == READ else ():
            paths = file.old_path, file.new_path
            counts = file.removed, file.added, file.extent
            file_rows.append((position, *paths, *counts, file.state))
            if file.state == MISSING:
                blobs = [blob.decode() for blob in (file.old_id, file.new_id) if blob]
                doubtful.setdefault(position, []).extend(blobs)
    insert(database, "commits", rows)
    insert(database, "file_changes", file_rows)
    present = sandbox.sizes({n for names in doubtful.values() for n in names})
    for position, names in doubtful.items():
        # If an inner tree is what is missing, an object that is there makes every run try again.
        absent = [name for name in names if name not in present] or names
        insert(database, "absent_objects", [(position, name) for name in absent])
